"""A what-if beside the truth: python -m benchmarks.design.whatif_truth [--takes N]

Each simulated worker lifts from two heights. The what-if gets the true motion of one lift and predicts the other,
which the simulator acts with its own stances and its own reaching. No depth is drawn.
"""

import argparse

import numpy as np

from ergodepth import Result, handling, what_if
from ergodepth.ergonomics import Task, TaskRow

HEIGHTS_M = ((0.3, 0.75), (0.3, 0.55), (0.75, 0.3), (0.55, 0.3))


def lifted(seed: int, origin_m: float) -> Result:
    take = handling(seed, origin_m=origin_m)
    (lift,) = take.lifts
    rows = TaskRow(load_kg=10), TaskRow(lift.origin.time_s, lift.destination.time_s, "lift"), TaskRow(kind="no_lift")
    return Result(take.truth, take.body, task=Task(rows))


def measures(result: Result) -> list[float]:
    origin = result.assessment.lifts[0].origin
    return [100 * origin.h_m, 100 * origin.v_m, result.assessment.angles.trunk_flexion_deg[origin.frame]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--takes", type=int, default=20)
    seeds = range(100, 100 + parser.parse_args().takes)
    takes = {
        (seed, height_m): lifted(seed, height_m) for seed in seeds for height_m in set(np.ravel(HEIGHTS_M).tolist())
    }
    print("| from, to | H, cm | V, cm | trunk, ° | its largest, ° | called infeasible |\n" + "|---" * 6 + "|")
    for seen_m, asked_m in HEIGHTS_M:
        guesses = [
            what_if(takes[seed, seen_m], work_height_m=measures(takes[seed, asked_m])[1] / 100) for seed in seeds
        ]
        misses = np.abs(np.subtract([*map(measures, guesses)], [measures(takes[seed, asked_m]) for seed in seeds]))
        figures = " | ".join(f"{each:.1f}" for each in (*misses.mean(0), misses[:, 2].max()))
        print(
            f"| {100 * seen_m:.0f}, {100 * asked_m:.0f} cm | {figures} | {sum(each.infeasible for each in guesses)} |"
        )
