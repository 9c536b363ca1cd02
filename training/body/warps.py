"""Smooth warps for ways in which people differ and MakeHuman has no slider."""

import numpy as np

from ergodepth.core.joints import JOINT_COUNT, Joint

X, Y, Z = np.eye(3)


def _step(values, start, end):
    share = ((values - start) / (end - start)).clip(0, 1)
    return share * share * (3 - 2 * share)


def warps(points_m):
    """Return (warps, points, 3) offsets per standard deviation, of a T-posed skin followed by its 24 joints."""
    x, y, z = points_m.T
    joints = points_m[-JOINT_COUNT:]
    hip, knee, shoulder = joints[[Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_SHOULDER]]
    waist, chest, neck = joints[[Joint.SPINE1, Joint.SPINE3, Joint.NECK], 1]

    def band(level, width):
        return np.exp(-0.5 * ((y - level) / width) ** 2)

    behind, trunk = _step(z, hip[2] + 0.05, hip[2] - 0.08), _step(abs(x), shoulder[0] + 0.06, shoulder[0] - 0.02)
    girdle = _step(abs(x), 0.07, shoulder[0] + 0.02) * _step(y, waist, shoulder[1] - 0.09)
    elbow, wrist = joints[[Joint.LEFT_ELBOW, Joint.LEFT_WRIST], 0]
    lifts = [
        0.012 * _step(y, 0.08, knee[1]),
        0.014 * _step(y, knee[1] - 0.03, hip[1] + 0.03),
        0.009 * _step(y, hip[1] - 0.12, waist + 0.05),
        0.012 * _step(y, hip[1], shoulder[1] - 0.09),
        0.006 * _step(y, shoulder[1] - 0.05, neck + 0.07) * (1 - girdle),
        0.008 * girdle,
        0.006 * band(knee[1], 0.12),
        0.006 * band(hip[1] - 0.08, 0.08),
        0.008 * band(hip[1], 0.09) * behind,
        0.008 * band(hip[1] + 0.07, 0.07) * (1 - behind),
        0.008 * band(waist + 0.02, 0.07) * behind,
        0.008 * band(waist, 0.07) * (1 - behind),
        0.005 * band(chest, 0.06) * trunk,
    ]
    offsets = [np.outer(lift, Y) for lift in lifts]
    for start, end in ((0, shoulder[0]), (shoulder[0], elbow + 0.03), (elbow - 0.03, wrist)):
        reach = _step(abs(x), start, end) * _step(y, waist, shoulder[1] - 0.09) * _step(y, neck + 0.05, neck - 0.04)
        offsets.append(np.outer(0.007 * np.sign(x) * reach, X))
    for level, width in ((chest + 0.04, 0.07), (chest - 0.06, 0.06), (waist + 0.02, 0.07), (hip[1] - 0.02, 0.08)):
        swell = 0.025 * band(level, width) * trunk
        offsets += [np.outer(swell * x, X), np.outer(1.4 * swell * (z - hip[2]), Z)]
    # A limb thickens about its bone, most where the tape goes.
    from_leg = np.c_[x - np.sign(x) * hip[0], 0 * y, z - knee[2]] * _step(abs(x), 0, 0.04)[:, None]
    for level, above, below in ((hip[1] - 0.09, 0.06, 0.2), (knee[1] - 0.12, 0.12, 0.13)):
        offsets.append(0.035 * band(level, np.where(y > level, above, below))[:, None] * from_leg)
    offsets.append(0.02 * band(knee[1] + 0.13, 0.17)[:, None] * from_leg)
    from_arm = (points_m - shoulder) * (0, 1, 1) * _step(y, shoulder[1] - 0.2, shoulder[1] - 0.07)[:, None]
    from_arm *= _step(y, neck + 0.03, neck - 0.04)[:, None]
    for middle, inward, outward in ((shoulder[0] + 0.02, 0.05, 0.08), (0.4 * shoulder[0] + 0.6 * elbow, 0.1, 0.18)):
        width = np.where(abs(x) < middle, inward, outward)
        offsets.append(0.04 * np.exp(-0.5 * ((abs(x) - middle) / width) ** 2)[:, None] * from_arm)
    offsets.append(0.03 * np.exp(-0.5 * ((abs(x) - elbow - 0.08) / 0.17) ** 2)[:, None] * from_arm)
    return np.array(offsets)
