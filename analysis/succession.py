"""Giving each person of a new analysis what was entered and ruled for them in the result that it replaces."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import TypeVar

import numpy as np

from ..core.language import _
from ..core.lazy import LazySequence
from ..ergonomics.task.ownership import Rows, among, personal, without
from ..ergonomics.task.rows import Task, TaskRow
from ..posture.labels import Label
from ..results.result import Result
from ..results.store.about import is_of_another
from ..results.store.entered import Scoring, scoring_over
from ..results.store.handover import Handover, Seat, Successor
from ..results.store.past import Past
from ..results.store.people import ABSENT, ABSENT_NOTE, CHOSEN, JOINED
from ..results.store.person_labels import apart
from ..results.store.places import Whereabouts
from .belongings import Belongings, StoredPerson, known_folders, personal_rows
from .motions import of_nobody, one_person
from .recognition import Found, recognise, seen_nearest
from .who_is_who import stepped_down

_Ranged = TypeVar("_Ranged", TaskRow, Label)


def as_successor(result: Result, home: Path, scoring: Scoring, unbound: Collection[TaskRow] = ()) -> Result:
    """Return a new analysis as it is to replace a stored result of the same recording. Nothing is written yet.

    Args:
        result: The new analysis. Its own task goes before the stored one.
        home: The folder of the stored result.
        scoring: Settings, or changes to those that each person has.
        unbound: Stored rows that belong to nobody.
    """
    stored = [StoredPerson(folder, home, result.stem, unbound) for folder in known_folders(home)]
    recording = result.recording
    stored = [each for each in stored if each.is_main or not (recording and is_of_another(each.folder, recording))]
    return _Succession(result, stored, scoring).successor()


class _Succession:
    def __init__(self, result: Result, stored: Sequence[StoredPerson], scoring: Scoring) -> None:
        self._result, self._stored, self._main, self._scoring = result, stored, stored[0], scoring
        self._known = recognise(result, stored)
        self._worker, *self._others = self._known.people

    def successor(self) -> Result:
        result, main, known = self._result, self._main, self._known
        task, past, notes = self._main_task()
        owns = [self._belongings(person) for person in self._others]
        tasks = [own.as_other() for own in owns]
        seats = [self._seat(*each) for each in zip(known.people, (past, *(past for _task, past in tasks)), strict=True)]
        unseen = [each for each in self._stored if not known.heirs[each] and not each.is_dismissed]
        absent = [each for each in unseen if each.is_worth_keeping(result.recording)]
        if absent:
            notes += (ABSENT_NOTE(count=len(absent)),)
        handover = Handover(
            main.folder,
            seats,
            [each.folder for each in absent if each.is_listed],
            [each.folder for each in unseen if each.is_listed and each not in absent],
            (*stepped_down(main, chosen=main.is_chosen), ABSENT) if main in absent else None,
            known.chosen_anew,
        )

        def other(at: int) -> Result:
            scoring = scoring_over(owns[at].scoring or main.entered.scoring, self._scoring)
            return replace(self._person(self._others[at]), task=tasks[at][0], scoring=scoring)

        worker = self._person(self._worker)
        whole = replace(
            result,
            motion=worker.motion,
            body=worker.body,
            task=task,
            scoring=scoring_over(main.entered.scoring, self._scoring),
            notes=(*result.notes, *notes),
            others=LazySequence(range(len(self._others)), other),
            ruled=(CHOSEN,) * known.chosen + worker.ruled,
        )
        return Successor.of(whole, handover)

    def _main_task(self) -> tuple[Task, Past, tuple[str, ...]]:
        """A task file that is given again still has the rows that were entered for the main worker of that time."""
        own, given, stays = self._belongings(self._worker), self._result.task, self._main in self._worker.formers
        stays &= not (self._main.past.origins and len(self._known.heirs[self._main]) > 1)
        if new := without(personal(given.rows), (*own.rows, *own.waiting)):
            strangers = (each for each in self._stored if each not in self._worker.formers)
            if theirs := among(new, personal_rows(strangers)):
                said = _("Some rows of the task were entered for another person, and stay with that person: {count}.")
                given = replace(given, rows=without(given.rows, theirs))
                return *own.as_main(self._main, stays=False, given=given), (said(count=len(theirs)),)
        return *own.as_main(self._main, stays=stays, given=given), ()

    def _person(self, person: Found) -> Result:
        result = self._result
        tracks = [result.others[new - 1] if new else result for new in person.tracks]
        whole = reduce(one_person, tracks) if tracks else replace(result, motion=of_nobody(result.motion))
        joined = any(former.is_joined for former in person.formers)
        return replace(whole, others=(), scene=None, ruled=(JOINED,) * joined)

    def _belongings(self, person: Found) -> Belongings:
        if not person.formers:
            return Belongings()
        own = reduce(or_, (self._inherited(former, person) for former in person.formers))
        return own if len(own.origins) > 1 else replace(own, origins=())

    def _inherited(self, former: StoredPerson, person: Found) -> Belongings:
        """People who were taken for one, and whom this analysis tells apart, get back the rows that they came with."""
        heirs, own = self._known.heirs[former], former.own
        if len(heirs) == 1:
            return replace(own, origins=former.origins)
        origins = tuple(each for each in own.origins if seen_nearest(heirs, each.frame) is person)
        came_with = [row for each in origins for row in each.rows]
        of_anyone = [row for each in own.origins for row in each.rows]

        def shared(rows: Rows) -> Rows:
            return among(rows, (*came_with, *self._share(without(rows, of_anyone), former, person)))

        return Belongings(shared(own.rows), shared(own.waiting), own.scoring, origins)

    def _share(self, ranges: Sequence[_Ranged], former: StoredPerson, person: Found) -> tuple[_Ranged, ...]:
        """Where one person has become several, each row or label goes to the one who is most in view in its time."""
        heirs = self._known.heirs[former]
        if len(heirs) == 1:
            return tuple(ranges)

        def heir_of(ranged: _Ranged) -> Found:
            frames = np.searchsorted(self._result.motion.time_s, (ranged.start_s, ranged.end_s))
            return max(heirs, key=lambda heir: int(np.ptp(np.searchsorted(heir.whereabouts.frames, frames))))

        return tuple(ranged for ranged in ranges if heir_of(ranged) is person)

    def _seat(self, person: Found, past: Past) -> Seat:
        heirs, formers, is_worker = self._known.heirs, person.formers, person is self._worker
        unseen, chosen = Whereabouts(), False
        for former in (each for each in formers if heirs[each][0] is person):
            unseen |= reduce(Whereabouts.__sub__, (heir.whereabouts for heir in heirs[former]), former.whereabouts)
            chosen |= former.is_chosen and not self._known.chosen
        stays = len(formers) == 1 and len(heirs[formers[0]]) == 1 and formers[0].is_main == is_worker
        labels = (
            label for former in formers for label in self._share(former.labels(self._result.recording), former, person)
        )
        sources = tuple(former.folder for former in formers)
        return Seat(sources, replace(past, unseen=unseen), None if stays else apart(labels), chosen)
