"""What a user chooses about tracking."""

from dataclasses import dataclass
from pathlib import Path

from ..body.files.models import default_body, load_body
from ..body.model import BodyModel, ShapedBody
from ..core.motion import Motion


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
    """Follow whoever is first seen at this (column, row) of the depth image."""


def body_model(settings: TrackSettings, sex: str) -> BodyModel:
    return default_body(sex) if settings.body is None else load_body(Path(settings.body), sex)


def tracked_body(motion: Motion, settings: TrackSettings) -> ShapedBody:
    """Return the body whose joints the motion has."""
    return body_model(settings, motion.sex).shaped(motion.betas)
