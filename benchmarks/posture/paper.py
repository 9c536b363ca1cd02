"""The paper's protocol on the real room clips: python -m benchmarks.posture.paper SHARED_FOLDER

It trains on 71 frames of four postures, from nothing, and tests on 75 others. Nothing that it trains is kept.
"""

import runpy
import sys
from pathlib import Path

import numpy as np

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.core.camera import Intrinsics
from ergodepth.pipeline.offline.recording import observe
from ergodepth.posture.model_selection import select_model
from ergodepth.posture.training_set import TrainingSet

TRAINING = {"stand": 30, "bend": 13, "squat": 17, "crawl": 11}
TEST = {"stand": 31, "bend": 14, "squat": 19, "crawl": 11}
PAPER = (24 / 31, 11 / 14, 17 / 19, 11 / 11, 63 / 75)
EVERY = {"stand": 12, "bend": 3, "squat": 2, "crawl": 2}
FEATURES = ("pixels", "silhouette", "pose", "learned")
DRAWS = 10


def room_frames(shared: Path, every: dict[str, int]) -> dict[str, np.ndarray]:
    """Every kind of feature, of the labelled frames in which someone is found."""
    scorer, rows, missed = runpy.run_path(str(shared / "bench/score.py")), [], 0
    for clip, spans in scorer["room_labels"](shared / "data").items():
        wanted = [(span, names[0]) for span, names in spans if len(names) == 1 and names[0] in every]
        postures = {frame: name for span, name in wanted for frame in range(span.start, span.stop, every[name])}
        if postures:
            file = scorer["room_recording"](shared / f"data/rooms/{clip}.mp4")
            lens = Intrinsics(*file["intrinsics"], *file["depth"].shape[:0:-1])
            recording = ArrayRecording(file["depth"], 0.001, lens, file["time_s"])
            for frame, seen in zip(sorted(postures), observe(recording, frames=sorted(postures)), strict=True):
                if np.isfinite(seen.descriptor).all():
                    rows.append((*map(seen.features, FEATURES), postures[frame], clip))
                else:
                    missed += 1
    print(f"{len(rows)} frames with someone found, and {missed} without, which are left out")
    return dict(zip((*FEATURES, "postures", "clips"), map(np.array, zip(*rows, strict=True)), strict=True))


def draw(postures, clips, apart: bool, rng) -> tuple[np.ndarray, np.ndarray]:
    """Training and test frames: from different clips, or from any."""
    while True:
        first = np.isin(clips, [clip for clip in np.unique(clips) if rng.random() < 0.5])
        first = first if apart else rng.random(len(clips)) < 0.5
        pools = [
            [(np.flatnonzero(side & (postures == name)), count) for name, count in counts.items()]
            for side, counts in ((first, TRAINING), (~first, TEST))
        ]
        if all(len(pool) >= count for side in pools for pool, count in side):
            return tuple(np.concatenate([rng.choice(*each, replace=False) for each in side]) for side in pools)


def successes(frames, features: str, apart: bool) -> np.ndarray:
    rng, postures, rows = np.random.default_rng(0), frames["postures"], []
    for _ in range(DRAWS):
        training, test = draw(postures, frames["clips"], apart, rng)
        vectors = frames[features]
        model = select_model(TrainingSet(vectors[training], postures[training]), np.full(len(training), ""), features)
        right = np.array([*model.classes, ""])[model.lle_svm.judge(vectors[test]).argmax(1)] == postures[test]
        rows.append([*(right[postures[test] == name].mean() for name in TEST), right.mean()])
    return np.mean(rows, 0)


def table(frames) -> None:
    rows = {("the paper's Table 3", "its own room"): PAPER}
    for apart, split in ((False, "the same clips"), (True, "other clips")):
        rows |= {(features, split): successes(frames, features, apart) for features in FEATURES}
    print("| features | test frames from |", " | ".join(TEST), "| all |\n" + "|---" * 7 + "|")
    for names, shares in rows.items():
        print("|", " | ".join([*names, *(f"{share:.0%}" for share in shares)]), "|")


if __name__ == "__main__":
    table(room_frames(Path(sys.argv[1]), EVERY))
