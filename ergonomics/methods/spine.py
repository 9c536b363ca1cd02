"""The back's load: static compression of the L5/S1 disc, against NIOSH's limits."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.language import _
from ...core.units import GRAVITY_M_S2
from ..actions.kinds import HANDLING, IDLE, LEAST_LOAD_KG, WHEELED
from ..actions.segment import Segment
from ..blocks import assembled
from ..forces.back import BENDING, compression_n, shear_n
from ..forces.frames import Forces
from ..work import Case, ObservedWork
from ..worksheet import band
from .entry import ERRORS, Columns, FrameMethod, FrameScores, ScoreLimit, Steps

ACTION_LIMIT_N = 3400
MAXIMUM_LIMIT_N = 6400
_LIMITS_N = (ACTION_LIMIT_N, MAXIMUM_LIMIT_N)
SHEAR_LIMITS_N = (700, 1000)
"""For frequent loading, and for occasional (Gallagher and Marras, 2012)."""
_UP_THE_TRUNK_M = 0.15
"""The upper body's share of the mass, times the distance from L5/S1 to its centre."""
_LEAST_LEVER_M = 0.1


@dataclass(frozen=True, eq=False)
class Back:
    """(frames,) what stands beside the static compression."""

    shear_n: Floats
    """Static, across the trunk."""
    forces: Forces

    @property
    def static_moment_nm(self) -> Floats:
        return np.asarray(self.forces.moments_nm[0])

    @property
    def moment_nm(self) -> Floats:
        """With acceleration."""
        return self.forces.dynamics().moment_nm

    @property
    def dynamic_n(self) -> Floats:
        """The compression with acceleration."""
        return self.forces.dynamics().compression_n


def disc_loads(work: ObservedWork, case: Case) -> tuple[Floats, Floats]:
    """Return the (6, ..., frames) static load on the disc: without the weight in the hands, and with it."""
    frames, forces = case.frames, work.forces
    own, load, other = (each[:, frames] for each in (forces.own_on_disc, forces.load_on_disc, forces.other_on_disc))
    if shifts := case.shifts:
        own, load, other = (np.repeat(each[:, None, None], len(shifts.hand_reach_m), 1) for each in (own, load, other))
        trunk, further = np.radians(work.angles.trunk_flexion_deg[frames]), np.radians(shifts.trunk_flexion_deg)
        own[BENDING] += GRAVITY_M_S2 * _UP_THE_TRUNK_M * (np.sin(trunk + further) - np.sin(trunk))
        lever_m = np.maximum(forces.load_lever_m[frames], _LEAST_LEVER_M)
        load[:3] *= 1 + shifts.hand_reach_m.mean(1, keepdims=True) / lever_m
    unloaded = (work.body_mass_kg if case.mass_kg is None else case.mass_kg) * own + other
    return unloaded, unloaded + (case.sheet.load_kg - work.hands.stated_kg[frames]) * load


def _rework(work: ObservedWork, case: Case) -> Steps:
    return _compression(work, disc_loads(work, case))


def _compression(work: ObservedWork, loads: tuple[Floats, Floats]) -> Steps:
    # A load behind the hips would seem to relieve the back, but no more load may ever score less.
    unloaded_n, loaded_n = (compression_n(each, work.settings) for each in loads)
    return {"value": np.maximum(unloaded_n, loaded_n).astype(np.float32)}


def _score(work: ObservedWork) -> FrameScores:
    def more(case: Case) -> Steps:
        loads = disc_loads(work, case)
        return {**_compression(work, loads), "shear": shear_n(loads[1]).astype(np.float32)}

    usual, highest = (
        assembled(len(work.time_s), ((case.frames, of_case(case)) for case in work.cases(sheet)))
        for sheet, of_case in ((work.worksheet, more), (work.worksheet_range[1], lambda case: _rework(work, case)))
    )
    return FrameScores(usual["value"], usual["value"], highest["value"], Back(usual["shear"], work.forces))


def _decides(work: ObservedWork, segment: Segment) -> bool:
    row = work.conditions.at(segment.middle)
    forced = row.exerts or (segment.kind in WHEELED and bool(row.initial_force_kg or row.sustained_force_kg))
    loaded = (segment.load_kg or 0) >= LEAST_LOAD_KG or (forced and segment.kind != "transfer")
    return segment.kind in HANDLING or (segment.kind not in IDLE and loaded)


def _meaning(peak_n: int) -> str:
    return _LIMITS[band(peak_n, _LIMITS_N, (0, 1, 2))] if peak_n else _("The trunk rests on the arms or the floor")


def _columns(scores: FrameScores) -> Columns:
    errors = {f"l5s1_{name}_n": scores.ranges[name] for name in ERRORS}
    beside = {
        f"l5s1_{name}": getattr(scores.steps, name)
        for name in ("shear_n", "dynamic_n", "moment_nm", "static_moment_nm")
    }
    return {"l5s1_n": scores.value, **errors, **beside}


_LIMITS = (_("Within the 3,400 N action limit"), _("Over the 3,400 N action limit"), _("Over the 6,400 N maximum"))
L5S1 = FrameMethod(
    key="l5s1",
    name=_("L5/S1 compression"),
    label="L5/S1",
    decides=_decides,
    whole=False,
    score=_score,
    rework=_rework,
    counts_instants=True,
    risk=lambda force_n: band(force_n, _LIMITS_N, (0, 3, 4))[()],
    meaning=_meaning,
    unit="N",
    part="trunk",
    columns=_columns,
    ranked={"l5s1_n": "value"},
    limit=ScoreLimit(lifts=float(ACTION_LIMIT_N), label=_("L5/S1 (N)")),
    guides=(ACTION_LIMIT_N,),
    top=5000,
)
