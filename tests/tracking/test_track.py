"""A track's states, from a table of events. There are no images here, and no network."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from ergodepth.tracking.tracks.track import Measurement, Track, TrackState

TENTATIVE, CONFIRMED, LOST, ENDED, REJECTED = TrackState
MOVED, STILL = 1.0, 0.0
HERE_M = np.array([0.0, 0.0, 3.0])


class Run:
    """Feeds one track frame by frame, and notes each change of its state."""

    def __init__(self, log_odds, moved_share, fps=30, noise=0.0):
        self.fps, self.noise, self.time_s, self.accepted = fps, noise, 0.0, []
        self.track = Track(self._measurement(log_odds, moved_share), 0.0)
        self.states = [self.track.state]

    def seen(self, seconds, log_odds, moved_share, **company):
        measurement = self._measurement(log_odds, moved_share)
        return self._frames(seconds, lambda: self.accepted.append(self.track.update(measurement)), company)

    def absent(self, seconds):
        return self._frames(seconds, self.track.mark_absent, {})

    def missed(self, seconds):
        return self._frames(seconds, self.track.mark_missed, {})

    def told(self, method):
        getattr(self.track, method)()
        return self._noted()

    def _measurement(self, log_odds, moved_share):
        return Measurement(HERE_M, np.tile(HERE_M, (26, 1)), log_odds, moved_share, self.noise)

    def _frames(self, seconds, event, company):
        for _ in range(max(round(seconds * self.fps), 1)):
            if self.track.is_active:
                self.time_s += 1 / self.fps
                self.track.advance(self.time_s)
                event()
                self._noted().track.expire(self.time_s, **company)
                self._noted()
        return self

    def _noted(self):
        if self.track.state is not self.states[-1]:
            self.states.append(self.track.state)
        return self


def worker():
    return Run(8, MOVED).seen(10, 8, MOVED)


BESIDE_ESTABLISHED = {"beside_established": True}
TRANSITIONS = {
    "a sure detection that has moved": (lambda: Run(4, MOVED), [CONFIRMED]),
    "a doubtful detection that has moved": (lambda: Run(2.5, MOVED), [TENTATIVE]),
    "a sure detection that is still": (lambda: Run(4, STILL), [TENTATIVE]),
    "a very sure detection that is still": (lambda: Run(6, STILL), [CONFIRMED]),
    "still, and sure for a while": (lambda: Run(4, STILL).seen(0.3, 4, STILL), [TENTATIVE, CONFIRMED]),
    "still and doubtful for a minute": (lambda: Run(2, STILL).seen(60, 2, STILL), [TENTATIVE]),
    "still, and then it moves": (lambda: Run(4, STILL).seen(0, 4, MOVED), [TENTATIVE, CONFIRMED]),
    "the user points at it": (lambda: Run(2, STILL).told("confirm_by_user"), [TENTATIVE, CONFIRMED]),
    "tentative, and briefly absent": (lambda: Run(2, MOVED).absent(0.1), [TENTATIVE]),
    "tentative, and absent": (lambda: Run(2, MOVED).absent(0.3), [TENTATIVE, REJECTED]),
    "on trial beside a worker": (lambda: Run(2, MOVED).seen(4.9, 2, MOVED, **BESIDE_ESTABLISHED), [TENTATIVE]),
    "its trial is over": (lambda: Run(2, MOVED).seen(5.1, 2, MOVED, **BESIDE_ESTABLISHED), [TENTATIVE, REJECTED]),
    "confirmed by moving, in a frame that it refuses": (
        lambda: Run(5, STILL, fps=60, noise=0.002).seen(0, -5, MOVED),
        [TENTATIVE, LOST],
    ),
    "missed for a frame": (lambda: worker().missed(0), [CONFIRMED, LOST]),
    "absent for a frame": (lambda: worker().absent(0), [CONFIRMED, LOST]),
    "a hopeless measurement": (lambda: worker().seen(0, -5, MOVED), [CONFIRMED, LOST]),
    "one bad measurement": (lambda: worker().seen(0, -3, MOVED), [CONFIRMED]),
    "bad measurements for a second": (lambda: worker().seen(1, -3, MOVED), [CONFIRMED, LOST]),
    "the chair that a worker has left": (lambda: worker().seen(0, 2, STILL), [CONFIRMED, LOST]),
    "a worker who has become background": (lambda: worker().seen(1, 4, STILL), [CONFIRMED]),
    "found again": (lambda: worker().absent(4).seen(0.1, 8, MOVED), [CONFIRMED, LOST, CONFIRMED]),
    "a worker walks out": (lambda: worker().absent(4.4), [CONFIRMED, LOST, ENDED]),
    "a glimpse waits less": (lambda: Run(8, MOVED).seen(0.5, 8, MOVED).absent(0.8), [CONFIRMED, LOST, ENDED]),
    "still, and soon gone": (lambda: Run(6, STILL).seen(1, 5, STILL).absent(2), [CONFIRMED, LOST, REJECTED]),
    "still for long, then gone": (lambda: Run(6, STILL).seen(4, 5, STILL).absent(5), [CONFIRMED, LOST, ENDED]),
    "unconvincing beside a worker": (lambda: Run(6, STILL).seen(6, 4, STILL, **BESIDE_ESTABLISHED), [CONFIRMED, ENDED]),
    "furniture beside a worker": (lambda: Run(6, STILL).seen(6, 1, STILL, **BESIDE_ESTABLISHED), [CONFIRMED, REJECTED]),
    "convincing beside a worker": (lambda: Run(6, STILL).seen(6, 5, STILL, **BESIDE_ESTABLISHED), [CONFIRMED]),
    "a stop is final": (lambda: worker().told("stop").told("confirm_by_user").told("stop"), [CONFIRMED, ENDED]),
}


@pytest.mark.parametrize("case", TRANSITIONS)
def test_the_states_that_a_track_goes_through(case):
    run, states = TRANSITIONS[case]
    assert run().states == states


def test_the_diagram_in_the_manual_has_the_transitions_of_the_table_and_no_others():
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")
    drawn = set(re.findall(r"^ +(\w+) --> (\w+):", page, re.MULTILINE))
    paths = [[state.name.lower() for state in states] for _, states in TRANSITIONS.values()]
    assert drawn == {step for path in paths for step in pairwise(path)}


def test_the_state_cannot_be_set_from_outside():
    with pytest.raises(AttributeError):
        worker().track.state = LOST


@pytest.mark.parametrize("fps", [10, 30, 90])
def test_a_still_target_is_confirmed_after_the_same_time_at_any_rate(fps):
    run = Run(3.5, STILL, fps).seen(0.3, 3.5, STILL)
    assert run.states == [TENTATIVE]
    assert run.seen(0.2, 3.5, STILL).states == [TENTATIVE, CONFIRMED]


def test_a_noisy_sensor_must_show_a_target_for_longer():
    assert Run(4.5, STILL, 10, noise=0.001).seen(0.3, 4.5, STILL).track.is_confirmed_or_lost
    noisy = Run(4.5, STILL, 10, noise=0.006).seen(0.3, 4.5, STILL)
    assert not noisy.track.is_confirmed_or_lost
    assert noisy.seen(0.8, 4.5, STILL).track.is_confirmed_or_lost


def test_furniture_with_lucky_frames_is_not_confirmed_in_an_hour():
    run = Run(1, STILL, fps=10)
    for log_odds in np.random.default_rng(0).normal(1, 1, 36_000):
        run.seen(0, log_odds, STILL)
    assert run.states == [TENTATIVE] and not run.track.is_person


def test_offline_a_confirmed_track_that_turns_out_to_be_furniture_loses_its_frames():
    assert Run(6, STILL).seen(2, 6, STILL).track.keeps_frame(had_moved=False)
    track = Run(6, STILL).seen(2, 1, STILL).track
    assert track.is_confirmed_or_lost and not track.keeps_frame(had_moved=False)


@pytest.mark.parametrize(("still_log_odds", "counts"), [(2, False), (5, True)])
def test_frames_from_before_it_moved_count_only_if_it_was_a_person_then(still_log_odds, counts):
    track = Run(still_log_odds, STILL).seen(1, still_log_odds, STILL).seen(2, 8, MOVED).track
    assert track.keeps_frame(had_moved=True) and track.keeps_frame(had_moved=False) == counts


def test_a_track_that_the_search_finds_again_is_not_refused_for_its_absence():
    for reacquired in (False, True):
        run = worker().absent(2)
        if reacquired:
            run.track.reacquire(5.0)
        assert run.seen(0, 0, MOVED).accepted[-1] == reacquired


def test_a_missed_track_coasts_for_a_moment_and_its_gate_widens():
    track, velocity_m_s = worker().track, np.array([1.0, 0, 0])
    for time_s in 10 + np.arange(1, 31) / 30:
        track.advance(time_s)
        track.update(Measurement(HERE_M + velocity_m_s * (time_s - 10), np.zeros((26, 3)), 8, MOVED, 0.0))
    last_m = HERE_M + velocity_m_s
    assert track.predicted_m(11.2)[0] == pytest.approx(last_m + 0.2 * velocity_m_s, abs=0.01)
    assert track.predicted_m(14.0)[0] == pytest.approx(last_m + 0.3 * velocity_m_s, abs=0.01)
    assert not track.can_reach(last_m + velocity_m_s, 11.1) and track.can_reach(last_m + velocity_m_s, 12.0)


@pytest.mark.parametrize("seed", range(20))
def test_any_events_give_only_the_transitions_of_the_table(seed):
    rng, allowed = np.random.default_rng(seed), {step for _, path in TRANSITIONS.values() for step in pairwise(path)}
    run = Run(rng.uniform(1, 8), rng.choice([MOVED, STILL]))
    for seconds in rng.exponential(0.3, 30):
        if rng.random() < 0.3:
            run.absent(seconds)
        else:
            run.seen(
                seconds, rng.uniform(-6, 8), rng.choice([MOVED, STILL, STILL]), beside_established=rng.random() < 0.2
            )
    assert set(pairwise(run.states)) <= allowed
