"""One frame in, one estimate of the person out. Live, replay and training all come through here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body.model import SEXES
from ..capture.background import EmptyRoom, Scene, working_depth_m, working_step
from ..capture.floor import UPRIGHT, Floor
from ..capture.room import Room
from ..capture.silhouette import silhouette
from ..core.arrays import Bools, Bytes, Floats
from ..core.camera import DepthFrame, Intrinsics
from ..core.errors import InputError
from ..core.faults import CameraFault
from ..core.joints import JOINT_COUNT, Source
from ..posture.descriptor import describe
from ..posture.evidence import Evidence
from ..posture.fit import Fit, Fitter
from ..posture.follower import Follower
from ..posture.footing import Footing
from ..posture.model import load_model
from ..posture.mounting import Mounting
from ..posture.network import JointNetwork, Sighting
from ..posture.repair import Repairer
from ..posture.scale import ScaleCheck
from ..posture.shape import Build
from ..posture.steady import Steadier
from .settings import TrackSettings, body_model

Survey = Callable[[DepthFrame], EmptyRoom]
"""Gives the room, at the working resolution, as it is from a frame on."""

_VIEW_STATURES_M = (1.5, 1.95)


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
    evidence: Evidence
    """Of this frame's track. It goes on changing, so a later look at it has hindsight."""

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
        first_room: Room | None = None,
    ) -> None:
        """``first_room`` is that of an earlier pass over the same frames, whose floor is taken over."""
        self._intrinsics, self._gravity, self._survey, self._earlier = intrinsics, gravity, survey, first_room
        self._step = working_step(intrinsics)
        self._given_m = None if background_m is None else background_m[:: self._step, :: self._step]
        self._model = load_model(settings.model)
        self.postures = tuple(self._model.answers.tolist())
        self._bodies = {sex: body_model(settings, sex) for sex in SEXES}
        self._network = JointNetwork()
        self._follower, self._scale = Follower(self._network), ScaleCheck(self._network, intrinsics, self._given_m)
        self._evidence, self._anyone_scored = self._follower.evidence, False
        self.build = Build(self._bodies)
        self.room: Room | None = None
        self.floor = Floor(UPRIGHT, 1.0, seen=False, up_known=False)
        self.stretch = 0
        """How often the camera has been moved."""
        self.lost = False
        """Whether the last frame had no readings."""
        self.floor_overruled = False
        """Whether the last frame showed that those before it were given a wrong floor."""
        self._gravity_wrong = False
        if settings.person is not None:
            self.choose_person(*settings.person, None)

    @property
    def faults(self) -> tuple[CameraFault, ...]:
        """What seems wrong, so far, in the description of the camera."""
        return tuple(filter(None, (self._scale.fault, CameraFault("gravity") if self._gravity_wrong else None)))

    def choose_person(self, column: int, row: int, time_s: float | None) -> None:
        columns, rows = self._intrinsics.columns, self._intrinsics.rows
        if not (0 <= column < columns and 0 <= row < rows):
            raise InputError(f"The pixel ({column}, {row}) is outside the depth image, which is {columns}x{rows}.")
        self._follower.choose(np.array([column, row]) // self._step, time_s)

    def relearn_background(self) -> None:
        self.room = self._given_m = None

    def step(self, frame: DepthFrame) -> Estimate | None:
        """Return the figure that is followed in this frame, who may yet turn out to be furniture."""
        time_s, depth_m, self.floor_overruled = frame.time_s, working_depth_m(frame, self._step), False
        self.lost = not (frame.depth[:: 4 * self._step, :: 4 * self._step].any() or frame.depth.any())
        if self.lost:
            return None
        room = self.room if self.room and not self.room.camera_moved else self._enter(frame, depth_m)
        scene = room.scene(depth_m, time_s, self._follower.whereabouts_m(time_s))
        found = self._fitted(scene, room.floor, time_s)
        person = found[0] if found and self._evidence.confirmed else None
        if len(room.floors) > 1 and (floor := self._mounting.decide(scene, room.floors, person, time_s)):
            self._mount(room, floor, time_s)
        elif found:
            self.floor_overruled = self._footing.step(scene, *found, time_s, confirmed=person is not None)
        self.floor = self._footing.floor
        self._scale.step(frame, scene, room.floor, None if self.floor_overruled else person)
        if self.floor_overruled:
            self.build = self.build if self.stretch else Build(self._bodies)  # It was measured over the wrong floor.
            self._fitter = Fitter(self.build.body)
            return None
        return found and self._estimate(scene, *found, time_s)

    def _enter(self, frame: DepthFrame, depth_m: Floats) -> Room:
        """Start on the room: at first, after a bump, or when asked to."""
        bumped, before = self.room is not None, self.floor
        if self._given_m is not None and not bumped:
            empty = EmptyRoom(self._given_m)
        else:
            empty = self._survey(frame) if self._survey else EmptyRoom(depth_m)
        # Gravity was measured where the camera first stood.
        self._gravity = None if bumped else self._gravity
        self.room = room = Room(empty, self._intrinsics.every(self._step), self._gravity, frame.time_s)
        self._footing, self._mounting = Footing(room, self._network), Mounting(self._network, frame.time_s)
        if earlier := self._earlier:
            self._mount(room, earlier.floor, frame.time_s)
            room.stand_on(replace(earlier.floor, guides=False), earlier.feet_m)
            self._earlier, self.floor_overruled = None, False
        elif self._anyone_scored:  # A bump seldom turns a camera over.
            room.keep_mounting(before.up)
        floor = room.floor
        shifted = before.seen and (
            floor.up @ before.up < 0.9995 or abs(floor.camera_height_m - before.camera_height_m) > 0.04
        )
        self.stretch += bool(bumped or shifted)
        self._follower.new_room(frame.time_s)
        return room

    def _mount(self, room: Room, floor: Floor, time_s: float) -> None:
        believed = room.floor
        room.keep_mounting(floor.up)
        if room.floor is not believed:
            self._gravity_wrong |= self._gravity is not None
            self._footing, self.floor_overruled = Footing(room, self._network), True
            self._follower.new_room(time_s)

    def _fitted(self, scene: Scene, floor: Floor, time_s: float) -> tuple[Sighting, Fit] | None:
        sighting = self._follower.find(scene, floor, time_s)
        if sighting is None:
            return None
        if self._follower.evidence is not self._evidence:
            self._evidence = self._follower.evidence
            # The frames of one recording share one body, which is nobody's until somebody has been scored.
            self.build = self.build if self._anyone_scored else Build(self._bodies)
            self._fitter = Fitter(self.build.body)
            self._repairer, self._steadier = Repairer(self._model.templates), Steadier(len(self.postures))
        if self._evidence.confirmed or not self._anyone_scored:
            self.build.learn(sighting)
        self._follower.stature_m = min(max(self.build.body.stature_m, _VIEW_STATURES_M[0]), _VIEW_STATURES_M[1])
        fit = self._fitter.step(self.build.body, scene, floor, sighting, time_s)
        borne_out = self._follower.weigh(sighting, fit.comparison, time_s)
        self._anyone_scored |= self._evidence.confirmed
        return (sighting, fit) if borne_out else None

    def _estimate(self, scene: Scene, sighting: Sighting, fit: Fit, time_s: float) -> Estimate:
        outline = Outline(scene, self.floor, sighting)
        descriptor = describe(sighting.chances, self.floor.to_world(fit.keypoints_m[:JOINT_COUNT]))
        chances = self._model.chances(descriptor if self._model.features == "learned" else outline.silhouette.ravel())
        steady = self._steadier.step(chances, time_s)
        keypoints_m = self._repairer.repaired_m(fit, self.postures[int(steady.argmax())], self.floor, time_s)
        return Estimate(outline, fit, keypoints_m, descriptor, chances, steady, self._evidence)
