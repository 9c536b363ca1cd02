"""A folder of PNG, TIFF, .npy or EXR frames, in the order of their names or of a list such as TUM's ``depth.txt``."""

import re
from pathlib import Path

import numpy as np
from charset_normalizer import from_path

from ...core.errors import InputError
from ...core.language import _
from ..hints import CameraHints, FileFacts, resolve_camera
from .file_tree import FolderTree
from .formats import LIST_NAME
from .frame_clock import CLOCK, FrameTimes, times_in_names
from .frame_files import FrameFiles
from .frame_images import FRAME_SUFFIXES, decode_frame
from .frame_series import child_named, depth_names, frames_folder

_LARGEST_LIST_BYTES = 100 << 20
"""Over 20 hours at 30 frames a second."""
_SUFFIX = re.compile(rf"(?:{'|'.join(map(re.escape, FRAME_SUFFIXES))})\b", re.IGNORECASE)
_LISTED = re.compile(
    rf"""["']?(\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)["']?[\s,;|]+["']?(.+?{_SUFFIX.pattern})""", re.IGNORECASE
)


class FrameFolder(FrameFiles):
    """Such files state no intrinsics or unit, so those always come from the hints."""

    def __init__(self, path: Path, hints: CameraHints) -> None:
        """``path`` is the folder, or the list."""
        if listing := child_named(path, LIST_NAME) if path.is_dir() else path:
            tree, frames = FolderTree(listing.parent), _read_list(listing)
        else:
            tree = frames_folder(path)
            frames = times_in_names(path, depth_names(tree), needed=hints.fps is None)
        first = self._begin(tree, frames.names, lambda name: decode_frame(name, tree.read(name)))
        if first.dtype != np.uint16 and hints.preset and hints.depth_unit_m is None:
            problem = _(
                "{path} does not hold a camera's own 16-bit values, so --camera cannot give their unit. Pass "
                "--depth-unit-m: 1 for metres, or 0.001 for millimetres."
            )
            raise InputError(problem(path=path))
        rows, columns = first.shape
        stated = FileFacts(len(frames.names), rows, columns, time_s=frames.time_s)
        super().__init__(path, *resolve_camera(path, stated, hints))
        self.clock_ns = frames.clock_ns
        self.notes += frames.notes if hints.fps is None else ()


def _read_list(listing: Path) -> FrameTimes:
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
            frames.append((float(listed[1].replace(",", ".")), listed[2].replace("\\", "/")))
        elif _SUFFIX.search(line) and not line.startswith("#"):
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
    stamps_s = np.array([time_s for time_s, _name in frames])
    clock_ns = round(stamps_s[0] * 1e9) if stamps_s[0] < CLOCK.dates_s[1] else 0
    with np.errstate(all="ignore"):
        return FrameTimes([name for _time_s, name in frames], np.round(stamps_s - stamps_s[0], 6), clock_ns)
