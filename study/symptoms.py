"""The answers to the symptom questionnaire. They are health data.

Only each person's job and classes are kept, in a file of their own and in no order. Names are never stored.
"""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..core.files import written_whole
from ..core.formats.tables import Row, name_key, read_table
from ..core.language import _, in_context, joined
from ..core.versions import require_version
from ..ergonomics.task.rows import UNKNOWN_WORD
from .columns import in_any_language
from .entries import require_no_slip, says_none, spelt_as_in

FORMAT_VERSION = 1
FILE = "health/symptoms.json"
LEAST_GROUP = 5
MOST_ANSWERS = 50_000
BODY_PARTS = {
    "neck": _("Neck"),
    "shoulder": _("Shoulder"),
    "arm": _("Arm, elbow"),
    "hand": _("Hand, wrist, finger"),
    "back": _("Low back"),
    "leg": _("Leg, foot"),
}
QUESTIONS = {
    "duration": (
        _("How long it lasts"),
        (_("under a day"), _("a day to a week"), _("a week to a month"), _("1 to 6 months"), _("6 months or more")),
    ),
    "severity": (_("How bad it is"), (_("mild"), _("moderate"), _("severe"), _("very severe"))),
    "frequency": (
        _("How often it comes"),
        (_("every 6 months"), _("every 2 or 3 months"), _("monthly"), _("weekly"), _("daily")),
    ),
}
"""Those that set the class, each with its answers from 1 up."""
CLASSES = (_("No symptom"), _("Normal"), _("To be managed"), _("Pain complainant"))
"""The first two are both normal."""
ANSWER_COLUMNS: dict[str, str] = {"job": in_context("study", "Job"), "symptoms": _("Any symptom")} | {
    f"{part}_{question}": joined(": ", (label, asked))
    for part, label in BODY_PARTS.items()
    for question, (asked, _answers) in QUESTIONS.items()
}
_YES = ("yes", "y", "o", "1", "예", "네", "있음", "유")


@dataclass(frozen=True, order=True)
class Answer:
    """One person's."""

    job: str
    classes: tuple[int, ...]
    """For each of ``BODY_PARTS``, an index into ``CLASSES``."""


def symptom_class(duration: int, severity: int, frequency: int) -> int:
    """Return an index into ``CLASSES``, by KOSHA's rule: a week or more, monthly or more, and how bad."""
    if min(duration, severity, frequency) >= 3:
        return 3
    return 2 if max(duration, frequency) >= 3 and severity >= 2 else 1


def read_answers(path: Path, jobs: Sequence[str]) -> list[Answer]:
    """Read a table with a row for each person. Columns for the questionnaire's other items are passed over."""
    spellings = {name: in_any_language(label) for name, label in ANSWER_COLUMNS.items()}
    table = read_table(path, spellings, required=["job"])
    require_no_slip(table, spellings, 0.85)
    if not 0 < len(table.rows) <= MOST_ANSWERS:
        raise InputError(_("{path} must have 1 to {most:,} rows of answers.", path=path, most=MOST_ANSWERS))
    return sorted(_answer(row, jobs) for row in table.rows)


def _answer(row: Row, jobs: Sequence[str]) -> Answer:
    if not row.text("job"):
        raise row.error(_("{column} is empty.", column="job"))
    job, classes = spelt_as_in(row.text("job"), jobs, row.error), []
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
        raise row.error(UNKNOWN_WORD(column="symptoms", word=said, known="yes, no"))
    if says_none(said) == any(classes):
        raise row.error(_("symptoms must be no, or else a body part must be filled in."))
    return Answer(job, tuple(classes))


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


def store_answers(folder: Path, answers: Sequence[Answer], *, overwrite: bool) -> None:
    """Write them where only this user can read them, on a system that has such rights."""
    content = {"format_version": FORMAT_VERSION, "answers": [[each.job, each.classes] for each in sorted(answers)]}
    with written_whole(folder / FILE, overwrite=overwrite) as scratch:
        scratch.touch(0o600)
        scratch.write_text(json.dumps(content), encoding="utf-8")


def stored_answers(folder: Path) -> list[Answer]:
    """Return nothing if none were read in."""
    if not (path := folder / FILE).exists():
        return []
    try:
        content = json.loads(path.read_bytes())
        version, answers = (
            int(content["format_version"]),
            [Answer(job, tuple(classes)) for job, classes in content["answers"]],
        )
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(_("{path} is damaged. Read the answers in again.", path=path)) from error
    require_version(path, version, FORMAT_VERSION)
    return answers


def may_be_shown(answers: Sequence[Answer]) -> bool:
    """Return whether a group's counts tell nothing of one member: it is not small, and not all of it is unwell."""
    return len(answers) >= LEAST_GROUP and any(max(each.classes) <= 1 for each in answers)


def shown_groups(answers: Sequence[Answer], process_of: Mapping[str, str]) -> dict[tuple[str, ...], list[Answer]]:
    """Divide the answers by job, and join jobs until each group may be shown, so that none is found by subtraction."""
    groups: dict[tuple[str, ...], list[Answer]] = defaultdict(list)
    for answer in answers:
        groups[answer.job,].append(answer)
    while len(groups) > 1 and (small := next((jobs for jobs, each in groups.items() if not may_be_shown(each)), None)):
        members = groups.pop(small)
        other = min(
            groups,
            key=lambda jobs: (
                may_be_shown(groups[jobs]),
                process_of.get(jobs[0]) != process_of.get(small[0]),
                len(groups[jobs]),
            ),
        )
        groups[tuple(sorted(small + other))] = members + groups.pop(other)
    return {jobs: groups[jobs] for jobs in sorted(groups) if may_be_shown(groups[jobs])}
