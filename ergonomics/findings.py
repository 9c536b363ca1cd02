"""From frames to a verdict: peaks, time at each level, and the worst moments."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Ints
from .assessment import OWAS_RISK, PARTS, RISK_NAMES, Assessment
from .lifts.rating import composite_indices
from .methods.burden import Burden, burden_tasks
from .methods.iso import Hold, iso_holds
from .methods.niosh import WeightLimit
from .methods.reba import reba_level
from .methods.rula import rula_level
from .methods.spine import ACTION_LIMIT_N, MAXIMUM_LIMIT_N
from .timing import frames_in

UNDETERMINED = "undetermined"
MOMENTS = 5
_APART_S = 1.5
_ABOVE_LEGS = slice(list(PARTS).index("legs"))


@dataclass(frozen=True)
class Peak:
    """The highest that a score stayed for ``moment_s``: as assumed, and over all that the task leaves unsaid."""

    value: int
    lowest: int
    highest: int
    marked: bool
    """Whether it is reached only where a joint came from a template."""


@dataclass(frozen=True, eq=False)
class Findings:
    risk: int | None
    """The verdict, as an index into ``RISK_NAMES``; None if nobody was scored, or the camera is wrongly described."""
    risks: dict[str, int]
    """What each method alone makes of it."""
    marked: dict[str, bool]
    """Whether each method's result is reached only where a joint came from a template."""
    highest_risk: int | None
    """The verdict if all that the task leaves unsaid were at its worst."""
    peaks: dict[str, Peak]
    """Of ``rula``, ``reba``, ``owas`` and ``l5s1``; empty if nobody was scored."""
    moments: tuple[int, ...]
    """Frames, the worst first. Within a task, no two have the same OWAS code."""
    risk_s: Floats
    """(5,) time at each risk."""
    holds: tuple[Hold, ...]
    burdens: tuple[Burden, ...]
    composite_indices: dict[str, float | None]
    undetermined: bool = False
    """Whether there is no verdict because the camera is wrongly described."""

    @property
    def verdict(self) -> str | None:
        """One of ``RISK_NAMES``, or ``undetermined``; None if nobody was scored."""
        return UNDETERMINED if self.undetermined else None if self.risk is None else RISK_NAMES[self.risk]


def sustained(values: NDArray[Any], frames: int) -> NDArray[Any]:
    """Return the least value among the ``frames`` round each frame."""
    frames = min(frames, len(values))
    padded = np.pad(values, (frames // 2, (frames - 1) // 2), constant_values=min(values.min(), 0))
    least = values.copy()
    for shift in range(frames):
        np.minimum(least, padded[shift : shift + len(values)], out=least)
    return least


def seconds_by(assessment: Assessment, levels: Ints, count: int) -> Floats:
    """Return the scored time at each of ``count`` levels, which start at zero."""
    return np.bincount(levels[assessment.scored], assessment.duration_s[assessment.scored], count).astype(np.float64)


def limit_risk(limit: WeightLimit | None) -> int:
    """NIOSH's bands are an index over 1 and over 3. A limit of zero means that the lift should be redesigned."""
    if limit is None or (limit.rwl > 0 and limit.index is None):
        return 0
    return 3 if limit.index is None or limit.index > 3 else 2 if limit.index > 1 else 0


def findings_of(assessment: Assessment) -> Findings:
    holds, burdens, indices = iso_holds(assessment), burden_tasks(assessment), composite_indices(assessment.lifts)
    risk_s = seconds_by(assessment, assessment.risk, 5)
    window = frames_in(assessment.time_s, assessment.settings.moment_s)
    if not assessment.scored.any():
        return Findings(None, {}, {}, None, {}, (), risk_s, holds, burdens, indices, bool(assessment.faults))
    if not sustained(assessment.scored, window).any():
        window = 1
    peaks = _peaks(assessment, window)
    risks = _method_risks({name: peak.value for name, peak in peaks.items()})
    marked = {name: peak.marked for name, peak in peaks.items()}
    events = {
        "niosh": [(limit_risk(lift.governing), not lift.marked) for lift in assessment.lifts if lift.governing],
        "iso": [(2 * hold.too_long, not hold.marked) for hold in holds],
    }
    for method, found in events.items():
        risks[method], measured = max(found, default=(0, True))
        marked[method] = not measured
    highest = max(*risks.values(), *_method_risks({name: peak.highest for name, peak in peaks.items()}).values())
    moments = _moments(assessment, window)
    return Findings(max(risks.values()), risks, marked, highest, peaks, moments, risk_s, holds, burdens, indices)


def _peaks(assessment: Assessment, window: int) -> dict[str, Peak]:
    def peak(values: NDArray[Any], lowest: NDArray[Any], highest: NDArray[Any], parts: slice = slice(None)) -> Peak:
        unmarked = ~assessment.marked[parts].any(0)
        value, low, high, measured = (
            round(float(sustained(each, window).max())) for each in (values, lowest, highest, values * unmarked)
        )
        return Peak(value, low, high, measured < 0.95 * value)

    compression_n = np.nan_to_num(assessment.l5s1_n)
    return {
        "rula": peak(assessment.rula.final.max(0), *assessment.rula_range.max(1)),
        "reba": peak(assessment.reba.final.max(0), *assessment.reba_range.max(1)),
        "owas": peak(assessment.owas.category, *assessment.owas_range),
        "l5s1": peak(compression_n, compression_n, np.nan_to_num(assessment.l5s1_highest_n), _ABOVE_LEGS),
    }


def _method_risks(scores: dict[str, int]) -> dict[str, int]:
    return {
        "rula": int(rula_level(scores["rula"])) - 1,
        "reba": int(reba_level(scores["reba"])),
        "owas": int(OWAS_RISK[scores["owas"]]),
        "l5s1": 4 if scores["l5s1"] > MAXIMUM_LIMIT_N else 3 if scores["l5s1"] > ACTION_LIMIT_N else 0,
    }


def _moments(assessment: Assessment, window: int) -> tuple[int, ...]:
    """Take the worst frame again and again, each time setting aside what is near it in time, and what is like it."""
    scores = assessment.reba.final.max(0) + assessment.rula.final.max(0) + np.nan_to_num(assessment.l5s1_n) / 1e4
    by_frame = 30 * (assessment.risk.astype(np.float32) + 1) + scores
    severity, codes, moments = sustained(by_frame, window), assessment.owas.code, list[int]()
    while len(moments) < MOMENTS and severity.max() > 0:
        # The mildest frame of the worst stretch shows a score that lasted, as a peak is.
        first = max(int(severity.argmax()) - window // 2, 0)
        frame = first + int(by_frame[first : first + window].argmin())
        if moments and assessment.risk[frame] == 0:
            break
        moments.append(frame)
        alike = (codes == codes[frame]) & assessment.conditions.named(assessment.conditions.at(frame).name)
        near = abs(assessment.time_s - assessment.time_s[frame]) < _APART_S + assessment.settings.moment_s
        severity[sustained(~alike, window) == 0] = severity[near] = 0
    return tuple(moments)
