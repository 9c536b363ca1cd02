"""Whether the stated errors of angles and scores hold, and when a load is held, on synthetic depth through each sensor.

python -m benchmarks.tracking.calibration MOCAP_FOLDER [--takes N] [--causal]

The seeds are other than those that anything was fitted on. An angle is seen if all of its joints are ``measured``.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from ergodepth import Source, TrackSettings, track
from ergodepth.ergonomics import assess
from ergodepth.ergonomics.angle_errors import RESTS_ON
from ergodepth.pipeline.settings import tracked_body
from training.tracker.takes import in_camera, takes

FIRST_SEED = 7000


def gather(filmed, recording, settings, found) -> None:
    motion, truth = track(recording, settings), filmed.truth
    ours, true = assess(motion, tracked_body(motion, settings)), assess(truth, filmed.body)
    for name, joints in RESTS_ON.items():
        if name.endswith("_deg"):
            miss, error = getattr(ours.angles, name) - getattr(true.angles, name), getattr(ours.angle_errors, name)
            seen = (motion.sources.T[joints] == Source.MEASURED).all(0).reshape(miss.shape)
            for kind, frames in (("seen", seen), ("hidden", ~seen & ours.scored)):
                found[f"{kind}: truth within the interval"] += (np.abs((miss + 180) % 360 - 180) <= error)[
                    frames
                ].tolist()
                found[f"{kind}: its mean half width, °"] += error[frames].tolist()
    for key in ("rula", "reba"):
        ranges, value = ours.scores[key].ranges, true.scores[key].value
        within = (ranges["error_low"] <= value) & (value <= ranges["error_high"])
        found[f"{key.upper()}: truth within the range"] += within[:, ours.scored].ravel().tolist()
        widths = (ranges["error_high"] - ranges["error_low"])[:, ours.scored & ~ours.marked.any(0)]
        found[f"{key.upper()}: its mean width with no part hidden"] += widths.ravel().tolist()
    held, truly = (np.isfinite(each.load_m[:, 0, 0]) for each in (motion, truth))
    found["load right, in all frames"] += (held == truly).tolist()
    found["load right, in takes with one" if truly.any() else "load right, in takes with none"] += (
        held == truly
    ).tolist()
    found["load right as the scores count it, in all frames"] += (ours.holding == truly).tolist()
    misses_m = in_camera(motion, motion.load_m[:, 0]) - in_camera(truth, truth.load_m[:, 0])
    found["its centre's miss, m"] += np.linalg.norm(misses_m, axis=1)[held & truly].tolist()
    found["its size's miss, m"] += np.abs(motion.load_m[:, 1] - truth.load_m[:, 1]).mean(1)[held & truly].tolist()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="the unpacked motion capture")
    parser.add_argument("--takes", type=int, default=112)
    parser.add_argument("--causal", action="store_true")
    options, sensors = parser.parse_args(), defaultdict(lambda: defaultdict(list))
    for sensor, *take in takes(options.mocap, range(FIRST_SEED, FIRST_SEED + options.takes)):
        gather(*take, TrackSettings(causal=options.causal), sensors[sensor])
    print("| |", " | ".join(sensors), "|\n" + "|---" * (1 + len(sensors)) + "|")
    for figure in sorted({figure for found in sensors.values() for figure in found}):
        print(f"| {figure} |", " | ".join(f"{np.mean(found[figure]):.3g}" for found in sensors.values()), "|")
