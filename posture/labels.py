"""Label files: ``recording,start_s,end_s,posture[,person]``, with paths relative to the file."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from ..core.errors import InputError
from ..core.files import file_key, written_whole
from ..core.formats.tables import Row, name_key, read_table, write_table
from ..core.language import _, joined
from ..core.postures import NOBODY, POSTURES, UNKNOWN

_COLUMNS = {
    "recording": ("file", "clip", "녹화", "파일"),
    "start_s": ("start", "from", "시작"),
    "end_s": ("end", "to", "끝", "종료"),
    "posture": ("label", "class", "자세"),
    "person": ("subject", "worker", "작업자"),
}
_SHOWN_AS = {
    "stand": ("standing", "서기"),
    "bend": ("bending", "허리 굽히기"),
    "squat": ("squatting", "쪼그려 앉기"),
    "kneel": ("kneeling", "무릎 꿇기"),
    "crawl": ("crawling", "네발 자세", "기기"),
    "sit": ("sitting", "앉기"),
    "lie": ("lying", "눕기"),
    UNKNOWN: ("other", "기타"),
    NOBODY: ("nobody", "사람 없음"),
}
"""What the window and the report call each posture, which is what people then type."""
_MEANT = {name_key(shown): name for name, others in _SHOWN_AS.items() for shown in (name, *others)}
_LONGEST_NAME = 40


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

    def error(self, problem: object) -> InputError:
        return InputError(joined(": ", (self.place or self.recording, problem)))


def read_labels(path: Path) -> list[Label]:
    """Read a CSV or .xlsx file. A row that repeats another counts once."""
    table = read_table(path, _COLUMNS, required=tuple(_COLUMNS)[:4])
    labels = spelt_alike(map(_label, table.rows))
    require_apart(labels)
    return labels


def posture_name(typed: str) -> str:
    """Return the name under which a class is kept."""
    name = " ".join(unicodedata.normalize("NFC", typed).lower().split())
    return _MEANT.get(name_key(name), name)


def spelt_alike(labels: Iterable[Label], known: Collection[str] = ()) -> list[Label]:
    """Give names that differ only in case or punctuation the known spelling, or else the first, and drop repeats."""
    spellings = {name_key(name): name for name in known}
    respelt = (replace(each, posture=spellings.setdefault(name_key(each.posture), each.posture)) for each in labels)
    return list(dict.fromkeys(respelt))


def require_spelt_right(labels: Sequence[Label], known: Collection[str] = (), *, may_be_new: bool = False) -> None:
    """Refuse a name that is not ``known`` but nearly that of a posture, or of a class with more rows."""
    meant = _MEANT | {name_key(name): name for name in known}
    for name, _count in Counter(label.posture for label in labels).most_common():
        key = name_key(name)
        near = None if key in meant else next((meant[other] for other in meant if _is_slip(key, other)), None)
        if near or not 0 < len(key) <= _LONGEST_NAME:
            label = next(label for label in labels if label.posture == name)
            if near:
                problem = _("there is no posture {name!r}. Did you mean {near!r}?", name=name, near=near)
                way_out = _("If it is a class of your own, pass --new-class {name!r}.", name=name)
                raise label.error(joined(" ", (problem, way_out)) if may_be_new else problem)
            raise label.error(
                _(
                    "a posture's name has 1 to {longest_name} letters or digits, unlike {name!r}.",
                    longest_name=_LONGEST_NAME,
                    name=name[:60],
                )
            )
        meant.setdefault(key, name)


def _is_slip(typed: str, meant: str) -> bool:
    """Whether two letters were swapped, or one is wrong. "weld1", "pose b" and "sanding" are not slips."""
    if meant not in POSTURES:
        numbered = meant not in _MEANT and (typed[:-1] == meant[:-1] or re.search(r"\d", typed + meant))
        if numbered or typed[:2] != meant[:2] or min(len(typed), len(meant)) < 4:
            return False
    same = sum(block.size for block in SequenceMatcher(None, typed, meant).get_matching_blocks())
    wrong = max(len(typed), len(meant)) - same
    return same >= 2 and (wrong == 1 or (wrong == 2 and sorted(typed) == sorted(meant)))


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
                _(
                    "{start_s:g} to {end_s:g} s overlaps {other_start_s:g} to {other_end_s:g} s ({place}). "
                    "Give each moment one posture.",
                    start_s=later.start_s,
                    end_s=later.end_s,
                    other_start_s=earlier.start_s,
                    other_end_s=earlier.end_s,
                    place=earlier.place or earlier.posture,
                )
            )


def _label(row: Row) -> Label:
    start_s, end_s = row.seconds("start_s"), row.seconds("end_s")
    for column in tuple(_COLUMNS)[:4]:
        if row.is_blank(column):
            raise row.error(_("{column} is empty.", column=column))
    assert start_s is not None and end_s is not None
    if not 0 <= start_s < end_s:
        raise row.error(
            _(
                "the range is {start_s:g} to {end_s:g} s. It must start at 0 or later, and end after that.",
                start_s=start_s,
                end_s=end_s,
            )
        )
    if "\0" in row.text("recording"):
        raise row.error(_("recording is not a file's name."))
    recording = (row.path.parent / row.text("recording").replace("\\", "/")).resolve()
    if not recording.exists() and recording.parent.is_dir():
        alike = (path for path in recording.parent.iterdir() if file_key(path.name) == file_key(recording.name))
        recording = next(alike, recording)
    person = "" if row.is_blank("person") else row.text("person")
    return Label(
        recording,
        start_s,
        end_s,
        posture_name(row.text("posture")),
        person,
        _("{path}, line {line}", path=row.path, line=row.line),
    )


def _relative(recording: Path, folder: Path) -> str:
    recording, folder = recording.resolve(), folder.resolve()
    # No relative path leads to another Windows drive.
    return Path(os.path.relpath(recording, folder) if recording.drive == folder.drive else recording).as_posix()
