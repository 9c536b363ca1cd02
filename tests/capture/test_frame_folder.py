from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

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


def test_names_may_be_korean(clip, tmp_path, assert_is_clip):
    assert_is_clip(open_recording(save(tmp_path, clip.depth, "깊이 {}.png".format), AT_25))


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
    with pytest.raises(InputError, match="holds no depth frames"):
        open_recording(tmp_path, AT_25)
    with pytest.raises(InputError, match="8-bit or colour"):
        open_recording(save(tmp_path, clip.depth.astype(np.uint8), "{}.png".format), AT_25)
    save(tmp_path, clip.depth, "left{}.png".format)
    with pytest.raises(InputError, match="several series"):
        open_recording(save(tmp_path, clip.depth, "right{}.png".format), AT_25)


WRITERS = {
    ".npy": np.save,
    ".tif": lambda path, image: Image.fromarray(image).save(path),
    ".TIFF": lambda path, image: Image.fromarray(image).save(path, compression="tiff_lzw"),
    ".tiff": lambda path, image: path.write_bytes(cv2.imencode(".tiff", image)[1]),
}


def save_as(suffix, folder, images):
    for index, image in enumerate(images):
        WRITERS[suffix](folder / f"{index}{suffix}", image)
    return folder


@pytest.mark.parametrize("suffix", WRITERS)
def test_arrays_and_tiffs_open_as_pngs_do(clip, tmp_path, assert_is_clip, suffix):
    save(tmp_path, np.zeros((3, 32, 48, 3), np.uint8), "depth_preview{}.png".format)
    np.save(tmp_path / "depth_intrinsics0.npy", np.eye(3))
    np.save(tmp_path / "background.npy", clip.depth[0])
    assert_is_clip(open_recording(save_as(suffix, tmp_path, clip.depth), AT_25))
    (tmp_path / "depth.txt").write_text("".join(f"{index / 25} {index}{suffix}\n" for index in range(24)))
    assert_is_clip(open_recording(tmp_path, HINTS))


@pytest.mark.parametrize(("suffix", "kind"), [(".npy", ">f8"), (".tif", "f4"), (".tiff", "f8")])
def test_floats_need_their_unit_and_have_no_reading_where_they_are_nan(clip, tmp_path, suffix, kind):
    save_as(suffix, tmp_path, np.where(clip.depth[:3], clip.depth[:3] / 1000, np.nan).astype(kind))
    for preset in (None, "d435"):
        with pytest.raises(InputError, match="--depth-unit-m"):
            open_recording(tmp_path, replace(AT_25, depth_unit_m=None, preset=preset))
    with open_recording(tmp_path, replace(AT_25, depth_unit_m=1.0)) as recording:
        np.testing.assert_allclose(recording.frame(2).depth, clip.depth[2] / 1000, rtol=1e-6)


@pytest.mark.parametrize("suffix", [".npy", ".tif"])
def test_cut_frames_are_lost_even_at_the_start(clip, tmp_path, suffix, capfd):
    save_as(suffix, tmp_path, clip.depth[:4])
    for name, size in (("0", 0), ("2", 1000)):
        (file := tmp_path / f"{name}{suffix}").write_bytes(file.read_bytes()[:size])
    with open_recording(tmp_path, AT_25) as recording:
        assert [frame.depth.any() for frame in recording.frames()] == [False, True, False, True]
        assert "count as lost: 2" in recording.notes[0]
    assert capfd.readouterr() == ("", "")


def test_a_stack_is_not_taken_for_its_first_frame(clip, tmp_path):
    cv2.imwritemulti(str(tmp_path / "take1.tif"), list(clip.depth))
    np.save(tmp_path / "take1.npy", clip.depth)
    with pytest.raises(InputError, match="a file for each frame"):
        open_recording(tmp_path, AT_25)


@pytest.mark.parametrize(
    ("name", "is_inferred"),
    [
        (lambda at: f"{1700000000123 + round(at * 1000 / 30)}", False),
        (lambda at: f"depth_{1700000000123456 + at * 33333}", False),
        (lambda at: f"cam2_{at:04}_{1700000000123456789 + at * 33333333}_depth", False),
        (lambda at: f"d435_Depth_{1700000000123.5 + at * 1000 / 30:.8f}", False),
        (lambda at: f"depth-{1700000000.5 + at / 30}", False),
        (lambda at: f"{at * 33333}us", False),
        (lambda at: f"depth_{round(at * 1000 / 30)}", True),
        (lambda at: f"{987654321 + at * 33333}", True),
        (lambda at: f"{84123456789012 + at * 33333333}", True),
        (lambda at: f"{round(9.5 + at / 30, 6)}", True),
    ],
)
def test_names_hold_times_in_any_unit(clip, tmp_path, name, is_inferred):
    with open_recording(save(tmp_path, clip.depth, lambda at: f"{name(at)}.png"), HINTS) as recording:
        np.testing.assert_allclose(recording.time_s, np.arange(24) / 30, atol=5e-4)
        np.testing.assert_array_equal([frame.depth for frame in recording.frames()], clip.depth)
        assert ["pass --fps" in note for note in recording.notes] == [True] * is_inferred


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (lambda at: f"{at:06}", "does not state its frame times"),
        (lambda at: f"{1700000000000 + at}", "does not state its frame times"),
        (lambda at: f"{at * 10 + 30 * (at > 5)}", "rise by 10, so they may count frames"),
        (lambda at: f"{at * 333333}", "may count frames"),
        (lambda at: f"take1.{at}", "may count frames"),
        (lambda at: f"20260105_{120000 + at // 10}_{at % 10 * 100 + at % 3:03}", "does not state"),
        (lambda at: f"{20260105120059500 + round(at * 100 / 3) + 40000 * (at > 14)}", "may count frames"),
    ],
)
def test_what_may_be_a_counter_gives_no_times(clip, tmp_path, assert_is_clip, name, words):
    with pytest.raises(InputError, match=f"{words}.* Give --fps"):
        open_recording(save(tmp_path, clip.depth, lambda at: f"{name(at)}.png"), HINTS)
    assert_is_clip(open_recording(tmp_path, AT_25))
