"""Wall time of a batch on one core, on several, and on a Dask cluster on loopback; and whether the results are equal.

    python -m benchmarks.scores.batch [--recordings 8] [--jobs 2] [--dask]

Each recording is the same simulated work cycle at 480 x 360 and 30 fps. The machine should be otherwise idle.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ergodepth.capture.files.convert import write_recording
from ergodepth.simulate.cycle import STEPS, work_cycle


def timed(recordings, out, *flags, cores=None):
    command = [sys.executable, "-m", "ergodepth", "analyze", *recordings, "--out", out, *flags]
    start = time.perf_counter()
    subprocess.run(
        command, check=True, stdout=subprocess.DEVNULL, preexec_fn=cores and (lambda: os.sched_setaffinity(0, cores))
    )
    seconds = time.perf_counter() - start
    return seconds, {path.relative_to(out): path.read_bytes() for path in out.glob("*/[frs]*.*")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", type=int, default=8)
    parser.add_argument("--steps", nargs="+", default=STEPS, choices=STEPS)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--dask", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        recordings = [Path(scratch, f"cycle{at}.npz") for at in range(options.recordings)]
        write_recording(work_cycle(steps=options.steps).recording, recordings[0])
        for copy in recordings[1:]:
            os.link(recordings[0], copy)
        timed(recordings[:1], Path(scratch, "warm"))
        alone_s, expected = timed(recordings, Path(scratch, "one"), "--jobs", "1", cores={min(os.sched_getaffinity(0))})
        print(f"one core: {alone_s:.1f} s")
        runs = {f"{options.jobs} jobs": timed(recordings, Path(scratch, "many"), "--jobs", str(options.jobs))}
        if options.dask:
            from distributed import LocalCluster

            with LocalCluster(
                n_workers=options.jobs, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
            ) as cluster:
                runs["Dask"] = timed(recordings, Path(scratch, "dask"), "--scheduler", cluster.scheduler_address)
        for name, (seconds, files) in runs.items():
            same = "identical" if files == expected and len(files) == 3 * len(recordings) else "DIFFERENT"
            print(f"{name}: {seconds:.1f} s, {alone_s / seconds:.2f} times as fast, {same} results")


if __name__ == "__main__":
    main()
