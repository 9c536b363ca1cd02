"""What makes a folder a result, or a study."""

from pathlib import Path

ABOUT = "motion/about.json"
"""Within a result: the file that says what the others are."""
INCOMING = ".incoming"
"""Within a result: files that are complete, and still to be moved into place."""
STUDY = "study.json"
"""Within a study: all that was entered."""
PEOPLE = "people"
"""Within a result: the results of everyone but the main worker, by their numbers."""


def is_result(path: Path) -> bool:
    """Whether a folder holds a result, or one whose last write was interrupted and can be finished."""
    return (path / ABOUT).is_file() or (path / INCOMING / ABOUT).is_file()


def is_study(path: Path) -> bool:
    """Whether a folder holds a study."""
    return (path / STUDY).is_file()


def is_other_person(folder: Path) -> bool:
    """Whether a folder, by its whole path, is one of a result's ``PEOPLE``."""
    return folder.parent.name == PEOPLE and folder.name.isdecimal()
