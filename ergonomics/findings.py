"""From work elements to a verdict, and what could still change it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats
from ..core.language import _
from ..core.spill import releasing
from .actions.elements import Element, elements_of
from .actions.rating import Action, frame_finding
from .assessment import RISK_NAMES, Assessment
from .methods.burden import Burden
from .methods.entry import Finding, FrameMethod, TaskMethod
from .methods.iso import Hold
from .methods.registry import METHODS, frame_methods
from .timing import frames_in, sustained
from .uncertainty import missing_inputs, with_errors
from .work import PARTS, seconds_by

UNDETERMINED, INFEASIBLE, NOT_ASSESSED = "undetermined", "infeasible", "not_assessed"
_LEAST_CLEAR_S, _LEAST_CLEAR_SHARE = 1.0, 0.25
"""Of the scored time must show the trunk and most other parts, before anything is called low or negligible."""
_MOST_GUESSED_SHARE = 0.5
"""Of the scored time may lie in actions that are listed for review, likewise."""


@dataclass(frozen=True)
class Peak:
    """A method's score at the key posture of the element that it finds worst."""

    value: int
    lowest: int
    """Over all that the task leaves unsaid, as is the next."""
    highest: int
    marked: bool
    """Whether a joint that came from a template could change its risk."""


@dataclass(frozen=True, eq=False)
class Findings:
    """What a whole recording comes to."""

    elements: tuple[Element, ...]
    """Those that can set the verdict come first, and among them the worst. Empty if nobody was scored."""
    by_method: dict[str, Finding]
    """By each method's key: what it finds of the elements that it is for. With no risk, it is shown for reference."""
    peaks: dict[str, Peak]
    """Of each method that scores frames; empty if nobody was scored."""
    risk_s: Floats
    """(5,) time in actions of each risk."""
    undetermined: bool = False
    """Whether there is no verdict, because too little was seen or the camera is wrongly described."""
    needs: tuple[str, ...] = ()
    """The task's columns that are not given and could change the verdict. With any, it is provisional."""
    highest_by_inputs: int = 0
    infeasible: bool = False
    """Whether this is a what-if that cannot be done, and so has no risk."""

    @property
    def risks(self) -> dict[str, int]:
        """What each method that counts makes of the verdict; empty if there is none."""
        found = {key: each.risk for key, each in self.by_method.items() if each.risk is not None}
        return found if self.elements and not (self.undetermined or self.infeasible) else {}

    @property
    def risk(self) -> int | None:
        """The verdict, as an index into ``RISK_NAMES``; None if nobody was scored, or it is undetermined."""
        if not self.elements or self.undetermined or self.infeasible:
            return None
        return max(self.risks.values(), default=0)

    @property
    def deciding(self) -> Element | None:
        """The element that set the verdict. None if no element counts, or a method for the whole recording is worse."""
        first = self.elements[0] if self.risk is not None else None
        return first if first and first.counts and first.risk == self.risk else None

    @property
    def strictest(self) -> str | None:
        """The key of the method that set the verdict; None where there was only walking and rest."""
        if self.deciding:
            return self.deciding.typical.method
        return next((key for key, risk in self.risks.items() if risk == self.risk), None)

    @property
    def could_be(self) -> int | None:
        """The highest verdict that the measurement's error and the actions listed for review allow."""
        if self.risk is None:
            return None
        counted = (each.could_be if each.counts else each.risk for each in self.elements if not each.typical.dismissed)
        return max([self.risk, *counted])

    @property
    def highest_risk(self) -> int | None:
        """The verdict if all that the task leaves unsaid were at its worst."""
        return None if self.risk is None else max(self.risk, self.highest_by_inputs)

    @property
    def moments(self) -> tuple[int, ...]:
        """The key frames of the elements that a method decides, or with none of the first. The verdict's is first."""
        assessed = [each for each in self.elements if each.typical.method] or self.elements[:1]
        return tuple(each.typical.key_frame for each in assessed)

    @property
    def for_review(self) -> tuple[Action, ...]:
        """The actions whose deciding joints were guessed, and that are not dismissed. The worst are first."""
        guessed = (action for each in self.elements for action in each.actions if action.guessed)
        return tuple(sorted((each for each in guessed if not each.dismissed), key=lambda each: -each.risk))

    @property
    def marked(self) -> dict[str, bool]:
        """Whether a joint that came from a template could change each of ``risks``."""
        return {key: self.by_method[key].marked for key in self.risks}

    @property
    def holds(self) -> tuple[Hold, ...]:
        """ISO 11226's static holds, the earliest first."""
        return tuple(self.by_method["iso"].details)

    @property
    def burdens(self) -> tuple[Burden, ...]:
        """Korea's 11 burden tasks, in order."""
        return tuple(self.by_method["burden"].details)

    @property
    def composite_indices(self) -> dict[str, float | None]:
        """NIOSH's composite lifting index of each task whose loads are known; None where a limit is zero."""
        return dict(self.by_method["niosh"].details)

    @property
    def verdict(self) -> str | None:
        """One of ``RISK_NAMES``, ``undetermined`` or ``infeasible``; None if nobody was scored."""
        if self.infeasible:
            return INFEASIBLE
        return UNDETERMINED if self.undetermined else None if self.risk is None else RISK_NAMES[self.risk]


def findings_of(assessment: Assessment) -> Findings:
    """Group an assessment's actions into work elements, and come to the verdict."""
    elements = tuple(
        replace(each, typical=with_errors(assessment, each.typical))
        for each in releasing(elements_of(assessment, assessment.actions))
    )
    by_method = {}
    for method in releasing(METHODS):
        if finding := _deciding(method, elements) or _for_reference(assessment, method, elements):
            whole = (
                isinstance(method, FrameMethod)
                and method.of_recording
                and method.of_recording(assessment, assessment.scores[method.key].steps)
            )
            by_method[method.key] = whole if whole and (whole.risk or 0) >= (finding.risk or 0) else finding
    peaks = {method.key: _peak(assessment, method, elements) for method in frame_methods() if elements}
    risk_s = seconds_by(assessment, assessment.risk, len(RISK_NAMES))
    findings = Findings(elements, by_method, peaks, risk_s, undetermined=bool(assessment.faults))
    if findings.risk is None:
        return findings
    if findings.risk < RISK_NAMES.index("medium") and _too_little(assessment, findings):
        return replace(findings, undetermined=True)
    needs, highest = missing_inputs(assessment, elements, findings.risk)
    return replace(findings, needs=needs, highest_by_inputs=highest)


def _deciding(method: FrameMethod | TaskMethod, elements: Sequence[Element]) -> Finding | None:
    """Return a method's worst finding among the typical actions that count."""
    typical = [each.typical for each in elements if each.counts and method.key in each.typical.by_method]
    found = [(action.by_method[method.key], action) for action in typical]
    found = [(finding, action) for finding, action in found if not finding.guessed]
    ranks = [(finding.risk, action.method == method.key, finding.severity) for finding, action in found]
    return found[ranks.index(max(ranks))][0] if found else None


def _for_reference(
    assessment: Assessment, method: FrameMethod | TaskMethod, elements: Sequence[Element]
) -> Finding | None:
    """Return what a method that decides no element finds. A method that is for no kind of action keeps its risk."""
    typical = [each.typical for each in elements if each.counts] or [each.typical for each in elements]
    if isinstance(method, TaskMethod):
        finding = method.rate(assessment, [action.segment for action in typical])
        return finding if method.of_recording else _without_risk(finding)
    if not (elements and method.listed):
        return None
    scores = assessment.scores[method.key]
    frame = max((action.key_frame for action in typical), key=lambda at: np.nan_to_num(scores.value[..., at]).max())
    return _without_risk(frame_finding(method, scores, frame))


def _without_risk(finding: Finding) -> Finding:
    meaning = _("For reference: it decides no element") if finding.assessed else finding.meaning
    return replace(finding, risk=None, highest_risk=0, error_risks=None, meaning=meaning)


def _peak(assessment: Assessment, method: FrameMethod, elements: Sequence[Element]) -> Peak:
    finding, scores = (
        _deciding(method, elements) or _for_reference(assessment, method, elements),
        assessment.scores[method.key],
    )
    if finding is None or finding.frame is None:
        return Peak(0, 0, 0, marked=False)
    value, lowest, highest = (
        round(float(np.max(each[..., finding.frame]))) for each in (scores.value, scores.lowest, scores.highest)
    )
    return Peak(value, lowest, highest, assessment.guess_matters(method, finding.frame))


def _too_little(assessment: Assessment, findings: Findings) -> bool:
    hidden, scored_s = assessment.marked & ~assessment.vouched, assessment.exposure_s.sum()
    lasting = sustained(assessment.scored.view(np.int8), frames_in(assessment.time_s, assessment.settings.moment_s))
    clear_s = assessment.exposure_s @ (~hidden[list(PARTS).index("trunk")] & (hidden.sum(0) <= 2)) * lasting.any()
    wanted_s = min(_LEAST_CLEAR_S, assessment.duration_s @ ~assessment.conditions.excluded / 2)
    guessed_s = sum(action.end_s - action.start_s for action in findings.for_review)
    return bool(clear_s < max(wanted_s, _LEAST_CLEAR_SHARE * scored_s) or guessed_s > _MOST_GUESSED_SHARE * scored_s)
