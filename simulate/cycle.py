"""A work cycle with exact truth: the demo, and the yardstick for tracking and for lifts.

The world's origin is the middle of the work area. The worker mostly faces +Z, where the front camera stands.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ..body.contact import UP
from ..body.files.models import default_body
from ..body.model import ShapedBody
from ..body.stance import Arm, Leg, Stance, Y, turn
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.joints import Joint as J
from ..core.language import _
from ..core.solids import solids_at
from . import furniture
from .clothing import dress, sample_body
from .filming import Performance, SimulatedRecording, TrueLift, TrueLiftEnd, film
from .floorwork import WORKING, crawl_step, half_rise, kneel_down
from .handling import Load, lift
from .human.footsteps import smoothstep
from .human.moves import RATE_HZ
from .poses import ANKLES, FEET, KNEES
from .props import box, placed
from .script import STANDING, Actor, on_floor
from .shot import Shot

STEPS = ("walk", "lift", "bend", "squat", "kneel", "crawl", "bench")
"""At ``bench`` the worker stands behind it, which hides the legs from the front."""

_CRATE_SPOT, _FLOOR_SPOT = (on_floor(-0.75, -0.25), -60.0), (on_floor(-0.95, 0.45), 70.0)
_SPOTS = {
    "walk": (on_floor(-1.5, -1.2), 70.0),
    "lift": (on_floor(-0.05, -0.05), 25.0),
    "bend": _CRATE_SPOT,
    "squat": _CRATE_SPOT,
    "kneel": _FLOOR_SPOT,
    "crawl": _FLOOR_SPOT,
    "bench": (on_floor(1.45, -0.6), 0.0),
}
"""Where each step starts, and the heading there."""
_BENCH_M, _BENCH_SIZE_M = on_floor(1.35, -0.05), (1.3, 0.6)
_BOX_M, _GRIP_M = (0.36, 0.3, 0.26), 0.25
"""The box's size, and the height of its handles."""


def work_cycle(
    seed: int = 0,
    steps: Sequence[str] = STEPS,
    shot: Shot = Shot(),  # noqa: B008  It is frozen.
    body: ShapedBody | None = None,
) -> SimulatedRecording:
    """Film some of ``STEPS``, in their order. Seed 0 is tidy; others vary the worker, the lift and the room."""
    if not steps or not set(steps) <= set(STEPS):
        raise InputError(_("The steps of a work cycle are one or more of: {names}.", names=", ".join(STEPS)))
    rng, chosen = np.random.default_rng(seed), [step for step in STEPS if step in steps]
    body = body or (sample_body(rng) if seed else default_body("male").shaped())
    person = dress(body, rng) if seed else replace(dress(body, np.random.default_rng(4)), worn=(), hem=0.0)
    worker = _Worker(Actor.standing(body, *_SPOTS[chosen[0]]), body.stature_m / 1.72, rng if seed else None)
    worker.actor.hold(0.3)
    for step in chosen:
        getattr(worker, step)()
    worker.stand_up()
    worker.actor.hold(0.3)
    movement = worker.actor.movement()
    filmed = film(Performance(person, movement, worker.furniture(), worker.boxes, worker.held), shot, seed)
    late = [[replace(end, time_s=end.time_s + shot.empty_s) for end in ends] for ends in worker.lifts]
    return replace(filmed, lifts=tuple(TrueLift(*ends) for ends in late))


class _Worker:
    """Has a method for each of ``STEPS``. Reaches grow with ``size``, which is 1 for a stature of 1.72 m."""

    def __init__(self, actor: Actor, size: float, rng: Generator | None) -> None:
        self.actor, self._size, self._rng = actor, size, rng
        self._bench_top_m = self._about(0.82, 0.06) * size
        self.lifts: list[tuple[TrueLiftEnd, TrueLiftEnd]] = []
        self.boxes: Floats | None = None
        self.held: tuple[tuple[int, int], ...] = ()

    def furniture(self) -> Floats:
        width_m, depth_m = _BENCH_SIZE_M
        cupboard = furniture.block(width_m - 0.1, self._bench_top_m - 0.04, depth_m - 0.1)
        top = box((0, self._bench_top_m - 0.02, 0), (width_m, 0.04, depth_m))
        spot_m, heading_deg = _CRATE_SPOT
        crate = placed(furniture.block(0.5, 0.36, 0.34), np.eye(3), (0, 0, 0.7 * self._size))
        bench = placed(np.concatenate([cupboard, top]), np.eye(3), _BENCH_M)
        return np.concatenate([bench, placed(crate, turn(Y, heading_deg), spot_m)])

    def walk(self) -> None:
        self.actor.walk([on_floor(-0.5, -0.7), _SPOTS["lift"][0]], _SPOTS["lift"][1])

    def lift(self) -> None:
        actor = self._at("lift")
        origin = TrueLiftEnd(0, self._about(0.42, 0.04) * self._size, _GRIP_M, self._about(15, 12))
        placing = TrueLiftEnd(0, self._about(0.5, 0.04) * self._size, self._bench_top_m + _GRIP_M, self._about(10, 10))
        spot_m = _BENCH_M - on_floor(_BENCH_SIZE_M[0] / 2 + placing.h_m - 0.2, 0)
        size_m = np.array([_BENCH_SIZE_M[0], self._bench_top_m, _BENCH_SIZE_M[1]])
        bench = solids_at(_BENCH_M + UP * size_m / 2, size_m, 0.0)[None]
        load = Load(np.array(_BOX_M), _GRIP_M, squats=self._about(-0.3, 0.2))
        lifted = lift(actor, load, [replace(origin, a_deg=-origin.a_deg), placing], spot_m, 90, (0.6, 0.6), bench)
        self.boxes, self.held = lifted.boxes, ((lifted.grasp, lifted.release),)
        self.lifts.append((replace(lifted.lift.origin, a_deg=-lifted.lift.origin.a_deg), lifted.lift.destination))

    def bend(self) -> None:
        actor, leg, arm = self._at("bend"), Leg(16, self._about(16, 8), 1, 7), Arm(70, 15, 35, 25)
        actor.take(Stance(self._about(68, 8), 34, neck=(0, 0, 0), legs=(leg, leg), arms=(arm, arm)), "bend", 1.0)
        self._work(actor.ahead(0.55 * self._size, 0.62 * self._size), 2.0)
        actor.take(STANDING, "stand", 1.0)

    def squat(self) -> None:
        actor, leg, arm = self._at("squat"), Leg(92, 138, 14, 2, -25), Arm(55, 18, 50, 25)
        actor.take(Stance(self._about(30, 6), 25, legs=(leg, leg), arms=(arm, arm)), "squat", 1.2, FEET)
        self._work(actor.ahead(0.5 * self._size, 0.5 * self._size), 2.0)
        actor.take(STANDING, "stand", 1.2, FEET + ANKLES[::-1])

    def kneel(self) -> None:
        self._kneel_down("kneel")
        knees_m = self.actor.joints_m()[KNEES, :].mean(0)
        self._work(knees_m + turn(Y, self.actor.heading_deg) @ (0, 0.55, 0.33) * self._size, 1.8)

    def crawl(self) -> None:
        self._kneel_down("crawl")
        for step, stride in enumerate((0, 13, -13, 13, -13)):
            crawl_step(self.actor, stride, 0.6 if step else 1.0)

    def bench(self) -> None:
        self.stand_up()
        actor, (spot_m, heading_deg) = self.actor, _SPOTS["bench"]
        actor.walk([on_floor(0.25, -0.45), on_floor(0.75, -0.75), spot_m], heading_deg)
        actor.take(
            Stance(self._about(16, 5), 12, neck=(24, 0, 0), legs=STANDING.legs, arms=(WORKING,) * 2), "stand", 0.6
        )
        self._work(actor.ahead(0.42 * self._size, self._bench_top_m + 0.14), 3.5)
        actor.take(STANDING, "stand", 0.6)

    def stand_up(self) -> None:
        if self.actor.posture != "stand":
            half_rise(self.actor)
            self.actor.take(STANDING, "stand", 1.2, (J.LEFT_ANKLE, J.RIGHT_ANKLE, *FEET[::-1]))

    def _kneel_down(self, step: str) -> None:
        if self.actor.posture == "stand":
            kneel_down(self._at(step))

    def _at(self, step: str) -> Actor:
        spot_m, heading_deg = _SPOTS[step]
        self.actor.walk([spot_m], heading_deg)
        return self.actor

    def _work(self, place_m: Floats, seconds: float) -> None:
        """Hold the stance while the left hand steadies something at a place, and the right works on it."""
        first = self.actor.frame + 1
        self.actor.hold(seconds)
        time_s = np.arange(1, self.actor.frame + 2 - first) / RATE_HZ
        strokes_m = np.sin(np.outer(time_s, (3.1, 6.2, 4.4))) * (0.06, 0.03, 0.05)
        hands_m = np.stack([0.2 * strokes_m[::-1] + (0.12, 0, 0), strokes_m - (0.12, 0, 0)], 1)
        shares = smoothstep(time_s / 0.5) * smoothstep((time_s[-1] - time_s) / 0.5)
        self.actor.reach(first, place_m + hands_m @ turn(Y, self.actor.heading_deg).T, shares)

    def _about(self, usual: float, spread: float) -> float:
        return usual + (self._rng.uniform(-spread, spread) if self._rng else 0.0)
