"""Every method applied to work that has no recording, from values that were taped or judged on site."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.language import _
from .methods.entry import Finding
from .methods.registry import frame_methods, task_methods
from .settings import ScoreSettings
from .task.conditions import conditions_of
from .task.rows import Task, TaskRow
from .worksheet import Worksheet

TYPED_ANGLES = (
    "trunk_flexion_deg", "trunk_side_bend_deg", "trunk_twist_deg", "neck_flexion_deg", "upper_arm_deg",
    "elbow_flexion_deg", "knee_flexion_deg",
)  # fmt: skip
TYPED_POSTURES = ("stand", "sit", "kneel")


def typed_findings(
    row: TaskRow, angles: Mapping[str, float], posture: str, settings: ScoreSettings
) -> dict[str, Finding]:
    """Return each method's finding by its key. With no ``angles``, those for postures are left out."""
    findings = {}
    for method in frame_methods() if angles else ():
        if method.typed:
            value = int(method.typed(_worksheet(row, angles, posture), settings))
            meaning = _("{meaning}, for the typed posture", meaning=method.meaning(value))
            findings[method.key] = Finding(risk=int(method.risk(value)), meaning=meaning, value=value)
    return findings | {method.key: method.typed(row, settings) for method in task_methods() if method.typed}


def _worksheet(row: TaskRow, angles: Mapping[str, float], posture: str) -> Worksheet:
    """An angle that is not given is neutral."""
    always = np.ones(1, np.bool_)
    unseen = conditions_of(Task((row,)), np.zeros(1)).unseen(always, always, "neutral")
    values: dict[str, Any] = {name: each[0] for name, each in unseen.items()} | dict(angles)
    values["arms_above_shoulder"] = int(angles.get("upper_arm_deg", 0) > 90)
    values["body_repeats_per_min"] = row.lifts_per_min or 0
    values["arm_repeats_per_min"] = row.exertions_per_min or row.lifts_per_min or 0
    return Worksheet(**values, seated=posture == "sit", kneeling=posture == "kneel")
