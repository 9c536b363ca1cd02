"""Whose each reading is, where people are near each other. The network is then shown one of them at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.jit import kernel
from ...core.joints import JOINT_COUNT
from ...core.joints import Joint as J
from ..network.view import blanked_m
from ..scene.background import SegmentedFrame
from ..scene.floor import Floor

_LIMBS = [(J.LEFT_HIP, J.LEFT_KNEE), (J.LEFT_KNEE, J.LEFT_ANKLE)]
_LIMBS += [(J.LEFT_SHOULDER, J.LEFT_ELBOW), (J.LEFT_ELBOW, J.LEFT_HAND)]
_ENDS = np.array([(J.PELVIS, J.SPINE3), (J.NECK, JOINT_COUNT), *_LIMBS, *((a + 1, b + 1) for a, b in _LIMBS)])
_RADII_M = np.array([0.15, 0.1, *[0.08, 0.06, 0.05, 0.04] * 2])
"""A body as capsules: the trunk, the head and the limbs."""
OWN_M = 0.22
"""A reading this near to someone's capsules is theirs, unless it is nearer to another's."""
_IN_VIEW_M, _FLOOR_M = 1.3, 0.04
_SHARP_NOISE, _RAMP, _SLIDING = 0.002, 40.0, 0.3
"""A sensor with more noise than the first joins a person to the wall by a ramp, which looks like someone behind them.
It is as long as the second times that further noise, and a way along it counts for the third."""


def gaps_m(points_m: Floats, keypoints_m: Floats) -> Floats:
    """Return how far (n, 3) points are from the surface of a body with (26, 3) keypoints."""
    gaps = np.empty(len(points_m), np.float32)
    _fill_gaps(np.ascontiguousarray(points_m.T, np.float32), keypoints_m[_ENDS].astype(np.float32), gaps)
    return gaps


class Owners:
    """One frame's readings, shared out among people's (26, 3) keypoints when that is first needed."""

    def __init__(self, segmented: SegmentedFrame, floor: Floor, people_m: Sequence[Floats]) -> None:
        self._segmented, self._floor, self.people_m = segmented, floor, people_m

    @cached_property
    def indices(self) -> Ints:
        """(rows, columns) into ``people_m``; -1 for nobody's."""
        return self.every(1)

    def every(self, step: int) -> Ints:
        """Return ``indices[::step, ::step]``, for less work."""
        depth_m = np.ascontiguousarray(self._segmented.depth_m[::step, ::step])
        lens = self._segmented.intrinsics.every(step)
        indices = np.full(depth_m.shape, -1, np.int8)
        if self.people_m:
            floor = np.append(self._floor.up, self._floor.camera_height_m if self._floor.seen else np.inf)
            ramp = _RAMP * max(self._segmented.noise - _SHARP_NOISE, 0)
            ends_m = np.array(self.people_m)[:, _ENDS]
            _claim(depth_m, lens.pinhole, floor, np.ascontiguousarray(ends_m), ramp, np.empty_like(depth_m), indices)
        return indices

    def without_others(self, centre_m: Floats, own: int = -1) -> SegmentedFrame:
        """Return the frame for looking at a (3,) place, where the person with the index ``own`` is expected."""
        segmented, others_m = self._segmented, [each_m for at, each_m in enumerate(self.people_m) if at != own]
        if not others_m:
            return segmented
        points_m = np.concatenate(others_m)
        aside_m = np.abs(points_m[:, :2] * (centre_m[2] / points_m[:, 2:].clip(0.3)) - centre_m[:2]).max(1)
        if aside_m.min() > _IN_VIEW_M:
            return segmented
        theirs, depth_m, moved = self._owned[self._owners != own], segmented.depth_m.copy(), segmented.moved.copy()
        depth_m.ravel()[theirs], moved.ravel()[theirs] = blanked_m(depth_m.ravel()[theirs], centre_m[2]), False
        return replace(segmented, depth_m=depth_m, moved=moved)

    @cached_property
    def _owned(self) -> Ints:
        return np.flatnonzero(self.indices.ravel() >= 0)

    @cached_property
    def _owners(self) -> Ints:
        return np.asarray(self.indices.ravel()[self._owned])


@kernel
def _claim(
    depth_m: Floats, lens: Floats, floor: Floats, ends_m: Floats, ramp: float, costs: Floats, owners: Ints
) -> None:
    """Each of (people, capsules) takes the readings about it that no other is nearer to."""
    for person in range(len(ends_m)):
        for capsule in range(len(_RADII_M)):
            (x, y, z), (a, b, c) = ends_m[person, capsule, 0], ends_m[person, capsule, 1]
            nearest_m, farthest_m, reach_m = max(min(z, c), 0.3), max(z, c, 0.3), _RADII_M[capsule] + OWN_M
            margin, ramp_m = reach_m * lens[0] / nearest_m, ramp * farthest_m**2
            u0, u1 = lens[0] * x / max(z, 0.3) + lens[2], lens[0] * a / max(c, 0.3) + lens[2]
            v0, v1 = lens[1] * y / max(z, 0.3) + lens[3], lens[1] * b / max(c, 0.3) + lens[3]
            a, b, c = a - x, b - y, c - z
            inverse = 1 / (a * a + b * b + c * c + 1e-9)
            for row in range(max(int(min(v0, v1) - margin), 0), min(int(max(v0, v1) + margin), len(depth_m))):
                down = (row - lens[3]) / lens[1]
                for column in range(
                    max(int(min(u0, u1) - margin), 0), min(int(max(u0, u1) + margin), depth_m.shape[1])
                ):
                    depth = depth_m[row, column]
                    if not nearest_m - reach_m < depth < farthest_m + reach_m + ramp_m:
                        continue
                    across, slid_m = (column - lens[2]) / lens[0], min(max(depth - farthest_m, 0.0), ramp_m)
                    u, v, w = across * (depth - slid_m) - x, down * (depth - slid_m) - y, depth - slid_m - z
                    share = min(max((u * a + v * b + w * c) * inverse, 0.0), 1.0)
                    away_m = np.sqrt((u - share * a) ** 2 + (v - share * b) ** 2 + (w - share * c) ** 2)
                    cost = away_m - _RADII_M[capsule] + _SLIDING * slid_m
                    above = depth * (across * floor[0] + down * floor[1] + floor[2]) + floor[3] > _FLOOR_M
                    if above and away_m < reach_m and (owners[row, column] < 0 or cost < costs[row, column]):
                        costs[row, column], owners[row, column] = cost, person


@kernel
def _fill_gaps(points_m: Floats, ends_m: Floats, gaps: Floats) -> None:
    """``points_m`` is (3, n), so that the inner loop is vectorised."""
    gaps.fill(9.0)
    for capsule in range(len(ends_m)):
        x, y, z = ends_m[capsule, 0, 0], ends_m[capsule, 0, 1], ends_m[capsule, 0, 2]
        a, b, c = ends_m[capsule, 1, 0] - x, ends_m[capsule, 1, 1] - y, ends_m[capsule, 1, 2] - z
        zero, one, radius_m = np.float32(0), np.float32(1), np.float32(_RADII_M[capsule])
        inverse = one / (a * a + b * b + c * c + np.float32(1e-9))
        for index in range(len(gaps)):
            u, v, w = points_m[0, index] - x, points_m[1, index] - y, points_m[2, index] - z
            share = (u * a + v * b + w * c) * inverse
            share = zero if share < zero else one if share > one else share
            u, v, w = u - share * a, v - share * b, w - share * c
            gap_m = np.sqrt(u * u + v * v + w * w) - radius_m
            gaps[index] = gap_m if gap_m < gaps[index] else gaps[index]
