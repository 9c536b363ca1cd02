"""A method that is only registered reaches everything that shows methods."""

import csv
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from ergodepth.analysis.ranking import standing_of, write_ranking
from ergodepth.analysis.saving import save_result
from ergodepth.ergonomics.methods import registry
from ergodepth.ergonomics.methods.entry import Finding, FrameMethod, FrameScores, TaskMethod
from ergodepth.reports.assessment.workbook import write_workbook
from ergodepth.reports.comparison import compare
from ergodepth.reports.headline import headline
from ergodepth.results.readout import frame_readout, peak_readout, points_line
from ergodepth.results.result import Result


def reach_points(work):
    points = np.array([[21], [23]], np.int8) * work.scored
    return FrameScores(points, points - work.scored, points + work.scored)


def rate_pace(work):
    return Finding(
        risk=4, meaning="Slow down", value=9.5, digits=1, brief="pace 9.5", summary={"pace": 9.5}, ranked={"pace": 9.5}
    )


REACH = FrameMethod(
    key="reach", name="Reach rating", label="RCH", score=reach_points, risk=lambda points: 4 * np.greater(points, 22),
    meaning=lambda points: "Move closer", guides=(22,), top=30,
)  # fmt: skip
PACE = TaskMethod(
    key="pace", name="Pace rating", rate=rate_pace, columns=lambda work: {"pace_hurried": work.scored},
    readout=lambda work, frame: {"PACE": [("9.5", "")]},
)  # fmt: skip


@pytest.fixture
def stored_with(short_cycle, tmp_path):
    def stored(method):
        plain = Result(short_cycle.truth, short_cycle.body)
        assert plain.findings.verdict != "very_high"
        registry.METHODS.append(method)
        return save_result(plain, tmp_path / "result")

    methods = list(registry.METHODS)
    yield stored
    registry.METHODS[:] = methods


def first_row(path):
    with path.open(encoding="utf-8-sig") as file:
        return next(csv.DictReader(file))


def require_everywhere(result, method, value, meaning):
    folder = result.folder
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["verdict"] == summary["verdict_by_method"][method.key] == "very_high"
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert f"{method.name}: {meaning}" in report and f"<b>{value}</b>" in report and meaning in report
    write_workbook(result, folder / "book.xlsx")
    rows = list(openpyxl.load_workbook(folder / "book.xlsx")["Summary"].values)
    assert [(row[1], *row[4:6]) for row in rows if row[0] == method.name] == [(value, "Very high", meaning)]
    write_ranking(folder / "batch", [(Path("a"), folder, standing_of(result))])
    assert first_row(folder / "batch/ranking.csv")[method.key] == str(value)
    compare(result, result, folder / "both.html")
    assert method.name in (folder / "both.html").read_text(encoding="utf-8")
    return summary, first_row(folder / "frames.csv"), report


def test_a_method_that_scores_frames(stored_with):
    result = stored_with(REACH)
    summary, row, report = require_everywhere(result, REACH, 23, "Move closer")
    assert [row[name] for name in ("reach_left", "reach_highest_right", "risk")] == ["21", "24", "very_high"]
    assert summary["peaks"]["reach"] == {"value": 23, "lowest": 22, "highest": 24, "marked": False, "sure": 23}
    assert "<td>RCH R</td>" in report and ">RCH</text>" in report and "RCH 23 (22-24)" in headline(result)
    assert frame_readout(result.assessment, 0)["RCH"] == [("21", "20–22"), ("23", "22–24")]
    assert peak_readout(result.findings)["RCH"] == "23" and points_line(result.assessment, 0).endswith("RCH 23")


def test_a_method_that_rates_the_whole_task(stored_with):
    result = stored_with(PACE)
    summary, row, _ = require_everywhere(result, PACE, 9.5, "Slow down")
    assert (summary["pace"], row["pace_hurried"]) == (9.5, "1") and row["risk"] != "very_high"
    assert "pace 9.5" in headline(result) and frame_readout(result.assessment, 0)["PACE"] == [("9.5", "")]
