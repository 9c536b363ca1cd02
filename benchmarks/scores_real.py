"""Verdicts on real Kinect clips: of people who only stand or walk, and of people who bend.

    python benchmarks/scores_real.py SHARED [--every 1]

SHARED holds bench/score.py, which decodes the clips, and data/rooms. Each labelled stretch is scored alone, with the
rest of its clip excluded. Medium or above counts as a risk.
"""

import argparse
import runpy
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from ergodepth.ergonomics import RISK_NAMES, Task, TaskRow
from ergodepth.results.analysis import analyze
from ergodepth.results.changes import rescore

SHORTEST_FRAMES = {"stand": 40, "bend": 20}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth clip")
    options = parser.parse_args()
    bench, verdicts = runpy.run_path(options.shared / "bench/score.py"), {name: Counter() for name in SHORTEST_FRAMES}
    for clip, spans in list(bench["room_labels"](options.shared / "data").items())[:: options.every]:
        spans = [(f, p[0]) for f, p in spans if len(p) == 1 and f.stop - f.start >= SHORTEST_FRAMES.get(p[0], np.inf)]
        if not spans:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            np.savez(f"{scratch}/clip.npz", **bench["room_recording"](options.shared / f"data/rooms/{clip}.mp4"))
            result = analyze(f"{scratch}/clip.npz")
        for frames, posture in spans:
            outside = [(0, frames.start / 30), (frames.stop / 30, np.inf)]
            rows = [TaskRow(a, b, "exclude") for a, b in outside if a < b and a <= result.motion.time_s[-1]]
            findings = rescore(result, Task(rows)).findings
            verdict = "nobody" if findings.risk is None else RISK_NAMES[findings.risk]
            verdicts[posture][verdict] += 1
            if ((findings.risk or 0) >= 2) != (posture == "bend"):
                print(f"{clip} frames {frames.start}-{frames.stop} {posture}: {verdict} {findings.risks}")
    for posture, counts in verdicts.items():
        print(posture, dict(counts))


if __name__ == "__main__":
    main()
