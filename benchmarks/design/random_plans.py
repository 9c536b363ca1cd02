"""Seeded random plans on random bodies: how many can be done, and how sound their motions are.

python -m benchmarks.design.random_plans [--plans 100] [--first-seed 1000] [--videos FOLDER]

A plan has two or three supports of random kinds and heights round a free floor, one or two lifts between them, and
often a reach or some hand work. `--videos` writes the first ten.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.design.plans import random_plan
from benchmarks.design.soundness import foot_slide_m, inside_m, largest_jolt_m_per_s2, load_off_support_m
from ergodepth import export, simulate_plan
from ergodepth.core.errors import InputError
from ergodepth.design.bodies import percentile_body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--videos", type=Path)
    args, rows = parser.parse_args(), []
    for seed in range(args.first_seed, args.first_seed + args.plans):
        rng = np.random.default_rng(seed)
        plan, body = random_plan(rng), percentile_body(rng.choice(["female", "male"]), rng.choice([5, 50, 95]))
        began_s = time.perf_counter()
        try:
            result = simulate_plan(plan, body, cycles=1)
        except InputError as error:
            print(seed, error)
            continue
        took_s, depths_m = time.perf_counter() - began_s, inside_m(result, range(len(result.motion.time_s)))
        lengths_m = foot_slide_m(result), load_off_support_m(result), depths_m.max()
        rows.append([*(100 * each for each in lengths_m), largest_jolt_m_per_s2(result), took_s])
        if max(lengths_m[:2]) > 0.01 or lengths_m[2] > 0.02:
            print(seed, np.round(rows[-1], 1), "deepest in frame", depths_m.argmax())
        if args.videos and len(rows) <= 10:
            export(result, args.videos / f"{seed}.mp4", overwrite=True)
    print(
        f"{len(rows)} of {args.plans} plans were done.\n| measure | median | 95th percentile | worst |\n"
        + "|---" * 4
        + "|"
    )
    names = "foot slide, cm", "load off its support, cm", "inside anything, cm", "jolt, m/s²", "time to simulate, s"
    for name, values in zip(names, np.transpose(rows), strict=True):
        print("|", name, "|", " | ".join(f"{each:.1f}" for each in np.quantile(values, (0.5, 0.95, 1))), "|")


if __name__ == "__main__":
    main()
