"""Why an action has its risk, and what usually helps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..core.language import _, joined
from ..ergonomics.actions.kinds import LEAST_LOAD_KG, LIFTS, WHEELED
from ..ergonomics.actions.rating import Action
from ..ergonomics.assessment import Assessment
from ..ergonomics.lifts.equation import WeightLimit
from ..ergonomics.lifts.rating import OVER_LIMIT, Lift
from ..ergonomics.methods.entry import both_sides
from ..ergonomics.work import PARTS
from ..ergonomics.worksheet import GRIPS
from .wording import duration_text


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
    "kneel": (
        _KNEES,
        _("Kneeling or crawling"),
        _("Raise the work. If that cannot be done, give knee pads and shorter spells."),
    ),
}
_BETWEEN = _("Store and set down loads between knuckle and elbow height.")
_OF_LIFTS = {
    "low": (_("Load too low"), _("Raise the load to knuckle height: a lift table, a stand, a higher shelf.")),
    "high": (_("Load too high"), _BETWEEN),
    "hm": (_("Load held far out"), _("Let the worker stand close: clear the way for the feet, or use a smaller box.")),
    "dm": (_("Load moved far up or down"), _("Bring the two ends of the lift to one height.")),
    "am": (_("Load taken to one side"), _IN_FRONT),
    "fm": (_("Lifts too frequent or too long"), _("Lift less often, share the lifting, or use a hoist.")),
    "cm": (_("Poor grip on the load"), _("Give the load handles.")),
}
"""By the load's height, or by a NIOSH multiplier."""
_NAMED_BELOW = {"hm": 0.7, "am": 0.91, "dm": 0.87, "cm": 0.91}
"""A multiplier is a cause below this: about 35 cm out, 30° to the side, 90 cm of travel, and a poor grip. Chosen."""
_FREQUENT_BELOW, _HEAVY_KG = 0.8, 10
"""The same for the frequency's multiplier; and the load from which its weight is named beside the layout."""
_HEAVY = Cause("force", _BACK, _("Load too heavy"), _("Split the load, share it, or use a hoist."))
_CARRIED = Cause(
    "force", _BACK, _("Load carried too far or too often"), _("Use a trolley or a conveyor, or shorten the way.")
)
_WHEELED = Cause(
    "force", _ARMS, _("Too much force to move it"), _("Lighten the trolley, and mend its wheels and the floor.")
)
_EXERTED = Cause(
    "force",
    _ARMS,
    _("Too much force at the hands"),
    _("Lower the force with a lever or a power tool, or bring it closer."),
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
_HELD = _("Posture held for {time}"), _("Break the hold with pauses or other work, or give a support.")
_OFTEN = _("Over 4 bends or reaches a minute in all"), _("Rotate tasks, add pauses, or mechanise the repeated step.")
_WRIST = Cause(
    "posture", _ARMS, _("Wrist bent or twisted"), _("Turn the work or the handle until the wrist is straight.")
)
_GRIP = Cause("force", _ARMS, _("Poor grip"), _("Give a handle that the whole hand can close round."))
_SEVERAL = Cause(
    "posture", _("Whole body"), _("Several small strains add up"), _("Bring the work close, and to elbow height.")
)
_ON_THE_MOVE = {"carry": _CARRIED.remedy} | dict.fromkeys(
    WHEELED, _("Set the handle between hip and elbow height, and make the trolley easy to move.")
)
"""For kinds whose posture comes from what is moved, and not from where the work is."""
_LOW_M, _HIGH_M, _LOAD_CONSTANT_KG = 0.55, 1.4, 23
"""About the knees and the shoulders. A load over NIOSH's constant is too heavy wherever it is."""
_OF_THE_HANDS, _OF_THE_LOAD = ("strain_index", "hand_activity"), ("niosh", "liberty", "l5s1", "strength")


def causes_of(assessment: Assessment, action: Action) -> list[Cause]:
    """Return an action's causes, the one that set its risk first.

    There are none if no method decides it, or its risk is negligible. At medium risk or above there is at least one.
    """
    if not action.risk:
        return []
    over = {key for key, finding in action.by_method.items() if (finding.risk or 0) >= OVER_LIMIT}
    postures = [_TRANSFERS] * action.segment.frequent + _postures(assessment, action)
    if remedy := _ON_THE_MOVE.get(action.kind):
        postures = [replace(each, remedy=remedy) for each in postures]
    if not over:
        return postures
    hands = [_REPEATED] * bool(over & {*_OF_THE_HANDS})
    forces = _forces(action) if over & {*_OF_THE_LOAD} else []
    if over & {*_OF_THE_LOAD} and assessment.conditions.at(action.key_frame).exerts:
        forces.insert(0, _EXERTED)
    if "iso" in over:
        part = postures[0].part if postures else _BACK
        postures.insert(
            1, Cause("posture", part, _HELD[0](time=duration_text(action.by_method["iso"].value or 0)), _HELD[1])
        )
    of_the_load = action.method in _OF_THE_LOAD or (action.method == "reba" and action.kind in LIFTS)
    first = hands if action.method in _OF_THE_HANDS else forces if of_the_load else postures
    return [*dict.fromkeys([*first, *forces, *hands, *postures, *_conditions(assessment, action)])] or [
        replace(_SEVERAL, remedy=remedy or _SEVERAL.remedy)
    ]


def cause_and_remedy(assessment: Assessment, action: Action, most: int = 2) -> tuple[str, str]:
    """Return the first ``most`` causes as one text, and the remedy for the first."""
    if not (causes := causes_of(assessment, action)):
        return "", (_("None found") if action.risk else _("None needed")) if action.method else ""
    return joined("; ", (each.cause for each in causes[:most])), causes[0].remedy


def _forces(action: Action) -> list[Cause]:
    """Empty hands have none. A light load is too heavy only where nothing else about it is wrong."""
    if action.kind in WHEELED:
        return [_WHEELED]
    load_kg, lift = action.load_kg or 0, action.lift if action.kind in LIFTS else None
    found = (
        _of_the_layout(lift, action.key_frame)
        if lift
        else [_CARRIED] * (action.kind == "carry" and action.method == "liberty")
    )
    heavy = [_HEAVY] * (load_kg >= (_HEAVY_KG if found else LEAST_LOAD_KG))
    found = heavy + found if load_kg > _LOAD_CONSTANT_KG else found + heavy
    if lift and (limit := lift.as_if).fm < _FREQUENT_BELOW:
        # The rate leads only if it takes more from the limit than the whole layout. It has no part in the back's load.
        leads = action.method != "l5s1" and limit.fm < limit.hm * limit.vm * limit.dm * limit.am
        found.insert(0 if leads else len(found), Cause("force", _BACK, *_OF_LIFTS["fm"]))
    return found


def _of_the_layout(lift: Lift, key_frame: int) -> list[Cause]:
    """Those of the end that is shown come first. There the height leads, since it is what bends the back."""
    ends = (lift.origin, lift.destination)
    shown, *other = sorted(lift.counted, key=lambda end: abs(ends[end].frame - key_frame))

    names = [*_by_height(ends[shown].v_m), *_by_factor(lift.limits["usual"][shown])]
    names += [name for end in other for name in _by_height(ends[end].v_m)]
    # A multiplier of zero leaves no weight limit at all, whatever else is mended.
    names.sort(key=lambda name: name not in _NAMED_BELOW or getattr(lift.limits["usual"][shown], name) > 0)
    return [Cause("force", _BACK, *_OF_LIFTS[name]) for name in names]


def causes_of_taped_lift(limit: WeightLimit, heights_m: Sequence[float]) -> list[Cause]:
    """Return the causes of a lift that is over its limit and has no recording. There is at least one."""
    names = [name for height_m in sorted(heights_m) for name in _by_height(height_m)]
    names += [*_by_factor(limit), *["fm"] * (limit.fm < _FREQUENT_BELOW)]
    found = [Cause("force", _BACK, *_OF_LIFTS[name]) for name in dict.fromkeys(names)]
    load_kg = limit.load or 0
    return [_HEAVY, *found] if load_kg > _LOAD_CONSTANT_KG else found + [_HEAVY] * (load_kg >= _HEAVY_KG or not found)


def _by_height(height_m: float) -> list[str]:
    return ["low"] * (height_m < _LOW_M) + ["high"] * (height_m > _HIGH_M)


def _by_factor(limit: WeightLimit) -> list[str]:
    factors = vars(limit)
    return sorted((name for name, edge in _NAMED_BELOW.items() if factors[name] < edge), key=factors.__getitem__)


def _conditions(assessment: Assessment, action: Action) -> list[Cause]:
    """Return what adds to RULA's and REBA's points, apart from the posture."""
    if action.method not in ("rula", "reba", "reba_posture"):
        return []
    sheet = assessment.case(slice(action.key_frame, action.key_frame + 1)).sheet
    repeats = np.maximum(sheet.arm_repeats_per_min, sheet.body_repeats_per_min)
    found = {
        _HEAVY: np.greater_equal(sheet.load_kg, _HEAVY_KG) & (action.method != "reba_posture"),
        Cause("repetition", _ARMS, *_OFTEN): (repeats > 4) & (action.kind not in ("other", *_ON_THE_MOVE)),
        _WRIST: (np.abs(sheet.wrist_deg) > 15) | sheet.wrist_deviated | sheet.wrist_twisted,
        _GRIP: sheet.grip >= GRIPS.index("poor"),
    }
    return [cause for cause, applies in found.items() if np.any(applies)]


def _postures(assessment: Assessment, action: Action) -> list[Cause]:
    """Those of the key posture. The part that the body's picture marks comes first."""
    frame, angles, sheet, settings = action.key_frame, assessment.angles, assessment.worksheet, assessment.settings
    trunk, neck = float(angles.trunk_flexion_deg[frame]), float(angles.neck_flexion_deg[frame])
    twist, side = abs(angles.trunk_twist_deg[frame]), abs(angles.trunk_side_bend_deg[frame])
    neck_turn = max(
        (abs(getattr(angles, name)[frame]) / getattr(settings, name), abs(getattr(angles, name)[frame]))
        for name in ("neck_twist_deg", "neck_side_bend_deg")
    )
    arms_deg = np.where(both_sides(np.asarray(sheet.arm_supported), frame), 0, angles.upper_arm_deg[:, frame])
    arm, knee = float(arms_deg.max()), float(angles.knee_flexion_deg[:, frame].max())
    seated, kneeling, above = (
        bool(np.asarray(each)[frame]) for each in (sheet.seated, sheet.kneeling, sheet.arms_above_shoulder)
    )
    if assessment.observation.support.on_all_fours[frame]:  # That is why the trunk is level and the arms are forward.
        return [Cause("posture", *_OF_POSTURES["kneel"])]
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
