"""What a what-if changes, and where."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.arrays import Bools
from ..core.errors import InputError
from ..core.language import _
from ..core.things import Triple
from .assessment import Assessment
from .lifts.rating import Lift
from .task.conditions import frames_of
from .task.rows import TaskRow

LIMBS = {
    "left_hand": _("Left hand"),
    "right_hand": _("Right hand"),
    "left_foot": _("Left foot"),
    "right_foot": _("Right foot"),
}


@dataclass(frozen=True)
class Lock:
    """A hand or a foot that the designer has put somewhere. A foot stays on the floor."""

    limb: str
    """One of ``LIMBS``."""
    at_m: Triple
    """In the world; or in a plan, from the place that it belongs to."""
    time_s: float = 0.0
    """In a what-if, it holds at the work that is nearest to this time."""

    def __post_init__(self) -> None:
        if self.limb not in LIMBS or not np.isfinite([*self.at_m, self.time_s]).all():
            raise InputError(_("A lock needs a place, and one of: {known}.", known=", ".join(LIMBS)))
        object.__setattr__(self, "at_m", tuple(map(float, self.at_m)))


@dataclass(frozen=True)
class WhatIf:
    """None leaves a thing as it was recorded."""

    load_kg: float | None = None
    raise_m: float | None = None
    """Moves all that the hands work on; negative lowers it."""
    work_height_m: float | None = None
    """Puts each lift's origin at this height; with no lifts, each spell of hand work."""
    sex: str | None = None
    stature_m: float | None = None
    """With ``sex``, describes the other body."""
    destination_height_m: float | None = None
    closer_m: float | None = None
    """Brings both ends of each lift, or else the hand work, nearer to the feet, until it meets the body."""
    turn_deg: float | None = None
    """The most that an end of a lift lies to one side."""
    lifts_per_min: float | None = None
    between_s: tuple[float, float] | None = None
    task: str | None = None
    """With ``between_s``, limits the change to a part of the recording. Another body does all of it."""
    in_scene: bool = False
    """Whether all hand work gives way to the scene. What is changed in another way always does."""
    locks: tuple[Lock, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "locks", tuple(self.locks))
        TaskRow(*self.between_s or (), load_kg=self.load_kg, lifts_per_min=self.lifts_per_min)  # type: ignore[misc]
        heights_m = [each for each in (self.work_height_m, self.destination_height_m) if each is not None]
        if self.raise_m is not None and heights_m:
            raise InputError(_("Either raise the work or give its height, not both."))
        if not (abs(self.raise_m or 0) <= 2.5 and all(0 <= each <= 3 for each in heights_m)):
            raise InputError(_("The work's height must be from 0 to 300 cm, and may be moved by up to 250 cm."))
        if not (abs(self.closer_m or 0) <= 1 and 0 <= (self.turn_deg or 0) <= 180):
            raise InputError(_("The work may come closer by up to 100 cm, and the turn must be from 0° to 180°."))
        for metres in (abs(each or 0) for each in (self.raise_m, self.closer_m, *heights_m)):
            if 0 < metres < 0.02:
                raise InputError(
                    _(
                        "{length_cm:g} cm is too small to make a difference. Was it meant as metres?",
                        length_cm=100 * metres,
                    )
                )

    @property
    def moves(self) -> bool:
        """Whether it changes any pose."""
        return self.in_scene or self.sex is not None or self.moves_work or bool(self.locks)

    @property
    def moves_work(self) -> bool:
        """Whether it moves what the hands work on."""
        places = self.raise_m, self.work_height_m, self.destination_height_m, self.closer_m, self.turn_deg
        return any(each is not None for each in places)

    @property
    def of_the_work(self) -> dict[str, Any]:
        """Its values, but for the other body, the scene and the locks."""
        skipped = "sex", "stature_m", "in_scene", "locks"
        return {name: value for name, value in vars(self).items() if name not in skipped}

    def frames(self, assessment: Assessment) -> Bools:
        """Return the frames that it is for."""
        chosen = np.zeros(len(assessment.time_s), np.bool_)
        chosen[frames_of(TaskRow(*self.between_s), assessment.time_s) if self.between_s else slice(None)] = True
        return chosen if self.task is None else chosen & assessment.conditions.named(self.task)

    def lifts(self, assessment: Assessment) -> list[Lift]:
        """Return the lifts that start in those frames."""
        chosen = self.frames(assessment)
        return [lift for lift in assessment.lifts if chosen[lift.origin.frame]]
