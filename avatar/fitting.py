"""Fitting our 24 joints into a humanoid that stands in a T- or A-pose, however it is turned."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..body.aiming import swing
from ..core.arrays import Bools, Floats, Ints
from ..core.errors import InputError
from ..core.joints import JOINT_COUNT, MIRRORED
from ..core.joints import Joint as J
from ..core.language import _
from .geometry import unit_cube
from .solid import Solid, solid_of
from .welded_mesh import welded_mesh_of

# Proportions of our own bodies.
_ALONG_ARM = {J.LEFT_ELBOW: 0.365, J.LEFT_WRIST: 0.735, J.LEFT_HAND: 0.89}
"""From shoulder to fingertip."""
_UP_LEG = {J.LEFT_HIP: 1.0, J.LEFT_KNEE: 0.52, J.LEFT_ANKLE: 0.09}
"""From sole to hip."""
_UP_TRUNK = {J.PELVIS: 0.13, J.SPINE1: 0.35, J.SPINE2: 0.53, J.SPINE3: 0.75}
"""From hip to shoulder."""
_HIP_HEIGHTS = (0.63, 0.72)
"""Of shoulder height, for a person of natural build."""
_SIDES = ((1, np.arange(JOINT_COUNT)), (-1, MIRRORED))
_ADVICE = _("A character without a skeleton must be one person standing in a T- or A-pose, arms clear of the body.")


@dataclass(frozen=True, eq=False)
class FittedSkeleton:
    """Our joints inside a character, in the character's own unit."""

    joints: Floats
    """(24, 3) in the character's frame."""
    upright: Floats
    """(3, 3) turns the character to +X left, +Y up, +Z forward."""


def fit_skeleton(vertices: Floats, faces: Ints) -> FittedSkeleton:
    """Fit (vertices, 3) points in any unit and any turn, with (faces, 3) triangles or none. Refuse a non-humanoid."""
    centre, side = unit_cube(vertices)
    surface = welded_mesh_of((vertices - centre) / side, faces)
    upright = _upright(_without_specks(solid_of(surface)))
    solid = _without_specks(solid_of(replace(surface, points=surface.points @ upright.T)))
    joints = solid.origin + solid.step * _joints(solid.inside)
    return FittedSkeleton(joints @ upright * side + centre, upright)


def snapped_to_axes(axes: Floats, within_deg: float) -> Floats:
    """Turn (3, 3) axes, as rows, the little that puts each on a coordinate axis that it nearly follows."""
    for row in 1, 0, 2:
        nearest = np.round(axes[row] / np.abs(axes[row]).max() * 0.50001)
        if np.abs(nearest).sum() == 1 and axes[row] @ nearest > np.cos(np.radians(within_deg)):
            axes = axes @ swing(axes[row], nearest).T
    return np.round(axes) if np.allclose(axes, np.round(axes), atol=1e-6) else axes


def _without_specks(solid: Solid) -> Solid:
    labels = ndimage.label(solid.inside, np.ones((3, 3, 3)))[0]
    sizes = np.bincount(labels[solid.inside])
    return replace(solid, inside=sizes[labels] > 0.002 * sizes.max())


def _upright(solid: Solid) -> Floats:
    """Left is the axis of mirror symmetry, up is the longer of the others; legs, bulk and toes tell the ends."""
    # Without its thin parts, so that a rod or a cable in one hand does not tilt the axes.
    bulk = replace(solid, inside=ndimage.binary_opening(solid.inside, np.ones((3, 3, 3)))).centres
    bulk = bulk if 2 * len(bulk) > len(solid.centres) else solid.centres
    middle = bulk.mean(axis=0)
    points, bulk = solid.centres - middle, bulk - middle
    axes = np.linalg.eigh(bulk.T @ bulk)[1].T
    mirrored = [solid.contains(middle + bulk - 2 * np.outer(bulk @ axis, axis)).mean() for axis in axes[1:]]
    left, up = axes[1:] if mirrored[0] > mirrored[1] - 0.1 else axes[:0:-1]
    left, up = snapped_to_axes(np.stack([left, up, np.cross(left, up)]), 7)[:2]
    # Where the shape does not tell, as under a long robe, files are most often +Y or +Z up and face +Z or -Y.
    heights, across = points @ up, np.abs(points @ left)
    heights = (heights - heights.min()) / (np.ptp(heights) + 1e-9)
    midline = np.bincount((heights[across <= 0.7 * solid.step] * 30).astype(int), minlength=31) > 0
    if midline[20:30].mean() - midline[:10].mean() + 3 * (heights.mean() - 0.5) + 0.25 * up[1] + 0.15 * up[2] < 0:
        up, heights = -up, 1 - heights
    forward = np.cross(left, up)
    depths = points @ forward / (np.ptp(points @ up) + 1e-9)
    feet, ankles = depths[heights < 0.035], depths[(heights > 0.06) & (heights < 0.11)]
    toes = (feet.min() + feet.max() - ankles.min() - ankles.max()) / 2 if len(ankles) else 0
    forward = forward * (1 if toes + 0.018 * (forward[2] - forward[1]) >= 0 else -1)
    return np.stack([np.cross(up, forward), up, forward])


def _joints(inside: Bools) -> Floats:
    """Return the (24, 3) joints of an upright figure, in voxels."""
    voxels = np.argwhere(inside)
    sole, (width, height) = voxels[:, 1].min(), np.ptp(voxels, axis=0)[:2]
    _require_person(0.3 * height < width < 1.7 * height and voxels[:, 2].std() < 0.6 * voxels[:, 1].std())
    middle = round(float(np.median(voxels[:, 0])))
    joints = np.zeros((JOINT_COUNT, 3))
    for side, own in _SIDES:
        joints[own[[J.LEFT_SHOULDER, *_ALONG_ARM]]] = _arm(inside[middle::side], height) * (side, 1, 1) + (middle, 0, 0)
    shoulders = joints[[J.LEFT_SHOULDER, J.RIGHT_SHOULDER]]
    shoulder, half_width = shoulders[:, 1].mean(), np.ptp(shoulders[:, 0]) / 2
    reaches = np.linalg.norm(joints[[J.LEFT_HAND, J.RIGHT_HAND]] - shoulders, axis=1)
    _require_person(reaches.min() > max(0.18 * height, 0.7 * reaches.max()) and shoulder - sole > 0.32 * height)
    hip = sole + _hip_height(np.asarray(inside[middle, sole : int(shoulder)].any(axis=1)), height, half_width)
    trunk = voxels[np.abs(voxels[:, 0] - middle) <= 1.2 * half_width]
    for joint, share in _UP_TRUNK.items():
        joints[joint] = _centre(trunk, hip + share * (shoulder - hip)) - (0, 0, 0.04 * (shoulder - hip))
    throat = _throat(trunk, shoulder, sole + height)
    joints[J.NECK] = _centre(trunk, throat - 0.2 * (throat - shoulder))
    joints[J.HEAD] = _centre(trunk, throat + 0.4 * (throat - shoulder))
    spine = [*_UP_TRUNK, J.NECK, J.HEAD]
    joints[spine, 0] = middle
    # A backpack or long hair must not pull the spine out of the line from pelvis to shoulders.
    line = np.interp(joints[spine, 1], (hip, shoulder), (joints[J.PELVIS, 2], shoulders[:, 2].mean()))
    joints[spine, 2] = joints[spine, 2].clip(line - 0.025 * height, line + 0.035 * height)
    for _side, own in _SIDES:
        joints[own[J.LEFT_COLLAR]] = np.array([0.3, 0.45, 0.25]) @ joints[[own[J.LEFT_SHOULDER], J.NECK, J.SPINE3]]
    _place_legs(joints, voxels, hip, half_width)
    return joints


def _require_person(looks_like_one: bool | np.bool_) -> None:
    if not looks_like_one:
        raise InputError(_("It does not have the shape of a standing person. {advice}", advice=_ADVICE))


def _place_legs(joints: Floats, voxels: Ints, hip: float, half_width: float) -> None:
    middle, sole = joints[J.PELVIS, 0], voxels[:, 1].min()
    for side, own in _SIDES:
        half = voxels[(voxels[:, 0] - middle) * side > 0]
        for joint, share in _UP_LEG.items():
            flesh = half[np.abs(half[:, 0] - middle) <= 1.2 * half_width] if joint == J.LEFT_HIP else half
            # Measured a little above the ankle, where the instep does not pull the centre forward.
            joints[own[joint]] = _centre(flesh, sole + max(share, 0.17) * (hip - sole))
            joints[own[joint], 1] = sole + share * (hip - sole)
        ankle, foot = joints[own[J.LEFT_ANKLE]], half[half[:, 1] <= joints[own[J.LEFT_ANKLE], 1]]
        toes = foot[foot[:, 2] >= foot[:, 2].max() - 1].mean(axis=0) if len(foot) else ankle
        joints[own[J.LEFT_FOOT]] = ankle + 0.7 * (toes - ankle)


def _centre(voxels: Ints, level: float) -> Floats:
    """Return the middle of the slice nearest to a height."""
    gaps = np.abs(voxels[:, 1] - level)
    x, z = voxels[gaps <= gaps.min() + 1].mean(axis=0)[::2]
    return np.array([x, level, z])


def _hip_height(midline: Bools, height: int, half_width: float) -> float:
    """From which voxels of the midline are filled, sole to shoulder."""
    shoulder = len(midline)
    crotch = np.flatnonzero(~midline[: int(0.7 * shoulder)]).max(initial=0) + 1
    hip = (crotch + 0.16 * (shoulder - crotch)) / shoulder
    # A low crotch is a skirt or thighs that touch, unless a big head and a squat trunk show a cartoon's short legs.
    is_cartoon = shoulder < 0.72 * height and half_width > 0.16 * shoulder and crotch > 0.1 * shoulder
    return float(shoulder * (hip if is_cartoon else np.clip(hip, *_HIP_HEIGHTS)))


def _throat(trunk: Ints, shoulder: float, top: int) -> float:
    """Return the height of the thinnest slice between shoulders and head."""
    levels = np.arange(int(shoulder) + 1, int(shoulder + 0.55 * (top - shoulder)) + 2)
    areas = np.bincount(trunk[:, 1], minlength=levels[-1] + 1)[levels]
    return float(levels[areas <= 1.1 * areas.min()].mean())


def _arm(half: Bools, height: int) -> Floats:
    """Return shoulder, elbow, wrist and hand in one half of a figure, whose first axis runs out from the midline."""
    outline = np.asarray(half.any(axis=2))
    runs: list[tuple[int, int, int]] = []
    tip = int(np.flatnonzero(outline.any(axis=1))[-1])
    for x in range(tip, 0, -1):
        spans = np.flatnonzero(np.diff(outline[x], prepend=False, append=False)).reshape(-1, 2)
        if not len(spans):
            continue
        last = runs[-1][1:] if runs else spans[-1]
        low, high = spans[(np.minimum(spans[:, 1], last[1]) - np.maximum(spans[:, 0], last[0])).argmax()]
        # Going inwards, the arm's underside stays level or rises until the flank drops away from the armpit.
        if len(runs) > 0.25 * tip and max(run[1] for run in runs[-4:]) - low > 0.05 * height:
            break
        # A big head may rest on the arm, and is no part of it.
        if len(runs) > 0.25 * tip and high - runs[-1][2] > 0.1 * height and low < runs[-1][2]:
            high = runs[-1][2]
        runs.append((x, low, high))
    thickness = np.median([high - low for _, low, high in runs]) if runs else height
    if len(runs) < 4 or runs[-1][0] < 0.03 * height or thickness > 0.25 * height:
        raise InputError(_("No arm stands out from its body. {advice}", advice=_ADVICE))
    line = np.array(
        [(x, *(np.argwhere(half[x, low:high]).mean(axis=0) + np.array([low, 0]))) for x, low, high in runs[::-1]]
    )
    upper = line[1 : max(4, len(line) // 2)]
    slope, level = np.polyfit(upper[:, 0], upper[:, 1:], 1)
    radius = thickness / 2 / np.hypot(1, slope[0])
    # The joint lies on the upper arm's axis, above the armpit and one arm's radius under the skin.
    x = line[0, 0] + 0.2 * radius
    shoulder = np.array([x, *(level + slope * x)])
    shoulder[1] = min(shoulder[1], runs[-1][2] - 1.2 * radius)
    path = np.vstack(
        [shoulder, ndimage.gaussian_filter1d(line, 1.0, axis=0, mode="nearest")[len(line) // 5 : -1], line[-1]]
    )
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    return np.stack(
        [np.interp(along[-1] * np.array([0, *_ALONG_ARM.values()]), along, axis) for axis in path.T], axis=1
    )
