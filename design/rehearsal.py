"""Rehearsal: a real worker picks up the boxes of a planned scene, carries them and sets them down."""

import math
import threading
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from ..body.contact import UP
from ..core.arrays import Bools, Floats
from ..core.joints import Source
from ..core.motion import Motion
from ..core.solids import solids_of, top_under
from ..core.things import Prop, Thing, Things
from ..ergonomics.angles import HANDS, HIPS, SHOULDERS, WRISTS, facing
from ..ergonomics.task.rows import Task, TaskRow
from ..results.result import Result
from ..simulate.human.reading import spun, yaw_of
from .boxes import triple


@dataclass(frozen=True)
class RehearsalParameters:
    """The worker feels no box, and sees it only on a screen, so the distances are generous. All are chosen."""

    beside_m: float = 0.17
    """A hand is on a box within this of one of its sides."""
    outside_m: float = 0.03
    """The point between the hands is no further than this from the box."""
    off_centre_m: float = 0.06
    """A box that is carried has its middle no further than this ahead of the hands, or behind them."""
    held_out_m: float = 0.2
    """Hands that take a box are this far ahead of the hips. Hands that hang are under 0.15 m ahead."""
    mirrored_m: float = 0.35
    """A hidden hand that is guessed this near to the other's mirror image is taken to be there."""
    still_s: float = 0.3
    still_m_per_s: float = 0.16
    """Hands are at rest if the point between them gets on no faster than this, over ``still_s``.

    Hidden hands are also at rest while both shoulders are.
    """
    walks_m_per_s: float = 0.4
    """Nobody takes a box while a shoulder moves faster."""
    seen_m_per_s: float = 0.25
    """A hidden hand is at rest only if the other is slower than this, or is hidden too."""
    stirs_m: float = 0.06
    """A box stays where it is until the hands have gone this far."""
    lifted_m: float = 0.15
    """A box that has not gone this far was only touched."""
    put_back_m: float = 0.3
    """Nor is it put back where it was until it has gone this far."""
    over_m: float = 0.08
    under_m: float = 0.15
    """A box is on a support if its bottom is no further over or under the top than these."""
    hidden_over_m: float = 0.25
    hidden_under_m: float = 0.35
    """The same while a hand is hidden. Hidden hands are guessed badly, and they never let go."""
    slips_m: float = 0.25
    """Hands whose distance changes by more have let go."""
    ahead_m: float = 0.15
    """So have hands that are less than this ahead of the hips."""
    lets_go_s: float = 0.4
    """After so long like that, the box goes back to where it was."""


REHEARSAL = RehearsalParameters()


@dataclass(frozen=True, eq=False)
class Handled:
    """A box in the hands. Once it is set down, it is a lift."""

    box: int
    """Its index in the scene."""
    origin: Thing
    grasp_s: float
    offset_m: Floats
    """(3,) from between the hands to the middle of its bottom, in the hands' axes."""
    turn: float
    """Its yaw less that of the hands."""
    apart_m: float
    destination: Thing | None = None
    release_s: float = math.inf

    def placed(self, joints_m: Floats) -> tuple[Floats, Floats]:
        """Return the (..., 3) middle of its bottom, and its (...) yaw, in the hands of (..., 24, 3) joints."""
        yaws = _yaw_of_hands(joints_m)
        return joints_m[..., HANDS, :].mean(-2) + spun(self.offset_m, yaws), yaws + self.turn

    def held(self, joints_m: Floats) -> Thing:
        """Return it in the hands of (24, 3) joints."""
        place_m, yaw = self.placed(joints_m)
        return replace(self.origin, place_m=triple(place_m), turn_deg=round(math.degrees(yaw), 1))


def _with_both_hands(joints_m: Floats, seen: Bools) -> Floats:
    """Return (24, 3) joints in which a hidden hand mirrors the seen one, if it was guessed near there."""
    if seen.sum() != 1:
        return joints_m
    shown, hidden = HANDS[seen.argmax()], HANDS[seen.argmin()]
    across = np.cross(UP, facing(*joints_m[SHOULDERS]))
    mirrored_m = joints_m[shown] - 2 * across * ((joints_m[shown] - joints_m[SHOULDERS].mean(0)) @ across)
    if np.linalg.norm(mirrored_m - joints_m[hidden]) < REHEARSAL.mirrored_m:
        joints_m = joints_m.copy()
        joints_m[hidden] = mirrored_m
    return joints_m


def _yaw_of_hands(joints_m: Floats) -> Floats:
    """The shoulders have a say too, since a hidden hand is often guessed near the other."""
    left_m, right_m = (joints_m[..., HANDS[side], :] + joints_m[..., SHOULDERS[side], :] / 2 for side in (0, 1))
    return yaw_of(facing(left_m, right_m))


class Rehearsal:
    """Follows the worker's hands among a scene's boxes that have a mass. Any thread may use it."""

    def __init__(self, scene: Things = ()) -> None:
        self.scene: Things = ()
        self.lifts: tuple[Handled, ...] = ()
        self._things: list[Thing] = []
        self._holding: Handled | None = None
        self._recent: deque[Floats] = deque()
        """Both hands, both shoulders, and their time."""
        self._time_s, self._gone_m, self._firm_s, self._touched_s = -math.inf, 0.0, 0.0, -math.inf
        self._grasped_m, self._lowest_m = np.zeros(3), math.inf
        """Where the hands last rested on the box that they hold, and how low they have been since they took it."""
        self._lock = threading.Lock()
        self.set_scene(scene)

    @property
    def active(self) -> bool:
        return bool(self.lifts) or any(each.mass_kg for each in self.scene)

    def set_scene(self, scene: Things) -> None:
        """Take in the designer's changes. A box that they did not touch stays where the worker left it."""
        with self._lock:
            if scene is not self.scene:
                left = dict(zip(self.scene, self._things, strict=True))
                self.scene, self._things, self._holding = scene, [left.get(each, each) for each in scene], None

    def things(self, joints_m: Floats) -> Things:
        """Return the scene as it is now, with a box that is carried in the hands of (24, 3) joints."""
        with self._lock:
            things, holding = list(self._things), self._holding
        if holding and self._gone_m and np.isfinite(joints_m).all():
            things[holding.box] = holding.held(joints_m)
        return tuple(things)

    def follow(self, motion: Motion) -> None:
        """Take in the frames that are new."""
        with self._lock:
            for frame in range(
                int(np.searchsorted(motion.time_s, self._time_s, "right")), len(motion.time_s) * self.active
            ):
                if (
                    np.isfinite(joints_m := np.array(motion.joints_m[frame], np.float64)).all()
                    and not motion.lost[frame]
                ):
                    seen = motion.sources[frame, WRISTS] == Source.MEASURED
                    self._step(float(motion.time_s[frame]), _with_both_hands(joints_m, seen), seen)
            self._time_s = max(self._time_s, float(motion.time_s[-1]))

    def _step(self, time_s: float, joints_m: Floats, hands_seen: Bools) -> None:
        rules, hands_m, seen = REHEARSAL, joints_m[HANDS], bool(hands_seen.all())
        velocities = self._velocities(time_s, joints_m)
        hands_m_per_s, shoulders_m_per_s = np.linalg.norm(velocities, axis=1).reshape(2, 2)
        slow = np.linalg.norm(velocities[:2].mean(0)) < rules.still_m_per_s
        still = bool(slow and shoulders_m_per_s.max() < rules.walks_m_per_s)
        ahead_m = (hands_m.mean(0) - joints_m[HIPS].mean(0)) @ facing(*joints_m[HIPS])
        if holding := self._holding:
            slips = abs(np.linalg.norm(hands_m[0] - hands_m[1]) - holding.apart_m) > rules.slips_m
            if not seen or (ahead_m > rules.ahead_m and not slips):
                self._firm_s = time_s
            pauses = not seen and shoulders_m_per_s.max() < rules.still_m_per_s
            pauses = pauses and bool((hands_m_per_s[hands_seen] < rules.seen_m_per_s).all())
            self._carry(holding, time_s, joints_m, still=still or pauses, seen=seen)
            return
        box = next((at for at, each in enumerate(self._things) if each.mass_kg and _is_between(each, hands_m)), None)
        # Hands that have set a box down must leave it before they can take it again. Until then they may adjust it.
        if box is not None and time_s - self._touched_s < rules.still_s:
            self._touched_s, last = time_s, self.lifts[-1]
            further_m = np.subtract(last.held(joints_m).place_m, self._things[last.box].place_m)[::2]
            outwards = further_m @ (hands_m.mean(0) - joints_m[HIPS].mean(0))[::2] > 0
            if still and box == last.box and outwards and np.linalg.norm(further_m) > rules.stirs_m / 2:
                self._set_down(last, self.lifts[:-1], time_s, joints_m, seen=seen)
        elif box is not None and still and ahead_m > rules.held_out_m:
            self._lowest_m = math.inf
            self._grasp(box, time_s, joints_m)

    def _velocities(self, time_s: float, joints_m: Floats) -> Floats:
        """Return (4, 3) of the hands and the shoulders, from two halves of the last moments, so that jitter cancels."""
        self._recent.append(np.append(joints_m[[*HANDS, *SHOULDERS]], time_s))
        while len(self._recent) > 2 and time_s - self._recent[1][-1] >= REHEARSAL.still_s:
            self._recent.popleft()
        if not REHEARSAL.still_s <= time_s - self._recent[0][-1] + 1e-6 < 3 * REHEARSAL.still_s:
            return np.full((4, 3), math.inf)
        before, after = (each.mean(0) for each in np.array_split(np.array(self._recent), 2))
        return np.asarray((after - before)[:-1].reshape(4, 3) / (after - before)[-1])

    def _grasp(self, box: int, time_s: float, joints_m: Floats) -> None:
        """A box that is held by an edge slips towards the middle of the hands."""
        thing, yaw, (left_m, right_m) = self._things[box], float(_yaw_of_hands(joints_m)), joints_m[HANDS]
        offset_m = spun(thing.place_m - (left_m + right_m) / 2, -yaw)
        offset_m[::2] = offset_m[::2].clip(-REHEARSAL.off_centre_m, REHEARSAL.off_centre_m) * (0, 1)
        apart_m = float(np.linalg.norm(left_m - right_m))
        self._holding = Handled(
            box, thing, time_s - REHEARSAL.still_s / 3, offset_m, math.radians(thing.turn_deg) - yaw, apart_m
        )
        self._gone_m, self._firm_s, self._grasped_m = 0.0, time_s, (left_m + right_m) / 2

    def _carry(self, holding: Handled, time_s: float, joints_m: Floats, *, still: bool, seen: bool) -> None:
        rules = REHEARSAL
        gone_m = float(np.linalg.norm(joints_m[HANDS].mean(0) - self._grasped_m))
        height_m = float(joints_m[HANDS, 1].mean())
        self._lowest_m = min(self._lowest_m, height_m)
        stays = still and gone_m < rules.stirs_m and height_m < self._lowest_m + rules.stirs_m / 3
        if time_s - self._firm_s > rules.lets_go_s:
            self._holding = None
        elif stays and self._gone_m < rules.lifted_m and _is_between(holding.origin, joints_m[HANDS]):
            self._grasp(holding.box, time_s, joints_m)
        elif gone_m > rules.stirs_m or self._gone_m:
            self._gone_m = max(self._gone_m, gone_m)
            if still and self._firm_s == time_s and self._gone_m >= rules.lifted_m:
                self._set_down(holding, self.lifts, time_s, joints_m, seen=seen)

    def _set_down(
        self, move: Handled, earlier: tuple[Handled, ...], time_s: float, joints_m: Floats, *, seen: bool
    ) -> None:
        """Nothing happens unless there is a support beneath the box."""
        rules, box = REHEARSAL, move.held(joints_m)
        (x, y, z), under_m = box.place_m, rules.under_m if seen else rules.hidden_under_m
        others = solids_of(each for at, each in enumerate(self._things) if at != move.box)
        top_m = top_under(others, np.array(box.place_m), min(box.sides_m[::2]), y + under_m)
        touched = math.dist((x, top_m, z), move.origin.place_m) < rules.put_back_m and self._gone_m < rules.put_back_m
        if y - top_m < (rules.over_m if seen else rules.hidden_over_m) and not touched:
            self._things[move.box] = box = replace(box, place_m=(x, top_m, z))
            done = replace(move, destination=box, release_s=time_s - rules.still_s / 2)
            self.lifts, self._holding, self._touched_s = (*earlier, done), None, time_s

    def applied(self, motion: Motion, task: Task) -> tuple[Motion, Task]:
        """Return a motion with the boxes in its hands, and a task in which their moves are the only lifts."""
        if not self.active:
            return motion, task
        with self._lock:
            moves = [*self.lifts, *[each for each in [self._holding] if each and self._gone_m >= REHEARSAL.lifted_m]]
        load_m, rows = np.full((len(motion.time_s), 2, 3), np.nan, np.float32), []
        for move, frames in ((each, _frames(each, motion)) for each in moves):
            if frames.stop - frames.start > 1:
                sides_m, place_m = np.array(move.origin.sides_m), move.placed(np.array(motion.joints_m[frames]))[0]
                load_m[frames, 0], load_m[frames, 1] = (
                    place_m + UP * sides_m / 2,
                    sides_m[:: -1 if abs(math.sin(move.turn)) > 0.7 else 1],
                )
                start_s, end_s = np.round(motion.time_s[[frames.start, frames.stop - 1]], 6).tolist()
                rows.append(TaskRow(start_s, end_s, "lift", load_kg=move.origin.mass_kg))
        others = [row for row in task.rows if row.kind != "lift" and row != TaskRow(kind="no_lift")]
        return replace(motion, load_m=load_m), replace(task, rows=(*others, *rows, TaskRow(kind="no_lift")))

    def props(self, motion: Motion) -> tuple[Prop, ...]:
        """Return where each box is in each of a motion's frames."""
        found, lying = [], {at: (each, 0) for at, each in enumerate(self.scene) if each.mass_kg}
        for lift in self.lifts:
            frames = _frames(lift, motion)
            turns_deg = np.degrees(np.nan_to_num(lift.placed(np.array(motion.joints_m[frames]))[1])).round(1).tolist()
            found += [
                Prop(*lying.get(lift.box, (lift.origin, 0)), frames.start),
                Prop(lift.origin, frames.start, frames.stop, tuple(turns_deg)),
            ]
            lying[lift.box] = lift.destination or lift.origin, frames.stop
        return (*found, *(Prop(*each, len(motion.time_s)) for each in lying.values()))

    def result(self, result: Result) -> Result:
        """Return a result in which the boxes are lifted."""
        self.follow(result.motion)
        motion, task = self.applied(result.motion, result.task)
        return replace(result, motion=motion, task=task, props=self.props(motion)) if self.active else result


def rehearse(result: Result, scene: Things | None = None) -> Result:
    """Return a recording's result as if its worker had moved those boxes of a scene that have a mass."""
    scene = (result.scene or ()) if scene is None else tuple(scene)
    return Rehearsal(scene).result(replace(result, scene=scene))


def _frames(move: Handled, motion: Motion) -> slice:
    return slice(*np.searchsorted(motion.time_s, (move.grasp_s, move.release_s + 1e-6)).tolist())


def _is_between(box: Thing, hands_m: Floats) -> bool:
    """Return whether (2, 3) hands are on two opposite sides of a box."""
    half_m = np.array(box.sides_m) / 2
    local_m = (hands_m - box.place_m) @ box.rotmat - (0, half_m[1], 0)
    outside_m = np.linalg.norm(np.maximum(np.abs(local_m.mean(0)) - half_m, 0))
    if (np.abs(local_m) > half_m + REHEARSAL.beside_m).any() or outside_m > REHEARSAL.outside_m:
        return False
    apart = (local_m[0] * local_m[1] < 0) & (np.abs(local_m[0] - local_m[1]) > 2 * half_m - REHEARSAL.beside_m)
    return bool(apart[::2].any())
