"""All that is known of some work before it is scored: what every method starts from."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats, Ints
from ..core.faults import CameraFault
from ..core.joints import Joint as J
from .actions.segment import Segment
from .angles import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Angles, Geometry
from .blocks import blocks, spans
from .draws import MASS_DRAWS, drawn_shifts
from .forces.frames import Forces
from .forces.hands import HandLoads
from .forces.mass import BodyMass
from .lifts.rating import Lift
from .observation import Observation
from .settings import ScoreSettings
from .task.conditions import Conditions
from .task.rows import Task
from .worksheet import Worksheet

_T = TypeVar("_T")
_CASE_FRAMES = 32_768
"""A whole worksheet is scored in parts of this length, which are a few megabytes each. Chosen."""

PARTS = {
    "neck": [J.NECK, J.HEAD],
    "trunk": [J.PELVIS, J.NECK],
    **{f"{side}_arm": [SHOULDERS[at], ELBOWS[at], WRISTS[at]] for at, side in enumerate(("left", "right"))},
    "legs": [*HIPS, *KNEES, *ANKLES],
}
"""The joints that each part's score rests on."""


@dataclass(frozen=True, eq=False)
class Case:
    """One way that some frames may have been."""

    frames: slice
    sheet: Worksheet
    shifts: Angles | None = None
    """If it is many ways, one for each draw: what was added to the measures."""
    mass_kg: Floats | float | None = None
    """The body's, if it is not the likeliest."""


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
    joints_m: Floats
    """The motion's."""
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
    overridden: Bools
    """Where the assessor gives an angle, a sub-score or the posture."""
    body: ShapedBody
    stature_m: float
    mass: BodyMass
    hands: HandLoads
    forces: Forces
    lifting: Bools
    holding: Bools
    """Something is in the hands, as seen or as stated."""
    lifts: tuple[Lift, ...]
    segments: tuple[Segment, ...]
    """The actions before they are rated. They cover every scored frame once."""
    task: Task
    settings: ScoreSettings
    faults: tuple[CameraFault, ...]
    """The motion's. With any, no frame is scored."""

    @property
    def exposure_s(self) -> Floats:
        """(frames,) the time that each frame counts for."""
        return self.duration_s * self.scored

    @property
    def body_mass_kg(self) -> float:
        """As stated, or else the likeliest."""
        return self.mass.kg

    @cached_property
    def vouched(self) -> Bools:
        """(frames,) where the assessor has pinned or overridden the posture, so that it is no guess."""
        return self.conditions.pinned | self.overridden

    def once(self, work_out: Callable[["ObservedWork"], _T]) -> _T:
        """Return what a function makes of this work. It is called only the first time."""
        known: dict[object, _T] = vars(self).setdefault("_known", {})
        if work_out not in known:
            known[work_out] = work_out(self)
        return known[work_out]

    def case(self, frames: slice, **changes: Any) -> Case:
        """Return some frames as they are scored, with ``changes`` to the worksheet of all frames."""
        return Case(frames, Worksheet(**_values_at(vars(self.worksheet) | changes, frames)))

    def drawn(self, frames: slice, *, guesses_only: bool = False) -> Case:
        """Return some frames as their errors allow them to have been; or only the errors of template joints."""
        shifts = drawn_shifts(self.angle_errors, self.marked, frames, guesses_only=guesses_only)
        rest = _values_at(vars(self.worksheet), frames)
        mass_kg = None if guesses_only else self.mass.kg * np.exp(self.mass.log_error * MASS_DRAWS)
        return Case(frames, Worksheet(**rest | self.observation.values(frames, shifts)), shifts, mass_kg)

    def cases(self, sheet: Worksheet) -> Iterator[Case]:
        """Yield the recording block by block, as a ``sheet`` of all frames has it."""
        if len(self.time_s) <= _CASE_FRAMES:  # A new worksheet would check all its values again.
            yield Case(slice(None), sheet)
            return
        for frames in spans(len(self.time_s), _CASE_FRAMES):
            yield Case(frames, Worksheet(**_values_at(vars(sheet), frames)))


def _values_at(values: Mapping[str, Any], frames: slice) -> dict[str, Any]:
    return {name: each[..., frames] if np.ndim(each) else each for name, each in values.items()}


def seconds_by(work: ObservedWork, levels: Ints, count: int) -> Floats:
    """Return the (count,) scored time at each of the (frames,) levels, which start at zero."""
    seconds = np.zeros(count)
    for _frames, (own, each_s, scored) in blocks(levels, work.duration_s, work.scored):
        seconds += np.bincount(own[scored], each_s[scored], count)
    return seconds
