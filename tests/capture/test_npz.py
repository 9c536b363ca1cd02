import tracemalloc

import numpy as np
import pytest

from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.core.errors import InputError


@pytest.fixture
def save(clip, tmp_path):
    def write(saver=np.savez_compressed, **changes):
        arrays = {key: value for key, value in (clip.arrays | changes).items() if value is not None}
        saver(tmp_path / "clip.npz", **arrays)
        return tmp_path / "clip.npz"

    return write


@pytest.mark.parametrize("saver", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    "form", [np.asarray, np.asfortranarray, lambda d: d.astype(">u2"), lambda d: d.astype(int), lambda d: d[..., None]]
)
def test_any_layout_of_the_array_gives_the_same_frames(clip, save, assert_is_clip, saver, form):
    assert_is_clip(open_recording(save(saver, depth=form(clip.depth), other=np.array([{}], dtype=object))))


def test_camera_matrices_and_column_vectors_are_understood(clip, save, assert_is_clip):
    matrix = np.array([[41.5, 0, 23.5], [0, 42.25, 15.25], [0, 0, 1]])
    for lens in (matrix, matrix.T):
        assert_is_clip(open_recording(save(intrinsics=lens, depth_unit_m=[[0.001]], time_s=clip.time_s[:, None])))


def test_dates_count_from_the_first_frame(clip, save, assert_is_clip):
    assert_is_clip(open_recording(save(time_s=clip.time_s + 1.7e9)))


def test_another_unit_gives_the_same_metres(clip, save):
    metres = np.where(clip.depth == 0, np.nan, clip.depth / 1000)
    with open_recording(save(depth=metres, depth_unit_m=1)) as recording:
        np.testing.assert_allclose(recording.frame(3).depth_m, clip.recording.frame(3).depth_m, atol=1e-5)


def test_background_is_infinitely_far_where_nothing_is_there(clip, save):
    with open_recording(save(background=clip.depth[0])) as recording:
        assert np.isposinf(recording.background_m[:3]).all()
        np.testing.assert_allclose(recording.background_m[3:], clip.depth[0, 3:] / 1000, rtol=1e-6)


def test_a_long_file_is_read_in_any_order_without_loading_it(save):
    depth = np.broadcast_to(np.arange(1, 301, dtype=np.uint16)[:, None, None], (300, 240, 320))
    path = save(depth=depth, time_s=np.arange(300) / 30)
    tracemalloc.start()
    with open_recording(path) as recording:
        for index in [*np.random.default_rng(0).permutation(300)[:40], *range(300)]:
            assert (recording.frame(index).depth == index + 1).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < depth.nbytes / 5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"depth": None}, "no 'depth' array"),
        ({"depth": np.zeros((32, 48), np.uint16)}, r"\(frames, rows, columns\), not \(32, 48\)"),
        ({"depth": np.zeros((24, 32, 48, 3), np.uint8)}, "must have shape"),
        ({"depth": np.zeros((0, 32, 48), np.uint16), "time_s": []}, "no depth frames"),
        ({"depth": np.zeros((24, 2, 48), np.uint16)}, "48 x 2 pixels"),
        ({"depth": np.full((24, 32, 48), None)}, "must hold numbers"),
        ({"time_s": np.arange(5)}, "each of the 24 frames"),
        ({"time_s": np.zeros(24)}, "same time"),
        ({"time_s": np.arange(24)[::-1]}, "backwards at frame 1"),
        ({"time_s": np.arange(24) * 33.3}, "cannot be in seconds"),
        ({"time_s": np.full(24, np.nan)}, "frame 0 has the time nan"),
        ({"intrinsics": (1, 2)}, "fx, fy, cx, cy"),
        ({"intrinsics": (0.9, 1.2, 0.5, 0.5)}, "in pixels"),
        ({"depth_unit_m": 1000}, "0.001 for millimetres"),
        ({"depth_unit_m": None}, "does not state its depth unit"),
        ({"background": np.zeros((48, 32))}, "like a frame"),
        ({"ergodepth_format_version": 99}, "version 99"),
    ],
)
def test_a_wrong_file_gets_one_message_that_names_it(save, changes, message):
    with pytest.raises(InputError, match=rf"clip\.npz.*{message}"):
        open_recording(save(**changes))


def test_missing_empty_cut_and_foreign_files_are_told_apart(save, tmp_path):
    path = save()
    whole = path.read_bytes()
    for content, message in [(b"", "is empty"), (whole[:-40], "is cut short"), (b"hello", "not a depth recording")]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            open_recording(path)
    with pytest.raises(InputError, match="does not exist"):
        open_recording(tmp_path / "absent.npz")


@pytest.mark.parametrize("saver", [np.savez, np.savez_compressed])
def test_a_changed_byte_is_noticed(save, saver):
    data = bytearray((path := save(saver)).read_bytes())
    data[30_000] ^= 1
    path.write_bytes(data)
    with open_recording(path) as recording, pytest.raises(InputError, match="damaged"):
        list(recording.frames())


def test_flags_supply_what_the_file_lacks(save, assert_is_clip):
    path = save(intrinsics=None, depth_unit_m=None, time_s=None)
    with pytest.raises(InputError, match=r"--intrinsics.*--depth-unit-m.*--fps"):
        open_recording(path)
    assert_is_clip(open_recording(path, CameraHints(None, (41.5, 42.25, 23.5, 15.25), 0.001, 25)))
    with pytest.raises(InputError, match="no mode of d435"):
        open_recording(path, CameraHints("d435", fps=25))


def test_a_preset_is_scaled_to_the_image_and_yields_to_the_file(save, assert_is_clip):
    assert_is_clip(open_recording(save(), CameraHints("tum")))
    path = save(depth=np.ones((24, 120, 160), np.uint16), intrinsics=None, depth_unit_m=None)
    with open_recording(path, CameraHints("tum")) as recording:
        assert (recording.intrinsics.fx, recording.intrinsics.cx, recording.depth_unit_m) == (131.25, 79.5, 0.0002)


def test_missing_and_repeated_times_are_reported(clip, save):
    time_s = clip.time_s + (np.arange(24) >= 10) * 0.2
    time_s[3] = time_s[2]
    with open_recording(save(time_s=time_s)) as recording:
        assert recording.time_s[3] == pytest.approx(0.12)
        assert "spaced evenly: 1" in recording.notes[0]
        assert "about 5. The longest gap is 0.24 s, from 0.36 s" in recording.notes[1]
