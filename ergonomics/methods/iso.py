"""Zones and holding times after ISO 11226. The figures are from secondary sources, so they only indicate."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.language import _
from ...core.spill import releasing
from ..actions.kinds import STATIC_S, STAYS
from ..actions.segment import Segment
from ..draws import half_width
from ..settings import DEFAULT_SETTINGS, ScoreSettings
from ..task.conditions import rests_arms
from ..timing import before_gap, bridged, stretches
from ..work import PARTS, ObservedWork
from ..worksheet import Flag, Score, Value, band
from .entry import Columns, Figure, Finding, TaskMethod, WordColumn

ZONES = ("acceptable", "time_limited", "not_recommended")
_EDGES_DEG = {"trunk": (20, 60), "head": (25, 85), "upper_arm": (20, 60), "trunk_turn": (10, 10), "neck": (25, 25)}
_OF_THE_NECK = ("neck_side_bend", "neck_twist")
"""The standard asks for a symmetric neck, and gives no angle. These take theirs from the settings."""
_FLICKER_S = 0.5
HOLD_RISK = 2
"""Of a hold that is too long."""
_ROWS = {"trunk": 1, "trunk_turn": 1, "left_arm": 2, "right_arm": 3} | dict.fromkeys(("head", "neck", *_OF_THE_NECK), 0)
"""Each part's row of ``ObservedWork.marked``."""
PART_NAMES = {
    "trunk": _("Trunk"),
    "trunk_turn": _("Trunk twist or side bend"),
    "head": _("Head"),
    "neck": _("Neck"),
    "neck_side_bend": _("Neck side bend"),
    "neck_twist": _("Neck twist"),
    "left_arm": _("Left arm"),
    "right_arm": _("Right arm"),
}
_MEANINGS = (
    _("{part} at {angle:.0f}°: within the limit of {limit:.0f} s (indicative)"),
    _("{part} at {angle:.0f}°: over the limit of {limit:.0f} s (indicative)"),
    _("{part} at {angle:.0f}°: not recommended for any hold (indicative)"),
)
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
    guessed: bool
    """Whether its part came from a template for most of the time."""
    error_too_long: tuple[bool, bool]
    """Whether it is too long at each end of its angle's error."""

    @property
    def too_long(self) -> bool:
        return self.held_s > self.limit_s

    @property
    def marked(self) -> bool:
        """Whether it rests on a template, whose error could make it too long or not."""
        return self.guessed and len(set(self.error_too_long)) > 1


def iso_zone(part: str, angle_deg: Value, supported: Flag = False, settings: ScoreSettings = DEFAULT_SETTINGS) -> Score:
    """Return the index in ``ZONES`` of an angle.

    ``part`` is ``trunk``, ``head`` or ``upper_arm`` against gravity; ``neck`` against the trunk; or ``trunk_turn``,
    ``neck_side_bend`` or ``neck_twist``.
    """
    edges_deg = _EDGES_DEG | {name: (getattr(settings, f"{name}_deg"),) * 2 for name in _OF_THE_NECK}
    if part not in edges_deg:
        raise InputError(_("No part named {name!r}. Choose from: {known}.", name=part, known=", ".join(edges_deg)))
    if part in ("upper_arm", "trunk_turn", *_OF_THE_NECK):
        angle_deg = np.abs(angle_deg)
    zone = band(angle_deg, edges_deg[part], (0, 1, 2))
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


def _signals(work: ObservedWork) -> dict[str, tuple[str, Floats, Flag]]:
    """By name: the standard's part, its angle, and its support."""
    angles, arms = work.angles, work.conditions.each(rests_arms)
    return {
        "trunk": ("trunk", angles.trunk_flexion_deg, work.worksheet.trunk_supported),
        "trunk_turn": ("trunk_turn", np.maximum(abs(angles.trunk_twist_deg), abs(angles.trunk_side_bend_deg)), False),
        "head": ("head", angles.trunk_flexion_deg + angles.neck_flexion_deg, False),
        "neck": ("neck", angles.neck_flexion_deg, False),
        **{name: (name, getattr(angles, f"{name}_deg"), False) for name in _OF_THE_NECK},
        "left_arm": ("upper_arm", angles.upper_arm_elevation_deg[0], arms),
        "right_arm": ("upper_arm", angles.upper_arm_elevation_deg[1], arms),
    }


def _error_deg(work: ObservedWork, name: str) -> Floats:
    width = partial(half_width, work.angle_errors, work.marked, frames=slice(None))
    if name.endswith("arm"):
        return np.asarray(width("upper_arm_elevation_deg")[int(name == "right_arm")])
    if name == "head":
        return np.hypot(width("trunk_flexion_deg"), width("neck_flexion_deg"))
    return width(
        {"trunk": "trunk_flexion", "trunk_turn": "trunk_twist", "neck": "neck_flexion"}.get(name, name) + "_deg"
    )


def iso_zones(work: ObservedWork) -> dict[str, Ints]:
    """Return each part's (frames,) zone; -1 where not scored."""
    return {
        name: np.where(work.scored, iso_zone(part, angle_deg, supported, work.settings), np.int8(-1))
        for name, (part, angle_deg, supported) in releasing(_signals(work).items())
    }


def iso_holds(work: ObservedWork) -> tuple[Hold, ...]:
    """Return every part's static holds in the actions that keep a posture, the earliest first."""
    time_s, holds, zones = work.time_s, [], iso_zones(work)
    elapsed_s, gaps = np.append(0, np.cumsum(work.duration_s)), before_gap(time_s, work.duration_s)
    stays = np.zeros(len(time_s), np.bool_)
    for segment in work.segments:
        stays[segment.frames] = segment.is_like(*STAYS) or segment.method == "iso"
    for name, (part, angle_deg, _supported) in releasing(_signals(work).items()) if stays.any() else ():
        error_deg, strained = _error_deg(work, name), (zones[name] > 0) & ~work.conditions.dismissed
        runs = stretches(bridged(strained, time_s, _FLICKER_S) & stays, gaps)
        for start, stop in runs[elapsed_s[runs[:, 1]] - elapsed_s[runs[:, 0]] > STATIC_S + 1e-6]:
            median_deg = float(np.quantile(angle_deg[start:stop][strained[start:stop]], 0.5, method="nearest"))
            limit_s = iso_holding_time_s(part, median_deg, settings=work.settings)
            held_s, off_deg = float(elapsed_s[stop] - elapsed_s[start]), float(np.median(error_deg[start:stop]))
            milder_deg = np.sign(median_deg) * np.maximum(abs(median_deg) - off_deg * np.array([1, -1]), 0)
            least, most = (held_s > iso_holding_time_s(part, each, settings=work.settings) for each in milder_deg)
            guessed = bool((work.marked[_ROWS[name], start:stop] & ~work.vouched[start:stop]).mean() > 0.5)
            holds.append(Hold(name, float(time_s[start]), held_s, median_deg, limit_s, guessed, (least, most)))
    return tuple(sorted(holds, key=lambda hold: hold.start_s))


def _record(work: ObservedWork) -> dict[str, Any]:
    """Return the fields of a finding that are about all the holds."""
    holds, names = iso_holds(work), ("part", "start_s", "held_s", "angle_deg", "limit_s", "marked", "too_long")
    return {
        "summary": {"holds": [{name: getattr(hold, name) for name in names} for hold in holds]},
        "figures": (Figure(_("Holds that are too long"), sum(hold.too_long for hold in holds)),),
        "details": holds,
    }


def _during(work: ObservedWork, holds: Sequence[Hold], segment: Segment) -> list[Hold]:
    start_s, last_s = work.time_s[[segment.start, segment.stop - 1]]
    begun = holds[: bisect_left(holds, last_s, key=lambda hold: hold.start_s)]
    return [hold for hold in begun if hold.start_s + hold.held_s > start_s + _FLICKER_S]


def _rate(work: ObservedWork, segments: Sequence[Segment]) -> Finding:
    """Its value is the seconds of the worst hold. One that was seen goes before one that rests on a template."""
    record = work.once(_record)
    holds = [(hold, segment) for segment in segments for hold in _during(work, record["details"], segment)]
    if not holds:
        return Finding(risk=None, assessed=False, meaning=NO_HOLD, **record)
    hold, segment = max(
        holds, key=lambda each: (each[0].too_long, not each[0].guessed, each[0].held_s / max(each[0].limit_s, STATIC_S))
    )
    middle, row = int(np.searchsorted(work.time_s, hold.start_s + hold.held_s / 2)), _ROWS[hold.part]
    meaning = _MEANINGS[hold.too_long + (not hold.limit_s)]
    low, high = (HOLD_RISK if too_long else 1 for too_long in hold.error_too_long)
    return Finding(
        risk=HOLD_RISK if hold.too_long else 1,
        meaning=meaning(part=PART_NAMES[hold.part], angle=hold.angle_deg, limit=hold.limit_s),
        value=round(hold.held_s, 1),
        severity=min(hold.held_s / max(hold.limit_s, 60), 1),
        digits=1,
        unit="s",
        frame=min(max(middle, segment.start), segment.stop - 1),
        part=[*PARTS][row],
        error_risks=(low, high),
        marked=hold.marked,
        guessed=hold.guessed,
        **record,
    )


def _columns(work: ObservedWork) -> Columns:
    return {f"iso_{part}": WordColumn(ZONES, zones) for part, zones in iso_zones(work).items()}


ISO = TaskMethod(
    key="iso",
    name=_("ISO 11226 holds"),
    decides=lambda work, segment: segment.is_like(*STAYS),
    rate=_rate,
    columns=_columns,
)
