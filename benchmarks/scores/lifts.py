"""Whether lifts are found and how well they are measured, on synthetic depth through each sensor.

python -m benchmarks.scores.lifts [--takes N]

So many takes have a lift, a lowering or a carry, with one hand or both, and as many the same kind of movement with
empty hands. No task is given. The seeds are other than those that anything was tuned on.
"""

import argparse
from collections import defaultdict

import numpy as np

from ergodepth import TrackSettings, track
from ergodepth.ergonomics import assess
from ergodepth.ergonomics.angles import HANDS, knuckles_m
from ergodepth.pipeline.settings import tracked_body
from ergodepth.simulate.cameras import SENSORS
from ergodepth.simulate.handling import handling
from training.tracker.takes import random_shot

FIRST_SEED = 9000


def figures(seed: int, sensor: str, *, loaded: bool) -> dict[str, list[float]]:
    filmed = handling(seed, random_shot(sensor, np.random.default_rng(seed)), loaded=loaded)
    motion = track(filmed.recording)
    lifts, found = assess(motion, tracked_body(motion, TrackSettings())).lifts, defaultdict(list)
    hits = [
        (lift, true)
        for true in filmed.lifts
        for lift in lifts
        if lift.origin.time_s < true.destination.time_s and true.origin.time_s < lift.destination.time_s
    ][:1]
    found["recall"], found["precision"] = [len(hits)] * loaded, [1] * len(hits) + [0] * (len(lifts) - len(hits))
    found["empty-handed takes with a lift"] = [bool(lifts)] * (not loaded)
    for lift, true in hits:
        for end, meant in ((lift.origin, true.origin), (lift.destination, true.destination)):
            found["miss of H, cm"].append(100 * abs(end.h_m - meant.h_m))
            joints_m = filmed.truth.joints_m[np.abs(filmed.truth.time_s - meant.time_s).argmin()]
            knuckle_m = meant.v_m + (knuckles_m(joints_m) - joints_m[HANDS])[:, 1].mean()
            found["miss of V, cm"].append(100 * abs(end.v_m - knuckle_m))
            found["miss of A, °"].append(abs(end.a_deg - abs(meant.a_deg)))
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--takes", type=int, default=100)
    takes, table = parser.parse_args().takes, defaultdict(lambda: defaultdict(list))
    for take in range(2 * takes):
        sensor = [*SENSORS][take % len(SENSORS)]
        for figure, values in figures(FIRST_SEED + take, sensor, loaded=take < takes).items():
            table[figure][sensor] += values
    print("| |", " | ".join([*SENSORS, "all", "median"]), "|\n" + "|---" * (3 + len(SENSORS)) + "|")
    for figure, found in table.items():
        everything = np.concatenate([*found.values()])
        cells = [*(np.mean(found[sensor]) for sensor in SENSORS), everything.mean(), np.median(everything)]
        print(f"| {figure} |", " | ".join(f"{cell:.3g}" for cell in cells), "|")
