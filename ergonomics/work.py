"""All that is known of some work before it is scored: what every method starts from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats, Ints
from ..core.faults import CameraFault
from .angles import Angles, Geometry
from .draws import drawn_shifts
from .lifts.rating import Lift
from .observation import Observation
from .settings import ScoreSettings
from .task.conditions import Conditions
from .task.rows import Task
from .worksheet import Worksheet


@dataclass(frozen=True, eq=False)
class Case:
    """One way that some frames may have been."""

    frames: slice
    sheet: Worksheet
    shifts: Angles | None = None
    """If it is many ways, one for each draw: what was added to the measures."""


@dataclass(frozen=True, eq=False)
class ObservedWork:
    """Arrays are (frames,), or (2, frames) for left and right. The assessor's overrides are in them."""

    time_s: Floats
    duration_s: Floats
    scored: Bools
    """The person was tracked, and the task does not exclude the frame."""
    marked: Bools
    """(5, frames) whether neck, trunk, left arm, right arm and legs rest on a template joint."""
    posture: NDArray[np.str_]
    angles: Angles
    angle_errors: Angles
    """The half width of each angle's 90% interval; NaN where it is not known."""
    geometry: Geometry
    observation: Observation
    conditions: Conditions
    worksheet: Worksheet
    """What is scored: the measurements, the task, and the neutral assumption for the rest."""
    worksheet_range: tuple[Worksheet, Worksheet]
    """The same with all that the task leaves unsaid at its best, and at its worst."""
    given_points: Mapping[tuple[str, str], NDArray[np.int8]]
    """The sub-scores that the assessor gives, by method and step; -1 elsewhere."""
    body: ShapedBody
    stature_m: float
    body_mass_kg: float
    lifting: Bools
    holding: Bools
    """Something is in the hands, as seen or as stated."""
    lifts: tuple[Lift, ...]
    task: Task
    settings: ScoreSettings
    faults: tuple[CameraFault, ...]
    """The motion's. With any, no frame is scored."""

    @property
    def exposure_s(self) -> Floats:
        """(frames,) the time that each frame counts for."""
        return self.duration_s * self.scored

    def drawn(self, frames: slice, *, guesses_only: bool = False) -> Case:
        """Return some frames as their errors allow them to have been; or only the errors of template joints."""
        shifts = drawn_shifts(self.angle_errors, self.marked, frames, guesses_only=guesses_only)
        rest = {
            name: values[..., frames] if np.ndim(values) else values for name, values in vars(self.worksheet).items()
        }
        return Case(frames, Worksheet(**rest | self.observation.values(frames, shifts)), shifts)


def seconds_by(work: ObservedWork, levels: Ints, count: int) -> Floats:
    """Return the (count,) scored time at each of the (frames,) levels, which start at zero."""
    return np.bincount(levels[work.scored], work.duration_s[work.scored], count).astype(np.float64)
