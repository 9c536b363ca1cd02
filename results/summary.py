"""What a result comes to, as plain values: the findings in summary.json."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..core.arrays import Bools
from ..core.joints import Source
from ..core.postures import NOBODY
from ..ergonomics.angles import SIDES
from ..ergonomics.assessment import PARTS, RISK_NAMES
from ..ergonomics.findings import seconds_by
from ..ergonomics.lifts.rating import Lift, LiftEnd
from ..ergonomics.methods.owas import SHARE_CATEGORIES, owas_share_category
from .result import Result


def posture_seconds(result: Result) -> dict[str, float]:
    """Return the scored time in each posture, the longest first."""
    names, which = np.unique(result.motion.posture, return_inverse=True)
    seconds = dict(zip(names.tolist(), np.bincount(which, result.assessment.exposure_s).tolist(), strict=True))
    return {
        name: seconds[name]
        for name in sorted(seconds, key=lambda name: -seconds[name])
        if seconds[name] and name != NOBODY
    }


def coverage_frames(result: Result) -> dict[str, Bools]:
    """Return the frames by how well they were seen. Those in none of these are missing."""
    assessment = result.assessment
    marked = assessment.marked.any(0)
    filled = assessment.scored & ~marked & (result.motion.sources[:, 0] == Source.INTERPOLATED)
    return {
        "measured": assessment.scored & ~marked & ~filled,
        "interpolated": filled,
        "template": marked,
        "excluded": assessment.conditions.excluded,
    }


def coverage_seconds(result: Result) -> dict[str, float]:
    """Return how the recording's length divides, from what was best seen to what was not counted."""
    duration_s = result.assessment.duration_s
    seconds = {name: float(duration_s[frames].sum()) for name, frames in coverage_frames(result).items()}
    return seconds | {"missing": max(round(length_s(result) - sum(seconds.values()), 6), 0.0)}


def length_s(result: Result) -> float:
    return float(np.ptp(result.assessment.time_s) + result.assessment.duration_s[-1])


def owas_shares(result: Result) -> list[dict[str, Any]]:
    """Return each code of back, arms and legs that was seen, with its share of the time and that share's category."""
    assessment, shares = result.assessment, []
    for part, table in SHARE_CATEGORIES.items():
        seconds = seconds_by(assessment, getattr(assessment.owas, part), len(table) + 1)
        for code in np.flatnonzero(seconds).tolist():
            share = float(seconds[code] / seconds.sum())
            shares.append(
                {
                    "part": part,
                    "code": code,
                    "share": share,
                    "category": owas_share_category(part, code, share, result.scoring),
                }
            )
    return shares


def _end(end: LiftEnd) -> dict[str, Any]:
    place = {name: value for name, value in vars(end).items() if name != "limit"}
    return place | {"rwl_kg": end.limit and end.limit.rwl, "lifting_index": end.limit and end.limit.index}


def _lift(lift: Lift) -> dict[str, Any]:
    facts = {name: getattr(lift, name) for name in ("d_m", "per_min", "paced", "duration", "out_of_scope", "marked")}
    return {
        "origin": _end(lift.origin),
        "destination": _end(lift.destination),
        "load_kg": lift.conditions.load_kg,
        **facts,
    }


def summary_of(result: Result) -> dict[str, Any]:
    assessment, findings = result.assessment, result.findings

    def by_risk(seconds: Any) -> dict[str, float]:
        return dict(zip(RISK_NAMES, seconds.tolist(), strict=True))

    def by_level(levels: Any, first: int) -> dict[str, Any]:
        return {
            side: dict(list(enumerate(seconds_by(assessment, row, 5).tolist()))[first:])
            for side, row in zip(SIDES, levels, strict=True)
        }

    return {
        "frames": len(assessment.time_s),
        "lost_frames": int(result.motion.lost.sum()),
        "length_s": length_s(result),
        "coverage_seconds": coverage_seconds(result),
        "posture_seconds": posture_seconds(result),
        "verdict": findings.verdict,
        "verdict_by_method": {method: RISK_NAMES[risk] for method, risk in findings.risks.items()},
        "peaks": {method: asdict(peak) for method, peak in findings.peaks.items()},
        "worst_frames": findings.moments,
        "risk_seconds": by_risk(findings.risk_s),
        "part_risk_seconds": {
            part: by_risk(seconds_by(assessment, risks, 5))
            for part, risks in zip(PARTS, assessment.part_risks(), strict=True)
        },
        "rula_level_seconds": by_level(assessment.rula.level, 1),
        "reba_level_seconds": by_level(assessment.reba.level, 0),
        "owas_shares": owas_shares(result),
        "holds": [asdict(hold) | {"too_long": hold.too_long} for hold in findings.holds],
        "lifts": [_lift(lift) for lift in assessment.lifts],
        "composite_lifting_index": findings.composite_indices,
        "burden_tasks": [asdict(burden) | {"status": burden.status} for burden in findings.burdens],
        "stature_m": result.body.stature_m,
        "body_mass_kg": assessment.body_mass_kg,
    }
