"""One instant, as the scene and the readout show it, whether it comes from a result or from a live session."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...capture.recording import Recording
from ...core.arrays import Bools, Bytes, Floats
from ...core.camera import Intrinsics
from ...ergonomics.assessment import Assessment
from ...posture.silhouette import silhouette
from ...render.figure import Figure, PosedFigure
from ...render.pictures import depth_picture, draw_skeleton
from ...render.room import person_mask, room_points, shown_depth
from ...render.viewpoint import transformed
from ...results.result import Result
from ...results.scenery import risk_colours, world_from_camera_at

_LEVELS = np.linspace(255, 90, 255).astype(np.uint8)
_SILHOUETTE_COLOURS = np.vstack([(20, 24, 31), np.repeat(_LEVELS[:, None], 3, axis=1)]).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class DepthView:
    """What the camera saw, at the size that it is shown."""

    depth_m: Floats
    """(rows, columns) along the camera's +Z; NaN where there is no reading."""
    intrinsics: Intrinsics
    mask: Bools
    """(rows, columns) the person's pixels."""
    silhouette: Bytes
    """(90, 120), as the classifier takes it."""


@dataclass(frozen=True, eq=False)
class ShownFrame:
    """The frame on show. Pose, joints and sources are one frame of ``Motion``'s: (24, 3), (24, 3) and (24,)."""

    time_s: float
    posture: str
    posture_confidence: float
    rotvecs: Floats
    unrepaired_rotvecs: Floats
    joints_m: Floats
    sources: Bytes
    world_from_camera: Floats
    """(4, 4)."""
    view: DepthView | None
    """None if the recording has gone."""
    scores: Assessment | None
    """None while a live session has no recent ones."""
    frame: int
    """Into ``scores``."""

    @staticmethod
    def of(result: Result, frame: int, recording: Recording | None = None) -> "ShownFrame":
        """Return a result's frame. It keeps no masks, so the person's readings are found again round the bones."""
        motion, view = result.motion, None
        world_from_camera = world_from_camera_at(motion, frame)
        poses = (np.array(each[frame]) for each in (motion.rotvecs, motion.unrepaired_rotvecs, motion.joints_m))
        rotvecs, unrepaired_rotvecs, joints_m = poses
        if recording is not None:
            depth_m, intrinsics = shown_depth(recording.frame(frame), recording.intrinsics)
            mask = person_mask(depth_m, intrinsics, world_from_camera, joints_m)
            view = DepthView(depth_m, intrinsics, mask, silhouette(depth_m, mask))
        return ShownFrame(
            float(motion.time_s[frame]), str(motion.posture[frame]), float(motion.posture_confidence[frame]),
            rotvecs, unrepaired_rotvecs, joints_m, np.array(motion.sources[frame]),
            world_from_camera, view, result.assessment, frame,
        )  # fmt: skip

    def posed(self, figure: Figure, *, by_risk: bool, repaired: bool = True) -> PosedFigure | None:
        """Return a figure in this frame's pose, or in the pose before repair; None if nobody is there."""
        rotvecs = self.rotvecs if repaired else self.unrepaired_rotvecs
        if not (np.isfinite(rotvecs).all() and np.isfinite(self.joints_m[0]).all()):
            return None
        colours = risk_colours(self.scores, self.frame) if self.scores and by_risk and repaired else None
        return PosedFigure(figure, rotvecs, self.joints_m[0], self.sources * repaired, colours)

    @cached_property
    def points(self) -> Floats | None:
        """The room, as (points, 6) world XYZ in metres and RGB from 0 to 1."""
        if (view := self.view) is None:
            return None
        return room_points(view.depth_m, view.intrinsics, self.world_from_camera, view.mask, self.joints_m[0])

    @cached_property
    def pictures(self) -> tuple[Bytes, Bytes] | None:
        """(rows, columns, 3) RGB of the depth image with mask and skeleton, and of the silhouette."""
        if (view := self.view) is None:
            return None
        picture = depth_picture(view.depth_m, view.mask)
        joints_m = transformed(np.linalg.inv(self.world_from_camera), self.joints_m)
        draw_skeleton(picture, view.intrinsics, joints_m, self.sources)
        return picture, _SILHOUETTE_COLOURS[view.silhouette]
