"""From a motion file to a motion of our body, as tracking would have given it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...body.contact import UP
from ...body.kinematics import forward_kinematics, heading
from ...body.model import ShapedBody
from ...capture.hints import CameraHints
from ...core.arrays import Bools, Bytes, Floats
from ...core.errors import InputError
from ...core.joints import JOINT_COUNT, JOINT_NAMES, Source
from ...core.joints import Joint as J
from ...core.language import _
from ...core.motion import PER_FRAME, Motion, Placement
from ...core.spill import long_rows, releasing
from ...posture.model import PostureModel, load_model
from ...tracking.temporal.joint_errors import confidence
from ..settings import Bodies, TrackSettings
from .axes import at
from .build import Build, Given, build_of, exact_build
from .centres import length
from .cleaning import Tracks
from .filling import nearness, with_limbs, with_whole_trunk
from .head import known_shares, with_head
from .naming import NEEDED
from .planar import PLANAR
from .posing import posed, targets_of
from .postures import postures_of
from .reading import Reading, read_landmarks, sample_of
from .systems import HEAD_POINTS_M


@dataclass(frozen=True)
class ImportParameters:
    interpolated_error_m: float = 0.03
    """The further error of a joint that is interpolated. Chosen."""
    template_error_m: float = 0.1
    """The further error of a joint in a neutral pose. Chosen."""
    unmarked_error_m: float = 0.03
    """The further error of a joint that has no point of its own, and follows from others. Chosen."""
    viewer_away_m: float = 3.0
    """Windows and videos start by looking from so far before the person. Chosen."""
    viewer_height_m: float = 1.0
    """They look from so high. Chosen."""
    block: int = 2048
    """So many frames are posed at once. Chosen for memory."""


IMPORT = ImportParameters()
_ERRORS_M = (0.0, IMPORT.interpolated_error_m, IMPORT.template_error_m)
"""By ``Source``."""
_FOLLOWS = {
    J.PELVIS: (J.LEFT_HIP, J.RIGHT_HIP),
    **dict.fromkeys((J.SPINE1, J.SPINE2, J.SPINE3, J.NECK), (J.LEFT_SHOULDER, J.RIGHT_SHOULDER)),
    J.LEFT_COLLAR: (J.LEFT_SHOULDER,),
    J.RIGHT_COLLAR: (J.RIGHT_SHOULDER,),
    J.LEFT_HAND: (J.LEFT_WRIST,),
    J.RIGHT_HAND: (J.RIGHT_WRIST,),
}
"""Joints that few systems have a point for. Each is as well known as the best of those that it follows from."""


@dataclass(frozen=True, eq=False)
class Imported:
    """What a motion file gives."""

    motion: Motion
    body: ShapedBody
    notes: tuple[str, ...]


def import_motion(
    path: Path,
    hints: CameraHints,
    settings: TrackSettings,
    given: Given,
    progress: Callable[[int, int], None] | None = None,
) -> Imported:
    """Fit the body to a motion file.

    Args:
        path: A .trc, .c3d or .bvh file.
        hints: The unit, up axis, names and rate, where the file's own will not do.
        settings: The body, the posture model and the time to analyse.
        given: The person's stature and mass. They go before those that the file states.
        progress: Is told how many of how many frames are posed.
    """
    model, reading = _posture_model(settings), read_landmarks(path, hints)
    tracks = with_whole_trunk(reading.tracks)
    given = Given(given.stature_m or reading.stated.stature_m, given.mass_kg or reading.stated.mass_kg)
    sample, bodies = sample_of(path, tracks.points_m), Bodies(settings)
    exact = reading.system.exact
    build = exact_build(sample, bodies, given) if exact else build_of(sample, bodies, given, planar=reading.planar)
    time_s, (start_s, end_s) = tracks.time_s, settings.between_s or (-np.inf, np.inf)
    there = (
        np.isfinite([tracks.points_m[name][:, 0] for name in NEEDED]).all(0) & (start_s <= time_s) & (time_s < end_s)
    )
    if not there.any():
        raise InputError(_("{path} has nobody in the time that was chosen.", path=path))

    columns = _fitted(replace(reading, tracks=tracks), build, there, progress)
    notes = (*reading.notes, *_setting_notes(settings, hints))
    columns["posture"], columns["posture_confidence"] = postures_of(time_s, columns["joints_m"], there, model)
    first = int(there.argmax())
    motion = Motion(
        **columns,
        unrepaired_rotvecs=columns["rotvecs"],
        time_s=time_s,
        lost=np.zeros(len(time_s), np.bool_),
        sex=build.body.model.sex,
        betas=build.body.betas,
        placements=(viewer_of(columns["rotvecs"][first], columns["joints_m"][first, J.PELVIS]),),
    )
    return Imported(motion, build.body, notes)


def _posture_model(settings: TrackSettings) -> PostureModel:
    model = load_model(settings.model or "pose")
    if model.features not in ("learned", "pose"):
        raise InputError(_("This posture model needs silhouettes, and a motion file has none. Leave out --model."))
    return model


def _setting_notes(settings: TrackSettings, hints: CameraHints) -> tuple[str, ...]:
    described = replace(hints, fps=None, unit=None, up=None, names=None, subject=None) != CameraHints()
    needs_camera = described or settings.causal or settings.person or settings.area_m
    note = _("The flags for a depth camera were not used: this is a motion file.")
    return (*settings.time_notes, *[note] * bool(needs_camera))


def _fitted(
    reading: Reading, build: Build, there: Bools, progress: Callable[[int, int], None] | None
) -> dict[str, Any]:
    """Return the fields of a motion that have a value for each joint."""
    tracks, rest_m, exact = reading.tracks, build.body.joints_m, reading.system.exact
    blanks = {"rotvecs": np.nan, "joints_m": np.nan, "error_m": np.nan, "confidence": 0, "sources": Source.MISSING}
    columns = {name: long_rows((len(there), *PER_FRAME[name][1]), PER_FRAME[name][0], blanks[name]) for name in blanks}
    sources, trust, head_shares = _sources(tracks), _trust(tracks), known_shares(tracks)
    whole_m = with_limbs(tracks.time_s, build.corrected(tracks.points_m), rest_m)
    base_m = PLANAR.error_m if reading.planar else reading.system.error_m
    every = np.flatnonzero(there)
    for start in releasing(range(0, len(every), IMPORT.block)):
        frames = every[start : start + IMPORT.block]
        points_m = {name: each[frames] for name, each in whole_m.items()}
        rotvecs, pelvis_m = posed(points_m, trust[frames], rest_m, exact=exact)
        rotvecs = with_head(rotvecs, pelvis_m, rest_m, points_m, head_shares[frames], exact=exact)
        joints_m = forward_kinematics(rotvecs.astype(np.float32), rest_m, pelvis_m)[1]
        missed_m = np.nan_to_num(length(joints_m - targets_of(points_m, rest_m)), nan=IMPORT.unmarked_error_m)
        error_m = np.sqrt(base_m**2 + missed_m**2 + np.take(_ERRORS_M, sources[frames]) ** 2)
        for name, values in zip(
            blanks, (rotvecs, joints_m, error_m, confidence(error_m), sources[frames]), strict=True
        ):
            columns[name][frames] = values
        if progress:
            progress(start + len(frames), len(every))
    return columns


def _sources(tracks: Tracks) -> Bytes:
    """Return the (frames, 24) sources, for the frames that someone is in."""

    def source(name: str) -> Bytes:
        assumed = np.isnan(at(tracks.points_m, name)[:, 0]) | tracks.assumed.get(name, False)
        known = np.where(tracks.measured.get(name, False), Source.MEASURED, Source.INTERPOLATED)
        return np.where(assumed, Source.TEMPLATE, known).astype(np.uint8)

    sources = np.stack([source(name) for name in JOINT_NAMES], 1)
    sources[:, J.HEAD] = np.min([source(name) for name in ("head", *HEAD_POINTS_M)], 0)
    for joint, others in _FOLLOWS.items():
        if JOINT_NAMES[joint] not in tracks.points_m:
            sources[:, joint] = sources[:, others].min(1)
    return sources


def _trust(tracks: Tracks) -> Floats:
    """Return (frames, 24) shares that are 1 where a joint's point is known, and fade to 0 where it is not."""
    trust = np.zeros((len(tracks.time_s), JOINT_COUNT), np.float32)
    for joint, name in enumerate(JOINT_NAMES):
        if name in tracks.points_m:
            trust[:, joint] = np.maximum(*nearness(tracks.time_s, tracks.points_m[name]))
    return trust


def viewer_of(rotvecs: Floats, pelvis_m: Floats) -> Placement:
    """There was no camera. This stands in for one, level and before (24, 3) ``rotvecs`` at a (3,) ``pelvis_m``."""
    yaw = heading(rotvecs)
    front, world_from_camera = np.array([np.sin(yaw), 0, np.cos(yaw)]), np.eye(4)
    place_m = pelvis_m * (1, 0, 1) + IMPORT.viewer_away_m * front + IMPORT.viewer_height_m * UP
    world_from_camera[:3] = np.column_stack([np.cross(UP, front), -UP, -front, place_m])
    return Placement(0, world_from_camera, floor_seen=True)
