"""The names of risks, body parts and postures, and the forms of times, as reports and the window say them."""

from ..core.language import Text, _, in_context, joined
from ..ergonomics.assessment import RISK_NAMES
from ..ergonomics.methods.iso import PART_NAMES
from ..ergonomics.methods.registry import frame_methods
from ..ergonomics.task.items import ANGLES, SUB_SCORES

RISK_LABELS = {
    "negligible": _("Negligible"),
    "low": _("Low"),
    "medium": _("Medium"),
    "high": _("High"),
    "very_high": _("Very high"),
}
"""By ``RISK_NAMES``."""
_RISKS_IN_A_SENTENCE = {
    "negligible": _("negligible"),
    "low": _("low"),
    "medium": _("medium"),
    "high": _("high"),
    "very_high": _("very high"),
}
PART_LABELS = {
    "neck": _("Neck"),
    "trunk": _("Trunk"),
    "left_arm": _("Left arm"),
    "right_arm": _("Right arm"),
    "legs": _("Legs"),
    **PART_NAMES,
}
"""By ``PARTS``, and by ISO 11226's parts."""
SIDE_LABELS = {
    "left": _("L"),
    "right": _("R"),
}
POSTURE_LABELS = {
    "stand": _("Standing"),
    "bend": _("Bending"),
    "squat": _("Squatting"),
    "kneel": _("Kneeling"),
    "crawl": _("Crawling"),
    "sit": _("Sitting"),
    "lie": _("Lying"),
    "unknown": _("Other"),
    "none": _("Nobody"),
}
ANGLE_LABELS = {
    "trunk_flexion_deg": _("Trunk flexion"),
    "trunk_side_bend_deg": _("Trunk side bend"),
    "trunk_twist_deg": _("Trunk twist"),
    "neck_flexion_deg": _("Neck flexion"),
    "neck_side_bend_deg": _("Neck side bend"),
    "neck_twist_deg": _("Neck twist"),
    "abduction_deg": _("Abduction"),
    "upper_arm_elevation_deg": _("Upper arm against gravity"),
    "upper_arm_deg": _("Upper arm"),
    "elbow_flexion_deg": _("Elbow flexion"),
    "knee_flexion_deg": _("Knee flexion"),
    "hand_height_m": _("Hand height"),
    "hand_reach_m": _("Hand reach"),
}
BURDEN_CRITERIA = {
    1: _("Intensive use of a keyboard or a mouse, for data entry or the like, for 4 hours or more a day"),
    2: _("Repeating the same movement with the neck, shoulder, elbow, wrist or hand for 2 hours or more a day in all"),
    3: _(
        "Work for 2 hours or more a day in all with a hand above the head, an elbow above the shoulder, an elbow "
        "lifted away from the trunk, or an elbow behind the trunk"
    ),
    4: _(
        "Work for 2 hours or more a day in all with the neck or the back bent or twisted, either unsupported or "
        "where the posture cannot be changed at will"
    ),
    5: _("Work for 2 hours or more a day in all while squatting or with the knees bent"),
    6: _(
        "For 2 hours or more a day in all, unsupported, picking up and moving 1 kg or more with the fingers of one "
        "hand, or gripping with the fingers of one hand with a force of 2 kg or more"
    ),
    7: _(
        "For 2 hours or more a day in all, unsupported, lifting 4.5 kg or more with one hand, or gripping with the "
        "same force"
    ),
    8: _("Lifting 25 kg or more, 10 times or more a day"),
    9: _(
        "Lifting 10 kg or more from below the knees, above the shoulders or with the arms stretched out, 25 times or "
        "more a day"
    ),
    10: _("Lifting 4.5 kg or more, twice or more a minute, for 2 hours or more a day in all"),
    11: _("Striking repeatedly with a hand or a knee, 10 times or more an hour, for 2 hours or more a day in all"),
}
"""Article 3 of Notice 2020-12. The Korean is the notice's own text, and the English is our translation."""
BURDEN_PROVISO = _("Short-term work and intermittent work are excepted.")
BURDEN_LABELS = {
    "applies": _("Applies"),
    "does_not_apply": _("Does not apply"),
    "needs_input": _("Needs input"),
    "proposed": _("Proposed"),
}
NEEDS = {
    "load_kg": _("load"),
    "held": _("when the load is held"),
    "hands": _("which hand"),
    "grip": _("grip"),
    "wrist": _("wrist"),
    "support": _("support"),
    "hand_work": _("hand work"),
    "hours_per_day": _("hours a day"),
    "lifts_per_min": _("lifts a minute"),
    "effort": _("the hand's effort"),
    "exertions_per_min": _("exertions a minute"),
    "duty_percent": _("the share of time under exertion"),
    "lever_cm": _("the load's distance from the hips"),
    "initial_force_kg": _("the force to start"),
    "sustained_force_kg": _("the force to keep going"),
    "moves_per_min": _("moves a minute"),
    "distance_m": _("the distance moved"),
    "hand_height_cm": _("the hands' height"),
    "origin_h_cm": _("the reach at the origin"),
    "origin_v_cm": _("the origin's height"),
    "destination_v_cm": _("the destination's height"),
    "confirmed": _("your confirmation of the proposed lifts"),
    "strokes": _("whether the arm's strokes are the exertions"),
    "handling": _("whether the stated force is a push or a pull"),
    "mass_kg": _("the worker's body mass"),
    "lift": _("where a lift starts and ends"),
    "ruling": _("your ruling in a study"),
    "longer_recording": _("a minute or more of recording"),
}
KIND_LABELS = {
    "task": _("task"),
    "exclude": _("excluded"),
    "lift": _("lift"),
    "no_lift": _("not a lift"),
    "action": _("action"),
    "override": _("overridden"),
    "pin": _("accepted and pinned"),
    "dismiss": _("dismissed"),
}
ABOUT_LABELS = {
    "site": _("Workplace"),
    "job": _("Job"),
    "recorded": _("Date recorded"),
    "assessor": _("Assessor"),
    "date": _("Date"),
    "remarks": _("Remarks"),
}
COLUMN_LABELS = {
    "name": _("Name"),
    "hours_per_day": _("Hours a day"),
    "load_kg": _("Load, kg"),
    "held": _("Held in"),
    "hands": _("Hands"),
    "grip": _("Grip"),
    "wrist": _("Wrist"),
    "support": _("Support"),
    "shock": _("Jerky"),
    "hand_work": _("Hand work"),
    "lifts_per_min": _("Lifts a minute"),
    "lifting_hours": _("Lifting hours"),
    "recovery_hours": _("Recovery hours"),
    "control": _("Placed with care"),
    "origin_h_cm": _("Origin H, cm"),
    "origin_v_cm": _("Origin V, cm"),
    "origin_a_deg": _("Origin A, °"),
    "destination_h_cm": _("End H, cm"),
    "destination_v_cm": _("End V, cm"),
    "destination_a_deg": _("End A, °"),
    "lever_cm": _("From hips, cm"),
    "effort": _("Effort, 0–10"),
    "exertions_per_min": _("Exertions/min"),
    "duty_percent": _("Exerting, %"),
    "wrist_flexion_deg": _("Wrist flexed, °"),
    "wrist_extension_deg": _("Wrist back, °"),
    "handling": _("Moved by"),
    "initial_force_kg": _("To start, kg"),
    "sustained_force_kg": _("To go on, kg"),
    "moves_per_min": _("Moves a minute"),
    "distance_m": _("Distance, m"),
    "hand_height_cm": _("Hands at, cm"),
    "action": _("Action"),
    "method": _("Decided by"),
    "key_s": _("Key posture"),
    "confirmed": _("Confirmed"),
    "strokes": _("Arm strokes"),
    "left_forward_kg": _("Left forward, kg"),
    "left_up_kg": _("Left up, kg"),
    "left_out_kg": _("Left out, kg"),
    "right_forward_kg": _("Right forward, kg"),
    "right_up_kg": _("Right up, kg"),
    "right_out_kg": _("Right out, kg"),
    "leans": _("Leans on"),
    "posture": _("Posture"),
    "stature_cm": _("Stature, cm"),
    "mass_kg": _("Body mass, kg"),
}
"""Of the task's columns, and of the items that are neither angles nor sub-scores."""
OWAS_PARTS = {"back": _("Back"), "arms": _("Arms"), "legs": _("Legs"), "load": _("Load")}
COLUMN_WORDS = {
    str(word): word
    for word in (
        in_context("task", "lifts"),
        in_context("task", "always"),
        in_context("task", "both"),
        in_context("task", "left"),
        in_context("task", "right"),
        in_context("task", "good"),
        in_context("task", "fair"),
        in_context("task", "poor"),
        in_context("task", "unacceptable"),
        in_context("task", "none"),
        in_context("task", "arms"),
        in_context("task", "trunk"),
        in_context("task", "neutral"),
        in_context("task", "slight"),
        in_context("task", "bent"),
        in_context("task", "deviated"),
        in_context("task", "twisted"),
        in_context("task", "keyboard"),
        in_context("task", "repetitive"),
        in_context("task", "pinch"),
        in_context("task", "forceful"),
        in_context("task", "striking"),
        in_context("task", "push"),
        in_context("task", "pull"),
        in_context("task", "carry"),
    )
}
"""Each word of a task file, as it is offered."""
NOT_ASSESSED_LABEL = _("Not assessed")
UNDETERMINED_LABEL = _("Undetermined")
MARK = "†"
"""Follows a value that a joint from a template could change."""


def risk_label(risk: int, *, in_sentence: bool = False) -> Text:
    """Name an index into ``RISK_NAMES``."""
    return (_RISKS_IN_A_SENTENCE if in_sentence else RISK_LABELS)[RISK_NAMES[risk]]


def posture_label(name: str) -> str:
    """Name a posture. One of the user's own keeps its name."""
    return POSTURE_LABELS.get(name, name)


def item_label(item: str) -> str:
    """Name what an override or a lift's row gives."""
    if item in ANGLES:
        name, side = ANGLES[item]
        label = joined(", ", (ANGLE_LABELS[name], "°"))
    elif item in SUB_SCORES:
        key, step, side = SUB_SCORES[item]
        method = next(method for method in frame_methods() if method.key == key)
        group = {"arm": method.steps.get("arm_total"), "body": method.steps.get("body_total")}.get(step.split("_")[0])
        label = joined(" · ", filter(None, (method.label, group, (method.steps or OWAS_PARTS)[step])))
    else:
        return COLUMN_LABELS[item]
    return label if side is None else joined("", (label, " (", [*SIDE_LABELS.values()][side], ")"))


def duration_text(seconds: float) -> Text:
    """Return a length of time in its two largest units."""
    if seconds < 59.95:
        return _("{s:.1f} s", s=seconds)
    minutes, rest = divmod(round(seconds), 60)
    return (
        _("{m} min {s} s", m=minutes, s=rest) if minutes < 60 else _("{h} h {m} min", h=minutes // 60, m=minutes % 60)
    )


def clock(time_s: float) -> str:
    """Return a time in the recording as a task file takes it."""
    minutes, tenths = divmod(round(10 * time_s), 600)
    start = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{start}:{tenths / 10:04.1f}"
