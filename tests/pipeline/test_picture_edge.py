"""Someone who is only partly in the picture keeps the pose that they have once they are clear of its edge."""

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.body.stance import Stance, X, turn, turned_whole
from ergodepth.pipeline.estimate import Estimate
from ergodepth.pipeline.offline.picture_edge import with_clear_ends
from ergodepth.tracking.fitting.pose_fit import PoseFit
from ergodepth.tracking.keypoints import LEFT_LEG, LIMBS, RIGHT_LEG, keypoints_of
from ergodepth.tracking.scene.floor import UPRIGHT

POSE = turned_whole(Stance().rotvecs(), turn(X, 180))
STANDING_M = keypoints_of(*forward_kinematics(POSE, default_body("male").shaped().joints_m, np.array([0, 0, 3.0])))
FOLDED_LEGS_M = np.outer(np.isin(LIMBS, (LEFT_LEG, RIGHT_LEG)), (0, -0.3, -0.3))


def crossing(speed_m_s, outside_share):
    """Return the true keypoints of three seconds, and estimates whose first and last three frames seem to squat."""
    time_s = np.arange(30) / 10
    true_m, estimates = STANDING_M + np.outer(time_s, (speed_m_s, 0, 0))[:, None], []
    for frame, keypoints_m in enumerate(true_m):
        edge = not 3 <= frame < 27
        fit = PoseFit(None, keypoints_m + edge * FOLDED_LEGS_M, np.full(26, 0.05), np.ones(26, bool), None, 4.0)
        posture, clearness = np.eye(2)[int(edge)], 0.3 if edge else 0.9
        estimates.append(Estimate(time_s[frame], fit, None, posture, None, clearness, True, 1, edge * outside_share, 0))
    return true_m, estimates


def test_a_walker_does_not_squat_on_the_way_in_or_out_and_the_copied_legs_are_not_called_seen():
    true_m, estimates = crossing(1.0, 0.5)
    mended = with_clear_ends(estimates, UPRIGHT)
    assert np.array([each.fit.keypoints_m for each in mended]) == pytest.approx(true_m)
    assert not any(each.probabilities.argmax() for each in mended)
    assert np.array_equal(mended[0].fit.trusted, ~FOLDED_LEGS_M.any(1))


@pytest.mark.parametrize(("speed_m_s", "outside_share"), [(0.0, 0.5), (1.0, 0.0)], ids=["in one place", "in full view"])
def test_anyone_else_may_really_squat(speed_m_s, outside_share):
    estimates = crossing(speed_m_s, outside_share)[1]
    assert with_clear_ends(estimates, UPRIGHT) == estimates
