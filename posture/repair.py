"""Repair limb by limb: what was seen stays, and the rest comes from the templates that best agree with it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..body.limits import mirrored
from ..core.arrays import Bools, Floats, Ints
from ..core.joints import JOINT_COUNT, PARENTS
from ..core.joints import Joint as J
from ..tracking.keypoints import BONES, KEYPOINT_COUNT
from ..tracking.scene.floor import Floor
from .descriptor import heading, length_m
from .templates import Templates, resting_poses

_LEGS = [J.PELVIS, J.SPINE1, *range(J.LEFT_HIP, J.SPINE1), J.LEFT_KNEE, J.RIGHT_KNEE, J.LEFT_ANKLE, J.RIGHT_ANKLE]
_LIMBS = (
    [*_LEGS, J.LEFT_FOOT, J.RIGHT_FOOT],
    [J.LEFT_ELBOW, J.LEFT_WRIST, J.LEFT_HAND],
    [J.RIGHT_ELBOW, J.RIGHT_WRIST, J.RIGHT_HAND],
    [J.SPINE2, J.SPINE3, J.NECK, J.HEAD, J.LEFT_COLLAR, J.RIGHT_COLLAR, J.LEFT_SHOULDER, J.RIGHT_SHOULDER],
)
"""Each picks its own templates. The legs pick together, since they carry the body between them."""


@dataclass(frozen=True)
class RepairParameters:
    spread_m: float = 0.08
    """How far a joint of a fitting template is from the person's. Chosen."""
    template_error_m: float = 0.35
    """A guess of the network's with a larger error counts for less than the template. Chosen."""
    ease_in_s: float = 0.2
    """Live, a repair sets in with this time constant. Chosen."""
    ease_out_s: float = 0.04
    """Live, a repair fades with this time constant once the joint is seen. Chosen."""


REPAIR = RepairParameters()


def _tree() -> tuple[Ints, Ints, Floats, Floats]:
    """Each joint's limb and its anchor towards the chest; which joints lead to each keypoint; who picks for a limb."""
    limbs, anchors = np.zeros(JOINT_COUNT, int), PARENTS.copy()
    voters = np.zeros((len(_LIMBS), JOINT_COUNT))
    voters[:, [J.NECK, J.LEFT_SHOULDER, J.RIGHT_SHOULDER]] = 0.5
    for index, joints in enumerate(_LIMBS):
        limbs[joints], voters[index, joints] = index, 1
    anchors[[J.PELVIS, J.SPINE1, J.SPINE2, J.SPINE3]] = J.SPINE1, J.SPINE2, J.SPINE3, J.SPINE3
    leads = np.zeros((KEYPOINT_COUNT, JOINT_COUNT))
    for keypoint, joint in enumerate(BONES):
        while joint != J.SPINE3:
            leads[keypoint, joint], joint = 1, anchors[joint]
    return limbs, anchors, leads, voters


_LIMB_OF, _ANCHORS, _LEADS, _VOTERS = _tree()
_JOINTS = np.arange(JOINT_COUNT)


@lru_cache(maxsize=2)
def _resting_poses(templates: Templates) -> tuple[dict[str, Floats], Floats]:
    """Each posture's, and all of them; on both sides."""
    poses = resting_poses(np.concatenate([templates.rotvecs, mirrored(templates.rotvecs)]))
    postures = np.tile(templates.postures, 2)
    return {str(name): poses[postures == name] for name in set(postures)}, poses


class TemplateRepair:
    """Draws one person's unseen joints towards the templates of their posture."""

    def __init__(self, templates: Templates) -> None:
        self._poses, self._all = _resting_poses(templates)
        self._shifts_m, self._time_s = np.zeros((KEYPOINT_COUNT, 3)), -np.inf

    def repaired_m(
        self, keypoints_m: Floats, error_m: Floats, trusted: Bools, posture: str, floor: Floor, time_s: float
    ) -> Floats:
        """Return (26, 3) camera-frame keypoints. A repair eases in, and out again once the limb shows."""
        wanted_m = self.shifts_m(keypoints_m, error_m, trusted, posture, floor)
        eased = 1 - np.exp((self._time_s - time_s) / np.where(trusted, REPAIR.ease_out_s, REPAIR.ease_in_s))
        self._shifts_m += eased[:, None] * (wanted_m - self._shifts_m)
        self._time_s = time_s
        return np.asarray(keypoints_m + self._shifts_m)

    def shifts_m(self, keypoints_m: Floats, error_m: Floats, trusted: Bools, posture: str, floor: Floor) -> Floats:
        """Return how far the templates would move one frame's (26, 3) keypoints."""
        if np.count_nonzero(trusted) == len(trusted):
            return np.zeros((KEYPOINT_COUNT, 3))
        joints_m, error_m = floor.to_world(keypoints_m[:JOINT_COUNT]), error_m[:JOINT_COUNT]
        facing, scale_m = heading(joints_m), length_m(joints_m)
        now = (joints_m - joints_m[J.PELVIS] * (1, 0, 1)) @ facing / scale_m
        poses = self._poses.get(posture, self._all)
        # Heights count as they are, so a template agrees with the floor too.
        misses = poses - now
        costs = _VOTERS * (scale_m**2 / (error_m**2 + REPAIR.spread_m**2)) @ (misses * misses).sum(2).T
        shares = np.exp((costs.min(1, keepdims=True) - costs) / 2)
        blends = (shares / shares.sum(1, keepdims=True) @ misses.reshape(len(poses), -1)).reshape(-1, JOINT_COUNT, 3)
        bones = blends[_LIMB_OF, _JOINTS] - blends[_LIMB_OF, _ANCHORS]
        taken = ~trusted[:JOINT_COUNT] * error_m**2 / (error_m**2 + REPAIR.template_error_m**2)
        shifts_m = _LEADS @ (bones * taken[:, None]) @ (scale_m * facing.T @ floor.world_from_camera[:3, :3])
        return np.asarray(shifts_m * ~trusted[:, None])
