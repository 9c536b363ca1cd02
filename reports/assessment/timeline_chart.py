"""The timeline's geometry. Its size does not grow with the recording's length."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bools, Floats
from ...core.language import _
from ...core.spill import release_pages, releasing
from ...ergonomics.actions.kinds import KINDS
from ...ergonomics.assessment import Assessment
from ...ergonomics.methods.entry import FrameMethod, worse_side
from ...ergonomics.methods.registry import frame_methods
from ...render.colours import posture_colour
from ...results.result import Result
from ...results.summary import coverage_frames, length_s, posture_seconds
from ...results.wording import clock
from ..document.blocks import Strip, TimelineChart
from ..document.cells import RISK_CODES, SEEN_CODES, colour_code

SLICES = 600
"""Each is one unit wide in the drawing."""
_TICKS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 86_400)
_INK, _PALE = "#1f3d52", "#d5e2ea"
_STRIP, _TRACE = 11, 40
ACTION_CODES = dict(
    zip(
        KINDS,
        ("#c9ced4", "#e9ecef", "#8a9199", "#56b4e9", "#1f3d52", "#3f7fb5", "#009e73", "#7ad0b0", "#2d6a4f", "#7a5cc0",
         "#c3b4ee", "#cc79a7"),
        strict=True,
    )
)  # fmt: skip
"""Greys for the kinds that need no score. None is a risk's yellow, orange or red."""


class Slices:
    """Equal slices of a recording's length."""

    def __init__(self, result: Result, count: int) -> None:
        self._time_s, self._duration_s = result.assessment.time_s, result.assessment.duration_s
        self.edges_s = self._time_s[0] + np.linspace(0, max(length_s(result), 1e-6), count + 1)
        self._frames = np.searchsorted(self._time_s, self.edges_s + 1e-9, side="right") - 1
        self._into_s = np.minimum(self.edges_s - self._time_s[self._frames], self._duration_s[self._frames])

    def shares(self, flags: Bools) -> Floats:
        """Return how much of each slice the flagged frames fill."""
        before_s = np.append(0, np.cumsum(self._duration_s * flags))[self._frames]
        return np.asarray(np.diff(before_s + self._into_s * flags[self._frames]) / np.diff(self.edges_s))

    def highest(self, values: NDArray[Any], scored: Bools) -> Floats:
        """Return each slice's highest value on scored frames; NaN if it has none."""
        peaks = np.fmax.reduceat(np.where(scored, values, np.float32("nan")), self._frames[:-1])
        return np.where(self.shares(scored) > 1e-9, peaks, np.nan)


def timeline_chart_of(result: Result, numbered: int) -> TimelineChart:
    """Lay out actions, their risks, the frames' scores and what was seen, and mark the first ``numbered`` elements."""
    assessment, slices = result.assessment, Slices(result, SLICES)

    def strip(label: str, layers: list[tuple[Bools, str]], height: int = _STRIP) -> Strip:
        filled = np.cumsum([slices.shares(flags) for flags, _ in releasing(layers)], axis=0)
        areas = [(_area(share, height), layers[at][1]) for at, share in enumerate(filled) if layers[at][0].any()]
        return Strip(label, height, areas[::-1])

    kinds, risks = np.full((2, len(assessment.time_s)), -1, np.int8)
    for action in assessment.actions:
        kinds[action.frames] = KINDS.index(action.kind)
        if result.findings.risk is not None and (action.counts or not action.method):
            risks[action.frames] = action.risk
    postures = sorted(posture_seconds(result))
    layers = [
        ((assessment.posture == name) & assessment.scored, colour_code(posture_colour(name))) for name in postures
    ]
    overall = [
        strip(_("Action"), [(kinds == at, ACTION_CODES[kind]) for at, kind in enumerate(KINDS)], 16),
        strip(_("Risk"), [(risks == at, RISK_CODES[at]) for at in range(4, -1, -1)], 16),
    ]
    events = [strip(_("Posture"), layers or [(assessment.scored, _INK)])]
    events += [strip(_("Load held"), [(assessment.holding, _INK)])] * bool(assessment.holding.any())
    if result.out_of_reach is not None:
        events.append(strip(_("Out of reach"), [(result.out_of_reach, RISK_CODES[3])]))
    events.append(strip(_("Seen"), [(flags, SEEN_CODES[name]) for name, flags in coverage_frames(result).items()]))

    start_s, span_s = slices.edges_s[0], slices.edges_s[-1] - slices.edges_s[0]
    step_s = next((step_s for step_s in _TICKS_S if span_s / step_s <= 10), span_s)
    ticks_s = np.arange(np.ceil(start_s / step_s), (start_s + span_s) / step_s + 1e-9) * step_s
    ticks = [(round(SLICES * (at_s - start_s) / span_s, 1), clock(at_s).removesuffix(".0")) for at_s in ticks_s]
    moments = [
        round(SLICES * (assessment.time_s[at] - start_s) / span_s, 1) for at in result.findings.moments[:numbered]
    ]
    return TimelineChart(SLICES, [overall, _traces(assessment, slices), events], ticks, moments)


def _traces(assessment: Assessment, slices: Slices) -> list[Strip]:
    def trace(label: str, values: Any, highest: Any, top: float, guides: dict[float, str]) -> Strip:
        shares, pale = (np.clip(slices.highest(each, assessment.scored) / top, 0, 1) for each in (values, highest))
        marks = tuple((round(_TRACE * (1 - value / top), 1), text) for value, text in guides.items())
        return Strip(label, _TRACE, [(_area(np.nan_to_num(pale), _TRACE), _PALE)], _steps(shares, _TRACE), marks)

    def method_trace(method: FrameMethod) -> Strip:
        release_pages()
        scores = assessment.scores[method.key]
        values, guides = worse_side(scores.value), {at: f"{at:,} {method.unit}".rstrip() for at in method.guides}
        return trace(
            method.label, values, worse_side(scores.highest), max(method.top, np.nan_to_num(values).max()), guides
        )

    flexion, drawn = assessment.angles.trunk_flexion_deg, [method for method in frame_methods() if method.guides]
    return [
        *(method_trace(method) for method in drawn if not method.unit),
        trace(_("Trunk flexion"), flexion, 0 * flexion, 120, {20: "20°", 60: "60°", 90: "90°"}),
        *(method_trace(method) for method in drawn if method.unit),
    ]


def _steps(shares: Floats, height: int) -> str:
    """Return the path of a step line, broken where the share is NaN."""
    heights = np.nan_to_num(np.round(height * (1 - shares), 1), nan=-1)
    starts = np.flatnonzero(np.diff(heights, prepend=-2)).tolist()
    path = []
    for start, stop in zip(starts, [*starts[1:], len(heights)], strict=True):
        if heights[start] >= 0:
            joined = start and heights[start - 1] >= 0
            path.append(f"{'V' if joined else f'M{start} '}{heights[start]:g}H{stop}")
    return "".join(path)


def _area(shares: Floats, height: int) -> str:
    return f"{_steps(np.clip(shares, 0, 1), height)}V{height}H0Z"
