"""What carries the body: feet, knees, a seat or the floor.

It goes by geometry, so that a class which the user has taught changes nothing. Only a high stool needs more: someone
who perches on one is posed much as if standing, and it takes the seat in the depth to tell.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import binary_opening

from ..core.arrays import Bools, Floats
from .angles import Geometry
from .blocks import BLOCK_FRAMES, assembled, spans
from .timing import frames_in, smoothed

_LEVEL_DEG = 60.0
"""A trunk that leans further than this may be lying, or on all fours."""
_THIGH_DROP_M = 0.23
"""A thigh that falls by less is within about 35 degrees of level."""
_FEET_AHEAD_M, _FEET_AWAY_M = 0.14, 0.3
"""From the centre of mass. A squatter's is over the feet; with the feet further off, something else bears it."""
_UPRIGHT_DEG, _SEAT_M = 15.0, (0.2, 0.33)
"""Hips below the first height over the floor sit on it. Above the second, over the ankles, nobody squats upright."""
_KNEE_DOWN_M, _KNEE_OVER_ANKLE_M = 0.16, 0.12
"""The knee's centre is 6 cm up when kneeling, and over 20 cm in the deepest squat."""
_HAND_DOWN_M = 0.16
_STOOL_M, _STOOL_S = 0.62, 1.0
"""Hips on a stool are at least this high. Someone who sits down on a chair passes that height in less than this."""
_SETTLED_S, _STAYS_M = 0.5, 0.1
_M_PER_DEG = 0.008
_PLAIN_M = 1.0


@dataclass(frozen=True, eq=False)
class Support:
    """(frames,). A margin says by how many metres the joints would have to be off for it to be otherwise."""

    seated_margin_m: Floats
    """Positive where seated or lying."""
    kneeling_margin_m: Floats
    """Positive with a knee down. Being seated goes before it."""
    lying: Bools
    on_all_fours: Bools

    @property
    def seated(self) -> Bools:
        return self.seated_margin_m > 0

    @property
    def kneeling(self) -> Bools:
        return (self.kneeling_margin_m > 0) & ~self.seated

    @property
    def trunk_rests(self) -> Bools:
        """On the arms or the floor."""
        return self.lying | self.on_all_fours


def support_of(
    time_s: Floats, geometry: Geometry, hand_height_m: Floats, sits: Bools, stated: dict[str, Bools]
) -> Support:
    """The tracker finds that someone ``sits``. ``stated`` has the frames that the assessor gives to each posture."""
    hips_m = geometry.hips_height_m
    parts = ((frames, _by_geometry(geometry, hand_height_m, frames)) for frames in spans(len(time_s), BLOCK_FRAMES))
    seated_m, kneeling_m, lying, on_all_fours = assembled(len(time_s), parts).values()
    stays = _stays_seated(time_s, seated_m > 0, np.vstack([geometry.ground_m, hips_m]))
    stays |= binary_opening(sits & (hips_m > _STOOL_M), np.ones(frames_in(time_s, _STOOL_S), np.bool_))
    seated_m[stays] = np.maximum(seated_m[stays], _STAYS_M)
    for posture, frames in stated.items():
        seated_m[frames] = _PLAIN_M if posture in ("sit", "lie") else -_PLAIN_M
        kneeling_m[frames] = _PLAIN_M if posture in ("kneel", "crawl") else -_PLAIN_M
        lying[frames], on_all_fours[frames] = posture == "lie", posture == "crawl"
    return Support(seated_m, kneeling_m, lying, on_all_fours)


def _by_geometry(geometry: Geometry, hand_height_m: Floats, frames: slice) -> dict[str, Any]:
    """Return the fields of ``Support`` for some frames, each of which is judged alone."""
    hips_m, lean_deg = geometry.hips_height_m[frames], geometry.lean_deg[frames]
    knee_m, ankle_m = geometry.knee_height_m[:, frames].min(0), geometry.ankle_height_m[:, frames].min(0)
    thighs_level_m = _THIGH_DROP_M - (hips_m - knee_m)
    lying_m = np.minimum(_M_PER_DEG * (lean_deg - _LEVEL_DEG), geometry.feet_away_m[frames] - _FEET_AWAY_M)
    lying_m = np.minimum(lying_m, thighs_level_m)
    perched_m = np.minimum(_M_PER_DEG * (_UPRIGHT_DEG - lean_deg), hips_m - ankle_m - _SEAT_M[1])
    sitting_m = np.maximum(np.maximum(geometry.feet_ahead_m[frames] - _FEET_AHEAD_M, perched_m), _SEAT_M[0] - hips_m)
    seated_m = np.nan_to_num(np.maximum(np.minimum(sitting_m, thighs_level_m), lying_m), nan=-_PLAIN_M)
    kneeling_m = np.nan_to_num(np.maximum(_KNEE_DOWN_M - knee_m, _KNEE_OVER_ANKLE_M - knee_m + ankle_m), nan=-_PLAIN_M)
    lying, hand_down = lying_m > 0, hand_height_m[:, frames].min(0) < _HAND_DOWN_M
    on_all_fours = (kneeling_m > 0) & ~lying & (lean_deg > _LEVEL_DEG) & hand_down
    return vars(Support(seated_m, kneeling_m, lying, on_all_fours))


def _stays_seated(time_s: Floats, seated: Bools, hips_m: Floats) -> Bools:
    """Whoever has sat down is still seated while their hips stay put, though they lean over their feet."""
    frames = np.arange(len(seated))
    settled = seated & (smoothed(seated.astype(np.float32), frames_in(time_s, _SETTLED_S)) > 0.999)
    last = np.maximum.accumulate(np.where(settled, frames, -1))
    near = np.linalg.norm(hips_m - hips_m[:, last], axis=0) < _STAYS_M
    return np.asarray(last > np.maximum.accumulate(np.where(near, -1, frames)))
