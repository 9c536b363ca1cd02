"""Recall of each posture on simulated people left out of training: python -m benchmarks.posture.recall [PEOPLE [MODEL]]

Each person has their own body, clothes, room, camera place and heading, and holds a random pose of each posture.
"""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.tracking.accuracy import views
from ergodepth.core.postures import POSTURES, UNKNOWN
from ergodepth.pipeline.offline.recording import track
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.simulate.shot import SMALL, Shot
from ergodepth.simulate.tour import posture_tour

FIRST_SEED = 50_000


def tour(postures, seed: int, fps: float = 10):
    rng = np.random.default_rng([seed, 2])
    shot = replace(Shot(SMALL, fps), height_m=rng.uniform(0.8, 2.3), distance_m=rng.uniform(2.8, 4.0))
    return posture_tour(list(postures), seed, shot, hold_s=0.8, move_s=0.5)


if __name__ == "__main__":
    people, parts = int(sys.argv[1]) if sys.argv[1:] else 40, []
    settings = TrackSettings(model=sys.argv[2] if sys.argv[2:] else None)
    for seed in range(FIRST_SEED, FIRST_SEED + people):
        filmed = tour(POSTURES, seed)
        motion, clear = track(filmed.recording, settings), filmed.truth.posture_confidence == 1
        parts.append(
            (
                filmed.truth.posture[clear],
                motion.posture[clear],
                motion.posture_confidence[clear],
                views(filmed.truth)[clear],
            )
        )
    truth, answers, confidence, sides = (np.concatenate(part) for part in zip(*parts, strict=True))
    right = truth == answers
    print(f"{people} people, {len(truth)} frames")
    for name in POSTURES:
        wrong = zip(*np.unique(answers[(truth == name) & ~right], return_counts=True), strict=True)
        print(f"{name:6} {right[truth == name].mean():.3f} ", ", ".join(f"{count} {other}" for other, count in wrong))
    for side in np.unique(sides):
        print(f"kneel from the {side} {right[(truth == 'kneel') & (sides == side)].mean():.3f}")
    print(f"balanced {np.mean([right[truth == name].mean() for name in POSTURES]):.3f}")
    print(f"unknown {np.mean(answers == UNKNOWN):.4f}")
    bins = np.digitize(np.nan_to_num(confidence), [0.5, 0.7, 0.9])
    gaps = np.bincount(bins, np.nan_to_num(confidence) - right)
    print(f"calibration error {np.abs(gaps).sum() / len(right):.3f}")
