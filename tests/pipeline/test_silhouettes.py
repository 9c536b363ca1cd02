"""The silhouette classifies by itself, and takes over when the joints fail."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth import Shot, TrackSettings, load_model, observe, posture_tour
from ergodepth.core.postures import POSTURES
from ergodepth.posture.features import descriptors_of
from ergodepth.posture.levelled import drawn_silhouette, levelled_points_m
from ergodepth.posture.silhouette import STEP_M
from ergodepth.simulate.shot import SMALL
from ergodepth.tracking.fitting.trial_fit import trial_fit


def last_seen(posture, settings=None, **shot):
    filmed = posture_tour([posture], seed=3, shot=Shot(SMALL, fps=8, **shot))
    *_, last = observe(filmed.recording, settings)
    pixels = last._seen[1]
    return filmed, last, (pixels.segmented, pixels.floor, pixels.detection)


@pytest.mark.parametrize("shot", [{"height_m": 0.9, "distance_m": 2.8}, {"height_m": 2.4, "distance_m": 3.8}])
def test_a_levelled_silhouette_stands_on_its_floor_at_true_size_from_any_camera(shot):
    filmed, _last, seen = last_seen("stand", **shot)
    picture = drawn_silhouette(levelled_points_m(*seen)[0])
    rows, columns = np.nonzero(picture)
    assert picture.shape == (90, 120)
    assert np.ptp(rows) * STEP_M == pytest.approx(filmed.body.stature_m, abs=0.12)
    assert (rows.max(), columns.mean()) == pytest.approx((86, 59.5), abs=3)


@pytest.mark.parametrize("posture", ["bend", "squat", "crawl"])
def test_the_silhouette_alone_names_a_posture_and_outvotes_joints_that_are_wrong(posture):
    _filmed, last, (segmented, floor, detection) = last_seen(
        posture, TrackSettings(model="silhouette"), direction_deg=70
    )
    assert last.posture == posture

    standing = last_seen("stand", direction_deg=70)[2][2]
    beside_m = standing.keypoints_m + np.array([0.5, 0, -0.5])
    wrong = replace(
        detection, keypoints_m=beside_m, probabilities=standing.probabilities, error_m=standing.error_m + 0.45
    )
    right, failed = (
        descriptors_of(segmented, floor, each, trial_fit(segmented, floor, each)) for each in (detection, wrong)
    )
    assert np.array_equal(right.silhouette, failed.silhouette)
    answers = {
        name: POSTURES[load_model(name).probabilities(vector).argmax()] for name, vector in failed._asdict().items()
    }
    assert answers == {"pose": "stand", "silhouette": posture, "learned": posture}
