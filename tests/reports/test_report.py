import re
from dataclasses import replace
from html import unescape

import numpy as np
import openpyxl
import pytest

from ergodepth.analysis.saving import save_result
from ergodepth.cli.main import main
from ergodepth.core.joints import Source
from ergodepth.ergonomics import ScoreSettings, Task, TaskRow
from ergodepth.reports.assessment.page import report_html
from ergodepth.reports.assessment.timeline_chart import Slices
from ergodepth.reports.assessment.workbook import write_workbook
from ergodepth.reports.headline import headline
from ergodepth.results.action_wording import action_score, action_title, work_title
from ergodepth.results.causes import cause_and_remedy
from ergodepth.results.rescoring import rescore
from ergodepth.results.result import Result
from ergodepth.results.wording import clock

NAME = "=<script>상자</script>"
TASK = Task((TaskRow(name=NAME, load_kg=18, grip="poor", hours_per_day=3), TaskRow(0, 0.2, "exclude")))


@pytest.fixture(scope="module")
def plain(short_cycle):
    return Result(short_cycle.truth, short_cycle.body)


def text_of(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", html, flags=re.S)).split())


def first_page(html):
    return text_of(html[: html.index("</article>")])


def frames(result, which, **changes):
    arrays = {name: value[which] for name, value in vars(result.motion).items() if np.ndim(value) and len(value) > 50}
    return replace(result, motion=replace(result.motion, **arrays | changes))


def test_the_first_page_gives_the_verdict_the_elements_and_the_load(plain, short_cycle):
    html = report_html(plain, "en", short_cycle.recording)
    page, action = first_page(html), plain.findings.deciding.typical
    cause, remedy = cause_and_remedy(plain.assessment, action)
    assert f"{action_title(action)}: {action_score(action)}" in page and f"{cause} {remedy}" in page
    assert "Stated: no weight was given" in page and "Seen: something in the hands" in page
    assert "Assumed: no weight in the hands" in html and "Wholly measured 100%" in page and "Signature" in page
    assert clock(plain.motion.time_s[action.key_frame]) in page and "†" not in html
    assert html[: html.index("</article>")].count("<img") == 1
    assert html.count("<img") == 1 + 2 * len(plain.findings.moments)
    assert not re.search(r'(src|href)="(?!data:|#)|url\(|<script', html)
    assert all(name in text_of(html) for name in vars(ScoreSettings()))


def test_much_unseen_time_is_said_beside_the_verdict(plain):
    time_s = plain.motion.time_s
    late = replace(plain.motion, time_s=time_s + np.ptp(time_s) * (time_s > time_s[-4]))
    share = re.search(r"worker was not seen in (\d+)% of", first_page(report_html(replace(plain, motion=late))))
    assert int(share[1]) == pytest.approx(50, abs=5) and "worker was not seen" not in report_html(plain)


def test_the_report_says_what_is_provisional_not_assessed_and_could_be_worse(plain):
    page = first_page(html := report_html(plain))
    assert re.search("Provisional until these are given: [^.]*load", page) and "provisional without" in headline(plain)
    assert re.search(r"NIOSH lifting(, [\w ]+)* Not assessed", text_of(html))
    unsure = frames(plain, slice(None), error_m=np.full(plain.motion.sources.shape, 0.6))
    assert "risk, could be" in first_page(report_html(unsure)) and "risk, could be" in headline(unsure)


def test_the_korean_report_is_korean_and_keeps_users_text_as_text(plain):
    html = report_html(replace(plain, task=TASK, scoring=ScoreSettings(upright_deg=8)), "ko")
    assert "<script" not in html and NAME in text_of(html) and '<html lang="ko">' in html
    assert "18 kg (작업 파일)" in html and "기본값" in html and "load_kg" not in text_of(html)
    assert not re.search(r"\b(the|of|and|risk)\b", text_of(html))
    assert "근골격계부담작업" in html and "녹화 파일이 없어" in html


def test_a_long_gap_and_hidden_legs_are_on_the_first_page(plain):
    sources, time_s = plain.motion.sources.copy(), plain.motion.time_s.copy()
    sources[:, [4, 5, 7, 8]] = Source.TEMPLATE
    time_s[15:] += 90
    page = first_page(report_html(frames(plain, slice(None), sources=sources, time_s=time_s)))
    assert "not seen is 1 min 30 s, from 0:01.0" in page and "legs 100%" in page


def test_nobody_and_a_single_frame_still_report(plain, tmp_path):
    nobody = frames(plain, slice(None), joints_m=plain.motion.joints_m * np.nan)
    assert "No verdict" in first_page(report_html(nobody)) and "Not seen 100%" in first_page(report_html(nobody))
    assert "Verdict" in first_page(report_html(frames(plain, slice(1))))
    write_workbook(nobody, tmp_path / "nobody.xlsx")
    assert openpyxl.load_workbook(tmp_path / "nobody.xlsx").sheetnames == ["Summary", "Task", "Basis", "ergodepth"]


def test_the_timeline_keeps_time_and_peaks_at_any_resolution(plain):
    assessment = plain.assessment
    for count in (3, 1000):
        slices = Slices(plain, count)
        lifted_s = slices.shares(assessment.lifting) @ np.diff(slices.edges_s)
        assert lifted_s == pytest.approx(assessment.duration_s[assessment.lifting].sum())
        assert slices.highest(assessment.l5s1_n, assessment.scored).max() == assessment.l5s1_n.max()


def test_compare_sets_the_elements_side_by_side(plain, tmp_path, capsys):
    results = replace(plain, task=TASK), plain
    folders = [
        str(save_result(each, tmp_path / name, report=False).folder) for each, name in zip(results, "ab", strict=True)
    ]
    command = ["compare", *folders, "--out", str(tmp_path / "both.html")]
    assert main(command) == 0
    text = text_of((tmp_path / "both.html").read_text(encoding="utf-8"))
    before, after = (each.findings.deciding.typical for each in results)
    pair = rf"{action_title(before)} {action_score(before)} High\D* {action_title(after)} {action_score(after)} Medium"
    assert re.search(pair.replace("\xa0", " "), text) and re.search(r"L5/S1 compression \S+ N \S+ N −\S+ better", text)
    assert "Only one of the two results states" in text and "falls from high to medium" in capsys.readouterr().out
    assert main(command) == 1 and "already exists" in capsys.readouterr().err


def evaluated(sheet, place):
    """Work out a cell, with the few functions that our formulas use."""
    value, book = sheet[place].value, sheet.parent
    if not (isinstance(value, str) and value.startswith("=")):
        return value
    known = {
        "INDEX": lambda table, row, column: table[row - 1][column - 1].value,
        "IF": lambda test, yes, no: yes if test else no,
        "OR": lambda *tests: any(tests), "AND": lambda *tests: all(tests), "ISNUMBER": lambda cell: cell is not None,
        "MIN": min, "MAX": max, "ABS": abs, "SQRT": np.sqrt,
    }  # fmt: skip
    known |= {name: book[title][area] for name, each in book.defined_names.items() for title, area in each.destinations}
    return eval(
        re.sub(r"\b[A-Z]\d+\b", lambda cell: repr(evaluated(sheet, cell[0])), value[1:].replace("^", "**")), known
    )


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_workbooks_formulas_give_the_reported_scores_and_it_is_a_task_file(plain, tmp_path, lang):
    result = replace(plain, task=TASK)
    write_workbook(result, tmp_path / "book.xlsx", lang)
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    shown = openpyxl.load_workbook(tmp_path / "book.xlsx", data_only=True)  # As Protected View shows it.
    sheets, lifts = book.worksheets[1], book.worksheets[3]
    formulas = [(each, cell) for each in (sheets, lifts) for row in each.rows for cell in row if cell.data_type == "f"]
    assert all(any(name in cell.value for _, cell in formulas) for name in ("REBA_C", "SQRT", "ISNUMBER"))
    for sheet, cell in formulas:
        assert shown[sheet.title][cell.coordinate].value == pytest.approx(evaluated(sheet, cell.coordinate), rel=1e-3)
    limit = result.assessment.lifts[0].origin.limit
    assert (evaluated(lifts, "T3"), evaluated(lifts, "U3")) == pytest.approx((limit.rwl, limit.index), rel=1e-4)
    named = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value == NAME]
    assert named and all(cell.data_type == "s" for cell in named)
    again = rescore(plain, tmp_path / "book.xlsx")
    assert headline(again) == headline(result) and again.findings.peaks == result.findings.peaks
    assert again.task.rows[:2] == TASK.rows


def test_the_ends_of_a_level_carry_are_not_named_against_their_heights():
    assert work_title("lower", 10, [90, 100]) == "Lower 10 kg, hands at 100 cm"
    assert work_title("lift", 10, [90, 85]) == "Lift 10 kg, hands at 90 cm"
    assert work_title("lift", 10, [20, 85]) == "Lift 10 kg from 20 to 85 cm"


def test_the_errors_of_h_and_v_are_stated_unless_both_ends_were_taped(short_motion, short_cycle):
    taped = {"origin_h_cm": 50, "origin_v_cm": 20, "destination_h_cm": 40, "destination_v_cm": 90}
    span_s = short_cycle.lifts[0].origin.time_s, short_cycle.lifts[0].destination.time_s
    tasks = (Task((TaskRow(*span_s, "lift", load_kg=10, **given),)) for given in ({}, taped))
    seen, measured = (text_of(report_html(Result(short_motion, short_cycle.body, task=task))) for task in tasks)
    assert re.search(r"H can be off by up to [1-9]\d? cm, and V by up to [1-9]\d? cm", seen)
    assert "can be off" not in measured


def test_the_worst_case_names_the_load_that_it_assumes(plain):
    assert "At their worst, with a load of 25 kg, the risk is" in first_page(report_html(plain))
