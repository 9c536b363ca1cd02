"""What the assessor decided."""

import math

from ...core.language import _
from ...results.result import Result
from ..assessor import changes_of
from ..document.cells import Rows, Table, moment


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
