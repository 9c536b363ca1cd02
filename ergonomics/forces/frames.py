"""The forces in every frame of a motion."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import DTypeLike

from ...body.contact import UP
from ...body.kinematics import forward_kinematics, to_rotmats
from ...body.model import ShapedBody
from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ...core.motion import Motion
from ..angles import ELBOWS, HANDS, HIPS, SHOULDERS, WRISTS, Angles, facing
from ..blocks import BLOCK_FRAMES, assembled, spans
from ..settings import ScoreSettings
from .accelerations import accelerations_of
from .back import compression_n, on_the_disc
from .hands import HandLoads
from .linkage import GRAVITY, WHOLE, Linkage, Loads
from .segments import segments_of
from .strength import LEGS, PEOPLE, Strengths

_MARGIN_S = 4.0
"""A block's accelerations are filtered with this much of its neighbours."""
_MOST_USE = 100
"""Of a joint's strength. It keeps half-precision numbers finite."""
_TRUNK = [J.PELVIS, J.SPINE1, J.SPINE2, J.SPINE3, J.NECK, J.HEAD, J.LEFT_COLLAR, J.RIGHT_COLLAR]
_ARM_JOINTS = np.array([SHOULDERS, ELBOWS, WRISTS, HANDS])


@dataclass(frozen=True, eq=False)
class Dynamics:
    """(frames,) with acceleration; NaN where nobody is scored."""

    moment_nm: Floats
    """At L5/S1, as is the next."""
    compression_n: Floats
    ground_force_n: Floats
    """Upwards. It includes what a seat bears."""


@dataclass(frozen=True, eq=False)
class Forces:
    """Arrays have frames as their last axis, and are NaN where nobody is scored. Joints are those of ``JOINTS``."""

    own_on_disc: Floats
    """(6, frames) the static load at L5/S1 of each kilogram of the body, in the parts that back.py names."""
    load_on_disc: Floats
    """The same for each kilogram in the hands."""
    other_on_disc: Floats
    """The same of all the other forces on the hands."""
    load_lever_m: Floats
    """The level distance from between the hips to the load."""
    moments_nm: Floats
    """(9, frames) the static moments' sizes. The legs have none unless the worker stands on them."""
    hand_forces_n: Floats
    """(2, 3, frames) the static force on each hand, in the world."""
    strength_use: Floats
    """(2, 11, frames) the share of women's and of men's mean strength that each of ``STRAINED`` needs."""
    own_strength_use: Floats
    """The same with no force on the hands."""
    dynamics: Callable[[], Dynamics]
    """They take longest, and live scores do without them. So they are worked out when first asked for."""

    def bearing(self, frames: slice) -> Bools:
        """Return (2,) whether each hand has a force on it in any of some frames."""
        return np.asarray(np.nan_to_num(self.hand_forces_n[..., frames]).any((1, 2)))


@dataclass(frozen=True, eq=False)
class Demands:
    """What the body does, apart from its motion. Arrays have frames as their last axis."""

    mass_kg: float
    weight_kg: Floats
    """Of the load in the hands."""
    hands: HandLoads
    on_feet: Bools
    scored: Bools
    trunk_changes_deg: Mapping[str, Floats]
    """What the assessor's overrides add to the trunk's angles, by name."""


def forces_of(motion: Motion, body: ShapedBody, angles: Angles, demands: Demands, settings: ScoreSettings) -> Forces:
    """Return the static and the dynamic loads."""
    model, count = _Model(motion, body, angles, demands, settings), len(motion.time_s)

    def of_all(of_block: Callable[[slice], dict[str, Floats]]) -> dict[str, Floats]:
        return assembled(count, ((frames, of_block(frames)) for frames in spans(count, BLOCK_FRAMES)))

    return Forces(**of_all(model.static), dynamics=cache(lambda: Dynamics(**of_all(model.dynamic))))


class _Model:
    def __init__(
        self, motion: Motion, body: ShapedBody, angles: Angles, demands: Demands, settings: ScoreSettings
    ) -> None:
        self._motion, self._body, self._angles, self._demands, self._settings = motion, body, angles, demands, settings
        self._segments = segments_of(body.joints_m, body.stature_m, body.model.sex)

    def static(self, frames: slice) -> dict[str, Floats]:
        """Return some frames of ``Forces``."""
        demands, linkage = self._demands, self._overridden(self._posed(frames), frames)
        axes, own, weight_kg = linkage.disc_axes, linkage.own_loads(), demands.weight_kg[frames]
        (grips_m, shares), other_n = self._grips(linkage, frames), self._other_forces_n(linkage, frames, own)
        load, other = (
            linkage.loads(HANDS, grips_m, shares * GRAVITY),
            linkage.loads(HANDS, linkage.joints_m[HANDS], other_n),
        )
        on_hands = load.times(weight_kg) + other
        total = own.times(demands.mass_kg) + on_hands
        moments_nm = np.linalg.norm(linkage.standing(total, linkage.footing(total)).moment_nm[:WHOLE], axis=-1)
        hands_n = other_n + shares * weight_kg[:, None] * GRAVITY
        loaded, bare = self._strength_uses(linkage, frames, own, on_hands, hands_n)
        for each in (moments_nm, loaded, bare):
            each[..., LEGS, ~demands.on_feet[frames]] = np.nan
        out_m = (shares * grips_m).sum(0) - linkage.joints_m[HIPS].mean(0)
        found = {
            "own_on_disc": on_the_disc(own, axes),
            "load_on_disc": on_the_disc(load, axes),
            "other_on_disc": on_the_disc(other, axes),
            "load_lever_m": np.hypot(out_m[:, 0], out_m[:, 2]),
            "moments_nm": moments_nm,
            "hand_forces_n": hands_n.swapaxes(1, 2),
        }
        uses = {"strength_use": loaded.clip(max=_MOST_USE), "own_strength_use": bare.clip(max=_MOST_USE)}
        return self._scored(found, frames, np.float32) | self._scored(uses, frames, np.float16)

    def dynamic(self, frames: slice) -> dict[str, Floats]:
        """Return some frames of ``Dynamics``."""
        demands, linkage = self._demands, self._overridden(self._posed(frames), frames)
        second, (grips_m, shares) = self._accelerations(frames), self._grips(linkage, frames)
        total = linkage.own_loads(second[:-2, ..., 0], second[:-2, ..., 1:]).times(demands.mass_kg)
        total += linkage.loads(HANDS, grips_m, shares * (GRAVITY - second[-2:, ..., 0])).times(
            demands.weight_kg[frames]
        )
        total += linkage.loads(
            HANDS, linkage.joints_m[HANDS], self._other_forces_n(linkage, frames, linkage.own_loads())
        )
        found = {
            "moment_nm": np.linalg.norm(total.moment_nm[0], axis=-1),
            "compression_n": compression_n(on_the_disc(total, linkage.disc_axes), self._settings),
            "ground_force_n": -total.force_n[WHOLE, :, 1],
        }
        return self._scored(found, frames, np.float32)

    def _scored(self, found: dict[str, Floats], frames: slice, dtype: DTypeLike) -> dict[str, Floats]:
        return {
            name: np.where(self._demands.scored[frames], each, np.nan).astype(dtype) for name, each in found.items()
        }

    def _posed(self, frames: slice) -> Linkage:
        motion = self._motion
        posed = forward_kinematics(motion.rotvecs[frames], self._body.joints_m, motion.joints_m[frames, J.PELVIS])
        return Linkage(self._segments, *(np.ascontiguousarray(each.swapaxes(0, 1), np.float32) for each in posed))

    def _grips(self, linkage: Linkage, frames: slice) -> tuple[Floats, Floats]:
        """Return the (2, frames, 3) points at which each hand's share of a load acts, and the (2, frames, 1) shares."""
        hands = self._demands.hands
        left, shift_m = hands.left_share[frames, None], np.insert(hands.load_shift_m[:, frames], 1, 0, axis=0).T
        return linkage.joints_m[HANDS] + shift_m, np.array([left, 1 - left])

    def _accelerations(self, frames: slice) -> Floats:
        """Return (18, frames, 3, 4) those of the centre and the axes of each segment, and then of each hand."""
        time_s, bones = self._motion.time_s, self._segments.bones.tolist()
        first, last = frames.start, min(frames.stop, len(time_s)) - 1
        wide = slice(*np.searchsorted(time_s, (time_s[first] - _MARGIN_S, time_s[last] + _MARGIN_S)).tolist())
        linkage = self._posed(wide)
        points_m = np.concatenate([linkage.centres_m, linkage.joints_m[HANDS]])
        tracks = np.concatenate([points_m[..., None], linkage.turned[bones + HANDS]], -1).transpose(0, 3, 2, 1)
        second = accelerations_of(np.array(time_s[wide]), np.ascontiguousarray(tracks), bones.index(J.SPINE3))
        return second.transpose(0, 3, 2, 1)[:, first - wide.start : last + 1 - wide.start]

    def _overridden(self, linkage: Linkage, frames: slice) -> Linkage:
        """Tip the trunk about the hips to the angles that the assessor gives. The arms keep their directions."""
        if not self._demands.trunk_changes_deg:
            return linkage
        turned, joints_m = linkage.turned.copy(), linkage.joints_m.copy()
        ahead, hips_m = facing(*joints_m[HIPS]), joints_m[HIPS].mean(0)
        axes = {
            "trunk_flexion_deg": np.cross(UP, ahead),
            "trunk_side_bend_deg": -ahead,
        }
        changes = self._demands.trunk_changes_deg
        rotation = to_rotmats(
            np.sum([axes[name] * np.radians(each[frames, None]) for name, each in changes.items()], 0)
        )
        moved_m = hips_m + np.einsum("fij,sfj->sfi", rotation, joints_m[_TRUNK + SHOULDERS] - hips_m)
        joints_m[_ARM_JOINTS] += moved_m[-2:] - joints_m[SHOULDERS]
        joints_m[_TRUNK], turned[_TRUNK] = moved_m[:-2], rotation @ turned[_TRUNK]
        return Linkage(linkage.segments, turned, joints_m)

    def _other_forces_n(self, linkage: Linkage, frames: slice, own: Loads) -> Floats:
        """Hands that lean take a share of the upper body's weight, which grows as the trunk tips."""
        hands, along = self._demands.hands, linkage.disc_axes[1]
        tipped = np.hypot(along[:, 0], along[:, 2]) * self._settings.leaning_percent / 100
        leaning_n = hands.leaning[:, frames, None] * tipped[:, None] * -own.force_n[0] * self._demands.mass_kg
        return np.asarray(hands.forces_n(frames, facing(*linkage.joints_m[HIPS])) + leaning_n, np.float32)

    def _strength_uses(
        self, linkage: Linkage, frames: slice, own: Loads, on_hands: Loads, hands_n: Floats
    ) -> tuple[Floats, Floats]:
        """Women and men take the worker's posture with their own weight and size, and the same hand forces."""
        strengths, uses = Strengths(linkage, self._angles, frames, self._settings), []
        for sex, (_word, mass_kg, stature_m) in PEOPLE.items():
            bare = own.times(mass_kg * stature_m / self._body.stature_m)
            cases = (bare + on_hands, hands_n), (bare, 0 * hands_n)
            uses.append(
                [strengths.use(linkage.standing(each, linkage.footing(each)), held_n, sex) for each, held_n in cases]
            )
        loaded, bare_uses = np.swapaxes(uses, 0, 1)
        return loaded, bare_uses
