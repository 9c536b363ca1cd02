"""Label files: ``recording,start_s,end_s,posture[,person]``, with paths relative to the file."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ..core.errors import InputError
from ..core.files import written_whole
from ..core.postures import POSTURES
from ..core.tables import Row, name_key, read_table, write_table

_COLUMNS = {
    "recording": ("file", "clip", "녹화", "파일"),
    "start_s": ("start", "from", "시작"),
    "end_s": ("end", "to", "끝", "종료"),
    "posture": ("label", "class", "자세"),
    "person": ("subject", "worker", "작업자"),
}


@dataclass(frozen=True)
class Label:
    """The frames of a recording from ``start_s`` up to, but without, ``end_s`` show this posture."""

    recording: Path
    start_s: float
    end_s: float
    posture: str
    person: str = ""
    place: str = field(default="", compare=False)
    """The file and line that it was read from, for messages."""

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place or self.recording}: {problem}")


def read_labels(path: Path) -> list[Label]:
    """Read a CSV or .xlsx file. Spellings of a name that differ in case or punctuation become one."""
    table = read_table(path, _COLUMNS, required=tuple(_COLUMNS)[:4])
    spellings = {name: name for name in POSTURES}
    labels = list(dict.fromkeys(_label(row, spellings) for row in table.rows))
    require_apart(labels)
    return labels


def write_labels(labels: Iterable[Label], path: Path) -> None:
    """Write or replace a label file."""
    rows = [
        (
            _relative(label.recording, path.parent),
            round(label.start_s, 4),
            round(label.end_s, 4),
            label.posture,
            label.person,
        )
        for label in labels
    ]
    with written_whole(path, overwrite=True) as scratch:
        write_table(scratch, tuple(_COLUMNS), rows)


def require_apart(labels: Sequence[Label]) -> None:
    """Refuse ranges of one recording that overlap. One may start where another ends."""
    ordered = sorted(labels, key=lambda label: (label.recording, label.start_s))
    for earlier, later in pairwise(ordered):
        if earlier.recording == later.recording and later.start_s < earlier.end_s:
            raise later.error(
                f"{later.start_s:g} to {later.end_s:g} s overlaps {earlier.start_s:g} to {earlier.end_s:g} s "
                f"({earlier.place or earlier.posture}). Give each moment one posture."
            )


def _label(row: Row, spellings: dict[str, str]) -> Label:
    start_s, end_s = row.seconds("start_s"), row.seconds("end_s")
    for column in tuple(_COLUMNS)[:4]:
        if row.is_blank(column):
            raise row.error(f"{column} is empty.")
    assert start_s is not None and end_s is not None
    if not 0 <= start_s < end_s:
        raise row.error(f"the range is {start_s:g} to {end_s:g} s. It must start at 0 or later, and end after that.")
    recording = (row.path.parent / row.text("recording").replace("\\", "/")).resolve()
    name = " ".join(row.text("posture").lower().split())
    person = "" if row.is_blank("person") else row.text("person")
    return Label(
        recording, start_s, end_s, spellings.setdefault(name_key(name), name), person, f"{row.path}, line {row.line}"
    )


def _relative(recording: Path, folder: Path) -> str:
    recording, folder = recording.resolve(), folder.resolve()
    # No relative path leads to another Windows drive.
    return Path(os.path.relpath(recording, folder) if recording.drive == folder.drive else recording).as_posix()
