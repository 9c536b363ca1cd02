"""Which of the files in a folder are its depth frames."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ...core.errors import InputError
from ...core.language import _
from .file_tree import FileTree, FolderTree
from .frame_images import FRAME_SUFFIXES, NotDepthError, decode_frame, suffix_of

_DIGITS = re.compile(r"\d+")
_SAMPLES = 8
"""Files from each end of a series, and as many from between. If they agree on what it holds, the rest is not opened."""


def natural_key(name: str) -> str:
    """Return what sorts 2.png before 10.png."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(24), name.lower())


def child_named(folder: Path, name: str) -> Path | None:
    """Return what a folder holds under a name, in lower case or not."""
    return next((folder / each for each in FolderTree(folder).names() if each.lower() == name), None)


def frames_folder(folder: Path) -> FolderTree:
    """Return the folder that holds a recording's frames: ``depth`` if there is one, or else its own."""
    inner = child_named(folder, "depth")
    return FolderTree(inner if inner and inner.is_dir() else folder)


def depth_series(tree: FileTree) -> dict[str, list[str]]:
    """Return the names of each series of depth images, in natural order, under their stem with # for each number."""
    series = {key: kept for key, names in _series(tree).items() if (kept := _without_other_pictures(tree, names))}
    series = {key: names for key, names in series.items() if "depth" in key[0]} or series  # Infrared has 16 bits too.
    first = min((suffix for _stem, suffix in series), key=FRAME_SUFFIXES.index, default=None)
    return {stem: names for (stem, suffix), names in series.items() if suffix == first}


def depth_names(tree: FileTree) -> list[str]:
    """Return the only series of depth images in a folder."""
    series = depth_series(tree)
    if len(series) > 1:
        first, second = sorted(series)[:2]
        problem = _("{folder} holds several series of frames ({first} and {second}). Give depth a folder of its own.")
        raise InputError(problem(folder=tree.path, first=first, second=second))
    if series:
        return series.popitem()[1]
    if _series(tree):
        problem = _(
            "The images in {folder} are 8-bit or colour pictures, or stacks of several. Depth needs a file for each "
            "frame, with one channel of 16 bits or more: export the raw depth."
        )
    else:
        problem = _("{folder} holds no depth frames and no ROS 2 bag. To open the recordings in it, name each one.")
    raise InputError(problem(folder=tree.path))


def _series(tree: FileTree) -> dict[tuple[str, str], list[str]]:
    series = defaultdict(list)
    for name in tree.names():
        if (suffix := suffix_of(name)) in FRAME_SUFFIXES:
            series[_DIGITS.sub("#", name[: -len(suffix)].lower()), suffix].append(name)
    # An array without a number is a background, or a list of poses.
    return {key: sorted(names, key=natural_key) for key, names in series.items() if "#" in key[0] or key[1] == ".png"}


def _without_other_pictures(tree: FileTree, names: list[str]) -> list[str]:
    samples = {*names[:_SAMPLES], *names[:: len(names) // _SAMPLES + 1], *names[-_SAMPLES:]}
    answers = {_is_other_picture(tree, name) for name in samples}
    if len(answers) > 1:
        return [name for name in names if not _is_other_picture(tree, name)]
    return [] if answers.pop() else names


def _is_other_picture(tree: FileTree, name: str) -> bool:
    """A broken file is not: it keeps its place, as a lost frame."""
    with suppress(Exception):
        try:
            decode_frame(name, tree.read(name))
        except NotDepthError:
            return True
    return False
