"""Writing any recording in a format that has a writer."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from ...core.errors import InputError
from ...core.files import is_same_file, written_whole
from ...core.language import _
from ..recording import Recording
from .formats import WRITERS, imported


def write_recording(
    recording: Recording,
    path: Path | str,
    *,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Write the format that the suffix names, keeping depth, unit, intrinsics, times, background, gravity and poses.

    ``progress`` is called with the number of frames written and the number in all.
    """
    path = Path(path)
    if path.suffix.lower() not in WRITERS:
        *others, last = WRITERS
        message = _("Cannot write {path}: a recording's name must end in {others} or {last}.")
        raise InputError(message(path=path, others=", ".join(others), last=last))
    if is_same_file(path, recording.path):
        raise InputError(_("{path} is the recording being read. Write to another name.", path=path))
    write, written = imported(WRITERS[path.suffix.lower()]), count(1)
    with written_whole(path, overwrite=overwrite) as scratch:
        write(recording, scratch, lambda: progress(next(written), len(recording)) if progress else None)
