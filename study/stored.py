"""study.json: all that was entered in a study, and where its files were when it was last changed."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..core.errors import InputError
from ..core.files import written_whole
from ..core.language import ENGLISH, _
from ..core.result_folder import STUDY
from ..core.versions import require_version
from .columns import BURDENS, TABLES
from .entries import Entries, named
from .files import KnownFile, known_files, relocated

FORMAT_VERSION = 2
"""Version 1 has no identity, no language, no files and no burden rulings."""


@dataclass(frozen=True)
class StoredStudy:
    entries: Entries
    revision: str
    """New at each change."""
    identity: str
    """It stays through every change, so that a follow-up can find its baseline under another name."""
    lang: str = ENGLISH
    """Of its documents, unless another is asked for."""
    files: dict[str, KnownFile] = field(default_factory=dict)
    """By the name that a cell gives each."""


def read_study(folder: Path) -> StoredStudy:
    """Cells name their files where they are now, even if the study or a file was moved."""
    path = folder / STUDY
    try:
        content = json.loads(path.read_bytes())
        require_version(path, int(content["format_version"]), FORMAT_VERSION)
        files = {name: KnownFile(*each) for name, each in content.get("files", {}).items()}
        entries, files = relocated(entries_from({BURDENS: []} | content), files, folder)
        return StoredStudy(
            entries,
            content["revision"],
            content.get("identity", content["revision"]),
            content.get("lang", ENGLISH),
            files,
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(_("{path} is damaged ({error}).", path=path, error=error)) from error


def write_study(folder: Path, study: StoredStudy) -> None:
    """It notes where each file is, and its content's mark."""
    study = replace(study, files=known_files(study.entries, study.files, folder))
    content = {
        "format_version": FORMAT_VERSION,
        "revision": study.revision,
        "identity": study.identity,
        "lang": study.lang,
    }
    with written_whole(folder / STUDY, overwrite=True) as scratch:
        text = json.dumps(content | plain_tables(study.entries) | {"files": study.files}, ensure_ascii=False, indent=1)
        scratch.write_text(text + "\n", encoding="utf-8")


def plain_tables(entries: Entries) -> dict[str, list[dict[str, str]]]:
    """Return the rows as JSON holds them."""
    return {table: [row.filled for row in rows] for table, rows in entries.items()}


def entries_from(tables: dict[str, list[dict[str, str]]]) -> Entries:
    """Undo ``plain_tables``."""
    return {table: [named(table, dict(cells)) for cells in tables[table]] for table in TABLES}
