"""A study is made and edited in the window."""

from ergodepth import Result, Study, save_result


def test_a_job_and_its_task_are_entered_and_ranked(working, folder, tmp_path):
    study = Study.create(tmp_path / "site")
    with working() as user:
        user.drop(study.folder)
        user.click("tab Jobs")
        user.enter("Process", "Store")
        user.enter("Job", "Loading")
        user.click("Add")
        user.click("tab Unit tasks")
        user.click("Job")
        user.click("option 1")
        user.enter("Unit task", "Boxes")
        user.click("Add")
        user.drop(folder)
        user.enter("Hours a day", "30")
        assert "from 0 to 24" in user.window.ui.notice.message
        user.enter("Hours a day", "2:30")
        user.click("tab Overview")
        user.until(lambda: "2.5" in user.texts)
        user.click("missing 2")
        user.until(
            lambda: "Still missing" in user.texts and "Hours a day" not in user.texts and "Workload (A)" in user.texts
        )
        user.click("Show all fields")
        assert "2.5" in user.texts and "From the interview" in user.texts
        user.click("Export")
        user.click("survey.docx")
        user.rest()
    (task,) = study.entries["tasks"]
    assert task.paths("recordings", study.folder) == [folder] and (study.folder / "documents/survey.docx").exists()


def test_a_proposed_burden_task_is_ruled_on_and_questionnaires_are_handed_out(working, short_cycle, tmp_path):
    study = Study.create(tmp_path / "site")
    lift = save_result(Result(short_cycle.truth, short_cycle.body), tmp_path / "lift", report=False).folder
    task = {"job": "J", "task": "T", "recordings": lift, "hours_per_day": 8, "support": "none", "load_kg": 4}
    study.put_all({"jobs": [{"process": "P", "job": "J"}], "tasks": [task], "workers": [{"worker": "A", "job": "J"}]})
    outcome = study.outcome()
    number = outcome.proposals[0][1]
    with working() as user:
        user.drop(study.folder)
        user.until(lambda: user.page.overview)
        user.click("missing 0")
        estimate = f"The camera's estimate is {outcome.job('J').likely(number):.1f} h a day."
        user.until(lambda: any(text.startswith(estimate) for text in user.texts))
        user.click("Ruling")
        user.click("option 2")
        user.enter("Reason", "Only when the pallet is empty")
        user.click("Add")
        user.click("tab Symptoms")
        user.click("Choose the folder")
        user.choose(tmp_path / "nurse")
        user.rest()
    assert [(int(row["number"]), row["ruling"]) for row in study.entries["burdens"]] == [(number, "reject")]
    assert (tmp_path / "nurse/key.xlsx").exists()
