from types import SimpleNamespace

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.core.joints import Joint, Source
from ergodepth.pipeline.online.camera_advice import check_placement
from ergodepth.simulate.shot import Shot

USUAL = Shot()
LEFT_LEG, RIGHT_LEG = [Joint.LEFT_KNEE, Joint.LEFT_ANKLE], [Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE]


def observed(shot=USUAL, hidden=(), floor_seen=True, there=True):
    """Someone standing at the origin with both arms out."""
    body, sources = default_body("male").shaped(), np.full(24, Source.MEASURED if there else Source.MISSING)
    sources[list(hidden)] = Source.TEMPLATE
    joints_m = body.joints_m - (0, body.vertices_m[:, 1].min(), 0) if there else np.full((24, 3), np.nan)
    return SimpleNamespace(
        joints_m=joints_m,
        sources=sources,
        world_from_camera=shot.world_from_camera,
        floor_seen=floor_seen,
        faults=(),
        remarks={},
    )


def faults(*observations):
    return [check.key for check in check_placement(observations, USUAL.intrinsics) if not check.ok]


def test_a_good_placement_gives_the_cameras_height_and_the_distance():
    floor, body, distance = check_placement([observed(Shot(height_m=1.0, distance_m=3.0))], USUAL.intrinsics)
    assert floor.ok and body.ok and distance.ok
    assert "1.00 m below" in floor.text and distance.metres == pytest.approx(3.0, abs=0.1)


@pytest.mark.parametrize(
    ("shot", "expected"),
    [
        (Shot(roll_deg=90), []),
        (Shot(height_m=3.0, distance_m=2.5), []),
        (Shot(aim_m=(0, -0.2, 0)), ["head_cut"]),
        (Shot(aim_m=(0, 1.9, 0)), ["feet_cut"]),
        (Shot(aim_m=(1.8, 0.85, 0)), ["side_cut"]),
        (Shot(height_m=0.9, distance_m=1.2), ["head_cut", "feet_cut", "too_near"]),
        (Shot(distance_m=6), ["too_far"]),
    ],
)
def test_each_poor_placement_is_named(shot, expected):
    assert faults(observed(shot)) == expected


def test_both_legs_hidden_is_a_fault_but_the_far_leg_is_not():
    assert faults(observed(hidden=LEFT_LEG)) == []
    assert faults(observed(hidden=LEFT_LEG + RIGHT_LEG)) == ["partly_hidden"]


def test_no_floor_and_nobody_are_named():
    assert faults(observed(floor_seen=False, there=False)) == ["no_floor", "nobody"]
    assert check_placement([], USUAL.intrinsics) == ()


def test_a_fault_in_a_few_frames_does_not_count():
    assert faults(*[observed()] * 8, observed(there=False), observed(Shot(aim_m=(0, 1.9, 0)))) == []
