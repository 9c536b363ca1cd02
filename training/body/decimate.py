"""Thin a mirror-symmetric mesh by collapsing edges, keeping it closed and symmetric (Garland and Heckbert 1997)."""

import heapq

import numpy as np

EDGE_COST = 0.02
"""Squared length counts this much beside squared distance from the old surface, which keeps triangles even."""


class _HalfMesh:
    """The left half. A vertex on the midline may only slide along it."""

    def __init__(self, vertices, faces, on_midline):
        self.vertices, self.on_midline = vertices, on_midline
        self.faces = dict(enumerate(faces.tolist()))
        self.around = [set() for _ in vertices]
        for index, face in self.faces.items():
            for vertex in face:
                self.around[vertex].add(index)
        normals = _unit_normals(vertices[faces])
        planes = np.c_[normals, -(normals * vertices[faces[:, 0]]).sum(1)]
        self.quadrics = np.zeros((len(vertices), 4, 4))
        np.add.at(self.quadrics, faces, (planes[:, :, None] * planes[:, None])[:, None])

    def neighbours(self, vertex):
        return {other for face in self.around[vertex] for other in self.faces[face]} - {vertex}

    def cost(self, gone, kept):
        point = np.append(self.vertices[kept], 1)
        edge = self.vertices[gone] - self.vertices[kept]
        return float(point @ self.quadrics[gone] @ point / 6 + EDGE_COST * edge @ edge)

    def may_collapse(self, gone, kept):
        shared = self.around[gone] & self.around[kept]
        if not shared or len(self.neighbours(gone) & self.neighbours(kept)) != len(shared):
            return False
        if self.on_midline[gone] and len(shared) != 1:
            return False
        gained = list(self.neighbours(gone) - self.neighbours(kept) - {kept})
        if self.on_midline[kept] and self.on_midline[gained].sum() > self.on_midline[gone]:
            return False
        before = np.array([self.faces[face] for face in self.around[gone] - shared], int).reshape(-1, 3)
        after = np.where(before == gone, kept, before)
        turned = (_unit_normals(self.vertices[before]) * _unit_normals(self.vertices[after])).sum(1)
        tiny = np.ptp(self.vertices[[gone, kept]], axis=0).max() < 0.0015
        return not self.on_midline[after].all(1).any() and (tiny or (turned > 0.3).all())

    def collapse(self, gone, kept):
        for face in self.around[gone] & self.around[kept]:
            for vertex in self.faces.pop(face):
                self.around[vertex].discard(face)
        for face in self.around[gone]:
            self.faces[face] = [kept if vertex == gone else vertex for vertex in self.faces[face]]
        self.around[kept] |= self.around[gone]
        self.around[gone] = set()
        self.quadrics[kept] += self.quadrics[gone]


def _unit_normals(triangles):
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-15)


def decimate(vertices, left_faces, mirror, removable, count):
    """Return the left half's faces, over the old vertex numbers, once the whole mesh is down to ``count`` vertices."""
    mesh = _HalfMesh(vertices, left_faces, mirror == np.arange(len(mirror)))
    queue = [(mesh.cost(v, o), v, o) for v in np.flatnonzero(removable).tolist() for o in mesh.neighbours(v)]
    heapq.heapify(queue)
    remaining = len(vertices)
    while remaining > count:
        cost, gone, kept = heapq.heappop(queue)
        if not mesh.around[gone] or not mesh.around[kept] or cost != mesh.cost(gone, kept):
            continue
        if mesh.may_collapse(gone, kept):
            mesh.collapse(gone, kept)
            remaining -= 1 if mesh.on_midline[gone] else 2
            for other in mesh.neighbours(kept):
                for pair in ((kept, other), (other, kept)):
                    if removable[pair[0]]:
                        heapq.heappush(queue, (mesh.cost(*pair), *pair))
    return np.array(list(mesh.faces.values()))
