"""Random poses of each posture, resting on the floor. Ranges are in degrees, and wide on purpose."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ..body.contact import RADII_M, UP, clearance_m, floor_rows
from ..body.ik import plane_rows, point_rows, solve_rows
from ..body.kinematics import forward_kinematics
from ..body.stance import Arm, Leg, Stance, X, Y, Z, turn, turned_whole
from ..core.arrays import Floats
from ..core.joints import Joint as J

FEET, KNEES, HANDS = (J.LEFT_FOOT, J.RIGHT_FOOT), (J.LEFT_KNEE, J.RIGHT_KNEE), (J.LEFT_HAND, J.RIGHT_HAND)
ELBOWS, WRISTS = (J.LEFT_ELBOW, J.RIGHT_ELBOW), (J.LEFT_WRIST, J.RIGHT_WRIST)
ANKLES, HIPS = (J.LEFT_ANKLE, J.RIGHT_ANKLE), (J.LEFT_HIP, J.RIGHT_HIP)


@dataclass(frozen=True, eq=False)
class Pose:
    """(24, 3) rotations, and the (3,) pelvis in the world."""

    rotvecs: Floats
    pelvis_m: Floats


Sketch = tuple[Floats, tuple[J, ...]]
"""A pose, and the joints that should touch the floor."""


def sample_pose(posture: str, rest_joints_m: Floats, rng: Generator) -> Pose:
    """Return a pose of that posture over the origin, facing +Z."""
    rotvecs, touching = _SKETCHES[posture](rng)
    return settled(rotvecs, touching, rest_joints_m, _resting_hands(posture, touching, rng))


def settled(
    rotvecs: Floats, touching: tuple[J, ...], rest_joints_m: Floats, hands: dict[J, tuple[J, Floats]] | None = None
) -> Pose:
    """Lower a pose until the named joints touch the floor, and lay hands at offsets from other joints."""
    turned, joints_m = forward_kinematics(rotvecs, rest_joints_m, np.zeros(3))
    contacts = np.array(touching or [clearance_m(joints_m).argmin()])
    joints_m[:, 1] -= clearance_m(joints_m)[contacts].mean()
    trunk = np.array([J.PELVIS, J.LEFT_HIP, J.NECK])
    rows = [
        floor_rows(),
        plane_rows(contacts, 0.0, UP, UP * RADII_M[contacts, None], 1e4, np.inf),
        point_rows(trunk, np.zeros((3, 3)), joints_m[trunk], np.full(3, 300.0)),
    ]
    for hand, (joint, offset_m) in (hands or {}).items():
        target_m = joints_m[joint] + turned[joint] @ offset_m
        rows.append(point_rows(np.array([hand]), np.zeros((1, 3)), target_m[None], np.full(1, 1500.0), 0.2))
    stiffness = np.full((24, 1), 150.0)
    stiffness[J.LEFT_SHOULDER :] = 6.0
    solved = solve_rows(
        rest_joints_m, rotvecs, joints_m[0], np.concatenate(rows), preferred=rotvecs, stiffness=stiffness, steps=7
    )
    return Pose(*solved)


def _hanging_arm(rng: Generator, hanging: float) -> Arm:
    u = rng.uniform
    forward, outward = max(hanging, 0) * u(0.5, 1.05) + rng.normal(0, 12), u(3, 19)
    direction = np.degrees(np.arctan2(outward, forward))
    return Arm(np.hypot(forward, outward), direction, rng.triangular(0, 12, 55), u(-5, 50), u(-15, 15))


def _arm(rng: Generator, hanging: float) -> Arm:
    """``hanging`` is the trunk's lean, which a relaxed arm undoes."""
    u, kind = rng.uniform, rng.random()
    if kind < 0.27:
        return _hanging_arm(rng, hanging)
    if kind < 0.55:
        return Arm(u(10, 65) + 0.5 * max(hanging, 0), u(-5, 70), u(30, 135), u(-15, 70), u(-30, 30))
    if kind < 0.94:
        raised, elbow = u(25, 175), u(0, 140) if rng.random() < 0.55 else u(0, 35)
        return Arm(raised, u(-25, 105), elbow, u(-75, 70) if raised < 120 else u(-80, 30), u(-40, 40))
    return Arm(u(15, 60), u(110, 175), u(0, 110), u(0, 70), u(-20, 20))


def sample_arms(rng: Generator, hanging: float = 0.0) -> tuple[Arm, Arm]:
    """Return a random left and right arm. ``hanging`` is the trunk's lean in degrees."""
    left = _arm(rng, hanging)
    if rng.random() < 0.13:  # Both at rest, which is how people spend most of their time.
        return _hanging_arm(rng, hanging), _hanging_arm(rng, hanging)
    if rng.random() < 0.35:
        return left, replace(left, raised=abs(left.raised + rng.normal(0, 6)), elbow=left.elbow + rng.normal(0, 10))
    return left, _arm(rng, hanging)


def _upper(rng: Generator, trunk: float, legs: tuple[Leg, Leg], rounded: float = 0.0) -> Floats:
    wild = 2.2 if rng.random() < 0.25 else 1.0
    thigh = (legs[0].thigh + legs[1].thigh) / 2
    spine = max(trunk * rng.uniform(0.1, 0.65) + rounded + rng.normal(0, 5), (trunk + thigh - 128) / 0.6)
    neck = (rng.normal(8 - 0.15 * max(trunk, 0), 16), rng.normal(0, 12 * wild), rng.normal(0, 4 * wild))
    side, twist = rng.normal(0, 5 * wild), rng.normal(0, 9 * wild)
    legs = legs if rng.random() < 0.5 else legs[::-1]
    return Stance(trunk, min(spine, 85), side, twist, neck, legs, sample_arms(rng, trunk)).rotvecs()


def _pair(rng: Generator, leg: Leg, scatter: float) -> tuple[Leg, Leg]:
    thigh, knee, spread, out = rng.normal(0, scatter, 4)
    other = Leg(leg.thigh + thigh, leg.knee + knee, leg.spread + spread / 2, leg.turn_out + out, leg.ankle)
    return leg, other


def _on_feet(rng: Generator, trunk: float) -> Sketch:
    u, kind = rng.uniform, rng.random()
    knee = rng.triangular(0, 4, 35 if trunk < 40 else 75)
    leg = Leg(knee * u(0.45, 0.8) + max(trunk, 0) * u(0, 0.16), knee, rng.triangular(-2, 2, 16), u(-5, 22))
    if kind < 0.56:
        return _upper(rng, trunk, _pair(rng, leg, 4)), FEET + ANKLES
    if kind < 0.84:
        front = replace(leg, thigh=leg.thigh + u(5, 28), knee=knee + u(0, 20))
        back = replace(leg, thigh=leg.thigh - u(0, 22), knee=knee + u(0, 35), ankle=u(-15, 20))
        return _upper(rng, trunk, (front, back)), FEET
    if kind < 0.9:
        lunge = u(30, 75)
        legs = (Leg(lunge, lunge + u(-10, 20), u(0, 20)), Leg(u(-35, -5), u(5, 50), u(0, 20), ankle=u(-25, 0)))
        return _upper(rng, trunk, legs), FEET
    thigh = u(-25, 85) if kind < 0.96 or trunk > 40 else u(80, 122)
    return _upper(rng, trunk, (leg, Leg(thigh, max(thigh - 50, 0) + u(10, 90), u(0, 30), u(-10, 25), u(0, 30)))), ()


def _squat(rng: Generator) -> Sketch:
    u = rng.uniform
    knee, on_toes = rng.triangular(88, 148, 157), rng.random() < 0.5
    shank = u(40, 70) * knee / 150 if on_toes else u(20, 42)
    leg = Leg(knee - shank, knee, u(2, 32), u(-8, 15), u(-35, -15) if on_toes else None)
    legs = _pair(rng, leg, 5)
    if rng.random() < 0.25:
        legs = (Leg(u(95, 118), u(120, 145), u(2, 25)), Leg(u(62, 80), u(140, 156), u(2, 20), ankle=u(-35, -15)))
    return _upper(rng, rng.triangular(0, 35, 75), legs, u(5, 25)), FEET


def _kneeling_leg(rng: Generator, thigh: float) -> Leg:
    tucked = rng.random() < 0.5
    ankle, lift = (rng.uniform(-25, 10), 17) if tucked else (rng.uniform(45, 68), 4)
    return Leg(thigh, min(thigh + 90 + lift, 158), rng.uniform(0, 14), rng.uniform(-8, 8), ankle)


def _kneel(rng: Generator) -> Sketch:
    u = rng.uniform
    leg, trunk = _kneeling_leg(rng, u(-5, 25) if rng.random() < 0.55 else u(25, 66)), rng.triangular(-8, 12, 56)
    if rng.random() < 0.6:
        return _upper(rng, trunk, _pair(rng, leg, 3)), KNEES + FEET
    front = u(80, 100) + leg.thigh * 0.3
    legs = (_kneeling_leg(rng, min(leg.thigh, 35)), Leg(front, front + u(-10, 30), u(0, 20)))
    rotvecs = _upper(rng, trunk, legs)
    return rotvecs, (KNEES[int(rotvecs[J.LEFT_HIP, 0] < rotvecs[J.RIGHT_HIP, 0])], *FEET)


def _crawl(rng: Generator) -> Sketch:
    u, on_elbows = rng.uniform, rng.random() < 0.25
    thigh, stride = rng.triangular(-20, 10, 50), rng.normal(0, 11)
    trunk = (u(92, 112) if on_elbows else u(62, 92)) - 0.3 * max(thigh - 10, 0)
    if (kind := rng.random()) < 0.2:  # Huddled, with the hips down on the heels.
        on_elbows, thigh, trunk, stride = True, u(35, 68), u(78, 108), stride / 3
    reach = [trunk + u(-15, 30) for _ in range(2)]
    left, right = (
        Arm(raised, u(0, 34), u(65, 105) if on_elbows else u(0, 45), u(0, 50), u(20, 75)) for raised in reach
    )
    supports = ELBOWS if on_elbows else WRISTS
    if rng.random() < 0.3:
        right, supports = _arm(rng, trunk), supports[:1]  # type: ignore[assignment]
    legs = (_kneeling_leg(rng, thigh + stride), _kneeling_leg(rng, thigh - stride))
    if off_knees := kind > 0.88 and not on_elbows:  # On hands and toes, as between two steps.
        knee = u(45, 100)
        legs = _pair(rng, Leg(knee - u(45, 70), knee, u(0, 14), 0, u(-30, 0)), 9)
    neck = (u(-50, 40), rng.normal(0, 18), 0.0)
    stance = Stance(
        trunk,
        max(u(-10, 45), (trunk + thigh - 128) / 0.6),
        rng.normal(0, 7),
        rng.normal(0, 8),
        neck,
        legs,
        (left, right),
    )
    return stance.rotvecs(), (FEET if off_knees else KNEES) + supports


def _sit(rng: Generator) -> Sketch:
    u, kind = rng.uniform, rng.random()
    trunk, rounded = rng.triangular(-40, 3, 62), u(5, 40)
    if kind < 0.8:
        thigh = rng.triangular(58, 85, 102)
        leg = Leg(thigh, thigh + rng.triangular(-55, 0, 55), rng.triangular(-3, 7, 26), u(-8, 15))
        if kind < 0.08:
            return _upper(rng, trunk, (leg, Leg(thigh + 24, u(70, 100), -16, 25, 20)), rounded), ()
        if kind < 0.2:  # Perched, with the feet drawn in under the seat.
            thigh, trunk = u(52, 82), u(-5, 40)
            leg = Leg(thigh, thigh + u(32, 68), leg.spread, leg.turn_out, u(-30, 10))
        return _upper(rng, trunk, _pair(rng, leg, 6), rounded), FEET
    if kind < 0.86:
        leg = Leg(u(100, 115), u(125, 150), u(35, 50), u(55, 75), 35)
        return _upper(rng, trunk * 0.7, _pair(rng, leg, 4), rounded + 15), HIPS + ANKLES
    left, right = (Leg(88 + knee / 2, knee, u(0, 25), u(0, 25), u(5, 45)) for knee in u(0, 120) + rng.normal(0, 15, 2))
    return _upper(rng, trunk * 0.8 - 10, (left, right), rounded + 15), HIPS + ANKLES


def _lie(rng: Generator) -> Sketch:
    u, kind = rng.uniform, rng.random()
    low = tuple(joint for joint in ELBOWS + WRISTS if rng.random() < 0.55)
    if kind < 0.33:
        knees = np.abs(rng.choice([5, 5, 50, 105]) + rng.normal(0, 15, 2))
        left, right = (Leg(knee / 2, knee, u(0, 18), u(0, 30), u(10, 45)) for knee in knees)
        rotvecs, lay = _upper(rng, rng.triangular(-3, 0, 42), (left, right)), turn(X, -90) @ turn(Y, rng.normal(0, 10))
        return turned_whole(rotvecs, lay), (J.PELVIS, *ANKLES, *low)
    if kind < 0.67:
        left, right = (Leg(u(-5, 12), abs(rng.normal(0, 30)), u(0, 20), u(-10, 35), u(15, 60)) for _ in range(2))
        propped = u(0, 32) if rng.random() < 0.5 else 0.0
        arms = [Arm(u(15, 160), u(20, 100), u(10, 135), u(-70, 40)) for _ in range(2)]
        neck = (u(-45, 5), rng.normal(0, 35), 0.0)
        stance = Stance(-propped, -1.3 * propped, rng.normal(0, 8), rng.normal(0, 10), neck, (left, right), (*arms,))  # type: ignore[arg-type]
        lay = turn(X, 90) @ turn(Y, rng.normal(0, 12))
        return turned_whole(stance.rotvecs(), lay), (J.PELVIS, *KNEES, *ELBOWS, *low)
    side = int(rng.integers(2))
    curl = u(0, 100)
    legs = _pair(rng, Leg(curl, curl + u(0, 45), u(-5, 3), 0, u(10, 40)), 14)
    rotvecs = _upper(rng, u(-5, 25) + 0.3 * curl * rng.random(), legs)
    if rng.random() < 0.6:  # Both arms before the chest.
        left_arm, right_arm = (Arm(u(20, 100), u(-25, 15), u(40, 140), u(0, 60)) for _ in range(2))
        rotvecs[J.LEFT_SHOULDER :] = Stance(arms=(left_arm, right_arm)).rotvecs()[J.LEFT_SHOULDER :]
    lay = turn(Z, (1 if side else -1) * u(72, 94)) @ turn(Y, rng.normal(0, 25))
    return turned_whole(rotvecs, lay), (HIPS[side], KNEES[side], ANKLES[side], ELBOWS[side], *low)


_SKETCHES: dict[str, Callable[[Generator], Sketch]] = {
    "stand": lambda rng: _on_feet(rng, rng.normal(2, 4) if rng.random() < 0.7 else rng.uniform(-12, 34)),
    "bend": lambda rng: _on_feet(rng, rng.triangular(42, 75, 128)),
    "squat": _squat,
    "kneel": _kneel,
    "crawl": _crawl,
    "sit": _sit,
    "lie": _lie,
}


def _resting_hands(posture: str, touching: tuple[J, ...], rng: Generator) -> dict[J, tuple[J, Floats]]:
    """Hands on knees, lap, hips, chest or face: people rest them there, and there they merge with the silhouette."""
    if posture == "crawl" or rng.random() > (0.55 if posture in ("sit", "squat") else 0.2):
        return {}
    hands: dict[J, tuple[J, Floats]] = {}
    choice = rng.integers(7)
    for side, hand in enumerate(HANDS):
        out = 1 - 2 * side
        lap = (HIPS[side], (-0.03 * out, -0.22, 0.11))
        knee = (KNEES[side], (0.0, 0.05, 0.07)) if posture != "stand" else (J.PELVIS, (0.0, -0.02, 0.17))
        others = [
            (HIPS[side], (0.1 * out, 0.1, 0.04)),
            (J.SPINE3, (-0.12 * out, 0, 0.17)),
            (J.HEAD, (0.05 * out, 0, 0.13)),
        ]
        joint, offset_m = [lap, lap, knee, knee, *others][choice if rng.random() < 0.7 else rng.integers(7)]
        if WRISTS[side] not in touching and rng.random() < 0.85:
            hands[hand] = (joint, offset_m + rng.normal(0, 0.02, 3))
    return hands


def posture_of(joints_m: Floats) -> str | None:
    """Name the posture of true (24, 3) joints over a level floor; None where people would disagree."""
    trunk = joints_m[J.NECK] - joints_m[J.PELVIS]
    lean = np.degrees(np.arccos(trunk[1] / np.linalg.norm(trunk)))
    thighs, shanks = joints_m[KNEES, :] - joints_m[HIPS, :], joints_m[ANKLES, :] - joints_m[KNEES, :]
    leg_m = np.linalg.norm(thighs[0]) + np.linalg.norm(shanks[0])
    hips, knee = joints_m[HIPS, 1].mean() / leg_m, joints_m[KNEES, 1].min() / leg_m
    if hips < 0.27 and lean > 62:
        return "lie"
    if knee < 0.13 and hips > 0.3:
        on_hands = joints_m[WRISTS + ELBOWS, 1].min() < 0.13
        return "crawl" if lean > 60 and on_hands else "kneel" if lean < 50 else None
    if hips > 0.86:
        return "stand" if lean < 36 else "bend" if lean > 44 else None
    balanced = np.linalg.norm((joints_m[J.SPINE2] - joints_m[FEET + ANKLES, :].mean(0))[::2]) < 0.2
    return "squat" if 0.25 < hips < 0.68 and knee > 0.22 and balanced and lean < 75 else None
