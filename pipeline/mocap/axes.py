"""A file's unit, its up axis and its handedness, from what it states and from the body in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...body.aiming import unit
from ...capture.hints import UNITS_M, UP_AXES, metres_in
from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.language import Text, _
from .centres import across, length, middle, typical

Landmarks = Mapping[str, Floats]
SIDES = ("left", "right")


@dataclass(frozen=True)
class AxesParameters:
    shortest_leg_m: float = 0.5
    """From hip to ankle, the shortest that a stated unit may give. Chosen."""
    longest_leg_m: float = 1.2
    """The longest. Chosen."""
    short_adult_leg_m: float = 0.62
    """The shortest that a unit may give if nothing states it. Chosen."""
    long_adult_leg_m: float = 1.1
    """The longest. Derived: no two of ``UNITS_M`` can both give a leg in this range."""
    leg_per_trunk: float = 1.65
    """Stands in where a file has no legs. Derived from the mean bodies."""
    upright: float = 0.8
    """Someone stands along an axis if the mean cosine between it and their body is above this. Chosen."""
    upright_trunk: float = 0.96
    """The same for a trunk with no feet and an unusual axis, since a stoop also points along an axis. Chosen."""
    under_floor_m: float = 0.08
    """The lowest joint of someone on a floor at zero is no further under it than this. Chosen."""
    over_floor_m: float = 0.17
    """It is no further over it than this. Chosen."""
    lying_m: float = 0.35
    """The hips and shoulders of someone who lies on that floor are below this. Chosen."""
    backwards_m: float = 0.015
    """A file is mirrored if the knees, toes and nose are, on average, this far behind where they belong. Chosen."""


AXES = AxesParameters()
_TO_Y_UP = {
    "y": np.eye(3),
    "z": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0.0]]),
    "x": np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1.0]]),
}
_TO_Y_UP |= {f"-{axis}": np.diag([1, -1, -1.0]) @ turn for axis, turn in _TO_Y_UP.items()}


def between(points: Landmarks, part: str) -> Floats:
    """Return the (frames, 3) middle of the left and the right ``part`` among ``points``; NaN if either is lacking."""
    return middle(*(at(points, f"{side}_{part}") for side in SIDES))


def at(points: Landmarks, name: str) -> Floats:
    """Return the (frames, 3) landmark of a ``name`` among ``points``; NaN if the file has none."""
    return points[name] if name in points else np.full_like(points["left_hip"], np.nan)


def leg_length(points: Landmarks) -> float:
    """Return the length from hip to ankle, in the unit of the ``points``."""
    chains = ([at(points, f"{side}_{part}") for part in ("hip", "knee", "ankle")] for side in SIDES)
    leg = typical(np.concatenate([length(hip - knee) + length(knee - ankle) for hip, knee, ankle in chains]))
    return (
        leg if leg > 0 else AXES.leg_per_trunk * typical(length(between(points, "shoulder") - between(points, "hip")))
    )


def unit_of(path: Path, stated: str, leg: float) -> tuple[float, tuple[Text, ...]]:
    """Return the metres in the unit of the file at ``path``, and a note if none was ``stated``.

    ``leg`` is the length of the person's leg in that unit. It checks a stated unit, and finds an unstated one.
    """
    fitting = next(
        (name for name, m in UNITS_M.items() if AXES.short_adult_leg_m < leg * m < AXES.long_adult_leg_m), None
    )
    if unit_m := metres_in(stated):
        if AXES.shortest_leg_m < leg * unit_m < AXES.longest_leg_m:
            return unit_m, ()
        problem = _(
            "{path}: in the unit {unit}, the legs are {leg_m:.3g} m long. Pass the right unit, as in --unit {likely}. "
            "A file in pixels cannot be used: take the one in metres."
        )
        raise InputError(problem(path=path, unit=stated, leg_m=leg * unit_m, likely=fitting or "mm"))
    if stated or fitting is None:
        problem = _(
            "{path} states no unit of length that is known. Give --unit with {names}, or with a number of metres."
        )
        raise InputError(problem(path=path, names=", ".join(UNITS_M)))
    note = _(
        "The file states no unit. It was read in {unit}, which makes the legs {leg_m:.2f} m long; --unit changes that."
    )
    return UNITS_M[fitting], (note(unit=fitting, leg_m=leg * UNITS_M[fitting]),)


def world_from_file(up: str) -> Floats:
    """Return the (3, 3) rotation that turns the axis ``up`` into +Y."""
    return _TO_Y_UP[up]


def up_axis(path: Path, points_m: Landmarks, usual: str, *, standard: bool) -> str:
    """Return the axis that the person stands along, or else the one along which they rest on a floor at zero.

    ``points_m`` are a sample of the file at ``path``. The ``usual`` axis of its format settles a doubt only if it is a
    ``standard``.
    """
    hips_m, shoulders_m, ankles_m = (between(points_m, part) for part in ("hip", "shoulder", "ankle"))
    has_feet = np.isfinite(ankles_m).any()
    body = unit(shoulders_m - (ankles_m if has_feet else hips_m))
    there, joints_m = np.isfinite(body[:, 0]), np.stack([*points_m.values()])
    standing, grounded, lying = [], [], []
    for axis in UP_AXES:
        up = _TO_Y_UP[axis][1]
        lowest_m = np.fmin.reduce(joints_m @ up)[there]
        on_floor = (lowest_m > -AXES.under_floor_m) & (lowest_m < AXES.over_floor_m)
        low = np.maximum(hips_m @ up, shoulders_m @ up)[there] < AXES.lying_m
        least = AXES.upright if has_feet or axis == usual else AXES.upright_trunk
        standing += [axis] * bool((body[there] @ up).mean() > least)
        grounded += [axis] * bool(on_floor.mean() > 0.8 and (body[there] @ up).mean() > -0.2)
        lying += [axis] * bool((on_floor & low).mean() > 0.5)
    # Someone who lies or crawls seems to stand along a level axis. Only the floor tells that from standing.
    stands_on_floor = bool(standing) and standing[0] in grounded
    if standing == [usual] or (standing and usual not in (lying if stands_on_floor else grounded)):
        return standing[0]
    if standard or (usual in lying and not stands_on_floor):
        return usual
    if len(grounded) == 1 and not standing:
        return grounded[0]
    raise InputError(_("{path}: the person does not show which axis points up. Give --up, as in --up z.", path=path))


def ahead_m(points_m: Landmarks) -> Floats:
    """Return (frames, 3) vectors that point forwards, going by the knees, toes and nose among ``points_m`` alone."""
    signs = []
    for side in SIDES:
        hip, knee, ankle, foot = (at(points_m, f"{side}_{part}") for part in ("hip", "knee", "ankle", "foot"))
        signs += [across(knee - hip, unit(ankle - hip)), across(foot - ankle, unit(knee - ankle))]
    shoulders_m = between(points_m, "shoulder")
    signs.append(across(at(points_m, "nose") - shoulders_m, unit(shoulders_m - between(points_m, "hip"))))
    return np.asarray(np.nansum(signs, axis=0) / np.maximum(np.isfinite(signs).sum(0), 1))


def is_mirrored(points_m: Landmarks) -> bool:
    """Return whether the left of ``points_m`` is on the person's right, as it is in left-handed axes."""
    feet_m = between(points_m, "ankle")
    up = between(points_m, "shoulder") - np.where(np.isnan(feet_m), between(points_m, "hip"), feet_m)
    front = unit(np.cross(points_m["left_hip"] - points_m["right_hip"], up))
    return typical(np.vecdot(ahead_m(points_m), front)) < -AXES.backwards_m
