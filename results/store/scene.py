"""A scene in a file: a designer's mesh, or the scene.npz that lies in a result's folder."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.files import require_file, written_whole
from ...core.language import _
from ...core.things import LARGEST_M, MESH, Surface, Thing, Things
from ...core.units import LENGTHS_M
from ...core.versions import require_version

FORMAT_VERSION = 2
"""Version 1 has no conveyors, stands, chairs, masses or shelves with given boards."""
SCENE_FILE = "scene.npz"
MESH_SUFFIXES = (".glb", ".gltf", ".obj", ".stl")
MOST_TRIANGLES, MOST_BYTES = 500_000, 100_000_000
_SMALLEST_M = 0.02


def read_scene(path: Path | str, unit: str | None = None, up: str | None = None) -> Things:
    """Read a mesh as one thing, which stands 3 m before the camera; or a result's scene.

    The mesh keeps its own heights, so its zero is the floor.
    glTF is in metres. OBJ and STL state no ``unit``, so it must be given. ``up`` is ``y``, or for STL ``z``.
    """
    from ...avatar.files import read_mesh

    path = Path(path) / SCENE_FILE if Path(path).is_dir() else Path(path)
    require_file(path)
    if (suffix := path.suffix.lower()) == ".npz":
        return _stored(path)
    if suffix not in MESH_SUFFIXES:
        raise InputError(_("{path} is not a scene. Give a {known} file.", path=path, known=", ".join(MESH_SUFFIXES)))
    unit, up = unit or "m" * suffix.startswith(".gl"), up or ("z" if suffix == ".stl" else "y")
    if unit not in LENGTHS_M or up not in ("y", "z"):
        raise InputError(
            _("Give the unit of {path} (--scene-unit): m, cm, mm or in. Its upward axis is y or z.", path=path)
        )
    mesh = read_mesh(path, MOST_BYTES, textures=False)
    if not 0 < len(mesh.faces) <= MOST_TRIANGLES:
        problem = _("{path} has {count:,} triangles. A scene must have from 1 to {most:,}.")
        raise InputError(problem(path=path, count=len(mesh.faces), most=MOST_TRIANGLES))
    vertices_m = LENGTHS_M[unit] * (mesh.vertices if up == "y" else mesh.vertices[:, [0, 2, 1]] * (1, 1, -1))
    low_m, high_m = vertices_m.min(0), vertices_m.max(0)
    if not _SMALLEST_M <= (size_m := (high_m - low_m).max()) <= LARGEST_M:
        raise InputError(
            _("In {unit}, {path} is {size:,.3f} m across. Check its unit.", unit=unit, path=path, size=size_m)
        )
    vertices_m -= (low_m + high_m) * (0.5, 0, 0.5)
    return (Thing(MESH, name=path.stem, mesh=Surface(vertices_m.astype(np.float32), mesh.faces.astype(np.int32))),)


def stored_scene(folder: Path) -> Things | None:
    """Return None if a result has never had one."""
    return _stored(folder / SCENE_FILE) if (folder / SCENE_FILE).exists() else None


def thing_values(thing: Thing) -> dict[str, Any]:
    """Return a thing for JSON, without its mesh."""
    return {name: value for name, value in vars(thing).items() if name != "mesh" and value is not None}


def frozen(values: dict[str, Any]) -> dict[str, Any]:
    """Return values that were read from JSON with tuples for their lists."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def store_scene(things: Things, folder: Path) -> None:
    """Write a result's scene, whole or not at all."""
    if not things and not (folder / SCENE_FILE).exists():
        return
    listed = [*map(thing_values, things)]
    arrays: dict[str, Any] = {"format_version": FORMAT_VERSION, "things": json.dumps(listed, default=float)}
    for at, thing in enumerate(things):
        arrays |= {f"{name}_{at}": values for name, values in vars(thing.mesh).items()} if thing.mesh else {}
    with written_whole(folder / SCENE_FILE, overwrite=True) as scratch:
        np.savez(scratch, **arrays)


def _stored(path: Path) -> Things:
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
        require_version(path, int(arrays["format_version"]), FORMAT_VERSION)
        things = [
            Thing(
                **frozen(each),
                mesh=Surface(arrays[f"vertices_m_{at}"], arrays[f"faces_{at}"]) if each["kind"] == MESH else None,
            )
            for at, each in enumerate(json.loads(str(arrays["things"])))
        ]
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(_("{path} is damaged ({error}).", path=path, error=error)) from error
    return tuple(things)
