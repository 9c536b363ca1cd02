"""Opening a recording of any kind."""

from pathlib import Path

from ..core.errors import InputError
from .hints import CameraHints
from .npz import NpzRecording
from .recording import Recording

__all__ = ["CameraHints", "open_recording"]


def open_recording(path: Path | str, hints: CameraHints = CameraHints()) -> Recording:  # noqa: B008  It is frozen.
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise InputError(f"{path} is empty.")
    if start.startswith(b"PK"):
        return NpzRecording(path, hints)
    raise InputError(f"{path} is not a depth recording.")
