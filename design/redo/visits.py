"""The places that the hands go to in a recording, each with the stance that it was worked from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...body.aiming import unit
from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ...core.motion import Motion
from ...core.spill import releasing
from ...ergonomics.actions.kinds import HANDLING, STAYS, WHEELED
from ...ergonomics.actions.rating import Action
from ...ergonomics.angles import ANKLES, HANDS
from ...ergonomics.assessment import Assessment
from ...ergonomics.lifts.ends import ENDS, lift_end, stance_at
from ...ergonomics.lifts.rating import Lift
from ...ergonomics.task.rows import TaskRow
from ...ergonomics.timing import bridged, frames_in, stretches
from ...simulate.human.keys import HANDLE_M, PALM_M
from ...simulate.human.posture import Human, human_of
from ...simulate.human.reading import spun, wrapped, yaw_of
from ..boxes import box_on

ORIGIN, DESTINATION = ENDS
FEET, SEAT, KNEES = "feet", "seat", "knees"
_USED = {"both": (True, True), "left": (True, False), "right": (False, True), None: (True, True)}
_AT_WORK_M = 0.2
"""A hand this far ahead of the spine's foot, or raised this far above hanging, is at work."""
_GRASP_S, _AT_PLACE_M, _SHIFTS_M, _STEP_S, _BRIEFEST_S = 0.15, 0.08, 0.35, 1.2, 1.0
"""Work that takes the feet further than the third is done from another stance, which takes the fourth to step to."""
_UNSEEN_M, _WIDTHS_M, _BAG_M = np.array([0.36, 0.25, 0.26]), (0.2, 0.5), np.array([0.16, 0.22, 0.26])
"""The sides of a load that was not seen. Its width follows the hands within a range. The last is for one hand."""
_ON_FLOOR_M, _GRIP_M = 0.4, 0.17
"""A load that was not seen is on the floor if the hands are lower than this. Otherwise they hold it so far up."""
_OVER_FEET_M = 0.2
"""Hands that are nearer than this to the ankles show no direction."""
_PIVOT_M, _PIVOT = 0.15, np.radians(25)


@dataclass(frozen=True, eq=False)
class Visit:
    """The hands at one place: an end of a lift, a reach, or a spell of holding or hand work."""

    frame: int
    """The one whose posture stands for it."""
    arrives: int
    leaves: int
    action: slice
    """The frames of the action that it is in."""
    hands: Bools
    hands_m: Floats
    """(2, 3). At a lift, both are at the middle of the load, at the height of the knuckles."""
    spot_m: Floats
    """(3,) the floor between the ankles."""
    heading: float
    worker: Human
    rotvecs: Floats
    joints_m: Floats
    """(24, 3) each: the pose that was recorded, where it was recorded."""
    base: str = FEET
    """What bears the body."""
    role: str = ""
    """``ORIGIN`` or ``DESTINATION``, at a lift."""
    load: Floats | None = None
    """A lift's load as a solid, where it rests."""
    load_kg: float | None = None
    near_m: float | None = None
    """How far the hands were seen to be before the middle of the load."""
    knees_m: float = 0.0
    """How far ahead of the ankles the knees are, towards the work, if they are on the floor."""
    pivots: bool = False
    """Whether the worker twisted from one end of the lift to the other, and did not step."""

    @property
    def centre_m(self) -> Floats:
        return np.asarray(self.hands_m[self.hands].mean(0))

    @property
    def bottom_m(self) -> float:
        """The height of what it is done on."""
        return float(self.centre_m[1] - 0.1 if self.load is None else self.load[1] - self.load[4])

    @property
    def reach_m(self) -> float:
        return float(np.linalg.norm((self.centre_m - self.spot_m)[::2]))

    @property
    def bearing(self) -> float:
        """The yaw from the feet to the hands."""
        return float(yaw_of(self.centre_m - self.spot_m))

    def shifted(self, by_m: Floats, *, with_feet: bool = False) -> "Visit":
        load = None if self.load is None else self.load + np.pad(by_m, (0, 5))
        return replace(self, hands_m=self.hands_m + by_m, load=load, spot_m=self.spot_m + with_feet * by_m * (1, 0, 1))


def working_hands(work: Assessment) -> Bools:
    """Return (2, frames) whether each hand is at work."""
    angles, rest_m = work.angles, work.body.joints_m
    hanging_m = rest_m[J.LEFT_SHOULDER, 1] - np.linalg.norm(rest_m[J.LEFT_HAND] - rest_m[J.LEFT_SHOULDER])
    leads = angles.hand_reach_m > angles.hand_reach_m.max(0) - _AT_WORK_M
    away = ((work.geometry.hands_ahead_m > _AT_WORK_M) & leads) | (angles.hand_height_m > hanging_m + _AT_WORK_M)
    working = (away & np.logical_not(work.worksheet.walking) & np.isfinite(work.l5s1_n)) | work.lifting
    return np.stack([bridged(side, work.time_s, 0.5) & work.scored for side in working])


def visits_of(motion: Motion, work: Assessment) -> list[Visit]:
    """Return them in order. Their frames do not overlap, and a lift's two follow one another."""
    found = [each for lift in releasing(work.lifts) for each in _ends(motion, work, lift)]
    working = working_hands(work)
    for action in releasing(work.actions):
        if action.kind not in (*HANDLING, *WHEELED, "walk", "transfer") and not work.lifting[action.frames].any():
            found += _stays(motion, work, action, working)
    found.sort(key=lambda each: each.frame)
    for at in range(1, len(found)):
        if (before := found[at - 1]).leaves >= (after := found[at]).arrives:
            middle = (before.frame + after.frame) // 2
            found[at - 1], found[at] = (
                replace(before, leaves=middle),
                replace(after, arrives=min(middle + 1, after.frame)),
            )
    return found


def _visit(motion: Motion, work: Assessment, frame: int, hands: Bools) -> Visit:
    joints_m, action = np.array(motion.joints_m[frame], np.float64), work.action_at(frame)
    spot_m, ahead = stance_at(motion, frame, joints_m)
    support = work.observation.support
    base = SEAT if support.seated[frame] else KNEES if support.kneeling[frame] else FEET
    frames = action.frames if action else slice(frame, frame + 1)
    spot_m, heading = spot_m * (1, 0, 1), float(yaw_of(ahead))
    pose = human_of(work.body), np.array(motion.rotvecs[frame], np.float64), joints_m
    visit = Visit(frame, frame, frame, frames, hands, joints_m[HANDS], spot_m, heading, *pose, base)
    knees_m = (spot_m - joints_m[[J.LEFT_KNEE, J.RIGHT_KNEE]].mean(0)) @ towards_feet(visit)
    return replace(visit, knees_m=max(float(knees_m), 0) * (base == KNEES))


def _ends(motion: Motion, work: Assessment, lift: Lift) -> list[Visit]:
    during, hands = slice(lift.origin.frame, lift.destination.frame + 1), np.array(_USED[lift.hands])
    ends = [lift_end(motion, during, lift.hands, work.angle_errors, TaskRow(), name) for name in ENDS]
    visits = [_visit(motion, work, end.frame, hands) for end in ends]
    sides_m, grips_m, seen = _load_of(motion, during, hands, [end.v_m for end in ends])
    grasp, found = frames_in(work.time_s, _GRASP_S), []
    for visit, end, role, grip_m in zip(visits, ends, ENDS, grips_m, strict=True):
        bearing = visit.bearing if visit.reach_m > _OVER_FEET_M or not hands.all() else visit.heading
        centre_m = visit.spot_m + spun(np.array([0, end.v_m, end.h_m]), bearing)
        load = box_on(centre_m - (0, grip_m, 0), sides_m, bearing if hands.all() else visit.heading)
        arrives, leaves = max(end.frame - grasp * (role == ORIGIN), 0), end.frame + grasp * (role == DESTINATION)
        found.append(
            replace(
                visit, arrives=arrives, leaves=min(leaves, len(work.time_s) - 1), hands_m=np.tile(centre_m, (2, 1)),
                role=role, load=load, load_kg=lift.conditions.load_kg, near_m=end.past_hands_m if seen else None,
            )
        )  # fmt: skip
    stays = np.linalg.norm(found[0].spot_m - found[1].spot_m) < _PIVOT_M
    pivots = bool(stays and abs(wrapped(found[0].bearing - found[1].bearing)) > _PIVOT)
    return [replace(each, pivots=pivots) for each in found]


def _load_of(motion: Motion, during: slice, hands: Bools, heights_m: list[float]) -> tuple[Floats, Floats, bool]:
    """Return the load's (3,) sides, how far up it the knuckles are at each end, and whether it was seen."""
    hands_m, lowest_m = np.array(motion.joints_m[during][:, HANDS], np.float64), min(heights_m)
    loads_m = (
        np.full((len(hands_m), 2, 3), np.nan) if motion.load_m is None else np.array(motion.load_m[during], np.float64)
    )
    known = np.isfinite(loads_m[:, 0, 0] + hands_m[:, 0, 0])
    apart_m = np.nanmedian(np.linalg.norm(hands_m[:, 0] - hands_m[:, 1], axis=1)) - 2 * PALM_M
    if seen := bool(known.mean() > 0.25):
        sides_m, bottoms_m = (
            np.median(loads_m[known, 1], axis=0).clip(0.1, 1.2),
            loads_m[:, 0, 1] - loads_m[:, 1, 1] / 2,
        )
        grip_m = np.median((hands_m[:, hands, 1].mean(1) - bottoms_m)[known])
        grips_m = np.where(known[[0, -1]] & known.all(), heights_m - bottoms_m[[0, -1]], grip_m)
    else:
        sides_m = np.array([np.clip(apart_m, *_WIDTHS_M), *_UNSEEN_M[1:]]) if hands.all() else _BAG_M.copy()
        grips_m = np.full(2, lowest_m if lowest_m < _ON_FLOOR_M else _GRIP_M if hands.all() else sides_m[1] + HANDLE_M)
    grips_m = np.where(np.subtract(heights_m, grips_m) < 0.1, heights_m, grips_m).clip(0.07)
    if hands.all():
        sides_m[1] = max(sides_m[1], grips_m.max())
    else:
        sides_m[1] = max(grips_m.min() - HANDLE_M, 0.03)
    return sides_m, grips_m, seen


def _stays(motion: Motion, work: Assessment, action: Action, working: Bools) -> Iterator[Visit]:
    """Yield the visits of an action that moves no load."""
    frames, at_work = action.frames, working[:, action.frames].mean(1)
    if action.kind == "reach":
        hands, parts = np.array(_USED[action.hands]), [(frames.start, frames.stop)]
    else:
        hands = at_work > 0.3 * at_work.max() if at_work.any() else np.array(_USED[action.hands])
        lasts_s = at_work.max() * (action.end_s - action.start_s)
        if action.kind not in STAYS and (lasts_s < _BRIEFEST_S or at_work.max() < 0.5):
            return
        parts = _stances(motion, frames, frames_in(work.time_s, _STEP_S))
    for start, stop in parts:
        track_m = np.array(motion.joints_m[start:stop][:, HANDS][:, hands], np.float64)
        usual_m = track_m[action.key_frame - start] if action.kind == "reach" else np.nanmedian(track_m, axis=0)
        away_m = np.nan_to_num(np.linalg.norm(track_m - usual_m, axis=2).max(1), nan=np.inf)
        frame = start + int(away_m.argmin())
        if action.kind == "reach":
            first, last = next(each for each in stretches(away_m < _AT_PLACE_M).tolist() if start + each[1] > frame)
        else:
            there = np.flatnonzero(away_m <= max(1.3 * np.quantile(away_m[np.isfinite(away_m)], 0.7), _AT_PLACE_M))
            first, last = int(there[0]), int(there[-1]) + 1
        if np.isfinite(work.l5s1_n[frame]):  # Otherwise the worker lies, or is on all fours.
            visit, load_kg = _visit(motion, work, frame, hands), float(np.asarray(work.worksheet.load_kg)[frame])
            yield replace(visit, arrives=start + first, leaves=start + last - 1, load_kg=load_kg)


def _stances(motion: Motion, frames: slice, step: int) -> list[tuple[int, int]]:
    """Divide some frames where the feet have moved on, and leave time to step between the parts."""
    feet_m, start, found = np.array(motion.joints_m[frames][:, ANKLES].mean(1)), 0, []
    while start < len(feet_m):
        gone = np.append(np.linalg.norm(feet_m[start:] - feet_m[start], axis=1) > _SHIFTS_M, True)
        stop = start + int(gone.argmax())
        if np.isfinite(feet_m[start:stop]).any():
            found.append(
                (
                    frames.start + start,
                    frames.start + (stop if stop == len(feet_m) else max(stop - step // 2, start + 1)),
                )
            )
        start = stop + step // 2
    return found


def towards_feet(visit: Visit) -> Floats:
    """Return the level (3,) direction from the hands to the feet."""
    return unit((visit.spot_m - visit.centre_m) * (1, 0, 1))
