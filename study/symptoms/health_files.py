"""The health manager's files, which stay outside the study: coded questionnaires, their key, and whom to follow up."""

from collections.abc import Sequence
from pathlib import Path

from ...core.errors import InputError
from ...core.files import unused_path, written_whole
from ...core.language import _, in_context, joined
from ...reports.document.writing import write_document
from ..columns import Column
from ..workbook import write_answer_book, write_list
from .answers import Answer
from .codes import new_codes
from .questionnaire import questionnaire
from .questions import BODY_PARTS, CLASSES, MANAGED, PERSON_COLUMNS

MOST_HANDED_OUT = 2000
"""At one time."""


def require_outside(path: Path, study: Path) -> None:
    """Refuse a place for one person's health data that is inside the study's folder."""
    if path.resolve().is_relative_to(study.resolve()):
        problem = _("{path} is inside the study, where others could read who answered what. Keep it outside {study}.")
        raise InputError(problem(path=path, study=study))


def hand_out(site: str, jobs: Sequence[str], count: int, folder: Path, lang: str) -> None:
    """Write questionnaires with random codes, the key in which to note who got which, and the table for the answers."""
    if not 1 <= count <= MOST_HANDED_OUT:
        raise InputError(
            _("{item} must be a whole number from {least} to {most}.", item="count", least=1, most=MOST_HANDED_OUT)
        )
    if taken := [name for name in ("key.xlsx", "answers.xlsx", "questionnaires.pdf") if (folder / name).exists()]:
        raise InputError(_("{path} already exists. Choose another folder.", path=folder / taken[0]))
    codes = new_codes(count)
    key = {"code": Column(PERSON_COLUMNS["code"]), "name": Column(_("Full name")), "job": Column(PERSON_COLUMNS["job"])}
    with (
        written_whole(folder / "key.xlsx", overwrite=False) as key_file,
        written_whole(folder / "answers.xlsx", overwrite=False) as answers_file,
        written_whole(folder / "questionnaires.pdf", overwrite=False) as blanks_file,
    ):
        key_file.touch(0o600)
        write_list(_("Key to the codes"), key, [[code] for code in codes], key_file, lang)
        answers_file.touch(0o600)
        write_answer_book(jobs, answers_file, lang, codes)
        write_document(questionnaire(site, codes), blanks_file, lang)


def write_follow_ups(answers: Sequence[Answer], beside: Path, lang: str) -> Path | None:
    """List who is to be managed or worse, the worst first, in a new file beside another. Return None if nobody is."""
    if not (
        unwell := sorted(
            (each for each in answers if max(each.classes) >= MANAGED), key=lambda each: -max(each.classes)
        )
    ):
        return None
    labels = (
        PERSON_COLUMNS["code"],
        PERSON_COLUMNS["job"],
        in_context("symptoms", "Class"),
        _("Body part"),
        _("Found in"),
        _("What was done"),
    )
    rows = [[each.code, each.job, CLASSES[max(each.classes)], _hurting(each), each.place] for each in unwell]
    path = unused_path(beside.parent, f"{beside.stem}-follow-up", ".xlsx")
    with written_whole(path, overwrite=False) as scratch:
        scratch.touch(0o600)
        write_list(_("To follow up"), {str(at): Column(label) for at, label in enumerate(labels)}, rows, scratch, lang)
    return path


def _hurting(answer: Answer) -> str:
    parts = zip(BODY_PARTS.values(), answer.classes, strict=True)
    return joined("; ", (label for label, own in parts if own >= MANAGED))


def handed_out(count: int, folder: Path) -> str:
    """Say what to do with new questionnaires."""
    said = _("Questionnaires: {count}, in {folder}. Note in key.xlsx who gets which code, and keep that to yourself.")
    return said(count=count, folder=folder)


def answers_read(count: int, follow_ups: Path | None) -> str:
    """Say how many answers were read, and where those who need care are listed."""
    listed = _("Those who need care are listed in {path}.", path=follow_ups) if follow_ups else _("Nobody needs care.")
    return joined(" ", (_("Answers read: {count}.", count=count), listed))
