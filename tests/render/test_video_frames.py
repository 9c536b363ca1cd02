from dataclasses import replace

import numpy as np

from ergodepth.body.kinematics import forward_kinematics
from ergodepth.ergonomics.angles import measure
from ergodepth.ergonomics.task.rows import Task, TaskRow
from ergodepth.results.action_wording import action_score, action_title
from ergodepth.results.export import video
from ergodepth.results.export.timing import even_clip
from ergodepth.results.result import Result
from ergodepth.results.wording import risk_label


def test_the_video_names_the_action_with_the_reports_score_and_bends_to_an_override(short_cycle):
    result = Result(short_cycle.truth, short_cycle.body, task=Task((TaskRow(load_kg=15),)))
    lift, clip = result.findings.deciding.typical, even_clip(result.motion)
    title, score, own = video._caption(result, lift.key_frame, "en")[2:]
    assert (title, score) == (action_title(lift), f"{action_score(lift)} · {risk_label(lift.risk)}")
    assert own.startswith("This frame: RULA")

    upright = TaskRow(kind="override", item="trunk_flexion_deg", value=15, reason="taped", assessor="Kim")
    rotvecs, pelvis_m = video._pose(clip, replace(result, task=Task((upright,))), lift.key_frame)
    joints_m = forward_kinematics(rotvecs[None], result.body.joints_m, pelvis_m[None])[1]
    assert np.abs(measure(rotvecs[None], joints_m, result.body.joints_m)[0].trunk_flexion_deg - 15) < 3
    assert result.assessment.angles.trunk_flexion_deg[lift.key_frame] > 40
