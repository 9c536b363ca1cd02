"""A random person who does several episodes of work in a row, with the true action at every moment.

Times are when a scripted movement begins and ends.

| kind | covers |
|---|---|
| ``rest`` | Standing or sitting with empty hands, for 1.2 s or more |
| ``walk`` | The first step to the last, turns included, over 1 m or more |
| ``transfer`` | Sitting down, getting down to stay there for over 4 s, or getting up from either |
| ``reach`` | Leaving the neutral posture with empty hands, until back in it |
| ``lift``, ``lower`` | Starting to reach for a load, until back in the neutral posture or until a carry starts |
| ``carry`` | The walk between a lift and a lower, over 1.7 m or more |
| ``push``, ``pull`` | The hands going to a trolley's handle, until they are back |
| ``hold`` | An awkward posture kept for 4.5 to 8 s. Standing, it includes the way in and out |
| ``hand_work`` | Repeated strokes, with the hands going there and back |
| ``other`` | Crawling |
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from ..body.model import ShapedBody
from ..body.stance import Y, turn
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.language import _
from .clip import Clip, Draft, retimed_actions, retimed_lifts
from .clothing import dress, sample_body
from .episodes import crawl, hand_work, hold, reach, rest, sit
from .filming import Performance, SimulatedRecording, TrueAction, film
from .layout import Place, can_follow, lay_out
from .load_episodes import move_load, move_trolley
from .shot import Shot

__all__ = ["EPISODES", "KINDS", "TrueAction", "action_sequence"]

KINDS = ("rest", "walk", "transfer", "reach", "lift", "lower", "carry", "push", "pull", "hold", "hand_work", "other")
_SCRIPTS: dict[str, tuple[Callable[[Draft], None], float]] = {
    "reach": (reach, 1.4),
    "lift": (partial(move_load, kind="lift"), 0.65),
    "lower": (partial(move_load, kind="lower"), 0.65),
    "carry": (partial(move_load, kind="carry"), 1.3),
    "push": (partial(move_trolley, kind="push"), 1.3),
    "pull": (partial(move_trolley, kind="pull"), 1.3),
    "hold": (hold, 1.35),
    "hand_work": (hand_work, 1.3),
    "sit": (sit, 0.2),
    "crawl": (crawl, 1.3),
}
"""Each episode's script and its odds. The odds are chosen so that each kind is at least 3% of the actions."""
EPISODES = tuple(_SCRIPTS)
_QUICK_PACE = 1.15
"""A worker who is quicker than this does six random episodes, and any other five."""
_SPARE_M = 0.03
"""The work area grows by this whenever the episodes must be acted again."""
_IN_PLACE = 0.85
"""The chance that an episode starts where the last one ended, if there is room for that."""
_SIGHT_M = 3.4
"""Furniture keeps out of the view from this distance, so that moving the camera back does not change the movement."""


def action_sequence(
    seed: int, shot: Shot, episodes: Sequence[str] | None = None, body: ShapedBody | None = None
) -> SimulatedRecording:
    """Film episodes of work, with a rest, a walk or nothing between them. No depth is drawn until it is asked for.

    Args:
        seed: Chooses the person, the episodes and how they are done, the room and the noise.
        shot: The camera. Only its height and direction affect the movement: furniture must not hide the worker.
        episodes: Names from ``EPISODES``, in order. Without them, five or six are chosen.
        body: In place of a random one.

    Returns:
        The recording with its ``actions`` and ``lifts``. A carry is one lift, from its grasp to its release.
    """
    if episodes is not None and not (episodes and set(episodes) <= set(EPISODES)):
        raise InputError(
            _("The episodes of an action sequence are one or more of: {names}.", names=", ".join(EPISODES))
        )
    rng = np.random.default_rng([seed, 3])
    person = dress(body or sample_body(rng), rng)
    worker = _Worker(person.body, rng)
    eye_m = shot.towards_camera @ (0, shot.height_m, _SIGHT_M)
    whole = worker.work(episodes or worker.random_episodes(), eye_m, in_order=episodes is not None)
    filmed = film(Performance(person, whole.movement, whole.furniture, whole.loose, whole.held), shot, seed)
    actions = retimed_actions(whole.actions, shot.empty_s)
    return replace(filmed, actions=actions, lifts=retimed_lifts(whole.lifts, shot.empty_s))


class _Worker:
    """Has a pace of their own, about which each clip varies."""

    def __init__(self, body: ShapedBody, rng: Generator) -> None:
        self._body, self._rng, self._pace = body, rng, rng.uniform(0.85, 1.3)

    def act(self, script: Callable[[Draft], None]) -> Clip:
        pace = float(np.clip(self._pace * self._rng.uniform(0.8, 1.2), 0.7, 1.4))
        draft = Draft(self._body, pace, self._rng)
        script(draft)
        return draft.clip()

    def random_episodes(self) -> list[str]:
        odds = np.array([odds for _script, odds in _SCRIPTS.values()])
        number = 6 if self._pace > _QUICK_PACE else 5
        return [EPISODES[index] for index in self._rng.choice(len(odds), number, replace=False, p=odds / odds.sum())]

    def work(self, episodes: Sequence[str], eye_m: Floats, *, in_order: bool) -> Clip:
        """Return the whole movement. Episodes that find no room are acted again, in a slightly larger area."""
        spare_m = 0.0
        while True:
            stints = self._stints([self.act(_SCRIPTS[name][0]) for name in episodes], in_order=in_order)
            if places := lay_out(stints, self._body.joints_m, eye_m, self._rng, spare_m):
                return self._joined(stints, places)
            spare_m += _SPARE_M

    def _stints(self, clips: list[Clip], *, in_order: bool) -> list[Clip]:
        """Join episodes into stints, which are what is done between two walks, and add the rests."""
        stints, waiting = [self.act(rest).then(clips[0])], clips[1:]
        while waiting:
            choices = (waiting[:1] if in_order else waiting) if self._rng.random() < _IN_PLACE else []
            clip = next((each for each in choices if can_follow(stints[-1], each, self._body.joints_m)), None)
            if clip is not None:
                stints[-1] = self._rested(stints[-1], 0.35).then(clip)
            else:
                clip, stints[-1] = waiting[0], self._rested(stints[-1], 0.15)
                stints.append(self.act(rest).then(clip) if self._rng.random() < 0.15 else clip)
            waiting.remove(clip)
        return [*stints[:-1], self._rested(stints[-1], 0.6)]

    def _joined(self, stints: list[Clip], places: list[Place]) -> Clip:
        """Return the stints at their places, with walks between them."""
        whole = stints[0].at(*places[0])
        for stint, (spot_m, heading_deg) in zip(stints[1:], places[1:], strict=True):
            place = turn(Y, -whole.end_deg) @ (spot_m - whole.end_m), heading_deg - whole.end_deg
            whole = whole.then(self.act(partial(_walk, place=place))).then(stint)
        return whole

    def _rested(self, clip: Clip, chance: float) -> Clip:
        return clip.then(self.act(rest)) if self._rng.random() < chance else clip


def _walk(draft: Draft, place: Place) -> None:
    draft.actor.walk([place[0]], place[1])
    draft.did("walk")
