"""The survey says what was found."""

import io
import re
from dataclasses import replace

import pytest
from PIL import Image

from ergodepth import InputError, Result, follow_up, load_result, save_result, what_if
from ergodepth.core.faults import CameraFault
from ergodepth.core.language import languages, translated
from ergodepth.ergonomics.task.rows import WORD_SETS
from ergodepth.results.wording import BURDEN_CRITERIA, COLUMN_WORDS
from ergodepth.study.columns import TABLES

from .typed import HAND, LIFT, html, rows, values

TAPED = {"origin_h_cm": 55, "origin_v_cm": 15, "destination_h_cm": 30, "destination_v_cm": 90}


def hazards(study, job):
    """Return the first task's finding and text for each hazard, in the sheet of the job that was added last."""
    found = rows(study)
    start = max(at for at, row in enumerate(found) if row[:1] == ["Hazard"])
    return {row[0]: row[1:] for row in found[start + 1 : start + 6]}


@pytest.fixture
def short(short_cycle, tmp_path):
    """A few seconds of a deep bend, with empty hands."""
    deepest = short_cycle.truth.joints_m[:, 15, 1].argmin()
    still = short_cycle.truth.at([deepest] * 40)
    motion = replace(still, time_s=short_cycle.truth.time_s[:40], load_m=None)
    return save_result(Result(motion, short_cycle.body), tmp_path / "bent", report=False).folder


@pytest.fixture
def lift_free(short_cycle, tmp_path):
    """A few seconds of standing."""
    motion = replace(short_cycle.truth.at([0] * 40), time_s=short_cycle.truth.time_s[:40], load_m=None)
    return save_result(Result(motion, short_cycle.body), tmp_path / "standing", report=False).folder


def test_a_recorded_lift_has_each_hazard_with_its_figures(study, stored):
    study.put("tasks", job="Sorting", task="Seen", recordings=stored, hours_per_day=4, load_kg=15, lifts_per_min=2.5)
    found = hazards(study, "Sorting")
    assert [found[name][0] for name in ("Repetition", "Awkward posture", "Excessive force")] == ["Found"] * 3
    assert (
        "Load: 15 kg, 600 times a day" in found["Excessive force"][1]
        and "Lift 15 kg from" in found["Excessive force"][1]
    )
    assert "2.5 lifts a minute" in found["Repetition"][1] and "Trunk bent" in found["Awkward posture"][1]
    assert "; Revised Strain Index, ACGIH hand activity (Needs" in html(study)


def test_one_recorded_lift_settles_neither_the_days_rate_nor_its_burden_task(study, stored):
    def seen():
        return (outcome := study.outcome()).tasks["Sorting", "Seen"], outcome

    study.put("tasks", job="Sorting", task="Seen", recordings=stored, hours_per_day=4, load_kg=15, burden="5")
    task, outcome = seen()
    assert "lifts_per_min" in task.worst.needs and 9 in outcome.burdens_of(task, "needs_input")
    assert " h. Where no rate was seen or entered" in html(study)
    study.put("tasks", job="Sorting", task="Seen", lifts_per_min=0.05)
    task, outcome = seen()
    assert "lifts_per_min" not in task.worst.needs and not outcome.burdens_of(task, "needs_input")
    assert "Where no rate" not in html(study)


def test_a_short_recording_with_no_stated_load_does_not_clear_a_day(study, lift_free):
    study.put("tasks", job="Sorting", task="Watch", recordings=lift_free, hours_per_day=8)
    outcome = study.outcome()
    assert outcome.job("Sorting").provisional and outcome.tasks["Sorting", "Watch"].worst.needs == ["load_kg"]
    assert "Check that it shows the whole task." in html(study)
    study.put("tasks", job="Sorting", task="Watch", load_kg=0)
    assert not study.outcome().job("Sorting").provisional


def test_a_load_of_unknown_weight_does_not_clear_the_back(study, stored):
    def back():
        return [row for row in rows(study) if row[:1] == ["L5/S1 compression"]][-1]

    study.put("tasks", job="Sorting", task="Seen", recordings=stored, hours_per_day=4)
    assert back()[2] == "Negligible ?" and "the score could be" in back()[3]
    study.put("tasks", job="Sorting", task="Seen", load_kg=4)
    assert back()[2] == "Negligible" and re.fullmatch("Lift 4 kg .*: Within the 3,400 N action limit", back()[3])


def test_a_light_load_is_named_and_is_no_hazard_and_what_was_not_looked_at_says_so(study):
    study.put("tasks", job="Sorting", task="Trays", load_kg=3, burden="none")
    found = hazards(study, "Sorting")
    measures = "From H 45 cm, V 20 cm, A 0° to H 45 cm, V 100 cm, A 0° (taped). "
    measures += "HM 0.56, VM 0.83, DM 0.88, AM 1.00, FM 0.91, CM 1.00"
    assert found["Repetition"][0] == "Not found"
    assert found["Excessive force"] == ["Not found", "Load: 3 kg, 120 times a day\n" + measures]
    assert found["Awkward posture"][0] == "Not assessed" and "No posture was typed or recorded" in html(study)


def test_a_burden_task_of_low_risk_enters_the_plan(study):
    study.put(
        "tasks", job="Sorting", task="Typing", hours_per_day=4, hand_work="keyboard", trunk_flexion_deg=0, posture="sit"
    )
    outcome = study.outcome()
    assert outcome.risk_of(outcome.tasks["Sorting", "Typing"]) <= 1
    assert any("Typing" in row[1] and "Burden task no.: 1" in row[2] for row in rows(study) if len(row) == 8)


def test_a_short_recording_proposes_and_only_a_ruling_with_its_reason_settles(study, short):
    study.put("tasks", job="Sorting", task="Bent", recordings=short, hours_per_day=6, support="none", burden="none")
    names = {"job": "Sorting", "task": "Bent", "number": 4}

    def status():
        outcome = study.outcome()
        return outcome.job("Sorting").burden_status(4), any(
            "proposes burden task 4" in each for each in outcome.open_points
        )

    assert status() == ("proposed", True)
    with pytest.raises(InputError, match="reason is empty"):
        study.put("burdens", **names, ruling="reject")
    study.put("burdens", **names, ruling="reject", reason="Only at the start of a shift")
    assert status() == ("does_not_apply", False) and "Only at the start of a shift" in html(study)
    study.put("burdens", **names, ruling="confirm")
    assert "the amount is an estimate" in html(study) and "Burden task 4: an estimated" in html(study)
    study.put("burdens", **names, ruling="confirm", amount=2.5)
    assert "an estimate" not in html(study)
    assert status() == ("applies", False) and study.outcome().job("Sorting").burdens[4] == (2.5, 2.5)


def test_taped_values_go_before_the_cameras_and_stand_in_for_a_lift_that_was_not_found(study, stored, short):
    said = {"hours_per_day": 2, "load_kg": 12, "lifts_per_min": 2, "grip": "good", **TAPED}
    for name, recordings in (("Typed", None), ("Seen", stored), ("Unseen", short)):
        study.put("tasks", job="Sorting", task=name, recordings=recordings, origin_a_deg=0, destination_a_deg=0, **said)
    tasks = study.outcome().tasks
    assert len({values(tasks["Sorting", name])["niosh"] for name in ("Typed", "Seen", "Unseen")}) == 1
    assert tasks["Sorting", "Unseen"].lifting.hardest == tasks["Sorting", "Typed"].lifting.hardest
    assert not load_result(stored).task.rows


@pytest.mark.parametrize("recorded", [True, False])
def test_the_assessor_chooses_the_method(study, stored, recorded):
    said = {"recordings": stored, "load_kg": 12} if recorded else LIFT | {"trunk_flexion_deg": 10}
    study.put("tasks", job="Sorting", task="Chosen", hours_per_day=2, method="OWAS", **said)
    task = study.outcome().tasks["Sorting", "Chosen"]
    assert [key for key, _value, risk, _meaning in task.worst.methods if risk is not None] == [
        "owas"
    ] and not task.lifting
    study.put("tasks", job="Sorting", task="Chosen", method="strain_index")
    task = study.outcome().tasks["Sorting", "Chosen"]
    assert task.lifting and any("could not be applied" in note for note in task.worst.notes)


def test_eight_hours_are_frequency_five(study):
    found = []
    for hours in (3.9, 4, 7.9, 8):
        study.put("tasks", job="Sorting", task="Trays", hours_per_day=hours, **HAND)
        found.append(study.outcome().tasks["Sorting", "Trays"].frequency)
    assert found == ["", "4", "4", "5"]


def test_both_languages_print_the_notices_own_words(study):
    pages = [html(study, lang=lang) for lang in ("en", "ko")]
    assert all(translated(each, "ko") in page for each in BURDEN_CRITERIA.values() for page in pages)
    assert "임의로 자세를 바꿀 수 없는 조건에서" in pages[1]


def test_a_simulated_after_is_marked_with_what_was_changed(study, stored):
    raised = save_result(what_if(load_result(stored), work_height_m=0.75), "raised", report=False)
    study.put("tasks", job="Sorting", task="Seen", recordings=stored, hours_per_day=2, load_kg=12, **TAPED)
    study.put("plan", job="Sorting", task="Seen", measure="A stand", after=raised.folder, cost=3500000)
    outcome = study.outcome()
    assert float(values(outcome.afters[0])["niosh"]) < float(values(outcome.tasks["Sorting", "Seen"])["niosh"])
    (row,) = [row for row in rows(study) if len(row) == 8 and "A stand" in row[3]]
    assert "the work at 75 cm" in row[3]
    assert "simulated" in row[7] and "simulated" not in row[6] and "3,500,000원" in html(study, lang="ko")


def test_a_photograph_is_kept_upright_and_without_its_place(study, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretPhone"
    exif.get_ifd(0x8825).update({1: "N", 2: (37.0, 33.0, 59.0)})
    Image.new("RGB", (4000, 3000), "red").save("IMG 1.jpg", exif=exif, comment="SecretPlace", xmp=b"SecretXmp")
    study.put("tasks", job="Loading", task="Boxes", photos="IMG 1.jpg")
    (path,) = study.entries["tasks"][0].paths("photos", study.folder)
    (tmp_path / "IMG 1.jpg").unlink()
    with Image.open(io.BytesIO(content := path.read_bytes())) as kept:
        assert kept.size == (1200, 1600) and not kept.getexif() and b"Secret" not in content
    assert path.parent == study.folder / "photos" and "Photograph of the work" in html(study)
    (tmp_path / "note.jpg").write_text("no picture")
    with pytest.raises(InputError, match="cannot be read as a photograph"):
        study.put("tasks", job="Loading", task="Boxes", photos="note.jpg")


@pytest.mark.parametrize("lang", languages())
def test_every_choice_can_be_typed_as_it_is_offered(study, lang):
    for table, spec in TABLES.items():
        for name, column in spec.columns.items():
            for word, label in (column.words or {each: COLUMN_WORDS[each] for each in WORD_SETS.get(name, ())}).items():
                assert study._entry(table, {name: translated(label, lang)})[name] == word


def test_the_start_of_a_choice_will_do_and_a_wrong_one_lists_the_choices_in_the_users_language(study):
    study.put("site", occasion="정기")
    assert study.entries["site"][0]["occasion"] == "regular"
    for table, cells, offered in (
        ("site", {"occasion": "수시"}, "정기"),
        ("tasks", {"job": "a", "grip": "글쎄"}, "보통"),
    ):
        with pytest.raises(InputError) as refusal:
            study.put(table, **cells)
        assert offered in translated(refusal.value, "ko")


def test_a_change_of_nothing_changes_no_taped_score_and_a_follow_up_tapes_again(study, stored):
    same = save_result(what_if(load_result(stored), load_kg=12), "same", report=False)
    study.put("tasks", job="Sorting", task="Seen", recordings=stored, hours_per_day=2, load_kg=12, **TAPED)
    study.put("plan", job="Sorting", task="Seen", measure="Nothing", after=same.folder)
    outcome = study.outcome()
    assert values(outcome.afters[0]) == values(outcome.tasks["Sorting", "Seen"])
    assert [task["origin_v_cm"] for task in follow_up(study, "later").entries["tasks"]] == ["20", "20", ""]


@pytest.mark.parametrize(
    ("finding", "answers"),
    [
        (
            "Not found",
            ["none", "진동 없음", "특이사항 없음", "없음(장갑 착용)", "없다", "미사용", "N/A", "No vibration."],
        ),
        ("to be asked", ["", "미확인", "?", "Unknown"]),
        ("Found", ["임팩트 렌치", "Air screwdriver", "Nozzle"]),
        ("See note", ["장갑 없음, 그라인더 사용", "Grinder, with no gloves"]),
    ],
)
def test_an_answer_that_denies_a_hazard_is_no_finding(study, finding, answers):
    for answer in answers:
        study.put("tasks", job="Sorting", task="Trays", vibration=answer)
        assert hazards(study, "Sorting")["Vibration"][0] == finding, answer


def test_an_awkward_posture_of_low_risk_is_found_and_a_chosen_method_hides_nothing(study):
    study.put("tasks", job="Sorting", task="Trays", load_kg=30, trunk_flexion_deg=25, method="reba", burden="none")
    assert hazards(study, "Sorting")["Awkward posture"][0] == "Found"
    assert any(
        "by the usual methods its risk would be high (Lifting index" in each for each in study.outcome().open_points
    )


def test_a_job_whose_load_is_not_given_has_a_question_mark_after_its_risk(study, stored):
    def marked():
        return [cell for row in rows(study) if "Sorting" in row for cell in row if cell.endswith(" ?")]

    study.put("tasks", job="Sorting", task="Seen", recordings=stored, hours_per_day=4)
    assert len(marked()) == 2 and "? marks a risk that is provisional" in html(study)
    study.put("tasks", job="Sorting", task="Seen", load_kg=40, lifts_per_min=2, grip="poor")
    assert not marked()


def test_the_survey_says_why_a_recording_has_no_verdict_and_whose_it_is(study, short_cycle, tmp_path):
    steep = replace(short_cycle.truth, faults=(CameraFault("steep"),))
    folder = save_result(Result(steep, short_cycle.body), tmp_path / "ceiling", report=False).folder
    study.put("tasks", job="Sorting", task="Above", recordings=folder, hours_per_day=4)
    assert "Sorting / Above: ceiling has no verdict. The camera looks down on the person too steeply" in html(study)
