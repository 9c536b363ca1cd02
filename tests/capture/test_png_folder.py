from dataclasses import replace

import cv2
import numpy as np
import pytest

from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.core.errors import InputError

HINTS = CameraHints(intrinsics=(41.5, 42.25, 23.5, 15.25), depth_unit_m=0.001)
AT_25 = replace(HINTS, fps=25)


def save(folder, images, name):
    folder.mkdir(exist_ok=True)
    for index, image in enumerate(images):
        (folder / name(index)).write_bytes(cv2.imencode(".png", image)[1])
    return folder


def test_numbered_files_are_in_numeric_order_and_other_pictures_are_ignored(clip, tmp_path, assert_is_clip):
    save(tmp_path, clip.depth, lambda index: f"frame{index}.depth.PNG")
    save(tmp_path, np.zeros((3, 32, 48, 3), np.uint8), lambda index: f"frame{index}.color.png")
    save(tmp_path, clip.depth[:3], lambda index: f"frame{index}.ir.png")
    (tmp_path / "._frame0.depth.png").write_bytes(b"from a Mac")
    assert_is_clip(open_recording(tmp_path, AT_25))


def test_nothing_is_guessed(clip, tmp_path):
    with pytest.raises(InputError, match="intrinsics or depth unit or frame times"):
        open_recording(save(tmp_path, clip.depth, "{}.png".format))


def test_names_that_are_dates_give_the_times(clip, tmp_path, assert_is_clip):
    save(tmp_path / "depth", clip.depth, lambda index: f"{1305031102.5 + index / 25}.png")
    assert_is_clip(open_recording(tmp_path, HINTS))


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("{:.6f} depth/{}.png\n", "utf-8"),
        ("{:.6f}\tdepth\\{}.png\r\n\r\n", "utf-16"),
        ('{},"depth/{}.png"\n', "utf-8-sig"),
    ],
)
def test_tums_list_gives_order_and_times(clip, tmp_path, assert_is_clip, line, encoding):
    save(tmp_path / "depth", clip.depth, lambda index: f"{99 - index}.png")
    lines = [line.format(1305031102.16 + index / 25, 99 - index) for index in range(24)]
    (tmp_path / "depth.txt").write_bytes("".join(["# timestamp filename\n", *lines]).encode(encoding))
    assert_is_clip(open_recording(tmp_path, HINTS))
    assert_is_clip(open_recording(tmp_path / "depth.txt", HINTS))


def test_a_broken_file_is_a_lost_frame_that_keeps_its_place(clip, tmp_path):
    save(tmp_path, clip.depth, "{}.png".format)
    (tmp_path / "5.png").write_bytes(b"")
    with open_recording(tmp_path, AT_25) as recording:
        assert not recording.frame(5).depth.any()
        np.testing.assert_array_equal(recording.frame(6).depth, clip.depth[6])
        assert "count as lost: 1. The first is frame 5 (5.png" in recording.notes[0]


def test_folders_that_are_not_one_depth_series_say_why(clip, tmp_path):
    with pytest.raises(InputError, match="holds no depth PNGs"):
        open_recording(tmp_path, AT_25)
    with pytest.raises(InputError, match="8-bit or colour"):
        open_recording(save(tmp_path, clip.depth.astype(np.uint8), "{}.png".format), AT_25)
    save(tmp_path, clip.depth, "left{}.png".format)
    with pytest.raises(InputError, match="several series"):
        open_recording(save(tmp_path, clip.depth, "right{}.png".format), AT_25)
