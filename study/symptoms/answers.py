"""Reading the answers to the symptom questionnaire, from every sheet of a workbook or from a CSV file."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...core.errors import InputError
from ...core.formats.table_files import sheets_of
from ...core.formats.tables import Row, Table, name_key, read_tables
from ...core.language import _, joined
from ...ergonomics.task.rows import UNKNOWN_WORD
from ..columns import in_any_language
from ..entries import require_no_slip, says_none, spelt_as_in
from .codes import is_mistyped
from .questions import BODY_PARTS, PART_COLUMNS, PERSON_COLUMNS, QUESTIONS, symptom_class

MOST_ANSWERS = 50_000
_YES = ("yes", "y", "o", "1", "예", "네", "있음", "유")
_OTHER_NAMES = {
    "neck": "목", "shoulder": "shoulders 어깨", "arm": "arms elbow elbows 팔 팔꿈치",
    "hand": "hands wrist wrists finger fingers hand_wrist 손 손목 손가락", "back": "low_back lower_back waist 허리",
    "leg": "legs knee knees foot feet 다리 무릎 발",
    "duration": "length period 기간 통증기간 지속기간", "severity": "intensity 정도 아픈정도 통증정도 강도 통증강도",
    "frequency": "freq 빈도 통증빈도",
}  # fmt: skip


@dataclass(frozen=True)
class Answer:
    """One person's."""

    job: str
    classes: tuple[int, ...]
    """For each of ``BODY_PARTS``, an index into ``CLASSES``."""
    code: str = ""
    place: str = ""
    """Its file and line."""


def read_answers(path: Path, jobs: Sequence[str]) -> list[Answer]:
    """Read tables with a row for each person. Columns for the questionnaire's other items are passed over."""
    spellings, rows, job_keys = _spellings(), list[Row](), {*map(name_key, jobs)}
    for title, table in read_tables(path, {"answers": spellings}):
        if table is None or not {*table.columns} - {"code", "job"}:
            _require_no_answers(path, title, table, job_keys)
            continue
        _require_known_columns(table, spellings)
        # A row with nothing but its code is of a questionnaire that did not come back.
        rows += [row for row in table.rows if any(row.text(name) for name in table.columns if name != "code")]
    if not 0 < len(rows) <= MOST_ANSWERS:
        raise InputError(_("{path} must have 1 to {most:,} rows of answers.", path=path, most=MOST_ANSWERS))
    first: dict[str, Row] = {}
    for row in (row for row in rows if not row.is_blank("code")):
        if is_mistyped(row.text("code")):
            raise row.error(_("the code {code} has a slip in it. Check it against the form.", code=row.text("code")))
        if (earlier := first.setdefault(name_key(row.text("code")), row)) is not row:
            raise row.error(_("its code repeats that of {place}.", place=earlier.place))
    first_of_jobs = {row.text("job"): row for row in reversed(rows)}
    meant = {text: spelt_as_in(text, jobs, row.error) for text, row in first_of_jobs.items() if text}
    return [_answer(row, meant.get(row.text("job"), "")) for row in rows]


def _names(word: str, label: str) -> list[str]:
    return [word, *_OTHER_NAMES[word].split(), *in_any_language(label)]


@cache
def _spellings() -> dict[str, list[str]]:
    """A body part and a question may come in either order."""
    spellings = {name: in_any_language(label) for name, label in PERSON_COLUMNS.items()}
    for part, label in BODY_PARTS.items():
        for question, (asked, _answers) in QUESTIONS.items():
            pairs = [(one, other) for one in _names(part, label) for other in _names(question, asked)]
            spellings[f"{part}_{question}"] = [" ".join(each) for pair in pairs for each in (pair, pair[::-1])]
    return spellings


def _require_no_answers(path: Path, title: str, table: Table | None, job_keys: set[str]) -> None:
    """Refuse a sheet that has rows of people, under a header that we cannot read or under none."""
    if table is not None:
        _require_known_columns(table, _spellings())
        return
    lines = sheets_of(path)[title] if title else []
    if not title or any(
        name_key(cell) in job_keys for _line, cells in lines if sum(map(bool, cells)) > 1 for cell in cells
    ):
        problem = _("{path} has no header that names the job and the answers. Copy it from the table for the answers.")
        raise InputError(problem(path=f"{path} [{title}]" if title else path))


def _require_known_columns(table: Table, spellings: dict[str, list[str]]) -> None:
    """Refuse a column that looks like an answer, since its values would be lost."""
    if "job" not in table.columns:
        raise InputError(
            _(
                "{path} has no column {names}. Its header is: {header}.",
                path=table.path,
                names="job",
                header=", ".join((*table.columns, *table.other_columns)),
            )
        )
    require_no_slip(table, {name: spellings[name] for name in (*PART_COLUMNS, "symptoms")}, 0.85)
    asked = "|".join(name_key(each) for word, (label, _answers) in QUESTIONS.items() for each in _names(word, label))
    stems = [re.sub(asked, "", key) for column in table.other_columns if re.search(asked, key := name_key(column))]
    absent = [
        name_key(each)
        for part, label in BODY_PARTS.items()
        if not any(column.startswith(part) for column in table.columns)
        for each in _names(part, label)
    ]
    for column in table.other_columns:
        of_unknown_part = re.search(asked, name_key(column)) and stems.count(re.sub(asked, "", name_key(column))) > 1
        if of_unknown_part or name_key(re.split(r"[\W_\d]", column)[0]) in absent:
            problem = _("{path} has a column {column!r}, which is none of the answers. They are named as in {example}.")
            raise InputError(
                problem(path=table.path, column=column, example="hand_duration, hand_severity, hand_frequency")
            )


def _answer(row: Row, job: str) -> Answer:
    if not job:
        raise row.error(_("{column} is empty.", column="job"))
    classes = []
    for part in BODY_PARTS:
        given = {
            question: _choice(row, f"{part}_{question}", answers) for question, (_asked, answers) in QUESTIONS.items()
        }
        if any(given.values()) and (empty := [question for question, number in given.items() if not number]):
            problem = _("{column} is empty, though the rest of that body part is filled in.")
            raise row.error(problem(column=f"{part}_{empty[0]}"))
        classes.append(symptom_class(**given) if any(given.values()) else 0)
    said = row.text("symptoms")
    if not (row.is_blank("symptoms") or says_none(said) or name_key(said) in _YES):
        raise row.error(UNKNOWN_WORD(column="symptoms", word=said, known=joined(", ", (_("yes"), _("no")))))
    if says_none(said) == any(classes):
        raise row.error(_("symptoms must be no, or else a body part must be filled in."))
    return Answer(job, tuple(classes), row.text("code"), row.place)


def _choice(row: Row, column: str, answers: Sequence[str]) -> int:
    """Return an answer's number, or 0 for none. It may be typed as that, as a circled one, or in words."""
    text = unicodedata.normalize("NFKC", row.text(column)).removesuffix(".0")
    if row.is_blank(column) or says_none(text):
        return 0
    for number, answer in enumerate(answers, 1):
        if text == str(number) or name_key(text) in (
            name_key(start + each) for each in in_any_language(answer) for start in ("", str(number))
        ):
            return number
    raise row.error(_("{item} must be a whole number from {least} to {most}.", item=column, least=1, most=len(answers)))
