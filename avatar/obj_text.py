"""Spelling an OBJ file the one way that trimesh reads right.

Without a word, trimesh would skip an indented vertex, count a relative index from the end of the whole file, and fill
the notch of a concave face.
"""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from charset_normalizer import from_path
from mapbox_earcut import triangulate_float64
from numpy.typing import NDArray

from ..core.arrays import Bools, Floats
from ..core.language import _

_ELEMENTS = ("v", "vt", "vn")
"""What the three indices of a face's corner count."""
_RELATIVE = re.compile(r"\nf [^\n-]*-")
_POLYGON = re.compile(r"\nf(?: +[^\s#]+){4}")


def obj_text(path: Path) -> str:
    """Return a file's text with plain line ends, spaces and decimal points, and each statement on one line."""
    text = "\n" + str(from_path(path, threshold=1.0).best() or "")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\t", " ").replace("\\\n", " ")
    text = re.sub(r"\n +", "\n", text)
    has_decimal_commas = re.search(r"\nv [^\n#]*\d,\d", text[: 2**20])
    return re.sub(r"(?<=\d),(?=\d)", ".", text) if has_decimal_commas else text


def with_plain_faces(text: str) -> str:
    """Return that text with absolute indices, and with each concave face cut into triangles."""
    relative, polygons = _RELATIVE.search(text), _POLYGON.search(text)
    if not (relative or polygons):
        return text
    lines = text.split("\n")
    if relative:
        _make_absolute(lines)
    if polygons:
        _cut_concave(lines)
    return "\n".join(lines)


def _corners(line: str) -> list[str]:
    return line.partition("#")[0].split()[1:]


def _make_absolute(lines: list[str]) -> None:
    counts = dict.fromkeys(_ELEMENTS, 0)

    def absolute(index: str, element: str) -> str:
        if not index.startswith("-"):
            return index
        if -int(index) > counts[element]:
            raise ValueError(_("a face has a corner that is not there"))
        return str(counts[element] + 1 + int(index))

    for at, line in enumerate(lines):
        if (keyword := line.partition(" ")[0]) in counts:
            counts[keyword] += 1
        elif keyword == "f" and "-" in line:
            lines[at] = "f " + " ".join("/".join(map(absolute, each.split("/"), _ELEMENTS)) for each in _corners(line))


def _cut_concave(lines: list[str]) -> None:
    vertices = np.loadtxt((line for line in lines if line.startswith("v ")), usecols=(1, 2, 3), ndmin=2)
    rows: dict[int, list[int]] = defaultdict(list)
    indices: dict[int, list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if line.startswith("f ") and (count := len(corners := _corners(line))) > 3:
            rows[count].append(at)
            indices[count] += [int(each.partition("/")[0]) - 1 for each in corners]
    for count, listed in rows.items():
        outlines = vertices[np.reshape(indices[count], (-1, count))]
        spokes = outlines - outlines[:, :1]
        fan = np.cross(spokes[:, 1:-1], spokes[:, 2:])
        for face in np.flatnonzero(_folds_back(fan)).tolist():
            corners, flat = _corners(lines[listed[face]]), _flattened(spokes[face], fan[face].sum(0))
            triangles = triangulate_float64(flat, np.array([count], np.uint32)).reshape(-1, 3).tolist()
            lines[listed[face]] = "\n".join("f " + " ".join(corners[at] for at in each) for each in triangles)


def _folds_back(fan: Floats) -> Bools:
    """Return which faces a fan of triangles from the first corner does not fill rightly, given those' normals."""
    return np.asarray((np.einsum("ftx,fx->ft", fan, fan.sum(1)) < 0).any(1))


def _flattened(outline: Floats, normal: Floats) -> NDArray[np.float64]:
    """Return an outline in two dimensions, where it runs anticlockwise as earcut's triangles do."""
    axis = int(np.abs(normal).argmax())
    across = [(axis + 1) % 3, (axis + 2) % 3]
    return np.ascontiguousarray(outline[:, across if normal[axis] > 0 else across[::-1]], np.float64)
