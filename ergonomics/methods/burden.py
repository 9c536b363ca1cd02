"""Korea's 11 musculoskeletal burden tasks (근골격계부담작업, 고용노동부고시 제2020-12호), over a working day.

Each is counted twice: the least that the recording and the task file make certain, and the most that they leave
possible. It applies if the least reaches the threshold, and does not if the most stays below it.
"""

from dataclasses import asdict, dataclass

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.errors import InputError
from ...core.joints import Joint
from ...core.language import _
from ..lifts.rating import Lift
from ..task.rows import TaskRow, hours_by_name
from ..timing import held_and_repeated
from ..work import ObservedWork
from .entry import Finding, TaskMethod

THRESHOLDS = {1: 4.0, 2: 2.0, 3: 2.0, 4: 2.0, 5: 2.0, 6: 2.0, 7: 2.0, 8: 10.0, 9: 25.0, 10: 2.0, 11: 2.0}
"""Hours a day; lifts a day for those in ``COUNTED``."""
COUNTED = (8, 9)
LOADS_KG = {7: 4.5, 8: 25.0, 9: 10.0, 10: 4.5}
_ASKED = {4: ("support",), 7: ("load_kg", "hands"), **dict.fromkeys((8, 9, 10), ("load_kg", "lifts_per_min"))}
_HAND_WORK = {1: "keyboard", 6: "pinch", 11: "striking"}
_FREQUENT_PER_MIN = 2
_ELBOW_BEHIND_DEG = -20
_BENT_KNEE_DEG = 30


@dataclass(frozen=True)
class Burden:
    """One of the 11 tasks, as far as the recording and the task file settle it."""

    number: int
    least: float
    """Hours or lifts a day."""
    most: float
    seen: float
    """Seconds or lifts in the recording that certainly count."""
    possible: float
    """Those that may count, the certain included."""
    marked_share: float
    """Of the possible, how much rests on template joints."""
    needs: tuple[str, ...]
    """The task file's columns that would settle it."""

    @property
    def status(self) -> str:
        return burden_status(self.number, self.least, self.most)


def burden_status(number: int, least: float, most: float | None = None) -> str:
    """Return ``applies``, ``does_not_apply`` or ``needs_input`` for hours a day; in tasks 8 and 9, lifts a day."""
    if number not in THRESHOLDS:
        raise InputError(_("The burden tasks are numbered 1 to 11, not {number}.", number=number))
    threshold = THRESHOLDS[number] - 1e-9
    return "applies" if least >= threshold else "needs_input" if (most or least) >= threshold else "does_not_apply"


def burden_tasks(work: ObservedWork) -> tuple[Burden, ...]:
    """Return all 11, in order."""
    conditions, exposure_s = work.conditions, work.exposure_s
    names = sorted({row.name for row in conditions.rows})
    group = conditions.each(lambda row: names.index(row.name), np.int32)
    stated = hours_by_name(list(work.task.rows))
    seen_h = np.bincount(group, exposure_s, len(names)) / 3600
    hours = np.array([stated.get(name, 0.0) for name in names])
    # Once a task gives its hours, the time between the named tasks is not stretched over the rest of the day.
    open_ended = np.array([name not in stated and bool(name or not stated) for name in names]) & (seen_h > 0)
    unseen_h = sum(stated.values()) - hours[seen_h > 0].sum() if seen_h.any() else 24.0
    spare_h = max(work.settings.day_hours - sum(stated.values()) - seen_h[open_ended].sum(), 0)
    hours[open_ended] = seen_h[open_ended]

    burdens = []
    for number, (certain, possible, marked) in sorted(_evidence(work).items()):
        counted = number in COUNTED
        amount, scale = (1.0, 1.0) if counted else (exposure_s, 1 / 3600)
        weights = _lift_weights(work) if counted else (amount, amount)
        low_rate, high_rate = (
            np.bincount(group, weight * flags, len(names)) * scale / np.maximum(seen_h, 1e-9)
            for weight, flags in zip(weights, (certain, possible), strict=True)
        )
        unknown = spare_h * high_rate[open_ended].max(initial=0) + unseen_h * (60 if counted else 1)
        least, most = float(hours @ low_rate), float(hours @ high_rate + unknown)
        seen, perhaps, hidden = (float(np.sum(amount * flags)) for flags in (certain, possible, possible & marked))
        needs = _needs(work, number, possible) * bool(high_rate.sum() > low_rate.sum())
        needs += ("hours_per_day",) * bool(unknown > 0)
        burdens.append(Burden(number, least, most, seen, perhaps, hidden / max(perhaps, 1e-9), needs))
    return tuple(burdens)


def _lift_weights(work: ObservedWork) -> tuple[Floats, Floats]:
    """Return how many lifts each lift stands for on its first frame, at least and at most, at its task's true rate."""
    least, most = np.zeros((2, len(work.time_s)), np.float32)
    for lift in work.lifts:
        weight = lift.per_min / lift.seen_per_min if lift.paced else 1
        least[lift.origin.frame], most[lift.origin.frame] = weight * lift.paced, weight
    return least, most


def _needs(work: ObservedWork, number: int, possible: Bools) -> tuple[str, ...]:
    rows = [work.conditions.rows[at] for at in np.unique(work.conditions.index[possible])]
    unsaid = [name for name in _ASKED.get(number, ("hand_work",)) if any(getattr(row, name) is None for row in rows)]
    return tuple(name for name in unsaid if name != "lifts_per_min" or not all(lift.paced for lift in work.lifts))


def _evidence(work: ObservedWork) -> dict[int, tuple[Bools, Bools, Bools]]:
    """By task, the frames that certainly count, that may, and that are marked. A lift counts on its first frame."""
    each, (neck, trunk, left, right, legs) = work.conditions.each, work.marked
    unmarked, unsaid = np.zeros_like(legs), each(lambda row: row.hand_work is None)

    def said(word: str) -> Bools:
        return each(lambda row: word in (row.hand_work or ()))

    repeated = _repeated(work) | said("repetitive")
    raised, bent, low = _postures(work)
    one_hand = said("forceful") | each(lambda row: row.hands in ("left", "right") and (row.load_kg or 0) >= LOADS_KG[7])
    evidence = {number: (said(word), said(word) | unsaid, unmarked) for number, word in _HAND_WORK.items()}
    evidence[2] = (repeated, repeated | unsaid, repeated & (left | right))
    evidence[3] = (raised, raised, left | right)
    unsupported = each(lambda row: row.support in ("none", "arms"))
    evidence[4] = (bent & unsupported, bent & (unsupported | each(lambda row: row.support is None)), neck | trunk)
    evidence[5] = (low, low, legs)
    evidence[7] = (one_hand, one_hand | each(lambda row: row.hands != "both" and _may_weigh(row, 7)), unmarked)
    return evidence | {number: _lifted(work, number) for number in (8, 9, 10)}


def _may_weigh(row: TaskRow, number: int) -> bool:
    return row.load_kg is None or row.load_kg >= LOADS_KG[number]


def _postures(work: ObservedWork) -> tuple[Bools, Bools, Bools]:
    """Return the frames with an arm raised, with neck or back bent, and with knees bent."""
    angles, geometry, sheet, settings = (
        work.angles,
        work.geometry,
        work.worksheet,
        work.settings,
    )
    lifted = np.minimum(angles.upper_arm_elevation_deg, angles.upper_arm_deg) >= settings.burden_elbow_deg
    behind = (angles.upper_arm_deg < _ELBOW_BEHIND_DEG) & np.logical_not(sheet.walking)
    raised = (geometry.wrist_over_head_m >= 0) | (geometry.elbow_over_shoulder_m >= 0) | lifted | behind
    bends = (angles.trunk_flexion_deg, angles.trunk_side_bend_deg, angles.neck_flexion_deg, angles.neck_side_bend_deg)
    bent = np.any([abs(bend) >= settings.burden_bend_deg for bend in bends], axis=0)
    twisted = (abs(angles.trunk_twist_deg) > settings.trunk_twist_deg) | (
        abs(angles.neck_twist_deg) > settings.neck_twist_deg
    )
    past_toes = (geometry.knee_past_toes_m.max(0) > 0) & np.greater(sheet.knee_flexion_deg, _BENT_KNEE_DEG)
    low = (past_toes & np.logical_not(sheet.walking)) | np.greater(sheet.knee_flexion_deg, 90) | sheet.kneeling
    return raised[0] | raised[1], bent | twisted, low & np.logical_not(sheet.seated)


def _repeated(work: ObservedWork) -> Bools:
    angles, settings = work.angles, work.settings
    working = work.scored & np.logical_not(work.worksheet.walking)
    repeated = np.zeros_like(working)
    for sides, least in (
        (angles.upper_arm_deg, settings.burden_shoulder_per_min),
        (angles.elbow_flexion_deg, settings.burden_elbow_per_min),
    ):
        for angle_deg in sides:
            repeated |= held_and_repeated(work.time_s, angle_deg, working, 0, settings.movement_deg)[1] >= least
    return repeated & working


def _lifted(work: ObservedWork, number: int) -> tuple[Bools, Bools, Bools]:
    certain, possible, marked = np.zeros((3, len(work.time_s)), np.bool_)
    for lift in work.lifts:
        frames = slice(lift.origin.frame, lift.origin.frame + 1)
        per_min = lift.per_min if lift.paced else lift.seen_per_min
        if number == 10:
            # A lift stands for the time until the next one at its task's rate, twice over as rhythms are uneven.
            reach_s = 60 / lift.seen_per_min
            frames = slice(*np.searchsorted(work.time_s, (lift.origin.time_s - reach_s, lift.origin.time_s + reach_s)))
        counts = {8: True, 9: _awkward(work, lift), 10: per_min >= _FREQUENT_PER_MIN}[number]
        if counts and _may_weigh(lift.conditions, number):
            possible[frames] = True
            certain[frames] |= lift.conditions.load_kg is not None and (lift.paced or number in COUNTED)
            marked[frames] |= lift.marked
    if number == 10:  # That time belongs to no other task.
        lifting = {lift.conditions.name for lift in work.lifts if _may_weigh(lift.conditions, number)}
        own = work.conditions.each(lambda row: row.name in lifting)
        certain, possible = certain & own, possible & own
    return certain, possible, marked


def _awkward(work: ObservedWork, lift: Lift) -> bool:
    """Whether either end is below the knee, above the shoulder, or at arm's length."""
    knee_m, shoulder_m = work.body.joints_m[[Joint.LEFT_KNEE, Joint.LEFT_SHOULDER], 1]
    angles = work.angles
    return any(
        not knee_m <= end.v_m <= shoulder_m
        or bool(
            ((angles.elbow_flexion_deg[:, end.frame] < 30) & (angles.upper_arm_elevation_deg[:, end.frame] > 45)).all()
        )
        for end in (lift.origin, lift.destination)
    )


def _rate(work: ObservedWork) -> Finding:
    """The tasks say whether the law asks for a survey. They are no level of risk, and have no part in the verdict."""
    burdens = burden_tasks(work)

    def listed(status: str) -> str:
        numbers = ", ".join(str(burden.number) for burden in burdens if burden.status == status)
        return _("no. {numbers}", numbers=numbers) if numbers else _("none")

    return Finding(
        risk=None,
        meaning=_("Applies: {applies}. Needs input: {open}.", applies=listed("applies"), open=listed("needs_input")),
        summary={"burden_tasks": [asdict(burden) | {"status": burden.status} for burden in burdens]},
        details=burdens,
    )


BURDEN = TaskMethod(key="burden", name=_("Korean burden tasks"), rate=_rate)
