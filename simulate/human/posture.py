"""What a posture of the digital human is made of, and what can be asked of one.

A posture is a row of numbers. The legs and the arms are not among them: they follow from the feet and the hands.
"""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...body.balls import balls_of
from ...body.model import ShapedBody
from ...core.arrays import Floats, Ints
from ...core.joints import Joint as J
from ...ergonomics.angles import ELBOWS, HANDS, SHOULDERS
from ...ergonomics.forces.segments import segments_of
from ...ergonomics.forces.strength import PEOPLE
from ...ergonomics.settings import DEFAULT_SETTINGS

SPOT_X, SPOT_Z, HEADING = range(3)
"""The stance: the floor between the ankles, and its yaw. The rest is relative to it."""
HIPS_LEFT, HIPS_AHEAD, KNEE = range(3, 6)
"""The flexion of the straighter knee sets the height of the hips."""
TILT, PELVIS_TURN, ROLL, BEND, TWIST, SIDE_BEND = range(6, 12)
"""Of the pelvis, and of the spine against it."""
HEEL, SPLAY, ELBOW_OUT = 12, 13, 14
"""The heels rise, the knees part, and the left and the right elbow swing out."""
HAND_SHIFT, FOOT_SHIFT = 16, 22
"""Each hand is this far from its target, in the world's x, y and z; and each foot, to the left and ahead."""
SIZE = 26
STANCE, TRUNK, ARMS = slice(0, 3), slice(3, ELBOW_OUT), slice(ELBOW_OUT, HAND_SHIFT)
HAND_SHIFTS, FOOT_SHIFTS = slice(HAND_SHIFT, FOOT_SHIFT), slice(FOOT_SHIFT, SIZE)

_RANGES_DEG = {
    KNEE: (4, 142), TILT: (-35, 100), PELVIS_TURN: (-45, 45), ROLL: (-25, 25), BEND: (-25, 75), TWIST: (-55, 55),
    SIDE_BEND: (-40, 40), HEEL: (0, 50), SPLAY: (-10, 45), ELBOW_OUT: (-35, 90), ELBOW_OUT + 1: (-35, 90),
}  # fmt: skip
LEAST, MOST = np.transpose([np.radians(_RANGES_DEG.get(at, (-np.inf, np.inf))) for at in range(SIZE)]).copy()
UPRIGHT = np.zeros(SIZE)
UPRIGHT[[HIPS_AHEAD, KNEE]], UPRIGHT[ARMS] = (0.025, np.radians(7)), np.radians(12)

ANKLE_X, RISE, ANKLE_Z, YAW, PITCH = range(5)
"""A foot: where its ankle is while it stands flat, how far its ball is off the floor, its yaw, and its heel's rise."""

DEMAND = np.dtype(
    [
        ("feet", float, (2, 5)),  # Relative to the stance.
        ("hands_m", float, (2, 3)),
        ("guided", float, 2),  # From 0 for a hand that hangs, to 1 for one that goes to its target.
        ("firm", float, 2),  # From 0 to 1, how far the body goes to get the hand there.
        ("palms", float, (2, 3)),  # The way that each is to face; zero leaves the forearm unturned.
        ("swing_m", float, 2),  # Ahead, of a hand that hangs.
        ("load", float, 8),  # A solid; without size if there is none.
        ("load_kg", float, 2),  # On each hand.
        ("grips", float, 2),  # 1 for a hand that is on the load. The load and those hands shift as one.
        ("gaze_m", float, 3),
        ("looks", float),  # From 0 for a neck that is as given, to 1 for one that turns to the gaze.
        ("neck", float, 3),
        ("effort", float),  # From 0 to 1, how much the effort counts.
        ("squats", float),  # 1 to squat, -1 to stoop, and 0 for whichever is easier.
        ("balanced", float),
        ("seat", float, 4),  # Where the hips are, and from 0 to 1 how firmly.
        ("kneels", float, 2),
        ("nearest", float, 3),  # The stance keeps this far, in the third, from an x and a z.
        ("locks", float, (2, 3)),  # Each ankle's x and z in the world, and 1 if it is held there.
    ]
)
Demands: TypeAlias = NDArray[Any]
"""An array of ``DEMAND``."""


class Human(NamedTuple):
    """A body, as the kernels take it."""

    rest_m: Floats
    """(24, 3) its joints."""
    ball_bones: Ints
    balls_m: Floats
    """(n, 4) each ball's place on its bone, and its radius."""
    mass_bones: Ints
    masses: Floats
    """(16, 4) each segment's centre on its bone, and its mass in kg."""
    strengths_nm: Floats
    """(4,) of the back, a shoulder, an elbow and a knee: the means of the body's sex."""

    @property
    def arm_m(self) -> float:
        return float(np.linalg.norm(np.diff(self.rest_m[[SHOULDERS[0], ELBOWS[0], HANDS[0]]], axis=0), axis=1).sum())

    @property
    def size(self) -> float:
        """1 for a stature of about 1.72 m."""
        return float(self.rest_m[J.NECK, 1]) / 1.47

    @property
    def front_m(self) -> float:
        """How far the belly is ahead of the ankles, standing."""
        trunk = np.isin(self.ball_bones, (J.PELVIS, J.SPINE1, J.SPINE2))
        fronts_m = self.rest_m[self.ball_bones, 2] + self.balls_m[:, 2] + self.balls_m[:, 3]
        return float(fronts_m[trunk].max() - self.rest_m[J.LEFT_ANKLE, 2] + UPRIGHT[HIPS_AHEAD])

    @property
    def feet(self) -> Floats:
        """(2, 5) at ease."""
        feet = np.zeros((2, 5))
        feet[:, [ANKLE_X, YAW]] = np.outer((1, -1), (self.rest_m[J.LEFT_HIP, 0] + 0.015, np.radians(7)))
        return feet


@lru_cache(32)
def human_of(body: ShapedBody) -> Human:
    """Return a body with the force model's segments and strengths."""
    balls, sex = balls_of(body), body.model.sex
    segments, people = segments_of(body.joints_m, body.stature_m, sex), PEOPLE.get(sex, PEOPLE["male"])[0]
    strengths = ("trunk_extension", "shoulder_raising", "elbow_flexion", "knee_extension")
    return Human(
        np.array(body.joints_m, np.float64),
        balls.bones,
        np.column_stack([balls.offsets_m, balls.radii_m]),
        segments.bones.astype(np.int64),
        np.column_stack([segments.centre_m, body.mass_kg * segments.mass_share]),
        np.array([getattr(DEFAULT_SETTINGS, f"{name}_{people}_nm") for name in strengths], np.float64),
    )
