"""The person's build: estimated over their first seconds in view, then held so that bones keep their length."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...body.model import COMPONENTS, BodyModel, ShapedBody
from ...core.arrays import Floats
from ...core.joints import Joint as J
from ..network.joint_network import Detection

_SPANS = np.array(
    [
        *((J.LEFT_HIP + side, J.LEFT_KNEE + side) for side in (0, 1)),
        *((J.LEFT_KNEE + side, J.LEFT_ANKLE + side) for side in (0, 1)),
        *((J.LEFT_SHOULDER + side, J.LEFT_ELBOW + side) for side in (0, 1)),
        *((J.LEFT_ELBOW + side, J.LEFT_WRIST + side) for side in (0, 1)),
        (J.LEFT_SHOULDER, J.RIGHT_SHOULDER),
        (J.LEFT_HIP, J.RIGHT_HIP),
        (J.PELVIS, J.SPINE2),
        (J.SPINE2, J.NECK),
    ]
)
_NOISE = np.array([*[0.014] * len(_SPANS), 0.012, 0.05])
"""Of the mean of each span and of stature in metres, and of the logarithm of the body mass index."""
_PRIOR_SIGMA = np.array([3.0, 2.5, *[1.2] * (COMPONENTS - 2)])
"""In the survey's standard deviations: workers elsewhere differ more, above all in stature and bulk."""
_SURE_M = 0.04
"""A detection with this typical error counts as one."""
_ENOUGH, _MOST = 120.0, 900
"""The shape is held after this many sure detections, or this many of any kind."""


def _measures(joints_m: Floats, stature_m: float, mass_index: float) -> Floats:
    spans_m = np.linalg.norm(joints_m[_SPANS[:, 0]] - joints_m[_SPANS[:, 1]], axis=1)
    return np.concatenate([spans_m, [stature_m, np.log(mass_index)]])


@lru_cache(maxsize=4)
def _linearised(model: BodyModel) -> tuple[Floats, Floats]:
    """The mean body's measures, and their (measures, 10) slopes."""
    bodies = (model.shaped(betas) for betas in np.eye(COMPONENTS + 1, COMPONENTS, -1))
    mean, *others = (_measures(b.joints_m, b.stature_m, b.mass_kg / b.stature_m**2) for b in bodies)
    return mean, (np.array(others) - mean).T


def body_of_stature(model: BodyModel, stature_m: float) -> ShapedBody:
    """Return the likeliest body that is so tall."""
    mean, slopes = _linearised(model)
    return model.shaped(slopes[-2] * (stature_m - mean[-2]) / (slopes[-2] @ slopes[-2]))


class ShapeEstimator:
    """``body`` is the likeliest so far, by the bone lengths and statures of the detections."""

    def __init__(self, models: Mapping[str, BodyModel]) -> None:
        """``models`` has the model to use for a woman's build and for a man's."""
        self._models = models
        self._sex = "female"
        self._betas: Floats | None = None
        self.held = models["female"].personal
        self._weights = np.full(len(_NOISE), 1e-9)
        self._sums = self._weights * _linearised(models["female"])[0]
        self._male, self._detections, self._due = 0.0, 0, 0.0

    @cached_property
    def body(self) -> ShapedBody:
        return self._models[self._sex].shaped(self._betas)

    def __getstate__(self) -> dict[str, Any]:
        """A copy makes its body again if it is asked for one."""
        return {name: value for name, value in vars(self).items() if name != "body"}

    def learn(self, detection: Detection) -> None:
        if detection.carried:
            return
        errors_m = np.append(detection.error_m[_SPANS].mean(1), [detection.typical_error_m] * 2)
        # A joint that is guessed at is drawn towards its neighbours, so its bones come out short.
        weights = np.minimum(_SURE_M / errors_m, 1.2) ** 3
        self._sums = self._sums + weights * _measures(detection.keypoints_m, *detection.traits[:2])
        self._weights = self._weights + weights
        self._male += weights[-1] * detection.traits[2]
        self._detections += 1
        if self.held:
            return
        self.held = self._weights[-1] > _ENOUGH or self._detections >= _MOST
        if self.held or self._weights[-1] > self._due:
            self._due = 1.6 * self._weights[-1]
            self._sex, self._betas = self._fitted()
            vars(self).pop("body", None)

    @property
    def weight(self) -> float:
        """How many sure detections all so far are worth."""
        return float(self._weights[-1])

    @property
    def build(self) -> Floats:
        """Stature in metres and the logarithm of the body mass index, by all detections so far."""
        return np.asarray(self._sums[-2:] / self._weights[-2:])

    def _fitted(self) -> tuple[str, Floats]:
        measures = self._sums / self._weights
        # The network sees everyone at one size, so stature has its own say: women about 1.62 m, men 1.75, each +-0.07.
        male_odds = 4 * (self._male / self._weights[-1] - 0.5) + 25 * (measures[-2] - 1.685)
        sex = "male" if male_odds > 0 else "female"
        mean, slopes = _linearised(self._models[sex])
        trust = np.minimum(self._weights / self._weights[-1], 1) / _NOISE**2
        normal = slopes.T * trust @ slopes + np.eye(COMPONENTS) / _PRIOR_SIGMA**2
        return sex, np.linalg.solve(normal, slopes.T * trust @ (measures - mean))
