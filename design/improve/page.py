"""An improvement as a document."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from ...core.language import _, joined
from ...reports.assessment.moment_pictures import jpeg_of
from ...reports.document.blocks import Block, Document, Heading, Key, Paragraph, Part, Pictures, Section, notes, section
from ...reports.document.cells import Cell, Rows, Table, level, percent
from ...results.action_wording import value_text
from ...results.result import Result
from ..bodies import SIZES
from .options import Improvement, Option
from .pictures import before_and_after, equipment_of
from .population import Population
from .scores import Score

_INKS = ((213, 94, 0), (0, 114, 178), (0, 158, 115))
_PLOT, _MARGIN = (1100, 480), 60
_PLOT_TITLE = _("Risk against the height of the work")
_PLOT_NOTE = _(
    "The horizontal axis is the height of the hands in cm. A lift starts and ends at that height, as close to the body "
    "as it can. The vertical axis is the worst score, as a share of its limit. A line has a gap where that body "
    "cannot reach."
)
_PICTURE_NOTE = _(
    "The left picture shows the work as it is, and the right one shows it after the change. Lengths are in cm. V is "
    "the height of the hands. H is their distance from the ankles. Where the camera saw no box or support, one is "
    "drawn to fit the hands."
)
_CAUTION = _(
    "These are simulations. People may move differently in a new workplace, so record the work again once it is built."
)


def improvement_document(improvement: Improvement) -> Document:
    """Return the options with their pictures and scores, who can do each, and the plot."""
    title, recorded = _("Options for improvement"), improvement.recorded
    blocks: list[Block] = [Heading(title, 1, recorded.name), *notes([*improvement.notes, _CAUTION], "notice")]
    for number, option in enumerate(improvement.options, 1):
        blocks += _option(recorded, option, number)
    inks = [(name, "#" + bytes(ink).hex()) for name, ink in zip(SIZES, _INKS, strict=True)]
    plot: list[Block] = [
        Heading(_PLOT_TITLE),
        Pictures([(_plot(improvement), _PLOT_TITLE)], 62),
        Key(inks),
        *notes([_PLOT_NOTE]),
    ]
    blocks += [*section(_scores_table(improvement), "figures"), Section(plot)]
    return Document(joined(": ", (title, recorded.name)), [Part(blocks)])


def _option(recorded: Result, option: Option, number: int) -> list[Block]:
    """Return its heading, what it needs, and a pair of pictures for each place that it changes."""
    findings = option.result.findings
    chip = None if findings.risk is None else level(findings.risk)
    said = [
        Paragraph(option.sentence, "strong"),
        *(Paragraph(each, "bullet") for each in equipment_of(recorded, option.result)),
    ]
    pairs: list[Block] = [
        Section(
            [
                Heading(title, 3),
                Pictures([(jpeg_of(before), _("As it is")), (jpeg_of(after), _("After the change"))], 62),
            ]
        )
        for title, before, after in before_and_after(recorded, option.result)
    ]
    title = _("Option {number}", number=number) if option.enough else _("Option {number}, not enough", number=number)
    return [Section([Heading(title, chip=chip), *said]), *pairs, *notes([_PICTURE_NOTE])]


def population_rows(populations: list[Population]) -> Rows:
    """Return the share who can reach, and who stay within each limit, with a column for each population."""
    rows: Rows = [[_("Share who can reach"), *(percent(each.can_reach) for each in populations)]]
    for key, score in {key: score for each in populations for key, score in each.scores.items()}.items():
        limit = value_text(replace(score.finding, value=score.limit))
        label = _("Share with {score} up to {limit}", score=score.label, limit=limit)
        rows.append([label, *(percent(each.under_limit[key]) if key in each.limits else "–" for each in populations)])
    return [*rows, [_("Share within every limit"), *(percent(each.within_all) for each in populations)]]


def _score_cell(score: Score | None) -> Cell | str:
    return Cell(score.text, score.finding.value, risk=score.finding.risk) if score else "–"


def _scores_table(improvement: Improvement) -> Table:
    columns = [improvement.scores, *(option.scores for option in improvement.options)]
    labels = {key: score.label for each in columns for key, score in each.by_key.items()}
    risk = _("Risk of the lifts") if improvement.scores.of_lifts else _("Risk of the hand work")
    rows: Rows = [[risk, *(level(each.risk) if each.feasible else _("Infeasible") for each in columns)]]
    rows += [[label, *(_score_cell(each.by_key.get(key)) for each in columns)] for key, label in labels.items()]
    rows += population_rows([improvement.population, *(option.population for option in improvement.options)])
    header = [_("Item"), _("As it is"), *(_("Option {number}", number=at) for at in range(1, len(columns)))]
    of = _("The scores are of the lifts.") if improvement.scores.of_lifts else _("The scores are of the hand work.")
    return Table(
        _("Scores, and who can do it"),
        header,
        rows,
        [of, _("Shares are of twenty bodies that stand for Korean adults.")],
    )


def _plot(improvement: Improvement) -> bytes:
    (columns, rows), heights_m = _PLOT, improvement.heights_m
    worst = np.array(
        [
            [max(each.shares.values(), default=0) if each.feasible else np.nan for each in row]
            for row in improvement.by_height
        ]
    )
    top, picture = float(np.clip(np.ceil(np.nan_to_num(worst).max()), 2, 4)), np.full((rows, columns, 3), 255, np.uint8)

    def at(height_m: float, share: float) -> tuple[int, int]:
        across = np.interp(height_m, (heights_m[0], heights_m[-1]), (_MARGIN + 20, columns - _MARGIN / 2))
        return round(across), round(np.interp(share, (0, top), (rows - _MARGIN, _MARGIN / 3)))

    def write(text: str, x: int, y: int) -> None:
        cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (60, 60, 60), 1, cv2.LINE_AA)

    for share in np.arange(0, top + 0.1, 0.5).tolist():
        start, end = at(heights_m[0], share), at(heights_m[-1], share)
        cv2.line(picture, start, end, (40,) * 3 if share == 1 else (220,) * 3, 2)
        write(f"{share:.1f}", 20, start[1] + 7)
    for height_m in heights_m:
        write(f"{100 * height_m:.0f}", at(height_m, 0)[0] - 18, rows - _MARGIN // 2)
    for shares, ink, width in zip(worst.tolist(), _INKS, (9, 5, 2), strict=True):
        points = [at(*each) if np.isfinite(each[1]) else None for each in zip(heights_m, shares, strict=True)]
        for point in filter(None, points):
            cv2.circle(picture, point, 3 + width, ink, -1, cv2.LINE_AA)
        for one, other in pairwise(points):
            if one and other:
                cv2.line(picture, one, other, ink, width, cv2.LINE_AA)
    return jpeg_of(picture)
