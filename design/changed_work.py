"""The task and the motion of the same work after a change."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats
from ..core.joints import Joint as J
from ..core.motion import Motion
from ..core.spill import release_pages
from ..core.things import Things
from ..ergonomics.angles import HANDS, HIPS, KNEES
from ..ergonomics.assessment import Assessment
from ..ergonomics.blocks import blocks
from ..ergonomics.change import WhatIf
from ..ergonomics.lifts.ends import ENDS
from ..ergonomics.lifts.rating import given_lift
from ..ergonomics.task.conditions import frames_of
from ..ergonomics.task.items import WORKER
from ..ergonomics.task.rows import JUDGEMENTS, Task, TaskRow
from ..ergonomics.timing import stretches
from .aims import aims_of, nearest_m, step_closer_m
from .posing import posed


def task_for(motion: Motion, assessment: Assessment, change: WhatIf) -> Task:
    """Return the task with the new load and rate, and with the lifts fixed to those of the recording."""
    rows, chosen = assessment.task.of_kind("task", "exclude"), change.frames(assessment)
    # What was ruled of a pose does not hold for another, nor the worker's size for another body.
    for row in assessment.task.of_kind(*JUDGEMENTS):
        moved = change.moves and (change.sex or chosen[frames_of(row, assessment.time_s)].any())
        rows += [row] * (not moved or row.kind == "about" or (row.item in WORKER and change.sex is None))
    given, partly = assessment.task.of_kind("lift"), not chosen.all()
    for lift in assessment.lifts:
        start_s, end_s = lift.origin.time_s, max(lift.destination.time_s, lift.origin.time_s + 1e-3)
        row = next(
            (row for row in given if row.start_s - 1e-6 <= start_s < row.end_s), given_lift(lift, start_s, end_s)
        )
        if chosen[lift.origin.frame]:
            stated = {"lifts_per_min": change.lifts_per_min, "load_kg": change.load_kg if partly else None}
            values: dict[str, Any] = stated | _taped(row, change, nearest_m(motion, lift))
            row = replace(row, **{name: value for name, value in values.items() if value is not None})
        rows.append(row)
    if change.load_kg is not None and not partly:
        rows = _with_load(rows, change.load_kg)
    elif change.load_kg is not None and not change.lifts(assessment):
        ends_s = np.append(assessment.time_s, math.inf)[stretches(chosen)].tolist()
        rows += [TaskRow(start_s, end_s, load_kg=change.load_kg) for start_s, end_s in ends_s]
        rows = [
            replace(row, load_kg=change.load_kg)
            if row.load_kg is not None and chosen[frames_of(row, assessment.time_s)].all()
            else row
            for row in rows
        ]
    return Task(tuple(replace(row, recording="") for row in (*rows, TaskRow(kind="no_lift"))))


def _with_load(rows: list[TaskRow], load_kg: float) -> list[TaskRow]:
    if heaviest_kg := max((row.load_kg or 0 for row in rows), default=0):
        # Lighter things stay as they are, unless they would become the heaviest.
        from_kg = min(heaviest_kg, max(load_kg, 1e-9))
        return [replace(row, load_kg=load_kg) if (row.load_kg or 0) >= from_kg else row for row in rows]
    return [replace(row, load_kg=None) for row in rows] + [TaskRow(load_kg=load_kg)]


def _taped(row: TaskRow, change: WhatIf, least_m: float) -> dict[str, float]:
    """What was measured with a tape moves with the work. Dropping it would count the camera's error as a gain."""
    moved = {}
    for end, height_m in zip(ENDS, (change.work_height_m, change.destination_height_m), strict=True):
        if (h_cm := getattr(row, f"{end}_h_cm")) is not None:
            moved[f"{end}_h_cm"] = h_cm - 100 * step_closer_m(change.closer_m, h_cm / 100, least_m)
        if (v_cm := getattr(row, f"{end}_v_cm")) is not None:
            moved[f"{end}_v_cm"] = max(v_cm + 100 * (change.raise_m or 0), 0) if height_m is None else 100 * height_m
        if (a_deg := getattr(row, f"{end}_a_deg")) is not None and change.turn_deg is not None:
            moved[f"{end}_a_deg"] = min(a_deg, change.turn_deg)
    return moved


def motion_for(
    motion: Motion,
    assessment: Assessment,
    change: WhatIf,
    body: ShapedBody,
    things: Things = (),
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Motion, Bools]:
    """Return ``body``'s motion with hands on their targets and feet planted, and the frames that it cannot reach."""
    aims, missed = aims_of(motion, assessment, change), np.zeros(len(motion.time_s), np.bool_)
    rotvecs, joints_m = np.array(motion.rotvecs, np.float32), np.array(motion.joints_m, np.float32)
    release_pages()
    was_m, mass_kg = assessment.body.joints_m, body.mass_kg
    changing = aims.grip.any(1) & (aims.shifts.any(1) | change.in_scene) | (body is not assessment.body)
    for done, frame in enumerate(frames := np.flatnonzero(changing & np.isfinite(joints_m[:, 0, 0])).tolist()):
        new = posed(rotvecs[frame], joints_m[frame], was_m, body.joints_m, mass_kg, aims[frame], things)
        rotvecs[frame], joints_m[frame], missed[frame] = new.rotvecs, new.joints_m, new.short @ aims.working[:, frame]
        if progress and done % 100 == 0:
            progress(done, len(frames))
    return with_poses(motion, body, rotvecs, joints_m, aims.grip.max(1) > 0), missed


def with_poses(motion: Motion, body: ShapedBody, rotvecs: Floats, joints_m: Floats, at_work: Bools) -> Motion:
    """Return a motion as another body does it, with the load in its hands."""
    changed = replace(
        motion, rotvecs=rotvecs, unrepaired_rotvecs=rotvecs, joints_m=joints_m, sex=body.model.sex, betas=body.betas
    )
    if motion.load_m is not None:
        load_m = np.array(motion.load_m)
        for frames, (was_m,) in blocks(motion.joints_m):
            load_m[frames, 0] += (joints_m[frames][:, HANDS] - was_m[:, HANDS]).mean(1)
        changed = replace(changed, load_m=load_m)
    return replace(changed, posture=_postures(motion, changed, at_work))


def _postures(motion: Motion, changed: Motion, solved: Bools) -> NDArray[np.str_]:
    """Name again the frames that stand, bend or squat, as the work's height changes one into another."""
    posture = np.array(motion.posture, dtype=np.result_type(motion.posture, "U5"))
    joints_m = changed.joints_m
    moved = np.linalg.norm(joints_m[:, J.NECK] - motion.joints_m[:, J.NECK], axis=1) > 0.15
    frames = np.flatnonzero(solved & moved & np.isin(posture, ("stand", "bend", "squat")))
    at = joints_m[frames]
    trunk = at[:, J.NECK] - at[:, J.PELVIS]
    bent = trunk[:, 1] < math.cos(math.radians(40)) * np.linalg.norm(trunk, axis=1)
    thigh = (at[:, HIPS] - at[:, KNEES]).mean(1)
    posture[frames] = np.where(
        thigh[:, 1] < 0.35 * np.linalg.norm(thigh, axis=1), "squat", np.where(bent, "bend", "stand")
    )
    return posture
