"""From frames to a verdict: peaks, time at each level, and the worst moments."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.language import _
from .assessment import RISK_NAMES, Assessment
from .methods.burden import Burden
from .methods.entry import Finding, FrameMethod, span_text, worse_side
from .methods.iso import Hold
from .methods.registry import frame_methods, task_methods
from .timing import frames_in
from .work import seconds_by

UNDETERMINED = "undetermined"
MOMENTS = 5
_APART_S = 1.5


@dataclass(frozen=True)
class Peak:
    """The highest that a score stayed for ``moment_s``: as assumed, and over all that the task leaves unsaid."""

    value: int
    lowest: int
    highest: int
    marked: bool
    """Whether it is reached only where a joint came from a template."""


@dataclass(frozen=True, eq=False)
class Findings:
    """What a whole recording comes to."""

    by_method: dict[str, Finding]
    """By each method's key. If nobody was scored, only those that rate the work as a whole."""
    peaks: dict[str, Peak]
    """Of each method that scores frames; empty if nobody was scored."""
    moments: tuple[int, ...]
    """Frames, the worst first. Within a task, no two have the same OWAS code."""
    risk_s: Floats
    """(5,) time at each risk."""
    undetermined: bool = False
    """Whether there is no verdict because the camera is wrongly described."""

    @property
    def risks(self) -> dict[str, int]:
        """What each method alone makes of the verdict; empty if nobody was scored."""
        return {key: each.risk for key, each in self.by_method.items() if self.peaks and each.risk is not None}

    @property
    def risk(self) -> int | None:
        """The verdict, as an index into ``RISK_NAMES``; None if nobody was scored, or it is undetermined."""
        return max(self.risks.values(), default=None)

    @property
    def highest_risk(self) -> int | None:
        """The verdict if all that the task leaves unsaid were at its worst."""
        return max((max(risk, self.by_method[key].highest_risk) for key, risk in self.risks.items()), default=None)

    @property
    def marked(self) -> dict[str, bool]:
        """Whether each of ``risks`` is reached only where a joint came from a template."""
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
        """One of ``RISK_NAMES``, or ``undetermined``; None if nobody was scored."""
        return UNDETERMINED if self.undetermined else None if self.risk is None else RISK_NAMES[self.risk]


def sustained(values: NDArray[Any], frames: int) -> NDArray[Any]:
    """Return the least value among the ``frames`` round each frame."""
    frames = min(frames, len(values))
    padded = np.pad(values, (frames // 2, (frames - 1) // 2), constant_values=min(values.min(), 0))
    least = values.copy()
    for shift in range(frames):
        np.minimum(least, padded[shift : shift + len(values)], out=least)
    return least


def findings_of(assessment: Assessment) -> Findings:
    """Apply every method to the whole of an assessment."""
    rated = {method.key: method.rate(assessment) for method in task_methods()}
    risk_s = seconds_by(assessment, assessment.risk, len(RISK_NAMES))
    if not assessment.scored.any():
        return Findings(rated, {}, (), risk_s, bool(assessment.faults))
    window = frames_in(assessment.time_s, assessment.settings.moment_s)
    if not sustained(assessment.scored, window).any():
        window = 1
    peaks = {method.key: _peak(assessment, method, window) for method in frame_methods()}
    peaked = {method.key: _finding(method, peaks[method.key]) for method in frame_methods()}
    return Findings(peaked | rated, peaks, _moments(assessment, window), risk_s)


def _peak(assessment: Assessment, method: FrameMethod, window: int) -> Peak:
    scores, unmarked = assessment.scores[method.key], ~assessment.marked[method.parts].any(0)
    value, lowest, highest, measured = (
        round(float(sustained(worse_side(np.nan_to_num(each)), window).max()))
        for each in (scores.value, scores.lowest, scores.highest, scores.value * unmarked)
    )
    return Peak(value, lowest, highest, measured < 0.95 * value)


def _finding(method: FrameMethod, peak: Peak) -> Finding:
    step, rated = method.rounded_to, bool(peak.value or not method.unit)
    value, lowest, highest = (step * round(each / step) for each in (peak.value, peak.lowest, peak.highest))
    points = f"{method.label} {value}" + f" ({lowest}-{highest})" * (lowest != highest)
    return Finding(
        risk=int(method.risk(peak.value)),
        highest_risk=int(method.risk(peak.highest)),
        marked=peak.marked,
        meaning=method.meaning(peak.value),
        value=value if rated else None,
        unit=method.unit,
        span=span_text(lowest, highest) if rated else "",
        brief="" if method.unit else _("{score} from templates", score=points) if peak.marked else points,
    )


def _moments(assessment: Assessment, window: int) -> tuple[int, ...]:
    """Take the worst frame again and again, each time setting aside what is near it in time, and what is like it."""
    scores = assessment.reba.final.max(0) + assessment.rula.final.max(0) + np.nan_to_num(assessment.l5s1_n) / 1e4
    by_frame = 30 * (assessment.risk.astype(np.float32) + 1) + scores
    severity, codes, moments = sustained(by_frame, window), assessment.owas.code, list[int]()
    while len(moments) < MOMENTS and severity.max() > 0:
        # The mildest frame of the worst stretch shows a score that lasted, as a peak is.
        first = max(int(severity.argmax()) - window // 2, 0)
        frame = first + int(by_frame[first : first + window].argmin())
        if moments and assessment.risk[frame] == 0:
            break
        moments.append(frame)
        alike = (codes == codes[frame]) & assessment.conditions.named(assessment.conditions.at(frame).name)
        near = abs(assessment.time_s - assessment.time_s[frame]) < _APART_S + assessment.settings.moment_s
        severity[sustained(~alike, window) == 0] = severity[near] = 0
    return tuple(moments)
