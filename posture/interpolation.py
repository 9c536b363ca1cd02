"""What hindsight adds: smoothing with no lag, and gaps bridged from the good frames on both sides."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solveh_banded

from ..body.kinematics import forward_kinematics, slerp
from ..core.arrays import Bools, Bytes, Floats, Ints
from ..core.joints import JOINT_COUNT, Source
from ..core.joints import Joint as J
from ..core.motion import LONGEST_GAP_S
from ..tracking.keypoints import BONES, keypoints_of

DRIFT_M_S = 0.35
"""How fast the error of a joint grows with the time since it was seen."""
_BRIEFLY_HIDDEN_S = 0.4
"""A limb hidden for less is interpolated; for longer, it is its template, eased in from both sides."""
_FASTEST_M_S = 2.5
"""Two detections farther apart than this allows are of two people."""
_SHORTEST_S = 0.25
"""A figure seen alone for less than this was not a person."""
_SAME_PLACE_M = 0.15
_JITTER, _UNSEEN_JITTER = 0.4, 3.0
"""The part of a joint's error that changes from frame to frame. A hidden joint's guess is worth far less."""
_ARMS = np.isin(BONES, range(J.LEFT_ELBOW, JOINT_COUNT))
_SHOULDERS = J.LEFT_SHOULDER + BONES[_ARMS] % 2
_ACCELERATIONS = np.where(_ARMS, 5.0, np.where(np.isin(BONES, [4, 5, 7, 8, 10, 11]), 2.5, 1.2))
"""The root of the spectral density of each keypoint's acceleration, in m / s ** 1.5."""


@dataclass(frozen=True, eq=False)
class TrackSegment:
    """Frames in the camera frame, with NaN where the person was not found."""

    time_s: Floats
    rotvecs: Floats
    """(frames, 24, 3) as fitted."""
    keypoints_m: Floats
    """(frames, 26, 3) repaired."""
    error_m: Floats
    """(frames, 26)."""
    sources: Bytes
    """(frames, 26)."""


def smoothed(track: TrackSegment, rest_joints_m: Floats) -> TrackSegment:
    """Return the segment smoothed, with short gaps filled and fleeting figures left out."""
    found = np.flatnonzero(np.isfinite(track.error_m[:, 0]))
    rotvecs, keypoints_m, error_m = (np.full_like(a, np.nan) for a in (track.rotvecs, track.keypoints_m, track.error_m))
    out = TrackSegment(track.time_s, rotvecs, keypoints_m, error_m, np.full_like(track.sources, Source.MISSING))
    gaps_s = np.diff(track.time_s[found])
    steps_m = np.linalg.norm(np.diff(track.keypoints_m[found, J.PELVIS], axis=0), axis=1)
    # The gap is the time that the lost frames took, which is one frame less than that between the good ones.
    breaks = (gaps_s * (1 - 1 / np.diff(found).clip(2)) > LONGEST_GAP_S + 1e-6) | (
        steps_m > 0.7 + _FASTEST_M_S * gaps_s
    )
    for run in np.split(found, np.flatnonzero(breaks) + 1) if len(found) else []:
        at_an_end = run[0] == 0 or run[-1] == len(track.time_s) - 1
        if at_an_end or np.ptp(track.time_s[run]) >= _SHORTEST_S:
            _fill(track, run, rest_joints_m, out)
    return out


def _fill(track: TrackSegment, found: Ints, rest_joints_m: Floats, out: TrackSegment) -> None:
    frames = np.s_[found[0] : found[-1] + 1]
    time_s, gap = track.time_s[frames], np.isnan(track.error_m[frames, 0])
    rotvecs, keypoints_m, error_m = (
        a[frames].astype(np.float64) for a in (track.rotvecs, track.keypoints_m, track.error_m)
    )
    measured = track.sources[frames] == Source.MEASURED
    jitter_m = error_m * np.where(measured, _JITTER, _UNSEEN_JITTER)
    sources = track.sources[frames].copy()
    if gap.any():
        before, after = (ends[gap] for ends in _neighbours(~gap))
        share = (time_s[gap] - time_s[before]) / (time_s[after] - time_s[before])
        rotvecs[gap] = slerp(rotvecs[before], rotvecs[after], share[:, None])
        ends_m = [keypoints_m[end] - _posed_m(rotvecs[end], rest_joints_m) for end in (before, after)]
        keypoints_m[gap] = _posed_m(rotvecs[gap], rest_joints_m) + (ends_m[0].T * (1 - share) + ends_m[1].T * share).T
        away_s = np.minimum(time_s[gap] - time_s[before], time_s[after] - time_s[gap])
        error_m[gap] = np.hypot(np.maximum(error_m[before], error_m[after]), DRIFT_M_S * away_s[:, None])
        jitter_m[gap] = 0.15
        sources[gap] = np.maximum(np.maximum(sources[before], sources[after]), Source.INTERPOLATED)
    before, after = _neighbours(measured)
    bridged = ~measured & (before >= 0) & (after < len(time_s))
    sources[bridged & (time_s[after % len(time_s)] - time_s[before] <= _BRIEFLY_HIDDEN_S)] = Source.INTERPOLATED

    _keep_hidden_feet(keypoints_m, error_m, jitter_m, bridged & ~gap[:, None], before, after)

    # An arm goes where its shoulder goes, but a leg stays on the floor.
    keypoints_m[:, _ARMS] -= keypoints_m[:, _SHOULDERS]
    keypoints_m[:] = spline(time_s, keypoints_m, (_ACCELERATIONS / jitter_m) ** 2)
    keypoints_m[:, _ARMS] += keypoints_m[:, _SHOULDERS]
    out.rotvecs[frames], out.keypoints_m[frames] = rotvecs, keypoints_m
    out.error_m[frames], out.sources[frames] = error_m, sources


def _keep_hidden_feet(
    keypoints_m: Floats, error_m: Floats, jitter_m: Floats, bridged: Bools, before: Ints, after: Ints
) -> None:
    """A foot that is seen in one place before and after it is hidden, as by a load, was there in between."""
    for joint in (J.LEFT_ANKLE, J.RIGHT_ANKLE, J.LEFT_FOOT, J.RIGHT_FOOT):
        frames = np.flatnonzero(bridged[:, joint])
        first_m, last_m = (keypoints_m[ends[frames, joint], joint] for ends in (before, after))
        stand_m = (first_m + last_m) / 2
        apart_m, off_m = np.linalg.norm([first_m - last_m, keypoints_m[frames, joint] - stand_m], axis=2)
        stayed = (apart_m < _SAME_PLACE_M) & (off_m < 2.5 * error_m[frames, joint])
        keypoints_m[frames[stayed], joint], jitter_m[frames[stayed], joint] = stand_m[stayed], 0.03


def _posed_m(rotvecs: Floats, rest_joints_m: Floats) -> Floats:
    return keypoints_of(*forward_kinematics(rotvecs, rest_joints_m, np.zeros(3)))


def _neighbours(good: Bools) -> tuple[Ints, Ints]:
    """The nearest good index at or before each along the first axis (-1 for none), and at or after (the length)."""
    indices = np.arange(len(good)).reshape(-1, *[1] * (good.ndim - 1))
    after = np.minimum.accumulate(np.where(good, indices, len(good))[::-1])[::-1]
    return np.maximum.accumulate(np.where(good, indices, -1)), after


def spline(time_s: Floats, values: Floats, weights: Floats) -> Floats:
    """Return the (frames, n, 3) that minimise (frames, n) weighted squared misses plus the squared acceleration."""
    count = len(time_s)
    if count < 3:
        return values
    steps_s = np.maximum(np.diff(time_s), 0.004)
    earlier, later = 1 / steps_s[:-1], 1 / steps_s[1:]
    stencil = np.array([earlier, -earlier - later, later]) / np.sqrt((steps_s[:-1] + steps_s[1:]) / 2)
    bands = np.zeros((3, count))
    for offset in range(3):
        for first in range(3 - offset):
            bands[offset, first : first + count - 2] += stencil[first] * stencil[first + offset]
    bands = np.tile(bands, weights.shape[1])
    bands[0] += weights.T.ravel()
    solved = solveh_banded(bands, (values * weights[..., None]).swapaxes(0, 1).reshape(-1, 3), lower=True)
    return np.asarray(solved.reshape(-1, count, 3).swapaxes(0, 1))
