"""The demo's simulated work cycle: its name, its task, and the pictures of its result."""

from pathlib import Path

import numpy as np
from PIL import Image

from ..core.language import _, translated
from ..core.postures import POSTURES
from ..ergonomics.task.rows import Task, TaskRow
from ..ergonomics.timing import stretches
from ..render.lettering import text_picture
from ..render.pictures import body_picture, overlay_picture
from ..results.result import Result
from ..results.scenery import recording_of, risk_colours, world_from_camera_at
from ..results.wording import clock, posture_label

NAME = "simulated-work-cycle"


def demo_task(lang: str) -> Task:
    """Return the demo's task. The box is moved in the first seconds, and the rest is done with empty hands."""
    return Task((TaskRow(name=translated(_("Store room"), lang), load_kg=0, grip="good"), TaskRow(0, 11, load_kg=12)))


def write_pictures(result: Result, folder: Path, lang: str) -> None:
    """Write a picture of each posture at the middle of its longest spell: depth and body. This needs no OpenGL."""
    motion = result.motion
    folder.mkdir(exist_ok=True)
    with recording_of(result) as recording:
        assert recording is not None
        lens = recording.intrinsics
        for posture in POSTURES:
            spells = stretches((motion.posture == posture) & result.assessment.scored)
            if not len(spells):
                continue
            frame = int(spells[np.diff(spells).argmax()].mean())
            pose, sources = (result.body, motion.rotvecs[frame], motion.joints_m[frame, 0]), motion.sources[frame]
            depth = overlay_picture(
                recording.frame(frame).depth_m, lens, world_from_camera_at(motion, frame), *pose, sources
            )
            body = body_picture(
                *pose, risk_colours(result.assessment, frame), size=(lens.rows, lens.rows), sources=sources
            )
            picture = Image.fromarray(np.hstack([depth, body]))
            caption = f"{result.name}  {clock(motion.time_s[frame])}  {translated(posture_label(posture), lang)}"
            picture.paste(Image.fromarray(text_picture(caption, 14)), (8, 8))
            picture.save(folder / f"{posture}.png")
