"""The overview: which part of the body bears a job's risk, the moment behind it, and how far the plan has come."""

import pytest
from pypdf import PdfReader

from ergodepth import follow_up, load_result, rescore, save_result, what_if
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.study.overview import overview_of

from .typed import HAND, LIFT


def job_in(study, name):
    return next(job for job in overview_of(study.outcome()).jobs if job.day.name == name)


def risks(job):
    return {part: evidence.risk for part, evidence in job.parts.items()}


def test_typed_work_gives_its_risk_to_the_part_that_bears_it(study):
    assert risks(job_in(study, "Loading")) == {"trunk": 2}
    study.put("jobs", process="Line", job="Screwing")
    study.put("tasks", job="Screwing", task="Screws", hours_per_day=7, **HAND | {"effort": 7})
    study.put("tasks", job="Screwing", task="Looking", hours_per_day=1, neck_flexion_deg=40, trunk_flexion_deg=5)
    job = job_in(study, "Screwing")
    assert set(job.parts) == {"neck", "arm"} and job.parts["arm"].risk == job.day.risk == job.worst.risk
    assert (job.worst.task.name, job.worst.result) == ("Screws", None)


def test_the_days_lifts_together_raise_the_back(study):
    light = LIFT | {"load_kg": 7}
    study.put("tasks", job="Sorting", task="Trays", **light)
    assert risks(job_in(study, "Sorting")) == {"trunk": 1}
    study.put("tasks", job="Sorting", task="More", hours_per_day=6, **light)
    job = job_in(study, "Sorting")
    assert risks(job) == {"trunk": job.day.risk} and job.day.risk > 1


def test_a_recorded_risk_leads_to_the_key_posture_whose_colours_it_is(study, stored):
    loaded = save_result(rescore(load_result(stored), Task([TaskRow(load_kg=20)])), stored, report=False)
    study.put("jobs", process="Store", job="Seen")
    study.put("tasks", job="Seen", task="Lift", recordings=stored, hours_per_day=1)
    for _from_the_kept_digest in (False, True):
        job, frame = job_in(study, "Seen"), loaded.findings.moments[0]
        assert job.worst.result.samefile(stored) and job.worst.found.time_s == pytest.approx(
            loaded.motion.time_s[frame]
        )
        assert job.parts["trunk"].risk == job.day.risk == max(risks(job).values()) > job.parts["neck"].risk


def test_a_measure_goes_from_wanted_to_planned_simulated_and_recorded_again(study, stored, tmp_path):
    def stage(of):
        return next(each.stage for each in overview_of(of.outcome()).measures if each.entry["task"] == "Boxes")

    stages, row = [stage(study)], {"job": "Loading", "task": "Boxes", "measure": "A stand"}
    study.put("plan", **row)
    stages.append(stage(study))
    raised = what_if(load_result(stored), load_kg=12, raise_m=0.4)
    study.put("plan", **row, after=save_result(raised, tmp_path / "raised", report=False).folder)
    assert [*stages, stage(study), stage(follow_up(study, "later"))] == ["undecided", "planned", "simulated", "checked"]


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_overview_of_a_large_study_is_one_sheet(study, stored, lang):
    names = [f"Assembling the rear door of line {number}" for number in range(14)]
    task = {"task": "Lifting the panel to the jig", "hours_per_day": 6, "load_kg": 20, "recordings": stored}
    tasks = [{"job": name, **task, "recordings": stored if at < 3 else "", **LIFT} for at, name in enumerate(names)]
    study.put_all({"jobs": [{"process": "Body", "job": name} for name in names], "tasks": tasks})
    study.export("survey.pdf", lang=lang)
    second = PdfReader("survey.pdf").pages[1].extract_text()
    assert second.split("\n")[1 if second[0].isdigit() else 0].strip() == {"en": "Findings", "ko": "조사 결과"}[lang]
