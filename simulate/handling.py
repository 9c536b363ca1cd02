"""Picking something up and putting it down elsewhere, with exact truth; and the same movement with empty hands."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..body.contact import UP
from ..body.model import ShapedBody
from ..body.stance import Y, turn
from ..core.arrays import Bools, Floats
from ..core.solids import CENTRE, HALF, NO_SOLIDS, solids_at
from .clothing import dress, sample_body
from .filming import Performance, SimulatedRecording, TrueLift, TrueLiftEnd, film
from .human import posture as p
from .human.keys import Key, at_ease, chosen, eased, first_that_works, grips_m, work_at
from .human.moves import RATE_HZ
from .human.reading import spot_of, spun, wrapped, yaw_of
from .human.solver import FIXED
from .poses import ANKLES, HANDS
from .props import ROUND, box
from .script import Actor, on_floor
from .shot import SMALL, Shot

_STANCE = np.array([25.0, 25.0, 25.0])
"""The feet stay where the script has them, unless there is no room."""
_SAME_STANCE = 0.05
"""In metres and in radians."""


@dataclass(frozen=True, eq=False)
class Load:
    """What is lifted, and how."""

    size_m: Floats
    grip_m: float
    """The hands' height over its bottom."""
    side: int = 0
    """The one hand that holds it: 1 is the left and -1 the right. 0 is both."""
    squats: float = 0.0
    """From -1 for a stoop to 1 for a squat."""
    kg: float = 10.0

    @property
    def hands(self) -> Bools:
        return hands_on(self.side)


def hands_on(side: int) -> Bools:
    """Return whether the left and the right hand are used: the left for 1, the right for -1, and both for 0."""
    return np.array([side >= 0, side <= 0])


@dataclass(frozen=True, eq=False)
class Lifted:
    """Frames are the actor's."""

    boxes: Floats
    """(frames, 1, 16) the load in every frame so far."""
    stands: Floats
    """(n, 16) what it rests on at its ends."""
    lift: TrueLift
    grasp: int
    release: int
    steps: tuple[int, int]
    """The first and the last frame of the steps between its ends."""


def lift(
    actor: Actor,
    load: Load,
    ends: list[TrueLiftEnd],
    spot_m: Floats,
    heading_deg: float,
    pauses_s: tuple[float, float],
    solids: Floats | None = None,
) -> Lifted:
    """Have the digital human take a load up where the actor stands, set it down from another spot, and stand.

    Args:
        actor: Who does it.
        load: What is lifted.
        ends: Where the hands are to be at each end, from the feet there. The truth is where they get to.
        spot_m: (3,) the floor between the ankles at the second end.
        heading_deg: There.
        pauses_s: At each end.
        solids: (n, 8) what the load rests on and must clear. Without them, a block is put under each end.
    """
    stances = (actor.ahead(0), actor.heading_deg), (spot_m, heading_deg)
    asked = [_asked(actor.human, load, end, *stance) for end, stance in zip(ends, stances, strict=True)]
    blocks = [_block_under(key.demand["load"]) for key in asked if solids is None]
    solids = np.vstack([NO_SOLIDS, *blocks]) if solids is None else solids
    origin = _without_needless_steps(asked[0], actor.key, solids)
    destination = _without_needless_steps(asked[1], origin, solids)
    actor.go(origin, solids)
    actor.keep(pauses_s[0])
    grasp, moved = actor.frame, actor.go(destination, solids, carries=True)
    release = actor.frame
    actor.keep(pauses_s[1])
    actor.go(eased(destination), solids)
    loads = np.pad(
        np.vstack([origin.demand["load"], moved.acted.loads]), ((grasp, actor.frame - release), (0, 0)), "edge"
    )
    truth = TrueLift(_true_end(origin, grasp), _true_end(destination, release))
    steps = grasp + moved.stepping.start, grasp + moved.stepping.stop
    return Lifted(_drawn(loads)[:, None], _drawn(np.vstack([NO_SOLIDS, *blocks])), truth, grasp, release, steps)


def _asked(human: p.Human, load: Load, end: TrueLiftEnd, spot_m: Floats, heading_deg: float) -> Key:
    heading, bearing = np.radians([heading_deg, heading_deg + end.a_deg]).tolist()
    centre_m = spot_m + spun(np.array([0, end.v_m - load.grip_m + load.size_m[1] / 2, end.h_m]), bearing)
    solid = solids_at(centre_m, load.size_m, bearing)
    key = work_at(human, next(grips_m(solid, load.hands, load.grip_m, 0.0)), load.hands, heading, solid, load.kg)
    return key.standing_at(spot_m, heading).asking(
        feet=at_ease(human, spot_m, heading).demand["feet"], squats=load.squats
    )


def _without_needless_steps(key: Key, before: Key, solids: Floats) -> Key:
    """Return a demand solved. The feet stay as they were before, if it has them about there and that works."""
    here = key.standing_at(spot_of(before.posture), before.posture[p.HEADING]).asking(feet=eased(before).demand["feet"])
    near = np.abs(wrapped(here.posture - key.posture)[p.STANCE]).max() < _SAME_STANCE
    tries = ((here, FIXED),) * bool(near) + ((key, _STANCE),)
    return first_that_works(chosen(each, solids, stance) for each, stance in tries).key


def _block_under(load: Floats) -> Floats:
    """Return nothing for a load on the floor."""
    height_m = load[1] - load[4]
    block = np.concatenate(
        [load[CENTRE] * (1, 0, 1) + UP * height_m / 2, load[HALF] * (1.1, 0, 1) + UP * height_m / 2, load[6:]]
    )
    return block[None][: int(height_m > 0.05)]


def _drawn(solids: Floats) -> Floats:
    """Return (n, 8) upright solids as the (n, 16) ones that are filmed."""
    turns_deg = np.degrees(np.arctan2(solids[:, 7], solids[:, 6]))
    drawn = (
        box(each[CENTRE], 2 * each[HALF], turn(Y, turn_deg)) for each, turn_deg in zip(solids, turns_deg, strict=True)
    )
    return np.concatenate([np.empty((0, 16)), *drawn])


def _true_end(key: Key, frame: int) -> TrueLiftEnd:
    joints_m = key.posed.joints_m[0]
    hands_m = joints_m[HANDS, :][key.demand["grips"] > 0].mean(0)
    out_m = (hands_m - joints_m[ANKLES, :].mean(0)) * (1, 0, 1)
    aside = wrapped(yaw_of(out_m) - key.posture[p.HEADING])
    return TrueLiftEnd(frame / RATE_HZ, float(np.linalg.norm(out_m)), float(hands_m[1]), float(np.degrees(aside)))


def random_load(rng: Generator, side: int, widest_m: float = 0.55) -> Load:
    """Return a carton or a sack for two hands, or a bag for the left (1) or the right (-1)."""
    u = rng.uniform
    size_m = u((0.15, 0.2, 0.2), (0.3, 0.38, 0.45)) if side else u((0.25, 0.16, 0.2), (widest_m, 0.42, 0.38))
    grip_m = size_m[1] + 0.07 if side else size_m[1] * u(0.55, 0.85)
    return Load(size_m, grip_m, side, u(-1, 1), u(4, 15))


def reach_low(actor: Actor, end: TrueLiftEnd, side: int, squats: float) -> Floats:
    """Have the digital human go down until the hands on a side are at a place, and return that (3,) place."""
    hands = hands_on(side)
    place_m, heading = actor.ahead(end.h_m, end.v_m, end.a_deg), float(np.radians(actor.heading_deg))
    hands_m = place_m + spun(np.outer((1, -1), (0.12 * hands.all(), 0, 0)), heading)
    key = work_at(actor.human, hands_m, hands, heading).standing_at(spot_of(actor.key.posture), heading)
    actor.go(chosen(key.asking(feet=eased(actor.key).demand["feet"], squats=squats, nearest=0), NO_SOLIDS, FIXED).key)
    return place_m


def handling(
    seed: int = 0,
    shot: Shot | None = None,
    *,
    loaded: bool = True,
    body: ShapedBody | None = None,
    origin_m: float | None = None,
) -> SimulatedRecording:
    """Film a random carton, sack or bag being lifted or lowered, and half of the time carried a few steps.

    The worker starts facing +Z. Without a ``shot`` the seed also places the camera. ``origin_m`` is
    the hands' height at the start, in place of the seed's.
    """
    rng = np.random.default_rng([seed, 2])
    u, person = rng.uniform, dress(body or sample_body(rng), rng)
    actor, tall = Actor.standing(person.body, on_floor(-0.3, -0.3), 0), person.body.stature_m / 1.72
    side = int(rng.choice([0, 1, -1], p=[0.8, 0.1, 0.1]))
    load = random_load(rng, side)
    heights_m = rng.permutation([load.grip_m if rng.random() < 0.6 else u(0.45, 0.65), u(0.9, 1.35) * tall])
    heights_m[0] = origin_m or heights_m[0]
    load = replace(load, grip_m=min(load.grip_m, *heights_m))
    ends = [
        TrueLiftEnd(0, (0.2 + load.size_m[2] / 2) * tall + u(0.06, 0.18), v_m, rng.normal(25 * side, 12))
        for v_m in heights_m
    ]
    actor.hold(u(0.4, 1.0))
    heading_deg = rng.choice([-1, 1]) * u(90, 130)
    spot_m = actor.ahead(u(0.6, 1.2) * (rng.random() < 0.5), 0, heading_deg)
    lifted = lift(actor, load, ends, spot_m, heading_deg, (u(0.4, 1.0), u(0.3, 1.2)))
    lifted.boxes[..., ROUND] = rng.random() < 0.15
    actor.hold(u(0.4, 1.0))

    shot = shot or Shot(SMALL, height_m=u(0.9, 2.3), distance_m=u(2.8, 3.8), direction_deg=u(-100, 100))
    performance = Performance(person, actor.movement(), lifted.stands)
    if not loaded:
        return film(performance, shot, seed)
    filmed = film(replace(performance, carried=lifted.boxes, held=((lifted.grasp, lifted.release),)), shot, seed)
    timed = (replace(end, time_s=end.time_s + shot.empty_s) for end in (lifted.lift.origin, lifted.lift.destination))
    return replace(filmed, lifts=(TrueLift(*timed),))
