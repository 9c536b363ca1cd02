"""One person's motion: when they are in it, joining it to another, and emptying it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..body.contact import as_high_as
from ..body.kinematics import forward_kinematics
from ..core.arrays import Bools
from ..core.joints import Source
from ..core.motion import PER_FRAME, Motion
from ..core.postures import NOBODY
from ..core.spill import long_rows
from ..ergonomics.blocks import blocks
from ..ergonomics.timing import frame_durations
from ..results.result import Result
from ..results.store.files import load_result
from ..results.store.people import JOINED


@dataclass(frozen=True)
class Presence:
    """When someone was in view."""

    first_s: float
    last_s: float
    seen_s: float


def presence_of(motion: Motion) -> Presence:
    """Return zeros if nobody is in the motion."""
    there = in_view(motion)
    time_s = motion.time_s[there] if there.any() else np.zeros(1)
    return Presence(float(time_s[0]), float(time_s[-1]), float(frame_durations(motion.time_s)[there].sum()))


def in_view(motion: Motion) -> Bools:
    """Return the (frames,) that have the person in them."""
    return np.concatenate([np.isfinite(joints_m[:, 0, 0]) for _frames, (joints_m,) in blocks(motion.joints_m)])


def in_memory(folder: Path) -> Result:
    """Open a result that is about to be moved. Windows would not let a file be moved while its array is mapped."""
    result = load_result(folder)
    arrays: dict[str, Any] = {
        name: np.array(values) for name in PER_FRAME if (values := getattr(result.motion, name)) is not None
    }
    return replace(result, motion=replace(result.motion, **arrays))


def one_person(result: Result, added: Result) -> Result:
    """Return a result with the frames of another too, on the body of the one that was seen longer."""
    longer, shorter = sorted((result, added), key=lambda each: -presence_of(each.motion).seen_s)
    motion = _joined(longer, shorter.motion)
    return replace(result, motion=motion, body=longer.body, ruled=tuple(sorted({*result.ruled, JOINED})))


def of_nobody(motion: Motion) -> Motion:
    """Return the same frames with nobody in them."""
    blanks: dict[str, Any] = {"sources": Source.MISSING, "confidence": 0.0, "posture": NOBODY}
    arrays: dict[str, Any] = {
        name: long_rows(values.shape, np.array(NOBODY).dtype if name == "posture" else dtype, blanks.get(name, np.nan))
        for name, (dtype, _shape) in PER_FRAME.items()
        if name not in ("time_s", "lost", "camera_sway") and (values := getattr(motion, name)) is not None
    }
    return replace(motion, **arrays)


def _joined(result: Result, added: Motion) -> Motion:
    """The added frames get the result's body, which stands as high over the floor as theirs did."""
    motion, frames = result.motion, in_view(added) & ~in_view(result.motion)
    for name in PER_FRAME:
        ours, theirs = getattr(motion, name), getattr(added, name)
        if ours is None and theirs is None:
            continue
        ours, theirs = (np.zeros_like(other) if one is None else one for one, other in ((ours, theirs), (theirs, ours)))
        motion = replace(motion, **{name: np.where(frames.reshape(-1, *[1] * (ours.ndim - 1)), theirs, ours)})
    was_m = added.joints_m[frames]
    joints_m = forward_kinematics(added.rotvecs[frames], result.body.joints_m, was_m[:, 0])[1]
    motion.joints_m[frames] = as_high_as(joints_m, was_m)
    return motion
