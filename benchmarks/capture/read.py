"""CPU time to write and to read one frame of a recording in each of our formats, and the size on disk.

python -m benchmarks.capture.read RECORDING
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording

FRAMES = 120


def cpu_ms_a_frame(job):
    times_s = []
    for _ in range(3):
        began = time.process_time()
        job()
        times_s.append(time.process_time() - began)
    return 1000 * min(times_s) / FRAMES


def read_through(path):
    with open_recording(path) as recording:
        for _ in recording.frames():
            pass


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    with open_recording(parser.parse_args().recording) as source:
        depth = np.stack([source.frame(index % len(source)).depth for index in range(FRAMES)])
    lens, unit_m, time_s = source.intrinsics, source.depth_unit_m, np.arange(FRAMES) / 30
    clip = ArrayRecording(depth, unit_m, lens, time_s)
    arrays = {"depth_unit_m": unit_m, "intrinsics": (lens.fx, lens.fy, lens.cx, lens.cy), "time_s": time_s}
    writers = {
        "savez.npz": lambda path: np.savez(path, depth=depth, **arrays),
        "convert.npz": lambda path: write_recording(clip, path, overwrite=True),
        "convert.mcap": lambda path: write_recording(clip, path, overwrite=True),
    }
    print(f"{lens.columns} x {lens.rows}")
    with tempfile.TemporaryDirectory() as folder:
        for name, write in writers.items():
            path = Path(folder, name)
            write_ms = cpu_ms_a_frame(lambda write=write, path=path: write(path))
            read_ms = cpu_ms_a_frame(lambda path=path: read_through(path))
            hour_gb = path.stat().st_size / FRAMES * 30 * 3600 / 1e9
            print(f"{name:13} write {write_ms:.2f} ms, read {read_ms:.2f} ms, {hour_gb:.0f} GB an hour at 30 fps")


if __name__ == "__main__":
    main()
