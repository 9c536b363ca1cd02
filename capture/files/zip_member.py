"""Random access to one large member of a zip file.

``zipfile`` inflates from the start on every backward seek; this resumes from a remembered state instead.
zlib-ng inflates depth nearly three times as fast as zlib, and checks it four times as fast.
"""

import mmap
import struct
import sys
import zipfile
from contextlib import suppress
from io import BufferedReader
from typing import Any

from zlib_ng import zlib_ng

from ...core.language import _

_LOCAL_HEADER = struct.Struct("<26xHH")
_INPUT_BYTES = 1 << 15
_MOST_RESTARTS = 512
"""Each holds a 32 kB window and a little input, so memory is bounded however long the member."""
_POPULATE_READ = 22
"""Linux's ``MADV_POPULATE_READ``, which Python does not name."""


def _copied_from_memory(file: BufferedReader, start: int, buffer: memoryview) -> bool:
    """Fill a buffer from a mapping of the file, which can be five times as fast as reading. Return whether it was.

    Touching a mapped page that the disk cannot give ends the process. Only Linux can be asked for the pages first.
    """
    if sys.platform == "linux":
        before = start % mmap.ALLOCATIONGRANULARITY
        with (
            suppress(OSError, ValueError, OverflowError),
            mmap.mmap(file.fileno(), before + len(buffer), access=mmap.ACCESS_READ, offset=start - before) as mapped,
        ):
            mapped.madvise(_POPULATE_READ)
            with memoryview(mapped) as view:
                buffer[:] = view[before:]
            return True
    return False


class ZipMember:
    """Reads a stored or deflated member, and checks its CRC once all of it has been read."""

    def __init__(self, file: BufferedReader, info: zipfile.ZipInfo) -> None:
        file.seek(info.header_offset)
        self._start = info.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size)))
        self._file, self._info = file, info
        self._spacing = max(1 << 20, info.file_size // _MOST_RESTARTS)
        self._restarts: list[tuple[Any, int]] = [(zlib_ng.decompressobj(-zlib_ng.MAX_WBITS), 0)]
        self._restart(0)
        self._checked, self._checksum = 0, 0

    def read_into(self, position: int, buffer: memoryview) -> None:
        """Fill a flat buffer of bytes."""
        if self._info.compress_type == zipfile.ZIP_STORED:
            if not _copied_from_memory(self._file, self._start + position, buffer):
                self._file.seek(self._start + position)
                if self._file.readinto(buffer) < len(buffer):
                    raise EOFError(_("the depth data end early"))
            self._check(position, buffer)
            return
        nearest = min(position // self._spacing, len(self._restarts) - 1)
        if not nearest * self._spacing <= self._position <= position:
            self._restart(nearest)
        while self._position < position:
            self._inflate(position - self._position)
        while (filled := self._position - position) < len(buffer):
            data = self._inflate(len(buffer) - filled)
            buffer[filled : filled + len(data)] = data

    def _restart(self, number: int) -> None:
        inflater, self._consumed = self._restarts[number]
        self._inflater, self._position = inflater.copy(), number * self._spacing

    def _inflate(self, most: int) -> bytes:
        packed = self._inflater.unconsumed_tail
        if not packed:
            self._file.seek(self._start + self._consumed)
            packed = self._file.read(min(_INPUT_BYTES, self._info.compress_size - self._consumed))
            self._consumed += len(packed)
        data: bytes = self._inflater.decompress(packed, min(most, self._spacing - self._position % self._spacing))
        if not data and (not packed or self._inflater.eof):
            raise EOFError(_("the depth data end early"))
        self._check(self._position, memoryview(data))
        self._position += len(data)
        if self._position == len(self._restarts) * self._spacing:
            self._restarts.append((self._inflater.copy(), self._consumed))
        return data

    def _check(self, position: int, data: memoryview) -> None:
        """Extend the checksum of the part read so far, and compare it once that is the whole."""
        if position <= self._checked < position + len(data):
            self._checksum = zlib_ng.crc32(data[self._checked - position :], self._checksum)
            self._checked = position + len(data)
            if self._checked == self._info.file_size and self._checksum != self._info.CRC:
                raise zipfile.BadZipFile(_("the depth data fail their checksum"))
