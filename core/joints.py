"""SMPL's 24 joints, in SMPL's order, and where a joint's position came from."""

from enum import IntEnum

import numpy as np


class Joint(IntEnum):
    """Indexes the joint axis of every (..., 24, ...) array. Left is the person's left."""

    PELVIS = 0
    LEFT_HIP = 1
    RIGHT_HIP = 2
    SPINE1 = 3
    LEFT_KNEE = 4
    RIGHT_KNEE = 5
    SPINE2 = 6
    LEFT_ANKLE = 7
    RIGHT_ANKLE = 8
    SPINE3 = 9
    LEFT_FOOT = 10
    RIGHT_FOOT = 11
    NECK = 12
    LEFT_COLLAR = 13
    RIGHT_COLLAR = 14
    HEAD = 15
    LEFT_SHOULDER = 16
    RIGHT_SHOULDER = 17
    LEFT_ELBOW = 18
    RIGHT_ELBOW = 19
    LEFT_WRIST = 20
    RIGHT_WRIST = 21
    LEFT_HAND = 22
    RIGHT_HAND = 23


JOINT_NAMES = tuple(joint.name.lower() for joint in Joint)
JOINT_COUNT = len(Joint)
PARENTS = np.array([-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21])
MIRRORED = np.array([0, 2, 1, 3, 5, 4, 6, 8, 7, 9, 11, 10, 12, 14, 13, 15, 17, 16, 19, 18, 21, 20, 23, 22])
"""The same joint on the other side."""


class Source(IntEnum):
    """Ordered from best to worst, so the source of several joints together is their maximum."""

    MEASURED = 0
    INTERPOLATED = 1
    TEMPLATE = 2
    MISSING = 3


SOURCE_NAMES = tuple(source.name.lower() for source in Source)
