"""Draw the landmarks, the shape components, the pose blend shapes and, given a survey, its ten worst fits.

python -m benchmarks.body.pictures --out docs/images [--table sizekorea7.csv]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from ergodepth.body.anthropometry.building import split_survey
from ergodepth.body.anthropometry.size_survey import read_survey
from ergodepth.body.anthropometry.size_survey_fit import fit_survey
from ergodepth.body.anthropometry.tape import Tape
from ergodepth.body.files.models import default_body
from ergodepth.body.items import IS_LENGTH, ITEMS
from ergodepth.body.model import COMPONENTS, SEXES
from ergodepth.body.raster import rasterize
from ergodepth.body.skinning import PoseShapes
from ergodepth.core.camera import Intrinsics
from ergodepth.core.formats.gltf import vertex_normals
from ergodepth.core.joints import MIRRORED, Joint

AWAY_M = 20.0
INKS = {"girth": "#0072b2", "length": "#009e73"}
SEEN_FROM_SIDE = {
    "glabella", "sellion", "menton", "opisthocranion", "throat", "cervicale", "axilla_back", "back_waist", "buttock",
    "gluteal_fold", "calf", "radiale", "wrist_outer",
}  # fmt: skip


def symmetric_pose(**degrees):
    """Turn the named joints, and mirror each that is on the left."""
    rotvecs = np.zeros((len(Joint), 3))
    for name, turn in degrees.items():
        joint = Joint[name.upper()]
        rotvecs[MIRRORED[joint]], rotvecs[joint] = np.radians(turn) * (1, -1, -1), np.radians(turn)
    return rotvecs


STAND = symmetric_pose(left_shoulder=(0, 0, -74))
REACH = symmetric_pose(left_collar=(0, 0, 15), left_shoulder=(0, -10, 70), left_elbow=(0, -10, 0))
SQUAT = symmetric_pose(
    pelvis=(25, 0, 0), spine1=(10, 0, 0), left_hip=(-125, 0, 15), left_knee=(145, 0, 0), left_ankle=(-45, 0, 0),
    left_shoulder=(0, -80, -20), left_elbow=(0, -140, 0),
)  # fmt: skip


class Panel:
    """A body standing on the bottom edge, turned by ``yaw_deg``, drawn at ``scale`` pixels to the metre."""

    def __init__(self, body, pose, yaw_deg, size_m, scale):
        self.skin_m = body.posed(pose, np.zeros(3))
        self._turn = Rotation.from_euler("y", yaw_deg, degrees=True)
        turned = self._turn.apply(self.skin_m)
        self._centre_m = (turned[:, 0].min() + turned[:, 0].max()) / 2, turned[:, 1].min() + size_m[1] / 2 - 0.02, 0
        columns, rows = (round(scale * side_m) for side_m in size_m)
        self._lens = Intrinsics(AWAY_M * scale, AWAY_M * scale, columns / 2, rows / 2, columns, rows)
        self._depth_m, ids = np.full((rows, columns), np.inf, np.float32), np.full((rows, columns), -1, np.int32)
        seen_m, faces = self._seen(self.skin_m).astype(np.float32), body.model.faces
        rasterize(seen_m, faces, self._lens, self._depth_m, ids)
        light = 90 + 145 * (vertex_normals(seen_m, faces) @ (-0.4, -0.45, -0.8)).clip(0)
        covered = np.argwhere(ids >= 0)
        corners = faces[ids[ids >= 0]]
        x, y = np.moveaxis(self._lens.project(seen_m)[corners] - covered[:, None, ::-1], 2, 0)
        shares = abs(np.roll(x, 1, 1) * np.roll(y, 2, 1) - np.roll(x, 2, 1) * np.roll(y, 1, 1)) + 1e-9
        grey = np.full(ids.shape, 255, np.uint8)
        grey[ids >= 0] = (light[corners] * shares).sum(1) / shares.sum(1)
        self.image = Image.fromarray(grey).convert("RGB")

    def _seen(self, points_m):
        return (self._turn.apply(points_m) - self._centre_m) * (1, -1, -1) + (0, 0, AWAY_M)

    def dots(self, points_m, radius, ink, *, hidden_too=False):
        seen_m = self._seen(points_m)
        pixels = self._lens.project(seen_m)
        shown = hidden_too | (seen_m[:, 2] < self._depth_m[tuple(pixels.round().astype(int).T[::-1])] + 0.008)
        for x, y in pixels[shown]:
            ImageDraw.Draw(self.image).ellipse((x - radius, y - radius, x + radius, y + radius), ink)
        return pixels


def sheet(rows):
    """Join rows of panels, at half their size."""
    image = Image.fromarray(np.vstack([np.hstack([np.asarray(panel.image) for panel in row]) for row in rows]))
    return image.reduce(2)


def draw_tapes(panel, model):
    for item, place in zip(ITEMS, Tape(model, model.shape_dirs).places, strict=False):
        if item.method in INKS:
            path_m = place.on(panel.skin_m)
            if item.method == "girth":
                hull = ConvexHull(path_m @ np.linalg.svd(path_m - path_m.mean(0))[2][:2].T).vertices
                path_m = path_m[[*hull, hull[0]]]
            panel.dots(np.linspace(path_m[:-1], path_m[1:], 40).reshape(-1, 3), 2, INKS[item.method])


def landmarks_picture():
    model, panels, font = default_body("female"), [], ImageFont.load_default(30)
    for yaw_deg, width_m in ((0, 1.4), (-90, 0.95)):
        panel = Panel(model.shaped(), symmetric_pose(left_shoulder=(0, 0, -62)), yaw_deg, (width_m, 1.66), 1100)
        draw_tapes(panel, model)
        names = [name for name in model.landmarks if (name in SEEN_FROM_SIDE) == bool(yaw_deg)]
        pixels = panel.dots(panel.skin_m[[model.landmarks[name] for name in names]], 6, "#d55e00", hidden_too=True)
        pen, column, row = ImageDraw.Draw(panel.image), panel.image.width - 240, 0
        for (x, y), name in sorted(zip(pixels.tolist(), names, strict=True), key=lambda pair: pair[0][1]):
            row = max(y - 20, row + 40)
            pen.line((x, y, column - 8, row), "#d55e00", 2)
            pen.text((column, row), name.replace("_", " "), "black", font, "lm")
        panels.append(panel)
    return sheet([panels])


def standing(bodies):
    return [Panel(body, STAND, 30, (0.74, 2.0), 300) for body in bodies]


def components_picture():
    models = map(default_body, SEXES)
    return sheet([standing(map(model.shaped, sd * np.eye(COMPONENTS))) for model in models for sd in (-3, 3)])


def poses_picture():
    model = default_body("male")
    bodies = replace(model, pose_shapes=PoseShapes.none()).shaped(), model.shaped()
    views = ((SQUAT, 110), (REACH, 20))
    return sheet([[Panel(body, pose, yaw, (0.85, 2.25), 500) for pose, yaw in views for body in bodies]])


def worst_picture(table):
    rows = []
    for _, tested in split_survey(read_survey(table)).values():
        fits = fit_survey(tested)
        rows.append(standing(map(fits.body, np.argsort(-np.nansum(fits.errors[:, IS_LENGTH], axis=1))[:10])))
    return sheet(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--table", type=Path)
    options = parser.parse_args()
    pictures = {"landmarks": landmarks_picture(), "components": components_picture(), "poses": poses_picture()}
    if options.table:
        pictures["worst"] = worst_picture(options.table)
    options.out.mkdir(parents=True, exist_ok=True)
    for name, picture in pictures.items():
        picture.quantize(128).save(options.out / f"body-{name}.png", optimize=True)


if __name__ == "__main__":
    main()
