from dataclasses import replace

import numpy as np
import pytest

from ergodepth.core.errors import InputError
from ergodepth.core.motion import PER_FRAME
from ergodepth.ergonomics.task.rows import Task, TaskRow
from ergodepth.gui.edits import WHOLE, Span, labelled, with_value
from ergodepth.gui.panels.timeline_rows import Row, TimelineRows
from ergodepth.gui.replay.editor import ResultEditor
from ergodepth.render.colours import RISK
from ergodepth.results.store.files import load_result


def set_load(editor, load_kg):
    editor.edit(lambda now: replace(now, task=with_value(now.task, WHOLE, "load_kg", float(load_kg))))


def test_edits_outlive_a_crash_and_so_does_their_undoing(folder):
    editor = ResultEditor(load_result(folder))
    editor.edit(lambda now: replace(now, labels=labelled(now.labels, editor.recording, Span(1.0, 2.0), "용접", "Kim")))
    set_load(editor, 9)
    after_crash = ResultEditor(load_result(folder))
    assert after_crash.edits == editor.edits and after_crash.unsaved
    after_crash.undo()
    assert not after_crash.unsaved and after_crash.edits.labels and not after_crash.can_undo
    editor.refresh()
    assert editor.edits == after_crash.edits
    while editor.can_undo:
        editor.undo()
    again = ResultEditor(load_result(folder))
    assert (again.edits.labels, again.edits.task.rows, again.problem) == ((), (), None)
    assert not list(folder.glob("*.before*"))


def test_an_action_edited_before_the_assessor_gave_a_name_is_theirs_and_stays_saved(folder):
    editor = ResultEditor(load_result(folder))
    for row in (TaskRow(1, 2, "action", action="reach"), TaskRow(kind="about", item="assessor", value="Kim")):
        editor.edit(lambda now, row=row: replace(now, task=Task((*now.task.rows, row))))
    editor.save(editor.edits.task, "en", report=False)
    saved = load_result(folder)
    assert saved.task.of_kind("action")[0].assessor == "Kim" and not ResultEditor(saved).unsaved


def test_a_file_edited_elsewhere_is_read_and_a_copy_kept_before_it_is_rewritten(folder):
    editor, typed = ResultEditor(load_result(folder)), "Start;End;Grip;note\n1;2,5;poor;ask the foreman\n"
    (folder / "task.csv").write_text(typed)
    set_load(editor, 9)
    assert [(row.load_kg, row.grip) for row in editor.edits.task.rows] == [(9, None), (None, "poor")]
    set_load(editor, 10)
    assert [path.read_text() for path in folder.glob("task.before*")] == [typed]


def test_a_file_that_cannot_be_read_is_never_replaced(folder):
    (folder / "task.csv").write_text("start_s,end_s,load_kg\n0,1,lots\n")
    editor = ResultEditor(load_result(folder))
    with pytest.raises(InputError, match="lots"):
        set_load(editor, 9)
    assert "lots" in (folder / "task.csv").read_text()
    (folder / "task.csv").unlink()
    set_load(editor, 9)
    assert editor.edits.task.rows[0].load_kg == 9


def test_the_timeline_shows_one_brief_action_among_many_frames_and_nothing_in_a_gap(folder):
    result = load_result(folder)
    frames, brief = np.zeros(6000, int), Task((TaskRow(12.34, 12.37, "action", action="other"),))
    frames[1234:1237] = result.findings.moments[0]
    arrays = {
        name: each[frames]
        for name in PER_FRAME.keys() - {"time_s"}
        if (each := getattr(result.motion, name)) is not None
    }
    time_s = np.arange(6000) / 100 + 40 * (np.arange(6000) >= 3000)
    long = replace(result, motion=replace(result.motion, time_s=time_s, **arrays), task=brief)
    risk, rows = long.assessment.risk, TimelineRows(long.motion, long.assessment)
    picture, _ = rows.drawn((Row.RISK,), Span(0, 100), 100)
    shown = picture[-2] / 255
    assert risk[1235] > risk[0] and shown[12] == pytest.approx(RISK[risk[1235]], abs=0.01)
    assert shown[5] == pytest.approx(RISK[risk[0]], abs=0.01)
    assert (picture[1:-1, 31:69] == picture[1, 5]).all()
    assert (rows.drawn((Row.ACTIONS,), Span(0, 100), 100)[0][1:-1, 32:69] == picture[1, 5]).all()
