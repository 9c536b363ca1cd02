"""Reading characters and scans: glTF, OBJ and PLY."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.formats.gltf import Gltf, mesh_gltf, parse_gltf, read_gltf, reading_gltf, require_at_most
from ..core.language import _
from ..core.reasons import reason_of
from .character import Character, character_of, shown_primitives

MAX_VERTICES = 2_000_000
MAX_JOINTS = 1024
MAX_BYTES = 2**30
_STL_HEADER, _STL_TRIANGLE = 84, 50


def read_character(path: Path) -> Character:
    """Read a .glb, .gltf, .obj or .ply mesh or point cloud, in the file's own unit and axes."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(_("{path} is not a file.", path=path))
    if suffix not in (".glb", ".gltf", ".obj", ".ply"):
        raise InputError(_("{path} is not a .glb, .gltf, .obj or .ply file. Export it as one of those.", path=path))
    character = read_mesh(path, MAX_BYTES)
    if not np.ptp(character.vertices[character.skin_only()[0]], axis=0).any():
        raise InputError(_("{path} has no surface to skin: all its vertices lie at one point.", path=path))
    return character


def read_mesh(path: Path, most_bytes: int, *, textures: bool = True) -> Character:
    """Read any geometry from such a file, or from an .stl. The files that a .gltf names count towards its size."""
    suffix, size = path.suffix.lower(), path.stat().st_size
    if not size:
        raise InputError(_("{path} is empty.", path=path))
    require_at_most(path, size, most_bytes, _("bytes"))
    gltf = read_gltf(path, most_bytes, textures=textures) if suffix in (".glb", ".gltf") else _as_gltf(path, textures)
    with reading_gltf(path):
        positions = [primitive["attributes"]["POSITION"] for _, primitive in shown_primitives(gltf)]
        _require_vertices(path, sum(gltf.tree["accessors"][index]["count"] for index in positions))
        joints = {node for skin in gltf.tree.get("skins", []) for node in skin["joints"]}
        require_at_most(path, len(joints), MAX_JOINTS, _("joints"))
        character = character_of(gltf)
    if broken := np.count_nonzero(~np.isfinite(character.vertices).all(axis=1)):
        raise InputError(
            _(
                "{path} has {broken:,} vertices with no finite position. Remove them and export it again.",
                path=path,
                broken=broken,
            )
        )
    return character


def _require_vertices(path: Path, count: int) -> None:
    if not count:
        raise InputError(_("{path} is an empty mesh: it has no vertices.", path=path))
    require_at_most(path, count, MAX_VERTICES, _("vertices"))


def _require_whole_stl(path: Path) -> None:
    """trimesh would keep the solids before a cut in a text file, and drop the rest without a word."""
    data = path.read_bytes()
    is_binary = len(data) == _STL_HEADER + _STL_TRIANGLE * int.from_bytes(data[80:_STL_HEADER], "little")
    if not (is_binary or re.search(rb"endsolid[^\r\n]*[\s\0\x1a]*\Z", data[-1024:], re.IGNORECASE)):
        raise ValueError(_("its end is missing"))


def _ply_vertices(path: Path) -> int:
    with path.open("rb") as file:
        declared = re.search(rb"element\s+vertex\s+(\d+)", file.read(2**16))
    if not declared:
        raise InputError(_("{path} is not a PLY file: its header lists no vertices.", path=path))
    return int(declared[1])


def _as_gltf(path: Path, textures: bool) -> Gltf:
    import trimesh  # Slow to import, and glTF does not need it.

    from .obj_text import obj_text, with_plain_faces

    kind = path.suffix[1:].lower()
    text = obj_text(path) if kind == "obj" else ""
    # Counted before parsing, so that a file past the limit is refused at once.
    if kind != "stl":
        _require_vertices(path, declared := text.count("\nv ") if kind == "obj" else _ply_vertices(path))
    try:
        if kind == "stl":
            _require_whole_stl(path)
        source: Any = io.StringIO(with_plain_faces(text)) if kind == "obj" else path
        beside = trimesh.resolvers.FilePathResolver(str(path))
        scene: Any = trimesh.load_scene(source, kind, resolver=beside, process=False, skip_materials=not textures)
        if not (geometries := list(scene.geometry.values())):
            raise ValueError(_("no shape can be read from it"))
        if len(geometries) > 1 or geometries[0].visual.kind == "texture":
            return _without_metal(parse_gltf(scene.export(file_type="glb", include_normals=True), path))
        (geometry,) = geometries
        vertices, faces = np.asarray(geometry.vertices), getattr(geometry, "faces", None)
        if kind == "ply" and len(vertices) < declared:
            raise ValueError(_("{count:,} of {declared:,} vertices are there", count=len(vertices), declared=declared))
        colours = np.asarray(geometry.visual.vertex_colors) if geometry.visual.kind else np.empty((0, 4))
        # A depth camera's cloud keeps a NaN for each pixel that saw nothing.
        kept = np.isfinite(vertices).all(axis=1) | (faces is not None)
        _require_vertices(path, int(kept.sum()))
        return mesh_gltf(vertices[kept], faces, colours[kept, :3] if len(colours) else None)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, UnboundLocalError) as error:  # The last: PLY faces with no corners.
        raise InputError(
            _(
                "{path} is cut short or is not a valid {kind} file ({reason}). Export it again.",
                path=path,
                kind=kind.upper(),
                reason=reason_of(error),
            )
        ) from error


def _without_metal(gltf: Gltf) -> Gltf:
    """OBJ and PLY know no metal, but a glTF material is metal unless it says otherwise."""
    for material in gltf.tree.get("materials", []):
        material.setdefault("pbrMetallicRoughness", {}).setdefault("metallicFactor", 0.0)
    return gltf
