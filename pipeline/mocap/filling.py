"""A neutral place for each point that a file lacks, or has lost for too long to interpolate."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...body.aiming import unit
from ...body.contact import UP
from ...core.arrays import Floats
from ...core.joints import Joint as J
from .axes import AXES, SIDES, at, between, leg_length
from .centres import across, length, middle, typical
from .cleaning import Tracks, gaps_s
from .floor import FLOOR
from .trunk import trunk_of


@dataclass(frozen=True)
class FillingParameters:
    easing_s: float = 0.3
    """A lost point goes to its neutral place in about this long, so that the body does not jump. Chosen."""
    slack: float = 0.985
    """A neutral limb reaches this share of its length, and so is a little bent. Chosen."""


FILLING = FillingParameters()
_BREADTHS_M = {"hip": 0.19, "shoulder": 0.36}
"""Of the mean man, for a file that never shows both."""


def nearness(time_s: Floats, points_m: Floats) -> tuple[Floats, Floats]:
    """Return shares at ``time_s`` that fall from 1 after ``points_m`` is lost, and that rise before it is found."""
    since_s, until_s = gaps_s(time_s, np.isfinite(points_m[:, 0]))
    after, before = (np.exp(-(np.minimum(each / FILLING.easing_s, 10) ** 2)) for each in (since_s, until_s))
    return after, before * (until_s > 0)


def upright_shoulders(points: Mapping[str, Floats], up: Floats | None = None) -> dict[str, Floats]:
    """Return (frames, 3) shoulders for ``points`` of legs alone: ``up`` from the hips, or in line with the legs."""
    hips, leg = between(points, "hip"), leg_length(points)
    centre = hips + leg / AXES.leg_per_trunk * (unit(hips - between(points, "ankle")) if up is None else up)
    spread = _BREADTHS_M["shoulder"] / _BREADTHS_M["hip"]
    return {f"{side}_shoulder": centre + spread * (points[f"{side}_hip"] - hips) for side in SIDES}


def with_whole_trunk(tracks: Tracks) -> Tracks:
    """Return ``tracks`` with one lost hip or shoulder put in, across from the other and in line with the whole pair."""
    points_m, assumed = dict(tracks.points_m), dict(tracks.assumed)
    lines_m = {part: points_m[f"left_{part}"] - points_m[f"right_{part}"] for part in _BREADTHS_M}
    for part, other_part in (("hip", "shoulder"), ("shoulder", "hip")):
        breadth_m = np.nan_to_num(typical(length(lines_m[part])), nan=_BREADTHS_M[part])
        for side, other_side, sign in (("left", "right", 1), ("right", "left", -1)):
            name, known_m = f"{side}_{part}", tracks.points_m[f"{side}_{part}"]
            guess_m = tracks.points_m[f"{other_side}_{part}"] + sign * float(breadth_m) * unit(lines_m[other_part])
            points_m[name] = _eased(tracks.time_s, known_m, guess_m)
            assumed[name] = assumed.get(name, False) | np.isnan(known_m[:, 0])
    return replace(tracks, points_m=points_m, assumed=assumed)


def with_limbs(time_s: Floats, points_m: Mapping[str, Floats], rest_m: Floats) -> dict[str, Floats]:
    """Return (frames, 3) ``points_m`` at ``time_s`` with every limb whole, and as long as in the joints ``rest_m``.

    A lost arm lies along the trunk, and a lost leg stands.
    """
    whole, trunk = dict(points_m), trunk_of(points_m)
    ahead = unit(np.cross(points_m["left_hip"] - points_m["right_hip"], UP))
    # For each limb: the way that it hangs, and the way that its knee or elbow points.
    limbs = {
        ("hip", "knee", "ankle"): (-UP, ahead + 0.5 * trunk.up),
        ("shoulder", "elbow", "wrist"): (-trunk.up, -trunk.front - 0.5 * trunk.up),
    }
    for side in SIDES:
        for parts, (down, hinge_way) in limbs.items():
            names = [f"{side}_{part}" for part in parts]
            upper_m, lower_m = length(np.diff(rest_m[[J[name.upper()] for name in names]], axis=0)).tolist()
            root_m, hinge_m, end_m = (at(points_m, name) for name in names)
            hanging_m = root_m + FILLING.slack * (upper_m + lower_m) * down
            if np.isfinite(hinge_m).any():
                onward_m = hinge_m + lower_m * unit(hinge_m - root_m if "elbow" in parts else down)
                hanging_m = _eased(time_s, onward_m, hanging_m)
            hanging_m[:, 1] = np.maximum(hanging_m[:, 1], FLOOR.ankle_m)
            end_m = whole[names[2]] = _eased(time_s, end_m, hanging_m)
            aside_m = np.sqrt(np.maximum((upper_m + lower_m) ** 2 - length(end_m - root_m) ** 2, 0))[:, None] / 2
            bent_m = middle(root_m, end_m) + aside_m * unit(across(hinge_way, unit(end_m - root_m)))
            whole[names[1]] = _eased(time_s, hinge_m, bent_m)
        _x, drop_m, forward_m = rest_m[J.LEFT_FOOT] - rest_m[J.LEFT_ANKLE]
        flat_m = whole[f"{side}_ankle"] + drop_m * UP + forward_m * ahead
        whole[f"{side}_foot"] = _eased(time_s, at(points_m, f"{side}_foot"), flat_m)
    return whole


def _eased(time_s: Floats, known_m: Floats, guess_m: Floats) -> Floats:
    """Return (frames, 3) points that are ``known_m`` where it is known, and go smoothly to ``guess_m`` elsewhere."""
    lost, off_m = np.isnan(known_m[:, 0]), known_m - guess_m
    if not lost.any():
        return known_m
    frames, there = np.arange(len(lost)), np.isfinite(off_m[:, 0])
    last = np.maximum.accumulate(np.where(there, frames, 0))
    following = np.minimum.accumulate(np.where(there, frames, frames[-1])[::-1])[::-1]
    after, before = nearness(time_s, off_m)
    off_m = np.nan_to_num(off_m)
    eased_m = guess_m + after[:, None] * off_m[last] + before[:, None] * off_m[following]
    return np.where(lost[:, None], eased_m, known_m).astype(np.float32)
