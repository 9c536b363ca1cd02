"""Azure Kinect's ``.mkv``: raw depth, a factory calibration attached as JSON, and an IMU track."""

import json
import struct
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.language import _
from ..hints import CameraHints, FileFacts, resolve_camera
from ..recording import Depth, Recording, as_depth, cut_note, unit_vector
from . import matroska
from .lens import undistorter

_MODES = {(640, 576): (1024, 192, 180), (320, 288): (512, 96, 90), (1024, 1024): (1024, 0, 0), (512, 512): (512, 0, 0)}
"""For each image size, the side of the binned sensor and the crop's left and top, as in the Sensor SDK."""
_IMU_SAMPLE = struct.Struct("<8x3f20x")
_GRAVITY_SAMPLES = 30


class AzureKinectRecording(Recording):
    """Depth in millimetres, with the lens distortion taken out."""

    def __init__(self, path: Path, hints: CameraHints) -> None:
        with ExitStack() as opened:
            self._file = opened.enter_context(path.open("rb"))
            self._contents = matroska.scan(self._file, path.stat().st_size)
            self._describe(path, hints)
            opened.pop_all()

    def close(self) -> None:
        self._file.close()

    def _describe(self, path: Path, hints: CameraHints) -> None:
        track, self._blocks = self._track(b"DEPTH")
        if not len(self._blocks) and self._contents.cut:
            raise InputError(_("{path} is cut short or damaged before its first whole depth frame.", path=path))
        if not track:
            raise InputError(
                _("{path} is a video with no DEPTH track. Of .mkv files, only Azure Kinect's hold depth.", path=path)
            )
        if (fourcc := track.get("codec", b"")[16:20]) not in (b"b16g", b"YUY2"):
            raise InputError(_("{path} has been re-encoded. Use the file as k4arecorder wrote it.", path=path))
        self._dtype = np.dtype(">u2" if fourcc == b"b16g" else "<u2")  # Early recorders wrote little-endian "YUY2".
        columns, rows = matroska.big_endian(track["columns"]), matroska.big_endian(track["rows"])
        attached = self._contents.attachments.get(b"calibration.json")
        calibration = json.loads(attached.rstrip(b"\0"))["CalibrationInformation"] if attached else None
        lens, distortion = _lens(calibration, columns, rows)
        time_s = (self._blocks[:, 0] - self._blocks[:1, 0]) / 1e9
        super().__init__(path, *resolve_camera(path, FileFacts(len(time_s), rows, columns, lens, 0.001, time_s), hints))
        self.intrinsics, self._undistort = undistorter(self.intrinsics, distortion)
        self.gravity = self._gravity(calibration) if calibration else None
        if lens is None:
            self.notes += (_("The file has no calibration, so its lens distortion was left in."),)
        if self._contents.cut:
            self.notes += (cut_note(self.time_s),)

    def _track(self, name: bytes) -> tuple[dict[str, bytes], Ints]:
        """Return a track's fields, and the (blocks, 3) time, position and size of its data."""
        track = next((track for track in self._contents.tracks if track.get("name") == name), {})
        blocks = self._contents.blocks[matroska.big_endian(track["number"])] if track else []
        return track, np.array(blocks, dtype=np.int64).reshape(-1, 3)

    def _gravity(self, calibration: Any) -> Floats | None:
        readings = []
        for position, size in self._track(b"IMU")[1][:_GRAVITY_SAMPLES, 1:]:
            if size >= _IMU_SAMPLE.size:  # However a block's samples are laced, it ends with a whole one.
                self._file.seek(position + size - _IMU_SAMPLE.size)
                readings.append(_IMU_SAMPLE.unpack(self._file.read(_IMU_SAMPLE.size)))
        for sensor in calibration.get("InertialSensors", []):
            if readings and sensor["SensorType"].endswith("Accelerometer"):
                sensor_from_camera = np.reshape(sensor["Rt"]["Rotation"], (3, 3))
                return unit_vector(-sensor_from_camera.T @ np.median(readings, axis=0))
        return None

    def _depth(self, index: int) -> Depth:
        position, size = self._blocks[index, 1:]
        shape = self.intrinsics.rows, self.intrinsics.columns
        if size != 2 * shape[0] * shape[1]:
            return self._lost(index, _("it has the wrong size"), np.dtype(np.uint16))
        self._file.seek(position)
        return self._undistort(as_depth(np.frombuffer(self._file.read(size), self._dtype).reshape(shape)))


def _lens(calibration: Any, columns: int, rows: int) -> tuple[tuple[float, ...] | None, Floats]:
    """Return fx, fy, cx, cy in this mode's pixels, and the distortion in OpenCV's order."""
    if calibration is None or (columns, rows) not in _MODES:
        return None, np.zeros(5)
    (camera,) = (camera for camera in calibration["Cameras"] if camera["Purpose"].endswith("Depth"))
    # The factory's values are fractions of the sensor, measured from its corner.
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _codx, _cody, p2, p1 = camera["Intrinsics"]["ModelParameters"][:14]
    side, left, top = _MODES[columns, rows]
    lens = fx * side, fy * side, cx * side - left - 0.5, cy * side - top - 0.5
    return lens, np.array([k1, k2, p1, p2, k3, k4, k5, k6])
