"""Writing one body for other programs, or for ``--body``."""

from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.files import written_whole
from ..core.formats.gltf import Gltf, mesh_gltf, strongest_weights
from ..core.joints import JOINT_NAMES, PARENTS
from ..core.language import _
from .files.models import save_body
from .model import ShapedBody, personal_model

SUFFIXES = (".npz", ".obj", ".glb")
_GREY = np.array([0.77, 0.78, 0.81])


def skinned_gltf(body: ShapedBody, colour: Floats = _GREY) -> tuple[Gltf, list[int]]:
    """Return the body at rest on its skeleton, and the nodes of its 24 joints."""
    gltf = mesh_gltf(body.vertices_m, body.model.faces, np.broadcast_to(colour, body.vertices_m.shape))
    nodes = gltf.add_skeleton(JOINT_NAMES, PARENTS, body.joints_m)
    gltf.set_weights(gltf.tree["meshes"][0]["primitives"][0], *strongest_weights(body.model.weights))
    return gltf, nodes


def write_body(body: ShapedBody, path: Path | str, *, overwrite: bool = False) -> None:
    """Write a personal model (.npz), a plain mesh (.obj) or a skinned one (.glb): in a T-pose, in metres, +Y up."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(_("{path} must end in one of: {names}.", path=path, names=", ".join(SUFFIXES)))
    if suffix == ".npz":
        save_body(personal_model(body), path, overwrite=overwrite)
        return
    with written_whole(path, overwrite=overwrite) as scratch:
        if suffix == ".glb":
            skinned_gltf(body)[0].save(scratch)
        else:
            with scratch.open("w") as file:
                np.savetxt(file, body.vertices_m, "v %.5f %.5f %.5f", header="metres, +Y up")
                np.savetxt(file, body.model.faces + 1, "f %d %d %d")
