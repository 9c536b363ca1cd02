"""Finding places for clips in a small work area, so that nobody walks through furniture or is hidden by it.

All furniture is there for the whole recording. The search is random, with restarts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from ..body.kinematics import forward_kinematics
from ..body.stance import Y, turn
from ..core.arrays import Floats
from ..core.joints import Joint as J
from .clip import Clip
from .props import AXES, CENTRE, HALF, placed, touches

_RADIUS_M = 1.25
"""The pelvis stays this near the origin. The area grows by ``_GROWTH_M`` whenever a search fails."""
_GROWTH_M = 0.004
_SEARCHES = 30
_CANDIDATES = 400
"""Random places that are tried for a clip before the search starts again."""
_CELL_M = 0.08
_CLEAR_M = 0.11
"""The least distance along the floor from a joint or a thing to the things of another clip."""
_AISLE_M = 0.28
"""The least distance from the middle of a walk to any thing."""
_SHORTEST_WALK_M = 1.05
_HIDDEN_SHARE = 0.1
"""Things may hide the neck for this share of a clip."""
_FLAT = np.array([1.0, 0.0, 1.0])
_GRID = np.array([*product(np.linspace(-1, 1, 9), [0.0], np.linspace(-1, 1, 7))])

Place = tuple[Floats, float]
"""A (3,) point on the floor, and a heading in degrees."""


@dataclass(frozen=True, eq=False)
class Footprint:
    """The room that a clip takes. All points are (n, 3), and all but the necks lie on the floor."""

    path_m: Floats
    """Under the pelvis, from the start to the end."""
    swept_m: Floats
    """Under the worker or a thing at any time."""
    before_m: Floats
    """Under the things until the clip starts."""
    after_m: Floats
    """Under the things once the clip is over."""
    necks_m: Floats
    solids: Floats
    """(n, 16) the things, both before and after."""

    @staticmethod
    def of(clip: Clip, rest_joints_m: Floats) -> "Footprint":
        movement = clip.movement
        joints_m = forward_kinematics(movement.rotvecs[::8], rest_joints_m, movement.pelvis_m[::8])[1]
        before, after = (np.concatenate([clip.furniture, clip.loose[frame]]) for frame in (0, -1))
        swept_m = [joints_m.reshape(-1, 3), _under(before), _under(after), _under(clip.loose[::15].reshape(-1, 16))]
        return Footprint(
            np.concatenate([np.zeros((1, 3)), joints_m[::2, J.PELVIS] * _FLAT, clip.end_m[None]]),
            _cells(np.concatenate(swept_m)),
            _under(before),
            _under(after),
            joints_m[::3, J.NECK],
            np.concatenate([before, clip.loose[-1]]),
        )

    def at(self, spot_m: Floats, heading_deg: float) -> "Footprint":
        rotmat = turn(Y, heading_deg)
        points_m = self.path_m, self.swept_m, self.before_m, self.after_m, self.necks_m
        path_m, swept_m, before_m, after_m, necks_m = (each @ rotmat.T + spot_m for each in points_m)
        return Footprint(path_m, swept_m, before_m, after_m, necks_m, placed(self.solids, rotmat, spot_m))

    def allows(self, later: "Footprint") -> bool:
        """Whether neither clip runs into the things of the other."""
        return _apart(self.swept_m, later.before_m, _CLEAR_M) and _apart(self.after_m, later.swept_m, _CLEAR_M)


def can_follow(first: Clip, second: Clip, rest_joints_m: Floats) -> bool:
    """Whether the second clip can start just where the first ends, with no walk between them."""
    one = Footprint.of(first, rest_joints_m)
    two = Footprint.of(second, rest_joints_m).at(first.end_m, first.end_deg)
    path_m = np.concatenate([one.path_m, two.path_m])
    return bool(cdist(path_m, path_m).max() < 1.8 * _RADIUS_M) and one.allows(two)


def lay_out(
    clips: Sequence[Clip], rest_joints_m: Floats, eye_m: Floats, rng: Generator, spare_m: float = 0.0
) -> list[Place] | None:
    """Return where each clip starts, or None if no layout is found. A straight walk leads from each to the next.

    The camera is at ``eye_m``. ``spare_m`` is added to the area's radius.
    """
    footprints = [Footprint.of(clip, rest_joints_m) for clip in clips]
    for search in range(_SEARCHES):
        area, places = _Area(_RADIUS_M + spare_m + _GROWTH_M * search, eye_m), []
        for footprint in footprints:
            if (place := area.add(footprint, rng)) is None:
                break
            places.append(place)
        else:
            return places
    return None


class _Area:
    """The clips that have their places, and the walks between them."""

    def __init__(self, radius_m: float, eye_m: Floats) -> None:
        self._radius_m, self._eye_m = radius_m, eye_m
        self._taken: list[Footprint] = []
        self._walked_m: Floats = np.empty((0, 3))

    def add(self, footprint: Footprint, rng: Generator) -> Place | None:
        """Give the next clip a place, if one is found."""
        standing_m = np.concatenate([np.empty((0, 3)), *(each.after_m for each in self._taken)])
        for spot_m, heading_deg in self._candidates(footprint, rng):
            walk_m = self._walk_to(spot_m)
            if not _apart(walk_m, standing_m, _AISLE_M):
                continue
            there, walked_m = footprint.at(spot_m, heading_deg), np.concatenate([self._walked_m, walk_m])
            if (
                _apart(walked_m, there.before_m, _AISLE_M)
                and all(each.allows(there) for each in self._taken)
                and self._in_sight([*self._taken, there])
            ):
                self._taken.append(there)
                self._walked_m = walked_m
                return spot_m, heading_deg
        return None

    def _candidates(self, footprint: Footprint, rng: Generator) -> list[Place]:
        """Return random places that keep the worker in the area, and that are a real walk away."""
        # On the floor, z + ix turns about +Y when it is multiplied by exp(i heading).
        spots = self._radius_m * np.sqrt(rng.random(_CANDIDATES)) * np.exp(2j * np.pi * rng.random(_CANDIDATES))
        headings = rng.uniform(-np.pi, np.pi, _CANDIDATES)
        paths = spots[:, None] + np.outer(np.exp(1j * headings), footprint.path_m @ (1j, 0, 1))
        fit = np.abs(paths).max(1) < self._radius_m
        if self._taken:
            fit &= np.abs(spots - self._taken[-1].path_m[-1] @ (1j, 0, 1)) > _SHORTEST_WALK_M
        spots_m = np.stack([spots.imag, np.zeros(_CANDIDATES), spots.real], 1)
        return list(zip(spots_m[fit], np.degrees(headings[fit]).tolist(), strict=True))

    def _walk_to(self, spot_m: Floats) -> Floats:
        """Return points along the walk. Its ends are left out, since people stand close to what they work at."""
        if not self._taken:
            return np.empty((0, 3))
        start_m = self._taken[-1].path_m[-1]
        end_share = 0.25 / np.linalg.norm(spot_m - start_m)
        return np.asarray(start_m + np.outer(np.linspace(end_share, 1 - end_share, 12), spot_m - start_m))

    def _in_sight(self, footprints: list[Footprint]) -> bool:
        solids = np.concatenate([each.solids for each in footprints])
        solids = solids[solids[:, HALF].min(1) > 0.05]  # Posts and boards hide little.
        for each in footprints:
            rays_m = np.linspace(each.necks_m, self._eye_m, 24, axis=1)[:, 1:]
            if np.mean([touches(solids, ray_m, 0.0).any() for ray_m in rays_m]) > _HIDDEN_SHARE:
                return False
        return True


def _under(solids: Floats) -> Floats:
    """Return floor points that cover (n, 16) upright solids."""
    offsets_m = (_GRID * solids[:, None, HALF]) @ solids[:, AXES].reshape(-1, 3, 3).swapaxes(1, 2)
    return _cells((solids[:, None, CENTRE] + offsets_m).reshape(-1, 3))


def _cells(points_m: Floats) -> Floats:
    cells = np.unique(np.rint(points_m / _CELL_M) @ (1j, 0, 1))
    return np.asarray(_CELL_M * np.stack([cells.imag, np.zeros(len(cells)), cells.real], 1))


def _apart(some_m: Floats, others_m: Floats, margin_m: float) -> bool:
    return bool(cdist(some_m, others_m).min(initial=np.inf) > margin_m)
