"""The shipped templates: ordinary ways to hold each posture, the most usual first.

A hidden limb is copied from these, so they are plain on purpose. The paper's six cases are named where they stand.
"""

import numpy as np

from ergodepth.body.files.models import default_body
from ergodepth.body.limits import MIRROR_SIGNS
from ergodepth.body.stance import Arm, Leg, Stance, X, Z, turn, turned_whole
from ergodepth.core.joints import MIRRORED
from ergodepth.core.joints import Joint as J
from ergodepth.posture.templates import Templates
from ergodepth.simulate.poses import ANKLES, ELBOWS, FEET, HIPS, KNEES, WRISTS, settled

ON_FEET, UPRIGHT = FEET + ANKLES, np.eye(3)
STRAIGHT, DOWN = Leg(3, 6, 2, 7), Leg(6, 103, 4, 0, 40)
LOOSE, WORKING, ON_LAP = Arm(8, 75, 18), Arm(25, 25, 70, 25), Arm(20, 25, 60, 35)


def both(trunk, spine, leg, arm, neck=5):
    return Stance(trunk, spine, neck=(neck, 0, 0), legs=(leg, leg), arms=(arm, arm))


def sketches():
    """Yield a posture, a stance, what touches the floor, and a turn of the whole."""
    yield "stand", both(2, 3, STRAIGHT, LOOSE), ON_FEET, UPRIGHT
    yield "stand", both(14, 12, Leg(5, 7, 3, 7), WORKING, 22), ON_FEET, UPRIGHT  # Behind an obstacle.
    yield "stand", both(-3, 0, STRAIGHT, Arm(14, 25, 80, 10)), ON_FEET, UPRIGHT  # Lifting: the load held.
    yield "stand", both(30, 20, Leg(9, 11, 3, 7), Arm(40, 20, 45, 25), 12), ON_FEET, UPRIGHT
    swung = (Arm(13, 140, 14), Arm(17, 30, 28))
    yield "stand", Stance(3, 3, legs=(Leg(18, 10, 1, 7), Leg(-10, 14, 1, 7, -8)), arms=swung), FEET, UPRIGHT
    for trunk in (65, 48, 85, 105):  # Bent.
        yield "bend", both(trunk, trunk / 2, Leg(trunk / 4, trunk / 4, 3, 7), Arm(trunk, 12, 25), -5), ON_FEET, UPRIGHT
    for trunk in (80, 55):  # Lifting: with the back and the knees.
        yield "bend", both(trunk, 40, Leg(45, 62, 7, 10), Arm(trunk, 12, 15, 10), -15), ON_FEET, UPRIGHT
    for trunk in (30, 55, 10):  # Squatting.
        yield "squat", both(trunk, 22 + trunk / 2, Leg(92, 143, 15, 2, -25), Arm(trunk + 20, 18, 55, 25)), FEET, UPRIGHT
    yield "squat", both(35, 45, Leg(118, 152, 22, 5), Arm(55, 18, 50, 25)), ON_FEET, UPRIGHT
    yield "squat", both(48, 30, Leg(80, 112, 14, 5), Arm(55, 12, 15, 10), -12), ON_FEET, UPRIGHT  # Lifting: the knees.
    for trunk, leg in ((8, DOWN), (35, Leg(28, 124, 5, 0, 45)), (12, Leg(62, 156, 6, 0, 58))):  # Kneeling.
        yield "kneel", both(trunk, 12, leg, WORKING, 15), KNEES + FEET, UPRIGHT
    for trunk in (14, 40):
        half = Stance(trunk, trunk * 0.7, legs=(Leg(90, 102, 5, 5), DOWN), arms=(WORKING, WORKING))
        yield "kneel", half, (J.RIGHT_KNEE, *FEET), UPRIGHT
    for thigh in (8, 35):
        on_hands = both(82 - thigh / 4, 12, Leg(thigh, 96 + thigh, 5, 0, 40), Arm(86, 8, 12, 20, 70), -25)
        yield "crawl", on_hands, KNEES + WRISTS, UPRIGHT
    legs, arms = (Leg(24, 120, 4, 0, 40), Leg(-8, 88, 4, 0, 40)), (Arm(75, 8, 12, 20, 70), Arm(98, 8, 12, 20, 70))
    yield "crawl", Stance(80, 12, neck=(-25, 0, 0), legs=legs, arms=arms), KNEES + WRISTS, UPRIGHT
    yield "crawl", both(100, 15, Leg(12, 108, 5, 0, 40), Arm(105, 10, 85, 25), -30), KNEES + ELBOWS, UPRIGHT
    for trunk, knee in ((2, 85), (28, 95), (-18, 60)):
        yield "sit", both(trunk, 18, Leg(85, knee, 8, 4), ON_LAP), FEET, UPRIGHT
    yield "sit", both(8, 18, Leg(66, 80, 10, 4), WORKING), FEET, UPRIGHT
    yield "sit", both(10, 35, Leg(108, 140, 42, 65, 35), ON_LAP), HIPS + ANKLES, UPRIGHT
    yield "sit", both(-8, 30, Leg(103, 30, 10, 10, 25), ON_LAP), HIPS + ANKLES, UPRIGHT
    for knee in (6, 95):
        yield "lie", both(0, 0, Leg(knee / 2, knee, 5, 15, 25), Arm(14, 90, 15)), (J.PELVIS, *ANKLES), turn(X, -90)
    for propped, arm in ((0, Arm(100, 85, 100, -60)), (22, Arm(75, 25, 95, 0))):  # Prone.
        prone = both(-propped, -1.3 * propped, Leg(2, 8, 6, 10, 50), arm, -25)
        yield "lie", prone, (J.PELVIS, *KNEES, *ELBOWS), turn(X, 90)
    curled = both(10, 15, Leg(42, 65, -2, 0, 25), Arm(55, 10, 75))
    yield "lie", curled, (J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE, J.LEFT_ELBOW), turn(Z, -85)


def shipped_templates() -> Templates:
    rest_m, postures, poses = default_body("female").shaped().joints_m, [], []
    for posture, stance, touching, whole in sketches():
        pose = settled(turned_whole(stance.rotvecs(), whole), touching, rest_m).rotvecs
        mirrored = pose[MIRRORED] * MIRROR_SIGNS
        lopsided = stance.legs[0] != stance.legs[1] or whole[0, 0] < 0.99
        sides = [pose, mirrored] if lopsided else [(pose + mirrored) / 2]
        poses += sides
        postures += [posture] * len(sides)
    return Templates(np.array(postures), np.array(poses, np.float32))
