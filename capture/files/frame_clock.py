"""Times from the names of frames, where those hold a clock and not a counter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.language import _

_NUMBER = re.compile(r"(\d+(?:\.\d+)?)(?:[_ -]?(s|ms|us|µs|ns)(?![a-z]))?", re.IGNORECASE)
_UNITS_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}


@dataclass(frozen=True)
class ClockParameters:
    dates_s: tuple[float, float] = (9e8, 4e9)
    """Since 1970: the years 1998 to 2096. Derived: the range is under a factor of 1000, so only one unit can fit."""
    intervals_s: tuple[float, float] = (1 / 125, 1 / 4.8)
    """Of cameras that run at 5 to 120 frames a second. Chosen. Again only one unit can fit."""
    jitter: float = 0.2
    """Most of a clock's steps are within this share of the usual one. Chosen."""
    longest_gap_s: float = 40.0
    """Derived: a time of day without its colons jumps by this, as from 120059 to 120100."""
    largest_stride: int = 1000
    """Someone may keep every nth frame of a counter, but not with a larger n than this. Chosen."""


CLOCK = ClockParameters()


@dataclass(frozen=True, eq=False)
class FrameTimes:
    """The frames of a folder in the order of their times."""

    names: list[str]
    time_s: Floats | None = None
    """(frames,) since the first; None if nothing gives them."""
    clock_ns: int = 0
    notes: tuple[str, ...] = ()


def times_in_names(folder: Path, names: Sequence[str], *, needed: bool) -> FrameTimes:
    """Read the names of one series, which come in natural order. If times are ``needed``, refuse doubtful numbers."""
    doubtful = None
    for place, (_number, unit) in enumerate(_NUMBER.findall(names[0])):
        numbers = [found[place][0] for name in names if len(found := _NUMBER.findall(name)) > place]
        if len(numbers) < len(names) or max(map(len, numbers)) > 40:
            continue
        first = min(map(Decimal, numbers))  # Nanoseconds since 1970 are too long for a float.
        ticks = np.array([float(Decimal(number) - first) for number in numbers])
        order = np.argsort(ticks, kind="stable")
        steps = np.diff(ticks[order])
        decimals = max(len(number.partition(".")[2]) for number in numbers)
        step = float(np.median(steps)) if steps.size else None
        if step == 0 or (not unit and not decimals and step is not None and step < 1.5):
            continue  # A camera's number, a date, or a counter.
        stated_s = _UNITS_S.get(unit.lower()) or _unit_of_date(float(first), decimals)
        # The fraction of a second, in a name that also has the seconds, falls back to zero.
        wraps = not decimals and (np.diff(ticks) < 0).any()
        if not wraps and (unit_s := stated_s or _unit_of_steps(steps, decimals)):
            notes = () if stated_s or step is None else (_inferred(unit_s, step),)
            clock_ns = round(first * round(unit_s * 1e9)) if float(first) * unit_s < CLOCK.dates_s[1] else 0
            return FrameTimes([names[at] for at in order], np.round(ticks[order] * unit_s, 6), clock_ns, notes)
        doubtful = step or doubtful
    if doubtful and needed:
        problem = _(
            "{folder}: the numbers in names such as {name} rise by {step:g}, so they may count frames or be times in "
            "some unit. Give --fps, or end each name with its unit: s, ms, us or ns."
        )
        raise InputError(problem(folder=folder, name=names[-1], step=doubtful))
    return FrameTimes(list(names))


def _unit_of_date(first: float, decimals: int) -> float | None:
    """Whole seconds cannot time frames. Seconds with decimals may come from a computer whose date was never set."""
    if decimals and 1e8 <= first < 1e10:
        return 1.0
    return next((unit_s for unit_s in (1e-3, 1e-6, 1e-9) if CLOCK.dates_s[0] < first * unit_s < CLOCK.dates_s[1]), None)


def _unit_of_steps(steps: Floats, decimals: int) -> float | None:
    """The unit of a clock that began anywhere. A thinned counter differs: its steps are multiples of its stride."""
    if not steps.size or decimals in (1, 2):  # take1.2 and take1.3 are no times.
        return None
    step = np.median(steps)
    is_steady = np.mean(np.abs(steps - step) <= CLOCK.jitter * step) > 0.7
    may_count = not decimals and step <= CLOCK.largest_stride and np.gcd.reduce(steps.astype(int)) > 1
    fitting = (each for each in _UNITS_S.values() if CLOCK.intervals_s[0] < step * each < CLOCK.intervals_s[1])
    unit_s = next(fitting, None) if is_steady and not may_count else None
    return unit_s if unit_s and steps.max() * unit_s < CLOCK.longest_gap_s else None


def _inferred(unit_s: float, step: float) -> str:
    return _(
        "The frames' names were read as times in {unit}, which gives {fps:.3g} frames a second. If that is wrong, "
        "pass --fps.",
        unit=next(name for name, size_s in _UNITS_S.items() if size_s == unit_s),
        fps=1 / (step * unit_s),
    )
