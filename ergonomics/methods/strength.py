"""Strength: the share of women whose weakest joint can do an action, as often as it is done."""

from collections.abc import Sequence

import numpy as np

from ...core.language import _
from ..actions.kinds import BETWEEN_WORK, LEAST_LOAD_KG, STAYS, WHEELED
from ..actions.segment import Segment
from ..forces.linkage import JOINTS
from ..forces.strength import STRAINED_LABELS
from ..lifts.rating import OVER_LIMIT
from ..limiting_joint import PART_ROWS, JointStrengths, joint_strengths
from ..settings import ScoreSettings
from ..work import PARTS, ObservedWork
from .entry import Columns, Figure, Finding, Readout, ScoreLimit, TaskMethod

_HIGH = 3


def _decides(work: ObservedWork, segment: Segment) -> bool:
    """The lifting index and the back's load decide a lift, and its strength is for reference."""
    if segment.kind in BETWEEN_WORK:
        return False
    holds = segment.kind in (*STAYS, "other") and (segment.load_kg or 0) >= LEAST_LOAD_KG
    return holds or segment.kind in ("carry", *WHEELED) or work.conditions.at(segment.middle).exerts


def _unsaid(work: ObservedWork, segment: Segment) -> tuple[str, ...]:
    row = work.conditions.at(segment.middle)
    if segment.kind in WHEELED and not (row.initial_force_kg or row.sustained_force_kg or row.exerts):
        return "initial_force_kg", "sustained_force_kg"
    return ("load_kg",) * (segment.load_kg is None)


def _is_shown(work: ObservedWork, segment: Segment) -> bool:
    """A push that is only stated may have no posture with the hands on a handle."""
    return segment.kind not in WHEELED or bool(_unsaid(work, segment) or work.forces.bearing(segment.frames).any())


def _risk(found: JointStrengths, settings: ScoreSettings, *, of_all: bool = False) -> int:
    """With ``of_all``, the hidden joints that a seen one stands for count too."""
    counted = of_all | ~found.stood_in
    if np.nanmin(found.once_percent[1, counted]) < settings.strong_men_percent:
        return _HIGH
    return OVER_LIMIT if np.nanmin(found.percent[0, counted]) < settings.capable_percent else 1


def _rate(work: ObservedWork, segments: Sequence[Segment]) -> Finding:
    working = [each for each in segments if each.kind not in BETWEEN_WORK and _is_shown(work, each)]
    rated = [(found, each) for each in working if not _unsaid(work, each) and (found := joint_strengths(work, each))]
    if not rated:
        needs = tuple(dict.fromkeys(column for each in working for column in _unsaid(work, each)))
        meaning = "" if needs else _("No posture shows the effort")
        return Finding(risk=None, assessed=False, meaning=meaning, needs=needs, figures=_figures(None))
    found, segment = max(rated, key=lambda each: (_risk(each[0], work.settings), each[0].use[each[0].limiting]))
    at, risk = found.limiting, _risk(found, work.settings)
    women, frame = float(found.percent[0, at]), found.frames[at]
    all_day = _risk(joint_strengths(work, segment, work.settings.day_hours) or found, work.settings)
    hidden = bool(found.hidden[at])
    return Finding(
        risk=risk,
        meaning=_(
            "{joint} is the limiting joint. {once:.0f}% of women can make this effort once, and {daily:.0f}% can make "
            "it for {duty:.2g}% of every day",
            joint=STRAINED_LABELS[found.joint],
            once=float(found.once_percent[0, at]),
            daily=women,
            duty=round(float(found.duty_percent[at]), 1),
        ),
        value=women,
        unit="%",
        severity=min(float(found.use[at]), 3) / 1.5,
        frame=frame,
        part=[*PARTS][PART_ROWS[at]],
        error_risks=(risk, _risk(found, work.settings, of_all=True)),
        highest_risk=all_day,
        needs=("hours_per_day",) * (all_day > risk),
        marked=hidden,
        guessed=hidden and risk >= OVER_LIMIT,
        figures=_figures(women),
        details=found,
    )


def _figures(women_percent: float | None) -> tuple[Figure]:
    return (Figure(_("Women strong enough, %"), women_percent, more_is_better=True),)


def _columns(work: ObservedWork) -> Columns:
    forces = work.forces
    limbs = {f"{name}_moment_nm": forces.moments_nm[at] for at, name in enumerate(JOINTS) if at}
    return {**limbs, "ground_force_n": forces.dynamics().ground_force_n}


def _readout(work: ObservedWork, frame: int) -> dict[str, Readout]:
    moments_nm = work.forces.moments_nm[1:3, frame].tolist()
    return {_("Shoulder"): [(f"{each:.0f}", "N·m") if np.isfinite(each) else ("–", "") for each in moments_nm]}


STRENGTH = TaskMethod(
    key="strength",
    name=_("Strength"),
    decides=_decides,
    whole=False,
    rate=_rate,
    columns=_columns,
    readout=_readout,
    limit=ScoreLimit(per_body=False),
)
