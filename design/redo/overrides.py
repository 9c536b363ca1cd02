"""The assessor's overrides and key postures, carried over to the poses of the changed work."""

from dataclasses import replace

import numpy as np

from ...body.model import ShapedBody
from ...core.arrays import Floats
from ...core.motion import Motion
from ...ergonomics.angles import measure
from ...ergonomics.task.conditions import frames_of
from ...ergonomics.task.items import ANGLES, RANGES, WORKER
from ...ergonomics.task.rows import Task, TaskRow

Performed = tuple[Motion, ShapedBody]
_SAME_POSE_DEG = 5.0


def for_new_poses(task: Task, recorded: Performed, changed: Performed) -> Task:
    """Return a task whose overrides fit the changed motion, which has the same frames as the recorded one.

    An angle moves by as much as the measured one does: dropping it would count the camera's error as a gain.
    Points, a posture or a key posture are of one pose, and hold only while that stays the same.
    """

    def carried(row: TaskRow) -> list[TaskRow]:
        if not ((row.kind == "override" and row.item not in WORKER) or row.key_s is not None):
            return [row]
        change_deg = _changes_deg(row, recorded, changed)
        if row.item in ANGLES:
            return [_moved(row, round(change_deg[row.item]))]
        if max(map(abs, change_deg.values())) <= _SAME_POSE_DEG:
            return [row]
        return [replace(row, key_s=None)] if row.action or row.method else []

    return replace(task, rows=tuple(each for row in task.rows for each in carried(row)))


def _changes_deg(row: TaskRow, recorded: Performed, changed: Performed) -> dict[str, float]:
    """Return the median change of each angle in a row's frames, or the change at its key posture."""
    time_s, joints_m = recorded[0].time_s, recorded[0].joints_m
    frames = np.arange(len(time_s))[frames_of(row, time_s)]
    if row.key_s is not None:
        frames = np.abs(time_s - row.key_s).argmin(keepdims=True)
    if not len(frames := frames[np.isfinite(joints_m[frames, 0, 0])]):
        return dict.fromkeys(ANGLES, 0.0)
    was, now = (
        measure(motion.rotvecs[frames], motion.joints_m[frames], body.joints_m)[0]
        for motion, body in (recorded, changed)
    )

    def change_deg(name: str, side: int | None) -> float:
        changes: Floats = getattr(now, name) - getattr(was, name)
        return float(np.median(changes if side is None else changes[side]))

    return {item: change_deg(*where) for item, where in ANGLES.items()}


def _moved(row: TaskRow, by_deg: int) -> TaskRow:
    """The reason then shows the angle that the assessor gave."""
    if not by_deg:
        return row
    given = float(row.value)
    value = float(np.clip(given + by_deg, *RANGES[row.item]))
    return replace(row, value=value, reason=f"{row.reason} ({given:g}° → {value:g}°)")
