"""Changing a plan by pointing: a place where the designer clicks, and a lock where they drag a hand or a foot."""

from dataclasses import replace
from itertools import count
from string import ascii_uppercase

import numpy as np

from ...body.model import ShapedBody
from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.formats.tables import name_key
from ...core.language import _
from ...core.things import Thing
from ...ergonomics.change import Lock
from ...simulate.human.posture import human_of
from ...simulate.plan import USUAL_LOAD_M, Place, Plan
from ..boxes import triple
from .stations import Stations, point_of

_SAME_M = 0.15
"""A click this near to a place means that place."""


def with_place(plan: Plan, thing: Thing | None, point_m: Floats, label: str) -> tuple[Plan, str]:
    """Return a plan that has a place at a (3,) point of a thing or of the floor, and that place's name.

    A thing with no name is named after ``label``. A load that is put there will not hang over an edge.
    """
    taken = {*map(name_key, plan.names)}
    if thing and not thing.name:
        named = replace(
            thing, name=next(name for number in count(1) if name_key(name := f"{label} {number}") not in taken)
        )
        plan, thing = replace(plan, things=tuple(named if each is thing else each for each in plan.things)), named
    if thing and thing.kind == "chair":
        return plan, thing.name
    local_m = (point_m - thing.place_m) @ thing.rotmat if thing else point_m
    if thing and not thing.mesh:
        within_m = np.maximum((np.array(thing.sides_m) - USUAL_LOAD_M) / 2 - 0.02, 0)
        local_m[::2] = local_m[::2].clip(-within_m[::2], within_m[::2])
    right_m, height_m, behind_m = np.round(local_m, 2).tolist()
    letters = (letter + str(round_ or "") for round_ in count() for letter in ascii_uppercase)
    place = Place(
        next(each for each in letters if name_key(each) not in taken),
        thing.name if thing else "",
        right_m,
        0.0 - behind_m,
    )
    place = replace(place, height_m=height_m) if thing and (thing.mesh or thing.kind == "shelf") else place
    added = replace(plan, places=(*plan.places, place))
    same = (
        each
        for each in plan.places
        if each.on == place.on and np.linalg.norm(point_of(added, each.name) - point_of(added, place.name)) < _SAME_M
    )
    return (plan, old.name) if (old := next(same, None)) else (added, place.name)


def without_step(plan: Plan, number: int) -> Plan:
    """Return a plan without one step, and without the places that only it used."""
    gone, steps = plan.steps[number], (*plan.steps[:number], *plan.steps[number + 1 :])
    unused = {gone.origin, gone.place} - {name for step in steps for name in (step.origin, step.place, step.stance)}
    return replace(plan, steps=steps, places=tuple(each for each in plan.places if each.name not in unused))


def with_lock(plan: Plan, body: ShapedBody, joints_m: Floats, limb: str, at_m: Floats) -> Plan:
    """Return a plan with a limb locked at a (3,) point, at the place whose posture is most like (24, 3) joints."""
    stations = [
        each
        for each in Stations(plan, human_of(body)).found
        if each.point_m is not None and each.key.demand["firm"].any()
    ]
    if not stations:
        raise InputError(_("The hands do no work here, so there is nothing to lock."))
    station = min(stations, key=lambda each: float(np.linalg.norm(each.key.posed.joints_m[0] - joints_m)))
    place, lock = plan.place(station.place)[0], Lock(limb, triple(at_m - np.asarray(station.point_m)))
    place = replace(place, locks=(*(each for each in place.locks if each.limb != limb), lock))
    return replace(plan, places=(*(each for each in plan.places if each.name != place.name), place))
