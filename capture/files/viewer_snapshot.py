"""A depth snapshot of RealSense Viewer: ``NAME.raw``, with its size and intrinsics in ``NAME_metadata.csv``."""

from pathlib import Path

import numpy as np

from ...core.errors import InputError
from ...core.formats.tables import name_key, read_pairs
from ...core.language import _
from ..hints import CameraHints, FileFacts, resolve_camera
from ..recording import Depth, Recording, as_depth

ABOUT_ENDING = "_metadata.csv"


class ViewerSnapshot(Recording):
    """One frame. The Viewer does not store its depth unit, so that always comes from the hints."""

    def __init__(self, path: Path, hints: CameraHints) -> None:
        about = path.with_name(path.stem + ABOUT_ENDING)
        if not about.exists():
            raise InputError(
                _("{path} needs {name} beside it, as RealSense Viewer saved it.", path=path, name=about.name)
            )
        stated = read_pairs(about, ("Type", "Format", "Resolution x", "Resolution y", "Fx", "Fy", "PPx", "PPy"))
        if name_key(stated.text("Format")) != "z16":
            kind = f"{stated.text('Type')} {stated.text('Format')}"
            raise InputError(_("{path} is a snapshot of {kind}, and not of depth.", path=path, kind=kind))
        rows, columns = (int(stated.number(f"Resolution {axis}") or 0) for axis in "yx")
        lens = tuple(value for key in ("Fx", "Fy", "PPx", "PPy") if (value := stated.number(key)) is not None)
        facts = FileFacts(1, rows, columns, lens if len(lens) == 4 else None, time_s=np.zeros(1))
        super().__init__(path, *resolve_camera(path, facts, hints))
        if path.stat().st_size != 2 * rows * columns:
            raise ValueError(_("it has the wrong size"))
        self._image = as_depth(np.fromfile(path, "<u2").reshape(rows, columns))

    def _depth(self, index: int) -> Depth:
        return self._image
