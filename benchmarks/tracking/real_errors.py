"""Whether the errors that joints state are large enough on real depth.

python -m benchmarks.tracking.real_errors SHARED_FOLDER [--causal]

Each row divides the mean distance from a reference by the mean error that was stated. Over 1, the errors are too small.
Kinect's skeleton and OpenPose err too, which raises their rows. Two trackings of one clip share some of their error,
which lowers the rows of the mirror image. One constant offset for each joint is taken out of the first two.
"""

import importlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ergodepth import Motion, TrackSettings, open_recording, track
from ergodepth.core.joints import JOINT_NAMES, MIRRORED, Source
from training.tracker.takes import in_camera

SHARED = Path(sys.argv[1])
sys.path.insert(0, str(SHARED / "bench"))
score, trust = map(importlib.import_module, ("score", "trust"))

ACROSS_SHARE = np.pi / 4
"""Of the mean length of an error that is alike in all directions, this much lies across the line of sight."""
Rows = tuple[np.ndarray, np.ndarray, np.ndarray]
"""(frames, joints, 3) misses, with the stated errors and the sources."""


def tracked(recording: dict) -> Motion:
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(f"{scratch}/clip.npz", **recording)
        with open_recording(f"{scratch}/clip.npz") as opened:
            return track(opened, TrackSettings(causal="--causal" in sys.argv))


def of_references(recording: dict) -> Rows:
    motion, joints = tracked(recording), [JOINT_NAMES.index(name) for name in recording["reference_names"]]
    return in_camera(motion, motion.joints_m[:, joints]), motion.error_m[:, joints], motion.sources[:, joints]


def against_kinect() -> Iterator[Rows]:
    for recording in score.person_recordings(SHARED / "data", 1):
        joints_m, *stated = of_references(recording)
        yield joints_m - recording["reference_joints"], *stated


def against_openpose() -> Iterator[Rows]:
    recording = dict(np.load(SHARED / "data/realsense/standing.npz"))
    (joints_m, *stated), (focal, centre) = of_references(recording), np.split(recording["intrinsics"], 2)
    yield (
        (joints_m[..., :2] - (recording["reference_pixels"] - centre) / focal * joints_m[..., 2:]) / ACROSS_SHARE,
        *stated,
    )


def against_the_mirror() -> Iterator[Rows]:
    for clip in list(score.room_labels(SHARED / "data"))[::2]:
        recording = score.room_recording(SHARED / f"data/rooms/{clip}.mp4")
        mirror = recording | {
            "depth": recording["depth"][:, :, ::-1],
            "intrinsics": recording["intrinsics"] - [0, 0, 1, 0],
        }
        one, other = tracked(recording), tracked(trust.cut(mirror, slice(1, None)))
        misses_m = in_camera(one, one.joints_m[1:]) - in_camera(other, other.joints_m[:, MIRRORED]) * (-1, 1, 1)
        yield misses_m / 2**0.5, one.error_m[1:], one.sources[1:]


if __name__ == "__main__":
    print("| reference | joints | stated, mm | found, mm | ratio |\n" + "|---" * 5 + "|")
    for reference in (against_kinect, against_openpose, against_the_mirror):
        misses_m, error_m, sources = map(np.concatenate, zip(*reference(), strict=True))
        offsets_m = 0 if reference is against_the_mirror else np.nanmedian(misses_m, 0)
        found_m = np.linalg.norm(misses_m - offsets_m, axis=2).clip(max=1)
        for name, chosen in (("measured", sources == Source.MEASURED), ("others", sources != Source.MEASURED)):
            if (known := chosen & np.isfinite(found_m + error_m)).any():
                stated, found = 1000 * error_m[known].mean(), 1000 * found_m[known].mean()
                print(
                    f"| {reference.__name__} | {known.sum()} {name} |",
                    f"{stated:.0f} | {found:.0f} | {found / stated:.2f} |",
                )
