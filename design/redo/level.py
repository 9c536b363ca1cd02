"""Work on a platform, a step or a ramp. The digital human has a level floor, which stands for all of these."""

from dataclasses import replace

import numpy as np

from ...core.joints import Joint
from ...core.language import Text, _
from ...core.motion import Motion
from ...core.things import Things
from ...results.result import Result


def on_the_level(result: Result) -> Result:
    """Return a ``result`` whose worker, scene and camera are as high as they are over what the worker stands on."""
    if (motion := result.motion).ground_m is None:
        return result
    down = np.zeros((4, 4))
    down[1, 3] = np.median(motion.ground_m[np.isfinite(motion.joints_m[:, Joint.PELVIS, 0])])
    placements = tuple(replace(each, world_from_camera=each.world_from_camera - down) for each in motion.placements)
    return replace(
        result,
        motion=replace(motion.levelled(), placements=placements),
        scene=result.scene and lowered(result.scene, motion),
        notes=(*result.notes, *level_notes(motion)),
    )


def lowered(things: Things, motion: Motion) -> Things:
    """Return ``things``, each lowered by the height of what the worker of a ``motion`` stands on when nearest to it."""
    if (ground_m := motion.ground_m) is None:
        return things
    path_m = np.nan_to_num(motion.joints_m[:, Joint.PELVIS, ::2], nan=np.inf)
    return tuple(
        replace(thing, place_m=(x, y - float(ground_m[np.hypot(*(path_m - (x, z)).T).argmin()]), z))
        for thing in things
        for x, y, z in [thing.place_m]
    )


def level_notes(motion: Motion) -> list[Text]:
    """Say what the heights of a changed ``motion`` are counted from, if that is not the floor."""
    if motion.ground_m is None:
        return []
    note = _(
        "The worker stands up to {cm:.0f} cm above or below the floor. Every height here is counted from what they "
        "stand on. So is the height of any new stand."
    )
    return [note(cm=100 * motion.furthest_ground_m)]
