"""A study is made and edited in the window."""

from ergodepth import Study, WindowOptions


def test_a_job_and_its_task_are_entered_and_ranked(working, folder, tmp_path):
    from ergodepth.gui.study.window import StudyWindow

    study = Study.create(tmp_path / "site")
    with working(lambda display: StudyWindow(display, study, WindowOptions())) as user:
        user.click("tab Jobs")
        user.enter("Process", "Store")
        user.enter("Job", "Loading")
        user.click("Add")
        user.click("tab Unit tasks")
        user.click("Job")
        user.click("option 1")
        user.enter("Unit task", "Boxes")
        user.click("Add")
        user.display.window.dispatch_event("on_file_drop", 0, 0, [str(folder)])
        user.enter("Hours a day", "30")
        assert "from 0 to 24" in user.window.ui.notice.message
        user.enter("Hours a day", "2:30")
        user.click("tab Findings")
        user.until(lambda: "2.5" in user.texts)
        assert any("Boxes: still to give" in text for text in user.texts)
        user.click("Export")
        user.click("survey.docx")
        user.rest()
    (task,) = study.entries["tasks"]
    assert task.paths("recordings", study.folder) == [folder] and (study.folder / "documents/survey.docx").exists()
