"""A folder of 16-bit PNGs, in the order of their names or of a list such as TUM's ``depth.txt``."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from charset_normalizer import from_path

from ...core.errors import InputError
from ...core.language import _, joined
from ...core.reasons import reason_of
from ..hints import CameraHints, FileFacts, resolve_camera
from ..recording import Depth, Recording
from .png import PNG_HEADER, PNG_MAGIC, decode_png, is_depth_png

LIST_NAME = "depth.txt"
_LARGEST_LIST_BYTES = 100 << 20
"""Over 20 hours at 30 frames a second."""
_LISTED = re.compile(r"""["']?(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)["']?[\s,;|]+["']?(.+?\.png)\b""", re.IGNORECASE)
_STAMPED_NAME = re.compile(r"\d{9,10}\.\d+")
"""Seconds since 1970, as TUM names its files."""


class PngRecording(Recording):
    """PNGs state no intrinsics or unit, so those always come from the hints."""

    def __init__(self, path: Path, hints: CameraHints) -> None:
        """``path`` is the folder, or the list."""
        listing = _child(path, LIST_NAME) if path.is_dir() else path
        self._files, stamps_s = _read_list(listing) if listing else _search(_child(path, "depth") or path)
        try:
            rows, columns = decode_png(self._files[0].read_bytes()).shape
        except (OSError, ValueError, SyntaxError) as error:
            raise InputError(
                _("{path} cannot be read as a depth image: {reason}.", path=self._files[0], reason=reason_of(error))
            ) from error
        time_s = None if stamps_s is None else np.round(np.subtract(stamps_s, stamps_s[0]), 6)
        super().__init__(path, *resolve_camera(path, FileFacts(len(self._files), rows, columns, time_s=time_s), hints))
        self.clock_ns = round(stamps_s[0] * 1e9) if stamps_s and stamps_s[0] < 4e9 else 0

    def _depth(self, index: int) -> Depth:
        file = self._files[index]
        try:
            depth = decode_png(file.read_bytes())
        except Exception as error:  # Pillow raises many kinds. The other frames are still good.
            reason = reason_of(getattr(error, "strerror", None) or error, 80)
            return self._lost(index, joined(": ", (file.name, reason)), np.dtype(np.uint16))
        if depth.shape != (self.intrinsics.rows, self.intrinsics.columns):
            return self._lost(index, _("{name} is not the size of the first image", name=file.name), depth.dtype)
        return depth


def in_natural_order(files: Iterable[Path]) -> list[Path]:
    """Sort so that 2.png comes before 10.png."""
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(24), file.name.lower()))


def _child(folder: Path, name: str) -> Path | None:
    return next((child for child in folder.iterdir() if child.name.lower() == name), None)


def _search(folder: Path) -> tuple[list[Path], list[float] | None]:
    pictures = [file for file in folder.iterdir() if file.suffix.lower() == ".png" and not file.name.startswith(".")]
    files = in_natural_order(file for file in pictures if not _is_other_picture(file))
    if not files:
        raise InputError(
            _(
                "The PNGs in {folder} are 8-bit or colour pictures. Depth needs 16-bit grey: export the raw depth.",
                folder=folder,
            )
            if pictures
            else _(
                "{folder} holds no depth PNGs and no ROS 2 bag. To open the recordings in it, name each file.",
                folder=folder,
            )
        )
    files = [file for file in files if "depth" in file.name.lower()] or files  # Infrared has 16 bits too.
    series = {re.sub(r"\d+", "#", file.stem.lower()) for file in files}
    if len(series) > 1:
        first, second = sorted(series)[:2]
        raise InputError(
            _(
                "{folder} holds several series of 16-bit PNGs ({first} and {second}). Give depth a folder of its own.",
                folder=folder,
                first=first,
                second=second,
            )
        )
    if not all(_STAMPED_NAME.fullmatch(file.stem) for file in files):
        return files, None
    files.sort(key=lambda file: float(file.stem))
    return files, [float(file.stem) for file in files]


def _is_other_picture(file: Path) -> bool:
    """A broken file is not: it keeps its place, as a lost frame."""
    with file.open("rb") as opened:
        start = opened.read(PNG_HEADER.size)
    return len(start) == PNG_HEADER.size and start.startswith(PNG_MAGIC) and not is_depth_png(start)


def _read_list(listing: Path) -> tuple[list[Path], list[float]]:
    if listing.stat().st_size > _LARGEST_LIST_BYTES:
        raise InputError(
            _(
                "{listing} is over {limit_mb} MB. Split the recording.",
                listing=listing,
                limit_mb=_LARGEST_LIST_BYTES >> 20,
            )
        )
    text = from_path(listing, cp_isolation=["utf_8", "utf_16", "cp949", "cp1252"], threshold=1.0).best()
    frames = []
    for number, line in enumerate(str(text or "").splitlines(), 1):
        line = line.strip()[:1000]
        if listed := _LISTED.match(line):
            frames.append((float(listed[1].replace(",", ".")), listing.parent / listed[2].replace("\\", "/")))
        elif ".png" in line.lower() and not line.startswith("#"):
            raise InputError(
                _(
                    "{listing}, line {number}: expected a time in seconds, then a PNG's path.",
                    listing=listing,
                    number=number,
                )
            )
    if not frames:
        raise InputError(
            _("{listing} lists no frames. Each line should be a time in seconds, then a PNG's path.", listing=listing)
        )
    frames.sort()
    return [file for _, file in frames], [time_s for time_s, _ in frames]
