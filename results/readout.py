"""Every method's scores in a few characters, for the window and for captions. They read the same in any language."""

import math

import numpy as np

from ..ergonomics.assessment import Assessment
from ..ergonomics.findings import Findings
from ..ergonomics.methods.entry import Readout
from ..ergonomics.methods.registry import frame_methods, point_methods, task_methods
from .wording import MARK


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


def peak_readout(findings: Findings) -> dict[str, str]:
    """Return each method's worst over a recording, by label."""
    rows = {
        ", ".join(filter(None, (method.label, method.unit))): f"{peak.value:,}" + MARK * peak.marked
        for method in frame_methods()
        if (peak := findings.peaks.get(method.key))
    }
    figures = [figure for finding in findings.by_method.values() for figure in finding.figures if figure.label]
    return rows | {figure.label: f"{figure.value:.2f}" if figure.value else "–" for figure in figures}
