"""Filming a movement. World frame: +Y up, floor at zero, the camera aimed over the origin."""

import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..body.contact import RADII_M
from ..body.kinematics import forward_kinematics
from ..body.model import ShapedBody
from ..capture.recording import SIMULATED, Depth, Recording
from ..core.arrays import Bools, Floats
from ..core.joints import Source
from ..core.motion import Motion, Placement
from ..core.postures import NOBODY, UNKNOWN
from .clothing import Person, dress, sample_body
from .human.moves import RATE_HZ
from .movement import Movement, resampled
from .poses import Pose, posture_of
from .props import CENTRE, HALF, placed
from .script import Actor, on_floor
from .sensor import smooth_noise
from .shot import Shot, room
from .stage import LOOSE, Stage

_UNIT_M = 0.001
_CLOTHES_M = 0.1
"""What lies less than this before a joint's skin is taken for its own clothes, and does not hide it."""


@dataclass(frozen=True, eq=False)
class Performance:
    """What is filmed: a person, how they move, and their things."""

    person: Person
    movement: Movement
    furniture: Floats | None = None
    """(n, 16) solids that stay, apart from the room's own."""
    carried: Floats | None = None
    """(frames, n, 16) solids that move, at the movement's rate. They stay where their last frame has them."""
    held: tuple[tuple[int, int], ...] = ()
    """The frames from and until which each of those is in the hands. Solids past the end of this are never held."""


@dataclass(frozen=True)
class TrueLiftEnd:
    """Where the hands hold the load, as the NIOSH equation measures it."""

    time_s: float
    h_m: float
    v_m: float
    a_deg: float


@dataclass(frozen=True)
class TrueLift:
    """A lift as it was simulated."""

    origin: TrueLiftEnd
    destination: TrueLiftEnd

    @property
    def d_m(self) -> float:
        return abs(self.destination.v_m - self.origin.v_m)


@dataclass(frozen=True)
class TrueAction:
    """An action as it was simulated, from when its scripted movement begins until that movement ends."""

    kind: str
    start_s: float
    end_s: float


class Film(Recording):
    """Draws each frame when it is asked for, the same every time. The room is drawn once."""

    def __init__(self, performance: Performance, shot: Shot, truth: Motion, seed: int) -> None:
        super().__init__(Path(f"simulated-{seed}"), shot.intrinsics, _UNIT_M, truth.time_s)
        self.notes += (SIMULATED,)
        self._performance, self._shot, self._truth, self._seed = performance, shot, truth, seed
        self.room = Stage(shot.intrinsics, shot.world_from_camera)
        clear_m = truth.joints_m[truth.posture != NOBODY][::5].reshape(-1, 3)
        solids = room(shot, clear_m, np.random.default_rng(seed) if seed else None)
        self.room.add_solids(solids)
        self.room.add_solids(shot.board())
        if performance.furniture is not None:
            self.room.add_solids(performance.furniture)
        self._ripples = shot.sensor.waves(self.room.depth_m.shape, shot.intrinsics.fx, np.random.default_rng(seed))
        if shot.gloss:
            self._mirror_in_floor(solids)
        if shot.with_background:
            self.background_m = self.room.depth_m.copy()

    def _mirror_in_floor(self, solids: Floats) -> None:
        """In patches, the floor reads as far off as what it reflects. It is the first of the solids."""
        shot, depth_m = self._shot, self.room.depth_m
        reflection = Stage(shot.intrinsics, shot.world_from_camera)
        reflection.add_solids(placed(solids[1:], np.diag([1.0, -1.0, 1.0]), (0, 0, 0)))
        heights_m = shot.intrinsics.unproject(np.minimum(depth_m, 99)) @ shot.world_from_camera[1, :3] + shot.height_m
        patches = smooth_noise(depth_m.shape, 0.04 * shot.intrinsics.fx, np.random.default_rng(self._seed))
        glossy = (heights_m < 0.005) & (patches < np.quantile(patches, shot.gloss))
        depth_m[glossy] = np.maximum(reflection.depth_m, depth_m)[glossy]

    def stage(self, index: int) -> Stage:
        """Return a frame's true depth, and what each pixel shows."""
        stage, performance, shot, time_s = copy.copy(self.room), self._performance, self._shot, self.time_s[[index]]
        stage.depth_m, stage.ids = stage.depth_m.copy(), stage.ids.copy()
        if performance.carried is not None:
            stage.add_solids(resampled(performance.carried, np.maximum(time_s - shot.empty_s, 0))[0], LOOSE)
        if shot.passer_by_s is not None and 0 <= time_s[0] - shot.passer_by_s <= self._passer_by.movement.duration_s:
            rotvecs, pelvis_m, _ = self._passer_by.movement.at(time_s - shot.passer_by_s)
            stage.add_bystander(self._passer_by.person, Pose(rotvecs[0], pelvis_m[0]))
        if self._truth.posture[index] != NOBODY:
            stage.add_person(performance.person, Pose(self._truth.rotvecs[index], self._truth.joints_m[index, 0]))
        return stage

    def _depth(self, index: int) -> Depth:
        if self._truth.lost[index]:
            return np.zeros(self.room.depth_m.shape, np.uint16)
        rng, shot, stage = np.random.default_rng([self._seed, index]), self._shot, self.stage(index)
        before = (self.stage(index - 1).depth_m, 1 / shot.fps) if index and shot.sensor.lag_s else None
        dark = np.float32(shot.dark_clothes) * (stage.ids >= 0) if shot.dark_clothes else None
        reading_m = shot.sensor.measure(
            stage.depth_m, self.intrinsics, rng, dark=dark, ripples=self._ripples, before=before
        )
        return np.asarray(np.fmax(reading_m * np.float32(1 / _UNIT_M) + 0.5, 0), np.uint16)

    @cached_property
    def _passer_by(self) -> Performance:
        rng, shot = np.random.default_rng([self._seed, len(self)]), self._shot
        person = dress(sample_body(rng), rng)
        start_m, end_m = (shot.towards_camera @ on_floor(x_m, 0.4 * shot.distance_m) for x_m in (-2.0, 2.0))
        actor = Actor.standing(person.body, start_m, shot.direction_deg + 90)
        actor.walk([end_m], actor.heading_deg)
        return Performance(person, actor.movement())


@dataclass(frozen=True, eq=False)
class SimulatedRecording:
    """A recording, with the exact motion and body that it shows."""

    recording: Film
    truth: Motion
    """Every joint is exact and ``measured``, in lost frames too. ``posture_confidence`` is 1 where the posture is
    beyond doubt, and 0 between two postures, where ``posture`` names the nearer in time."""
    body: ShapedBody
    lifts: tuple[TrueLift, ...] = ()
    actions: tuple[TrueAction, ...] = ()
    """In order and without gaps, while the person is there. Empty unless the script names its actions."""

    @cached_property
    def in_view(self) -> Bools:
        """(frames, 24) whether a joint is in the picture, with no fixed thing before it. This draws no frame."""
        return self._before(self.recording.room, self.truth.joints_m, RADII_M) & ~self.truth.lost[:, None]

    def visible(self, index: int) -> Bools:
        """Return the (24,) joints of a frame that nothing hides: no load, passer-by or other part of the body."""
        shown = self._before(self.recording.stage(index), self.truth.joints_m[index], RADII_M + _CLOTHES_M)
        return np.asarray(shown & self.in_view[index])

    def mask(self, index: int) -> Bools:
        """Return the (rows, columns) pixels of a frame that show the person."""
        return np.asarray(self.recording.stage(index).ids >= 0)

    def _before(self, stage: Stage, joints_m: Floats, within_m: Floats) -> Bools:
        points_m, size = np.nan_to_num(stage.to_camera(joints_m), nan=-1.0), stage.depth_m.shape[::-1]
        pixels = np.rint(stage.intrinsics.project(points_m)).astype(int)
        inside = ((pixels >= 0) & (pixels < size)).all(-1) & (points_m[..., 2] > 0)
        seen_m = stage.depth_m[pixels[..., 1] * inside, pixels[..., 0] * inside]
        return np.asarray(inside & (seen_m > points_m[..., 2] - within_m))


def film(performance: Performance, shot: Shot = Shot(), seed: int = 0) -> SimulatedRecording:  # noqa: B008  It is frozen.
    """Film any movement of any person. The seed chooses the sensor's noise and the room; room 0 is a tidy one."""
    body = performance.person.body
    time_s = np.arange(int((shot.empty_s + performance.movement.duration_s) * shot.fps + 1e-6) + 1) / shot.fps
    rotvecs, pelvis_m, meant = performance.movement.at(np.maximum(time_s - shot.empty_s, 0))
    joints_m = forward_kinematics(rotvecs, body.joints_m, pelvis_m)[1]
    posture, clear = _postures(meant, joints_m)
    there = time_s >= shot.empty_s
    rotvecs[~there] = joints_m[~there] = np.nan
    each_joint = np.broadcast_to(there[:, None], joints_m.shape[:2])
    load_m, acted_s = np.full((len(time_s), 2, 3), np.nan), time_s - shot.empty_s
    if performance.carried is not None:
        for index, (grasp, release) in enumerate(performance.held):
            held = (grasp < acted_s * RATE_HZ) & (acted_s * RATE_HZ < release)
            solids = resampled(performance.carried[:, index], acted_s[held])
            load_m[held] = np.stack([solids[:, CENTRE], 2 * solids[:, HALF]], 1)
    truth = Motion(
        time_s=time_s,
        rotvecs=rotvecs,
        joints_m=joints_m,
        sources=np.where(each_joint, Source.MEASURED, Source.MISSING).astype(np.uint8),
        confidence=each_joint.astype(np.float32),
        unrepaired_rotvecs=rotvecs,
        posture=np.where(there, posture, NOBODY),
        posture_confidence=(clear | ~there).astype(np.float32),
        lost=np.isin(np.arange(len(time_s)), list(shot.lost)),
        sex=body.model.sex,
        betas=body.betas,
        placements=(Placement(0, shot.world_from_camera, floor_seen=True),),
        error_m=np.where(each_joint, 0.0, np.nan),
        load_m=load_m,
    )
    return SimulatedRecording(Film(performance, shot, truth, seed), truth, body)


def _postures(meant: NDArray[np.str_], joints_m: Floats) -> tuple[NDArray[np.str_], Bools]:
    names = np.array([name or posture_of(joints) or UNKNOWN for name, joints in zip(meant, joints_m, strict=True)])
    clear = np.asarray(names != UNKNOWN)
    if not clear.any():
        return names, clear
    nearest = np.rint(np.interp(np.arange(len(names)), np.flatnonzero(clear), np.arange(clear.sum()))).astype(int)
    return names[clear][nearest], clear
