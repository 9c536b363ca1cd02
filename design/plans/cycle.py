"""One cycle of a plan, acted."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from ...core.arrays import Floats
from ...core.language import Text, _, joined
from ...core.solids import NO_SOLIDS
from ...core.things import Prop, Thing
from ...ergonomics.actions.parameters import CUTTING
from ...ergonomics.lifts.handling import CARRIED_M
from ...ergonomics.task.rows import TaskRow
from ...ergonomics.timing import stretches
from ...results.rescoring import is_light
from ...simulate.human import posture as p
from ...simulate.human.footsteps import smoothstep
from ...simulate.human.keys import TOLERANCE_M, Key, at_ease, eased, kept
from ...simulate.human.moves import RATE_HZ, Acted, move, stay
from ...simulate.human.reading import spot_of, spun
from ...simulate.human.solver import FIXED
from ...simulate.plan import LONGEST_CYCLE_S, Place, Plan, Step
from ..boxes import held_prop, load_thing
from .stacks import Stacks
from .stations import PlanError, Station, Stations, cannot, lies_in

_BACK_M = (0.0, 0.15, 0.3, 0.45)
_STAYS_S = {"lift": 0.3, "reach": 0.4}
"""The time to take hold or to let go, unless the plan gives one."""
_STROKES_PER_S, _STROKE_M, _WORK_STARTS_S = 0.8, np.array([0.025, 0.01, 0.06]), 0.5
_GIVEN = {"work": "hand_work", "hold": "hold", "reach": "reach"}
_EMPTY_S, _LATE_S = 1.0, 0.05
_HASTES, _TWISTS_M = (1.0, 1.1, 1.25), 0.9
"""Paces to try for a rate; and how far apart two stances may be, for one between them to serve. Chosen."""


@dataclass(eq=False)
class _Lying:
    """A load that is not in the hands, from one station to another."""

    solid: Floats
    step: Step
    place: Place
    first: int
    last: int


@dataclass(eq=False)
class Cycle:
    """Times are in frames from its start. It ends as it starts, with the worker at ease."""

    parts: list[Acted] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    rows: list[TaskRow] = field(default_factory=list)
    """For its lifts, holds and hand work. Their times are in frames."""
    notes: list[Text] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(len(part.rotvecs) for part in self.parts)


def cycle_in_time(plan: Plan, human: p.Human) -> Cycle:
    """Act a plan once, in the easiest way that keeps its rate."""
    takt_s, least_s = plan.takt_s or LONGEST_CYCLE_S, np.inf
    for cycle in _ever_quicker(plan, human):
        if (least_s := min(least_s, len(cycle) / RATE_HZ)) <= takt_s + _LATE_S:
            return cycle
    problem = _("Even in a hurry a cycle takes {cycle:.1f} s, and the plan allows {takt:.1f} s.")
    raise PlanError(joined(" ", (problem(cycle=least_s, takt=takt_s), _("Slow the rate, or shorten the distances."))))


def _ever_quicker(plan: Plan, human: p.Human) -> Iterator[Cycle]:
    """The worker first hurries, and then stops stepping between places that are near."""
    stepping = Stations(plan, human)
    yield from (_cycle_of(plan, human, stepping, haste) for haste in _HASTES)
    if planted := _spots_between(stepping.found):
        with suppress(PlanError):  # Both ends cannot be reached from there.
            twisting = Stations(plan, human, planted)
            for haste in _HASTES:
                cycle = _cycle_of(plan, human, twisting, haste)
                cycle.notes.append(_("To keep the rate, the worker twists during a lift, and does not step."))
                yield cycle


def _spots_between(stations: list[Station]) -> dict[int, Floats]:
    """Return the spot between the stances at the two ends of each lift for which they are near, by its number."""
    lifts = ((one, other) for one, other in pairwise(stations) if other.carries and not other.key.off_feet)
    spots_m = {other.number: [spot_of(each.key.posture) for each in (one, other)] for one, other in lifts}
    return {number: (a + b) / 2 for number, (a, b) in spots_m.items() if np.linalg.norm(a - b) < _TWISTS_M}


def _waiting(first: Key, chosen: Stations, lying: list[_Lying]) -> Key:
    """Return the worker at ease before the first work, clear of it and of the loads that the cycle leaves behind."""
    left = (each.solid for each in lying if each.last >= len(chosen.found))
    near, ease = np.vstack([chosen.solids(0), first.demand["load"], *left]), eased(first)
    for back_m in _BACK_M:
        spot_m = spot_of(ease.posture) - spun(np.array([0, 0, back_m]), ease.posture[p.HEADING])
        further = ease.standing_at(spot_m, ease.posture[p.HEADING])
        if not (choice := kept(further, near, FIXED, further.posture)).trouble:
            return choice.key
    return kept(ease, near, FIXED, ease.posture).key


def _cycle_of(plan: Plan, human: p.Human, chosen: Stations, haste: float = 1.0) -> Cycle:
    """Raise an error that names the first step that cannot be done."""
    hurry = _("To keep the rate, the worker moves {percent:.0f}% faster than people usually do.")
    cycle = Cycle(notes=[hurry(percent=100 * (haste - 1))] * (haste > 1))
    placed = [each for each in chosen.found if np.isfinite(each.key.posture).all()]
    first = placed[0].key if placed else at_ease(human, np.zeros(3), 0.0)
    start = first if first.off_feet else _waiting(first, chosen, _lying(plan, chosen.found))
    stations = [each if each in placed else replace(each, key=start) for each in chosen.found]
    lying, key, spans = _lying(plan, stations), start, list[tuple[int, int, int]]()
    ends: list[int] = []
    cycle.parts.append(stay(start, 1 if stations else round(_EMPTY_S * RATE_HZ), NO_SOLIDS))
    for at, station in enumerate([*stations, *(Station(each.number, start) for each in stations[-1:])]):
        step, set_off = plan.steps[station.number], len(cycle)
        over = begins = set_off
        there = (each for each in lying if each.first < at <= each.last)
        loads = (each.solid for each in there if chosen.stacks.is_open(each.place, station.visit))
        solids = np.vstack([chosen.solids(station.visit), *loads])
        if not _is_same(key, station.key):
            moved = move(key, station.key, solids, carries=station.carries, haste=haste)
            if moved.trouble:
                again = _("on the way back to the start, {reason}", reason=moved.trouble)
                raise cannot(station.number, step, moved.trouble if at < len(stations) else again)
            cycle.parts.append(moved.acted)
            half, steps = len(moved.acted.rotvecs) // 2, moved.stepping
            over, begins = (set_off + each for each in ((steps.start, steps.stop - 1) if steps.stop else (half, half)))
        ends.append(over)
        key, arrives = station.key, len(cycle) - 1
        if at < len(stations):
            cycle.parts += _stay(station, step, solids)
            spans.append((begins, arrives, len(cycle) - 1))
    _name_work(plan, cycle, stations, [(*each, end) for each, end in zip(spans, ends[1:], strict=True)])
    _add_props(cycle, chosen.stacks, stations, spans, lying)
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
        place = plan.place(station.place)[0]
        there = [each for each in found if lies_in(solid, each.solid)]
        waiting = [each for each in there if each.last > at]
        for each in waiting:
            each.last = at - station.carries
        if station.carries:
            found.append(_Lying(solid, step, place, at, len(stations)))
        elif not any(np.allclose(each.solid[:6], solid[:6]) for each in waiting):
            found.append(_Lying(solid, step, place, max((each.last + 1 for each in there), default=-1), at))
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


def _name_work(plan: Plan, cycle: Cycle, stations: list[Station], spans: list[tuple[int, int, int, int]]) -> None:
    """Add the rows, and the loads that are in the hands.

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
            light = is_light(row := TaskRow(takes, arrives, "lift", load_kg=step.load_kg, hands=hands))
            cycle.rows.append(replace(row, confirmed=False) if light else row)
            if light:  # Its ends are reaches, as they are in a recording.
                continue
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
        elif step.kind in ("wait", "sit") and leaves > arrives + 1:
            cycle.rows.append(TaskRow(arrives, leaves, "action", action="rest"))
    cycle.parts = [replace(Acted.joined(cycle.parts), loads=loads)]


def _add_props(
    cycle: Cycle, stacks: Stacks, stations: list[Station], spans: list[tuple[int, int, int]], lying: list[_Lying]
) -> None:
    """Add the stacks, and the loads that are not in the hands."""
    leaves = [0, *(each[2] for each in spans), len(cycle)]
    visits, frames = [*(each.visit for each in stations), 0], np.arange(len(cycle))

    def shown(thing: Thing, during: list[bool], start: int = 0, stop: int = len(cycle)) -> list[Prop]:
        there = np.repeat(during, np.diff(leaves)) & (frames >= start) & (frames < stop)
        return [Prop(thing, *each) for each in stretches(there).tolist()]

    standing = [stacks.during(visit) for visit in visits]
    for stack in dict.fromkeys(each for some in standing for each in some):
        cycle.props += shown(stack, [stack in each for each in standing])
    for each in lying:
        start = 0 if each.first < 0 else spans[each.first][1] + stations[each.first].carries
        stop = spans[each.last][2] if each.last < len(spans) else len(cycle)
        load = load_thing(each.solid, each.step.load_kg, each.step.name)
        cycle.props += shown(load, [stacks.is_open(each.place, visit) for visit in visits], start, stop)
