"""What the classifier is told of a frame: the network's view of the posture, and the pose with its heading taken out.

Both have a fixed meaning, so a user's trained model outlives the network that it was trained beside.
"""

import math

import numpy as np

from ..core.arrays import Floats
from ..core.joints import MIRRORED
from ..core.joints import Joint as J
from ..core.postures import POSTURES

_SCALES = {
    J.PELVIS: 1.0,
    J.NECK: 1.0,
    J.HEAD: 0.7,
    **dict.fromkeys((J.LEFT_KNEE, J.RIGHT_KNEE, J.LEFT_ANKLE, J.RIGHT_ANKLE), 0.7),
    **dict.fromkeys((J.LEFT_SHOULDER, J.RIGHT_SHOULDER), 0.5),
    **dict.fromkeys((J.LEFT_ELBOW, J.RIGHT_ELBOW, J.LEFT_WRIST, J.RIGHT_WRIST), 0.7),
}
_JOINTS = np.array(list(_SCALES))
_WEIGHTS = np.array(list(_SCALES.values()))[:, None]
_OTHER_SIDE = [list(_SCALES).index(joint) for joint in MIRRORED[_JOINTS]]
_CHAIN = np.array([J.LEFT_ANKLE, J.LEFT_KNEE, J.LEFT_HIP, J.PELVIS, J.SPINE1, J.SPINE2, J.SPINE3, J.NECK])
_TRUNK = np.array([J.LEFT_HIP, J.RIGHT_HIP, J.LEFT_SHOULDER, J.RIGHT_SHOULDER, J.NECK, J.PELVIS])
_LEFT_AND_ALONG = np.array([(1, -1, 0.3, -0.3, 0, 0), (0, 0, 0, 0, 1, -1)])
"""Weights of those joints, which give the trunk's left and the way that it points."""
_LEVEL = np.array([1.0, 0.0, 1.0])
POSE = slice(len(POSTURES), None)
DESCRIPTOR_SIZE = len(POSTURES) + 3 * len(_JOINTS)
_MIRRORED_PLACES = np.append(np.arange(POSE.start), np.arange(DESCRIPTOR_SIZE)[POSE].reshape(-1, 3)[_OTHER_SIDE])
_MIRROR_SIGNS = np.array([*[1] * len(POSTURES), *[-1, 1, 1] * len(_JOINTS)], np.int8)


def heading(joints_m: Floats) -> Floats:
    """Return the (3, 3) turn about the vertical whose columns are the left, up and forward of (24, 3) world joints."""
    (x, y, z), (along_x, _, along_z) = (_LEFT_AND_ALONG @ joints_m.take(_TRUNK, 0)).tolist()
    # Someone lying on a side has a vertical left, so the way their trunk points has a say.
    say = 0.5 * y * y / (x * x + y * y + z * z + 1e-9)
    angle = math.atan2(say * along_x - z, x + say * along_z)
    cosine, sine = math.cos(angle), math.sin(angle)
    return np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])


def length_m(joints_m: Floats) -> float:
    """Return the length from ankle to neck, along the bones."""
    chain_m = joints_m.take(_CHAIN, 0).tolist()
    return sum(map(math.dist, chain_m, chain_m[1:]))


def neutral_pose(joints_m: Floats) -> Floats:
    """Return (24, 3) world joints as if over the origin and facing +Z, in lengths of ankle to neck."""
    over_origin_m = joints_m - joints_m[J.PELVIS] * _LEVEL
    return np.asarray(over_origin_m @ heading(joints_m) / length_m(joints_m))


def describe(probabilities: Floats, joints_m: Floats) -> Floats:
    """Return the (DESCRIPTOR_SIZE,) descriptor of the network's (7,) probabilities and (24, 3) world joints."""
    return np.concatenate(
        [probabilities, (neutral_pose(joints_m).take(_JOINTS, 0) * _WEIGHTS).ravel()], dtype=np.float32
    )


def mirrored_descriptor(descriptors: Floats) -> Floats:
    """Swap left and right in (..., DESCRIPTOR_SIZE) descriptors."""
    return np.asarray(descriptors.take(_MIRRORED_PLACES, -1) * _MIRROR_SIGNS)
