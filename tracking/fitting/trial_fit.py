"""Fitting a body to someone whose build is not known yet."""

from dataclasses import dataclass
from functools import lru_cache

from ...body.files.models import default_body
from ...body.model import ShapedBody
from ..network.detection import Detection
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from .pose_fit import PoseFit, fit_pose
from .shape import body_of_stature


@dataclass(frozen=True)
class TrialFitParameters:
    stature_step_m: float = 0.06
    """Statures are rounded to this, so that a few bodies serve everyone. Chosen."""
    shortest_m: float = 1.5
    """The shortest trial body. Chosen."""
    tallest_m: float = 1.92
    """The tallest trial body. Chosen."""
    male_above_m: float = 1.66
    """A taller trial body is a man's. Chosen."""


TRIAL_FIT = TrialFitParameters()


def trial_fit(segmented: SegmentedFrame, floor: Floor, detection: Detection) -> PoseFit:
    """Fit an average body of about the detected stature. ``segmented``, ``floor`` and ``detection`` are as for
    ``fit_pose``."""
    stature_m = round(detection.stature_m / TRIAL_FIT.stature_step_m) * TRIAL_FIT.stature_step_m
    body = _trial_body(min(max(stature_m, TRIAL_FIT.shortest_m), TRIAL_FIT.tallest_m))
    return fit_pose(body, segmented, floor, detection)


@lru_cache(maxsize=16)
def _trial_body(stature_m: float) -> ShapedBody:
    return body_of_stature(default_body("male" if stature_m > TRIAL_FIT.male_above_m else "female"), stature_m)
