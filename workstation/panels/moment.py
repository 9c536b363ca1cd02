"""One instant, as the scene and the readout show it, whether it comes from a result or from a live session."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...capture.recording import Recording
from ...core.arrays import Bools, Bytes, Floats
from ...core.camera import Intrinsics
from ...ergonomics.assessment import Assessment
from ...posture.silhouette import silhouette
from ...render.figure import Actor, Figure
from ...render.pictures import depth_picture, draw_skeleton
from ...render.room import person_mask, room_points, shown_depth
from ...render.viewpoint import transformed
from ...results.result import Result
from ...results.scenery import risk_colours, world_from_camera_at

_LEVELS = np.linspace(255, 90, 255).astype(np.uint8)
_SILHOUETTE_COLOURS = np.vstack([(20, 24, 31), np.repeat(_LEVELS[:, None], 3, axis=1)]).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Sight:
    """What the camera saw, at the size that it is shown."""

    depth_m: Floats
    intrinsics: Intrinsics
    mask: Bools
    silhouette: Bytes


@dataclass(frozen=True, eq=False)
class Moment:
    """Arrays are one frame of ``Motion``'s."""

    time_s: float
    posture: str
    posture_confidence: float
    rotvecs: Floats
    unrepaired_rotvecs: Floats
    joints_m: Floats
    sources: Bytes
    world_from_camera: Floats
    sight: Sight | None
    """None if the recording has gone."""
    scores: Assessment | None
    frame: int
    """Into ``scores``."""

    @staticmethod
    def of(result: Result, frame: int, recording: Recording | None = None) -> "Moment":
        """A result keeps no masks, so the person's readings are found again round the tracked bones."""
        motion, sight = result.motion, None
        world_from_camera = world_from_camera_at(motion, frame)
        poses = (np.array(each[frame]) for each in (motion.rotvecs, motion.unrepaired_rotvecs, motion.joints_m))
        rotvecs, unrepaired_rotvecs, joints_m = poses
        if recording is not None:
            depth_m, intrinsics = shown_depth(recording.frame(frame), recording.intrinsics)
            mask = person_mask(depth_m, intrinsics, world_from_camera, joints_m)
            sight = Sight(depth_m, intrinsics, mask, silhouette(depth_m, mask))
        return Moment(
            float(motion.time_s[frame]), str(motion.posture[frame]), float(motion.posture_confidence[frame]),
            rotvecs, unrepaired_rotvecs, joints_m, np.array(motion.sources[frame]),
            world_from_camera, sight, result.assessment, frame,
        )  # fmt: skip

    def actor(self, figure: Figure, *, by_risk: bool, repaired: bool = True) -> Actor | None:
        rotvecs = self.rotvecs if repaired else self.unrepaired_rotvecs
        if not (np.isfinite(rotvecs).all() and np.isfinite(self.joints_m[0]).all()):
            return None
        colours = risk_colours(self.scores, self.frame) if self.scores and by_risk and repaired else None
        return Actor(figure, rotvecs, self.joints_m[0], self.sources * repaired, colours)

    @cached_property
    def points(self) -> Floats | None:
        if (sight := self.sight) is None:
            return None
        return room_points(sight.depth_m, sight.intrinsics, self.world_from_camera, sight.mask, self.joints_m[0])

    @cached_property
    def pictures(self) -> tuple[Bytes, Bytes] | None:
        """The depth image with mask and skeleton, and the silhouette."""
        if (sight := self.sight) is None:
            return None
        picture = depth_picture(sight.depth_m, sight.mask)
        joints_m = transformed(np.linalg.inv(self.world_from_camera), self.joints_m)
        draw_skeleton(picture, sight.intrinsics, joints_m, self.sources)
        return picture, _SILHOUETTE_COLOURS[sight.silhouette]
