"""A task's rows, laid over the frames."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...core.arrays import Bools, Floats, Ints
from ..worksheet import grip_index
from .rows import Task, TaskRow, group_name

HEAVIEST_GUESS_KG = 25.0
"""Stands for an unknown load at the top of a range: it is in every method's highest band."""
_WRIST_DEG = {"slight": 10.0, "bent": 30.0}


@dataclass(frozen=True, eq=False)
class Conditions:
    """What the task says of each frame."""

    rows: tuple[TaskRow, ...]
    """Each with what it takes from the rows around it. Its range is that of the row which gave the load."""
    index: Ints
    """(frames,) into ``rows``."""
    excluded: Bools

    def at(self, frame: int) -> TaskRow:
        """Return all that is said of one frame."""
        return self.rows[int(self.index[frame])]

    def each(self, value: Callable[[TaskRow], object], dtype: DTypeLike = np.bool_) -> NDArray[Any]:
        """Return (frames,) values of the frames' rows."""
        return np.array([value(row) for row in self.rows], dtype)[self.index]

    def named(self, name: str) -> Bools:
        """Return the frames of one task."""
        return self.each(lambda row: row.name == name)

    def holding(self, time_s: Floats, lifting: Bools) -> Bools:
        """Return when the stated load is in the hands: in lifts, or throughout a range that has none."""
        lifted = np.append(0, np.cumsum(lifting))

        def throughout(row: TaskRow) -> bool:
            frames = frames_of(row, time_s)
            return (
                row.held == "always" if row.held else row.load_kg is None or lifted[frames.stop] == lifted[frames.start]
            )

        return np.asarray(lifting | self.each(throughout))

    def unseen(self, holding: Bools, case: str) -> dict[str, Any]:
        """Return ``Worksheet`` values. What was not said is ``neutral``, or what scores ``lowest`` or ``highest``."""
        worst = case == "highest"
        holding = holding | self.each(lambda row: row.held is None) if worst else holding
        guess_kg, wrist = (HEAVIEST_GUESS_KG, ("bent", "deviated", "twisted")) if worst else (0.0, ("neutral",))
        grip, support = "unacceptable" if worst else "good", "both" if case == "lowest" else "none"
        return {
            "load_kg": holding * self.each(lambda row: guess_kg if row.load_kg is None else row.load_kg, np.float32),
            "grip": holding * self.each(lambda row: grip_index(row.grip or grip), np.int8),
            "shock": holding & self.each(lambda row: row.shock),
            "wrist_deg": self.each(lambda row: max(_WRIST_DEG.get(word, 0) for word in row.wrist or wrist), np.float32),
            "wrist_deviated": self.each(lambda row: "deviated" in (row.wrist or wrist)),
            "wrist_twisted": self.each(lambda row: "twisted" in (row.wrist or wrist)),
            "arm_supported": self.each(lambda row: (row.support or support) in ("arms", "both")),
            "trunk_supported": self.each(lambda row: (row.support or support) in ("trunk", "both")),
        }


def frames_of(row: TaskRow, time_s: Floats) -> slice:
    """A range holds its start and not its end, but a lift holds both."""
    stop = np.searchsorted(time_s, row.end_s + (1e-6 if row.kind == "lift" else -1e-6))
    return slice(int(np.searchsorted(time_s, row.start_s - 1e-6)), int(stop))


def conditions_of(task: Task, time_s: Floats) -> Conditions:
    """Lay a task over frames at (frames,) times."""
    rows, index = [TaskRow()], np.zeros(len(time_s), np.int32)
    for row in task.of_kind("task") + task.of_kind("lift"):
        stated: dict[str, Any] = {name: value for name, value in row.stated().items() if name != "name"}
        if name := group_name(row):
            stated["name"] = name
        if row.load_kg is not None or row.kind == "lift":
            stated |= {"start_s": row.start_s, "end_s": row.end_s}
        frames = frames_of(row, time_s)
        around, which = np.unique(index[frames], return_inverse=True)
        index[frames] = len(rows) + which
        rows += [replace(rows[outer], kind=row.kind, **stated) for outer in around]
    excluded = np.zeros(len(time_s), np.bool_)
    for row in task.of_kind("exclude"):
        excluded[frames_of(row, time_s)] = True
    return Conditions(tuple(rows), index, excluded)
