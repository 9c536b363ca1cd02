"""Korea's 11 musculoskeletal burden tasks (근골격계부담작업, 고용노동부고시 제2020-12호), over a working day.

Each is counted twice: the least that the recording and the task file make certain, and the most that they leave
possible. It applies if the least reaches the threshold, and does not if the most stays below it. Only what the
assessor states, or a minute's view of a task whose hours are stated, makes anything certain or impossible. From a
shorter view the camera only proposes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.errors import InputError
from ...core.joints import Joint
from ...core.language import _
from ...core.spill import release_pages, releasing
from ..actions.segment import Segment
from ..lifts.rating import Lift
from ..task.rows import TaskRow, hours_by_name
from ..timing import held_and_repeated
from ..work import ObservedWork
from .entry import Finding, TaskMethod

THRESHOLDS = {1: 4.0, 2: 2.0, 3: 2.0, 4: 2.0, 5: 2.0, 6: 2.0, 7: 2.0, 8: 10.0, 9: 25.0, 10: 2.0, 11: 2.0}
"""Hours a day; lifts a day for those in ``COUNTED``."""
HAZARDS_OF = {"repetition": (1, 2, 10), "posture": (3, 4, 5, 9), "force": (6, 7, 8, 9, 10), "contact_stress": (11,)}
"""The burden tasks that are each kind of hazard in Korea's survey."""
COUNTED = (8, 9)
LIFTED = (*COUNTED, 10)
LOADS_KG = {7: 4.5, 8: 25.0, 9: 10.0, 10: 4.5}
_ASKED = {
    3: (),
    4: ("support",),
    5: (),
    7: ("load_kg", "hands"),
    **dict.fromkeys(LIFTED, ("load_kg", "lifts_per_min")),
}
_HAND_WORK = {1: "keyboard", 6: "pinch", 11: "striking"}
_WORDS = _HAND_WORK | {2: "repetitive", 7: "forceful"}
_UNSEEN = (*_HAND_WORK, 7)
"""No length of recording settles these."""
_FREQUENT_PER_MIN = 2
SAMPLE_S = 60.0
"""A task that was seen for less may hold anything that was not stated otherwise."""
_ANY_RATE = 900.0
"""Lifts an hour: the fastest in NIOSH's table."""
_ELBOW_BEHIND_DEG = -20
_BENT_KNEE_DEG = 30
_KNEE_CM = 38
"""Anything lower is under any adult's knee."""
_SHOULDER_CM = 155
"""Anything higher is over nearly any adult's shoulder."""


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
    """What would settle it: columns of the task file, a ``lift`` row, a ``longer_recording``, or a ``ruling``."""
    likely: float = 0.0
    """Hours or lifts a day, if the rest of each task is like its recording."""

    @property
    def proposed(self) -> bool:
        """Whether a short recording suggests it, so that it waits for the assessor's ruling."""
        return self.status == "needs_input" and burden_status(self.number, self.likely) == "applies"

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
    day, burdens = _Day(work), []
    for number, (certain, possible, marked) in releasing(enumerate(_evidence(work), 1)):
        counted = number in COUNTED
        weights = _lift_weights(work) if counted else (day.exposure_h,) * 2
        low, high = (day.per_hour(weight * flags) for weight, flags in zip(weights, (certain, possible), strict=True))
        stated, allowed, unwatched = _as_stated(work, number, possible)
        low, ceiling = np.maximum(low, day.mean(stated)), np.maximum(high, day.mean(allowed))
        short = 3600 * day.seen_h < SAMPLE_S - 1e-3
        likely, low = low, np.where(short & ~day.open_ended, day.mean(np.maximum(stated, _said(work, number))), low)
        high = np.where(short & ~day.open_ended, ceiling, np.maximum(high, day.mean(allowed * unwatched)))
        unknown = day.spare_h * ceiling[day.open_ended].max(initial=0) + day.unseen_h * (_ANY_RATE if counted else 1)
        least, most = float(day.hours @ low), float(day.hours @ np.maximum(likely, high) + unknown)
        seen, perhaps, hidden = (
            float(flags.sum() if counted else work.duration_s.sum(where=flags & work.scored))
            for flags in (certain, possible, possible & marked)
        )
        needs = _needs(work, number, (allowed > 0) & work.scored) * bool(ceiling.sum() > low.sum())
        needs += ("hours_per_day",) * bool(unknown > 0)
        needs += ("longer_recording",) * bool((short & (ceiling > low)).any() and number not in _UNSEEN)
        needs += ("ruling",) * bool((likely > low).any() or (number == 4 and perhaps > seen))
        marked_share = hidden / max(perhaps, 1e-9)
        burdens.append(Burden(number, least, most, seen, perhaps, marked_share, needs, float(day.hours @ likely)))
    return tuple(burdens)


class _Day:
    """How the day divides. Arrays are by task."""

    def __init__(self, work: ObservedWork) -> None:
        names, stated = sorted({row.name for row in work.conditions.rows}), hours_by_name(list(work.task.rows))
        self._task = work.conditions.each(lambda row: names.index(row.name), np.intp)
        self.exposure_h = work.exposure_s / 3600
        self.seen_h = np.bincount(self._task, self.exposure_h, len(names))
        self.hours = np.array([stated.get(name, 0.0) for name in names])
        # Once a task gives its hours, the time between the named tasks is not stretched over the rest of the day.
        self.open_ended = np.array([name not in stated and bool(name or not stated) for name in names]) & (
            self.seen_h > 0
        )
        self.unseen_h = sum(stated.values()) - self.hours[self.seen_h > 0].sum() if self.seen_h.any() else 24.0
        self.spare_h = max(work.settings.day_hours - sum(stated.values()) - self.seen_h[self.open_ended].sum(), 0)
        self.hours[self.open_ended] = self.seen_h[self.open_ended]

    def per_hour(self, amounts: Floats) -> Floats:
        return np.asarray(np.bincount(self._task, amounts, len(self.hours)) / np.maximum(self.seen_h, 1e-9))

    def mean(self, rates: Floats) -> Floats:
        return self.per_hour(rates * self.exposure_h)


def _as_stated(work: ObservedWork, number: int, possible: Bools) -> tuple[Floats, Floats, Bools]:
    """Return each frame's hours or lifts an hour by the task alone, at least and at most; and where the camera's
    finding less says nothing, since no rhythm of lifting was seen."""
    each, nowhere = work.conditions.each, np.zeros(len(work.time_s), np.float32)
    if number not in LIFTED:
        return nowhere, nowhere + (possible if number in _UNSEEN else 1), nowhere > 0
    paced = {lift.conditions.name for lift in work.lifts if lift.paced}
    lighter = {lift.conditions.name for lift in work.lifts if not _may_weigh(lift.conditions, number)}

    def rate(row: TaskRow) -> float:
        per_hour = _per_hour(row)
        return _may_weigh(row, number) * (per_hour >= 60 * _FREQUENT_PER_MIN if number == 10 else per_hour)

    def certain(row: TaskRow) -> bool:
        return number != 9 and row.load_kg is not None and row.lifts_per_min is not None and row.name not in lighter

    allowed = each(rate, np.float32)
    return allowed * each(certain), allowed, each(lambda row: row.name not in paced)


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
    paced = work.lifts and all(lift.paced for lift in work.lifts)
    needs = [name for name in unsaid if name != "lifts_per_min" or not paced]
    return (*needs, *["lift"] * (number == 9 and not work.lifts))


def _evidence(work: ObservedWork) -> Iterator[tuple[Bools, Bools, Bools]]:
    """Yield for tasks 1 to 11 the frames that certainly count, that may, and that are marked.

    A lift counts on its first frame.
    """
    each, (neck, trunk, left, right, legs) = work.conditions.each, work.marked
    unmarked, unsaid = np.zeros_like(legs), each(lambda row: row.hand_work is None)

    def as_said(number: int) -> tuple[Bools, Bools, Bools]:
        return _said(work, number), _said(work, number) | unsaid, unmarked

    yield as_said(1)
    repeated = _repeated(work) | _said(work, 2)
    yield repeated, repeated | unsaid, repeated & (left | right)
    raised, behind, bent, bowed, low = _postures(work)
    # An arm that hangs is within a guess's error of being behind the trunk.
    yield raised | behind[0] & ~left | behind[1] & ~right, raised | behind.any(0), left | right
    # Nothing supports the neck. A back that is supported still counts if the worker cannot change the posture.
    yield bowed | bent & each(lambda row: row.support in ("none", "arms")), bowed | bent, neck | trunk
    yield low, low, legs
    yield as_said(6)
    one_hand = _said(work, 7)
    yield one_hand, one_hand | each(lambda row: row.hands != "both" and _may_weigh(row, 7)), unmarked
    yield from (_lifted(work, number) for number in LIFTED)
    yield as_said(11)


def _said(work: ObservedWork, number: int) -> Bools:
    """Return the frames whose task itself says that their hand work is this burden task."""
    return work.conditions.each(lambda row: _says(row, number))


def _says(row: TaskRow, number: int) -> bool:
    one_hand = number == 7 and row.hands in ("left", "right") and (row.load_kg or 0) >= LOADS_KG[7]
    return one_hand or _WORDS.get(number) in (row.hand_work or ())


def _may_weigh(row: TaskRow, number: int) -> bool:
    return row.load_kg is None or row.load_kg >= LOADS_KG[number]


def _postures(work: ObservedWork) -> tuple[Bools, Bools, Bools, Bools, Bools]:
    """Return the frames with an arm raised, and the (2, frames) with each elbow behind the trunk. Then return those
    with the back bent or twisted, the neck likewise, and the knees bent."""
    angles, geometry, sheet, settings = (
        work.angles,
        work.geometry,
        work.worksheet,
        work.settings,
    )
    lifted = np.minimum(angles.upper_arm_elevation_deg, angles.upper_arm_deg) >= settings.burden_elbow_deg
    behind = (angles.upper_arm_deg < _ELBOW_BEHIND_DEG) & np.logical_not(sheet.walking)
    raised = (geometry.wrist_over_head_m >= 0) | (geometry.elbow_over_shoulder_m >= 0) | lifted

    def awkward(part: str) -> Bools:
        release_pages()
        flexion, side, twist = (abs(getattr(angles, f"{part}_{way}_deg")) for way in ("flexion", "side_bend", "twist"))
        twisted = twist > getattr(settings, f"{part}_twist_deg")
        return np.asarray((np.maximum(flexion, side) >= settings.burden_bend_deg) | twisted)

    past_toes = (geometry.knee_past_toes_m.max(0) > 0) & np.greater(sheet.knee_flexion_deg, _BENT_KNEE_DEG)
    low = (past_toes & np.logical_not(sheet.walking)) | np.greater(sheet.knee_flexion_deg, 90) | sheet.kneeling
    return raised[0] | raised[1], behind, awkward("trunk"), awkward("neck"), low & np.logical_not(sheet.seated)


def _repeated(work: ObservedWork) -> Bools:
    angles, settings = work.angles, work.settings
    working = work.scored & np.logical_not(work.worksheet.walking)
    repeated = np.zeros_like(working)
    for sides, least in (
        (angles.upper_arm_deg, settings.burden_shoulder_per_min),
        (angles.elbow_flexion_deg, settings.burden_elbow_per_min),
    ):
        for angle_deg in releasing(sides):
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
    knee_m, shoulder_m = (
        work.body.joints_m[[Joint.LEFT_KNEE, Joint.LEFT_SHOULDER], 1] * work.stature_m / work.body.stature_m
    )
    angles = work.angles
    return any(
        not knee_m <= end.v_m <= shoulder_m
        or bool(
            ((angles.elbow_flexion_deg[:, end.frame] < 30) & (angles.upper_arm_elevation_deg[:, end.frame] > 45)).all()
        )
        for end in (lift.origin, lift.destination)
    )


def _per_hour(row: TaskRow) -> float:
    return _ANY_RATE if row.lifts_per_min is None else 60 * row.lifts_per_min


def typed_rates(row: TaskRow) -> dict[int, tuple[float, float]]:
    """Return the least and the most that an hour of work with no recording adds to each task."""

    def lifted(number: int, per_hour: float, *, certain: bool = True) -> tuple[float, float]:
        most = per_hour * _may_weigh(row, number)
        return most * (certain and None not in (row.load_kg, row.lifts_per_min)), most

    per_hour, heights_cm = (
        _per_hour(row),
        (row.origin_v_cm, row.destination_v_cm),
    )
    awkward = any(each is not None and not _KNEE_CM <= each <= _SHOULDER_CM for each in heights_cm)
    rates = {
        number: (float(_says(row, number)), float(_says(row, number) or row.hand_work is None)) for number in _WORDS
    }
    rates |= dict.fromkeys((3, 4, 5), (0.0, 1.0)) | {8: lifted(8, per_hour)}
    rates |= {9: lifted(9, per_hour, certain=awkward), 10: lifted(10, per_hour >= 60 * _FREQUENT_PER_MIN)}
    return dict(sorted(rates.items()))


def _rate(work: ObservedWork, _segments: Sequence[Segment]) -> Finding:
    """The tasks say whether the law asks for a survey. They are no level of risk, and have no part in the verdict."""
    burdens = burden_tasks(work)

    def listed(status: str) -> str:
        numbers = ", ".join(str(burden.number) for burden in burdens if burden.status == status)
        return _("no. {numbers}", numbers=numbers) if numbers else _("none")

    return Finding(
        risk=None,
        meaning=_("Applies: {applies}. Needs input: {open}.", applies=listed("applies"), open=listed("needs_input")),
        summary={
            "burden_tasks": [
                asdict(burden) | {"status": burden.status, "proposed": burden.proposed} for burden in burdens
            ]
        },
        details=burdens,
    )


BURDEN = TaskMethod(key="burden", name=_("Korean burden tasks"), rate=_rate, of_recording=True)
