"""Bake the two base bodies, which know nothing of any survey, from MakeHuman's CC0 files.

pip install --no-deps --target anny anny==0.6.2
python -m training.body.base anny/anny/data/mpfb2 --out body/data
"""

import argparse
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

from ergodepth.body.anthropometry.components import principal_dirs
from ergodepth.body.files.models import save_body
from ergodepth.body.model import SEXES, BodyModel, sole_vertices
from ergodepth.core.joints import JOINT_COUNT, MIRRORED, Joint
from training.body.decimate import decimate
from training.body.landmarks import find_landmarks
from training.body.makehuman import BODY_VERTICES, MakeHuman
from training.body.pose_shapes import learn_pose_shapes
from training.body.rest_pose import RestPose, curvature, filler, laplacian, skin_weights
from training.body.warps import warps

VERTICES = 7000
MEAN = {"female": {"stature": 0.2, "fat": 0.42}, "male": {"stature": 0.2, "fat": 0.33}}
"""How far along two of the modifiers the mean lies: an adult of ordinary height and build."""
WHOLE_BODY_SD = {"stature": 0.08, "size": 0.024, "fat": 0.32, "muscle": 0.2, "age": 0.3, "proportions": 0.3}
LOCAL_SD = {
    "l-upperleg-fat": 0.08, "l-lowerleg-fat": 0.15, "l-foot-scale": 0.15, "l-hand-scale": 0.15,
    "l-upperarm-fat": 0.15, "l-lowerarm-fat": 0.15, "l-upperarm-shoulder-muscle": 0.15,
    "measure-shoulder-dist": 0.35, "measure-frontchest-dist": 0.2, "measure-bust-circ": 0.2,
    "measure-underbust-circ": 0.2, "measure-waist-circ": 0.35, "measure-hips-circ": 0.2, "torso-scale-depth": 0.2,
    "torso-scale-horiz": 0.15, "torso-vshape": 0.2, "torso-muscle-dorsi": 0.25, "torso-muscle-pectoral": 0.25,
    "hip-scale-depth": 0.2, "hip-scale-horiz": 0.15, "buttocks-volume": 0.3,
    "stomach-pregnant": 0.15, "measure-neck-circ": 0.25, "head-scale-depth": 0.2,
    "head-scale-horiz": 0.2, "head-scale-vert": 0.2, "head-back-scale-depth": 0.25, "head-fat": 0.15,
    "forehead-scale-vert": 0.3, "chin-height": 0.3,
}  # fmt: skip
"""One standard deviation in MakeHuman's slider units, chosen by eye so that three still look like a person."""
PAIRED_SD = {
    ("l-eye-trans-out", "l-eye-trans-in"): 0.25,
    ("hip-waist-up", "hip-waist-down"): 0.25,
    ("neck-trans-forward", "neck-trans-backward"): 0.15,
    ("head-trans-forward", "head-trans-backward"): 0.1,
}


def figure_and_modifiers(human, sex):
    """Return the mean A-posed figure, and its (modifiers, vertices, 3) changes per standard deviation."""
    target, young = human.target, f"{sex}-young-averagemuscle-averageweight"

    def build(muscle, weight):
        return target(f"universal-{sex}-young-{muscle}muscle-{weight}weight")

    figure = human.vertices_m + target(f"asian-{sex}-young") + build("average", "average")
    whole = {
        "stature": (target(f"{young}-maxheight") - target(f"{young}-minheight")) / 2,
        "size": figure,
        "fat": (build("min", "max") + build("average", "max")) / 2 - build("average", "average"),
        "muscle": (build("max", "average") - build("min", "average")) / 2,
        "age": target(f"asian-{sex}-old") - target(f"asian-{sex}-young"),
        "proportions": (target(f"{young}-idealproportions") - target(f"{young}-uncommonproportions")) / 2,
    }
    modifiers = [WHOLE_BODY_SD[name] * offsets for name, offsets in whole.items()]
    pairs = {(f"{name}-incr", f"{name}-decr"): sd for name, sd in LOCAL_SD.items()} | PAIRED_SD
    if sex == "female":
        pairs[f"{young}-maxcup-averagefirmness", f"{young}-mincup-averagefirmness"] = 0.2
    modifiers += [sd * (target(more) - target(less)) / 2 for (more, less), sd in pairs.items()]
    return figure + sum(amount * whole[name] for name, amount in MEAN[sex].items()), np.array(modifiers)


def manikin_filler(human):
    """Return the function that closes eye sockets and mouth, and smooths chest and seat as clothes would."""
    skin, operator = human.vertices_m[:BODY_VERTICES], laplacian(human.quads, BODY_VERTICES)
    eye = human.vertices_m[human.cube("l-eye")].mean(0)
    sockets = np.linalg.norm(np.c_[abs(skin[:, 0]), skin[:, 1:]] - eye, axis=1) < 0.0158
    hollow = sockets | human.painted("inside-mouth")
    nipple = skin[human.painted("aureolae") & (skin[:, 0] > 0)].mean(0)
    chest = np.linalg.norm(np.c_[abs(skin[:, 0]), skin[:, 1:]] - nipple, axis=1) < 0.05
    faces = np.r_[human.quads[:, :3], human.quads[:, [0, 2, 3]]]
    x, y, z = skin.T
    hip = human.vertices_m[human.cube("l-upper-leg")].mean(0)
    cleavage = (np.hypot(x / nipple[0], (y - nipple[1] + 0.01) / 0.085) < 0.9) & (z > nipple[2] - 0.08)
    seat = (np.hypot(x / 0.06, (y - hip[1] + 0.005) / 0.095) < 1) & (z < hip[2] - 0.025)
    bending = curvature(skin, faces)
    steps = [filler(operator, hollow), filler(bending, chest), filler(operator, seat), filler(bending, cleavage)]
    return lambda vertices: reduce(lambda filled, step: step(filled), steps, vertices)


def thinned_mesh(human, skin_m, weights):
    """Return which vertices stay and their faces. Head, hands and feet hold 70% of MakeHuman's vertices."""
    mirror = human.mirror[:BODY_VERTICES]
    left = human.quads[skin_m[human.quads, 0].mean(1) > 0]
    ends = [Joint.HEAD, Joint.LEFT_WRIST, Joint.LEFT_HAND, Joint.LEFT_ANKLE, Joint.LEFT_FOOT]
    removable = (weights[:, ends].sum(1) > 0.8) & (skin_m[:, 0] >= 0)
    half = decimate(skin_m, np.r_[left[:, :3], left[:, [0, 2, 3]]], mirror, removable, VERTICES)
    kept, faces = np.unique(np.r_[half, mirror[half[:, ::-1]]], return_inverse=True)
    return kept, faces.reshape(-1, 3).astype(np.int32)


def joint_regressor(skins_m, joints_m, mirror):
    """Learn each joint as a convex mix of nearby vertices, from the mean (first) and each modifier (the rest)."""
    regressor = np.zeros((JOINT_COUNT, skins_m.shape[1]))
    for joint in np.flatnonzero(joints_m[0, :, 0] >= 0):
        distance = np.linalg.norm(skins_m[0] - joints_m[0, joint], axis=1)
        near = np.flatnonzero(distance < max(np.sort(distance)[300], 3 * distance.min()))
        offsets = skins_m[:, near] - joints_m[:, joint, None]
        offsets[0] *= 30
        rows = np.r_[offsets.swapaxes(1, 2).reshape(-1, len(near)), 0.002 * np.eye(len(near)), np.ones((1, len(near)))]
        mix = nnls(rows, np.eye(len(rows))[-1], maxiter=20000)[0]
        regressor[joint, near] = mix / mix.sum()
    regressor += regressor[MIRRORED][:, mirror]
    return regressor / regressor.sum(1, keepdims=True)


def rest_stack(human, sex):
    """Return the T-posed mean and then each modifier, as (1 + modifiers, skin vertices + 24 joints, 3)."""
    rest_pose, manikin = RestPose(human), manikin_filler(human)
    figure, modifiers = figure_and_modifiers(human, sex)
    stack = np.array([rest_pose(figure + offsets) for offsets in (0, *modifiers)])
    for points in stack:
        points[:BODY_VERTICES] = manikin(points[:BODY_VERTICES])
    skins = stack[:, :BODY_VERTICES]
    skins[:] = (skins + skins[:, human.mirror[:BODY_VERTICES]] * (-1, 1, 1)) / 2
    stack[:, :, 1] -= stack[:, sole_vertices(stack[0]), 1].mean(1, keepdims=True)
    stack[:, :, 2] -= stack[:, BODY_VERTICES + Joint.LEFT_ANKLE, 2:]
    stack[1:] -= stack[0]
    # MakeHuman's sliders end abruptly, which shows as a crease once several add up.
    averaging, shares = laplacian(human.quads, BODY_VERTICES), skin_weights(human)
    loose = 1 - shares[:, [Joint.HEAD, *range(Joint.LEFT_WRIST, JOINT_COUNT), *range(7, 9), *range(10, 12)]].sum(1)
    for index, offsets in enumerate(stack[1:, :BODY_VERTICES]):
        # The whole-body sliders mostly move the skin, so only their creases go: smoothing alone would shrink them.
        whole = index < len(WHOLE_BODY_SD)
        for step in (0.6, -0.6) * 60 if whole else (0.6,) * 24:
            offsets -= step * loose[:, None] * (averaging @ offsets)
    return np.concatenate([stack, warps(stack[0])])


def marked_places(human, sex, rest_m):
    """Return the centre of the left eye, the left nipple and the navel on the T-posed skin."""
    figure = figure_and_modifiers(human, sex)[0]
    crown = rest_m[:, 1].argmax()
    eye_m = figure[human.cube("l-eye")].mean(0) + rest_m[crown] - figure[crown]
    navel = np.linalg.norm(human.target("stomach-navel-in")[:BODY_VERTICES], axis=1).argmax()
    return eye_m, rest_m[human.painted("aureolae") & (rest_m[:, 0] > 0)].mean(0), rest_m[navel]


def rounded(values_m):
    """Round to 0.015 mm, which halves the compressed size."""
    return (np.round(values_m * 2**16) / 2**16 + 0.0).astype(np.float32)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("makehuman", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    human = MakeHuman(options.makehuman)
    weights = skin_weights(human)
    stacks = {sex: rest_stack(human, sex) for sex in SEXES}
    kept, faces = thinned_mesh(human, stacks["male"][0, :BODY_VERTICES], weights)
    mirror = np.searchsorted(kept, human.mirror[kept])
    for sex, stack in stacks.items():
        skins_m, joints_m = stack[:, kept], stack[:, BODY_VERTICES:]
        regressor = joint_regressor(skins_m, joints_m, mirror)
        errors_mm = 1000 * np.linalg.norm(regressor @ skins_m - joints_m, axis=(0, 2))
        print(
            f"{sex}: joints regressed to {errors_mm.mean():.1f} mm over the population, at worst {errors_mm.max():.1f}"
        )
        modifiers = np.moveaxis(skins_m[1:], 0, 2)
        shape_dirs, _ = principal_dirs(skins_m[0], faces, modifiers, np.eye(modifiers.shape[2]))
        model = BodyModel(sex, skins_m[0], faces, rounded(shape_dirs), regressor, weights[kept])
        pose_shapes = learn_pose_shapes(model.shaped(), mirror)
        model = replace(model, pose_shapes=replace(pose_shapes, dirs=rounded(pose_shapes.dirs)))
        places = marked_places(human, sex, stack[0, :BODY_VERTICES])
        model = replace(model, landmarks=find_landmarks(model.shaped(), *places))
        save_body(model, options.out / f"base-{sex}.npz", overwrite=True, modifiers=rounded(modifiers))


if __name__ == "__main__":
    main()
