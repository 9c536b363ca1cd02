"""Folders as labels: every recording under ``FOLDER/posture/`` or ``FOLDER/posture/person/`` shows that posture."""

import math
from collections.abc import Iterator
from pathlib import Path

from ..capture.files.finding import found_under
from ..capture.files.formats import RECORDING_SUFFIXES
from ..core.errors import InputError
from ..core.language import _
from ..core.result_folder import is_result
from .labels import Label, posture_name


def folder_labels(folder: Path) -> list[Label]:
    """Return one label, over all its frames, for each recording under a folder of postures."""
    labels = []
    for posture in filter(Path.is_dir, _children(folder)):
        found = [
            Label(path.resolve(), 0.0, math.inf, posture_name(posture.name), person, str(path))
            for path, person in _recordings(posture)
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


def _recordings(folder: Path) -> Iterator[tuple[Path, str]]:
    """Yield each recording with its person, who is named by the first folder on the way to it."""
    for path in [folder] if (folder / "metadata.yaml").exists() else found_under(folder):
        if not is_result(path) and (path.is_dir() or path.suffix.lower() in RECORDING_SUFFIXES):
            parts = path.relative_to(folder).parts
            yield path, parts[0] if len(parts) > path.is_file() else ""


def _children(folder: Path) -> list[Path]:
    return sorted(child for child in folder.iterdir() if not child.name.startswith((".", "__MACOSX")))
