"""One frame in, one estimate of the person out. Live, replay and training all come through here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..body.model import SEXES
from ..capture.background import Scene, working_depth_m, working_step
from ..capture.floor import UPRIGHT, Floor
from ..capture.room import Room
from ..capture.silhouette import silhouette
from ..core.arrays import Bools, Bytes, Floats
from ..core.camera import DepthFrame, Intrinsics
from ..core.errors import InputError
from ..core.joints import JOINT_COUNT, Source
from ..core.postures import POSTURES
from ..posture.descriptor import describe
from ..posture.fit import Fit, Fitter
from ..posture.follower import Follower
from ..posture.footing import Footing
from ..posture.model import load_model
from ..posture.mounting import Mounting
from ..posture.network import JointNetwork, Sighting
from ..posture.repair import Repairer
from ..posture.shape import Build
from ..posture.steady import Steadier
from .settings import TrackSettings, body_model

Survey = Callable[[DepthFrame], Floats]
"""Gives the room, at the working resolution, as it is from a frame on."""

_STAND = POSTURES.index("stand")


@dataclass(frozen=True, eq=False)
class Outline:
    """The person's pixels, worked out only when asked for."""

    scene: Scene
    floor: Floor
    sighting: Sighting

    @cached_property
    def mask(self) -> Bools:
        return self.sighting.mask(self.scene, self.floor)

    @cached_property
    def silhouette(self) -> Bytes:
        return silhouette(self.scene.depth_m, self.mask)


@dataclass(frozen=True, eq=False)
class Estimate:
    outline: Outline
    fit: Fit
    keypoints_m: Floats
    """(26, 3) repaired, in the camera frame."""
    descriptor: Floats
    chances: Floats
    """Of each of ``Perception.postures``, from this frame alone."""
    steady_chances: Floats

    @property
    def sources(self) -> Bytes:
        return np.where(self.fit.trusted, np.uint8(Source.MEASURED), np.uint8(Source.TEMPLATE))


class Perception:
    def __init__(
        self,
        intrinsics: Intrinsics,
        settings: TrackSettings,
        background_m: Floats | None = None,
        gravity: Floats | None = None,
        survey: Survey | None = None,
    ) -> None:
        self._intrinsics, self._gravity, self._survey = intrinsics, gravity, survey
        self._step = working_step(intrinsics)
        self._given_m = None if background_m is None else background_m[:: self._step, :: self._step]
        self._model = load_model(settings.model)
        self.postures = tuple(self._model.answers.tolist())
        self.build = Build({sex: body_model(settings, sex) for sex in SEXES})
        self._network = JointNetwork()
        self._follower, self._fitter = Follower(self._network), Fitter(self.build.body)
        self._repairer, self._steadier = Repairer(self._model.templates), Steadier(len(self.postures))
        self._room: Room | None = None
        self._mounting = Mounting(self._network)
        self._footing = Footing(Floor(UPRIGHT, 1.0, seen=False), gravity_known=False)
        self.floor = self._footing.floor
        self.stretch = 0
        """How often the camera has been moved."""
        self.lost = False
        """Whether the last frame had no readings."""
        if settings.person is not None:
            self.choose_person(*settings.person, None)

    def choose_person(self, column: int, row: int, time_s: float | None) -> None:
        columns, rows = self._intrinsics.columns, self._intrinsics.rows
        if not (0 <= column < columns and 0 <= row < rows):
            raise InputError(f"The pixel ({column}, {row}) is outside the depth image, which is {columns}x{rows}.")
        self._follower.choose(np.array([column, row]) // self._step, time_s)

    def relearn_background(self) -> None:
        self._room = self._given_m = None

    def step(self, frame: DepthFrame) -> Estimate | None:
        time_s, depth_m = frame.time_s, working_depth_m(frame, self._step)
        self.lost = not (frame.depth[:: 4 * self._step, :: 4 * self._step].any() or frame.depth.any())
        if self.lost:
            return None
        room = self._room if self._room and not self._room.camera_moved else self._enter(frame, depth_m)
        scene = room.scene(depth_m, time_s, self._follower.whereabouts_m(time_s))
        self.floor = room.floors[0] if room.floors[0].seen else self._footing.floor
        sighting = self._follower.find(scene, self.floor, time_s)
        if len(room.floors) > 1 and (floor := self._mounting.decide(scene, room.floors, sighting, time_s)):
            turned = floor is not room.floors[0]
            room.settle(floor)
            if turned:
                self.floor = floor
                self._fitter.forget()
                self._follower.new_room(time_s)
                sighting = self._follower.find(scene, floor, time_s + 1e-3)
        return None if sighting is None else self._estimate(scene, sighting, time_s)

    def _enter(self, frame: DepthFrame, depth_m: Floats) -> Room:
        """Start on the room: at first, after a bump, or when asked to."""
        bumped, before = self._room is not None, self.floor
        if self._given_m is not None and not bumped:
            background_m = self._given_m
        else:
            background_m = self._survey(frame) if self._survey else np.nan_to_num(depth_m, nan=np.inf)
        # Gravity was measured where the camera first stood.
        self._gravity = None if bumped else self._gravity
        self._room = room = Room(background_m, self._intrinsics.every(self._step), self._gravity, frame.time_s)
        if before.seen:
            room.keep_mounting(before)
        floor = room.floors[0]
        shifted = before.seen and (
            floor.up @ before.up < 0.9995 or abs(floor.camera_height_m - before.camera_height_m) > 0.04
        )
        self.stretch += bool(bumped or shifted)
        self._footing = Footing(Floor(floor.up, 1.0, seen=False), gravity_known=self._gravity is not None)
        self._mounting = Mounting(self._network)
        self._follower.new_room(frame.time_s)
        return room

    def _estimate(self, scene: Scene, sighting: Sighting, time_s: float) -> Estimate:
        if self._follower.new_person:
            self._fitter.forget()
        self.build.learn(sighting)
        self._network.stature_m = self.build.body.stature_m
        fit = self._fitter.step(self.build.body, scene, self.floor, sighting, time_s)
        if not self.floor.seen:
            self._footing.learn(fit.keypoints_m, fit.error_m, sighting.chances[_STAND])
            self.floor = self._footing.floor
        outline = Outline(scene, self.floor, sighting)
        descriptor = describe(sighting.chances, self.floor.to_world(fit.keypoints_m[:JOINT_COUNT]))
        chances = self._model.chances(descriptor if self._model.features == "learned" else outline.silhouette.ravel())
        steady = self._steadier.step(chances, time_s)
        keypoints_m = self._repairer.repaired_m(fit, self.postures[int(steady.argmax())], self.floor, time_s)
        return Estimate(outline, fit, keypoints_m, descriptor, chances, steady)
