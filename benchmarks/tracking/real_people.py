"""Real cut-out people in a RealSense's noise, and from the waist up at a bench.

python -m benchmarks.tracking.real_people SHARED_FOLDER [noisy] [waist_up]
    [--command 'ergodepth analyze --causal'] [--every N]

The people are real Kinect depth. The wall, the bench and the noise are synthetic.
"""

import importlib
import sys
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(sys.argv.pop(1), "bench")))
score, staging, trust = map(importlib.import_module, ("score", "staging", "trust"))

WALL_BEHIND_M, BLUR_PIXELS = 1.0, 2.0
NOISE, GRAIN_PIXELS = 0.0055 / 2, 5.0
"""Half of what a RealSense was measured to have, in 1 / metres, and alike over about 12 pixels."""
HEAD_M = (1.35, 1.85)


def as_realsense(depth_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    waves = cv2.GaussianBlur(rng.standard_normal(depth_m.shape, np.float32), (0, 0), GRAIN_PIXELS)
    inverse = cv2.GaussianBlur(1 / depth_m.astype(np.float32), (0, 0), BLUR_PIXELS) + NOISE * waves / waves.std()
    return np.rint(1000 / inverse).astype(np.uint16)


def before_a_wall(person: dict, rng: np.random.Generator) -> dict:
    """With no picture of the empty room, and no floor."""
    wall_m = np.nanmedian(person["reference_joints"][..., 2]) + WALL_BEHIND_M
    depth = np.array([as_realsense(np.where(frame > 0, frame / 1000, wall_m), rng) for frame in person["depth"]])
    return {name: array for name, array in person.items() if name != "background"} | {"depth": depth}


def noisy(command: list[str], data: Path, every: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    recordings = [before_a_wall(person, rng) for person in score.person_recordings(data, every)]
    error_m, known, moved = score.joint_errors(recordings, score.analyze(command, recordings))
    return {"within_10cm": (error_m[known] < 0.1).mean(), "moved_within_10cm": (error_m[moved] < 0.1).mean()}


def at_a_bench(person: dict, rng: np.random.Generator) -> dict:
    """The bench runs from the worker to the camera, which is raised so that the top is the widest plane in view."""
    own, top_m, forward_m = staging.Stage.about(person), rng.uniform(0.8, 1.0), rng.uniform(0.4, 0.9)
    pitch, eye_m = np.radians(rng.uniform(5, 18)), np.array([0, rng.uniform(1.35, 1.7), forward_m - 2.8])
    axes = np.array([[1, 0, 0], [0, -np.cos(pitch), -np.sin(pitch)], [0, -np.sin(pitch), np.cos(pitch)]])
    stage = staging.Stage(own.intrinsics, own.shape, axes, -eye_m @ axes)
    room_m = np.minimum(stage.room(), stage.box((-4, 0, -1.6), (4, top_m, -0.3)))
    room_m = np.minimum(room_m, stage.box((-9, 0, 1.0), (9, 3, 1.2)))
    depths_m, joints_m = zip(*(stage.place(person, frame, 0, 0) for frame in range(90)), strict=True)
    return stage.film([np.minimum(room_m, depth_m) for depth_m in depths_m], joints_m, person["reference_names"])


def waist_up(command: list[str], data: Path, every: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    people = score.person_recordings(data, 1, trust.STANDING_ACTIONS)[::every]
    results = score.analyze(command, [at_a_bench(person, rng) for person in people])
    heads_m = np.concatenate([result.world(["head"])[:, 0, 1] for result in results])
    return {
        "standing": np.mean([result.column("posture") == "stand" for result in results]),
        "head_at_a_standing_height": ((heads_m > HEAD_M[0]) & (heads_m < HEAD_M[1])).mean(),
        "lowest_head_m": np.nanmin(heads_m),
        "highest_head_m": np.nanmax(heads_m),
    }


if __name__ == "__main__":
    score.main(noisy, waist_up)
