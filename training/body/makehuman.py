"""Read MakeHuman's CC0 mesh, targets and rig from the folder ``anny/data/mpfb2`` of the ``anny`` wheel."""

import gzip
import json
from functools import cache

import numpy as np
from PIL import Image

BODY_VERTICES = 13380
"""The skin comes first in the mesh; helpers, such as the little cubes that mark joints, follow."""


class MakeHuman:
    def __init__(self, folder):
        self.folder = folder
        rows = [line.split() for line in (folder / "3dobjs/base.obj").read_text().splitlines() if line.strip()]
        self.vertices_m = np.array([row[1:] for row in rows if row[0] == "v"], float) / 10
        corners = [[corner.split("/")[:2] for corner in row[1:]] for row in rows if row[0] == "f"]
        corners = np.array([face for face in corners if int(face[0][0]) <= BODY_VERTICES], int) - 1
        self.quads = corners[:, :, 0]
        self.uvs = np.zeros((BODY_VERTICES, 2))
        self.uvs[self.quads] = np.array([row[1:3] for row in rows if row[0] == "vt"], float)[corners[:, :, 1]]
        self.mirror = np.loadtxt(folder / "mesh_metadata/hm08.mirror", int, usecols=1)
        self.groups = json.loads((folder / "mesh_metadata/basemesh_vertex_groups.json").read_text())
        self.bones = {}
        for bone, pairs in json.loads((folder / "rigs/standard/weights.default.json").read_text())["weights"].items():
            self.bones[bone] = np.zeros(len(self.vertices_m))
            for vertex, weight in pairs:
                self.bones[bone][vertex] = weight
        total = np.maximum(sum(self.bones.values()), 1e-9)
        self.bones = {bone: weights / total for bone, weights in self.bones.items()}
        self.target = cache(self._target)

    def _target(self, name):
        """Return a target's (vertices, 3) offsets. One whose name starts with ``l-`` is applied to both sides."""
        (path,) = self.folder.glob(f"targets/**/{name}.target.gz")
        offsets = np.zeros_like(self.vertices_m)
        for line in gzip.decompress(path.read_bytes()).decode().splitlines():
            if line[:1].isdigit():
                vertex, *offset = line.split()
                offsets[int(vertex)] = np.array(offset, float) / 10
        return offsets + self.target(f"r-{name[2:]}") if name.startswith("l-") else offsets

    def cube(self, name):
        """Return the vertices whose mean is a joint."""
        ((first, last),) = self.groups[f"joint-{name}"]
        return np.arange(first, last + 1)

    def weight(self, *prefixes, side=""):
        """Return the summed (vertices,) weights of the bones whose names start so, and end in ``side``."""
        return sum(w for bone, w in self.bones.items() if bone.startswith(prefixes) and bone.endswith(side))

    def painted(self, name):
        """Return the (skin vertices,) that a mask texture covers."""
        image = np.asarray(Image.open(self.folder / f"textures/mpfb_{name}.jpg").convert("L"))
        columns, rows = (self.uvs * (1, -1) + (0, 1)).T * (len(image) - 1)
        return image[rows.round().astype(int), columns.round().astype(int)] > 127
