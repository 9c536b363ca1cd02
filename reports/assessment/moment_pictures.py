"""The pictures of one frame, as JPEG files. None of them needs OpenGL."""

import cv2
import numpy as np

from ...body.kinematics import heading
from ...capture.recording import Recording
from ...core.arrays import Bytes, Floats
from ...core.camera import Intrinsics
from ...core.language import _
from ...core.solids import gaps_m, solids_of
from ...core.spill import release_pages
from ...ergonomics.angles import HANDS
from ...render.pictures import body_picture, depth_picture, draw_skeleton
from ...render.viewpoint import transformed
from ...render.workplace import open_side, side_view, workplace_picture
from ...results.drawn import drawn_pose
from ...results.result import Result
from ...results.scenery import force_marks, props_at, risk_colours, world_from_camera_at

BODY_PICTURE = _("The tracked body, coloured by risk")
BODY_SIZE = (330, 360)
LARGE_BODY_SIZE = (480, 560)
DEPTH_SIZE = (480, 360)
"""Columns and rows."""
_NEAR_M = 0.6
_AROUND_M = 1.15
"""How far above and below the person's middle the depth picture reaches."""


def matching_frames(before: Result, after: Result) -> tuple[int | None, int | None]:
    """Return a frame of each that shows the same work: of a what-if the same moment, and else the like of the worst."""
    first, second = (next(iter(each.findings.moments), None) for each in (before, after))
    if first is None or second is None:
        return first, second
    recorded, change = (after, before.what_if) if before.what_if and not after.what_if else (before, after.what_if)
    work, other = recorded.assessment, after.assessment
    if change and np.array_equal(before.motion.time_s, after.motion.time_s):
        if (lifts := change.lifts(work)) and change.raise_m is None and change.sex is None:
            lift = max(lifts, key=lambda each: (each.risk or 0, each.as_if.index or 0))
            frames = np.array([lift.worse_end.frame, lift.origin.frame, lift.destination.frame])
        else:
            frames = np.flatnonzero(change.frames(work) & work.scored)
            frames = frames[np.argsort(-work.reba.final.max(0)[frames].astype(int), kind="stable")]
        moved_m = np.abs(after.motion.joints_m[frames][:, HANDS] - before.motion.joints_m[frames][:, HANDS]).max((1, 2))
        frame = int(frames[np.argmax(moved_m >= moved_m.max() / 2)])
        return frame, frame
    work, alike = before.assessment, other.scored
    for same in (
        other.conditions.named(work.conditions.at(first).name),
        other.lifting == work.lifting[first],
        (other.posture == work.posture[first]) | work.lifting[first],
    ):
        alike = alike & same if (alike & same).any() else alike
    return first, second if alike[second] else int(np.argmax(alike * (other.reba.final.max(0) + 1.0)))


def body_jpeg(result: Result, frame: int, size: tuple[int, int] = BODY_SIZE) -> bytes:
    """Draw the posed body, coloured by risk. Simulated loads are drawn too, with what is near them."""
    motion, colours = result.motion, risk_colours(result.assessment, frame)
    rotvecs, joints_m = drawn_pose(result, frame)
    pose = rotvecs, joints_m[0]
    release_pages()  # Drawing takes more memory than any other part of a document.
    sources, marks = np.array(motion.sources[frame]), force_marks(result.assessment, frame, joints_m)
    if result.props:
        hands_m, yaw = joints_m[HANDS].mean(0), heading(rotvecs)
        things = (*result.fixtures, *props_at(result, frame))
        things = tuple(each for each in things if gaps_m(solids_of([each]), hands_m[None], 0.0, _NEAR_M) < _NEAR_M)
        around_m = hands_m + _NEAR_M / 2 * np.array([np.sin(yaw), 0, np.cos(yaw)])
        view = side_view(np.vstack([joints_m, around_m]), yaw, open_side(things, hands_m, yaw), size)
        return jpeg_of(workplace_picture(result.body, *pose, colours, things, view, size, marks=marks))
    return jpeg_of(body_picture(result.body, *pose, colours, "oblique", size, sources=sources, marks=marks))


def depth_jpeg(result: Result, recording: Recording | None, frame: int) -> bytes | None:
    """Draw the depth round the person, upright however the camera was mounted, with the skeleton on it."""
    if recording is None or result.simulated:
        return None
    camera_from_world = np.linalg.inv(world_from_camera_at(result.motion, frame))
    joints_m = transformed(camera_from_world, np.array(result.motion.joints_m[frame], np.float64))
    depth_m, lens = recording.frame(frame).depth_m, recording.intrinsics
    up = camera_from_world[:2, 1]
    for _turn in range(round(float(np.arctan2(up[0], -up[1])) / (np.pi / 2)) % 4):
        depth_m, joints_m = np.rot90(depth_m), joints_m[:, [1, 0, 2]] * (1, -1, 1)
        lens = Intrinsics(lens.fy, lens.fx, lens.cy, lens.columns - 1 - lens.cx, lens.rows, lens.columns)
    middle_m = (joints_m.min(0) + joints_m.max(0)) / 2
    middle_m[2] = max(middle_m[2], 0.5)
    depth_m, lens = _closer(depth_m, lens, middle_m)
    picture = depth_picture(_spread(depth_m, float(middle_m[2])))
    draw_skeleton(picture, lens, joints_m, np.array(result.motion.sources[frame]))
    return jpeg_of(picture)


def _closer(depth_m: Floats, lens: Intrinsics, middle_m: Floats) -> tuple[Floats, Intrinsics]:
    """Return the part of an image round a point at ``DEPTH_SIZE``, and the intrinsics that it has."""
    size, whole = np.array(DEPTH_SIZE), np.array([lens.columns, lens.rows])
    zoom = max(size[1] * middle_m[2] / (2 * _AROUND_M * lens.fy), (size / whole).min())
    spare = whole - size / zoom
    corner = np.where(spare > 0, np.clip(lens.project(middle_m) - size / zoom / 2, 0, np.abs(spare)), spare / 2)
    matrix = np.column_stack([zoom * np.eye(2), -zoom * corner])
    part = cv2.warpAffine(
        np.ascontiguousarray(depth_m), matrix, DEPTH_SIZE, flags=cv2.INTER_NEAREST, borderValue=np.nan
    )
    cx, cy = zoom * ((lens.cx, lens.cy) - corner)
    return np.asarray(part, np.float32), Intrinsics(zoom * lens.fx, zoom * lens.fy, cx, cy, *DEPTH_SIZE)


def _spread(depth_m: Floats, person_m: float) -> Floats:
    """Give most of the picture's shades to the metre round the person, so that their shape shows in print."""
    return np.asarray(2.9 + 2.6 * np.tanh((depth_m - person_m) / 0.9), np.float32)


def jpeg_of(picture: Bytes) -> bytes:
    """Return an RGB picture as a JPEG file."""
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()
