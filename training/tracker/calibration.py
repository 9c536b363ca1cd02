"""Fit when a load is held, and the errors of joints and angles: python -m training.tracker.calibration MOCAP_FOLDER

Writes holding.json and joint_errors.json in tracking/data, and ergonomics/data/angle_errors.json. Run this whenever the
joint network, the fit or the smoothing changes. benchmarks/tracking/calibration.py judges the outcome on other seeds.
Keep a new holding.json only if it does as well on real lifts, in benchmarks/forces/filmed_lifts.py. The shipped one was
fitted on release 0.2.0's synthetic workers. A fit on the digital human missed 2 of 22 real lifts from the front.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.linear_model import GammaRegressor, QuantileRegressor
from sklearn.neural_network import MLPClassifier

from ergodepth.body.model import ShapedBody
from ergodepth.capture.recording import Recording
from ergodepth.core.fitted import store_weights
from ergodepth.core.joints import JOINT_COUNT
from ergodepth.core.motion import Motion
from ergodepth.core.spill import Shelf
from ergodepth.ergonomics import angle_errors
from ergodepth.ergonomics.angles import Angles, measure
from ergodepth.pipeline.estimate import Estimate
from ergodepth.pipeline.frame_log import FrameLog
from ergodepth.pipeline.front_end import FrontEnd
from ergodepth.pipeline.offline.room_preview import preview_of
from ergodepth.pipeline.offline.solve import solve_tracklet
from ergodepth.pipeline.online.pose_filter import PoseFilter
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.posture.model import load_model
from ergodepth.simulate.filming import SimulatedRecording
from ergodepth.tracking.checks.camera_setup import CameraSetup
from ergodepth.tracking.scene.floor import Floor
from ergodepth.tracking.temporal import holding, joint_errors
from ergodepth.tracking.tracks.pose_log import FinalPose, PoseLog
from training.tracker.takes import in_camera, takes

SEEDS, BENCH_SEEDS = range(1, 337), range(400, 464)
MODES = ("offline", "live")
TOUCHING_S = 0.7
"""The hands are on a load for about this long before it is lifted, and after it is put down."""
HIDDEN_MARGIN = 1.1
"""One fit serves every sensor. With this, a hidden limb's interval covers its share of these takes through each."""


@dataclass(frozen=True, eq=False)
class Take:
    """The estimates of the tracklet that was followed longest, and the truth."""

    time_s: np.ndarray
    estimates: list[Estimate]
    floor: Floor
    frames: FrameLog
    body: ShapedBody
    truth: Motion
    true_angles: Angles

    def poses(self, mode: str) -> dict[int, FinalPose]:
        if mode == "offline":
            return solve_tracklet(self.time_s, self.estimates, self.body.joints_m, load_model(), self.floor)
        filters, found = PoseFilter(load_model()), {each.time_s: each for each in self.estimates}
        poses = (filters.step(found.get(time_s), self.floor, time_s, frame_lost=False) for time_s in self.time_s)
        return {frame: pose for frame, pose in enumerate(poses) if pose}


def estimated(filmed: SimulatedRecording, recording: Recording) -> Take | None:
    setup = CameraSetup(recording.intrinsics, preview=preview_of(recording, 0.0))
    front_end, found, time_s = FrontEnd(setup, TrackSettings(), live=False), defaultdict(list), []
    for frame in recording.frames():
        for tracklet, (estimate, _) in front_end.step(frame).items():
            found[tracklet].append(estimate)
        time_s.append(front_end.time_s)
    tracklet = max(found, key=lambda tracklet: sum(each.clearness for each in found[tracklet]), default=None)
    if tracklet is None or len(found[tracklet]) < 10:
        return None
    true_angles = measure(filmed.truth.rotvecs, filmed.truth.joints_m, filmed.body.joints_m)[0]
    body = tracklet.shape.body
    return Take(np.array(time_s), found[tracklet], setup.floor, front_end.frames, body, filmed.truth, true_angles)


def true_states(take: Take) -> np.ndarray:
    time_s, held = np.array([each.time_s for each in take.estimates]), np.isfinite(take.truth.load_m[:, 0, 0])
    apart_s = np.abs(time_s[:, None] - take.time_s[held]).min(1, initial=np.inf)
    return np.select([apart_s == 0, apart_s < TOUCHING_S], [holding.HELD, holding.RESTING], holding.EMPTY)


def holding_features(take: Take, mode: str) -> np.ndarray:
    frames = [(each.load, each.fit.keypoints_m, each.time_s) for each in take.estimates]
    if mode == "live":
        live = holding.HoldingFilter()
        return np.array([live.step_features(*frame) for frame in frames])
    seen, keypoints_m, time_s = zip(*frames, strict=True)
    return holding.offline_features(np.array(time_s), seen, np.array(keypoints_m), take.floor.up)


def fit_holding(all_takes: list[Take]) -> None:
    states, weights = np.concatenate([true_states(take) for take in all_takes]), {}
    for mode in MODES:
        features = np.concatenate([holding_features(take, mode) for take in all_takes])
        mean, scale = features.mean(0), features.std(0)
        model = MLPClassifier((16,), "tanh", alpha=0.5, learning_rate_init=0.005, random_state=0)
        (first, second), biases = model.fit((features - mean) / scale, states).coefs_, model.intercepts_
        weights[f"{mode}.0.weight"], weights[f"{mode}.0.bias"] = (
            first / scale[:, None],
            biases[0] - mean / scale @ first,
        )
        # A likelihood, since how often each state comes is the chain's to say.
        weights[f"{mode}.1.weight"], weights[f"{mode}.1.bias"] = second, biases[1] - np.log(np.bincount(states))
    store_weights(holding.WEIGHTS_FILE, weights)


def fit_joint_errors(all_takes: list[Take], poses: dict[str, list[dict[int, FinalPose]]]) -> None:
    weights = {}
    for mode in MODES:
        features, misses_m = [], []
        for take, found in zip(all_takes, poses[mode], strict=True):
            true_m = in_camera(take.truth, take.truth.joints_m)
            features += [pose.error_features for pose in found.values()]
            misses_m += [pose.keypoints_m[:JOINT_COUNT] - true_m[frame] for frame, pose in found.items()]
        misses_m = np.linalg.norm(misses_m, axis=2).ravel().clip(1e-4, 1)
        model = GammaRegressor(alpha=0, fit_intercept=False, solver="newton-cholesky")
        weights[mode] = model.fit(np.concatenate(features), misses_m).coef_
    store_weights(joint_errors.WEIGHTS_FILE, weights)


def fit_angle_errors(all_takes: list[Take], poses: dict[str, list[dict[int, FinalPose]]]) -> None:
    rows = defaultdict(list)
    for mode in MODES:
        for take, found in zip(all_takes, poses[mode], strict=True):
            log = PoseLog(Shelf())
            for frame, pose in found.items():
                log.add(frame, take.time_s[frame], pose, take.body.joints_m, take.floor, live=mode == "live")
            motion = take.frames.motion([log], take.body, ())
            angles = measure(motion.rotvecs, motion.joints_m, take.body.joints_m)[0]
            # The allowance for real depth is to widen the angles' errors too, so they are fitted without it.
            fields = np.sqrt(np.maximum(motion.error_m**2 - joint_errors.JOINT_ERROR.real_m**2, 1e-6)), motion.sources
            for name, features in angle_errors.angle_signs(angles, slice(None), *fields):
                misses = np.abs((getattr(angles, name) - getattr(take.true_angles, name) + 180) % 360 - 180)
                rows[name].append(np.c_[features.reshape(misses.size, -1), np.log(misses.ravel() + 1e-4)])
    weights, rng = {}, np.random.default_rng(0)
    for name, parts in rows.items():
        table = np.concatenate(parts)
        table = rng.permutation(table[np.isfinite(table).all(1)])[:12_000]
        model = QuantileRegressor(quantile=angle_errors.COVERED, alpha=0, fit_intercept=False, solver="highs-ipm")
        weights[name] = model.fit(table[:, :-1], table[:, -1]).coef_
        weights[name][angle_errors.HIDDEN_SIGN] += np.log(HIDDEN_MARGIN)
    store_weights(angle_errors.WEIGHTS_FILE, weights)


def fit(all_takes: list[Take]) -> None:
    """Each rests on the one before."""
    fit_holding(all_takes)
    poses = {mode: [take.poses(mode) for take in all_takes] for mode in MODES}
    fit_joint_errors(all_takes, poses)
    fit_angle_errors(all_takes, poses)


if __name__ == "__main__":
    drawn = chain(takes(Path(sys.argv[1]), SEEDS), takes(Path(sys.argv[1]), BENCH_SEEDS, ("onto a bench",)))
    fit([take for _, *filmed in drawn if (take := estimated(*filmed))])
