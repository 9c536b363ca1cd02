"""From a plan to an ordinary result."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...body.model import ShapedBody
from ...core.errors import InputError
from ...core.joints import Source
from ...core.language import _
from ...core.motion import Motion
from ...core.result_folder import is_result
from ...core.things import Things, with_things
from ...ergonomics.task.rows import LARGEST, Task, TaskRow
from ...pipeline.mocap.importing import viewer_of
from ...pipeline.mocap.postures import postures_of
from ...posture.model import load_model
from ...results.rescoring import is_light
from ...results.result import Result
from ...results.store.files import load_result
from ...simulate.human.moves import RATE_HZ, Acted
from ...simulate.human.posture import human_of
from ...simulate.plan import LONGEST_CYCLE_S, Plan
from ..bodies import percentile_body
from ..boxes import as_seen
from .cycle import Cycle, cycle_in_time
from .files import read_plan

_LOOKS_BACK_S, _MOST_CYCLES = 60.0, 100
"""The methods judge repetition over a minute, so by default there are cycles for that long."""


def simulate_plan(
    plan: Plan | Path | str, body: ShapedBody | None = None, *, scene: Things = (), cycles: int | None = None
) -> Result:
    """Return the result of someone who does a plan.

    Args:
        plan: Or its table.
        body: Who does it; by default a Korean man of the 50th percentile.
        scene: More things, which the plan may name.
        cycles: How many are done; by default as many as fill a minute.
    """
    plan = replace(plan, things=with_things(scene, plan.things)) if isinstance(plan, Plan) else read_plan(plan, scene)
    body = body or percentile_body("male", 50)
    cycle = cycle_in_time(plan, human_of(body))
    period = max(round((plan.takt_s or 0) * RATE_HZ), len(cycle))
    cycles = math.ceil(_LOOKS_BACK_S * RATE_HZ / period) ** bool(plan.steps) if cycles is None else cycles
    if not 1 <= cycles <= (most := max(min(_MOST_CYCLES, int(LONGEST_CYCLE_S * RATE_HZ / period)), 1)):
        raise InputError(_("The number of cycles must be from 1 to {most}.", most=most))
    # What stands throughout a cycle is one prop for them all.
    props = [replace(each, stop=cycles * period) for each in cycle.props if each.stop - each.start == len(cycle)]
    for start in range(0, cycles * period, period):
        ends = {len(cycle): period}
        props += [
            replace(each, start=start + each.start, stop=start + ends.get(each.stop, each.stop))
            for each in cycle.props
            if each.stop - each.start < len(cycle)
        ]
    return Result(
        _motion(Acted.joined(cycle.parts), np.tile(np.arange(period).clip(max=len(cycle) - 1), cycles), body),
        body,
        task=_task(plan, cycle, period, cycles),
        scene=plan.things,
        props=tuple(props),
        plan=plan,
        notes=tuple(cycle.notes),
        cycle_s=len(cycle) / RATE_HZ if plan.steps else None,
    )


def stored_plan(folder: Path) -> Plan | None:
    """Return the plan that a result was made from, in the result's scene as it is now. A what-if has none."""
    return None if (stored := load_result(folder)).what_if else stored.plan


def require_no_recording(folder: Path) -> None:
    """Refuse to put a simulation in the place of what was recorded."""
    if is_result(folder) and not ((stored := load_result(folder)).plan or stored.what_if):
        raise InputError(_("{folder} holds a recorded result. Choose another folder.", folder=folder))


def _motion(acted: Acted, frames: np.typing.NDArray[np.int_], body: ShapedBody) -> Motion:
    """Every joint is exact, so that nothing is listed as a guess."""
    count, there = len(frames), np.ones(len(acted.rotvecs), np.bool_)
    posture, sure = postures_of(np.arange(len(there)) / RATE_HZ, acted.joints_m, there, load_model("pose"))
    rotvecs, joints = acted.rotvecs.astype(np.float32)[frames], acted.joints_m.shape[1]
    return Motion(
        time_s=np.arange(count) / RATE_HZ,
        rotvecs=rotvecs,
        joints_m=acted.joints_m.astype(np.float32)[frames],
        sources=np.full((count, joints), Source.MEASURED, np.uint8),
        confidence=np.ones((count, joints), np.float32),
        unrepaired_rotvecs=rotvecs,
        posture=posture[frames],
        posture_confidence=sure[frames],
        lost=np.zeros(count, np.bool_),
        sex=body.model.sex,
        betas=body.betas,
        placements=(viewer_of(acted.rotvecs[0], acted.joints_m[0, 0]),),
        error_m=np.zeros((count, joints), np.float32),
        load_m=as_seen(acted.loads).astype(np.float32)[frames],
    )


def _task(plan: Plan, cycle: Cycle, period: int, cycles: int) -> Task:
    per_min = min(
        sum(row.kind == "lift" and not is_light(row) for row in cycle.rows) * 60 * RATE_HZ / period,
        LARGEST["lifts_per_min"],
    )
    whole = TaskRow(
        name=plan.name,
        load_kg=0,
        hours_per_day=plan.hours_per_day,
        grip=plan.grip,
        lifts_per_min=round(per_min, 3) or None,
    )
    waiting = [TaskRow(len(cycle), period, "action", action="rest")] if period > len(cycle) else []
    rows = [
        replace(row, start_s=round((start + row.start_s) / RATE_HZ, 6), end_s=round((start + row.end_s) / RATE_HZ, 6))
        for start in range(0, cycles * period, period)
        for row in (*cycle.rows, *waiting)
    ]
    return Task((whole, *rows))
