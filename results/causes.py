"""Why an action has its risk, and what usually helps."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.language import _
from ..ergonomics.actions.kinds import HANDLING
from ..ergonomics.actions.rating import Action
from ..ergonomics.assessment import PARTS, Assessment


@dataclass(frozen=True)
class Cause:
    """One cause of strain."""

    hazard: Literal["force", "repetition", "posture"]
    part: str
    """Of the body, in words."""
    cause: str
    remedy: str


_BACK, _ARMS, _KNEES, _NECK = _("Low back"), _("Shoulders and arms"), _("Knees"), _("Neck")
_IN_FRONT = _("Put parts in front of the worker, or far enough apart to need a step.")
_OFF_THE_FLOOR = _("Take the work off the floor: a lift table, a stand, a tilted bin.")
_NEARER = _("Bring what is used often within a forearm's reach.")
_OF_POSTURES = {
    "deep_bend": (_BACK, _("Trunk bent {angle:.0f}°"), _OFF_THE_FLOOR),
    "bend": (
        _BACK,
        _("Trunk bent {angle:.0f}°"),
        _("Raise the work towards elbow height, and make room for the feet."),
    ),
    "far": (_BACK, _("Trunk bent {angle:.0f}° to reach"), _NEARER),
    "back": (_BACK, _("Trunk bent back {angle:.0f}°"), _("Lower the work, or give a support for the back.")),
    "twist": (_BACK, _("Trunk twisted {angle:.0f}°"), _IN_FRONT),
    "side_bend": (_BACK, _("Trunk bent sideways {angle:.0f}°"), _IN_FRONT),
    "neck": (_NECK, _("Neck bent {angle:.0f}°"), _("Raise or tilt what is looked at, and light it well.")),
    "neck_back": (_NECK, _("Neck bent back {angle:.0f}°"), _("Lower what is looked at, or give a platform.")),
    "neck_turn": (_NECK, _("Neck turned or tilted {angle:.0f}°"), _("Put what is looked at in front of the worker.")),
    "overhead": (_ARMS, _("Arm raised {angle:.0f}°"), _("Lower the work, or give a platform or a longer tool.")),
    "reach": (_ARMS, _("Arm raised {angle:.0f}°"), _NEARER),
    "squat": (_KNEES, _("Knees bent {angle:.0f}°"), _("Raise the work, or give a low rolling seat.")),
    "kneel": (_KNEES, _("Kneeling or crawling"), _("Raise the work; failing that, knee pads and shorter spells.")),
}
_OF_LIFTS = {
    "hm": (_("Load held far out"), _("Let the worker stand close: clear the way for the feet, or use a smaller box.")),
    "vm": (_("Load too low or too high"), _("Store and set down loads between knuckle and elbow height.")),
    "dm": (_("Load moved far up or down"), _("Bring the two ends of the lift to one height.")),
    "am": (_("Load taken to one side"), _IN_FRONT),
    "fm": (_("Lifts too frequent or too long"), _("Lift less often, share the lifting, or use a hoist.")),
    "cm": (_("Poor grip on the load"), _("Give the load handles.")),
}
"""By the NIOSH multiplier that takes most from the limit."""
_HEAVY = Cause("force", _BACK, _("Load too heavy"), _("Split the load, share it, or use a hoist."))
_CARRIED = Cause(
    "force", _BACK, _("Load carried too far or too often"), _("Use a trolley or a conveyor, or shorten the way.")
)
_WHEELED = Cause(
    "force", _ARMS, _("Too much force to move it"), _("Lighten the trolley, and mend its wheels and the floor.")
)
_REPEATED = Cause(
    "repetition",
    _ARMS,
    _("Forceful or repeated work of the hand"),
    _("Lower the force, add pauses, or mechanise the step."),
)
_TRANSFERS = Cause(
    "repetition", _KNEES, _("Getting down and up often"), _("Arrange the work so that one posture serves.")
)
_LOW_M, _LOAD_CONSTANT_KG = 0.5, 23
"""A lift from below this height is a low one. A load over NIOSH's constant is too heavy wherever it is."""


def causes_of(assessment: Assessment, action: Action) -> list[Cause]:
    """Return an action's causes, the one that set its risk first. None if no method decides it."""
    if action.method is None:
        return []
    postures = _postures(assessment, action)
    if action.method in ("strain_index", "hand_activity"):
        return [_REPEATED, *postures]
    if action.method in ("niosh", "liberty", "l5s1"):
        return [*_forces(action), *postures] if action.risk >= 2 else []
    return [_TRANSFERS] * action.segment.frequent + postures


def _forces(action: Action) -> list[Cause]:
    if action.kind in ("push", "pull"):
        return [_WHEELED]
    heavy = [_HEAVY] * ((action.load_kg or 0) > _LOAD_CONSTANT_KG)
    if action.kind not in HANDLING or action.kind == "carry" or not (lift := action.lift):
        return [*heavy, _CARRIED] if action.kind == "carry" else [_HEAVY]
    weakest = lift.as_if.weakest
    # Work near the floor is what puts a load far out, so it is named first.
    names = dict.fromkeys(["vm"] * (weakest == "hm" and lift.worse_end.v_m < _LOW_M) + [weakest])
    return [*heavy, *(Cause("force", _BACK, *_OF_LIFTS[name]) for name in names)]


def _postures(assessment: Assessment, action: Action) -> list[Cause]:
    """Those of the key posture. The part that the body's picture marks comes first."""
    frame, angles, sheet, settings = action.key_frame, assessment.angles, assessment.worksheet, assessment.settings
    trunk, neck = float(angles.trunk_flexion_deg[frame]), float(angles.neck_flexion_deg[frame])
    twist, side = abs(angles.trunk_twist_deg[frame]), abs(angles.trunk_side_bend_deg[frame])
    neck_turn = max(
        (abs(getattr(angles, name)[frame]) / getattr(settings, name), abs(getattr(angles, name)[frame]))
        for name in ("neck_twist_deg", "neck_side_bend_deg")
    )
    arm, knee = float(angles.upper_arm_elevation_deg[:, frame].max()), float(angles.knee_flexion_deg[:, frame].max())
    seated, kneeling, above = (
        bool(np.asarray(each)[frame]) for each in (sheet.seated, sheet.kneeling, sheet.arms_above_shoulder)
    )
    low = min(place.height_m for place in action.places)
    bend = "deep_bend" if low < _LOW_M else "bend" if low < 0.9 else "far"
    found = [
        ("trunk", bend, trunk, trunk > 20),
        ("trunk", "back", -trunk, trunk < -20 and not seated),
        ("trunk", "twist", twist, twist > settings.trunk_twist_deg),
        ("trunk", "side_bend", side, side > settings.trunk_side_bend_deg),
        ("legs", "kneel", 0, kneeling),
        ("legs", "squat", knee, knee > 60 and not (seated or kneeling)),
        ("arm", "overhead" if above else "reach", arm, arm > 45),
        ("neck", "neck", neck, neck > 20),
        ("neck", "neck_back", -neck, neck < -settings.neck_extension_deg),
        ("neck", "neck_turn", neck_turn[1], neck_turn[0] > 1),
    ]
    worst = [*PARTS][assessment.worst_part(frame)]
    named = (
        (_OF_POSTURES[name], angle)
        for _, name, angle, applies in sorted(found, key=lambda each: each[0] not in worst)
        if applies
    )
    return [Cause("posture", part, cause(angle=float(angle)), remedy) for (part, cause, remedy), angle in named]
