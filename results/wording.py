"""The names of risks, body parts and postures, and the forms of times, as reports and the window say them."""

from ..core.language import Text, _
from ..ergonomics.assessment import RISK_NAMES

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
    "head": _("Head"),
    "trunk_turn": _("Trunk twist or side bend"),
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
UNDETERMINED_LABEL = _("Undetermined")
MARK = "†"
"""Follows a value that rests on template joints."""


def risk_label(risk: int, *, in_sentence: bool = False) -> Text:
    """Name an index into ``RISK_NAMES``."""
    return (_RISKS_IN_A_SENTENCE if in_sentence else RISK_LABELS)[RISK_NAMES[risk]]


def posture_label(name: str) -> str:
    """Name a posture. One of the user's own keeps its name."""
    return POSTURE_LABELS.get(name, name)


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
