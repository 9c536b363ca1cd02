"""The person's build. It is estimated over their first seconds in view, then held so that bones keep their length."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ...body.model import COMPONENTS, BodyModel, ShapedBody
from ...core.arrays import Floats, Ints
from ...core.faults import USUAL_STATURE_M
from ...core.joints import Joint as J
from ..network.detection import Detection


@dataclass(frozen=True)
class ShapeParameters:
    span_sigma_m: float = 0.014
    """The error that remains in a bone's length after averaging. Chosen."""
    stature_sigma_m: float = 0.012
    """The error that remains in stature after averaging. Chosen."""
    log_bmi_sigma: float = 0.05
    """The error that remains in the logarithm of the body mass index. Chosen."""
    first_beta_sigma: float = 3.0
    """Prior of the first shape parameter, in the body model's deviations. Chosen wide, for other populations."""
    second_beta_sigma: float = 2.5
    """Prior of the second shape parameter. Chosen."""
    other_beta_sigma: float = 1.2
    """Prior of each further shape parameter. Chosen."""
    precise_error_m: float = 0.04
    """A detection with this error has a weight of one. Chosen."""
    most_precision: float = 1.2
    """A detection's precision is ``precise_error_m`` over its error, up to this. Chosen."""
    weight_power: int = 3
    """A detection's weight is its precision to this power. Chosen."""
    enough_weight: float = 120.0
    """The shape is held once the detections weigh this much. Chosen."""
    most_detections: int = 900
    """The shape is also held after this many detections of any weight. Chosen."""
    refit_growth: float = 1.6
    """The shape is fitted again each time the weight has grown by this factor. Chosen."""
    male_build_log_odds: float = 4
    """The difference in the log odds of a man between the network's answers 0 and 1. Chosen."""
    male_log_odds_per_m: float = 25
    """The log odds of a man rise by this with stature. Derived: women are 1.62 m and men 1.75 m, each +-0.07."""
    even_stature_m: float = 1.685
    """At this stature a man is as likely as a woman. Derived from the same statures."""
    stature_spread_m: float = 0.095
    """The deviation of adults' statures. Derived from the same statures."""
    usual_log_bmi: float = 3.18
    """Adults' mean logarithm of the body mass index. Chosen: the index is 24."""
    log_bmi_spread: float = 0.15
    """Its deviation. Chosen."""
    girth_m: float = 0.25
    """An error in a body's thickness changes that logarithm by the error over this. Chosen."""


SHAPE = ShapeParameters()
Spans = tuple[tuple[int, int], ...]
"""Pairs of joints, whose distances are measures of a body."""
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
_TRACKED: Spans = tuple(map(tuple, _SPANS.tolist()))
_STATURE = len(_SPANS)
"""A body's measures are the lengths of the spans, then its stature, then the logarithm of its body mass index."""
_SIGMAS = np.array([*[SHAPE.span_sigma_m] * len(_SPANS), SHAPE.stature_sigma_m, SHAPE.log_bmi_sigma])
_PRIOR_SIGMAS = np.array(
    [SHAPE.first_beta_sigma, SHAPE.second_beta_sigma, *[SHAPE.other_beta_sigma] * (COMPONENTS - 2)]
)


def _measures(joints_m: Floats, stature_m: float, log_bmi: float, spans: Ints = _SPANS) -> Floats:
    spans_m = [math.dist(*ends_m) for ends_m in joints_m.take(spans, 0).tolist()]
    return np.array([*spans_m, stature_m, log_bmi])


def measures_of(body: ShapedBody, spans: Spans) -> Floats:
    """Return the lengths of a ``body``'s ``spans``, then its stature, then the logarithm of its body mass index."""
    return _measures(body.joints_m, body.stature_m, np.log(body.mass_kg / body.stature_m**2), np.array(spans))


@lru_cache(maxsize=8)
def linearised(model: BodyModel, spans: Spans) -> tuple[Floats, Floats]:
    """Return the measures of a ``model``'s mean body with these ``spans``, and their (measures, 10) slopes."""
    mean, *others = (measures_of(model.shaped(betas), spans) for betas in np.eye(COMPONENTS + 1, COMPONENTS, -1))
    return mean, (np.array(others) - mean).T


def likeliest_betas(model: BodyModel, spans: Spans, measures: Floats, precisions: Floats) -> tuple[Floats, float]:
    """Return the (10,) shape of a ``model`` that best fits some ``measures``, and its sum of squared deviations.

    The measures are as ``measures_of`` gives them for these ``spans``. Their ``precisions`` are 1 / variance.
    """
    mean, slopes = linearised(model, spans)
    normal = slopes.T * precisions @ slopes + np.eye(COMPONENTS) / _PRIOR_SIGMAS**2
    betas = np.linalg.solve(normal, slopes.T * precisions @ (measures - mean))
    return betas, float(precisions @ (mean + slopes @ betas - measures) ** 2 + ((betas / _PRIOR_SIGMAS) ** 2).sum())


def body_of_stature(model: BodyModel, stature_m: float) -> ShapedBody:
    """Return the likeliest body of a ``model`` that is ``stature_m`` tall."""
    mean, slopes = linearised(model, _TRACKED)
    return model.shaped(slopes[_STATURE] * (stature_m - mean[_STATURE]) / (slopes[_STATURE] @ slopes[_STATURE]))


def _towards_the_usual(measures: Floats, doubt_m: float) -> Floats:
    """Smoothing errs the same way in every frame, so no average removes it. Weigh it against the population."""
    p, drawn = SHAPE, measures.copy()
    kept = p.stature_spread_m**2 / (p.stature_spread_m**2 + doubt_m**2)
    drawn[: _STATURE + 1] *= 1 + (1 - kept) * (USUAL_STATURE_M / measures[_STATURE] - 1)
    kept = p.log_bmi_spread**2 / (p.log_bmi_spread**2 + (doubt_m / p.girth_m) ** 2)
    drawn[-1] += (1 - kept) * (p.usual_log_bmi - measures[-1])
    return drawn


class ShapeEstimator:
    """Fits a body to the weighted mean of the detections' bone lengths, statures and body mass indices.

    Args:
        models: The body model to use for a woman's build and for a man's, under ``female`` and ``male``.
    """

    def __init__(self, models: Mapping[str, BodyModel]) -> None:
        self._models = models
        self._sex = "female"
        self._betas: Floats | None = None
        self.held = models["female"].personal
        """Whether the body no longer changes. A user's own body is held from the start."""
        self._weights = np.full(len(_SIGMAS), 1e-9)
        self._sums = self._weights * linearised(models["female"], _TRACKED)[0]
        self._male_sum, self._detections, self._refit_weight = 0.0, 0, 0.0
        self._doubt_sum_m = 0.0

    @cached_property
    def body(self) -> ShapedBody:
        """The likeliest so far."""
        return self._models[self._sex].shaped(self._betas)

    @property
    def weight(self) -> float:
        """How many precise detections all those so far are worth."""
        return float(self._weights[_STATURE])

    @property
    def build(self) -> Floats:
        """(2,) the mean stature in metres, and the mean logarithm of the body mass index."""
        return np.asarray(self._sums[_STATURE:] / self._weights[_STATURE:])

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves the large body out, and makes it again when asked."""
        return {name: value for name, value in vars(self).items() if name != "body"}

    def learn(self, detection: Detection) -> None:
        """Take in one ``detection``. One that was reused from the frame before adds nothing."""
        if detection.reused:
            return
        spans_m = [(one_m + other_m) / 2 for one_m, other_m in detection.error_m[_SPANS].tolist()]
        errors_m = np.array([*spans_m, detection.typical_error_m, detection.typical_error_m])
        # The network pulls a guessed joint towards its neighbours, so its bones come out short. They count little.
        weights = np.minimum(SHAPE.precise_error_m / errors_m, SHAPE.most_precision) ** SHAPE.weight_power
        measures = _measures(detection.keypoints_m, detection.stature_m, detection.log_bmi)
        self._sums, self._weights = self._sums + weights * measures, self._weights + weights
        self._male_sum += weights[_STATURE] * detection.male_probability
        self._doubt_sum_m += weights[_STATURE] * (detection.blur_m and math.hypot(detection.blur_m, detection.noise_m))
        self._detections += 1
        if self.held:
            return
        self.held = self.weight > SHAPE.enough_weight or self._detections >= SHAPE.most_detections
        if self.held or self.weight > self._refit_weight:
            self._refit_weight = SHAPE.refit_growth * self.weight
            self._sex, self._betas = self._fitted()
            vars(self).pop("body", None)

    def _fitted(self) -> tuple[str, Floats]:
        measures = _towards_the_usual(self._sums / self._weights, self._doubt_sum_m / self.weight)
        # The network sees everyone at one size, so stature is separate evidence of sex.
        male_log_odds = SHAPE.male_build_log_odds * (self._male_sum / self.weight - 0.5)
        male_log_odds += SHAPE.male_log_odds_per_m * (measures[_STATURE] - SHAPE.even_stature_m)
        sex = "male" if male_log_odds > 0 else "female"
        precisions = np.minimum(self._weights / self.weight, 1) / _SIGMAS**2
        return sex, likeliest_betas(self._models[sex], _TRACKED, measures, precisions)[0]
