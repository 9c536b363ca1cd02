"""Vectors and rotations as tuples, for kernels that may not allocate. A rotation is its three axes."""

import math
from typing import TypeAlias

from ...core.arrays import Floats
from ...core.jit import lean_kernel

Vector: TypeAlias = tuple[float, float, float]
Axes: TypeAlias = tuple[Vector, Vector, Vector]
X, Y, Z = WORLD = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


@lean_kernel
def row(array: Floats, at: int) -> Vector:
    return array[at, 0], array[at, 1], array[at, 2]


@lean_kernel
def put(array: Floats, at: int, vector: Vector) -> None:
    array[at, 0], array[at, 1], array[at, 2] = vector


@lean_kernel
def plus(a: Vector, b: Vector, times: float) -> Vector:
    """Return ``a`` plus so many times ``b``."""
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@lean_kernel
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@lean_kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@lean_kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@lean_kernel
def length(a: Vector) -> float:
    return math.sqrt(dot(a, a) + 1e-14)


@lean_kernel
def unit(a: Vector) -> Vector:
    return plus((0.0, 0.0, 0.0), a, 1 / length(a))


@lean_kernel
def along(axes: Axes, a: Vector) -> Vector:
    """Return a vector that is given in some axes, in the world's."""
    return plus(plus(plus((0.0, 0.0, 0.0), axes[0], a[0]), axes[1], a[1]), axes[2], a[2])


@lean_kernel
def within(axes: Axes, a: Vector) -> Vector:
    """Return a vector of the world in some axes."""
    return dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)


@lean_kernel
def spun(a: Vector, axis: Vector, cos: float, sin: float) -> Vector:
    """Turn a vector about a unit axis, by Rodrigues' formula."""
    return plus(plus(plus((0.0, 0.0, 0.0), a, cos), cross(axis, a), sin), axis, dot(axis, a) * (1 - cos))


@lean_kernel
def turned(axes: Axes, rotvec: Vector) -> Axes:
    """Return axes after a rotation that is given in those axes."""
    angle, axis = length(rotvec), unit(along(axes, rotvec))
    cos, sin = math.cos(angle), math.sin(angle)
    return spun(axes[0], axis, cos, sin), spun(axes[1], axis, cos, sin), spun(axes[2], axis, cos, sin)


@lean_kernel
def basis(first: Vector, second: Vector) -> Axes:
    """Return square axes, of which one runs along ``first`` and the next is nearest to ``second``."""
    first = unit(first)
    second = unit(plus(second, first, -dot(first, second)))
    return first, second, cross(first, second)
