"""The motion of the changed work. It has the recording's frames, and what the change does not touch stays as it was."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d

from ...body.balls import balls_of
from ...body.contact import UP
from ...body.kinematics import slerp
from ...body.model import ShapedBody
from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ...core.language import Text, _
from ...core.motion import Motion
from ...core.solids import gaps_m, solids_of
from ...core.spill import release_pages
from ...core.things import Prop, Things
from ...ergonomics.actions.kinds import WHEELED
from ...ergonomics.actions.segment import frames_of_kinds
from ...ergonomics.angles import ANKLES, FEET, HANDS, HIPS, KNEES
from ...ergonomics.assessment import Assessment
from ...ergonomics.blocks import blocks
from ...ergonomics.change import WhatIf
from ...ergonomics.clearance import COLLIDES_M
from ...ergonomics.timing import frames_in, smoothed, stretches
from ...results.wording import clock
from ...simulate.human import posture as p
from ...simulate.human.footsteps import smoothstep
from ...simulate.human.keys import Key, eased
from ...simulate.human.moves import Acted, move, stay
from ...simulate.human.reading import read_poses, spun
from ..boxes import as_seen, held_prop, load_thing
from . import visits as v
from .following import pinned, retargeted, with_hands_on
from .layout import Layout
from .manner import Done, done_again, recorded_key

_LEAD_S, _S_PER_M, _DETOUR_S, _BLEND_S, _SHOWN_S = 1.1, 2.0, 1.2, 0.4, 0.6
"""The time to get to a place or back from it, and more for each metre that the stance has moved. A detour begins the
third before the thing in the way. Recorded motion fades out over the fourth."""
FAILS_M = 0.05
"""A hand that stays further from its work, or a body that is deeper in a thing, makes a frame out of reach."""
_STRAYS_M, _STAIR_M = 0.35, 0.22
"""A walk keeps to its recorded way within the first. With both ankles above the second it is not on the floor."""


@dataclass(frozen=True, eq=False)
class Redone:
    motion: Motion
    out_of_reach: Bools
    simulated: Bools
    """(frames,) those that the digital human made."""
    props: tuple[Prop, ...]
    troubles: tuple[Text, ...]


def blocked_frames(motion: Motion, body: ShapedBody, things: Things) -> Bools:
    """Return the frames in which a body, less its forearms and hands, is inside something."""
    blocked, solids = np.zeros(len(motion.time_s), np.bool_), solids_of(things)
    balls = balls_of(body).without([J(each) for each in range(J.LEFT_ELBOW, len(J))])
    for frames, (rotvecs, joints_m) in blocks(motion.rotvecs, motion.joints_m) if things else ():
        near = np.flatnonzero(np.isfinite(gaps_m(solids, joints_m[:, :1], 0.0, 1.3)))
        blocked[frames.start + near] = (
            gaps_m(solids, balls.centres_m(rotvecs[near], joints_m[near, 0]), balls.radii_m, 0.0) < -COLLIDES_M / 2
        )
    return blocked


class Redoing:
    """Writes the changed frames over a copy of the recorded ones."""

    def __init__(self, motion: Motion, work: Assessment, body: ShapedBody, layout: Layout, change: WhatIf) -> None:
        self._recorded, self._work, self._body, self._layout, self._change = motion, work, body, layout, change
        self._human, self._worker, self._time_s = p.human_of(body), p.human_of(work.body), np.asarray(motion.time_s)
        self._rotvecs, self._joints_m = np.array(motion.rotvecs, np.float32), np.array(motion.joints_m, np.float32)
        self._loads = np.full((len(self._time_s), 8), np.nan, np.float32)
        self._missed, self._made = np.zeros((2, len(self._time_s)), np.bool_)
        self._there, self._troubles = np.isfinite(self._joints_m[:, 0, 0]), list[Text]()
        self._done: dict[int, Done] = {}
        self._padded_s = np.pad(self._time_s, 1, "reflect", reflect_type="odd")
        """With a frame before the first and one after the last."""
        release_pages()

    def keys_only(self) -> Redone:
        """Return a motion in which the body jumps from one key posture to the next. It is enough to try a change on."""
        self._retarget()
        self._choose_keys(None)
        ats = [*self._done]
        middles = (
            np.array([(self._layout.visits[at].arrives, self._layout.visits[at].leaves) for at in ats]).mean(1)
            if ats
            else []
        )
        for start, stop in stretches(self._to_redo(np.zeros_like(self._there))).tolist():
            frames = np.arange(start, stop)
            nearest = np.abs(frames[:, None] - middles).argmin(1)
            for index in np.unique(nearest).tolist():
                own = frames[nearest == index]
                self._write(slice(own[0], own[-1] + 1), stay(self._done[ats[index]].key, len(own), solids_of(())))
        return self._redone(np.zeros_like(self._there))

    def whole(self, new: Things, progress: Callable[[int, int], None] | None) -> Redone:
        """Return the motion. Recorded frames that run into ``new`` things are done again too."""
        self._retarget()
        self._choose_keys(progress)
        redo = self._to_redo(blocked_frames(self._motion(), self._body, new))
        ats = np.array([*self._done], int)
        frames = np.array([self._layout.visits[at].frame for at in ats], int)
        for start, stop in stretches(redo).tolist():
            self._span(start, stop, ats[(frames >= start) & (frames < stop)].tolist(), progress)
        return self._redone(redo)

    def _motion(self) -> Motion:
        rotvecs, body = self._rotvecs, self._body
        return replace(
            self._recorded,
            rotvecs=rotvecs,
            unrepaired_rotvecs=rotvecs,
            joints_m=self._joints_m,
            sex=body.model.sex,
            betas=body.betas,
        )

    def _retarget(self) -> None:
        """Another body follows the worker's steps. A trolley's handle is followed frame by frame."""
        work, change, other = self._work, self._change, self._body is not self._work.body
        for frames, (rotvecs, joints_m, seated) in (
            blocks(self._rotvecs, self._joints_m, work.observation.support.seated) if other else ()
        ):
            if len(there := np.flatnonzero(self._there[frames])):
                poses = retargeted(
                    rotvecs[there],
                    joints_m[there].astype(float),
                    work.body.joints_m,
                    self._body.joints_m,
                    seated[there],
                )
                self._rotvecs[frames.start + there], self._joints_m[frames.start + there] = poses
        wheeling = frames_of_kinds(work.segments, len(self._time_s), *WHEELED) & self._there
        rise_m = (change.raise_m or 0) * change.frames(work)
        for start, stop in stretches(wheeling & (other | (rise_m != 0))).tolist():
            frames, since_s = slice(start, stop), self._time_s[start:stop] - self._time_s[start]
            firm = np.outer(smoothstep(np.minimum(since_s, since_s[-1] - since_s) / _SHOWN_S), (1, 1))
            hands_m = self._recorded.joints_m[frames][:, HANDS] + rise_m[frames, None, None] * UP
            self._write(
                frames,
                with_hands_on(self._human, self._rotvecs[frames], self._joints_m[frames].astype(float), hands_m, firm),
            )

    def _choose_keys(self, progress: Callable[[int, int], None] | None) -> None:
        layout, ats = self._layout, np.flatnonzero(self._layout.redone).tolist()
        locked = [nearest_visit(layout.recorded, self._time_s, lock.time_s) for lock in self._change.locks]
        for at in ats:
            was, locks = (
                layout.recorded[at],
                [lock for lock, its in zip(self._change.locks, locked, strict=True) if its == at],
            )
            done = self._done[at] = done_again(was, layout.visits[at], self._human, layout.solids(at), locks)
            if done.trouble:
                self._troubles.append(
                    _("At {time}, {reason}.", time=clock(self._time_s[was.frame]), reason=done.trouble)
                )
            if progress and len(self._done) % 20 == 0:
                progress(len(self._done), 10 * len(ats))

    def _to_redo(self, blocked: Bools) -> Bools:
        layout, work, time_s = self._layout, self._work, self._time_s
        redo = np.array(maximum_filter1d(blocked, frames_in(time_s, 2 * _DETOUR_S)))
        support = work.observation.support
        for walk in (each.frames for each in work.segments if each.kind == "walk" and self._body is not work.body):
            level = np.nanmax(self._joints_m[walk][:, ANKLES, 1].min(1), initial=0) < _STAIR_M
            redo[walk] |= level and not work.holding[walk].any()  # Another body has another stride.
        down = stretches(
            support.kneeling | support.on_all_fours | frames_of_kinds(work.segments, len(redo), "transfer")
        )
        for at, done in self._done.items():
            was = layout.recorded[at]
            lead_s = _LEAD_S + _S_PER_M * float(np.linalg.norm(done.key.posture[:2] - was.spot_m[::2]))
            first, last = np.searchsorted(time_s, (time_s[was.arrives] - lead_s, time_s[was.leaves] + lead_s))
            if was.role or work.action_at(was.frame).kind == "reach":  # type: ignore[union-attr]
                first, last = min(first, was.action.start), max(last, was.action.stop)
            if layout.visits[at].base != was.base:  # There is no more need to get down and up.
                around = down[(down[:, 0] <= last) & (down[:, 1] >= first)]
                first, last = around.min(initial=first), around.max(initial=last)
            redo[first:last] = True
        redo &= self._there
        for at, visit in enumerate(layout.recorded):
            ends = layout.recorded[layout.partner(at)].frame, visit.arrives, visit.leaves
            redo[min(ends) : max(ends) + 1] = layout.redone[at]
        return redo

    def _border(self, frame: int) -> Key | None:
        if not (0 <= frame < len(self._there) and self._there[frame]):
            return None
        support = self._work.observation.support
        base = v.SEAT if support.seated[frame] else v.KNEES if support.kneeling[frame] else v.FEET
        return recorded_key(self._human, self._rotvecs[frame], self._joints_m[frame], base)

    def _span(self, start: int, stop: int, ats: list[int], progress: Callable[[int, int], None] | None) -> None:
        layout, before, after = self._layout, self._border(start - 1), self._border(stop)
        stops = [
            (at, self._done[at].key, max(layout.visits[at].arrives, start), min(layout.visits[at].leaves, stop - 1))
            for at in ats
        ]
        if not stops and not (before and after):
            return
        ends = [
            (each, np.array(self._rotvecs[each], float), np.array(self._joints_m[each], float))
            for each, key in ((start - 1, before), (stop, after))
            if key
        ]
        key, left, last = before or eased(stops[0][1]), start - 1, ats[:1]
        for at, target, arrives, leaves in [*stops, (-1, after or eased(stops[-1][1]), stop, stop - 1)]:
            own = [at] * (at >= 0) or last
            carries = at >= 0 and layout.visits[at].role == v.DESTINATION and last == [at - 1] and left >= start
            self._move(key, target, left, arrives, layout.solids(*last, *own), carries=carries)
            if at >= 0:
                self._stay(at, slice(arrives, leaves + 1))
                if progress:
                    progress(len(self._done) + 9 * int(layout.redone[:at].sum()), 10 * len(self._done))
            key, left, last = target, leaves, own
        for frame, rotvecs, joints_m in ends:
            self._blend(frame, rotvecs, joints_m, start, stop, [each[2:] for each in stops])

    def _move(self, first: Key, second: Key, left: int, arrives: int, solids: Floats, *, carries: bool) -> None:
        if arrives - left < 2:
            return
        time_s = self._padded_s[left + 1 : arrives + 2]
        via_m = self._way_m(max(left, 0), arrives, solids)
        moved = move(first, second, solids, carries=carries, time_s=time_s[1:] - time_s[0], via_m=via_m)
        self._write(slice(left + 1, arrives), Acted(*(each[:-1] for each in vars(moved.acted).values())))
        if moved.trouble and (moved.acted.misses_m > FAILS_M).any():
            self._troubles.append(_("At {time}, {reason}.", time=clock(time_s[0].clip(0)), reason=moved.trouble))

    def _way_m(self, left: int, arrives: int, solids: Floats) -> Floats | None:
        """Return the corners of a recorded walk that did not go straight, if they are still clear."""
        way_m = np.array(self._recorded.joints_m[left:arrives][:, ANKLES].mean(1)[:, ::2], np.float32)
        if len(way_m := way_m[np.isfinite(way_m[:, 0])]) < 3:
            return None
        corners_m = np.insert(
            np.array(cv2.approxPolyDP(way_m, _STRAYS_M, closed=False)[1:-1, 0], np.float64), 1, 0, axis=1
        )
        standing_m = corners_m[:, None] + np.outer((0.1, 0.5, 0.9, 1.3), UP)
        return corners_m if len(corners_m) and np.isinf(gaps_m(solids, standing_m, 0.0, 0.5)).all() else None

    def _stay(self, at: int, frames: slice) -> None:
        done, was, now, count = (
            self._done[at],
            self._layout.recorded[at],
            self._layout.visits[at],
            frames.stop - frames.start,
        )
        if count < 1:
            return
        if was.role or done.trouble or count < 3:
            acted = stay(done.key, count, solids_of(()))
        else:
            rotvecs, joints_m = (_filled(each[frames]) for each in (self._recorded.rotvecs, self._recorded.joints_m))
            time_s, middle = self._time_s[frames], int(np.clip(was.frame - frames.start, 0, count - 1))
            ramp = smoothstep(np.minimum(time_s - time_s[0], time_s[-1] - time_s) / _BLEND_S)[:, None]
            strokes_m = spun(joints_m[:, HANDS] - joints_m[middle, HANDS], now.heading - was.heading) * ramp[..., None]
            postures = smoothed(
                read_poses(self._worker, rotvecs, joints_m[:, 0], np.full(count, was.heading))[0],
                frames_in(time_s, 0.2),
            )
            sway = (
                done.likeness
                * ramp
                * (postures - postures[middle])
                * ((np.arange(p.SIZE) >= p.KNEE) & (np.arange(p.SIZE) < p.HEEL))
            )
            acted = stay(done.key, count, self._layout.solids(at), done.key.demand["hands_m"] + strokes_m, sway)
        acted.misses_m[:] = math.inf if done.trouble else 0
        self._write(frames, acted)

    def _write(self, frames: slice, acted: Acted) -> None:
        self._rotvecs[frames], self._joints_m[frames], self._loads[frames] = acted.rotvecs, acted.joints_m, acted.loads
        self._missed[frames], self._made[frames] = acted.misses_m > FAILS_M, True

    def _blend(
        self, border: int, rotvecs: Floats, joints_m: Floats, start: int, stop: int, stays: list[tuple[int, int]]
    ) -> None:
        """What the digital human cannot copy of a recorded pose fades out. The feet stay where it has put them."""
        frames = (
            np.arange(start, stays[0][0] if stays else stop)
            if border < start
            else np.arange(stays[-1][1] + 1 if stays else start, stop)
        )
        apart_s = np.abs(self._time_s[frames] - self._time_s[border])
        shares = 1 - smoothstep(apart_s / min(_BLEND_S, apart_s.max(initial=0) + 1e-3))
        if len(frames := frames[shares > 0]):
            shares, own_m = shares[shares > 0], self._joints_m[frames].astype(float)
            poses = slerp(self._rotvecs[frames], np.broadcast_to(rotvecs, own_m.shape), shares[:, None])
            poses[:, FEET] = self._rotvecs[frames][:, FEET]  # Straight toes under a raised heel would be in the floor.
            own_m[:, HIPS] += shares[:, None, None] * (joints_m[HIPS] - own_m[:, HIPS])
            self._rotvecs[frames], self._joints_m[frames] = pinned(self._body.joints_m, poses, own_m[:, 0], own_m, 1e4)

    def _redone(self, redo: Bools) -> Redone:
        recorded, layout, props = self._recorded, self._layout, list[Prop]()
        self._rotvecs[~self._there] = self._joints_m[~self._there] = np.nan
        load_m = (
            np.full((len(redo), 2, 3), np.nan, np.float32) if recorded.load_m is None else np.array(recorded.load_m)
        )
        for frames, (was_m,) in blocks(recorded.joints_m):
            load_m[frames, 0] += (self._joints_m[frames][:, HANDS] - was_m[:, HANDS]).mean(1)
        load_m[self._made & ~self._work.holding] = np.nan
        visits, ats, shown = layout.visits, [*self._done], frames_in(self._time_s, _SHOWN_S)
        for index, at in enumerate(ats):
            visit, done = visits[at], self._done[at]
            self._missed[visit.arrives : visit.leaves + 1] = bool(done.trouble)
            ends = [visits[each] for each in sorted((at, layout.partner(at)))]
            if stand := layout.passing.get(at):
                props.append(Prop(stand, max(ends[0].arrives - shown, 0), ends[1].leaves + shown))
            if visit.role == v.ORIGIN:
                during, loads = (
                    slice(visit.frame, ends[1].frame + 1),
                    [done.key.demand["load"], self._done[at + 1].key.demand["load"]],
                )
                self._loads[[during.start, during.stop - 1]] = loads
                load_m[during] = as_seen(self._loads[during])
                first, last = (load_thing(each, visit.load_kg) for each in loads)
                # A load waits from when the worker sets off for it, and stays until they have left it.
                comes = max(
                    min(visit.action.start, visit.arrives - shown), visits[ats[index - 1]].leaves + 1 if index else 0
                )
                goes = min(
                    max(ends[1].action.stop, ends[1].leaves + shown),
                    visits[ats[index + 2]].arrives if ats[index + 2 :] else len(redo),
                )
                comes = max(comes, visit.arrives - shown) if at in layout.passing else comes
                goes = min(goes, ends[1].leaves + shown) if at + 1 in layout.passing else goes
                props += [
                    Prop(first, comes, during.start),
                    held_prop(first, np.nan_to_num(self._loads[during]), during.start),
                    Prop(last, during.stop, goes),
                ]
        motion = replace(self._motion(), load_m=load_m if self._done or recorded.load_m is not None else None)
        motion = replace(motion, posture=renamed_postures(recorded, motion, self._made))
        return Redone(
            motion,
            self._missed & self._there,
            self._made,
            tuple(each for each in props if each.stop > each.start),
            tuple(self._troubles),
        )


def nearest_visit(visits: list[v.Visit], time_s: Floats, at_s: float) -> int | None:
    """Return the index of the visit that is nearest to a time."""
    apart_s = [max(time_s[each.arrives] - at_s, at_s - time_s[each.leaves]) for each in visits]
    return int(np.argmin(apart_s)) if visits else None


def _filled(values: Floats) -> Floats:
    """Return (frames, 24, 3) values in which a missing frame repeats the one before it."""
    known = np.isfinite(values[:, 0, 0])
    return np.array(values[np.maximum.accumulate(np.where(known, np.arange(len(known)), known.argmax()))], np.float64)


def renamed_postures(recorded: Motion, changed: Motion, made: Bools) -> np.typing.NDArray[np.str_]:
    """Name again the frames that the change has taken from one posture into another."""
    posture, joints_m = np.array(recorded.posture, dtype=np.result_type(recorded.posture, "U5")), changed.joints_m
    moved = np.linalg.norm(joints_m[:, J.NECK] - recorded.joints_m[:, J.NECK], axis=1) > 0.15
    frames = np.flatnonzero(made & moved & (posture != "sit"))
    at = joints_m[frames]
    trunk, thigh = at[:, J.NECK] - at[:, J.PELVIS], (at[:, HIPS] - at[:, KNEES]).mean(1)
    bent = trunk[:, 1] < math.cos(math.radians(40)) * np.linalg.norm(trunk, axis=1)
    low = thigh[:, 1] < 0.35 * np.linalg.norm(thigh, axis=1)
    posture[frames] = np.select([at[:, KNEES, 1].min(1) < 0.12, low, bent], ["kneel", "squat", "bend"], "stand")
    return posture
