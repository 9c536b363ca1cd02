"""A result's labels.csv. Its labels of the result's own recording show the postures of that result's person."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...core.files import file_key
from ...posture.labels import Label, read_labels

LABELS_FILE = "labels.csv"
Labels = tuple[Label, ...]


def stored_labels(folder: Path, recording: Path | None) -> tuple[Labels, Labels]:
    """Return the labels of a folder's person, and those that its file has of other recordings."""
    labels = read_labels(path) if (path := folder / LABELS_FILE).exists() else []
    own = tuple(label for label in labels if _is_of(label, recording))
    return own, tuple(label for label in labels if not _is_of(label, recording))


def apart(labels: Iterable[Label]) -> Labels:
    """Return the labels, each without the time that an earlier one covers, since a moment has one posture."""
    kept: list[Label] = []
    for label in labels:
        start_s = label.start_s
        overlapping = (each for each in kept if each.start_s < label.end_s and label.start_s < each.end_s)
        for each in sorted(overlapping, key=lambda each: each.start_s):
            if start_s < each.start_s:
                kept.append(replace(label, start_s=start_s, end_s=each.start_s))
            start_s = each.end_s
        if start_s < label.end_s:
            kept.append(replace(label, start_s=start_s))
    return tuple(kept)


def _is_of(label: Label, recording: Path | None) -> bool:
    """A label still names the old place of a recording that has been moved."""
    if recording is None:
        return False
    moved = not label.recording.exists() and file_key(label.recording.name) == file_key(recording.name)
    return moved or label.recording == recording.resolve()
