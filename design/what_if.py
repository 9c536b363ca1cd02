"""The result that the same work would give with another load, layout or body."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..body.model import ShapedBody
from ..core.errors import InputError
from ..core.language import _
from ..core.things import Things
from ..ergonomics.change import WhatIf
from ..results.result import Result
from .changed_overrides import for_new_poses
from .changed_task import task_for, with_added_load
from .changed_work import motion_for


def what_if(
    result: Result,
    *,
    body: ShapedBody | None = None,
    scene: Things | None = None,
    progress: Callable[[int, int], None] | None = None,
    **changes: Any,
) -> Result:
    """Return the same work with another body, in another scene, or with ``changes``, which are those of ``WhatIf``."""
    sex, stature_m = (body.model.sex, body.stature_m) if body else (None, None)
    change = WhatIf(**changes, sex=sex, stature_m=stature_m, in_scene=bool(scene))
    if change == WhatIf(between_s=change.between_s, task=change.task):
        raise InputError(_("Say what to change: the load, the work's height or the body."))
    result = changeable(result, change)
    things = (result.scene or ()) if scene is None else tuple(scene)
    task = task_for(result.motion, result.assessment, change)
    changed = replace(result, task=task, what_if=change, folder=None, others=(), scene=things)
    if not change.moves:
        return changed
    motion, missed = motion_for(result.motion, result.assessment, change, body or result.body, things, progress)
    scoring = replace(result.scoring, body_mass_kg=0.0) if body else result.scoring
    task = for_new_poses(task, (result.motion, result.body), (motion, body or result.body))
    return replace(changed, task=task, motion=motion, body=body or result.body, scoring=scoring, out_of_reach=missed)


def changeable(result: Result, change: WhatIf) -> Result:
    """Return the work to change, with the lifts that an added load proposes. Refuse a change that finds no work."""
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
