"""How far each joint turns, as bounds on the components of its rotation vector in SMPL's rest pose.

They are wider than the clinical ranges of motion: they are to exclude the impossible, not the unusual.
"""

import numpy as np

from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT, MIRRORED, Joint

MIRROR_SIGNS = np.array([1.0, -1.0, -1.0])
"""Times a rotation vector gives the same movement on the other side."""

_LEFT_AND_MIDDLE_DEG = {
    Joint.PELVIS: ((-720, 720), (-720, 720), (-720, 720)),
    Joint.LEFT_HIP: ((-150, 35), (-55, 75), (-40, 70)),
    Joint.LEFT_KNEE: ((-3, 160), (0, 0), (0, 0)),
    Joint.LEFT_ANKLE: ((-45, 70), (-30, 30), (-20, 20)),
    Joint.SPINE1: ((-20, 40), (-18, 18), (-20, 20)),
    Joint.SPINE2: ((-15, 30), (-22, 22), (-18, 18)),
    Joint.SPINE3: ((-15, 25), (-22, 22), (-15, 15)),
    Joint.NECK: ((-35, 45), (-40, 40), (-25, 25)),
    Joint.HEAD: ((-40, 30), (-45, 45), (-22, 22)),
    Joint.LEFT_COLLAR: ((0, 0), (-30, 20), (-15, 40)),
    Joint.LEFT_SHOULDER: ((-130, 100), (-140, 65), (-125, 100)),
    Joint.LEFT_ELBOW: ((0, 0), (-155, 3), (0, 0)),
    Joint.LEFT_WRIST: ((0, 0), (-30, 30), (-70, 80)),
}


def _bounds() -> Floats:
    bounds = np.zeros((JOINT_COUNT, 3, 2))
    for joint, ranges in _LEFT_AND_MIDDLE_DEG.items():
        bounds[MIRRORED[joint]] = np.sort(np.radians(ranges) * MIRROR_SIGNS[:, None])
        bounds[joint] = np.radians(ranges)
    return bounds


LOWER, UPPER = (np.ascontiguousarray(side) for side in np.moveaxis(_bounds(), -1, 0))
"""(24, 3) radians; equal where a joint does not turn about an axis."""


def within_limits(rotvecs: Floats) -> Floats:
    """Return the nearest (..., 24, 3) pose that a body can take."""
    return np.asarray(np.minimum(np.maximum(rotvecs, LOWER), UPPER))


def mirrored(rotvecs: Floats) -> Floats:
    """Swap left and right in a (..., 24, 3) pose."""
    return np.asarray(rotvecs[..., MIRRORED, :] * MIRROR_SIGNS)
