"""The changed workstation: which visits are done again, where, and on what."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ...body.contact import UP
from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ...core.solids import NO_SOLIDS, overlaps_m, solids_at, solids_of, top_under
from ...core.things import MOST_THINGS, Thing, Things
from ...ergonomics.change import WhatIf
from ...simulate.human.keys import HIGH_M
from ...simulate.human.reading import spun
from ..boxes import triple, yaw_of_solid
from .places import (
    LOW_M,
    LOWEST_GRIP_M,
    changed_places,
    following,
    grouped,
    is_moved,
    likeness_of,
    on_top,
    supports_of,
    under,
    with_stance,
)
from .visits import DESTINATION, ORIGIN, SEAT, Visit

_MOST_STANDS = 12
"""With more, each is there only while it is used."""
_RIM_M, _OVERHANG, _WORKTOP_M, _WORKTOPS_M = 0.02, 0.25, np.array([0.3, 0, 0.2]), (0.25, 1.3)
"""A stand is wider than its loads by a rim. They overhang its front by a share of their half depth. Hand work gets a
worktop of at least twice the third, within a range of heights."""
_STANDING_M, _HEAD_M, _ARM_M = np.array([0.42, 1.5, 0.22]), 0.11, 0.2
_BULK = [J.LEFT_KNEE, J.RIGHT_KNEE, J.PELVIS, J.LEFT_SHOULDER, J.RIGHT_SHOULDER, J.HEAD]
_TOUCH_M, _ASIDE_M = 0.01, np.array([(x, 0, z) for x in np.arange(-12, 13) / 10 for z in (-0.4, -0.2, 0, 0.2, 0.4)])


@dataclass(frozen=True, eq=False)
class Layout:
    """Lists have an entry for each visit."""

    recorded: list[Visit]
    visits: list[Visit]
    redone: Bools
    scene: Things
    """With the stands that stay."""
    passing: dict[int, Thing]
    """By visit: stands that would be in the way of other work, and so are there only while they are used."""

    def partner(self, at: int) -> int:
        """Return the other end of a lift, or else the visit itself."""
        return at + {ORIGIN: 1, DESTINATION: -1}.get(self.visits[at].role, 0)

    def solids(self, *ats: int) -> Floats:
        """Return what is in the way while one lift or other visit is done, or on the way between two."""
        own = {*ats, self.partner(ats[0])} if ats else set()
        used = own if len(own) <= 1 + bool(ats and self.visits[ats[0]].role) else ()
        return solids_of([*self.scene, *dict.fromkeys(self.passing[at] for at in used if at in self.passing)])


def layout_of(
    visits: list[Visit], change: WhatIf, chosen: Bools, was: Things, designed: Things, forced: Bools, ratio: float
) -> Layout:
    """Return the layout after a change.

    Args:
        visits: As recorded.
        change: What is to change.
        chosen: The visits that it is for.
        was: The scene that the work was recorded in.
        designed: The scene as the designer has it now. A thing's visits follow the thing of the same name.
        forced: The visits that are done again even if they do not move.
        ratio: The size of the body that is to work, to that of the worker.
    """
    supports = [each for part in (chosen, ~chosen) for each in supports_of(visits, np.flatnonzero(part).tolist(), was)]
    moved, scene = changed_places(visits, supports, was, change, chosen)
    things, added = _designed(was, scene, designed)
    for support in (each for each in supports if each.thing is not None):
        assert support.thing is not None
        if (now := things[support.thing]) and now != scene[support.thing]:
            for at in support.visits:
                moved[at] = following(on_top(moved[at], support.top_m), scene[support.thing], now)
            support.top_m = moved[support.visits[0]].bottom_m
    changed = np.array([is_moved(*each) for each in zip(visits, moved, strict=True)], np.bool_)
    layout = Layout(visits, moved, changed | forced, (), {})
    layout.redone[[layout.partner(at) for at in np.flatnonzero(layout.redone).tolist()]] = True
    for support in supports:
        for at in (at for at in support.visits if layout.redone[at]):
            moved[at] = with_stance(visits[at], on_top(moved[at], support.top_m), ratio)
    for at in np.flatnonzero(layout.redone).tolist():  # The grip stays the same through a lift, as H assumes.
        if moved[at].role and max(moved[at].bottom_m, moved[layout.partner(at)].bottom_m) > HIGH_M:
            moved[at] = replace(moved[at], near_m=math.inf)
    own = [each for each in things if each]
    raised = [each for each, before in zip(things, was, strict=True) if each and each.place_m[1] > before.place_m[1]]
    bare = [
        each
        for each in raised
        if top_under(solids_of(own), np.array(each.place_m), 0.1, each.place_m[1] + _TOUCH_M)
        < each.place_m[1] - _TOUCH_M
    ]
    named = {each.name for each in (*was, *own)}
    names = (name for number in count(1) if (name := f"S{number}") not in named)
    own += [replace(table, name=next(names)) for each in bare if each.kind != "shelf" and (table := under(each))]
    return _with_stands(replace(layout, scene=tuple(own)), added, [next(names) for _ in range(len(visits))])


def _designed(was: Things, scene: Things, designed: Things) -> tuple[list[Thing | None], list[Thing]]:
    """Return each recorded thing as it now is, or None if it has gone; and the things that are new."""
    new, found = list(designed), list[Thing | None]()
    for at, (before, changed) in enumerate(zip(was, scene, strict=True)):
        same = [each for each in new if each == before] or [
            each
            for each in new
            if (each.kind, each.name) == (before.kind, before.name) and (each.name or each in designed[at : at + 1])
        ]
        found.append(None if not same else changed if same[0] == before else same[0])
        new = [each for each in new if not same or each is not same[0]]
    return found, new


def _with_stands(layout: Layout, added: list[Thing], names: list[str]) -> Layout:
    """Put a stand under each place that nothing holds up. One that the designer has moved takes its visits along."""
    visits, new = layout.visits, {each.name: each for each in added if each.name in names}
    scene = (*layout.scene, *(each for each in added if each.name not in new))
    solids, bare = solids_of(scene), []
    loads_m = np.array([each.centre_m for each in visits if each.role]).reshape(-1, 3)

    def on_a_load(visit: Visit) -> bool:
        return bool((np.linalg.norm(loads_m - visit.centre_m, axis=1) < _WORKTOP_M[0]).any())

    for at in np.flatnonzero(layout.redone).tolist():
        visit = visits[at]
        top_m = top_under(solids, visit.centre_m, 0.1, max(visit.bottom_m + 0.1, visit.centre_m[1] - LOWEST_GRIP_M))
        # Two hands can hold a load higher up or lower down, so it may rest on what is there already.
        held = top_m > 0 and visit.hands.all() and on_top(visit, top_m).centre_m[1] > visit.centre_m[1] - _TOUCH_M
        if visit.load is not None and (top_m > visit.bottom_m - 0.05 or held):
            visits[at] = on_top(visit, top_m)
        elif visit.load is not None or (_needs_worktop(visit, layout.recorded[at], top_m) and not on_a_load(visit)):
            bare.append(at)
    groups = [each for group in grouped(visits, bare, (0.45, 0.03)) for each in _sharing(layout, group, solids)]
    _make_room(layout, groups, solids)
    stands, passing = [], dict[int, Thing]()
    for group, name in zip(groups, names, strict=False):
        stand = _stand([visits[at] for at in group], solids, name)
        if name in new:
            for at in group:
                visits[at] = following(on_top(visits[at], stand.place_m[1] + stand.sides_m[1]), stand, new[name])
            stand = new.pop(name)
        for at in group:
            visits[at] = on_top(visits[at], stand.place_m[1] + stand.sides_m[1])
        stands.append(stand)
    rooms = [*map(_room, visits, layout.recorded)]
    for group, stand in zip(groups, stands, strict=True):
        own = {*group, *map(layout.partner, group)}
        if len(stands) > min(_MOST_STANDS, MOST_THINGS - len(scene)) or _meets(
            solids_of([stand]),
            np.vstack(
                [solids_of(scene[len(layout.scene) :]), *(each for at, each in enumerate(rooms) if at not in own)]
            ),
        ):
            passing |= dict.fromkeys(group, stand)
        else:
            scene = (*scene, stand)
    return replace(layout, scene=(*scene, *new.values()), passing=passing)


def _sharing(layout: Layout, group: list[int], solids: Floats) -> list[list[int]]:
    """Places at one height share a stand, unless it would be where the worker stands for one of them."""
    visits = [layout.visits[at] for at in group]
    standing = solids_at(
        np.array([each.spot_m for each in visits]) + UP * _STANDING_M / 2,
        _STANDING_M,
        np.array([each.heading for each in visits]),
    )
    if not _meets(solids_of([_stand(visits, solids)]), standing):
        return [group]
    parts = grouped(layout.recorded, group)
    return parts if len(parts) > 1 else [group]


def _needs_worktop(visit: Visit, recorded: Visit, top_m: float) -> bool:
    moved = abs(visit.bottom_m - recorded.bottom_m) > 0.05 and visit.base != SEAT
    return moved and _WORKTOPS_M[0] < visit.bottom_m < _WORKTOPS_M[1] and top_m < visit.bottom_m - 0.15


def _stand(visits: Sequence[Visit], solids: Floats, name: str = "") -> Thing:
    first = visits[0]
    yaw, corners_m = first.bearing if first.load is None else float(yaw_of_solid(first.load)), []
    for visit in visits:
        half_m = _WORKTOP_M if visit.load is None else visit.load[3:6] + _RIM_M
        front_m = -0.03 if visit.load is None else -(1 - _OVERHANG) * visit.load[5]
        back_m = front_m + 2 * half_m[2] if visit.load is None else half_m[2]
        own_m = np.array([(side * half_m[0], 0, each) for side in (-1, 1) for each in (front_m, back_m)])
        corners_m += [*(visit.centre_m + spun(own_m, yaw if visit.load is None else yaw_of_solid(visit.load)))]
    local_m = spun(np.array(corners_m), -yaw)
    centre_m, (width_m, _height_m, depth_m) = spun((local_m.min(0) + local_m.max(0)) / 2, yaw), np.ptp(local_m, axis=0)
    top_m = float(np.median([each.bottom_m for each in visits]))
    centre_m[1] = top_under(solids, centre_m, 0.1, top_m - 0.02)
    sides_m = np.array([width_m, max(top_m - centre_m[1], 0.02), depth_m])
    return Thing("stand", triple(centre_m), round(math.degrees(yaw), 1), triple(sides_m), name)


def _room(visit: Visit, was: Visit) -> Floats:
    """Return the solids of the room that a visit takes: the load, the arms, the body, and its way down to the work."""
    room = [solids_at(visit.spot_m + UP * _STANDING_M / 2, _STANDING_M, visit.heading)] * (visit.base != SEAT)
    room.append(solids_at(visit.centre_m, np.full(3, 0.15), 0.0) if visit.load is None else visit.load)
    if visit.load is not None:
        lowest_m, far_m = visit.bottom_m + _TOUCH_M, visit.reach_m + visit.load[5]
        sides_m = np.array([2 * (visit.load[3] + _ARM_M), max(_STANDING_M[1] - lowest_m, 2 * visit.load[4]), far_m])
        centre_m = visit.spot_m + spun(np.array([0, lowest_m + sides_m[1] / 2, far_m / 2]), visit.bearing)
        room.append(solids_at(centre_m, sides_m, visit.bearing))
    if likeness_of(was, visit, 1.0) > 0.3:
        body_m = spun(was.joints_m[_BULK] - was.spot_m, -was.heading)
        body_m = np.vstack([body_m, (body_m[-3:] + UP * _STANDING_M) / 2])
        room += [*solids_at(visit.spot_m + spun(body_m, visit.heading), np.full(3, 2 * _HEAD_M), visit.heading)]
    elif visit.centre_m[1] < LOW_M:
        far_m = visit.reach_m + _HEAD_M
        centre_m = visit.spot_m + spun(np.array([0, visit.centre_m[1] + 0.4, far_m / 2]), visit.bearing)
        room.append(solids_at(centre_m, np.array([_STANDING_M[0], 0.8, far_m]), visit.bearing))
    return np.array(room)


def _meets(some: Floats, others: Floats) -> bool:
    return bool(overlaps_m(some, others).max(initial=0) > _TOUCH_M)


def _make_room(layout: Layout, groups: list[list[int]], solids: Floats) -> None:
    """Where the stand of one end of a lift is in the way of the other end, move one of them aside."""
    visits, group_of = layout.visits, {at: group for group in groups for at in group}

    def clash(ends: tuple[int, int], mover: int, by_m: Floats) -> bool:
        parts = []
        for at in ends:
            own = [visits[each].shifted(by_m * (at == mover), with_feet=True) for each in group_of.get(at, [at])[:8]]
            room = _room(visits[at].shifted(by_m * (at == mover), with_feet=True), layout.recorded[at])
            parts.append((solids_of([_stand(own, solids)]) if at in group_of else NO_SOLIDS, room))
        (one, one_room), (other, other_room) = parts
        blocked = by_m.any() and _meets(np.vstack(parts[ends.index(mover)]), solids)
        return bool(blocked or _meets(one, np.vstack([other, other_room])) or _meets(other, one_room))

    settled: set[tuple[int, int]] = set()
    for ends in ((at, at + 1) for at, visit in enumerate(visits) if visit.role == ORIGIN and layout.redone[at]):
        pair = group_of.get(ends[0], [ends[0]])[0], group_of.get(ends[1], [ends[1]])[0]
        movable = [at for at in ends[::-1] if at in group_of or visits[at].bottom_m < _TOUCH_M]
        if pair[0] != pair[1] and pair not in settled and movable and clash(ends, movable[0], np.zeros(3)):
            mover = visits[movable[0]]
            apart_m = mover.spot_m - visits[layout.partner(movable[0])].spot_m
            aside_m = sorted(spun(_ASIDE_M, mover.bearing), key=lambda each: np.linalg.norm([each + apart_m, each / 2]))
            by_m = next((each for each in aside_m if not clash(ends, movable[0], each)), np.zeros(3))
            for at in group_of.get(movable[0], movable[:1]):
                visits[at] = visits[at].shifted(by_m, with_feet=True)
        settled |= {pair, pair[::-1]}
