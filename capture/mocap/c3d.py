"""Coordinate 3D (C3D) files, as Vicon, Qualisys and Xsens write them. Analogue channels are passed over."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import c3d
import numpy as np

from ...core.errors import InputError
from ...core.language import _
from .point_file import PointFile, Points

_MAGIC = 0x50
"""The second byte of every C3D file."""


class C3dFile(PointFile):
    usual_up = "z"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with self._reader() as reader:
            self.require_size(frames=reader.frame_count, points=reader.point_used)
            # A parameter holds at most 255 labels, and the rest go on in LABELS2 and so on.
            lists = (reader.get(f"POINT:LABELS{number}") for number in ("", *range(2, 9)))
            labels = (label for each in lists if each is not None for label in np.ravel(each.string_array))
            self.names = tuple(label.strip("\0 ") for label in labels)[: reader.point_used]
            self.unit = units.string_value.strip("\0 ") if (units := reader.get("POINT:UNITS")) else ""
            height_mm = _within(reader, "PROCESSING:HEIGHT", 1000, 2300)
            self.stature_m = height_mm and height_mm / 1000
            self.mass_kg = _within(reader, "PROCESSING:BODYMASS", 25, 300)

    def read(self, wanted: Sequence[int], turned: int | None = None) -> Points:
        with self._reader() as reader:
            stated, rate_hz, frames = int(reader.frame_count), float(reader.point_rate), 0
            points, rows = np.empty((max(stated, 0), len(wanted), 4), np.float32), np.array(wanted)
            for _number, frame, _analogue in reader.read_frames(copy=False):
                points[frames], frames = frame[rows, :4], frames + 1
        notes = self.count_notes(frames, stated)
        if not rate_hz > 0:
            raise InputError(_("{path} states no frame rate. Export it again.", path=self.path))
        points[points[..., 3] < 0] = np.nan  # A negative residual marks a gap.
        return Points(np.arange(frames) / rate_hz, points[:frames, :, :3], notes=notes)

    @contextmanager
    def _reader(self) -> Iterator[Any]:
        with self.path.open("rb") as file, warnings.catch_warnings():
            if file.read(2)[1:] != bytes([_MAGIC]):
                raise InputError(_("{path} is not a C3D file.", path=self.path))
            warnings.simplefilter("ignore")  # It warns of a file with no analogue channels, and of a cut one.
            yield c3d.Reader(file)


def _within(reader: Any, name: str, least: float, most: float) -> float | None:
    """Return one of the measurements that Vicon Nexus keeps of its subject, if it is there and can be true."""
    parameter = reader.get(name)
    value = float(parameter.float_value) if parameter and parameter.total_bytes == 4 else 0.0
    return value if least <= value <= most else None
