"""Undoing a driver's mirroring, and leaving out a wrong accelerometer."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.hints import CameraHints
from ergodepth.cli.main import main

GRAVITY = (0.28, 0.96, 0.0)


@pytest.fixture
def path(clip, tmp_path):
    """Off centre and rolled, so that a mirror changes everything that it should."""
    source = ArrayRecording(clip.depth, 0.001, replace(clip.lens, cx=20.0), clip.time_s, background=clip.depth[7])
    source.gravity = np.array(GRAVITY)
    write_recording(source, tmp_path / "a.mcap")
    return tmp_path / "a.mcap"


def test_a_mirror_swaps_the_side_of_every_point_and_leaves_gravity(path):
    with open_recording(path) as plain, open_recording(path, CameraHints(mirror=True)) as mirrored:
        points_m, mirrored_m = (each.intrinsics.unproject(each.frame(3).depth_m) for each in (plain, mirrored))
        np.testing.assert_allclose(mirrored_m[:, ::-1], points_m * (-1, 1, 1), atol=1e-5)
        np.testing.assert_array_equal(mirrored.background_m, plain.background_m[:, ::-1])
        np.testing.assert_array_equal(mirrored.time_s, plain.time_s)
        assert mirrored.gravity == pytest.approx(GRAVITY)


@pytest.mark.parametrize(
    ("flags", "is_mirrored", "has_gravity"),
    [
        ("", False, True),
        ("--mirror", True, True),
        ("--camera kinect-v2", True, True),
        ("--camera kinect-v2 --no-mirror", False, True),
        ("--camera kinect-v1", False, True),
        ("--ignore-gravity", False, False),
        ("--camera d435 --mirror --ignore-gravity", True, False),
    ],
)
def test_the_flags_choose_the_corrections(clip, path, flags, is_mirrored, has_gravity):
    out = path.with_suffix(".npz")
    assert main(["convert", str(path), str(out), *flags.split()]) == 0
    with open_recording(out) as copy:
        np.testing.assert_array_equal(copy.frame(5).depth, clip.depth[5, :, ::-1] if is_mirrored else clip.depth[5])
        assert copy.intrinsics.cx == (27.0 if is_mirrored else 20.0)
        assert (copy.gravity is not None) == has_gravity


def test_damage_is_still_reported_through_a_mirror(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    with open_recording(path, CameraHints(mirror=True)) as recording:
        lost = sum(not frame.depth.any() for frame in recording.frames())
        assert lost and f"count as lost: {lost}" in recording.notes[0]
