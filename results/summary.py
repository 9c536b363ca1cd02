"""What a result comes to, as plain values: the findings in summary.json."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np

from ..core.arrays import Bools
from ..core.joints import Source
from ..core.postures import NOBODY
from ..core.spill import releasing
from ..ergonomics.actions.elements import Element
from ..ergonomics.actions.rating import Action
from ..ergonomics.assessment import RISK_NAMES, Assessment
from ..ergonomics.blocks import blocks
from ..ergonomics.findings import NOT_ASSESSED
from ..ergonomics.forces.strength import STRAINED
from ..ergonomics.methods.entry import FrameMethod
from ..ergonomics.methods.registry import METHODS
from ..ergonomics.timing import stretches
from ..ergonomics.work import PARTS, seconds_by
from .result import Result


def posture_seconds(result: Result) -> dict[str, float]:
    """Return the scored time in each posture, the longest first."""
    seconds: dict[str, float] = defaultdict(float)
    for _frames, (posture, exposure_s) in blocks(result.assessment.posture, result.assessment.exposure_s):
        for name in np.unique(posture).tolist():
            seconds[name] += float(exposure_s[posture == name].sum())
    return {
        name: seconds[name]
        for name in sorted(seconds, key=lambda name: -seconds[name])
        if seconds[name] and name != NOBODY
    }


def coverage_frames(result: Result) -> dict[str, Bools]:
    """Return the frames by how well they were seen. Those in none of these are missing."""
    assessment = result.assessment
    marked = assessment.marked.any(0)
    interpolated = [sources[:, 0] == Source.INTERPOLATED for _frames, (sources,) in blocks(result.motion.sources)]
    filled = assessment.scored & ~marked & np.concatenate(interpolated)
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
    """Return the time from the first frame to the end of the last, gaps included."""
    return float(np.ptp(result.assessment.time_s) + result.assessment.duration_s[-1])


def held_loads(result: Result) -> list[dict[str, Any]] | None:
    """Return each spell in which a load was seen to be held; None if the result is from before they were looked for."""
    if (load_m := result.motion.load_m) is None:
        return None
    time_s, duration_s = result.assessment.time_s, result.assessment.duration_s
    held = np.concatenate([np.isfinite(loads_m[:, 0, 0]) for _frames, (loads_m,) in blocks(load_m)])
    return [
        {
            "start_s": float(time_s[start]),
            "end_s": float(time_s[stop - 1] + duration_s[stop - 1]),
            "size_m": np.median(load_m[start:stop, 1], axis=0).tolist(),
        }
        for start, stop in releasing(stretches(held))
    ]


def holding_spans(result: Result) -> list[tuple[float, float]]:
    """Return the start and the end of each spell in which the scores have something in the hands."""
    time_s, end_s = result.assessment.time_s, result.assessment.time_s + result.assessment.duration_s
    return [(float(time_s[start]), float(end_s[stop - 1])) for start, stop in stretches(result.assessment.holding)]


def action_values(action: Action) -> dict[str, Any]:
    """Return an action as summary.json has it."""
    named = ("kind", "start_s", "end_s", "key_frame", "method", "score", "load_kg", "hands", "task")
    flags = {name: getattr(action, name) for name in ("proposed", "guessed", "dismissed")}
    rest = {"risk": RISK_NAMES[action.risk], "places": [vars(place) for place in action.places]}
    return {name: getattr(action, name) for name in named} | rest | flags


def _element_values(element: Element) -> dict[str, Any]:
    """Its score and its places are those of its typical action."""
    typical = {name: value for name, value in action_values(element.typical).items() if not name.endswith("_s")}
    counted = {name: getattr(element, name) for name in ("per_min", "total_s", "share", "proposed")}
    return typical | {"could_be": RISK_NAMES[element.could_be], "count": len(element.actions)} | counted


def _forces(assessment: Assessment, action: Action) -> dict[str, Any]:
    """Return an action's peaks at L5/S1, and its limiting joint."""
    static_n, dynamic_n = assessment.back_peaks_n(action)
    return {"l5s1_n": static_n, "l5s1_dynamic_n": dynamic_n, "limiting_joint": assessment.limiting_joint(action)}


def _joints(assessment: Assessment, action: Action) -> dict[str, Any]:
    if (found := assessment.strengths(action)) is None:
        return {"strength": None}
    names = "moment_nm", "duty_percent", "women_once_percent", "men_once_percent", "women_percent", "men_percent"
    rows = np.vstack([found.moment_nm, found.duty_percent, found.once_percent, found.percent]).T.tolist()
    return {"strength": {joint: dict(zip(names, row, strict=True)) for joint, row in zip(STRAINED, rows, strict=True)}}


def _for_review(action: Action) -> dict[str, Any]:
    values = action_values(action)
    return {"frame": action.key_frame} | {name: values[name] for name in ("start_s", "end_s", "risk", "method")}


def summary_of(result: Result) -> dict[str, Any]:
    """Return the findings under their keys in summary.json."""
    assessment, findings = result.assessment, result.findings

    def by_risk(seconds: Any) -> dict[str, float]:
        return dict(zip(RISK_NAMES, seconds.tolist(), strict=True))

    skipped = [key for key, each in findings.by_method.items() if findings.risk is not None and not each.assessed]
    elements = {action: at for at, element in enumerate(findings.elements) for action in element.actions}
    by_method: dict[str, Any] = {}
    for method in releasing(METHODS):
        if isinstance(method, FrameMethod):
            by_method |= method.summary(assessment, assessment.scores[method.key])
        else:
            by_method |= findings.by_method[method.key].summary
    return {
        "frames": len(assessment.time_s),
        "lost_frames": int(result.motion.lost.sum()),
        "length_s": length_s(result),
        "coverage_seconds": coverage_seconds(result),
        "posture_seconds": posture_seconds(result),
        "verdict": findings.verdict,
        "verdict_by_method": {key: RISK_NAMES[risk] for key, risk in findings.risks.items()}
        | dict.fromkeys(skipped, NOT_ASSESSED),
        "could_be": None if findings.could_be is None else RISK_NAMES[findings.could_be],
        "provisional_without": findings.needs,
        "unsure_moments": [_for_review(action) for action in findings.for_review],
        "elements": [
            _element_values(each) | _forces(assessment, each.typical) | _joints(assessment, each.typical)
            for each in findings.elements
        ],
        "actions": [
            action_values(each) | _forces(assessment, each) | {"element": elements[each]}
            for each in releasing(assessment.actions)
        ],
        "peaks": {method: asdict(peak) for method, peak in findings.peaks.items()},
        "worst_frames": findings.moments,
        "risk_seconds": by_risk(findings.risk_s),
        "part_risk_seconds": {
            part: by_risk(seconds_by(assessment, risks, 5))
            for part, risks in zip(PARTS, assessment.part_risks(), strict=True)
        },
        **by_method,
        "loads": held_loads(result),
        "scene": [vars(each) | {"thing": each.thing.label} for each in result.contacts],
        "holding_s": holding_spans(result),
        "stature_m": assessment.stature_m,
        "body_mass_kg": assessment.body_mass_kg,
        "body_mass_range_kg": assessment.mass.range_kg,
    }
