"""How near the body comes to the things of the scene."""

import math

from ...core.language import _
from ...ergonomics.clearance import NEAR_M
from ...results.result import Result
from ...results.wording import clock
from ..document.cells import Cell, Rows, Table, duration, number


def scene_table(result: Result) -> Table:
    """One row for each thing that the body comes near."""
    rows: Rows = [
        [
            each.thing.label,
            number(100 * each.clearance_m) if math.isfinite(each.clearance_m) else f"> {100 * NEAR_M:.0f}",
            "–" if each.nearest_at_s is None else clock(each.nearest_at_s),
            Cell(duration(each.colliding_s).text, each.colliding_s, bold=bool(each.colliding_s)),
            duration(each.at_hand_s),
            "–" if each.reach_m is None else number(100 * each.reach_m),
        ]
        for each in result.contacts
    ]
    header = [
        _("Thing"),
        _("Least clearance, cm"),
        _("When"),
        _("Colliding"),
        _("Hands at it"),
        _("Furthest reach, cm"),
    ]
    note = _("Clearance is measured for the body without its hands. It is only as accurate as the tracked joints.")
    return Table(_("The scene"), header, rows, [note] * bool(rows))
