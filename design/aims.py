"""Which hands are at work in each frame, and where a change puts their targets."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..core.arrays import Bools, Floats, Ints
from ..core.joints import Joint as J
from ..core.motion import Motion
from ..ergonomics.actions.kinds import STAYS
from ..ergonomics.actions.rating import Place
from ..ergonomics.actions.segment import overlapping
from ..ergonomics.angles import ANKLES, HANDS, HIPS, KNEES
from ..ergonomics.assessment import Assessment
from ..ergonomics.change import WhatIf
from ..ergonomics.lifts.ends import ENDS, lift_end, stance_at
from ..ergonomics.lifts.rating import Lift
from ..ergonomics.task.rows import TaskRow
from ..ergonomics.timing import bridged, frames_in, smoothed, stretches
from .posing import LEVEL, Aim

_AT_WORK_M = 0.2
"""A hand this far ahead of the spine's foot, or raised this far above hanging, is on a target."""
_STAYS_M = 0.01
"""Hands that move by less are at their place all the time."""
_BELLY_M, _USUAL_DEPTH_M = 0.2, 0.2
"""From the ankles to a load that touches the body, as NIOSH's manual has it, and the depth of one that is not seen."""
_TELLING_DEG, _LOW_DEG, _STYLE_S = 22.0, 90.0, 1.0
"""Knee and trunk flexion together: at the first a bend half shows a style, and at the second it is a deep one."""


@dataclass(frozen=True, eq=False)
class Aims:
    """Every frame's ``Aim``, by its index."""

    assessment: Assessment
    working: Bools
    """(2, frames)."""
    grip: Floats
    shifts: Floats
    """(frames, 3) the rise, the step closer and the yaw."""
    squat: Floats

    def __getitem__(self, frame: int) -> Aim:
        sheet = self.assessment.worksheet
        seated, kneeling, load_kg = (np.asarray(each)[frame] for each in (sheet.seated, sheet.kneeling, sheet.load_kg))
        rise_m, closer_m, yaw = self.shifts[frame].tolist()
        rests_on = tuple(HIPS if seated else KNEES if kneeling else ())
        return Aim(self.grip[frame], rise_m, closer_m, yaw, rests_on, float(load_kg), float(self.squat[frame]))


def aims_of(motion: Motion, assessment: Assessment, change: WhatIf) -> Aims:
    """Return what a change asks of each frame."""
    working = working_hands(assessment)
    grip = np.clip(2 * smoothed(working.T.astype(np.float64), frames_in(motion.time_s, 0.6)), 0, 1)
    shifts = _shifts(motion, assessment, change, working) if change.moves_work else np.zeros((len(grip), 3))
    return Aims(assessment, working, grip, shifts, _squat(assessment, working))


def working_hands(assessment: Assessment) -> Bools:
    """Return (2, frames) whether each hand is on a target."""
    angles, rest_m = assessment.angles, assessment.body.joints_m
    hanging_m = rest_m[J.LEFT_SHOULDER, 1] - np.linalg.norm(rest_m[J.LEFT_HAND] - rest_m[J.LEFT_SHOULDER])
    away = (assessment.geometry.hands_ahead_m > _AT_WORK_M) | (angles.hand_height_m > hanging_m + _AT_WORK_M)
    working = (
        away & np.logical_not(assessment.worksheet.walking) & np.isfinite(assessment.l5s1_n)
    ) | assessment.lifting
    return np.stack([bridged(side, assessment.time_s, 0.5) & assessment.scored for side in working])


def nearest_m(motion: Motion, lift: Lift | None = None) -> float:
    """Return the least H of a lift: that of its load against the body."""
    if lift is None or motion.load_m is None:
        return _BELLY_M + _USUAL_DEPTH_M / 2
    depths_m = motion.load_m[lift.origin.frame : lift.destination.frame + 1, 1, 2]
    return _BELLY_M + float(np.nanmedian(depths_m) if np.isfinite(depths_m).any() else _USUAL_DEPTH_M) / 2


def step_closer_m(closer_m: float | None, h_m: float, least_m: float) -> float:
    """Return as much of a step closer as there is room for."""
    return min(closer_m or 0.0, max(h_m - least_m, 0.0))


def _squat(assessment: Assessment, working: Bools) -> Floats:
    """As far as the worker's bend at the time shows it, or else as in their deep ones. With none of those, there is
    more knee for a heavier load."""
    sheet = assessment.worksheet
    # A step bends the knees for another reason, and one more than the other.
    knee_deg, trunk_deg = assessment.angles.knee_flexion_deg.min(0), np.abs(assessment.angles.trunk_flexion_deg)
    planted = working.any(0) & ~(np.logical_or(sheet.seated, sheet.kneeling) | sheet.walking)
    down_deg = np.where(planted, knee_deg + trunk_deg, 0)
    seen = np.interp(np.where(planted, knee_deg, 0) / np.maximum(down_deg, 1), (0.2, 0.73), (0, 1))
    low = down_deg > _LOW_DEG
    usual = np.median(seen[low]) if low.any() else min(0.3 + float(np.max(sheet.load_kg)) / 40, 0.8)
    says = (down_deg / _TELLING_DEG) ** 4
    total, say = smoothed(np.column_stack([says * seen, says]), frames_in(assessment.time_s, _STYLE_S)).T
    return np.asarray((total + usual) / (say + 1))


def _shifts(motion: Motion, assessment: Assessment, change: WhatIf, working: Bools) -> Floats:
    chosen, lifts, count = change.frames(assessment), change.lifts(assessment), len(assessment.time_s)
    shifts, margin = np.zeros((count, 3)), frames_in(assessment.time_s, 0.3)
    for start, stop in stretches(working.any(0) & (chosen | bool(lifts))).tolist():
        near = slice(max(start - margin, 0), min(stop + margin, count))
        joints_m = motion.joints_m[near]
        if not lifts and (places := reached_places(assessment, start, stop)):
            keys = np.array([_at_place(motion, change, place) for place in places])
            shifts[near] = _through_ends(joints_m, keys[:, 0].astype(int) - near.start, keys[:, 1:], margin)
        elif not lifts:
            heights_m = assessment.angles.hand_height_m[:, start:stop][working[:, start:stop]]
            shifts[near, 0] = 0 if change.work_height_m is None else change.work_height_m - np.median(heights_m)
            shifts[near, 1] = np.fmin(change.closer_m or 0, np.maximum(_out_m(joints_m) - nearest_m(motion), 0))
        elif inside := [lift for lift in assessment.lifts if start <= lift.origin.frame < stop]:
            keys = np.array(sorted(key for lift in inside for key in _ends(motion, assessment, change, lift, chosen)))
            shifts[near] = _through_ends(joints_m, keys[:, 0].astype(int) - near.start, keys[:, 1:], margin)
    for lift in lifts:
        chosen[lift.origin.frame : lift.destination.frame + 1] = True
    shifts[chosen, 0] += change.raise_m or 0
    return shifts


def reached_places(assessment: Assessment, start: int, stop: int) -> list[Place]:
    """Return where the hands go in some frames of reaching. There are none if the hands stay at their work."""
    actions = [assessment.action_at(each.start) for each in overlapping(assessment.segments, start, stop)]
    if any(each and each.kind in STAYS for each in actions):
        return []
    return [each.places[0] for each in actions if each and each.kind == "reach" and start <= each.key_frame < stop]


def _at_place(motion: Motion, change: WhatIf, place: Place) -> list[float]:
    """Return the frame and the shifts of a reach's place."""
    rise_m = 0 if change.work_height_m is None else change.work_height_m - place.height_m
    return [place.frame, rise_m, step_closer_m(change.closer_m, place.reach_m, nearest_m(motion)), 0]


def _out_m(joints_m: Floats) -> Floats:
    """Return how far the hands are from the ankles, along the floor."""
    return np.asarray(np.linalg.norm((joints_m[:, HANDS] - joints_m[:, ANKLES]).mean(1) * LEVEL, axis=1))


def _through_ends(joints_m: Floats, ends: Ints, at_ends: Floats, margin: int) -> Floats:
    """Return the (frames, 3) shifts of a spell of lifting, given those at the frames where its lifts start and end."""
    frames, numbers, heights_m = np.arange(len(joints_m)), np.arange(len(ends)), joints_m[:, HANDS, 1].mean(1)
    course = np.interp(frames, ends, numbers)
    for number, (one, other) in enumerate(pairwise(ends.tolist())):
        course[one : other + 1] = number + _progress(heights_m[one : other + 1])
    shifts = np.column_stack([np.interp(course, numbers, each) for each in at_ends.T])
    shifts[: ends[0] + 1] *= _arrival(heights_m[: ends[0] + 1], margin)[:, None]
    shifts[ends[-1] :] *= _arrival(heights_m[ends[-1] :][::-1], margin)[::-1, None]
    # Between its ends a load is carried close already.
    out_m = _out_m(joints_m)
    least_m = np.nanmin(np.interp(ends, frames, out_m) - at_ends[:, 1])
    shifts[:, 1] = np.fmin(shifts[:, 1], np.maximum(out_m - least_m, 0))
    return shifts


def _progress(heights_m: Floats) -> Floats:
    """Return how far hands have come, from 0 to 1, between two ends: by their height if that changes, or by time."""
    by_time, rise_m = np.linspace(0, 1, len(heights_m)), heights_m[-1] - heights_m[0]
    if not abs(rise_m) > _AT_WORK_M:
        return by_time
    return np.asarray(np.fmax.accumulate(((heights_m - heights_m[0]) / rise_m).clip(0, 1)))


def _arrival(heights_m: Floats, margin: int) -> Floats:
    """Return how far hands have come, from 0 to 1, on their way to the last of their heights.

    That goes by height if they rise or fall, and in any case takes a few times ``margin`` frames.
    """
    if not len(heights_m):
        return heights_m
    by_time = np.interp(
        np.arange(len(heights_m))[::-1], (margin, max(min(5 * margin, len(heights_m)), margin + 1)), (1, 0)
    )
    apart_m = np.maximum.accumulate(np.nan_to_num(np.abs(heights_m - heights_m[-1]))[::-1])[::-1]
    if apart_m[0] < _STAYS_M:
        return np.ones_like(by_time)
    return np.asarray(np.maximum(by_time, 1 - apart_m / apart_m[0]) if apart_m[0] > _AT_WORK_M else by_time)


def _ends(motion: Motion, assessment: Assessment, change: WhatIf, lift: Lift, chosen: Bools) -> list[list[float]]:
    """Return the frame and the shifts of each end of a lift."""
    frames, keys = (lift.origin.frame, lift.destination.frame), []
    if not chosen[frames[0]]:
        return [[frame, 0, 0, 0] for frame in frames]
    for frame, name, height_m in zip(frames, ENDS, (change.work_height_m, change.destination_height_m), strict=True):
        end = lift_end(motion, slice(frames[0], frames[1] + 1), lift.hands, assessment.angle_errors, TaskRow(), name)
        joints_m = np.array(motion.joints_m[frame], np.float64)
        feet_m, ahead = stance_at(motion, frame, joints_m)
        side = np.sign(np.cross(ahead, joints_m[HANDS].mean(0) - feet_m)[1])
        spare_deg = 0 if change.turn_deg is None else max(end.a_deg - change.turn_deg, 0)
        closer_m = step_closer_m(change.closer_m, end.h_m, nearest_m(motion, lift))
        keys.append([frame, 0 if height_m is None else height_m - end.v_m, closer_m, -side * math.radians(spare_deg)])
    return keys
