"""Open a long 848 x 480 .mcap, whole and cut, and time seeks all over it.

    python -m benchmarks.capture.seek [--minutes 60]

Frames near each seek target are noisy, like a camera's. The rest are blank, so that the file is not 30 GB.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np

from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.recording import Recording
from ergodepth.core.camera import Intrinsics

SEEKS = 100


class Long(Recording):
    def __init__(self, frames, targets):
        super().__init__(Path("long"), Intrinsics(425, 425, 423.5, 239.5, 848, 480), 0.001, np.arange(frames) / 30)
        self.noisy = {index + near for index in targets for near in range(-6, 7)}
        self.blank = np.zeros((480, 848), np.uint16)
        self.room = (np.linspace(4000, 1500, 480)[:, None] + np.random.default_rng(0).normal(0, 8, (480, 848))).astype(
            np.uint16
        )

    def _depth(self, index):
        return np.roll(self.room, index, axis=1) + np.uint16(index % 97) if index in self.noisy else self.blank


def clocks():
    return np.array([time.perf_counter(), time.process_time()])


def measure(name, path, source, targets):
    began = clocks()
    with open_recording(path) as recording:
        opened_s, seeks_ms = clocks() - began, []
        for index in targets:
            began = clocks()
            frame = recording.frame(index)
            seeks_ms.append(1000 * (clocks() - began))
            assert np.array_equal(frame.depth, source.frame(index).depth)
    for clock, open_s, times_ms in zip(("elapsed", "CPU"), opened_s, np.transpose(seeks_ms), strict=True):
        print(
            f"{name}, {clock}: {len(recording)} frames open in {open_s:.2f} s; "
            f"seek median {np.median(times_ms):.1f} ms, worst {times_ms.max():.1f} ms"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    frames = round(parser.parse_args().minutes * 60 * 30)
    targets = np.random.default_rng(1).integers(frames - 30, size=SEEKS).tolist()
    source = Long(frames, targets)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.mcap")
        write_recording(source, path)
        measure("whole", path, source, targets)
        os.truncate(path, path.stat().st_size - 100)
        measure("cut", path, source, targets)


if __name__ == "__main__":
    main()
