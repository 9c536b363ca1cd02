from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from ergodepth.core.errors import InputError
from ergodepth.ergonomics.task.conditions import conditions_of
from ergodepth.ergonomics.task.rows import NO_TASK, Task, TaskRow
from ergodepth.gui.edits import WHOLE, Span, labelled, with_kind, with_value
from ergodepth.gui.live.scores import high_risk_s
from ergodepth.gui.replay.playhead import Playhead
from ergodepth.posture.labels import Label, require_apart

TIME_S = np.arange(12) + 0.5
VALUES = {
    "load_kg": (None, 0.0, 5.0, 9.0),
    "grip": (None, "good", "poor"),
    "name": (None, "a", "b"),
    "shock": (True, False),
}


def random_span(rng):
    return Span(*map(float, np.sort(rng.choice(13, 2, replace=False))))


@pytest.mark.parametrize("seed", range(30))
def test_a_value_holds_throughout_its_range_and_changes_nothing_else(seed):
    rng, task = np.random.default_rng(seed), NO_TASK
    expected = {name: np.full(12, None) for name in VALUES} | {"excluded": np.full(12, False)}
    for _ in range(25):
        span, name = random_span(rng), str(rng.choice(list(expected)))
        value = bool(rng.integers(2)) if name == "excluded" else VALUES[name][rng.integers(len(VALUES[name]))]
        task = (
            with_kind(task, span, "exclude", present=value)
            if name == "excluded"
            else with_value(task, span, name, value)
        )
        expected[name][int(span.start_s) : int(span.end_s)] = value
        conditions = conditions_of(task, TIME_S)
        assert conditions.excluded.tolist() == expected["excluded"].tolist()
        for each in VALUES:
            found = [getattr(conditions.at(frame), each) for frame in range(12)]
            assert [None if value == "" else value for value in found] == expected[each].tolist()


def test_the_whole_recordings_value_gives_way_to_a_ranges():
    task = with_value(with_value(NO_TASK, Span(2, 4), "load_kg", 5), WHOLE, "load_kg", 20)
    assert conditions_of(task, TIME_S[:5]).each(lambda row: row.load_kg, float).tolist() == [20, 20, 5, 5, 20]
    assert with_value(task, WHOLE, "load_kg", None).rows == (TaskRow(2, 4, load_kg=5),)


def test_hours_belong_to_a_name():
    task = Task((TaskRow(0, 2, name="pack"), TaskRow(4, 6, name="pack", hours_per_day=1)))
    task = with_value(task, Span(0, 1), "hours_per_day", 3)
    assert [row.hours_per_day for row in task.rows] == [3, 3]
    assert with_value(task, Span(4, 6), "name", "wrap").rows[1] == TaskRow(4, 6, name="wrap", hours_per_day=3)
    with pytest.raises(InputError, match="more than a day"):
        with_value(task, Span(8, 9), "hours_per_day", 22)


def test_a_lift_replaces_those_it_overlaps_and_takes_its_own_measures():
    task = with_kind(with_kind(NO_TASK, Span(0, 10), "no_lift"), Span(2, 4), "lift")
    task = with_value(with_kind(task, Span(3, 5), "lift"), Span(3, 5), "origin_h_cm", 40)
    assert task.rows == (TaskRow(0, 2, "no_lift"), TaskRow(3, 5, "lift", origin_h_cm=40), TaskRow(5, 10, "no_lift"))


def test_labels_never_overlap_and_other_recordings_keep_theirs():
    rng, ours, theirs = np.random.default_rng(0), Path("a.npz"), Label(Path("b.npz"), 0, 12, "sit")
    labels, expected = (theirs,), np.full(12, None)
    for _ in range(200):
        span, posture = random_span(rng), (None, "bend", "stand")[rng.integers(3)]
        labels = labelled(labels, ours, span, posture, "")
        expected[int(span.start_s) : int(span.end_s)] = posture
        require_apart(labels)
        found = [next((each.posture for each in labels[1:] if each.start_s < at < each.end_s), None) for at in TIME_S]
        assert labels[0] == theirs and found == expected.tolist()
        assert len(labels) - 1 == sum(
            now not in (None, before) for before, now in zip([None, *found], found, strict=False)
        )


def test_a_selection_holds_exactly_its_frames_at_uneven_times():
    rng = np.random.default_rng(0)
    time_s = 0.7 + np.cumsum(rng.uniform(0.005, 0.05, 200))
    playhead = Playhead(time_s, time_s[-1] + 0.03)
    for one, other in [(0, 199), (199, 199), *rng.integers(200, size=(100, 2))]:
        playhead.select(one, other)
        frames = np.flatnonzero(conditions_of(Task((TaskRow(*playhead.selection, "exclude"),)), time_s).excluded)
        assert (frames[0], frames[-1]) == playhead.selected_frames() == (min(one, other), max(one, other))


def test_playing_loops_round_the_selection_or_stops_at_the_end():
    playhead = Playhead(np.arange(100) / 10, 10)
    playhead.select(20, 29)
    playhead.change_speed(1)
    frames = [playhead.advance(0.1) or playhead.frame for _ in range(7)]
    assert frames == [20, 22, 24, 26, 28, 20, 22]
    playhead.looping = False
    playhead.advance(60)
    assert (playhead.frame, playhead.playing) == (99, False)
    assert [playhead.go_among([50, 10, 70], way) or playhead.frame for way in (1, 1, -1, -1)] == [10, 50, 10, 70]


@pytest.mark.parametrize(
    ("risks", "seconds"),
    [
        ([0] * 30, 0),
        ([3] * 31, 3),
        ([3] * 10 + [1] * 5 + [4] * 16, 3),
        ([3] * 10 + [1] * 15 + [3] * 6, 0.5),
        ([4] * 10 + [-1] * 20, 0),
    ],
)
def test_high_risk_lasts_through_a_short_dip_only(risks, seconds):
    assert high_risk_s(SimpleNamespace(time_s=np.arange(len(risks)) / 10, risk=np.array(risks))) == pytest.approx(
        seconds
    )
