"""One track's poses from all of its frames: the best path through their rival readings, repaired and smoothed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter
from scipy.special import expit

from ...core.arrays import Bools, Floats
from ...core.joints import Joint, Source
from ...posture.descriptor import length_m
from ...posture.interpolation import SeenFrames, runs, smoothed
from ...posture.label_filter import smoothed_labels
from ...posture.model import PostureModel
from ...posture.repair import TemplateRepair
from ...tracking.scene.floor import Floor
from ...tracking.temporal.facing import facing_odds
from ...tracking.temporal.holding import hands_on, held_loads
from ...tracking.temporal.hypotheses import Readings
from ...tracking.temporal.joint_errors import error_signs
from ...tracking.temporal.limb_viterbi import best_path
from ..estimate import Estimate
from ..frame_log import FinalPose
from .picture_edge import with_plain_ends

_OFF_FEET = ("kneel", "crawl", "lie")
_DISSENT_S = 0.2
_BRISK_M_S, _PACE_S = 1.3, 0.15


def solved(
    time_s: Floats, estimates: Sequence[Estimate], rest_joints_m: Floats, model: PostureModel, floor: Floor
) -> dict[int, FinalPose]:
    """Return a body's poses by their index among (frames,) times, which include those of the estimates."""
    estimates = [_at_size(each, length_m(rest_joints_m), floor) for each in estimates]
    found = np.searchsorted(time_s, [each.time_s for each in estimates])
    pelvis_m, poses = np.array([each.fit.keypoints_m[Joint.PELVIS] for each in estimates]), dict[int, FinalPose]()
    for run in runs(time_s, found, pelvis_m):
        first, last = found[run][[0, -1]].tolist()
        mended = with_plain_ends(estimates[run], floor.up)
        poses |= enumerate(_solved_run(time_s[first : last + 1], mended, model, floor), first)
    return poses


def _at_size(estimate: Estimate, wanted_m: float, floor: Floor) -> Estimate:
    """The first frames were fitted before the build was known. A longer body would meet them with bent knees."""
    keypoints_m = estimate.fit.keypoints_m
    if abs((scale := wanted_m / length_m(keypoints_m)) - 1) < 1e-3:
        return estimate
    rises_m = (keypoints_m - keypoints_m[Joint.PELVIS]) @ floor.up
    about_m = keypoints_m[Joint.PELVIS] + floor.up * rises_m.min() / 2
    return replace(estimate, fit=replace(estimate.fit, keypoints_m=about_m + scale * (keypoints_m - about_m)))


def _solved_run(time_s: Floats, estimates: Sequence[Estimate], model: PostureModel, floor: Floor) -> list[FinalPose]:
    read = Readings.of([(each.time_s, each.fit) for each in estimates])
    found, time_s = np.searchsorted(time_s, read.time_s), _paced_s(time_s, read)
    read = replace(read, time_s=time_s[found])
    odds = facing_odds(read)
    path, taken = best_path(read.turned(odds < 0))

    def in_every_frame(values: Floats) -> Floats:
        return np.transpose([np.interp(time_s, read.time_s, column) for column in values.T])

    probabilities = smoothed_labels(in_every_frame(np.array([each.probabilities for each in estimates])), time_s)
    postures, seen = model.answers[probabilities.argmax(1)], path.trusted & taken
    loads_m = held_loads(read.time_s, [each.load for each in estimates], path.keypoints_m, floor.up)
    repaired_m = _repaired_m(path, seen, postures[found].tolist(), loads_m, estimates, model, floor)
    frames = SeenFrames(found, repaired_m, path.error_m, seen, taken, np.array([each.stir for each in estimates]))
    keypoints_m, error_m, sources = smoothed(time_s, frames, ~np.isin(postures, _OFF_FEET), floor)

    misses_m2 = in_every_frame(((path.keypoints_m - keypoints_m[found]) ** 2).sum(2))
    dissent_m = np.sqrt(gaussian_filter1d(misses_m2, _DISSENT_S * len(time_s) / (np.ptp(time_s) + _DISSENT_S), axis=0))
    doubts, noise_m = in_every_frame(np.c_[expit(-np.abs(odds)), [each.noise_m for each in estimates]]).T
    signs = error_signs(error_m, dissent_m, sources == Source.MEASURED, doubts, noise_m)
    fitted = {index: each.fit.rotvecs for index, each in zip(found.tolist(), estimates, strict=True)}
    loads_m = in_every_frame(loads_m.reshape(len(found), -1)).reshape(-1, 2, 3)
    rows = zip(keypoints_m, error_m, sources, signs, probabilities, loads_m, strict=True)
    return [FinalPose(fitted.get(index), *row) for index, row in enumerate(rows)]


def _paced_s(time_s: Floats, read: Readings) -> Floats:
    """Times that are stretched where the person goes faster than a walk, since all of them is then quicker too."""
    if len(read.time_s) < 2:
        return time_s
    frames = 2 * round(_PACE_S / np.median(np.diff(read.time_s))) + 1
    middle_m = read.keypoints_m[:, [Joint.PELVIS, Joint.NECK]].mean(1)
    travel_m_s = median_filter(np.gradient(middle_m, read.time_s, axis=0), (frames, 1), mode="reflect")
    pace = np.interp(time_s, read.time_s, np.maximum(np.linalg.norm(travel_m_s, axis=1) / _BRISK_M_S, 1))
    return np.asarray(time_s + np.append(0, np.diff(time_s) * (pace[1:] - 1)).cumsum())


def _repaired_m(
    path: Readings,
    seen: Bools,
    postures: list[str],
    loads_m: Floats,
    estimates: Sequence[Estimate],
    model: PostureModel,
    floor: Floor,
) -> Floats:
    """What was not seen is drawn towards the posture's templates, and hands are put on what they hold."""
    repair, frames = TemplateRepair(model.templates), zip(path.keypoints_m, path.error_m, seen, postures, strict=True)
    repaired_m = path.keypoints_m + np.array([repair.shifts_m(*frame, floor) for frame in frames])
    for index in np.flatnonzero(np.isfinite(loads_m[:, 0, 0])).tolist():
        repaired_m[index] = hands_on(loads_m[index], estimates[index].load.axes, repaired_m[index], seen[index])
    return np.asarray(repaired_m)
