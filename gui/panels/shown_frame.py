"""One instant, as the scene and the readout show it, whether it comes from a result or from a live session."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.model import ShapedBody
from ...capture.recording import Recording
from ...core.arrays import Bools, Bytes, Floats
from ...core.camera import Intrinsics
from ...core.things import Things
from ...ergonomics.assessment import Assessment
from ...posture.silhouette import silhouette
from ...render.figure import Figure, PosedFigure
from ...render.forces import force_points
from ...render.load import load_points
from ...render.pictures import depth_picture, draw_points, draw_skeleton
from ...render.room import MeasuredRoom, person_mask, shown_depth
from ...render.viewpoint import transformed
from ...results.drawn import Pose, drawn_pose
from ...results.result import Result
from ...results.scenery import force_marks, props_at, risk_colours, seen_load_m, world_from_camera_at

_CLICK_M = 0.35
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
class Bystander:
    """Someone in the frame besides the person on show."""

    number: int | None
    """Of their result; None while a live session goes on."""
    body: ShapedBody
    rotvecs: Floats
    joints_m: Floats
    sources: Bytes
    load_m: Floats | None

    @staticmethod
    def of(result: Result, frame: int, number: int) -> "Bystander | None":
        """Return a result's person, if they are in a frame."""
        motion = result.motion
        pose = (np.array(each[frame]) for each in (motion.rotvecs, motion.joints_m, motion.sources))
        bystander = Bystander(number, result.body, next(pose), next(pose), next(pose), seen_load_m(result, frame))
        return bystander if np.isfinite(bystander.joints_m).all() else None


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
    load_m: Floats | None = None
    others: tuple[Bystander, ...] = ()
    drawn: Pose | None = None
    """The body's pose where the assessor overrides an angle. The skeleton over the depth image stays as tracked."""
    from_motion_file: bool = False
    """Whether it was fitted to another system's points."""
    body: ShapedBody | None = None
    props: Things = ()
    """A simulation's or a rehearsal's loads, where they are now."""
    moved: Things = ()
    """The things of the scene that are among those."""
    planned: bool = False

    @staticmethod
    def of(
        result: Result, frame: int, recording: Recording | None = None, others: tuple[Bystander, ...] = ()
    ) -> "ShownFrame":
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
            world_from_camera, view, result.assessment, frame, seen_load_m(result, frame), others,
            drawn_pose(result, frame), result.from_motion_file, result.body, props_at(result, frame),
            tuple({*(result.scene or ())} - {*result.fixtures}), bool(result.plan),
        )  # fmt: skip

    def posed(self, figure: Figure, *, by_risk: bool, repaired: bool = True) -> PosedFigure | None:
        """Return a figure in this frame's pose, or in the pose before repair; None if nobody is there."""
        rotvecs, joints_m = self.drawn or (self.rotvecs, self.joints_m)
        if not repaired:
            rotvecs, joints_m = self.unrepaired_rotvecs, self.joints_m
        if not (np.isfinite(rotvecs).all() and np.isfinite(joints_m[0]).all()):
            return None
        colours = risk_colours(self.scores, self.frame) if self.scores and by_risk and repaired else None
        return PosedFigure(figure, rotvecs, joints_m[0], self.sources * repaired, colours)

    def clicked(self, across: float, down: float) -> Bystander | None:
        """Return whoever else is at a place of the depth image, given as shares of its width and height."""
        if (view := self.view) is None:
            return None
        lens = view.intrinsics

        def miss_m(joints_m: Floats) -> float:
            x, y, z = self._in_camera(joints_m).T
            ray = (across * lens.columns - lens.cx) / lens.fx, (down * lens.rows - lens.cy) / lens.fy
            return float(np.nan_to_num(np.hypot(x - ray[0] * z, y - ray[1] * z).min(), nan=np.inf))

        nearest = min(self.others, key=lambda other: miss_m(other.joints_m), default=None)
        return nearest if nearest and miss_m(nearest.joints_m) < min(miss_m(self.joints_m), _CLICK_M) else None

    @cached_property
    def loads(self) -> Floats:
        """What anyone holds, as (points, 6) world XYZ in metres and RGB from 0 to 1."""
        held = (load_points(other.load_m, other.joints_m) for other in self.others)
        return np.concatenate([load_points(self.load_m, self.joints_m), *held])

    @cached_property
    def marked(self) -> Floats:
        """The same, and the forces."""
        joints_m = self.drawn[1] if self.drawn else self.joints_m
        marks = force_marks(self.scores, self.frame, joints_m) if self.scores and np.isfinite(joints_m).all() else None
        return np.concatenate([self.loads, force_points(marks)])

    def show_to(self, room: MeasuredRoom) -> None:
        """Give a room this frame's readings that are of nobody."""
        if view := self.view:
            seen = view.depth_m, view.intrinsics, self.world_from_camera
            people = np.any([view.mask, *(person_mask(*seen, other.joints_m) for other in self.others)], axis=0)
            room.see(*seen, np.asarray(people))

    @cached_property
    def pictures(self) -> tuple[Bytes, Bytes] | None:
        """(rows, columns, 3) RGB of the depth image with mask, skeletons and loads, and of the silhouette."""
        if (view := self.view) is None:
            return None
        picture = depth_picture(view.depth_m, view.mask)
        for other in self.others:
            draw_skeleton(picture, view.intrinsics, self._in_camera(other.joints_m), other.sources)
        draw_skeleton(picture, view.intrinsics, self._in_camera(self.joints_m), self.sources)
        draw_points(picture, view.intrinsics, self._in_camera(self.loads[:, :3]), self.loads[:, 3:])
        return picture, _SILHOUETTE_COLOURS[view.silhouette]

    def _in_camera(self, world_m: Floats) -> Floats:
        return transformed(np.linalg.inv(self.world_from_camera), world_m)
