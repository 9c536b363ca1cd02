"""Planning work and dragging a limb, with the mouse."""

import numpy as np
import pytest

from ergodepth import Plan, Step, Thing, load_result, save_result, simulate_plan
from ergodepth.ergonomics.angles import HANDS
from ergodepth.gui.panels.pointing import Pane

PALLET, BENCH = Thing("pallet", (-1.2, 0, 0), name="Pallet"), Thing("bench", (1.2, 0, 0), name="Bench")


@pytest.fixture
def in_window(monkeypatch):
    """Says where a point of the world was last drawn."""
    panes, made = [], Pane.__init__
    monkeypatch.setattr(Pane, "__init__", lambda pane, *given: made(pane, *given) or panes.append(pane))
    return lambda *point_m: panes[-1].in_window(np.array(point_m))


def test_a_plan_is_clicked_together_kept_as_a_draft_and_simulated(reviewing, tmp_path, in_window):
    folder = save_result(simulate_plan(Plan((PALLET, BENCH))), tmp_path / "cell", report=False).folder
    with reviewing(folder) as user:
        user.click("Lift")
        user.click(in_window(-0.85, 0.15, 0))
        user.click(in_window(0.7, 0.9, 0))
        user.enter("Load, kg", "14")
    with reviewing(folder) as user:
        user.click("Simulate")
        user.rest()
        assert any(text.startswith("cycle time") for text in user.texts)
    lift = load_result(folder).assessment.lifts[0]
    assert lift.conditions.load_kg == 14 and lift.origin.v_m < 0.45 and lift.destination.v_m > 0.9
    assert not (folder / "plan.draft.csv").exists()


def test_a_dragged_hand_is_locked_in_a_plan(reviewing, tmp_path):
    planned = simulate_plan(Plan((BENCH,), steps=(Step("hold", "Bench", seconds=6),)), cycles=1)
    folder = save_result(planned, tmp_path / "cell", report=False).folder
    with reviewing(folder, "plan") as user:
        user.click(user.on_timeline(0.5))
        user.click("Drag a hand or a foot")
        x, y = user.page.steps.plan.handles.places["right_hand"]
        user.drag((x, y), (x, y - 40))
        user.rest()
    changed = load_result(folder)
    assert [lock.limb for place in changed.plan.places for lock in place.locks] == ["right_hand"]
    left_m, right_m = changed.motion.joints_m[len(planned.motion.time_s) // 2, HANDS, 1]
    assert right_m > left_m + 0.1


def test_a_changed_plan_cannot_be_signed_until_it_is_simulated_and_keeps_the_answers(reviewing, tmp_path):
    planned = simulate_plan(Plan((BENCH,), steps=(Step("hold", "Bench", seconds=30),)))
    folder = save_result(planned, tmp_path / "cell", report=False).folder
    with reviewing(folder, "missing") as user:
        user.enter("Hours a day", "3")
        user.click("Next: Sign the report")
        user.enter("Assessor", "Kim")
        user.click("step plan")
        user.enter("Every, s", "60")
    with reviewing(folder) as user:
        user.click("step sign")
        user.click("Report")
        assert "Assessor" not in user.texts and not user.page.busy and not (folder / "report.html").exists()
        user.click("Simulate")
        user.rest()
        user.click("step sign")
        assert "Assessor" in user.texts
    task = (again := load_result(folder)).task
    assert (again.plan.takt_s, task.given("assessor"), again.assessment.conditions.at(0).hours_per_day) == (
        60,
        "Kim",
        3,
    )
