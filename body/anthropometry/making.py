"""One person's body, from whatever is known of them."""

from dataclasses import replace

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.language import _
from ..files.models import default_body
from ..items import COLUMNS, INDEX, ITEMS, LEAST, MOST, USER_UNITS, sex_name
from ..model import PARTS, PERCENTILES, BodyModel, ShapedBody
from .fitting import ShapeFitter

_SIZES = [INDEX["stature"], INDEX["mass"]]
_EXACT_SLACK = 0.002
_LEAST_SLACK = 0.2
_BODY_MASS_INDEX = (13, 55)
"""Beyond these the linear shape space no longer gives a person."""


def make_body(
    sex: str,
    *,
    percentile: float | None = None,
    model: BodyModel | None = None,
    parts: int = len(PARTS),
    **measurements: float | None,
) -> ShapedBody:
    """Return the most likely body that has the given measurements, named as in ``COLUMNS``: ``stature_mm=1580``.

    ``percentile`` gives stature and mass, each at that percentile of the model's survey, unless they are named too.
    """
    model = model or default_body(sex)
    if model.sex != sex:
        raise InputError(
            _("That body model is {found}, not {wanted}.", found=sex_name(model.sex), wanted=sex_name(sex))
        )
    given = _given(measurements)
    if percentile is not None:
        given[_SIZES] = np.where(np.isnan(given[_SIZES]), _sizes_at(model, percentile), given[_SIZES])
    stature_m, mass_kg = given[_SIZES]
    thinnest, heaviest = _BODY_MASS_INDEX
    if (index := mass_kg / stature_m**2) < thinnest or index > heaviest:
        raise InputError(
            _(
                "{mass_kg:.0f} kg at {stature_mm:.0f} mm is a body mass index of {index:.0f}. Bodies can be made "
                "from {thinnest} to {heaviest}.",
                mass_kg=mass_kg,
                stature_mm=stature_m * 1000,
                index=index,
                thinnest=thinnest,
                heaviest=heaviest,
            )
        )
    fitter = ShapeFitter.of(model, parts)
    # A few measurements can be met almost exactly. Many disagree with each other, as tapes do.
    slack = np.full(len(ITEMS), max(_LEAST_SLACK, float(np.mean(fitter.slack * np.isfinite(given)))))
    slack[_SIZES] = _EXACT_SLACK
    fitter = replace(fitter, slack=slack)
    if np.isnan(np.delete(given, _SIZES)).all():
        return model.shaped(fitter.fit(given, screen=False).betas)
    fit = fitter.fit(given)
    if fit.outliers.any():
        at = int(fit.outliers.argmax())
        raise InputError(
            _(
                "{name} of {given:g} does not go with the other measurements, which suggest about {expected:.0f}. "
                "Check them, or leave it out.",
                name=COLUMNS[at],
                given=given[at] * USER_UNITS[at],
                expected=fit.fitted[at] * USER_UNITS[at],
            )
        )
    return model.shaped(fit.betas)


def _given(measurements: dict[str, float | None]) -> Floats:
    given = np.full(len(ITEMS), np.nan)
    for name, value in measurements.items():
        if name not in COLUMNS:
            raise InputError(
                _("There is no measurement named {name!r}. Choose from: {names}.", name=name, names=", ".join(COLUMNS))
            )
        if value is None:
            continue
        at = COLUMNS.index(name)
        given[at] = value / USER_UNITS[at]
        if not LEAST[at] <= given[at] <= MOST[at]:
            least, most = LEAST[at] * USER_UNITS[at], MOST[at] * USER_UNITS[at]
            raise InputError(
                _(
                    "{name} is {value:g}. An adult's is from {least:.0f} to {most:.0f} {unit}.",
                    name=name,
                    value=value,
                    least=least,
                    most=most,
                    unit=ITEMS[at].unit,
                )
            )
    return given


def _sizes_at(model: BodyModel, percentile: float) -> Floats:
    if model.prior is None:
        raise InputError(_("That body model was not built from a survey, so it has no percentiles. Give a stature."))
    if not PERCENTILES[0] <= percentile <= PERCENTILES[-1]:
        raise InputError(
            _(
                "A percentile is from {least} to {most}, not {percentile:g}.",
                least=PERCENTILES[0],
                most=PERCENTILES[-1],
                percentile=percentile,
            )
        )
    return np.array([np.interp(percentile, PERCENTILES, sizes) for sizes in model.prior.percentiles.T])
