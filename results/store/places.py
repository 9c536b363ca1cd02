"""Telling from where people were whether two motions, perhaps from two analyses, are of the same person."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.motion import LONGEST_GAP_S, Motion
from ...ergonomics.blocks import blocks

_SAME_PLACE_M = 0.5
"""Two pelvises that are nearer than this may be one person's. Chosen."""
_MOSTLY = 0.5


@dataclass(frozen=True, eq=False)
class Whereabouts:
    """Where someone was, in those frames of a recording in which that is known."""

    frames: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """(known,) ascending."""
    pelvis_m: Floats = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    """(known, 3) in the camera frame, since each analysis finds its own floor."""

    def __len__(self) -> int:
        return len(self.frames)

    def __or__(self, other: "Whereabouts") -> "Whereabouts":
        """Return these, and the other's in the frames that these lack."""
        frames, first = np.unique(np.concatenate([self.frames, other.frames]), return_index=True)
        return Whereabouts(frames, np.concatenate([self.pelvis_m, other.pelvis_m])[first])

    def __sub__(self, other: "Whereabouts") -> "Whereabouts":
        """Return these in the frames that the other's lack."""
        kept = ~np.isin(self.frames, other.frames)
        return Whereabouts(self.frames[kept], self.pelvis_m[kept])

    def distances_m(self, other: "Whereabouts") -> Floats:
        """Return how far apart the two were, in each frame that both have."""
        if not (self and other) or self.frames[-1] < other.frames[0] or other.frames[-1] < self.frames[0]:
            return np.zeros(0)
        _shared, ours, theirs = np.intersect1d(self.frames, other.frames, assume_unique=True, return_indices=True)
        return np.asarray(np.linalg.norm(self.pelvis_m[ours] - other.pelvis_m[theirs], axis=1))


def whereabouts_of(motion: Motion) -> Whereabouts:
    """Return where the person of a motion is."""
    pelvis_m = np.concatenate([joints_m[:, 0].copy() for _frames, (joints_m,) in blocks(motion.joints_m)])
    stops = [each.first_frame for each in motion.placements[1:]]
    for placement, part_m in zip(motion.placements, np.split(pelvis_m, stops), strict=True):
        part_m[:] = (part_m - placement.world_from_camera[:3, 3]) @ placement.world_from_camera[:3, :3]
    frames = np.flatnonzero(np.isfinite(pelvis_m[:, 0]))
    return Whereabouts(frames, pelvis_m[frames].astype(np.float32))


def enough_frames(time_s: Floats) -> float:
    """Return how many frames tell that two people were in the same place, or in view together."""
    steps_s = np.diff(time_s)
    return LONGEST_GAP_S / float(np.median(steps_s[steps_s > 0])) if (steps_s > 0).any() else 1.0


def same_people(earlier: Sequence[Whereabouts], later: Sequence[Whereabouts], enough: float) -> list[tuple[int, int]]:
    """Match the people of two analyses, greedily. Either analysis may cover only a part of the other's time or floor.

    Args:
        earlier: The people of one analysis.
        later: Those of the other. Several may match one, or one several, unless the several were in view together.
        enough: From ``enough_frames``.

    Returns:
        Pairs of an earlier and a later index, the surest first.
    """
    closeness: dict[tuple[int, int], float] = {}
    for old, was in enumerate(earlier):
        for new, now in enumerate(later):
            apart_m = was.distances_m(now)
            near_m = apart_m[apart_m < _SAME_PLACE_M]
            if len(near_m) > _MOSTLY * len(apart_m) and _tells(len(near_m), was, now, enough):
                closeness[old, new] = float((_SAME_PLACE_M - near_m).sum())
    pairs: list[tuple[int, int]] = []
    for old, new in sorted(closeness, key=lambda pair: -closeness[pair]):
        rivals = [(earlier[old], earlier[other]) for other, taken in pairs if taken == new]
        rivals += [(later[new], later[other]) for taken, other in pairs if taken == old]
        if not any(in_view_together(*two, enough) for two in rivals):
            pairs.append((old, new))
    return pairs


def in_view_together(one: Whereabouts, other: Whereabouts, enough: float) -> bool:
    """Return whether two people share more than ``enough`` frames, or most of the frames of one of them."""
    return _tells(len(one.distances_m(other)), one, other, enough)


def _tells(count: int, one: Whereabouts, other: Whereabouts, enough: float) -> bool:
    return count > min(enough, _MOSTLY * min(len(one), len(other)))
