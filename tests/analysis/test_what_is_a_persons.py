"""What was entered or ruled for a person stays with them, whoever is the main worker and whatever is analysed."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ergodepth import InputError, Result, Source, choose_worker, dismiss_person, join_people, load_result, save_result
from ergodepth.analysis.live_saving import LiveSaver
from ergodepth.analysis.motions import one_person
from ergodepth.analysis.recording import in_place_of
from ergodepth.capture.hints import CameraHints
from ergodepth.cli.main import main
from ergodepth.core.errors import UnavailableError
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.ergonomics.task.files import write_task
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.posture.labels import Label, read_labels, write_labels
from ergodepth.results.store import files
from ergodepth.results.store.entered import edited_task
from ergodepth.results.store.person_labels import apart

SIGNED = {"reason": "Seen on site", "assessor": "A1"}
WORK = {TaskRow(load_kg=12.0), TaskRow(0, 0.2, "exclude"), TaskRow(kind="about", item="site", value="Plant 1")}


def stature(value):
    return TaskRow(kind="override", item="stature_cm", value=value)


ROWS = {
    "ann": {
        stature(181.0),
        TaskRow(0.2, 0.6, "override", item="trunk_flexion_deg", value=35.0, **SIGNED),
        TaskRow(0.2, 0.4, "pin", **SIGNED),
        TaskRow(0.6, 0.8, "dismiss", **SIGNED),
        TaskRow(0.2, 0.8, "action", action="reach"),
        TaskRow(1.0, 1.6, "lift"),
        TaskRow(1.7, 1.9, "no_lift"),
    },
    "bob": {stature(161.0), TaskRow(1.2, 1.8, "lift")},
    "cy": {TaskRow(kind="override", item="mass_kg", value=70.0), TaskRow(4.6, 4.8, "pin", **SIGNED)},
    "dee": {stature(150.0)},
}
TRACKS = {"ann": (0.0, 0, 15), "bob": (1.0, 0, 30), "cy": (-1.0, 20, 30), "dee": (2.0, 0, 10)}
"""Each one's place across the floor, first frame and end, at 5 frames a second."""


@pytest.fixture(autouse=True)
def without_scores(monkeypatch):
    """Scoring takes most of the time of a save, and nothing here reads its files."""
    monkeypatch.setattr(files, "summary_of", lambda result: {})
    monkeypatch.setattr(files, "write_frames", lambda result, path: path.touch())


@pytest.fixture
def analysis(short_cycle, tmp_path):
    """Return what makes an analysis of some people, the main worker first, within some frames."""
    still = replace(short_cycle.truth.at(np.zeros(30, int)), time_s=np.arange(30) / 5)
    (recording := tmp_path / "shift.npz").write_bytes(b"depth")

    def track(name, first, end):
        across_m, comes, goes = TRACKS[name]
        away = ~np.isin(np.arange(30), range(max(first, comes), min(end, goes)))
        joints_m = still.joints_m + np.array([across_m - still.joints_m[0, 0, 0], 0, 0])
        motion = replace(
            still,
            joints_m=np.where(away[:, None, None], np.nan, joints_m),
            rotvecs=np.where(away[:, None, None], np.nan, still.rotvecs),
            sources=np.where(away[:, None], Source.MISSING, still.sources),
        )
        return Result(motion, short_cycle.body, recording)

    def made(names, first=0, end=30, **values):
        worker, *others = (track(name, first, end) for name in names.split())
        return replace(worker, others=others, **values)

    return made


@pytest.fixture
def home(analysis, tmp_path):
    whole = analysis("ann bob cy dee", task=Task((*WORK, *ROWS["ann"])))
    others = [replace(each, task=Task(ROWS[name])) for each, name in zip(whole.others, [*ROWS][1:], strict=True)]
    return save_result(replace(whole, others=others), tmp_path / "shift", report=False).folder


def analyse(result, home):
    return save_result(in_place_of(result, home, None), home, report=False)


def who(result):
    across_m = result.motion.joints_m[:, 0, 0]
    return "+".join(name for name, track in TRACKS.items() if np.isclose(across_m, track[0], atol=0.01).any())


def state(home):
    """Each one's number, name and rows, as the window would show them."""
    result = load_result(home)
    return {
        int(each.folder.name) if each is not result else 1: (
            who(each),
            set(edited_task(each.folder, each.stem, each.task).rows),
        )
        for each in (result, *result.others)
    }


def as_entered(*names):
    """The state in which the people of these numbers have just their own rows."""
    return {at: (name, ROWS[name] | (WORK if at == 1 else set())) for at, name in enumerate(names, 1) if name}


def test_the_chosen_worker_brings_their_rows_and_choosing_back_restores_all(home):
    choose_worker(home, 2)
    assert state(home) == as_entered("bob", "ann", "cy", "dee")
    choose_worker(home, 2)
    assert state(home) == as_entered("ann", "bob", "cy", "dee")
    assert not (home / "absent").exists() and not (home / "dismissed").exists()


def test_rows_about_the_work_that_someone_brings_apply_where_they_fit_and_leave_with_them(home, capsys):
    fits, clashes = {TaskRow(1, 2, load_kg=5.0), TaskRow(3, 4, "exclude")}, TaskRow(load_kg=3.0)
    other = load_result(home / "people/2")
    own = replace(other, task=Task((*fits, clashes, *ROWS["bob"])), scoring=other.scoring.changed({"day_hours": 6}))
    save_result(own, own.folder, report=False)
    before = state(home)
    assert main(["people", str(home), "--main", "2"]) == 0
    assert state(home)[1] == ("bob", WORK | fits | ROWS["bob"]) and "contradicts them: 1" in capsys.readouterr().err
    save_result(load_result(home), home, report=False)
    assert choose_worker(home, 2).others[0].scoring.day_hours == 6 and state(home) == before


def test_a_dismissed_worker_takes_their_rows_along(home):
    dismiss_person(home, 1)
    assert state(home) == as_entered("bob", "", "cy", "dee")
    assert set(load_result(home / "dismissed/1").task.rows) == ROWS["ann"]


@pytest.mark.parametrize(("one", "names"), [(1, "ann+cy"), (4, "cy+dee")])
def test_a_joined_person_has_the_rows_of_both(home, one, names):
    join_people(home, one, 3)
    rows = set().union(*(ROWS[name] for name in names.split("+")), WORK if one == 1 else ())
    assert state(home)[min(one, 3)] == (names, rows)


@pytest.mark.parametrize("way", ["choose", "analyse"])
def test_unsaved_edits_labels_and_other_files_go_with_their_person(analysis, tmp_path, way):
    home = save_result(analysis("ann bob"), tmp_path / "shift", report=False).folder
    recording, elsewhere = tmp_path / "shift.npz", Label(tmp_path / "other.npz", 0, 1, "lie")
    labels = {"ann": Label(recording, 0, 1, "bend"), "bob": Label(recording, 0, 2, "sit")}
    write_task(home / "task.csv", Task((*WORK, *ROWS["ann"])))
    write_task(home / "people/2/task.csv", Task(ROWS["bob"]))
    write_labels([labels["ann"], elsewhere], home / "labels.csv")
    write_labels([labels["bob"]], home / "people/2/labels.csv")
    (home / "people/2/remarks.txt").write_text("About Bob")
    for names in (("bob", "ann"), ("ann", "bob")):
        choose_worker(home, 2) if way == "choose" else analyse(analysis(" ".join(names)), home)
        assert state(home) == as_entered(*names)
        assert {*read_labels(home / "labels.csv")} == {labels[names[0]], elsewhere}
        assert read_labels(home / "people/2/labels.csv") == [labels[names[1]]]
        assert (home / ("people/main" if names[0] == "bob" else "people/2") / "remarks.txt").exists()


def test_an_unreadable_task_file_or_a_file_in_use_changes_nothing(home, monkeypatch):
    (home / "people/2/task.csv").write_text("load_kg\nheavy\n")
    with pytest.raises(InputError, match=r"task\.csv"):
        choose_worker(home, 2)
    (home / "people/2/task.csv").unlink()
    write_task(home / "task.csv", Task((*WORK, *ROWS["ann"])))
    write_labels([Label(home.with_suffix(".npz"), 0, 1, "bend")], home / "labels.csv")
    before, move = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}, Path.replace

    def refusing(source, target):
        if source == (home / "frames.csv").resolve():
            raise PermissionError(13, "in use")
        return move(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    with pytest.raises(UnavailableError):
        choose_worker(home, 2)
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("ruled", [(), ("chosen",)])
def test_another_main_worker_in_a_new_analysis_has_only_their_own_rows(analysis, home, ruled):
    analyse(analysis("bob ann cy dee", ruled=ruled), home)
    assert state(home) == as_entered("bob", "ann", "cy", "dee")


def test_a_task_that_is_given_again_does_not_move_its_rows_to_the_new_worker(analysis, home):
    choose_worker(home, 2)
    given = Task((*WORK, *ROWS["ann"]), lists_judgements=True, lists_actions=True)
    assert "another person" in analyse(analysis("ann bob cy dee", task=given), home).notes[-1]
    assert state(home) == as_entered("bob", "ann", "cy", "dee")


PARTS = {
    "early": ("bob ann dee", 0, 8),
    "late": ("cy bob", 22, 30),
    "corner": ("dee", 0, 30),
    "nobody": ("cy", 0, 5),
}


@pytest.mark.parametrize("parts", [*PARTS, "late early corner nobody late"])
@pytest.mark.parametrize(
    "rulings", ["", "--main 3", "--join 1 3", "--dismiss 1", "--dismiss 4", "--join 3 4,--main 3,--dismiss 2"]
)
def test_all_is_back_after_analysing_a_part_and_then_the_whole(analysis, home, rulings, parts):
    for words in filter(None, rulings.split(",")):
        flag, *numbers = words.split()
        {"--main": choose_worker, "--join": join_people, "--dismiss": dismiss_person}[flag](home, *map(int, numbers))
    before = state(home)
    for part in parts.split():
        analyse(analysis(*PARTS[part]), home)
        for number, (name, rows) in state(home).items():
            (own,) = [rows - WORK for names, rows in before.values() if name in names] if name else [set()]
            assert rows == own | (WORK if number == 1 else set())
    analyse(analysis("ann bob cy dee"), home)
    after = state(home)
    assert after[1] == before[1] and dict(after.values()) == dict(before.values())
    assert not (home / "absent").exists()


def test_the_absent_are_counted_and_come_back_under_their_numbers(analysis, home):
    assert "not in this analysis: 2" in analyse(analysis("ann dee", 0, 8), home).notes[-1]
    analyse(analysis("ann dee cy bob"), home)
    assert state(home) == as_entered("ann", "bob", "cy", "dee")


def test_what_is_entered_and_ruled_in_a_part_holds_for_the_whole(analysis, home):
    choose_worker(home, 3)
    analyse(analysis("ann bob dee", 0, 8), home)
    choose_worker(home, 2)
    dismiss_person(home, 4)
    write_task(home / "task.csv", Task((*WORK, stature(165.0))))
    analyse(analysis("ann bob cy dee"), home)
    assert dict(state(home).values()) == {"bob": WORK | {stature(165.0)}, "ann": ROWS["ann"], "cy": ROWS["cy"]}


def test_a_track_that_falls_in_two_shares_its_rows_and_gets_them_all_again(analysis, home):
    pieces = [analysis("bob", 0, 10), analysis("bob", 14, 30)]
    analyse(replace(analysis("ann"), others=pieces), home)
    assert sorted(len(rows) for name, rows in state(home).values() if name == "bob") == [1, 1]
    analyse(analysis("ann bob cy dee"), home)
    assert dict(state(home).values()) == dict(as_entered("ann", "bob", "cy", "dee").values())


@pytest.mark.parametrize("worker", [1, 2, 3])
def test_two_whom_a_part_takes_for_one_get_back_their_own_rows_and_place(analysis, home, worker):
    choose_worker(home, worker)
    before = state(home)
    for _ in range(2):
        analyse(replace(one_person(analysis("ann"), analysis("cy")), ruled=()), home)
        assert state(home) == {1: ("ann+cy", WORK | ROWS["ann"] | ROWS["cy"])}
    analyse(analysis("ann bob cy dee"), home)
    assert state(home)[1] == before[1] and dict(state(home).values()) == dict(before.values())


def test_a_joined_persons_labels_give_way_only_where_they_overlap():
    bend, sit = Label(Path("shift.npz"), 2, 3, "bend"), Label(Path("shift.npz"), 1, 5, "sit")
    assert apart([bend, sit, bend]) == (bend, replace(sit, end_s=2), replace(sit, start_s=3))


def test_rulings_and_rows_outlast_moving_the_result_while_people_are_absent(analysis, home, tmp_path):
    write_labels([Label(home.with_suffix(".npz"), 4, 5, "sit")], home / "people/3/labels.csv")
    choose_worker(home, 3)
    dismiss_person(home, 4)
    analyse(analysis(*PARTS["early"]), home)
    (tmp_path / "archive").mkdir()
    moved = home.rename(tmp_path / "archive/monday")
    analyse(analysis("ann bob cy dee"), moved)
    assert dict(state(moved).values()) == dict(as_entered("cy", "bob", "ann").values())
    assert [label.posture for label in read_labels(moved / "labels.csv")] == ["sit"]


def test_a_corrected_camera_moves_the_worker_but_not_their_rows(analysis, tmp_path):
    home = save_result(analysis("ann", task=Task(ROWS["ann"])), tmp_path / "shift", report=False).folder
    assert set(analyse(analysis("bob", 0, 15, hints=CameraHints(mirror=True)), home).task.rows) == ROWS["ann"]


def test_live_saves_give_the_sessions_rows_to_its_last_main_worker_and_keep_everyones_own(analysis, home):
    given = TaskRow(kind="override", item="mass_kg", value=55.0)
    session = SimpleNamespace(paused=nullcontext, whole_recording=None, recording_path=None, notes=())
    saver = LiveSaver(session, home, TrackSettings(), Task((*WORK, given)))
    for names, end in (("dee", 4), ("ann dee bob", 12), ("bob ann dee cy", 30)):
        now = analysis(names, 0, end)
        people = SimpleNamespace(main=now.motion, others=[each.motion for each in now.others], notes=())
        session.people = lambda people=people: people
        save_result(saver.result(), home, report=False)
        assert [name for name, rows in state(home).values() if given in rows] == names.split()[:1]
    wanted = ROWS | {"bob": WORK | ROWS["bob"] | {given}}
    assert dict(state(home).values()) == wanted
