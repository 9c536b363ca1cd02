"""Where the floor is. It has one height for a whole file, so that no movement is added to the person's own."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...body.contact import RADII_M
from ...core.arrays import Floats
from ...core.joints import JOINT_NAMES
from ...core.language import Text, _
from .axes import at, between, leg_length
from .centres import typical


@dataclass(frozen=True)
class FloorParameters:
    share: float = 0.05
    """The floor is at this quantile of the height of the body's lowest point. Chosen."""
    within_m: float = 0.04
    """The file's own floor, at zero, is kept if it is this near to that. Chosen."""
    exact_within_m: float = 0.15
    """The same in a file of our own skeleton. Chosen."""
    lowest_hips_m: float = 0.3
    """In a file with no feet, its own floor is kept if the hips are mostly above this. Chosen."""
    highest_hips_m: float = 1.2
    """They must also be below this. Chosen."""
    ankle_m: float = 0.07
    """The height of the ankle of someone who stands. Derived from the mean bodies."""
    raised_m: float = 0.15
    """A note says so if the body is this far above the floor for a quarter of the time. Chosen: a stair."""


FLOOR = FloorParameters()


def floor_height(points_m: Mapping[str, Floats], *, exact: bool) -> tuple[float, tuple[Text, ...]]:
    """Return the height of the floor under Y-up (frames, 3) ``points_m``, and what is to be said of it.

    With ``exact``, they are of our own skeleton.
    """
    heights_m = [at(points_m, name)[:, 1] - radius_m for name, radius_m in zip(JOINT_NAMES, RADII_M, strict=True)]
    has_feet = np.isfinite(between(points_m, "ankle")[:, 1])
    if not has_feet.any():
        has_feet = np.isfinite(np.fmin(at(points_m, "left_ankle"), at(points_m, "right_ankle"))[:, 1])
    if not has_feet.any():
        hips_m = between(points_m, "hip")[:, 1]
        if FLOOR.lowest_hips_m < typical(hips_m) < FLOOR.highest_hips_m:
            return 0.0, ()
        note = _(
            "The file shows no floor and no feet. Heights assume that the person was standing when their hips were "
            "highest."
        )
        return typical(hips_m, 1 - FLOOR.share) - leg_length(points_m) - FLOOR.ankle_m, (note,)
    lowest_m, notes = np.fmin.reduce(heights_m)[has_feet], list[Text]()
    floor_m = typical(lowest_m, FLOOR.share)
    if abs(floor_m) < (FLOOR.exact_within_m if exact else FLOOR.within_m):
        floor_m = 0.0
    else:
        notes.append(
            _("The floor was taken from the feet, at a height of {floor_m:.2f} m in the file.", floor_m=floor_m)
        )
    if typical(lowest_m, 0.75) - floor_m > FLOOR.raised_m:
        note = _(
            "The feet are up to {height_m:.1f} m above the floor, as on stairs. Heights are from the lowest level."
        )
        notes.append(note(height_m=float(lowest_m.max()) - floor_m))
    return floor_m, tuple(notes)
