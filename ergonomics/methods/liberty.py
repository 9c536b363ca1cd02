"""The share of women and men who can do a task's lifting, lowering, pushing, pulling and carrying."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...body.items import SEXES
from ...core.language import _, joined
from ..actions.kinds import LIFTS, WHEELED
from ..actions.parameters import CUTTING
from ..actions.segment import Segment
from ..capability import ManualTask
from ..lifts.rating import NO_LIFT, OVER_LIMIT, SCOPE_REASONS, Lift
from ..rates import action_rates
from ..settings import ScoreSettings
from ..task.rows import TaskRow
from ..work import ObservedWork
from .entry import Figure, Finding, ScoreLimit, TaskMethod

EFFORT_NAMES = {
    "lift": _("Lifting"),
    "lower": _("Lowering"),
    "carry": _("Carrying"),
    "push_initial": _("Starting a push"),
    "push_sustained": _("Keeping a push going"),
    "pull_initial": _("Starting a pull"),
    "pull_sustained": _("Keeping a pull going"),
}
_TWISTED_DEG = 45


@dataclass(frozen=True)
class Effort:
    """One task with its load or force. With no ``task``, something is ``unsaid``."""

    task: ManualTask | None
    load_kg: float = 0.0
    unsaid: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    """Why it is out of scope, whatever its measures."""

    def percent(self, sex: str) -> float | None:
        if self.task is None or self.reasons or self.task.outside(sex):
            return None
        return self.task.acceptable(sex).percent_capable(self.load_kg)

    @property
    def most_percent(self) -> float:
        """Of women, at most: a task outside the range is no easier than the nearest one inside it."""
        assert self.task
        return self.task.nearest_acceptable("female").percent_capable(self.load_kg)


def _effort(kind: str, given: dict[str, float | None], grip: str | None, **measures: float) -> Effort:
    """The first of ``given`` is the load, and the second the rate."""
    if unsaid := tuple(column for column, value in given.items() if value is None):
        return Effort(None, unsaid=unsaid)
    load_kg, per_min = (value or 0 for value in [*given.values()][:2])
    return Effort(ManualTask(kind=kind, per_min=per_min, grip=grip or "good", **measures), load_kg)


def _lifted(row: TaskRow, per_min: float | None, h_m: float, from_m: float, to_m: float) -> Effort:
    kind, given = "lift" if to_m >= from_m else "lower", {"load_kg": row.load_kg, "lifts_per_min": per_min}
    return _effort(kind, given, row.grip, h_m=h_m, v_m=(from_m + to_m) / 2, rise_m=abs(to_m - from_m))


def _moved(row: TaskRow, height_m: float | None = None, distance_m: float | None = None) -> list[Effort]:
    """A push, pull or carry that the row states. What it gives goes before what was seen."""
    height_m = height_m if row.hand_height_cm is None else row.hand_height_cm / 100
    distance_m = distance_m if row.distance_m is None else row.distance_m
    loads = {f"{row.handling}_{phase}": f"{phase}_force_kg" for phase in ("initial", "sustained")}
    rest = {"moves_per_min": row.moves_per_min, "hand_height_cm": height_m, "distance_m": distance_m}
    return [
        _effort(kind, {column: getattr(row, column)} | rest, row.grip, v_m=height_m or 0, distance_m=distance_m or 0)
        for kind, column in ({"carry": "load_kg"} if row.handling == "carry" else loads).items()
        if row.handling
    ]


def _seen_lift(lift: Lift) -> Effort:
    """A quick lift, or a long day of them, is outside NIOSH's scope and inside this one's."""
    ends = [(lift.origin, lift.destination)[end] for end in lift.counted]
    heights_m = [
        end.v_m if at in lift.counted or lift.carried_at_m is None else lift.carried_at_m
        for at, end in enumerate((lift.origin, lift.destination))
    ]
    reasons = [SCOPE_REASONS[name] for name in lift.out_of_scope if name in ("one_hand", "seated_or_kneeling")]
    reasons += [_("a twist of over 45°")] * (max(end.a_deg for end in ends) > _TWISTED_DEG)
    effort = _lifted(lift.conditions, lift.per_min, sum(end.h_m for end in ends) / len(ends), *heights_m)
    return replace(effort, reasons=tuple(reasons))


def efforts_of(work: ObservedWork, segment: Segment) -> list[Effort]:
    """Return what the equations are given for an action."""
    if segment.kind not in ("carry", *WHEELED):
        stated = _moved(work.conditions.at(segment.middle)) if _stands_in(work, segment) else []
        return stated or [_seen_lift(lift) for lift in segment.lifts]
    row, lift = work.conditions.at(segment.middle), next(iter(segment.lifts), None)
    per_min = (
        row.moves_per_min
        or (lift.per_min if lift else row.lifts_per_min)
        or work.once(action_rates)[row.name, segment.kind].per_min
    )
    height_m, distance_m = (
        float(np.median(work.angles.hand_height_m[:, segment.frames].min(0))),
        _walked_m(work, segment.frames),
    )
    goes = distance_m >= CUTTING.walk_m
    efforts = _moved(replace(row, handling=segment.kind, moves_per_min=per_min), *(height_m, distance_m) * goes)
    one_hand = (SCOPE_REASONS["one_hand"],) * ((lift.hands if lift else row.hands or "both") != "both")
    return [replace(effort, reasons=one_hand) for effort in efforts]


def _stands_in(work: ObservedWork, segment: Segment) -> bool:
    """Return whether its task states a push, a pull or a carry that no action shows. That counts all the same."""
    row = work.conditions.at(segment.middle)
    return row.handling is not None and (row.name, row.handling) not in work.once(action_rates)


def _walked_m(work: ObservedWork, frames: slice) -> float:
    """In steps of a second, so that swaying adds nothing."""
    time_s = work.time_s[frames]
    taken = np.searchsorted(time_s, np.arange(time_s[0], time_s[-1] + 1, 1.0).clip(max=time_s[-1]))
    return float(np.nansum(np.hypot(*np.diff(work.geometry.ground_m[:, frames][:, taken]))))


def _rate(work: ObservedWork, segments: Sequence[Segment]) -> Finding:
    finding = _finding([effort for segment in segments for effort in efforts_of(work, segment)], work.settings)
    return replace(finding, summary=work.once(_capability))


def _capability(work: ObservedWork) -> dict[str, Any]:
    efforts = (effort for segment in work.segments for effort in efforts_of(work, segment))
    listed = [
        vars(effort.task) | {"load_kg": effort.load_kg} | {f"{sex}_percent": effort.percent(sex) for sex in SEXES}
        for effort in efforts
        if effort.task
    ]
    return {"capability": listed}


def _decides(work: ObservedWork, segment: Segment) -> bool:
    outside = segment.kind in LIFTS and any(lift.out_of_scope for lift in segment.lifts)
    return outside or segment.kind in ("carry", *WHEELED) or _stands_in(work, segment)


def _typed(row: TaskRow, settings: ScoreSettings) -> Finding:
    efforts = _moved(row)
    if row.kind == "lift":
        given = {name: getattr(row, name) for name in ("origin_h_cm", "origin_v_cm", "destination_v_cm")}
        h_cm, from_cm, to_cm = (value or 0 for value in given.values())
        effort = _lifted(
            row, row.lifts_per_min, (h_cm + (row.destination_h_cm or h_cm)) / 200, from_cm / 100, to_cm / 100
        )
        reasons = [SCOPE_REASONS["one_hand"]] * (row.hands in ("left", "right"))
        reasons += [_("a twist of over 45°")] * (max(row.origin_a_deg or 0, row.destination_a_deg or 0) > _TWISTED_DEG)
        unsaid = tuple(name for name, value in given.items() if value is None)
        efforts.append(Effort(None, unsaid=unsaid) if unsaid else replace(effort, reasons=tuple(reasons)))
    return _finding(efforts, settings)


def _figures(women_percent: float | None) -> tuple[Figure]:
    return (Figure(_("Women capable, %"), women_percent, more_is_better=True),)


def _finding(efforts: list[Effort], settings: ScoreSettings) -> Finding:
    known = [effort for effort in efforts if effort.task]
    needs = tuple(dict.fromkeys(column for effort in efforts for column in effort.unsaid))
    meaning = "" if efforts else NO_LIFT
    nothing = Finding(
        risk=None,
        assessed=False,
        meaning=meaning,
        needs=needs,
        figures=_figures(None),
        ranked={"women_capable_percent": None},
    )
    worst = min(known, key=lambda effort: effort.most_percent, default=None)
    if worst is None or worst.task is None:
        return nothing
    (women, men), too_hard = map(worst.percent, SEXES), worst.most_percent < settings.capable_percent
    parts = [_("Design for {share:g}% of women", share=settings.capable_percent)] * too_hard
    if women is None:
        reasons = joined(", ", worst.reasons or (worst.task.outside("female"),))
        parts.append(
            _("{kind}: outside the equations' range: {reasons}", kind=EFFORT_NAMES[worst.task.kind], reasons=reasons)
        )
        parts += [_("This task is outside the tables, so the share is that of the nearest task inside them")] * too_hard
    else:
        said = _("{kind}: acceptable to {women:.0f}% of women", kind=EFFORT_NAMES[worst.task.kind], women=women)
        parts.append(said if men is None else _("{said} and {men:.0f}% of men", said=said, men=men))
    rated = too_hard or women is not None
    return replace(
        nothing,
        risk=(OVER_LIMIT if too_hard else 1) if rated else None,
        severity=1 - worst.most_percent / 100,
        part="trunk",
        assessed=rated,
        meaning=joined(". ", parts),
        value=worst.most_percent if too_hard else women,
        unit="%",
        figures=_figures(women),
        ranked={"women_capable_percent": women and round(women)},
    )


def _incapable_percent(work: ObservedWork) -> float | None:
    capable = _rate(work, work.segments).value
    return None if capable is None else 100 - capable


LIBERTY = TaskMethod(
    key="liberty",
    name=_("Liberty Mutual"),
    decides=_decides,
    rate=_rate,
    typed=_typed,
    hazard="force",
    limit=ScoreLimit(
        lifts=lambda settings: 100 - settings.capable_percent,
        label=_("women not capable (%)"),
        score=_incapable_percent,
        per_body=False,
    ),
)
