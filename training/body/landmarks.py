"""Find the anatomical landmarks on a base body, each by its definition. No survey is consulted."""

import numpy as np

from ergodepth.body.anthropometry.tape import STANCE
from ergodepth.core.joints import Joint

X, Y, Z = np.eye(3)


class _Finder:
    def __init__(self, body, points):
        self.points = points
        self.x, self.y, self.z = self.points.T
        self.joints = body.joints_m
        self.midline, self.left = abs(self.x) < 1e-5, self.x > 0

    def furthest(self, direction, among):
        return int(np.argmax(np.where(among, self.points @ direction, -np.inf)))

    def nearest(self, place, among=True):
        """Coordinates that are None do not count."""
        offsets = np.nan_to_num(self.points - np.array(place, float))
        return int(np.argmin(np.where(among, np.linalg.norm(offsets, axis=1), np.inf)))


def _head(find, eye_m):
    x, y, z = find.x, find.y, find.z
    head, neck = find.joints[Joint.HEAD], find.joints[Joint.NECK]
    face = find.midline & (z > eye_m[2])
    pupil = find.nearest((*eye_m[:2], None), z > eye_m[2])
    sellion = find.furthest(-Z, face & (abs(y - eye_m[1] - 0.004) < 0.01))
    menton = find.furthest(Z - 3 * Y, find.midline & (y > neck[1]) & (z > eye_m[2] - 0.015))
    skull = (y > eye_m[1] + 0.022) & (x >= 0)
    # The Adam's apple is level with C5, a third of the way up the neck; the tape passes just under it.
    throat = find.nearest((0, neck[1] + 0.01, None), find.midline & (z > neck[2]) & (z < z[menton] - 0.02))
    return {
        "crown": find.furthest(Y, find.midline),
        "pupil": pupil,
        "glabella": find.furthest(Z, face & (y > y[sellion] + 0.008) & (y < y[sellion] + 0.03)),
        "sellion": sellion,
        "menton": menton,
        "opisthocranion": find.furthest(-Z, find.midline & (y > head[1])),
        "euryon": find.furthest(X, skull),
        "throat": throat,
        "cervicale": find.nearest((0, neck[1], None), find.midline & (z < neck[2])),
    }


def _arm(find, standing):
    x, y, z = find.x, find.y, find.z
    shoulder, elbow, wrist = find.joints[[Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST]]
    above = y > shoulder[1]
    pit = ~above & (y > shoulder[1] - 0.15) & (x > 0.7 * shoulder[0]) & (abs(z - shoulder[2]) < 0.015)
    axilla = find.furthest(Y - X, pit)
    fold = (x[axilla], y[axilla] + 0.015, None)
    return {
        # The acromion roofs the joint and ends about 1 cm beyond its centre.
        "acromion": standing.nearest((shoulder[0] + 0.01, None, shoulder[2]), standing.y > shoulder[1]),
        "axilla": axilla,
        "axilla_front": find.nearest(fold, z > z[axilla] + 0.03),
        "axilla_back": find.nearest(fold, z < z[axilla] - 0.03),
        "biceps": find.nearest((0.4 * shoulder[0] + 0.6 * elbow[0], elbow[1], None), z > elbow[2]),
        "radiale": find.nearest((elbow[0] + 0.012, None, elbow[2]), above),
        "wrist_outer": find.nearest((wrist[0], None, wrist[2]), above),
        "wrist_inner": find.nearest((wrist[0], None, wrist[2]), ~above),
    }


def _trunk_and_leg(find, axilla, nipple_m, navel_m):
    x, y, z = find.x, find.y, find.z
    hip, knee, ankle = find.joints[[Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE]]
    front, navel = z > hip[2], find.nearest(navel_m, find.midline)
    crotch = find.furthest(-Y, find.midline)
    # Bell et al. 1990: the hip's centre is 14% of the distance between the two spines inward and 30% below them.
    spines_apart = hip[0] / (0.5 - 0.14)
    calf = find.left & (y < knee[1] - 0.07) & (y > (knee[1] + ankle[1]) / 2)
    return {
        # Level with the armpit's folds, and so as high as a tape can pass under the arms.
        "mesosternale": find.nearest((0, y[axilla] - 0.012, None), find.midline & front & (y < y[axilla])),
        "bust_point": find.nearest(nipple_m),
        # The navel is level with the crest of the pelvis (L4) and the lowest rib with L2, two vertebrae higher.
        "back_waist": find.nearest((0, y[navel] + 0.035, None), find.midline & ~front),
        "omphalion": navel,
        "asis": find.nearest((spines_apart / 2, hip[1] + 0.3 * spines_apart, None), front),
        "buttock": find.furthest(-Z, find.left & (abs(y - hip[1]) < 0.08)),
        "crotch": crotch,
        "gluteal_fold": find.nearest((hip[0], y[crotch] - 0.02, None), ~front & (y < y[crotch] - 0.008)),
        "tibiale": find.nearest((None, knee[1] - 0.025, knee[2]), find.left & (x < knee[0])),
        "calf": find.furthest(-Z, calf),
    }


def find_landmarks(body, eye_m, nipple_m, navel_m):
    """The three places are those that MakeHuman marks itself."""
    find = _Finder(body, body.vertices_m)
    arm = _arm(find, _Finder(body, body.posed(STANCE, body.joints_m[Joint.PELVIS])))
    return _head(find, eye_m) | arm | _trunk_and_leg(find, arm["axilla"], nipple_m, navel_m)
