"""Several people in one picture: each keeps their own track, body and scores."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth import ArrayRecording, InputError, Tracker, TrackSettings, default_body, track, track_people
from ergodepth.core.joints import Joint as J
from ergodepth.ergonomics.angles import measure
from ergodepth.pipeline.offline import parts
from ergodepth.pipeline.online import tracker
from ergodepth.pipeline.settings import tracked_body
from ergodepth.simulate.clothing import dress
from ergodepth.simulate.poses import Pose
from ergodepth.simulate.script import Actor, on_floor
from ergodepth.simulate.shot import SMALL, Shot, room
from ergodepth.simulate.stage import Stage
from ergodepth.tracking.fitting.shape import body_of_stature
from ergodepth.tracking.tracks import reidentification

SHOT = Shot(SMALL, distance_m=3.4)
FPS = 8
BOTH = pytest.mark.parametrize("settings", [TrackSettings(), TrackSettings(causal=True)], ids=["offline", "causal"])


def someone(stature_m, *steps, start=(0, 0), heading_deg=0):
    """Steps are seconds to stand, or places (x, z) to walk to."""
    body = body_of_stature(default_body("male" if stature_m > 1.65 else "female"), stature_m)
    actor = Actor.standing(body, on_floor(*start), heading_deg)
    for step in steps:
        actor.walk([on_floor(*step)], actor.heading_deg) if isinstance(step, tuple) else actor.hold(step)
    return dress(body, np.random.default_rng(4)), actor.movement()


def filmed(seconds, *cast):
    """Each of the cast is someone and when they appear. Gives the recording, and each one's pelvis in the camera."""
    time_s, rng, empty = (
        np.arange(int(seconds * FPS)) / FPS,
        np.random.default_rng(0),
        Stage(SMALL, SHOT.world_from_camera),
    )
    empty.add_solids(room(SHOT, np.array([[-4.0, 0, -1], [4, 0, 0]]), None))
    depth, pelvises_m = [], np.full((len(cast), len(time_s), 3), np.nan)
    for frame, now_s in enumerate(time_s):
        stage = Stage(SMALL, SHOT.world_from_camera)
        stage.depth_m[:] = empty.depth_m
        for index, ((person, movement), from_s) in enumerate(cast):
            if 0 <= now_s - from_s <= movement.duration_s:
                rotvecs, pelvis_m, _ = movement.at(np.array([now_s - from_s]))
                stage.add_person(person, Pose(rotvecs[0], pelvis_m[0]))
                pelvises_m[index, frame] = stage.to_camera(pelvis_m)[0]
        depth.append(np.nan_to_num(SHOT.sensor.measure(stage.depth_m, SMALL, rng)) * 1000)
    return ArrayRecording(np.array(depth, np.uint16), 0.001, SMALL, time_s), pelvises_m


def misses_m(motion, true_m):
    world_from_camera = motion.placements[0].world_from_camera
    pelvis_m = (motion.joints_m[:, J.PELVIS] - world_from_camera[:3, 3]) @ world_from_camera[:3, :3]
    return np.linalg.norm(pelvis_m - true_m, axis=1)


def there(motion):
    return np.isfinite(motion.joints_m[:, 0, 0])


def stature_m(motion):
    return tracked_body(motion, TrackSettings()).stature_m


@pytest.fixture(scope="module")
def passing():
    """A worker stands, and someone else walks through the whole picture just in front of them."""
    walker = someone(1.62, (2.9, 0.5), start=(-2.9, 0.5), heading_deg=90)
    return filmed(7.5, (someone(1.8, 8.0), 0), (walker, 0.5))


@BOTH
def test_a_passer_by_gets_a_track_and_a_body_of_their_own(settings, passing):
    recording, (worker_m, walker_m) = passing
    people = track_people(recording, settings)
    worker, (walker,) = people.main, people.others
    assert there(worker).mean() > 0.9 and np.nanmax(misses_m(worker, worker_m)) < 0.25
    assert there(walker).sum() > 2 * FPS and np.nanmedian(misses_m(walker, walker_m)) < 0.1
    assert (stature_m(worker), stature_m(walker)) == pytest.approx((1.8, 1.62), abs=0.06)


def test_two_people_stay_themselves_across_a_cut(passing, monkeypatch):
    monkeypatch.setattr(parts, "PARTS", parts.PartParameters(shortest_s=2.5))
    recording, (worker_m, walker_m) = passing
    people = track_people(recording)
    worker, (walker,) = people.main, people.others
    assert [len(person.tracklets) for person in (people.identities.main, *people.identities.others)] == [2, 2]
    assert np.nanmax(misses_m(worker, worker_m)) < 0.25 and np.nanmedian(misses_m(walker, walker_m)) < 0.1


def test_someone_who_walks_into_the_picture_is_followed_from_its_edge_and_is_no_squatter(passing):
    recording, (_, walker_m) = passing
    (walker,) = track_people(recording).others
    entered = np.flatnonzero(SMALL.project(walker_m)[:, 0] > 0)[0]
    assert np.flatnonzero(there(walker))[0] <= entered + 1
    assert set(walker.posture) == {"stand", "none"}
    angles = measure(walker.rotvecs, walker.joints_m, tracked_body(walker, TrackSettings()).joints_m)[0]
    straighter_deg = angles.knee_flexion_deg.min(0)
    assert np.nanmax(straighter_deg[: entered + FPS]) < 45
    assert np.nanmax(straighter_deg) < 60, "REBA's deep bend, which not even the guessed legs of someone leaving reach"


def test_live_shows_the_worker_with_the_others_beside_them_and_a_click_changes_that(passing):
    recording, (worker_m, walker_m) = passing
    tracker, near = Tracker(SMALL), int(np.nanargmin(np.abs(walker_m[:, 0] + 0.9)))
    *_, seen = (tracker.step(recording.frame(frame)) for frame in range(near))
    assert abs(seen.joints_m[J.PELVIS, 0]) < 0.1 and [each.joints_m[J.PELVIS, 0] < -0.8 for each in seen.others] == [
        True
    ]
    tracker.choose_person(*SMALL.project(walker_m[near]).astype(int))
    assert tracker.step(recording.frame(near)).joints_m[J.PELVIS, 0] < -0.7
    assert np.nanmedian(misses_m(tracker.motion(), walker_m[: near + 1])) < 0.15
    assert np.nanmedian(misses_m(tracker.people().others[0], worker_m[: near + 1])) < 0.1


@BOTH
@pytest.mark.parametrize("pause_s", [0.0, 2.0], ids=["after a cut", "after a pause"])
def test_a_short_woman_who_takes_over_from_a_tall_man_does_not_inherit_his_body(settings, pause_s):
    recording, _ = filmed(5 + pause_s, (someone(1.82, 2.99), 0), (someone(1.5, 2.0), 3 + pause_s))
    people = track_people(recording, settings)
    man, (woman,) = people.main, people.others
    assert (stature_m(man), stature_m(woman)) == pytest.approx((1.82, 1.5), abs=0.06)
    assert not there(man)[3 * FPS + 3 :].any() and not there(woman)[: 3 * FPS].any()
    angles = measure(woman.rotvecs, woman.joints_m, tracked_body(woman, settings).joints_m)[0]
    assert np.nanmedian(angles.knee_flexion_deg) < 20


@BOTH
def test_a_worker_who_leaves_for_nine_seconds_comes_back_as_the_same_person(settings):
    recording, _ = filmed(12.5, (someone(1.74, 1.5), 0), (someone(1.74, 2.0, start=(0.8, -0.3), heading_deg=40), 10.5))
    people = track_people(recording, settings)
    assert len(people.others) == 0
    assert there(people.main)[[FPS, 6 * FPS, -1]].tolist() == [True, False, True]


@pytest.fixture(scope="module")
def six():
    places = [(-1.5, -0.2), (-0.9, -0.9), (-0.3, 0.1), (0.35, -0.7), (0.9, 0.0), (1.7, -0.8)]
    return filmed(1.5, *((someone(1.55 + 0.06 * n, 2.0, start=place), 0) for n, place in enumerate(places)))


def test_six_people_at_once_are_each_followed(six):
    recording, true_m = six
    people = track_people(recording)
    misses = np.array([[np.median(misses_m(each, m)) for m in true_m] for each in (people.main, *people.others)])
    assert misses.shape == (6, 6) and np.nanmin(misses, axis=0).max() < 0.12


def test_analysis_is_limited_to_a_part_of_the_floor_and_a_time_range(six):
    recording, true_m = six
    people = track_people(recording, TrackSettings(between_s=(0.5, 1.25), area_m=(0.6, 1.3, 3.0, 4.0)))
    assert len(people.others) == 0 and np.nanmax(misses_m(people.main, true_m[4])) < 0.12
    assert np.flatnonzero(there(people.main)).tolist() == [*range(4, 10)]
    assert not people.main.lost.any() and len(people.notes) == 2


@pytest.mark.parametrize(
    "limits",
    [{"between_s": (3, 1)}, {"area_m": (1, -1, 2, 4)}, {"area_m": (-50, 50, 200, 400)}, {"between_s": (90, 99)}],
)
def test_limits_that_leave_nothing_are_refused(six, limits):
    with pytest.raises(InputError):
        track(six[0], replace(TrackSettings(), **limits))


def test_live_goes_on_when_the_last_person_shown_is_forgotten_to_make_room(monkeypatch):
    few = reidentification.ReidentificationParameters(most_remembered=2, forgettable_s=0.5, away_s=0.5)
    for module in (reidentification, tracker):
        monkeypatch.setattr(module, "REIDENTIFICATION", few)
    visits = ((1.9, 2.0, -1.2, 0.5), (1.5, 0.8, 1.2, 3.5), (1.52, 1.0, 0, 5.5))
    cast = [(someone(stature_m, stay_s, start=(x, 0)), from_s) for stature_m, stay_s, x, from_s in visits]
    people = track_people(filmed(6.5, *cast)[0], TrackSettings(causal=True))
    assert people.forgot_someone and len(people.others) == 1


def test_live_does_not_show_a_bystander_in_place_of_a_worker_who_has_just_left():
    worker, bystander = someone(1.8, 2.5, start=(-0.8, 0)), someone(1.6, 3.0, start=(1.0, 0))
    live = Tracker(SMALL)
    *_, last = map(live.step, filmed(3.5, (worker, 0.3), (bystander, 2.0))[0].frames())
    assert last.posture == "none" and [each.posture for each in last.others] == ["stand"]
