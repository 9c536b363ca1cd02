"""CPU time, peak memory and file sizes of the verbs that work on a stored result.

    python -m benchmarks.scores.speed [--minutes 0.1 60 480]

A simulated work cycle's true motion is repeated to each length at 30 fps, so there are no depth pictures; they add a
fixed cost. Each verb runs in a new process, and its time includes starting Python.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

WRITE = "write"
LONGEST_WHATIF_MINUTES = 10


def write(folder, minutes):
    import time

    import numpy as np

    from ergodepth.analysis.saving import save_result
    from ergodepth.results.result import Result
    from ergodepth.simulate.cycle import work_cycle

    cycle, frames = work_cycle(), round(minutes * 60 * 30)
    which = np.arange(frames) % len(cycle.truth.time_s)
    arrays = {
        name: (value.astype(np.float32) if value.dtype == float else value)[which]
        for name, value in vars(cycle.truth).items()
        if np.shape(value)[:1] == cycle.truth.time_s.shape
    }
    result = Result(replace(cycle.truth, **arrays | {"time_s": np.arange(frames) / 30}), cycle.body)
    save_result(Result(cycle.truth, cycle.body), folder.with_name("first"), report=False)
    start = time.process_time()
    save_result(result, folder, report=False)
    seconds = time.process_time() - start
    print(f"{minutes:g} min: scoring and writing {seconds:.2f} s, {1000 * seconds / frames:.3f} ms a frame", flush=True)


def measure(label, arguments, output):
    child = subprocess.Popen([sys.executable, "-m", "ergodepth", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    cpu_s, size_mb = usage.ru_utime + usage.ru_stime, output.stat().st_size / 1e6
    print(f"  {label:20} {cpu_s:6.1f} s {usage.ru_maxrss / 1e3:5.0f} MB, {output.name} {size_mb:.2f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, nargs="+", default=[0.1, 60, 480])
    parser.add_argument(f"--{WRITE}", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        return write(options.write, options.minutes[0])
    for minutes in options.minutes:
        with tempfile.TemporaryDirectory() as scratch:
            result, other, page, book = (Path(scratch, name) for name in ("result", "other", "both.html", "book.xlsx"))
            # In a process of its own, because a child's peak memory starts from its parent's.
            subprocess.run(
                [sys.executable, "-m", __spec__.name, f"--{WRITE}", result, "--minutes", str(minutes)], check=True
            )
            measure("rescore, with report", ["rescore", result], result / "report.html")
            measure("compare", ["compare", result, Path(scratch, "first"), "--out", page], page)
            measure("export .xlsx", ["export", result, book], book)
            if minutes <= LONGEST_WHATIF_MINUTES:
                change = ["--sex", "female", "--percentile", "5", "--raise-cm", "30"]
                measure("whatif", ["whatif", result, *change, "--out", other], other / "report.html")


if __name__ == "__main__":
    main()
