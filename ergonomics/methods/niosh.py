"""The lifts of a recording under the revised NIOSH equation, which is in ``lifts/``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...core.language import _, joined
from ..actions.kinds import LIFTS
from ..actions.segment import Segment, overlapping
from ..lifts.ends import LiftEnd
from ..lifts.equation import WeightLimit
from ..lifts.rating import NO_LIFT, OVER_LIMIT, SCOPE_REASONS, Lift, composite_indices, limit_risk, typed_limit
from ..settings import ScoreSettings
from ..task.rows import TaskRow
from ..work import ObservedWork
from .entry import Figure, Finding, Readout, ScoreLimit, TaskMethod

_ACTIONS = {
    1: _("Lifting index up to 1: acceptable for nearly all healthy workers"),
    2: _("Lifting index over 1: some workers are at risk, so redesign the lift"),
    3: _("Lifting index over 3: nearly all workers are at risk, so redesign the lift"),
}


def _rate(work: ObservedWork, segments: Sequence[Segment]) -> Finding:
    """A lift outside the equation's scope is no lighter than the same lift inside it, so it can only raise the risk."""
    lifts = [lift for segment in segments if segment.kind in LIFTS for lift in segment.lifts]
    none = _("The lifts that were found do not count here") if work.lifts else NO_LIFT
    record = Finding(risk=None, assessed=False, meaning=none, **work.once(_record))
    if not (
        lift := max(lifts, key=lambda each: (each.risk or 0, each.comparable_index, -each.as_if.rwl), default=None)
    ):
        return record
    limit, end = lift.governing, lift.worse_end
    index, rwl_kg = (limit.index, limit.rwl) if limit else (None, None)
    hidden = work.marked[:, end.frame] & ~work.vouched[end.frame]
    return replace(
        record,
        risk=lift.risk,
        assessed=lift.risk is not None,
        meaning=_meaning(lift.as_if, lift.out_of_scope),
        value=index,
        severity=min(lift.comparable_index, 6) / 3,
        digits=2,
        span="" if index is None else _span(lift.as_if, lift.limit("worst")),
        error_span="" if index is None else _span(lift.limit("nearer"), lift.limit("further")),
        error_risks=lift.error_risks if lift.risk is not None else None,
        highest_risk=lift.highest_risk,
        needs=lift.unsaid,
        frame=end.frame,
        part="trunk",
        marked=lift.marked,
        # Beyond the equation's reach the limit drops to zero. Hidden hands are no proof of that.
        guessed=end.guessed and bool(hidden[1:4].all() or (hidden[2:4].all() and not lift.as_if.rwl)),
        ranked={"lifts": len(work.lifts), "lifting_index": index and round(index, 2)},
        figures=_figures(index, rwl_kg),
    )


def _record(work: ObservedWork) -> dict[str, Any]:
    """Return the fields of a finding that are about all the lifts."""
    indices = composite_indices(work.lifts)
    return {
        "summary": {"lifts": [_lift_values(lift) for lift in work.lifts], "composite_lifting_index": indices},
        "ranked": {"lifts": len(work.lifts), "lifting_index": None},
        "figures": _figures(None, None),
        "details": indices,
    }


def _figures(index: float | None, rwl_kg: float | None) -> tuple[Figure, ...]:
    return (
        Figure(_("Lifting index"), index, 2, label="NIOSH LI"),
        Figure(_("Weight limit, kg"), rwl_kg, 1, more_is_better=True),
    )


def _meaning(limit: WeightLimit, out_of_scope: Sequence[str]) -> str:
    risk = limit_risk(limit)
    if out_of_scope:
        reasons = joined(", ", (SCOPE_REASONS[name] for name in out_of_scope))
        outside = _("Outside the equation's scope ({reasons})", reasons=reasons)
        over = limit.load is not None and (risk or 0) >= OVER_LIMIT
        return _("{outside}, and over its limit even so: redesign the lift", outside=outside) if over else outside
    if not limit.rwl:
        return _("The weight limit is zero, so redesign the lift")
    advice = _("The index needs the load") if risk is None else _ACTIONS[risk]
    return joined(". ", (advice, _("Weight limit {rwl:.1f} kg", rwl=limit.rwl)))


def _index_text(limit: WeightLimit) -> str:
    return "∞" if limit.index is None else f"{limit.index:.2f}"


def _span(*limits: WeightLimit) -> str:
    return "–".join(dict.fromkeys(map(_index_text, limits)))


def _end_values(end: LiftEnd) -> dict[str, Any]:
    place = {name: value for name, value in vars(end).items() if name != "limit"}
    return place | {"rwl_kg": end.limit and end.limit.rwl, "lifting_index": end.limit and end.limit.index}


def _lift_values(lift: Lift) -> dict[str, Any]:
    names = "d_m", "per_min", "paced", "duration", "out_of_scope", "marked", "hands", "proposed"
    facts = {name: getattr(lift, name) for name in names} | {"carried": lift.carried_at_m is not None}
    ends = {"origin": _end_values(lift.origin), "destination": _end_values(lift.destination)}
    return ends | {"load_kg": lift.conditions.load_kg} | facts


def _readout(work: ObservedWork, frame: int) -> dict[str, Readout]:
    lifts = (lift for each in overlapping(work.segments, frame, frame + 1) if each.kind in LIFTS for lift in each.lifts)
    lift = max(lifts, key=lambda each: each.comparable_index, default=None)
    if not (lift and (limit := lift.governing)):
        return {"NIOSH": [("–", "")]}
    return {"NIOSH": [(f"{limit.rwl:.1f}", "kg RWL"), *([] if limit.index is None else [(f"{limit.index:.2f}", "LI")])]}


def _typed(row: TaskRow, settings: ScoreSettings) -> Finding:
    wanted = ("load_kg", "lifts_per_min", "hours_per_day", "origin_h_cm", "origin_v_cm", "destination_v_cm")
    if row.kind != "lift":
        return Finding(risk=None, assessed=False, meaning=NO_LIFT)
    if needs := tuple(column for column in wanted if getattr(row, column) is None):
        return Finding(risk=None, assessed=False, meaning="", needs=needs)
    limit, outside = typed_limit(row, settings)
    risk = limit_risk(limit)
    rated = not outside or (risk or 0) >= OVER_LIMIT
    value, meaning = None if outside else limit.index, _meaning(limit, outside)
    return Finding(risk=risk if rated else None, assessed=rated, meaning=meaning, value=value, digits=2)


def _highest_index(work: ObservedWork) -> float:
    """Return the highest index of any lift, or of any task's lifts together."""
    composites = filter(None, composite_indices(work.lifts).values())
    return max([*(lift.comparable_index for lift in work.lifts), *composites, 0.0])


NIOSH = TaskMethod(
    key="niosh",
    name=_("NIOSH lifting"),
    decides=lambda work, segment: segment.kind in LIFTS,
    rate=_rate,
    typed=_typed,
    columns=lambda work: {"lifting": work.lifting},
    readout=_readout,
    hazard="force",
    limit=ScoreLimit(lifts=1.0, label=_("lifting index"), digits=2, score=_highest_index),
)
