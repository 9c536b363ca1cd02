"""A detection: what the joint network makes of one view of one frame."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.faults import USUAL_STATURE_M
from ...core.jit import lean_kernel
from ...core.joints import Joint
from ...core.postures import POSTURES
from ..keypoints import MIRRORED_KEYPOINTS, MIRRORED_PARTS, PART_COUNT
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from .view import SIZE, VIEW, View


@dataclass(frozen=True)
class DetectionParameters:
    least_log_odds: float = -3.0
    """Below this presence there is no person, and the view is not worth another run. Chosen."""
    least_seen_m2: float = 0.04
    """A person shows more than this area. Chosen."""
    nearest_m: float = 0.6
    """Nearer than this, a person cannot be told from a hand over the lens. Chosen."""
    confident_log_odds: float = 3.0
    """A detection is confident only above this presence. Chosen."""
    confident_error: float = 0.085
    """A detection is confident only if head and shoulders err by less than this, in half widths. Chosen."""
    reuse_change_m: float = 0.06
    """When a detection is reused for the next frame, a reading has changed if it differs by this. Chosen."""
    reuse_changed_share: float = 0.08
    """A detection is not reused if more than this share of any part's readings have changed. Chosen."""
    reuse_flicker_share: float = 0.3
    """``reuse_changed_share`` grows by the share that flickers all over the body, up to this. Chosen."""
    reuse_spare_readings: int = 2
    """This many further readings of a part may change, which matters for small parts. Chosen."""
    activity_change_m: float = 0.04
    """For ``activity``, a reading has changed if it differs by this. Chosen."""
    activity_deviations: float = 3
    """For ``activity``, it must also differ by this many deviations of the noise. Chosen."""
    activity_prior_readings: int = 6
    """Each part gets this many unchanged readings, so that a part that hardly shows is not active. Chosen."""
    mask_log_odds: int = -1
    """The mask has the pixels above these log odds of being on the person. Chosen."""
    mask_front_m: float = 0.3
    """The mask has no reading more than this in front of the nearest keypoint. Chosen."""
    mask_behind_m: float = 0.2
    """The mask has no reading more than this behind the farthest keypoint. Chosen."""
    mask_lowest_m: float = 0.02
    """The mask has no reading lower than this. Chosen."""


DETECTION = DetectionParameters()
MASK_SIZE = SIZE // 2
_HEAD_AND_SHOULDERS = np.array([Joint.NECK, Joint.HEAD, Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER])


@dataclass(frozen=True, eq=False)
class Detection:
    """The network's answers for one view. Positions are in the camera frame."""

    view: View
    keypoints_m: Floats
    """(26, 3)."""
    error_m: Floats
    """(26,) how far the network expects each keypoint to be from the truth."""
    presence: float
    """Log odds that a person is there."""
    probabilities: Floats
    """(7,) of each of ``POSTURES``."""
    stature_m: float
    log_bmi: float
    """The logarithm of the body mass index."""
    male_probability: float
    """That the build is a man's."""
    mask_log_odds: Floats
    """(48, 48) that each cell of the view is on the person."""
    pixels: Ints
    """(n,) flat indices of the readings on the person, one for each such cell."""
    depths_m: Floats
    """(n,) of those readings."""
    parts: Floats
    """(n, PART_COUNT) the probability that each of those readings is on each part."""
    moved_share: float
    """The share of those readings that are foreground."""
    noise: float
    """Of the frame, in 1 / metres."""
    facing_log_odds: float
    """That left and right, and so front and back, are this way round and not the other."""
    load_log_odds: Floats
    """(48, 48) that each cell is on something in the person's hands."""
    cell_pixels: Ints
    """(48, 48) the flat index of each cell's reading; -1 where none is near the person."""
    blur_m: float = 0.0
    """The width of edges at the person's distance, if the depth is smoothed."""
    reused: bool = False
    """Whether the network ran on the frame before, and not on this one."""

    @cached_property
    def centre_m(self) -> Floats:
        """(3,) the middle of the box about the keypoints, whose edges lie along the view's axes."""
        middle_m = [(min(along_m) + max(along_m)) / 2 for along_m in (self.view.axes @ self.keypoints_m.T).tolist()]
        return np.asarray(np.dot(middle_m, self.view.axes))

    @property
    def noise_m(self) -> float:
        """Of the depth, at the person's distance."""
        return self.noise * self.view.distance_m**2

    @property
    def cell_m2(self) -> float:
        """The area that each reading stands for."""
        return (2 * self.view.half_width_m / MASK_SIZE) ** 2

    @property
    def seen_m2(self) -> float:
        """The area of the person that the camera sees."""
        return len(self.pixels) * self.cell_m2

    @cached_property
    def typical_error_m(self) -> float:
        """The geometric mean of the expected errors."""
        return float(math.prod(self.error_m.tolist()) ** (1 / len(self.error_m)))

    @cached_property
    def upper_error_m(self) -> float:
        """The expected error of head and shoulders, which a bench does not hide."""
        return math.fsum(self.error_m[_HEAD_AND_SHOULDERS].tolist()) / len(_HEAD_AND_SHOULDERS)

    @property
    def view_stature_m(self) -> float:
        """The stature that the view was scaled to."""
        return USUAL_STATURE_M * self.view.half_width_m / VIEW.half_width_m

    @property
    def plausible(self) -> bool:
        """Whether this may be a person at all, so that a body is worth fitting."""
        return bool(
            self.centre_m[2] > DETECTION.nearest_m
            and self.presence > DETECTION.least_log_odds
            and self.seen_m2 > DETECTION.least_seen_m2
        )

    @property
    def confident(self) -> bool:
        """Whether the network is sure enough, of a person and of their pose, to judge the camera by."""
        most_error_m = DETECTION.confident_error * self.view.half_width_m
        return self.presence > DETECTION.confident_log_odds and self.upper_error_m < most_error_m

    def probability_of(self, *postures: str) -> float:
        """Return the probability that the posture is any of the named ``postures``."""
        return float(sum(self.probabilities[POSTURES.index(name)] for name in postures))

    def seated(self) -> "Detection":
        """Return this detection for someone on a seat, who therefore does not stand, bend or squat."""
        probabilities = np.where(np.isin(POSTURES, ("stand", "bend", "squat")), 0, self.probabilities)
        probabilities[POSTURES.index("sit")] += 1 - probabilities.sum()
        return replace(self, probabilities=probabilities)

    def swapped(self) -> "Detection":
        """Return this detection with left and right exchanged."""
        keypoints_m, error_m = self.keypoints_m[MIRRORED_KEYPOINTS], self.error_m[MIRRORED_KEYPOINTS]
        return replace(self, keypoints_m=keypoints_m, error_m=error_m, parts=self.parts.take(MIRRORED_PARTS, 1))

    def reused_for(self, segmented: SegmentedFrame) -> "Detection | None":
        """Return this detection with the readings of the next frame, ``segmented``; None if a part has moved much."""
        same, (changed, counts) = self._changes(segmented, DETECTION.reuse_change_m)
        flicker = 1 - np.count_nonzero(same) / max(len(same), 1)
        share = DETECTION.reuse_changed_share + min(flicker, DETECTION.reuse_flicker_share)
        if (changed - share * counts).max() > DETECTION.reuse_spare_readings:
            return None
        pixels, parts = self.pixels[same], self.parts.compress(same, 0)
        return replace(self, pixels=pixels, depths_m=segmented.depth_m.take(pixels), parts=parts, reused=True)

    def activity(self, earlier: SegmentedFrame) -> float:
        """Return the share of readings that differ from an ``earlier`` frame's, on the part where most do."""
        within_m = max(DETECTION.activity_change_m, DETECTION.activity_deviations * self.noise_m)
        changed, counts = self._changes(earlier, within_m)[1]
        return float((changed / (counts + DETECTION.activity_prior_readings)).max())

    def _changes(self, other: SegmentedFrame, within_m: float) -> tuple[Bools, Floats]:
        """Return whether another frame has each of the (n,) readings at its pixel, and (2, PART_COUNT) two counts.

        They are each part's readings that are neither there nor at one of the four pixels beside it, and all of them.
        """
        same, counts = np.empty(len(self.pixels), np.bool_), np.zeros((2, PART_COUNT), np.float32)
        _count_changes(other.depth_m, self.pixels, self.depths_m, self.parts, np.float32(within_m), same, counts)
        return same, counts

    def mask(self, segmented: SegmentedFrame, floor: Floor) -> Bools:
        """Return the person's (rows, columns) pixels in the frame ``segmented``, without any of the ``floor``."""
        lens, view = segmented.intrinsics, self.view
        ray_from_pixel = np.linalg.inv(np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]]))
        focal, middle = MASK_SIZE / 2 * view.distance_m / view.half_width_m, MASK_SIZE / 2 - 0.25
        cell_from_pixel = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]]) @ view.axes @ ray_from_pixel
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        margins = self.mask_log_odds - DETECTION.mask_log_odds
        odds = cv2.warpPerspective(margins, cell_from_pixel, (lens.columns, lens.rows), flags=flags)
        pixels = np.flatnonzero(odds > 0)
        points_m, depths_m = segmented.points_m(pixels), self.keypoints_m[:, 2]
        kept = points_m[:, 2] > depths_m.min() - DETECTION.mask_front_m
        kept &= points_m[:, 2] < depths_m.max() + DETECTION.mask_behind_m
        if floor.seen:
            kept &= floor.height_m(points_m) > DETECTION.mask_lowest_m
        mask = np.zeros(segmented.depth_m.shape, np.bool_)
        mask.ravel()[pixels[kept]] = True
        return mask


@lean_kernel
def _count_changes(
    other_m: Floats, pixels: Ints, depths_m: Floats, parts: Floats, within_m: np.float32, same: Bools, counts: Floats
) -> None:
    columns, last, flat_m = other_m.shape[1], other_m.size - 1, other_m.flat
    for at in range(len(pixels)):
        found = same[at] = abs(flat_m[min(pixels[at], last)] - depths_m[at]) < within_m
        for step in (-1, 1, -columns, columns):
            found = found or abs(flat_m[min(max(pixels[at] + step, 0), last)] - depths_m[at]) < within_m
        for part in range(PART_COUNT):
            counts[0, part] += np.float32(not found) * parts[at, part]
            counts[1, part] += parts[at, part]
