"""Rehearsal, driven by played recordings with known grasps: how many are picked up and set down.

python -m benchmarks.design.rehearsal LIFTING [--sensor NAME] [--takes 80] [--first-seed 30000]

The depth is synthetic and shows no box. It is tracked as it is live. Two kinds of motion are filmed: the real lifts of
the box-lifting data set in LIFTING, from three views, and simulated two-handed lifts from random views. A move is right
if the box is taken and set down within a second of the truth, and on the right support.

For the passes, a box hangs where the moving hands go through it: halfway up each real lift, and along simulated walks.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import numpy as np

from benchmarks.design.mimed import SAME_LEVEL_M, as_tracked, box_at, mimed, stands_under
from benchmarks.forces.filmed_lifts import BOX_M, VIEWS, from_markers, performance_of, shot_of
from benchmarks.scores.action_takes import action_shot
from ergodepth import TrackSettings, track
from ergodepth.design.rehearsal import Rehearsal
from ergodepth.ergonomics.angles import HANDS
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.cameras import SENSORS
from ergodepth.simulate.filming import film
from ergodepth.simulate.props import CENTRE

WITHIN_S = 1.0


def rehearsed(things, truth, motion) -> Rehearsal:
    rehearsal = Rehearsal(as_tracked(things, truth))
    rehearsal.follow(motion)
    return rehearsal


def right(moves, rehearsal) -> list[bool]:
    """A move is its times and the height of the box's bottom at its end."""
    return [
        any(
            max(abs(each.grasp_s - grasp_s), abs(each.release_s - release_s)) < WITHIN_S
            and abs(each.destination.place_m[1] - level_m) < SAME_LEVEL_M
            for each in rehearsal.lifts
        )
        for grasp_s, release_s, level_m in moves
    ]


def taken_in_passing(frames, size_m, truth, motion) -> list[bool]:
    """Return for a box between the hands in each of some frames whether it is ever moved."""
    found = []
    for hands_m in truth.joints_m[frames][:, HANDS]:
        things = as_tracked([box_at(hands_m.mean(0), size_m, hands_m)], truth)
        rehearsal, moved = Rehearsal(things), False
        for stop in range(5, len(motion.time_s), 5):
            rehearsal.follow(motion.at(np.arange(stop - 5, stop)))
            moved |= rehearsal.things(motion.joints_m[stop - 1]) != things
        found.append(moved)
    return found


def real_lifts(path: Path, seed: int, sensor: str):
    take = dict(np.load(path))
    performance = performance_of(take, from_markers(take), seed)
    spans_s = take["time_s"][np.flatnonzero(np.diff(take["reference_held"])).reshape(-1, 2)]
    for direction_deg in VIEWS.values():
        shot = shot_of(sensor, direction_deg)
        filmed = film(replace(performance, furniture=np.empty((0, 16)), carried=None), shot)
        truth, motion = filmed.truth, track(filmed.recording, TrackSettings(causal=True))
        frames = np.searchsorted(truth.time_s, spans_s)
        centres_m = performance.carried[(spans_s * 30).astype(int), 0, CENTRE]
        size_m = np.array(BOX_M)
        ends = [box_at(centres_m[0, end], size_m, truth.joints_m[frames[0, end], HANDS]) for end in (0, 1)]
        ends = [replace(each, place_m=(each.place_m[0], max(each.place_m[1], 0), each.place_m[2])) for each in ends]
        moves = [(*span_s, end_m[1, 1] - BOX_M[1] / 2) for span_s, end_m in zip(spans_s, centres_m, strict=True)]
        done = right(moves, rehearsed([ends[0], *stands_under(*ends)], truth, motion))
        heights_m = truth.joints_m[:, HANDS, 1].mean(1)
        halfway = [a + np.abs(heights_m[a:b] - heights_m[[a, b]].mean()).argmin() for a, b in frames[:2]]
        yield done, taken_in_passing(halfway, size_m * (1, 0.5, 1), truth, motion)


def simulated_lifts(first_seed: int, sensor: str):
    for seed in count(first_seed):
        shot = replace(action_shot(sensor, seed), direction_deg=np.random.default_rng(seed).uniform(-100, 100))
        if found := mimed(seed, shot):
            filmed, things, move = found
            motion = track(filmed.recording, TrackSettings(causal=True))
            yield right([move], rehearsed(things, filmed.truth, motion)), []


def walks(first_seed: int, sensor: str):
    for seed in count(first_seed):
        filmed = action_sequence(seed, action_shot(sensor, seed), ["sit", "crawl"])
        times_s = [(each.start_s + each.end_s) / 2 for each in filmed.actions if each.kind == "walk"]
        motion, frames = (
            track(filmed.recording, TrackSettings(causal=True)),
            np.searchsorted(filmed.truth.time_s, times_s),
        )
        yield [], taken_in_passing(frames, np.array([0.4, 0.3, 0.3]), filmed.truth, motion)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lifting", type=Path)
    parser.add_argument("--sensor", choices=SENSORS, action="append")
    parser.add_argument("--takes", type=int, default=80)
    parser.add_argument("--first-seed", type=int, default=30000)
    args, table = parser.parse_args(), defaultdict(lambda: ([], []))
    for sensor in args.sensor or ("kinect", "realsense"):
        real = (real_lifts(path, seed, sensor) for seed, path in enumerate(sorted(args.lifting.glob("*.npz")), 1))
        for name, takes in (
            *(("real lifts", each) for each in real),
            ("simulated lifts", islice(simulated_lifts(args.first_seed, sensor), args.takes)),
            ("simulated walks", islice(walks(args.first_seed, sensor), args.takes // 4)),
        ):
            for done, passes in takes:
                table[sensor, name][0].extend(done)
                table[sensor, name][1].extend(passes)
    print("| sensor | motion | moves | right | passes | picked up |\n" + "|---" * 6 + "|")
    for key, (done, passes) in table.items():
        print("|", " | ".join(map(str, (*key, len(done), sum(done), len(passes), sum(passes)))), "|")


if __name__ == "__main__":
    main()
