"""Record3D's "EXR + JPG" export and its .r3d archive, as its maker describes them in marek-simonik/record3d."""

import json
from pathlib import Path
from typing import Any

import lzfse
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.language import _
from ..checks import parsing
from ..hints import CameraHints, FileFacts, lens_of_matrix, resolve_camera, scaled_lens
from ..poses import poses_of
from ..recording import Depth, as_depth
from .file_tree import FileTree
from .frame_files import FrameFiles
from .frame_images import decode_frame
from .phone import confident, frame_times, numbered_frames, unlisted_note, usual_lens

_OPENGL_FROM_CAMERA = np.diag([1.0, -1, -1, 1])
"""The app's camera has +Y up and looks along -Z."""
_NO_POSE = (0, 0, 0, 1, 0, 0, 0)
_LIDAR = 1
"""The ``cameraType`` of the rear camera. The front camera tracks no pose."""


class Record3dRecording(FrameFiles):
    """Depth is in metres. Only an .r3d has confidence maps."""

    def __init__(self, tree: FileTree, hints: CameraHints) -> None:
        packed = tree.has("metadata") and tree.has("rgbd")
        table = "metadata" if packed else "metadata.json"
        about = self._about = _Metadata(tree.path / table, tree.read(table))
        numbers, names = (
            numbered_frames(tree, "rgbd", (".depth",)) if packed else numbered_frames(tree, "depth", (".exr",))
        )
        stamps_s, listed = about.rows("frameTimestamps", 1)[:, 0], len(numbers)
        if len(stamps_s) and hints.fps is None:
            listed = int(np.searchsorted(numbers, len(stamps_s)))
        left_out, numbers, names = len(numbers) - listed, numbers[:listed], names[:listed]
        read = self._packed_depth if packed else lambda name: decode_frame(name, tree.read(name))
        rows, columns = self._begin(tree, names, read).shape
        lens = None if hints.intrinsics else about.lens(columns)
        time_s, hints = frame_times(numbers, about.times(numbers), hints)
        stated = FileFacts(len(names), rows, columns, lens, 1.0, time_s)
        super().__init__(tree.path, *resolve_camera(tree.path, stated, hints))
        self.notes += unlisted_note(left_out, table)
        self._take_poses(about.poses(numbers))

    def _packed_depth(self, name: str) -> Depth:
        values = np.frombuffer(self._unpacked(name), "<f4")
        depth = as_depth(values.reshape(self._about.depth_shape(len(values))))
        if not self._tree.has(levels := name.removesuffix("depth") + "conf"):
            return depth
        return confident(depth, np.frombuffer(self._unpacked(levels), np.uint8).reshape(-1, depth.shape[1]))

    def _unpacked(self, name: str) -> bytes:
        try:
            return bytes(lzfse.decompress(self._tree.read(name)))
        except lzfse.error as error:  # It has no words.
            raise ValueError(_("the depth data end early")) from error


class _Metadata:
    """The app's JSON. Which keys it has depends on the version."""

    def __init__(self, path: Path, content: bytes) -> None:
        self._path = path
        with parsing(path):
            # Arrays take a fifth of the memory of lists.
            self._values: dict[str, Any] = {key: _compact(value) for key, value in json.loads(content).items()}

    def rows(self, key: str, width: int) -> Floats:
        """Return the (any, width) numbers under a key; none if it is absent."""
        try:
            values = np.asarray(() if self._values.get(key) is None else self._values[key], dtype=np.float64)
            if values.ndim < 2 or values.shape[1] == width or values.size == width:
                return values.reshape(-1, width)
        except (TypeError, ValueError):
            pass
        raise InputError(
            _("{path}: {key!r} is not as Record3D writes it. Export the video again.", path=self._path, key=key)
        )

    def number(self, key: str) -> float | None:
        """Return the number under a key, if it is there and above zero."""
        return next((float(value) for value in self.rows(key, 1).flat if 0 < value < np.inf), None)

    def lens(self, columns: int) -> tuple[float, ...] | None:
        """Return fx, fy, cx, cy for depth of a width. The file's are those of the colour picture."""
        lens = usual_lens(self.rows("perFrameIntrinsicCoeffs", 4))
        if lens is None and len(matrix := self.rows("K", 9)):
            lens = lens_of_matrix(matrix[0].reshape(3, 3))
        return scaled_lens(lens, columns / width) if lens and (width := self.number("w")) else None

    def depth_shape(self, pixels: int) -> tuple[int, int]:
        """Return the rows and columns of depth. Older versions state only those of the colour, which has its shape."""
        rows, columns = (self.number(f"d{side}") or self.number(side) or 1 for side in "hw")
        scale = (pixels / (rows * columns)) ** 0.5
        return round(rows * scale), round(columns * scale)

    def times(self, numbers: Ints) -> Floats | None:
        """Return the (frames,) times of numbered frames. Older versions state only a rate."""
        if len(stamps_s := self.rows("frameTimestamps", 1)) > numbers[-1]:
            return np.asarray(stamps_s[numbers, 0])
        return numbers / fps if (fps := self.number("fps")) else None

    def poses(self, numbers: Ints) -> Floats:
        """Return the (frames, 4, 4) poses of numbered frames; NaN where the app had none, or did not know gravity."""
        listed, start = self.rows("poses", 7), self.rows("initPose", 7)
        values = np.append(listed, np.full((1, 7), np.nan), axis=0)[np.minimum(numbers, len(listed))]
        # Early versions count poses from the first, and the earliest do not say how that one was turned.
        is_relative = not len(start) and len(listed) and np.allclose(listed[0], _NO_POSE, atol=1e-5)
        if is_relative or ((listed == _NO_POSE).all() and self.number("cameraType") != _LIDAR):
            values[:] = np.nan
        world_from_start = poses_of(start[:1, 4:], start[:1, :4]) if len(start) else np.eye(4)
        with np.errstate(all="ignore"):
            return np.asarray(world_from_start @ poses_of(values[:, 4:], values[:, :4]) @ _OPENGL_FROM_CAMERA)


def _compact(value: Any) -> Any:
    try:
        return np.array(value, dtype=np.float64) if isinstance(value, list) else value
    except (TypeError, ValueError):
        return value
