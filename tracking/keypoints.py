"""What the joint network looks for: the 24 joints, two points that show how the head is turned, and the parts."""

import numpy as np

from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT, MIRRORED, Joint

KEYPOINT_COUNT = JOINT_COUNT + 2
CROWN = JOINT_COUNT
NOSE = JOINT_COUNT + 1
BONES = np.array([*range(JOINT_COUNT), Joint.HEAD, Joint.HEAD])
"""(26,) the bone that each keypoint is fixed to."""
OFFSETS_M = np.concatenate([np.zeros((JOINT_COUNT, 3)), [(0.0, 0.14, 0.0), (0.0, 0.03, 0.11)]])
"""(26, 3) each keypoint's place in its bone's frame."""
MIRRORED_KEYPOINTS = np.array([*MIRRORED, CROWN, NOSE])

PARTS = np.array([0, 1, 2, 0, 3, 4, 0, 5, 6, 0, 5, 6, 7, 0, 0, 7, 8, 9, 10, 11, 12, 13, 12, 13])
"""(24,) the part of each bone's skin: trunk, thighs, shanks, feet, head, upper arms, forearms, hands."""
PART_COUNT = 14
MIRRORED_PARTS = PARTS[MIRRORED[np.unique(PARTS, return_index=True)[1]]]

LIMB_COUNT = 5
TRUNK, LEFT_LEG, RIGHT_LEG, LEFT_ARM, RIGHT_ARM = range(LIMB_COUNT)
LIMBS = np.array([0, 0, 0, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 0, 0, 0, 0, 0, 3, 4, 3, 4, 3, 4, 0, 0])
"""(26,) the limb of each keypoint. The head belongs to the trunk."""


def keypoints_of(rotmats: Floats, joints_m: Floats) -> Floats:
    """Return the (..., 26, 3) keypoints of a posed body.

    Args:
        rotmats: (..., 24, 3, 3) orientation of each bone, as ``forward_kinematics`` returns it.
        joints_m: (..., 24, 3) joint positions.
    """
    head = slice(Joint.HEAD, Joint.HEAD + 1)
    on_head_m = joints_m[..., head, :] + OFFSETS_M[JOINT_COUNT:] @ rotmats[..., Joint.HEAD, :, :].mT
    return np.concatenate([joints_m, on_head_m], -2)


def grip_of(keypoints_m: Floats) -> Floats:
    """Return the (..., 3) point between the hands, from (..., 26, 3) ``keypoints_m``."""
    return np.asarray((keypoints_m[..., Joint.LEFT_HAND, :] + keypoints_m[..., Joint.RIGHT_HAND, :]) / 2)
