"""A study's folder. study.json has all that was entered, and each change is checked and stored at once."""

import difflib
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.files import written_whole
from ..core.formats.tables import Row, Table, read_tables
from ..core.language import ENGLISH, _, require_language
from ..core.result_folder import is_result, is_study
from ..reports.document.writing import DOCUMENT_SUFFIXES, write_document
from ..results.store.folder import locked
from .columns import BURDENS, JOBS, PLAN, SITE, TABLES, TASKS, WORKERS
from .entries import Entries, Entry, checked, key_of, named, processes_of, read_entry, require_no_slip
from .files import SCORED_COLUMNS, result_folders
from .merging import keep_base, with_workbook
from .outcome import Progress, StudyOutcome, outcome_of
from .photos import with_own_photos
from .stored import StoredStudy, read_study, write_study
from .survey.document import hazard_survey_of
from .symptoms import groups, health_files
from .symptoms.answers import Answer, read_answers
from .symptoms.questionnaire import questionnaire
from .symptoms.report import symptom_report
from .workbook import revision_of, write_answer_book, write_study_book

FORMS = ("survey", "questionnaire", "symptoms")
_REFERRING = {JOBS: (TASKS, BURDENS, WORKERS, PLAN), TASKS: (BURDENS, WORKERS, PLAN)}
"""The tables whose rows name a job, or a unit task."""


class Study:
    """It holds nothing of the folder but its name, so it never lags behind another program's changes.

    New recordings are analysed in ``jobs`` processes.
    """

    def __init__(self, folder: Path | str, *, jobs: int = 1) -> None:
        self.folder, self._jobs = Path(folder), jobs
        if not is_study(self.folder):
            raise InputError(_("{folder} is not a study. Make one with: ergodepth study new", folder=folder))

    @classmethod
    def create(cls, folder: Path | str, lang: str = ENGLISH) -> "Study":
        """Make an empty study in a folder, which may hold other files. Its documents are in ``lang`` by default."""
        require_language(lang)
        if is_study(folder := Path(folder)) or is_result(folder) or folder.is_file():
            raise InputError(_("{folder} is taken. Choose another folder for the study.", folder=folder))
        write_study(
            folder, StoredStudy({table: [] for table in TABLES}, secrets.token_hex(8), secrets.token_hex(8), lang)
        )
        return cls(folder)

    @property
    def entries(self) -> Entries:
        """Each table's rows, as they are now."""
        return read_study(self.folder).entries

    @property
    def lang(self) -> str:
        """The language of its documents, unless another is asked for."""
        return read_study(self.folder).lang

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
            for other in _REFERRING.get(table, ()):
                renamed = {column: new[column] for column in TABLES[table].key}
                entries[other] = [
                    replace(each, cells={**each.cells, **renamed})
                    if key_of(table, each) == key_of(table, row)
                    else each
                    for each in entries[other]
                ]
        if table == JOBS and new["job"] != row["job"]:
            groups.rename_job(self.folder, row["job"], new["job"])

    def remove(self, table: str, /, **names: object) -> None:
        """Take out a row, unless others refer to it. No recording or result is touched."""
        with self._changing() as entries:
            del entries[_table(table)][_index(entries, table, self._entry(table, names))]

    def read(self, path: Path | str, *, overwrite: bool = False) -> tuple[str, ...]:
        """Take in a workbook or a CSV file, whole or not at all, and return what was passed over.

        From the study's own workbook it takes what was changed there; with ``overwrite``, all of its tables. Any other
        file adds rows, or changes the columns that it has.
        """
        found, notes = (
            read_tables(path := Path(path), {name: table.spellings for name, table in TABLES.items()}),
            list[str](),
        )
        if not any(table for _kind, table in found):
            raise InputError(
                _("{path} has no table of a study. Export the study as .xlsx to see their columns.", path=path)
            )
        revision, book, read = revision_of(path), None, list[tuple[str, list[Entry]]]()
        for kind, table in found:
            if table is None:
                notes.append(_("The sheet {title!r} was not used.", title=kind))
                continue
            notes += _unused_columns(kind, table)
            rows = [row for row in table.rows if any(map(row.text, table.columns))]
            rows = [
                replace(row, cells={**dict.fromkeys(table.columns * bool(revision), ""), **row.cells}) for row in rows
            ]
            read.append((kind, [read_entry(kind, row, path.parent, self.folder) for row in rows]))
        with self._changing() as entries:
            if revision:
                sheets = {kind: [row for each, rows in read if each == kind for row in rows] for kind, _rows in read}
                merged, book = with_workbook(self.folder, path, revision, sheets, overwrite=overwrite)
                entries |= merged
            for kind, entered in read * (not revision):
                _merge(entries, kind, *entered)
        if revision and book:
            keep_base(self.folder, revision, book, path)
        return tuple(notes)

    def hand_out(self, folder: Path | str, count: int | None = None, *, lang: str | None = None) -> int:
        """Write coded questionnaires, the key to their codes and the table for their answers, outside the study.

        With no ``count``, there is one for each worker. Return how many there are.
        """
        health_files.require_outside(folder := Path(folder), self.folder)
        require_language(lang := lang or self.lang)
        entries, heads = self.entries, dict[tuple[str, ...], float]()
        for row in entries[WORKERS]:
            name = key_of(WORKERS, row)[:1]
            heads[name] = max(heads.get(name, 1), row.number("count") or 1)
        if count is None and not heads:
            raise InputError(
                _(
                    "The study lists no workers. Add them to its table of workers. In a command, --count can give "
                    "their number instead."
                )
            )
        count = int(sum(heads.values())) if count is None else count
        health_files.hand_out(_site_name(entries), [*processes_of(entries)], count, folder, lang)
        return count

    def read_symptoms(self, path: Path | str, *, overwrite: bool = False) -> int:
        """Take in the questionnaire's answers as counts for groups of jobs, and return how many there are."""
        answered = [(each.job, each.classes) for each in self._answers(Path(path))]
        groups.store_groups(self.folder, groups.groups_of(answered, processes_of(self.entries)), overwrite=overwrite)
        return len(answered)

    def list_follow_ups(self, answers: Path | str, *, lang: str | None = None) -> Path | None:
        """Write beside a file of answers the codes of those who need care. Return that file, or None if nobody does."""
        require_language(lang := lang or self.lang)
        return health_files.write_follow_ups(self._answers(Path(answers)), Path(answers), lang)

    def outcome(self, progress: Progress | None = None) -> StudyOutcome:
        """Return what the study comes to now. Recordings that have no result are analysed first."""
        outcome = outcome_of(self.folder, read_study(self.folder), progress, self._jobs)
        for folder in outcome.site.paths("baseline", self.folder)[:1]:
            if not is_study(folder):
                raise outcome.site.error(
                    _("the baseline {folder} is gone. Give its new place, or empty the cell.", folder=folder)
                )
            return replace(outcome, baseline=outcome_of(folder, read_study(folder), progress, self._jobs))
        return outcome

    def export(
        self,
        path: Path | str,
        *,
        form: str = "survey",
        lang: str | None = None,
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Write one of ``FORMS`` as .pdf, .docx or .html. As .xlsx, the first is the study's tables, and the second
        the table for its answers."""
        study, suffix = read_study(self.folder), (path := Path(path)).suffix.lower()
        require_language(lang := lang or study.lang)
        suffixes = DOCUMENT_SUFFIXES + (".xlsx",) * (form != "symptoms")
        if form not in FORMS:
            raise InputError(_("No form named {name!r}. Choose from: {known}.", name=form, known=", ".join(FORMS)))
        if suffix not in suffixes:
            raise InputError(
                _("Cannot write {path}: an export's name must end in {known}.", path=path, known=", ".join(suffixes))
            )
        site, process_of = _site_name(study.entries), processes_of(study.entries)
        with written_whole(path, overwrite=overwrite) as scratch:
            if suffix == ".xlsx" and form == "survey":
                write_study_book(study.entries, study.revision, scratch, lang)
                with suppress(OSError):  # The study may be read-only.
                    keep_base(self.folder, study.revision, study.entries)
            elif suffix == ".xlsx":
                write_answer_book([*process_of], scratch, lang)
            elif form == "symptoms":
                write_document(symptom_report(site, self._groups(process_of)), scratch, lang)
            else:
                document = hazard_survey_of(self.outcome(progress), lang) if form == "survey" else questionnaire(site)
                write_document(document, scratch, lang)

    def _answers(self, path: Path) -> list[Answer]:
        health_files.require_outside(path, self.folder)
        return read_answers(path, [*processes_of(self.entries)])

    def _groups(self, process_of: Mapping[str, str]) -> list[groups.Group]:
        if not (found := groups.stored_groups(self.folder, process_of)):
            problem = _(
                "{folder} has no symptom answers. Read them in under Symptoms in the window, or with: ergodepth "
                "study symptoms"
            )
            raise InputError(problem(folder=self.folder))
        return found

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

    @contextmanager
    def _changing(self) -> Iterator[Entries]:
        with locked(self.folder):
            before = read_study(self.folder)
            # Answers that an earlier release stored are brought up to date while the jobs are still as they were.
            with suppress(InputError):
                groups.stored_groups(self.folder, processes_of(before.entries))
            entries = {table: [*rows] for table, rows in before.entries.items()}
            yield entries
            entries = checked(entries)
            _require_files(self.folder, entries, before)
            entries[TASKS] = [with_own_photos(task, self.folder) for task in entries[TASKS]]
            write_study(self.folder, replace(before, entries=entries, revision=secrets.token_hex(8)))


def _require_files(folder: Path, entries: Entries, before: StoredStudy) -> None:
    """Refuse a new cell that names a recording, a result or a baseline which is not there."""
    for table, column in SCORED_COLUMNS.items():
        known = {row[column] for row in before.entries[table]}
        result_folders(folder, [(row, column) for row in entries[table] if row[column] not in known], before.files)
    known = {site["baseline"] for site in before.entries[SITE]}
    for site in entries[SITE]:
        if site["baseline"] not in known and not all(map(is_study, site.paths("baseline", folder))):
            raise site.error(_("{folder} is not a study. Make one with: ergodepth study new", folder=site["baseline"]))


def _site_name(entries: Entries) -> str:
    return "".join(row["site"] for row in entries[SITE])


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
