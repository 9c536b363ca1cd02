"""How near a body comes to the things of a scene."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..body.balls import Balls, balls_of
from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats
from ..core.motion import Motion
from ..core.solids import gaps_m, solids_of
from ..core.things import Thing, Things
from .angles import HANDS, WRISTS
from .assessment import Assessment
from .blocks import blocks

COLLIDES_M = 0.02
"""A body that is deeper in a thing than this collides with it. Less is clothing, or a touch."""
NEAR_M = 0.5
"""Clearance is measured up to here."""
_AT_HAND_M = 0.15


@dataclass(frozen=True)
class Contact:
    """One thing, over a recording."""

    thing: Thing
    clearance_m: float
    """The least; negative in a collision, and infinite beyond ``NEAR_M``."""
    nearest_at_s: float | None
    colliding_s: float
    at_hand_s: float
    reach_m: float | None
    """The furthest that a hand is from the ankles while it is at the thing."""


@lru_cache(4)
def _handless(body: ShapedBody) -> Balls:
    """The hands are there to touch things."""
    return balls_of(body).without(WRISTS + HANDS)


def clearances_m(
    things: Things, body: ShapedBody, rotvecs: Floats, pelvis_m: Floats, within_m: float = NEAR_M
) -> Floats:
    """Return the (things, ...) gaps between things and a body in (..., 24, 3) poses; infinite beyond ``within_m``."""
    if not things:
        return np.empty((0, *pelvis_m.shape[:-1]))
    balls = _handless(body)
    centres_m = balls.centres_m(rotvecs, pelvis_m)
    return np.array([gaps_m(solids_of([thing]), centres_m, balls.radii_m, within_m) for thing in things])


def colliding(things: Things, body: ShapedBody, rotvecs: Floats, pelvis_m: Floats) -> list[int]:
    """Return the indices of the things that a body in a (24, 3) pose is in."""
    return list(np.flatnonzero(clearances_m(things, body, rotvecs, pelvis_m, 0.0) < -COLLIDES_M).tolist())


def at_hand(thing: Thing, joints_m: Floats) -> Bools:
    """Return (..., 2) whether each hand of (..., 24, 3) joints is at a thing."""
    return np.isfinite(gaps_m(solids_of([thing]), joints_m[..., HANDS, None, :], 0.0, _AT_HAND_M))


def contacts_of(things: Things, motion: Motion, assessment: Assessment) -> tuple[Contact, ...]:
    """Return what each thing comes to over the scored frames."""
    return tuple(_contact(thing, motion, assessment) for thing in things)


def _contact(thing: Thing, motion: Motion, assessment: Assessment) -> Contact:
    least_m, hands = np.full(len(motion.time_s), np.inf), np.zeros((len(motion.time_s), 2), np.bool_)
    for frames, (rotvecs, joints_m) in blocks(motion.rotvecs, motion.joints_m):
        least_m[frames] = clearances_m((thing,), assessment.body, rotvecs, joints_m[:, 0])[0]
        hands[frames] = at_hand(thing, joints_m)
    least_m[~assessment.scored], hands[~assessment.scored] = np.inf, False
    return Contact(
        thing,
        float(least_m.min()),
        float(motion.time_s[least_m.argmin()]) if np.isfinite(least_m.min()) else None,
        float(assessment.exposure_s @ (least_m < -COLLIDES_M)),
        float(assessment.exposure_s @ hands.any(1)),
        float(assessment.angles.hand_reach_m[hands.T].max()) if hands.any() else None,
    )
