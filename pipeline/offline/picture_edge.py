"""Mending the frames in which someone walks into the picture or out of it.

A sliver of someone at the picture's edge can look like anything, and often looks like a squat. So those frames take
the pose of the nearest clear frame, moved to where the person is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.aiming import unit
from ...core.arrays import Floats
from ...core.joints import Joint as J
from ..estimate import Estimate


@dataclass(frozen=True)
class PictureEdgeParameters:
    end_s: float = 1.2
    """Only frames within this of a run's end are mended. Chosen."""
    clear_share: float = 0.75
    """A frame there is clear if it has this share of the best one's clearness. Chosen."""
    inside_power: int = 4
    """For that, clearness is multiplied by the share of keypoints in the picture, to this power. Chosen."""
    walking_m_s: float = 0.35
    """An end is mended only if the person moves faster than this. Chosen."""
    upright_cosine: float = 0.9
    """An end is mended only if the clear frame's trunk is this upright. Chosen."""
    outside_share: float = 0.15
    """An end is mended only if its last frame has this share of keypoints outside the picture. Chosen."""
    copied_error_m: float = 0.15
    """The error of a copied keypoint. A seen keypoint that is within this of the copy is kept. Chosen."""


PICTURE_EDGE = PictureEdgeParameters()


def with_clear_ends(estimates: Sequence[Estimate], up: Floats) -> list[Estimate]:
    """Return a run of ``estimates`` with both its ends mended, given the (3,) camera-frame direction ``up``."""
    return _with_clear_start(_with_clear_start(list(estimates), up)[::-1], up)[::-1]


def _with_clear_start(estimates: list[Estimate], up: Floats) -> list[Estimate]:
    p = PICTURE_EDGE
    start = [each for each in estimates if abs(each.time_s - estimates[0].time_s) < p.end_s]
    clearness = np.array([each.clearness * (1 - each.outside_share) ** p.inside_power for each in start])
    unclear = int(np.argmax(clearness >= p.clear_share * clearness.max()))
    clear = start[unclear]

    def shift_m(estimate: Estimate) -> Floats:
        step_m = (estimate.fit.keypoints_m - clear.fit.keypoints_m)[[J.PELVIS, J.NECK]].mean(0)
        return np.asarray(step_m - up * (step_m @ up))

    walked_m = np.linalg.norm(shift_m(start[-1]) - shift_m(start[0]))
    walks = walked_m > p.walking_m_s * abs(start[-1].time_s - start[0].time_s)
    trunk = unit(clear.fit.keypoints_m[J.NECK] - clear.fit.keypoints_m[J.PELVIS])
    if not (walks and trunk @ up > p.upright_cosine and start[0].outside_share > p.outside_share):
        return estimates

    def mended(estimate: Estimate) -> Estimate:
        copied_m, fit = clear.fit.keypoints_m + shift_m(estimate), estimate.fit
        kept = fit.trusted & (np.linalg.norm(copied_m - fit.keypoints_m, axis=1) < p.copied_error_m)
        fit = replace(
            fit,
            keypoints_m=np.where(kept[:, None], fit.keypoints_m, copied_m),
            error_m=np.where(kept, fit.error_m, np.maximum(fit.error_m, p.copied_error_m)),
            trusted=kept,
            facing_log_odds=0.0,
        )
        return replace(estimate, fit=fit, probabilities=clear.probabilities)

    return [*map(mended, start[:unclear]), *estimates[unclear:]]
