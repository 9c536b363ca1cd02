"""What could change an element's risk: the measurement's error, and the inputs that the task leaves unsaid."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .actions.elements import Element
from .actions.kinds import WHEELED
from .actions.rating import Action
from .assessment import Assessment
from .methods.entry import Finding, FrameMethod, TaskMethod, span_text
from .methods.reba import REBA
from .methods.registry import METHODS, method_of

_UNSAID = {
    "load_kg": ("load_kg",),
    "grip": ("grip",),
    "wrist": ("wrist_deg", "wrist_deviated", "wrist_twisted"),
}
"""Columns of the task that could raise a score, with the values of the worksheet that each gives."""
_SUPPORT = ("arm_supported", "trunk_supported")
"""Those values for the column that could lower it."""


def with_errors(assessment: Assessment, action: Action) -> Action:
    """Return an action whose scores of frames have their ranges. This is too slow to do for every repeat."""

    def ranged(key: str, finding: Finding) -> Finding:
        if not isinstance(method := method_of(key), FrameMethod) or (frame := finding.frame) is None:
            return finding
        scores, errors = assessment.scores[key], assessment.step_ranges(method, frame)["value"].max(1)
        low, high, lowest, highest = (
            round(float(np.max(each))) for each in (*errors, scores.lowest[..., frame], scores.highest[..., frame])
        )
        return replace(
            finding,
            span=span_text(lowest, highest),
            error_span=span_text(low, high),
            error_risks=(int(method.risk(low)), max([int(method.risk(high)), *(finding.error_risks or ())])),
            marked=assessment.guess_matters(method, frame),
        )

    return replace(action, by_method={key: ranged(key, finding) for key, finding in action.by_method.items()})


def missing_inputs(assessment: Assessment, elements: Sequence[Element], risk: int) -> tuple[tuple[str, ...], int]:
    """Return the columns that could change a verdict of ``risk``, and the verdict with all of them at their worst."""
    needs, highest = list[str](), risk
    for element in (each for each in elements if each.counts):
        action = element.typical
        waiting = (each for each in METHODS if isinstance(each, TaskMethod) and each.key not in action.by_method)
        found = {
            each.key: each.rate(assessment, [action.segment])
            for each in waiting
            if each.decides(assessment, action.segment)
        }
        for key, finding in (found | dict(action.by_method)).items():
            highest, deciding = max(highest, finding.highest_risk), key == action.method and element.risk == risk
            if isinstance(method := method_of(key), FrameMethod):
                needs += _of_a_frame(assessment, method, finding, risk, deciding=deciding)
                lighter, heavier = _risks_by_mass(assessment, method, finding)
                needs += ["mass_kg"] * (heavier > risk or (deciding and lighter < risk))
                highest = max(highest, heavier)
            elif finding.highest_risk > risk or finding.provisional or (finding.risk is None and not finding.meaning):
                needs += finding.needs
        needs += ["confirmed"] * bool(element.proposed and element.risk == risk)
    # A load that is stated, but was never found in the hands, could be there in any action.
    if (unplaced := assessment.conditions.unplaced(assessment.holding) & assessment.scored).any():
        frames = [each.typical.key_frame for each in elements if unplaced[each.typical.key_frame]]
        highest = max(highest, int(REBA.risk(assessment.scores[REBA.key].highest[:, frames].max(initial=1))))
        needs.append("held")
    return tuple(dict.fromkeys(needs + ["handling"] * _has_unused_push(assessment))), highest


def _has_unused_push(assessment: Assessment) -> bool:
    """Return whether a task gives the forces of a push or a pull, though none is stated or found in it."""
    rows = [assessment.conditions.at(action.segment.middle) for action in assessment.actions]
    found = {row.name for row, action in zip(rows, assessment.actions, strict=True) if action.kind in WHEELED}
    return any(
        (row.initial_force_kg or row.sustained_force_kg) and not (row.handling or row.name in found) for row in rows
    )


def _risks_by_mass(assessment: Assessment, method: FrameMethod, finding: Finding) -> list[int]:
    """Return a finding's risk at both ends of the range of the body's mass."""
    if not (method.unit and method.rework and finding.frame is not None):
        return [finding.risk or 0] * 2
    case = assessment.case(slice(finding.frame, finding.frame + 1))
    values = (method.rework(assessment, replace(case, mass_kg=kg))["value"] for kg in assessment.mass.range_kg)
    return [int(method.risk(np.max(each))) for each in values]


def _of_a_frame(
    assessment: Assessment, method: FrameMethod, finding: Finding, risk: int, *, deciding: bool
) -> list[str]:
    """Those that change the verdict alone; or, where it takes several together, all that are not given."""
    assert finding.frame is not None
    frames, sheet = slice(finding.frame, finding.frame + 1), assessment.worksheet

    def risk_with(end: int, names: tuple[str, ...]) -> int | None:
        """None if the task gives these values."""
        values = {name: getattr(assessment.worksheet_range[end], name) for name in names}
        same = (np.all(values[name][..., frames] == getattr(sheet, name)[..., frames]) for name in names)
        if not method.rework or all(same):
            return None
        return int(method.risk(np.max(method.rework(assessment, assessment.case(frames, **values))["value"])))

    needs = []
    if finding.highest_risk > risk:
        risks = {column: each for column, names in _UNSAID.items() if (each := risk_with(1, names)) is not None}
        needs = [column for column in risks if risks[column] > risk] or [*risks]
    if assessment.conditions.at(finding.frame).load_kg is not None:
        needs = ["held" if column == "load_kg" else column for column in needs]
    supported = risk_with(0, _SUPPORT) if deciding else None
    return needs + ["support"] * (supported is not None and supported < risk)
