"""The risk to each part of the body in one recording, or by typed values, and the moment that shows it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..core.language import _, in_context
from ..ergonomics.methods.entry import Finding, TaskMethod
from ..ergonomics.methods.registry import method_of
from ..ergonomics.work import PARTS
from ..results.action_wording import action_score, action_title, score_text
from ..results.result import Result
from .hazards import awkward_angles

BODY_PARTS = {
    "neck": _("Neck"),
    "trunk": in_context("body part", "Back"),
    "arm": in_context("body part", "Arms, hands"),
    "legs": _("Legs"),
}
PART_OF_HAZARD = {"force": "trunk", "repetition": "arm"}
"""The part that handling a load, or hand work, weighs on."""
_OF_ANGLES = {"neck": "neck", "trunk": "trunk", "upper": "arm", "knee": "legs"}
"""By the first word of a typed angle's name."""


class PartRisk(NamedTuple):
    """The worst that one of ``BODY_PARTS`` bears."""

    part: str
    risk: int
    work: str
    """The action's title; empty for typed values."""
    score: str
    time_s: float | None = None
    """Of the key posture."""


def _part(name: str) -> str:
    return name.rpartition("_")[2]


def worst_of(risks: Iterable[PartRisk]) -> list[PartRisk]:
    """Return the highest for each part, the highest of all first. Of equals, the earlier is kept."""
    ranked = sorted(risks, key=lambda each: -each.risk)
    return [each for at, each in enumerate(ranked) if all(other.part != each.part for other in ranked[:at])]


def recorded_parts(result: Result) -> list[PartRisk]:
    """Return the risks by which the body is coloured at the key postures of the elements that count."""
    work, found = result.assessment, list[PartRisk]()
    for action in (each.typical for each in result.findings.elements if each.counts):
        frame, title, score = action.key_frame, action_title(action), action_score(action) or ""
        risks, worst = work.part_risks(frame).clip(max=action.risk).tolist(), work.worst_part(frame)
        risks[worst] = action.risk
        named = [(_part(name), risk) for name, risk in zip(PARTS, risks, strict=True)]
        found += [PartRisk(*each, title, score, float(work.time_s[frame])) for each in (named[worst], *named)]
    return worst_of(found)


def typed_parts(findings: Mapping[str, Finding], angles: Mapping[str, float], posture: str) -> list[PartRisk]:
    """A method for the whole posture gives its risk to the parts whose angles are awkward."""
    awkward = [_OF_ANGLES[name.partition("_")[0]] for name in awkward_angles(angles, posture)]
    awkward += ["legs"] * (posture == "kneel")

    def parts(key: str) -> list[str]:
        method = method_of(key)
        part = PART_OF_HAZARD.get(method.hazard or "") if isinstance(method, TaskMethod) else None
        return [part] if part else awkward

    return worst_of(
        PartRisk(part, finding.risk, "", score_text(key, finding))
        for key, finding in findings.items()
        if finding.risk is not None
        for part in parts(key)
    )
