"""The lifts of a recording under the revised NIOSH equation, which is in ``lifts/``."""

import math
from typing import Any

from ...core.language import _, joined
from ..lifts.ends import LiftEnd
from ..lifts.equation import WeightLimit
from ..lifts.rating import NO_LIFT, Lift, composite_indices, limit_risk, typed_limit
from ..settings import ScoreSettings
from ..task.rows import TaskRow
from ..work import ObservedWork
from .entry import Doubt, Figure, Finding, Readout, ScoreLimit, TaskMethod

_ACTIONS = {
    2: _("Lifting index over 1: some workers are at risk, so redesign the lift"),
    3: _("Lifting index over 3: nearly all workers are at risk, so redesign the lift"),
}


def _rate(work: ObservedWork) -> Finding:
    """A lift outside the equation's scope is no lighter than the same lift inside it, so it can only raise the risk."""
    lifts, indices = work.lifts, composite_indices(work.lifts)
    counting = [lift for lift in lifts if not work.conditions.dismissed[lift.origin.frame]]
    rated = [(lift, limit) for lift in counting if (limit := lift.governing)]
    worst = max(counting, key=lambda lift: (lift.sure_risk, not lift.marked, lift.as_if.index or 0), default=None)
    risk = worst.sure_risk if worst else 0
    assessed = risk > 0 or (len(rated) == len(counting) > 0 and all(limit.load is not None for _, limit in rated))
    index = max((limit.index for lift, limit in rated if limit.index is not None), default=None)
    rwl_kg = min((limit.rwl for lift, limit in rated), default=None)
    value = index if rwl_kg else None
    open_lifts = [lift for lift in counting if lift.highest_risk > lift.risk]
    return Finding(
        risk=risk if assessed else None,
        assessed=assessed,
        marked=bool(worst and worst.marked),
        meaning=_meaning(len(counting), len(counting) - len(rated), rwl_kg, index, risk),
        value=value,
        digits=1,
        span="" if value is None else _span(value, rated),
        highest_risk=max((lift.highest_risk for lift in open_lifts), default=0),
        needs=tuple(dict.fromkeys(column for lift in open_lifts for column in lift.unsaid)),
        frame=worst.worse_end.frame if worst and risk else None,
        doubts=tuple(
            Doubt(lift.worse_end.frame, lift.origin.time_s, lift.destination.time_s + 1e-3, lift.risk, "niosh")
            for lift in counting
            if lift.risk > lift.sure_risk
        ),
        brief=_("{count} lifts", count=len(lifts)) if len(lifts) > 1 else _("1 lift") if lifts else "",
        summary={"lifts": [_lift_values(lift) for lift in lifts], "composite_lifting_index": indices},
        ranked={"lifts": len(lifts), "lifting_index": index and round(index, 2)},
        figures=(
            Figure(_("Highest lifting index"), index, 1, label="NIOSH LI"),
            Figure(_("Lowest weight limit, kg"), rwl_kg, 1, more_is_better=True),
        ),
        details=indices,
    )


def _meaning(count: int, outside: int, rwl_kg: float | None, index: float | None, risk: int) -> str:
    if not count:
        return NO_LIFT
    parts = [_ACTIONS[risk]] if risk else []
    if rwl_kg == 0:
        parts = [_("Lifts: {count}; one has a limit of zero, so redesign it", count=count - outside)]
    elif rwl_kg is not None:
        parts.append(_("Lifts: {count}; lowest weight limit {rwl:.1f} kg", count=count - outside, rwl=rwl_kg))
    if rwl_kg and index is None:
        parts.append(_("The index needs the load"))
    if outside:
        parts.append(_("Lifts outside the equation's scope, and no lighter for it: {count}", count=outside))
    return joined(". ", parts)


def _span(index: float, rated: list[tuple[Lift, WeightLimit]]) -> str:
    highest = max(
        limit.load / lift.lowest_rwl_kg if lift.lowest_rwl_kg else math.inf
        for lift, limit in rated
        if limit.load is not None
    )
    return f"{index:.1f}–{highest:.1f}".replace("inf", "∞") if round(highest, 1) > round(index, 1) else f"{index:.1f}"


def _end_values(end: LiftEnd) -> dict[str, Any]:
    place = {name: value for name, value in vars(end).items() if name != "limit"}
    return place | {"rwl_kg": end.limit and end.limit.rwl, "lifting_index": end.limit and end.limit.index}


def _lift_values(lift: Lift) -> dict[str, Any]:
    facts = {
        name: getattr(lift, name) for name in ("d_m", "per_min", "paced", "duration", "out_of_scope", "marked", "hands")
    }
    ends = {"origin": _end_values(lift.origin), "destination": _end_values(lift.destination)}
    return ends | {"load_kg": lift.conditions.load_kg} | facts


def _readout(work: ObservedWork, frame: int) -> dict[str, Readout]:
    lift = next((lift for lift in work.lifts if lift.origin.frame <= frame <= lift.destination.frame), None)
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
    risk, value = limit_risk(limit), None if outside else limit.index
    meaning = _meaning(1, bool(outside), None if outside else limit.rwl, limit.index, risk)
    rated = bool(risk or not outside)
    return Finding(risk=risk if rated else None, assessed=rated, meaning=meaning, value=value, digits=1)


def _highest_index(work: ObservedWork) -> float:
    """Return the highest index of any lift, or of any task's lifts together."""
    composites = filter(None, composite_indices(work.lifts).values())
    return max([*(lift.comparable_index for lift in work.lifts), *composites, 0.0])


NIOSH = TaskMethod(
    key="niosh",
    name=_("NIOSH lifting"),
    rate=_rate,
    typed=_typed,
    columns=lambda work: {"lifting": work.lifting},
    readout=_readout,
    hazard="force",
    limit=ScoreLimit(lifts=1.0, label=_("lifting index"), digits=2, score=_highest_index),
)
