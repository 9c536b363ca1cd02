"""What the window and the video take from a result to stage one of its frames."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ..body.kinematics import to_rotmats
from ..capture.files.open import open_recording
from ..capture.recording import Recording
from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.joints import Joint
from ..core.motion import Motion
from ..core.things import Prop, Thing, Things
from ..ergonomics.angles import HANDS
from ..ergonomics.assessment import Assessment
from ..ergonomics.forces.linkage import LIMB_JOINTS
from ..ergonomics.forces.strength import STRAINED
from ..render.colours import RISK
from ..render.forces import ForceMarks
from ..render.room import MeasuredRoom, person_mask, shown_depth
from .result import Result

_GLIMPSES, _FIRST_FRAMES = 4, 450
_MARKED = dict(zip(STRAINED, (Joint.SPINE1, *LIMB_JOINTS, *HANDS), strict=True))


@contextmanager
def recording_of(result: Result) -> Iterator[Recording | None]:
    """Yield the result's depth images; None if the file has gone, or is no longer the one that was analysed."""
    try:
        recording = open_recording(result.recording, result.hints) if result.recording else None
    except (InputError, OSError):
        recording = None
    if recording is None:
        yield None
        return
    with recording:
        yield recording if len(recording) == len(result.motion.time_s) else None


def world_from_camera_at(motion: Motion, frame: int) -> Floats:
    """Return the (4, 4) place of the camera at a frame."""
    placed = next(each for each in reversed(motion.placements) if each.first_frame <= frame).world_from_camera
    if motion.camera_sway is None:
        return placed
    (rotvec, place_m), swayed = np.array(motion.camera_sway[frame], np.float64), np.eye(4)
    swayed[:3, :3], swayed[:3, 3] = to_rotmats(rotvec), place_m
    return placed @ swayed


def see_room(room: MeasuredRoom, result: Result, recording: Recording, frame: int) -> None:
    """Show a room one frame of a result's recording, less the result's person."""
    seen = (*shown_depth(recording.frame(frame), recording.intrinsics), world_from_camera_at(result.motion, frame))
    room.see(*seen, person_mask(*seen, result.motion.joints_m[frame]))


def room_of(result: Result, recording: Recording | None) -> MeasuredRoom:
    """Return the room from a few of the first frames, so that the person leaves no hole in it."""
    room = MeasuredRoom()
    if recording is not None:
        for frame in np.linspace(0, min(len(recording) - 1, _FIRST_FRAMES), _GLIMPSES, dtype=int).tolist():
            see_room(room, result, recording, frame)
    return room


def props_at(result: Result, frame: int) -> Things:
    """Return a simulation's loads and passing stands, where they are at a frame."""
    return tuple(_placed(each, result.motion, frame) for each in result.props if each.start <= frame < each.stop)


def _placed(prop: Prop, motion: Motion, frame: int) -> Thing:
    if not prop.turns_deg or motion.load_m is None:
        return prop.thing
    x, y, z = np.nan_to_num(motion.load_m[frame, 0]).tolist()
    return replace(
        prop.thing, place_m=(x, y - prop.thing.sides_m[1] / 2, z), turn_deg=prop.turns_deg[frame - prop.start]
    )


def seen_load_m(result: Result, frame: int) -> Floats | None:
    """Return the (2, 3) load that is to be drawn as an outline: one that no prop stands for."""
    if result.motion.load_m is None or any(each.turns_deg and each.start <= frame < each.stop for each in result.props):
        return None
    return np.array(result.motion.load_m[frame])


def risk_colours(assessment: Assessment, frame: int) -> Floats | None:
    """Return the (24, 3) colours of a body's parts; None in a frame that is not scored."""
    return RISK[assessment.joint_risks(frame)] if assessment.scored[frame] else None


def force_marks(assessment: Assessment, frame: int, joints_m: Floats) -> ForceMarks | None:
    """Return the marks for a body whose (24, 3) joints are drawn so; None if the hands bear nothing."""
    forces_n, action = np.nan_to_num(assessment.forces.hand_forces_n[..., frame]), assessment.action_at(frame)
    if action is None or not (bearing := forces_n.any(1)).any():
        return None
    limiting = None if action is assessment.under_way else assessment.limiting_joint(action)
    joint_m = None if limiting is None else np.array(joints_m[_MARKED[limiting]])
    return ForceMarks(np.array(joints_m[HANDS][bearing]), forces_n[bearing], joint_m)
