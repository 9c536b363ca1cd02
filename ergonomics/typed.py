"""Every method applied to work that has no recording, from values that were taped or judged on site."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.language import _
from .lifts.rating import typed_limit
from .methods.entry import Finding, FrameMethod
from .methods.liberty import LIBERTY
from .methods.reba import REBA, REBA_POSTURE, reba
from .methods.registry import frame_methods, task_methods
from .methods.rula import RULA
from .settings import ScoreSettings
from .task.conditions import conditions_of
from .task.rows import Task, TaskRow
from .worksheet import Score, Worksheet

TYPED_ANGLES = (
    "trunk_flexion_deg", "trunk_side_bend_deg", "trunk_twist_deg", "neck_flexion_deg", "upper_arm_deg",
    "elbow_flexion_deg", "knee_flexion_deg",
)  # fmt: skip
TYPED_POSTURES = ("stand", "sit", "kneel")


def typed_findings(
    row: TaskRow, angles: Mapping[str, float], posture: str, settings: ScoreSettings, chosen: str = ""
) -> dict[str, Finding]:
    """Return each method's finding by its key. With no ``angles``, those for postures are left out.

    As in a recording, only the methods that were made for the work have a risk; or the one that was ``chosen``, if it
    can be applied. The others are for reference.
    """
    findings, deciding = _of_posture(row, _worksheet(row, angles, posture), settings) if angles else ({}, [])
    findings |= {method.key: method.typed(row, settings) for method in task_methods() if method.typed}
    deciding += [method.key for method in task_methods()]
    if row.kind == "lift" and not (row.handling or typed_limit(row, settings)[1]):
        deciding.remove(LIBERTY.key)
    if chosen in findings and findings[chosen].risk is not None:
        deciding = [chosen]
    return {key: each if key in deciding else _for_reference(each) for key, each in findings.items()}


def _of_posture(row: TaskRow, sheet: Worksheet, settings: ScoreSettings) -> tuple[dict[str, Finding], list[str]]:
    """Also return which decide: RULA hand work, and REBA any other posture, less a load that is handled."""

    def finding(method: FrameMethod, value: Score) -> Finding:
        meaning = _("{meaning}, for the typed posture", meaning=method.meaning(int(value)))
        return Finding(risk=int(method.risk(value)), meaning=meaning, value=int(value))

    found = {method.key: finding(method, method.typed(sheet, settings)) for method in frame_methods() if method.typed}
    hand_work = bool(row.effort or row.exertions_per_min or set(row.hand_work or ()) - {"none"})
    deciding = [RULA.key] if hand_work else []
    if row.kind == "lift" or row.handling == "carry":
        unloaded = finding(REBA_POSTURE, reba(replace(sheet, load_kg=0.0), settings).final)
        deciding.append(REBA.key if unloaded.value == found[REBA.key].value else REBA_POSTURE.key)
        found[deciding[-1]] = unloaded
    return found, deciding or [REBA.key]


def _for_reference(finding: Finding) -> Finding:
    meaning = _("For reference: it decides no element") if finding.assessed else finding.meaning
    return replace(finding, risk=None, meaning=meaning, needs=())


def _worksheet(row: TaskRow, angles: Mapping[str, float], posture: str) -> Worksheet:
    """An angle that is not given is neutral."""
    always = np.ones(1, np.bool_)
    unseen = conditions_of(Task((row,)), np.zeros(1)).unseen(always, always, "neutral")
    values: dict[str, Any] = {name: each[0] for name, each in unseen.items()} | dict(angles)
    values["arms_above_shoulder"] = int(angles.get("upper_arm_deg", 0) > 90)
    values["body_repeats_per_min"] = row.lifts_per_min or 0
    values["arm_repeats_per_min"] = row.exertions_per_min or row.lifts_per_min or 0
    return Worksheet(**values, seated=posture == "sit", kneeling=posture == "kneel")
