"""The forces on the hands: a load's weight, a push or a pull, a stated force, and what a hand leans on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...body.aiming import unit
from ...body.contact import UP
from ...core.arrays import Bools, Floats
from ...core.spill import long_array, releasing
from ...core.units import GRAVITY_M_S2
from ..actions.kinds import BETWEEN_WORK, KINDS, WHEELED
from ..actions.segment import Segment, frames_of_kinds
from ..angles import ANKLES, HANDS, SIDES, Geometry
from ..lifts.rating import Lift
from ..settings import ScoreSettings
from ..task.conditions import Conditions
from ..task.rows import TaskRow

_STARTING_S = 1.0
"""The force that starts a trolley acts for this long after it first moves."""
_MOVED_M, _AHEAD_M = 0.05, 0.15
"""A trolley has moved when the pelvis has gone this far. Wrists this far ahead of the shoulders may be on it."""
_FURTHEST_SHIFT_M = 0.4


@dataclass(frozen=True, eq=False)
class HandLoads:
    """What the task and the actions say of the hands. Arrays have frames as their last axis."""

    left_share: Floats
    """(frames,) of a load's weight."""
    load_shift_m: Floats
    """(2, frames) along the floor in x and z, from the hands to where a lift's H puts the load."""
    exerted_kg: Floats
    """(3, 2, frames) the force that each hand exerts forwards, upwards and outwards."""
    stated_kg: Floats
    """(frames,) the size of those forces that the task gives for each hand, added up."""
    leaning: Bools
    """(2, frames) whether a hand leans on something."""

    def forces_n(self, frames: slice, ahead: Floats) -> Floats:
        """Return the (2, frames, 3) forces of the world on the hands, given the (frames, 3) way that the hips face."""
        forward, upward, outward = self.exerted_kg[..., frames, None]
        to_the_left = np.array([1, -1], np.float32)[:, None, None] * np.cross(UP, ahead)
        return np.asarray(-GRAVITY_M_S2 * (forward * ahead + upward * UP + outward * to_the_left), np.float32)


def hand_loads_of(
    time_s: Floats,
    joints_m: Floats,
    geometry: Geometry,
    conditions: Conditions,
    segments: Sequence[Segment],
    lifts: Sequence[Lift],
    settings: ScoreSettings,
) -> HandLoads:
    """A stated force and leaning count in every action but walking, rest and transfers.

    A gauge gives only the level part of a push or a pull. People add a vertical part, to turn it along their arms.
    """
    count, steepest = len(time_s), np.tan(np.radians(settings.handle_slope_deg))
    working = frames_of_kinds(segments, count, *{*KINDS} - {*BETWEEN_WORK})
    exerted_kg, shift_m = long_array((3, 2, count), np.float32), long_array((2, count), np.float32)
    stated_kg, left_share = np.zeros(count, np.float32), conditions.each(_left_share, np.float32)
    exerted_kg[:], shift_m[:] = 0, 0
    for at, row in enumerate(conditions.rows):
        if row.exerts:
            frames, given_kg = working & (conditions.index == at), np.array(row.hand_forces_kg, np.float32).T
            exerted_kg[..., frames], stated_kg[frames] = given_kg[..., None], np.linalg.norm(given_kg, axis=0).sum()
    for segment in releasing(each for each in segments if each.kind in WHEELED):
        shares = np.array([left_share[segment.frames], 1 - left_share[segment.frames]])
        forwards_kg = shares * _wheeling_kg(time_s, geometry, conditions, segment)
        slopes = geometry.wrist_over_shoulder_m[:, segment.frames] / geometry.wrist_ahead_m[:, segment.frames].clip(
            0.01
        )
        exerted_kg[:2, :, segment.frames] += forwards_kg, forwards_kg * slopes.clip(-steepest, steepest)
    for lift in releasing(lifts):
        frames = slice(lift.origin.frame, lift.destination.frame + 1)
        if lift.hands == "both":
            shift_m[:, frames] = _load_shift_m(joints_m, lift)
        else:  # A load hangs beneath one hand.
            left_share[frames] = lift.hands == "left"
    leaning = np.array([_leans(conditions, side) for side in SIDES])
    return HandLoads(left_share, shift_m, exerted_kg, stated_kg, leaning & working)


def _leans(conditions: Conditions, side: str) -> Bools:
    return conditions.each(lambda row: row.leans in (side, "both"))


def _left_share(row: TaskRow) -> float:
    """A hand that leans on something leaves the load to the other."""
    free = {"left": "right", "right": "left"}.get(row.leans or "")
    return {"left": 1.0, "right": 0.0}.get(row.hands or free or "", 0.5)


def _wheeling_kg(time_s: Floats, geometry: Geometry, conditions: Conditions, segment: Segment) -> Floats:
    """Return the (frames,) force forwards. Where only one of the two forces is given, it stands for both."""
    row, frames = conditions.at(segment.middle), segment.frames
    ground_m, own_s = geometry.ground_m[:, frames], time_s[frames]
    starts_s = own_s[np.argmax(np.linalg.norm(ground_m - ground_m[:, :1], axis=0) > _MOVED_M)]
    initial_kg, sustained_kg = row.initial_force_kg or 0, row.sustained_force_kg or 0
    force_kg = np.where(own_s < starts_s + _STARTING_S, initial_kg or sustained_kg, sustained_kg or initial_kg)
    on_handle = geometry.wrist_ahead_m[:, frames].max(0) > _AHEAD_M
    return np.asarray(force_kg * on_handle * (1 if segment.kind == "push" else -1))


def _load_shift_m(joints_m: Floats, lift: Lift) -> Floats:
    """H is of the load's centre, or was taped. The difference from the hands changes evenly between the two ends."""
    first, last = lift.origin.frame, lift.destination.frame
    joints = np.array(joints_m[first : last + 1], np.float64)
    out_m = (joints[:, HANDS].mean(1) - joints[:, ANKLES].mean(1))[:, ::2]
    further_m = np.linspace(lift.origin.past_hands_m, lift.destination.past_hands_m, len(joints))
    return np.asarray(np.nan_to_num(unit(out_m).T * further_m.clip(-_FURTHEST_SHIFT_M, _FURTHEST_SHIFT_M)))
