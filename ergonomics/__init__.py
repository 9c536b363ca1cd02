"""Angles and ergonomic scores, of a motion or of typed values."""

from .actions.elements import Element
from .actions.kinds import KINDS as ACTION_KINDS
from .actions.rating import Action
from .assessment import RISK_NAMES, Assessment, assess
from .capability import AcceptableLoad, ManualTask
from .change import WhatIf
from .findings import Findings, findings_of
from .forces.back import l5s1_compression_n
from .forces.strength import acceptable_effort
from .hand_day import cumulative_strain_index
from .lifts.day import variable_lifting_index
from .lifts.equation import LiftingTask, composite_index, lifting_duration, niosh
from .lifts.rating import Lift
from .limiting_joint import JointStrengths
from .methods.burden import burden_status
from .methods.hand_activity import hand_activity_by_speed, hand_activity_level, hand_force_limits
from .methods.iso import iso_holding_time_s, iso_zone
from .methods.lifft import lifft_damage, lifft_percent
from .methods.owas import owas, owas_from_codes, owas_share_category
from .methods.reba import reba, reba_from_scores
from .methods.rula import rula, rula_from_scores
from .methods.strain import strain_index
from .settings import ScoreSettings
from .task.files import read_task, write_task
from .task.rows import Task, TaskRow
from .worksheet import Worksheet

__all__ = [
    "ACTION_KINDS",
    "RISK_NAMES",
    "AcceptableLoad",
    "Action",
    "Assessment",
    "Element",
    "Findings",
    "JointStrengths",
    "Lift",
    "LiftingTask",
    "ManualTask",
    "ScoreSettings",
    "Task",
    "TaskRow",
    "WhatIf",
    "Worksheet",
    "acceptable_effort",
    "assess",
    "burden_status",
    "composite_index",
    "cumulative_strain_index",
    "findings_of",
    "hand_activity_by_speed",
    "hand_activity_level",
    "hand_force_limits",
    "iso_holding_time_s",
    "iso_zone",
    "l5s1_compression_n",
    "lifft_damage",
    "lifft_percent",
    "lifting_duration",
    "niosh",
    "owas",
    "owas_from_codes",
    "owas_share_category",
    "read_task",
    "reba",
    "reba_from_scores",
    "rula",
    "rula_from_scores",
    "strain_index",
    "variable_lifting_index",
    "write_task",
]  # fmt: skip
