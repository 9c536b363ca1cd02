"""What the classifier is told of a frame: the network's view of the posture, and the pose with its heading taken out.

Both have a fixed meaning, so a user's trained model outlives the network that it was trained beside.
"""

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
POSE = slice(len(POSTURES), None)
DESCRIPTOR_SIZE = len(POSTURES) + 3 * len(_JOINTS)


def heading(joints_m: Floats) -> Floats:
    """Return the (3, 3) turn about the vertical whose columns are the left, up and forward of (24, 3) world joints."""
    x, y, z = (
        joints_m[J.LEFT_HIP] - joints_m[J.RIGHT_HIP] + 0.3 * (joints_m[J.LEFT_SHOULDER] - joints_m[J.RIGHT_SHOULDER])
    )
    # Someone lying on a side has a vertical left, so the way their trunk points has a say.
    along_x, _, along_z = (joints_m[J.NECK] - joints_m[J.PELVIS]) * y * y / (x * x + y * y + z * z + 1e-9)
    angle = np.arctan2(0.5 * along_x - z, x + 0.5 * along_z)
    cosine, sine = np.cos(angle), np.sin(angle)
    return np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])


def length_m(joints_m: Floats) -> float:
    """Return the length from ankle to neck, along the bones."""
    bones_m = joints_m[_CHAIN[1:]] - joints_m[_CHAIN[:-1]]
    return float(np.sqrt((bones_m * bones_m).sum(1)).sum())


def neutral_pose(joints_m: Floats) -> Floats:
    """Return (24, 3) world joints as if over the origin and facing +Z, in lengths of ankle to neck."""
    over_origin_m = joints_m - joints_m[J.PELVIS] * (1, 0, 1)
    return np.asarray(over_origin_m @ heading(joints_m) / length_m(joints_m))


def describe(probabilities: Floats, joints_m: Floats) -> Floats:
    """Return the (DESCRIPTOR_SIZE,) descriptor of the network's (7,) probabilities and (24, 3) world joints."""
    return np.concatenate([probabilities, (neutral_pose(joints_m)[_JOINTS] * _WEIGHTS).ravel()], dtype=np.float32)


def mirrored_descriptor(descriptors: Floats) -> Floats:
    """Swap left and right in (..., DESCRIPTOR_SIZE) descriptors."""
    pose = descriptors[..., POSE].reshape(*descriptors.shape[:-1], -1, 3)[..., _OTHER_SIDE, :] * (-1, 1, 1)
    mirrored = descriptors.copy()
    mirrored[..., POSE] = pose.reshape(*descriptors.shape[:-1], -1)
    return mirrored
