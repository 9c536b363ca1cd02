"""Fitting the body to the network's keypoints and to the depth readings of one frame. All in the camera frame."""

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
from ..network.detection import Detection
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from .comparison import Comparison, compare
from .plausibility import errors_and_trust
from .skin_samples import skin_samples_of


@dataclass(frozen=True)
class FitParameters:
    keypoint_steps: int = 3
    """Gauss-Newton steps towards the keypoints alone. Chosen."""
    depth_steps: int = 2
    """Further steps in which the readings pull too. They are paired with the skin again before each. Chosen."""
    readings: int = 480
    """The readings are thinned to at most this many. Chosen."""
    reading_weight_per_m2: float = 8e5
    """The pull of a square metre of readings. Chosen modest, as clothes make neighbouring readings err together."""
    half_weight_noise_m: float = 0.025
    """The readings' pull is halved at this noise, since only the network can see past a sensor's waves. Chosen."""
    noise_power: int = 4
    """How steeply the readings' pull falls as the noise grows. Chosen."""
    keypoint_reach_m: float = 0.15
    """A keypoint that is missed by more than this is treated as an outlier. Chosen."""
    floor_slack_m: float = 0.01
    """The skin may sink this far into the floor. Chosen."""
    limb_stiffness: float = 2.0
    """Holds a limb's joint near its preferred angle, as 1 / variance in radians. Chosen."""
    spine_stiffness: float = 40.0
    """The stiffness of the spine and the collar bones. Chosen."""
    end_stiffness: float = 12.0
    """The stiffness of neck, head, ankles and wrists, and of a thigh's twist. Chosen."""
    stiff_kept_share: float = 0.65
    """Spine, neck, head, ankles and wrists prefer this share of the angle that they start with. Chosen."""
    thigh_twist_kept_share: float = 0.8
    """A thigh prefers this share of the twist that it starts with. Chosen."""


FIT = FitParameters()
_MEAN_ERROR_PER_DEVIATION = 1.6
"""The mean length of a three-dimensional normal error whose deviation on each axis is 1."""
_KEYPOINT_ROWS = point_rows(BONES, OFFSETS_M, OFFSETS_M, np.ones(len(BONES)), FIT.keypoint_reach_m)


def _springs() -> tuple[Floats, Floats]:
    """Return the (24, 3) stiffness of each rotation component, and the share of its first value that it prefers."""
    stiffness, kept = np.full((JOINT_COUNT, 3), FIT.limb_stiffness), np.ones((JOINT_COUNT, 3))
    spine = [J.SPINE1, J.SPINE2, J.SPINE3, J.LEFT_COLLAR, J.RIGHT_COLLAR]
    ends = [J.NECK, J.HEAD, J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_WRIST, J.RIGHT_WRIST]
    thigh_twists = np.s_[[J.LEFT_HIP, J.RIGHT_HIP], 1]
    stiffness[spine], kept[spine] = FIT.spine_stiffness, FIT.stiff_kept_share
    stiffness[ends], kept[ends] = FIT.end_stiffness, FIT.stiff_kept_share
    stiffness[thigh_twists], kept[thigh_twists] = FIT.end_stiffness, FIT.thigh_twist_kept_share
    return stiffness, kept


_STIFFNESS, _KEPT = _springs()


@dataclass(frozen=True, eq=False)
class PoseFit:
    """The body as fitted to one frame, in the camera frame."""

    rotvecs: Floats
    """(24, 3)."""
    keypoints_m: Floats
    """(26, 3) of the posed body."""
    error_m: Floats
    """(26,) expected."""
    trusted: Bools
    """(26,) which keypoints are both seen and plausible."""
    comparison: Comparison
    facing_log_odds: float
    """That left and right, and so front and back, are this way round."""


def fit_pose(body: ShapedBody, segmented: SegmentedFrame, floor: Floor, detection: Detection) -> PoseFit:
    """Return the pose that best meets one detection and its readings. No other frame is used.

    Args:
        body: The body to pose.
        segmented: The frame.
        floor: If it is seen, the body stays above it.
        detection: Of that frame.
    """
    samples, rest_m, targets_m = skin_samples_of(body), body.joints_m, detection.keypoints_m
    rows = keypoint_rows(targets_m, detection.error_m)
    if floor.seen:
        rows = np.concatenate([rows, floor_rows(floor.up, floor.camera_height_m + FIT.floor_slack_m)])
    rotvecs, pelvis_m = pose_on_rows(rest_m, targets_m, rows, FIT.keypoint_steps)
    preferred = _KEPT * rotvecs

    step = len(detection.pixels) // FIT.readings + 1
    points_m = segmented.points_m(detection.pixels[::step]).astype(np.float32)
    parts = np.ascontiguousarray(detection.parts[::step])
    weight = FIT.reading_weight_per_m2 * detection.seen_m2 / max(len(points_m), 1)
    weight /= 1 + (segmented.error_m(detection.view.distance_m) / FIT.half_weight_noise_m) ** FIT.noise_power
    for _ in range(FIT.depth_steps):
        pulls = samples.pulling_rows(*forward_kinematics(rotvecs, rest_m, pelvis_m), points_m, parts, weight)
        rotvecs, pelvis_m = solve_rows(
            rest_m, rotvecs, pelvis_m, np.concatenate([rows, pulls]), preferred=preferred, stiffness=_STIFFNESS, steps=1
        )

    rotmats, joints_m = forward_kinematics(rotvecs, rest_m, pelvis_m)
    keypoints_m, comparison = keypoints_of(rotmats, joints_m), compare(samples.front(rotmats, joints_m), segmented)
    error_m, trusted = errors_and_trust(keypoints_m, detection, comparison)
    return PoseFit(rotvecs, keypoints_m, error_m, trusted, comparison, detection.facing_log_odds)


def keypoint_rows(targets_m: Floats, error_m: Floats) -> Floats:
    """Return rows for inverse kinematics that pull the body to (26, 3) ``targets_m`` with (26,) mean ``error_m``."""
    rows = _KEYPOINT_ROWS.copy()
    rows[:, DISTANCE], rows[:, WEIGHT] = targets_m.ravel(), ((_MEAN_ERROR_PER_DEVIATION / error_m) ** 2).repeat(3)
    return rows


def pose_on_rows(rest_joints_m: Floats, keypoints_m: Floats, rows: Floats, steps: int) -> tuple[Floats, Floats]:
    """Return the (24, 3) rotvecs and the (3,) pelvis that meet rows. What the rows leave open relaxes towards rest.

    Args:
        rest_joints_m: (24, 3) of the body in its rest pose.
        keypoints_m: (26, 3). The search starts with each bone aimed at these.
        rows: For inverse kinematics, as ``body.ik`` defines them.
        steps: Of Gauss-Newton.
    """
    start, pelvis_m = aim_pose(rest_joints_m, keypoints_m[:JOINT_COUNT]), keypoints_m[J.PELVIS]
    return solve_rows(rest_joints_m, start, pelvis_m, rows, preferred=_KEPT * start, stiffness=_STIFFNESS, steps=steps)
