"""Writing one body for other programs, or for ``--body``."""

from pathlib import Path

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.files import written_whole
from ..core.formats.gltf import Gltf, mesh_gltf, strongest_weights
from ..core.joints import JOINT_NAMES, PARENTS
from ..core.language import _
from .files.models import save_body
from .model import ShapedBody, personal_model

SUFFIXES = (".npz", ".obj", ".glb")
_GREY = np.array([0.77, 0.78, 0.81])


def add_body_skeleton(gltf: Gltf, body: ShapedBody, bones: Ints, weights: Floats) -> list[int]:
    """Bind a document's one mesh to the body's joints, by (vertices, 4) bones and weights. Return their 24 nodes."""
    nodes = gltf.add_skeleton(JOINT_NAMES, PARENTS, body.joints_m)
    gltf.set_weights(gltf.tree["meshes"][0]["primitives"][0], bones, weights)
    return nodes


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
            gltf = mesh_gltf(body.vertices_m, body.model.faces, np.broadcast_to(_GREY, body.vertices_m.shape))
            add_body_skeleton(gltf, body, *strongest_weights(body.model.weights))
            gltf.save(scratch)
        else:
            with scratch.open("w") as file:
                np.savetxt(file, body.vertices_m, "v %.5f %.5f %.5f", header="metres, +Y up")
                np.savetxt(file, body.model.faces + 1, "f %d %d %d")
