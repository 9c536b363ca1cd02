"""Where the other people's results are, beside the main worker's."""

from itertools import count
from pathlib import Path

from ...core.result_folder import PEOPLE, is_other_person, is_result

DISMISSED = "dismissed"
MAIN = 1
"""The main worker's number."""


def others_in(folder: Path) -> dict[int, Path]:
    """Return the folders of a result's other people, by their numbers."""
    paths = (path for path in (folder / PEOPLE).glob("*") if path.name.isdecimal() and is_result(path))
    return dict(sorted((int(path.name), path) for path in paths if int(path.name) > MAIN))


def main_folder(folder: Path) -> Path:
    """Return the main worker's folder, given anyone's."""
    whole = folder.resolve()
    return whole.parents[1] if is_other_person(whole) and is_result(whole.parents[1]) else folder


def everyone_in(folder: Path) -> dict[int, Path]:
    """Return the folders of all who were tracked together with the person of a folder."""
    return {MAIN: main_folder(folder)} | others_in(main_folder(folder))


def free_folder(parent: Path, first: int) -> Path:
    """Return the first name from a number on that nothing has."""
    return next(path for number in count(first) if not (path := parent / str(number)).exists())


def set_aside(home: Path, folder: Path) -> Path:
    """Move someone's result among the dismissed, and return where it is now."""
    (home / DISMISSED).mkdir(exist_ok=True)
    return folder.rename(free_folder(home / DISMISSED, int(folder.name)))
