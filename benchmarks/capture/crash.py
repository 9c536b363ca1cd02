"""Kill `ergodepth record` at random moments, fill its disk, and see how much of the recording is lost.

    python -m benchmarks.capture.crash [--kills 20] [--small-disk FOLDER]

FOLDER must be on a file system of its own with under 20 MB free, such as a small tmpfs.
The recorder plays a file of noisy 848 x 480 frames; its clock starts when it announces the source.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ergodepth.capture.files.open import open_recording

FPS, FRAMES = 30, 150


def write_source(path):
    noise = np.random.default_rng(0).normal(0, 8, (480, 848))
    room = (np.linspace(4000, 1500, 480)[:, None] + noise).astype(np.uint16)
    depth = np.stack([np.roll(room, index, axis=1) + np.uint16(index) for index in range(FRAMES)])
    np.savez(path, depth=depth, depth_unit_m=0.001, intrinsics=(425, 425, 423.5, 239.5), time_s=np.arange(FRAMES) / FPS)
    return depth


def start(source, path):
    command = [sys.executable, "-m", "ergodepth", "record", path, "--source", source, "--overwrite"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    process.stderr.readline()
    return process


def intact_frames(path, depth):
    with open_recording(path) as recording:
        assert all(np.array_equal(frame.depth, depth[index]) for index, frame in enumerate(recording.frames()))
        return len(recording)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--small-disk", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source, path, lost_s = Path(folder, "source.npz"), Path(folder, "killed.mcap"), []
        depth = write_source(source)
        for after_s in np.random.default_rng(0).uniform(1, 4.5, options.kills):
            with start(source, path) as process:
                began_s = time.monotonic()
                time.sleep(after_s)
                process.kill()
                ran_s = time.monotonic() - began_s
            lost_s.append(ran_s - intact_frames(path, depth) / FPS)
        if lost_s:
            print(f"kill -9, {len(lost_s)} times: lost {np.median(lost_s):.2f} s (median), {max(lost_s):.2f} s at most")
        if options.small_disk:
            path = options.small_disk / "full.mcap"
            with start(source, path) as process:
                said = process.stderr.read().splitlines()[-1]
            frames, size = intact_frames(path, depth), path.stat().st_size
            with start(source, whole := Path(folder, "whole.mcap")) as other:
                other.stderr.read()
            fitted = size / (whole.stat().st_size / FRAMES)
            print(f"full disk: status {process.returncode}; {frames} frames open, where {fitted:.0f} fitted. {said}")
            path.unlink()


if __name__ == "__main__":
    main()
