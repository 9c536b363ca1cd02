"""The body as 16 rigid segments, with de Leva's (1996) masses and inertias, each fixed to one of our bones."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.joints import MIRRORED
from ...core.joints import Joint as J
from ..angles import HIPS, SHOULDERS, knuckles_m

# Each is the share of the body's mass, the centre's share of the length from the first end, and the radii of gyration
# about the sagittal, transverse and long axes as shares of the length. The man's come first, and then the woman's.
_HEAD = (0.0694, 0.5002, 0.303, 0.315, 0.261), (0.0668, 0.4841, 0.271, 0.295, 0.261)
_UPPER_TRUNK = (0.1596, 0.5066, 0.505, 0.320, 0.465), (0.1545, 0.5050, 0.466, 0.314, 0.449)
_MIDDLE_TRUNK = (0.1633, 0.4502, 0.482, 0.383, 0.468), (0.1465, 0.4512, 0.433, 0.354, 0.415)
_LOWER_TRUNK = (0.1117, 0.6115, 0.615, 0.551, 0.587), (0.1247, 0.4920, 0.433, 0.402, 0.444)
_UPPER_ARM = (0.0271, 0.5772, 0.285, 0.269, 0.158), (0.0255, 0.5754, 0.278, 0.260, 0.148)
_FOREARM = (0.0162, 0.4574, 0.276, 0.265, 0.121), (0.0138, 0.4559, 0.261, 0.257, 0.094)
_HAND = (0.0061, 0.7900, 0.628, 0.513, 0.401), (0.0056, 0.7474, 0.531, 0.454, 0.335)
_THIGH = (0.1416, 0.4095, 0.329, 0.329, 0.149), (0.1478, 0.3612, 0.369, 0.364, 0.162)
_SHANK = (0.0433, 0.4395, 0.251, 0.246, 0.102), (0.0481, 0.4352, 0.267, 0.263, 0.092)
_FOOT = (0.0137, 0.4415, 0.257, 0.245, 0.124), (0.0129, 0.4014, 0.299, 0.279, 0.139)
_XIPHOID_AND_NAVEL = (0.599, 0.242), (0.629, 0.295)
"""As shares of the way from between the hips to C7, which our neck joint stands for."""
_L5S1_SHARE, _L5S1_BEHIND_M = 0.2, 0.01
"""Of the way from between the hips to between the shoulders, and behind the hips."""
_HEEL_SHARE, _TOE_SHARE = -0.35, 1.4
"""Of the level way from our ankle to our foot joint, which is at the ball."""
_UPRIGHT, _OUTWARDS, _FORWARDS = [1, 2, 0], [2, 1, 0], [1, 0, 2]
"""For a segment that lies so at rest, which of its three radii is about x, about y and about z."""


@dataclass(frozen=True, eq=False)
class Segments:
    """Arrays have a row for each segment. Places and axes are those of its bone, which are the world's at rest."""

    bones: Ints
    mass_share: Floats
    centre_m: Floats
    """(16, 3) from the bone's joint."""
    gyration_m2: Floats
    """(16, 3) the moments of inertia of one kilogram about its centre."""
    l5s1_m: Floats
    """(3,) from the pelvis joint. The segment of that bone lies below it."""


def segments_of(rest_m: Floats, stature_m: float, sex: str) -> Segments:
    """Return the segments of a body whose (24, 3) joints rest at ``rest_m``."""
    column, hips_m = int(sex == "female"), rest_m[HIPS].mean(0)
    xiphoid_m, navel_m = (hips_m + share * (rest_m[J.NECK] - hips_m) for share in _XIPHOID_AND_NAVEL[column])
    crown_m, over_c7_m = (np.array([0, height_m, rest_m[J.HEAD, 2]]) for height_m in (stature_m, rest_m[J.NECK, 1]))
    wrist_m, ankle_m, ball_m = rest_m[[J.LEFT_WRIST, J.LEFT_ANKLE, J.LEFT_FOOT]]
    heel_m, toe_m = (ball_m + (share - 1) * (ball_m - ankle_m) * (1, 0, 1) for share in (_HEEL_SHARE, _TOE_SHARE))
    middle = [
        (J.PELVIS, _LOWER_TRUNK, navel_m, hips_m, _UPRIGHT),
        (J.SPINE2, _MIDDLE_TRUNK, xiphoid_m, navel_m, _UPRIGHT),
        (J.SPINE3, _UPPER_TRUNK, rest_m[J.NECK], xiphoid_m, _UPRIGHT),
        (J.HEAD, _HEAD, crown_m, over_c7_m, _UPRIGHT),
    ]
    left = [
        (J.LEFT_SHOULDER, _UPPER_ARM, rest_m[J.LEFT_SHOULDER], rest_m[J.LEFT_ELBOW], _OUTWARDS),
        (J.LEFT_ELBOW, _FOREARM, rest_m[J.LEFT_ELBOW], wrist_m, _OUTWARDS),
        (J.LEFT_WRIST, _HAND, wrist_m, knuckles_m(rest_m)[0], _OUTWARDS),
        (J.LEFT_HIP, _THIGH, rest_m[J.LEFT_HIP], rest_m[J.LEFT_KNEE], _UPRIGHT),
        (J.LEFT_KNEE, _SHANK, rest_m[J.LEFT_KNEE], ankle_m, _UPRIGHT),
        (J.LEFT_ANKLE, _FOOT, heel_m, toe_m, _FORWARDS),
    ]
    bones, shares, centres_m, gyrations_m2 = [], [], [], []
    for rows, mirrored in ((middle + left, False), (left, True)):
        for bone, table, first_m, last_m, axes in rows:
            share, along, *radii = table[column]
            bones.append(MIRRORED[bone] if mirrored else bone)
            shares.append(share)
            centres_m.append((first_m + along * (last_m - first_m) - rest_m[bone]) * (-1 if mirrored else 1, 1, 1))
            gyrations_m2.append((np.linalg.norm(last_m - first_m) * np.array(radii)[axes]) ** 2)
    l5s1_m = hips_m + np.array([0, _L5S1_SHARE * (rest_m[SHOULDERS, 1].mean() - hips_m[1]), -_L5S1_BEHIND_M])
    return Segments(
        np.array(bones),
        np.array(shares) / sum(shares),
        np.array(centres_m),
        np.array(gyrations_m2),
        l5s1_m - rest_m[J.PELVIS],
    )
