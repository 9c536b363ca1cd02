"""Another body that does a live session's work as it happens."""

from dataclasses import dataclass, replace

import numpy as np

from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats
from ..core.motion import Motion
from ..core.solids import solids_of
from ..core.things import Things
from ..ergonomics.angles import HANDS
from ..ergonomics.assessment import Assessment, assess
from ..ergonomics.change import WhatIf
from ..ergonomics.timing import first_of_each, frames_in, smoothed
from ..simulate.human.moves import Acted
from ..simulate.human.posture import human_of
from .redo.following import retargeted, with_hands_on
from .redo.motion import FAILS_M, renamed_postures
from .redo.overrides import for_new_poses
from .redo.task import task_for, with_actions
from .redo.visits import working_hands

_PERIOD_S, _TAKES_HOLD_S = 0.2, 0.6


@dataclass(frozen=True, eq=False)
class Attempt:
    """What a body made of the last minute."""

    scores: Assessment
    frame: int
    """The newest with a pose."""
    firm: Floats
    """(2,) how far each hand is at work now. It serves for the frames that come before the next attempt."""
    seated: bool
    short: bool
    """Whether it cannot reach now."""


class StandIn:
    """Does the worker's actions at five frames a second, and solves each only once. Read ``latest`` from any thread.

    It cannot know where the work goes next, so it keeps to the worker's footprints.
    """

    def __init__(self, name: str, body: ShapedBody) -> None:
        self.name, self.body = name, body
        self.latest: Attempt | None = None
        self._poses: dict[float, tuple[Floats, Floats, float]] = {}

    def poses(
        self, rotvecs: Floats, joints_m: Floats, worker: ShapedBody, firm: Floats, seated: Bools, things: Things
    ) -> Acted:
        """Return this body's way to do the worker's (n, 24, 3) poses, with the hands at work by (n, 2) shares."""
        joints_m = np.array(joints_m, np.float64)
        own = retargeted(rotvecs, joints_m, worker.joints_m, self.body.joints_m, seated)
        acted, working = Acted(*own, np.full((len(firm), 8), np.nan), np.zeros(len(firm))), firm.any(1)
        if working.any():
            solids = solids_of(each for each in things if not each.mass_kg)
            held = with_hands_on(
                human_of(self.body),
                own[0][working],
                own[1][working],
                joints_m[working][:, HANDS],
                firm[working],
                solids,
            )
            acted.rotvecs[working], acted.joints_m[working], acted.misses_m[working] = (
                held.rotvecs,
                held.joints_m,
                held.misses_m,
            )
        return acted

    def follow(self, motion: Motion, scores: Assessment, things: Things) -> None:
        """Catch up with the worker's recent motion and its scores."""
        seen = np.flatnonzero(np.isfinite(motion.joints_m[:, 0, 0]))
        if len(frames := seen[first_of_each(motion.time_s[seen], _PERIOD_S)]) < 2:
            self.latest = None
            return
        working, seated, worker = working_hands(scores), scores.observation.support.seated, motion.at(frames)
        firm = np.clip(2 * smoothed(working.T.astype(np.float64), frames_in(motion.time_s, _TAKES_HOLD_S)), 0, 1)
        times_s = worker.time_s.tolist()
        if len(new := frames[[each not in self._poses for each in times_s]]):
            acted = self.poses(motion.rotvecs[new], motion.joints_m[new], scores.body, firm[new], seated[new], things)
            self._poses |= zip(
                motion.time_s[new].tolist(),
                zip(acted.rotvecs, acted.joints_m, acted.misses_m, strict=True),
                strict=True,
            )
        self._poses = {each: self._poses[each] for each in times_s}
        rotvecs, joints_m, misses_m = map(np.array, zip(*self._poses.values(), strict=True))
        own = replace(
            worker,
            rotvecs=rotvecs,
            unrepaired_rotvecs=rotvecs,
            joints_m=joints_m,
            sex=self.body.model.sex,
            betas=self.body.betas,
        )
        own = replace(own, posture=renamed_postures(worker, own, firm[frames].max(1) > 0))
        task = task_for(scores, WhatIf(sex=self.body.model.sex))
        task = for_new_poses(task, (worker, scores.body), (own, self.body))
        # Work that is easy for the worker may be awkward for this body, so it is not given as rest.
        same = (each for each in scores.actions if each.kind != "rest" or working[:, each.frames].any(0).mean() < 0.5)
        settings = replace(scores.settings, body_mass_kg=0.0)
        own_scores = assess(own, self.body, with_actions(task, scores, same), settings, live=True, build="known")
        short = bool(misses_m[-1] > FAILS_M and working[:, frames[-1]].any())
        self.latest = Attempt(own_scores, len(frames) - 1, firm[seen[-1]], bool(seated[seen[-1]]), short)
