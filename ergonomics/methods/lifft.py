"""LiFFT (Gallagher and others, 2017): the fatigue damage that a day's lifts do to the low back, added up."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.language import _
from ...core.units import GRAVITY_M_S2
from ..actions.segment import Segment
from ..lifts.rating import NO_LIFT
from ..settings import ScoreSettings
from ..task.rows import TaskRow
from ..work import ObservedWork
from .entry import Finding, TaskMethod, require_within

_MOST_NM = 300.0
"""Three times the moment above which the authors urge caution."""


def lifft_damage(*, load_kg: float, lever_m: float, lifts: float) -> float:
    """``lever_m`` is the greatest level distance from the hips to the load. Damages of different lifts add up."""
    require_within(load_kg=(load_kg, 0, 500), lever_m=(lever_m, 0, 1.5), lifts=(lifts, 0, math.inf))
    require_within(moment_nm=(moment_nm := GRAVITY_M_S2 * load_kg * lever_m, 0, _MOST_NM))
    return lifts * math.exp(0.038 * moment_nm + 0.32) / 902_416


def lifft_percent(damage: float) -> float:
    """Return the chance that a job with a day's damage is of high risk, by the authors' curve of 2018."""
    require_within(damage=(damage, 0, math.inf))
    return 100 / (1 + math.exp(-1.72 - 1.03 * math.log10(damage))) if damage else 0.0


def _finding(lifts: list[tuple[TaskRow, float | None, float | None]]) -> Finding:
    """Each lift has its lever, and how many a minute it stands for. The method sets no limit, and so no risk."""
    damage, needs, too_heavy = 0.0, dict[str, None](), False
    for row, lever_m, per_min in lifts:
        given = {
            "load_kg": row.load_kg,
            "lever_cm": lever_m,
            "lifts_per_min": per_min,
            "hours_per_day": row.hours_per_day,
        }
        needs |= {column: None for column, value in given.items() if value is None}
        load_kg, lever_m, per_min, hours = (value or 0 for value in given.values())
        too_heavy |= GRAVITY_M_S2 * load_kg * lever_m > _MOST_NM or lever_m > 1.5
        damage += 0 if too_heavy else lifft_damage(load_kg=load_kg, lever_m=lever_m, lifts=60 * per_min * hours)
    if needs or too_heavy or not lifts:
        meaning = _("A load's moment of over 300 N·m is beyond the method") if too_heavy else "" if lifts else NO_LIFT
        return Finding(risk=None, assessed=False, meaning=meaning, needs=tuple(needs), summary={"lifft_damage": None})
    return Finding(
        risk=None,
        meaning=_(
            "The chance that the job is of high risk to the back. The day's cumulative damage is {damage:.2g}",
            damage=damage,
        ),
        value=lifft_percent(damage),
        unit="%",
        summary={"lifft_damage": float(f"{damage:.4g}")},
        details=damage,
    )


def _rate(work: ObservedWork, _segments: Sequence[Segment]) -> Finding:
    counts, lifts = Counter(lift.conditions.name for lift in work.lifts), []
    for lift in work.lifts:
        row, levers_m = lift.conditions, work.forces.load_lever_m[lift.origin.frame : lift.destination.frame + 1]
        lever_m = float(np.nan_to_num(levers_m).max()) if row.lever_cm is None else row.lever_cm / 100
        lifts.append((row, lever_m, lift.per_min / counts[row.name] if lift.paced else None))
    return _finding([*lifts])


def _typed(row: TaskRow, settings: ScoreSettings) -> Finding:
    """It sets no risk, so a study is not to ask for the inputs that it lacks."""
    lever_m = None if row.lever_cm is None else row.lever_cm / 100
    return replace(_finding([(row, lever_m, row.lifts_per_min)] * (row.kind == "lift")), needs=())


LIFFT = TaskMethod(key="lifft", name="LiFFT", rate=_rate, of_recording=True, typed=_typed)
