"""Liberty Mutual's equations (Potvin and others, 2021): what people accept to lift, lower, push, pull or carry."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from ..body.items import SEXES
from ..core.errors import InputError
from ..core.language import Text, _

_Terms = tuple[float, float, float]
"""A factor is a + x / b + x² / c. In those that are ``_BY_LOG``, x is the input's logarithm."""
_FLAT = math.inf
_LIFT: dict[str, dict[str, _Terms]] = {
    "female": {
        "h_m": (1.2602, -0.7686, _FLAT),
        "v_m": (0.9877, 13.69, -9.221),
        "rise_m": (0.8199, -7.696, _FLAT),
        "per_min": (0.6767, -12.59, -228.2),
    },
    "male": {
        "h_m": (1.3532, -0.7079, _FLAT),
        "v_m": (0.7746, 1.912, -3.296),
        "rise_m": (0.8695, -10.62, _FLAT),
        "per_min": (0.6259, -9.092, -125.0),
    },
}
_START: dict[str, dict[str, _Terms]] = {
    "female": {
        "v_m": (-0.5304, 0.3361, -0.6915),
        "distance_m": (1.0286, -72.22, 9782),
        "per_min": (0.7251, -13.19, -197.3),
    },
    "male": {"v_m": (1.2737, -1.335, 2.576), "distance_m": (1.079, -9.392, _FLAT), "per_min": (0.6281, -13.07, -379.5)},
}
_KEEP: dict[str, dict[str, _Terms]] = {
    "female": {
        "v_m": (-0.6539, 0.2941, -0.5722),
        "distance_m": (1.0391, -52.91, 7975),
        "per_min": (0.6086, -11.95, -304.4),
    },
    "male": {"v_m": (2.294, -0.3345, 0.6887), "distance_m": (1.1035, -7.17, _FLAT), "per_min": (0.4896, -10.2, -403.9)},
}
_EQUATIONS: dict[tuple[str, str], tuple[float, float, dict[str, _Terms]]] = {
    ("female", "lift"): (34.9, 0.26, _LIFT["female"]),
    ("female", "lower"): (37.0, 0.307, _LIFT["female"]),
    ("female", "push_initial"): (36.9, 0.214, _START["female"]),
    ("female", "push_sustained"): (25.5, 0.286, _KEEP["female"]),
    ("female", "pull_initial"): (36.9, 0.234, _START["female"]),
    ("female", "pull_sustained"): (25.5, 0.298, _KEEP["female"]),
    ("female", "carry"): (
        28.6,
        0.231,
        {"v_m": (1.1645, -4.437, _FLAT), "distance_m": (1.0101, -207.8, _FLAT), "per_min": (0.6224, -16.33, _FLAT)},
    ),
    ("male", "lift"): (82.6, 0.276, _LIFT["male"]),
    ("male", "lower"): (95.9, 0.304, _LIFT["male"] | {"per_min": (0.5773, -10.8, -255.9)}),
    ("male", "push_initial"): (70.3, 0.231, _START["male"]),
    ("male", "push_sustained"): (65.3, 0.267, _KEEP["male"]),
    ("male", "pull_initial"): (69.8, 0.238, _START["male"] | {"v_m": (1.7186, -0.6888, 2.025)}),
    ("male", "pull_sustained"): (61.0, 0.257, _KEEP["male"] | {"v_m": (2.1977, -0.385, 0.9047)}),
    ("male", "carry"): (
        74.9,
        0.278,
        {"v_m": (1.5505, -1.417, _FLAT), "distance_m": (1.1172, -6.332, _FLAT), "per_min": (0.5149, -7.958, -131.1)},
    ),
}
"""The reference load in kg, its coefficient of variation, and the factors."""
_BY_LOG = {"female": ("rise_m", "per_min"), "male": ("rise_m", "per_min", "distance_m")}
_ONCE_A_SHIFT = 1 / 480
_RANGES: dict[tuple[str, str], dict[str, tuple[float, float]]] = {
    ("female", "lift"): {
        "h_m": (0.2, 0.68),
        "rise_m": (0.25, 1.96),
        "top_m": (0, 1.96),
        "per_min": (_ONCE_A_SHIFT, 20),
        "m_per_min": (0, 11),
    },
    ("male", "lift"): {
        "h_m": (0.25, 0.73),
        "rise_m": (0.25, 2.14),
        "top_m": (0, 2.14),
        "per_min": (_ONCE_A_SHIFT, 20),
        "m_per_min": (0, 11),
    },
    ("female", "push"): {
        "v_m": (0.58, 1.33),
        "distance_m": (2.1, 61),
        "per_min": (_ONCE_A_SHIFT, 10),
        "m_per_min": (0, 37),
    },
    ("male", "push"): {
        "v_m": (0.63, 1.44),
        "distance_m": (2.1, 61),
        "per_min": (_ONCE_A_SHIFT, 10),
        "m_per_min": (0, 37),
    },
    ("female", "carry"): {
        "v_m": (0.71, 1.03),
        "distance_m": (2.1, 10),
        "per_min": (_ONCE_A_SHIFT, 10),
        "m_per_min": (0, 29),
    },
    ("male", "carry"): {
        "v_m": (0.78, 1.1),
        "distance_m": (2.1, 10),
        "per_min": (_ONCE_A_SHIFT, 10),
        "m_per_min": (0, 29),
    },
}
_OUTSIDE = {
    "h_m": _("a reach of {value:.2f} m is outside {least:g} to {most:g}"),
    "v_m": _("a hand height of {value:.2f} m is outside {least:g} to {most:g}"),
    "top_m": _("a hand height of {value:.2f} m is outside {least:g} to {most:g}"),
    "rise_m": _("a rise of {value:.2f} m is outside {least:g} to {most:g}"),
    "distance_m": _("a distance of {value:.1f} m is outside {least:g} to {most:g}"),
    "per_min": _("{value:.2g} times a minute is outside {least:.2g} to {most:g}"),
    "m_per_min": _("{value:.0f} m a minute is outside {least:g} to {most:g}"),
}
_GRIPS = {"good": 1.0, "fair": 0.925, "poor": 0.84, "unacceptable": 0.84}
"""Handles, poor or slippery ones, and none."""


@dataclass(frozen=True)
class AcceptableLoad:
    """In kg, or for a push or a pull in kilograms of force."""

    median_kg: float
    variation: float

    def at(self, percent_capable: float) -> float:
        """Return the load that this share of people accept."""
        return self.median_kg * (1 - self.variation * NormalDist().inv_cdf(percent_capable / 100))

    def percent_capable(self, load_kg: float) -> float:
        """Return the share of people who accept a load."""
        return 100 * (1 - NormalDist(self.median_kg, self.variation * self.median_kg).cdf(load_kg))


@dataclass(frozen=True, kw_only=True)
class ManualTask:
    """A ``lift`` or ``lower`` has a reach and a rise; ``carry``, ``push_initial`` and the like a distance."""

    kind: str
    per_min: float
    v_m: float
    """The hands' height; in a lift, midway between its ends."""
    h_m: float = 0.0
    rise_m: float = 0.0
    distance_m: float = 0.0
    grip: str = "good"

    def __post_init__(self) -> None:
        if ("male", self.kind) not in _EQUATIONS or self.grip not in _GRIPS:
            known = ", ".join(dict.fromkeys(kind for _sex, kind in _EQUATIONS))
            raise InputError(_("A manual task is one of {known}, with a grip from good to unacceptable.", known=known))

    def outside(self, sex: str) -> Text | None:
        """Return why the equation does not hold for it, if it does not."""
        values = vars(self) | {"top_m": self.v_m + self.rise_m / 2}
        values["m_per_min"] = self.per_min * (self.rise_m if self._is_lift else self.distance_m)
        for name, (least, most) in self._ranges(sex).items():
            if not least - 1e-9 <= values[name] <= most + 1e-9:
                return _OUTSIDE[name](value=values[name], least=least, most=most)
        return None

    def acceptable(self, sex: str) -> AcceptableLoad:
        """Return what women or men accept, or refuse a task that is outside the equation's range."""
        if reason := self.outside(sex):
            raise InputError(_("The equation does not hold here: {reason}.", reason=reason))
        return self.nearest_acceptable(sex)

    def nearest_acceptable(self, sex: str) -> AcceptableLoad:
        """Return it for the nearest task within the range."""
        ranges, (load_kg, variation, factors) = self._ranges(sex), _EQUATIONS[sex, self.kind]
        for name, (constant, linear, square) in factors.items():
            least, most = ranges.get(name) or ranges["top_m"]
            x = min(max(getattr(self, name), least), most)
            x = math.log(x) if name in _BY_LOG[sex] else x
            load_kg *= constant + x / linear + x * x / square
        return AcceptableLoad(load_kg * (_GRIPS[self.grip] if self._is_lift else 1), variation)

    @property
    def _is_lift(self) -> bool:
        return self.kind in ("lift", "lower")

    def _ranges(self, sex: str) -> dict[str, tuple[float, float]]:
        if sex not in SEXES:
            raise InputError(_("The equations are for female or male, not {sex!r}.", sex=sex))
        return _RANGES[sex, "lift" if self._is_lift else "carry" if self.kind == "carry" else "push"]
