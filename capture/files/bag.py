"""A file of timed ROS messages on named topics, whichever container holds them."""

import bz2
import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import lz4.frame
import numpy as np
import zstandard

from ...core.arrays import Ints
from ...core.language import _
from ..checks import LARGEST_BLOCK_BYTES

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
IMU = "sensor_msgs/msg/Imu"
POSE = "geometry_msgs/msg/PoseStamped"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
STRING = "std_msgs/msg/String"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_DECOMPRESSORS: dict[str, Callable[[io.BytesIO], Any]] = {
    "zstd": lambda packed: zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True),
    "lz4": lz4.frame.LZ4FrameFile,
    "bz2": bz2.BZ2File,
}
_STEP_BYTES = 8 << 20


@dataclass(frozen=True)
class Topic:
    """The type and the encoding of one topic's messages."""

    kind: str
    """As ROS 2 spells it: ``sensor_msgs/msg/Image``."""
    encoding: str
    """``ros1`` or ``cdr``; MCAP allows others."""

    @classmethod
    def of(cls, kind: str, encoding: str) -> "Topic":
        """Accept ROS 1's spelling of ``kind`` too."""
        return cls(kind if "/msg/" in kind else kind.replace("/", "/msg/", 1), encoding)


class Bag(ABC):
    """Encoded messages by topic, in any order. It knows nothing of what they mean."""

    def __init__(self) -> None:
        self.topics: dict[str, Topic] = {}
        """Those with at least one message."""
        self.metadata: dict[str, dict[str, str]] = {}
        self.cut = False
        """Whether the file stops before its proper end."""

    def topics_of(self, kind: str) -> list[str]:
        """Return the names of the topics of one type that can be decoded."""
        return [name for name, topic in self.topics.items() if topic.kind == kind and topic.encoding in ("ros1", "cdr")]

    @abstractmethod
    def log_times_ns(self, topic: str) -> Ints:
        """Return when each message of a topic was written, in order."""

    @abstractmethod
    def message(self, topic: str, index: int) -> memoryview:
        """Return the encoded bytes of a topic's message, counted from 0."""

    @abstractmethod
    def close(self) -> None:
        """Release the file."""


class JoinedBag(Bag):
    """The files that ROS splits one recording into, in order."""

    def __init__(self, parts: Sequence[Bag]) -> None:
        super().__init__()
        self._parts = parts
        self._spans: dict[str, list[tuple[Bag, int]]] = {}
        for part in parts:
            self.topics |= part.topics
            self.metadata |= part.metadata
            self.cut |= part.cut
            for topic in part.topics:
                self._spans.setdefault(topic, []).append((part, len(part.log_times_ns(topic))))

    def log_times_ns(self, topic: str) -> Ints:
        return np.concatenate([part.log_times_ns(topic) for part, _ in self._spans[topic]])

    def message(self, topic: str, index: int) -> memoryview:
        for part, count in self._spans[topic]:
            if index < count:
                return part.message(topic, index)
            index -= count
        raise IndexError(index)

    def close(self) -> None:
        for part in self._parts:
            part.close()


def decompress(packed: bytes, method: str) -> bytes:
    """Take memory only as the data arrive: a damaged file can claim any size."""
    if method in ("", "none"):
        return packed
    if method not in _DECOMPRESSORS:
        raise ValueError(_("unknown compression {method!r}", method=method[:20]))
    with suppress(zstandard.ZstdError):  # One small frame that states its size takes a fifth less time in one call.
        if method == "zstd" and 0 < zstandard.frame_content_size(packed) <= _STEP_BYTES:
            return zstandard.ZstdDecompressor().decompress(packed, allow_extra_data=False)
    parts: list[bytes] = []
    with _DECOMPRESSORS[method](io.BytesIO(packed)) as stream:
        while part := stream.read(_STEP_BYTES):
            parts.append(part)
            if sum(map(len, parts)) > LARGEST_BLOCK_BYTES:
                raise ValueError(_("a block of over {limit_mb} MB", limit_mb=LARGEST_BLOCK_BYTES >> 20))
    return b"".join(parts)
