"""H.264 video of the scene, drawn with no display."""

from collections.abc import Callable, Generator
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import av
import cv2
import numpy as np

from ...core.arrays import Bytes, Floats
from ...core.joints import Source
from ...core.language import translated
from ...core.spill import releasing
from ...ergonomics.clearance import colliding
from ...render.colours import BACKDROP
from ...render.figure import PosedFigure, figure_of
from ...render.following import FollowCamera, SceneView
from ...render.forces import force_points
from ...render.lettering import text_picture
from ...render.load import load_points
from ...render.opengl import is_software, offscreen_context, read_picture
from ...render.scene import Scene
from ...render.things import posed_things
from ..drawn import drawn_pose
from ..readout import frame_line, readout_at
from ..result import Result
from ..scenery import (
    force_marks,
    props_at,
    recording_of,
    risk_colours,
    room_of,
    see_room,
    seen_load_m,
    world_from_camera_at,
)
from ..wording import (
    clock,
    posture_label,
)
from .timing import Clip

if TYPE_CHECKING:
    from ...avatar.character import Character

_SAMPLES = 4
_BT601 = 6
"""The matrix that OpenCV turns RGB into YUV with. Unless told, players assume another for large pictures."""


def write_video(
    clip: Clip,
    result: Result,
    path: Path,
    *,
    character: "Character | None",
    view: SceneView,
    size: tuple[int, int],
    lang: str,
    progress: Callable[[int, int], None] | None,
) -> None:
    """Write an even clip at ``size`` (columns, rows). The room is in it while the recording can still be read."""
    rate = Fraction(1 / clip.period_s).limit_denominator(1001)
    with (
        closing(_pictures(clip, result, character, view, size)) as pictures,
        av.open(str(path), "w", "mp4", {"movflags": "faststart"}) as container,
    ):
        stream = container.add_stream("libx264", rate, {"crf": "25", "preset": "superfast"})
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.pix_fmt = "yuv420p"
        stream.codec_context.colorspace = _BT601
        stream.codec_context.thread_type = "FRAME"
        for done, picture in enumerate(pictures):
            _write_caption(picture, _caption(result, int(clip.recorded[done]), lang))
            planes = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            if progress:
                progress(done + 1, len(clip.time_s))
        container.mux(stream.encode())


def _pictures(
    clip: Clip, result: Result, character: "Character | None", view: SceneView, size: tuple[int, int]
) -> Generator[Bytes, None, None]:
    figure, eye, motion = figure_of(result.body, character), FollowCamera(view), result.motion
    things = result.fixtures
    with offscreen_context() as context, recording_of(result) as recording:
        scene, samples = Scene(context), min(_SAMPLES, context.max_samples)
        room, plain = room_of(result, recording), context.simple_framebuffer(size)
        smooth = (
            plain if is_software(context.info["GL_RENDERER"]) else context.simple_framebuffer(size, samples=samples)
        )
        for at, frame in releasing(enumerate(clip.recorded.tolist())):
            world_from_camera = world_from_camera_at(motion, frame)
            eye.follow(clip.time_s[at], clip.rotvecs[at], clip.pelvis_m[at], world_from_camera)
            colours = None if character else risk_colours(result.assessment, frame)
            posed_figure = PosedFigure(figure, *_pose(clip, result, at), clip.sources[at], colours)
            points = load_points(seen_load_m(result, frame), motion.joints_m[frame])
            if not character:
                marks = force_marks(result.assessment, frame, motion.joints_m[frame])
                points = np.concatenate([points, force_points(marks)])
            if recording is not None:
                see_room(room, result, recording, frame)
            smooth.clear(*BACKDROP)
            scene.draw(
                smooth,
                (0, 0, *size),
                eye.viewpoint,
                None if clip.sources[at, 0] == Source.MISSING else posed_figure,
                points,
                posed_things(
                    things + props_at(result, frame), colliding(things, result.body, *_pose(clip, result, at))
                ),
                None if recording is None else room.surface(motion.joints_m[frame, 0]),
            )
            if smooth is not plain:
                context.copy_framebuffer(plain, smooth)
            yield read_picture(plain)


def _pose(clip: Clip, result: Result, at: int) -> tuple[Floats, Floats]:
    """Return the (24, 3) rotations and the (3,) pelvis of one of a clip's frames, bent to the assessor's angles."""
    frame = int(clip.recorded[at])
    if not (result.assessment.overridden[frame] and result.assessment.scored[frame]):
        return clip.rotvecs[at], clip.pelvis_m[at]
    rotvecs, joints_m = drawn_pose(result, frame)
    return rotvecs, joints_m[0]


def _caption(result: Result, frame: int, lang: str) -> list[str]:
    scores = result.assessment
    posture = translated(posture_label(str(result.motion.posture[frame])), lang)
    lines = [result.name, f"{clock(scores.time_s[frame])}  {posture}"]
    if said := readout_at(scores, frame):
        lines += [said.title, said.line, frame_line(scores, frame)]
    return [translated(line, lang) for line in lines]


def _write_caption(picture: Bytes, lines: list[str]) -> None:
    margin = len(picture) // 40
    caption = text_picture("\n".join(lines), max(10, len(picture) // 36))[:, : picture.shape[1] - 2 * margin]
    picture[margin : margin + len(caption), margin : margin + caption.shape[1]] = caption
