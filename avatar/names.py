"""Recognising the joints of a humanoid rig by their common names."""

import re
from collections import Counter

import numpy as np

from ..core.joints import MIRRORED, Joint
from .skeleton import Skeleton

_STEMS = {
    Joint.PELVIS: "hips pelvis hip",
    Joint.NECK: "neck necktwist necklower",
    Joint.HEAD: "head",
    Joint.LEFT_HIP: "thigh upleg upperleg legupper femur hip leg",
    Joint.LEFT_KNEE: "calf shin lowerleg leglower lowleg tibia knee leg",
    Joint.LEFT_ANKLE: "ankle foot leg",
    Joint.LEFT_FOOT: "toebase toe toes ball foot",
    Joint.LEFT_SHOULDER: "upperarm uparm armupper humerus arm shldr shoulder",
    Joint.LEFT_ELBOW: "forearm lowerarm armlower lowarm radius elbow arm",
    Joint.LEFT_WRIST: "wrist hand palm fist arm",
    Joint.LEFT_COLLAR: "clavicle collar shoulder",
    Joint.LEFT_HAND: "hand",
}
"""Each joint's names, surest first. A rig's joint is taken once, so ``leg 1``, ``leg 2``, ``leg 3`` work too."""
_FILLER_WORDS = {"mixamorig", "bip", "def", "j", "c", "joint", "jnt", "bone", "bend"}
_REQUIRED = (Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW)


def split_name(name: str) -> str:
    """Spell ``mixamorig:LeftUpLeg`` as ``left up leg``, and ``spine_01`` as ``spine 01``."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", re.split(r"[:|]", name)[-1])).lower()


def _side_and_stem(name: str, shared: set[str]) -> tuple[str, str]:
    spelled = split_name(name).split()
    sides = [word for word in spelled if word in ("left", "right")] or [word for word in spelled if word in ("l", "r")]
    if sides:
        spelled.remove(sides[-1])
    stem = "".join(word for word in spelled if not word.isdigit() and word not in _FILLER_WORDS | shared)
    return sides[-1][0] if sides else "", stem


def match_joints(skeleton: Skeleton) -> dict[int, Joint] | None:
    """Return which of our joints drives each of a rig's; None without named hips, knees, shoulders and elbows."""
    counts = Counter(word for name in skeleton.names for word in set(split_name(name).split()))
    shared = {word for word, count in counts.items() if count > 0.8 * len(skeleton)}
    spellings = [_side_and_stem(name, shared) for name in skeleton.names]
    found: dict[Joint, int] = {}
    for left, stems in _STEMS.items():
        for side, joint in [("", left)] if MIRRORED[left] == left else [("l", left), ("r", Joint(MIRRORED[left]))]:
            named = (i for stem in stems.split() for i, spelled in enumerate(spellings) if spelled == (side, stem))
            if (index := next((i for i in named if i not in found.values()), None)) is not None:
                found[joint] = index
    if not all(joint in found and MIRRORED[joint] in found for joint in _REQUIRED):
        return None
    chest = _common_ancestor(skeleton, found[Joint.LEFT_SHOULDER], found[Joint.RIGHT_SHOULDER])
    spine = [chest, *skeleton.ancestors(chest)] if chest >= 0 else []
    pelvis = found.setdefault(Joint.PELVIS, _common_ancestor(skeleton, found[Joint.LEFT_HIP], found[Joint.RIGHT_HIP]))
    if pelvis < 0:
        return None
    spine = [joint for joint in spine if joint not in (pelvis, *skeleton.ancestors(pelvis))]
    steps = np.linspace(0, 2, len(spine)).round().astype(int)
    drivers = {
        joint: (Joint.SPINE3, Joint.SPINE2, Joint.SPINE1)[step] for joint, step in zip(spine, steps, strict=True)
    }
    return {index: joint for joint, index in found.items()} | drivers


def _common_ancestor(skeleton: Skeleton, first: int, second: int) -> int:
    """Return the lowest joint above both; -1 for none."""
    return next((joint for joint in skeleton.ancestors(first) if joint in skeleton.ancestors(second)), -1)
