"""The worst that one method makes of a recording, as far as that is sure."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Bools, Floats
from ..core.language import _
from .assessment import Assessment
from .methods.entry import Finding, FrameMethod, span_text, worse_side
from .timing import frames_in, smoothed, sustained

_SURE_SEVERITY = 50
_MOMENTS = 1.5
"""A risk is not just passed through if it adds up to so many times ``moment_s``."""


@dataclass(frozen=True)
class Peak:
    """The highest that a score stayed for ``moment_s``: as assumed, and over all that the task leaves unsaid."""

    value: int
    """With every frame at its likeliest score."""
    lowest: int
    highest: int
    marked: bool
    """Whether a joint that came from a template could change the risk of ``sure``."""
    sure: int
    """With every frame at what it surely reaches, if that is a lower risk. The verdict rests on this."""


class Course:
    """One method's (frames,) scores, of the worse side, as they count towards a verdict."""

    def __init__(self, assessment: Assessment, method: FrameMethod) -> None:
        self.assessment, self.method, self.scores = assessment, method, assessment.scores[method.key]
        self._window = frames_in(assessment.time_s, assessment.settings.moment_s)
        self._brief = assessment.conditions.pinned | (assessment.holding & method.counts_instants)
        value, sure = np.nan_to_num(self.scores.value), np.nan_to_num(self.scores.ranges["sure"])
        doubtful = (method.risk(sure) < method.risk(value)) & ~assessment.conditions.pinned
        counted = self._without_passing(np.where(doubtful, sure, value))
        self._doubt, self.counted = value - counted, self._of_frames(counted)
        self.likeliest = self._of_frames(value)
        self.top = self.lasting(self.counted).max()

    def _without_passing(self, points: NDArray[Any]) -> NDArray[Any]:
        """A risk that empty hands pass through just once, as on the way to the floor, counts as the one below."""
        work, method = self.assessment, self.method
        vouched = work.conditions.pinned | work.holding
        least_s = min(_MOMENTS * work.settings.moment_s, work.duration_s.sum() / 2) - 1e-6
        while not method.unit and (risks := method.risk(self.lasting(self._of_frames(points)))).any():
            risk = risks.max()
            frames = (smoothed((risks == risk).astype(np.int32), self._window) > 0) & (
                method.risk(self._of_frames(points)) >= risk
            )
            if (vouched & frames).any() or work.duration_s @ frames >= least_s:
                break
            below = max(score for score in range(int(points.max())) if method.risk(score) < risk)
            points = np.where(work.conditions.pinned, points, np.minimum(points, below))
        return points

    def _of_frames(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(worse_side(np.nan_to_num(values)) * ~self.assessment.conditions.dismissed)

    def lasting(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return what each frame's value comes to once it must last."""
        return np.where(self._brief, values, sustained(values, self._window))

    def peak_with(self, values: NDArray[Any]) -> float:
        """Return the sure peak if the frames had other likeliest values, and the same doubt."""
        values = np.nan_to_num(values)
        return float(self.lasting(self._of_frames(np.maximum(values - self._doubt, np.minimum(values, 1)))).max())

    @property
    def showing(self) -> Bools:
        """The frames whose own score is the peak, in a stretch that makes it one."""
        near = smoothed((self.lasting(self.counted) == self.top).astype(np.int32), self._window) > 0
        return np.asarray(near & (self.counted == self.top))

    def frame_of(self, severity: Floats) -> int:
        """Return the most severe of the frames that show the peak, one that is sure before one that is not."""
        return int(np.where(self.showing, severity + _SURE_SEVERITY * (self.counted == self.likeliest), -1).argmax())

    def peak(self, frame: int) -> Peak:
        """``frame`` shows it."""
        assessment, method = self.assessment, self.method
        ends = (self.scores.value, self.scores.lowest, self.scores.highest)
        value, lowest, highest = (round(float(self.lasting(self._of_frames(each)).max())) for each in ends)
        seen = self.lasting(self.counted * ~assessment.marked[method.parts].any(0)).max()
        marked = method.risk(seen) < method.risk(self.top) or not seen
        return Peak(
            value, lowest, highest, bool(marked and assessment.guess_matters(method, frame)), round(float(self.top))
        )

    def finding(self, frame: int, peak: Peak) -> Finding:
        method, step = self.method, self.method.rounded_to
        if not peak.sure:
            return Finding(risk=None, assessed=False, meaning=method.meaning(0), unit=method.unit)
        ranges = [self.peak_with(self.scores.lowest), self.peak_with(self.scores.highest)]
        errors = [np.max(self.scores.ranges[end][..., frame]) for end in ("error_low", "error_high")]
        value, lowest, highest, low, high = (step * round(float(each) / step) for each in (self.top, *ranges, *errors))
        points = f"{method.label} {value}" + f" ({lowest}-{highest})" * (lowest != highest)
        return Finding(
            risk=int(method.risk(self.top)),
            highest_risk=int(method.risk(ranges[1])),
            marked=peak.marked,
            meaning=method.meaning(peak.sure),
            value=value,
            unit=method.unit,
            span=span_text(lowest, highest),
            error_span=span_text(low, high),
            frame=frame,
            brief="" if method.unit else _("{score} from templates", score=points) if peak.marked else points,
        )
