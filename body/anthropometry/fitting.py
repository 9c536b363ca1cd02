"""Fitting shape parameters to one person's measurements, by regularised least squares."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.errors import InputError
from ...core.language import _
from ..items import ITEMS, LEAST, MOST
from ..model import COMPONENTS, PARTS, BodyModel
from .tape import Tape

_GROUP_NOISE_M = {"height": 0.006, "width": 0.004, "girth": 0.008, "other": 0.008}
TAPE_NOISE = np.array([1.5 if item.unit == "kg" else _GROUP_NOISE_M[item.group] for item in ITEMS])
"""(items,) how far a measurement is taken to stray from the body's, until a survey shows better."""
_NO_SURVEY_NOISE = 2.0
"""A model that has seen no survey misses people by this many times the tape's noise, through no fault of theirs."""
_PART_SD = 0.5
"""How far one part's parameters are taken to stray from the whole body's, until a survey shows better."""
_PART_SLACK = 0.85
"""Four parts follow the tape a little closer than its noise warrants. Any closer, and on people set aside from the
training set the measurements withheld from the fit get worse."""
_STEPS = 8
_SETTLED = 0.05
"""A step that changes no measurement by more than this share of ``TAPE_NOISE`` is the last."""


@dataclass(frozen=True, eq=False)
class ShapeFit:
    """Shape parameters, (n,) in standard deviations, fitted to measurements."""

    betas: Floats
    fitted: Floats
    """(items,) the fitted body's own measurements, in metres and kilograms."""
    outliers: Bools
    """(items,) which were given but left out, because the person's others contradict them."""


@dataclass(frozen=True, eq=False)
class ShapeFitter:
    """Minimises the squared errors over the noise, plus the parameters' squared Mahalanobis distance from zero."""

    tape: Tape
    covariance: Floats
    """(n, n) of the parameters."""
    noise: Floats
    """(items,) standard deviations."""
    slack: Floats | float = 1.0
    """Times the noise gives the weights of the fit. Outliers are judged by the noise itself."""

    @staticmethod
    def of(model: BodyModel, parts: int = len(PARTS)) -> "ShapeFitter":
        """Return the fitter of a model's 10 whole-body parameters if ``parts`` is 1, or of its 40 if it is 4."""
        if parts not in (1, len(PARTS)):
            raise InputError(_("A body is fitted as 1 part or as {most}, not {parts}.", most=len(PARTS), parts=parts))
        tape, prior = Tape(model, model.dirs(parts * COMPONENTS)), model.prior
        if parts == 1:
            return ShapeFitter(tape, np.eye(COMPONENTS), prior.noise[0] if prior else _NO_SURVEY_NOISE * TAPE_NOISE)
        if prior:
            return ShapeFitter(tape, prior.covariance, prior.noise[1], _PART_SLACK)
        loosely_tied = np.kron(1 + _PART_SD**2 * np.eye(parts), np.eye(COMPONENTS))
        return ShapeFitter(tape, loosely_tied, _NO_SURVEY_NOISE * TAPE_NOISE, 1 / _NO_SURVEY_NOISE)

    @cached_property
    def at_mean(self) -> tuple[Floats, Floats]:
        """The mean body's (items,) measurements and their (items, n) derivatives."""
        return self.tape(np.zeros(len(self.covariance)))

    def fit(self, given: Floats, *, screen: bool = True) -> ShapeFit:
        """Fit (items,) measurements in metres and kilograms, NaN where unknown. ``screen`` leaves outliers out."""
        betas, known = np.zeros(len(self.covariance)), np.isfinite(given)
        possible = (given >= LEAST) & (given <= MOST)
        fitted, slopes = self.at_mean
        for _step in range(_STEPS):
            # Gauss-Newton in the space of measurements, where a missing one is just a row less.
            innovation, reach = given - fitted + slopes @ betas, slopes @ self.covariance
            spread = reach @ slopes.T
            used = _inliers(innovation, spread + np.diag(self.noise**2), possible) if screen else possible
            spread += np.diag((self.slack * self.noise) ** 2)
            betas = np.linalg.solve(spread[np.ix_(used, used)], innovation[used]) @ reach[used]
            before, (fitted, slopes) = fitted, self.tape(betas)
            if (abs(fitted - before) < _SETTLED * TAPE_NOISE).all():
                break
        return ShapeFit(betas, fitted, known & ~used)

    def fit_each(self, given: Floats, progress: Callable[[int, int], None] | None = None) -> ShapeFit:
        """Fit (people, items) measurements. Each array of the result has a row for each person."""
        fits = []
        for row in given:
            fits.append(self.fit(row))
            if progress:
                progress(len(fits), len(given))
        return ShapeFit(*(np.array([getattr(fit, field.name) for fit in fits]) for field in fields(ShapeFit)))


def _inliers(innovation: Floats, spread: Floats, known: Bools) -> Bools:
    """Drop, worst first, each measurement that lies too many standard deviations from what the others predict."""
    used = known.copy()
    while count := used.sum():
        precision = np.linalg.inv(spread[np.ix_(used, used)])
        scores = abs(precision @ innovation[used]) / np.sqrt(precision.diagonal())
        # Few measurements cannot tell an unusual person from a slip, nor can those of a person unusual throughout.
        if scores.max() <= (5 + 10 / count) * np.clip(1.48 * np.median(scores), 1, 1.5):
            break
        used[np.flatnonzero(used)[scores.argmax()]] = False
    return used
