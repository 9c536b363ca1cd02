"""A body drawn where it is, and where it is not, against a known depth image."""

import numpy as np

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Arm, Stance, turned_whole
from ergodepth.core.joints import Joint as J
from ergodepth.simulate.clothing import Person
from ergodepth.simulate.poses import Pose
from ergodepth.simulate.props import box
from ergodepth.simulate.shot import SMALL, Shot
from ergodepth.simulate.stage import Stage
from ergodepth.tracking.fitting.comparison import Visibility, compare
from ergodepth.tracking.fitting.skin_samples import SkinSamples
from ergodepth.tracking.scene.frame import SegmentedFrame

BODY, PELVIS_M, CAMERA = default_body("male").shaped(), np.array([0, 0.92, 0]), Shot(SMALL).world_from_camera
RESTING = Stance(arms=(Arm(20), Arm(20)))


def compared(fitted, *solids, blank=False):
    """The truth is someone at rest before a wall."""
    stage = Stage(SMALL, CAMERA)
    stage.add_solids(np.concatenate([box((0, 0, -2), (20, 20, 1)), *solids]))
    stage.add_person(Person(BODY, BODY), Pose(RESTING.rotvecs(), PELVIS_M))
    depth_m = np.where(blank & (stage.ids >= 0), np.float32(np.nan), stage.depth_m)
    posed = forward_kinematics(
        turned_whole(fitted.rotvecs(), CAMERA[:3, :3].T), BODY.joints_m, stage.to_camera(PELVIS_M)
    )
    return compare(SkinSamples(BODY).front(*posed), SegmentedFrame(depth_m, stage.ids >= 0, SMALL))


def share(comparison, joint, visibility):
    return comparison.about_joints_m2[visibility, joint] / comparison.about_joints_m2[:, joint].sum()


def test_the_true_pose_explains_the_depth():
    comparison = compared(RESTING)
    assert comparison.total_m2(Visibility.EXPLAINED) > 0.85 * comparison.about_joints_m2.sum() > 0.4
    assert comparison.total_m2(Visibility.FLOATING) < 0.01


def test_an_arm_that_is_not_there_floats_and_the_other_does_not():
    comparison = compared(Stance(arms=(Arm(110, 90), Arm(20))))
    assert share(comparison, J.LEFT_WRIST, Visibility.FLOATING) > 0.9
    assert share(comparison, J.RIGHT_WRIST, Visibility.EXPLAINED) > 0.8


def test_legs_behind_a_board_are_hidden_and_a_hand_behind_the_back_is_behind_the_body():
    comparison = compared(Stance(arms=(Arm(35, 190, 70, 80), Arm(20))), box((0, 0.4, 0.6), (2, 0.9, 0.05)))
    assert share(comparison, J.LEFT_KNEE, Visibility.HIDDEN) > 0.8
    assert share(comparison, J.LEFT_WRIST, Visibility.BEHIND_BODY) > 0.6
    assert share(comparison, J.HEAD, Visibility.EXPLAINED) > 0.8


def test_no_reading_neither_supports_a_body_nor_refutes_it():
    comparison = compared(RESTING, blank=True)
    assert comparison.total_m2(Visibility.EXPLAINED) == 0
    assert comparison.total_m2(Visibility.BLANK) > 4 * comparison.total_m2(Visibility.FLOATING)
