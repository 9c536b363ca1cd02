"""Recordings as ``.npz``, read and written one frame at a time."""

import math
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.language import _
from ...core.versions import require_version
from ..checks import parsing
from ..hints import CameraHints, FileFacts, lens_of_matrix, resolve_camera
from ..recording import (
    SIMULATED,
    Depth,
    Recording,
    as_depth,
    background_in_metres,
    stored_background,
    unit_vector,
)
from .zip_member import ZipMember

FORMAT_VERSION = 1
_CLOCK_S = 1e6
"""Times beyond this (11 days) are dates, and are counted from the first frame instead."""
_LARGEST_WHOLE_BYTES = 2 << 30
_BEST_DEFLATE_RATIO = 1032


@dataclass(frozen=True)
class _Header:
    info: zipfile.ZipInfo
    shape: tuple[int, ...]
    by_columns: bool
    dtype: np.dtype[Any]
    size: int


class NpzRecording(Recording):
    """A (frames, rows, columns) ``depth`` array and its description, as docs/capture.md lists the keys."""

    def __init__(self, path: Path, hints: CameraHints) -> None:
        self.path = path
        with ExitStack() as opened, parsing(path):
            self._file = opened.enter_context(path.open("rb"))
            if not zipfile.is_zipfile(self._file):
                raise InputError(
                    _("{path} is cut short: an .npz keeps its index at the end. Copy or save it again.", path=path)
                )
            self._archive = zipfile.ZipFile(self._file)
            self._read_description(hints)
            self._open_depth()
            opened.pop_all()

    def close(self) -> None:
        self._file.close()

    def _read_description(self, hints: CameraHints) -> None:
        header = self._header("depth")
        if header is None:
            keys = ", ".join(name.removesuffix(".npy") for name in self._archive.namelist()[:8]) or _("nothing")
            raise InputError(
                _("{path} is not a recording: it has no 'depth' array. It holds: {keys}.", path=self.path, keys=keys)
            )
        if len(header.shape) < 3 or header.shape[3:] not in ((), (1,)):
            raise InputError(
                _(
                    "{path}: 'depth' must have shape (frames, rows, columns), not {shape}.",
                    path=self.path,
                    shape=header.shape,
                )
            )
        self._depth_header = header
        frames, rows, columns = header.shape[:3]
        if (version := self._array("ergodepth_format_version", _("one number"), ())) is not None:
            require_version(self.path, int(version), FORMAT_VERSION)
        unit_m = self._array("depth_unit_m", _("one number"), ()) if hints.depth_unit_m is None else None
        stated = FileFacts(
            frames,
            rows,
            columns,
            self._lens(needed=hints.intrinsics is None),
            None if unit_m is None else float(unit_m),
            self._times(frames) if hints.fps is None else None,
        )
        super().__init__(self.path, *resolve_camera(self.path, stated, hints))
        background = self._array(
            "background", _("({rows}, {columns}) like a frame", rows=rows, columns=columns), (rows, columns)
        )
        if background is not None:
            self.background_m = background_in_metres(background, self.depth_unit_m)
        if (gravity := self._array("gravity", _("three numbers"), (3,))) is not None:
            self.gravity = unit_vector(gravity)
        self.notes += (SIMULATED,) * bool(self._array("simulated", _("one number"), ()))
        wanted = _("a 4 x 4 matrix for each of the {frames} frames", frames=frames)
        if (poses := self._array("poses", wanted, (frames, 4, 4))) is not None:
            self._take_poses(poses.astype(np.float64, copy=False))

    def _lens(self, *, needed: bool) -> tuple[float, ...] | None:
        lens = None
        with nullcontext() if needed else suppress(Exception):
            lens = self._array("intrinsics", _("(fx, fy, cx, cy) or a 3 x 3 camera matrix"), (4,), (3, 3))
        if lens is not None and lens.ndim == 2:
            return lens_of_matrix(lens)
        return None if lens is None else tuple(lens)

    def _times(self, frames: int) -> Floats | None:
        time_s = self._array("time_s", _("one time for each of the {frames} frames", frames=frames), (frames,))
        if time_s is None or not frames or not _CLOCK_S < time_s[0] < 4e9:
            return time_s
        self.clock_ns = round(float(time_s[0]) * 1e9)
        return np.asarray(time_s - time_s[0])

    def _header(self, key: str) -> _Header | None:
        if f"{key}.npy" not in self._archive.namelist():
            return None
        info = self._archive.getinfo(f"{key}.npy")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                _("{path} uses a zip method that NumPy does not. Save it with numpy.savez_compressed.", path=self.path)
            )
        with self._archive.open(info) as member:
            read = npy.read_array_header_1_0 if npy.read_magic(member) == (1, 0) else npy.read_array_header_2_0
            header = _Header(info, *read(member), size=member.tell())
        if header.dtype.kind not in "uif":
            raise InputError(
                _("{path}: {key!r} must hold numbers, not {name}.", path=self.path, key=key, name=header.dtype.name)
            )
        room = min(info.file_size, self.path.stat().st_size * _BEST_DEFLATE_RATIO) - header.size
        if min(header.shape, default=0) < 0 or math.prod(header.shape) * header.dtype.itemsize > room:
            raise EOFError(_("{key!r} is shorter than its shape says", key=key))
        return header

    def _array(self, key: str, wanted: str, *shapes: tuple[int, ...]) -> NDArray[Any] | None:
        """Return a small array if it is there. Axes of length one, as in a column vector, do not matter."""
        if (header := self._header(key)) is None:
            return None
        for shape in shapes:
            if [side for side in header.shape if side != 1] == [side for side in shape if side != 1]:
                return self._read_whole(header).reshape(shape)
        raise InputError(
            _(
                "{path}: {key!r} must be {wanted}, but has shape {shape}.",
                path=self.path,
                key=key,
                wanted=wanted,
                shape=header.shape,
            )
        )

    def _read_whole(self, header: _Header) -> NDArray[Any]:
        if header.info.file_size > _LARGEST_WHOLE_BYTES:
            raise InputError(
                _(
                    "{path}: {filename} is over 2 GB and cannot be read a frame at a time. Save "
                    "numpy.ascontiguousarray of it.",
                    path=self.path,
                    filename=header.info.filename,
                )
            )
        with self._archive.open(header.info) as member:
            return npy.read_array(member, allow_pickle=False)

    def _open_depth(self) -> None:
        # Fortran order, as from MATLAB, scatters each frame over the whole array.
        self._images = self._read_whole(self._depth_header) if self._depth_header.by_columns else None
        self._member = ZipMember(self._file, self._depth_header.info)
        self._member.read_into(0, memoryview(bytearray(self._depth_header.size)))  # The checksum covers the header too.

    def _depth(self, index: int) -> Depth:
        shape, dtype = self._depth_header.shape[1:3], self._depth_header.dtype
        if self._images is not None:
            return as_depth(self._images[index].reshape(shape))
        data = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
        with parsing(self.path):
            self._member.read_into(self._depth_header.size + index * len(data), data.data)
        return as_depth(data.view(dtype).reshape(shape))


def write_npz(recording: Recording, path: Path, frame_written: Callable[[], None]) -> None:
    """Write a whole recording, calling ``frame_written`` after each frame."""
    lens, first = recording.intrinsics, recording.frame(0)
    small = {
        "ergodepth_format_version": FORMAT_VERSION,
        "depth_unit_m": recording.depth_unit_m,
        "intrinsics": (lens.fx, lens.fy, lens.cx, lens.cy),
        "time_s": recording.time_s,
        "background": stored_background(recording.background_m, first),
        "gravity": recording.gravity,
        "poses": recording.poses,
        "simulated": int(SIMULATED in recording.notes) or None,
    }
    dtype = first.depth.dtype
    header = {"descr": dtype.str, "fortran_order": False, "shape": (len(recording), lens.rows, lens.columns)}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for key, value in small.items():
            if value is not None:
                with archive.open(f"{key}.npy", "w") as member:
                    npy.write_array(member, np.asarray(value), allow_pickle=False)
        with archive.open("depth.npy", "w", force_zip64=True) as member:
            npy.write_array_header_1_0(member, header)
            for frame in recording.frames():
                member.write(frame.depth.astype(dtype, copy=False).tobytes())
                frame_written()
