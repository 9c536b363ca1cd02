"""Another body that does a live session's work as it happens."""

from dataclasses import dataclass, replace

import numpy as np

from ..body.model import ShapedBody
from ..core.arrays import Floats
from ..core.motion import Motion
from ..core.things import Things
from ..ergonomics.assessment import Assessment, assess
from ..ergonomics.change import WhatIf
from ..ergonomics.timing import first_of_each
from .aims import aims_of
from .changed_overrides import for_new_poses
from .changed_task import task_for, with_actions
from .changed_work import with_poses
from .posing import Aim, Posed, posed

_PERIOD_S = 0.2


@dataclass(frozen=True, eq=False)
class Attempt:
    """What a body made of the last minute."""

    scores: Assessment
    frame: int
    """The newest with a pose."""
    aim: Aim
    """The newest, which serves for the frames that come before the next attempt."""
    short: bool
    """Whether it cannot reach now."""


class StandIn:
    """Does the worker's actions at five frames a second, and solves each only once. Read ``latest`` from any thread."""

    def __init__(self, name: str, body: ShapedBody) -> None:
        self.name, self.body = name, body
        self.latest: Attempt | None = None
        self._poses: dict[float, Posed] = {}

    def pose(self, rotvecs: Floats, joints_m: Floats, worker: ShapedBody, aim: Aim, things: Things) -> Posed:
        """Return this body's way to do one of the worker's poses."""
        return posed(rotvecs, joints_m, worker.joints_m, self.body.joints_m, self.body.mass_kg, aim, things)

    def follow(self, motion: Motion, scores: Assessment, things: Things) -> None:
        """Catch up with the worker's recent motion and its scores."""
        seen = np.flatnonzero(np.isfinite(motion.joints_m[:, 0, 0]))
        if len(frames := seen[first_of_each(motion.time_s[seen], _PERIOD_S)]) < 2:
            self.latest = None
            return
        aims, known = aims_of(motion, scores, WhatIf()), self._poses
        self._poses = {
            time_s: known.get(time_s)
            or self.pose(motion.rotvecs[at], motion.joints_m[at], scores.body, aims[at], things)
            for at, time_s in zip(frames.tolist(), motion.time_s[frames].tolist(), strict=True)
        }
        poses = [*self._poses.values()]
        rotvecs, joints_m = np.array([each.rotvecs for each in poses]), np.array([each.joints_m for each in poses])
        own = with_poses(motion.at(frames), self.body, rotvecs, joints_m, aims.grip[frames].max(1) > 0)
        settings = replace(scores.settings, body_mass_kg=0.0)
        task = task_for(motion, scores, WhatIf(sex=self.body.model.sex))
        task = for_new_poses(task, (motion.at(frames), scores.body), (own, self.body))
        # Work that is easy for the worker may be awkward for this body, so it is not given as rest.
        same = (
            each for each in scores.actions if each.kind != "rest" or aims.working[:, each.frames].any(0).mean() < 0.5
        )
        task = with_actions(task, scores, same)
        short = bool(poses[-1].short @ aims.working[:, frames[-1]])
        own_scores = assess(own, self.body, task, settings, live=True, build="known")
        self.latest = Attempt(own_scores, len(frames) - 1, aims[seen[-1]], short)
