"""The share of women and men who can do a task's lifting, lowering, pushing, pulling and carrying."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ...body.items import SEXES
from ...core.language import _, joined
from ..capability import ManualTask
from ..draws import SURE_SHARE
from ..lifts.rating import NO_LIFT, SCOPE_REASONS, Lift
from ..settings import ScoreSettings
from ..task.rows import TaskRow
from ..timing import bridged, stretches
from ..work import ObservedWork
from .entry import Figure, Finding, ScoreLimit, TaskMethod

_KINDS = {
    "lift": _("Lifting"),
    "lower": _("Lowering"),
    "carry": _("Carrying"),
    "push_initial": _("Starting a push"),
    "push_sustained": _("Keeping a push going"),
    "pull_initial": _("Starting a pull"),
    "pull_sustained": _("Keeping a pull going"),
}
_TWISTED_DEG = 45
_WALK_PAUSE_S = 1.0


@dataclass(frozen=True)
class _Effort:
    """One task with its load or force. With no ``task``, something is ``unsaid``."""

    task: ManualTask | None
    load_kg: float = 0.0
    unsaid: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    """Why it is out of scope, whatever its measures."""
    reach_error_m: float = 0.0

    def percent(self, sex: str) -> float | None:
        if self.task is None or self.reasons or self.task.outside(sex):
            return None
        return self.task.acceptable(sex).percent_capable(self.load_kg)

    @property
    def sure_percent(self) -> float:
        """Of women, at most: a task outside the range is no easier than the nearest one inside it."""
        assert self.task
        nearer = replace(self.task, h_m=self.task.h_m - SURE_SHARE * self.reach_error_m)
        return nearer.nearest_acceptable("female").percent_capable(self.load_kg)


def _effort(kind: str, given: dict[str, float | None], grip: str | None, **measures: float) -> _Effort:
    """The first of ``given`` is the load, and the second the rate."""
    if unsaid := tuple(column for column, value in given.items() if value is None):
        return _Effort(None, unsaid=unsaid)
    load_kg, per_min = (value or 0 for value in [*given.values()][:2])
    return _Effort(ManualTask(kind=kind, per_min=per_min, grip=grip or "good", **measures), load_kg)


def _lifted(row: TaskRow, per_min: float | None, h_m: float, from_m: float, to_m: float) -> _Effort:
    kind, given = "lift" if to_m >= from_m else "lower", {"load_kg": row.load_kg, "lifts_per_min": per_min}
    return _effort(kind, given, row.grip, h_m=h_m, v_m=(from_m + to_m) / 2, rise_m=abs(to_m - from_m))


def _moved(row: TaskRow, height_m: float | None = None, distance_m: float | None = None) -> list[_Effort]:
    """A push, pull or carry that the row states. What it gives goes before what was seen."""
    height_m = height_m if row.hand_height_cm is None else row.hand_height_cm / 100
    distance_m = distance_m if row.distance_m is None else row.distance_m
    loads = {f"{row.handling}_{phase}": f"{phase}_force_kg" for phase in ("initial", "sustained")}
    rest = {"moves_per_min": row.moves_per_min, "hand_height_cm": height_m, "distance_m": distance_m}
    return [
        _effort(kind, {column: getattr(row, column)} | rest, row.grip, v_m=height_m or 0, distance_m=distance_m or 0)
        for kind, column in ({"carry": "load_kg"} if row.handling == "carry" else loads).items()
        if row.handling
    ]


def _seen_lift(work: ObservedWork, lift: Lift) -> _Effort:
    row, ends, frames = (
        lift.conditions,
        (lift.origin, lift.destination),
        slice(lift.origin.frame, lift.destination.frame + 1),
    )
    reasons = [SCOPE_REASONS[name] for name in lift.out_of_scope if name != "carried"]
    if "carried" in lift.out_of_scope:
        height_m = float(np.nanmedian(work.angles.hand_height_m[:, frames].mean(0)))
        carrying = replace(row, handling="carry", moves_per_min=row.moves_per_min or lift.per_min)
        return replace(_moved(carrying, height_m, _walked_m(work, frames))[0], reasons=tuple(reasons))
    reasons += [_("a twist of over 45°")] * (max(end.a_deg for end in ends) > _TWISTED_DEG)
    effort = _lifted(row, lift.per_min, sum(end.h_m for end in ends) / 2, lift.origin.v_m, lift.destination.v_m)
    return replace(effort, reasons=tuple(reasons), reach_error_m=sum(end.h_error_m for end in ends) / 2)


def _walked_m(work: ObservedWork, frames: slice) -> float:
    """In steps of a second, so that swaying adds nothing."""
    time_s = work.time_s[frames]
    taken = np.append(np.searchsorted(time_s, np.arange(time_s[0], time_s[-1], 1.0)), len(time_s) - 1)
    return float(np.nansum(np.hypot(*np.diff(work.geometry.ground_m[:, frames][:, taken]))))


def _rate(work: ObservedWork) -> Finding:
    lifts = [lift for lift in work.lifts if not work.conditions.dismissed[lift.origin.frame]]
    efforts = [_seen_lift(work, lift) for lift in lifts if lift.conditions.handling not in ("push", "pull")]
    for at in np.unique(work.conditions.index[work.scored]).tolist():
        if (row := work.conditions.rows[at]).handling and not (row.handling == "carry" and row.kind == "lift"):
            walking = (work.conditions.index == at) & work.scored & work.worksheet.walking
            walks = stretches(bridged(walking, work.time_s, _WALK_PAUSE_S)).tolist()
            height_m = float(np.median(work.angles.hand_height_m[:, walking].mean(0))) if walks else None
            efforts += _moved(row, height_m, max((_walked_m(work, slice(*walk)) for walk in walks), default=None))
    return _finding(efforts, work.settings)


def _typed(row: TaskRow, settings: ScoreSettings) -> Finding:
    efforts = _moved(row)
    if row.kind == "lift":
        given = {name: getattr(row, name) for name in ("origin_h_cm", "origin_v_cm", "destination_v_cm")}
        h_cm, from_cm, to_cm = (value or 0 for value in given.values())
        effort = _lifted(
            row, row.lifts_per_min, (h_cm + (row.destination_h_cm or h_cm)) / 200, from_cm / 100, to_cm / 100
        )
        reasons = [SCOPE_REASONS["one_hand"]] * (row.hands in ("left", "right"))
        reasons += [_("a twist of over 45°")] * (max(row.origin_a_deg or 0, row.destination_a_deg or 0) > _TWISTED_DEG)
        unsaid = tuple(name for name, value in given.items() if value is None)
        efforts.append(_Effort(None, unsaid=unsaid) if unsaid else replace(effort, reasons=tuple(reasons)))
    return _finding(efforts, settings)


def _figures(women_percent: float | None) -> tuple[Figure]:
    return (Figure(_("Women capable, %"), women_percent, more_is_better=True),)


def _finding(efforts: list[_Effort], settings: ScoreSettings) -> Finding:
    known = [effort for effort in efforts if effort.task]
    listed: list[dict[str, Any]] = [
        asdict(effort.task) | {"load_kg": effort.load_kg} | {f"{sex}_percent": effort.percent(sex) for sex in SEXES}
        for effort in known
        if effort.task
    ]
    needs = tuple(dict.fromkeys(column for effort in efforts for column in effort.unsaid))
    meaning = "" if efforts else NO_LIFT
    nothing = Finding(
        risk=None,
        assessed=False,
        meaning=meaning,
        needs=needs,
        summary={"capability": listed},
        figures=_figures(None),
        ranked={"women_capable_percent": None},
    )
    worst = min(known, key=lambda effort: effort.sure_percent, default=None)
    if worst is None or worst.task is None:
        return nothing
    (women, men), too_hard = map(worst.percent, SEXES), worst.sure_percent < settings.capable_percent
    parts = [_("Design for {share:g}% of women", share=settings.capable_percent)] * too_hard
    if women is None:
        reasons = joined(", ", worst.reasons or (worst.task.outside("female"),))
        parts.append(
            _("{kind}: outside the equations' range: {reasons}", kind=_KINDS[worst.task.kind], reasons=reasons)
        )
    else:
        said = _("{kind}: acceptable to {women:.0f}% of women", kind=_KINDS[worst.task.kind], women=women)
        parts.append(said if men is None else _("{said} and {men:.0f}% of men", said=said, men=men))
    rated = too_hard or women is not None
    return replace(
        nothing,
        risk=2 * too_hard if rated else None,
        assessed=rated,
        meaning=joined(". ", parts),
        value=women,
        unit="%",
        figures=_figures(women),
        ranked={"women_capable_percent": women and round(women)},
    )


def _incapable_percent(work: ObservedWork) -> float | None:
    capable = _rate(work).value
    return None if capable is None else 100 - capable


LIBERTY = TaskMethod(
    key="liberty",
    name=_("Liberty Mutual"),
    rate=_rate,
    typed=_typed,
    hazard="force",
    limit=ScoreLimit(
        lifts=lambda settings: 100 - settings.capable_percent,
        label=_("women not capable (%)"),
        score=_incapable_percent,
        per_body=False,
    ),
)
