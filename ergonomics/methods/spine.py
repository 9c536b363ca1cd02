"""Compression of the L5/S1 disc, from a static model with one extensor muscle (after Chaffin)."""

import numpy as np

from ...core.language import _
from ..angles import UPPER_BODY_SHARE
from ..work import ObservedWork
from ..worksheet import Value, band
from .entry import FrameMethod, FrameScores

ACTION_LIMIT_N = 3400
MAXIMUM_LIMIT_N = 6400
_LIMITS_N = (ACTION_LIMIT_N, MAXIMUM_LIMIT_N)
_GRAVITY = 9.81
_MUSCLE_LEVER_M = 0.05


def l5s1_compression_n(
    *, load_kg: Value, load_lever_m: Value, upper_body_kg: Value, upper_body_lever_m: Value, trunk_deg: Value
) -> Value:
    """Return newtons. Levers are horizontal distances ahead of L5/S1, and the trunk's angle is from the vertical.

    A moment that tips the trunk back is held by the abdomen, which is given the same lever.
    """
    moment_nm = _GRAVITY * np.abs(load_kg * load_lever_m + upper_body_kg * upper_body_lever_m)
    weight_n = _GRAVITY * (load_kg + upper_body_kg) * np.cos(np.radians(trunk_deg))
    compression_n: Value = np.maximum(moment_nm / _MUSCLE_LEVER_M + weight_n, 0)
    return compression_n


def _score(work: ObservedWork) -> FrameScores:
    """There is no value where the trunk rests on the arms or the floor."""
    angles, geometry = work.angles, work.geometry
    upright = np.cos(np.radians(angles.trunk_flexion_deg)) * np.cos(np.radians(angles.trunk_side_bend_deg))
    by_load_n = [
        l5s1_compression_n(
            load_kg=sheet.load_kg,
            load_lever_m=geometry.hands_lever_m,
            upper_body_kg=UPPER_BODY_SHARE * work.body_mass_kg,
            upper_body_lever_m=geometry.upper_body_lever_m,
            trunk_deg=np.degrees(np.arccos(upright)),
        )
        for sheet in (work.worksheet, work.worksheet_range[1])
    ]
    ends_n = np.maximum.accumulate(np.array(by_load_n, np.float32))
    ends_n[:, ~work.scored | np.isin(work.posture, ("crawl", "lie"))] = np.nan
    return FrameScores(ends_n[0], ends_n[0], ends_n[1])


def _meaning(peak_n: int) -> str:
    return (
        _LIMITS[band(peak_n, _LIMITS_N, (0, 1, 2))]
        if peak_n
        else _("Not rated: the trunk rests on the arms or the floor")
    )


_LIMITS = (_("Within the 3,400 N action limit"), _("Over the 3,400 N action limit"), _("Over the 6,400 N maximum"))
L5S1 = FrameMethod(
    key="l5s1",
    name=_("L5/S1 compression"),
    label="L5/S1",
    score=_score,
    risk=lambda force_n: band(force_n, _LIMITS_N, (0, 3, 4))[()],
    meaning=_meaning,
    unit="N",
    rounded_to=10,
    parts=slice(-1),  # All but the legs.
    columns=lambda scores: {"l5s1_n": scores.value},
    ranked={"l5s1_n": "value"},
    guides=(ACTION_LIMIT_N,),
    top=5000,
)
