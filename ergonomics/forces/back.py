"""Compression and shear of the L5/S1 disc, from the three-dimensional load on it."""

import numpy as np

from ...core.arrays import Floats
from ...core.units import GRAVITY_M_S2
from ..settings import DEFAULT_SETTINGS, ScoreSettings
from ..worksheet import Value
from .linkage import Loads

BENDING, TWISTING, SIDEWAYS, ACROSS, ALONG, AHEAD = range(6)
"""The parts of a load on the disc. The moments bend the trunk forwards, twist it to the left and bend it to the right.
The forces point to the left, up the trunk and forwards."""


def on_the_disc(loads: Loads, axes: Floats) -> Floats:
    """Return the (6, frames) parts of the load at L5/S1."""
    return np.einsum("afi,kfi->kaf", axes, np.array([loads.moment_nm[0], loads.force_n[0]])).reshape(6, -1)  # type: ignore[no-any-return]


def levers_m(settings: ScoreSettings) -> tuple[float, float, float]:
    """Return the levers of the muscles that hold each of the three moments."""
    return settings.back_lever_cm / 100, settings.back_twist_lever_cm / 100, settings.back_side_lever_cm / 100


def muscle_force_n(load: Floats, settings: ScoreSettings) -> Floats:
    """Return what the trunk's muscles pull with, to hold a (6, ...) load."""
    return np.asarray(np.sqrt(sum((load[part] / lever_m) ** 2 for part, lever_m in enumerate(levers_m(settings)))))


def compression_n(load: Floats, settings: ScoreSettings) -> Floats:
    """Return the muscles' pull and the force along the trunk, of a (6, ...) load."""
    return np.asarray(np.maximum(muscle_force_n(load, settings) - load[ALONG], 0))


def shear_n(load: Floats) -> Floats:
    """Return the force across the trunk, of a (6, ...) load."""
    return np.asarray(np.hypot(load[ACROSS], load[AHEAD]))


def l5s1_compression_n(
    *,
    load_kg: Value,
    load_lever_m: Value,
    upper_body_kg: Value,
    upper_body_lever_m: Value,
    trunk_deg: Value,
    load_side_m: Value = 0.0,
    settings: ScoreSettings = DEFAULT_SETTINGS,
) -> Value:
    """Return the compression, in newtons, of a posture that was measured with a tape.

    Args:
        load_kg: In the hands.
        load_lever_m: The level distance that the load is ahead of L5/S1.
        upper_body_kg: The mass above L5/S1, which is about 53% of the body's.
        upper_body_lever_m: The level distance that its centre is ahead of L5/S1.
        trunk_deg: Forwards from the vertical.
        load_side_m: The level distance that the load is to one side.
        settings: They have the muscles' levers.
    """
    sine, cosine = np.sin(np.radians(trunk_deg)), np.cos(np.radians(trunk_deg))
    bending, tipping, mass = (
        load_kg * load_lever_m + upper_body_kg * upper_body_lever_m,
        load_kg * load_side_m,
        load_kg + upper_body_kg,
    )
    parts = np.broadcast_arrays(bending, tipping * sine, tipping * cosine, 0, -mass * cosine, mass * sine)
    found: Value = compression_n(GRAVITY_M_S2 * np.array(parts), settings)[()]
    return found
