"""A depth rasteriser for triangle meshes that needs no OpenGL."""

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.camera import Intrinsics
from ..core.jit import kernel

NEAR_M = 0.05
"""Triangles that come nearer than this are left out, not clipped: ours are centimetres wide."""


def rasterize(
    vertices_m: Floats, faces: Ints, intrinsics: Intrinsics, depth_m: Floats, face_ids: Ints, first_id: int = 0
) -> None:
    """Draw a camera-frame mesh into (rows, columns) float32 ``depth_m`` and int32 ``face_ids``, where it is nearer.

    Start them at infinity and -1. A pixel gets ``first_id`` plus its triangle's index.
    """
    lens = (float(intrinsics.fx), float(intrinsics.fy), float(intrinsics.cx), float(intrinsics.cy))
    vertices_m, faces = np.ascontiguousarray(vertices_m, np.float32), np.ascontiguousarray(faces, np.int32)
    _draw(vertices_m, faces, lens, depth_m, face_ids, first_id)


@kernel
def _draw(
    vertices_m: Floats, faces: Ints, lens: tuple[float, ...], depth_m: Floats, face_ids: Ints, first_id: int
) -> None:
    rows, columns = depth_m.shape
    screen = np.empty((len(vertices_m), 3))
    for index in range(len(vertices_m)):
        inverse = 1 / vertices_m[index, 2] if vertices_m[index, 2] > NEAR_M else np.nan
        screen[index, 0] = lens[0] * vertices_m[index, 0] * inverse + lens[2]
        screen[index, 1] = lens[1] * vertices_m[index, 1] * inverse + lens[3]
        screen[index, 2] = inverse
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, bx, cx = screen[a, 0], screen[b, 0], screen[c, 0]
        left, right = max(np.ceil(min(ax, bx, cx)), 0.0), min(np.floor(max(ax, bx, cx)), columns - 1.0)
        if not left <= right:
            continue
        ay, by, cy = screen[a, 1], screen[b, 1], screen[c, 1]
        top, bottom = max(np.ceil(min(ay, by, cy)), 0.0), min(np.floor(max(ay, by, cy)), rows - 1.0)
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if not (top <= bottom and abs(area) > 1e-12):
            continue
        for row in range(int(top), int(bottom) + 1):
            for column in range(int(left), int(right) + 1):
                u = ((bx - column) * (cy - row) - (by - row) * (cx - column)) / area
                v = ((cx - column) * (ay - row) - (cy - row) * (ax - column)) / area
                if u >= -1e-9 and v >= -1e-9 and u + v <= 1 + 1e-9:
                    z = 1 / (u * screen[a, 2] + v * screen[b, 2] + (1 - u - v) * screen[c, 2])
                    if z < depth_m[row, column]:
                        depth_m[row, column], face_ids[row, column] = z, first_id + face
