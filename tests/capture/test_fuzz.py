"""Damaged files give frames or one message: no other exception, no hang, no large allocation.

ERGODEPTH_FUZZ_CASES sets how many damaged copies of each format are tried.
"""

import faulthandler
import os
import sys
import tracemalloc

import cv2
import numpy as np
import pytest
import zstandard

from ergodepth.capture.files.bag import decompress
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.core.errors import InputError

CASES = int(os.environ.get("ERGODEPTH_FUZZ_CASES", "60"))
HARD_SEEDS = [534]  # In the 2.58 layout, a row that claims to be gigabytes long.
FORMATS = ["npz", "stored npz", "our mcap", "plain mcap", "plain bag", "2.56", "2.58", "2.59", "mkv", "png", "list"]
EXTREMES = [b"\xff" * 8, b"\xff\xff\xff\x7f", b"\0" * 8, b"\0\0\0\x10", b"\xff" * 4, b"99999999", b"\0\0\xf8\x7f"]


@pytest.fixture
def sample(request, clip, ros, write_realsense, write_mkv, tmp_path):
    """The path to open and the file to damage. Images are tiny, so that most damage lands in structure."""
    kind, path, tiny = request.param, tmp_path / "a.npz", clip.depth[:5, 8:16, :8].copy()
    if kind.endswith("npz"):
        save = np.savez_compressed if kind == "npz" else np.savez
        save(path, **clip.arrays | {"depth": tiny, "time_s": clip.time_s[:5], "background": tiny[0]})
    elif kind == "our mcap":
        write_recording(clip.recording, path := tmp_path / "a.mcap")
    elif kind == "plain mcap":
        messages = [("/depth/camera_info", 0, ros[2].info(distortion=[0.1] * 5)), *ros[2].frames(clip.depth[:2])]
        path = next(ros[2].write(tmp_path / "a", messages, "MCAP").glob("*.mcap"))
    elif kind == "plain bag":
        ros[1].write(path, [("/imu", 1, ros[1].imu((0, -9, 0), "optical_frame")), *ros[1].camera(tiny)])
    elif kind == "mkv":
        write_mkv(path, tiny)
    elif kind in ("png", "list"):
        for name in "01":
            cv2.imwrite(str(tmp_path / f"{name}.png"), tiny[0])
        (path := tmp_path / "a.txt").write_text("# time file\n1305031102.16 0.png\n1305031102.20 1.png\n")
        return (tmp_path, tmp_path / "0.png") if kind == "png" else (path, path)
    else:
        write_realsense(path, kind)
    return path, path


def damaged(whole, random):
    data = bytearray(whole)
    for _ in range(random.integers(1, 4)):
        at = int(len(data) * random.random() ** random.choice([0.2, 1, 3]))
        way = random.integers(8)
        if way == 0:
            del data[at:]
        elif way == 1:
            data[at:at] = whole[random.integers(len(whole)) :][: random.integers(200)]
        else:
            patch = random.bytes(1) if way < 5 else EXTREMES[random.integers(len(EXTREMES))]
            data[at : at + len(patch)] = patch
    return data


def read_all(path):
    with open_recording(path, CameraHints(None, (40, 40, 4, 4), 0.001, 25 if path.is_dir() else None)) as recording:
        assert (np.diff(recording.time_s) > 0).all()
        for frame in recording.frames():
            assert frame.depth.shape == (recording.intrinsics.rows, recording.intrinsics.columns)
            assert np.isfinite(frame.depth).all()


@pytest.mark.parametrize("sample", FORMATS, indirect=True)
def test_damage_gives_frames_or_one_message(sample):
    path, file = sample
    whole = file.read_bytes()
    read_all(path)
    tracemalloc.start()
    try:
        for seed in sorted({*range(CASES), *HARD_SEEDS}):
            file.write_bytes(damaged(whole, np.random.default_rng(seed)))
            faulthandler.dump_traceback_later(30, exit=True, file=sys.__stderr__)
            try:
                read_all(path)
            except InputError as error:
                assert "\n" not in str(error) and not isinstance(error.__cause__, MemoryError), seed
            assert tracemalloc.get_traced_memory()[1] < 64 << 20, seed
    finally:
        faulthandler.cancel_dump_traceback_later()
        tracemalloc.stop()


def test_a_block_that_unpacks_without_end_is_refused():
    with pytest.raises(ValueError, match="over 256 MB"):
        decompress(zstandard.compress(bytes(8 << 20)) * 10_000, "zstd")
