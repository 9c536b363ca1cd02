"""The stacks under a plan's places. Where places lie above one another, the stack grows and shrinks between them."""

import numpy as np

from ...core.language import _
from ...core.solids import overlaps_m, solids_of
from ...core.things import Thing
from ...simulate.plan import USUAL_LOAD_M, Place, Plan
from ..boxes import triple

LEAST_STACK_M = 0.03
_TOUCH_M, _TALL_M = 0.02, 3.0


class Stacks:
    """Visits are numbered along the places that the plan's actions name. Each includes the way there."""

    def __init__(self, plan: Plan) -> None:
        self._visits = [plan.place(name)[0] for step in plan.steps for name in (step.origin, step.place) if name]
        places = dict.fromkeys([*self._visits, *plan.places])
        self._heights_m = {place: _height_m(plan, place) for place in places}
        self._stacks = {place: _stack(plan, place, high_m) for place, high_m in self._heights_m.items() if high_m}
        columns = {place: solids_of([_stack(plan, place, _TALL_M)]) for place in places if self._stacks}
        self._sharing = {
            place: {
                other for other in columns if other.on == place.on and overlaps_m(own, columns[other])[0] > _TOUCH_M
            }
            for place, own in columns.items()
        }

    def is_open(self, place: Place, visit: int) -> bool:
        """Return whether a place is the top of its column during a visit. The column is ready for its next use."""
        count, sharing = len(self._visits), self._sharing.get(place, ())
        nearest = (self._visits[each % count] for each in (visit, visit - 1, *range(visit + 1, visit + count)) if count)
        user = next((each for each in nearest if each in sharing), place)
        return abs(self._heights_m[user] - self._heights_m[place]) < LEAST_STACK_M

    def during(self, visit: int) -> list[Thing]:
        """Return those that stand there during a visit."""
        return [*dict.fromkeys(stack for place, stack in self._stacks.items() if self.is_open(place, visit))]


def _height_m(plan: Plan, place: Place) -> float:
    """Return how high the stack under a place is; zero if it has none."""
    thing = plan.place(place.name)[1]
    height_m = (place.height_m or 0) - (thing.sides_m[1] if thing else 0)
    return 0.0 if height_m <= LEAST_STACK_M or (thing and (thing.mesh or thing.kind == "shelf")) else height_m


def _stack(plan: Plan, place: Place, height_m: float) -> Thing:
    """It is as wide as its loads. Along an axis on which the place is not given, it covers all of its support."""
    thing, at_m = plan.place(place.name)[1], (place.right_m, place.away_m)
    own = (step for step in plan.steps if place in (plan.place(name)[0] for name in (step.origin, step.place) if name))
    side_m = max((max((step.size_m or USUAL_LOAD_M)[::2]) for step in own), default=USUAL_LOAD_M[0])
    base_m, sides_m = np.array([at_m[0] or 0, 0.0, -(at_m[1] or 0)]), [side_m, side_m]
    if thing and not thing.mesh:
        base_m = thing.rotmat @ (base_m + np.array([0, thing.sides_m[1], 0])) + thing.place_m
        sides_m = [whole_m if each is None else side_m for each, whole_m in zip(at_m, thing.sides_m[::2], strict=True)]
    return Thing("box", triple(base_m), thing.turn_deg if thing else 0, (sides_m[0], height_m, sides_m[1]), _("Stack"))
