"""The digital human's postures against real people's, given only the body and where the feet and the hands are.

python -m benchmarks.design.real_postures LIFTING MOCAP

LIFTING holds the takes of the box-lifting data set, and MOCAP is the unpacked motion capture. The lifts are judged at
both ends, where the box starts and stops moving. Only performers that no weight was fitted on are used.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.forces.filmed_lifts import from_markers
from training.human.reaches import HELD_OUT, Postures, misses_deg, reaches


def lift_ends(path: Path) -> Postures:
    take = dict(np.load(path))
    result = from_markers(take)
    frames = np.searchsorted(result.motion.time_s, take["time_s"][np.flatnonzero(np.diff(take["reference_held"]))])
    rotvecs, joints_m = (np.array(each[frames], float) for each in (result.motion.rotvecs, result.motion.joints_m))
    return Postures(result.body, rotvecs, joints_m, float(take["load_kg"]))


def print_row(name: str, sets: list[Postures]) -> None:
    cells = [name, str(sum(len(each.rotvecs) for each in sets))]
    for given in (True, False):
        misses = np.abs(np.hstack([misses_deg(each, manner_given=given) for each in sets]))
        cells += [f"{misses[0].mean():.1f}", f"{misses[1:].mean():.1f}"]
    print("|", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lifting", type=Path)
    parser.add_argument("mocap", type=Path)
    args = parser.parse_args()
    print(
        "| real postures | count | trunk, ° | knees, ° | trunk, manner not given | knees, likewise |\n"
        + "|---" * 6
        + "|"
    )
    lifts = {path.stem: lift_ends(path) for path in sorted(args.lifting.glob("*.npz"))}
    held_out = {name: each for name, each in reaches(args.mocap).items() if name in HELD_OUT}
    for name, each in (lifts | held_out).items():
        print_row(name, [each])
    print_row("all lifts", [*lifts.values()])
    print_row("all reaches", [*held_out.values()])
    print_row("all reaches, rigs not zeroed", [replace(each, zero_deg=(0, 0, 0)) for each in held_out.values()])


if __name__ == "__main__":
    main()
