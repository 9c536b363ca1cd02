"""Whether a frame's score comes from joints that the camera did not see."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..core.arrays import Bools
from ..core.joints import Joint as J
from .methods.entry import FrameMethod, FrameScores, worse_side
from .work import Case, ObservedWork
from .worksheet import Worksheet

_NEUTRAL = Worksheet()
_OF_THE_ARMS = ("upper_arm_deg", "abduction_deg", "shoulder_raised", "elbow_flexion_deg", "forearm_across_or_out")
_OF_THE_LEGS = ("knee_flexion_deg", "straighter_knee_deg", "one_foot", "kneeling")
_TRUNK, _ARMS, _LEGS = 1, slice(2, 4), 4
"""Rows of ``ObservedWork.marked``."""
_PLAIN_POINTS = 2
"""Seen parts that add so many points are plainly awkward. Hidden parts may then add one level of risk."""
_LOW_HIPS_SHARE = 0.88
"""Hips that are seen below this share of their standing height show bent knees, though the legs are hidden."""


def guessed_frames(
    work: ObservedWork, scores: Mapping[FrameMethod, FrameScores], frames: slice
) -> dict[FrameMethod, Bools]:
    """Return the frames in which the hidden parts raise a method's risk, and add more points than the seen ones do.

    A quantity, such as the back's load, is guessed wherever the trunk is. What the assessor vouches for never is.
    """
    hidden = work.marked[:, frames] & ~work.vouched[frames]
    if not hidden.any():
        return {}
    standing_m = work.body.joints_m[J.LEFT_HIP, 1] - work.body.joints_m[J.LEFT_FOOT, 1]
    hidden[_LEGS] &= hidden[_TRUNK] | (work.geometry.hips_height_m[frames] > _LOW_HIPS_SHARE * standing_m)
    cases = [_without(work.case(frames), parts) for parts in (hidden, np.ones_like(hidden))]

    def guessed(method: FrameMethod) -> Bools:
        if method.unit or not method.rework:
            return np.asarray(hidden[_TRUNK])
        value = worse_side(scores[method].value[..., frames])
        seen, neutral = (worse_side(method.rework(work, case)["value"]) for case in cases)
        levels = np.where(seen - neutral < _PLAIN_POINTS, 1, 2)
        return np.asarray(
            (method.risk(value) - method.risk(seen) >= levels) & (value - seen > seen - neutral) | hidden.all(0)
        )

    return {method: guessed(method) for method in scores}


def _without(case: Case, parts: Bools) -> Case:
    """Return a case with some of its (5, frames) parts in their neutral posture."""
    hides = dict.fromkeys(_OF_THE_ARMS, parts[_ARMS]) | dict.fromkeys(_OF_THE_LEGS, parts[_LEGS])
    for row, part in enumerate(("neck", "trunk")):
        hides |= {f"{part}_{way}_deg": parts[row] for way in ("flexion", "side_bend", "twist")}
    hides["arms_above_shoulder"] = parts[_ARMS].all(0)
    values = {
        name: np.where(flags, getattr(_NEUTRAL, name), getattr(case.sheet, name)) for name, flags in hides.items()
    }
    return replace(case, sheet=replace(case.sheet, **values))
