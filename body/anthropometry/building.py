"""Building a population's model from its survey: fit a body to each person, then take the principal components.

The base body is first moved to the survey's medians. Each fit has some 70 local modifiers beside the 4x10 parameters,
since ten components of a base body cannot change a head's breadth or a waist's height. In the PCA the measurements
count beside the vertices' areas, or the head would be ignored. The covariance of the 4x10 is held near the meshes'
own, or forty parameters would match a mass by swelling the knees. Joints, weights and pose shapes stay the base's.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.language import _
from ..files.models import base_body, base_modifiers
from ..items import INDEX, IS_LENGTH, sex_name
from ..model import BodyModel
from .bulges import bulges
from .components import principal_dirs
from .fitting import TAPE_NOISE, ShapeFitter
from .prior import covariance_of_parts, learn_prior, posteriors
from .size_survey import SizeSurvey
from .tape import Tape

LEAST_PEOPLE = 30
MOST_PEOPLE = 5000
"""Of one sex. A larger survey is sampled, which bounds the time and changes the model by a fraction of a millimetre."""
_PART_SD = 0.15
_MEDIAN_SLACK = np.where(IS_LENGTH, 0.3, 0.1)
"""A survey's medians are surer than one person's figures, but its landmarks are still not quite ours. Scales need no
landmark, and mass alone tells of the knees and forearms, where no item is taken."""
_MEAN_SLACK = np.array([{"head_girth": 0.3, "interpupillary": 10.0}.get(name, 0.15) for name in INDEX])
"""The mean is met closely, but for the tape round the head, which also goes round the hair, and for the pupils."""
_PERSON_SLACK = np.where(IS_LENGTH, 0.6, 1.0)
"""Lengths are followed closely, or the bodies would vary less than the people. Mass is not, since densities differ."""
_PUPIL_NOISE_M = 0.006
"""SizeKorea's pupils are 6 to 9 mm closer together than ANSUR's, and too close for a face."""
_UNMEASURED_SHARE = 0.1
"""People also differ in what was not measured: this share of the variance that the survey leaves open is kept."""


@dataclass(frozen=True, eq=False)
class BuiltModel:
    """A population's model, and how well its components cover the population."""

    model: BodyModel
    explained: Floats
    """(10,) each component's share of the variance of the fitted meshes."""


def split_survey(survey: SizeSurvey, *, test: bool = True) -> dict[str, tuple[SizeSurvey, SizeSurvey]]:
    """Return, for each sex that it has, the four fifths to learn from and the fifth to test on."""
    halves = {}
    for sex in sorted(set(survey.sexes)):
        people = np.flatnonzero(np.array(survey.sexes) == sex)
        tested = np.random.default_rng(0).permutation(len(people)) < test * (len(people) // 5)
        if (~tested).sum() < LEAST_PEOPLE:
            raise InputError(
                _(
                    "{path} leaves {count} {sex} people to learn from, and a model needs {least_people}. --all keeps "
                    "nobody aside for testing, and --sex builds one sex alone.",
                    path=survey.path,
                    count=(~tested).sum(),
                    sex=sex_name(sex),
                    least_people=LEAST_PEOPLE,
                )
            )
        halves[sex] = survey.take(people[~tested]), survey.take(people[tested])
    return halves


def build_model(sex: str, given: Floats, progress: Callable[[int, int], None] | None = None) -> BuiltModel:
    """Build from the (people, items) measurements of one sex, in metres and kilograms; NaN where unknown."""
    given = given[np.random.default_rng(0).permutation(len(given)) < MOST_PEOPLE]
    modifiers = base_modifiers(sex)
    base = _refitted(base_body(sex), modifiers, _by_item(np.median, given), _MEDIAN_SLACK)
    # The paper's 4x10, and with them the modifiers: ten components alone cannot change a head's breadth.
    dirs = np.concatenate([_PART_SD * base.part_dirs, modifiers], axis=2)
    fitter = _free_fitter(base, dirs, _PERSON_SLACK)
    fits = fitter.fit_each(given, progress)
    amounts, cleaned = fits.betas, np.where(fits.outliers, np.nan, given)

    # Every fit falls a little short in the same items, and so does their mean. Make that up.
    at_mean, slopes = fitter.tape(amounts.mean(0))
    means = at_mean + _by_item(np.mean, cleaned - fits.fitted)
    base = _refitted(_moved(base, dirs, amounts.mean(0)), modifiers, means, _MEAN_SLACK)
    usually_known = np.isfinite(cleaned).mean(0, keepdims=True) > 0.5
    left_open = posteriors(slopes, fitter.covariance, fitter.noise, usually_known)[1][0]
    covariance = np.cov(amounts.T) + _UNMEASURED_SHARE * left_open
    shape_dirs, explained = principal_dirs(base.template_m, base.faces, dirs, covariance, slopes[IS_LENGTH])
    model = replace(base, shape_dirs=shape_dirs.astype(np.float32))
    prior = learn_prior(model, cleaned, covariance_of_parts(model, dirs, covariance, slopes))
    return BuiltModel(replace(model, prior=prior), explained)


def _by_item(statistic: Callable[[Floats], Any], values: Floats) -> Floats:
    """Return the (items,) statistic of the known (people, items) values; NaN where nobody's is known."""
    known = (column[np.isfinite(column)] for column in values.T)
    return np.array([statistic(column) if len(column) else np.nan for column in known])


def _free_fitter(base: BodyModel, dirs: Floats, slack: Floats) -> ShapeFitter:
    """Return a fitter of (vertices, 3, n) independent directions, each one standard deviation long."""
    noise = TAPE_NOISE.copy()
    noise[INDEX["interpupillary"]] = _PUPIL_NOISE_M
    return ShapeFitter(Tape(base, dirs), np.eye(dirs.shape[2]), noise, slack)


def _refitted(base: BodyModel, modifiers: Floats, given: Floats, slack: Floats) -> BodyModel:
    """Return the model with its template moved towards (items,) measurements."""
    dirs = np.concatenate([modifiers, bulges(base.template_m, base.shaped().joints_m)], axis=2)
    return _moved(base, dirs, _free_fitter(base, dirs, slack).fit(given, screen=False).betas)


def _moved(base: BodyModel, dirs: Floats, amounts: Floats) -> BodyModel:
    return replace(base, template_m=(base.template_m + dirs @ amounts).astype(np.float32))
