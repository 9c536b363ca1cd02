"""Where the other people's results are, beside the main worker's."""

from itertools import count
from pathlib import Path

from ...core.language import _
from ...core.result_folder import PEOPLE, is_other_person, is_result

CHOSEN, JOINED = "chosen", "joined"
"""The words of ``Result.ruled``."""
DISMISSED = "dismissed"
ABSENT = "absent"
"""Within a result: people for whom something was entered or ruled, and whom its last analysis did not see."""
ABSENT_NOTE = _("People who are not in this analysis: {count}. What was entered for them is kept in absent/.")
BY_ASSESSOR = ".dismissed"
"""Marks those among the dismissed who are to stay so, and were not just joined into someone."""
STILL_CHOSEN = ".chosen"
"""Marks whom the assessor chose as the main worker, while someone else has that place."""
MAIN = 1
"""The main worker's number."""
MAINS_FILES = f"{PEOPLE}/main"
"""Within a result: the files that the user kept in the main worker's folder while that was one of the others."""
_WRITTEN = ("frames.csv", "summary.json", "report.html")


def others_in(folder: Path) -> dict[int, Path]:
    """Return the folders of a result's other people, by their numbers."""
    paths = (path for path in (folder / PEOPLE).glob("*") if path.name.isdecimal() and is_result(path))
    return dict(sorted((int(path.name), path) for path in paths if int(path.name) > MAIN))


def absent_in(folder: Path) -> list[Path]:
    """Return the folders of a result's absent people."""
    return sorted(path for path in (folder / ABSENT).glob("*") if path.name.isdecimal() and is_result(path))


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


def has_users_files(folder: Path) -> bool:
    """Return whether someone's folder has a task file, labels, or any other file that is not part of the result."""
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file()}
    return any(not name.startswith("motion/") and name not in _WRITTEN for name in names)


def mark(marker: Path, present: bool) -> None:
    """Make or remove an empty file."""
    if present:
        marker.touch()
    else:
        marker.unlink(missing_ok=True)


def set_aside(home: Path, folder: Path) -> Path:
    """Move someone's result among the dismissed, and return where it is now."""
    (home / DISMISSED).mkdir(exist_ok=True)
    return folder.rename(free_folder(home / DISMISSED, int(folder.name)))
