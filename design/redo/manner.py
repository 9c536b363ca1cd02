"""The key posture of a changed visit: the digital human's own, with as much of the worker's manner as still fits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...core.arrays import Floats
from ...core.joints import Joint as J
from ...core.solids import NO_SOLIDS
from ...ergonomics import angles
from ...ergonomics.change import Lock
from ...simulate.human import posture as p
from ...simulate.human.keys import Choice, Key, can_rise, chosen, first_that_works, grips_m, kept, locked, work_at
from ...simulate.human.prediction import manner_of
from ...simulate.human.reading import read_poses, spot_of, spun
from ...simulate.human.solver import FIXED
from .places import LOW_M, LOWEST_GRIP_M, likeness_of, with_stance
from .visits import FEET, KNEES, SEAT, Visit

_KNEE_DOWN_M, _SQUATS_BELOW_M, _KEPT_WITH_LOCK = 0.16, 0.65, 0.7
_STANCE = np.array([25.0, 25.0, 12.0])
"""The feet stay where they were, unless reach or clearance moves them: what kept the worker there may not be drawn."""
_WIDEST_M, _MOST_CHANGE = 0.28, 1.2


@dataclass(frozen=True, eq=False)
class Done:
    """A visit's key, and how like the recorded work it is, from 0 to 1."""

    key: Key
    trouble: str | None
    likeness: float


def recorded_key(human: p.Human, rotvecs: Floats, joints_m: Floats, base: str, heading: float | None = None) -> Key:
    """Return the key of one of a body's own (24, 3) poses, on whatever bears it."""
    rotvecs, joints_m = (np.array(each[None], np.float64) for each in (rotvecs, joints_m))
    postures, demands = read_poses(
        human, rotvecs, joints_m[:, 0], None if heading is None or base != FEET else np.array([heading])
    )
    key = Key(human, postures[0], demands[0, ...], resting=False)
    if base == SEAT:
        return key.asking(seat=(*joints_m[0, angles.HIPS].mean(0), 1))
    return key.asking(kneels=joints_m[0, angles.KNEES, 1] < _KNEE_DOWN_M) if base == KNEES else key


def done_again(was: Visit, now: Visit, human: p.Human, solids: Floats, locks: Sequence[Lock] = ()) -> Done:
    """Return a body's key for a visit that has changed."""
    worker = _workers_key(was)
    likeness, base = likeness_of(was, now, human.size / worker.human.size) * _KEPT_WITH_LOCK ** len(locks), now.base
    low = was.centre_m[1] < LOW_M and now.centre_m[1] < _SQUATS_BELOW_M and was.base == FEET
    squats = float(manner_of(worker.posture[p.KNEE])) * low
    holds = _asked(human, now, was, worker=worker, base=base, likeness=likeness, squats=squats)
    choice = _chosen([locked(each, locks) for each in holds], solids, knuckles=not locks)
    if likeness > 0.02 and not choice.trouble:
        model, own_pose = _as_modelled(was, squats), _on_flat_feet(worker, base)
        posture, parts = choice.key.posture.copy(), slice(p.TRUNK.start, p.ARMS.stop)
        # The worker's posture changes as the digital human's does, but a small move cannot change it much.
        most = _MOST_CHANGE * math.sqrt(-math.log(likeness))
        posture[parts] += likeness * (own_pose + (posture - model).clip(-most, most) - posture)[parts]
        neck = {"neck": worker.demand["neck"], "looks": choice.key.demand["looks"] * (1 - likeness)}
        own = kept(
            replace(choice.key, posture=posture.clip(p.LEAST, p.MOST)).asking(**neck, balanced=1 - likeness),
            solids,
            _STANCE,
            choice.key.posture,
        )
        choice = (
            own
            if not own.trouble and (base != FEET or can_rise(own.key, solids) or not can_rise(choice.key, solids))
            else choice
        )
    return Done(choice.key, choice.trouble, likeness)


@lru_cache(64)
def _workers_key(visit: Visit) -> Key:
    return recorded_key(visit.worker, visit.rotvecs, visit.joints_m, visit.base, visit.heading)


@lru_cache(64)
def _as_modelled(was: Visit, squats: float) -> Floats:
    """Return the digital human's posture for the work as it was recorded."""
    worker = _workers_key(was)
    holds = _asked(
        worker.human, with_stance(was, was, 1.0), was, worker=worker, base=was.base, likeness=1.0, squats=squats
    )
    return _chosen(holds, NO_SOLIDS, knuckles=True).key.posture


def _chosen(holds: list[Key], solids: Floats, *, knuckles: bool) -> Choice:
    """Return the first hold that works. With ``knuckles``, those go where the hold has two hands on a load."""
    choice = first_that_works(chosen(each, solids, _STANCE) for each in holds)
    if knuckles and choice.key.demand["grips"].all():
        exact = kept(choice.key.asking(hands_m=_for_knuckles_m(choice.key)), solids, FIXED, choice.key.posture)
        return choice if exact.trouble else exact
    return choice


def _asked(
    human: p.Human, visit: Visit, was: Visit, *, worker: Key, base: str, likeness: float, squats: float
) -> list[Key]:
    load, load_kg, found = visit.load, visit.load_kg or 0.0, []
    above_m = visit.centre_m[1] - visit.bottom_m
    for hands_m in [visit.hands_m] if load is None else grips_m(load, visit.hands, above_m, visit.near_m):
        key = work_at(human, hands_m, visit.hands, visit.heading, load, load_kg).standing_at(
            visit.spot_m, visit.heading
        )
        key = key.asking(
            squats=squats,
            nearest=(*visit.centre_m[::2], visit.reach_m),
            load_kg=visit.hands * load_kg / visit.hands.sum(),
        )
        if base == FEET:
            feet = worker.demand["feet"] * (1, 0, 1, 1, 0)
            feet -= feet.mean(0)
            feet[:, p.ANKLE_X] = np.abs(feet[:, p.ANKLE_X]).clip(0.07, _WIDEST_M) * (1, -1)
            feet[:, [p.ANKLE_Z, p.YAW]] = feet[:, [p.ANKLE_Z, p.YAW]].clip((-_WIDEST_M, -0.6), (_WIDEST_M, 0.6))
            found.append(key.asking(feet=key.demand["feet"] + likeness * (feet - key.demand["feet"])))
            continue
        # The seat or the knees stay where they were, unless the whole workplace has moved.
        turn, own = visit.heading - was.heading, worker.demand
        hips_m, spot_m = (
            visit.spot_m + spun(each - was.spot_m, turn) for each in (own["seat"][:3], spot_of(worker.posture))
        )
        posture = worker.posture * (np.arange(p.SIZE) < p.TILT) + p.UPRIGHT * (np.arange(p.SIZE) >= p.TILT)
        key = replace(key, posture=posture).standing_at(spot_m, worker.posture[p.HEADING] + turn)
        feet = own["feet"].copy()
        feet[:, p.RISE] += (
            (base == SEAT) * max(worker.human.rest_m[J.LEFT_KNEE, 1] - human.rest_m[J.LEFT_KNEE, 1], 0) / 2
        )
        found.append(key.asking(feet=feet, seat=(*hips_m, own["seat"][3]), kneels=own["kneels"], balanced=0, nearest=0))
    return found


def _on_flat_feet(worker: Key, base: str) -> Floats:
    """Return the worker's posture with the rise of the heels as a part of it."""
    posture = worker.posture.copy()
    posture[p.HEEL] = (base == FEET) * worker.demand["feet"][:, p.PITCH].min()
    return posture


def _for_knuckles_m(key: Key) -> Floats:
    """Return (2, 3) hands that put the knuckles, to which a lift's height is measured, where a key has the hands."""
    joints_m, hands_m, load = key.posed.joints_m[0], key.demand["hands_m"].copy(), key.demand["load"]
    hands_m[:, 1] += (joints_m[angles.HANDS] - angles.knuckles_m(joints_m))[:, 1].mean()
    return np.asarray(np.maximum(hands_m, (-np.inf, load[1] - load[4] + LOWEST_GRIP_M, -np.inf)))
