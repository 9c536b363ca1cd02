"""Fitting the body to the network's joints and to the depth readings, frame after frame. All in the camera frame."""

from dataclasses import dataclass

import numpy as np

from ..body.aiming import aim_pose
from ..body.contact import floor_rows
from ..body.ik import point_rows, solve_rows
from ..body.kinematics import forward_kinematics
from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats
from ..core.joints import JOINT_COUNT
from ..core.joints import Joint as J
from .comparison import Comparison, compare
from .kalman import KalmanFilter
from .keypoints import BONES, OFFSETS_M, keypoints_of
from .network import Detection
from .plausibility import judged
from .room.background import SegmentedFrame
from .room.floor import Floor
from .surface import Surface

_POINTS, _ROUNDS = 480, 2
_POINT_WEIGHT_M2 = 8e5
"""The pull of a square metre of readings. Clothes make neighbouring readings err together, so it is modest."""
_NOISY_M = 0.025
"""At this noise the pull is halved. A sensor with more has waves and ramps that only the network can see past."""
_STUCK_M = 0.07
"""A joint that misses its target by this much more than its error has run into a limit from the wrong side."""


def _springs() -> tuple[Floats, Floats]:
    """How stiffly each component is held, and how much of its last value it keeps when nothing asks for it."""
    stiffness, kept = np.full((JOINT_COUNT, 3), 2.0), np.ones((JOINT_COUNT, 3))
    for joints, held in (
        ([J.SPINE1, J.SPINE2, J.SPINE3, J.LEFT_COLLAR, J.RIGHT_COLLAR], 40.0),
        ([J.NECK, J.HEAD, J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_WRIST, J.RIGHT_WRIST], 12.0),
    ):
        stiffness[joints], kept[joints] = held, 0.65
    stiffness[[J.LEFT_HIP, J.RIGHT_HIP], 1], kept[[J.LEFT_HIP, J.RIGHT_HIP], 1] = 12.0, 0.8
    return stiffness, kept


STIFFNESS, _KEPT = _springs()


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


def keypoint_rows(targets_m: Floats, error_m: Floats) -> Floats:
    """Return rows that draw the body to (26, 3) keypoints. A mean error of 1.6 is a deviation of 1 on each axis."""
    return point_rows(BONES, OFFSETS_M, targets_m, (1.6 / error_m) ** 2, 0.15)


class PoseFitter:
    """Fits one person's frames in turn, each starting from the last."""

    def __init__(self, body: ShapedBody) -> None:
        self._surface = Surface(body)
        self._kalman = KalmanFilter()
        self._last: PoseFit | None = None

    def step(
        self, body: ShapedBody, segmented: SegmentedFrame, floor: Floor, detection: Detection, time_s: float
    ) -> PoseFit:
        if body is not self._surface.body:
            self._surface = Surface(body)
        targets_m, detection, fresh = self._kalman.corrected(detection, time_s)
        rows = keypoint_rows(targets_m, detection.error_m)
        if floor.seen:
            rows = np.concatenate([rows, floor_rows(floor.up, floor.camera_height_m + 0.01)])
        start = None if fresh or self._last is None else self._last.rotvecs
        rotvecs, pelvis_m = self._on_keypoints(start, rows, targets_m, detection.error_m)
        preferred = _KEPT * rotvecs

        step = len(detection.pixels) // _POINTS + 1
        points_m = segmented.points_m(detection.pixels[::step]).astype(np.float32)
        parts = np.ascontiguousarray(detection.parts[::step])
        noise_m = segmented.noise * detection.view.distance_m**2
        weight = _POINT_WEIGHT_M2 * detection.seen_m2 / max(len(points_m), 1) / (1 + (noise_m / _NOISY_M) ** 4)
        for _ in range(_ROUNDS):
            pulls = self._surface.rows(*forward_kinematics(rotvecs, body.joints_m, pelvis_m), points_m, parts, weight)
            both = np.concatenate([rows, pulls])
            rotvecs, pelvis_m = solve_rows(
                body.joints_m, rotvecs, pelvis_m, both, preferred=preferred, stiffness=STIFFNESS, steps=1
            )

        turned, joints_m = forward_kinematics(rotvecs, body.joints_m, pelvis_m)
        keypoints_m = keypoints_of(turned, joints_m)
        before = None if fresh or self._last is None else self._last.trusted
        comparison = compare(self._surface.skin(turned, joints_m), segmented)
        error_m, trusted = judged(keypoints_m, detection, comparison, before)
        self._kalman.observe(keypoints_m)
        self._last = PoseFit(rotvecs, keypoints_m, error_m, trusted, comparison)
        return self._last

    def _on_keypoints(
        self, start: Floats | None, rows: Floats, targets_m: Floats, error_m: Floats
    ) -> tuple[Floats, Floats]:
        rest_m = self._surface.body.joints_m

        def solved(rotvecs: Floats, steps: int) -> tuple[Floats, Floats, Floats]:
            rotvecs, pelvis_m = solve_rows(
                rest_m, rotvecs, targets_m[0], rows, preferred=_KEPT * rotvecs, stiffness=STIFFNESS, steps=steps
            )
            misses_m = forward_kinematics(rotvecs, rest_m, pelvis_m)[1] - targets_m[:JOINT_COUNT]
            return rotvecs, pelvis_m, np.sqrt((misses_m * misses_m).sum(1))

        tries = [] if start is None else [solved(start, 2)]
        if not tries or (tries[0][2] - 0.5 * error_m[:JOINT_COUNT]).max() > _STUCK_M:
            tries.append(solved(aim_pose(rest_m, targets_m[:JOINT_COUNT]), 5))
        return min(tries, key=lambda tried: float(((tried[2] / error_m[:JOINT_COUNT]) ** 2).sum()))[:2]
