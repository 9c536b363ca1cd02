"""Key postures: where the digital human stands for a piece of work, and how it takes hold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from ...body.contact import UP
from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ...core.language import Text, _
from ...core.solids import CENTRE, HALF, NO_SOLIDS, gaps_m
from ...ergonomics.change import Lock
from . import posture as p
from .effort import FIRMLY, MARGIN_M, OFF_LOCK, OFF_SEAT, TERMS, TOPPLES
from .posture import Demands, Human
from .prediction import EASE, least_effort
from .reading import feet_in_stance, feet_in_world, spot_of, spun
from .solver import FIXED, Solved, solve

BOTH, NEITHER = np.array([True, True]), np.array([False, False])
TOLERANCE_M = 0.018
"""A demand that is missed by more than this is not met."""
BELLY_M = 0.2
"""From the ankles to a load that touches the body, as NIOSH's manual has it."""
PALM_M = 0.055
"""From a hand's joint to what it holds."""
_GRIP_SHARES = (0.5, 1.2), (0.7, 0.35)
"""Hands hold a box whose bottom is so high at this share of its height."""
_HIGHEST_GRIP_M, _WIDE_M, _FINGERS_M = 0.35, 0.4, 0.03
"""On a box that is wider than the second, the hands move towards its near corners."""
HIGH_M = 1.15
"""A box on a higher support is held at its near edges, so that the forearms clear the support."""
_AT_HAND_M = (0.5, 0.85, 1.25, 1.5, 1.8), (0.36, 0.44, 0.48, 0.48, 0.36)
"""Nobody stands nearer than the second to work at the height of the first, unless it is a load."""
_LOW_M, _STRADDLE_M, _TOES_OUT = 0.5, 0.05, 0.15
"""For work below this the feet go further apart, and turn out."""
_BACK_M, _FURTHER_M = np.arange(0, 1.3, 0.02), (0.0, 0.07, 0.14, 0.21, 0.28)
_ABOVE_HANDS_M, _ARMS_GO_IN_M = 0.25, 0.04
_DODGES_M = 0.065
"""A rising head or chest can dodge what is in its way by this much."""
_FREE_STANCE = np.array([0.05, 0.05, 3.0])
_ELBOWS_OUT, HANDLE_M = 1.3, 0.085
_GLANCE = 0.4
"""People turn their head less to a thing that they pick up than to one that they work on."""
_NECK_AT_EASE = 0.05, 0.0, 0.0
KEPT = np.full(p.SIZE, FIXED)
"""The stiffness of a posture that is to be kept as far as reach and clearance allow. Chosen."""
KEPT[p.TRUNK], KEPT[p.ARMS] = 7.0, 1.0
KEPT[[p.HIPS_LEFT, p.HIPS_AHEAD]], KEPT[[p.KNEE, p.SPLAY]], KEPT[[p.TILT, p.BEND]] = 16.0, 2.0, 5.0


@dataclass(frozen=True, eq=False)
class Key:
    """A posture with the demand that it answers, or is to answer."""

    human: Human
    posture: Floats
    demand: Demands
    """Of no dimensions."""
    resting: bool = True
    """Whether its load, if it has one, stands on something."""

    @property
    def feet(self) -> Floats:
        """(2, 5) in the world."""
        return feet_in_world(self.posture, self.demand["feet"])

    @property
    def off_feet(self) -> bool:
        return bool(self.demand["seat"][3] or self.demand["kneels"].any())

    @cached_property
    def posed(self) -> Solved:
        return solve(self.human, self.demand[None], self.posture, 0, steps=0)

    def asking(self, **values: Any) -> "Key":
        """Return it with other values in its demand."""
        demand = self.demand.copy()
        for name, value in values.items():
            demand[name] = value
        return replace(self, demand=demand)

    def standing_at(self, spot_m: Floats, heading: float) -> "Key":
        posture = self.posture.copy()
        posture[p.STANCE] = spot_m[0], spot_m[2], heading
        return replace(self, posture=posture)


def at_ease(human: Human, spot_m: Floats, heading: float) -> Key:
    """Return someone who stands with their arms hanging."""
    key = Key(human, p.UPRIGHT, np.zeros((), p.DEMAND)).standing_at(spot_m, heading)
    return key.asking(feet=human.feet, neck=_NECK_AT_EASE)


def eased(key: Key) -> Key:
    """Return someone at ease on their feet, their knees or their seat, where a key has them."""
    if key.off_feet:
        posture = key.posture.copy()
        posture[p.TILT : p.HEEL] = posture[p.HAND_SHIFTS] = 0
        lap_m = key.demand["seat"][:3] + spun(np.array([(0.2, 0.1, 0.2), (-0.2, 0.1, 0.2)]), posture[p.HEADING])
        idle = replace(key, posture=posture).asking(firm=0, grips=0, load=0, load_kg=0, looks=0, palms=0)
        return idle.asking(hands_m=lap_m, guided=bool(key.demand["seat"][3]))
    ease = at_ease(key.human, spot_of(key.posture), key.posture[p.HEADING])
    feet = feet_in_stance(ease.posture, key.feet)
    feet[:, [p.RISE, p.PITCH]] = 0
    return ease.asking(feet=feet)


def grips_m(load: Floats, hands: Bools, above_m: float | None = None, near_m: float | None = None) -> Iterator[Floats]:
    """Yield (2, 3) hands on a solid, the likeliest hold first: two at its sides, or one on its top.

    ``above_m`` is their height over its bottom, and ``near_m`` how far they are before its middle, if those are known.
    An infinite ``near_m`` is its near edges.
    """
    half_m, yaw = load[HALF], np.arctan2(load[7], load[6])
    if not hands.all():
        yield np.tile(load[CENTRE] + UP * (half_m[1] + HANDLE_M if above_m is None else above_m - half_m[1]), (2, 1))
        return
    usual_m = min(2 * half_m[1] * np.interp(load[1] - half_m[1], *_GRIP_SHARES), _HIGHEST_GRIP_M)
    corner_m = max(half_m[2] - _FINGERS_M, 0)
    nearer_m = np.clip(max(2 * half_m[0] - _WIDE_M, half_m[2] - _WIDE_M / 2) if near_m is None else near_m, 0, corner_m)
    nearer_m = half_m[2] if near_m == np.inf else nearer_m
    holds_m = (usual_m, nearer_m), (usual_m, corner_m), (max(usual_m, half_m[1]), corner_m)
    for up_m, back_m in dict.fromkeys(
        (max(up_m, _FINGERS_M + PALM_M) if above_m is None else above_m, back_m) for up_m, back_m in holds_m
    ):
        sides_m = [(side * (half_m[0] + PALM_M), up_m - half_m[1], -back_m) for side in (1, -1)]
        yield np.asarray(load[CENTRE] + spun(np.array(sides_m), yaw))


def first_that_works(choices: Iterable["Choice"]) -> "Choice":
    """Return the first choice that has no trouble and is not cramped, or else the one that comes nearest."""
    failed = []
    for choice in choices:
        if not (choice.trouble or choice.cramped):
            return choice
        failed.append(choice)
    return min(failed, key=lambda each: (bool(each.trouble), each.cost))


def work_at(
    human: Human, hands_m: Floats, hands: Bools, heading: float, load: Floats | None = None, load_kg: float = 0.0
) -> Key:
    """Return the demand that some hands be at (2, 3) places, for someone who faces a heading. It is not solved yet."""
    centre_m = hands_m[hands].mean(0) if load is None else load[CENTRE]
    at_hand_m = float(np.interp(centre_m[1] / human.size, *_AT_HAND_M)) * human.size
    nearest_m = at_hand_m if load is None else BELLY_M + load[5]
    aside_m = 0.6 * human.rest_m[J.LEFT_SHOULDER, 0] * (int(hands[1]) - int(hands[0]))
    key = at_ease(human, centre_m + spun(np.array([aside_m, 0, -nearest_m]), heading), heading)
    feet = human.feet
    if hands_m[hands, 1].min() < _LOW_M:
        feet[:, [p.ANKLE_X, p.YAW]] += np.outer((1, -1), (_STRADDLE_M, _TOES_OUT))
    key = key.asking(feet=feet, hands_m=hands_m, guided=hands, firm=hands, gaze_m=centre_m, effort=1, balanced=1)
    key = key.asking(looks=_GLANCE, nearest=(centre_m[0], centre_m[2], nearest_m))
    if load is None:
        return key.asking(palms=np.outer(hands, -0.6 * UP))
    inwards = spun(np.outer((-1, 1), (1.2 * hands.all(), 0, 0)), np.arctan2(load[7], load[6]))
    return key.asking(load=load, grips=hands, load_kg=hands * load_kg / hands.sum(), palms=inwards)


def seated(key: Key, hips_m: Floats, heading: float) -> Key:
    """Return a demand for someone whose hips are on a seat, with their feet on the floor before it."""
    rest_m = key.human.rest_m
    thigh_m, shank_m = -np.diff(rest_m[[J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE], 1])
    # The shank stands upright, unless the seat is so high that the thigh must hang.
    drop_m = np.clip(hips_m[1] - rest_m[J.LEFT_ANKLE, 1] - shank_m, -0.9 * thigh_m, 0.95 * thigh_m)
    ahead_m = float(np.sqrt(thigh_m**2 - drop_m**2)) - 0.02
    sitting = key.standing_at(hips_m + spun(np.array([0, 0, ahead_m]), heading), heading)
    sitting.posture[[p.HIPS_AHEAD, p.KNEE]] = -ahead_m, np.arccos(drop_m / thigh_m)
    return sitting.asking(feet=key.human.feet, seat=(*hips_m, 1), balanced=0, nearest=0)


def locked(key: Key, locks: Iterable[Lock], origin_m: Floats | float = 0.0) -> Key:
    """Return a demand with hands and feet where the designer has put them, measured from a point."""
    demand = key.demand.copy()
    for lock in locks:
        side, at_m = int(lock.limb.startswith("right")), np.add(lock.at_m, origin_m)
        if lock.limb.endswith("foot"):
            demand["locks"][side], demand["nearest"] = (at_m[0], at_m[2], 1), 0
        else:
            demand["hands_m"][side], demand["guided"][side], demand["firm"][side] = at_m, 1, 1
    return replace(key, demand=demand)


def stiffness_of(key: Key, stance: Floats | float, body: Floats = EASE) -> Floats:
    """Return the (26,) stiffness with which a key is solved. A seat fixes the stance."""
    stiffness = body.copy()
    stiffness[p.STANCE] = FIXED if key.demand["seat"][3] else stance
    if key.demand["locks"][:, 2].any():
        stiffness[p.FOOT_SHIFTS], stiffness[p.STANCE] = 4.0, np.minimum(stance, 1.0)
    idle = p.HAND_SHIFT + 3 * np.flatnonzero(key.demand["firm"] == 0)
    stiffness[idle[:, None] + np.arange(3)] = 3.0
    return stiffness


def chosen(key: Key, solids: Floats = NO_SOLIDS, stance: Floats | float = _FREE_STANCE) -> "Choice":
    """Return the stance and the posture of least effort for a demand.

    ``stance`` is the stiffness of the two coordinates and the heading that the key comes with. The stance leaves room
    to stand upright. Someone whose head would be caught under a shelf as they rise stands further back, or squats.
    """
    if key.off_feet or np.min(stance) >= FIXED or key.demand["locks"].any():
        return _least_effort(key, solids, stance)
    first = _least_effort(key := with_room_to_stand(key, solids), solids, stance)
    if first.trouble or can_rise(first.key, solids):
        return first
    now_m, closed = float(key.demand["nearest"][2]), _closed_up(key, solids)
    for back_m, squats in product(_FURTHER_M, dict.fromkeys((float(key.demand["squats"]), 1.0))):
        further = key.asking(nearest=(*key.demand["nearest"][:2], now_m + back_m), squats=squats)
        if not (choice := _least_effort(further, closed, stance)).trouble and can_rise(choice.key, solids):
            return choice
    return replace(first, cramped=True)


def _closed_up(key: Key, solids: Floats) -> Floats:
    """Return solids with the space beneath those above the hands filled in, so that no head goes between boards."""
    level_m = key.demand["hands_m"][key.demand["firm"] > 0, 1].max(initial=0) + _ABOVE_HANDS_M
    filled = solids[(solids[:, 1] - solids[:, 4] > level_m) & (solids[:, [3, 5]].min(1) > _ARMS_GO_IN_M)]
    filled[:, 1], filled[:, 4] = (filled[:, 1] + level_m) / 2, (filled[:, 1] - level_m) / 2
    filled[:, [3, 5]] -= _ARMS_GO_IN_M
    return np.vstack([solids, filled])


def with_room_to_stand(key: Key, solids: Floats) -> Key:
    """Return a demand whose stance is moved back until the upright body is clear, and may come no nearer than that."""
    postures, heading = np.tile(key.posture, (len(_BACK_M), 1)), key.posture[p.HEADING]
    postures[:, :2] -= np.outer(_BACK_M, (np.sin(heading), np.cos(heading)))
    postures[:, p.TRUNK] = p.UPRIGHT[p.TRUNK]
    demand = eased(key).demand
    human, pose = key.human, solve(key.human, demand[None], postures[0], 0, steps=0).poses[0]
    body = human.ball_bones < J.LEFT_SHOULDER
    bones, balls_m = pose[human.ball_bones[body]], human.balls_m[body]
    centres_m = (
        bones[:, 3]
        + np.einsum("nij,ni->nj", bones[:, :3], balls_m[:, :3])
        + (spot_of(postures) - spot_of(postures[0]))[:, None]
    )
    inside = np.isfinite(gaps_m(np.vstack([solids, key.demand["load"]]), centres_m, balls_m[:, 3], MARGIN_M))
    posture = postures[min(int(inside.argmin()) + 1, len(inside) - 1)]
    if not inside[0] or inside.all():
        return key
    *work_m, least_m = key.demand["nearest"]
    key = key.standing_at(spot_of(posture), heading)
    return key.asking(nearest=(*work_m, max(least_m, np.linalg.norm(posture[:2] - work_m)))) if least_m else key


def can_rise(key: Key, solids: Floats) -> bool:
    """Return whether the head and the trunk have a clear way from a key to standing upright."""
    upright, human = eased(key), key.human
    postures = np.linspace(key.posture * (np.arange(p.SIZE) < p.FOOT_SHIFT), upright.posture, 8)
    terms = solve(human, np.tile(upright.demand, len(postures)), postures, 0, solids, steps=0).terms[:, TERMS + 2 :]
    return bool(terms[:, np.isin(human.ball_bones, (J.SPINE3, J.HEAD))].max() < FIRMLY * _DODGES_M)


def _least_effort(key: Key, solids: Floats, stance: Floats | float) -> "Choice":
    stiffness, winged, heading = stiffness_of(key, stance), key.posture.copy(), key.posture[p.HEADING]
    # An elbow that starts beneath a board cannot find its way over it.
    winged[p.ARMS] = _ELBOWS_OUT
    winged[:2] -= (stiffness[:2] < FIXED) * _FURTHER_M[-1] * np.array([np.sin(heading), np.cos(heading)])
    return first_that_works(
        Choice.of(key, least_effort(key.human, key.demand[None], key.posture, stiffness, solids, starts=start[None]))
        for start in (key.posture, winged)
    )


def kept(key: Key, solids: Floats, stance: Floats | float, start: Floats) -> "Choice":
    """Return the posture nearest to a key's own that meets its demand, searching from a (26,) one that does."""
    demand, stiffness = key.asking(effort=0).demand, stiffness_of(key, stance, KEPT)
    starts = np.unique([key.posture, start], axis=0)
    found = solve(key.human, np.tile(demand, len(starts)), key.posture, stiffness, solids, starts=starts)
    return Choice.of(key, found[[found.costs.argmin()]])


@dataclass(frozen=True, eq=False)
class Choice:
    """A solved key, and what it comes to."""

    key: Key
    cost: float
    trouble: Text | None
    """Why it does not meet its demand."""
    cramped: bool = False
    """Whether something is over the head, so that there is no straight way up."""

    @staticmethod
    def of(asked: Key, solved: Solved) -> "Choice":
        misses_m = solved.terms[0] / FIRMLY
        locked = max(np.abs(misses_m[OFF_LOCK : OFF_LOCK + 4]).max(), np.abs(misses_m[[OFF_SEAT, OFF_SEAT + 2]]).max())
        short_m, inside_m = float(solved.short_m[0]), float(solved.inside_m[0])
        trouble = None
        if misses_m[TERMS] > TOLERANCE_M:
            trouble = _("the load does not fit there")
        elif max(short_m, 4 * misses_m[TOPPLES : TOPPLES + 2].max(), locked) > TOLERANCE_M:
            heavy = asked.demand["load_kg"].sum() > asked.human.masses[:, 3].sum() / 2
            topples = heavy and misses_m[TOPPLES : TOPPLES + 2].any()
            trouble = _("the load is too heavy to balance") if topples else _("it is out of reach")
        elif inside_m > TOLERANCE_M:
            trouble = _("there is no room for the body")
        return Choice(replace(asked, posture=solved.postures[0]), float(solved.costs[0]), trouble)
