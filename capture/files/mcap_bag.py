"""MCAP's records, after its specification (mcap.dev/spec)."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from mcap.opcode import Opcode

from ...core.language import _
from .bag import Topic
from .chunked_bag import ChannelIndex, Chunk, ChunkedBag, Message, read_exactly
from .ros_messages import FieldReader

_MAGIC_BYTES = 8
_RECORD = struct.Struct("<BQ")
_MESSAGE = struct.Struct("<H4xQ8x")
_CHUNK = struct.Struct("<24xII")


class McapBag(ChunkedBag):
    """An MCAP file: ours, or one that ROS 2 recorded."""

    def __init__(self, path: Path) -> None:
        self._schemas = {0: ""}
        self._channels: dict[int, tuple[int, str, str]] = {}
        super().__init__(path, _MAGIC_BYTES)

    def _channel(self, channel: int) -> tuple[str, Topic] | None:
        schema, name, encoding = self._channels.get(channel, (-1, "", ""))
        return (name, Topic.of(self._schemas[schema], encoding)) if schema in self._schemas else None

    def _records(self, stream: BinaryIO, start: int, end: int) -> Iterator[Chunk | ChannelIndex | Message]:
        while start < end:
            stream.seek(start)
            opcode, size = _RECORD.unpack(read_exactly(stream, _RECORD.size, end))
            offset, start = start, start + _RECORD.size + size
            if start > end or opcode == 0:
                raise EOFError(_("a record runs past the end"))
            if opcode == Opcode.MESSAGE:
                channel, time_ns = _MESSAGE.unpack(read_exactly(stream, _MESSAGE.size, start))
                yield Message(channel, time_ns, offset, stream.tell(), start)
            elif opcode == Opcode.CHUNK:
                checksum, name_size = _CHUNK.unpack(read_exactly(stream, _CHUNK.size, start))
                compression = read_exactly(stream, name_size, start)[:20].decode()
                (packed_size,) = struct.unpack("<Q", read_exactly(stream, 8, start))
                yield Chunk(stream.tell(), packed_size, compression, checksum)
            elif opcode == Opcode.MESSAGE_INDEX:
                fields = FieldReader(read_exactly(stream, size, start))
                yield ChannelIndex(fields.integer("H"), list(struct.iter_unpack("<QQ", fields.block())))
            elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.METADATA):
                self._describe(opcode, FieldReader(read_exactly(stream, size, start)))
            elif opcode == Opcode.FOOTER:
                self._ended = True
                return

    def _describe(self, opcode: int, fields: FieldReader) -> None:
        if opcode == Opcode.METADATA:
            values = self.metadata.setdefault(fields.text(), {})
            pairs = FieldReader(fields.block())
            while pairs.left:
                key = pairs.text()
                values[key] = pairs.text()
            return
        number = fields.integer("H")
        if opcode == Opcode.SCHEMA:
            self._schemas.setdefault(number, fields.text())
        else:
            self._channels.setdefault(number, (fields.integer("H"), fields.text(), fields.text()))
