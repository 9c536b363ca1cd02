"""What the symptom questionnaire asks, and the class that a person's answers put them in."""

from ...core.language import _, in_context, joined

BODY_PARTS = {
    "neck": _("Neck"),
    "shoulder": _("Shoulder"),
    "arm": _("Arm, elbow"),
    "hand": _("Hand, wrist, finger"),
    "back": _("Low back"),
    "leg": _("Leg, foot"),
}
QUESTIONS = {
    "duration": (
        _("How long it lasts"),
        (_("under a day"), _("a day to a week"), _("a week to a month"), _("1 to 6 months"), _("6 months or more")),
    ),
    "severity": (_("How bad it is"), (_("mild"), _("moderate"), _("severe"), _("very severe"))),
    "frequency": (
        _("How often it comes"),
        (_("every 6 months"), _("every 2 or 3 months"), _("monthly"), _("weekly"), _("daily")),
    ),
}
"""Those that set the class, each with its answers from 1 up."""
CLASSES = (_("No symptom"), _("Normal"), _("To be managed"), _("Pain complainant"))
"""The first two are both normal."""
MANAGED, COMPLAINANT = 2, 3
PERSON_COLUMNS = {
    "code": in_context("questionnaire", "Code"),
    "job": in_context("study", "Job"),
    "symptoms": _("Any symptom"),
}
PART_COLUMNS = {
    f"{part}_{question}": joined(": ", (label, asked))
    for part, label in BODY_PARTS.items()
    for question, (asked, _answers) in QUESTIONS.items()
}


def symptom_class(duration: int, severity: int, frequency: int) -> int:
    """Return an index into ``CLASSES``, by KOSHA's rule: a week or more, monthly or more, and how bad."""
    if min(duration, severity, frequency) >= 3:
        return 3
    return 2 if max(duration, frequency) >= 3 and severity >= 2 else 1
