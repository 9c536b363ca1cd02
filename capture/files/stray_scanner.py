"""Stray Scanner's recordings, after docs/format.md and the encoders in its repository, strayrobots/scanner."""

from contextlib import suppress
from itertools import compress

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.formats.number_tables import read_columns, read_matrix
from ...core.language import _
from ..hints import CameraHints, FileFacts, lens_of_matrix, resolve_camera, scaled_lens
from ..poses import poses_of
from ..recording import Depth, cut_note, unit_vector
from .file_tree import FileTree
from .frame_files import FrameFiles
from .frame_images import decode_frame
from .phone import confident, frame_times, numbered_frames, unlisted_note, usual_lens
from .png import decode_png_levels

_ODOMETRY, _MATRIX, _IMU = "odometry.csv", "camera_matrix.csv", "imu.csv"
_POSE, _LENS = ("x", "y", "z", "qx", "qy", "qz", "qw"), ("fx", "fy", "cx", "cy")
_COLUMNS = ("timestamp", "frame", *_POSE, *_LENS)
_LAYOUTS = (_POSE, _COLUMNS[:9], _COLUMNS, (*_COLUMNS, "distortion_center_x", "distortion_center_y"))
"""Of odometry.csv, from the oldest version to the newest. The oldest has no header."""
_VIDEO_COLUMNS = (1920, 1440, 1280, 640, 3840)
"""The usual widths of an iPhone's video. Only the video states its size, and that is never opened."""
_OFF_CENTRE = 0.05
"""How far a principal point may be from the middle, as a share of its distance from the edge. Chosen."""
_CAMERA_FROM_DEVICE = np.array([[0.0, -1, 0], [-1, 0, 0], [0, 0, -1]])
"""The device's +X is to the right of an upright screen, +Y up it and +Z out of it. The picture lies on its side."""
_IMU_SAMPLES = 30


class StrayRecording(FrameFiles):
    """The app writes its poses with our camera's axes, in ARKit's world, whose +Y is up."""

    def __init__(self, tree: FileTree, hints: CameraHints) -> None:
        numbers, names = numbered_frames(tree, "depth", (".png", ".npy"))
        if not names:
            problem = _("{path} has no depth images. Record with an iPhone or iPad that has LiDAR, and copy all files.")
            raise InputError(problem(path=tree.path))
        table = _odometry(tree)
        timed = "timestamp" in table and hints.fps is None
        rows = _rows_of(numbers, table, timed=timed)
        kept = (rows >= 0) | (not timed)
        numbers, names, rows = numbers[kept], list(compress(names, kept)), rows[kept]

        def columns(*wanted: str) -> Floats:
            absent = np.full(len(rows), np.nan)
            return np.stack([np.append(table[name], np.nan)[rows] if name in table else absent for name in wanted], 1)

        first = self._begin(tree, names, self._confident_depth)
        height, width = first.shape
        video_lens = None if hints.intrinsics else usual_lens(columns(*_LENS)) or _matrix_lens(tree)
        time_s, hints = frame_times(numbers, columns("timestamp")[:, 0] if timed else None, hints)
        unit_m = 0.001 if first.dtype == np.uint16 else None
        stated = FileFacts(len(names), height, width, video_lens and _for_depth(video_lens, width), unit_m, time_s)
        super().__init__(tree.path, *resolve_camera(tree.path, stated, hints))
        self.notes += unlisted_note(int((~kept).sum()), _ODOMETRY)
        if table and table["frame"].max() > numbers[-1] + 1:  # The last row may be written before its image.
            self.notes += (cut_note(self.time_s),)
        self._take_poses(poses_of(columns(*_POSE[:3]), columns(*_POSE[3:])))
        if self.gravity is None:
            self.gravity = _measured_gravity(tree)

    def _confident_depth(self, name: str) -> Depth:
        depth = decode_frame(name, self._tree.read(name))
        levels = f"confidence/{name.removeprefix('depth/').partition('.')[0]}.png"
        return confident(depth, decode_png_levels(self._tree.read(levels))) if self._tree.has(levels) else depth


def _odometry(tree: FileTree) -> dict[str, Floats]:
    """Return the table's columns, always with ``frame``; or nothing, if the app wrote no row."""
    if not _has_content(tree, _ODOMETRY):
        return {}
    with tree.open(_ODOMETRY) as file:
        table = read_columns(tree.path / _ODOMETRY, file, _COLUMNS, _LAYOUTS)
    count = len(next(iter(table.values())))
    table["frame"] = np.nan_to_num(table.get("frame", np.arange(count, dtype=np.float64)), nan=-1)
    return table if count else {}


def _rows_of(numbers: Ints, table: dict[str, Floats], *, timed: bool) -> Ints:
    """Return each frame's row, or -1. If ``timed``, a row without a time is none."""
    rows = np.full(len(numbers), -1)
    if table:
        listed = np.where(np.isfinite(table["timestamp"]), table["frame"], -1) if timed else table["frame"]
        frames, found = np.intersect1d(numbers, listed, return_indices=True)[1:]
        rows[frames] = found
    return rows


def _has_content(tree: FileTree, name: str) -> bool:
    if not tree.has(name):
        return False
    with tree.open(name) as file:
        return bool(file.read(1))


def _matrix_lens(tree: FileTree) -> tuple[float, ...] | None:
    """The app writes this file last, so it is missing if the app was killed."""
    if not _has_content(tree, _MATRIX):
        return None
    with tree.open(_MATRIX) as file:
        return lens_of_matrix(read_matrix(tree.path / _MATRIX, file, (3, 3)))


def _for_depth(lens: tuple[float, ...], columns: int) -> tuple[float, ...]:
    """The video and the depth show the same view. A video of an unusual size is taken to be centred on the lens."""
    centred = max(2 * lens[2] + 1, 1)
    usual = (width for width in (*_VIDEO_COLUMNS, columns) if abs(centred / width - 1) < _OFF_CENTRE)
    return scaled_lens(lens, columns / next(usual, centred))


def _measured_gravity(tree: FileTree) -> Floats | None:
    """Apple's accelerometer points down at rest."""
    axes = ("a_x", "a_y", "a_z")
    with suppress(OSError, InputError, KeyError), tree.open(_IMU) as file:  # Gravity is then found from the floor.
        table = read_columns(tree.path / _IMU, file, axes, rows=_IMU_SAMPLES)
        if len(table["a_x"]):
            return unit_vector(_CAMERA_FROM_DEVICE @ [np.median(table[axis]) for axis in axes])
    return None
