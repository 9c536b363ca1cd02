"""What belongs to each stored person, and the task that they have as the main worker or as one of the others."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ..capture.hints import CameraHints
from ..core.errors import InputError
from ..core.result_folder import PEOPLE
from ..ergonomics.settings import ScoreSettings
from ..ergonomics.task.ownership import Rows, among, fitting, personal, without
from ..ergonomics.task.rows import NO_TASK, Task, TaskRow
from ..results.store.about import stored_about
from ..results.store.entered import Entered, edited_task
from ..results.store.files import load_result
from ..results.store.past import Origin, Past, stored_past
from ..results.store.people import (
    BY_ASSESSOR,
    CHOSEN,
    DISMISSED,
    JOINED,
    MAINS_FILES,
    STILL_CHOSEN,
    absent_in,
    has_users_files,
    others_in,
)
from ..results.store.person_labels import Labels, stored_labels
from ..results.store.places import Whereabouts, whereabouts_of


@dataclass(frozen=True, eq=False)
class Belongings:
    """What was entered for one person."""

    rows: Rows = ()
    waiting: Rows = ()
    """Rows that their present task repeats or contradicts."""
    scoring: ScoreSettings | None = None
    """The settings that they have as one of the others."""
    origins: tuple[Origin, ...] = ()

    def __or__(self, other: "Belongings") -> "Belongings":
        """Return those of two who are one person. Where they differ, these hold."""
        added = fitting(self.rows, other.rows)
        rows = (*added, *self.rows)  # Of two statures, the last counts.
        waiting = without(dict.fromkeys((*self.waiting, *other.waiting, *other.rows)), rows)
        return Belongings(rows, waiting, self.scoring or other.scoring, (*self.origins, *other.origins))

    def as_other(self) -> tuple[Task, Past]:
        """Return the person's task as one of the others."""
        rows = (*fitting(self.rows, self.waiting), *self.rows)
        return Task(rows), Past(waiting=without(self.waiting, rows), origins=self.origins)

    def as_main(self, main: "StoredPerson", *, stays: bool, given: Task = NO_TASK) -> tuple[Task, Past]:
        """Return the person's task as the main worker.

        Args:
            main: The stored main worker, whose rows about the work stay with the folder.
            stays: Whether that is this person. Only then may ``given`` replace the rows that they have.
            given: A new task for the main worker.
        """
        kept = among(self.rows, main.task.rows) if stays else ()
        task = replace(main.task, rows=without(main.task.rows, without(main.own.rows, kept)))
        task = given.after(task) if given.rows else task
        arriving = without(self.rows, kept) if stays else (*self.rows, *self.waiting)
        if added := fitting(task.rows, arriving):
            last = personal(task.rows)
            task = replace(task, rows=(*without(task.rows, last), *added, *last))
        applied = (*among(kept, task.rows), *added)
        replaced = personal(kept)
        waiting = without(dict.fromkeys((*self.rows, *self.waiting)), (*applied, *replaced, *personal(task.rows)))
        brought = without(applied, personal(applied))
        return task, Past(brought=brought, waiting=waiting, scoring=self.scoring, origins=self.origins)


class StoredPerson:
    """One folder of a result. Each of its files is read when it is first needed.

    Args:
        folder: The person's.
        home: The main worker's.
        stem: What a task's ``recording`` column calls the recording.
        unbound: Rows that were stored only for the time being, and that belong to nobody.
    """

    def __init__(self, folder: Path, home: Path, stem: str, unbound: Collection[TaskRow] = ()) -> None:
        self.folder, self.is_main = folder, folder == home
        self._stem, self._unbound = stem, unbound
        about = stored_about(folder)
        self.entered, self.past = Entered.stored(about), stored_past(folder)
        self.is_listed = folder.parent == home / PEOPLE
        self.is_dismissed = folder.parent == home / DISMISSED
        self.is_joined = JOINED in about.get("ruled", ())
        self.is_chosen = (self.is_main and CHOSEN in about.get("ruled", ())) or (folder / STILL_CHOSEN).exists()

    @cached_property
    def task(self) -> Task:
        """With the unsaved edits in its task.csv."""
        task = edited_task(self.folder, self._stem, self.entered.task)
        return replace(task, rows=without(task.rows, self._unbound))

    @cached_property
    def own(self) -> Belongings:
        """All of another person's task is their own. Of the main worker's, the rows about the work are not."""
        rows, past = self.task.rows, self.past
        if not self.is_main:
            return Belongings(rows, past.waiting, self.entered.scoring, past.origins)
        return Belongings(among(rows, (*personal(rows), *past.brought)), past.waiting, past.scoring, past.origins)

    @property
    def origins(self) -> tuple[Origin, ...]:
        """The people whom an analysis took for this one, or else this one alone."""
        if self.past.origins or not (frames := self.whereabouts.frames).size:
            return self.past.origins
        return (Origin(int(frames[len(frames) // 2]), (*self.own.rows, *self.own.waiting), self.is_chosen),)

    def labels(self, recording: Path | None) -> Labels:
        """Return the labels of their postures in a recording."""
        return stored_labels(self.folder, recording)[0]

    def is_worth_keeping(self, recording: Path | None) -> bool:
        """Return whether anything was entered or ruled for them."""
        if self.is_chosen or self.is_joined or self.past.waiting:
            return True
        if self.is_main:
            return bool(self.own.rows or self.labels(recording) or (self.folder / MAINS_FILES).exists())
        return has_users_files(self.folder) or bool(self.own.rows)

    @cached_property
    def whereabouts(self) -> Whereabouts:
        """Where any analysis has seen them. That is nowhere if the result is damaged."""
        return self._seen[0] | self.past.unseen

    @property
    def hints(self) -> CameraHints | None:
        """How the recording was read; None if the result is damaged."""
        return self._seen[1]

    @cached_property
    def _seen(self) -> tuple[Whereabouts, CameraHints | None]:
        try:
            result = load_result(self.folder)
        except InputError:
            return Whereabouts(), None
        return whereabouts_of(result.motion), result.hints


def known_folders(home: Path) -> list[Path]:
    """Return the folders of the main worker, the others, the absent, and those whom the assessor dismissed."""
    dismissed = sorted(path.parent for path in home.glob(f"{DISMISSED}/*/{BY_ASSESSOR}"))
    return [home, *others_in(home).values(), *absent_in(home), *dismissed]


def personal_rows(people: Iterable[StoredPerson]) -> Sequence[TaskRow]:
    """Return all rows that are about any of some people."""
    return [row for person in people for row in personal((*person.own.rows, *person.own.waiting))]
