"""Where a change puts each place of the recorded work, and the feet that go with it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.contact import UP
from ...core.arrays import Bools, Floats
from ...core.solids import CENTRE, HALF, solids_of, top_under
from ...core.things import Thing, Things
from ...ergonomics.change import WhatIf
from ...simulate.human.keys import BELLY_M, HANDLE_M
from ...simulate.human.reading import spun, wrapped
from ..boxes import box_on, triple, yaw_of_solid
from .visits import DESTINATION, FEET, KNEES, ORIGIN, Visit, towards_feet

NOTHING_M = 0.005
"""A place that moves by less has not moved."""
_SAME_M, _SAME_HEIGHT_M = 0.3, 0.12
"""Places that are this near, along the floor and in height, are on one support."""
_ON_IT_M, _OVER_IT_M = 0.12, 0.25
"""A load is on a thing whose top is within the first of its bottom. Hands work on one within the second beneath."""
LOWEST_GRIP_M, _LOWEST_STAND_M, _NEAREST_HANDS_M = 0.07, 0.04, 0.3
LOW_M, _KNEES_TAKE_M = 0.55, 0.15
"""Work below the first is held this much further off by the knees. When it is raised, the feet may come nearer."""
_UNLIKE_M, _M_PER_RADIAN = 0.3, 0.6
"""Work that has moved by this much, for the body's size, keeps a third of the manner. A turn counts as a move."""
_KNEELS_BELOW_M, _GETS_UP_M = (0.65, 0.25), 0.15
"""Someone who knelt gets up for work that rises by the last, to above the first; or for a load, above the second."""
_BOARD_CLEAR_M = 0.12, 0.1
"""Beneath a shelf's board that is moved, and above its load."""


@dataclass(eq=False)
class Support:
    """What some visits are done on."""

    visits: list[int]
    top_m: float
    thing: int | None = None
    """Its index in the scene. None is the floor, or something that the camera did not record."""


def grouped(
    visits: Sequence[Visit], among: Sequence[int], within_m: tuple[float, float] = (_SAME_M, _SAME_HEIGHT_M)
) -> list[list[int]]:
    """Return some visits' indices, grouped by place."""
    groups: list[list[int]] = []
    firsts_m = np.empty((len(among), 4))
    for at in among:
        x, _y, z = visits[at].centre_m
        firsts_m[len(groups)] = own_m = x, z, visits[at].bottom_m, 9 * (visits[at].load is None)
        apart_m = np.abs(firsts_m[: len(groups)] - own_m)
        same = np.flatnonzero((np.hypot(*apart_m[:, :2].T) < within_m[0]) & (apart_m[:, 2:].sum(1) < within_m[1]))
        if len(same):
            groups[same[0]].append(at)
        else:
            groups.append([at])
    return groups


def supports_of(visits: Sequence[Visit], among: Sequence[int], scene: Things) -> list[Support]:
    """Return what some visits were done on."""
    found = []
    for group in grouped(visits, among):
        visit, top_m = visits[group[0]], float(np.median([visits[at].bottom_m for at in group]))
        under_m = _ON_IT_M if visit.load is not None else _OVER_IT_M
        tops_m = [top_under(solids_of([thing]), visit.centre_m, 0.1, top_m + min(under_m, 0.1)) for thing in scene]
        if max(tops_m, default=0) > max(top_m - under_m, _LOWEST_STAND_M):
            found.append(Support(group, max(tops_m), int(np.argmax(tops_m))))
        else:
            found.append(Support(group, top_m * (top_m > _ON_IT_M / 2)))
    return found


def on_top(visit: Visit, top_m: float) -> Visit:
    """Return a visit whose load rests at a height. Its hands keep theirs, as far as they can still hold it."""
    if visit.load is None:
        return visit
    load, hands_m, height_m = visit.load.copy(), visit.hands_m.copy(), 2 * visit.load[4]
    grips_m = (LOWEST_GRIP_M, height_m + 0.03) if visit.hands.all() else (height_m + HANDLE_M - 0.03, np.inf)
    load[1], hands_m[:, 1] = top_m + load[4], top_m + np.clip(visit.centre_m[1] - top_m, *grips_m)
    return replace(visit, load=load, hands_m=hands_m)


def changed_places(
    visits: list[Visit], supports: list[Support], scene: Things, change: WhatIf, chosen: Bools
) -> tuple[list[Visit], Things]:
    """Return the visits and the scene after a change to the ``chosen`` visits. The supports take their new heights."""
    moved, things, lifts = (
        list(visits),
        list(scene),
        any(each.role for each, its in zip(visits, chosen, strict=True) if its),
    )
    tops_m: dict[int, float] = {}
    for support in supports:
        own = [visits[at] for at in support.visits]
        applies = chosen[support.visits[0]] and bool(own[0].role) == lifts
        height_m = _height_m(own, change) if applies else None
        rise_m = (change.raise_m or 0) * chosen[support.visits[0]]
        rise_m = rise_m if height_m is None else height_m - float(np.median([each.centre_m[1] for each in own]))
        was_m, top_m = support.top_m, support.top_m + rise_m
        support.top_m = top_m * (top_m > _LOWEST_STAND_M)
        if (
            support.thing is not None and height_m is not None
        ):  # All that a height moves on one thing comes to one level.
            support.top_m = tops_m.setdefault(support.thing, support.top_m)
        for at, visit in zip(support.visits, own, strict=True):
            wanted_m = max(visit.centre_m[1] + rise_m if height_m is None else height_m, LOWEST_GRIP_M)
            visit = visit.shifted(UP * (wanted_m - visit.centre_m[1]) * (abs(rise_m) > NOTHING_M))
            thing = None if support.thing is None else scene[support.thing]
            moved[at] = (
                _turned(_closer(visit, change.closer_m or 0, thing, was_m), change.turn_deg) if applies else visit
            )
        if support.thing is not None and abs(support.top_m - was_m) > NOTHING_M:
            room_m = max(0.3 if each.load is None else 2 * each.load[4] for each in own)
            of_boards = scene[support.thing].kind == "shelf"
            things[support.thing] = _with_top(
                (things if of_boards else scene)[support.thing], was_m, support.top_m, room_m
            )
    return moved, tuple(things)


def _height_m(visits: list[Visit], change: WhatIf) -> float | None:
    """Where lifts both start and end, the first of them says which height holds."""
    heights_m = {"": change.work_height_m, ORIGIN: change.work_height_m, DESTINATION: change.destination_height_m}
    return next((height_m for each in visits if (height_m := heights_m[each.role]) is not None), None)


def nearest_m(visit: Visit) -> float:
    """Return the least distance from the ankles that some work can be at."""
    return _NEAREST_HANDS_M if visit.load is None else BELLY_M + float(visit.load[5])


def _closer(visit: Visit, closer_m: float, thing: Thing | None, top_m: float) -> Visit:
    """Work on a thing comes as far as its edge, and the feet do the rest."""
    closer_m, way = min(closer_m, max(visit.reach_m - nearest_m(visit), 0)), towards_feet(visit)
    slides_m = closer_m
    if thing and closer_m > 0:
        solids, front_m = solids_of([thing]), 0.05 if visit.load is None else 0.7 * visit.load[5]
        steps_m = np.linspace(closer_m, 0, 12)
        held = (
            top_under(solids, visit.centre_m + way * (each + front_m), 0.01, top_m + 0.01) > top_m - 0.02
            for each in steps_m
        )
        slides_m = next((float(each) for each, fits in zip(steps_m, held, strict=True) if fits), 0.0)
    return replace(visit.shifted(way * slides_m), spot_m=visit.spot_m - way * (closer_m - slides_m))


def _turned(visit: Visit, turn_deg: float | None) -> Visit:
    """The feet step round towards the load."""
    if turn_deg is None or not visit.role:
        return visit
    aside, most = float(wrapped(visit.bearing - visit.heading)), math.radians(turn_deg)
    return replace(visit, heading=visit.heading + aside - float(np.clip(aside, -most, most)))


def _with_top(thing: Thing, was_m: float, top_m: float, room_m: float) -> Thing:
    """Return a thing whose top, or one of whose boards, is at another height. A mesh stays as it is."""
    (width_m, height_m, depth_m), (x, base_m, z), rise_m = thing.sides_m, thing.place_m, top_m - was_m
    if thing.mesh:
        return thing
    if thing.kind == "shelf":
        own_m, (below_m, above_m) = top_m - base_m, _BOARD_CLEAR_M
        others_m = (each for each in thing.tops_m if abs(base_m + each - was_m) > 0.01)
        boards_m = (own_m, *(each for each in others_m if not -below_m < each - own_m < room_m + above_m))
        return replace(thing, size_m=(width_m, max(height_m, own_m), depth_m), boards_m=boards_m)
    if thing.kind in ("pallet", "box") and base_m + rise_m >= 0:
        return replace(thing, place_m=(x, base_m + rise_m, z))
    return replace(thing, size_m=(width_m, max(height_m + rise_m, 0.02), depth_m))


def following(visit: Visit, was: Thing, now: Thing) -> Visit:
    """Return a visit to a thing that has been moved, turned or resized. The load, the hands and the feet go along."""
    turn, tops_m = math.radians(now.turn_deg - was.turn_deg), np.add(was.tops_m, was.place_m[1])
    board = int(np.abs(tops_m - visit.bottom_m).argmin())
    rise_m = now.place_m[1] + now.tops_m[min(board, len(now.tops_m) - 1)] - tops_m[board]
    local_m = (visit.centre_m - was.place_m) @ was.rotmat
    # The work keeps its distance from the nearest edges.
    slide_m = (
        np.sign(local_m)
        * np.maximum(np.subtract(now.sides_m, was.sides_m) / 2, -np.abs(local_m))
        * (np.abs(local_m) > 0.05)
    )

    def moved_m(points_m: Floats) -> Floats:
        return np.asarray(
            spun(points_m - was.place_m, turn)
            + ((now.rotmat @ slide_m + now.place_m) * (1, 0, 1) + UP * was.place_m[1])
        )

    load = visit.load
    if load is not None:
        load = box_on(moved_m(load[CENTRE]) + UP * (rise_m - load[4]), 2 * load[HALF], float(yaw_of_solid(load)) + turn)
    return replace(
        visit,
        hands_m=moved_m(visit.hands_m) + UP * rise_m,
        load=load,
        spot_m=moved_m(visit.spot_m),
        heading=visit.heading + turn,
    )


def likeness_of(was: Visit, now: Visit, ratio: float) -> float:
    """Return from 0 to 1 how far some work calls for the posture that it did, of a body so many times the size."""
    turned = abs(wrapped(now.bearing - now.heading - was.bearing + was.heading))
    unlike_m = math.hypot(now.centre_m[1] / ratio - was.centre_m[1], now.reach_m - was.reach_m, _M_PER_RADIAN * turned)
    return math.exp(-((unlike_m / _UNLIKE_M) ** 2)) * (now.base == was.base)


def with_stance(was: Visit, now: Visit, ratio: float) -> Visit:
    """Return a changed visit with the stance that it calls for.

    For work at quite another height, the worker gets up, comes up to it and faces it. They come no nearer than their
    knees let them, because whatever else kept them off may not be in the scene.
    """
    rise_m = now.centre_m[1] / ratio - was.centre_m[1]
    gets_up = was.base == KNEES and rise_m > _GETS_UP_M and now.centre_m[1] > _KNEELS_BELOW_M[bool(now.role)] * ratio
    if was.base != FEET and not gets_up:
        back_m = max(was.knees_m + nearest_m(now) - BELLY_M / 2 - now.reach_m, 0) * (
            was.base == KNEES and now.load is not None
        )
        return replace(now, spot_m=now.spot_m + back_m * towards_feet(now))
    new, one_hand = 1.0 if gets_up else 1 - math.exp(-((rise_m / _UNLIKE_M) ** 2)), not now.hands.all()
    reach_m = now.reach_m - was.knees_m - new * _KNEES_TAKE_M * (was.centre_m[1] < LOW_M < now.centre_m[1])
    reach_m = max(reach_m, nearest_m(now) if new > 0.5 or not one_hand else min(nearest_m(now), now.reach_m))
    aside = float(wrapped(now.bearing - now.heading))
    heading = now.heading + (aside - one_hand * float(np.clip(aside, -0.3, 0.3))) * new * (not now.pivots)
    return replace(now, base=FEET, spot_m=(now.centre_m + reach_m * towards_feet(now)) * (1, 0, 1), heading=heading)


def is_moved(was: Visit, now: Visit) -> bool:
    moves_m = np.abs([now.centre_m - was.centre_m, now.spot_m - was.spot_m]).max()
    return bool(max(moves_m, abs(now.heading - was.heading) / 2) > NOTHING_M)


def under(thing: Thing) -> Thing | None:
    """Return the lift table that bears a pallet or a box which has been raised."""
    width_m, _height_m, depth_m = thing.sides_m
    base_m = np.array(thing.place_m)
    return (
        Thing("stand", triple(base_m * (1, 0, 1)), thing.turn_deg, (width_m, base_m[1], depth_m))
        if base_m[1] > _LOWEST_STAND_M
        else None
    )
