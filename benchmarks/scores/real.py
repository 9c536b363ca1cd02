"""Verdicts on real Kinect clips: of people who only stand or walk, of people who bend, and of a clip that is disturbed.

    python -m benchmarks.scores.real SHARED [--every 1]

SHARED holds bench/, which decodes the clips, and data/rooms. Each labelled stretch is scored alone, with the rest of
its clip excluded. Each clip of daily living is also analysed with fresh synthetic noise, and less its first three
frames.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from ergodepth import analyze, rescore
from ergodepth.ergonomics import Task, TaskRow

SHARED = Path(sys.argv.pop(1))
sys.path.insert(0, str(SHARED / "bench"))
import score  # noqa: E402
import staging  # noqa: E402
import trust  # noqa: E402

SHORTEST_FRAMES = {"stand": 40, "bend": 20}


def analysed(recording: dict):
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(f"{scratch}/clip.npz", **recording)
        return analyze(f"{scratch}/clip.npz")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth clip")
    verdicts, bent, same = {name: Counter() for name in SHORTEST_FRAMES}, [], {"noise": [], "three frames less": []}
    for clip, spans in list(score.room_labels(SHARED / "data").items())[:: parser.parse_args().every]:
        recording = score.room_recording(SHARED / f"data/rooms/{clip}.mp4")
        result = analysed(recording)
        for frames, (posture, *others) in spans:
            bent += result.assessment.reba.final.max(0)[frames].tolist() * (posture == "bend")
            if not others and frames.stop - frames.start >= SHORTEST_FRAMES.get(posture, np.inf):
                outside = [(0, frames.start / 30), (frames.stop / 30, np.inf)]
                rows = [TaskRow(a, b, "exclude") for a, b in outside if a < b and a <= result.motion.time_s[-1]]
                verdicts[posture][rescore(result, Task(rows)).findings.verdict] += 1
        if clip.startswith("adl"):
            noisy = recording | {"depth": staging.with_noise(recording["depth"] / np.float32(1000))}
            for found, disturbed in zip(same.values(), (noisy, trust.cut(recording, slice(3, None))), strict=True):
                found.append(analysed(disturbed).findings.verdict == result.findings.verdict)
    for posture, counts in verdicts.items():
        print(posture, dict(counts))
    print("median REBA of a deep bend", np.median(bent))
    for name, found in same.items():
        print(f"same verdict with {name}: {sum(found)} of {len(found)}")


if __name__ == "__main__":
    main()
