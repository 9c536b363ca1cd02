"""Scores and lifts from tracked joints against those from true joints, on simulated work cycles.

    python -m benchmarks.scores.agreement [--cycles 4] [--first-seed 200] [--sensor NAME]

Each seed is another worker, room and camera place. No network was trained on a work cycle. Kappa is Cohen's, of the
action level of each side in each frame, unweighted and with linear weights; an untracked frame is a disagreement.
"""

import argparse
import json
from dataclasses import replace

import numpy as np
from sklearn.metrics import cohen_kappa_score

from ergodepth.ergonomics import assess
from ergodepth.pipeline.offline.recording import track
from ergodepth.pipeline.settings import TrackSettings, tracked_body
from ergodepth.simulate.cameras import SENSORS
from ergodepth.simulate.cycle import STEPS, work_cycle
from ergodepth.simulate.shot import Shot

ANGLES = ("trunk_flexion_deg", "neck_flexion_deg", "upper_arm_deg", "elbow_flexion_deg", "knee_flexion_deg")
SAME_LIFT_S = 1.0


def filmed(seed, view, fps, sensor):
    """The bench hides the legs, so it is left out of the clear view; a board would hide all of a kneeling person."""
    rng = np.random.default_rng([seed, 7])
    shot = Shot(
        fps=fps,
        sensor=SENSORS.get(sensor, Shot.sensor),
        height_m=rng.uniform(1.2, 2.0),
        direction_deg=rng.uniform(-45, 15),
    )
    if view == "clear":
        return work_cycle(seed, [step for step in STEPS if step != "bench"], shot)
    return work_cycle(seed, ("walk", "bend", "bench"), replace(shot, board_m=0.6))


def assessed(cycle):
    motion = track(cycle.recording)
    return assess(cycle.truth, cycle.body), assess(motion, tracked_body(motion, TrackSettings()))


def agreement(pairs):
    figures = {"frames": sum(len(true.time_s) for true, _ in pairs)}
    for method in ("rula", "reba"):
        true, tracked = (
            np.concatenate([np.where(each.scored, getattr(each, method).level, -1).ravel() for each in column])
            for column in zip(*pairs, strict=True)
        )
        figures[f"{method}_kappa"] = cohen_kappa_score(true, tracked)
        figures[f"{method}_kappa_linear"] = cohen_kappa_score(true, tracked, weights="linear")
        figures[f"{method}_same_level"] = np.mean(true == tracked)
    for name in ANGLES:
        errors = [(getattr(tracked.angles, name) - getattr(true.angles, name)).ravel() for true, tracked in pairs]
        figures[f"{name}_error"] = np.nanmean(np.abs(np.concatenate(errors)))
    return figures


def lifts(meant, found):
    """``meant`` and ``found`` hold the lifts of each cycle."""
    errors_m = [
        [(abs(end.h_m - true_end.h_m), abs(end.v_m - true_end.v_m)) for end, true_end in ends]
        for trues, candidates in zip(meant, found, strict=True)
        for true in trues
        for lift in candidates
        if (ends := ((lift.origin, true.origin), (lift.destination, true.destination)))
        and abs(lift.origin.time_s - true.origin.time_s) < SAME_LIFT_S
        and abs(lift.destination.time_s - true.destination.time_s) < 2 * SAME_LIFT_S
    ]
    h_cm, v_cm = 100 * np.mean(errors_m, axis=(0, 1)) if errors_m else (np.nan, np.nan)
    count, hits = sum(map(len, meant)), len(errors_m)
    precision = hits / max(sum(map(len, found)), 1)
    return {"lifts": count, "precision": precision, "recall": hits / count, "h_error_cm": h_cm, "v_error_cm": v_cm}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=4)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--fps", type=float, default=10)
    parser.add_argument("--sensor", choices=SENSORS, help="default: the clean sensor of the demo")
    parser.add_argument("--views", nargs="+", default=["clear", "legs_hidden"])
    options, figures = parser.parse_args(), {}
    for view in options.views:
        cycles = [filmed(options.first_seed + at, view, options.fps, options.sensor) for at in range(options.cycles)]
        pairs = [assessed(cycle) for cycle in cycles]
        figures[view] = agreement(pairs)
        if view == "clear":
            for joints, column in zip(("true", "tracked"), zip(*pairs, strict=True), strict=True):
                figures[f"lifts_from_{joints}_joints"] = lifts([c.lifts for c in cycles], [a.lifts for a in column])
    print(json.dumps({k: {n: round(float(x), 3) for n, x in v.items()} for k, v in figures.items()}, indent=1))


if __name__ == "__main__":
    main()
