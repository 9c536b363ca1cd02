"""Episodes with a load: lifting, lowering, carrying, pushing and pulling."""

import numpy as np

from ..body.stance import Arm
from ..core.arrays import Floats
from ..core.joints import Joint as J
from .clip import Draft
from .filming import TrueLiftEnd
from .handling import lift, random_load
from .human.footsteps import smoothstep
from .props import box, placed


def move_load(draft: Draft, kind: str) -> None:
    """Act a ``lift``, a ``lower`` or a ``carry``. A carry begins with a lift and ends with a lower."""
    actor, rng, tall, u = draft.actor, draft.rng, draft.tall, draft.rng.uniform
    side = int(rng.choice([0, 1, -1], p=[0.76, 0.12, 0.12]))  # Of the one hand that carries: 1 is the left.
    towards, twists = rng.choice([-1, 1]), kind != "carry" and not side and rng.random() < 0.3
    load = random_load(rng, side, 0.34 if twists else 0.5)
    angles_deg = towards * u(38, 50, 2) * (-1, 1) if twists else rng.normal(25 * side, 10, 2)
    ends = [
        TrueLiftEnd(0, (0.2 + load.size_m[2] / 2) * tall + u(0.06, 0.18), v_m, a_deg)
        for v_m, a_deg in zip(
            _heights_m(draft, kind, load.grip_m, (0.78 if side else 0.95) * tall, side), angles_deg, strict=True
        )
    ]
    heading_deg = towards * (u(95, 150) if kind == "carry" else u(90, 130)) * (not twists)
    away_m = u(1.85, 2.3) if kind == "carry" else u(0.2, 0.5) * (rng.random() < 0.5) * (not twists)
    turn_deg = heading_deg + u(-25, 25) * (kind == "carry")
    lifted = lift(actor, load, ends, actor.ahead(away_m, 0, heading_deg), turn_deg, (u(0.3, 0.8), u(0.3, 0.8)))
    if kind == "carry":
        draft.did("lift", lifted.steps[0])
        draft.did("carry", lifted.steps[1])
    draft.did("lift" if kind == "lift" else "lower")
    draft.loose, draft.lifts = lifted.boxes, (lifted.lift,)
    draft.furniture.append(lifted.stands)


def _heights_m(draft: Draft, kind: str, grip_m: float, held_m: float, side: int) -> list[float]:
    """Return the hands' heights at the origin and at the destination."""
    rng = draft.rng
    if kind == "carry":
        return [grip_m if rng.random() < 0.55 else rng.uniform(grip_m, max(held_m - 0.2, grip_m)) for _ in range(2)]
    low_m = grip_m if rng.random() < 0.55 else rng.uniform(0.45, (0.6 if side else 0.8) * draft.tall)
    high_m = max(rng.uniform(0.7, (1.0 if side else 1.35) * draft.tall), low_m + 0.27)
    return [low_m, high_m] if kind == "lift" else [high_m, low_m]


def move_trolley(draft: Draft, kind: str) -> None:
    """Act a ``push`` or a ``pull``."""
    actor, u, pulls = draft.actor, draft.rng.uniform, kind == "pull"
    handle_m, lean_deg, ramp_s = u(0.9, 1.1), u(-4, 7) if pulls else u(7, 20), u(0.7, 1.0)
    ahead_m = _handle_ahead_m(actor.joints_m(), handle_m, lean_deg)
    actor.hold(ramp_s + u(0.1, 0.5))
    actor.walk([actor.ahead(u(1.35, 1.8) * (-1 if pulls else 1))], 0, backwards=pulls)
    actor.hold(ramp_s + u(0.1, 0.5))
    draft.did(kind)

    gone_m = np.outer(actor.movement().pelvis_m[:, 2], (0, 0, 1))
    gone_m += np.array([0, 0, ahead_m]) - gone_m[0]
    shares, apart_m = draft.ramps(0, ramp_s), u(0.16, 0.24)
    actor.lean(0, lean_deg * shares)
    actor.pose_arms(0, (Arm(40 + lean_deg, 12, 35, 20),) * 2, shares)
    hands_m = gone_m[:, None] + [(apart_m, handle_m + 0.02, 0), (-apart_m, handle_m + 0.02, 0)]
    actor.reach(0, hands_m, smoothstep(2 * shares - 1))
    trolley = _trolley(draft, handle_m)
    draft.loose = np.array([placed(trolley, np.eye(3), shift_m) for shift_m in gone_m])


def _handle_ahead_m(joints_m: Floats, handle_m: float, lean_deg: float) -> float:
    """Return how far along +Z the nearly straight arms of standing (24, 3) joints reach at the handle's height."""
    arm_m = 0.94 * np.linalg.norm(np.diff(joints_m[[J.LEFT_SHOULDER, J.LEFT_ELBOW, J.LEFT_HAND]], axis=0), axis=1).sum()
    hip_m, lean = joints_m[J.LEFT_HIP], np.radians(lean_deg)
    _, up_m, forward_m = joints_m[J.LEFT_SHOULDER] - hip_m
    drop_m = hip_m[1] + up_m * np.cos(lean) - handle_m
    return float(hip_m[2] + forward_m + up_m * np.sin(lean) + np.sqrt(max(arm_m**2 - drop_m**2, 0.3**2)))


def _trolley(draft: Draft, handle_m: float) -> Floats:
    """Return the solids of a platform trolley with cargo. Its handle is over the origin, and its deck towards +Z."""
    u = draft.rng.uniform
    width_m, length_m, cargo_m = u(0.5, 0.58), u(0.5, 0.7), u(0.15, 0.65)
    middle_m = 0.16 + length_m / 2
    parts = [
        box((0, handle_m, 0.01), (width_m, 0.03, 0.03)),
        box((0, 0.16, middle_m), (width_m, 0.05, length_m)),
        box((0, 0.18 + cargo_m / 2, middle_m), (width_m * u(0.6, 0.95), cargo_m, length_m * u(0.6, 0.9))),
    ]
    for x_m in (-width_m / 2, width_m / 2):
        parts += [box((x_m, handle_m, 0.09), (0.03, 0.03, 0.18))]
        parts += [box((x_m, handle_m / 2 + 0.08, 0.17), (0.03, handle_m - 0.16, 0.03))]
        parts += [box((0.85 * x_m, 0.065, z_m), (0.05, 0.13, 0.13), rounded=True) for z_m in (0.24, length_m + 0.08)]
    return np.concatenate(parts)
