"""Telling from where people were whether two motions, perhaps from two analyses, are of the same person."""

import numpy as np

from ...core.arrays import Floats
from ...core.motion import Motion
from ...ergonomics.blocks import blocks

_SAME_PLACE_M = 0.5


def share_within(part: Motion, whole: Motion) -> float:
    """Return the share of one person's frames in which the other was in the same place."""
    shared = min(len(part.time_s), len(whole.time_s))
    ours_m, theirs_m = _pelvis_m(part), _pelvis_m(whole)
    near = np.linalg.norm(ours_m[:shared] - theirs_m[:shared], axis=1) < _SAME_PLACE_M
    return float(near.sum() / max(np.isfinite(ours_m[:, 0]).sum(), 1))


def _pelvis_m(motion: Motion) -> Floats:
    """In the camera frame, since each analysis finds its own floor."""
    pelvis_m = np.concatenate([joints_m[:, 0].copy() for _frames, (joints_m,) in blocks(motion.joints_m)])
    stops = [each.first_frame for each in motion.placements[1:]]
    for placement, part_m in zip(motion.placements, np.split(pelvis_m, stops), strict=True):
        part_m[:] = (part_m - placement.world_from_camera[:3, 3]) @ placement.world_from_camera[:3, :3]
    return pelvis_m
