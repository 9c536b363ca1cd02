"""One cycle of a plan, acted."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ...core.arrays import Floats
from ...core.language import _
from ...core.solids import NO_SOLIDS
from ...core.things import Prop
from ...ergonomics.actions.parameters import CUTTING
from ...ergonomics.lifts.handling import CARRIED_M
from ...ergonomics.task.rows import TaskRow
from ...simulate.human import posture as p
from ...simulate.human.footsteps import smoothstep
from ...simulate.human.keys import TOLERANCE_M, Key, at_ease, eased
from ...simulate.human.moves import RATE_HZ, Acted, move, stay
from ...simulate.human.reading import spun
from ...simulate.plan import Plan, Step
from ..boxes import held_prop, load_thing
from .stations import Station, Stations, cannot, lies_in

_STAYS_S = {"lift": 0.3, "reach": 0.4}
"""The time to take hold or to let go, unless the plan gives one."""
_STROKES_PER_S, _STROKE_M, _WORK_STARTS_S = 0.8, np.array([0.025, 0.01, 0.06]), 0.5
_GIVEN = {"work": "hand_work", "hold": "hold", "reach": "reach"}
_EMPTY_S = 1.0


@dataclass(eq=False)
class _Lying:
    """A load that is not in the hands, from one station to another."""

    solid: Floats
    step: Step
    first: int
    last: int


@dataclass(eq=False)
class Cycle:
    """Times are in frames from its start. It ends as it starts, with the worker at ease."""

    parts: list[Acted] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    rows: list[TaskRow] = field(default_factory=list)
    """For its lifts, holds and hand work. Their times are in frames."""
    arrivals: list[tuple[Station, int]] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(len(part.rotvecs) for part in self.parts)


def cycle_of(plan: Plan, human: p.Human) -> Cycle:
    """Act a plan once, or raise an error that names the first step that cannot be done."""
    chosen, cycle = Stations(plan, human), Cycle()
    placed = [each for each in chosen.found if np.isfinite(each.key.posture).all()]
    first = placed[0].key if placed else at_ease(human, np.zeros(3), 0.0)
    start = first if first.off_feet else eased(first)
    stations = [each if each in placed else replace(each, key=start) for each in chosen.found]
    lying, key, spans = _lying(plan, stations), start, list[tuple[int, int, int]]()
    ends: list[int] = []
    cycle.parts.append(stay(start, 1 if stations else round(_EMPTY_S * RATE_HZ), chosen.solids))
    for at, station in enumerate([*stations, *(Station(each.number, start) for each in stations[-1:])]):
        step, set_off = plan.steps[station.number], len(cycle)
        over = begins = set_off
        solids = np.vstack([chosen.solids, *(each.solid for each in lying if each.first < at <= each.last)])
        if not _is_same(key, station.key):
            moved = move(key, station.key, solids, carries=station.carries)
            if moved.trouble:
                again = _("on the way back to the start, {reason}", reason=moved.trouble)
                raise cannot(station.number, step, moved.trouble if at < len(stations) else again)
            cycle.parts.append(moved.acted)
            half, steps = len(moved.acted.rotvecs) // 2, moved.stepping
            over, begins = (set_off + each for each in ((steps.start, steps.stop - 1) if steps.stop else (half, half)))
        ends.append(over)
        key, arrives = station.key, len(cycle) - 1
        if at < len(stations):
            cycle.arrivals.append((station, arrives))
            cycle.parts += _stay(station, step, solids)
            spans.append((begins, arrives, len(cycle) - 1))
    _name_work(plan, cycle, stations, [(*each, end) for each, end in zip(spans, ends[1:], strict=True)], lying)
    return cycle


def _is_same(one: Key, other: Key) -> bool:
    return bool(np.abs(one.posed.joints_m - other.posed.joints_m).max() < 0.005)


def _lying(plan: Plan, stations: list[Station]) -> list[_Lying]:
    """A new load is there from the start, and a delivered one stays, unless another needs its room."""
    found: list[_Lying] = []
    for at, station in enumerate(stations):
        if not station.key.demand["grips"].any():
            continue
        solid, step = station.key.demand["load"], plan.steps[station.number]
        there = [each for each in found if lies_in(solid, each.solid)]
        waiting = [each for each in there if each.last > at]
        for each in waiting:
            each.last = at - station.carries
        if station.carries:
            found.append(_Lying(solid, step, at, len(stations)))
        elif not any(np.allclose(each.solid[:6], solid[:6]) for each in waiting):
            found.append(_Lying(solid, step, max((each.last + 1 for each in there), default=-1), at))
    return found


def _stay(station: Station, step: Step, solids: Floats) -> list[Acted]:
    key, count = station.key, round((_STAYS_S.get(step.kind, 0) if step.seconds is None else step.seconds) * RATE_HZ)
    if step.kind != "work":
        acted = stay(key, max(count, 1), NO_SOLIDS)
        acted.loads[:] = np.nan
        return [acted]
    time_s = np.arange(1, max(count, 2) + 1) / RATE_HZ
    strokes = np.sin(2 * np.pi * _STROKES_PER_S * time_s) * smoothstep(
        np.minimum(time_s, time_s[::-1] - 1 / RATE_HZ) / _WORK_STARTS_S
    )
    # The right hand works, and the left steadies.
    sizes = np.where(key.demand["firm"].all(), (0.15, 1), 1)
    strokes_m = np.multiply.outer(np.outer(strokes, sizes), spun(_STROKE_M, key.posture[p.HEADING]))
    acted = stay(key, len(time_s), solids, key.demand["hands_m"] + strokes_m)
    if acted.misses_m.max() > TOLERANCE_M:
        raise cannot(station.number, step, _("there is no room for the hands to work"))
    return [acted]


def _name_work(
    plan: Plan, cycle: Cycle, stations: list[Station], spans: list[tuple[int, int, int, int]], lying: list[_Lying]
) -> None:
    """Add the rows and the props.

    ``spans`` has the frames at which each station's work begins, and the hands arrive, leave and are back.
    """
    loads = np.concatenate([part.loads for part in cycle.parts])
    for at, (station, (begins, arrives, leaves, ends)) in enumerate(zip(stations, spans, strict=True)):
        step = plan.steps[station.number]
        hands = step.hands if step.hands != "both" else None
        if station.carries:
            origin, (sets_off, _arrives, takes, has_risen) = stations[at - 1].key, spans[at - 1]
            loads[takes] = origin.demand["load"]
            cycle.props.append(
                held_prop(load_thing(loads[takes], step.load_kg, step.name), loads[takes : arrives + 1], takes)
            )
            cycle.rows.append(TaskRow(takes, arrives, "lift", load_kg=step.load_kg, hands=hands))
            if np.linalg.norm(origin.posture[:2] - station.key.posture[:2]) > CARRIED_M:
                kinds, edges = ["lift", "carry", "lower"], [sets_off, has_risen, begins, ends]
            else:
                kinds, edges = (
                    ["lower" if loads[arrives, 1] < loads[takes, 1] - CUTTING.level_m else "lift"],
                    [sets_off, ends],
                )
            cycle.rows += [
                TaskRow(*each, "action", action=kind) for kind, each in zip(kinds, pairwise(edges), strict=True)
            ]
        elif step.kind in _GIVEN:
            cycle.rows.append(TaskRow(begins, ends, "action", action=_GIVEN[step.kind]))
            cycle.rows += [TaskRow(arrives, leaves, load_kg=step.load_kg, held="always", hands=hands)] * bool(
                step.load_kg
            )
    for each in lying:
        start = 0 if each.first < 0 else spans[each.first][1] + stations[each.first].carries
        stop = spans[each.last][2] if each.last < len(spans) else len(loads)
        cycle.props.append(Prop(load_thing(each.solid, each.step.load_kg, each.step.name), start, stop))
    cycle.parts = [replace(Acted.joined(cycle.parts), loads=loads)]
