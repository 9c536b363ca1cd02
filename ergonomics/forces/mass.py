"""The worker's mass: as it is stated, or else estimated from the tracked body, with the error that is left."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...body.model import ShapedBody

Build: TypeAlias = Literal["seen", "known", "unknown"]
"""How a body's bulk is known."""
CLOTHES_LOG_BMI = 0.08
"""Real people in clothes come out this much too heavy, in the logarithm of their body mass index. Chosen: it brings the
volunteers of two public data sets from a mean of 27 to 25. Their true masses are not known."""
USUAL_BMI = {"female": 22.4, "male": 23.7}
"""Those of the default bodies, which are the means of SizeKorea's survey."""
_SPREAD, _SEEN_SPREAD, _STATURE_SPREAD = 0.15, 0.1, 0.025
"""Deviations of logarithms: of the index among adults, of its estimate from depth, and of an estimated stature."""
_NINE_IN_TEN = 1.645


@dataclass(frozen=True)
class BodyMass:
    """The mass that every force is worked out with."""

    kg: float
    log_error: float = 0.0
    """The half width of the 90% interval of its logarithm; zero if the mass is known."""

    @property
    def range_kg(self) -> tuple[float, float]:
        """The ends of that interval."""
        return self.kg * math.exp(-self.log_error), self.kg * math.exp(self.log_error)


def body_mass(body: ShapedBody, build: Build, stated_kg: float, stature_m: float | None) -> BodyMass:
    """Return the ``stated_kg`` unless that is zero, and otherwise the likeliest mass at a stature, if one is stated.

    An index that was seen is drawn towards the population's, by as much as the two spreads call for. A body that was
    fitted to a skeleton has that index already, unless its file stated a mass.
    """
    squared_m2, log_bmi = (stature_m or body.stature_m) ** 2, math.log(body.mass_kg / body.stature_m**2)
    if stated_kg or build == "known" or body.model.personal:
        return BodyMass(stated_kg or body.mass_kg * (squared_m2 / body.stature_m**2))
    spread = _SPREAD
    if build == "seen":
        usual, trust = math.log(USUAL_BMI[body.model.sex]), _SPREAD**2 / (_SPREAD**2 + _SEEN_SPREAD**2)
        log_bmi, spread = usual + trust * (log_bmi - CLOTHES_LOG_BMI - usual), _SPREAD * math.sqrt(1 - trust)
    spread = math.hypot(spread, 0 if stature_m else 2 * _STATURE_SPREAD)
    return BodyMass(math.exp(log_bmi) * squared_m2, _NINE_IN_TEN * spread)
