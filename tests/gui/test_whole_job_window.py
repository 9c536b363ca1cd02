"""The whole job by mouse and keys: from the first page to a signed report, an improved workstation and a survey."""

import time
import webbrowser

from pypdf import PdfReader

from ergodepth import Study, load_result
from ergodepth.capture.recording import SIMULATED
from ergodepth.core.language import catalogue, translated
from ergodepth.gui.study.table_tab import FROM_THE_RESULT
from ergodepth.gui.toolkit.keys import KEYS
from ergodepth.results.action_wording import action_score
from ergodepth.study.overview import overview_of


def test_from_the_first_page_to_a_signed_pdf_a_redesign_and_a_survey(working, stored_once, home, monkeypatch):
    work, opened = home / "ergodepth-work", []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    with working(played=stored_once / "lift.npz", lang="ko") as user:
        user.click("card Record")
        user.rest()
        user.click("Next: Record the work")
        user.enter("Name", "Boxes/A")
        user.enter("Load, kg", "18")
        user.click("Start recording")
        user.until(lambda: user.page.path)  # The playing ends, and the recording is analysed.
        folder, verdict = user.page.path, user.page.result.findings
        assert folder.parent == work / "recordings/results" and folder.name.startswith("Boxes-A 2")
        assert SIMULATED in user.page.result.notes and not user.page.result.task.given("recorded")
        assert user.page.playhead.frame == verdict.moments[0] and verdict.deciding.typical.load_kg == 18
        assert translated(action_score(verdict.deciding.typical), "ko") in user.texts and "RULA" not in user.texts

        user.click("Show the worst action")
        assert user.page.playhead.selected_frames()[0] == verdict.deciding.typical.segment.start
        user.click("Next: Answer what is missing")
        user.enter("Hours a day", "2")
        assert user.settle().assessment.conditions.at(0).hours_per_day == 2

        user.click("Next: Sign the report")
        user.enter("Assessor", "Kim")
        user.click("Sign and save the PDF")
        assert user.window.ui.notice.failure and not any(folder.glob("exports/*"))
        x, y = user.place_of("signature")
        user.drag((x - 60, y + 20), (x + 60, y - 20))
        user.click("Sign and save the PDF")
        user.rest()
        user.click("Open it")
        (signed,) = folder.glob("exports/*.signed.pdf")
        first_page = PdfReader(signed).pages[0]
        assert "Kim" in first_page.extract_text() and time.strftime("%Y-%m-%d") in first_page.extract_text()
        (signature,) = (each.image.convert("L") for each in first_page.images if each.image.size == (600, 200))
        assert signature.getpixel((300, 100)) < 100 < signature.getpixel((300, 20)) and opened == [signed.as_uri()]

        user.click("Next: Redesign the work")
        user.click("Find improvements")
        user.rest()
        user.click("Keep this design as a result")
        user.rest()
        better = user.page.path
        assert load_result(better).findings.risk < load_result(folder).findings.risk

        user.click("Home")
        user.rest()
        assert {folder.name, better.name} <= set(user.texts)
        user.click("card New study")
        user.do("type", "Plant")
        user.click("Create")
        user.rest()
        user.click("Add a recording")
        for name in ("Your work", "recordings", f"{folder.name}.mcap"):
            user.click(name)
        assert translated(FROM_THE_RESULT(answer="18"), "ko") in user.texts
        user.enter("Process", "Store")
        user.enter("Job", "Loading")
        user.click("Add")
        user.until(lambda: "Loading" in str(user.page.overview.conclusions))

        user.click("trunk 1")
        user.rest()
        assert (user.page.path, user.page.playhead.frame) == (folder, user.page.result.findings.moments[0])
        user.click("Back to the study")
        user.until(lambda: getattr(user.page, "overview", None))
        user.click("measure 0")
        user.enter("Measure", "A lift table")
        user.click("Add")
        user.click("redesign 0")
        user.click("tab Unit tasks")
        assert translated(FROM_THE_RESULT(answer="2"), "ko") in user.texts
        user.click("tab Overview")
        user.until(lambda: user.page.overview.stages["simulated"] == 1)
        user.click("Write the survey")
        user.until(lambda: user.window.ui.notice and user.window.ui.notice.path)

    study = Study(work / "studies/Plant")
    assert study.entries["tasks"][0].paths("recordings", study.folder) == [folder]
    assert study.entries["plan"][0].paths("after", study.folder) == [better]
    overview = PdfReader(study.folder / "documents/survey.pdf").pages[0].extract_text()
    assert all(text in overview for text in ("Plant", "Loading", "A lift table", "허리"))
    assert any("simulated, and not filmed: 1." in each for each in overview_of(study.outcome()).conclusions)
    english = {phrase for (_context, phrase), korean in catalogue.phrases("ko").items() if korean != phrase}
    assert user.written & english <= {"English", *KEYS.values()} and not user.clipped
