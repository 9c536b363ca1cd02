"""What offline analysis adds: smoothing with no lag, and gaps bridged from the good frames on both sides."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import maximum_filter1d

from ..core.arrays import Bools, Bytes, Floats, Ints
from ..core.joints import JOINT_COUNT, Source
from ..core.joints import Joint as J
from ..core.motion import LONGEST_GAP_S
from ..tracking.keypoints import BONES, KEYPOINT_COUNT, LEFT_LEG, LIMBS, RIGHT_LEG
from ..tracking.scene.floor import Floor
from .hidden_feet import FEET, footing


@dataclass(frozen=True)
class InterpolationParameters:
    drift_m_s: float = 0.35
    """A keypoint's error grows at this rate with the time since it was seen. Chosen."""
    briefly_hidden_s: float = 0.4
    """A limb that is hidden for up to this long is interpolated. After that it is a template. Chosen."""
    jump_m: float = 0.7
    """A run is cut where the pelvis moves farther than this, plus a sprint. Chosen."""
    sprint_m_s: float = 2.5
    """``jump_m`` grows at this speed. Chosen."""
    shortest_run_s: float = 0.25
    """A shorter run is dropped, unless it touches an end of the frames. Chosen."""
    seen_jitter_share: float = 0.35
    """The share of a seen keypoint's error that changes from frame to frame. Chosen."""
    unseen_jitter_share: float = 2.6
    """The jitter of a keypoint that is not seen, as a share of its error. Chosen large, so guesses count little."""
    mistaken_gain: float = 7.0
    """The jitter of a keypoint that is off its limb's best path is this many times larger. Chosen."""
    gap_jitter_m: float = 0.4
    """The jitter of a keypoint in a frame with no estimate. Chosen."""
    still_drift: float = 0.02
    """How keypoints may drift while the depth shows no change, in m / s ** 0.5. Chosen."""
    active_drift: float = 5.0
    """The further drift at full activity, in m / s ** 0.5. Chosen."""
    activity_frames: int = 7
    """A frame's activity is the highest of this many frames about it. Chosen."""
    arm_acceleration: float = 5.0
    """The root of the spectral density of an arm's acceleration, in m / s ** 1.5. Chosen."""
    leg_acceleration: float = 2.5
    """The root of the spectral density of a leg's acceleration. Chosen."""
    trunk_acceleration: float = 1.2
    """The root of the spectral density of the acceleration of trunk and head. Chosen."""


INTERPOLATION = InterpolationParameters()
_ARMS = np.isin(BONES, range(J.LEFT_ELBOW, JOINT_COUNT))
_SHOULDERS = J.LEFT_SHOULDER + BONES[_ARMS] % 2
_ACCELERATIONS = np.select(
    [_ARMS, np.isin(LIMBS, (LEFT_LEG, RIGHT_LEG))],
    [INTERPOLATION.arm_acceleration, INTERPOLATION.leg_acceleration],
    INTERPOLATION.trunk_acceleration,
)


@dataclass(frozen=True, eq=False)
class SeenFrames:
    """The n frames of a run in which the person was found, in the camera frame."""

    frames: Ints
    """(n,) among all of the run's."""
    keypoints_m: Floats
    """(n, 26, 3) repaired."""
    error_m: Floats
    measured: Bools
    on_path: Bools
    """(n, 26) all three. A keypoint that is off its limb's best path was a mistake."""
    activity: Floats
    """(n,) from 0 to 1: how much the depth on the person had changed."""


def runs(time_s: Floats, found: Ints, pelvis_m: Floats) -> list[slice]:
    """Divide the (n,) frames in which a person was found, at (n, 3) places, where no bridge would hold.

    Fleeting runs are left out.
    """
    p = INTERPOLATION
    gaps_s, steps_m = np.diff(time_s[found]), np.linalg.norm(np.diff(pelvis_m, axis=0), axis=1)
    # The gap is the time that the lost frames took, which is one frame less than that between the good ones.
    too_long = gaps_s * (1 - 1 / np.diff(found).clip(2)) > LONGEST_GAP_S + 1e-3
    cuts = [0, *np.flatnonzero(too_long | (steps_m > p.jump_m + p.sprint_m_s * gaps_s)) + 1, len(found)]
    return [
        slice(start, stop)
        for start, stop in pairwise(cuts)
        if found[start] == 0
        or found[stop - 1] == len(time_s) - 1
        or np.ptp(time_s[found[start:stop]]) >= p.shortest_run_s
    ]


def smoothed(time_s: Floats, seen: SeenFrames, on_feet: Bools, floor: Floor) -> tuple[Floats, Floats, Bytes]:
    """Return the keypoints, errors and sources at all of a run's (frames,) times.

    ``on_feet`` are the frames in which the feet are flat on the floor.
    """
    p = INTERPOLATION
    gap = ~np.isin(np.arange(len(time_s)), seen.frames)
    before, after = (np.searchsorted(seen.frames, ends) for ends in _neighbours(~gap))
    since_s, until_s = time_s - time_s[seen.frames[before]], time_s[seen.frames[after]] - time_s
    share = (since_s / (since_s + until_s + 1e-9))[:, None, None]
    keypoints_m = seen.keypoints_m[before] * (1 - share) + seen.keypoints_m[after] * share
    error_m = np.maximum(seen.error_m[before], seen.error_m[after])
    error_m = np.hypot(error_m, p.drift_m_s * np.minimum(since_s, until_s)[:, None])
    between = seen.measured[before] & seen.measured[after]
    measured = between & ~gap[:, None]
    jitter_m = (
        error_m
        * np.where(measured, p.seen_jitter_share, p.unseen_jitter_share)
        * np.where(seen.on_path[before], 1, p.mistaken_gain)
    )
    jitter_m[gap] = p.gap_jitter_m
    weights = (_ACCELERATIONS / jitter_m) ** 2
    activity = np.maximum(maximum_filter1d(seen.activity, p.activity_frames)[before], gap)
    drift = np.tile(p.still_drift + p.active_drift * activity[:, None] ** 2, KEYPOINT_COUNT)

    earlier, later = _neighbours(measured)
    briefly = (
        (earlier >= 0) & (later < len(time_s)) & (time_s[later % len(time_s)] - time_s[earlier] <= p.briefly_hidden_s)
    )
    sources = np.select([measured, between | briefly], [Source.MEASURED, Source.INTERPOLATED], Source.TEMPLATE)
    if len(time_s) > 2 and (hidden := (sources[:, FEET] == Source.TEMPLATE) & on_feet[:, None]).any():
        feet = footing(time_s, keypoints_m, floor)
        keypoints_m[:, FEET] = np.where(hidden[..., None], feet.feet_m, keypoints_m[:, FEET])
        weights[:, FEET] *= np.where(hidden, feet.trust[:, None], 1)
        drift[:, FEET] = np.minimum(drift[:, FEET], np.where(hidden, feet.drift[:, None], np.inf))

    # An arm goes where its shoulder goes, but a leg stays on the floor.
    keypoints_m[:, _ARMS] -= keypoints_m[:, _SHOULDERS]
    keypoints_m[:] = spline(time_s, keypoints_m, weights, (_ACCELERATIONS / drift) ** 2)
    keypoints_m[:, _ARMS] += keypoints_m[:, _SHOULDERS]
    return keypoints_m, error_m, sources.astype(np.uint8)


def _neighbours(good: Bools) -> tuple[Ints, Ints]:
    """The nearest good index at or before each along the first axis (-1 for none), and at or after (the length)."""
    indices = np.arange(len(good)).reshape(-1, *[1] * (good.ndim - 1))
    after = np.minimum.accumulate(np.where(good, indices, len(good))[::-1])[::-1]
    return np.maximum.accumulate(np.where(good, indices, -1)), after


def spline(time_s: Floats, values: Floats, weights: Floats, drags: Floats) -> Floats:
    """Return the (frames, n, 3) that minimise (frames, n) weighted squared misses, plus the squared acceleration,
    plus the squared speed times (frames, n) ``drags``."""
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
    links = np.pad(np.minimum(drags[1:], drags[:-1]).T / steps_s, ((0, 0), (0, 1))).ravel()
    bands[0] += weights.T.ravel() + links + np.roll(links, 1)
    bands[1] -= links
    solved = solveh_banded(bands, (values * weights[..., None]).swapaxes(0, 1).reshape(-1, 3), lower=True)
    return np.asarray(solved.reshape(-1, count, 3).swapaxes(0, 1))
