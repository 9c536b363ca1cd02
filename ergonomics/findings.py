"""From frames to a verdict: what is sure, the moments that show it, and what could still change it."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Floats
from ..core.spill import releasing
from .assessment import PARTS, RISK_NAMES, Assessment
from .methods.burden import Burden
from .methods.entry import Doubt, Finding
from .methods.iso import Hold
from .methods.registry import frame_methods, task_methods
from .peaks import Course, Peak
from .task.conditions import frames_of
from .timing import bridged, stretches
from .work import seconds_by

UNDETERMINED, INFEASIBLE, NOT_ASSESSED = "undetermined", "infeasible", "not_assessed"
MOST_DOUBTS = 20
_APART_S = 1.0
_LEAST_CLEAR_S, _LEAST_CLEAR_SHARE = 1.0, 0.25
"""Of the scored time must show the trunk and most other parts, before anything is called low or negligible."""
_UNSAID = {
    "load_kg": (1, ("load_kg",)),
    "grip": (1, ("grip",)),
    "wrist": (1, ("wrist_deg", "wrist_deviated", "wrist_twisted")),
    "support": (0, ("arm_supported", "trunk_supported")),
}
"""Columns of the task, with the end of ``worksheet_range`` at which they differ, and in which values."""


@dataclass(frozen=True, eq=False)
class Findings:
    """What a whole recording comes to."""

    by_method: dict[str, Finding]
    """By each method's key. If nobody was scored, only those that rate the work as a whole."""
    peaks: dict[str, Peak]
    """Of each method that scores frames; empty if nobody was scored."""
    moments: tuple[int, ...]
    """Frames: the one that set the verdict, those that show the other peaks, and those that the assessor pinned."""
    risk_s: Floats
    """(5,) time at each risk."""
    undetermined: bool = False
    """Whether there is no verdict, because too little was seen or the camera is wrongly described."""
    doubts: tuple[Doubt, ...] = ()
    """Moments that are likely worse than the verdict but not sure, the worst first."""
    needs: tuple[str, ...] = ()
    """The task's columns that are not given and could change the verdict. With any, it is provisional."""
    infeasible: bool = False
    """Whether this is a what-if that cannot be done, and so has no risk."""

    @property
    def risks(self) -> dict[str, int]:
        """What each method that could be applied makes of the verdict; empty if there is none."""
        found = {key: each.risk for key, each in self.by_method.items() if each.risk is not None}
        return found if self.peaks and not (self.undetermined or self.infeasible) else {}

    @property
    def risk(self) -> int | None:
        """The verdict, as an index into ``RISK_NAMES``; None if nobody was scored, or it is undetermined."""
        return max(self.risks.values(), default=None)

    @property
    def highest_risk(self) -> int | None:
        """The verdict if all that the task leaves unsaid were at its worst."""
        return None if self.risk is None else max(self.risk, *(each.highest_risk for each in self.by_method.values()))

    @property
    def strictest(self) -> str | None:
        """The key of the method that set the verdict. Of several, the one whose moment comes first."""
        deciding = [key for key, risk in self.risks.items() if risk == self.risk]
        return max(deciding, key=lambda key: self.by_method[key].frame == self.moments[0], default=None)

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
    """Apply every method to the whole of an assessment."""
    rated = {method.key: method.rate(assessment) for method in releasing(task_methods())}
    risk_s = seconds_by(assessment, assessment.risk, len(RISK_NAMES))
    courses = [Course(assessment, method) for method in releasing(frame_methods())]
    if not any(course.top for course in courses if not course.method.unit):
        return Findings(rated, {}, (), risk_s, bool(assessment.faults or assessment.scored.any()))
    severity = sum(
        (course.counted / max(course.top, 1) + 2.0 * course.method.risk(course.counted) for course in courses),
        np.zeros(len(assessment.time_s), np.float32),
    )
    frames = _peak_frames(courses, severity)
    peaks = {course.method.key: course.peak(frames[course]) for course in courses}
    found = {course.method.key: course.finding(frames[course], peaks[course.method.key]) for course in courses} | rated
    risk = max(each.risk or 0 for each in found.values())
    findings = Findings(
        found, peaks, _moments(assessment, found, severity), risk_s, risk < 2 and _too_little(assessment)
    )
    needs = () if findings.undetermined else _needs(assessment, courses, findings)
    return replace(findings, doubts=_doubts(assessment, courses, rated, risk), needs=needs)


def _too_little(assessment: Assessment) -> bool:
    hidden = assessment.marked
    clear_s = assessment.exposure_s @ (~hidden[list(PARTS).index("trunk")] & (hidden.sum(0) <= 2))
    wanted_s = min(_LEAST_CLEAR_S, assessment.duration_s @ ~assessment.conditions.excluded / 2)
    return bool(clear_s < max(wanted_s, _LEAST_CLEAR_SHARE * assessment.exposure_s.sum()))


def _peak_frames(courses: list[Course], severity: Floats) -> dict[Course, int]:
    """One frame stands for as many peaks as it can."""
    shared = severity + 100 * np.sum([course.showing for course in courses], axis=0, dtype=np.float32)
    return {course: course.frame_of(shared) for course in courses}


def _moments(assessment: Assessment, found: dict[str, Finding], severity: Floats) -> tuple[int, ...]:
    peaks = [
        (each.risk or 0, key in assessment.scores, severity[each.frame], each.frame)
        for key, each in found.items()
        if each.frame is not None
    ]
    peaks.sort(reverse=True)
    # A lift or a hold has a table of its own, and needs a moment only if it alone sets the verdict.
    frames = [frame for at, (_risk, scores_frames, _severity, frame) in enumerate(peaks) if scores_frames or not at]
    for row in assessment.task.of_kind("pin"):
        span = frames_of(row, assessment.time_s)
        if assessment.scored[span].any() and not any(span.start <= frame < span.stop for frame in frames):
            frames.append(span.start + int((severity[span] + assessment.scored[span]).argmax()))
    return tuple(dict.fromkeys(frames))


def _doubts(assessment: Assessment, courses: list[Course], rated: dict[str, Finding], risk: int) -> tuple[Doubt, ...]:
    time_s, doubts = assessment.time_s, [doubt for each in rated.values() for doubt in each.doubts if doubt.risk > risk]
    likely = np.array([course.method.risk(course.likeliest) for course in courses]).max(0)
    lasting = np.array([course.method.risk(course.lasting(course.likeliest)) for course in courses])
    worst = lasting.max(0)
    for start, stop in stretches(bridged(likely > risk, time_s, _APART_S)).tolist():
        if worst[start:stop].max() > risk:
            at_worst = start + np.flatnonzero(worst[start:stop] == worst[start:stop].max())
            frame, end_s = int(at_worst[len(at_worst) // 2]), time_s[stop - 1] + assessment.duration_s[stop - 1]
            method = courses[lasting[:, frame].argmax()].method
            doubts.append(Doubt(frame, float(time_s[start]), float(end_s), int(worst[frame]), method.key))
    return tuple(sorted(doubts, key=lambda each: (-each.risk, each.start_s - each.end_s))[:MOST_DOUBTS])


def _needs(assessment: Assessment, courses: list[Course], findings: Findings) -> tuple[str, ...]:
    """Those that change the verdict alone; or, where it takes several together, all that are not given."""
    risk, sheet, unsaid, needs = findings.risk or 0, assessment.worksheet, [], []
    for column, (end, names) in _UNSAID.items():
        values = {name: getattr(assessment.worksheet_range[end], name) for name in names}
        if not any(((values[name] != getattr(sheet, name)) & assessment.scored).any() for name in names):
            continue
        unsaid += [column] * end
        cases, risks = list(assessment.cases(sheet, **values)), dict(findings.risks)
        for course in courses:
            if rework := course.method.rework:
                parts = [rework(assessment, at)["value"] * assessment.scored[at.frames] for at in releasing(cases)]
                risks[course.method.key] = int(course.method.risk(course.peak_with(np.concatenate(parts, -1))))
        needs += [column] * (max(risks.values()) > risk if end else max(risks.values()) < risk)
    if needs in ([], ["support"]) and any(findings.by_method[each.method.key].highest_risk > risk for each in courses):
        needs = unsaid + needs
    if not (assessment.conditions.each(lambda row: row.load_kg is None) & assessment.scored).any():
        needs = ["held" if column == "load_kg" else column for column in needs]
    needs += [column for each in findings.by_method.values() if each.highest_risk > risk for column in each.needs]
    return tuple(dict.fromkeys(needs))
