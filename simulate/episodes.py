"""Episodes with empty hands: resting, reaching, holding a posture, working with the hands, sitting and crawling."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ..body.stance import Arm, Leg, Stance, Y, turn
from ..core.arrays import Floats
from ..core.joints import Joint as J
from . import furniture
from .clip import Draft
from .filming import TrueLiftEnd
from .floorwork import WORKING, crawl_step, half_rise, kneel_down
from .handling import reach_low
from .human.keys import eased
from .human.moves import RATE_HZ
from .poses import FEET, HANDS, HIPS
from .props import CENTRE, box, placed
from .script import STANDING

_FOLDED = (Arm(28, 12, 108, 78), Arm(22, 12, 98, 80))
_IN_LAP = Arm(14, 25, 52, 35)


def rest(draft: Draft) -> None:
    """Stay as one is, sometimes with the arms folded."""
    first, folds = draft.actor.frame, draft.rng.random() < 0.2
    draft.stay(2.5 if folds else 1.25, 3.0)
    if folds:
        draft.actor.pose_arms(first, _FOLDED, draft.ramps(first, 0.7))
    draft.did("rest")


def reach(draft: Draft) -> None:
    """Reach to the floor, to knee height, across a bench, to a high shelf or to the side; sometimes from a chair."""
    actor, rng, u = draft.actor, draft.rng, draft.rng.uniform
    place = rng.choice(["floor", "knee", "bench", "shelf", "side", "chair"], p=[0.2, 0.15, 0.18, 0.17, 0.15, 0.15])
    if place == "chair":
        with _seated(draft) as seated:
            _maybe_rest(draft)
            _reach_to(draft, rng.choice(["forward", "side"]), seated)
            _maybe_rest(draft)
    elif place in ("floor", "knee"):
        side, tall = rng.choice([0, 1, -1]), draft.tall
        end = TrueLiftEnd(0, u(0.36, 0.5) * tall, u(0.08, 0.18) if place == "floor" else u(0.42, 0.58), 15 * side)
        place_m = reach_low(actor, end, side, u(-1, 1))
        actor.keep(u(0.2, 2.0) * draft.pace)
        actor.go(eased(actor.key))
        if place == "knee":
            draft.furniture.append(_at(furniture.block(0.45, end.v_m - 0.07, 0.28), place_m, 0.1))
        draft.did("reach")
    else:
        _reach_to(draft, place, STANDING)


def _reach_to(draft: Draft, place: str, neutral: Stance) -> None:
    """Reach from a neutral stance and return to it. The furniture is built where the hand arrives."""
    actor, rng, u = draft.actor, draft.rng, draft.rng.uniform
    side, both = int(rng.integers(2)), place != "side" and rng.random() < 0.4
    left = 1 - 2 * side
    if place == "shelf":
        arm, stance = Arm(u(120, 155), u(5, 25), u(10, 35), 0), replace(neutral, trunk=u(-3, 5), neck=(-20, 0, 0))
    elif place == "side":
        arm = Arm(u(55, 90), u(35, 65), u(8, 25))
        stance = replace(neutral, trunk=u(5, 18), twist=left * u(28, 50), side_bend=-left * u(3, 15))
    else:
        trunk = u(28, 52) if place == "bench" else u(15, 35)
        arm = Arm(trunk + u(50, 68), u(3, 18), u(8, 25))
        stance = replace(neutral, trunk=trunk, spine=0.5 * trunk, twist=0 if both else -left * u(0, 15))
    other = arm if both else neutral.arms[0] if actor.posture == "sit" else Arm(8 + 0.5 * max(stance.trunk, 0), 35)
    posture, hips_m = actor.posture, actor.joints_m()[HIPS, 1].mean()
    start = actor.pose
    actor.take(
        replace(stance, arms=(other, arm) if side else (arm, other)), "sit" if posture == "sit" else "", u(0.9, 1.3)
    )
    hand_m = actor.joints_m()[HANDS[side]]
    draft.stay(0.2, 2.0)
    actor.move(start, posture, u(0.9, 1.3))
    draft.did("reach")
    if place == "shelf":
        draft.furniture.append(_rack(hand_m[1] - 0.06, max(hand_m[2] - 0.06, 0.3)))
    elif place == "bench":
        draft.furniture.append(_bench(draft, min(hand_m[1] - 0.08, hips_m), 0.28))
    elif place == "side":
        draft.furniture.append(_at(furniture.block(0.3, min(hand_m[1] - 0.08, 1.1), 0.3), hand_m, 0.1))


def hold(draft: Draft) -> None:
    """Keep still in a stoop, with the arms overhead, twisted, kneeling or squatting."""
    actor, rng, u = draft.actor, draft.rng, draft.rng.uniform
    posture = rng.choice(["stoop", "overhead", "twist", "kneel", "squat"], p=[0.3, 0.22, 0.18, 0.15, 0.15])
    if posture in ("kneel", "squat"):
        with _kneeling(draft) if posture == "kneel" else _squatting(draft):
            draft.stay(4.5, 8)
            draft.did("hold")
        return
    if posture == "stoop":
        trunk, knee = u(37, 80), u(8, 28)
        leg, arm = Leg(0.6 * knee + 0.12 * trunk, knee, 1, 7), Arm(trunk + u(-15, 15), 15, u(15, 55), 25)
        stance = Stance(trunk, u(0.3, 0.55) * trunk, neck=(u(-15, 10), 0, 0), legs=(leg, leg), arms=(arm, arm))
    elif posture == "overhead":
        left, right = (Arm(u(125, 160), u(5, 45), u(15, 65), u(-30, 10)) for _ in range(2))
        stance = replace(STANDING, trunk=u(-6, 3), neck=(u(-35, -10), 0, 0), arms=(left, right))
    else:
        twist, arm = rng.choice([-1, 1]) * u(40, 55), Arm(u(15, 50), 25, u(40, 85), 25)
        stance = replace(STANDING, trunk=u(2, 18), twist=twist, neck=(5, 0.4 * twist, 0), arms=(arm, arm))
    actor.take(stance, "", u(0.9, 1.4))
    draft.stay(4.5, 8)
    draft.stand(u(0.9, 1.3))
    draft.did("hold")


def hand_work(draft: Draft) -> None:
    """Make repeated strokes at a bench, on a chair or on the knees."""
    actor, rng, tall, u = draft.actor, draft.rng, draft.tall, draft.rng.uniform
    where = rng.choice(["bench", "chair", "floor"], p=[0.5, 0.3, 0.2])
    if where == "bench":
        top_m = u(0.8, 1.0) * tall
        draft.furniture.append(_bench(draft, top_m, 0.26))
        _strokes(draft, actor.ahead(u(0.36, 0.42) * tall, top_m + 0.12), u(10, 20) + 50 * (0.9 - top_m / tall))
    elif where == "chair":
        with _seated(draft):
            _maybe_rest(draft)
            _strokes(draft, actor.joints_m()[J.PELVIS] + np.array([0, u(0.18, 0.3), 0.38]) * tall, u(3, 14))
            _maybe_rest(draft)
    else:
        with _kneeling(draft):
            place_m = actor.joints_m()[J.NECK] * (0, 1, 1) + np.array([0, -0.36, 0.27]) * tall
            _strokes(draft, place_m, 0)


def _strokes(draft: Draft, place_m: Floats, lean_deg: float) -> None:
    """Take the hands to a place, move one or both to and fro there, and take them back."""
    actor, rng, u, first = draft.actor, draft.rng, draft.rng.uniform, draft.actor.frame
    draft.stay(5 + 1.4 / draft.pace, 9)
    shares, time_s = draft.ramps(first, 0.7), np.arange(actor.frame + 1 - first) / RATE_HZ / draft.pace
    phase = 2 * np.pi * u(0.55, 1.4) * time_s + 0.4 * np.sin(u(0.5, 1.0) * time_s + u(0, 6))
    direction = turn(Y, u(0, 180)) @ (0, u(0, 0.5), 1)
    stroke_m = u(0.05, 0.125) * direction / np.linalg.norm(direction)
    sizes = [(1, 0.1), (0.1, 1), (0.1, 1), (1, 1), (1, -1)][rng.integers(5)]
    hands_m = place_m + np.array([(0.15, 0, 0), (-0.15, 0, 0)]) + np.outer(np.sin(phase), sizes)[..., None] * stroke_m
    actor.lean(first, lean_deg * shares)
    actor.pose_arms(first, (WORKING, WORKING), shares)
    actor.reach(first, hands_m, shares**2)
    draft.did("hand_work")


def sit(draft: Draft) -> None:
    """Sit down, rest and get up."""
    with _seated(draft):
        rest(draft)
        _maybe_rest(draft)


def crawl(draft: Draft) -> None:
    """Get down on all fours, crawl for over a metre and for over four seconds, and get up."""
    actor, u = draft.actor, draft.rng.uniform
    kneel_down(actor, 25)
    crawl_step(actor, 0, 1.0)
    draft.did("transfer")
    stride_deg, step_s = u(12, 15), u(0.55, 0.7)
    until_m, until = actor.pose.pelvis_m[2] + u(1.0, 1.1), actor.frame + 4.2 * draft.pace * RATE_HZ
    while actor.pose.pelvis_m[2] < until_m:
        crawl_step(actor, stride_deg, step_s)
        stride_deg = -stride_deg
    if actor.frame < until:
        actor.hold((until - actor.frame) / RATE_HZ)
    draft.did("other")
    _get_up(draft)


def _maybe_rest(draft: Draft) -> None:
    if draft.rng.random() < 0.5:
        rest(draft)


@contextmanager
def _seated(draft: Draft) -> Iterator[Stance]:
    """Sit down on a chair and yield the stance. Get up afterwards."""
    actor, u = draft.actor, draft.rng.uniform
    thigh = u(78, 88)
    leg, first = Leg(thigh, thigh + u(4, 14), u(1, 5), 7), actor.frame
    seated = Stance(u(-3, 8), u(5, 18), legs=(leg, leg), arms=(_IN_LAP, _IN_LAP))
    actor.take(seated, "sit", u(1.4, 1.9))
    _bow(draft, first)
    draft.did("transfer")
    hips_m = actor.joints_m()[HIPS, :].mean(0)
    height_m = hips_m[1] - 0.1
    chair = [box((0, height_m - 0.03, 0), (0.44, 0.06, 0.42)), box((0, height_m + 0.3, -0.24), (0.42, 0.3, 0.04))]
    for x_m in (-0.2, 0.2):
        chair += [box((x_m, height_m / 2, 0.18), (0.04, height_m, 0.04))]
        chair += [box((x_m, height_m / 2 + 0.1, -0.22), (0.04, height_m + 0.2, 0.04))]
    draft.furniture.append(placed(np.concatenate(chair), np.eye(3), hips_m * (1, 0, 1)))
    yield seated
    first = actor.frame
    draft.stand(u(1.3, 1.8))
    _bow(draft, first)
    draft.did("transfer")


def _bow(draft: Draft, first: int) -> None:
    """Lean forward on the way to or from a seat, which keeps the weight over the feet."""
    shares = np.sin(np.linspace(0, np.pi, draft.actor.frame + 1 - first)) ** 2
    draft.actor.lean(first, draft.rng.uniform(25, 45) * shares)
    draft.actor.pose_arms(first, (Arm(35, 20, 35, 25),) * 2, shares)


@contextmanager
def _kneeling(draft: Draft) -> Iterator[None]:
    u = draft.rng.uniform
    kneel_down(draft.actor, u(8, 32), Arm(u(15, 40), 25, u(25, 75), 25))
    draft.did("transfer")
    yield
    _get_up(draft)


@contextmanager
def _squatting(draft: Draft) -> Iterator[None]:
    u = draft.rng.uniform
    leg, arm = Leg(u(88, 98), u(135, 148), u(8, 18), 2, -25), Arm(u(40, 60), 18, u(35, 70), 25)
    draft.actor.take(Stance(u(20, 40), 25, legs=(leg, leg), arms=(arm, arm)), "squat", u(1.1, 1.5), FEET)
    draft.did("transfer")
    yield
    draft.stand(u(1.1, 1.5), J.LEFT_FOOT)
    draft.did("transfer")


def _get_up(draft: Draft) -> None:
    half_rise(draft.actor)
    draft.stand(1.2)
    draft.did("transfer")


def _at(solids: Floats, place_m: Floats, beyond_m: float) -> Floats:
    """Return solids on the floor under a place, and a little further from the origin."""
    rotmat = turn(Y, np.degrees(np.arctan2(place_m[0], place_m[2])))
    return placed(solids, rotmat, place_m * (1, 0, 1) + rotmat @ (0, 0, beyond_m))


def _bench(draft: Draft, top_m: float, edge_m: float) -> Floats:
    """Return a bench or a table whose near edge is ``edge_m`` along +Z."""
    rng, depth_m = draft.rng, draft.rng.uniform(0.5, 0.65)
    bench = furniture.worktop(rng, rng.uniform(0.7, 1.0), top_m, depth_m, closed=rng.random() < 0.4)
    return placed(bench[bench[:, CENTRE][:, 1] < top_m], np.eye(3), (0, 0, edge_m + depth_m / 2))


def _rack(top_m: float, edge_m: float) -> Floats:
    """Return open shelves whose near edge is ``edge_m`` along +Z."""
    posts = [box((x_m, top_m / 2, z_m), (0.04, top_m, 0.04)) for x_m in (-0.38, 0.38) for z_m in (0.02, 0.3)]
    shelves = [box((0, share * top_m - 0.015, 0.16), (0.8, 0.03, 0.32)) for share in (0.1, 0.5, 1.0)]
    return placed(np.concatenate(posts + shelves), np.eye(3), (0, 0, edge_m))
