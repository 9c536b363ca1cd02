"""Inverse dynamics of the segments: from the hands and the head down, and from the feet up.

A load is a force and a moment that gravity, inertia and the world put on all that lies beyond a joint. The joint's
muscles must hold the opposite. Loads add up, so each cause has its own and they are summed later.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.aiming import unit
from ...body.contact import UP
from ...core.arrays import Floats
from ...core.jit import kernel
from ...core.joints import JOINT_COUNT, PARENTS
from ...core.joints import Joint as J
from ...core.units import GRAVITY_M_S2
from ..angles import ANKLES, ELBOWS, FEET, HIPS, KNEES, SHOULDERS, dot
from .segments import Segments

LIMB_JOINTS = [*SHOULDERS, *ELBOWS, *HIPS, *KNEES]
JOINTS = ("l5s1", *(joint.name.lower() for joint in LIMB_JOINTS))
"""The joints that have a load. A last row is for the whole body, about the floor beneath the pelvis."""
WHOLE = len(JOINTS)
GRAVITY = (-GRAVITY_M_S2 * UP).astype(np.float32)
_AXES = ((0, 1, 2), (1, 2, 0), (2, 0, 1))
_ANKLE_M = 0.07
"""Above the sole."""
_RAISED_M = (0.04, 0.1)
"""A foot that is this much higher than the other begins to lose its share of the weight, and has lost it."""
_ON_THE_FOOT_M = 0.11
"""The furthest that the centre of pressure lies from the middle of a foot."""


def _beyond() -> Floats:
    """Return (10, 24) ones for the bones that lie beyond each joint."""
    below = np.eye(JOINT_COUNT, dtype=np.float32)
    for joint in range(JOINT_COUNT - 1, 0, -1):
        below[PARENTS[joint]] += below[joint]
    return np.asarray(below[[J.SPINE1, *LIMB_JOINTS, J.PELVIS]])


_BEYOND = _beyond()


@dataclass(frozen=True, eq=False)
class Loads:
    """(10, frames, 3) in the world's axes, by ``JOINTS``."""

    force_n: Floats
    moment_nm: Floats

    def __add__(self, other: "Loads") -> "Loads":
        return Loads(self.force_n + other.force_n, self.moment_nm + other.moment_nm)

    def times(self, factor: Floats | float) -> "Loads":
        """Return them multiplied by a number, or by (frames,) numbers."""
        each = np.asarray(factor, np.float32)[..., None]
        return Loads(self.force_n * each, self.moment_nm * each)


@dataclass(frozen=True, eq=False)
class Footing:
    """How the floor's force is divided between the feet."""

    shares: Floats
    """(2, frames)."""
    centres_m: Floats
    """(2, frames, 3) each foot's centre of pressure."""


@dataclass(frozen=True, eq=False)
class Linkage:
    """A body in some frames."""

    segments: Segments
    turned: Floats
    """(24, frames, 3, 3) each bone's rotation against the world."""
    joints_m: Floats
    """(24, frames, 3)."""

    @cached_property
    def centres_m(self) -> Floats:
        """(16, frames, 3) the segments' centres of mass."""
        bones, offsets_m = self.segments.bones, self.segments.centre_m.astype(np.float32)
        return np.asarray(self.joints_m[bones] + np.einsum("sfij,sj->sfi", self.turned[bones], offsets_m))

    @cached_property
    def pivots_m(self) -> Floats:
        """(10, frames, 3) the points that the moments are about."""
        l5s1_m = self.joints_m[J.PELVIS] + self.turned[J.PELVIS] @ self.segments.l5s1_m.astype(np.float32)
        floor_m = self.joints_m[J.PELVIS].copy()
        floor_m[:, 1] = self.joints_m[ANKLES, :, 1].min(0) - _ANKLE_M
        return np.array([l5s1_m, *self.joints_m[LIMB_JOINTS], floor_m], np.float32)

    @cached_property
    def disc_axes(self) -> Floats:
        """(3, frames, 3) the L5/S1 disc's directions: to the left of the hips, up the trunk, and forwards."""
        joints_m = self.joints_m
        along = unit(joints_m[J.NECK] - joints_m[HIPS].mean(0))
        ahead = unit(np.cross(joints_m[J.LEFT_HIP] - joints_m[J.RIGHT_HIP], along))
        return np.array([np.cross(along, ahead), along, ahead])

    def loads(self, bones: list[J], points_m: Floats, forces_n: Floats, torques_nm: Floats | None = None) -> Loads:
        """Return the loads of (n, frames, 3) forces that act on some bones at some points, and of torques on them."""
        given = np.empty((3, *points_m.shape), np.float32)
        given[0], given[1], given[2] = points_m, forces_n, 0 if torques_nm is None else torques_nm
        found = np.zeros((2, *self.pivots_m.shape), np.float32)
        _sum_loads(np.ascontiguousarray(_BEYOND[:, bones]), self.pivots_m, given, found)
        return Loads(*found)

    def own_loads(self, accelerations: Floats | None = None, spins: Floats | None = None) -> Loads:
        """Return the loads of the body itself, for each kilogram of its mass. With no arguments they are static.

        Args:
            accelerations: (16, frames, 3) of the segments' centres.
            spins: (16, frames, 3, 3) the second derivatives of the segments' rotation matrices.
        """
        segments = self.segments
        shares, torques = segments.mass_share.astype(np.float32)[:, None, None], None
        if spins is not None:
            # A rigid segment turns as three pairs of point masses on its axes do.
            spreads_m2 = segments.gyration_m2.sum(1, keepdims=True) / 2 - segments.gyration_m2
            torques = np.zeros(self.centres_m.shape, np.float32)
            axes, spins = (np.ascontiguousarray(each, np.float32) for each in (self.turned[segments.bones], spins))
            _sum_torques(axes, spins, shares[..., 0] * spreads_m2, torques)
        forces = shares * (GRAVITY if accelerations is None else GRAVITY - accelerations)
        return self.loads([*segments.bones], self.centres_m, forces, torques)

    def footing(self, total: Loads) -> Footing:
        """Divide the weight by where the centre of pressure lies between the feet. A raised foot has no share."""
        origin_m, down_n, moment_nm = self.pivots_m[WHOLE], total.force_n[WHOLE, :, 1], total.moment_nm[WHOLE]
        pressure_m = origin_m + np.cross(moment_nm, UP) / np.maximum(-down_n, 1e-3)[:, None]
        feet_m = (self.joints_m[ANKLES] * 2 + self.joints_m[FEET]) / 3
        feet_m[..., 1] = origin_m[:, 1]
        apart_m, higher_m = feet_m[0] - feet_m[1], -np.diff(self.joints_m[ANKLES, :, 1], axis=0)[0]
        left = (dot(pressure_m - (feet_m[0] + feet_m[1]) / 2, apart_m) / (dot(apart_m, apart_m) + 1e-4) + 0.5).clip(
            0, 1
        )
        left = left * np.interp(higher_m, _RAISED_M, (1, 0))
        left = 1 - (1 - left) * np.interp(-higher_m, _RAISED_M, (1, 0))
        off_m = pressure_m - feet_m[1] - left[:, None] * apart_m
        off_m *= np.minimum(_ON_THE_FOOT_M / (np.linalg.norm(off_m, axis=1, keepdims=True) + 1e-9), 1)
        return Footing(np.array([left, 1 - left], np.float32), (feet_m + off_m).astype(np.float32))

    def standing(self, loads: Loads, footing: Footing) -> Loads:
        """Return loads with the floor's answer to them added, which the hips and the knees then bear."""
        return loads + self.loads(ANKLES, footing.centres_m, -footing.shares[..., None] * loads.force_n[WHOLE])


@kernel
def _sum_loads(beyond: Floats, pivots_m: Floats, given: Floats, found: Floats) -> None:
    """``given`` has the points, the forces and the torques. ``found`` takes the forces and the moments."""
    for joint in range(len(beyond)):
        for item in range(beyond.shape[1]):
            if beyond[joint, item]:
                pivot, point, force, torque = pivots_m[joint], given[0, item], given[1, item], given[2, item]
                for frame in range(len(pivot)):
                    for i, j, k in _AXES:
                        found[0, joint, frame, i] += force[frame, i]
                        found[1, joint, frame, i] += (
                            (point[frame, j] - pivot[frame, j]) * force[frame, k]
                            - (point[frame, k] - pivot[frame, k]) * force[frame, j]
                            + torque[frame, i]
                        )


@kernel
def _sum_torques(axes: Floats, spins: Floats, spreads: Floats, torques: Floats) -> None:
    """Take from each segment's torque the cross product of each axis with its acceleration, times its spread."""
    for item in range(len(axes)):
        for frame in range(axes.shape[1]):
            a, b = axes[item, frame], spins[item, frame]
            for axis in range(3):
                for i, j, k in _AXES:
                    torques[item, frame, i] -= spreads[item, axis] * (a[j, axis] * b[k, axis] - a[k, axis] * b[j, axis])
