"""Scores in a few characters, for the window and for captions. Only an action has a risk; a frame has plain numbers."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..core.language import Text, _, joined
from ..ergonomics.actions.rating import Action
from ..ergonomics.assessment import Assessment
from ..ergonomics.findings import Findings
from ..ergonomics.methods.entry import FrameMethod, Readout
from ..ergonomics.methods.reba import REBA
from ..ergonomics.methods.registry import frame_methods, method_of, point_methods, task_methods
from .action_wording import action_title, score_text
from .wording import MARK, risk_label


@dataclass(frozen=True)
class ActionReadout:
    """An action in words, with the one score and risk that stand for it."""

    title: Text
    score: Text | None
    """None if no method decides it."""
    risk: int
    standing: Text | None = None
    """Why it sets no verdict, or that it waits to be confirmed."""

    @property
    def risk_name(self) -> Text:
        return risk_label(self.risk)

    @property
    def line(self) -> Text:
        """All but the title, as in ``REBA 7 · Medium · proposed``."""
        return joined(" · ", filter(None, (self.score, self.risk_name, self.standing)))


def readout_of(assessment: Assessment, action: Action) -> ActionReadout:
    """Return an action's title, score and risk, as the report prints them."""
    if not (action.method and (finding := action.finding)):
        return ActionReadout(action_title(action), None, action.risk)
    if isinstance(method := method_of(action.method), FrameMethod) and finding.frame is not None:
        finding = replace(finding, marked=assessment.guess_matters(method, finding.frame))
    waits = _("for review") if action.guessed else _("proposed") if action.proposed else None
    standing = _("dismissed") if action.dismissed else waits
    return ActionReadout(action_title(action), score_text(action.method, finding), action.risk, standing)


def readout_at(assessment: Assessment, frame: int) -> ActionReadout | None:
    """Return that of the action at a frame; None if it is not scored. One that is under way has the frame's REBA."""
    if (action := assessment.action_at(frame)) is None:
        return None
    if action is not assessment.under_way:
        return readout_of(assessment, action)
    score = joined(" ", (REBA.label, str(assessment.scores[REBA.key].value[:, frame].max())))
    return ActionReadout(_("Action under way"), score, int(assessment.risk[frame]), _("this frame"))


def frame_readout(assessment: Assessment, frame: int) -> dict[str, Readout]:
    """Return each method's row at a scored frame, by label. A score with sides has a cell for left and for right."""
    rows = dict[str, Readout]()
    for method in frame_methods():
        scores, cells = assessment.scores[method.key], rows.setdefault(method.label, [])
        mark = MARK * assessment.guess_matters(method, frame)
        sides = (np.atleast_1d(each[..., frame]).tolist() for each in (scores.value, scores.lowest, scores.highest))
        for value, lowest, highest in zip(*sides, strict=True):
            after = method.unit or (f"{lowest}–{highest}" if lowest != highest else "")
            cells.append((f"{value:,.0f}{mark}", after) if math.isfinite(value) else ("–", ""))
    for rated in task_methods():
        rows |= rated.readout(assessment, frame)
    return rows


def points_line(assessment: Assessment, frame: int, separator: str = " ") -> str:
    """Return a scored frame's points, each of its worse side, as in ``RULA 5 REBA 7 OWAS 2``."""
    points = (f"{each.label} {assessment.scores[each.key].value[..., frame].max()}" for each in point_methods())
    return separator.join(points) + f" {MARK}" * any(assessment.guess_matters(each, frame) for each in point_methods())


def frame_line(assessment: Assessment, frame: int) -> Text:
    """Return a scored frame's points, named as the frame's own, for where an action's score stands beside them."""
    return _("This frame: {points}", points=points_line(assessment, frame, "  "))


def peak_readout(findings: Findings) -> dict[str, str]:
    """Return each method's score at the key posture of the element that it finds worst, by label."""
    rows = {
        ", ".join(filter(None, (method.label, method.unit))): f"{peak.value:,}" + MARK * peak.marked
        if peak.value
        else "–"
        for method in frame_methods()
        if (peak := findings.peaks.get(method.key))
    }
    figures = [figure for finding in findings.by_method.values() for figure in finding.figures if figure.label]
    return rows | {figure.label: f"{figure.value:.2f}" if figure.value else "–" for figure in figures}
