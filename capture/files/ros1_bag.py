"""The records of a ROS 1 bag, after its specification (wiki.ros.org/Bags/Format/2.0)."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO

from ...core.language import _
from .bag import Topic
from .chunked_bag import ChannelIndex, Chunk, ChunkedBag, Message, read_exactly
from .ros_messages import FieldReader

_MAGIC_BYTES = 13


class _Op(IntEnum):
    MESSAGE = 2
    BAG_HEADER = 3
    INDEX = 4
    CHUNK = 5
    CHUNK_INFO = 6
    CONNECTION = 7


class Ros1Bag(ChunkedBag):
    """A ``.bag`` file: ROS 1's, or RealSense's up to SDK 2.57."""

    def __init__(self, path: Path) -> None:
        self._connections: dict[int, tuple[str, Topic]] = {}
        super().__init__(path, _MAGIC_BYTES)

    def _channel(self, channel: int) -> tuple[str, Topic] | None:
        return self._connections.get(channel)

    def _records(self, stream: BinaryIO, start: int, end: int) -> Iterator[Chunk | ChannelIndex | Message]:
        while start < end:
            stream.seek(start)
            header = _fields(read_exactly(stream, _number(read_exactly(stream, 4, end)), end))
            size = _number(read_exactly(stream, 4, end))
            offset, start = start, stream.tell() + size
            if start > end:
                raise EOFError(_("a record runs past the end"))
            op = _Op(_number(header[b"op"]))
            if op == _Op.MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield Message(_number(header[b"conn"]), seconds * 10**9 + nanoseconds, offset, stream.tell(), start)
            elif op == _Op.CHUNK and size:  # A chunk left open has no size yet; its plain records follow.
                yield Chunk(stream.tell(), size, header[b"compression"].decode())
            elif op == _Op.INDEX:
                entries = struct.iter_unpack("<III", read_exactly(stream, size, end))
                yield ChannelIndex(_number(header[b"conn"]), [(s * 10**9 + ns, at) for s, ns, at in entries])
            elif op == _Op.CONNECTION:
                topic = Topic.of(_fields(read_exactly(stream, size, end))[b"type"].decode(), "ros1")
                self._connections.setdefault(_number(header[b"conn"]), (header[b"topic"].decode(), topic))
            elif op == _Op.CHUNK_INFO:
                self._ended = True


def _number(data: bytes) -> int:
    return int.from_bytes(data[:8], "little")


def _fields(data: bytes) -> dict[bytes, bytes]:
    cursor, fields = FieldReader(data), {}
    while cursor.left:
        name, value = bytes(cursor.block()).split(b"=", 1)
        fields[name] = value
    return fields
