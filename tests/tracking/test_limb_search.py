"""An arm that the network misses is found again in the readings that are left over."""

from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.stance import Arm, Stance
from ergodepth.core.joints import Joint as J
from ergodepth.simulate.clothing import dress
from ergodepth.simulate.filming import Performance, film
from ergodepth.simulate.poses import FEET, settled
from ergodepth.simulate.script import Actor
from ergodepth.simulate.shot import SMALL, Shot
from ergodepth.tracking.fitting.limb_search import with_limbs_found
from ergodepth.tracking.fitting.pose_fit import fit_pose
from ergodepth.tracking.keypoints import PARTS
from ergodepth.tracking.network.joint_network import JointNetwork
from ergodepth.tracking.scene.floor import Floor
from ergodepth.tracking.scene.frame import SegmentedFrame

WORKER = dress(default_body("male").shaped(), np.random.default_rng(4))
SHOT = Shot(SMALL, fps=10, distance_m=3.0, aim_m=(0, 1.1, 0))
FLOOR = Floor(SHOT.world_from_camera[1, :3].copy(), SHOT.height_m)
ARM = [J.LEFT_ELBOW, J.LEFT_WRIST, J.LEFT_HAND]


def seen(arm):
    """The frame, the detection and the true camera-frame joints of someone who holds the left arm so."""
    actor = Actor(WORKER.body, settled(Stance(arms=(arm, Arm())).rotvecs(), FEET, WORKER.body.joints_m), "stand")
    actor.keep(0.1)
    filmed = film(Performance(WORKER, actor.movement()), SHOT)
    segmented = SegmentedFrame(filmed.recording.frame(0).depth_m, filmed.mask(0), SMALL, 0.001)
    true_m = filmed.recording.room.to_camera(filmed.truth.joints_m[0])
    return segmented, JointNetwork().detect_centred(segmented, FLOOR, true_m[J.PELVIS], 3), true_m


def found(segmented, detection):
    fit = fit_pose(WORKER.body, segmented, FLOOR, detection)
    return fit, with_limbs_found(WORKER.body, segmented, FLOOR, detection, fit)[1]


@pytest.mark.parametrize("arm", [Arm(130, 85, 10), Arm(95, 90, 80, -80), Arm(100, 60, 20)])
def test_a_floating_arm_moves_onto_the_arm_that_is_there(arm):
    segmented, detection, true_m = seen(arm)
    keypoints_m, off_arm = (
        detection.keypoints_m.copy(),
        ~np.isin(detection.parts.argmax(1), PARTS[[J.LEFT_SHOULDER, *ARM]]),
    )
    keypoints_m[ARM] = seen(Arm(45, 90, 5))[1].keypoints_m[ARM]
    kept = {name: getattr(detection, name)[off_arm] for name in ("pixels", "depths_m", "parts")}
    before, after = found(segmented, replace(detection, keypoints_m=keypoints_m, **kept))
    assert np.linalg.norm(before.keypoints_m[J.LEFT_WRIST] - true_m[J.LEFT_WRIST]) > 0.3
    assert np.linalg.norm(after.keypoints_m[ARM[:2]] - true_m[ARM[:2]], axis=1).max() < 0.08
    assert after.trusted[J.LEFT_WRIST]


def test_an_arm_that_gives_no_readings_stays_where_the_network_has_it():
    segmented, detection, _ = seen(Arm(100, 80, 20))
    depth_m = segmented.depth_m.copy()
    depth_m[:, round(SMALL.project(detection.keypoints_m[J.LEFT_SHOULDER])[0]) + 6 :] = np.nan
    before, after = found(replace(segmented, depth_m=depth_m, moved=segmented.moved & np.isfinite(depth_m)), detection)
    assert after is before
