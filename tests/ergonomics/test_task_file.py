from dataclasses import replace

import numpy as np
import pytest

from ergodepth.core.errors import InputError
from ergodepth.ergonomics import Task, TaskRow, read_task, write_task
from ergodepth.ergonomics.task.conditions import conditions_of
from ergodepth.ergonomics.task.files import as_task

BOXES = TaskRow(0, 90, name="상자", load_kg=12.5, grip="fair", wrist=("bent", "deviated"), hours_per_day=3)


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "task.csv").write_bytes(text.encode(encoding))
    return read_task(tmp_path / "task.csv")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("start_s,end_s,name,load_kg,grip,wrist,hours_per_day\n0,90,상자,12.5,fair,bent deviated,3\n", "utf-8"),
        (
            "Line 3\n\nFrom;To;Task;Load (kg);Coupling;Wrist;Hours\n;1:30;상자;12,5 kg;FAIR;bent + deviated;3\n",
            "utf-16",
        ),
        ("시작,종료,작업명,하중,손잡이,손목,작업시간,비고\r\n0,0:01:30,상자,12.5,보통,굽힘 편향,3,메모\r\n", "cp949"),
    ],
)
def test_a_task_reads_the_same_however_it_was_typed(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == Task((replace(BOXES, note="메모" * ("비고" in text)),))


def test_a_written_task_reads_back(tmp_path):
    task = Task((BOXES, TaskRow(5.125, 7, "lift", "=1+1", origin_h_cm=40, control=False), TaskRow(95, kind="exclude")))
    write_task(tmp_path / "task.csv", task)
    assert read_task(tmp_path / "task.csv") == task
    with pytest.raises(InputError, match="already exists"):
        write_task(tmp_path / "task.csv", Task())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start_s,end_s,load_kg\n10,5,1\n", "line 2.*range"),
        ("start_s,load_kg\n0,-1\n", "load_kg must be"),
        ("start_s,grip\n0,firm\n", "Choose from: good"),
        ("start_s,load_lb\n0,20\n", "load_lb.*load_kg"),
        ("start_s,end_s,load_kg\n0,10,1\n5,15,2\n", "overlap"),
        ("name,start_s,end_s,hours_per_day\na,0,5,20\nb,5,9,5\n", "more than a day"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_an_inner_row_replaces_only_what_it_gives():
    conditions = conditions_of(Task((TaskRow(10, 20, load_kg=3), BOXES)), np.array([0.0, 10, 20, 90]))
    found = [(conditions.at(frame).load_kg, conditions.at(frame).grip) for frame in range(4)]
    assert found == [(12.5, "fair"), (3, "fair"), (12.5, "fair"), (None, None)]


def test_rows_are_chosen_by_recording_and_must_lie_within_it():
    task = Task((TaskRow(load_kg=1, recording="Monday"), TaskRow(50, load_kg=2, recording="tuesday")))
    assert [row.load_kg for row in task.for_recording("monday", 10).rows] == [1]
    for stem, message in (("tuesday", "ends at 10"), ("friday", "no row")):
        with pytest.raises(InputError, match=message):
            task.for_recording(stem, 10)


def test_a_task_is_given_as_itself_as_its_file_or_not_at_all(tmp_path):
    task = read(tmp_path, "recording,load_kg\nmon.day.mcap,1\nv1.2,2\n")
    assert [row.recording for row in task.rows] == ["mon.day", "v1.2"]
    assert [as_task(each) for each in (task, str(tmp_path / "task.csv"), None)] == [task, task, Task()]


def test_a_task_has_at_most_20000_rows():
    with pytest.raises(InputError, match="20,001"):
        Task([TaskRow(kind="exclude")] * 20_001)


def test_a_lift_across_two_tasks_takes_from_each_and_tasks_are_told_by_name(tmp_path):
    task = read(
        tmp_path, "start_s,end_s,kind,name,load_kg\n0,2,task,box,1\n2,4,task,bag,2\n4,6,task,box,3\n1,3,lift,,\n"
    )
    conditions = conditions_of(task, np.arange(6.0))
    assert [(conditions.at(at).kind, conditions.at(at).load_kg) for at in (0, 1, 2)] == [
        ("task", 1),
        ("lift", 1),
        ("lift", 2),
    ]
    assert conditions.named("box").tolist() == [True, True, False, False, True, True]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("start_s,end_s,kind,action,method,key_s\n62,65.5,action,hand_work,rula,63\n", "utf-8"),
        ("Start;End;Action;Decided by;Key posture\n1:02;65,5;Hand work;RULA;1:03\n", "utf-16"),
        ("시작,종료,동작,평가기법,대표자세\n62,65.5,손작업,Rula,63\n", "cp949"),
    ],
)
def test_an_action_reads_the_same_however_it_was_typed(tmp_path, text, encoding):
    task = Task((TaskRow(62, 65.5, "action", action="hand_work", method="rula", key_s=63),))
    assert read(tmp_path, text, encoding) == task
    write_task(tmp_path / "again.csv", task)
    assert read_task(tmp_path / "again.csv") == task


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,2,,bend,,", "Choose from: walk, rest"),
        ("1,2,,,ocra,", "Choose from: reba"),
        ("1,2,,reach,,5", "key_s is 5"),
        ("1,2,action,,,", "needs an action"),
        ("1,2,exclude,reach,,", "belong on a row whose kind is action"),
        ("1,3,,reach,,\n2,4,,hold,,", "overlap"),
    ],
)
def test_a_wrong_action_names_its_cause(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, f"start_s,end_s,kind,action,method,key_s\n{rows}\n")


def test_the_assessors_actions_outlast_a_task_that_has_no_say_on_them(tmp_path):
    action, pin = TaskRow(1, 2, "action", action="hold"), TaskRow(3, 4, "pin", reason="Seen", assessor="A")
    earlier = Task((action, pin))
    assert read(tmp_path, "load_kg,item,reason\n5,,\n").after(earlier).rows == (TaskRow(load_kg=5), action)
    assert read(tmp_path, "load_kg,action\n5,\n").after(earlier).rows == (TaskRow(load_kg=5), pin)


@pytest.mark.parametrize("header", ["action,method", "동작,평가기법", "Action taken,posture"])
def test_a_users_own_columns_about_a_task_are_no_actions(tmp_path, header):
    task = read(tmp_path, f"start_s,end_s,load_kg,{header}\n0,9,15,lift,by hand\n")
    assert task.rows == (TaskRow(0, 9, load_kg=15),) and "not used" in task.notes[0]
