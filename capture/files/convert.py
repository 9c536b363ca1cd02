"""Writing any recording in one of our two formats."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from ...core.errors import InputError
from ...core.files import written_whole
from ..recording import Recording


def write_recording(
    recording: Recording,
    path: Path | str,
    *,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Write ``.mcap`` or ``.npz``, keeping depth values, unit, intrinsics, times, background and gravity."""
    path = Path(path)
    if path.suffix.lower() == ".npz":
        from .npz import write_npz as write
    elif path.suffix.lower() == ".mcap":
        from .mcap_writer import write_mcap as write
    else:
        raise InputError(f"Cannot write {path}: a recording's name must end in .mcap or .npz.")
    if path.exists() and recording.path.exists() and path.samefile(recording.path):
        raise InputError(f"{path} is the recording being read. Write to another name.")
    written = count(1)
    with written_whole(path, overwrite=overwrite) as scratch:
        write(recording, scratch, lambda: progress(next(written), len(recording)) if progress else None)
