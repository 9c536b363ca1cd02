"""What is left for the assessor to decide, and what they decided."""

import math

from ...core.language import _
from ...results.readout import points_line
from ...results.result import Result
from ..assessor import changes_of
from ..document.cells import Rows, Table, level, moment, shown_of
from ..verdict import method_name


def doubts_table(result: Result, most: int | None = None) -> Table:
    """The moments that are likely worse than the verdict, but not sure."""
    doubts = result.findings.doubts
    rows: Rows = [
        [
            moment(each.start_s),
            moment(each.end_s),
            level(each.risk),
            method_name(each.method),
            points_line(result.assessment, each.frame),
        ]
        for each in doubts[:most]
    ]
    note = _(
        "The measurement's error could put these lower, so the verdict leaves them out. Accept or dismiss each in "
        "the window, or with a pin or a dismiss row in the task file."
    )
    header = [_("From"), _("To"), _("Likeliest risk"), _("Method"), _("Scores")]
    return Table(
        _("Worse moments that are not sure"), header, rows, [note, *shown_of(len(rows), len(doubts))] * bool(rows)
    )


def changes_table(result: Result) -> Table:
    """Each of the assessor's changes, beside what was measured."""
    rows: Rows = [
        [
            moment(each.row.start_s), _("end") if each.row.end_s == math.inf else moment(each.row.end_s),
            each.what, each.measured, each.given, each.row.reason, each.row.assessor,
        ]
        for each in changes_of(result)
    ]  # fmt: skip
    header = [_("From"), _("To"), _("Item"), _("As measured"), _("As given"), _("Reason"), _("Assessor")]
    return Table(_("The assessor's changes"), header, rows)
