"""Our own format: MCAP with ROS 2's standard image, camera-info and pose messages, in short zstd chunks."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from mcap.writer import Writer
from rosbags.typesys import Stores, get_typestore

from ...core.arrays import Floats
from ...core.camera import DepthFrame
from ..poses import gravity_of, quat_xyzw_of
from ..recording import SIMULATED, Depth, Recording, stored_background
from ..source import FrameSource, Playback
from .bag import CAMERA_INFO, IMAGE, POSE
from .bag_layouts import BACKGROUND_TOPIC, DEPTH_TOPIC, FORMAT_VERSION, INFO_TOPIC, METADATA_NAME, POSE_TOPIC

CHUNK_S = 0.2
"""What a crash can cost, as a chunk reaches the file only once it is full."""
_LARGEST_CHUNK_BYTES = 4 << 20
"""A seek decompresses one chunk."""
_FRAME_ID = "camera_depth_optical_frame"
_WORLD_ID = "world_y_up"


class McapWriter:
    """Writes the frames of ``source``. The file is readable after every call, finished or not."""

    def __init__(self, file: BinaryIO, source: FrameSource) -> None:
        self._file, self._source = file, source
        self._types = get_typestore(Stores.ROS2_HUMBLE)
        self._writer: Writer | None = None
        self._count = 0
        self._poses: list[tuple[int, Any]] = []
        """The times and messages that wait for their chunk."""

    def write(self, frame: DepthFrame, origin_s: float = 0.0) -> None:
        """Add a frame. The first frame's ``origin_s`` is the moment that the file counts time from."""
        if self._writer is None:
            self._writer = self._begin(frame, origin_s)
        stamp_ns = self._clock_ns + round(frame.time_s * 1e9) - self._origin_ns
        if self._count == 0 and self._background is not None:
            self._add(BACKGROUND_TOPIC, self._image(self._background, stamp_ns), stamp_ns)
        self._add(INFO_TOPIC, self._camera_info(stamp_ns), stamp_ns)
        self._add(DEPTH_TOPIC, self._image(frame.depth, stamp_ns), stamp_ns)
        self._count += 1
        if frame.pose is not None and POSE_TOPIC in self._channels:
            self._poses.append((stamp_ns, self._pose(frame.pose, stamp_ns)))
        if len(self._poses) >= self._frames_in_chunk:
            self._write_poses()
        self._file.flush()

    def finish(self) -> None:
        """Write the last chunk and the summary, which other programs need."""
        if self._writer is not None:
            self._write_poses()
            self._writer.finish()  # type: ignore[no-untyped-call]
            self._file.flush()

    def _write_poses(self) -> None:
        """They get a chunk of their own, so that a reader finds them all without decompressing any image."""
        if self._writer is not None and self._poses:
            self._writer.flush()  # type: ignore[no-untyped-call]
            for stamp_ns, message in self._poses:
                self._add(POSE_TOPIC, message, stamp_ns)
            self._poses.clear()
            self._writer.flush()  # type: ignore[no-untyped-call]

    def _begin(self, first: DepthFrame, origin_s: float) -> Writer:
        source = self._source
        self._origin_ns = round(origin_s * 1e9)
        self._clock_ns = max(source.clock_ns + self._origin_ns, self._origin_ns - round(first.time_s * 1e9), 0)
        self._background = stored_background(source.background_m, first)
        self._frames_in_chunk = max(1, round(CHUNK_S * source.fps))
        # A recording that begins in mid-session finds a moving camera turned.
        gravity = gravity_of(first.pose) if origin_s and first.pose is not None else source.gravity
        writer = Writer(self._file, chunk_size=min(self._frames_in_chunk * first.depth.nbytes, _LARGEST_CHUNK_BYTES))
        writer.start(profile="ros2")
        description = {
            "format_version": FORMAT_VERSION,
            "depth_unit_m": source.depth_unit_m,
            "clock_ns": self._clock_ns,
            "gravity": None if gravity is None else gravity.tolist(),
            "simulated": SIMULATED in source.notes,
        }
        writer.add_metadata(METADATA_NAME, {key: json.dumps(value) for key, value in description.items()})
        topics = {DEPTH_TOPIC: IMAGE, INFO_TOPIC: CAMERA_INFO}
        if self._background is not None:
            topics[BACKGROUND_TOPIC] = IMAGE
        if first.pose is not None:
            topics[POSE_TOPIC] = POSE
        schemas = {
            kind: writer.register_schema(kind, "ros2msg", self._types.generate_msgdef(kind, ros_version=2)[0].encode())
            for kind in dict.fromkeys(topics.values())
        }
        self._channels = {
            topic: writer.register_channel(topic, "cdr", schemas[kind], {"offered_qos_profiles": ""})
            for topic, kind in topics.items()
        }
        return writer

    def _add(self, topic: str, message: Any, stamp_ns: int) -> None:
        assert self._writer is not None
        data: Any = self._types.serialize_cdr(message, message.__msgtype__)
        self._writer.add_message(self._channels[topic], stamp_ns, data, stamp_ns, self._count)

    def _message(self, kind: str, **fields: Any) -> Any:
        return self._types.types[kind](**fields)

    def _header(self, stamp_ns: int, frame_id: str = _FRAME_ID) -> Any:
        seconds, nanoseconds = divmod(stamp_ns, 10**9)
        # ROS's seconds wrap in 2038; we read the 64-bit log time.
        stamp = self._message("builtin_interfaces/msg/Time", sec=seconds % 2**31, nanosec=nanoseconds)
        return self._message("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)

    def _pose(self, world_from_camera: Floats, stamp_ns: int) -> Any:
        position = self._types.types["geometry_msgs/msg/Point"](*world_from_camera[:3, 3].tolist())
        orientation = self._types.types["geometry_msgs/msg/Quaternion"](*quat_xyzw_of(world_from_camera).tolist())
        pose = self._message("geometry_msgs/msg/Pose", position=position, orientation=orientation)
        return self._message(POSE, header=self._header(stamp_ns, _WORLD_ID), pose=pose)

    def _image(self, depth: Depth, stamp_ns: int) -> Any:
        rows, columns = depth.shape
        return self._message(
            IMAGE,
            header=self._header(stamp_ns),
            height=rows,
            width=columns,
            encoding="16UC1" if depth.dtype == np.uint16 else "32FC1",
            is_bigendian=0,
            step=columns * depth.itemsize,
            data=np.ascontiguousarray(depth, depth.dtype.newbyteorder("<")).view(np.uint8).ravel(),
        )

    def _camera_info(self, stamp_ns: int) -> Any:
        lens = self._source.intrinsics
        projection = np.array([[lens.fx, 0, lens.cx, 0], [0, lens.fy, lens.cy, 0], [0, 0, 1, 0]], dtype=np.float64)
        whole = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
        return self._message(
            CAMERA_INFO,
            header=self._header(stamp_ns),
            height=lens.rows,
            width=lens.columns,
            distortion_model="plumb_bob",
            d=np.zeros(5),
            k=projection[:, :3].ravel(),
            r=np.eye(3).ravel(),
            p=projection.ravel(),
            binning_x=0,
            binning_y=0,
            roi=self._message("sensor_msgs/msg/RegionOfInterest", **whole),
        )


def write_mcap(recording: Recording, path: Path, frame_written: Callable[[], None]) -> None:
    """Write a whole recording, calling ``frame_written`` after each frame."""
    with path.open("wb") as file:
        writer = McapWriter(file, Playback(recording))
        for frame in recording.frames():
            writer.write(frame)
            frame_written()
        writer.finish()
