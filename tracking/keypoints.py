"""What the joint network looks for: the 24 joints, two points that show how the head is turned, and the parts."""

import numpy as np

from ..core.arrays import Floats
from ..core.joints import JOINT_COUNT, MIRRORED, Joint

KEYPOINT_COUNT = JOINT_COUNT + 2
BONES = np.array([*range(JOINT_COUNT), Joint.HEAD, Joint.HEAD])
OFFSETS_M = np.concatenate([np.zeros((JOINT_COUNT, 3)), [(0.0, 0.14, 0.0), (0.0, 0.03, 0.11)]])
"""In the bone's frame; the last two are near the crown and the nose."""
MIRRORED_KEYPOINTS = np.array([*MIRRORED, JOINT_COUNT, JOINT_COUNT + 1])

PARTS = np.array([0, 1, 2, 0, 3, 4, 0, 5, 6, 0, 5, 6, 7, 0, 0, 7, 8, 9, 10, 11, 12, 13, 12, 13])
"""(24,) the part of each bone's skin: trunk, thighs, shanks, feet, head, upper arms, forearms, hands."""
PART_COUNT = 14
MIRRORED_PARTS = PARTS[MIRRORED[np.unique(PARTS, return_index=True)[1]]]
LIMBS = np.array([0, 0, 0, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 0, 0, 0, 0, 0, 3, 4, 3, 4, 3, 4, 0, 0])
"""(26,) the limb of each keypoint: the trunk with the head, the left and right leg, the left and right arm."""
LIMB_COUNT = 5


def keypoints_of(turned: Floats, joints_m: Floats) -> Floats:
    """Return (..., 26, 3) keypoints from what ``forward_kinematics`` gives."""
    return np.asarray(joints_m[..., BONES, :] + (turned[..., BONES, :, :] @ OFFSETS_M[:, :, None])[..., 0])
