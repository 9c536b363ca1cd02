"""Opening a motion file of any kind. The kinds are told apart by their suffixes."""

from importlib import import_module
from pathlib import Path

from ...core.errors import InputError
from ...core.files import require_file
from ...core.language import _
from .point_file import MOST_BYTES, PointFile

_READERS = {".trc": "TrcFile", ".c3d": "C3dFile", ".bvh": "BvhFile"}


def open_point_file(path: Path) -> PointFile:
    """Read the header of a file that ends in one of ``MOTION_SUFFIXES``."""
    require_file(path)
    if not (size := path.stat().st_size):
        raise InputError(_("{path} is empty.", path=path))
    if size > MOST_BYTES:
        problem = _("{path} holds {size_mb:,.0f} MB, and a motion file may hold {limit_mb:,.0f} MB. Split it.")
        raise InputError(problem(path=path, size_mb=size / 1e6, limit_mb=MOST_BYTES / 1e6))
    suffix = path.suffix.lower()
    opened: PointFile = getattr(import_module(suffix, __package__), _READERS[suffix])(path)
    return opened
