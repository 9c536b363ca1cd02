"""A track earns its scores, and can lose them."""

import numpy as np
import pytest

from ergodepth.core.velocity import VelocityFilter
from ergodepth.tracking.tracks.person_score import SURE_ODDS, Evidence

MOVED, STILL = 1.0, 0.0


def after(odds, moved_share, fps=30, noise=0.0):
    """The evidence of a track with these odds in turn, and whether it was followed in each frame."""
    evidence = Evidence(odds[0], moved_share, noise, 0.0)
    return evidence, [
        evidence.weigh(each, moved_share, noise, (index + 1) / fps) for index, each in enumerate(odds[1:])
    ]


def test_one_good_frame_confirms_what_has_moved_but_not_what_never_has():
    assert after([SURE_ODDS + 1], MOVED)[0].confirmed
    assert not after([SURE_ODDS - 0.5], MOVED)[0].confirmed
    assert not after([SURE_ODDS + 1], STILL)[0].confirmed
    assert after([SURE_ODDS + 3], STILL)[0].confirmed


@pytest.mark.parametrize("fps", [10, 30, 90])
def test_a_still_figure_is_confirmed_after_the_same_time_at_any_rate(fps):
    assert not after([SURE_ODDS + 0.5] * (1 + int(0.3 * fps)), STILL, fps)[0].confirmed
    assert after([SURE_ODDS + 0.5] * (1 + int(0.5 * fps)), STILL, fps)[0].confirmed


def test_furniture_with_lucky_frames_gathers_no_evidence_in_an_hour():
    evidence, _ = after(np.random.default_rng(0).normal(SURE_ODDS - 2, 1, 36_000), STILL, fps=10)
    assert not evidence.confirmed and not evidence.upheld


def test_a_track_that_turns_out_to_be_furniture_is_taken_back():
    assert after([SURE_ODDS + 3] * 60, STILL)[0].upheld
    evidence, _ = after([SURE_ODDS + 3] + [SURE_ODDS - 2] * 60, STILL)
    assert evidence.confirmed and not evidence.upheld


def test_a_still_figure_that_fades_was_never_there_but_a_person_who_walks_out_was():
    for moved_share in (STILL, MOVED):
        evidence, _ = after([SURE_ODDS + 2] * 30, moved_share)
        assert evidence.upheld
        for frame in range(30, 50):
            evidence.fade(frame / 30)
        assert evidence.upheld == (moved_share == MOVED)


@pytest.mark.parametrize(("still_odds", "counts"), [(SURE_ODDS - 1, False), (SURE_ODDS + 2, True)])
def test_someone_who_walks_into_a_figure_does_not_vouch_for_its_past(still_odds, counts):
    evidence, _ = after([still_odds] * 30, STILL)
    for frame in range(30, 90):
        evidence.weigh(8.0, MOVED, 0.0, frame / 30)
    assert evidence.upholds(had_moved=True) and evidence.upholds(had_moved=False) == counts


def test_a_noisy_sensor_must_show_a_figure_for_longer():
    odds = [SURE_ODDS + 1.5] * 4
    assert after(odds, STILL, fps=10, noise=0.001)[0].confirmed
    assert not after(odds, STILL, fps=10, noise=0.006)[0].confirmed
    assert after(odds * 3, STILL, fps=10, noise=0.006)[0].confirmed


def test_a_person_is_kept_through_a_bad_frame_and_let_go_after_many():
    _, followed = after([8.0] * 10 + [-3.0] * 30, MOVED)
    assert followed[:12] == [True] * 12 and not followed[-1]


def test_the_chair_that_someone_has_left_does_not_inherit_their_track():
    evidence, _ = after([8.0] * 10, MOVED)
    assert evidence.weigh(SURE_ODDS - 1, MOVED, 0.0, 1.0)
    assert not evidence.weigh(SURE_ODDS - 1, STILL, 0.0, 1.1)


def test_a_velocity_settles_on_a_steady_motion_and_is_forgotten_after_a_gap():
    velocity = VelocityFilter(kept=0.7, gain=0.3, stale_s=0.5)
    for time_s in np.arange(30) / 30:
        velocity.step(np.array([2.0, 0, -1]) * time_s, time_s)
    assert velocity.m_s == pytest.approx([2, 0, -1], abs=0.01)
    velocity.step(np.zeros(3), 2.0)
    assert not velocity.m_s.any()
