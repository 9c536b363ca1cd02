"""Finding the tracks, attachments and blocks of a Matroska file (RFC 9559) without reading the pictures.

A demuxer reads every byte, 150 GB an hour for Azure Kinect, and seeks only by cues that a cut file lacks.
"""

import struct
from array import array
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO

from ...core.language import _
from .chunked_bag import BAD_RECORD, read_exactly

_SEGMENT, _CLUSTER, _TRACK_ENTRY = 0x18538067, 0x1F43B675, 0xAE
_ENTERED = {_SEGMENT, _CLUSTER, _TRACK_ENTRY, 0x1549A966, 0x1654AE6B, 0xE0, 0xA0, 0x1941A469, 0x61A7}
"""Also Info, Tracks, Video, BlockGroup, Attachments and AttachedFile. Their sizes may be unknown."""
_TRACK_FIELDS = {0xD7: "number", 0x536E: "name", 0x63A2: "codec", 0xB0: "columns", 0xBA: "rows"}
_BLOCKS = (0xA1, 0xA3)
_TICK, _CLUSTER_TIME, _FILE_NAME, _FILE_DATA = 0x2AD7B1, 0xE7, 0x466E, 0x465C
_LARGEST_FIELD_BYTES = 1 << 20


@dataclass
class Matroska:
    """The contents of a file, as far as they could be read."""

    tracks: list[dict[str, bytes]] = field(default_factory=list)
    attachments: dict[bytes, bytes] = field(default_factory=dict)
    blocks: dict[int, "array[int]"] = field(default_factory=lambda: defaultdict(lambda: array("q")))
    """For each track's number, the time in nanoseconds, position and size of each block's data."""
    cut: bool = True


def big_endian(data: bytes) -> int:
    """Return the unsigned integer that an element holds."""
    return int.from_bytes(data[:8], "big")


def _variable_integer(file: BinaryIO, end: int, *, marked: bool = False) -> int:
    """Read a number whose leading zero bits give its length. Identifiers keep the marker bit."""
    first = read_exactly(file, 1, end)
    length = 9 - first[0].bit_length()
    if length > 8:
        raise ValueError(_("no element starts here"))
    value = big_endian(first + read_exactly(file, length - 1, end))
    return value if marked else value - (1 << 7 * length)


def scan(file: BinaryIO, end: int) -> Matroska:
    """Index the first ``end`` bytes of a file, stopping at the first damage."""
    found, fields, position, segment_end = Matroska(), {_TICK: (10**6).to_bytes(4, "big")}, 0, 0
    with suppress(*BAD_RECORD, IndexError):
        while position < end:
            file.seek(position)
            element, size = _variable_integer(file, end, marked=True), _variable_integer(file, end)
            position = file.tell() + (0 if element in _ENTERED else size)
            if position > end:
                break
            if element == _SEGMENT:
                segment_end = position + size
            elif element == _TRACK_ENTRY:
                found.tracks.append({})
            elif element in _BLOCKS:
                track = _variable_integer(file, position)
                (ticks,) = struct.unpack(">hx", read_exactly(file, 3, position))
                time_ns = (big_endian(fields[_CLUSTER_TIME]) + ticks) * big_endian(fields[_TICK])
                found.blocks[track].extend(array("q", (time_ns, file.tell(), position - file.tell())))
            elif size <= _LARGEST_FIELD_BYTES:
                if element in _TRACK_FIELDS:
                    found.tracks[-1][_TRACK_FIELDS[element]] = file.read(size)
                elif element == _FILE_DATA:
                    found.attachments[fields[_FILE_NAME]] = file.read(size)
                elif element in (_TICK, _CLUSTER_TIME, _FILE_NAME):
                    fields[element] = file.read(size)
        found.cut = not position == end == segment_end
    return found
