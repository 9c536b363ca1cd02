"""Sharing a frame's readings among people who are near each other, so that the network sees one at a time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.jit import kernel
from ..fitting.capsules import ENDS, RADII_M
from ..network.view import blanked_m
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame


class OwnershipParameters(NamedTuple):
    own_m: float = 0.22
    """A reading within this of someone's capsules is theirs, unless it is nearer to another's. Chosen."""
    floor_m: float = 0.04
    """A lower reading is the floor, and nobody's. Chosen."""
    in_view_m: float = 1.3
    """Other people are taken out of a view only if they come within this of its middle. Chosen."""
    nearest_m: float = 0.3
    """A nearer keypoint is projected as if at this depth. Chosen."""
    sharp_noise_per_m: float = 0.002
    """A noisier sensor joins a person to the wall by a ramp of readings, which looks like someone behind. Chosen."""
    ramp_deviations: float = 40.0
    """The ramp is as long as this many times the noise beyond ``sharp_noise_per_m``. Chosen."""
    ramp_cost_share: float = 0.3
    """Distance along the ramp counts for this share of other distance. Chosen."""


OWNERSHIP = OwnershipParameters()


class Ownership:
    """Whose each reading of one frame is. That is worked out only when it is needed.

    Args:
        segmented: The frame.
        floor: Of the room.
        people_m: The (26, 3) keypoints of each person.
    """

    def __init__(self, segmented: SegmentedFrame, floor: Floor, people_m: Sequence[Floats]) -> None:
        self._segmented, self._floor, self.people_m = segmented, floor, people_m

    def owners(self, step: int) -> Ints:
        """Return the index in ``people_m`` of the owner of every ``step``-th row and column; -1 for nobody."""
        depth_m = np.ascontiguousarray(self._segmented.depth_m[::step, ::step])
        lens = self._segmented.intrinsics.every(step)
        owners = np.full(depth_m.shape, -1, np.int8)
        if self.people_m:
            floor = np.append(self._floor.up, self._floor.camera_height_m if self._floor.seen else np.inf)
            ramp = OWNERSHIP.ramp_deviations * max(self._segmented.noise - OWNERSHIP.sharp_noise_per_m, 0)
            ends_m = np.ascontiguousarray(np.array(self.people_m)[:, ENDS])
            _claim(depth_m, lens.pinhole, floor, ends_m, ramp, np.empty_like(depth_m), owners)
        return owners

    def without_others(self, centre_m: Floats, own: int | None = None) -> SegmentedFrame:
        """Return the frame with the other people taken out.

        Args:
            centre_m: (3,) camera-frame point that the network is to look at.
            own: The index in ``people_m`` of the person who is expected there. With None, everyone is taken out.
        """
        segmented, others_m = self._segmented, [each_m for at, each_m in enumerate(self.people_m) if at != own]
        if not others_m:
            return segmented
        points_m = np.concatenate(others_m)
        at_same_depth_m = points_m[:, :2] * (centre_m[2] / points_m[:, 2:].clip(OWNERSHIP.nearest_m))
        if np.abs(at_same_depth_m - centre_m[:2]).max(1).min() > OWNERSHIP.in_view_m:
            return segmented
        pixels, owners = self._owned
        theirs = pixels if own is None else pixels[owners != own]
        depth_m, moved = segmented.depth_m.copy(), segmented.moved.copy()
        depth_m.ravel()[theirs], moved.ravel()[theirs] = blanked_m(depth_m.ravel()[theirs], centre_m[2]), False
        return replace(segmented, depth_m=depth_m, moved=moved)

    @cached_property
    def _owned(self) -> tuple[Ints, Ints]:
        """The flat indices of the readings that are someone's, and whose each is."""
        owners = self.owners(1).ravel()
        pixels = np.flatnonzero(owners >= 0)
        return pixels, owners[pixels]


@kernel
def _claim(
    depth_m: Floats, lens: Floats, floor: Floats, ends_m: Floats, ramp: float, costs: Floats, owners: Ints
) -> None:
    """Give each reading to the person with the nearest capsule. ``ends_m`` is (people, capsules, 2, 3)."""
    least_m = OWNERSHIP.nearest_m
    for person in range(len(ends_m)):
        for capsule in range(len(RADII_M)):
            (x, y, z), (a, b, c) = ends_m[person, capsule, 0], ends_m[person, capsule, 1]
            nearest_m, farthest_m, reach_m = (
                max(min(z, c), least_m),
                max(z, c, least_m),
                RADII_M[capsule] + OWNERSHIP.own_m,
            )
            margin, ramp_m = reach_m * lens[0] / nearest_m, ramp * farthest_m**2
            u0, u1 = lens[0] * x / max(z, least_m) + lens[2], lens[0] * a / max(c, least_m) + lens[2]
            v0, v1 = lens[1] * y / max(z, least_m) + lens[3], lens[1] * b / max(c, least_m) + lens[3]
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
                    cost = away_m - RADII_M[capsule] + OWNERSHIP.ramp_cost_share * slid_m
                    above = depth * (across * floor[0] + down * floor[1] + floor[2]) + floor[3] > OWNERSHIP.floor_m
                    if above and away_m < reach_m and (owners[row, column] < 0 or cost < costs[row, column]):
                        costs[row, column], owners[row, column] = cost, person
