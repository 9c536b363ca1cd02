"""How the time to export a study's survey grows with its jobs, as Word, PDF and HTML.

python -m benchmarks.commands.document_speed [--jobs 15] [--lang ko]

One study has that many jobs, and another ten times as many. Each job has a worker, a measure and three unit tasks. One
of those has a result of a simulated lift, and so a picture. "Export" is all of ``Study.export`` once the results have
been read, and "writing" is its last step alone. Each figure is the least processor time of three runs.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ergodepth import Result, Study, save_result
from ergodepth.reports.document.writing import write_document
from ergodepth.simulate.cycle import work_cycle
from ergodepth.study.survey.document import hazard_survey_of

LIFT = {"grip": "good", "lifts_per_min": 2, "origin_h_cm": 40, "origin_v_cm": 30, "destination_v_cm": 100}


def study_of(count: int, folder: Path, result: Path) -> Study:
    study, jobs = Study.create(folder), [f"포장 {number}" for number in range(count)]
    tasks = []
    for number, job in enumerate(jobs):
        common = {"job": job, "hours_per_day": 1 + number / count, "load_kg": 5 + number % 20}
        tasks.append(common | {"task": "Filmed", "recordings": shutil.copytree(result, folder / str(number))})
        tasks += [common | LIFT | {"task": task} for task in ("Stacking", "Loading")]
    study.put_all(
        {
            "jobs": [{"process": f"Line {number // 5}", "job": job} for number, job in enumerate(jobs)],
            "tasks": tasks,
            "workers": [{"worker": f"Nguyễn {number}", "job": job} for number, job in enumerate(jobs)],
            "plan": [{"job": job, "task": "Stacking", "measure": "Raise the pallet to the waist"} for job in jobs],
        }
    )
    return study


def least_s(work: Callable[[], None]) -> float:
    times_s = []
    for _run in range(3):
        began_s = time.process_time()
        work()
        times_s.append(time.process_time() - began_s)
    return min(times_s)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=15)
    parser.add_argument("--lang", default="ko")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root, cycle = Path(scratch), work_cycle(steps=("lift",))
        save_result(Result(cycle.truth, cycle.body), root / "lift", report=False)
        studies = [study_of(count, root / str(count), root / "lift") for count in (options.jobs, 10 * options.jobs)]
        documents = [hazard_survey_of(study.outcome(), options.lang) for study in studies]
        print(f"| form | step | {options.jobs} jobs | {10 * options.jobs} jobs | growth |\n|---|---|---|---|---|")
        for path in (root / f"survey{suffix}" for suffix in (".docx", ".pdf", ".html")):
            steps = {
                "export": [partial(study.export, path, lang=options.lang, overwrite=True) for study in studies],
                "writing": [partial(write_document, document, path, options.lang) for document in documents],
            }
            for step, works in steps.items():
                few_s, many_s = map(least_s, works)
                print(f"| {path.suffix} | {step} | {few_s:.2f} s | {many_s:.2f} s | {many_s / few_s:.1f} |", flush=True)
