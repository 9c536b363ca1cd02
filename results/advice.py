"""What to tell the worker now: the part at risk, why, and what to do about it."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Bools
from ..core.joints import JOINT_COUNT
from ..core.language import _
from ..ergonomics.actions.kinds import HANDLING, IDLE
from ..ergonomics.actions.rating import Action, frame_finding
from ..ergonomics.assessment import PART_OF_JOINT, Assessment
from ..ergonomics.methods.reba import REBA
from ..ergonomics.work import PARTS
from .action_wording import action_title
from .causes import causes_of

AT_RISK = 2
SHOWN_S = 4.0
"""An action is over before anyone can look up, so its advice stays for this long."""
_SETTLES_S = 2.0
"""The risk of an action that is under way is no alarm until it has lasted this long. Sitting down takes less."""
_ARMS, _LOWER = _("Shoulders and arms"), _("Bring the work lower and closer")
_FOR_PART = {
    "neck": (_("Neck"), _("Neck"), _("Hold your head upright")),
    "trunk": (_("Low back"), _("Back"), _("Straighten up")),
    "left_arm": (_ARMS, _("Left arm"), _LOWER),
    "right_arm": (_ARMS, _("Right arm"), _LOWER),
    "legs": (_("Knees"), _("Knees"), _("Stand up, or take a seat")),
}
"""What a ``Cause`` calls each part, what the worker is shown, and what they can do for it."""
_TURN, _WAIST = _("Turn with your feet"), _("Lift from waist height")
FOR_CAUSE: dict[str, str] = {
    _("Load held far out"): _("Keep the load close"),
    _("Load too low"): _WAIST,
    _("Load too high"): _WAIST,
    _("Load moved far up or down"): _WAIST,
    _("Load taken to one side"): _TURN,
    _("Lifts too frequent or too long"): _("Lift less often"),
    _("Poor grip on the load"): _("Use the handles"),
    _("Poor grip"): _("Use the handles"),
    _("Load too heavy"): _("Get help with the load"),
    _("Load carried too far or too often"): _("Use a trolley"),
    _("Too much force to move it"): _("Get help with the load"),
    _("Too much force at the hands"): _("Keep the load close"),
    _("Forceful or repeated work of the hand"): _("Rest your hands"),
}
"""What the worker can do at once. A cause's own remedy is for whoever lays out the work."""


@dataclass(frozen=True)
class Advice:
    """Below ``AT_RISK`` there is no part, and nothing to do."""

    risk: int
    """That of the ``ended`` action, or else the one that the window shows for the present frame."""
    part: str = ""
    """One of ``PARTS``."""
    label: str = ""
    action: str = ""
    cause: str = ""
    ended: str = ""
    """The title of the action that it is about, if that is over."""
    of_lift: bool = False
    settled: bool = True
    """False while the risk may be that of a posture which only passes by."""

    @property
    def joints(self) -> Bools:
        """(24,) those that turn the part."""
        return np.equal(PART_OF_JOINT, [*PARTS].index(self.part)) if self.part else np.zeros(JOINT_COUNT, np.bool_)


def ended_actions(scores: Assessment, frame: int) -> list[Action]:
    """Return the actions that were over at a frame, the latest first. Walking and rest are left out."""
    return [each for each in reversed(scores.actions) if each.segment.stop <= frame and each.kind not in IDLE]


def advice_of(scores: Assessment, frame: int) -> Advice | None:
    """Return the worse of the present action and one that has just ended; None if there is neither."""
    now_s, found = float(scores.time_s[frame]), []
    if action := scores.action_at(frame):
        risk, passing = int(scores.risk[frame]), action is scores.under_way
        lately = scores.risk[np.searchsorted(scores.time_s, now_s - _SETTLES_S) : frame + 1]
        present = replace(action, key_frame=frame)
        if passing:
            finding = frame_finding(REBA, scores.scores[REBA.key], frame)
            present = replace(present, method=REBA.key, by_method={REBA.key: finding})
        found.append(replace(_advice(scores, present, risk), settled=not passing or bool(lately.min() >= AT_RISK)))
    found += [
        replace(_advice(scores, each, each.risk), ended=action_title(each), of_lift=each.kind in HANDLING)
        for each in ended_actions(scores, frame)
        if each.counts and each.risk >= AT_RISK and now_s - each.end_s <= SHOWN_S
    ]
    return max(found, key=lambda each: (each.risk, each.settled), default=None)


def _advice(scores: Assessment, action: Action, risk: int) -> Advice:
    """Name the part that the body's colours mark at an action's key frame, with its first cause."""
    if risk < AT_RISK:
        return Advice(risk)
    part = [*PARTS][scores.worst_part(action.key_frame)]
    named, label, prompt = _FOR_PART[part]
    if part == "trunk" and abs(scores.angles.trunk_twist_deg[action.key_frame]) > scores.settings.trunk_twist_deg:
        prompt = _TURN
    causes = (each.cause for each in causes_of(scores, action) if each.part == named or each.cause in FOR_CAUSE)
    cause = next(causes, "")
    return Advice(risk, part, label, FOR_CAUSE.get(cause, prompt), cause)
