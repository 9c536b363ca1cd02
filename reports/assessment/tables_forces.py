"""The back's load and the joints' strength."""

import math
from dataclasses import replace

import numpy as np

from ...core.language import Text, _
from ...ergonomics.actions.rating import Action
from ...ergonomics.assessment import Assessment
from ...ergonomics.forces.back import ALONG, BENDING, SIDEWAYS, TWISTING, compression_n
from ...ergonomics.forces.strength import STRAINED, STRAINED_LABELS
from ...ergonomics.methods.spine import ACTION_LIMIT_N, MAXIMUM_LIMIT_N, SHEAR_LIMITS_N, disc_loads
from ...results.action_wording import action_title
from ...results.result import Result
from ..document.cells import Cell, Rows, Table, marked, number, shown_of
from .tables_elements import decided_elements

L5S1_ROWS = ("load", "lever", "mass", "bending", "sideways", "twisting", "along", "shear", "dynamic", "limits", "final")
"""The rows of the back's worksheet, for the workbook's formulas."""
FORCES_CAPTION = _("Arrows are the forces on the hands, and the ring marks the joint whose strength limits the action.")
_STRENGTH_NOTE = _(
    "These shares are for women and men of average size, in this posture and with these forces on their hands. “Once” "
    "is the share who can make the effort. “Daily” is the share who can keep it up for this action's part of the "
    "working day."
)
_JOINTS_NOTE = _(
    "Each moment is that of this worker, at the instant when the joint works hardest. At an elbow, a hip or a knee, "
    "only the part of the moment that bends the joint needs strength."
)
_STOOD_IN = _(
    "If a joint was hidden on one side and seen on the other, only the side that was seen can limit the action."
)


def back_rows(work: Assessment, action: Action, key: str) -> Rows:
    """Return the rows of the back's worksheet, but for the last."""
    frame, settings = action.by_method[key].frame or 0, work.settings
    case = work.case(slice(frame, frame + 1))
    load = max(disc_loads(work, case), key=lambda each: float(compression_n(each, settings)[0]))[:, 0].tolist()
    unknown = work.holding[frame] and work.conditions.at(frame).load_kg is None
    weight_kg = float(np.max(case.sheet.load_kg) - work.hands.stated_kg[frame])
    lighter_kg, heavier_kg = work.mass.range_kg
    estimated = (
        _("estimated: {least:.0f}–{most:.0f} kg", least=lighter_kg, most=heavier_kg) if work.mass.log_error else ""
    )
    frequent_n, occasional_n = SHEAR_LIMITS_N

    def moment(name: str, part: int, lever_cm: float) -> list[Cell | str]:
        return [name, _("held on a lever of {lever:g} cm", lever=lever_cm), number(abs(load[part]), 1, " N·m")]

    return [
        [_("Load"), _("not given") if unknown else "", number(weight_kg, 1, " kg")],
        [_("Hands' distance"), _("level, from the hips"), number(100 * work.forces.load_lever_m[frame], 0, " cm")],
        [_("Body mass"), estimated, number(work.body_mass_kg, 1, " kg")],
        moment(_("Bending moment"), BENDING, settings.back_lever_cm),
        moment(_("Sideways moment"), SIDEWAYS, settings.back_side_lever_cm),
        moment(_("Twisting moment"), TWISTING, settings.back_twist_lever_cm),
        [_("Force along the trunk"), "", number(-load[ALONG], 0, " N")],
        [
            _("Shear"),
            _("limits: {frequent:,} N often, {occasional:,} N seldom", frequent=frequent_n, occasional=occasional_n),
            number(work.back.shear_n[frame], 0, " N"),
        ],
        [_("Peak with acceleration"), _("for reference"), number(work.back_peaks_n(action)[1], 0, " N")],
        [_("Action limit"), _("the maximum is {most:,} N", most=MAXIMUM_LIMIT_N), number(ACTION_LIMIT_N, 0, " N")],
    ]


def strength_table(work: Assessment, action: Action, score: Cell | None = None) -> Table:
    """Return each joint's moment and who is strong enough. ``score`` takes the place of the limiting joint's share."""
    header = [
        _("Strength"),
        _("Moment"),
        _("Duty"),
        _("Women, once"),
        _("Women, daily"),
        _("Men, once"),
        _("Men, daily"),
    ]
    if (found := work.strengths(action)) is None:
        return Table(_("Strength"), header, [])
    rows: Rows = []
    for at, joint in enumerate(STRAINED):
        shares = np.column_stack([found.once_percent[:, at], found.percent[:, at]]).ravel().tolist()
        cells, limits = [number(each, 0, "%") for each in (found.duty_percent[at], *shares)], at == found.limiting
        cells[2] = (score or replace(cells[2], bold=True)) if limits else cells[2]
        name = marked(Cell(STRAINED_LABELS[joint], bold=limits), bool(found.hidden[at]))
        rows += [[name, number(found.moment_nm[at], 0, " N·m"), *cells]] * math.isfinite(shares[0])
    return Table(_("Strength"), header, rows, [_STRENGTH_NOTE, _JOINTS_NOTE, *[_STOOD_IN] * bool(found.stood_in.any())])


def limiting_text(work: Assessment, action: Action) -> list[Text]:
    """Name an action's limiting joint, if the hands bear something in it."""
    if not work.forces.bearing(action.frames).any() or (found := work.strengths(action)) is None:
        return []
    said = _("Strength, for reference. {joint}: {once:.0f}% of women can do it once, and {daily:.0f}% this often.")
    once, daily = (each[0, found.limiting] for each in (found.once_percent, found.percent))
    return [said(joint=STRAINED_LABELS[found.joint], once=float(once), daily=float(daily))]


def forces_table(result: Result, most: int | None = None) -> Table:
    """A row for each of the first ``most`` elements that a method decides."""
    work, decided, rows = result.assessment, decided_elements(result.findings), Rows()
    for at, element in enumerate(decided[:most], 1):
        action = element.typical
        peaks_n = *work.back_peaks_n(action), float(np.fmax.reduce(work.back.shear_n[action.frames]))
        back = (number(each, 0, " N") for each in peaks_n)
        strength: list[Cell | str] = ["–"] * 3
        if found := work.strengths(action):
            strength = [
                STRAINED_LABELS[found.joint],
                *(number(each, 0, "%") for each in found.percent[:, found.limiting]),
            ]
        rows.append([number(at), action_title(action), *back, *strength])
    header = ["#", _("Work element"), _("Compression"), _("With acceleration"), _("Shear"), _("Limiting joint")]
    note = _(
        "The back's loads are the peaks at L5/S1 in the typical repeat. NIOSH's limits are for the static compression."
    )
    notes = [note, _STRENGTH_NOTE, *shown_of(len(rows), len(decided))] * bool(rows)
    return Table(_("Forces"), [*header, _("Women, daily"), _("Men, daily")], rows, notes)
