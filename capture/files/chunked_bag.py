"""What ROS 1 bags and MCAP share: compressed chunks of records, each followed by its own index.

We hop from record to record and ignore the summary at the end, so a cut file opens just as a whole one does.
The formats' own libraries need that summary to seek, and trust the sizes that a file claims.
"""

import io
import struct
import sys
from abc import abstractmethod
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from zlib_ng import zlib_ng

from ...core.arrays import Ints
from ...core.language import _
from ...core.spill import Shelf, long_array, release_pages
from ..checks import LARGEST_BLOCK_BYTES
from .bag import Bag, Topic, decompress

_NO_CHUNK = -1
_SHELVED_NUMBERS = 3 * 4096
"""A channel's entries are shelved once they hold this many numbers. Chosen."""
BAD_RECORD = (EOFError, ValueError, KeyError, OverflowError, struct.error)


class Chunk(NamedTuple):
    """Where a compressed run of records lies in the file, in bytes."""

    position: int
    size: int
    compression: str
    checksum: int = 0
    """CRC-32 once decompressed; 0 for none."""


class ChannelIndex(NamedTuple):
    """An index of one channel's messages in the chunk before it."""

    channel: int
    times_and_offsets: list[tuple[int, int]]


class Message(NamedTuple):
    """Where one message lies in its chunk, or in the file if it is in none, in bytes."""

    channel: int
    time_ns: int
    offset: int
    """Of its record."""
    start: int
    end: int
    """Of its data."""


class _Chunks:
    """A list of them in little memory, since a shift has over a hundred thousand."""

    def __init__(self) -> None:
        self._numbers, self._compressions = array("Q"), list[str]()

    def __len__(self) -> int:
        return len(self._compressions)

    def __getitem__(self, at: int) -> Chunk:
        position, size, checksum = self._numbers[3 * at : 3 * at + 3]
        return Chunk(position, size, self._compressions[at], checksum)

    def append(self, chunk: Chunk) -> None:
        self._numbers.extend((chunk.position, chunk.size, chunk.checksum))
        self._compressions.append(sys.intern(chunk.compression))


class _Entries:
    """The time, chunk and offset of each message of one channel. Most lie on a shelf, since a shift has a million."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._places, self._last = shelf, list[tuple[int, int]](), array("q")

    def __len__(self) -> int:
        return (len(self._places) * _SHELVED_NUMBERS + len(self._last)) // 3

    def append(self, time_ns: int, chunk: int, offset: int) -> None:
        self._last.extend((time_ns, chunk, offset))
        if len(self._last) == _SHELVED_NUMBERS:
            self._places.append(self._shelf.put(self._last.tobytes()))
            self._last = array("q")

    def blocks(self) -> Iterator[Ints]:
        """Yield them in order, as (n, 3) arrays."""
        for block in chain(map(self._shelf.get, self._places), [self._last.tobytes()]):
            yield np.frombuffer(block, np.int64).reshape(-1, 3)


def _table_of(channels: list[_Entries]) -> Ints:
    """Return the (n, 3) entries of some channels, in order of time."""
    table, start = long_array((sum(map(len, channels)), 3), np.int64), 0
    for block in (block for entries in channels for block in entries.blocks()):
        table[start : start + len(block)], start = block, start + len(block)
    if (table[1:, 0] < table[:-1, 0]).any():
        table[:] = table[np.argsort(table[:, 0], kind="stable")]
    release_pages()
    return table


def read_exactly(stream: BinaryIO, size: int, end: int) -> bytes:
    """Read exactly ``size`` bytes, which must lie before ``end``."""
    if not 0 <= size <= min(end - stream.tell(), LARGEST_BLOCK_BYTES):
        raise EOFError(_("a record runs past the end"))
    return stream.read(size)


class ChunkedBag(Bag):
    """Indexes a bag from its start, so that a file without its end still opens. Subclasses parse the records."""

    def __init__(self, path: Path, start: int) -> None:
        super().__init__()
        self._size = path.stat().st_size
        self._file = path.open("rb")
        self._chunks = _Chunks()
        self._held: tuple[int, bytes] = (_NO_CHUNK, b"")
        self._entries: dict[int, _Entries] = defaultdict(partial(_Entries, Shelf()))
        """By channel, until the topics are named."""
        self._entry_count = 0
        self._ended = False
        """Set by ``_records`` on meeting the record that ends the file."""
        try:
            self._scan(start)
            self._name_topics()
        except BaseException:
            self.close()
            raise

    @abstractmethod
    def _records(self, stream: BinaryIO, start: int, end: int) -> Iterator[Chunk | ChannelIndex | Message]:
        """Yield the records that locate messages, and remember those that describe channels."""

    @abstractmethod
    def _channel(self, channel: int) -> tuple[str, Topic] | None:
        """Return a channel's topic, if its description has been met."""

    def log_times_ns(self, topic: str) -> Ints:
        return self._index[topic][:, 0]

    def message(self, topic: str, index: int) -> memoryview:
        chunk, offset = self._index[topic][index, 1:].tolist()
        data = None if chunk == _NO_CHUNK else self._unpacked(chunk)
        stream, end = (self._file, self._size) if data is None else (io.BytesIO(data), len(data))
        record = next(self._records(stream, offset, end), None)
        if not isinstance(record, Message) or record.offset != offset:
            raise ValueError(_("the index points at no message"))
        if data is not None:
            return memoryview(data)[record.start : record.end]
        stream.seek(record.start)
        return memoryview(read_exactly(stream, record.end - record.start, end))

    def close(self) -> None:
        self._file.close()

    def _scan(self, start: int) -> None:
        indexes: list[ChannelIndex] = []
        with suppress(*BAD_RECORD):
            for record in self._records(self._file, start, self._size):
                if isinstance(record, Chunk):
                    self._index_last_chunk(indexes)
                    self._chunks.append(record)
                    indexes = []
                elif isinstance(record, ChannelIndex):
                    indexes.append(record)
                else:
                    self._add(record.channel, record.time_ns, _NO_CHUNK, record.offset)
        self.cut = not self._ended
        # The cut may have fallen between two of the last chunk's indexes.
        self._index_last_chunk([] if self.cut else indexes)

    def _index_last_chunk(self, indexes: list[ChannelIndex]) -> None:
        if not self._chunks:
            return
        chunk = len(self._chunks) - 1
        indexes = indexes or [ChannelIndex(m.channel, [(m.time_ns, m.offset)]) for m in self._messages_in(chunk)]
        for channel, times_and_offsets in indexes:
            for time_ns, offset in times_and_offsets:
                self._add(channel, time_ns, chunk, offset)

    def _add(self, channel: int, time_ns: int, chunk: int, offset: int) -> None:
        self._entry_count += 1
        if self._entry_count > self._size:
            raise EOFError(_("more messages than bytes"))
        if 0 <= time_ns < 2**63 and 0 <= offset < 2**63:
            self._entries[channel].append(time_ns, chunk, offset)

    def _messages_in(self, chunk: int) -> list[Message]:
        messages: list[Message] = []
        try:
            data = self._unpacked(chunk)
            for record in self._records(io.BytesIO(data), 0, len(data)):
                if isinstance(record, Message):
                    messages.append(record)
        except Exception:  # Each decompressor has errors of its own. The other chunks are still good.
            self.cut = True
        return messages

    def _unpacked(self, number: int) -> bytes:
        if self._held[0] != number:
            chunk = self._chunks[number]
            self._file.seek(chunk.position)
            data = decompress(read_exactly(self._file, chunk.size, self._size), chunk.compression)
            if chunk.checksum and zlib_ng.crc32(data) != chunk.checksum:
                raise ValueError(_("a chunk fails its checksum"))
            self._held = number, data
        return self._held[1]

    def _name_topics(self) -> None:
        # With no summary, channels are described only inside the chunks: nearly always the first.
        for chunk in range(len(self._chunks)):
            if all(self._channel(channel) for channel in self._entries):
                break
            self._messages_in(chunk)
        channels = defaultdict(list)
        for channel, entries in self._entries.items():
            if (described := self._channel(channel)) is not None:
                name, self.topics[name] = described
                channels[name].append(entries)
        self._index = {name: _table_of(each) for name, each in channels.items()}
        self._entries = {}
