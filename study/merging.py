"""Reading a study's workbook back: a three-way merge of what it was written from, what it holds now, and the study.

So only what was changed in the workbook is taken, and two copies of one workbook can both be read.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.files import written_whole
from ..core.language import _, joined
from .columns import TABLES
from .entries import Entries, Entry, key_of, require_distinct
from .stored import entries_from, plain_tables, read_study

FORMAT_VERSION = 1
_FOLDER, _MOST_KEPT = ".workbooks", 100
"""Within a study: the tables of the latest workbooks, as they were written and as they were last read."""
_REPLACE = _("Make them agree, or pass --overwrite to replace the study's tables by the workbook's.")


def with_workbook(
    folder: Path, path: Path, revision: str, sheets: Entries, *, overwrite: bool
) -> tuple[Entries, Entries]:
    """Return the study's tables with the changes of a workbook that was written from a revision; and the workbook's."""
    study, written, last_read = read_study(folder), _kept_base(folder, revision), _kept_base(folder, revision, path)
    if written is None and (revision == study.revision or not any(study.entries.values())):
        keep_base(folder, revision, written := study.entries)
    if overwrite:
        return (book := _completed(sheets, study.entries)), book
    if not (base := last_read or written):
        problem = _(
            "The study has changed since this workbook was written, and reading it would undo that. "
            "Export it again, or pass --overwrite."
        )
        raise InputError(problem)
    book = _completed(sheets, base)
    if written and last_read:
        _require_later_edit(path, written, last_read, book)
    return {table: _merged_table(table, base[table], study.entries[table], book[table]) for table in TABLES}, book


def keep_base(folder: Path, revision: str, entries: Entries, read_from: Path | None = None) -> None:
    """Keep the tables that a workbook was written with; or those that it had when it was read from a file."""
    with written_whole(_base_path(folder, revision, read_from), overwrite=True) as scratch:
        scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, **plain_tables(entries)}), encoding="utf-8")
    for old in sorted((folder / _FOLDER).glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)[_MOST_KEPT:]:
        old.unlink()


def _kept_base(folder: Path, revision: str, read_from: Path | None = None) -> Entries | None:
    """Return what ``keep_base`` kept, if it is still there."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return entries_from(json.loads(_base_path(folder, revision, read_from).read_bytes()))
    return None


def _base_path(folder: Path, revision: str, read_from: Path | None) -> Path:
    name = repr((revision, read_from and str(read_from.resolve())))
    return folder / _FOLDER / f"{hashlib.sha256(name.encode()).hexdigest()[:24]}.json"


def _completed(book: Entries, base: Entries) -> Entries:
    """Return a workbook's tables, in which a sheet or a column that it lacks is as it was."""
    tables = dict(base)
    for table, rows in book.items():
        require_distinct(table, rows)
        earlier = _by_key(table, base[table])
        tables[table] = [
            replace(row, cells={**earlier.get(key_of(table, row), row).cells, **row.cells}) for row in rows
        ]
    return tables


def _require_later_edit(path: Path, written: Entries, last_read: Entries, book: Entries) -> None:
    """Refuse a file that has none of the edits which were read from it before: another copy may have replaced it."""
    before, now = _edits(written, last_read), _edits(written, book)
    if before and not before & now:
        problem = _(
            "{path} lacks the edits that were read from it last time, so reading it would undo them. If it is another "
            "person's copy, give it another name. To undo the edits, pass --overwrite."
        )
        raise InputError(problem(path=path))


def _edits(base: Entries, book: Entries) -> set[tuple[str, tuple[str, ...], str]]:
    """Return the table, the row and the column of each cell that differs."""
    cells = [
        {(table, key_of(table, row), *cell) for table in TABLES for row in tables[table] for cell in row.filled.items()}
        for tables in (base, book)
    ]
    return {(table, key, column) for table, key, column, _text in cells[0] ^ cells[1]}


def _by_key(table: str, rows: list[Entry]) -> dict[tuple[str, ...], Entry]:
    return {key_of(table, row): row for row in rows}


def _merged_table(table: str, *versions: list[Entry]) -> list[Entry]:
    base, study, book = (_by_key(table, rows) for rows in versions)
    order = {**study, **book} if [*book] == [*base] else {**book, **study}
    return [row for key in order if (row := _merged_row(table, base.get(key), study.get(key), book.get(key)))]


def _merged_row(table: str, base: Entry | None, study: Entry | None, book: Entry | None) -> Entry | None:
    """None is for a row that is not there. Refuse a change that would undo a different one."""
    was, ours, theirs = (row and row.filled for row in (base, study, book))
    if theirs in (was, ours):
        return study
    if ours == was:
        return book
    if study is None or book is None:
        problem = _("since the workbook was written, this row was removed in one place and changed in the other.")
        raise (book or study or Entry({})).error(joined(" ", (problem, _REPLACE)))
    base, cells = base or Entry({}), {}
    for column in TABLES[table].columns:
        if len({base[column], study[column], book[column]}) == 3 and column not in TABLES[table].key:
            problem = _("{column} was changed to {theirs!r} here, and to {ours!r} in the study.")
            raise book.error(joined(" ", (problem(column=column, theirs=book[column], ours=study[column]), _REPLACE)))
        cells[column] = study[column] if book[column] == base[column] else book[column]
    return replace(book, cells=cells)
