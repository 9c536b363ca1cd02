"""Picking something up and putting it down elsewhere, with exact truth; and the same movement with empty hands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicSpline

from ..body.contact import UP
from ..body.model import ShapedBody
from ..body.stance import Arm, Leg, Stance, Y, turn
from ..core.arrays import Floats
from ..core.joints import Joint as J
from . import furniture
from .clothing import dress, sample_body
from .filming import Performance, SimulatedRecording, TrueLift, TrueLiftEnd, film
from .floorwork import WORKING
from .gait import STANDING
from .movement import RATE_HZ, eased
from .props import ROUND, Triple, box, placed
from .script import Actor, on_floor
from .shot import SMALL, Shot

_BOTH = np.ones(2)


def carry(
    actor: Actor, way: Mapping[int, Sequence[float]], first: int, size_m: Floats, grip_m: float, hands: Floats = _BOTH
) -> Floats:
    """Take a box and the hands through frames' grips (x, y, z, heading), and return its (frames, 1, 16) solids.

    The hands set out at the frame ``first``, and hold the box ``grip_m`` above its bottom. ``hands`` has 1 for each
    that takes part, left and right: two hold its sides, and one its middle.
    """
    knots, frames = sorted(way), np.arange(actor.frame + 1)
    grips = CubicSpline(knots, [way[knot] for knot in knots], bc_type="clamped")(frames.clip(knots[0], knots[-1]))
    rotmats = np.array([turn(Y, heading_deg) for heading_deg in grips[:, 3]])
    hands_m = grips[:, None, :3] + hands.min() * (size_m[0] / 2 + 0.02) * np.array([[1], [-1]]) * rotmats[:, None, :, 0]
    shares = eased((frames - knots[0] + 42) / 28) * eased((frames[-1] - frames) / 26)
    actor.reach(first, hands_m[first:], shares[first:, None, None] * hands[:, None])
    centres_m = grips[:, :3] + UP * (size_m[1] / 2 - grip_m)
    return np.array([box(centre_m, size_m, rotmat) for centre_m, rotmat in zip(centres_m, rotmats, strict=True)])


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
    actor, tall = Actor.standing(person.body.joints_m, on_floor(-0.3, -0.3), 0), person.body.stature_m / 1.72
    side = rng.choice([0, 1, -1], p=[0.8, 0.1, 0.1])  # Of the one hand that carries: 1 is the left.
    size_m = u((0.15, 0.2, 0.2), (0.3, 0.38, 0.45)) if side else u((0.25, 0.16, 0.2), (0.55, 0.45, 0.38))
    grip_m, near_m = size_m[1] * (1.15 if side else u(0.55, 0.85)), (0.2 + size_m[2] / 2) * tall
    heights_m = rng.permutation([grip_m if rng.random() < 0.6 else u(0.45, 0.65), u(0.9, 1.35) * tall])
    heights_m[0] = origin_m or heights_m[0]
    ends = [TrueLiftEnd(0, near_m + u(0.06, 0.18), v_m, rng.normal(25 * side, 12)) for v_m in heights_m]
    held_m = (0.33 * side, 0.78 * tall, 0.05) if side else (0, u(0.85, 1.1) * tall, near_m)
    first, way = _move_load(actor, ends, held_m, tall, rng)
    boxes = carry(actor, way, first, size_m, grip_m, np.array([side >= 0, side <= 0], float))
    boxes[..., ROUND], (grasp, *_, release) = rng.random() < 0.15, sorted(way)
    actor.hold(u(0.4, 1.0))

    stands = [stand_under(way[frame], way[frame][1] - grip_m, size_m, rng) for frame in (grasp, release)]
    shot = shot or Shot(SMALL, height_m=u(0.9, 2.3), distance_m=u(2.8, 3.8), direction_deg=u(-100, 100))
    performance = Performance(person, actor.movement(), np.concatenate(stands))
    if not loaded:
        return film(performance, shot, seed)
    filmed = film(replace(performance, carried=boxes, held=((grasp, release),)), shot, seed)
    timed = (replace(end, time_s=at / RATE_HZ + shot.empty_s) for end, at in zip(ends, (grasp, release), strict=True))
    return replace(filmed, lifts=(TrueLift(*timed),))


def _move_load(
    actor: Actor, ends: list[TrueLiftEnd], held_m: Triple, tall: float, rng: Generator
) -> tuple[int, dict[int, list[float]]]:
    """Act it without the hands. Return the frame at which they set out, and the grips that they must pass."""
    u = rng.uniform
    actor.hold(u(0.4, 1.0))
    first = actor.frame
    reach_down(actor, ends[0], tall, rng)
    actor.hold(u(0.4, 1.0))
    way = {actor.frame: grip_at(actor, ends[0])}
    actor.take(replace(STANDING, arms=(WORKING, WORKING)) if held_m[0] == 0 else STANDING, "stand", u(1.0, 1.5))
    rise, heading_deg = actor.frame, rng.choice([-1, 1]) * u(75, 130)
    actor.hold(u(0.5, 2.0) * (rng.random() < 0.35))
    actor.walk([actor.ahead(0.01 + u(0.6, 1.2) * (rng.random() < 0.5), 0, heading_deg)], heading_deg)
    way |= grips_along(actor, rise, held_m)
    reach_down(actor, ends[1], tall, rng)
    way[actor.frame] = grip_at(actor, ends[1])
    actor.hold(u(0.3, 1.2))
    actor.take(STANDING, "stand", 1.0)
    return first, way


def grips_along(actor: Actor, first: int, held_m: Triple) -> dict[int, list[float]]:
    """Return the grips, from the frame ``first`` on, of a load at ``held_m`` from the floor under the pelvis."""
    way = {}
    for frame in np.linspace(first, actor.frame, 2 + (actor.frame - first) // 10).astype(int):
        joints_m = actor.joints_m(frame)
        x, _, z = joints_m[J.LEFT_HIP] - joints_m[J.RIGHT_HIP]
        turned_deg = np.degrees(np.arctan2(-z, x))
        way[frame] = [*joints_m[J.PELVIS] * (1, 0, 1) + turn(Y, turned_deg) @ held_m, turned_deg]
    return way


def reach_down(actor: Actor, end: TrueLiftEnd, tall: float, rng: Generator) -> None:
    """Stoop, squat or something between, as low as the hands must go."""
    low, squat = np.clip((0.95 - end.v_m / tall) / 0.75, 0.1, 1), rng.random()
    leg, arm = Leg(low * (35 + 58 * squat), low * (40 + 90 * squat), 4, 10), Arm(25 + 50 * low, 12, 25, 10)
    stance = Stance(low * (92 - 42 * squat), 40 * low, 0, end.a_deg, (-10 * low, 0, 0), (leg, leg), (arm, arm))
    actor.take(stance, "stand" if low < 0.35 else "", rng.uniform(1.1, 1.5))


def grip_at(actor: Actor, end: TrueLiftEnd) -> list[float]:
    """Return the grip (x, y, z, heading) at an end of a lift, from where the actor stands."""
    return [*actor.ahead(end.h_m, end.v_m, end.a_deg), actor.heading_deg + end.a_deg]


def stand_under(grip: Sequence[float], height_m: float, size_m: Floats, rng: Generator, spare: float = 1.0) -> Floats:
    """What the load rests on, if that is not the floor. ``spare`` scales how much larger than the load it may be."""
    depth_m = size_m[2] + spare * rng.uniform(0, 0.3)
    block = furniture.block(size_m[0] + spare * rng.uniform(0, 0.4), max(height_m, 0.01), depth_m)
    block = placed(block, np.eye(3), (0, 0, (depth_m - size_m[2]) / 2))
    return placed(block, turn(Y, grip[3]), on_floor(grip[0], grip[2]))[: int(height_m > 0.05)]
