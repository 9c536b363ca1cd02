"""Finding the files that a study names, and their results, after any of them was copied, moved or renamed.

A file is looked for by its path from the study, then where it last was, and then by its content.
"""

import json
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..analysis.recording import folder_names
from ..core.language import _
from ..core.result_folder import STUDY, is_result, is_study
from ..results.store.about import STILL_GROWING, mark_of, stored_about, tells_apart
from .columns import PLAN, SITE, TASKS
from .entries import Entries, Entry, relative_name

RESULTS = "results"
"""Within a study: the results of its recordings."""
SCORED_COLUMNS = {TASKS: "recordings", PLAN: "after"}
_MOTION = "motion/joints_m.npy"
_PATH_COLUMNS = SCORED_COLUMNS | {SITE: "baseline"}


class KnownFile(NamedTuple):
    """A recording, a result or a baseline study, as it was last seen."""

    path: str
    """Absolute."""
    mark: str


def content_mark(path: Path) -> str:
    """Return what tells a recording, a result or a study from others. Results of one motion differ by their tasks."""
    if is_study(path):
        content = json.loads((path / STUDY).read_bytes())
        return f"study:{content.get('identity', content['revision'])}"
    if not is_result(path):
        return mark_of(path)
    about = stored_about(path)
    return f"{mark_of(path / _MOTION)}:{zlib.crc32(repr((about.get('task'), about.get('settings'))).encode()):08x}"


def _place(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder.absolute() / name))


def known_files(entries: Entries, earlier: Mapping[str, KnownFile], folder: Path) -> dict[str, KnownFile]:
    """Return what is known of each file that a cell names. Of one that is gone, that is what was known before."""
    files = {}
    for table, column in _PATH_COLUMNS.items():
        for name in (name for row in entries[table] for name in row.names(column)):
            if (path := _place(folder, name)).exists():
                files[name] = KnownFile(str(path), content_mark(path))
            elif name in earlier:
                files[name] = earlier[name]
    return files


def relocated(entries: Entries, files: Mapping[str, KnownFile], folder: Path) -> tuple[Entries, dict[str, KnownFile]]:
    """Return the rows and the known files, with a new name for each file that is found elsewhere."""
    listed, moved = cache(_listed), dict[str, str]()
    for name, (last, mark) in files.items():
        if (path := _place(folder, name)).exists():
            continue
        size, was = mark.partition(":")[0], Path(last)
        beside = listed(path.parent, False).get(size, [])
        further = (
            each for place in ((was.parent, False), (folder.absolute(), True)) for each in listed(*place).get(size, ())
        )
        same = (
            each
            for each in chain(beside, [was], _in_renamed(path), _in_renamed(was), further)
            if tells_apart(mark) and content_mark(each) == mark
        )
        # A result that was scored again has another mark, and is still the same. A file with another mark is not.
        if found := was if was.is_dir() else next(same, None):
            moved[name] = relative_name(found, folder)

    def renamed(row: Entry, column: str) -> Entry:
        text = "; ".join(moved.get(name, name) for name in row.names(column))
        return row if text == row[column] else replace(row, cells={**row.cells, column: text})

    tables = {table: [renamed(row, column) for row in entries[table]] for table, column in _PATH_COLUMNS.items()}
    return entries | tables, {moved.get(name, name): each for name, each in files.items()}


def _in_renamed(path: Path) -> Iterator[Path]:
    """Yield where a missing path would be if the first missing folder on the way to it had another name."""
    gone = next((each for each in (*path.parents[::-1], path) if not each.exists()), path)
    for other in sorted(gone.parent.glob("[!.]*")):
        with suppress(OSError):
            if (
                other.is_dir()
                and (place := other / path.relative_to(gone)).exists()
                and (gone != path or is_study(place))
            ):
                yield place


def _listed(folder: Path, deep: bool) -> dict[str, list[Path]]:
    """Return the files and results in a folder by their size, with which a mark begins."""
    by_size: dict[str, list[Path]] = {}
    for path in _within(folder, deep):
        content = path / _MOTION if path.is_dir() else path
        if content.is_file():
            by_size.setdefault(str(content.stat().st_size), []).append(path)
    return by_size


def _within(folder: Path, deep: bool) -> Iterator[Path]:
    for path in sorted(folder.glob("[!.]*")):
        yield path
        if deep and path.is_dir() and not (is_result(path) or path.is_symlink()):
            yield from _within(path, deep)


def result_folders(
    folder: Path, cells: Sequence[tuple[Entry, str]], files: Mapping[str, KnownFile]
) -> dict[Path, Path]:
    """Return where the result of each path in some cells is, or will be. Refuse a path that leads nowhere."""
    named = {
        path: (row, name)
        for row, column in cells
        for path, name in zip(row.paths(column, folder), row.names(column), strict=True)
    }
    recordings = [path for path in named if not is_result(path)]
    names = dict(zip(recordings, folder_names(recordings, folder / RESULTS), strict=True))
    found = {path: folder / RESULTS / names[path] if path in names else path for path in named}
    waiting = [path for path in recordings if not is_result(found[path])]
    spare = _spare_results(folder, {found[path] for path in recordings}) if waiting else {}
    for path in waiting:
        row, name = named[path]
        mark = mark_of(path) or (files[name].mark if name in files else "")
        if tells_apart(mark) and spare.get(mark):
            found[path] = spare[mark].pop(0)
        elif not path.exists():
            raise row.error(_("{path} does not exist.", path=path))
    return found


def _spare_results(folder: Path, taken: set[Path]) -> dict[str, list[Path]]:
    """Return the study's results that no name leads to, by their recordings' marks. What-ifs are left out."""
    spare: dict[str, list[Path]] = {}
    for result in sorted({*(folder / RESULTS).glob("[!.]*")} - taken):
        if (about := stored_about(result)) and not about.get("what_if"):
            spare.setdefault(about.get("recording_mark", "").removesuffix(STILL_GROWING), []).append(result)
    return spare
