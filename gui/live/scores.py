"""The scores of a live session's last minute, kept up to date on a thread of their own."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from ...core.things import Things
from ...design.rehearsal import Rehearsal
from ...design.stand_in import StandIn
from ...ergonomics.assessment import RISK_NAMES, Assessment, assess
from ...ergonomics.settings import ScoreSettings
from ...ergonomics.task.rows import Task
from ...ergonomics.timing import bridged, stretches
from ...pipeline.online.session import LiveSession
from ...results.advice import Advice, advice_of, ended_actions
from ...results.readout import ActionReadout, readout_of
from ...results.result import Result
from ..panels.timeline_rows import TimelineRows
from .rehearsed import RehearsedLifts

LOOK_BACK_S = 70.0
"""Holds and repetition are judged over the last minute."""
_EVERY_S = 0.2
_LAST_ACTIONS = 3
_RESPITE_S = 1.0
"""A shorter dip does not end a spell of high risk."""


def high_risk_s(scores: Assessment) -> float:
    """Return how long the risk has been high or very high, up to the last frame."""
    time_s = scores.time_s
    spells = stretches(bridged(scores.risk >= RISK_NAMES.index("high"), time_s, _RESPITE_S))
    if not len(spells) or time_s[-1] - time_s[spells[-1, 1] - 1] > _RESPITE_S:
        return 0.0
    return float(time_s[spells[-1, 1] - 1] - time_s[spells[-1, 0]])


@dataclass(frozen=True, eq=False)
class RecentScores:
    """One round of scoring."""

    rows: TimelineRows
    """With the motion and the scores of the last ``LOOK_BACK_S``."""
    frame: int
    """The newest that was not lost."""
    high_risk_s: float
    advice: Advice | None
    ended: tuple[ActionReadout, ...] = ()
    """The last few actions that are over, the latest first."""


class LiveScores:
    """Use as a context manager. Read ``latest``, and set ``task``, ``stand_ins`` and ``things``, at any time."""

    def __init__(
        self,
        session: LiveSession,
        task: Task,
        settings: ScoreSettings,
        on_task: Callable[[Task], None] | None = None,
        rehearsal: Rehearsal | None = None,
    ) -> None:
        self.task, self._on_task = task, on_task
        self.latest: RecentScores | None = None
        self.stand_ins: Sequence[StandIn] = ()
        self.things: Things = ()
        self.rehearsal, self.rehearsed = rehearsal or Rehearsal(), RehearsedLifts()
        self._session, self._settings = session, settings
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="scores", daemon=True)

    def _run(self) -> None:
        turns = count()
        while not self._stopping.wait(_EVERY_S):
            if self._on_task:
                self._on_task(self.task)
            if (view := self._session.latest()) and (motion := self._session.motion(LOOK_BACK_S)):
                self.rehearsal.follow(motion)
                (motion, task), body = self.rehearsal.applied(motion, self.task), view.observation.body
                scores = assess(motion, body, task, self._settings, live=True)
                if (lifts := self.rehearsal.lifts) and not (
                    self.rehearsed.last and self.rehearsed.last[0] is lifts[-1]
                ):
                    fixed = tuple(each for each in self.things if not each.mass_kg)
                    self.rehearsed.score(
                        Result(motion, body, task=task, scoring=self._settings, scene=fixed), lifts[-1]
                    )
                newest = len(motion.lost) - 1 - int(np.argmin(motion.lost[::-1]))
                ended = tuple(readout_of(scores, each) for each in ended_actions(scores, newest)[:_LAST_ACTIONS])
                self.latest = RecentScores(
                    TimelineRows(motion, scores), newest, high_risk_s(scores), advice_of(scores, newest), ended
                )
                if stand_ins := self.stand_ins:
                    stand_ins[next(turns) % len(stand_ins)].follow(motion, scores, self.things)

    def __enter__(self) -> "LiveScores":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        self.rehearsed.close()
