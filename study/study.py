"""A study's folder. study.json has all that was entered, and each change is checked and stored at once."""

import difflib
import json
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.files import written_whole
from ..core.formats.tables import Row, Table, read_tables
from ..core.language import ENGLISH, _, require_language
from ..core.result_folder import STUDY, is_result, is_study
from ..core.versions import require_version
from ..reports.document.writing import DOCUMENT_SUFFIXES, write_document
from ..results.store.folder import locked
from . import symptoms
from .columns import JOBS, PLAN, SITE, TABLES, TASKS, WORKERS
from .entries import Entries, Entry, checked, key_of, named, read_entry, require_no_slip
from .hazard_survey import hazard_survey_of
from .outcome import Progress, StudyOutcome, outcome_of, result_folders
from .questionnaire import questionnaire, symptom_report
from .workbook import revision_of, write_answer_book, write_study_book

FORMAT_VERSION = 1
FORMS = ("survey", "questionnaire", "symptoms")


class Study:
    """It holds nothing but the folder's name, so it never lags behind another program's changes."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if not is_study(self.folder):
            raise InputError(_("{folder} is not a study. Make one with: ergodepth study new", folder=folder))

    @classmethod
    def create(cls, folder: Path | str) -> "Study":
        """Make an empty study in a folder, which may hold other files."""
        if is_study(folder := Path(folder)) or is_result(folder) or folder.is_file():
            raise InputError(_("{folder} is taken. Choose another folder for the study.", folder=folder))
        _write(folder, {table: [] for table in TABLES}, secrets.token_hex(8))
        return cls(folder)

    @property
    def entries(self) -> Entries:
        """Each table's rows, as they are now."""
        return self._read()[0]

    def put(self, table: str, /, **cells: object) -> None:
        """Add a row, or change the columns given of the row with the same names. None empties a cell."""
        self.put_all({table: [cells]})

    def put_all(self, tables: Mapping[str, Sequence[Mapping[str, object]]]) -> None:
        """Put many rows, by their tables: all of them or none."""
        with self._changing() as entries:
            for table, rows in tables.items():
                _merge(entries, _table(table), *(self._entry(table, cells) for cells in rows))

    def change(self, table: str, row: Entry, /, **cells: object) -> None:
        """Change a row. A new name of a job or a unit task also goes to the rows that refer to it."""
        with self._changing() as entries:
            at, typed = _index(entries, table, row), self._entry(table, {**row.cells, **cells})
            new = entries[table][at] = replace(
                typed, cells={**entries[table][at].cells, **{name: typed[name] for name in cells}}
            )
            for other in {JOBS: (TASKS, WORKERS, PLAN), TASKS: (WORKERS, PLAN)}.get(table, ()):
                renamed = {column: new[column] for column in TABLES[table].key}
                entries[other] = [
                    replace(each, cells={**each.cells, **renamed})
                    if key_of(table, each) == key_of(table, row)
                    else each
                    for each in entries[other]
                ]
        if table == JOBS and new["job"] != row["job"] and (answers := symptoms.stored_answers(self.folder)):
            moved = [replace(each, job=new["job"]) if each.job == row["job"] else each for each in answers]
            symptoms.store_answers(self.folder, moved, overwrite=True)

    def remove(self, table: str, /, **names: object) -> None:
        """Take out a row, unless others refer to it. No recording or result is touched."""
        with self._changing() as entries:
            del entries[_table(table)][_index(entries, table, self._entry(table, names))]

    def read(self, path: Path | str, *, overwrite: bool = False) -> tuple[str, ...]:
        """Take in a workbook or a CSV file, whole or not at all, and return what was passed over.

        The study's own workbook replaces its tables. Any other file adds rows, or changes the columns that it has.
        """
        found, notes = (
            read_tables(path := Path(path), {name: table.spellings for name, table in TABLES.items()}),
            list[str](),
        )
        if not any(table for _kind, table in found):
            raise InputError(
                _("{path} has no table of a study. Export the study as .xlsx to see their columns.", path=path)
            )
        with self._changing(revision := revision_of(path), overwrite=overwrite) as entries:
            if revision:
                entries |= {kind: [] for kind, table in found if table}
            for kind, table in found:
                if table is None:
                    notes.append(_("The sheet {title!r} was not used.", title=kind))
                    continue
                notes += _unused_columns(kind, table)
                rows = [row for row in table.rows if any(map(row.text, table.columns))]
                read = [read_entry(kind, row, path.parent, self.folder) for row in rows]
                _merge(entries, kind, *read)
        return tuple(notes)

    def read_symptoms(self, path: Path | str, *, overwrite: bool = False) -> int:
        """Take in the questionnaire's answers, without anyone's name, and return how many there are."""
        answers = symptoms.read_answers(Path(path), [job["job"] for job in self.entries[JOBS]])
        symptoms.store_answers(self.folder, answers, overwrite=overwrite)
        return len(answers)

    def outcome(self, progress: Progress | None = None) -> StudyOutcome:
        """Return what the study comes to now. Recordings that have no result are analysed first."""
        outcome = outcome_of(self.folder, self.entries, progress)
        for folder in outcome.site.paths("baseline", self.folder)[:1]:
            return replace(outcome, baseline=outcome_of(folder, Study(folder).entries, progress))
        return outcome

    def export(
        self,
        path: Path | str,
        *,
        form: str = "survey",
        lang: str = ENGLISH,
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Write one of ``FORMS`` as .pdf, .docx or .html. As .xlsx, the first is the study's tables, and the second
        the table for its answers."""
        require_language(lang)
        (entries, revision), suffix = self._read(), (path := Path(path)).suffix.lower()
        suffixes = DOCUMENT_SUFFIXES + (".xlsx",) * (form != "symptoms")
        if form not in FORMS:
            raise InputError(_("No form named {name!r}. Choose from: {known}.", name=form, known=", ".join(FORMS)))
        if suffix not in suffixes:
            raise InputError(
                _("Cannot write {path}: an export's name must end in {known}.", path=path, known=", ".join(suffixes))
            )
        site, process_of = (
            "".join(row["site"] for row in entries[SITE]),
            {job["job"]: job["process"] for job in entries[JOBS]},
        )
        with written_whole(path, overwrite=overwrite) as scratch:
            if suffix == ".xlsx" and form == "survey":
                write_study_book(entries, revision, scratch, lang)
            elif suffix == ".xlsx":
                write_answer_book([*process_of], scratch, lang)
            elif form == "symptoms":
                write_document(symptom_report(site, self._answers(), process_of), scratch, lang)
            else:
                write_document(
                    hazard_survey_of(self.outcome(progress)) if form == "survey" else questionnaire(site), scratch, lang
                )

    def _answers(self) -> list[symptoms.Answer]:
        if not (answers := symptoms.stored_answers(self.folder)):
            raise InputError(
                _("{folder} has no symptom answers. Read them in with: ergodepth study symptoms", folder=self.folder)
            )
        return answers

    def _entry(self, table: str, cells: Mapping[str, object]) -> Entry:
        columns = TABLES[_table(table)].columns
        if unknown := [name for name in cells if name not in columns]:
            near = difflib.get_close_matches(unknown[0], columns, 3, 0.5) or [*columns]
            raise InputError(
                _(
                    "{table} has no column {name!r}. Did you mean one of: {known}?",
                    table=table,
                    name=unknown[0],
                    known=", ".join(near),
                )
            )
        texts = {name: _typed(value) for name, value in cells.items()}
        return read_entry(table, Row(Path(), 0, texts, where=named(table, texts).place), Path(), self.folder)

    def _read(self) -> tuple[Entries, str]:
        path = self.folder / STUDY
        try:
            content = json.loads(path.read_bytes())
            require_version(path, int(content["format_version"]), FORMAT_VERSION)
            return {table: [named(table, dict(cells)) for cells in content[table]] for table in TABLES}, content[
                "revision"
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(_("{path} is damaged ({error}).", path=path, error=error)) from error

    @contextmanager
    def _changing(self, written_from: str | None = None, *, overwrite: bool = False) -> Iterator[Entries]:
        """A workbook can be read again and again, until the study is changed in any other way."""
        with locked(self.folder):
            before, revision = self._read()
            if written_from not in (None, revision) and any(before.values()) and not overwrite:
                raise InputError(
                    _(
                        "The study has changed since this workbook was written, and reading it would undo that. "
                        "Export it again, or pass --overwrite."
                    )
                )
            entries = {table: [*rows] for table, rows in before.items()}
            yield entries
            entries = checked(entries)
            for table, column in ((TASKS, "recordings"), (PLAN, "after")):
                known = {row[column] for row in before[table]}
                result_folders(self.folder, [(row, column) for row in entries[table] if row[column] not in known])
            for site in (
                row for row in entries[SITE] if row["baseline"] not in {each["baseline"] for each in before[SITE]}
            ):
                if not all(map(is_study, site.paths("baseline", self.folder))):
                    raise site.error(
                        _("{folder} is not a study. Make one with: ergodepth study new", folder=site["baseline"])
                    )
            _write(self.folder, entries, written_from or secrets.token_hex(8))


def _table(name: str) -> str:
    if name not in TABLES:
        raise InputError(_("No table named {name!r}. Choose from: {known}.", name=name, known=", ".join(TABLES)))
    return name


def _typed(value: object) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(_typed, value))
    return "" if value is None else ("yes" if value else "no") if isinstance(value, bool) else str(value).strip()


def _index(entries: Entries, table: str, row: Entry) -> int:
    keys = [key_of(table, each) for each in entries[table]]
    if key_of(table, row) not in keys:
        raise row.error(_("there is no such row."))
    return keys.index(key_of(table, row))


def _merge(entries: Entries, table: str, *rows: Entry) -> None:
    """Two of the new rows with one name both stay, so that the second is refused."""
    places = {key_of(table, row): at for at, row in enumerate(entries[table])}
    for row in rows:
        if (at := places.pop(key_of(table, row), None)) is None:
            entries[table].append(row)
        else:
            names = {column: entries[table][at][column] for column in TABLES[table].key}
            entries[table][at] = replace(row, cells={**entries[table][at].cells, **row.cells, **names})


def _unused_columns(kind: str, table: Table) -> list[str]:
    require_no_slip(table, TABLES[kind].spellings, 0.8)
    note = _(
        "These columns of {name} were not used: {columns}.",
        name=table.path.name,
        columns=", ".join(table.other_columns),
    )
    return [note] if table.other_columns else []


def _write(folder: Path, entries: Entries, revision: str) -> None:
    tables = {
        table: [{name: text for name, text in row.cells.items() if text} for row in rows]
        for table, rows in entries.items()
    }
    with written_whole(folder / STUDY, overwrite=True) as scratch:
        content = {"format_version": FORMAT_VERSION, "revision": revision, **tables}
        scratch.write_text(json.dumps(content, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
