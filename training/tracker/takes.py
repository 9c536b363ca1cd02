"""Whole simulated recordings with exact truth, through each sensor: for calibrating the tracker, and for judging it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.core.joints import Joint as J
from ergodepth.core.motion import Motion
from ergodepth.core.postures import POSTURES
from ergodepth.simulate.cameras import SENSORS
from ergodepth.simulate.clothing import dress, sample_body
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.filming import Performance, SimulatedRecording, film
from ergodepth.simulate.handling import handling
from ergodepth.simulate.human.moves import RATE_HZ
from ergodepth.simulate.movement import grounded
from ergodepth.simulate.shot import SMALL, Shot, realsense_lens
from ergodepth.simulate.tour import posture_tour
from training.tracker.mocap import read_clips

KINDS = ("load", "tour", "load", "empty hands", "load", "captured", "cycle")
"""In turn. They are seven, so that each meets each of the four sensors."""


def captured(clip, seed: int, shot: Shot) -> SimulatedRecording:
    """Six seconds of motion capture on a random body."""
    rng = np.random.default_rng(seed)
    person, first = dress(sample_body(rng), rng), rng.integers(len(clip.rotvecs) - 6 * RATE_HZ)
    rest_m, part = person.body.joints_m, np.s_[first : first + 6 * RATE_HZ]
    leg_m = np.linalg.norm(np.diff(rest_m[[J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE]], axis=0), axis=1).sum()
    return film(Performance(person, grounded(clip.rotvecs[part], clip.travel[part] * leg_m, rest_m)), shot, seed)


def random_shot(sensor: str, rng: np.random.Generator) -> Shot:
    """A camera placed as the manual says, anywhere from one side of the worker's first heading to the other."""
    wide = "realsense" in sensor
    return Shot(
        realsense_lens(424, 240) if wide else SMALL,
        fps=rng.choice([10, 15, 30], p=[0.5, 0.35, 0.15]),
        sensor=SENSORS[sensor],
        height_m=rng.uniform(0.9, 2.3),
        distance_m=rng.uniform(2.1, 2.9) if wide else rng.uniform(2.8, 3.6),
        direction_deg=rng.uniform(-90, 90),
    )


def takes(
    mocap: Path, seeds: range, kinds: tuple[str, ...] = KINDS
) -> Iterator[tuple[str, SimulatedRecording, ArrayRecording]]:
    """Yield each seed's sensor, its take, and that take's frames in memory. Performers are held-out ones."""
    clips = [clip for clip in read_clips(mocap, held_out=True) if "sit" not in clip.description]
    for seed in seeds:
        rng, kind, sensor = np.random.default_rng(seed), kinds[seed % len(kinds)], [*SENSORS][seed % len(SENSORS)]
        shot = random_shot(sensor, rng)
        if kind == "tour":
            filmed = posture_tour(rng.choice(POSTURES, 4, replace=False).tolist(), seed, shot, hold_s=0.8, move_s=1.2)
        elif kind == "captured":
            filmed = captured(clips[rng.integers(len(clips))], seed, replace(shot, board_m=0.7 * (rng.random() < 0.3)))
        elif kind == "cycle":
            step, aim_m = [
                ("bench", (1.2, 0.85, -0.5)),
                *((step, (-0.8, 0.8, 0)) for step in ("bend", "squat", "kneel")),
            ][rng.integers(4)]
            filmed = work_cycle(seed, [step], replace(shot, aim_m=aim_m))
        elif kind == "onto a bench":
            filmed = work_cycle(seed, ["lift"], replace(shot, aim_m=(0.3, 0.8, 0)))
        else:
            filmed = handling(seed, shot, loaded=kind == "load")
        film_ = filmed.recording
        depth = np.array([frame.depth for frame in film_.frames()])
        yield sensor, filmed, ArrayRecording(depth, film_.depth_unit_m, film_.intrinsics, film_.time_s)


def in_camera(motion: Motion, world_m: np.ndarray) -> np.ndarray:
    """Return a motion's (..., 3) points in the camera frame. The tracker chooses its own world."""
    world_from_camera = motion.placements[0].world_from_camera
    return (world_m - world_from_camera[:3, 3]) @ world_from_camera[:3, :3]
