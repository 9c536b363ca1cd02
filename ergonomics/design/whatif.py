"""The same task with another load, work height or body."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...body.contact import floor_rows
from ...body.ik import plane_rows, point_rows, solve_rows
from ...body.kinematics import forward_kinematics, slerp, to_rotmats, to_rotvecs
from ...body.model import ShapedBody
from ...core.arrays import Bools, Floats
from ...core.errors import InputError
from ...core.joints import JOINT_COUNT
from ...core.joints import Joint as J
from ...core.language import _
from ...core.motion import Motion
from ..angles import ANKLES, ELBOWS, FEET, HANDS, HIPS, KNEES, SHOULDERS, WRISTS, facing
from ..assessment import Assessment
from ..lifts.rating import Lift
from ..task.items import WORKER
from ..task.rows import JUDGEMENTS, Task, TaskRow
from ..timing import bridged, frames_in, smoothed, stretches

OUT_OF_REACH_M = 0.05
_AT_WORK_M = 0.2
"""A hand this far ahead of the spine's foot, or raised this far above hanging, is on a target."""
_SWAY_M = 0.02
_SPINE = [J.SPINE1, J.SPINE2, J.SPINE3]
_STIFFNESS = np.full((JOINT_COUNT, 1), 150.0)
_STIFFNESS[HIPS + KNEES + ANKLES + SHOULDERS], _STIFFNESS[ELBOWS], _STIFFNESS[WRISTS] = 25.0, 20.0, 400.0


@dataclass(frozen=True)
class WhatIf:
    """None leaves a thing as it was recorded."""

    load_kg: float | None = None
    raise_m: float | None = None
    """Moves all that the hands work on; negative lowers it."""
    work_height_m: float | None = None
    """Puts each lift's origin at this height and leaves its destination; with no lifts, each spell of hand work."""
    sex: str | None = None
    stature_m: float | None = None
    """With ``sex``, describes the other body."""

    def __post_init__(self) -> None:
        TaskRow(load_kg=self.load_kg)
        if self.raise_m is not None and self.work_height_m is not None:
            raise InputError(_("Either raise the work or give its height, not both."))
        if not (abs(self.raise_m or 0) <= 2.5 and 0 <= (self.work_height_m or 0) <= 3):
            raise InputError(_("The work's height must be from 0 to 300 cm, and may be moved by up to 250 cm."))
        if 0 < (metres := abs(self.raise_m or self.work_height_m or 0)) < 0.02:
            raise InputError(
                _("{length_cm:g} cm is too little to tell. Was it meant as metres?", length_cm=100 * metres)
            )


def task_for(assessment: Assessment, change: WhatIf) -> Task:
    """Return the task with the new load, and with the lifts fixed to those of the recording."""
    rows = assessment.task.of_kind("task", "exclude")
    moved = change.raise_m is not None or change.work_height_m is not None or change.sex is not None
    # What was ruled of a pose does not hold for another, nor the worker's size for another body.
    rows += [
        row
        for row in assessment.task.of_kind(*JUDGEMENTS)
        if not moved or row.kind == "about" or (row.item in WORKER and change.sex is None)
    ]
    given = assessment.task.of_kind("lift")
    for lift in assessment.lifts:
        start_s, end_s = lift.origin.time_s, max(lift.destination.time_s, lift.origin.time_s + 1e-3)
        row = next(
            (row for row in given if row.start_s - 1e-6 <= start_s < row.end_s), given_lift(lift, start_s, end_s)
        )
        measures = {name: None for name in vars(row) if moved and name.startswith(("origin", "destination"))}
        rows.append(replace(row, **measures))  # type: ignore[arg-type]
    if change.load_kg is not None:
        if heaviest_kg := max((row.load_kg or 0 for row in rows), default=0):
            # Lighter things stay as they are, unless they would become the heaviest.
            from_kg = min(heaviest_kg, max(change.load_kg, 1e-9))
            rows = [replace(row, load_kg=change.load_kg) if (row.load_kg or 0) >= from_kg else row for row in rows]
        else:
            rows = [replace(row, load_kg=None) for row in rows] + [TaskRow(load_kg=change.load_kg)]
    return Task(tuple(replace(row, recording="") for row in (*rows, TaskRow(kind="no_lift"))))


def given_lift(lift: Lift, start_s: float, end_s: float) -> TaskRow:
    """Return the row that stands for a lift that was found."""
    return TaskRow(start_s, end_s, "lift", hands=None if lift.hands == "both" else lift.hands)


def motion_for(
    motion: Motion,
    assessment: Assessment,
    change: WhatIf,
    body: ShapedBody,
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Motion, Bools]:
    """Return ``body``'s motion with hands on their targets and feet planted, and the frames that it cannot reach."""
    working = _working(assessment)
    grip = np.clip(2 * smoothed(working.T.astype(np.float64), frames_in(motion.time_s, 0.6)), 0, 1)
    rise_m = _rise_m(assessment, change, working)
    rotvecs, joints_m = np.array(motion.rotvecs, np.float32), np.array(motion.joints_m, np.float32)
    missed = np.zeros(len(rotvecs), np.bool_)
    seated, kneeling = np.asarray(assessment.worksheet.seated), np.asarray(assessment.worksheet.kneeling)
    for frame in np.flatnonzero(np.isfinite(joints_m[:, 0, 0])):
        rests_on = HIPS if seated[frame] else KNEES if kneeling[frame] else []
        rotvecs[frame], joints_m[frame], miss_m = _posed(
            rotvecs[frame],
            joints_m[frame],
            assessment.body.joints_m,
            body.joints_m,
            grip[frame],
            rise_m[frame],
            rests_on,
        )
        missed[frame] = assessment.scored[frame] and (miss_m[working[:, frame]] > OUT_OF_REACH_M).any()
        if progress and frame % 100 == 0:
            progress(int(frame), len(rotvecs))
    changed = replace(
        motion, rotvecs=rotvecs, unrepaired_rotvecs=rotvecs, joints_m=joints_m, sex=body.model.sex, betas=body.betas
    )
    if motion.load_m is not None:  # It goes with the hands.
        load_m = np.array(motion.load_m)
        load_m[:, 0] += (joints_m[:, HANDS] - motion.joints_m[:, HANDS]).mean(1)
        changed = replace(changed, load_m=load_m)
    return replace(changed, posture=_postures(motion, changed, grip.max(1) > 0)), missed


def _working(assessment: Assessment) -> Bools:
    """Return (2, frames) whether each hand is on a target."""
    angles, rest_m = assessment.angles, assessment.body.joints_m
    hanging_m = rest_m[J.LEFT_SHOULDER, 1] - np.linalg.norm(rest_m[J.LEFT_HAND] - rest_m[J.LEFT_SHOULDER])
    away = (assessment.geometry.hands_lever_m > _AT_WORK_M) | (angles.hand_height_m > hanging_m + _AT_WORK_M)
    working = (
        away & np.logical_not(assessment.worksheet.walking) & np.isfinite(assessment.l5s1_n)
    ) | assessment.lifting
    return np.stack([bridged(side, assessment.time_s, 0.5) & assessment.scored for side in working])


def _rise_m(assessment: Assessment, change: WhatIf, working: Bools) -> Floats:
    """Return (frames,) how far the hands' targets move up."""
    rise_m = np.full(len(assessment.time_s), change.raise_m or 0.0)
    if change.work_height_m is None:
        return rise_m
    heights_m = assessment.angles.hand_height_m
    for start, stop in stretches(working[0] | working[1]):
        spell_m = np.where(working[:, start:stop], heights_m[:, start:stop], np.nan)
        near = slice(max(start - frames_in(assessment.time_s, 0.3), 0), stop + frames_in(assessment.time_s, 0.3))
        if not assessment.lifts:
            rise_m[near] = change.work_height_m - np.nanmedian(spell_m)
        elif lifts := [lift for lift in assessment.lifts if start <= lift.origin.frame < stop]:
            keys = [
                (lift.origin.frame, change.work_height_m - heights_m[:, lift.origin.frame].mean()) for lift in lifts
            ]
            frames, rises_m = np.transpose(sorted(keys + [(lift.destination.frame, 0.0) for lift in lifts]))
            rise_m[near] = np.interp(np.arange(len(rise_m))[near], frames, rises_m)
    return rise_m


def _posed(
    rotvecs: Floats, joints_m: Floats, was_m: Floats, rest_m: Floats, grip: Floats, rise_m: float, rests_on: list[J]
) -> tuple[Floats, Floats, Floats]:
    """Return one frame's new pose and joints, and how far each hand stays from its target."""
    if was_m is rest_m and not (rise_m and grip.any()):
        return rotvecs, joints_m, np.zeros(2)
    targets_m, weights = joints_m.astype(np.float64), np.zeros(JOINT_COUNT)
    targets_m[HANDS, 1] = np.maximum(targets_m[HANDS, 1] + rise_m, 0.03)
    preferred = _straightened(rotvecs, joints_m, was_m, rise_m * grip.max(), standing=not rests_on)
    free_m = forward_kinematics(preferred, rest_m, np.zeros(3))[1]
    support = rests_on or ANKLES
    targets_m[ANKLES + FEET, 1] += rest_m[ANKLES + FEET, 1] - was_m[ANKLES + FEET, 1]
    free_m += targets_m[support].mean(0) - free_m[support].mean(0)
    # Another foot is another length: it keeps its ankle's place and its direction.
    toes_m = joints_m[FEET] - joints_m[ANKLES]
    targets_m[FEET] = targets_m[ANKLES] + toes_m * np.linalg.norm(rest_m[FEET[0]] - rest_m[ANKLES[0]]) / np.linalg.norm(
        toes_m[0]
    )
    weights[ANKLES + FEET] = 1e4 if rests_on else 1e6
    weights[rests_on] = 1e6
    targets_m[HANDS] = free_m[HANDS] + grip[:, None] * (targets_m[HANDS] - free_m[HANDS])
    weights[HANDS] = 2e4 * grip
    # Weak pulls towards the unconstrained pose keep the body balanced over its feet.
    targets_m[[J.PELVIS, J.NECK]], weights[[J.PELVIS, J.NECK]] = free_m[[J.PELVIS, J.NECK]], (200, 50)
    held = np.flatnonzero(weights)
    rows = np.concatenate([point_rows(held, np.zeros((len(held), 3)), targets_m[held], weights[held]), floor_rows()])
    pose, solved_m = _solved(rest_m, preferred, free_m, rows)
    return pose, solved_m, np.linalg.norm(solved_m[HANDS] - targets_m[HANDS], axis=1)


def _solved(rest_m: Floats, preferred: Floats, free_m: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """Return the pose nearest to the preferred one, whose joints are ``free_m``, and its own joints."""

    def solve(rows: Floats, start: Floats, pelvis_m: Floats) -> tuple[Floats, Floats]:
        pose, pelvis_m = solve_rows(rest_m, start, pelvis_m, rows, preferred=preferred, stiffness=_STIFFNESS, steps=12)
        return pose, forward_kinematics(pose, rest_m, pelvis_m)[1]

    (pose, solved_m), ahead = solve(rows, preferred, free_m[J.PELVIS]), facing(*free_m[HIPS])
    shift_m = (solved_m - free_m) @ ahead
    if shift_m[J.NECK] - shift_m[J.PELVIS] > -_SWAY_M:
        return pose, solved_m
    # A target that comes nearer tips the trunk back more cheaply than it bends the elbows, but nobody works like that.
    trunk = np.array([J.PELVIS, J.NECK])
    upright = plane_rows(trunk, 0.0, ahead, free_m[trunk] + shift_m[trunk].mean() * ahead, 1e4, np.inf)
    return solve(np.concatenate([rows, upright]), pose, solved_m[J.PELVIS])


def _straightened(rotvecs: Floats, joints_m: Floats, rest_m: Floats, rise_m: float, *, standing: bool) -> Floats:
    """A person who stooped for low work stands up as it rises; the nearest pose would only bend the elbows."""
    stooped_m = rest_m[J.NECK, 1] - joints_m[J.NECK, 1]
    if rise_m <= 0 or stooped_m < 0.03 or not standing:
        return rotvecs
    ahead = facing(*joints_m[HIPS])
    upright = rotvecs.copy()
    upright[[*HIPS, *KNEES, *ANKLES, *_SPINE, J.NECK, J.HEAD]] = 0
    upright[J.PELVIS] = (0, math.atan2(ahead[0], ahead[2]), 0)
    # Height is lost with the square of the angles.
    pose = slerp(rotvecs, upright, 1 - math.sqrt(max(1 - rise_m / stooped_m, 0)))
    before, after = (forward_kinematics(each, rest_m, np.zeros(3))[0] for each in (rotvecs, pose))
    collars = [J.LEFT_COLLAR, J.RIGHT_COLLAR]
    pose[SHOULDERS] = to_rotvecs(after[collars].swapaxes(1, 2) @ before[collars] @ to_rotmats(rotvecs[SHOULDERS]))
    return pose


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
