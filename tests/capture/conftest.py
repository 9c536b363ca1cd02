"""A small recording, and writers of other people's formats that share no code with our readers."""

import io
import json
import sqlite3
import struct
from types import SimpleNamespace

import numpy as np
import pytest
import zstandard
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.core.camera import Intrinsics

LENS = Intrinsics(41.5, 42.25, 23.5, 15.25, 48, 32)
EPOCH_NS = 1_700_000_000 * 10**9


@pytest.fixture(scope="session")
def clip():
    depth = np.random.default_rng(0).integers(500, 5000, (24, LENS.rows, LENS.columns), dtype=np.uint16)
    depth[:, :3], depth[:, -1, -1] = 0, 65535
    time_s = np.arange(len(depth)) / 25
    arrays = {"depth": depth, "depth_unit_m": 0.001, "intrinsics": (41.5, 42.25, 23.5, 15.25), "time_s": time_s}
    return SimpleNamespace(
        depth=depth, time_s=time_s, lens=LENS, arrays=arrays, recording=ArrayRecording(depth, 0.001, LENS, time_s)
    )


@pytest.fixture(scope="session")
def assert_is_clip(clip):
    def check(recording):
        with recording:
            assert (recording.intrinsics, recording.depth_unit_m) == (clip.lens, 0.001)
            np.testing.assert_allclose(recording.time_s, clip.time_s, atol=1e-6)
            np.testing.assert_array_equal([frame.depth for frame in recording.frames()], clip.depth)
            for index in (17, 2, -1, 9):
                np.testing.assert_array_equal(recording.frame(index).depth, clip.depth[index])
            assert recording.notes == ()

    return check


def png_bytes(image):
    Image.fromarray(image).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


class Ros:
    """Builds messages and bags with the rosbags library. A message is (topic, time in ns, value)."""

    def __init__(self, version):
        self.version = version
        self.store = get_typestore(Stores.ROS1_NOETIC if version == 1 else Stores.ROS2_HUMBLE)

    def make(self, kind, *values):
        return self.store.types[kind.replace("/", "/msg/")](*values)

    def header(self, stamp_ns, frame="depth_optical_frame"):
        stamp = self.make("builtin_interfaces/Time", *divmod(stamp_ns, 10**9))
        return self.make("std_msgs/Header", *[0] * (self.version == 1), stamp, frame)

    def image(self, pixels, stamp_ns, encoding="16UC1", padding=0):
        rows = np.pad(pixels.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
        layout = (*pixels.shape[:2], encoding, pixels.dtype.byteorder == ">", rows.shape[1], rows.ravel())
        return self.make("sensor_msgs/Image", self.header(stamp_ns), *layout)

    def compressed(self, pixels, stamp_ns, encoding="16UC1", settings=(0, 0)):
        data = np.frombuffer(struct.pack("<iff", 0, *settings) + png_bytes(pixels), np.uint8)
        return self.make("sensor_msgs/CompressedImage", self.header(stamp_ns), f"{encoding}; compressedDepth png", data)

    def info(self, lens=LENS, distortion=(0,) * 5, frame="depth_optical_frame"):
        matrix = np.array([[lens.fx, 0, lens.cx, 0], [0, lens.fy, lens.cy, 0], [0, 0, 1, 0]], float)
        numbers = np.array(distortion, float), matrix[:, :3].ravel(), np.eye(3).ravel(), matrix.ravel()
        whole = self.make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        start = self.header(0, frame), lens.rows, lens.columns, "plumb_bob"
        return self.make("sensor_msgs/CameraInfo", *start, *numbers, 0, 0, whole)

    def imu(self, acceleration, frame):
        turn, spread = self.make("geometry_msgs/Quaternion", 0, 0, 0, 1), np.zeros(9)
        still, push = (self.make("geometry_msgs/Vector3", *vector) for vector in ((0, 0, 0), acceleration))
        return self.make("sensor_msgs/Imu", self.header(0, frame), turn, spread, still, spread, push, spread)

    def frames(self, depth, topic="/camera/depth/image_raw", build=None, **options):
        """Written late by a varying amount, as real messages are."""
        stamps = [EPOCH_NS + index * 40_000_000 for index in range(len(depth))]
        images = [(build or self.image)(pixels, stamp, **options) for pixels, stamp in zip(depth, stamps, strict=True)]
        return [(topic, stamps[at] + at % 3 * 5_000_000, image) for at, image in enumerate(images)]

    def camera(self, depth, **options):
        return [("/camera/depth/camera_info", EPOCH_NS, self.info()), *self.frames(depth, **options)]

    def write(self, path, messages, storage="SQLITE3", compression=None, trailing=b""):
        if self.version == 1:
            writer, serialize = rosbag1.Writer(path), self.store.serialize_ros1
            writer.chunk_threshold = 10_000
            if compression:
                writer.set_compression(writer.CompressionFormat[compression])
        else:
            writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
            serialize = self.store.serialize_cdr
            if compression:
                writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
        with writer:
            connections = {}
            for topic, time_ns, value in messages:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, value.__msgtype__, typestore=self.store)
                writer.write(connections[topic], time_ns, bytes(serialize(value, value.__msgtype__)) + trailing)
        return path


@pytest.fixture(scope="session")
def ros():
    return {version: Ros(version) for version in (1, 2)}


@pytest.fixture(scope="session")
def write_realsense(clip, ros):
    """The layouts that the SDK has used, as seen in files that it wrote."""
    stream, sensor = "/device_0/sensor_0/Depth_0", "/device_0/sensor_0"

    def as_bag(path, option):
        messages = [
            (f"{stream}/info/camera_info", 1, ros[1].info()),
            (f"{sensor}/option/{option}/value", 1, ros[1].make("std_msgs/Float32", 0.001)),
            *ros[1].frames(clip.depth, f"{stream}/image/data", encoding="mono16"),
        ]
        ros[1].write(path, messages, compression="LZ4", trailing=struct.pack("<f", 0.001))

    def as_database(path, png):
        two, lens = ros[2], "width=48;height=32;fx=41.5;ppx=23.5;fy=42.25;ppy=15.25;model=Brown Conrady;coeffs=0,0"
        texts = [(f"{stream}/camera_info", 0, lens), (f"{sensor}/option/Depth_Units/value", 0, "0.001000")]
        texts += [(f"{stream}/image/metadata", at, f"timestamp={1000 + 40 * at:f};") for at in range(len(clip.depth))]
        messages = [(topic, at, two.make("std_msgs/String", text)) for topic, at, text in texts]
        for at, pixels in enumerate(clip.depth):
            image = two.compressed(pixels, at) if png else two.image(pixels, at, "mono16")
            messages.append((f"{stream}/image/data" + "/compressedDepth" * png, at, image))
        database = sqlite3.connect(path)
        database.execute("CREATE TABLE topics(id INTEGER PRIMARY KEY, name UNIQUE, type, serialization_format)")
        database.execute("CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data)")
        for topic, time_ns, value in messages:
            data = bytes(two.store.serialize_cdr(value, value.__msgtype__))
            database.execute("INSERT OR IGNORE INTO topics VALUES(NULL, ?, ?, 'cdr')", (topic, value.__msgtype__))
            row = time_ns, data if png else zstandard.compress(data), topic
            database.execute("INSERT INTO messages SELECT NULL, id, ?, ? FROM topics WHERE name = ?", row)
        database.commit()
        database.close()

    def write(path, version):
        if version in ("2.15", "2.56"):
            as_bag(path, "Depth Units" if version == "2.15" else "Depth_Units")
        else:
            as_database(path, png=version == "2.59")
        return path

    return write


def element(identifier, *parts):
    body = b"".join(part.to_bytes(4, "big") if isinstance(part, int) else part for part in parts)
    return bytes.fromhex(identifier) + (1 << 56 | len(body)).to_bytes(8, "big") + body


@pytest.fixture(scope="session")
def write_mkv():
    """Matroska as k4arecorder lays it out, with frames 40 ms apart."""

    def write(path, depth, distortion=(0,) * 10, acceleration=(0, 0, -9.8), track=b"DEPTH"):
        camera = {"Purpose": "CameraPurposeDepth", "Intrinsics": {"ModelParameters": [0.5, 0.5, 0.5, 0.5, *distortion]}}
        sensor = {"SensorType": "Accelerometer", "Rt": {"Rotation": [0, 0, -1, -1, 0, 0, 0, 1, 0]}}
        calibration = json.dumps({"CalibrationInformation": {"Cameras": [camera], "InertialSensors": [sensor]}})
        size = element("e0", element("b0", depth.shape[2]), element("ba", depth.shape[1]))
        video = element("d7", 1), element("536e", track), element("63a2", bytes(16), b"b16g", bytes(20)), size
        parts = [
            element("1549a966", element("2ad7b1", 1000)),
            element("1654ae6b", element("ae", *video), element("ae", element("d7", 2), element("536e", b"IMU"))),
            element(
                "1941a469", element("61a7", element("466e", b"calibration.json"), element("465c", calibration.encode()))
            ),
        ]
        for index, pixels in enumerate(depth):
            imu = element("a0", element("a1", b"\x82\0\0\0", struct.pack("<8x3f20x", *acceleration)))
            frame = element("a3", b"\x81\0\x64\x80", pixels.astype(">u2").tobytes())
            parts.append(element("1f43b675", element("e7", 40_000 * index), imu, frame))
        path.write_bytes(element("1a45dfa3", element("4282", b"matroska")) + element("18538067", *parts))
        return path

    return write
