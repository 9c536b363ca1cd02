"""Compression of the L5/S1 disc, from a static model with one extensor muscle (after Chaffin)."""

import numpy as np

from ...core.language import _
from ...core.units import GRAVITY_M_S2
from ..actions.kinds import HANDLING, IDLE, LEAST_LOAD_KG
from ..actions.segment import Segment
from ..angles import UPPER_BODY_SHARE, lever_shifts_m
from ..work import Case, ObservedWork
from ..worksheet import Value, band
from .entry import ERRORS, FrameMethod, FrameScores, ScoreLimit, Steps

ACTION_LIMIT_N = 3400
MAXIMUM_LIMIT_N = 6400
_LIMITS_N = (ACTION_LIMIT_N, MAXIMUM_LIMIT_N)
MUSCLE_LEVER_M = 0.05


def l5s1_compression_n(
    *, load_kg: Value, load_lever_m: Value, upper_body_kg: Value, upper_body_lever_m: Value, trunk_deg: Value
) -> Value:
    """Return newtons. Levers are horizontal distances ahead of L5/S1, and the trunk's angle is from the vertical.

    A moment that tips the trunk back is held by the abdomen, which is given the same lever.
    """
    moment_nm = GRAVITY_M_S2 * np.abs(load_kg * load_lever_m + upper_body_kg * upper_body_lever_m)
    weight_n = GRAVITY_M_S2 * (load_kg + upper_body_kg) * np.cos(np.radians(trunk_deg))
    compression_n: Value = np.maximum(moment_nm / MUSCLE_LEVER_M + weight_n, 0)
    return compression_n


def _rework(work: ObservedWork, case: Case) -> Steps:
    """There is no value where the trunk rests on the arms or the floor."""
    frames, sheet, geometry = case.frames, case.sheet, work.geometry
    upper_body_m, hands_m = geometry.upper_body_lever_m[frames], geometry.hands_lever_m[frames]
    if case.shifts:
        upper_body_m = (
            upper_body_m + lever_shifts_m(work.angles.trunk_flexion_deg[frames], case.shifts.trunk_flexion_deg)[0]
        )
        hands_m = hands_m + case.shifts.hand_reach_m.mean(1, keepdims=True)
    upright = np.cos(np.radians(sheet.trunk_flexion_deg)) * np.cos(np.radians(sheet.trunk_side_bend_deg))
    # A load behind the hips would seem to relieve the back, but no more load may ever score less.
    unloaded_n, loaded_n = (
        l5s1_compression_n(
            load_kg=load_kg,
            load_lever_m=hands_m,
            upper_body_kg=UPPER_BODY_SHARE * work.body_mass_kg,
            upper_body_lever_m=upper_body_m,
            trunk_deg=np.degrees(np.arccos(upright)),
        )
        for load_kg in (0, sheet.load_kg)
    )
    support = work.observation.support
    rests = support.lying[frames] | (support.on_all_fours[frames] & ~work.lifting[frames])
    return {
        "value": np.where(work.scored[frames] & ~rests, np.maximum(unloaded_n, loaded_n), np.nan).astype(np.float32)
    }


def _score(work: ObservedWork) -> FrameScores:
    value, highest = (
        _rework(work, Case(slice(None), each))["value"] for each in (work.worksheet, work.worksheet_range[1])
    )
    return FrameScores(value, value, highest)


def _decides(_work: ObservedWork, segment: Segment) -> bool:
    return segment.kind in HANDLING or (segment.kind not in IDLE and (segment.load_kg or 0) >= LEAST_LOAD_KG)


def _meaning(peak_n: int) -> str:
    return _LIMITS[band(peak_n, _LIMITS_N, (0, 1, 2))] if peak_n else _("The trunk rests on the arms or the floor")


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
    columns=lambda scores: {"l5s1_n": scores.value, **{f"l5s1_{name}_n": scores.ranges[name] for name in ERRORS}},
    ranked={"l5s1_n": "value"},
    limit=ScoreLimit(lifts=float(ACTION_LIMIT_N), label=_("L5/S1 (N)")),
    in_plan=False,
    guides=(ACTION_LIMIT_N,),
    top=5000,
)
