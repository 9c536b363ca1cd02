"""What a user chooses about tracking."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..body.files.models import default_body, load_body
from ..body.model import BodyModel, ShapedBody
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.language import _
from ..core.motion import Motion
from ..tracking.scene.candidates import CANDIDATES


@dataclass(frozen=True)
class TrackSettings:
    """How a recording or a camera is tracked."""

    causal: bool = False
    """Use nothing from later frames, as in a live session."""
    model: Path | None = None
    """A posture model from ``train``; None for the shipped one."""
    body: Path | None = None
    """A body made by ``body``, or an SMPL model; None for the shipped ones."""
    person: tuple[int, int] | None = None
    """The main worker is whoever is first seen at this (column, row) of the depth image."""
    between_s: tuple[float, float] | None = None
    """Analyse only the frames from the first of these times until the second."""
    area_m: tuple[float, float, float, float] | None = None
    """Count people only over this part of the floor: its left, right, near and far edges, from beneath the camera.
    Left of the camera is negative."""

    def __post_init__(self) -> None:
        if self.between_s and not (len(self.between_s) == 2 and self.between_s[0] < self.between_s[1]):
            raise InputError(_("The time range must start before it ends."))
        if self.area_m and not (len(self.area_m) == 4 and all(np.less(self.area_m[::2], self.area_m[1::2]))):
            raise InputError(
                _(
                    "The floor area has four edges, in this order: left, right, near and far. Left must be less "
                    "than right, and near less than far."
                )
            )
        if self.area_m and not (
            self.area_m[3] > 0 and self.area_m[2] < CANDIDATES.range_m and max(np.abs(self.area_m)) < 30
        ):
            raise InputError(
                _(
                    "The floor area is in metres before the camera, which sees up to {far_m:g} m.",
                    far_m=CANDIDATES.range_m,
                )
            )

    @property
    def time_notes(self) -> tuple[str, ...]:
        """What a result should state of ``between_s``."""
        note = _("Only the time from {start_s:g} s to {end_s:g} s was analysed.")
        return (note(start_s=self.between_s[0], end_s=self.between_s[1]),) if self.between_s else ()

    def covers_time(self, time_s: float) -> bool:
        """Return whether a frame at ``time_s`` is to be analysed."""
        return not self.between_s or self.between_s[0] <= time_s < self.between_s[1]

    def covers_place(self, world_m: Floats) -> bool:
        """Return whether the (3,) point ``world_m`` is over the area."""
        left_m, right_m, near_m, far_m = self.area_m or (-np.inf, np.inf, -np.inf, np.inf)
        return bool(left_m <= world_m[0] <= right_m and near_m <= -world_m[2] <= far_m)


def body_model(settings: TrackSettings, sex: str) -> BodyModel:
    """Return the body model that the ``settings`` give for a ``sex``, which is ``female`` or ``male``."""
    return default_body(sex) if settings.body is None else load_body(Path(settings.body), sex)


class Bodies(dict[str, BodyModel]):
    """The body model that the ``settings`` give for each sex. Each is read when first asked for, in each process."""

    def __init__(self, settings: TrackSettings) -> None:
        self._settings = settings

    def __missing__(self, sex: str) -> BodyModel:
        return self.setdefault(sex, body_model(self._settings, sex))

    def __reduce__(self) -> tuple[Any, ...]:
        return Bodies, (self._settings,)


def tracked_body(motion: Motion, settings: TrackSettings) -> ShapedBody:
    """Return the body whose joints a ``motion`` has, given the ``settings`` that it was tracked with."""
    return body_model(settings, motion.sex).shaped(motion.betas)
