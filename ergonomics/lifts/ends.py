"""Measuring a lift where its load is taken up or set down."""

from dataclasses import dataclass

import numpy as np

from ...body.aiming import unit
from ...body.contact import UP
from ...core.arrays import Floats
from ...core.joints import Joint, Source
from ...core.motion import Motion
from ..angles import ANKLES, FEET, HANDS, HIPS, WRISTS, Angles, dot, facing, knuckles_m
from ..draws import GUESSED
from ..task.rows import TaskRow
from .equation import WeightLimit
from .handling import SIDES_OF

ENDS = ("origin", "destination")
_MEASURED_OVER_S = 0.1
_PLANTED_S, _SWAY_M = 2.0, 0.35
"""The feet are taken to stay in place for this long, while the hips keep this near."""
_PLANTED_M = 0.08
_OVER_FEET_M = 0.1
"""A load that is nearer than this to the ankles, as from a seat, lies to no side."""


@dataclass(frozen=True)
class LiftEnd:
    """Where a load is taken up or set down. ``v_m`` is the middle knuckles' height above the floor."""

    frame: int
    time_s: float
    h_m: float
    """Along the floor, from between the ankles to the load, or else to between the hands."""
    v_m: float
    a_deg: float
    """Between that line and the way that the feet point, which is the way that the worker faces at rest."""
    limit: WeightLimit | None = None
    """In kg; None outside the equation's scope."""
    h_error_m: float = 0.0
    """The half width of H's 90% interval; zero if it was taped."""
    guessed: bool = False
    """Whether H was not taped, and a hand or a foot came from a template."""
    past_hands_m: float = 0.0
    """How much further out H puts the load than the hands are."""
    v_error_m: float = 0.0
    """The half width of V's 90% interval; zero if it was taped."""


def lift_end(motion: Motion, during: slice, hands: str, errors: Angles, row: TaskRow, end: str) -> LiftEnd:
    """Measure one ``end`` of the lift that fills some frames. What its row gives goes before what was seen."""
    frame = during.start if end == ENDS[0] else during.stop - 1
    time_s, sides = float(motion.time_s[frame]), SIDES_OF[hands]
    first, stop = np.searchsorted(motion.time_s, (time_s - _MEASURED_OVER_S, time_s + _MEASURED_OVER_S + 1e-6))
    joints_m = np.nanmedian(motion.joints_m[first:stop], axis=0)
    each_m = joints_m[HANDS][sides]
    each_m[:, 1] = knuckles_m(joints_m)[sides, 1]
    hands_m = each_m.mean(0)
    seen = (motion.sources[first:stop, WRISTS][:, sides] == Source.MEASURED).mean(0) > 0.5
    if seen.any():  # The load often hides one hand, which is as high as the other.
        hands_m[1] = each_m[seen, 1].mean()
    feet_m, ahead = stance_at(motion, frame, joints_m)
    to_hands_m = (hands_m - feet_m) * (1, 0, 1)
    line_m = to_hands_m + _to_load_m(motion, frame, during, sides)
    a_deg = np.degrees(np.arctan2(abs(np.cross(ahead, line_m)[1]), ahead @ line_m))
    a_deg *= np.linalg.norm(line_m) > _OVER_FEET_M
    h_cm, v_cm, stated_deg = (getattr(row, f"{end}_{size}") for size in ("h_cm", "v_cm", "a_deg"))
    guessed = h_cm is None and bool(
        (motion.sources[frame, [*np.array(HANDS)[sides], *ANKLES]] >= Source.TEMPLATE).any()
    )
    error_m, v_error_m = (
        np.nan_to_num(each[sides, frame].mean(), nan=guessed * GUESSED["m"])
        for each in (errors.hand_reach_m, errors.hand_height_m)
    )
    h_m = float(np.linalg.norm(line_m)) if h_cm is None else h_cm / 100
    return LiftEnd(
        frame,
        time_s,
        h_m,
        max(float(hands_m[1]), 0.0) if v_cm is None else v_cm / 100,
        float(a_deg) if stated_deg is None else stated_deg,
        h_error_m=float(error_m) if h_cm is None else 0.0,
        guessed=guessed,
        past_hands_m=h_m - float(np.linalg.norm(to_hands_m)),
        v_error_m=float(v_error_m) if v_cm is None else 0.0,
    )


def _to_load_m(motion: Motion, frame: int, during: slice, sides: list[int]) -> Floats:
    """Return the level step from the hands to the load's centre.

    The grip does not change during a lift, and at its ends the load is often taken for a part of what it stands on.
    So the step is the median of the whole lift, as the hips face. Only a plan's motion, which has no error, is exact.
    """
    if motion.load_m is None:
        return np.zeros(3)
    joints_m = np.array(motion.joints_m[during], np.float64)
    if motion.error_m is not None and not motion.error_m[frame].any() and np.isfinite(motion.load_m[frame]).all():
        return np.asarray((motion.load_m[frame, 0] - joints_m[frame - during.start, HANDS][sides].mean(0)) * (1, 0, 1))
    ahead = facing(joints_m[:, Joint.LEFT_HIP], joints_m[:, Joint.RIGHT_HIP])
    axes = np.array([ahead, np.cross(UP, ahead)])
    steps_m = dot(axes, motion.load_m[during, 0] - joints_m[:, HANDS][:, sides].mean(1))
    known = np.isfinite(steps_m[0])
    return np.median(steps_m[:, known], axis=1) @ axes[:, frame - during.start] if known.any() else np.zeros(3)


def stance_at(motion: Motion, frame: int, joints_m: Floats) -> tuple[Floats, Floats]:
    """Return the point between the ankles, and the way that the feet point.

    A load often hides them, but they stay where they were last seen. If they never were, the hips tell the way.
    """
    first, stop = np.searchsorted(motion.time_s, motion.time_s[frame] + np.array([-_PLANTED_S, _PLANTED_S]))
    around_m, seen = motion.joints_m[first:stop], motion.sources[first:stop, ANKLES] == Source.MEASURED
    stayed = np.linalg.norm((around_m[:, Joint.PELVIS] - joints_m[Joint.PELVIS])[:, ::2], axis=1) < _SWAY_M
    ankles_m = joints_m[ANKLES]
    for side, ankle in enumerate(ANKLES):
        if not seen[frame - first, side] and len(known := np.flatnonzero(seen[:, side] & stayed)):
            nearest = known[np.argsort(abs(known - (frame - first)), kind="stable")[:5]]
            ankles_m[side] = np.median(around_m[nearest, ankle], axis=0)
    # One frame tells little of where a foot points, so all count in which both stand where they do now.
    planted = seen.any(1) & (np.linalg.norm(around_m[:, ANKLES] - ankles_m, axis=2).max(1) < _PLANTED_M)
    toes = unit(unit((around_m[planted][:, FEET] - around_m[planted][:, ANKLES]) * (1, 0, 1)).sum((0, 1)))
    return ankles_m.mean(0), toes if planted.any() else facing(*joints_m[HIPS])
