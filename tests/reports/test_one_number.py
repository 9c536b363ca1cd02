"""An element has one score and one risk, wherever it is shown."""

import re
from dataclasses import replace

import docx
import openpyxl
import pypdf
import pytest

from ergodepth import Result, export
from ergodepth.core.joints import Source
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.ergonomics.assessment import RISK_NAMES
from ergodepth.reports.assessment import page
from ergodepth.reports.assessment.tables_elements import decided_elements
from ergodepth.reports.assessment.worksheets import worksheet_table
from ergodepth.reports.document.blocks import Columns, Grid, Heading, Section
from ergodepth.reports.document.cells import Cell
from ergodepth.reports.document.writing import write_document
from ergodepth.reports.headline import headline
from ergodepth.results.action_wording import action_score, action_title, how_often, risk_text
from ergodepth.results.causes import cause_and_remedy, causes_of
from ergodepth.results.rescoring import lift_row
from ergodepth.results.summary import summary_of
from ergodepth.simulate.actions import Shot, action_sequence

SIGNED = {"reason": "seen on site", "assessor": "Kim"}
LIFTING = TaskRow(load_kg=15, lifts_per_min=2, hours_per_day=4)
HANDS = TaskRow(effort=5, exertions_per_min=20, duty_percent=50, hours_per_day=6)
TASKS = {
    "l5s1": (LIFTING,),
    "reba": (),
    "niosh": (replace(LIFTING, load_kg=4, lifts_per_min=12),),
    "strain_index": (HANDS,),
    "rula": (TaskRow(kind="action", method="rula"), TaskRow(kind="override", item="rula_neck", value=5, **SIGNED)),
}
"""By the method that is to set the verdict."""


def lifted(short_cycle, *rows):
    return Result(short_cycle.truth, short_cycle.body, task=Task(rows))


@pytest.fixture(scope="module")
def varied():
    filmed = action_sequence(3, Shot(fps=10))
    rows = TaskRow(load_kg=8, hours_per_day=4, moves_per_min=1), TaskRow(30, name="Second", hours_per_day=2)
    return Result(filmed.truth, filmed.body, task=Task(rows))


def squeezed(text):
    return re.sub(r"\s", "", str(text))


def blocks_in(blocks):
    for block in blocks:
        yield block
        if isinstance(block, Section | Columns):
            yield from blocks_in(block.blocks if isinstance(block, Section) else [*block.left, *block.right])


def coloured(row):
    return [cell for cell in row if isinstance(cell, Cell) and cell.risk is not None]


def require_one_risk(result, document):
    """Each coloured cell of the report belongs to an element, and has its risk or that of one of its repeats."""
    elements, shown = dict(enumerate(decided_elements(result.findings), 1)), None
    for block in blocks_in([block for part in document.parts for block in part.blocks]):
        if isinstance(block, Heading) and block.anchor:
            shown = elements[int(block.anchor.removeprefix("element-"))]
            assert (block.chip.text, block.chip.risk) == (risk_text(shown.risk, shown.could_be), shown.risk)
        if isinstance(block, Grid) and "worksheet" in block.kind:
            finals = [(cell.value, cell.risk) for row in block.table.rows for cell in coloured(row)]
            assert finals and finals == coloured_values(block.table.rows[-1])
            assert all(final == (pytest.approx(shown.typical.score), shown.risk) for final in finals)
        elif isinstance(block, Grid):
            header = list(block.table.header)
            for row in filter(coloured, block.table.rows):
                cells = [each for cell in row for each in [cell] * getattr(cell, "span", 1)]
                element = elements[cells[header.index("Element" if "Element" in header else "#")].value]
                risks = {action.risk for action in element.actions} if "At" in header else {element.risk}
                assert all(cell.risk in risks for cell in coloured(row)), block.table.title


def coloured_values(row):
    return [(cell.value, cell.risk) for cell in coloured(row)]


@pytest.mark.parametrize("key", TASKS)
def test_the_headlines_score_is_that_of_the_worksheet_and_of_every_export(short_cycle, tmp_path, key):
    result = lifted(short_cycle, *TASKS[key])
    element, document = result.findings.deciding, page.report_of(result)
    action, summary = element.typical, summary_of(result)
    said = f"{action_title(action)}: {action_score(action)}"
    assert action.method == key and said in headline(result)
    assert (summary["elements"][0]["score"], summary["verdict"]) == (action.score, RISK_NAMES[element.risk])
    require_one_risk(result, document)
    for suffix in (".pdf", ".docx"):
        write_document(document, tmp_path / f"a{suffix}", "en")
    first, second = (squeezed(each.extract_text()) for each in pypdf.PdfReader(tmp_path / "a.pdf").pages)
    word = squeezed("".join(each.text for each in docx.Document(tmp_path / "a.docx").element.xpath("//w:t")))
    on_the_worksheet = squeezed(f"{action_score(action)}. {action.finding.meaning}")
    assert squeezed(said) in first and "Signature" in first and on_the_worksheet in second
    assert squeezed(said) in word and on_the_worksheet in word
    export(result, tmp_path / "a.xlsx")
    book, risk = openpyxl.load_workbook(tmp_path / "a.xlsx"), risk_text(element.risk, element.could_be)
    assert [row[4:6] for row in book["Summary"].values if row[0] == 1][:1] == [(action_score(action), risk)]
    final = worksheet_table(result, action, key).rows[-1][0].text
    assert pytest.approx(action.score) in next(row for row in book["Worksheets"].values if row[0] == final)
    assert [row[9] for row in book["Actions"].values if row[4] == 1] == [pytest.approx(action.score)]


@pytest.mark.parametrize("key", ["liberty", "hand_activity", "owas", "iso"])
def test_any_method_that_the_assessor_chooses_has_a_worksheet(varied, key):
    said = replace(HANDS, load_kg=8, moves_per_min=1)
    result = replace(varied, task=Task((said, TaskRow(kind="action", method=key))))
    actions = [each.typical for each in result.findings.elements if each.typical.method == key]
    assert actions
    for action in actions:
        *inputs, final = worksheet_table(result, action, key).rows
        assert inputs and coloured_values(final) == [(pytest.approx(action.score), action.risk)]


def test_varied_work_has_one_risk_for_each_element_and_no_page_is_nearly_empty(varied, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "_WORKSHEETS", 4)
    document, count = page.report_of(varied), len(decided_elements(varied.findings))
    require_one_risk(varied, document)
    for lang, signature in (("ko", "서명"), ("en", "Signature")):
        write_document(document, tmp_path / "a.pdf", lang, appendix=True)
        pages = [each.extract_text() for each in pypdf.PdfReader(tmp_path / "a.pdf").pages]
        assert signature in pages[0] and min(len(each.split()) for each in pages) > 120
    assert squeezed(f"no worksheet here: {count - 4}") in squeezed(pages)


@pytest.mark.parametrize("standing", ["dismissed", "for review"])
def test_what_sets_no_verdict_is_marked_and_has_no_colour(short_cycle, standing):
    result = lifted(short_cycle, TaskRow(kind="dismiss", **SIGNED))
    if standing == "for review":
        sources = result.motion.sources.copy()
        sources[:] = Source.TEMPLATE
        result = Result(replace(result.motion, sources=sources), result.body)
    blocks = blocks_in([block for part in page.report_of(result).parts for block in part.blocks])
    tables = {block.table.title: block.table for block in blocks if isinstance(block, Grid)}
    assert f"[{standing}]" in tables["Work elements"].rows[0][1].text
    assert not any(coloured(row) for table in tables.values() for row in table.rows)
    assert ("Actions to review" in tables) == (standing == "for review")


def test_causes_are_those_that_an_ergonomist_would_name(short_cycle):
    def causes(*rows):
        result = lifted(short_cycle, *rows)
        return causes_of(result.assessment, result.findings.deciding.typical)

    assert causes(LIFTING)[0].cause == "Load too low"
    far = {"origin_h_cm": 70, "origin_v_cm": 30, "destination_h_cm": 30, "destination_v_cm": 90}
    (lift,) = lifted(short_cycle, LIFTING).assessment.lifts
    assert causes(LIFTING, replace(lift_row(lift), **far))[0].cause == "Load held far out"
    assert causes(replace(LIFTING, load_kg=30))[0].cause == "Load too heavy"
    assert causes(*TASKS["niosh"])[0].cause == "Lifts too frequent or too long"
    empty = causes(TaskRow(load_kg=0), TaskRow(kind="no_lift"))
    assert empty and not any(each.hazard == "force" or "hoist" in each.remedy for each in empty)


def test_each_element_that_needs_action_has_a_cause_and_few_repeats_are_no_rhythm(varied):
    for element in decided_elements(varied.findings):
        cause, remedy = cause_and_remedy(varied.assessment, element.typical)
        assert cause or (element.risk < 2 and remedy == ["None needed", "None found"][element.risk])
    five = replace(element, actions=element.actions[:1] * 5)
    assert [how_often(replace(five, per_min=rate)) for rate in (20, 5)] == ["5 times in 15.0 s", "5 times, 5 a minute"]
