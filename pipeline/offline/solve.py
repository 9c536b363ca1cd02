"""One tracklet's poses from all its estimates: facing, exchanged limbs, posture, load, repair, and then a spline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
from ...tracking.scene.ground import GROUND
from ...tracking.temporal.facing import facing_log_odds
from ...tracking.temporal.holding import held_loads
from ...tracking.temporal.hypotheses import Hypotheses
from ...tracking.temporal.joint_errors import error_features
from ...tracking.temporal.limb_viterbi import best_limb_paths
from ...tracking.temporal.load_box import hands_on
from ...tracking.tracks.pose_log import FinalPose
from ..estimate import Estimate
from .picture_edge import with_clear_ends


@dataclass(frozen=True)
class SolveParameters:
    same_size_share: float = 1e-3
    """An estimate is rescaled if its body's size differs from the final one by this share. Chosen."""
    brisk_m_s: float = 1.3
    """Above this speed all of a person moves faster, so time is stretched and they are smoothed less. Chosen."""
    speed_window_s: float = 0.15
    """A person's speed is the median over this long on each side. Chosen."""
    residual_s: float = 0.2
    """The hypotheses' distances from the smoothed keypoints are averaged over about this long. Chosen."""


SOLVE = SolveParameters()
_OFF_FEET = ("kneel", "crawl", "lie")


def solve_tracklet(
    time_s: Floats, estimates: Sequence[Estimate], rest_joints_m: Floats, model: PostureModel, floor: Floor
) -> dict[int, FinalPose]:
    """Return a tracklet's poses, by the index of their frames. Short gaps between estimates get poses too.

    Args:
        time_s: (frames,) the times of all frames, which include those of the estimates.
        estimates: In order of time.
        rest_joints_m: (24, 3) of the person's body.
        model: Has the postures' names and templates.
        floor: In the camera frame.
    """
    estimates = [_rescaled(each, length_m(rest_joints_m), floor) for each in estimates]
    found = np.searchsorted(time_s, [each.time_s for each in estimates])
    pelvis_m, poses = np.array([each.fit.keypoints_m[Joint.PELVIS] for each in estimates]), dict[int, FinalPose]()
    for run in runs(time_s, found, pelvis_m):
        first, last = found[run][[0, -1]].tolist()
        mended = with_clear_ends(estimates[run], floor.up)
        poses |= enumerate(_solve_run(time_s[first : last + 1], mended, model, floor), first)
    return poses


def _rescaled(estimate: Estimate, wanted_m: float, floor: Floor) -> Estimate:
    """The first frames were fitted before the build was known. A longer body would meet them with bent knees."""
    keypoints_m = estimate.fit.keypoints_m
    if abs((scale := wanted_m / length_m(keypoints_m)) - 1) < SOLVE.same_size_share:
        return estimate
    rises_m = (keypoints_m - keypoints_m[Joint.PELVIS]) @ floor.up
    about_m = keypoints_m[Joint.PELVIS] + floor.up * rises_m.min() / 2
    return replace(estimate, fit=replace(estimate.fit, keypoints_m=about_m + scale * (keypoints_m - about_m)))


def _solve_run(time_s: Floats, estimates: Sequence[Estimate], model: PostureModel, floor: Floor) -> list[FinalPose]:
    """Return a pose for each frame of a run, in which every gap between estimates is short."""
    hypotheses = Hypotheses.of([(each.time_s, each.fit) for each in estimates])
    found, time_s = np.searchsorted(time_s, hypotheses.time_s), _stretched_s(time_s, hypotheses)
    hypotheses = replace(hypotheses, time_s=time_s[found])
    facing = facing_log_odds(hypotheses)
    hypotheses, on_path = best_limb_paths(hypotheses.turned(facing < 0))

    def in_every_frame(values: Floats) -> Floats:
        return np.transpose([np.interp(time_s, hypotheses.time_s, column) for column in values.T])

    probabilities = smoothed_labels(in_every_frame(np.array([each.probabilities for each in estimates])), time_s)
    postures, seen = model.answers[probabilities.argmax(1)], hypotheses.trusted & on_path
    loads_m = held_loads(hypotheses.time_s, [each.load for each in estimates], hypotheses.keypoints_m, floor.up)
    repaired_m = _repaired_m(hypotheses, seen, postures[found].tolist(), loads_m, estimates, model, floor)
    activity = np.array([each.activity for each in estimates])
    frames = SeenFrames(found, repaired_m, hypotheses.error_m, seen, on_path, activity)
    keypoints_m, error_m, sources = smoothed(time_s, frames, ~np.isin(postures, _OFF_FEET), floor)

    misses_m2 = in_every_frame(((hypotheses.keypoints_m - keypoints_m[found]) ** 2).sum(2))
    residual_frames = SOLVE.residual_s * len(time_s) / (np.ptp(time_s) + SOLVE.residual_s)
    residual_m = np.sqrt(gaussian_filter1d(misses_m2, residual_frames, axis=0))
    facing_doubt, noise_m = in_every_frame(np.c_[expit(-np.abs(facing)), [each.noise_m for each in estimates]]).T
    features = error_features(error_m, residual_m, sources == Source.MEASURED, facing_doubt, noise_m)
    fitted = {index: each.fit.rotvecs for index, each in zip(found.tolist(), estimates, strict=True)}
    loads_m = in_every_frame(loads_m.reshape(len(found), -1)).reshape(-1, 2, 3)
    (ground_m,) = in_every_frame(np.array([[each.ground_m] for each in estimates])).T
    ground_m = gaussian_filter1d(ground_m, GROUND.step_s * len(time_s) / (np.ptp(time_s) + GROUND.step_s))
    rows = zip(keypoints_m, error_m, sources, features, probabilities, loads_m, ground_m.tolist(), strict=True)
    return [FinalPose(fitted.get(index), *row) for index, row in enumerate(rows)]


def _stretched_s(time_s: Floats, hypotheses: Hypotheses) -> Floats:
    """Return the frames' times, stretched wherever the person goes faster than a brisk walk."""
    if len(hypotheses.time_s) < 2:
        return time_s
    window = 2 * round(SOLVE.speed_window_s / np.median(np.diff(hypotheses.time_s))) + 1
    trunk_m = hypotheses.keypoints_m[:, [Joint.PELVIS, Joint.NECK]].mean(1)
    trunk_m_s = median_filter(np.gradient(trunk_m, hypotheses.time_s, axis=0), (window, 1), mode="reflect")
    pace = np.interp(time_s, hypotheses.time_s, np.maximum(np.linalg.norm(trunk_m_s, axis=1) / SOLVE.brisk_m_s, 1))
    return np.asarray(time_s + np.append(0, np.diff(time_s) * (pace[1:] - 1)).cumsum())


def _repaired_m(
    hypotheses: Hypotheses,
    seen: Bools,
    postures: list[str],
    loads_m: Floats,
    estimates: Sequence[Estimate],
    model: PostureModel,
    floor: Floor,
) -> Floats:
    """Pull unseen keypoints towards the posture's templates, and put hidden hands on what they hold."""
    repair = TemplateRepair(model.templates)
    floors = (floor.raised(each.ground_m) for each in estimates)
    frames = zip(hypotheses.keypoints_m, hypotheses.error_m, seen, postures, floors, strict=True)
    repaired_m = hypotheses.keypoints_m + np.array([repair.shifts_m(*frame) for frame in frames])
    for index in np.flatnonzero(np.isfinite(loads_m[:, 0, 0])).tolist():
        repaired_m[index] = hands_on(loads_m[index], estimates[index].load.axes, repaired_m[index], seen[index])
    return np.asarray(repaired_m)
