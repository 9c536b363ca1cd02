from dataclasses import replace

import numpy as np
import pytest

from ergodepth.core.errors import InputError
from ergodepth.core.joints import Source
from ergodepth.ergonomics.actions.segment import Segment
from ergodepth.ergonomics.task.files import read_task, write_task
from ergodepth.ergonomics.task.rows import Task, TaskRow
from ergodepth.gui import action_edits as edits
from ergodepth.gui.edits import WHOLE, Span, with_judgement, with_kind, with_value
from ergodepth.gui.panels.action_strip import ActionStrip
from ergodepth.gui.replay.overview import overview_of
from ergodepth.render.colours import SOURCE
from ergodepth.results.action_wording import action_score
from ergodepth.results.readout import readout_at
from ergodepth.results.result import Result
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import SMALL, Shot


@pytest.fixture(scope="module")
def found(lift_between_rests):
    """One lift of a load that is stated and not seen, between two stretches with empty hands."""
    motion = replace(lift_between_rests.motion, load_m=None)
    return replace(lift_between_rests, motion=motion, task=Task((TaskRow(load_kg=15.0),)))


def edited(result, change, *given):
    return replace(result, task=change(result.task, result.assessment, *given))


def lift_of(result):
    return next(action for action in result.assessment.actions if action.kind == "lift")


def cut(result):
    return [(action.kind, action.segment.start, action.segment.stop) for action in result.assessment.actions]


def test_confirming_changes_no_score_and_not_a_lift_takes_the_load_away(found):
    (lift,) = overview_of(found).proposed
    confirmed = edited(found, edits.confirmed, [lift])
    assert cut(confirmed) == cut(found) and lift_of(confirmed).score == lift.score
    assert not overview_of(confirmed).proposed and "confirmed" not in confirmed.findings.needs
    empty = edited(found, edits.not_lifted, [lift]).assessment
    assert not empty.lifts and not empty.holding.any() and empty.action_at(lift.key_frame).kind == "reach"


def test_not_a_lift_parts_the_reaches_that_were_taken_for_one_move():
    take = work_cycle(steps=("bend", "squat"), shot=Shot(SMALL, fps=15))
    stated = Result(take.truth, take.body, task=Task((TaskRow(load_kg=12),)))
    (move,) = overview_of(stated).proposed
    reaches = [
        [start for kind, start, _stop in cut(each) if kind == "reach"]
        for each in (edited(stated, edits.not_lifted, [move]), Result(take.truth, take.body))
    ]
    assert reaches[0] == reaches[1] and len(reaches[0]) == 2


def test_a_method_and_a_key_posture_confirm_nothing_and_outlast_every_later_edit(found, tmp_path):
    key = lift_of(found).segment.middle
    result = edited(found, edits.with_method, [lift_of(found)], "rula")
    result = edited(result, edits.with_key_posture, lift_of(result), key)
    assert lift_of(result).proposed and len(result.task.of_kind("action")) == 1
    noted = (replace(row, note="seen on site") if row.kind == "action" else row for row in result.task.rows)
    result, (start_s, end_s) = replace(result, task=Task(tuple(noted))), edits.action_span(lift_of(found))
    for step in (
        lambda task, work, action: edits.with_action_kind(task, work, action, "hold"),
        lambda task, work, action: edits.with_times(task, work, action, Span(start_s + 0.3, end_s - 0.3)),
        lambda task, work, action: edits.split_at(task, work, action, key - 3),
        lambda task, work, action: edits.merged(task, work, [edits.neighbour(work, action, -1), action]),
        lambda task, work, action: with_value(task, WHOLE, "grip", "poor"),
    ):
        write_task(tmp_path / "task.csv", edited(result, step, result.assessment.action_at(key)).task, overwrite=True)
        result = replace(result, task=read_task(tmp_path / "task.csv"))
        action = result.assessment.action_at(key)
        assert (action.kind, action.method, action.key_frame) == ("hold", "rula", key)
    (row,) = result.task.of_kind("action")
    assert (row.start_s, row.end_s, row.note) == (
        pytest.approx(start_s + 0.3),
        pytest.approx(end_s - 0.3),
        "seen on site",
    )
    assert cut(edited(result, edits.as_found, [action])) == cut(found)


def test_a_split_is_exact_and_its_boundary_moves_as_one(found):
    lift, work = lift_of(found), found.assessment
    at = lift.segment.middle
    result = edited(found, edits.split_at, lift, at)
    assert {("lift", lift.segment.start, at), ("lift", at, lift.segment.stop)} <= set(cut(result))
    second = result.assessment.action_at(at)
    later = edits.action_span(second)._replace(start_s=edits.frame_span(work, at + 4).start_s)
    assert ("lift", lift.segment.start, at + 4) in cut(edited(result, edits.with_times, second, later))
    with pytest.raises(InputError, match="after its first"):
        edited(found, edits.split_at, lift, lift.segment.start)
    with pytest.raises(InputError, match="end after it starts"):
        edited(found, edits.with_times, lift, Span(3, 2))


def test_merging_with_rest_hides_no_lift(found):
    result = edited(found, edits.merged, edits.actions_in(found.assessment, WHOLE))
    assert [kind for kind, *_ in cut(result)] == ["lift"] and result.findings.risk >= found.findings.risk


def test_a_choice_for_a_range_stays_with_the_other_actions_in_it(found):
    result = replace(found, task=Task((*found.task.rows, TaskRow(kind="action", method="owas"))))
    result = edited(result, edits.with_method, [lift_of(result)], None)
    assert all((action.method == "owas") == (action.kind != "lift") for action in result.assessment.actions)


def test_every_method_that_is_offered_can_decide(found):
    for action in (lift_of(found), found.assessment.actions[0]):
        offered = edits.methods_for(found.assessment, action)
        assert ("niosh" in offered) == (action.kind == "lift") and "strain_index" not in offered
        for key in offered:
            assert edited(found, edits.with_method, [action], key).assessment.action_at(action.key_frame).method == key


def test_a_method_that_cannot_be_applied_is_counted(found):
    result = edited(found, edits.with_method, found.assessment.actions, "niosh")
    assert overview_of(result).unapplied == len(found.assessment.actions) - 1 > 0


def test_no_lift_over_a_confirmed_one_has_the_last_word(found):
    task = edited(found, edits.confirmed, [lift_of(found)]).task
    assert not replace(found, task=with_kind(task, edits.action_span(lift_of(found)), "no_lift")).assessment.lifts


def test_accepting_its_key_posture_makes_a_guessed_action_count_with_the_same_score(found):
    unseen = replace(found, motion=replace(found.motion, sources=np.full_like(found.motion.sources, Source.TEMPLATE)))
    action = overview_of(unseen).for_review[0]
    assert readout_at(unseen.assessment, action.key_frame).standing == "for review"
    pin = TaskRow(*edits.frame_span(unseen.assessment, action.key_frame), "pin", reason="seen", assessor="Kim")
    accepted = replace(unseen, task=with_judgement(unseen.task, pin)).assessment.action_at(action.key_frame)
    assert accepted.counts and (accepted.score, accepted.risk) == (action.score, action.risk)


def test_at_a_key_posture_the_window_has_the_reports_score(found):
    for element in found.findings.elements:
        said = readout_at(found.assessment, element.typical.key_frame)
        assert (said.score, said.risk) == (action_score(element.typical), element.risk)


def test_the_strip_shows_the_one_action_for_review_among_ten_thousand(found):
    lift = lift_of(found)
    actions = [replace(lift, segment=Segment("reach", 80 * at, 80 * at + 80)) for at in range(10_000)]
    actions[4321] = replace(actions[4321], by_method={lift.method: replace(lift.finding, guessed=True)})
    band, first = np.zeros((16, 100, 3)), np.arange(100) * 8000
    assert ActionStrip(actions, None).paint(band, first, first + 8000)[43] == 4349
    assert np.flatnonzero((band[-1] == SOURCE[Source.TEMPLATE]).all(1)).tolist() == [43]
