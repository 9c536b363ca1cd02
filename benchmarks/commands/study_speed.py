"""Elapsed time of the command for a report as PDF and Word, and for a study of many recordings.

python -m benchmarks.commands.study_speed [--recordings 200]

The study's results are copies of one, of a simulated lift of ten seconds. Five unit tasks make a job.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pypdf

from ergodepth import Study, analyze, write_recording
from ergodepth.simulate.cycle import work_cycle


def timed(what: str, *words: object) -> None:
    began_s = time.perf_counter()
    subprocess.run([sys.executable, "-P", "-m", "ergodepth", *map(str, words)], check=True, capture_output=True)
    print(f"| {what} | {time.perf_counter() - began_s:.1f} s |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", type=int, default=200)
    count = parser.parse_args().recordings
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        write_recording(work_cycle(steps=("walk", "lift")).recording, root / "lift.mcap")
        result = analyze(root / "lift.mcap", root, report=False)
        for suffix in (".pdf", ".docx"):
            timed(f"{suffix} of {result.motion.time_s[-1]:.0f} s", "export", result.folder, root / f"a{suffix}")
        print(f"| pages of that PDF | {len(pypdf.PdfReader(root / 'a.pdf').pages)} |")
        folders, study = (
            [shutil.copytree(result.folder, root / str(at)) for at in range(count)],
            Study.create(root / "site"),
        )
        tasks = [
            {"job": at // 5, "task": at, "recordings": each, "hours_per_day": 1} for at, each in enumerate(folders)
        ]
        study.put_all({"jobs": [{"process": "a", "job": job} for job in range(-(-count // 5))], "tasks": tasks})
        timed(f"first update of {count} results", "study", "update", study.folder)
        (root / "task.csv").write_text("load_kg\n12\n", encoding="utf-8")
        timed("rescoring one", "rescore", folders[0], "--task", root / "task.csv")
        timed("update after that", "study", "update", study.folder)
        for suffix in (".pdf", ".docx", ".xlsx"):
            timed(f"the study as {suffix}", "export", study.folder, root / f"b{suffix}")
