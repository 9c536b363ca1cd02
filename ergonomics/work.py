"""All that is known of some work before it is scored: what every method starts from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats, Ints
from ..core.faults import CameraFault
from .angles import Angles, Geometry
from .lifts.rating import Lift
from .settings import ScoreSettings
from .task.conditions import Conditions
from .task.rows import Task
from .worksheet import Worksheet


@dataclass(frozen=True, eq=False)
class ObservedWork:
    """Arrays are (frames,), or (2, frames) for left and right."""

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
    conditions: Conditions
    worksheet: Worksheet
    """What is scored: the measurements, the task, and the neutral assumption for the rest."""
    worksheet_range: tuple[Worksheet, Worksheet]
    """The same with all that the task leaves unsaid at its best, and at its worst."""
    body: ShapedBody
    body_mass_kg: float
    lifting: Bools
    lifts: tuple[Lift, ...]
    task: Task
    settings: ScoreSettings
    faults: tuple[CameraFault, ...]
    """The motion's. With any, no frame is scored."""

    @property
    def exposure_s(self) -> Floats:
        """(frames,) the time that each frame counts for."""
        return self.duration_s * self.scored


def seconds_by(work: ObservedWork, levels: Ints, count: int) -> Floats:
    """Return the (count,) scored time at each of the (frames,) levels, which start at zero."""
    return np.bincount(levels[work.scored], work.duration_s[work.scored], count).astype(np.float64)
