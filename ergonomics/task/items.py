"""What an assessor may override, and with what. Angles and sub-scores are named as their columns in frames.csv."""

from ...core.postures import POSTURES

_SIDES = ("left", "right")
_OF_THE_SPINE = [f"{part}_{way}_deg" for part in ("trunk", "neck") for way in ("flexion", "side_bend", "twist")]
_OF_A_LIMB = ["upper_arm_deg", "abduction_deg", "upper_arm_elevation_deg", "elbow_flexion_deg", "knee_flexion_deg"]
ANGLES: dict[str, tuple[str, int | None]] = {name: (name, None) for name in _OF_THE_SPINE} | {
    f"{side}_{name}": (name, at) for name in _OF_A_LIMB for at, side in enumerate(_SIDES)
}
"""Each item's field of ``Angles``, and its side."""
STEPS = {
    "rula": {
        "upper_arm": (1, 6), "lower_arm": (1, 3), "wrist": (1, 4), "wrist_twist": (1, 2), "arm_muscle": (0, 1),
        "arm_force": (0, 3), "neck": (1, 6), "trunk": (1, 6), "legs": (1, 2), "body_muscle": (0, 1),
        "body_force": (0, 3),
    },
    "reba": {
        "neck": (1, 3), "trunk": (1, 5), "legs": (1, 4), "load": (0, 3), "upper_arm": (1, 6), "lower_arm": (1, 2),
        "wrist": (1, 3), "coupling": (0, 3), "activity": (0, 3),
    },
    "owas": {"back": (1, 4), "arms": (1, 3), "legs": (1, 7), "load": (1, 3)},
}  # fmt: skip
"""The steps of each method that are not worked out from others, with their least and greatest points."""
_SIDED = ("upper_arm", "lower_arm", "wrist", "wrist_twist", "arm_muscle", "arm_force", "coupling", "activity")
SUB_SCORES: dict[str, tuple[str, str, int | None]] = {
    "_".join((method, step, *side)): (method, step, at)
    for method, steps in STEPS.items()
    for step in steps
    for at, *side in [(None,), *(enumerate(_SIDES) if step in _SIDED else ())]
}
"""Each item's method, step and side. With no side it is of both."""
WORKER = {"stature_cm": (100, 230), "mass_kg": (25, 300)}
RANGES = (
    dict.fromkeys(ANGLES, (-180, 180))
    | {item: STEPS[key][step] for item, (key, step, _) in SUB_SCORES.items()}
    | WORKER
)
"""Of every item that takes a number."""
WORDS = {"posture": POSTURES}
ABOUT = ("site", "job", "recorded", "assessor", "date", "remarks")
"""The items of an ``about`` row, which take any text."""
DECIDING = ("reba", "rula", "owas", "niosh", "liberty", "l5s1", "strength", "iso", "strain_index", "hand_activity")
"""The keys of the methods that the assessor may choose to decide an action."""
