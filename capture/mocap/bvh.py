"""Biovision hierarchy (BVH) files: a skeleton, and a row of its channels for each frame.

The readers on PyPI make an object for each joint of each frame, which is too slow and too large for an hour.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.formats.table_files import opened_text
from ...core.language import _
from .point_file import BLOCK_ROWS, PointFile, Points

_CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation")}
_HEADER_WITHIN_LINES = 20_000


@dataclass
class _Node:
    name: str
    parent: int
    """-1 for a root."""
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    channels: dict[int, str] = field(default_factory=dict)
    """By their columns, in order."""


class BvhFile(PointFile):
    """Its points are the joints. The end site of a joint is named after it, as in ``Head_End``."""

    is_rig = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._nodes, self._open, self._width, self._stated = list[_Node](), list[int](), 0, 0
        with opened_text(path) as file:
            for line, text in enumerate(islice(file, _HEADER_WITHIN_LINES), 1):
                words = text.replace(":", ": ", text.lstrip().lower().startswith("frame")).split()
                try:
                    if [word.lower() for word in words[:2]] == ["frame", "time:"] and self._nodes:
                        self._period_s, self._header_lines = _number(words[2]), line
                        break
                    self._take(words)
                except (ValueError, IndexError):
                    raise self.error(line, _("{text!r} cannot be read as BVH", text=text.strip()[:60])) from None
            else:
                raise InputError(_("{path} is not a BVH file: it has no skeleton, or no Frame Time.", path=path))
        if not self._period_s > 0:
            raise self.error(line, _("the frame time must be above 0"))
        self.names = tuple(node.name for node in self._nodes)
        self.require_size(frames=self._stated, points=len(self.names))

    def _take(self, words: list[str]) -> None:
        """Take in one line of the header."""
        key, parent = words[0].lower() if words else "", self._open[-1] if self._open else -1
        if key in ("root", "joint", "end"):
            name = f"{self._nodes[parent].name}_End" if key == "end" else " ".join(words[1:]).rstrip("{ ")
            self._open.append(len(self._nodes))
            self._nodes.append(_Node(name, parent))
        elif key == "offset":
            x, y, z = map(_number, words[1:4])
            self._nodes[parent].offset = x, y, z
        elif key == "channels":
            channels = [word.lower() for word in words[2:]]
            if len(channels) != int(words[1]) or not _CHANNELS.issuperset(channels):
                raise ValueError(channels)
            self._nodes[parent].channels = dict(enumerate(channels, self._width))
            self._width += len(channels)
        elif key == "frames:":
            self._stated = int(words[1])
        for _brace in range(words.count("}")):
            self._open.pop()

    def read(self, wanted: Sequence[int], turned: int | None = None) -> Points:
        positions, rotmats, frames = [], [], 0
        for values in self._blocks():
            self.require_size(frames=(frames := frames + len(values)))
            placed = self._placed(values, wanted if turned is None else [*wanted, turned])
            positions.append(np.stack([placed[node][0] for node in wanted], 1).clip(-1e30, 1e30).astype(np.float32))
            rotmats += [] if turned is None else [placed[turned][1].astype(np.float32)]
        notes = self.count_notes(frames, self._stated)
        # A frame time such as 0.008333 stands for a whole number of frames a second.
        rate_hz = 1 / self._period_s
        rate_hz = round(rate_hz) if abs(round(rate_hz) / rate_hz - 1) < 2e-4 else rate_hz
        turns = np.concatenate(rotmats) if rotmats else None
        return Points(np.arange(frames) / rate_hz, np.concatenate(positions), turns, notes)

    def _blocks(self) -> Iterator[Floats]:
        with opened_text(self.path) as file:
            rows = ((line, text) for line, text in enumerate(file, 1) if line > self._header_lines and text.strip())
            while block := list(islice(rows, BLOCK_ROWS)):
                if not block[-1][1].endswith("\n") and len(block[-1][1].split()) < self._width:
                    block.pop()  # The file was cut in this row.
                if block:
                    yield self._numbers(block)

    def _numbers(self, rows: list[tuple[int, str]]) -> Floats:
        values = np.empty((len(rows), self._width))
        for at, (line, text) in enumerate(rows):
            if len(words := text.replace(",", ".").split()) != self._width:
                problem = _("the row has {count} numbers, and the skeleton has {width} channels")
                raise self.error(line, problem(count=len(words), width=self._width))
            try:
                values[at] = words
            except ValueError:
                raise self.error(line, _("{text!r} cannot be read as BVH", text=text.strip()[:60])) from None
        return np.where(np.abs(values) < 1e30, values, np.nan)

    def _placed(self, values: Floats, wanted: Sequence[int]) -> dict[int, tuple[Floats, Floats]]:
        """Return the (frames, 3) position and (frames, 3, 3) orientation of some nodes and of their ancestors."""
        needed = set[int]()
        for index in wanted:
            while index >= 0 and index not in needed:
                needed.add(index)
                index = self._nodes[index].parent
        placed = dict[int, tuple[Floats, Floats]]()
        placed[-1] = np.zeros((len(values), 3)), np.broadcast_to(np.eye(3), (len(values), 3, 3))
        for index in sorted(needed):
            node = self._nodes[index]
            origin, above = placed[node.parent]
            offset, rotmats = np.tile(node.offset, (len(values), 1)), above
            for column, channel in node.channels.items():
                if channel.endswith("position"):
                    offset[:, "xyz".index(channel[0])] = values[:, column]
                else:
                    rotmats = _turned(rotmats, "xyz".index(channel[0]), np.radians(values[:, column, None]))
            placed[index] = origin + np.einsum("fij,fj->fi", above, offset), rotmats
        return placed


def _turned(rotmats: Floats, axis: int, angles: Floats) -> Floats:
    """Return (frames, 3, 3) orientations after turning by (frames, 1) angles about one of their own axes."""
    first, second, cosine, sine = (axis + 1) % 3, (axis + 2) % 3, np.cos(angles), np.sin(angles)
    turned = np.array(rotmats)
    turned[..., first] = cosine * rotmats[..., first] + sine * rotmats[..., second]
    turned[..., second] = cosine * rotmats[..., second] - sine * rotmats[..., first]
    return turned


def _number(word: str) -> float:
    if not abs(value := float(word.replace(",", "."))) < 1e30:
        raise ValueError(word)
    return value
