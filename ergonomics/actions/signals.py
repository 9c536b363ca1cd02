"""What the segmenter reads of a motion: a few smooth measures, ten times a second."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ...body.model import ShapedBody
from ...core.arrays import Bools, Floats, Ints
from ...core.joints import Joint as J
from ..angles import Angles
from ..observation import Observation
from ..timing import first_of_each
from .decoding import decode
from .parameters import AWKWARD, CUTTING

_USUAL_STATURE_M = 1.72
_HANGS_AT_M = 0.22
"""From the trunk's middle plane to a wrist that hangs."""


@dataclass(frozen=True)
class Piece:
    """Some steps, and what is done in them."""

    kind: str
    start: int
    stop: int

    @property
    def steps(self) -> slice:
        return slice(self.start, self.stop)


def evidence(ratio: Floats, width: float = 0.5) -> Floats:
    """Return the evidence that a ratio is over 1: from -1 to 1, and full at ``width`` from that edge."""
    return np.asarray(np.clip((ratio - 1) / width, -1, 1))


@dataclass(frozen=True, eq=False)
class Signals:
    """One unbroken stretch of a track. Arrays are (steps,), or (2, steps) for left and right.

    Lengths are scaled to a stature of 1.72 m.
    """

    frames: Ints
    """(steps + 1,) the first frame of each step, and one past the last frame."""
    time_s: Floats
    ground_m: Floats
    """(2, steps) the pelvis's x and z."""
    heading: Floats
    """Radians about the vertical, from +Z towards +X, with no jumps."""
    hips_m: Floats
    """Above the floor."""
    sunk: Floats
    """How far the hips are lowered, as a share of the leg's length."""
    trunk_deg: Floats
    """Flexion."""
    twist_deg: Floats
    turn: Floats
    """The trunk's twist or side bend, where 1 is awkward even if it is brief."""
    held_turn: Floats
    """The same, or the neck's bend, where 1 is awkward only if it is held."""
    arm_deg: Floats
    """(2, steps) the upper arms against gravity."""
    wrist_m: Floats
    """(3, 2, steps) ahead of its shoulder, above it, and outside where it would hang."""
    arm_seen: Bools
    hand_error_m: Floats
    """(2, steps) the half width of the 90% interval of a hand's height. Zero where that is not known."""
    seated: Floats
    """The share of a step's frames, as are the next two. Lying counts as seated."""
    lying: Floats
    kneeling: Floats

    def __len__(self) -> int:
        return len(self.time_s)

    def steps_in(self, span_s: float) -> int:
        """Return how many steps make up a span; at least one."""
        return max(1, round(span_s / self.step_s))

    @cached_property
    def step_s(self) -> float:
        """The mean interval."""
        return float(np.ptp(self.time_s)) / (len(self) - 1) if len(self) > 1 else CUTTING.step_s

    def decode(self, states: Sequence[Floats], least_s: Sequence[float], switch_s: float) -> Ints:
        """Return the likeliest states. A change of state costs as much as full evidence for ``switch_s``."""
        return decode(states, [*map(self.steps_in, least_s)], switch_s / self.step_s)

    def rate(self, values: Floats, over_s: float = CUTTING.speed_over_s) -> Floats:
        """Return how fast (..., steps) values change, in a second."""
        steps, half = np.arange(len(self)), self.steps_in(over_s / 2)
        before, after = (steps - half).clip(0), (steps + half).clip(max=len(self) - 1)
        elapsed_s = np.maximum(self.time_s[after] - self.time_s[before], 1e-6).astype(np.float32)
        return np.asarray((values[..., after] - values[..., before]) / elapsed_s)

    @property
    def going(self) -> Floats:
        """Over 1 while the pelvis travels or turns."""
        turning = np.degrees(np.abs(self.rate(self.heading))) / CUTTING.turn_deg_per_s
        return np.asarray(np.maximum(np.hypot(*self.rate(self.ground_m)) / CUTTING.walk_m_per_s, turning))

    @cached_property
    def forwards_m_per_s(self) -> Floats:
        """The pelvis's speed, the way that it faces."""
        along_x, along_z = self.rate(self.ground_m)
        return np.asarray(along_x * np.sin(self.heading) + along_z * np.cos(self.heading))

    @cached_property
    def body_moving(self) -> Floats:
        """Over 1 while the hips sink or rise, or the trunk tips."""
        sinking = np.abs(self.rate(self.sunk)) / CUTTING.sink_per_s
        return np.asarray(np.maximum(sinking, np.abs(self.rate(self.trunk_deg)) / CUTTING.trunk_deg_per_s))

    @property
    def hands_moving(self) -> Floats:
        """Over 1 while a hand moves."""
        return np.asarray(np.linalg.norm(self.rate(self.wrist_m), axis=0).max(0) / CUTTING.hand_m_per_s)

    @cached_property
    def folded(self) -> Bools:
        """Whether the arms are folded."""
        return np.asarray(self.wrist_m[2].max(0) < CUTTING.folded_m)

    @cached_property
    def ahead_m(self) -> Floats:
        """(2, steps) how far each wrist is taken to be ahead of its shoulder, when asking whether it is at work."""
        return np.asarray(self.wrist_m[0] * np.where(self.arm_seen, 1, AWKWARD.hidden_hand))

    @cached_property
    def raised(self) -> Bools:
        """(2, steps) whether a hand is up, and the arms are not folded."""
        return np.asarray((self.wrist_m[1] > CUTTING.raised_m) & ~self.folded)

    @cached_property
    def stroking(self) -> Floats:
        """Over 1 while a raised hand goes to and fro, by more than the tracker's noise.

        Slow strokes are measured on smoothed wrists. Quick ones look like jitter, and must also pass the hand's error.
        """
        noise_m = CUTTING.noise_m_per_deg * self._usual(np.abs(self._to_and_fro(self.trunk_deg)))
        least_m = np.maximum(noise_m, CUTTING.stroking_m)
        slow_m, any_m = (
            self._usual(np.linalg.norm(self._to_and_fro(wrist_m), axis=0) * self.raised)
            for wrist_m in (ndimage.gaussian_filter1d(self.wrist_m, CUTTING.jitter_s / self.step_s), self.wrist_m)
        )
        return np.asarray(np.maximum(slow_m / least_m, any_m / np.maximum(least_m, self.hand_error_m)).max(0))

    @property
    def unsteady(self) -> Floats:
        """Over 1 where the trunk tips, or a hand goes to another place, within the time of a stroke."""
        size = self.steps_in(CUTTING.stroking_over_s)
        wrist_m = ndimage.morphological_gradient(ndimage.uniform_filter1d(self.wrist_m, size), (1, 1, size))
        hands = np.linalg.norm(wrist_m, axis=0).max(0) / CUTTING.steady_m
        return np.asarray(np.maximum(ndimage.morphological_gradient(self.trunk_deg, size) / CUTTING.steady_deg, hands))

    def _to_and_fro(self, values: Floats) -> Floats:
        """Return what a running median leaves. A movement in one direction leaves nothing."""
        size = self.steps_in(CUTTING.stroking_over_s) | 1
        return np.asarray(values - np.apply_along_axis(ndimage.median_filter, -1, values, size, mode="nearest"))

    def _usual(self, values: Floats) -> Floats:
        return np.asarray(ndimage.uniform_filter1d(values, self.steps_in(CUTTING.usual_over_s) | 1))

    def travel_m(self, start: int, stop: int) -> float:
        """Return how far apart the pelvis's places in some steps lie."""
        return float(np.hypot(*np.ptp(self.ground_m[:, start:stop], axis=1)))


def signals_of(
    time_s: Floats, seen: Observation, errors: Angles, marked: Bools, body: ShapedBody, frames: slice
) -> Signals:
    """Return the signals of some tracked ``frames`` with no gap between them."""
    angles, geometry, support, settings = seen.angles, seen.geometry, seen.support, seen.settings
    own_s, scale = time_s[frames], np.float32(_USUAL_STATURE_M / body.stature_m)
    starts = np.flatnonzero(first_of_each(own_s - own_s[0] + 1e-3, CUTTING.step_s))
    counts = np.diff(starts, append=len(own_s)).astype(np.float32)

    def mean(values: Floats | Bools) -> Floats:
        return np.asarray(np.add.reduceat(values[..., frames], starts, axis=-1, dtype=np.float32) / counts)

    def beyond(edges_deg: dict[str, float]) -> Floats:
        """Return the largest of some angles as a share of its edge, which is widened by the angle's error."""
        shares = (
            mean(getattr(angles, name)) / (edge_deg + AWKWARD.dead_band * np.nan_to_num(mean(getattr(errors, name))))
            for name, edge_deg in edges_deg.items()
        )
        return np.asarray(np.abs([*shares]).max(0))

    leg_m = np.linalg.norm(np.diff(body.joints_m[[J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE]], axis=0), axis=1).sum()
    trunk, neck = ((f"{part}_twist_deg", f"{part}_side_bend_deg") for part in ("trunk", "neck"))
    held_deg = dict.fromkeys(trunk, AWKWARD.turn_deg) | {name: getattr(settings, name) for name in neck}
    wrist_m = [mean(geometry.wrist_ahead_m), mean(geometry.wrist_over_shoulder_m), mean(angles.wrist_side_m)]
    return Signals(
        frames=frames.start + np.append(starts, len(own_s)),
        time_s=np.add.reduceat(own_s, starts) / counts,
        ground_m=scale * mean(geometry.ground_m),
        heading=np.unwrap(np.arctan2(*mean(geometry.facing))).astype(np.float32),
        hips_m=scale * mean(geometry.hips_height_m),
        sunk=1 - (mean(geometry.hips_height_m) - mean(geometry.ankle_height_m).min(0)) / np.float32(leg_m),
        trunk_deg=mean(angles.trunk_flexion_deg),
        twist_deg=mean(angles.trunk_twist_deg),
        turn=beyond({name: getattr(settings, name) for name in trunk}),
        held_turn=beyond(held_deg | {"neck_flexion_deg": AWKWARD.neck_deg}),
        arm_deg=mean(angles.upper_arm_elevation_deg),
        wrist_m=scale * np.array(wrist_m) - np.array([0, 0, _HANGS_AT_M], np.float32)[:, None, None],
        arm_seen=mean(marked[2:4]) < 0.5,
        hand_error_m=np.nan_to_num(mean(errors.hand_height_m)),
        seated=mean(support.seated),
        lying=mean(support.lying),
        kneeling=mean(support.kneeling),
    )
