"""Storing people in place of those whom a result has, so that each person's files go with them.

Nobody's folder is removed until the main result is written. Until then it waits in absent/, where the next analysis
finds it if this writer is killed. After an error, all that was moved is moved back.
"""

import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from ...core.files import unused_path
from ...core.result_folder import PEOPLE
from ...posture.labels import write_labels
from ..result import Result
from .entered import TASK_FILE, is_stale_task_file
from .folder import discard, spare_name
from .past import Past
from .people import ABSENT, BY_ASSESSOR, DISMISSED, MAIN, MAINS_FILES, STILL_CHOSEN, free_folder, mark
from .person_labels import LABELS_FILE, Labels, stored_labels

Write = Callable[[Result, Path, Past], Result]
"""Writes one person's result in a folder, and returns it as it is stored."""


@dataclass(frozen=True, eq=False)
class Seat:
    """What one person takes over."""

    sources: tuple[Path, ...] = ()
    """The folders that the person had, the surest first."""
    past: Past = field(default_factory=Past)
    labels: Labels | None = None
    """None leaves the folder's labels.csv as it is."""
    chosen: bool = False
    """Whether this is the assessor's choice for the main worker, who cannot have that place for now."""


@dataclass(eq=False)
class Handover:
    """The moves by which a ``Successor`` replaces what is stored. People whom it does not name are left alone."""

    home: Path
    seats: Sequence[Seat]
    """Of the main worker, and then of each of the successor's others."""
    absent: Sequence[Path] = ()
    """Folders in people/ that go to absent/."""
    dropped: Sequence[Path] = ()
    """Folders in people/ for which nothing was entered, and whose people are not there any more."""
    leaving: tuple[Result, Seat, str] | None = None
    """The former main worker, if they are none of the people now, and whether they go to absent/ or dismissed/."""
    withdraws_choice: bool = False
    """Whether an earlier choice of the main worker has given way to a new one."""
    _done: bool = field(default=False, init=False)

    def is_due(self, folder: Path) -> bool:
        """Return whether it was made for a folder, and has not been carried out."""
        return not self._done and folder.resolve() == self.home.resolve()

    def carry_out(self, result: Result, write_main: Write, write_other: Write) -> Result:
        """Store everyone, and return the main worker as they are stored."""
        with ExitStack() as undo:
            targets, kept = self._targets(), self._kept()
            parked = self._make_room(kept, undo)
            for other, seat, target in zip(result.others, self.seats[1:], targets[1:], strict=True):
                if (source := next(iter(seat.sources), None)) in kept and source != target:
                    _rename(parked.pop(source, source), target, undo)
                _settle(other, seat, target, write_other, undo)
            if self.leaving:
                former, seat, place = self.leaving
                _settle(former, seat, aside := free_folder(self.home / place, MAIN), write_other, undo)
                mark(aside / BY_ASSESSOR, place == DISMISSED)
            stored = _settle(result, self.seats[0], self.home, write_main, undo)
            undo.pop_all()
        self._done = True
        if self.leaving:
            _move_files(self._mains_files, aside)
        self._clear_up(targets, kept, parked)
        return stored

    @property
    def _mains_files(self) -> Path:
        return self.home / MAINS_FILES

    def _kept(self) -> set[Path]:
        """Return the folders that go on as those of one of the others, and are not shared out."""
        heirs = Counter(source for seat in self.seats for source in seat.sources)
        firsts = (source for seat in self.seats[1:] for source in seat.sources[:1])
        return {source for source in firsts if source != self.home and heirs[source] == 1}

    def _targets(self) -> list[Path]:
        """Everyone keeps their number if they can. A former main worker gets that of the new one."""
        people, sources = self.home / PEOPLE, {source for seat in self.seats for source in seat.sources}
        targets: dict[int, Path] = {0: self.home}

        def is_free(path: Path) -> bool:
            return path not in targets.values() and (path in sources or not path.exists())

        firsts = {at: seat.sources[0] for at, seat in enumerate(self.seats) if seat.sources}
        for at, source in sorted(firsts.items(), key=lambda each: (each[1].parent != people, each[1] == self.home)):
            named_after = firsts.get(0, source) if source == self.home else source
            if at and named_after != self.home and int(named_after.name) > MAIN and is_free(people / named_after.name):
                targets[at] = people / named_after.name
        for at in sorted(set(range(len(self.seats))) - targets.keys()):
            paths = (people / str(number) for number in count(MAIN + 1))
            targets[at] = next(
                path
                for path in paths
                if (is_free(path) or (path in self.dropped and path not in targets.values()))
                and not any((self.home / place / path.name).exists() for place in (ABSENT, DISMISSED))
            )
        return [targets[at] for at in range(len(self.seats))]

    def _make_room(self, kept: set[Path], undo: ExitStack) -> dict[Path, Path]:
        """Move all who leave their folders in people/ to absent/, and return where each is now."""
        sources = dict.fromkeys(source for seat in self.seats for source in seat.sources if source not in kept)
        leaving = (path for path in (*self.absent, *self.dropped, *sources) if path.parent == self.home / PEOPLE)
        return {path: _rename(path, free_folder(self.home / ABSENT, int(path.name)), undo) for path in leaving}

    def _clear_up(self, targets: list[Path], kept: set[Path], parked: dict[Path, Path]) -> None:
        """Remove the folders that were taken over, and bring the user's files in them to the people's new ones."""
        seats = list(zip(self.seats, targets, strict=True))
        if self.home not in self.seats[0].sources:
            for target in [target for seat, target in seats if self.home in seat.sources][:1]:
                _move_files(self._mains_files, target)
        cleared = {self.home, *kept}
        for seat, target in seats:
            for source in [source for source in seat.sources if source not in cleared]:
                cleared.add(source)
                _empty(folder := parked.get(source, source))
                _move_files(folder, self._mains_files if target == self.home else target)
        for path in self.dropped:
            discard(parked[path])
        if self.withdraws_choice:
            for marker in self.home.glob(f"*/*/{STILL_CHOSEN}"):
                marker.unlink()
        if (absent := self.home / ABSENT).is_dir() and not any(absent.iterdir()):
            absent.rmdir()


@dataclass(frozen=True, eq=False)
class Successor(Result):
    """A result that is to replace a stored one. Saving it in that folder carries out its ``handover``."""

    handover: Handover | None = None

    @staticmethod
    def of(result: Result, handover: Handover) -> "Successor":
        """Return a result with a handover."""
        values = {name: getattr(result, name) for name in Result.__dataclass_fields__}
        return Successor(**values, handover=handover)


def _settle(person: Result, seat: Seat, folder: Path, write: Write, undo: ExitStack) -> Result:
    """The files that speak of someone else go first, so that they are never beside this person's motion."""
    if not folder.exists():
        undo.callback(shutil.rmtree, folder, ignore_errors=True)
    if is_stale_task_file(folder, person.stem if person.recording else folder.name, person.task):
        _rename(folder / TASK_FILE, spare_name(folder / TASK_FILE, "edited"), undo)
    if seat.labels is not None:
        own, foreign = stored_labels(folder, person.recording)
        if set(own) != set(seat.labels):
            _replace_labels(folder / LABELS_FILE, (*foreign, *seat.labels), undo)
    stored = write(person, folder, seat.past)
    mark(folder / STILL_CHOSEN, seat.chosen)
    return stored


def _replace_labels(path: Path, labels: Labels, undo: ExitStack) -> None:
    """The file that is there is kept, since it may hold notes or columns that we do not read."""
    if path.exists():
        _rename(path, spare_name(path, "edited"), undo)
    if labels:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_labels(labels, path)
        undo.callback(path.unlink)


def _rename(source: Path, target: Path, undo: ExitStack) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
    undo.callback(target.rename, source)
    return target


def _empty(folder: Path) -> None:
    """Take from a folder all that is stored elsewhere now."""
    for path in (folder / TASK_FILE, folder / LABELS_FILE):
        if path.exists():
            path.rename(spare_name(path, "edited"))
    for name in (BY_ASSESSOR, STILL_CHOSEN):
        mark(folder / name, False)
    discard(folder)


def _move_files(source: Path, target: Path) -> None:
    """Move the user's files from one folder to another, and remove the first. No file is replaced."""
    ours = {source / ".lock", source / ".written.json"}
    for path in [path for path in source.rglob("*") if path.is_file() and path not in ours]:
        parent = target / path.parent.relative_to(source)
        parent.mkdir(parents=True, exist_ok=True)
        path.rename(unused_path(parent, path.stem, path.suffix))
    shutil.rmtree(source, ignore_errors=True)
