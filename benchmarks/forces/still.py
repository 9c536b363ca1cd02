"""Whether tracking noise passes for acceleration, and how well body mass is estimated, on synthetic depth.

python -m benchmarks.forces.still [--people N]

Random people in random clothes stand still for eight seconds before each sensor, from any side. The first figure is the
highest ratio of the dynamic compression to the static one in any frame of a take. The second is the estimated mass over
the true one.
"""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np

from ergodepth import Result, TrackSettings, track
from ergodepth.pipeline.settings import tracked_body
from ergodepth.simulate.cameras import SENSORS
from ergodepth.simulate.clothing import dress, sample_body
from ergodepth.simulate.filming import Performance, SimulatedRecording, film
from ergodepth.simulate.script import Actor
from training.tracker.takes import random_shot

FIRST_SEED = 4000


def standing(sensor: str, seed: int) -> SimulatedRecording:
    rng = np.random.default_rng(seed)
    person = dress(sample_body(rng), rng)
    actor = Actor.standing(person.body, np.zeros(3), 0)
    actor.hold(8)
    return film(
        Performance(person, actor.movement()), replace(random_shot(sensor, rng), fps=30 if seed % 2 else 15), seed
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=8)
    people, table = parser.parse_args().people, defaultdict(list)
    for sensor in SENSORS:
        for seed in range(FIRST_SEED, FIRST_SEED + people):
            filmed = standing(sensor, seed)
            for causal in (False, True):
                motion = track(filmed.recording, TrackSettings(causal=causal))
                work = Result(motion, tracked_body(motion, TrackSettings())).assessment
                if np.isfinite(work.l5s1_n).any():
                    off = np.nanmax(np.abs(work.back.dynamic_n / work.l5s1_n - 1))
                    table[sensor, "live" if causal else "offline"].append(
                        (off, work.body_mass_kg / filmed.body.mass_kg)
                    )
    print(
        "| sensor | mode | takes | median difference | worst difference | mean of mass over truth |\n"
        + "|---" * 6
        + "|"
    )
    for (sensor, mode), rows in table.items():
        off, mass = np.transpose(rows)
        print(f"| {sensor} | {mode} | {len(rows)} | {np.median(off):.3f} | {off.max():.3f} | {mass.mean():.2f} |")


if __name__ == "__main__":
    main()
