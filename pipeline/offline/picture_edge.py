"""Working outwards from where a person is plain, to the frames in which they walk into the picture or out of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...body.aiming import unit
from ...core.arrays import Floats
from ...core.joints import Joint as J
from ..estimate import Estimate

_EDGE_S, _PLAIN_SHARE = 1.2, 0.75
"""Within the first of a track's end, a frame is plain if it shows this share of what the clearest one does."""
_WALKING_M_S, _UPRIGHT, _SLIVER = 0.35, 0.9, 0.15
"""That holds for someone who walks, upright, and at the very end has this share beyond a side of the picture."""
_GUESS_M = 0.15
"""The error of a pose that is carried outwards."""


def with_plain_ends(estimates: Sequence[Estimate], up: Floats) -> list[Estimate]:
    """Return a run in which whoever comes or goes keeps their nearest plain pose, though in their own place.

    A sliver of someone at the picture's edge looks like anything, and often like a squat.
    """
    return _mended(_mended(list(estimates), up)[::-1], up)[::-1]


def _mended(estimates: list[Estimate], up: Floats) -> list[Estimate]:
    edge = [each for each in estimates if abs(each.time_s - estimates[0].time_s) < _EDGE_S]
    clearness = np.array([each.clearness * (1 - each.outside) ** 4 for each in edge])
    count = int(np.argmax(clearness >= _PLAIN_SHARE * clearness.max()))
    plain = edge[count]

    def shift_m(estimate: Estimate) -> Floats:
        step_m = (estimate.fit.keypoints_m - plain.fit.keypoints_m)[[J.PELVIS, J.NECK]].mean(0)
        return np.asarray(step_m - up * (step_m @ up))

    walked = np.linalg.norm(shift_m(edge[-1]) - shift_m(edge[0])) > _WALKING_M_S * abs(edge[-1].time_s - edge[0].time_s)
    trunk = unit(plain.fit.keypoints_m[J.NECK] - plain.fit.keypoints_m[J.PELVIS])
    if not (walked and trunk @ up > _UPRIGHT and edge[0].outside > _SLIVER):
        return estimates

    def carried(estimate: Estimate) -> Estimate:
        keypoints_m, fit = plain.fit.keypoints_m + shift_m(estimate), estimate.fit
        agrees = np.linalg.norm(keypoints_m - fit.keypoints_m, axis=1) < _GUESS_M
        fit = replace(
            fit,
            keypoints_m=np.where((agrees & fit.trusted)[:, None], fit.keypoints_m, keypoints_m),
            error_m=np.where(agrees & fit.trusted, fit.error_m, np.maximum(fit.error_m, _GUESS_M)),
            trusted=agrees & fit.trusted,
            facing_odds=0.0,
        )
        return replace(estimate, fit=fit, probabilities=plain.probabilities)

    return [*map(carried, edge[:count]), *estimates[count:]]
