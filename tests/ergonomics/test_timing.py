import numpy as np
import pytest

from ergodepth.ergonomics.timing import (
    bridged,
    frame_durations,
    held_and_repeated,
    smoothed,
    speed,
    stretches,
    sustained,
)

TIME_S = np.arange(1200) / 10


def flags(text):
    return np.array([letter == "#" for letter in text])


def test_a_frame_lasts_until_the_next_unless_a_gap_follows():
    assert frame_durations(np.array([0, 0.1, 0.2, 1.1, 1.2, 2.3, 2.4])) == pytest.approx([0.1, 0.1, 0.9, *[0.1] * 4])


def test_stretches_are_cut_at_gaps_and_joined_over_short_breaks():
    assert stretches(flags("###..##"), flags(".#.....")).tolist() == [[0, 2], [2, 3], [5, 7]]
    assert bridged(flags(".#..#...#."), np.arange(10.0), 2).tolist() == flags(".####...#.").tolist()


def test_running_means_and_minima_are_centred():
    assert smoothed(np.array([3.0, 0, 0, 6, 0]), 3) == pytest.approx([1.5, 1, 2, 2, 3])
    assert sustained(np.array([5, 6, 7, 8, 9]), 3).tolist() == [0, 5, 6, 7, 0]


def test_speed_is_over_the_last_span():
    time_s = np.arange(1.0, 11.0)
    path_m = np.outer(np.maximum(time_s - 5, 0), (3, 4))
    assert speed(time_s, path_m, 2) == pytest.approx([0, 0, 0, 0, 0, 2.5, 5, 5, 5, 5])


def test_movements_are_counted_over_the_last_minute():
    swings_deg = np.where(TIME_S % 10 >= 5, 50.0, 0)

    def counts(angle_deg, working=TIME_S >= 0):
        return held_and_repeated(TIME_S, angle_deg, working, 10, 30)[1][[40, 90, 290, 590, 1190]].tolist()

    assert counts(swings_deg) == [0, 1, 3, 6, 6]
    assert counts(swings_deg, TIME_S < 70) == [0, 1, 3, 6, 1]
    assert counts(swings_deg / 2) == [0] * 5


@pytest.mark.parametrize(
    ("frames", "value", "held_s"), [(1, 35, 119.9), (30, 35, 17), (5, np.nan, 119.9), (30, np.nan, 17)]
)
def test_a_hold_outlasts_a_flicker_but_not_a_move_or_a_gap(frames, value, held_s):
    angle_deg = np.full(len(TIME_S), 10.0)
    angle_deg[1000 : 1000 + frames] = value
    assert held_and_repeated(TIME_S, angle_deg, TIME_S >= 0, 10, 30)[0][-1] == pytest.approx(held_s, abs=0.7)


def test_a_single_wild_frame_is_no_movement():
    angle_deg = np.where(np.arange(len(TIME_S)) == 1000, 80.0, 0)
    assert not held_and_repeated(TIME_S, angle_deg, TIME_S >= 0, 10, 30)[1].any()
