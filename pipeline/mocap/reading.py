"""From a motion file to clean landmarks in metres, with +Y up, right-handed axes and the floor at zero."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...body.contact import UP
from ...capture.checks import parsing
from ...capture.hints import CameraHints
from ...capture.mocap.open import open_point_file
from ...capture.mocap.point_file import PointFile, Points
from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.formats.tables import read_table
from ...core.language import _
from .axes import at, is_mirrored, leg_length, unit_of, up_axis, world_from_file
from .build import Given
from .cleaning import Tracks, tracks_of, without_glitches
from .filling import upright_shoulders
from .floor import floor_height
from .head import head_points
from .naming import NEEDED, Naming, listed, naming_of
from .planar import depth_axis, with_depth
from .systems import HEAD_POINTS_M, System

SAMPLE_FRAMES = 600
"""What holds for a whole file, such as its unit and the body's shape, is found from so many frames. Chosen."""
_RATES_HZ = (1.0, 2000.0)
_FARTHEST = 1e7
"""In the file's unit. Some programs write a huge number for a gap."""
_LIMB_PARTS = ("knee", "ankle", "elbow", "wrist")


@dataclass(frozen=True, eq=False)
class Reading:
    """All that is taken from a file."""

    tracks: Tracks
    system: System
    planar: bool
    stated: Given
    notes: tuple[str, ...]


def sample_of(path: Path, points_m: dict[str, Floats], *, whole: bool = True) -> dict[str, Floats]:
    """Return some evenly spread frames of ``points_m``, which are from the file at ``path``.

    They are among those that have the ``whole`` trunk, or else a side of it.
    """
    known = np.isfinite([points_m[name][:, 0] for name in NEEDED])
    frames = np.flatnonzero(known.all(0) if whole else known[:2].any(0) & known[2:].any(0))
    if not len(frames):
        raise InputError(_("{path} has no frame with both the hips and the shoulders in it.", path=path))
    frames = frames[:: -(-len(frames) // SAMPLE_FRAMES)]
    sample = {name: each[frames] for name, each in points_m.items()}
    for name, other in zip(NEEDED, (NEEDED[1], NEEDED[0], NEEDED[3], NEEDED[2]), strict=True):
        sample[name] = np.where(np.isnan(sample[name]), sample[other], sample[name])
    return sample


def read_landmarks(path: Path, hints: CameraHints) -> Reading:
    """Read the file at ``path``, with the ``hints`` going before what it states."""
    with parsing(path):
        file = open_point_file(path)
        naming = naming_of(path, file.names, Path(hints.names) if hints.names else None, hints.subject)
        head = [] if naming.head_joint is None else [naming.head_joint]
        points = file.read([*naming.columns.values(), *head], naming.head_joint)
    time_s, exact = _times(path, points.time_s, hints), naming.system.exact
    points_m, depth, notes = _upright(file, naming, points, hints)
    del points
    if exact and file.is_rig:
        _drop_listed(path.with_suffix(".sources.csv"), time_s, points_m)

    tracks = tracks_of(time_s, without_glitches(points_m), exact=exact)
    floor_m, floor_notes = floor_height(tracks.points_m, exact=exact)
    for each_m in tracks.points_m.values():
        each_m[:, 1] -= floor_m
    notes = [_origin(path, naming.system, time_s, tracks), *notes, *floor_notes, *_lacking(tracks, naming)]
    if depth is not None:
        tracks = with_depth(tracks, depth)
        notes.append(
            _(
                "The file is flat, as from a single video. Twisting was not measured, and neither was movement towards "
                "or away from that camera. Both count as zero."
            )
        )
    unmarked = {name: np.ones(len(tracks.time_s), np.bool_) for name in NEEDED if name not in naming.system.rules}
    tracks = replace(tracks, assumed=tracks.assumed | unmarked)
    return Reading(tracks, naming.system, depth is not None, Given(file.stature_m, file.mass_kg), tuple(notes))


def _upright(
    file: PointFile, naming: Naming, points: Points, hints: CameraHints
) -> tuple[dict[str, Floats], int | None, list[str]]:
    """Return the landmarks in metres with +Y up, the axis of a flat file's depth, and notes. It scales ``points``."""

    def landmarks() -> dict[str, Floats]:
        made = naming.landmarks(positions[:, : len(naming.columns)])
        return made if has_shoulders else made | upright_shoulders(made)

    path, positions, has_shoulders = file.path, points.positions, naming.system.rules.keys() >= set(NEEDED)
    # Some programs write zeros for a gap. In a rig, a joint can really be at the origin.
    positions[~(np.abs(positions) < _FARTHEST).all(2) | (~positions.any(2) & (not file.is_rig))] = np.nan
    unit_m, unit_notes = unit_of(path, hints.unit or file.unit, leg_length(sample_of(path, landmarks(), whole=False)))
    positions *= unit_m
    points_m, notes = landmarks(), [*points.notes, *unit_notes]  # Again, since some rules add lengths in metres.
    sample = sample_of(path, points_m, whole=False)
    up = hints.up or up_axis(path, sample, file.usual_up, standard=file.is_rig)
    if up not in (hints.up, file.usual_up):
        notes.append(_("Going by the person, the file's {axis} axis points up; --up changes that.", axis=up))
    turn = world_from_file(up).astype(np.float32)
    depth = depth_axis({name: each @ turn.T for name, each in sample.items()})
    if depth is None and is_mirrored(sample):
        turn[2] *= -1
        notes.append(_("The file is a mirror image, and was flipped. Left and right are as its names say."))
    points_m = {name: each @ turn.T for name, each in points_m.items()}
    if not has_shoulders:
        points_m |= upright_shoulders(points_m, UP)
    if points.rotmats is not None:
        points_m |= head_points(turn @ points.rotmats, positions[:, -1] @ turn.T, points_m)
    return points_m, depth, notes


def _times(path: Path, time_s: Floats, hints: CameraHints) -> Floats:
    time_s = time_s - time_s[0] if hints.fps is None else np.arange(len(time_s)) / hints.fps
    if len(time_s) > 1 and not _RATES_HZ[0] <= (rate_hz := 1 / float(np.median(np.diff(time_s)))) <= _RATES_HZ[1]:
        problem = _("{path} has {rate_hz:.3g} frames a second by its times. Pass the true rate with --fps.")
        raise InputError(problem(path=path, rate_hz=rate_hz))
    return time_s


def _drop_listed(table: Path, time_s: Floats, points_m: dict[str, Floats]) -> None:
    """Make gaps of what ``export`` listed beside a BVH file as not measured."""
    columns = ("joint", "start_s", "end_s")
    for row in read_table(table, columns, required=columns).rows if table.is_file() else ():
        span_s = (row.number("start_s") or 0) - 1e-3, (row.number("end_s") or 0) + 1e-3
        for name in {row.text("joint"), *(HEAD_POINTS_M if row.text("joint") == "head" else ())} & points_m.keys():
            points_m[name][slice(*np.searchsorted(time_s, span_s))] = np.nan


def _origin(path: Path, system: System, time_s: Floats, tracks: Tracks) -> str:
    note = _("The body was fitted to the points in {file} (names: {system}).")(file=path.name, system=system.name)
    if len(tracks.time_s) == len(time_s):
        return note
    was_hz, now_hz = (1 / float(np.median(np.diff(each))) if len(each) > 1 else 0 for each in (time_s, tracks.time_s))
    return _("{note} Its {was_hz:.0f} frames a second were filtered down to {now_hz:.0f}.")(
        note=note, was_hz=was_hz, now_hz=now_hz
    )


def _lacking(tracks: Tracks, naming: Naming) -> list[str]:
    """Return notes on the parts that have no point in any frame, and on the names that might have been theirs."""
    names = [*NEEDED, *(f"{side}_{part}" for part in _LIMB_PARTS for side in ("left", "right"))]
    lacking = [name for name in names if name not in naming.system.rules or np.isnan(tracks.points_m[name]).all()]
    limbs = bool(lacking)
    lacking += ["head"] * all(np.isnan(at(tracks.points_m, name)).all() for name in HEAD_POINTS_M)
    notes: list[str] = []
    if lacking:
        notes.append(
            _(
                "The file has no points for these parts, which are given a neutral pose: {joints}.",
                joints=", ".join(lacking),
            )
        )
    if limbs and naming.unused:
        notes.append(
            _("These names are not known, and --names can say what they are: {names}.", names=listed(naming.unused))
        )
    return notes
