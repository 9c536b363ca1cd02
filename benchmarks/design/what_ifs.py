"""How sound the motions of what-ifs are, and how long `improve` takes.

python -m benchmarks.design.what_ifs [RESULT ...] [--lifts 10] [--first-seed 2000] [--hours 1 8]

Each result, and each of some simulated lifts, is changed in six ways. Only frames that the digital human made are
measured. `--hours` repeats the last result for so long, and times the command on it.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.design.soundness import foot_slide_m, inside_m, load_off_support_m
from ergodepth import Result, handling, load_result, save_result, what_if
from ergodepth.design.bodies import percentile_body
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.ergonomics.timing import stretches

CHANGES = (
    {"work_height_m": 0.5},
    {"work_height_m": 0.95},
    {"destination_height_m": 1.3},
    {"work_height_m": 0.75, "destination_height_m": 0.75, "closer_m": 0.1, "turn_deg": 0},
    {"body": ("female", 5)},
    {"body": ("male", 95), "raise_m": 0.2},
)


def lengths_m(recorded: Result, change: dict) -> tuple[float, float, float] | None:
    changed = what_if(recorded, **change | {"body": percentile_body(*change["body"]) if "body" in change else None})
    if changed.infeasible:
        return None
    made = np.abs(changed.motion.joints_m - recorded.motion.joints_m).max((1, 2)) > 1e-4
    if "body" in change:  # Every frame differs. Those in which the worker rests only follow the recording.
        made &= changed.assessment.lifting
    slide_m = max((foot_slide_m(changed, slice(*each)) for each in stretches(made)), default=0)
    return slide_m, load_off_support_m(changed), inside_m(changed, np.flatnonzero(made)).max(initial=0)


def improve_s(result: Result, hours: float) -> float:
    count = len(result.motion.time_s)
    frame_s = float(np.median(np.diff(result.motion.time_s)))
    frames = np.arange(round(hours * 3600 / frame_s) or count)
    motion = replace(result.motion.at(frames % count), time_s=frames * frame_s)
    task = Task((TaskRow(load_kg=12, grip="fair", hours_per_day=2),))
    with tempfile.TemporaryDirectory() as scratch:
        stored = save_result(Result(motion, result.body, task=task), Path(scratch, "long"), report=False).folder
        began_s = time.perf_counter()
        command = [sys.executable, "-m", "ergodepth", "improve", stored, "--out", Path(scratch, "better")]
        subprocess.run(command, check=True, cwd=scratch)
        return time.perf_counter() - began_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="*")
    parser.add_argument("--lifts", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--hours", type=float, nargs="*", default=[])
    args, task = parser.parse_args(), Task((TaskRow(load_kg=10),))
    takes = map(handling, range(args.first_seed, args.first_seed + args.lifts))
    groups = {
        "given": [*map(load_result, args.results)],
        "simulated": [Result(each.truth, each.body, task=task) for each in takes],
    }
    print("| results | what-ifs | infeasible | foot slide, cm | load off its support, cm | inside, cm | over 2 cm |")
    for name, results in groups.items():
        found = [lengths_m(each, change) for each in results if each.assessment.lifts for change in CHANGES]
        if len(done_cm := 100 * np.array([each for each in found if each])):
            worst = (f"{each:.1f}" for each in done_cm.max(0))
            cells = name, len(found), len(found) - len(done_cm), *worst, (done_cm[:, 2] > 2).sum()
            print("|", " | ".join(map(str, cells)), "|")
    for hours in args.hours:
        print(f"improve, {hours:g} h: {improve_s(groups['given'][-1], hours):.1f} s")


if __name__ == "__main__":
    main()
