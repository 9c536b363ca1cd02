"""The simulator's sensors and workplaces are what they are said to be."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.core.joints import Joint as J
from ergodepth.simulate import workplace
from ergodepth.simulate.cameras import FILTERED_REALSENSE, KINECT, random_sensor
from ergodepth.simulate.movement import joints_of
from ergodepth.simulate.poses import HANDS, sample_pose
from ergodepth.simulate.props import touches
from ergodepth.simulate.shot import realsense_lens

LENS, REST_M = realsense_lens(424, 240), default_body("female").shaped().joints_m


def wall(depth_m, near_m=None):
    image = np.full((240, 424), depth_m, np.float32)
    image[:, :212] = near_m or depth_m
    return image


def test_the_filtered_realsense_has_the_noise_that_a_real_one_was_measured_to_have():
    rng, sensor = np.random.default_rng(0), replace(FILTERED_REALSENSE, ripples_m=0)
    near_m, far_m = (np.array([sensor.measure(wall(z), LENS, rng) for _ in range(8)]) - z for z in (2.0, 4.0))
    assert np.nanstd(near_m) == pytest.approx(0.022, rel=0.25)
    assert np.nanstd(far_m) == pytest.approx(0.110, rel=0.25)
    near_m = np.nan_to_num(near_m)
    assert (near_m * np.roll(near_m, 12, axis=2)).mean() / near_m.var() == pytest.approx(0.55, abs=0.15)
    assert np.isnan(far_m).mean() < 0.005


def test_its_edges_are_ramps_and_a_kinects_are_sharp():
    def ramp_pixels(sensor):
        reading_m = sensor.measure(wall(3.8, 2.7), LENS, np.random.default_rng(0))
        return ((reading_m > 2.85) & (reading_m < 3.6))[:, 190:240].sum(1).mean()

    assert 6 < ramp_pixels(FILTERED_REALSENSE) < 20
    assert ramp_pixels(KINECT) < 1


@pytest.mark.parametrize("seed", range(20))
def test_any_sensor_reads_a_wall_about_where_it_is(seed):
    rng = np.random.default_rng(seed)
    reading_m = random_sensor(rng).measure(wall(2.5), LENS, rng)
    assert np.isfinite(reading_m).mean() > 0.85
    assert np.nanmedian(reading_m) == pytest.approx(2.5, abs=0.05)


def works(posture, furnish):
    rng = np.random.default_rng(0)
    return [furnish(workplace.Work(sample_pose(posture, REST_M, rng), posture), REST_M, rng) for _ in range(25)]


def test_a_carried_load_is_in_both_hands_and_not_in_the_trunk():
    pairs = [(work.held, joints_of(work.pose, REST_M)) for work in works("stand", workplace.carrying)]
    assert np.mean([touches(held, joints_m[[hand]], 0.1).any() for held, joints_m in pairs for hand in HANDS]) > 0.85
    assert not any(touches(held, joints_m[[J.SPINE1, J.SPINE3]], 0.0).any() for held, joints_m in pairs)


def test_a_desk_is_over_the_knees_and_a_bed_is_under_the_body():
    for work in works("sit", workplace.at_worktop):
        assert work.worktop_m > joints_of(work.pose, REST_M)[[J.LEFT_KNEE, J.RIGHT_KNEE], 1].max()
    for work in works("lie", workplace.on_bed):
        joints_m = joints_of(work.pose, REST_M)
        assert joints_m[:, 1].min() > 0.15 and touches(work.fixtures, joints_m[[J.PELVIS]], 0.25).any()
