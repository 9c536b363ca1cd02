"""What the segmenter reads of a motion: a few smooth measures, ten times a second."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.model import ShapedBody
from ...core.arrays import Bools, Floats, Ints
from ...core.joints import Joint as J
from ...core.spill import releasing
from ..angles import Angles
from ..observation import Observation
from ..timing import before_gap, first_of_each, stretches
from .parameters import AWKWARD, CUTTING

_USUAL_STATURE_M = 1.72
_HANGS_AT_M = 0.22
"""From the trunk's middle plane to a wrist that hangs."""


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

    def rate(self, values: Floats) -> Floats:
        """Return how fast (..., steps) values change, in a second."""
        steps, half = np.arange(len(self)), self.steps_in(CUTTING.speed_over_s / 2)
        before, after = (steps - half).clip(0), (steps + half).clip(max=len(self) - 1)
        elapsed_s = np.maximum(self.time_s[after] - self.time_s[before], 1e-6).astype(np.float32)
        return np.asarray((values[..., after] - values[..., before]) / elapsed_s)

    @cached_property
    def hips_moving(self) -> Floats:
        """Over 1 while the hips sink or rise."""
        return np.abs(self.rate(self.sunk)) / CUTTING.sink_per_s

    @cached_property
    def body_moving(self) -> Floats:
        """Over 1 while the hips sink or rise, or the trunk tips."""
        return np.maximum(self.hips_moving, np.abs(self.rate(self.trunk_deg)) / CUTTING.trunk_deg_per_s)

    @cached_property
    def hands_moving(self) -> Floats:
        """Over 1 while a hand moves."""
        return np.asarray(np.linalg.norm(self.rate(self.wrist_m), axis=0).max(0) / CUTTING.hand_m_per_s)

    @cached_property
    def hands_out(self) -> Floats:
        """(2, steps) over 1 while a hand is at a place."""
        out = np.hypot(self.wrist_m[0], self.wrist_m[2].clip(0)) / AWKWARD.hand_out_m
        return np.asarray(np.maximum(out, self.arm_deg / AWKWARD.arm_deg))

    def travel_m(self, start: int, stop: int) -> float:
        """Return how far apart the pelvis's places in some steps lie."""
        return float(np.hypot(*np.ptp(self.ground_m[:, start:stop], axis=1)))


def signals_of(
    time_s: Floats,
    duration_s: Floats,
    tracked: Bools,
    seen: Observation,
    errors: Angles,
    marked: Bools,
    body: ShapedBody,
) -> Iterator[Signals]:
    """Yield the signals of each stretch of ``tracked`` frames."""
    for start, stop in releasing(stretches(tracked, before_gap(time_s, duration_s)).tolist()):
        yield _signals(time_s, slice(start, stop), seen, errors, marked, body)


def _signals(
    time_s: Floats, frames: slice, seen: Observation, errors: Angles, marked: Bools, body: ShapedBody
) -> Signals:
    angles, geometry, support, settings = seen.angles, seen.geometry, seen.support, seen.settings
    own_s, scale = time_s[frames], np.float32(_USUAL_STATURE_M / body.stature_m)
    starts = np.flatnonzero(first_of_each(own_s - own_s[0] + 1e-3, CUTTING.step_s))
    counts = np.diff(starts, append=len(own_s)).astype(np.float32)

    def mean(values: Floats | Bools) -> Floats:
        return np.asarray(np.add.reduceat(values[..., frames], starts, axis=-1, dtype=np.float32) / counts)

    def beyond(name: str, edge_deg: float) -> Floats:
        """Return an angle as a share of its edge, which is widened by the angle's error."""
        error_deg = np.nan_to_num(mean(getattr(errors, name)))
        return np.asarray(mean(getattr(angles, name)) / (edge_deg + AWKWARD.dead_band * error_deg))

    leg_m = np.linalg.norm(np.diff(body.joints_m[[J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE]], axis=0), axis=1).sum()
    twist_deg, side_deg = mean(angles.trunk_twist_deg), mean(angles.trunk_side_bend_deg)
    held = [beyond(f"trunk_{way}_deg", AWKWARD.turn_deg) for way in ("twist", "side_bend")]
    held += [beyond(f"neck_{way}_deg", getattr(settings, f"neck_{way}_deg")) for way in ("twist", "side_bend")]
    wrist_m = [mean(geometry.wrist_ahead_m), mean(geometry.wrist_over_shoulder_m), mean(angles.wrist_side_m)]
    return Signals(
        frames=frames.start + np.append(starts, len(own_s)),
        time_s=np.add.reduceat(own_s, starts) / counts,
        ground_m=scale * mean(geometry.ground_m),
        heading=np.unwrap(np.arctan2(*mean(geometry.facing))).astype(np.float32),
        sunk=1 - (mean(geometry.hips_height_m) - mean(geometry.ankle_height_m).min(0)) / np.float32(leg_m),
        trunk_deg=mean(angles.trunk_flexion_deg),
        twist_deg=twist_deg,
        turn=np.maximum(abs(twist_deg) / settings.trunk_twist_deg, abs(side_deg) / settings.trunk_side_bend_deg),
        held_turn=np.abs([*held, beyond("neck_flexion_deg", AWKWARD.neck_deg)]).max(0),
        arm_deg=mean(angles.upper_arm_elevation_deg),
        wrist_m=scale * np.array(wrist_m) - np.array([0, 0, _HANGS_AT_M], np.float32)[:, None, None],
        arm_seen=mean(marked[2:4]) < 0.5,
        seated=mean(support.seated),
        lying=mean(support.lying),
        kneeling=mean(support.kneeling),
    )
