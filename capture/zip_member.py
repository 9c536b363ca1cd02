"""Random access to one large member of a zip file.

``zipfile`` inflates from the start on every backward seek; this resumes from a remembered state instead.
"""

import struct
import zipfile
import zlib
from typing import BinaryIO

_LOCAL_HEADER = struct.Struct("<26xHH")
_INPUT_BYTES = 1 << 15
_MOST_RESTARTS = 512
"""Each holds zlib's 32 kB window and a little input, so memory is bounded however long the member."""


class ZipMember:
    def __init__(self, file: BinaryIO, info: zipfile.ZipInfo) -> None:
        file.seek(info.header_offset)
        self._start = info.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size)))
        self._file, self._info = file, info
        self._spacing = max(1 << 20, info.file_size // _MOST_RESTARTS)
        self._restarts = [(zlib.decompressobj(-zlib.MAX_WBITS), 0)]
        self._restart(0)
        self._checked, self._checksum = 0, 0

    def read(self, position: int, size: int) -> bytes:
        if self._info.compress_type == zipfile.ZIP_STORED:
            self._file.seek(self._start + position)
            data = self._file.read(size)
            if len(data) < size:
                raise EOFError("the depth data end early")
            self._check(position, data)
            return data
        nearest = min(position // self._spacing, len(self._restarts) - 1)
        if not nearest * self._spacing <= self._position <= position:
            self._restart(nearest)
        while self._position < position:
            self._inflate(position - self._position)
        parts = []
        while self._position < position + size:
            parts.append(self._inflate(position + size - self._position))
        return b"".join(parts)

    def _restart(self, number: int) -> None:
        inflater, self._consumed = self._restarts[number]
        self._inflater, self._position = inflater.copy(), number * self._spacing

    def _inflate(self, most: int) -> bytes:
        packed = self._inflater.unconsumed_tail
        if not packed:
            self._file.seek(self._start + self._consumed)
            packed = self._file.read(min(_INPUT_BYTES, self._info.compress_size - self._consumed))
            self._consumed += len(packed)
        data = self._inflater.decompress(packed, min(most, self._spacing - self._position % self._spacing))
        if not data and (not packed or self._inflater.eof):
            raise EOFError("the depth data end early")
        self._check(self._position, data)
        self._position += len(data)
        if self._position == len(self._restarts) * self._spacing:
            self._restarts.append((self._inflater.copy(), self._consumed))
        return data

    def _check(self, position: int, data: bytes) -> None:
        """Extend the checksum of the part read so far, and compare it once that is the whole."""
        if position <= self._checked < position + len(data):
            self._checksum = zlib.crc32(memoryview(data)[self._checked - position :], self._checksum)
            self._checked = position + len(data)
            if self._checked == self._info.file_size and self._checksum != self._info.CRC:
                raise zipfile.BadZipFile("the depth data fail their checksum")
