"""Learning from a survey how the four parts vary together, and how far a tape strays from the fitted body."""

import numpy as np

from ...core.arrays import Bools, Floats
from ..items import INDEX, IS_LENGTH
from ..mesh_measures import vertex_areas_m2
from ..model import COMPONENTS, PERCENTILES, BodyModel, ShapePrior
from .fitting import TAPE_NOISE, ShapeFitter
from .tape import Tape

_PRIOR_PEOPLE = 30
"""The prior from before any survey counts as this many people, so that a small survey does not overfit."""
_ROUNDS = 40
_ANCHOR = 0.2
"""This share of the parts' covariance stays that of the survey's meshes. Learned from the measurements alone, it would
swell the knees to match a mass, and stretch the neck to match a head."""
_LENGTH_WEIGHT = 0.1
"""In matching a mesh, a millimetre of one measurement counts as this much of a millimetre all over the skin."""
_RIDGE_M = 0.0001
"""One unit of a parameter costs as much as missing the skin by this, which keeps parameters from cancelling out."""
_LEAST_NOISE = np.where(IS_LENGTH, 0.001, 1.3)
"""A tape reads to a millimetre, and people's densities differ by 2%."""


def covariance_of_parts(model: BodyModel, dirs: Floats, covariance: Floats, slopes: Floats) -> Floats:
    """Return the (40, 40) covariance of the part parameters that best match a population's meshes.

    Those are mixes of (vertices, 3, n) ``dirs``, with an (n, n) ``covariance`` and (items, n) ``slopes``.
    """
    areas_m2 = vertex_areas_m2(model.template_m, model.faces)
    weights = np.sqrt(
        areas_m2 / areas_m2.sum() + 0.3 / len(areas_m2)
    )  # Fingers and face count for more than their area.

    def rows(dirs: Floats, slopes: Floats) -> Floats:
        of_skin = (weights[:, None, None] * dirs).reshape(-1, dirs.shape[2])
        return np.concatenate([of_skin, _LENGTH_WEIGHT * slopes[IS_LENGTH]])

    parts = rows(model.part_dirs, ShapeFitter.of(model).at_mean[1])
    mapping = np.linalg.solve(parts.T @ parts + _RIDGE_M**2 * np.eye(parts.shape[1]), parts.T @ rows(dirs, slopes))
    return np.asarray(mapping @ covariance @ mapping.T)


def learn_prior(model: BodyModel, given: Floats, part_covariance: Floats) -> ShapePrior:
    """Learn from (people, items) measurements that hold no outliers, starting from ``covariance_of_parts``."""
    _, whole_noise, _ = _expectation_maximisation(ShapeFitter.of(model, 1), given)
    covariance, part_noise, fitted = _expectation_maximisation(
        ShapeFitter(Tape(model, model.part_dirs), part_covariance, TAPE_NOISE), given
    )
    sizes = np.where(np.isfinite(given), given, fitted)[:, [INDEX["stature"], INDEX["mass"]]]
    percentiles = np.percentile(sizes, PERCENTILES, axis=0)
    return ShapePrior(covariance, np.stack([whole_noise, part_noise]), percentiles, len(given))


def posteriors(slopes: Floats, covariance: Floats, noise: Floats, patterns: Bools) -> tuple[Floats, Floats]:
    """Return, for each pattern of known items, its (n, items) gain and the (n, n) covariance that it leaves."""
    seen = patterns[:, :, None] * slopes
    reach = seen @ covariance
    gains = np.linalg.solve(reach @ seen.swapaxes(1, 2) + np.diag(noise**2), reach).swapaxes(1, 2)
    return gains, covariance - gains @ reach


def _expectation_maximisation(fitter: ShapeFitter, given: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the covariance and the noise, by expectation maximisation, and the (people, items) first fits."""
    slopes, known, fits = fitter.at_mean[1], np.isfinite(given), fitter.fit_each(given)
    fitted, betas = fits.fitted, fits.betas
    # With each person's own departure from linearity taken out, the rest is a linear Gaussian model.
    innovations = np.nan_to_num(given - fitted + betas @ slopes.T)
    patterns, which, counts = np.unique(known, axis=0, return_inverse=True, return_counts=True)
    groups = [np.flatnonzero(which.ravel() == index) for index in range(len(patterns))]
    covariance, noise = fitter.covariance, fitter.noise
    for _ in range(_ROUNDS):
        gains, left = posteriors(slopes, covariance, noise, patterns)
        for group, gain in zip(groups, gains, strict=True):
            betas[group] = innovations[group] @ gain.T
        squares = (known * (innovations - betas @ slopes.T) ** 2).sum(0)
        squares += counts @ (patterns * (slopes @ left * slopes).sum(2))
        noise = np.sqrt((squares + _PRIOR_PEOPLE * fitter.noise**2) / (known.sum(0) + _PRIOR_PEOPLE))
        noise = np.maximum(noise, _LEAST_NOISE)
        if len(covariance) > COMPONENTS:  # Ten whole-body components are already of unit variance.
            scatter = betas.T @ betas + np.tensordot(counts, left, 1)
            covariance = (scatter + _PRIOR_PEOPLE * fitter.covariance) / (len(given) + _PRIOR_PEOPLE)
            covariance = (1 - _ANCHOR) * covariance + _ANCHOR * fitter.covariance
    return covariance, noise, fitted
