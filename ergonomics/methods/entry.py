"""What a scoring method tells the rest of the program. Each method's module ends with one such entry."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bools, Ints
from ...core.errors import InputError
from ...core.language import _
from ..actions.segment import Segment
from ..settings import ScoreSettings
from ..task.rows import TaskRow
from ..work import Case, ObservedWork
from ..worksheet import Score, Worksheet


@dataclass(frozen=True, eq=False)
class WordColumn:
    """A column of frames.csv that holds words."""

    words: Sequence[str]
    index: Ints
    """(frames,) into ``words``; -1 leaves the cell empty."""


Columns: TypeAlias = dict[str, NDArray[Any] | WordColumn]
"""Of frames.csv, by name. A (2, frames) array gives a column for each side. Real numbers' names end in their unit."""
Steps: TypeAlias = Mapping[str, NDArray[Any]]
"""A method's ``value``, and the steps by which it came to it."""
Readout: TypeAlias = list[tuple[str, str]]
"""A row of the window's scores: each value, with what stands faintly after it."""


ERRORS = ("error_low", "error_high")


@dataclass(frozen=True, eq=False)
class FrameScores:
    """Each is (frames,), or (2, frames) for left and right. Where not scored, points are 0 and a quantity is NaN."""

    value: NDArray[Any]
    lowest: NDArray[Any]
    """Over all that the task leaves unsaid."""
    highest: NDArray[Any]
    steps: Any = None
    """The method's own record of how it came to the value, such as ``Rula``."""
    errors: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """What ``assess`` finds that the angles' errors allow: ``error_low`` and ``error_high``."""
    guessed: Bools | None = None
    """(frames,) where ``assess`` finds that the score comes from joints that were not seen."""

    @property
    def ranges(self) -> dict[str, NDArray[Any]]:
        """Both ranges' ends."""
        exact = dict.fromkeys(ERRORS, self.value)
        return {"lowest": self.lowest, "highest": self.highest, **exact, **self.errors}


def worse_side(values: NDArray[Any]) -> NDArray[Any]:
    """Return the (frames,) higher of (2, frames) values. (frames,) ones stay as they are."""
    return np.asarray(np.atleast_2d(values).max(0))


def both_sides(values: NDArray[Any], frame: int) -> NDArray[Any]:
    """Return a frame's (2,) left and right of (frames,) or (2, frames) values."""
    return np.broadcast_to(values[..., frame], 2)


@dataclass(frozen=True)
class Figure:
    """A number to set side by side when two results are compared."""

    name: str
    value: float | None
    digits: int = 0
    more_is_better: bool = False
    label: str = ""
    """A short name, if the window is to show it too."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Finding:
    """What one method makes of an action, or of a whole recording."""

    risk: int | None
    """An index into ``RISK_NAMES``; None if the method has no part in the verdict."""
    meaning: str
    assessed: bool = True
    """False if the method could not be applied. ``risk`` is then None."""
    frame: int | None = None
    """The moment that shows it."""
    part: str = ""
    """The one of ``PARTS`` that is at risk, if the method tells."""
    value: float | None = None
    severity: float = 0.0
    """Orders findings of one risk. It is about 1 at the top of the method's scale."""
    digits: int = 0
    unit: str = ""
    span: str = ""
    """The value's range over all that the task leaves unsaid, as printed."""
    error_span: str = ""
    """Its range by the errors of the measurement, as printed."""
    error_risks: tuple[int, int] | None = None
    """The risks at both ends of that range."""
    highest_risk: int = 0
    """The risk at the top of ``span``, if it is higher."""
    needs: tuple[str, ...] = ()
    """The task's columns that would settle that, if they are not the worksheet's; or that it cannot do without."""
    provisional: bool = False
    """Whether it waits for the assessor to confirm ``needs``, whatever its risk."""
    marked: bool = False
    """Whether a joint that came from a template could change the risk."""
    guessed: bool = False
    """Whether such joints decide it, so that it sets no verdict."""
    summary: Mapping[str, Any] = field(default_factory=dict)
    """Plain values to add to summary.json."""
    ranked: Mapping[str, float | None] = field(default_factory=dict)
    """Columns to add to ranking.csv. Their names are the same for every recording."""
    figures: tuple[Figure, ...] = ()
    details: Any = None
    """The method's own record, such as its holds."""


@dataclass(frozen=True, kw_only=True)
class ScoreLimit:
    """The most that ``improve`` lets a method's score be. Work for which it has no limit is not held to it."""

    lifts: float | Callable[[ScoreSettings], float] | None = None
    hand_work: float | Callable[[ScoreSettings], float] | None = None
    label: str = ""
    """What the score is called, in place of the method's name."""
    digits: int = 0
    score: Callable[[ObservedWork], float | None] | None = None
    """In place of the method's own value. Lower is better, and None is no score."""
    per_body: bool = True
    """False if the score is itself a share of people, so that bodies within the limit are not counted."""

    def most(self, settings: ScoreSettings, *, of_lifts: bool) -> float | None:
        """Return the limit for lifts, or else for hand work."""
        limit = self.lifts if of_lifts else self.hand_work
        return limit(settings) if callable(limit) else limit


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    """What both kinds of method declare."""

    key: str
    """In stored files."""
    name: str
    decides: Callable[[ObservedWork, Segment], bool] = lambda work, segment: False
    """Whether it was made for an action. Of those that were, the one with the highest risk decides."""
    whole: bool = True
    """Whether it judges a whole action. If only methods for one side of it can be applied, REBA is added."""
    limit: ScoreLimit = ScoreLimit()


@dataclass(frozen=True, eq=False, kw_only=True)
class FrameMethod(Method):
    """A method that scores every frame, in points or with a ``unit``. An action has the score of its key posture."""

    label: str
    """A few letters, the same in every language."""
    score: Callable[[ObservedWork], FrameScores]
    risk: Callable[[Score], Score]
    """From a value, or an array of them, to an index into ``RISK_NAMES``."""
    meaning: Callable[[int], str]
    """What a score calls for."""
    rework: Callable[[ObservedWork, Case], Steps] | None = None
    """Scores another case. Without it, the value is taken to have no error."""
    typed: Callable[[Worksheet, ScoreSettings], Score] | None = None
    """Its value for one posture that was typed, and not recorded."""
    counts_instants: bool = False
    """Whether an action's score is its highest while the load is held, however brief."""
    part: str = ""
    """The one of ``PARTS`` that it is about, if it is about one."""
    of_recording: Callable[[ObservedWork, Any], Finding] | None = None
    """Rates the whole recording from ``FrameScores.steps``. That risk counts towards the verdict."""
    listed: bool = True
    """False for a variant of another method, which is shown only where it decides."""
    unit: str = ""
    columns: Callable[[FrameScores], Columns] | None = None
    """In place of ``<key>`` and one for each of ``FrameScores.ranges``."""
    summary: Callable[[ObservedWork, FrameScores], Mapping[str, Any]] = lambda work, scores: {}
    """Plain values to add to summary.json, which has the peak in any case."""
    ranked: Mapping[str, str] | None = None
    """Columns of ranking.csv with the field of ``Peak`` that each holds, in place of ``<key>`` for ``value``."""
    breaks_ties: bool = True
    """Whether its peak orders the results of a batch that are otherwise equal."""
    steps: Mapping[str, str] = field(default_factory=dict)
    """The rows of its worksheet, if the report is to fill one in: fields of ``FrameScores.steps``, with their names."""
    guides: tuple[float, ...] = ()
    """Values to rule across its line on the timeline. With none, it has no line."""
    top: float = 0.0
    """The least value at the top of that line's scale."""

    @property
    def ranking_columns(self) -> dict[str, str]:
        """The name of the column of ranking.csv for each field of ``Peak`` that has one."""
        return {end: column for column, end in (self.ranked or {self.key: "value"}).items()}

    def columns_of(self, scores: FrameScores) -> Columns:
        """Return its columns of frames.csv."""
        if self.columns:
            return self.columns(scores)
        return {self.key: scores.value, **{f"{self.key}_{name}": values for name, values in scores.ranges.items()}}


@dataclass(frozen=True, eq=False, kw_only=True)
class TaskMethod(Method):
    """A method that rates actions as a whole, such as lifts and holds, or the whole recording."""

    rate: Callable[[ObservedWork, Sequence[Segment]], Finding]
    """Rates the worst of some actions. It is also called with none, for ``summary`` and the names in ``ranked``."""
    of_recording: bool = False
    """Whether it rates the whole recording, and no single action. Its risk then counts towards the verdict."""
    typed: Callable[[TaskRow, ScoreSettings], Finding] | None = None
    """Rates work that has no recording."""
    columns: Callable[[ObservedWork], Columns] = lambda work: {}
    readout: Callable[[ObservedWork, int], dict[str, Readout]] = lambda work, frame: {}
    """Its rows in the window at a frame, by label."""
    hazard: Literal["force", "repetition", "posture"] | None = None
    """Where a study lists its finding as a cause. With a hazard, its risk counts for all of the task's hours."""


def require_within(**given: tuple[float, float, float]) -> None:
    """Refuse inputs of an equation, each given with its least and greatest value, that are outside them."""
    for name, (value, least, most) in given.items():
        if not least <= value <= most:
            problem = _("{name} must be from {least:g} to {most:g}, not {value:g}.")
            raise InputError(problem(name=name, least=least, most=most, value=value))


def span_text(lowest: float, highest: float) -> str:
    """Return a range as it is printed: one number if both ends are the same."""
    return f"{lowest:,}" if lowest == highest else f"{lowest:,}–{highest:,}"
