"""A change, drawn before and after with its equipment and the dimensions to build it by."""

from collections.abc import Iterator

import numpy as np

from ...body.contact import UP
from ...body.kinematics import heading
from ...core.arrays import Bytes, Floats
from ...core.language import Text, _, joined
from ...core.solids import CENTRE, HALF
from ...core.things import FURNITURE, Thing, Things
from ...ergonomics.angles import ANKLES, HANDS
from ...ergonomics.change import WhatIf
from ...render.viewpoint import Viewpoint
from ...render.workplace import Dimension, is_under, open_side, side_view, workplace_picture
from ...results.result import Result
from ...results.scenery import props_at, risk_colours
from ...simulate.human.reading import spun
from ..boxes import load_thing
from ..redo.layout import layout_of
from ..redo.visits import DESTINATION, ORIGIN, Visit, visits_of
from ..what_if import fixed_props

_SIZE = 620, 560
_TITLES = {ORIGIN: _("Where the lift starts"), DESTINATION: _("Where the lift ends"), "": _("At the work")}
_MOVED_M, _OFFSET_M = 0.04, 0.09


def equipment_of(recorded: Result, changed: Result) -> list[Text]:
    """Return a line for each support that a what-if has new or changed."""
    before, props = {*(recorded.scene or ()), *fixed_props(recorded)}, (each.thing for each in changed.props)
    new = dict.fromkeys(
        each for each in (*(changed.scene or ()), *props) if each not in before and not (each.mass_kg or each.mesh)
    )
    return [_line(each, next((old for old in before if old.name == each.name != ""), None)) for each in new]


def _line(thing: Thing, was: Thing | None) -> Text:
    kind = FURNITURE[thing.kind][0]
    name = kind if thing.name.casefold() in ("", thing.kind) else joined(" ", (kind, thing.name))
    tops, were = (
        ", ".join(f"{100 * (each.place_m[1] + top_m):.0f}" for top_m in sorted(each.tops_m))
        for each in (thing, was or thing)
    )
    if was and thing.kind == "shelf":
        return _("{name}: boards at {tops} cm, in place of {were}.", name=name, tops=tops, were=were)
    if was:
        return _("{name}: top at {top} cm, in place of {was}.", name=name, top=tops, was=were)
    said = _("{name}, new: top at {top} cm, at least {width:.0f} cm wide and {depth:.0f} cm deep.")
    return said(name=name, top=tops, width=100 * thing.sides_m[0], depth=100 * thing.sides_m[2])


def before_and_after(recorded: Result, changed: Result) -> Iterator[tuple[Text, Bytes, Bytes]]:
    """Yield a title and two pictures for each moved end of the hardest lift, or for the work that moved most."""
    work, scene = recorded.assessment, (*recorded.fixtures, *fixed_props(recorded))
    visits = visits_of(recorded.motion, work)
    moves_m = [float(np.linalg.norm(_measures_m(changed, each) - _measures_m(recorded, each))) for each in visits]
    if work.lifts:
        hardest = max(
            work.lifts,
            key=lambda lift: (
                moves_m[[each.frame for each in visits].index(lift.origin.frame)] > _MOVED_M,
                lift.comparable_index,
            ),
        )
        ends = [
            at
            for at, each in enumerate(visits)
            if each.role and each.frame in (hardest.origin.frame, hardest.destination.frame)
        ][:2]
    else:
        ends = np.argsort(moves_m)[-1:].tolist()
    shown = np.isin(np.arange(len(visits)), ends)
    for at in [at for at in ends if moves_m[at] > _MOVED_M] or ends[:1]:
        visit = visits[at]
        # The recorded work is drawn on the supports that a change of nothing would give it.
        layout = layout_of([*visits], WhatIf(), shown, scene, scene, shown, 1.0)
        load = layout.visits[at].load
        made = [each for each in (*layout.scene, layout.passing.get(at)) if each and each not in scene]
        was = [each for each in made if is_under(each, visit.centre_m) and each.sides_m[1] < visit.centre_m[1]]
        # Hands that hung at the sides held no box that could be drawn.
        if load is not None and np.linalg.norm((load[CENTRE] - visit.centre_m)[::2]) < load[HALF][::2].max():
            was.append(load_thing(load, visit.load_kg))
        now = (*changed.fixtures, *props_at(changed, visit.frame))
        before, after = _pair(visit, (recorded, (*scene, *was)), (changed, now))
        yield _TITLES[visit.role], before, after


def _measures_m(result: Result, visit: Visit) -> Floats:
    """Return V and H, as the scores have them."""
    ends = (end for lift in result.assessment.lifts for end in (lift.origin, lift.destination))
    if visit.role and (end := next((each for each in ends if each.frame == visit.frame), None)):
        return np.array([end.v_m, end.h_m])
    angles = result.assessment.angles
    return np.array([each[visit.hands, visit.frame].mean() for each in (angles.hand_height_m, angles.hand_reach_m)])


def _pair(visit: Visit, *shown: tuple[Result, Things]) -> list[Bytes]:
    """Both are seen from the side of the work, at one scale."""
    views, dimensions = [], []
    for result, things in shown:
        joints_m = np.array(result.motion.joints_m[visit.frame], np.float64)
        hands_m, feet_m = joints_m[HANDS][visit.hands].mean(0), joints_m[ANKLES].mean(0) * (1, 0, 1)
        yaw = heading(result.motion.rotvecs[visit.frame])
        side = open_side(things, hands_m, yaw)
        dimensions.append([*_dimensions(things, hands_m, feet_m, _measures_m(result, visit), yaw, side)])
        points_m = np.vstack([joints_m, *((each.start_m, each.end_m) for each in dimensions[-1])])
        views.append(side_view(points_m, yaw, side, _SIZE))
    distance_m, pictures = 1.05 * max(each.distance_m for each in views), []
    for (result, things), view, own in zip(shown, views, dimensions, strict=True):
        target_m = view.target_m * (1, 0, 1) + UP * max(each.target_m[1] for each in views)
        pose = result.motion.rotvecs[visit.frame], np.array(result.motion.joints_m[visit.frame, 0], np.float64)
        colours, eye = (
            risk_colours(result.assessment, visit.frame),
            Viewpoint(target_m, view.yaw, view.pitch, distance_m),
        )
        pictures.append(workplace_picture(result.body, *pose, colours, things, eye, _SIZE, own))
    return pictures


def _dimensions(
    things: Things, hands_m: Floats, feet_m: Floats, measures_m: Floats, yaw: float, side: int
) -> Iterator[Dimension]:
    (v_m, h_m), ahead, across = (
        measures_m.tolist(),
        spun(np.array([0.0, 0, 1]), yaw),
        spun(np.array([side, 0.0, 0]), yaw),
    )
    under = [each for each in things if not (each.mass_kg or each.mesh) and is_under(each, hands_m)]
    far_m = hands_m * (1, 0, 1) + 0.3 * ahead
    yield Dimension(feet_m + 0.35 * across, feet_m + 0.35 * across + h_m * ahead, f"H {100 * h_m:.0f}")
    if tops_m := [top_m for each in under for top_m in np.add(each.tops_m, each.place_m[1]) if top_m < hands_m[1]]:
        yield Dimension(far_m, far_m + UP * max(tops_m), f"{100 * max(tops_m):.0f}")
        far_m = far_m + 3 * _OFFSET_M * ahead
    yield Dimension(far_m, far_m + UP * v_m, f"V {100 * v_m:.0f}")
