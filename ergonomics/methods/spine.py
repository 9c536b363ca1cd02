"""Compression of the L5/S1 disc, from a static model with one extensor muscle (after Chaffin)."""

import numpy as np

from ..worksheet import Value

ACTION_LIMIT_N = 3400
MAXIMUM_LIMIT_N = 6400
_GRAVITY = 9.81
_MUSCLE_LEVER_M = 0.05


def l5s1_compression_n(
    *, load_kg: Value, load_lever_m: Value, upper_body_kg: Value, upper_body_lever_m: Value, trunk_deg: Value
) -> Value:
    """Levers are horizontal distances ahead of L5/S1, and the trunk's angle is from the vertical.

    A moment that tips the trunk back is held by the abdomen, which is given the same lever.
    """
    moment_nm = _GRAVITY * np.abs(load_kg * load_lever_m + upper_body_kg * upper_body_lever_m)
    weight_n = _GRAVITY * (load_kg + upper_body_kg) * np.cos(np.radians(trunk_deg))
    compression_n: Value = np.maximum(moment_nm / _MUSCLE_LEVER_M + weight_n, 0)
    return compression_n
