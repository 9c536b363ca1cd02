"""Joint centres from markers on the skin. Every point is (frames, 3) in metres.

No rule depends on which way is up, or on whether the axes are right-handed: neither is known yet.
"""

from collections.abc import Callable

import numpy as np

from ...body.aiming import unit
from ...core.arrays import Floats

_MARKER_RADIUS_M = 0.007
_SHOULDER_DROP = 0.17
"""Of the distance between the acromia (Rab, Petuskey and Bagley 2002)."""
_ELBOW_WIDTH_M = 0.07
_WRIST_THICKNESS_M = 0.04
_STRAIGHT_ARM = 0.15
"""An elbow bent by less than this, in radians, shows little of its axis. Chosen."""


def length(vectors: Floats) -> Floats:
    """Return the (...) lengths of (..., 3) ``vectors``."""
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))


def across(vectors: Floats, axes: Floats) -> Floats:
    """Return the part of (..., 3) ``vectors`` that is at right angles to (..., 3) unit ``axes``."""
    return np.asarray(vectors - np.vecdot(vectors, axes)[..., None] * axes)


def typical(values: Floats, share: float = 0.5) -> float:
    """Return the median, or the quantile ``share``, of the ``values`` that are known. It is NaN if none is."""
    known = values[np.isfinite(values)]
    return float(np.quantile(known, share)) if len(known) else np.nan


def middle(*points: Floats) -> Floats:
    """Return the mean of some ``points``, such as the markers on both sides of a joint."""
    return points[0] if len(points) == 1 else np.asarray(np.mean(points, axis=0))


def hip(asis: Floats, other_asis: Floats, knee: Floats, *behind: Floats) -> Floats:
    """Return the hip's centre by the regressions of Harrington and others (2007) on the pelvis's width and depth.

    Args:
        asis: This side's anterior superior iliac spine.
        other_asis: The other side's.
        knee: It only shows which way is down.
        behind: The sacrum, or both posterior iliac spines.
    """
    origin, outward = middle(asis, other_asis), unit(asis - other_asis)
    forward = across(origin - middle(*behind), outward)
    width_m, depth_m, forward = typical(length(asis - other_asis)), typical(length(forward)), unit(forward)
    down = _towards(np.cross(forward, outward), knee - asis)
    steps_m = -0.24 * depth_m - 0.0099, 0.30 * width_m + 0.0109, 0.33 * width_m + 0.0073
    return np.asarray(origin + steps_m[0] * forward + steps_m[1] * down + steps_m[2] * outward)


def shoulder(acromion: Floats, other_acromion: Floats, *hips: Floats) -> Floats:
    """Return the shoulder's centre, from its ``acromion`` towards the ``hips``. ``other_acromion`` gives the size."""
    down = unit(middle(*hips) - middle(acromion, other_acromion))
    return acromion + _SHOULDER_DROP * typical(length(acromion - other_acromion)) * down


def chord(width_m: float) -> Callable[[Floats, Floats, Floats], Floats]:
    """Return Plug-in Gait's chord function, for a joint that is ``width_m`` wide (Davis and others 1991).

    The centre lies in the plane of the outer marker, the centre above and the wand between them. There the line to the
    marker is at right angles to the bone.
    """

    def centre(marker: Floats, above: Floats, wand: Floats) -> Floats:
        bone, reach_m = unit(above - marker), width_m / 2 + _MARKER_RADIUS_M
        sine = (reach_m / np.maximum(length(above - marker), reach_m))[:, None]
        return np.asarray(marker + reach_m * (sine * bone - np.sqrt(1 - sine**2) * unit(across(wand - marker, bone))))

    return centre


def elbow(marker: Floats, above: Floats, wrist: Floats, other_shoulder: Floats) -> Floats:
    """Return the elbow's centre, inwards from the outer ``marker``, as Plug-in Gait does.

    Inwards is at right angles to the plane through the shoulder ``above`` and the ``wrist``. For a straight arm it is
    towards the ``other_shoulder``.
    """
    upper = unit(marker - above)
    inward = unit(across(other_shoulder - above, upper))
    normal = _towards(np.cross(upper, unit(wrist - marker)), inward)
    return marker + (_ELBOW_WIDTH_M / 2 + _MARKER_RADIUS_M) * unit(normal + _STRAIGHT_ARM * inward)


def wrist(thumb_side: Floats, other_side: Floats, elbow: Floats, *trunk: Floats) -> Floats:
    """Return the wrist's centre, towards the palm from the bar on its back, as Plug-in Gait does.

    Args:
        thumb_side: The marker at one end of the bar.
        other_side: That at its other end.
        elbow: Its marker.
        trunk: This side's iliac spine, hip and shoulder, and the other hip. They show which hand this is.
    """
    asis, own_hip, own_shoulder, other_hip = trunk
    hand = (
        -1.0 if typical(np.vecdot(np.cross(own_hip - other_hip, own_shoulder - own_hip), asis - own_hip)) < 0 else 1.0
    )
    bar = middle(thumb_side, other_side)
    return bar + hand * (_WRIST_THICKNESS_M / 2 + _MARKER_RADIUS_M) * unit(
        np.cross(bar - elbow, thumb_side - other_side)
    )


def _towards(directions: Floats, mostly: Floats) -> Floats:
    """Return the directions, or their opposites throughout: whichever more often agree with ``mostly``."""
    return -directions if typical(np.vecdot(directions, mostly)) < 0 else directions
