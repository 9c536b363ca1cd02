"""The inside of a character as voxels, and its signed distance field. Holes and loose parts do no harm."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from ..core.arrays import Bools, Bytes, Floats, Ints
from ..core.jit import kernel
from .welded_mesh import WeldedMesh

SDF_SIDE = 32
"""Cells along each side of the grid that the autoencoder reads."""
_INSIDE_VOXELS = 50_000
"""About 12 mm voxels for a person."""
_MAX_CELLS = 2_000_000
_ENCLOSED = 22
"""Of 26 directions. A tube with both ends open blocks 24; the gap between two thighs at most 20."""


@dataclass(frozen=True, eq=False)
class Solid:
    """A voxel grid in the unit cube's frame, whose voxels are ``step`` wide."""

    inside: Bools
    """(x, y, z) voxels, with an empty border all round."""
    origin: Floats
    """(3,) centre of the first voxel."""
    step: float

    def cells(self, points: Floats) -> tuple[Ints, ...]:
        """Return the index of the voxel nearest to each of (..., 3) points."""
        cells = np.rint((points - self.origin) / self.step).astype(np.int32)
        return tuple(cells[..., axis].clip(0, self.inside.shape[axis] - 1) for axis in range(3))

    def contains(self, points: Floats) -> Bools:
        """Tell which of (..., 3) points are inside."""
        return np.asarray(self.inside[self.cells(points)])

    @cached_property
    def centres(self) -> Floats:
        """(inside voxels, 3)."""
        return np.asarray(self.origin + self.step * np.argwhere(self.inside))

    @cached_property
    def numbers(self) -> Ints:
        """(x, y, z) each voxel's row of ``centres``; -1 outside."""
        numbers = np.full(self.inside.shape, -1, np.int32)
        numbers[self.inside] = np.arange(len(self.centres))
        return numbers

    @cached_property
    def _rim(self) -> tuple[Any, Ints]:
        rim = self.numbers[self.inside & ~ndimage.binary_erosion(self.inside)]
        return KDTree(self.centres[rim], leafsize=32), rim

    def nearest(self, points: Floats) -> Ints:
        """Return the inside voxel nearest to each of (points, 3)."""
        numbers = self.numbers[self.cells(points)]
        numbers[numbers < 0] = self._rim[1][self._rim[0].query(points[numbers < 0])[1]]
        return np.asarray(numbers)

    def signed_distance(self, points: Floats, slack: float = 0.0) -> Floats:
        """Return the distance of (..., 3) points from the surface, negative inside, to within a share ``slack``."""
        return np.asarray(self._rim[0].query(points, eps=slack)[0] * np.where(self.contains(points), -1, 1))

    def sdf_grid(self) -> Floats:
        """Return the signed distance at the centres of the unit cube's ``SDF_SIDE`` cubed cells."""
        steps = (np.arange(SDF_SIDE) + 0.5) / SDF_SIDE - 0.5
        centres = np.stack(np.meshgrid(steps, steps, steps, indexing="ij"), axis=-1)
        return self.signed_distance(centres, slack=0.5).astype(np.float32)


def solid_of(surface: WeldedMesh) -> Solid:
    """Fill a surface with about the same number of voxels whether it is slender or round."""
    box = float(np.prod(np.ptp(surface.points, axis=0) + 0.02))
    rough = _filled(surface, (box / 60_000) ** (1 / 3))
    volume = rough.inside.sum() * rough.step**3
    return _filled(surface, max(volume / _INSIDE_VOXELS, box / _MAX_CELLS) ** (1 / 3))


def _filled(surface: WeldedMesh, step: float) -> Solid:
    half = np.ceil(np.ptp(surface.points, axis=0) / step / 2).astype(int) + 2
    # Centred, so that a symmetric character has symmetric voxels.
    origin = (surface.points.min(axis=0) + surface.points.max(axis=0)) / 2 - half * step
    shell = np.zeros(2 * half + 1, np.uint8)
    places = (surface.points - origin) / step + 0.5
    shell[tuple(places.astype(int).T)] = 1
    _draw_triangles(np.ascontiguousarray(places[surface.faces]), shell)
    # Rays that slip out between a cloud's points leave bubbles. Only the air that reaches the border is outside.
    air, _ = ndimage.label((shell == 0) & (_blocked_directions(shell) < _ENCLOSED))
    return Solid(air != air[0, 0, 0], origin, step)


@kernel
def _draw_triangles(corners: Floats, shell: Bytes) -> None:
    for a, b, c in corners:
        along = int(2 * max(abs(b[0] - a[0]), abs(b[1] - a[1]), abs(b[2] - a[2]))) + 1
        across = int(2 * max(abs(c[0] - a[0]), abs(c[1] - a[1]), abs(c[2] - a[2]))) + 1
        for i in range(along + 1):
            u = i / along
            for j in range(int(across * (1 - u)) + 2):
                v = min(j / across, 1 - u)
                w = 1 - u - v
                x, y, z = w * a[0] + u * b[0] + v * c[0], w * a[1] + u * b[1] + v * c[1], w * a[2] + u * b[2] + v * c[2]
                shell[int(x), int(y), int(z)] = 1


def _blocked_directions(shell: Bytes) -> Bytes:
    """Count, for each voxel, the directions to its 26 neighbours in which a ray meets the shell."""
    counts = np.zeros_like(shell)
    for direction in np.argwhere(np.ones((3, 3, 3))) - 1:
        if direction.any():
            axis = int(np.flatnonzero(direction)[0])
            shadow = shell.swapaxes(0, axis).copy()
            first, second, third = direction[[axis, *(0 if other == axis else other for other in (1, 2))]]
            layers = shadow[::first]
            source = layers[:, 1 + second : layers.shape[1] - 1 + second, 1 + third : layers.shape[2] - 1 + third]
            for layer in range(1, len(layers)):
                layers[layer, 1:-1, 1:-1] |= source[layer - 1]
            counts += shadow.swapaxes(0, axis)
    return counts
