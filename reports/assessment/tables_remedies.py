"""The awkward postures and lifts of a recording: which part of the body, why, and what usually helps."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Bools
from ...core.language import _
from ...core.spill import releasing
from ...ergonomics.assessment import Assessment
from ...ergonomics.timing import before_gap, bridged, stretches
from ...ergonomics.worksheet import turned_points
from ...results.result import Result
from ..document.cells import Rows, Table, duration, number, percent

AWKWARD_LABELS = {
    "deep_bend": _("Trunk bent over 60°"),
    "bend": _("Trunk bent 20° to 60°"),
    "turn": _("Trunk twisted or bent sideways"),
    "neck": _("Neck bent over 20°, or bent back"),
    "overhead": _("Hand or elbow above the shoulder"),
    "reach": _("Arm stretched out"),
    "squat": _("Squatting"),
    "kneel": _("Kneeling or crawling"),
    "repeated": _("Arm movements over 4 a minute"),
}
"""By the keys of ``awkward_frames``."""
_REMEDIES = {
    "deep_bend": _("Take the work off the floor: a lift table, a stand, a tilted bin."),
    "bend": _("Raise the work towards elbow height, and make room for the feet."),
    "turn": _("Put parts in front of the worker, or far enough apart to need a step."),
    "neck": _("Raise or tilt what is looked at, and light it well."),
    "overhead": _("Lower the work, or give a platform or a longer tool."),
    "reach": _("Bring what is used often within a forearm's reach."),
    "squat": _("Raise the work, or give a low rolling seat."),
    "kneel": _("Raise the work; failing that, knee pads and shorter spells."),
    "repeated": _("Rotate tasks, add pauses, or mechanise the repeated step."),
}
_PARTS = {
    **dict.fromkeys(("deep_bend", "bend", "turn"), _("Low back")),
    **dict.fromkeys(("overhead", "reach", "repeated"), _("Shoulders and arms")),
    **dict.fromkeys(("squat", "kneel"), _("Knees")),
    "neck": _("Neck"),
}
_LIFT_CAUSES = {
    "hm": (_("Load held far out"), _("Let the worker stand close: clear the way for the feet, or use a smaller box.")),
    "vm": (_("Load too low or too high"), _("Store and set down loads between knuckle and elbow height.")),
    "dm": (_("Load moved far up or down"), _("Bring the two ends of the lift to one height.")),
    "am": (_("Load taken to one side"), _("Put parts in front of the worker, or far enough apart to need a step.")),
    "fm": (_("Lifts too frequent or too long"), _("Lift less often, share the lifting, or use a hoist.")),
    "cm": (_("Poor grip on the load"), _("Give the load handles.")),
}
"""By the NIOSH multiplier that takes most from the limit."""


def awkward_frames(assessment: Assessment) -> dict[str, Bools]:
    """Return the frames in each kind of awkward posture."""
    sheet, angles, settings = assessment.worksheet, assessment.angles, assessment.settings
    flexion, neck = angles.trunk_flexion_deg, angles.neck_flexion_deg
    on_feet = np.logical_not(np.logical_or(sheet.seated, sheet.kneeling))
    frames = {
        "deep_bend": (flexion > 60) & np.isfinite(assessment.l5s1_n),
        "bend": (flexion > 20) & (flexion <= 60) & np.isfinite(assessment.l5s1_n),
        "turn": turned_points(sheet, settings, each=False)[1] > 0,
        "neck": (neck > 20) | (neck < -settings.neck_extension_deg),
        "overhead": sheet.arms_above_shoulder > 0,
        "reach": ((angles.upper_arm_elevation_deg > 45) & (angles.elbow_flexion_deg < 45)).any(0),
        "squat": on_feet & np.greater(sheet.knee_flexion_deg, 90),
        "kneel": sheet.kneeling,
        "repeated": np.greater(sheet.arm_repeats_per_min, 4).any(0),
    }
    return {name: flags & assessment.scored for name, flags in frames.items()}


@dataclass(frozen=True)
class Strain:
    """One cause of strain, and how much of it a recording has."""

    hazard: str
    """``posture``, ``repetition`` or ``force``."""
    part: str
    cause: str
    remedy: str
    total_s: float
    share: float
    spells: int
    longest_s: float


def strains_of(result: Result) -> list[Strain]:
    """What lasted or was lifted: first what is part of the verdict's moment, and then what took most time."""
    assessment, moments, found = result.assessment, result.findings.moments[:1], []
    elapsed_s = np.append(0, np.cumsum(assessment.exposure_s))
    gaps = before_gap(assessment.time_s, assessment.duration_s)
    causes = {
        ("repetition" if name == "repeated" else "posture", _PARTS[name], AWKWARD_LABELS[name], _REMEDIES[name]): flags
        for name, flags in awkward_frames(assessment).items()
    }
    for lift in assessment.lifts:
        if lift.risk:
            why = ("force", _("Low back"), *_LIFT_CAUSES[lift.as_if.weakest])
            causes.setdefault(why, np.zeros_like(gaps))[lift.origin.frame : lift.destination.frame + 1] = True
    for (hazard, part, cause, remedy), frames in releasing(causes.items()):
        flags = frames & assessment.scored & ~assessment.conditions.dismissed
        spells_s = np.diff(
            elapsed_s[stretches(bridged(flags, assessment.time_s, result.scoring.moment_s), gaps)], axis=1
        )
        if len(spells_s := spells_s[spells_s >= result.scoring.moment_s - 1e-6]):
            total_s = max(float(assessment.exposure_s @ flags), float(spells_s.max()))
            share = total_s / max(float(elapsed_s[-1]), 1e-9)
            strain = Strain(hazard, part, cause, remedy, total_s, share, len(spells_s), float(spells_s.max()))
            found.append(((not flags[list(moments)].any(), part == "Neck", -total_s), strain))
    return [strain for _rank, strain in sorted(found, key=lambda each: each[0])]


def exposures_table(result: Result, most: int | None = None) -> Table:
    """One row for each of the first ``strains_of`` a result."""
    rows: Rows = [
        [
            each.part,
            each.cause,
            duration(each.total_s),
            percent(each.share),
            number(each.spells),
            duration(each.longest_s),
            each.remedy,
        ]
        for each in strains_of(result)[:most]
    ]
    header = [_("Body part"), _("Cause"), _("Time"), _("Share"), _("Spells"), _("Longest"), _("What usually helps")]
    notes = [_("No awkward posture lasted long enough to count.")] * (not rows)
    return Table(_("What strains the body, and what usually helps"), header, rows, notes)
