"""What a second assessor needs to repeat the scores: the task's rows and the settings."""

import math

from ...core.language import _, joined
from ...ergonomics.settings import DEFAULT_SETTINGS
from ...ergonomics.task.rows import JUDGEMENTS
from ...results.result import Result
from ...results.wording import COLUMN_LABELS, COLUMN_WORDS, KIND_LABELS
from ..document.cells import Cell, Rows, Table, moment

_UNITS = {
    "_deg_per_s": "°/s", "_m_per_s": " m/s", "_per_min": "/min", "_deg": "°", "_cm": " cm", "_s": " s", "_kg": " kg",
    "_nm": " N·m", "_hours": " h", "_percent": "%", "": "",
}  # fmt: skip
_MOVEMENTS = {
    "trunk_extension": _("Strength to straighten the trunk"),
    "trunk_flexion": _("Strength to bend the trunk"),
    "shoulder_raising": _("Strength to raise the arm"),
    "shoulder_lowering": _("Strength to lower the arm"),
    "elbow_flexion": _("Strength to bend the elbow"),
    "elbow_extension": _("Strength to straighten the elbow"),
    "hip_extension": _("Strength to straighten the hip"),
    "hip_flexion": _("Strength to bend the hip"),
    "knee_extension": _("Strength to straighten the knee"),
    "knee_flexion": _("Strength to bend the knee"),
}
SETTING_LABELS = {
    "upright_deg": _("Trunk counts as upright within"),
    "neck_extension_deg": _("Neck counts as extended beyond"),
    "wrist_neutral_deg": _("Wrist counts as straight within"),
    "trunk_twist_deg": _("Trunk counts as twisted beyond"),
    "trunk_side_bend_deg": _("Trunk counts as side-bent beyond"),
    "neck_twist_deg": _("Neck counts as twisted beyond"),
    "neck_side_bend_deg": _("Neck counts as side-bent beyond"),
    "abduction_deg": _("Arm counts as abducted beyond"),
    "shoulder_raise_cm": _("Shoulder counts as raised beyond"),
    "across_midline_cm": _("Wrist is across the midline beyond"),
    "out_to_side_cm": _("Wrist is out to the side beyond"),
    "foot_raised_cm": _("A foot counts as raised beyond"),
    "walking_m_per_s": _("Walking starts at"),
    "still_within_deg": _("A held part stays within"),
    "movement_deg": _("A repeated movement spans"),
    "rapid_deg_per_s": _("A rapid change of the trunk is over"),
    "owas_bent_deg": _("OWAS: back is bent beyond"),
    "owas_knee_deg": _("OWAS: knees are bent beyond"),
    "moment_s": _("A key posture is typical of the worst"),
    "owas_least_s": _("OWAS: shares count after work of"),
    "neck_against_gravity": _("Neck against gravity, not the trunk"),
    "rula_static_s": _("RULA: static after"),
    "rula_upper_arm_deg": _("RULA: upper arm neutral within"),
    "rula_heavy_scores_3": _("RULA: over 10 kg always scores 3"),
    "rula_twist_and_bend_each": _("RULA: twist and side bend add 1 each"),
    "reba_twist_and_bend_each": _("REBA: twist and side bend add 1 each"),
    "owas_share_rounds_down": _("OWAS: time shares round down"),
    "iso_upper_arm_hold_s": _("ISO: upper arm hold at 20°"),
    "niosh_recovery_ratio": _("NIOSH: recovery ratio, short duration"),
    "niosh_destination_v_for_frequency": _("NIOSH: destination's own V for FM"),
    "burden_bend_deg": _("Burden 4: bent from"),
    "burden_elbow_deg": _("Burden 3: elbow raised from"),
    "burden_shoulder_per_min": _("Burden 2: shoulder movements"),
    "burden_elbow_per_min": _("Burden 2: elbow movements"),
    "strain_index_limit": _("Strain Index: hazardous above"),
    "capable_percent": _("Women capable or strong enough, at least"),
    "back_lever_cm": _("Back: lever against bending"),
    "back_side_lever_cm": _("Back: lever against side bending"),
    "back_twist_lever_cm": _("Back: lever against twisting"),
    "leaning_percent": _("A hand that leans takes, of the upper body"),
    "handle_slope_deg": _("A push or pull slopes by up to"),
    "strength_spread_percent": _("Strength: spread among people"),
    "strong_men_percent": _("Strength: high risk below, of men"),
    "duty_of_trunk_and_legs": _("Duty cycle also for trunk and legs"),
    "grip_women_kg": _("Strength of grip, women"),
    "grip_men_kg": _("Strength of grip, men"),
    **{
        f"{movement}_{people}_nm": said(movement=name)
        for movement, name in _MOVEMENTS.items()
        for people, said in (("women", _("{movement}, women")), ("men", _("{movement}, men")))
    },
    "day_hours": _("Working day"),
    "body_mass_kg": _("Body mass (0: estimated)"),
}
_OF_A_CAMERA = _(
    "Joints are estimated from one depth camera. So an angle near the edge of a scoring band may fall on either side "
    "of it. The camera does not see wrists, fingers, weight, grip or force."
)
_OF_A_MOTION_FILE = _(
    "Joints are fitted to the points of another system. That system's error is assumed, and not known. The spine's "
    "curve is inferred from the hips and the shoulders. The file says nothing of wrists, fingers, weight, grip or "
    "force."
)
_LIMITS = [
    _(
        "RULA follows McAtamney and Corlett (1993). REBA follows Hignett and McAtamney (2000). OWAS follows Karhu and "
        "others (1977). Lifting follows the NIOSH applications manual 94-110. Their tables were taken from published "
        "transcriptions."
    ),
    _(
        "The motion is cut into actions. The repeats of one action form a work element. An element takes the score of "
        "a hard repeat, chosen so that three quarters of the repeats are no worse. RULA and REBA score that repeat's "
        "key posture, on the worse side of the body."
    ),
    _(
        "A reach, and any other awkward posture, is scored by REBA. A lift is scored by NIOSH, by the load on the "
        "back, and by REBA without the load. Carrying, pushing and pulling are scored by Liberty Mutual and by "
        "strength. A held posture is scored by ISO 11226 and REBA. Hand work is scored by RULA and by the methods for "
        "the hands. The method that finds the highest risk decides the element. Walking, rest, and getting down or up "
        "now and then need no score."
    ),
    _(
        "The verdict is the highest risk of any work element that counts. In a long recording, OWAS's shares of time "
        "can also set it. “Could be” gives the highest risk that is still possible. It allows for the measurement's "
        "error, for worse repeats, and for actions that wait for review. The scores of single frames are for "
        "reference."
    ),
    _(
        "The upper arm's angle is measured in whichever plane the arm is raised. So an arm that is raised straight to "
        "the side scores by that angle alone. The point for abduction is added only if the arm also points over 20° "
        "forwards or backwards."
    ),
    _OF_A_CAMERA,
    _(
        "Forces come from a linked-segment model, with the masses of de Leva (1996). The back's compression is static, "
        "as NIOSH's limits assume. It leaves out abdominal pressure. Arm strength follows Chaffin, and leg strength "
        "follows Anderson and others (2007). The duty cycle follows Potvin (2012). Those figures are of young Western "
        "adults, and most have a single source."
    ),
    _(
        "The Strain Index follows Garg and others (2017). Hand activity follows ACGIH (2018). The shares of capable "
        "workers follow Potvin and others (2021). LiFFT follows Gallagher and others (2017). Unless you enter a hand's "
        "exertions, each stroke out and back counts as one. That has not been compared with an observer's count."
    ),
    _(
        "The recording is a sample of the work. It does not replace talking to the worker, or a statutory "
        "survey's forms."
    ),
]


def rows_table(result: Result, most: int) -> Table:
    """The first ``most`` rows of the task."""
    rows: Rows = []
    listed = [row for row in result.task.rows if row.kind not in (*JUDGEMENTS, "action")]
    for row in sorted(listed, key=lambda row: (row.kind != "task", row.start_s))[:most]:
        values = {name: value for name, value in row.stated().items() if name != "name"}
        says = joined("; ", (joined(": ", (COLUMN_LABELS[name], _in_words(value))) for name, value in values.items()))
        end = _("end") if row.end_s == math.inf else moment(row.end_s)
        rows.append([moment(row.start_s), end, KIND_LABELS[row.kind], row.name, says, row.note])
    notes = [_("The first {shown} of {count} rows are shown; the workbook has all.", shown=most, count=len(listed))] * (
        len(listed) > most
    )
    return Table(_("The task file"), [_("From"), _("To"), _("Kind"), _("Task"), _("Values"), _("Note")], rows, notes)


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if isinstance(value, float | int):
        return f"{value:g}"
    return joined(" + ", (COLUMN_WORDS[word] for word in (value if isinstance(value, tuple) else (str(value),))))


def settings_table(result: Result) -> Table:
    """Every setting, in bold where it differs from its default."""
    rows: Rows = []
    for name, value in vars(result.scoring).items():
        unit = next(unit for ending, unit in _UNITS.items() if name.endswith(ending))
        text = (_("yes") if value else _("no")) if isinstance(value, bool) else f"{value:g}{unit}"
        rows.append([SETTING_LABELS[name], name, Cell(text, bold=value != getattr(DEFAULT_SETTINGS, name))])
    return Table(
        _("Thresholds and disputed rules"),
        [_("Setting"), "--set", _("Value")],
        rows,
        [
            _(
                "The methods leave these settings open, or their sources disagree. A value in bold differs from its "
                "default."
            )
        ],
    )


def limits_table(result: Result | None = None) -> Table:
    """Notes alone: where the methods come from, and what they cannot tell."""
    of_joints = _OF_A_MOTION_FILE if result and result.from_motion_file else _OF_A_CAMERA
    return Table(_("Methods and limits"), [], [], [of_joints if each is _OF_A_CAMERA else each for each in _LIMITS])
