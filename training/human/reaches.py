"""Real people's postures at their reaches, and how far the digital human's are from them."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.signal import find_peaks

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.model import ShapedBody
from ergodepth.core.joints import Joint as J
from ergodepth.ergonomics.angles import ANKLES, HANDS, HIPS, measure
from ergodepth.simulate.human import posture as p
from ergodepth.simulate.human.prediction import manner_of, predicted
from ergodepth.simulate.human.reading import feet_in_world, read_poses
from ergodepth.simulate.human.weights import WEIGHTS, Weights
from ergodepth.simulate.movement import grounded
from training.tracker.mocap import RATE_HZ, read_clips

HELD_OUT = ("cmu13", "cmu62", "cmu86")
"""Performers that no weight is fitted on."""
_NO_REACHES = re.compile(r"playground|dance|balance|kicks|sit|Lie|Crawl|Run|Crouch|Swing|uneven")
"""Clips in which the hands or the seat bear weight, or in which nobody reaches."""
_FROM_HANGING_M, _RETURNS_M, _PLANTED_M, _PLANTED_FRAMES = 0.4, 0.15, 0.06, 6


@dataclass(frozen=True, eq=False)
class Postures:
    body: ShapedBody
    rotvecs: np.ndarray
    joints_m: np.ndarray
    load_kg: float = 0.0
    zero_deg: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """What the skeleton shows for an upright trunk and for each straight knee."""


def reach_frames(joints_m: np.ndarray, rest_m: np.ndarray) -> np.ndarray:
    """Return the frames at which a hand is furthest from where it hangs, with both feet at rest on the floor."""
    feet_m = joints_m[:, ANKLES].mean(1, keepdims=True) * (1, 0, 1)
    hanging_m = feet_m + (0, rest_m[HIPS[0], 1] - 0.1, 0) + 2 * (joints_m[:, HIPS] - joints_m[:, HIPS].mean(1)[:, None])
    away_m = np.linalg.norm(joints_m[:, HANDS] - hanging_m, axis=2).max(1)
    frames = find_peaks(away_m, height=_FROM_HANGING_M, prominence=_RETURNS_M, distance=RATE_HZ // 2)[0]
    around = (frames[:, None] + np.arange(-_PLANTED_FRAMES, _PLANTED_FRAMES + 1)).clip(0, len(joints_m) - 1)
    ankles_m = joints_m[:, ANKLES][around]
    still = np.ptp(ankles_m[..., ::2], axis=1).max((1, 2), initial=0) < _PLANTED_M
    return frames[still & (ankles_m[..., 1].max((1, 2), initial=0) < 0.2)]


def reaches(folder: Path) -> dict[str, Postures]:
    """Return each performer's reaches in the unpacked motion capture, on the default man's skeleton."""
    body, found = default_body("male").shaped(), {}
    leg_m = body.joints_m[HIPS[0], 1] - body.joints_m[ANKLES[0], 1]
    for clip in read_clips(folder, held_out=False) + read_clips(folder, held_out=True):
        movement = grounded(clip.rotvecs, clip.travel * leg_m, body.joints_m)
        joints_m = forward_kinematics(movement.rotvecs, body.joints_m, movement.pelvis_m)[1]
        chosen = np.zeros(len(joints_m), bool)
        chosen[reach_frames(joints_m, body.joints_m)] = not _NO_REACHES.search(clip.description)
        found.setdefault(clip.performer, []).append((movement.rotvecs, joints_m, chosen))
    joined = {name: [*map(np.concatenate, zip(*each, strict=True))] for name, each in found.items()}
    return {
        name: Postures(body, rotvecs[chosen], joints_m[chosen], 0.0, _zero_deg(rotvecs, joints_m, body))
        for name, (rotvecs, joints_m, chosen) in joined.items()
        if chosen.any()
    }


def _zero_deg(rotvecs: np.ndarray, joints_m: np.ndarray, body: ShapedBody) -> tuple[float, float, float]:
    """Some rigs lean back by over 10 degrees at ease, and their knees never straighten."""
    angles = measure(rotvecs, joints_m, body.joints_m)[0]
    at_ease = (angles.hand_height_m.max(0) < 0.9) & (joints_m[:, J.NECK, 1] > 0.94 * body.joints_m[J.NECK, 1])
    return np.median(angles.trunk_flexion_deg[at_ease]), *np.quantile(angles.knee_flexion_deg, 0.02, axis=1)


def misses_deg(real: Postures, weights: Weights = WEIGHTS, *, manner_given: bool = True) -> np.ndarray:
    """Return the (3, n) signed misses of the trunk's flexion and of each knee's."""
    human, true = p.human_of(real.body), measure(real.rotvecs, real.joints_m, real.body.joints_m)[0]
    postures, demands = read_poses(human, real.rotvecs, real.joints_m[:, 0])
    feet = feet_in_world(postures, demands["feet"])
    feet[..., [p.RISE, p.PITCH]] = 0
    squats = manner_of(np.radians(true.knee_flexion_deg.mean(0))) * manner_given
    solved = predicted(human, feet, real.joints_m[:, HANDS], real.load_kg, squats, weights)
    ours = measure(solved.rotvecs, solved.joints_m, real.body.joints_m)[0]
    misses = np.vstack([ours.trunk_flexion_deg - true.trunk_flexion_deg, ours.knee_flexion_deg - true.knee_flexion_deg])
    return misses + np.array(real.zero_deg)[:, None]
