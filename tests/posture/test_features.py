"""What the classifier is shown, and how a few frames become many."""

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Arm, Stance, Y, turn
from ergodepth.posture.decision_map import decision_map
from ergodepth.posture.descriptor import POSE, describe, heading, mirrored_descriptor
from ergodepth.posture.label_filter import LabelFilter
from ergodepth.posture.model import load_model
from ergodepth.posture.silhouette import silhouette
from ergodepth.posture.training_set import TrainingSet, augmented

REST_M = default_body("female").shaped().joints_m


def joints_of(stance):
    return forward_kinematics(stance.rotvecs(), REST_M, np.array([0, 0.85, 0]))[1]


def test_the_papers_feature_is_120_by_90_steps_of_23_mm_and_zero_elsewhere():
    depth_m = np.repeat(np.array([[0.5, 2.31, 6.5, np.nan, 2.31]], np.float32), 48, 1).repeat(180, 0)
    feature = silhouette(depth_m, np.broadcast_to(np.arange(240) < 192, depth_m.shape))
    assert feature.shape == (90, 120)
    assert feature[45, 12::24].tolist() == [0, 100, 0, 0, 0]


@pytest.mark.parametrize("degrees", [0, 40, 135, -100])
def test_the_descriptor_is_the_same_wherever_the_person_stands_and_faces(degrees):
    joints_m = joints_of(Stance(trunk=30, arms=(Arm(90, 10), Arm())))
    moved_m = joints_m @ turn(Y, degrees).T + (2, 0, -3)
    assert heading(moved_m) == pytest.approx(turn(Y, degrees), abs=0.05)
    assert describe(np.eye(7)[0], moved_m) == pytest.approx(describe(np.eye(7)[0], joints_m), abs=1e-4)


@pytest.mark.parametrize(("names", "left_share"), [(["reach"], 0.5), (["reach", "other hand"], 1.0)])
def test_a_new_class_gains_varied_copies_and_mirror_images_unless_those_are_a_class(names, left_share):
    left = describe(np.eye(7)[0], joints_of(Stance(arms=(Arm(150, 20), Arm()))))
    own = TrainingSet(np.repeat([left, mirrored_descriptor(left)][: len(names)], 10, 0), np.repeat(names, 10))
    more = augmented(own, names, np.random.default_rng(0))
    poses = more.vectors[more.postures == "reach", POSE]
    to_left, to_right = (np.linalg.norm(poses - each[POSE], axis=1) for each in (left, mirrored_descriptor(left)))
    assert len(poses) == 300 and len(np.unique(poses, axis=0)) > 250
    assert (to_left < to_right).mean() == pytest.approx(left_share, abs=0.05)


def test_an_overruled_frame_is_not_made_to_look_sure():
    labels = LabelFilter(3)
    for frame in range(10):
        labels.step(np.array([0.9, 0.05, 0.05]), frame / 30)
    assert labels.step(np.array([0.1, 0.8, 0.1]), 10 / 30) == pytest.approx(np.array([0.8, 0.8, 0.1]) / 1.7, abs=1e-3)


def test_the_map_spreads_the_examples_over_the_page_each_in_its_own_region():
    lle_svm = load_model().lle_svm
    found = decision_map(lle_svm, np.empty((0, 46)), 50)
    assert np.quantile(found.examples, [0.005, 0.995], axis=0).ravel() == pytest.approx([0.12, 0.12, 0.88, 0.88])
    columns, rows = (50 * found.middles).astype(int).T
    assert found.regions[rows, columns].tolist() == list(range(7))
