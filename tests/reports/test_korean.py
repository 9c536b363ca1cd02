"""Notes, errors and headlines are English where they are stored, and Korean where a Korean user reads them."""

import json
import re
from dataclasses import replace

import pytest

from ergodepth.analysis.batch import analyze_all
from ergodepth.analysis.saving import save_result
from ergodepth.core.errors import InputError
from ergodepth.core.language import translated
from ergodepth.ergonomics import read_task
from ergodepth.reports.assessment.page import report_html
from ergodepth.reports.headline import headline, remarks
from ergodepth.results.result import Result
from ergodepth.results.store.files import load_result

ENGLISH = "These columns of task.csv were not used: shift."
KOREAN = "task.csv의 다음 열은 사용하지 않았습니다: shift."


@pytest.fixture
def folder(short_cycle, tmp_path):
    (tmp_path / "task.csv").write_text("load_kg,shift\n5,night\n")
    plain = Result(short_cycle.truth, short_cycle.body, task=read_task(tmp_path / "task.csv"))
    return save_result(replace(plain, notes=(headline(plain), "My {own} note.")), tmp_path / "a", report=False).folder


def test_a_note_is_stored_in_english_and_reported_in_korean_after_reloading(folder):
    summary, result = json.loads((folder / "summary.json").read_text()), load_result(folder)
    assert summary["task_notes"] == [ENGLISH] and summary["notes"] == [headline(result), "My {own} note."]
    korean = translated(headline(result), "ko")
    assert "들기" in korean and not re.search("[a-z]", re.sub(r"\b(kg|cm)", "", korean))
    assert [translated(remark, "ko") for remark in remarks(result, set())] == [korean, "My {own} note.", KOREAN]
    report = report_html(result, "ko")
    assert KOREAN in report and korean in report and ENGLISH not in report


@pytest.mark.parametrize("phrases", [{}, {"phrases": [{"template": "{lost}", "values": {"a": 1}, "context": None}]}])
def test_a_note_whose_phrase_is_absent_or_damaged_stays_in_english(folder, phrases):
    about = json.loads((folder / "motion/about.json").read_text())
    del about["phrases"]
    (folder / "motion/about.json").write_text(json.dumps(about | phrases))
    assert [translated(note, "ko") for note in load_result(folder).task.notes] == [ENGLISH]


@pytest.mark.parametrize(
    ("rows", "korean"),
    [("10,5,1\n", "구간(10~5초)은"), ("0,10,1\n5,15,2\n", "0~10초 구간과 5~15초 구간의 행이 겹치는데")],
)
def test_a_task_files_mistake_is_korean_through_and_through(tmp_path, rows, korean):
    (tmp_path / "task.csv").write_text("start_s,end_s,load_kg\n" + rows)
    with pytest.raises(InputError) as refusal:
        read_task(tmp_path / "task.csv")
    assert korean in translated(refusal.value, "ko")


def test_a_failure_in_a_batch_can_be_told_in_korean(tmp_path):
    (outcome,) = analyze_all([tmp_path / "absent.npz"], tmp_path / "out")
    assert "does not exist" in outcome.message and "does not exist" not in translated(outcome.message, "ko")
