"""Symptoms lead to care and to a job's priority, and nothing in a study tells of one person."""

import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import openpyxl
import pypdf
import pytest

from ergodepth import InputError
from ergodepth.cli.main import main
from ergodepth.study.symptoms.codes import is_mistyped, new_codes
from ergodepth.study.symptoms.groups import FILE, groups_of, joined_jobs
from ergodepth.study.symptoms.questions import symptom_class

from .typed import html, rows

HEADER = ["job", "symptoms", "neck_duration", "neck_severity", "neck_frequency"]
WELL, UNWELL = ["no"], ["yes", 3, 3, 3]


def book_of(*sheets):
    book = openpyxl.Workbook()
    for at, lines in enumerate(sheets):
        sheet = book.create_sheet() if at else book.active
        for line in lines:
            sheet.append(line)
    book.save("answers.xlsx")
    return "answers.xlsx"


def test_symptoms_are_classed_by_the_guides_rule():
    given = [(3, 3, 3), (5, 2, 5), (3, 4, 2), (2, 2, 3), (2, 4, 2), (5, 1, 5)]
    assert [symptom_class(*each) for each in given] == [3, 2, 2, 2, 1, 1]


@pytest.mark.parametrize("seed", range(20))
def test_no_group_is_small_and_no_job_is_left_out(seed):
    rng = np.random.default_rng(seed)
    sizes = {str(job): int(rng.integers(1, 8)) for job in range(rng.integers(1, 12))}
    groups = joined_jobs(sizes, {job: str(rng.integers(3)) for job in sizes})
    assert all(sum(sizes[job] for job in group) >= 5 for group in groups)
    assert sorted(job for group in groups for job in group) == sorted(sizes) * (sum(sizes.values()) >= 5)


@pytest.mark.parametrize("sizes", [(5,), (5, 5), (5, 6, 9)])
def test_no_member_can_work_out_the_others_from_the_tables(sizes):
    """Whatever is shown, a member who is well or unwell must doubt whether their colleagues are all alike."""
    alike = {}
    for counts in product(*(range(size + 1) for size in sizes)):
        answers = [(str(job), (3 * (at < count),) * 6) for job, count in enumerate(counts) for at in range(sizes[job])]
        alike.setdefault(repr(groups_of(answers, {})), []).append(counts)
    for possible, (job, size), unwell in product(alike.values(), enumerate(sizes), (0, 1)):
        others = {counts[job] - unwell for counts in possible if 0 <= counts[job] - unwell < size}
        assert others not in ({0}, {size - 1})


def test_coded_questionnaires_lead_back_to_those_who_need_care_and_the_study_holds_no_code(study, capsys):
    study.put_all({"workers": [{"worker": "Team", "job": "Loading", "count": 5}, {"worker": "A", "job": "Sorting"}]})
    assert main(["study", "hand-out", "site", "site/health"]) == 1 and "inside the study" in capsys.readouterr().err
    assert main(["study", "hand-out", "site", "nurse"]) == 0
    codes = [row[0] for row in openpyxl.load_workbook("nurse/key.xlsx").active.iter_rows(2, values_only=True)]
    printed = "".join(page.extract_text() for page in pypdf.PdfReader("nurse/questionnaires.pdf").pages)
    assert len({*codes}) == 6 and all(code in printed for code in codes) and "Full name" not in printed
    assert main(["study", "hand-out", "site", "nurse"]) == 1 and "already exists" in capsys.readouterr().err
    sheet = (book := openpyxl.load_workbook("nurse/answers.xlsx")).active
    for at, said in enumerate([["Loading", 0]] * 4 + [["sorting", 1, "③", "심한 통증", 5]], 2):
        for column, value in enumerate(said, 2):
            sheet.cell(at, column, value)
    book.save("nurse/answers.xlsx")
    assert (
        main(["study", "symptoms", "site", "nurse/answers.xlsx"]) == 0 and "Answers read: 5" in capsys.readouterr().out
    )
    (listed,) = openpyxl.load_workbook("nurse/answers-follow-up.xlsx").active.iter_rows(2, values_only=True)
    assert listed[:4] == (codes[4], "Sorting", "Pain complainant", "Neck")
    assert not any(code.encode() in path.read_bytes() for path in study.folder.rglob("*.*") for code in codes)
    assert ["Loading, Sorting", "5", *["0–2"] * 6] in rows(study, form="symptoms")


def test_the_study_is_the_same_whatever_the_only_worker_of_a_job_answers(study):
    stored = set()
    for said in (WELL, UNWELL):
        study.read_symptoms(book_of([HEADER, *[["Loading", *UNWELL]] * 6, ["Sorting", *said]]), overwrite=True)
        stored.add((study.folder / FILE).read_bytes())
    assert len(stored) == 1
    with pytest.raises(InputError, match="already exists"):
        study.read_symptoms("answers.xlsx")
    with pytest.raises(InputError, match="inside the study"):
        study.read_symptoms(Path("answers.xlsx").rename(study.folder / "answers.xlsx"), overwrite=True)


def test_the_forms_boxes_have_the_numbers_that_the_table_takes(study):
    page = html(study, form="questionnaire").replace("\xa0", " ")
    study.export("answers.xlsx", form="questionnaire")
    hints = [cell.comment.text for cell in openpyxl.load_workbook("answers.xlsx").active[1][1:5]]
    offered = [line.split(" ", 1) for hint in hints for line in hint.splitlines()]
    assert len(offered) == 16 and all(f"□ {number}. {words}" in page for number, words in offered)


def test_symptoms_raise_a_job_and_put_it_in_the_plan_also_under_a_new_name(study):
    study.put("tasks", job="Sorting", task="Trays", hours_per_day=1.75, burden="none")
    assert [job.name for job in study.outcome().jobs] == ["Loading", "Sorting"]
    study.read_symptoms(book_of([HEADER, *[["Loading", *WELL]] * 5, *[["Sorting", *UNWELL]] * 4, ["Sorting", *WELL]]))
    study.change("jobs", study.entries["jobs"][1], job="Picking")
    assert [(job.name, job.raised) for job in study.outcome().jobs] == [("Picking", True), ("Loading", False)]
    assert any(row[:3] == ["1", "Picking", "Many of its workers have symptoms"] for row in rows(study))
    assert ["Picking", "5", "0–2", "3–5", "3–5", "raised"] in rows(study, form="symptoms")


def test_every_sheet_and_other_names_of_the_columns_are_read(study):
    wrist = ["Job", "Wrist duration", "wrist_intensity", "손목 빈도", "Name", "breaks_minutes"]
    first = [HEADER, *[["Loading", *WELL]] * 3]
    assert (
        study.read_symptoms(
            book_of(first, [["Night shift"], wrist, *[["Loading", 3, 3, 3, "Secret", 10]] * 3], [["Notes"]])
        )
        == 6
    )
    assert ["Hand, wrist, finger", "6", "3 (50%)", "3 (50%)"] in rows(study, form="symptoms")
    assert b"Secret" not in (study.folder / FILE).read_bytes()


@pytest.mark.parametrize(
    ("sheet", "problem"),
    [
        ([["Loading", *UNWELL]], "has no header"),
        ([[*HEADER, "hip_duration", "hip_severity"], ["Loading", *UNWELL, 3, 3]], "'hip_duration'"),
        ([[*HEADER, "back_1"], ["Loading", *UNWELL, 3]], "'back_1'"),
        ([[*HEADER, "sholder_duration"], ["Loading", *UNWELL, 3]], "Did you mean shoulder_duration"),
        ([HEADER[1:], UNWELL], "has no column job"),
        ([HEADER, ["Loading", "yes", 3, None, 3]], "line 2: neck_severity is empty"),
        ([["code", *HEADER], *[["A1", "Loading", *WELL]] * 2], "line 3: its code repeats"),
        ([["code", *HEADER], ["A3DA6MQ", "Loading", *WELL]], "has a slip in it"),
    ],
)
def test_answers_that_would_be_lost_are_refused(study, sheet, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        study.read_symptoms(book_of([HEADER, ["Loading", *WELL]], sheet))


def test_answers_of_format_1_all_stay_and_lose_their_tie_to_a_small_job(study):
    answers = [["Loading", [0] * 6]] * 5 + [["Sorting", [3, 0, 0, 0, 0, 2]]]
    (path := study.folder / FILE).parent.mkdir()
    path.write_text(json.dumps({"format_version": 1, "answers": answers}))
    page = html(study, form="symptoms")
    assert json.loads(path.read_text())["answers"] == [[["Loading", "Sorting"], classes] for _job, classes in answers]
    assert html(study, form="symptoms") == page and "Loading, Sorting" in page


def test_any_one_wrong_character_in_a_code_shows():
    for code in new_codes(20):
        slips = (
            code[:at] + new + code[at + 1 :]
            for at, old in enumerate(code)
            for new in ("0123456789" if old.isdigit() else "ABCDFHQXY")
            if new != old
        )
        assert not is_mistyped(code.lower()) and all(map(is_mistyped, slips))


def test_the_plan_never_says_that_the_only_worker_of_a_job_has_symptoms(study):
    study.read_symptoms(book_of([HEADER, *[["Loading", *UNWELL]] * 5, ["Sorting", *WELL]]))
    page = html(study)
    assert "counted together: Loading, Sorting" in page and "Many of its workers" not in page
