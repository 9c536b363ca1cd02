"""How the head is turned, from whichever of its points a file has."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...body.aiming import swing, unit
from ...body.kinematics import forward_kinematics, to_rotmats, to_rotvecs
from ...body.limits import LOWER, UPPER
from ...core.arrays import Floats
from ...core.joints import Joint as J
from .axes import at, between
from .cleaning import Tracks, gaps_s
from .filling import FILLING
from .systems import HEAD_POINTS_M
from .trunk import trunk_of


@dataclass(frozen=True)
class HeadParameters:
    neck_weight_m2: float = 5e-4
    """The say that the direction from the neck has. Chosen to count only where the points leave an axis open."""
    chest_weight_m2: float = 3e-5
    """The say that facing as the chest does has. Chosen likewise."""
    neck_share: float = 0.5
    """The neck gives this share of the turn, and the head's own joint gives the rest. Chosen."""


HEAD = HeadParameters()


def head_points(rotmats: Floats, joint_m: Floats, points_m: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return (frames, 3) points on a head whose joint is at ``joint_m``, with (frames, 3, 3) ``rotmats``.

    Rigs differ in which axis of that joint is up and which is forward. Each is taken to be the one that is nearest to
    that of the trunk in ``points_m``.
    """
    trunk = trunk_of(points_m)
    up, front = (np.nansum(np.einsum("fij,fi->fj", rotmats, each), 0) for each in (trunk.up, trunk.front))
    upward = np.abs(up).argmax()
    forward = (np.abs(front) - 1e30 * np.eye(3)[upward]).argmax()
    up, front = np.sign(up[upward]) * rotmats[..., upward], np.sign(front[forward]) * rotmats[..., forward]
    axes = np.stack([np.cross(up, front), up, front], -1)
    return {
        name: joint_m + axes @ np.array(HEAD_POINTS_M[name], np.float32) for name in ("crown", "left_ear", "right_ear")
    }


def known_shares(tracks: Tracks) -> Floats:
    """Return (frames,) shares that fall from 1 to 0 as the last of the head's ``tracks`` is about to be lost."""
    known = np.any([np.isfinite(at(tracks.points_m, name)[:, 0]) for name in HEAD_POINTS_M], 0)
    someone = np.isfinite(between(tracks.points_m, "shoulder")[:, 0])
    return np.asarray(known * np.minimum(np.minimum(*gaps_s(tracks.time_s, someone & ~known)) / FILLING.easing_s, 1))


def with_head(
    rotvecs: Floats, pelvis_m: Floats, rest_m: Floats, points_m: Mapping[str, Floats], shares: Floats, *, exact: bool
) -> Floats:
    """Return poses with the head turned as its points are.

    Args:
        rotvecs: (frames, 24, 3) poses.
        pelvis_m: (frames, 3).
        rest_m: (24, 3) the body's joints.
        points_m: (frames, 3) landmarks.
        shares: (frames,). As they fall to 0, the head comes into line with the trunk.
        exact: Whether the neck is posed already.
    """
    turned, joints_m = forward_kinematics(rotvecs, rest_m, pelvis_m)
    chest, hips = turned[:, J.SPINE3], [J.LEFT_HIP, J.RIGHT_HIP]
    trunk_m = np.einsum("fij,fi->fj", chest, joints_m[:, J.NECK] - joints_m[:, hips].mean(1))
    turn = to_rotvecs(swing(rest_m[J.NECK] - rest_m[hips].mean(0), trunk_m))
    if shares.any():
        seen = _orientation(points_m, None if exact else joints_m[:, J.NECK], chest, rest_m)
        turn += shares[:, None] * (to_rotvecs(chest.swapaxes(1, 2) @ seen) - turn)
    posed = rotvecs.copy()
    if not exact:
        posed[:, J.NECK] = np.clip(HEAD.neck_share * turn, LOWER[J.NECK], UPPER[J.NECK])
    rest = to_rotvecs(to_rotmats(posed[:, J.NECK]).swapaxes(1, 2) @ to_rotmats(turn))
    posed[:, J.HEAD] = np.clip(rest, LOWER[J.HEAD], UPPER[J.HEAD])
    return posed


def _orientation(points_m: Mapping[str, Floats], neck_m: Floats | None, chest: Floats, rest_m: Floats) -> Floats:
    """Return the (frames, 3, 3) rotations that best lay the head on its points, by Kabsch's method."""
    names = [name for name in HEAD_POINTS_M if name in points_m]
    seen_m, local_m = np.stack([points_m[name] for name in names], 1), np.array([HEAD_POINTS_M[name] for name in names])
    weights = np.isfinite(seen_m[..., :1]).astype(float)
    seen_m, count = np.nan_to_num(seen_m), np.maximum(weights.sum(1), 1e-9)
    centre_m, local_centre_m = seen_m.sum(1) / count, (weights * local_m).sum(1) / count
    moments = ((seen_m - centre_m[:, None]) * weights).swapaxes(1, 2) @ (local_m - local_centre_m[:, None])
    if neck_m is not None:
        way, rest_way = unit(centre_m - neck_m), unit(local_centre_m + rest_m[J.HEAD] - rest_m[J.NECK])
        moments += HEAD.neck_weight_m2 * weights.max(1)[..., None] * way[:, :, None] * rest_way[:, None]
    left, _sizes, right = np.linalg.svd(moments + HEAD.chest_weight_m2 * chest)
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return np.asarray(left @ right)
