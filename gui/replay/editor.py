"""A result that is being worked on: its label and task files, undo, and scores that follow the edits."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from ...analysis.saving import save_result
from ...core.errors import InputError
from ...core.language import _
from ...core.things import Things
from ...ergonomics.task.files import read_task, write_task
from ...ergonomics.task.rows import Task, TaskRow
from ...posture.labels import read_labels, write_labels
from ...results.result import Result
from ...results.store.entered import TASK_FILE
from ...results.store.person_labels import LABELS_FILE
from ...results.store.scene import store_scene
from ..edits import Edits

REPORT_FILE = "report.html"
_FILES = {"labels": LABELS_FILE, "task": TASK_FILE}


def task_in(folder: Path, result: Result) -> Task:
    """Return the rows of a folder's task file that are for a result's recording."""
    task = read_task(folder / TASK_FILE).for_recording(result.stem, float(result.motion.time_s[-1])).after(result.task)
    return _as_read_back(task)


def _as_read_back(task: Task) -> Task:
    """Return a task as it would be read back from its own result's file."""
    rows: list[dict[str, Any]] = [
        {
            name: float(value) if type(value) is int else value
            for name, value in vars(row).items()
            if name != "recording"
        }
        for row in task.rows
    ]
    return Task(tuple(TaskRow(**row) for row in rows))


class ResultEditor:
    """The labels and the task of a stored result.

    Every edit is on disk before it shows. Files that another program changes are read again.
    """

    def __init__(self, result: Result) -> None:
        assert result.folder is not None
        self.folder, self.stored = result.folder, result
        self.recording = result.recording and result.recording.resolve()
        self.edits = Edits((), _as_read_back(result.task))
        self.problem: Exception | None = None
        """Why a file cannot be read. Nothing is written until it can."""
        self.touched = False
        """Whether this editor has written to either file."""
        self._stored_task = self.edits.task
        self._undone: list[Edits] = []
        self._earlier: list[Edits] = []
        self._stamps: dict[str, tuple[int, int] | None] = dict.fromkeys(_FILES)
        self._written_elsewhere: set[str] = set()
        """The parts whose file was last written by another program, or in an earlier sitting."""
        self.refresh()
        # Undo goes back to the stored task, but never empties the labels that an earlier sitting made.
        self._earlier = [replace(self.edits, task=self._stored_task)] if self.unsaved else []

    @property
    def unsaved(self) -> bool:
        """Whether the stored scores lag the task."""
        return set(self.edits.task.rows) != set(self._stored_task.rows)

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def refresh(self) -> None:
        """Take in what another program has written."""
        stamps = {part: self._stamp(part) for part in _FILES}
        changed = {part for part, stamp in stamps.items() if stamp != self._stamps[part]}
        if not changed:
            return
        self._stamps, self._written_elsewhere, edits = stamps, self._written_elsewhere | changed, self.edits
        try:
            labels = tuple(read_labels(self.folder / LABELS_FILE)) if stamps["labels"] else ()
            edits, self.problem = (
                Edits(labels, task_in(self.folder, self.stored) if stamps["task"] else edits.task),
                None,
            )
        except (InputError, OSError) as error:
            self.problem = error
        self._remember(edits)

    def edit(self, change: Callable[[Edits], Edits]) -> None:
        """Write and remember what ``change`` makes of the present edits. Refused while there is a ``problem``."""
        self.refresh()
        edits = change(self.edits)
        self._write(edits)
        if edits.task != self.edits.task:  # The file's reader puts the assessor's name on rows that have none.
            edits = replace(edits, task=task_in(self.folder, self.stored))
        self._remember(edits)

    def set_scene(self, things: Things) -> None:
        """Store the scene. The report and the summary follow at the next save."""
        store_scene(things, self.folder)
        self.stored = replace(self.stored, scene=things)

    def undo(self) -> None:
        self._restore(self._earlier, self._undone)

    def redo(self) -> None:
        self._restore(self._undone, self._earlier)

    def scored(self, task: Task) -> Result:
        """Return the result under a task, with its scores worked out. Safe on another thread."""
        result = self.stored if task is self._stored_task else replace(self.stored, task=task)
        result.findings  # noqa: B018  Worked out here, off the window's thread.
        return result

    def save(self, task: Task, lang: str, *, report: bool) -> None:
        """Store the scores under a task. A report that is there is always made again. Safe on another thread."""
        report = report or (self.folder / REPORT_FILE).exists()
        saved = save_result(replace(self.stored, task=task), self.folder, report=report, lang=lang, editing=True)
        self.stored = saved if saved.scene is self.stored.scene else replace(saved, scene=self.stored.scene)
        self._stored_task = task

    def _restore(self, source: list[Edits], other: list[Edits]) -> None:
        """Go to the last edits of ``source``, and put the present ones on ``other``."""
        self.refresh()
        if source:
            self._write(source[-1])
            other.append(self.edits)
            self.edits = source.pop()

    def _remember(self, edits: Edits) -> None:
        if edits != self.edits:
            self._earlier.append(self.edits)
            self._undone.clear()
            self.edits = edits

    def _stamp(self, part: str) -> tuple[int, int] | None:
        """Return a file's time and size, by which a change is noticed."""
        try:
            status = (self.folder / _FILES[part]).stat()
        except FileNotFoundError:
            return None
        return status.st_mtime_ns, status.st_size

    def _write(self, edits: Edits) -> None:
        if self.problem:
            raise InputError(_("{problem} Mend or remove that file, and then edit here.", problem=self.problem))
        for part, name in _FILES.items():
            if getattr(edits, part) != getattr(self.edits, part):
                if part in self._written_elsewhere and self._stamps[part]:
                    self._keep_copy(part)
                _write_part(edits, part, self.folder / name)
                self._stamps[part], self.touched = self._stamp(part), True
                self._written_elsewhere.discard(part)

    def _keep_copy(self, part: str) -> None:
        """A file that we would not have written so may hold notes or columns that we do not read."""
        path, ours = self.folder / _FILES[part], self.folder / f".{part}.ours.csv"
        _write_part(self.edits, part, ours)
        if ours.read_bytes() != path.read_bytes():
            copies = (path.with_stem(f"{path.stem}.before-{number}") for number in count(1))
            shutil.copy2(path, next(copy for copy in copies if not copy.exists()))
        ours.unlink()


def _write_part(edits: Edits, part: str, path: Path) -> None:
    if part == "labels":
        write_labels(edits.labels, path)
    else:
        write_task(path, edits.task, overwrite=True)
