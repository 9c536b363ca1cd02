"""Labelled pieces of movement that join end to end. Each is acted from the origin, facing +Z, and ends standing."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..body.kinematics import slerp
from ..body.model import ShapedBody
from ..body.stance import Y, turn, turned_whole
from ..core.arrays import Floats
from ..core.joints import Joint as J
from .filming import TrueAction, TrueLift
from .human.footsteps import smoothstep
from .human.moves import RATE_HZ
from .movement import Movement, joints_of, resampled
from .props import placed
from .script import Actor, facing

_IDLE = ("rest", "walk")
_BLEND_FRAMES = 8
"""A clip fades in over this many frames, since no two scripts stand in exactly the same pose."""


@dataclass(frozen=True, eq=False)
class Clip:
    """A movement, what it is called, and the things that it needs."""

    movement: Movement
    actions: tuple[TrueAction, ...]
    lifts: tuple[TrueLift, ...]
    furniture: Floats
    """(n, 16) solids that stay."""
    loose: Floats
    """(frames, n, 16) solids that move."""
    held: tuple[tuple[int, int], ...]
    """For each loose solid, the frames from and until which it is in the hands."""
    end_m: Floats
    """(3,) the floor between the ankles in the last frame."""
    end_deg: float

    def at(self, spot_m: Floats, heading_deg: float) -> "Clip":
        """Return the clip turned and shifted, to start at a (3,) point on the floor with this heading."""
        rotmat, movement = turn(Y, heading_deg), self.movement
        rotvecs, pelvis_m = turned_whole(movement.rotvecs, rotmat), movement.pelvis_m @ rotmat.T + spot_m
        return replace(
            self,
            movement=Movement(rotvecs, pelvis_m, movement.postures),
            furniture=placed(self.furniture, rotmat, spot_m),
            loose=placed(self.loose.reshape(-1, 16), rotmat, spot_m).reshape(self.loose.shape),
            end_m=rotmat @ self.end_m + spot_m,
            end_deg=self.end_deg + heading_deg,
        )

    def then(self, other: "Clip") -> "Clip":
        """Return this clip followed by another, which is moved to start where this one ends."""
        other = other.at(self.end_m, self.end_deg)
        mine, theirs = self.movement, other.movement
        assert mine.postures is not None and theirs.postures is not None
        fading = 1 - smoothstep(np.arange(len(theirs.rotvecs)) / _BLEND_FRAMES)[:, None]
        rotvecs = slerp(theirs.rotvecs, np.broadcast_to(mine.rotvecs[-1], theirs.rotvecs.shape), fading)
        pelvis_m = theirs.pelvis_m + fading * (mine.pelvis_m[-1] - theirs.pelvis_m[0])
        last, added = len(mine.rotvecs) - 1, len(rotvecs) - 1
        waiting = (
            np.pad(self.loose, ((0, added), (0, 0), (0, 0)), "edge"),
            np.pad(other.loose, ((last, 0), (0, 0), (0, 0)), "edge"),
        )
        return Clip(
            Movement(
                np.concatenate([mine.rotvecs, rotvecs[1:]]),
                np.concatenate([mine.pelvis_m, pelvis_m[1:]]),
                np.concatenate([mine.postures, theirs.postures[1:]]),
            ),
            _merged(self.actions + retimed_actions(other.actions, mine.duration_s)),
            self.lifts + retimed_lifts(other.lifts, mine.duration_s),
            np.concatenate([self.furniture, other.furniture]),
            np.concatenate(waiting, 1),
            self.held + tuple((grasp + last, release + last) for grasp, release in other.held),
            other.end_m,
            other.end_deg,
        )


def retimed_actions(actions: tuple[TrueAction, ...], delay_s: float, scale: float = 1.0) -> tuple[TrueAction, ...]:
    """Return actions with their times scaled, and then delayed."""
    return tuple(
        TrueAction(each.kind, each.start_s * scale + delay_s, each.end_s * scale + delay_s) for each in actions
    )


def retimed_lifts(lifts: tuple[TrueLift, ...], delay_s: float, scale: float = 1.0) -> tuple[TrueLift, ...]:
    """Return lifts with their times scaled, and then delayed."""
    return tuple(
        TrueLift(*(replace(end, time_s=end.time_s * scale + delay_s) for end in (lift.origin, lift.destination)))
        for lift in lifts
    )


def _merged(actions: tuple[TrueAction, ...]) -> tuple[TrueAction, ...]:
    """Join neighbouring rests and neighbouring walks, and close the gaps that rounding leaves."""
    merged = [actions[0]]
    for action in actions[1:]:
        if action.kind == merged[-1].kind and action.kind in _IDLE:
            merged[-1] = replace(merged[-1], end_s=action.end_s)
        else:
            merged.append(replace(action, start_s=merged[-1].end_s))
    return tuple(merged)


class Draft:
    """A clip in the making. It is acted at the usual pace, and played ``pace`` times as fast."""

    def __init__(self, body: ShapedBody, pace: float, rng: Generator) -> None:
        self.actor = Actor.standing(body, np.zeros(3), 0)
        self.pace, self.rng = pace, rng
        self.tall = body.stature_m / 1.72
        """Reaches grow with this."""
        self.furniture: list[Floats] = [np.empty((0, 16))]
        self.loose: Floats | None = None
        """(frames, n, 16) solids that move. Only the first can be lifted."""
        self.lifts: tuple[TrueLift, ...] = ()
        self._actions: list[TrueAction] = []

    def did(self, kind: str, until: int | None = None) -> None:
        """Name all that was acted since the last call, or the part of it up to a frame."""
        start_s = self._actions[-1].end_s if self._actions else 0.0
        self._actions.append(TrueAction(kind, start_s, (until or self.actor.frame) / RATE_HZ))

    def stay(self, shortest_s: float, longest_s: float) -> None:
        """Keep still for a random time, which the pace does not change."""
        self.actor.hold(self.rng.uniform(shortest_s, longest_s) * self.pace)

    def stand(self, seconds: float, planted: J = J.LEFT_ANKLE) -> None:
        """Stand up straight with the feet side by side. The ``planted`` joint stays where it is."""
        actor = self.actor
        pose = Actor.standing(actor.body, np.zeros(3), actor.heading_deg).pose
        shift_m = (actor.joints_m() - joints_of(pose, actor.rest_joints_m))[planted] * (1, 0, 1)
        actor.move(facing(pose, 0, shift_m), "stand", seconds)

    def ramps(self, first: int, seconds: float) -> Floats:
        """Return shares for the frames from ``first`` on, which take so long to rise to 1 and to fall back to 0."""
        time_s = np.arange(self.actor.frame + 1 - first) / RATE_HZ
        return smoothstep(time_s / seconds) * smoothstep(time_s[::-1] / seconds)

    def clip(self) -> Clip:
        actor, acted = self.actor, self.actor.movement()
        last = round(actor.frame / self.pace)
        time_s, scale = np.linspace(0, acted.duration_s, last + 1), last / actor.frame
        loose = np.empty((last + 1, 0, 16)) if self.loose is None else resampled(self.loose, time_s)
        lifts = retimed_lifts(self.lifts, 0, scale)
        held = [(round(lift.origin.time_s * RATE_HZ), round(lift.destination.time_s * RATE_HZ)) for lift in lifts]
        return Clip(
            Movement(*acted.at(time_s)),
            _merged(retimed_actions(tuple(self._actions), 0, scale)),
            lifts,
            np.concatenate(self.furniture),
            loose,
            (*held, *[(0, 0)] * (loose.shape[1] - len(held))),
            actor.ahead(0),
            actor.heading_deg,
        )
