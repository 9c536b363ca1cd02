"""The result that the same work would give with another load, layout or body."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..body.model import ShapedBody
from ..core.errors import InputError
from ..core.language import _
from ..core.solids import solids_of, top_under
from ..core.things import Things
from ..ergonomics.change import WhatIf
from ..results.result import Result
from .redo.layout import Layout, layout_of
from .redo.level import lowered, on_the_level
from .redo.motion import Redoing, blocked_frames, nearest_visit
from .redo.overrides import for_new_poses
from .redo.task import task_for, with_added_load, with_moved_tape
from .redo.visits import Visit, visits_of

_MOST_TROUBLES = 3


def what_if(
    result: Result,
    *,
    body: ShapedBody | None = None,
    scene: Things | None = None,
    progress: Callable[[int, int], None] | None = None,
    **changes: Any,
) -> Result:
    """Return the same work with another body, in another scene, or with ``changes``, which are those of ``WhatIf``.

    Work that was done on a thing of the result's scene follows the thing of the same name in ``scene``.
    """
    sex, stature_m = (body.model.sex, body.stature_m) if body else (None, None)
    change = WhatIf(**changes, sex=sex, stature_m=stature_m, in_scene=bool(scene))
    if change == WhatIf(between_s=change.between_s, task=change.task):
        raise InputError(_("Say what to change: the load, the work's height or the body."))
    scene = scene and lowered(scene, result.motion)
    return changed_result(changeable(result, change), change, body, scene, progress=progress)


def changed_result(
    result: Result,
    change: WhatIf,
    body: ShapedBody | None = None,
    scene: Things | None = None,
    *,
    visits: list[Visit] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """Return a ``changeable`` result after a change. With its ``visits``, only the key postures are worked out."""
    work, motion, task = result.assessment, result.motion, task_for(result.assessment, change)
    changed = replace(result, task=task, what_if=change, folder=None, others=(), source_lang=result.lang)
    if not change.moves:
        return replace(
            changed,
            scene=result.scene or (),
            out_of_reach=np.zeros(len(motion.time_s), np.bool_) if result.simulated else None,
        )
    was, stacks = result.fixtures, fixed_props(result)
    layout = changed_layout(result, change, visits_of(motion, work) if visits is None else visits, scene)
    if visits is None:
        layout = _clear_of_crawling(layout, result, (*was, *stacks, *(scene or ())))
    redoing = Redoing(motion, work, body or result.body, layout, change)
    new = tuple(each for each in layout.scene if change.in_scene or body or each not in (*was, *stacks))
    redone = redoing.whole(new, progress) if visits is None else redoing.keys_only()
    task = for_new_poses(
        with_moved_tape(task, work, motion, redone.motion, change.closer_m or 0),
        (motion, result.body),
        (redone.motion, body or result.body),
    )
    kept = (
        each for each in result.props if each.thing not in stacks and not redone.simulated[each.start : each.stop].any()
    )
    return replace(
        changed,
        task=task,
        motion=redone.motion,
        body=body or result.body,
        scoring=replace(result.scoring, body_mass_kg=0.0) if body else result.scoring,
        out_of_reach=redone.out_of_reach,
        scene=layout.scene,
        props=(*kept, *redone.props),
        notes=(*result.notes, *redone.troubles[:_MOST_TROUBLES]),
    )


def _clear_of_crawling(layout: Layout, result: Result, given: Things) -> Layout:
    """The digital human cannot crawl round a new stand, so one in the way of that is there only while it is used."""
    crawling = result.motion.at(np.flatnonzero(result.assessment.observation.support.trunk_rests))
    new = (each for each in layout.scene if each not in given and each.kind == "stand" and len(crawling.time_s))
    gone = [each for each in new if blocked_frames(crawling, result.body, (each,)).any()]
    used = {
        at: stand
        for stand in gone
        for at, visit in enumerate(layout.visits)
        if layout.redone[at] and abs(top_under(solids_of([stand]), visit.centre_m, 0.1, 3) - visit.bottom_m) < 0.05
    }
    scene = tuple(each for each in layout.scene if each not in used.values())
    return replace(layout, scene=scene, passing=layout.passing | used)


def fixed_props(result: Result) -> Things:
    """Return a plan's stacks, which are there throughout."""
    return tuple(
        each.thing
        for each in result.props
        if not each.thing.mass_kg and each.stop - each.start >= len(result.motion.time_s)
    )


def changed_layout(result: Result, change: WhatIf, visits: list[Visit], scene: Things | None = None) -> Layout:
    """Return where a change puts a result's visits."""
    work, stacks, frames = result.assessment, fixed_props(result), change.frames(result.assessment)
    was, loads = (*result.fixtures, *stacks), {*(result.scene or ())} - {*result.fixtures}
    designed = was if scene is None else (*(each for each in scene if each not in (*loads, *stacks)), *stacks)
    # A lift belongs to the part that it starts in.
    chosen = frames[[visits[at - (each.role == "destination")].frame for at, each in enumerate(visits)]]
    forced = np.full(len(visits), change.sex is not None)
    forced[[at for lock in change.locks if (at := nearest_visit(visits, work.time_s, lock.time_s)) is not None]] = True
    if change.in_scene:
        blocked = blocked_frames(result.motion, result.body, designed) & frames
        forced |= np.array([blocked[each.action].any() for each in visits], np.bool_)
    return layout_of(
        visits,
        change,
        chosen,
        was,
        designed,
        forced,
        (change.stature_m or result.body.stature_m) / result.body.stature_m,
    )


def changeable(result: Result, change: WhatIf) -> Result:
    """Return the work to change, with the lifts that an added load proposes. Refuse a change that finds no work."""
    result = on_the_level(result)
    assessment = result.assessment
    if result.what_if:
        raise InputError(
            _(
                "{name} is itself a what-if. Start from the recorded result, and give all the changes at once.",
                name=result.name,
            )
        )
    if not assessment.scored.any():
        raise InputError(_("Nobody was scored in {name}, so there is no task to change.", name=result.name))
    names = dict.fromkeys(row.name for row in assessment.conditions.rows if row.name)
    if change.task is not None and change.task not in names:
        raise InputError(
            _("No task is named {name!r}. There are: {known}.", name=change.task, known=", ".join(names) or "–")
        )
    if not (change.frames(assessment) & assessment.scored).any():
        raise InputError(_("Nobody was scored in that part of the recording."))
    result, of_lifts = (
        with_added_load(result, change),
        (change.destination_height_m, change.turn_deg, change.lifts_per_min),
    )
    if any(each is not None for each in of_lifts) and not change.lifts(result.assessment):
        raise InputError(_("There is no lift here, so a destination, a turn or a rate changes nothing."))
    return result
