"""The assessor's overrides, laid over the frames. Where two overlap, the one that starts later holds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bools, Floats
from ..angles import Angles
from .conditions import frames_of
from .items import ANGLES, SUB_SCORES
from .rows import Task, TaskRow


def _overrides(task: Task, items: Any, time_s: Floats) -> Iterator[tuple[TaskRow, slice]]:
    return ((row, frames_of(row, time_s)) for row in task.of_kind("override") if row.item in items)


def override_angles(task: Task, time_s: Floats, angles: Angles, errors: Angles) -> dict[str, Floats]:
    """Write the given angles over freshly measured ones. They have no error.

    Returns:
        The (frames,) degrees by which the trunk's flexion and its side bend have changed, if they have.
    """
    changes_deg = dict[str, Floats]()
    for row, frames in _overrides(task, ANGLES, time_s):
        name, side = ANGLES[row.item]
        at = (frames,) if side is None else (side, frames)
        change = float(row.value) - getattr(angles, name)[at]  # NaN stays NaN, where nobody was tracked.
        if name in ("trunk_flexion_deg", "trunk_side_bend_deg"):
            if name not in changes_deg:
                changes_deg[name] = np.zeros(len(time_s), np.float32)
            changes_deg[name][frames] += change
        getattr(angles, name)[at], getattr(errors, name)[at] = float(row.value) + 0 * change, 0 * np.abs(change)
    return changes_deg


def overridden_frames(task: Task, time_s: Floats) -> Bools:
    """Return the frames for which an angle, a sub-score or the posture is given."""
    flags = np.zeros(len(time_s), np.bool_)
    for _row, frames in _overrides(task, {*ANGLES, *SUB_SCORES, "posture"}, time_s):
        flags[frames] = True
    return flags


def given_postures(task: Task, time_s: Floats) -> dict[str, Bools]:
    """Return the frames that are given to each posture."""
    given: dict[str, Bools] = {}
    for row, frames in _overrides(task, ("posture",), time_s):
        given.setdefault(str(row.value), np.zeros(len(time_s), np.bool_))
        for posture, flags in given.items():
            flags[frames] = posture == row.value
    return given


def given_points(task: Task, time_s: Floats) -> dict[tuple[str, str], NDArray[np.int8]]:
    """Return (2, frames) points by method and step; -1 where none are given."""
    given: dict[tuple[str, str], NDArray[np.int8]] = {}
    for row, frames in _overrides(task, SUB_SCORES, time_s):
        method, step, side = SUB_SCORES[row.item]
        if (method, step) not in given:
            given[method, step] = np.full((2, len(time_s)), -1, np.int8)
        given[method, step][slice(None) if side is None else side, frames] = row.value
    return given
