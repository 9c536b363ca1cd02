"""A method that is only registered reaches everything that shows methods."""

import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from ergodepth import Limits, Study, improve, population, write_recording
from ergodepth.analysis.ranking import standing_of, write_ranking
from ergodepth.analysis.saving import save_result
from ergodepth.cli.main import main
from ergodepth.design.improve.population import trial_of
from ergodepth.ergonomics import Task, TaskRow, WhatIf
from ergodepth.ergonomics.methods import registry
from ergodepth.ergonomics.methods.entry import Finding, FrameMethod, FrameScores, ScoreLimit, TaskMethod
from ergodepth.reports.assessment.workbook import write_workbook
from ergodepth.reports.comparison import compare
from ergodepth.reports.headline import headline
from ergodepth.results.readout import frame_readout, peak_readout, points_line
from ergodepth.results.result import Result


def reach_points(work):
    points = np.array([[21], [23]], np.int8) * work.scored
    return FrameScores(points, points - work.scored, points + work.scored)


def rate_pace(work, segments):
    return Finding(risk=4, meaning="Slow down", value=9.5, digits=1, summary={"pace": 9.5}, ranked={"pace": 9.5})


REACH = FrameMethod(
    key="reach", name="Reach rating", label="RCH", score=reach_points, risk=lambda points: 4 * np.greater(points, 22),
    meaning=lambda points: "Move closer", guides=(22,), top=30, typed=lambda sheet, settings: 23,
    limit=ScoreLimit(lifts=20, hand_work=25), decides=lambda work, segment: segment.kind not in ("walk", "rest"),
)  # fmt: skip
PACE = TaskMethod(
    key="pace", name="Pace rating", rate=rate_pace, columns=lambda work: {"pace_hurried": work.scored},
    readout=lambda work, frame: {"PACE": [("9.5", "")]}, typed=lambda row, settings: rate_pace(None, ()),
    hazard="repetition", limit=ScoreLimit(lifts=10, digits=1), of_recording=True,
)  # fmt: skip


@pytest.fixture
def register():
    methods = list(registry.METHODS)
    yield registry.METHODS.append
    registry.METHODS[:] = methods


@pytest.fixture
def stored_with(short_cycle, tmp_path, register):
    def stored(method):
        plain = Result(short_cycle.truth, short_cycle.body)
        assert plain.findings.verdict != "very_high"
        register(method)
        return save_result(plain, tmp_path / "result")

    return stored


def first_row(path):
    with path.open(encoding="utf-8-sig") as file:
        return next(csv.DictReader(file))


def require_everywhere(result, method, value, meaning):
    folder = result.folder
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["verdict"] == summary["verdict_by_method"][method.key] == "very_high"
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert method.name in report and f">{value}<" in report and meaning in report
    write_workbook(result, folder / "book.xlsx")
    rows = list(openpyxl.load_workbook(folder / "book.xlsx")["Summary"].values)
    assert [(row[1], *row[4:6]) for row in rows if row[0] == method.name] == [(value, "Very high", meaning)]
    write_ranking(folder / "batch", [(Path("a"), folder, standing_of(result))])
    ranked = first_row(folder / "batch/ranking.csv")
    assert ranked[method.key] == ranked["deciding_score"] == str(value) and ranked["deciding_method"] == method.key
    assert ranked["decided_by"].endswith(str(value)) and ranked["decided_by"] in headline(result)
    compare(result, result, folder / "both.html")
    assert method.name in (folder / "both.html").read_text(encoding="utf-8")
    return summary, first_row(folder / "frames.csv"), report


def test_a_method_that_scores_frames(stored_with):
    result = stored_with(REACH)
    summary, row, report = require_everywhere(result, REACH, 23, "Move closer")
    assert [row[name] for name in ("reach_left", "reach_highest_right")] == ["21", "24"]
    assert {(each["score"], each["risk"]) for each in summary["actions"] if each["method"]} == {(23, "very_high")}
    assert summary["peaks"]["reach"] == {"value": 23, "lowest": 22, "highest": 24, "marked": False}
    assert ">RCH</text>" in report and "RCH 23" in headline(result)
    assert frame_readout(result.assessment, 0)["RCH"] == [("21", "20–22"), ("23", "22–24")]
    assert peak_readout(result.findings)["RCH"] == "23" and points_line(result.assessment, 0).endswith("RCH 23")


def test_a_method_that_rates_the_whole_task(stored_with):
    result = stored_with(PACE)
    summary, row, _ = require_everywhere(result, PACE, 9.5, "Slow down")
    assert (summary["pace"], row["pace_hurried"]) == (9.5, "1") and row["risk"] != "very_high"
    assert "Pace rating 9.5" in headline(result) and frame_readout(result.assessment, 0)["PACE"] == [("9.5", "")]


@pytest.mark.parametrize("recorded", [True, False])
@pytest.mark.parametrize(("method", "value", "meaning"), [(REACH, "23", "Move closer"), (PACE, "9.5", "Slow down")])
def test_a_method_is_in_a_study_and_its_survey(stored_with, tmp_path, recorded, method, value, meaning):
    folder, study = stored_with(method).folder, Study.create(tmp_path / "site")
    study.put("jobs", process="Store", job="Loading")
    given = {"recordings": folder} if recorded else {"trunk_flexion_deg": 0}
    study.put("tasks", job="Loading", task="Boxes", hours_per_day=2, **given)
    task = study.outcome().tasks["Loading", "Boxes"]
    if method is REACH and not recorded:  # Typed work has no actions for it to decide.
        assert task.risk == 0 and [method.key, value, None] in [row[:3] for row in task.worst.methods]
        return
    assert task.risk == 4 and [method.key, value, 4] in [row[:3] for row in task.worst.methods]
    hazards = [
        hazard for hazard, cause, _remedy in task.worst.causes if cause.startswith(f"{method.name} {value}: {meaning}")
    ]
    # A recording's awkward postures are listed by body part, and not by method.
    assert hazards == (["repetition"] if method is PACE else [])
    assert task.steady_shares[4] > (0.999 if method is PACE else 0.5)
    study.export(tmp_path / "survey.html")
    sheets, plan = (tmp_path / "survey.html").read_text(encoding="utf-8").rsplit("Improvement plan", 1)
    assert method.name in sheets and meaning in sheets and f"{method.name}\xa0{value}" in plan


def test_improve_holds_lifts_to_a_methods_limit(short_cycle, register, tmp_path):
    def light_lift():
        return Result(short_cycle.truth, short_cycle.body, task=Task((TaskRow(load_kg=3),)))

    only_height = Limits(fixed=("destination", "distance", "turn", "rate", "load"))
    register(replace(PACE, rate=lambda work, segments: replace(rate_pace(work, segments), risk=1)))
    assert trial_of(light_lift(), WhatIf()).scores({"work_height_m": 0.75}).by_key["pace"].within
    register(REACH)
    found = improve(light_lift(), tmp_path / "better", only_height, report=False)
    assert not found.enough  # No change brings its 23 points down to 20.
    assert [(found.scores.values[key], found.scores.limits[key]) for key in ("reach", "pace")] == [(23, 20), (9.5, 10)]
    assert (found.population.under_limit["reach"], found.population.under_limit["pace"]) == (0, 1)
    page = (tmp_path / "better/options.html").read_text(encoding="utf-8")
    assert "Share with Reach rating up to 20" in page and "Share with Pace rating up to 10.0" in page


def test_hand_work_is_held_only_to_the_limits_that_are_for_it(short_cycle, register):
    register(REACH)
    register(PACE)
    result = Result(short_cycle.truth, short_cycle.body, task=Task((TaskRow(kind="action", action="hand_work"),)))
    assert population(result).limits == {"rula": 4, "reach": 22}  # Its own limit of 25 would allow a very high risk.


@pytest.mark.parametrize("breaks_ties", [True, False])
def test_a_methods_peak_breaks_a_tie_in_the_ranking(stored_with, breaks_ties):
    standing = standing_of(stored_with(replace(REACH, breaks_ties=breaks_ties)))
    worse = replace(standing, scores={**standing.scores, "reach": 24})
    assert (worse.order < standing.order) == breaks_ties


def test_a_method_that_decides_is_named_in_the_printed_ranking(short_cycle, register, tmp_path, capsys):
    register(REACH)
    write_recording(short_cycle.recording, tmp_path / "one.npz")
    paths = [str(tmp_path / "one.npz"), shutil.copy(tmp_path / "one.npz", str(tmp_path / "two.npz"))]
    assert main(["analyze", *paths, "--out", str(tmp_path / "out"), "--no-report", "--jobs", "1"]) == 0
    lines = capsys.readouterr().out.splitlines()
    at = next(at for at, line in enumerate(lines) if line.startswith("rank"))
    assert lines[at + 1].endswith("RCH 23")
