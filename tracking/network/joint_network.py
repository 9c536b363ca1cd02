"""Running the joint network on one view of a frame."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.faults import USUAL_STATURE_M
from ...core.joints import Joint
from ...core.postures import POSTURES
from ..keypoints import MIRRORED_KEYPOINTS, MIRRORED_PARTS, PART_COUNT
from ..scene.background import SegmentedFrame
from ..scene.floor import Floor
from .inference import CELLS, WEIGHTS, joint_layers
from .layers import probabilities_of
from .view import HALF_WIDTH_M, SIZE, View

_MASK_SIZE = SIZE // 2
HOPELESS_ODDS = -3.0
"""At these log odds of a person, a view is not worth another look."""
_CONFIDENT_ODDS, _CONFIDENT_M = 3.0, 0.085
_ORDINARY_M = (1.58, 1.84)
_OFF_CENTRE_M = 0.16
_UPPER = [Joint.NECK, Joint.HEAD, Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]
NOISY = 0.004
"""In 1 / metres: from about here, a sensor's waves take the shapes of people."""
_FACING_ODDS = 2.0
_STIRRED_M = 0.04
_CHANGED_M, _CHANGED_SHARE = 0.06, 0.08
"""A part has moved if this share of its readings differ by more than the first."""


@dataclass(frozen=True, eq=False)
class Detection:
    """What the network makes of one view. Positions are in the camera frame."""

    view: View
    keypoints_m: Floats
    """(26, 3)."""
    error_m: Floats
    """(26,) how far the network expects each to be from the truth."""
    presence: float
    """Log odds that a person is there."""
    probabilities: Floats
    """(7,) of each of ``POSTURES``."""
    traits: Floats
    """(3,) stature in metres, body mass index, and the probability of a man's build."""
    mask_odds: Floats
    """(48, 48) log odds of the person over the view."""
    pixels: Ints
    """Flat indices of readings on the person, one for each cell of the mask."""
    depths_m: Floats
    """(pixels,)."""
    parts: Floats
    """(pixels, PART_COUNT) the probability that each is of each part."""
    moved_share: float
    noise: float
    """Of the frame, in 1 / metres."""
    facing_odds: float
    """Log odds that left and right, and so front and back, are this way round and not the other."""
    load_odds: Floats
    """(48, 48) log odds of something in the person's hands."""
    cell_pixels: Ints
    """(48, 48) the flat index of each cell's reading; -1 where none is near the person."""
    carried: bool = False
    """Whether the network saw only the frame before."""

    def swapped(self) -> "Detection":
        """Return the same with left and right exchanged."""
        keypoints_m, error_m = self.keypoints_m[MIRRORED_KEYPOINTS], self.error_m[MIRRORED_KEYPOINTS]
        return replace(self, keypoints_m=keypoints_m, error_m=error_m, parts=self.parts[:, MIRRORED_PARTS])

    def carried_to(self, segmented: SegmentedFrame) -> "Detection | None":
        """Return the same for the next frame, if no part has moved so far that the depth alone could not follow."""
        alike = self._alike(segmented, _CHANGED_M)
        same = alike[0]
        # Edges flicker by a pixel, and a noisy sensor changes readings all over the body.
        allowed = _CHANGED_SHARE + min(1 - same.mean(), 0.3)
        if (~alike.any(0) @ self.parts > allowed * self.parts.sum(0) + 2).any():
            return None
        depths_m = segmented.depth_m.ravel()[self.pixels[same]]
        return replace(self, pixels=self.pixels[same], depths_m=depths_m, parts=self.parts[same], carried=True)

    def stir(self, other: SegmentedFrame) -> float:
        """Return the share of its readings that were elsewhere in another frame, of the part that differs most."""
        within_m = max(_STIRRED_M, 3 * self.noise_m)
        return float((~self._alike(other, within_m).any(0) @ self.parts / (self.parts.sum(0) + 6)).max())

    def _alike(self, other: SegmentedFrame, within_m: float) -> Bools:
        """(5, pixels) whether another frame has each reading at its pixel, and at the four beside it."""
        columns = other.intrinsics.columns
        around_m = other.depth_m.ravel().take(
            self.pixels + np.array([[0], [-1], [1], [-columns], [columns]]), mode="clip"
        )
        return np.asarray(np.abs(around_m - self.depths_m) < within_m)

    @cached_property
    def centre_m(self) -> Floats:
        local_m = self.keypoints_m @ self.view.axes.T
        return np.asarray((local_m.min(0) + local_m.max(0)) / 2 @ self.view.axes)

    @property
    def noise_m(self) -> float:
        """At the person's distance."""
        return self.noise * self.view.distance_m**2

    @property
    def cell_m2(self) -> float:
        """The area that each reading stands for."""
        return (2 * self.view.half_width_m / _MASK_SIZE) ** 2

    @property
    def seen_m2(self) -> float:
        return len(self.pixels) * self.cell_m2

    @cached_property
    def typical_error_m(self) -> float:
        """The typical expected error."""
        return float(np.exp(np.log(self.error_m).mean()))

    @cached_property
    def upper_error_m(self) -> float:
        """The expected error of head and shoulders, which a bench does not hide."""
        return float(self.error_m[_UPPER].mean())

    @property
    def scaled_to_m(self) -> float:
        """The stature that the view was scaled to."""
        return USUAL_STATURE_M * self.view.half_width_m / HALF_WIDTH_M

    @property
    def confident(self) -> bool:
        """Whether the network is sure enough, of a person and of their pose, to judge the camera by."""
        return self.presence > _CONFIDENT_ODDS and self.upper_error_m < _CONFIDENT_M * self.view.half_width_m

    def probability_of(self, *postures: str) -> float:
        return float(sum(self.probabilities[POSTURES.index(name)] for name in postures))

    def mask(self, segmented: SegmentedFrame, floor: Floor) -> Bools:
        """Return the person's (rows, columns) pixels."""
        lens, view = segmented.intrinsics, self.view
        ray_from_pixel = np.linalg.inv(np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]]))
        focal, middle = _MASK_SIZE / 2 * view.distance_m / view.half_width_m, _MASK_SIZE / 2 - 0.25
        cell_from_pixel = np.array([[focal, 0, middle], [0, focal, middle], [0, 0, 1]]) @ view.axes @ ray_from_pixel
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        odds = cv2.warpPerspective(self.mask_odds + 1, cell_from_pixel, (lens.columns, lens.rows), flags=flags)
        pixels = np.flatnonzero(odds > 0)
        points_m, depths_m = segmented.points_m(pixels), self.keypoints_m[:, 2]
        kept = (points_m[:, 2] > depths_m.min() - 0.3) & (points_m[:, 2] < depths_m.max() + 0.2)
        if floor.seen:
            kept &= floor.height_m(points_m) > 0.02
        mask = np.zeros(segmented.depth_m.shape, np.bool_)
        mask.ravel()[pixels[kept]] = True
        return mask


def view_stature_m(stature_m: float, noise: float) -> float:
    """Return the stature to scale a person's view to: the usual one, unless they are very short or tall.

    The network leans to the stature that its view is scaled to, so a view that followed its answer would feed an error.
    Blur makes everyone look larger, so in blurred depth nobody counts as tall.
    """
    beyond_m = stature_m - min(max(stature_m, _ORDINARY_M[0]), _ORDINARY_M[1])
    return USUAL_STATURE_M + min(max(0.8 * beyond_m, -0.15), 0.2 * max(1 - waviness(noise), 0))


class JointNetwork:
    """It holds no state: a look depends on its arguments alone."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        cv2.setNumThreads(1)  # Our pictures are small, and its threads spin while they wait.
        self._layers = joint_layers(weights)

    def look(
        self,
        segmented: SegmentedFrame,
        floor: Floor,
        centre_m: Floats,
        *,
        stature_m: float = USUAL_STATURE_M,
        mirrored: bool = False,
    ) -> Detection:
        """Look once at a (3,) camera-frame point, through a view that is scaled to a stature.

        The network errs differently in a mirror. Everyone is shown to it as if on the picture's right, or with
        ``mirrored`` on its left, so that a mirrored recording gets the same errors and not others.
        """
        scale, mirrored = stature_m / USUAL_STATURE_M, mirrored != bool(centre_m[0] < 0)
        view = View.at(centre_m, floor.up, mirrored=mirrored, half_width_m=HALF_WIDTH_M * scale)
        channels, pixels = view.picture(segmented.depth_m, segmented.moved, segmented.intrinsics, floor.plane)
        keypoints, log_error, presence, postures, traits, mask, parts, backwards = self._layers.run(channels)
        odds, load_odds, _ = mask.reshape(CELLS, CELLS, 3, 4, 4).transpose(2, 0, 3, 1, 4).reshape(3, _MASK_SIZE, -1)
        rows, columns = np.nonzero((odds > np.maximum(load_odds, 0)) & (pixels[::2, ::2] >= 0))
        on_person = pixels[2 * rows, 2 * columns]
        parts = parts.reshape(CELLS, CELLS, 4, 4, PART_COUNT)[rows // 4, columns // 4, rows % 4, columns % 4]
        backwards_odds = _backwards_odds(keypoints, float(backwards[0]), segmented.noise)
        detection = Detection(
            view,
            view.to_camera(keypoints),
            np.exp(log_error.clip(-4.3, 0), dtype=np.float64) * view.half_width_m,
            float(presence[0]),
            probabilities_of(postures),
            np.array([(1.7 + 0.1 * traits[0]) * scale, 24 * np.exp(0.15 * traits[1]), traits[2]]),
            odds,
            on_person,
            segmented.depth_m.ravel()[on_person],
            probabilities_of(parts),
            float(segmented.moved.ravel()[on_person].sum()) / max(len(on_person), 1),
            segmented.noise,
            abs(backwards_odds),
            load_odds,
            pixels[::2, ::2],
        )
        return detection.swapped() if mirrored != (backwards_odds > 0) else detection

    def in_mirror(self, segmented: SegmentedFrame, floor: Floor, detection: Detection) -> Detection:
        """Look at the same figure again, the other way round."""
        centre_m, view = detection.centre_m, detection.view
        mirrored = view.mirrored == bool(centre_m[0] < 0)
        return self.look(segmented, floor, centre_m, stature_m=detection.scaled_to_m, mirrored=mirrored)

    def centred(
        self,
        segmented: SegmentedFrame,
        floor: Floor,
        centre_m: Floats,
        looks: int,
        *,
        stature_m: float = USUAL_STATURE_M,
        mirrored: bool = False,
    ) -> Detection:
        """Look up to so many times, each time at where the last look put the person."""
        for _ in range(looks):
            detection = self.look(segmented, floor, centre_m, stature_m=stature_m, mirrored=mirrored)
            off_centre = np.linalg.norm(detection.centre_m - centre_m) > _OFF_CENTRE_M * detection.view.half_width_m
            if detection.presence < HOPELESS_ODDS or not off_centre:
                break
            centre_m = detection.centre_m
        return detection


def _backwards_odds(keypoints: Floats, odds: float, noise: float) -> float:
    """Blurred depth barely tells front from back, and real blur fools the network more than simulated blur does.

    There its odds give way to those of a worker who faces the camera, which is where the manual says to put it.
    """
    left = keypoints[Joint.LEFT_SHOULDER] - keypoints[Joint.RIGHT_SHOULDER]
    up = keypoints[Joint.NECK] - keypoints[Joint.PELVIS]
    facing = float((left[1] * up[0] - left[0] * up[1]) / np.sqrt((left @ left) * (up @ up) + 1e-9))
    waves = waviness(noise)
    return (odds - _FACING_ODDS * facing * waves) / (1 + waves)


def waviness(noise: float) -> float:
    """Return how much a noise in 1 / metres is like a smoothed RealSense's: near 0 for a Kinect, and at most 2."""
    return min((noise / NOISY) ** 2, 2.0)
