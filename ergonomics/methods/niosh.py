"""The lifts of a recording under the revised NIOSH equation, which is in ``lifts/``."""

import math
from typing import Any

from ...core.language import _
from ..lifts.equation import WeightLimit
from ..lifts.rating import Lift, LiftEnd, composite_indices
from ..work import ObservedWork
from .entry import Figure, Finding, Readout, TaskMethod

NO_LIFT = _("No lift was found")


def limit_risk(limit: WeightLimit | None) -> int:
    """NIOSH's bands are an index over 1 and over 3. A limit of zero means that the lift should be redesigned."""
    if limit is None or (limit.rwl > 0 and limit.index is None):
        return 0
    return 3 if limit.index is None or limit.index > 3 else 2 if limit.index > 1 else 0


def _rate(work: ObservedWork) -> Finding:
    lifts, indices = work.lifts, composite_indices(work.lifts)
    rated = [(lift, limit) for lift in lifts if (limit := lift.governing)]
    risk, measured = max(((limit_risk(limit), not lift.marked) for lift, limit in rated), default=(0, True))
    index = max((limit.index for lift, limit in rated if limit.index is not None), default=None)
    rwl_kg = min((limit.rwl for lift, limit in rated), default=None)
    value = index if rwl_kg else None
    return Finding(
        risk=risk,
        marked=not measured,
        meaning=_meaning(len(lifts), rwl_kg, index),
        value=value,
        digits=1,
        span="" if value is None else _span(value, rated),
        brief=_("{count} lifts", count=len(lifts)) if len(lifts) > 1 else _("1 lift") if lifts else "",
        summary={"lifts": [_lift_values(lift) for lift in lifts], "composite_lifting_index": indices},
        ranked={"lifts": len(lifts), "lifting_index": index and round(index, 2)},
        figures=(
            Figure(_("Highest lifting index"), index, 1, label="NIOSH LI"),
            Figure(_("Lowest weight limit, kg"), rwl_kg, 1, more_is_better=True),
        ),
        details=indices,
    )


def _meaning(count: int, rwl_kg: float | None, index: float | None) -> str:
    if rwl_kg is None:
        return _("Lifts: {count}, all outside the equation's scope", count=count) if count else NO_LIFT
    if rwl_kg == 0:
        return _("Lifts: {count}; one has a limit of zero, so redesign it", count=count)
    if index is None:
        return _("Lifts: {count}; lowest weight limit {rwl:.1f} kg; the index needs the load", count=count, rwl=rwl_kg)
    return _("Lifts: {count}; lowest weight limit {rwl:.1f} kg", count=count, rwl=rwl_kg)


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
    facts = {name: getattr(lift, name) for name in ("d_m", "per_min", "paced", "duration", "out_of_scope", "marked")}
    ends = {"origin": _end_values(lift.origin), "destination": _end_values(lift.destination)}
    return ends | {"load_kg": lift.conditions.load_kg} | facts


def _readout(work: ObservedWork, frame: int) -> dict[str, Readout]:
    lift = next((lift for lift in work.lifts if lift.origin.frame <= frame <= lift.destination.frame), None)
    if not (lift and (limit := lift.governing)):
        return {"NIOSH": [("–", "")]}
    return {"NIOSH": [(f"{limit.rwl:.1f}", "kg RWL"), *([] if limit.index is None else [(f"{limit.index:.2f}", "LI")])]}


NIOSH = TaskMethod(
    key="niosh", name=_("NIOSH lifting"), rate=_rate, columns=lambda work: {"lifting": work.lifting}, readout=_readout
)
