"""The timeline's rows as one picture, at a cost that follows the picture's width and not the recording's length."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bytes, Floats, Ints
from ...core.joints import JOINT_COUNT, Source
from ...core.language import _, in_context
from ...core.motion import Motion
from ...core.postures import NOBODY
from ...core.spill import releasing
from ...ergonomics.actions.rating import Action
from ...ergonomics.assessment import RISK_NAMES, Assessment
from ...posture.labels import Label
from ...render.colours import BACKDROP, RISK, SOURCE, posture_colour
from ..edits import Span
from .action_strip import ActionStrip


class Row(Enum):
    """The timeline's rows from the top down, each with its caption."""

    POSTURE = _("Posture")
    ACTIONS = _("Actions")
    RISK = _("Risk")
    SEEN = in_context("timeline row", "Seen")
    LIFTS = _("Lifts")
    LABELS = _("Labels")
    TASK = _("Task")


class Run(NamedTuple):
    """Neighbouring columns of the picture in which a row says the same."""

    row: Row
    first: int
    width: int
    name: str
    action: Action | None = None


ROWS = tuple(Row)
MAIN_ROWS = (Row.ACTIONS, Row.RISK, Row.SEEN, Row.TASK)
"""Those that show until all are asked for."""
EXCLUDED = "\x01"
"""Stands in the task's row where time is excluded."""
_HELD = "  "
"""Names a stretch in which a load is held, outside a lift."""
_HEIGHT, _GAP = 16, 2
_EMPTY = np.array([0.89, 0.905, 0.93])
_MEASURED, _LIFT, _TASK, _LEFT_OUT = np.array([[0.58, 0.65, 0.74], [0.62, 0.56, 0.86], [0.7, 0.8, 0.94], [0.68] * 3])
_SEEN = np.array([_MEASURED, SOURCE[Source.INTERPOLATED], SOURCE[Source.TEMPLATE], _EMPTY])


@dataclass(frozen=True, eq=False)
class TimelineRows:
    """What the timeline shows of a motion. ``labels`` are this recording's, in order of time."""

    motion: Motion
    scores: Assessment
    labels: tuple[Label, ...] = ()

    @cached_property
    def _sources_before(self) -> Ints:
        """(frames + 1, 4) how many joints had each source in all earlier frames."""
        counts = np.stack([np.count_nonzero(self.motion.sources == source, axis=1) for source in Source], axis=1)
        return np.vstack([np.zeros((1, len(Source)), int), counts.cumsum(axis=0)])

    @cached_property
    def _strip(self) -> ActionStrip:
        return ActionStrip(self.scores.actions, self.scores.under_way)

    def names(self, row: Row, frames: Any = slice(None)) -> NDArray[np.str_]:
        """Return what a row says in each of some frames: a name, a blank for a nameless mark, or nothing."""
        scores = self.scores
        if row == Row.POSTURE:
            return np.where(self.motion.posture[frames] == NOBODY, "", self.motion.posture[frames])
        if row == Row.RISK:
            return np.asarray(np.take([*RISK_NAMES, ""], scores.risk[frames]))
        if row == Row.SEEN:
            return np.where(scores.marked[:, frames].any(axis=0), "template", "")
        if row == Row.LIFTS:
            return np.where(scores.lifting[frames], " ", np.where(scores.holding[frames], _HELD, ""))
        if row == Row.LABELS:
            edges_s = np.array([(label.start_s, label.end_s) for label in self.labels]).ravel()
            names = np.array(["", *(name for label in self.labels for name in (label.posture, ""))])
            return np.asarray(names[np.searchsorted(edges_s, scores.time_s[frames] + 1e-6, side="right")])
        named = {row.name for row in scores.task.rows}
        said = [
            " · ".join(
                filter(None, (each.name * (each.name in named), "" if each.load_kg is None else f"{each.load_kg:g} kg"))
            )
            or " " * bool(each.stated())
            for each in scores.conditions.rows
        ]
        return np.array([*said, EXCLUDED])[
            np.where(scores.conditions.excluded[frames], -1, scores.conditions.index[frames])
        ]

    def stretch(self, row: Row, frame: int) -> tuple[int, int]:
        """Return the first and last frame of the run in a row that holds a frame."""
        names = self.names(row)
        others = np.concatenate([[-1], np.flatnonzero(names != names[frame]), [len(names)]])
        after = np.searchsorted(others, frame)
        return int(others[after - 1]) + 1, int(others[after]) - 1

    def drawn(self, rows: tuple[Row, ...], span: Span, columns: int) -> tuple[Bytes, list[Run]]:
        """Return the (height, columns, 3) RGB picture of a span, and the runs that are wide enough for a caption."""
        time_s, edges_s = self.scores.time_s, np.linspace(*span, columns + 1)
        frames = np.maximum(np.searchsorted(time_s, edges_s, side="right") - 1, 0)
        first, stop = frames[:-1], np.maximum(frames[1:], frames[:-1] + 1)
        recorded = (edges_s[1:] > time_s[0]) & (
            (frames[1:] > first) | (edges_s[:-1] < time_s[first] + self.scores.duration_s[first])
        )
        picture, runs = np.full((len(rows), _HEIGHT + _GAP, columns, 3), BACKDROP, np.float32), []
        level = (np.arange(_HEIGHT)[::-1, None] + 0.5) / _HEIGHT
        for at, row in releasing(enumerate(rows)):
            band = picture[at, _GAP // 2 : _GAP // 2 + _HEIGHT]
            if row == Row.ACTIONS:
                band[:] = _EMPTY
                index = np.where(recorded, self._strip.paint(band, first, stop), -1)
                wide = ((*run, self.scores.actions[index[run[0]]]) for run in _wide_runs(index) if index[run[0]] >= 0)
                runs += [Run(row, start, width, action.kind, action) for start, width, action in wide]
            elif row == Row.RISK:
                # A column shows the worst of its frames, so that no brief peak is hidden in a long recording.
                risk = np.maximum.reduceat(self.scores.risk[: stop[-1]], first)
                band[:] = np.where((level < (risk >= 0) * (risk + 2) / (len(RISK) + 1))[..., None], RISK[risk], _EMPTY)
            elif row == Row.SEEN:
                counts = (self._sources_before[stop] - self._sources_before[first]).cumsum(axis=1)
                band[:] = _SEEN[
                    (level[..., None] > counts[:, :-1] / ((stop - first)[:, None] * JOINT_COUNT)).sum(axis=2)
                ]
            else:
                names = np.where(recorded, self.names(row, (first + stop - 1) // 2), "")
                if row == Row.LIFTS:
                    names[np.logical_or.reduceat(self.scores.lifting[: stop[-1]], first)] = " "
                kinds, which = np.unique(names, return_inverse=True)
                band[:] = np.array([_run_colour(row, name) for name in kinds.tolist()])[which]
                runs += [Run(row, start, width, str(names[start])) for start, width in _wide_runs(which)]
                if row == Row.TASK:
                    band[:, 1 + np.flatnonzero(np.diff(which))] = BACKDROP
            band[:, ~recorded] = _EMPTY
        return (picture.reshape(-1, columns, 3) * 255).astype(np.uint8), [run for run in runs if run.name.strip()]


def _wide_runs(values: Ints) -> list[tuple[int, int]]:
    """Return the first column and the width of each run of (columns,) values that could hold a caption."""
    starts = np.flatnonzero(np.diff(values, prepend=-2))
    widths = np.diff(starts, append=len(values))
    return [(start, width) for start, width in zip(starts.tolist(), widths.tolist(), strict=True) if width > 16]


def _run_colour(row: Row, name: str) -> Floats:
    if not name:
        return np.asarray(_EMPTY)
    if row in (Row.POSTURE, Row.LABELS):
        return 0.35 + 0.65 * posture_colour(name)  # Pale enough to carry dark letters.
    if name == _HELD:
        return np.asarray((_LIFT + _EMPTY) / 2)
    return np.asarray(_LIFT if row == Row.LIFTS else _LEFT_OUT if name == EXCLUDED else _TASK)
