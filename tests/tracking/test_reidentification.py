"""Who is who, and who is the main worker, from tracklets alone."""

import numpy as np
import pytest

from ergodepth.core.spill import Shelf
from ergodepth.pipeline.settings import Bodies, TrackSettings
from ergodepth.tracking.tracks import reidentification
from ergodepth.tracking.tracks.reidentification import Identities, ReidentificationParameters
from ergodepth.tracking.tracks.track import Measurement, Track
from ergodepth.tracking.tracks.tracklet import Tracklet


def tracklet(start_s, end_s, across_m=0.0, *, log_odds=7.0, moved_share=1.0):
    centre_m = np.array([across_m, 0, 3.0])
    track = Track(Measurement(centre_m, np.zeros((26, 3)), log_odds, moved_share, 0.001), start_s)
    made = Tracklet(track, centre_m, start_s, Bodies(TrackSettings()), Shelf())
    made.extend(centre_m, end_s)
    made.add_clear_time(end_s - start_s)
    return made


@pytest.mark.parametrize(
    ("start_s", "across_m", "same"),
    [(11.0, 0.3, True), (9.0, 0.3, False), (10.2, 3.0, False), (18.0, 3.0, True), (30.0, 0.0, False)],
    ids=["back at once", "both in view", "too far too soon", "walked round", "long after, with no build to go by"],
)
def test_whether_a_later_tracklet_is_the_same_person(start_s, across_m, same):
    identities = Identities(waits_for_choice=False)
    first = identities.assign(tracklet(0, 10))
    assert (identities.assign(tracklet(start_s, start_s + 1, across_m)) is first) == same
    assert len(identities.others) == (not same)


def test_an_unconvincing_track_is_not_the_main_worker_however_long_it_stays():
    identities = Identities(waits_for_choice=False)
    sack = identities.assign(tracklet(0, 9000, log_odds=3.5, moved_share=0.0))
    assert identities.main is sack
    assert identities.assign(tracklet(0, 600, 2.0)) is identities.main is not sack
    assert not identities.others


def test_the_users_choice_is_the_main_worker_and_can_be_waited_for():
    identities, brief = Identities(waits_for_choice=True), tracklet(0, 1, 2.0)
    long = identities.assign(tracklet(0, 100))
    identities.choose(brief)
    assert identities.main is None
    assert identities.assign(brief) is identities.main and identities.others == [long]


def test_beyond_the_limit_whoever_was_seen_least_is_forgotten(monkeypatch):
    monkeypatch.setattr(reidentification, "REIDENTIFICATION", ReidentificationParameters(most_remembered=3))
    identities = Identities(waits_for_choice=False)
    for start_s, length_s in ((0, 50), (200, 5), (400, 20), (600, 1)):
        assert not identities.forgot_someone
        identities.assign(tracklet(start_s, start_s + length_s))
    assert identities.forgot_someone and [each.clear_s for each in identities.others] == [20, 1]
