"""Fitting the body to the network's joints and to the depth readings of one frame. All in the camera frame."""

from dataclasses import dataclass

import numpy as np

from ...body.aiming import aim_pose
from ...body.contact import floor_rows
from ...body.ik import DISTANCE, WEIGHT, point_rows, solve_rows
from ...body.kinematics import forward_kinematics
from ...body.model import ShapedBody
from ...core.arrays import Bools, Floats
from ...core.joints import JOINT_COUNT
from ...core.joints import Joint as J
from ..keypoints import BONES, OFFSETS_M, keypoints_of
from ..network.joint_network import Detection
from ..scene.background import SegmentedFrame
from ..scene.floor import Floor
from .comparison import Comparison, compare
from .plausibility import judged
from .skin_samples import surface_of

_POINTS, _ROUNDS = 480, 2
_POINT_WEIGHT_M2 = 8e5
"""The pull of a square metre of readings. Clothes make neighbouring readings err together, so it is modest."""
_NOISY_M = 0.025
"""At this noise the pull is halved. A sensor with more has waves and ramps that only the network can see past."""


def _springs() -> tuple[Floats, Floats]:
    """How stiffly each component is held, and how much of its first value it keeps when nothing asks for it."""
    stiffness, kept = np.full((JOINT_COUNT, 3), 2.0), np.ones((JOINT_COUNT, 3))
    for joints, held in (
        ([J.SPINE1, J.SPINE2, J.SPINE3, J.LEFT_COLLAR, J.RIGHT_COLLAR], 40.0),
        ([J.NECK, J.HEAD, J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_WRIST, J.RIGHT_WRIST], 12.0),
    ):
        stiffness[joints], kept[joints] = held, 0.65
    stiffness[[J.LEFT_HIP, J.RIGHT_HIP], 1], kept[[J.LEFT_HIP, J.RIGHT_HIP], 1] = 12.0, 0.8
    return stiffness, kept


_STIFFNESS, _KEPT = _springs()
_KEYPOINT_ROWS = point_rows(BONES, OFFSETS_M, OFFSETS_M, np.ones(len(BONES)), 0.15)


@dataclass(frozen=True, eq=False)
class PoseFit:
    """The body as fitted to one frame, in the camera's frame."""

    rotvecs: Floats
    """(24, 3)."""
    keypoints_m: Floats
    """(26, 3) of the posed body."""
    error_m: Floats
    """(26,) expected."""
    trusted: Bools
    """(26,) seen, and plausible."""
    comparison: Comparison
    facing_odds: float
    """Log odds that left and right, and so front and back, are this way round."""


def keypoint_rows(targets_m: Floats, error_m: Floats) -> Floats:
    """Return rows that draw the body to (26, 3) keypoints. A mean error of 1.6 is a deviation of 1 on each axis."""
    rows = _KEYPOINT_ROWS.copy()
    rows[:, DISTANCE], rows[:, WEIGHT] = targets_m.ravel(), ((1.6 / error_m) ** 2).repeat(3)
    return rows


def fit_pose(body: ShapedBody, segmented: SegmentedFrame, floor: Floor, detection: Detection) -> PoseFit:
    """Return the body on one detection and its readings. No other frame has a say."""
    surface, rest_m, targets_m = surface_of(body), body.joints_m, detection.keypoints_m
    rows = keypoint_rows(targets_m, detection.error_m)
    if floor.seen:
        rows = np.concatenate([rows, floor_rows(floor.up, floor.camera_height_m + 0.01)])
    rotvecs, pelvis_m = on_rows(rest_m, aim_pose(rest_m, targets_m[:JOINT_COUNT]), targets_m[0], rows, 3)
    preferred = _KEPT * rotvecs

    step = len(detection.pixels) // _POINTS + 1
    points_m = segmented.points_m(detection.pixels[::step]).astype(np.float32)
    parts = np.ascontiguousarray(detection.parts[::step])
    weight = _POINT_WEIGHT_M2 * detection.seen_m2 / max(len(points_m), 1) / (1 + (detection.noise_m / _NOISY_M) ** 4)
    for _ in range(_ROUNDS):
        pulls = surface.rows(*forward_kinematics(rotvecs, rest_m, pelvis_m), points_m, parts, weight)
        rotvecs, pelvis_m = solve_rows(
            rest_m, rotvecs, pelvis_m, np.concatenate([rows, pulls]), preferred=preferred, stiffness=_STIFFNESS, steps=1
        )

    turned, joints_m = forward_kinematics(rotvecs, rest_m, pelvis_m)
    keypoints_m, comparison = keypoints_of(turned, joints_m), compare(surface.skin(turned, joints_m), segmented)
    return PoseFit(rotvecs, keypoints_m, *judged(keypoints_m, detection, comparison), comparison, detection.facing_odds)


def on_rows(rest_joints_m: Floats, start: Floats, pelvis_m: Floats, rows: Floats, steps: int) -> tuple[Floats, Floats]:
    """Return the pose and pelvis that meet rows. What they leave open relaxes from ``start`` towards rest."""
    return solve_rows(rest_joints_m, start, pelvis_m, rows, preferred=_KEPT * start, stiffness=_STIFFNESS, steps=steps)
