"""Where each action of a plan is done from: the side of its support, the stance and the key posture."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...body.aiming import unit
from ...body.contact import UP
from ...core.arrays import Bools, Floats
from ...core.errors import InputError
from ...core.language import Text, _
from ...core.solids import CENTRE, HALF, NO_SOLIDS, overlaps_m, solids_of, top_under
from ...core.things import Thing, Triple
from ...simulate.human import posture as p
from ...simulate.human.keys import (
    HIGH_M,
    Choice,
    Key,
    at_ease,
    chosen,
    eased,
    first_that_works,
    grips_m,
    locked,
    seated,
    work_at,
)
from ...simulate.human.reading import spot_of, spun, yaw_of
from ...simulate.human.route import walk_length_m
from ...simulate.human.solver import FIXED
from ...simulate.plan import USUAL_LOAD_M, Place, Plan, Step
from ..boxes import box_on, yaw_of_solid
from .stacks import LEAST_STACK_M, Stacks

_HANDS = {"both": (True, True), "left": (True, False), "right": (False, True)}
_SQUATS = {"squat": 1, "stoop": -1, None: 0}
_EDGE_M, _WORK_IN_M, _WORK_ABOVE_M, _APART_M = 0.02, 0.15, 0.09, 0.14
"""A load stands this far in from an edge, and hand work the second. Hands work this far above it, and to each side."""
_BEST_BOARD_M, _HIGHEST_TOP_M = 0.85, 1.6
_COST_PER_M, _STEP_COST = 0.3, 0.35
"""What a metre's walk is worth in effort, and what it is worth not to step at all. Chosen."""
_SEAT_M, _DESK_M = 0.1, 0.42
"""From a seat up to the hip joints, for a size of 1; and from them to where idle hands lie on a desk."""
_WAITS_M, _STEP_M, _BEHIND_M = 0.45, 0.7, 0.15


class PlanError(InputError):
    """A plan that cannot be done."""


def cannot(number: int, step: Step, reason: Text | Exception) -> PlanError:
    """Return the error that names a step and why it cannot be done."""
    reason = reason.args[0] if isinstance(reason, Exception) else _("{reason}.", reason=reason)
    return PlanError(
        _("Action {number} ({step}) cannot be done: {reason}", number=number + 1, step=step.label, reason=reason)
    )


@dataclass(frozen=True, eq=False)
class Station:
    """One key posture of a plan. A lift has two."""

    number: int
    """Of its step."""
    key: Key
    visit: int = 0
    """As ``Stacks`` counts them."""
    place: str = ""
    point_m: Floats | None = None
    """(3,) where on its support it is done."""
    carries: bool = False
    """Whether the load comes along from the station before."""


def _world_m(thing: Thing | None, local_m: Floats) -> Floats:
    return np.asarray(local_m @ thing.rotmat.T + thing.place_m) if thing else local_m


def point_of(plan: Plan, name: str) -> Floats:
    """Return about where a place is, as a (3,) point."""
    place, thing = plan.place(name)
    top_m = place.height_m if place.height_m is not None else thing.sides_m[1] if thing else 0.0
    top_m = _board_m(place, thing) if thing and thing.kind == "shelf" else top_m
    return _world_m(thing, np.array([place.right_m or 0, top_m, -(place.away_m or 0)]))


def _board_m(place: Place, shelf: Thing) -> float:
    """Return the height over a shelf's base of the board that a place is on."""
    wanted_m = _BEST_BOARD_M - shelf.place_m[1] if place.height_m is None else place.height_m
    return min(shelf.tops_m, key=lambda top_m: abs(top_m - wanted_m))


class Stations:
    """Chooses them in the plan's order, since each depends on where the worker comes from."""

    def __init__(self, plan: Plan, human: p.Human, planted: Mapping[int, Floats] | None = None) -> None:
        """``planted`` has for some lifts, by their numbers, a (3,) spot from which both ends are to be done."""
        self._plan, self._human, self._planted = plan, human, dict(planted or {})
        self.found: list[Station] = []
        self._seat: Key | None = None
        self._lying: dict[Place, Floats] = {}
        """The solid of the load that an earlier lift has left at each place."""
        self._route_m = []
        for number, step in enumerate(plan.steps):
            try:
                self._planted |= {number: point_of(plan, step.stance) * (1, 0, 1)} if step.stance else {}
                self._route_m += [point_of(plan, name) * (1, 0, 1) for name in (step.origin, step.place) if name]
            except InputError as error:
                raise cannot(number, step, error) from None
        self.stacks = Stacks(plan)
        # The first round knows only where the supports are. The second knows where the worker stands at each.
        for knows_stances in (False, True)[: 1 + (len(self._route_m) > 1)]:
            self._knows_stances = knows_stances
            self.found, self._lying, self._seat, self._visited = [], {}, None, 0
            for number, step in enumerate(plan.steps):
                self._add(number, step)
            self._route_m = [spot_of(each.key.posture) for each in self.found if each.place]

    def solids(self, visit: int) -> Floats:
        """Return what stands in the way during a visit, without the loads."""
        return solids_of([*self._plan.things, *self.stacks.during(visit)])

    def _add(self, number: int, step: Step) -> None:
        if step.kind in ("walk", "get_up", "sit"):
            self._seat = None
        if step.kind == "sit":
            self._sit(number, step)
        elif step.place:
            for name in filter(None, (step.origin, step.place)):
                self._work(number, step, name, carries=bool(step.origin) and self._has_begun(number))
        elif self.found:
            last = self.found[-1].key
            standing = at_ease(self._human, spot_of(last.posture), last.posture[p.HEADING])
            self.found.append(
                Station(number, self._seat or (standing if last.off_feet else eased(last)), self._visited - 1)
            )
        else:
            self.found.append(Station(number, at_ease(self._human, np.full(3, np.nan), 0.0)))

    def _has_begun(self, number: int) -> bool:
        return bool(self.found) and self.found[-1].number == number

    def _sit(self, number: int, step: Step) -> None:
        place, chair = self._plan.place(step.place)
        if chair is None or chair.kind != "chair":
            raise cannot(number, step, _("{name} is not a chair", name=place.name))
        hips_m = _world_m(chair, np.array([0, chair.sides_m[1] + _SEAT_M * self._human.size, 0.0]))
        asked = seated(at_ease(self._human, hips_m, 0.0), hips_m, math.radians(chair.turn_deg))
        asked, desk_m = (
            eased(asked),
            hips_m + spun(np.array([(_APART_M, 0, _DESK_M), (-_APART_M, 0, _DESK_M)]), asked.posture[p.HEADING]),
        )
        if (top_m := top_under(self.solids(self._visited), desk_m.mean(0), 0.3, hips_m[1] + _DESK_M)) > hips_m[1]:
            asked = asked.asking(hands_m=desk_m * (1, 0, 1) + UP * (top_m + _WORK_ABOVE_M))
        choice = chosen(asked, self.solids(self._visited))
        if choice.trouble:
            raise cannot(number, step, choice.trouble)
        self._seat, self._visited = choice.key, self._visited + 1
        self.found.append(Station(number, choice.key, self._visited - 1, place.name, hips_m))

    def _work(self, number: int, step: Step, name: str, *, carries: bool) -> None:
        place, thing = self._plan.place(name)
        lying = self._lying.pop(place, None) if step.kind == "lift" else self._lying.get(place)
        self._lying = {at: load for at, load in self._lying.items() if self.stacks.is_open(at, self._visited)}
        fixed, route_m, stance = self.solids(self._visited), self._route_m, self._stance(number, step)
        solids = np.vstack([fixed, *self._lying.values()])
        last = self.found[-1].key if self.found and np.isfinite(self.found[-1].key.posture).all() else None
        before_m = spot_of(last.posture) if last else route_m[self._visited - 1]
        after_m, self._visited = route_m[(self._visited + 1) % len(route_m)], self._visited + 1
        size_m = 2 * last.demand["load"][HALF] if carries and last else step.size_m or USUAL_LOAD_M
        tried = []
        try:
            sides = [*self._sides(place, thing, step, size_m, None if carries else lying, (before_m + after_m) / 2)]
        except InputError as error:
            raise cannot(number, step, error) from None
        for point_m, heading, load in sides:
            asked = [locked(each, place.locks, point_m) for each in self._asked(step, point_m, heading, load)]
            for choice, saved in self._choices(asked, last, solids, stance):
                spot_m, known = (
                    spot_of(choice.key.posture),
                    (last is not None or self._knows_stances, self._knows_stances),
                )
                walk_m = sum(
                    walk_length_m(spot_m, other_m, fixed if sure and not choice.trouble else NO_SOLIDS)
                    for other_m, sure in zip((before_m, after_m), known, strict=True)
                )
                tried.append((bool(choice.trouble), choice.cost + _COST_PER_M * walk_m - saved, choice, point_m))
        _failed, _cost, choice, point_m = min(tried, key=lambda each: each[:2])
        if choice.trouble:
            raise cannot(number, step, _("at {name}, {reason}", name=place.name, reason=choice.trouble))
        if carries:
            self._lying[place] = choice.key.demand["load"]
        self.found.append(Station(number, choice.key, self._visited - 1, place.name, point_m, carries))

    def _stance(self, number: int, step: Step) -> Key | None:
        """Return the seat; or for a lift from one spot, someone who stands there and faces between its ends."""
        if self._seat or (spot_m := self._planted.get(number)) is None:
            return self._seat
        ways = (unit((point_of(self._plan, name) - spot_m) * (1, 0, 1)) for name in (step.origin, step.place))
        return at_ease(self._human, spot_m, float(yaw_of(np.add(*ways))))

    def _choices(
        self, holds: list[Key], last: Key | None, solids: Floats, stance: Key | None
    ) -> Iterator[tuple[Choice, float]]:
        """Yield each way to do some work with one of some holds, and what that way saves."""
        if stance:
            choice = first_that_works(chosen(_from(stance, each), solids, FIXED) for each in holds)
            behind = _is_behind(stance, holds[0].demand["gaze_m"])
            yield replace(choice, trouble=_("it is behind the worker")) if behind else choice, 0.0
            return
        yield (best := first_that_works(chosen(each, solids) for each in holds)), 0.0
        near = last and np.linalg.norm(spot_of(last.posture) - spot_of(best.key.posture)) < _STEP_M
        if last and near and not last.off_feet and not best.key.demand["locks"].any():
            staying = replace(best.key, posture=holds[0].posture).standing_at(
                spot_of(last.posture), last.posture[p.HEADING]
            )
            yield chosen(staying.asking(feet=eased(last).demand["feet"]), solids, FIXED), _STEP_COST

    def _asked(self, step: Step, point_m: Floats, heading: float, load: Floats | None) -> list[Key]:
        human, one = self._human, step.kind == "reach"
        hands: Bools = np.array(_HANDS[step.hands or ("right" if one else "both")])
        if step.kind == "walk":
            keys = [
                at_ease(human, point_m - spun(np.array([0, 0, _WAITS_M]), heading), heading).asking(
                    balanced=1, effort=1
                )
            ]
        elif load is not None:
            holds_m = grips_m(load, hands, near_m=np.inf if point_m[1] > HIGH_M else None)
            keys = [work_at(human, each, hands, heading, load, step.load_kg or 0) for each in holds_m]
        else:
            hands_m = point_m + spun(np.outer((1, -1), (_APART_M * hands.all(), 0, 0)), heading)
            hands_m[:, 1] = step.hand_height_m or point_m[1] + _WORK_ABOVE_M
            key = work_at(human, hands_m, hands, heading)
            keys = [
                key.asking(load_kg=hands * (step.load_kg or 0) / hands.sum(), looks=key.demand["looks"] if one else 1)
            ]
        return [key.asking(squats=_SQUATS[step.manner]) for key in keys]

    def _sides(
        self,
        place: Place,
        thing: Thing | None,
        step: Step,
        size_m: Floats | Triple,
        lying: Floats | None,
        from_m: Floats,
    ) -> Iterator[tuple[Floats, float, Floats | None]]:
        """Yield the point, the heading and the load for each side that a place can be worked at from."""
        lifts = step.kind == "lift"
        if lying is not None:  # The load is where an earlier lift left it. Work is done on top of it.
            point_m, yaw = lying[CENTRE] + UP * lying[4] * (-1 if lifts else 1), float(yaw_of_solid(lying))
            yield from (
                (point_m, each, box_on(point_m, 2 * lying[HALF], each) if lifts else None)
                for each in (yaw, yaw + np.pi)
            )
            return
        turn = math.radians(thing.turn_deg) if thing else float(yaw_of(point_of(self._plan, place.name) - from_m))
        for quarter in range(4):
            local_m = np.array([place.right_m or 0, 0.0, -(place.away_m or 0)])
            if thing and not thing.mesh and step.kind != "walk":
                axis, half_m = (2, 0)[quarter % 2], np.array(thing.sides_m) / 2
                if np.any(np.abs(local_m) > half_m):
                    raise InputError(_("{name} lies beyond the edge of {thing}.", name=place.name, thing=thing.label))
                if thing.kind in ("shelf", "conveyor") and half_m[axis] > half_m[2 - axis]:
                    continue
                if (place.away_m, place.right_m)[quarter % 2] is None:
                    in_m = size_m[2] / 2 + _EDGE_M if lifts else _WORK_IN_M
                    local_m[axis] = max(half_m[axis] - in_m, 0) * (-1 if quarter < 2 else 1)
            point_m, heading = _world_m(thing, local_m), turn + quarter * np.pi / 2
            point_m[1] = self._top_m(place, thing, point_m)
            yield point_m, heading, box_on(point_m, size_m, heading) if lifts else None

    def _top_m(self, place: Place, thing: Thing | None, point_m: Floats) -> float:
        if thing is None:
            return place.height_m or 0.0
        base_m = thing.place_m[1]
        if thing.mesh:
            if place.right_m is None or place.away_m is None:
                raise InputError(_("Say where on {thing} it is, with a row whose kind is place.", thing=thing.label))
            below_m = base_m + (_HIGHEST_TOP_M if place.height_m is None else place.height_m + LEAST_STACK_M)
            return top_under(solids_of([thing]), point_m, 0.05, below_m)
        if thing.kind == "shelf":
            return base_m + _board_m(place, thing)
        stacked = (place.height_m or 0) > thing.sides_m[1] + LEAST_STACK_M
        return base_m + (place.height_m or 0 if stacked else thing.sides_m[1])


def _from(stance: Key, key: Key) -> Key:
    """Return a demand for someone who stays on their seat or their spot. An idle hand stays where it is."""
    kept = {name: stance.demand[name] for name in ("feet", "seat", "nearest")}
    hands_m = np.where(key.demand["firm"][:, None] > 0, key.demand["hands_m"], stance.demand["hands_m"])
    guided = np.maximum(key.demand["guided"], stance.demand["guided"])
    moved = replace(key, posture=stance.posture)
    return moved.asking(**kept, hands_m=hands_m, guided=guided, balanced=not stance.off_feet)


def _is_behind(stance: Key, point_m: Floats) -> bool:
    hips_m = stance.posed.joints_m[0, 0]
    return bool(spun(point_m - hips_m, -stance.posture[p.HEADING])[2] < -_BEHIND_M)


def lies_in(box: Floats, others: Floats) -> bool:
    """Return whether a solid is inside any of (n, 8) others."""
    return bool(overlaps_m(box[None], others.reshape(-1, 8))[0] > 0.005)
