"""Folders as labels: every recording under ``FOLDER/posture/`` or ``FOLDER/posture/person/`` shows that posture."""

import math
from collections.abc import Iterator
from pathlib import Path

from ..capture.files.formats import RECORDING_SUFFIXES
from ..core.errors import InputError
from ..core.language import _
from .labels import Label, posture_name

_PARTS_OF_ONE = {"metadata.yaml", "depth.txt", "depth"}


def folder_labels(folder: Path) -> list[Label]:
    """Return one label, over all its frames, for each recording under a folder of postures."""
    labels = []
    for posture in filter(Path.is_dir, _children(folder)):
        found = [
            Label(path.resolve(), 0.0, math.inf, posture_name(posture.name), person, str(path))
            for path, person in _recordings(posture, "", 4)
        ]
        if not found:
            raise InputError(
                _(
                    "{posture} holds no recording. Put some in it, or take it out of {folder}.",
                    posture=posture,
                    folder=folder,
                )
            )
        labels += found
    if not labels:
        raise InputError(
            _(
                "{folder} holds no folders. Give a label file, or a folder with one folder for each posture.",
                folder=folder,
            )
        )
    return labels


def _recordings(folder: Path, person: str, levels: int) -> Iterator[tuple[Path, str]]:
    children = _children(folder)
    files = [child for child in children if child.suffix.lower() in RECORDING_SUFFIXES and child.is_file()]
    # A picture beside recordings is somebody's screenshot, and not a frame.
    if any(child.name.lower() in _PARTS_OF_ONE or (child.suffix.lower() == ".png" and not files) for child in children):
        yield folder, person
        return
    yield from ((file, person) for file in files)
    for child in filter(Path.is_dir, children if levels else ()):
        yield from _recordings(child, person or child.name, levels - 1)


def _children(folder: Path) -> list[Path]:
    return sorted(child for child in folder.iterdir() if not child.name.startswith((".", "__MACOSX")))
