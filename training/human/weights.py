"""Fit the digital human's weights of effort to real reaches, and print them for simulate/human/weights.py.

python -m training.human.weights MOCAP

MOCAP is the unpacked motion capture. The performers in ``HELD_OUT`` are not used. There are few reaches, so each weight
is also drawn to a value that was chosen beforehand.
"""

import argparse
from pathlib import Path

import numpy as np

from ergodepth.simulate.human.weights import WEIGHTS
from training.human.reaches import HELD_OUT, misses_deg, reaches

CHOSEN = {
    "back": 2.0, "shoulder": 2.0, "knee": 1.0, "lean": 0.7, "stooping_knee": 1.2, "free_knee": 0.6,
    "squatting_knee": 0.25, "easy_knee": 0.2, "stretch": 0.6, "raised_arm": 0.3, "hamstring": 1.0, "sway": 8.0,
}  # fmt: skip
FLOORS_DEG = np.array([[10], [15], [15]])
DRAWN = 0.03
"""What it costs for one weight to be e times its chosen value, in shares of the floors."""
ROUNDS, TRIES, KEPT = 14, 40, 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path)
    sets = [each for name, each in reaches(parser.parse_args().mocap).items() if name not in HELD_OUT]

    def values(logs: np.ndarray) -> dict[str, float]:
        return {name: round(CHOSEN[name] * float(np.exp(log)), 2) for name, log in zip(CHOSEN, logs, strict=True)}

    def cost(logs: np.ndarray) -> float:
        misses = np.hstack([misses_deg(each, WEIGHTS._replace(**values(logs))) for each in sets])
        return (np.abs(misses) / FLOORS_DEG).mean(1) @ (1, 0.5, 0.5) + DRAWN * logs @ logs

    # The cross-entropy method: the cost has jumps where another start wins.
    rng, mean, spread = np.random.default_rng(0), np.zeros(len(CHOSEN)), np.full(len(CHOSEN), 0.6)
    for _ in range(ROUNDS):
        tried = mean + spread * rng.standard_normal((TRIES, len(mean)))
        best = tried[np.argsort([*map(cost, tried)])[:KEPT]]
        mean, spread = best.mean(0), (spread + best.std(0)) / 2
    print(f"{sum(len(each.rotvecs) for each in sets)} reaches; cost {cost(0 * mean):.2f}, then {cost(mean):.2f}")
    print(values(mean))


if __name__ == "__main__":
    main()
