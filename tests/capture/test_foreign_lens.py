"""The colour camera's intrinsics are named, and cropped depth still opens."""

import cv2
import numpy as np
import pytest

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.core.camera import Intrinsics
from ergodepth.core.errors import InputError

LENS = np.array([58.0, 58.0, 31.5, 23.5])
"""Of a 64 x 48 image."""


def saved(path, lens, columns=64, rows=48):
    depth = np.full((2, rows, columns), 2000, np.uint16)
    write_recording(ArrayRecording(depth, 0.001, Intrinsics(*lens, columns, rows), np.arange(2) / 30), path)
    return path


@pytest.mark.parametrize("suffix", [".npz", ".mcap"])
@pytest.mark.parametrize("lens", [2 * LENS, 6 * LENS, (92, 92, 63.5, 35.5)])
def test_those_of_a_larger_picture_are_refused_until_the_user_gives_some(tmp_path, suffix, lens):
    path = saved(tmp_path / f"a{suffix}", lens)
    with pytest.raises(InputError, match=r"intrinsics seem to be .* colour .* --intrinsics FX FY CX CY"):
        open_recording(path)
    with open_recording(path, CameraHints(intrinsics=tuple(LENS))) as recording:
        assert recording.notes == ()
    with open_recording(path, CameraHints(intrinsics=tuple(lens))) as recording:
        assert recording.intrinsics.cx == lens[2]


def test_they_are_refused_from_the_flag_too(tmp_path):
    cv2.imwrite(str(tmp_path / "0.png"), np.full((48, 64), 2000, np.uint16))
    with pytest.raises(InputError, match=r"multiply all four by 0\.5\.$"):
        open_recording(tmp_path, CameraHints(intrinsics=(116, 116, 63.5, 47.5), depth_unit_m=0.001, fps=30))


@pytest.mark.parametrize(
    ("left", "top", "columns", "rows"), [(0, 0, 64, 20), (0, 0, 24, 48), (16, 12, 32, 24), (36, 26, 28, 21)]
)
def test_a_crop_opens_without_a_word(tmp_path, left, top, columns, rows):
    with open_recording(saved(tmp_path / "a.npz", LENS - (0, 0, left, top), columns, rows)) as recording:
        assert recording.notes == ()


@pytest.mark.parametrize(("lens", "columns", "rows"), [(1.5 * LENS, 64, 48), (LENS / 2, 64, 48), (LENS, 30, 35)])
def test_what_may_be_either_opens_with_a_note(tmp_path, lens, columns, rows):
    with open_recording(saved(tmp_path / "a.npz", lens, columns, rows)) as recording:
        (note,) = recording.notes
    assert "--intrinsics" in note and "cropped" in note
