"""Trying a floating limb where part of the person is left over.

The network now and then misses an arm that is in plain view. The fitted arm then lies where the camera sees nothing of
it, and the true arm's readings belong to no part of the body.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...body.model import ShapedBody
from ...core.arrays import Floats, Ints
from ...core.joints import JOINT_COUNT
from ...core.joints import Joint as J
from ..keypoints import PART_COUNT, PARTS
from ..network.detection import Detection
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from .capsules import gaps_m
from .comparison import Visibility
from .pose_fit import PoseFit, fit_pose


@dataclass(frozen=True)
class LimbSearchParameters:
    floating_share: float = 0.4
    """A limb floats if the camera sees nothing at more than this share of its skin. Chosen."""
    clear_m: float = 0.04
    """A reading is left over if it is farther than this from the body. Chosen."""
    least_m2: float = 0.011
    """It takes this area of such readings. Derived: it is half of a forearm and its hand."""
    most_m2: float = 0.18
    """A larger area is a thing or another person. Chosen."""
    most_points: int = 32
    """The readings are thinned to about this many. Chosen."""
    length_slack_m: float = 0.07
    """A bone between two readings may be this much longer or shorter than the body's. Chosen."""
    thickness_m: float = 0.07
    """A reading is on a bone if it is within this of it. Chosen."""
    skin_m: float = 0.03
    """A bone lies this far behind its readings. Chosen."""
    covered_share: float = 0.6
    """The limb must take up this share of the readings. Chosen."""
    error_m: float = 0.07
    """The error of a joint that was found in this way. Chosen."""
    kept_floating_share: float = 0.5
    """The new fit is kept if no more than this share of the floating skin still floats. Chosen."""


LIMB_SEARCH = LimbSearchParameters()
_LIMBS = np.array(
    [
        (J.LEFT_SHOULDER, J.LEFT_ELBOW, J.LEFT_WRIST, J.LEFT_HAND),
        (J.RIGHT_SHOULDER, J.RIGHT_ELBOW, J.RIGHT_WRIST, J.RIGHT_HAND),
        (J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE, J.LEFT_FOOT),
        (J.RIGHT_HIP, J.RIGHT_KNEE, J.RIGHT_ANKLE, J.RIGHT_FOOT),
    ]
)
"""The root, middle, end and tip of each."""
_OF_LIMB = np.eye(JOINT_COUNT)[:, _LIMBS[:, 1:]].sum(2)
"""(24, 4) which joints lie beyond each root."""


def with_limbs_found(
    body: ShapedBody, segmented: SegmentedFrame, floor: Floor, detection: Detection, fit: PoseFit
) -> tuple[Detection, PoseFit]:
    """Return a ``detection`` and its ``fit`` with floating limbs moved onto readings that were left over.

    ``body``, ``segmented`` and ``floor`` are as for ``fit_pose``.
    """
    p = LIMB_SEARCH
    for limb in _LIMBS[_floating_shares(fit) > p.floating_share]:
        pixels = _left_over(segmented, detection, fit.keypoints_m, limb)
        if not p.least_m2 < len(pixels) * detection.cell_m2 < p.most_m2:
            continue
        moved = _moved_onto(detection, segmented, pixels, fit.keypoints_m[limb], limb)
        if moved is None:
            continue
        tried = fit_pose(body, segmented, floor, moved)
        (old_m2, had_m2), (new_m2, has_m2) = (_floating_and_explained_m2(each, limb) for each in (fit, tried))
        if new_m2 < p.kept_floating_share * old_m2 and has_m2 > had_m2 + p.least_m2:
            detection, fit = moved, tried
    return detection, fit


def _floating_shares(fit: PoseFit) -> Floats:
    """With nothing behind the person, as outdoors, skin that floats has no reading at all."""
    areas_m2 = fit.comparison.about_joints_m2 @ _OF_LIMB
    return np.asarray((areas_m2[Visibility.FLOATING] + areas_m2[Visibility.BLANK]) / (areas_m2.sum(0) + 1e-3))


def _floating_and_explained_m2(fit: PoseFit, limb: Ints) -> tuple[float, float]:
    areas_m2 = fit.comparison.about_joints_m2[:, limb[1:]].sum(1)
    return areas_m2[Visibility.FLOATING] + areas_m2[Visibility.BLANK], areas_m2[Visibility.EXPLAINED]


def _left_over(segmented: SegmentedFrame, detection: Detection, keypoints_m: Floats, limb: Ints) -> Ints:
    """Return the foreground pixels within a limb's reach that are on no other part, and on no load."""
    pixels = detection.cell_pixels[(detection.cell_pixels >= 0) & (detection.load_log_odds < 0)]
    on_others = detection.pixels[~np.isin(detection.parts.argmax(1), PARTS[limb])]
    pixels = pixels[segmented.moved.ravel()[pixels] & ~np.isin(pixels, on_others)]
    points_m, reach_m = segmented.points_m(pixels), np.linalg.norm(np.diff(keypoints_m[limb], axis=0), axis=1).sum()
    near = np.linalg.norm(points_m - keypoints_m[limb[0]], axis=1) < reach_m + 2 * LIMB_SEARCH.length_slack_m
    others_m = keypoints_m.copy()
    others_m[limb] = keypoints_m[limb[0]]
    return np.asarray(pixels[near & (gaps_m(points_m, others_m) > LIMB_SEARCH.clear_m + detection.noise_m)])


def _moved_onto(
    detection: Detection, segmented: SegmentedFrame, pixels: Ints, limb_m: Floats, limb: Ints
) -> Detection | None:
    """Return the detection with a limb's two bones laid through most of the ``pixels``; None if they cannot be."""
    p, points_m = LIMB_SEARCH, segmented.points_m(pixels)
    points_m *= 1 + p.skin_m / np.linalg.norm(points_m, axis=1, keepdims=True)
    upper_m, lower_m, tip_m = np.linalg.norm(np.diff(limb_m, axis=0), axis=1)
    is_arm = limb[0] in (J.LEFT_SHOULDER, J.RIGHT_SHOULDER)
    whole_m, places_m = lower_m + tip_m * is_arm, points_m[:: len(points_m) // p.most_points + 1]
    middles_m = np.vstack([limb_m[1], places_m])
    middles_m = middles_m[np.abs(np.linalg.norm(middles_m - limb_m[0], axis=1) - upper_m) < p.length_slack_m]
    misfits_m = np.abs(np.linalg.norm(middles_m[:, None] - places_m, axis=2) - whole_m)
    middles, ends = np.nonzero(misfits_m < p.length_slack_m)
    if not len(middles):
        return None
    middles_m, ends_m = middles_m[middles], places_m[ends]
    apart_m = np.stack([_apart_m(points_m, limb_m[:1], middles_m), _apart_m(points_m, middles_m, ends_m)])
    best = np.minimum(apart_m.min(0), p.thickness_m).sum(1).argmin()
    on_limb = apart_m[:, best].min(0) < p.thickness_m
    if on_limb.mean() < p.covered_share:
        return None
    keypoints_m, error_m = detection.keypoints_m.copy(), detection.error_m.copy()
    along = (ends_m[best] - middles_m[best]) / np.linalg.norm(ends_m[best] - middles_m[best])
    end_m = middles_m[best] + lower_m * along
    keypoints_m[limb[1:]] = middles_m[best], end_m, end_m + (tip_m * along if is_arm else limb_m[3] - limb_m[2])
    error_m[limb[1:]] = p.error_m
    found, kept = pixels[on_limb], ~np.isin(detection.pixels, pixels[on_limb])
    parts = np.eye(PART_COUNT, dtype=detection.parts.dtype)[PARTS[limb[apart_m[:, best, on_limb].argmin(0)]]]
    return replace(
        detection,
        keypoints_m=keypoints_m,
        error_m=error_m,
        pixels=np.concatenate([detection.pixels[kept], found]),
        depths_m=np.concatenate([detection.depths_m[kept], segmented.depth_m.ravel()[found]]),
        parts=np.concatenate([detection.parts[kept], parts]),
    )


def _apart_m(points_m: Floats, starts_m: Floats, ends_m: Floats) -> Floats:
    """Return the (bones, n) distances of (n, 3) points from bones with (bones, 3) ends."""
    bones_m, offsets_m = (ends_m - starts_m)[:, None], points_m - starts_m[:, None]
    shares = (np.vecdot(offsets_m, bones_m) / np.vecdot(bones_m, bones_m)).clip(0, 1)
    return np.asarray(np.linalg.norm(offsets_m - shares[..., None] * bones_m, axis=2))
