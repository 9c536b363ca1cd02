"""Draw a character in a squat and an overhead reach, and measure how far neighbouring vertices part.

    python -m benchmarks.skinning.pictures docs/images/skinning.png RIGS_FOLDER/quaternius/modular_men__Worker.glb

The columns: its author's weights, ours on its skeleton, ours on a fitted skeleton, and a point cloud.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import trimesh
from scipy.spatial import KDTree

from ergodepth.avatar.character import character_of
from ergodepth.avatar.colours import vertex_colours
from ergodepth.avatar.driving import avatar_of
from ergodepth.avatar.files import read_character
from ergodepth.avatar.rigging import with_new_weights, with_our_skeleton
from ergodepth.avatar.skeleton import transformed
from ergodepth.body.aiming import unit
from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.raster import rasterize
from ergodepth.core.formats.gltf import mesh_gltf
from ergodepth.core.joints import MIRRORED
from ergodepth.core.joints import Joint as J
from ergodepth.render.viewpoint import lens, named_viewpoint

SIZE, SUPERSAMPLE, CLOUD_POINTS = (290, 380), 2, 40_000
SQUAT_DEG = {J.PELVIS: (22, 0, 0), J.SPINE1: (10, 0, 0), J.SPINE2: (6, 0, 0), J.NECK: (-20, 0, 0)}
SQUAT_DEG |= {J.LEFT_HIP: (-108, 12, 12), J.LEFT_KNEE: (116, 0, 0), J.LEFT_ANKLE: (-30, 0, 0)}
SQUAT_DEG |= {J.LEFT_SHOULDER: (0, -65, -10), J.LEFT_ELBOW: (0, -40, 0)}
REACH_DEG = {J.SPINE2: (-6, 0, 0), J.NECK: (-15, 0, 0), J.LEFT_COLLAR: (0, 0, 18)}
REACH_DEG |= {J.LEFT_SHOULDER: (0, -20, 52), J.LEFT_ELBOW: (0, -20, 0)}


def standing(body, left_deg):
    """Return a symmetric pose, and the pelvis that puts its feet on the floor."""
    rotvecs = np.zeros((24, 3))
    for joint, turn in left_deg.items():
        rotvecs[joint] = np.radians(turn)
        rotvecs[MIRRORED[joint]] = rotvecs[joint] * (1, -1, -1)
    ankle_m = forward_kinematics(rotvecs, body.joints_m, np.zeros(3))[1][J.LEFT_ANKLE]
    return rotvecs, np.array([0, body.joints_m[J.LEFT_ANKLE, 1] - ankle_m[1], 0])


def cloud_of(character):
    """Sample the surface in its own colours, with 2 mm of noise for a person's height, as a scanner would."""
    mesh = trimesh.Trimesh(character.vertices, character.faces, process=False)
    points, faces = trimesh.sample.sample_surface(mesh, CLOUD_POINTS, seed=0)
    points += np.random.default_rng(0).normal(0, 0.0011 * mesh.extents.max(), points.shape)
    return character_of(mesh_gltf(points, None, vertex_colours(character)[character.faces[faces, 0]]))


def drawn(avatar, world_m, facing):
    centre_m = (world_m.min(axis=0) + world_m.max(axis=0)) / 2
    view = named_viewpoint("oblique", facing, centre_m, 1.0 + 1.4 * np.ptp(world_m[:, 1]))
    points_m, camera = transformed(view.camera_from_world, world_m), lens(*(SUPERSAMPLE * side for side in SIZE))
    picture, colours = np.full((camera.rows, camera.columns, 3), 255, np.uint8), 0.12 + 0.88 * avatar.colours
    if len(avatar.faces):
        faces = np.full(picture.shape[:2], -1, np.int32)
        rasterize(points_m.astype(np.float32), avatar.faces, camera, np.full(faces.shape, np.inf, np.float32), faces)
        a, b, c = points_m[avatar.faces.T]
        light = 0.5 + 0.6 * np.abs(unit(np.cross(b - a, c - a)) @ (0.35, 0.5, 0.79))
        picture[faces >= 0] = (255 * (colours[avatar.faces[:, 0]] * light[:, None]).clip(0, 1))[faces[faces >= 0]]
    else:
        pixels, light = camera.project(points_m).astype(int), 0.85 - 0.4 * (points_m[:, 2] - points_m[:, 2].mean())
        for point in np.argsort(-points_m[:, 2]):
            cv2.circle(picture, pixels[point].tolist(), 2, (255 * colours[point] * light[point]).tolist(), -1)
    return cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA)


def gaps_mm(avatar, world_m):
    """Return how much further apart each vertex has moved from its neighbours within 1 cm, on any piece."""
    rest_m, rows = np.unique(avatar.rest_m.round(5), axis=0, return_index=True)
    first, second = KDTree(rest_m).query_pairs(0.01, output_type="ndarray").T
    before, after = (np.linalg.norm(points[first] - points[second], axis=1) for points in (rest_m, world_m[rows]))
    return 1000 * (after - before)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path)
    parser.add_argument("character", type=Path)
    options = parser.parse_args()
    body = default_body("male").shaped()
    makers = {
        "author's weights": lambda character: with_new_weights(character, only_missing=True),
        "our weights": with_new_weights,
        "our skeleton and weights": with_our_skeleton,
        "point cloud": lambda character: with_our_skeleton(cloud_of(character)),
    }
    columns = []
    for title, make in makers.items():
        avatar = avatar_of(make(read_character(options.character)), body)
        posed = [avatar.posed(*standing(body, pose)) for pose in (SQUAT_DEG, REACH_DEG)]
        gaps = np.concatenate([gaps_mm(avatar, world_m) for world_m in posed])
        print(f"{title:26}neighbours part by {np.quantile(gaps, 0.999):4.1f} mm (99.9%), {gaps.max():4.1f} mm at most")
        columns.append(np.vstack([drawn(avatar, *shot) for shot in zip(posed, (0.15, -0.4), strict=True)]))
        cv2.putText(columns[-1], title, (30, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (40, 40, 40), 1, cv2.LINE_AA)
    cv2.imwrite(str(options.out), np.hstack(columns)[..., ::-1], [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main()
