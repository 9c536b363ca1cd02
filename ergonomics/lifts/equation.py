"""The revised NIOSH lifting equation (applications manual 94-110, revised 2021), for typed values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.errors import InputError
from ...core.language import _
from ..settings import DEFAULT_SETTINGS, ScoreSettings
from ..worksheet import grip_index


@dataclass(frozen=True)
class Units:
    """The equation's constants, in cm and kg or in inches and pounds."""

    load_constant: float
    nearest: float
    """The least H, and the least D."""
    farthest: float
    best_height: float
    height_slope: float
    highest: float
    """The greatest V, and the greatest D."""
    travel_constant: float


UNITS = {"metric": Units(23, 25, 63, 75, 0.003, 175, 4.5), "us": Units(51, 10, 25, 30, 0.0075, 70, 1.8)}
DURATIONS = ("short", "moderate", "long")
LONGEST_HOURS = 8
_MILLIMETRES = 300.0
"""Nobody reaches as many centimetres."""
_METRES = 2.5
FREQUENCIES_PER_MIN = (0.2, 0.5, *range(1, 16))
_FREQUENCY_PERCENT = {
    "short": (100, 97, 94, 91, 88, 84, 80, 75, 70, 60, 52, 45, 41, 37, 34, 31, 28),
    "moderate": (95, 92, 88, 84, 79, 72, 60, 50, 42, 35, 30, 26, 23, 21, 0, 0, 0),
    "long": (85, 81, 75, 65, 55, 45, 35, 27, 22, 18, 15, 13, 0, 0, 0, 0, 0),
}
_FASTEST_LOW_PER_MIN = {"short": 12, "moderate": 10, "long": 8}
"""Below the best height the table is the same up to this row, and zero after it."""


@dataclass(frozen=True)
class WeightLimit:
    """The six multipliers and what follows from them, in the units that were given."""

    hm: float
    vm: float
    dm: float
    am: float
    fm: float
    cm: float
    load_constant: float
    load: float | None

    @property
    def weakest(self) -> str:
        """The name of the multiplier that takes most from the limit."""
        return min(("hm", "vm", "dm", "am", "fm", "cm"), key=vars(self).__getitem__)

    @property
    def frequency_free_rwl(self) -> float:
        return self.load_constant * self.hm * self.vm * self.dm * self.am * self.cm

    @property
    def rwl(self) -> float:
        """The recommended weight limit; zero where the lift should not be made at all."""
        return self.frequency_free_rwl * self.fm

    @property
    def index(self) -> float | None:
        """The lifting index; None where the load is unknown or the limit is zero."""
        return self.load / self.rwl if self.load is not None and self.rwl > 0 else None


def frequency_multiplier(per_min: float, duration: str, *, low: bool) -> float:
    """Return FM, between the table's rows where need be. ``low`` is for a V below the best height."""
    if duration not in DURATIONS:
        raise InputError(
            _("No duration named {name!r}. Choose from: {known}.", name=duration, known=", ".join(DURATIONS))
        )
    fastest = _FASTEST_LOW_PER_MIN[duration] if low else math.inf
    column = np.where(np.array(FREQUENCIES_PER_MIN) <= fastest, _FREQUENCY_PERCENT[duration], 0)
    return float(np.interp(per_min, FREQUENCIES_PER_MIN, column, right=0)) / 100


def lifting_duration(
    hours: float, recovery_hours: float = math.inf, settings: ScoreSettings = DEFAULT_SETTINGS
) -> str | None:
    """Name the duration of a spell of lifting and the light work after it; None beyond the equation's 8 hours."""
    if hours <= 1 and recovery_hours >= settings.niosh_recovery_ratio * hours:
        return "short"
    if hours <= 2 and recovery_hours >= 0.3 * hours:
        return "moderate"
    return "long" if hours <= LONGEST_HOURS else None


def niosh(
    *, h: float, v: float, d: float, a: float = 0.0, per_min: float = 0.2, duration: str = "short",
    coupling: str | int = "good", load: float | None = None, origin_v: float | None = None, units: str = "metric",
) -> WeightLimit:  # fmt: skip
    """Rate one end of a lift, in cm and kg or, with ``units="us"``, in inches and pounds. ``a`` is in degrees.

    At a destination, ``origin_v`` chooses the frequency table's column.
    """
    if units not in UNITS:
        raise InputError(_("No units named {name!r}. Choose from: {known}.", name=units, known=", ".join(UNITS)))
    for name, value in {"h": h, "v": v, "d": d, "a": a, "per_min": per_min, "load": load or 0}.items():
        if not 0 <= value < math.inf:
            raise InputError(_("{name} must be zero or more, not {value:g}.", name=name, value=value))
    scale = UNITS[units]
    if 0 < max(h, v, d) < _METRES:
        raise InputError(
            _("h, v and d are {h:g}, {v:g} and {d:g}, which look like metres. Give centimetres.", h=h, v=v, d=d)
        )
    if max(h, v, d) > _MILLIMETRES:
        raise InputError(
            _("h, v and d are {h:g}, {v:g} and {d:g}, which look like millimetres. Give centimetres.", h=h, v=v, d=d)
        )
    return WeightLimit(
        hm=scale.nearest / max(h, scale.nearest) if h <= scale.farthest else 0.0,
        vm=1 - scale.height_slope * abs(v - scale.best_height) if v <= scale.highest else 0.0,
        dm=0.82 + scale.travel_constant / max(d, scale.nearest) if d <= scale.highest else 0.0,
        am=1 - 0.0032 * a if a <= 135 else 0.0,
        fm=frequency_multiplier(per_min, duration, low=(v if origin_v is None else origin_v) < scale.best_height),
        cm=(1.0, 0.95 if v < scale.best_height else 1.0, 0.9, 0.9)[grip_index(coupling)],
        load_constant=scale.load_constant,
        load=load,
    )


@dataclass(frozen=True)
class LiftingTask:
    """One of the kinds of lift that make up a job."""

    frequency_free_index: float
    """The load over ``WeightLimit.frequency_free_rwl``."""
    per_min: float
    low: bool
    """Whether its origin is below 75 cm."""


def composite_index(tasks: Sequence[LiftingTask], duration: str) -> float | None:
    """Return the composite lifting index; None where the lifts together are too frequent for the table."""

    def single_index(task: LiftingTask) -> float:
        return task.frequency_free_index / max(frequency_multiplier(task.per_min, duration, low=task.low), 1e-9)

    index = per_min = 0.0
    for rank, task in enumerate(sorted(tasks, key=single_index, reverse=True)):
        before, after = (frequency_multiplier(f, duration, low=task.low) for f in (per_min, per_min + task.per_min))
        if after == 0:
            return None
        index += task.frequency_free_index * (1 / after - (1 / before if rank else 0))
        per_min += task.per_min
    return index
