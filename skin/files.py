"""Reading characters and scans: glTF, OBJ and PLY."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.gltf import Gltf, mesh_gltf, parse_gltf, read_gltf, reading_gltf
from .character import Character, character_of, shown_primitives

MAX_VERTICES = 2_000_000
MAX_JOINTS = 1024
MAX_BYTES = 2**30


def read_character(path: Path) -> Character:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    if suffix not in (".glb", ".gltf", ".obj", ".ply"):
        raise InputError(f"{path} is not a .glb, .gltf, .obj or .ply file. Export it as one of those.")
    size = path.stat().st_size
    if not size:
        raise InputError(f"{path} is empty.")
    _require_at_most(path, size, MAX_BYTES, "bytes")
    gltf = read_gltf(path) if suffix in (".glb", ".gltf") else _converted(path)
    with reading_gltf(path):
        positions = [primitive["attributes"]["POSITION"] for _, primitive in shown_primitives(gltf)]
        _require_vertices(path, sum(gltf.tree["accessors"][index]["count"] for index in positions))
        joints = {node for skin in gltf.tree.get("skins", []) for node in skin["joints"]}
        _require_at_most(path, len(joints), MAX_JOINTS, "joints")
        character = character_of(gltf)
    if broken := np.count_nonzero(~np.isfinite(character.vertices).all(axis=1)):
        raise InputError(f"{path} has {broken:,} vertices with no finite position. Remove them and export it again.")
    if not np.ptp(character.vertices[character.skin_only()[0]], axis=0).any():
        raise InputError(f"{path} has no surface to skin: all its vertices lie at one point.")
    return character


def _require_at_most(path: Path, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{path} has {count:,} {things}, and the limit is {limit:,}. Simplify it first.")


def _require_vertices(path: Path, count: int) -> None:
    if not count:
        raise InputError(f"{path} is an empty mesh: it has no vertices.")
    _require_at_most(path, count, MAX_VERTICES, "vertices")


def _declared_vertices(path: Path) -> int:
    """Count without parsing, so that a file past the limit is refused at once."""
    with path.open("rb") as file:
        if path.suffix.lower() == ".obj":
            return sum(line.lstrip()[:2] in (b"v ", b"v\t") for line in file)
        declared = re.search(rb"element\s+vertex\s+(\d+)", file.read(2**16))
    if not declared:
        raise InputError(f"{path} is not a PLY file: its header lists no vertices.")
    return int(declared[1])


def _converted(path: Path) -> Gltf:
    import trimesh  # Slow to import, and glTF does not need it.

    _require_vertices(path, declared := _declared_vertices(path))
    try:
        scene: Any = trimesh.load_scene(path, process=False)
        geometries = list(scene.geometry.values())
        if len(geometries) > 1 or geometries[0].visual.kind == "texture":
            return _dulled(parse_gltf(scene.export(file_type="glb", include_normals=True), path))
        (geometry,) = geometries
        vertices, faces = np.asarray(geometry.vertices), getattr(geometry, "faces", None)
        if path.suffix.lower() == ".ply" and len(vertices) < declared:
            raise ValueError(f"{len(vertices):,} of {declared:,} vertices are there")
        colours = np.asarray(geometry.visual.vertex_colors) if geometry.visual.kind else np.empty((0, 4))
        # A depth camera's cloud keeps a NaN for each pixel that saw nothing.
        kept = np.isfinite(vertices).all(axis=1) | (faces is not None)
        return mesh_gltf(vertices[kept], faces, colours[kept, :3] if len(colours) else None)
    except (ValueError, LookupError, TypeError) as error:
        kind = path.suffix[1:].upper()
        raise InputError(f"{path} is cut short or is not a valid {kind} file ({error}). Export it again.") from error


def _dulled(gltf: Gltf) -> Gltf:
    """OBJ and PLY know no metal, but a glTF material is metal unless it says otherwise."""
    for material in gltf.tree.get("materials", []):
        material.setdefault("pbrMetallicRoughness", {}).setdefault("metallicFactor", 0.0)
    return gltf
