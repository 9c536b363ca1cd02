"""Landmarks without their glitches, with short gaps filled, at no more frames a second than are of use."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.motion import LONGEST_GAP_S
from ...posture.interpolation import spline
from .axes import SIDES, between
from .centres import length, typical


@dataclass(frozen=True)
class CleaningParameters:
    cutoff_hz: float = 10.0
    """Of the smoothing, which is that of a second-order Butterworth filter run both ways. Chosen: work is slower."""
    exact_cutoff_hz: float = 200.0
    """The same for points that were smoothed already, so that only their gaps are filled. Chosen."""
    least_rate_hz: float = 47.0
    """Every second or third frame, and so on, is kept if that leaves this rate. Chosen so that 100 Hz becomes 50."""
    longest_bone: float = 1.6
    """A point is a glitch if its bone is more than so many times its usual length. Chosen."""
    first_jump_m: float = 0.1
    """A first frame is a calibration pose if the points then jump by this, and by four usual steps. Chosen."""
    most_calibration_frames: int = 10
    """A filter may have spread that jump over so many frames. Chosen."""


CLEANING = CleaningParameters()
_GAP_WEIGHT = 1e-6
"""Of a straight line across a gap, against a measured point. Without any, a long gap could not be solved."""
_TICKS_PER_S = 100.0
"""``spline`` is made for cameras, and takes no step under 0.004. So it is given time in these."""
_BONES = (("hip", "knee"), ("knee", "ankle"), ("ankle", "foot"), ("shoulder", "elbow"), ("elbow", "wrist"))


@dataclass(frozen=True, eq=False)
class Tracks:
    """Landmarks over time, by name."""

    time_s: Floats
    points_m: dict[str, Floats]
    """(frames, 3); NaN in a gap that was too long to fill."""
    measured: dict[str, Bools]
    """(frames,) False in any gap."""
    assumed: dict[str, Bools] = field(default_factory=dict)
    """(frames,) for some landmarks, where the point was put in from the others."""


def without_glitches(points_m: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return the (frames, 3) ``points_m`` with NaN where no body could have put them."""

    def too_long(vectors_m: Floats) -> Bools:
        lengths_m = length(vectors_m)
        return np.asarray(lengths_m > CLEANING.longest_bone * max(typical(lengths_m, 0.75), 0.2))

    nobody = too_long(between(points_m, "shoulder") - between(points_m, "hip"))
    for part in ("hip", "shoulder"):
        nobody |= too_long((points_m[f"left_{part}"] - points_m[f"right_{part}"]) / 2)
    nobody[: _calibration_frames(points_m)] = True
    kept = {name: np.where(nobody[:, None], np.nan, each) for name, each in points_m.items()}
    for start, end in ((f"{side}_{start}", f"{side}_{end}") for side in SIDES for start, end in _BONES):
        if start in kept and end in kept:
            kept[end][too_long(kept[end] - kept[start])] = np.nan
    return kept


def _calibration_frames(points_m: Mapping[str, Floats]) -> int:
    """Return how many frames at the start are a T-pose, or the filtered jump from it to the motion."""
    starts_m = np.array([each[: 3 * CLEANING.most_calibration_frames] for each in points_m.values()])
    steps_m = np.array([typical(each, 0.9) for each in length(np.diff(starts_m, axis=1)).T])
    usual_m = typical(steps_m[1:], 0.6)
    if not (len(steps_m) and steps_m[0] > max(CLEANING.first_jump_m, 4 * usual_m)):
        return 0
    return int(np.flatnonzero(steps_m[: CLEANING.most_calibration_frames] > 4 * usual_m + 0.005).max(initial=0)) + 1


def tracks_of(time_s: Floats, points_m: Mapping[str, Floats], *, exact: bool) -> Tracks:
    """Smooth (frames, 3) ``points_m`` at ``time_s``, fill short gaps and thin the frames.

    ``exact`` points are smoothed only if they are thinned.
    """
    period_s = typical(np.diff(time_s)) if len(time_s) > 1 else 1.0
    kept = slice(None, None, max(int(1 / (period_s * CLEANING.least_rate_hz)), 1))
    cutoff_hz = CLEANING.exact_cutoff_hz if exact and kept.step == 1 else CLEANING.cutoff_hz
    weight = period_s * _TICKS_PER_S * (2 * np.pi * cutoff_hz / _TICKS_PER_S) ** 4
    gap_weight = _GAP_WEIGHT * weight * (CLEANING.cutoff_hz / cutoff_hz) ** 4
    smooth, measured = {}, {}
    for name, raw_m in points_m.items():
        known = np.isfinite(raw_m.sum(1))
        smooth[name], measured[name] = np.full_like(raw_m[kept], np.nan), known[kept]
        if known.any():
            lines_m = np.stack([np.interp(time_s, time_s[known], each) for each in raw_m[known].T], -1)[:, None]
            weights = np.where(known, weight, gap_weight)[:, None]
            since_s, until_s = gaps_s(time_s, known)
            filled = since_s + until_s <= LONGEST_GAP_S + 1.5 * period_s
            curve_m = spline(time_s * _TICKS_PER_S, lines_m, weights, 0 * weights)[:, 0]
            smooth[name][:] = np.where(filled[:, None], curve_m, np.nan)[kept]
    return Tracks(time_s[kept], smooth, measured)


def gaps_s(time_s: Floats, known: Bools) -> tuple[Floats, Floats]:
    """Return how long each of ``time_s`` is after the last ``known`` frame, and before the next.

    Both are 0 in a known frame, and infinite where there is none.
    """
    last_s = np.maximum.accumulate(np.where(known, time_s, -np.inf))
    next_s = np.minimum.accumulate(np.where(known, time_s, np.inf)[::-1])[::-1]
    return time_s - last_s, next_s - time_s
