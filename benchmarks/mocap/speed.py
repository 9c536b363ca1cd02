"""Time and peak memory of analysing a TRC file through the command, with its report.

    python -m benchmarks.mocap.speed DATA [--minutes 1 60]

A real lifting take of 16 points at 50 Hz is repeated to each length. The time includes starting Python.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.mocap.takes import write_points

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=int, nargs="+", default=[1, 60])
    options = parser.parse_args()
    take = np.load(options.data / "lifting/s4.npz")
    for minutes in options.minutes:
        with tempfile.TemporaryDirectory() as scratch:
            path = write_points(Path(scratch, "take.trc"), take["names"], take["points_m"], 50, minutes)
            command, start_s = [sys.executable, "-m", "ergodepth", "analyze", path, "--out", scratch], time.monotonic()
            _pid, status, used = os.wait4(
                subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0
            )
            assert status == 0
            print(
                f"{minutes} min: {time.monotonic() - start_s:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of CPU,",
                f"{used.ru_maxrss / 1024:.0f} MB",
            )
