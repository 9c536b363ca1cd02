"""Running the joint network on one view of a frame."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...body.aiming import unit
from ...core import lanes
from ...core.arrays import Floats, Ints
from ...core.faults import USUAL_STATURE_M
from ...core.jit import kernel
from ...core.joints import Joint
from ...core.lanes import LANES
from ..keypoints import PART_COUNT
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame
from ..scene.noise import waviness
from .detection import DETECTION, MASK_SIZE, Detection
from .inference import HARD_WEIGHTS, WEIGHTS, build_of, joint_layers
from .layers import MOST_LOGIT, probabilities_of
from .view import VIEW, View


@dataclass(frozen=True)
class NetworkParameters:
    off_centre: float = 0.16
    """A person farther than this from the middle of the view, in half widths, gets another run. Chosen."""
    least_log_error: float = -4.3
    """The logarithm of the smallest error that is believed, in half widths. Chosen: it is about 14 mm."""
    short_m: float = 1.58
    """The view shrinks for someone shorter than this. Chosen."""
    tall_m: float = 1.84
    """The view grows for someone taller than this. Chosen."""
    stature_gain: float = 0.8
    """The view follows this share of the stature beyond those limits. Chosen."""
    most_shrink_m: float = 0.15
    """The view's stature is at most this much under the usual one. Chosen."""
    most_growth_m: float = 0.2
    """The view's stature is at most this much over the usual one. Chosen."""
    facing_camera_log_odds: float = 2.0
    """In wavy depth, the prior that a worker faces the camera. Chosen."""
    steep_deg: float = 45.0
    """A view from further above goes to the network for hard views. Chosen: the usual one saw few such views."""
    overhead_deg: float = 80.0
    """From further above still, that network misses people, and the usual one at least notices them. Chosen."""
    ankle_spread_m: float = 0.12
    """A standing person's ankle is usually this far ahead of the hip, or behind it. Chosen."""
    knee_spread_m: float = 0.05
    """Their knee is usually this far from the line between the two. Chosen: it is a bend of 14 degrees."""


NETWORK = NetworkParameters()
_STEEP_SINES = [math.sin(math.radians(deg)) for deg in (NETWORK.steep_deg, NETWORK.overhead_deg)]


def view_stature_m(stature_m: float, noise: float) -> float:
    """Return the stature to scale a person's view to: the usual one, unless they are very short or tall.

    The network's answer leans towards the stature that the view is scaled to. A view that followed the answer would
    feed its error back. Blur makes everyone look larger, so in wavy depth the view never grows.

    Args:
        stature_m: The person's, as estimated so far.
        noise: Of the depth, in 1 / metres.
    """
    beyond_m = stature_m - min(max(stature_m, NETWORK.short_m), NETWORK.tall_m)
    most_growth_m = NETWORK.most_growth_m * max(1 - waviness(noise), 0)
    return USUAL_STATURE_M + min(max(NETWORK.stature_gain * beyond_m, -NETWORK.most_shrink_m), most_growth_m)


class JointNetwork:
    """The detector. It holds no state: a detection depends on the arguments alone."""

    def __init__(self) -> None:
        cv2.setNumThreads(1)  # Our pictures are small, and OpenCV's threads spin while they wait.

    def detect(
        self,
        segmented: SegmentedFrame,
        floor: Floor,
        centre_m: Floats,
        *,
        stature_m: float = USUAL_STATURE_M,
        mirrored: bool = False,
    ) -> Detection:
        """Run the network once.

        The network errs differently on a mirror image. So everyone is shown to it as if they were on the right of the
        picture, and a mirrored recording gets the same errors.

        Args:
            segmented: The frame.
            floor: Makes the view upright, and gives heights if its ``plane`` is known.
            centre_m: (3,) camera-frame point to look at.
            stature_m: The view is scaled to fit someone this tall.
            mirrored: Show the person as if on the left of the picture instead.
        """
        scale, flipped = stature_m / USUAL_STATURE_M, mirrored != bool(centre_m[0] < 0)
        view = View.at(centre_m, floor.up, mirrored=flipped, half_width_m=VIEW.half_width_m * scale)
        channels, pixels = view.picture(segmented.depth_m, segmented.moved, segmented.intrinsics, floor.plane)
        steep = _STEEP_SINES[0] < -float(view.axes[2] @ floor.up) < _STEEP_SINES[1]
        # In smoothed depth the usual network does better on a real camera, and the other on simulated ones. So they
        # take turns, as the mirror images do, and the smoother averages them.
        hard = steep or segmented.step_per_m or (segmented.smoothing and mirrored)
        layers = joint_layers(HARD_WEIGHTS if hard else WEIGHTS)
        outputs, cell_pixels = layers.run(channels), pixels[::2, ::2]
        log_odds, on_person, parts = _read_cells(outputs.mask, outputs.parts, pixels)
        backwards = _backwards_log_odds(outputs.keypoints, float(outputs.backwards[0]), segmented.noise)
        detection = Detection(
            view,
            view.to_camera(outputs.keypoints),
            np.exp(outputs.log_error.clip(NETWORK.least_log_error, 0), dtype=np.float64) * view.half_width_m,
            float(outputs.presence[0]),
            probabilities_of(outputs.postures),
            *build_of(outputs.traits, scale),
            mask_log_odds=log_odds[0],
            pixels=on_person,
            depths_m=segmented.depth_m.take(on_person),
            parts=parts,
            moved_share=np.count_nonzero(segmented.moved.take(on_person)) / max(len(on_person), 1),
            noise=segmented.noise,
            facing_log_odds=abs(backwards),
            load_log_odds=log_odds[1],
            cell_pixels=cell_pixels,
            blur_m=segmented.smoothing * view.distance_m,
        )
        if segmented.step_per_m:
            detection = _with_likely_legs(detection, floor.up, segmented.error_m(view.distance_m))
        return detection.swapped() if flipped != (backwards > 0) else detection

    def detect_mirrored(self, segmented: SegmentedFrame, floor: Floor, detection: Detection) -> Detection:
        """Run the network on the mirror image of a ``detection``'s view, with the same ``segmented`` and ``floor``."""
        centre_m = detection.centre_m
        mirrored = detection.view.mirrored == bool(centre_m[0] < 0)
        return self.detect(segmented, floor, centre_m, stature_m=detection.view_stature_m, mirrored=mirrored)

    def detect_centred(
        self,
        segmented: SegmentedFrame,
        floor: Floor,
        centre_m: Floats,
        most_runs: int,
        *,
        stature_m: float = USUAL_STATURE_M,
        mirrored: bool = False,
    ) -> Detection:
        """Run the network until the person is in the middle of the view. Each run looks where the last found them.

        Args:
            segmented: The frame.
            floor: As for ``detect``.
            centre_m: (3,) camera-frame point to look at first.
            most_runs: Run the network at most this many times.
            stature_m: As for ``detect``.
            mirrored: As for ``detect``.
        """
        for _ in range(most_runs):
            detection = self.detect(segmented, floor, centre_m, stature_m=stature_m, mirrored=mirrored)
            off_m = math.dist(detection.centre_m.tolist(), centre_m.tolist())
            off_centre = off_m > NETWORK.off_centre * detection.view.half_width_m
            if detection.presence < DETECTION.least_log_odds or not off_centre:
                break
            centre_m = detection.centre_m
        return detection


@kernel
def _read_cells(masks: Floats, parts: Floats, pixels: Ints) -> tuple[Floats, Ints, Floats]:
    """Lay out the network's ``masks`` and ``parts``, given the ``pixels`` of its view.

    Return the (2, 48, 48) log odds of the person and of a load, the (n,) pixels of the cells that are on the person,
    and the (n, PART_COUNT) probabilities of their parts.
    """
    f32, log_odds, count = np.float32, np.empty((2, MASK_SIZE, MASK_SIZE), np.float32), 0
    on_person, odds = np.empty(MASK_SIZE**2, np.int32), np.empty((MASK_SIZE**2, PART_COUNT), f32)
    for row in range(MASK_SIZE):
        for column in range(MASK_SIZE):
            down, across, at = row // 4, column // 4, row % 4 * 4 + column % 4
            person, load, pixel = masks[down, across, at], masks[down, across, 16 + at], pixels[2 * row, 2 * column]
            log_odds[0, row, column], log_odds[1, row, column] = person, load
            if person > max(load, 0) and pixel >= 0:
                for part in range(PART_COUNT):
                    logit = min(max(parts[down, across, at * PART_COUNT + part], f32(-MOST_LOGIT)), f32(MOST_LOGIT))
                    odds[count, part] = logit * f32(1 / np.log(2))
                on_person[count], count = pixel, count + 1
    for at in range(0, count * PART_COUNT, LANES):  # The whole of ``odds`` fills its last lanes.
        lanes.store(odds, at, lanes.exp2(lanes.load(odds, at)))
    for cell in range(count):
        total = f32(0)
        for part in range(PART_COUNT):
            total += odds[cell, part]
        for part in range(PART_COUNT):
            odds[cell, part] /= total
    return log_odds, on_person[:count].copy(), odds[:count].copy()


def _with_likely_legs(detection: Detection, up: Floats, doubt_m: float) -> Detection:
    """Weigh the distances of a standing person's knees and feet against where they usually are.

    In coarse depth, the whole shank can fall one step behind the thigh, in every frame alike.
    """
    keypoints_m, standing = detection.keypoints_m.copy(), detection.probability_of("stand")
    away = unit(detection.view.axes[2] - up * (detection.view.axes[2] @ up))
    hips_m = keypoints_m[[Joint.LEFT_HIP, Joint.RIGHT_HIP]]
    knees, ankles, feet = ([joint, joint + 1] for joint in (Joint.LEFT_KNEE, Joint.LEFT_ANKLE, Joint.LEFT_FOOT))

    def back_m(off_m: Floats, usual_m: float) -> Floats:
        return np.outer(off_m @ away, away) * standing * doubt_m**2 / (doubt_m**2 + usual_m**2)

    keypoints_m[[ankles, feet], :] -= back_m(keypoints_m[ankles] - hips_m, NETWORK.ankle_spread_m)
    keypoints_m[knees] -= back_m(keypoints_m[knees] - (hips_m + keypoints_m[ankles]) / 2, NETWORK.knee_spread_m)
    return replace(detection, keypoints_m=keypoints_m)


def _backwards_log_odds(keypoints: Floats, network_log_odds: float, noise: float) -> float:
    """Return the log odds that the network has front and back the wrong way round.

    Blurred depth barely tells front from back, and real blur fools the network more than simulated blur does. So in
    wavy depth its answer gives way to a prior that the worker faces the camera, as the manual advises.
    """
    left = (keypoints[Joint.LEFT_SHOULDER] - keypoints[Joint.RIGHT_SHOULDER]).tolist()
    up = (keypoints[Joint.NECK] - keypoints[Joint.PELVIS]).tolist()
    facing: float = (left[1] * up[0] - left[0] * up[1]) / math.sqrt((math.hypot(*left) * math.hypot(*up)) ** 2 + 1e-9)
    waves = waviness(noise)
    return (network_log_odds - NETWORK.facing_camera_log_odds * facing * waves) / (1 + waves)
