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
WRIST_DEG = {"slight": 10.0, "bent": 30.0}


@dataclass(frozen=True, eq=False)
class Conditions:
    """What the task says of each frame."""

    rows: tuple[TaskRow, ...]
    """Each with what it takes from the rows around it. Its range is that of the row which gave the load."""
    index: Ints
    """(frames,) into ``rows``."""
    excluded: Bools
    pinned: Bools
    """Where the assessor vouches for the posture, however brief or hidden."""
    dismissed: Bools
    """Where they count as exposure, but set no verdict."""

    def at(self, frame: int) -> TaskRow:
        """Return all that is said of one frame."""
        return self.rows[int(self.index[frame])]

    def each(self, value: Callable[[TaskRow], object], dtype: DTypeLike = np.bool_) -> NDArray[Any]:
        """Return (frames,) values of the frames' rows."""
        return np.array([value(row) for row in self.rows], dtype)[self.index]

    def named(self, name: str) -> Bools:
        """Return the frames of one task."""
        return self.each(lambda row: row.name == name)

    def holding(self, in_hands: Bools) -> Bools:
        """Return when something is held: ``in_hands``, which is what was seen or lifted, or always if the task says."""
        always = self.each(lambda row: row.held == "always")
        return np.asarray((in_hands | always) & self.each(lambda row: row.load_kg != 0))

    def unplaced(self, holding: Bools) -> Bools:
        """Return the frames whose load is stated, though nothing shows when it is in the hands."""
        tasks = [(row.name, row.load_kg) for row in self.rows]
        placed = {tasks[at] for at in np.unique(self.index[holding]).tolist()}
        return self.each(
            lambda row: bool(row.load_kg) and not (row.held or row.handling) and (row.name, row.load_kg) not in placed
        )

    def unseen(self, holding: Bools, able: Bools, case: str) -> dict[str, Any]:
        """Return ``Worksheet`` values. What was not said is ``neutral``, or what scores ``lowest`` or ``highest``."""
        worst = case == "highest"
        # A grip or a jerk may be stated of something too light or too small to count as a load.
        gripping = holding | self.each(lambda row: not (row.load_kg or row.held)) & able
        if worst:
            unknown = self.each(lambda row: row.held is None and row.load_kg is None)
            holding = holding | (unknown | self.unplaced(holding)) & able
        gripping |= holding
        guess_kg, wrist = (HEAVIEST_GUESS_KG, ("bent", "deviated", "twisted")) if worst else (0.0, ("neutral",))
        grip, support = "unacceptable" if worst else "good", "both" if case == "lowest" else "none"
        return {
            "load_kg": holding * self.each(lambda row: guess_kg if row.load_kg is None else row.load_kg, np.float32),
            "grip": gripping * self.each(lambda row: grip_index(row.grip or grip), np.int8),
            "shock": gripping & self.each(lambda row: row.shock),
            "wrist_deg": self.each(lambda row: _wrist_deg(row, wrist), np.float32),
            "wrist_deviated": self.each(lambda row: "deviated" in (row.wrist or wrist)),
            "wrist_twisted": self.each(lambda row: "twisted" in (row.wrist or wrist)),
            "arm_supported": self.each(lambda row: (row.support or support) in ("arms", "both")),
            "trunk_supported": self.each(lambda row: (row.support or support) in ("trunk", "both")),
        }


def _wrist_deg(row: TaskRow, assumed: tuple[str, ...]) -> float:
    typed_deg = [value for value in (row.wrist_flexion_deg, row.wrist_extension_deg) if value is not None]
    return max(typed_deg or [WRIST_DEG.get(word, 0) for word in row.wrist or assumed])


def rests_arms(row: TaskRow) -> bool:
    """Return whether a row says that the arms are supported."""
    return row.support in ("arms", "both")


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
    flags = {kind: np.zeros(len(time_s), np.bool_) for kind in ("exclude", "pin", "dismiss")}
    for row in task.of_kind(*flags):
        flags[row.kind][frames_of(row, time_s)] = True
    return Conditions(tuple(rows), index, flags["exclude"], flags["pin"] & ~flags["dismiss"], flags["dismiss"])
