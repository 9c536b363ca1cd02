"""Zones and holding times after ISO 11226. The figures are from secondary sources, so they only indicate."""

import math
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.language import _
from ..draws import half_width
from ..settings import DEFAULT_SETTINGS, ScoreSettings
from ..task.conditions import rests_arms
from ..timing import before_gap, bridged, stretches
from ..work import ObservedWork
from ..worksheet import Flag, Score, Value, band
from .entry import Columns, Doubt, Figure, Finding, TaskMethod, WordColumn

ZONES = ("acceptable", "time_limited", "not_recommended")
STATIC_S = 4.0
_EDGES_DEG = {"trunk": (20, 60), "head": (25, 85), "upper_arm": (20, 60), "trunk_turn": (10, 10)}
_FLICKER_S = 0.5
HOLD_RISK = 2
"""Of a hold that is too long."""
NO_HOLD = _("No awkward posture was held over 4 s")


@dataclass(frozen=True)
class Hold:
    """Over four seconds on end outside the acceptable zone."""

    part: str
    start_s: float
    held_s: float
    angle_deg: float
    """The median."""
    limit_s: float
    """Zero where the posture is not recommended for any static hold."""
    marked: bool
    sure: bool
    """Whether it would be as much too long, or not, at an angle its error's whole half width nearer neutral.

    That is more than a score must bear, since holds are picked from wherever the error took an angle over an edge.
    """

    @property
    def too_long(self) -> bool:
        return self.held_s > self.limit_s


def iso_zone(part: str, angle_deg: Value, supported: Flag = False, settings: ScoreSettings = DEFAULT_SETTINGS) -> Score:
    """Return the index in ``ZONES`` of ``trunk``, ``head`` or ``upper_arm`` against gravity, or of ``trunk_turn``."""
    if part not in _EDGES_DEG:
        raise InputError(_("No part named {name!r}. Choose from: {known}.", name=part, known=", ".join(_EDGES_DEG)))
    if part in ("upper_arm", "trunk_turn"):
        angle_deg = np.abs(angle_deg)
    zone = band(angle_deg, _EDGES_DEG[part], (0, 1, 2))
    # Leaning back needs support. Its dead band is the neck's, as the head and the trunk both sway in standing.
    backward = np.less(angle_deg, -settings.neck_extension_deg)
    return np.where(supported, zone & 2, np.where(backward, np.int8(2), zone))[()]


def iso_holding_time_s(
    part: str, angle_deg: float, supported: bool = False, settings: ScoreSettings = DEFAULT_SETTINGS
) -> float:
    """Return the longest acceptable hold: infinite in the acceptable zone, zero where not recommended."""
    zone = iso_zone(part, angle_deg, supported, settings)
    if zone != 1:
        return 0.0 if zone else math.inf
    longest_s = {"trunk": 240, "head": 480, "upper_arm": settings.iso_upper_arm_hold_s}[part]
    return float(np.interp(abs(angle_deg), _EDGES_DEG[part], (longest_s, 60)))


def _signals(work: ObservedWork) -> dict[str, tuple[str, Floats, Flag, int]]:
    """By name: the standard's part, its angle, its support, and its row of ``ObservedWork.marked``."""
    angles, sheet = work.angles, work.worksheet
    arms = work.conditions.each(rests_arms)
    return {
        "trunk": ("trunk", angles.trunk_flexion_deg, sheet.trunk_supported, 1),
        "trunk_turn": (
            "trunk_turn",
            np.maximum(abs(angles.trunk_twist_deg), abs(angles.trunk_side_bend_deg)),
            False,
            1,
        ),
        "head": ("head", angles.trunk_flexion_deg + angles.neck_flexion_deg, False, 0),
        "left_arm": ("upper_arm", angles.upper_arm_elevation_deg[0], arms, 2),
        "right_arm": ("upper_arm", angles.upper_arm_elevation_deg[1], arms, 3),
    }


def _error_deg(work: ObservedWork, name: str) -> Floats:
    width = partial(half_width, work.angle_errors, work.marked, frames=slice(None))
    if name.endswith("arm"):
        return np.asarray(width("upper_arm_elevation_deg")[int(name == "right_arm")])
    if name == "head":
        return np.hypot(width("trunk_flexion_deg"), width("neck_flexion_deg"))
    return width("trunk_flexion_deg" if name == "trunk" else "trunk_twist_deg")


def iso_zones(work: ObservedWork) -> dict[str, Ints]:
    """Return each part's (frames,) zone; -1 where not scored."""
    return {
        name: np.where(work.scored, iso_zone(part, angle_deg, supported, work.settings), np.int8(-1))
        for name, (part, angle_deg, supported, _row) in _signals(work).items()
    }


def iso_holds(work: ObservedWork) -> tuple[Hold, ...]:
    """Return every part's static holds, the earliest first."""
    time_s, holds, zones = work.time_s, [], iso_zones(work)
    elapsed_s, gaps = np.append(0, np.cumsum(work.duration_s)), before_gap(time_s, work.duration_s)
    for name, (part, angle_deg, _supported, row) in _signals(work).items():
        error_deg = _error_deg(work, name)
        strained = (
            (zones[name] > 0) & ~work.conditions.dismissed & np.logical_not(work.worksheet.walking & (part != "trunk"))
        )
        runs = stretches(bridged(strained, time_s, _FLICKER_S) & work.scored, gaps)
        for start, stop in runs[elapsed_s[runs[:, 1]] - elapsed_s[runs[:, 0]] > STATIC_S + 1e-6]:
            median_deg = float(np.quantile(angle_deg[start:stop][strained[start:stop]], 0.5, method="nearest"))
            limit_s = iso_holding_time_s(part, median_deg, settings=work.settings)
            held_s, off_deg = float(elapsed_s[stop] - elapsed_s[start]), float(np.median(error_deg[start:stop]))
            milder_deg = np.sign(median_deg) * np.maximum(abs(median_deg) - off_deg * np.array([1, -1]), 0)
            least, most = (held_s > iso_holding_time_s(part, each, settings=work.settings) for each in milder_deg)
            sure = least or held_s <= limit_s or bool(work.conditions.pinned[start:stop].mean() > 0.5)
            marked = least != most and bool(work.marked[row, start:stop].mean() > 0.5)
            holds.append(Hold(name, float(time_s[start]), held_s, median_deg, limit_s, marked, sure))
    return tuple(sorted(holds, key=lambda hold: hold.start_s))


def _rate(work: ObservedWork) -> Finding:
    holds = iso_holds(work)
    long = [hold for hold in holds if hold.too_long and hold.sure]
    worst = max(long, key=lambda hold: (not hold.marked, hold.held_s), default=None)
    elapsed_s, runs = (
        np.append(0, np.cumsum(work.duration_s)),
        stretches(work.scored, before_gap(work.time_s, work.duration_s)),
    )
    assessed = bool((np.diff(elapsed_s[runs], axis=1) > STATIC_S + 1e-6).any())

    def middle(hold: Hold) -> int:
        return int(np.searchsorted(work.time_s, hold.start_s + hold.held_s / 2))

    counted = _("Too long: {long} of {count} static holds (indicative)", long=len(long), count=len(holds))
    return Finding(
        risk=HOLD_RISK * bool(long) if assessed else None,
        assessed=assessed,
        marked=bool(worst and worst.marked),
        meaning=counted if holds else NO_HOLD if assessed else _("Nobody was seen for over 4 s on end"),
        value=len(long) if assessed else None,
        frame=middle(worst) if worst else None,
        doubts=tuple(
            Doubt(middle(hold), hold.start_s, hold.start_s + hold.held_s, HOLD_RISK, "iso")
            for hold in holds
            if not hold.sure
        ),
        summary={"holds": [asdict(hold) | {"too_long": hold.too_long} for hold in holds]},
        figures=(Figure(_("Holds that are too long"), len(long)),),
        details=holds,
    )


def _columns(work: ObservedWork) -> Columns:
    return {f"iso_{part}": WordColumn(ZONES, zones) for part, zones in iso_zones(work).items()}


ISO = TaskMethod(key="iso", name=_("ISO 11226 holds"), rate=_rate, columns=_columns, in_plan=False)
