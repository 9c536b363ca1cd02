"""What to tell the worker now: the part at risk, and what to do about it."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Bools
from ..core.joints import JOINT_COUNT
from ..core.language import _
from ..ergonomics.assessment import PART_OF_JOINT, PARTS, Assessment
from ..ergonomics.methods.registry import frame_methods

AT_RISK = 2
SHOWN_S = 4.0
"""A lift is over before anyone can look up, so its advice stays for this long."""
_BACK, _ARM = _("Back"), (_("Bring the work lower and closer"))
_FOR_PART = {
    "neck": (_("Neck"), _("Hold your head upright")),
    "trunk": (_BACK, _("Straighten up")),
    "left_arm": (_("Left arm"), _ARM),
    "right_arm": (_("Right arm"), _ARM),
    "legs": (_("Knees"), _("Stand up, or take a seat")),
}
_TURN = _("Turn with your feet")
_FOR_LIFT = {
    "hm": _("Keep the load close"),
    "vm": _("Lift from waist height"),
    "dm": _("Lift from waist height"),
    "am": _TURN,
    "fm": _("Lift less often"),
    "cm": _("Use the handles"),
}
"""By the NIOSH multiplier that takes most from the limit."""


@dataclass(frozen=True)
class Advice:
    """Below ``AT_RISK`` there is no part, and nothing to do."""

    risk: int
    part: str = ""
    """One of ``PARTS``."""
    label: str = ""
    action: str = ""
    of_lift: bool = False

    @property
    def joints(self) -> Bools:
        """(24,) those that turn the part."""
        return np.equal(PART_OF_JOINT, [*PARTS].index(self.part)) if self.part else np.zeros(JOINT_COUNT, np.bool_)


def advice_of(scores: Assessment, frame: int) -> Advice | None:
    """Return the worse of a recent lift and the posture that has lasted up to a frame; None if nobody is scored."""
    now_s = scores.time_s[frame]
    recent, lasting = (
        slice(np.searchsorted(scores.time_s, now_s - span_s), frame + 1)
        for span_s in (SHOWN_S, scores.settings.moment_s)
    )
    found = [
        Advice(lift.risk, "trunk", _BACK, _FOR_LIFT[lift.as_if.weakest], True)
        for lift in scores.lifts
        if lift.risk and lift.risk >= AT_RISK and lift.origin.time_s <= now_s <= lift.destination.time_s + SHOWN_S
    ]
    for method in (method for method in frame_methods() if method.counts_instants):
        risk = int(
            method.risk(np.nan_to_num(scores.scores[method.key].value[..., recent] * scores.holding[recent]).max())
        )
        found += [Advice(risk, "trunk", _BACK, _FOR_LIFT["hm"], True)] * (risk >= AT_RISK)
    if scores.scored[frame]:
        risk = int(scores.risk[lasting][scores.scored[lasting]].min())
        part = [*PARTS][scores.worst_part(frame)]
        label, action = _FOR_PART[part]
        twisted = part == "trunk" and abs(scores.angles.trunk_twist_deg[frame]) > scores.settings.trunk_twist_deg
        found.append(Advice(risk, part, label, _TURN if twisted else action) if risk >= AT_RISK else Advice(risk))
    return max(found, key=lambda each: (each.risk, each.of_lift), default=None)
