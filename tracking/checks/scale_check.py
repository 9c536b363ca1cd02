"""Noticing a wrong depth unit or focal length. Either makes people come out at a size that no adult has.

The tracker looks for adults, and may not find a giant at all. So the largest patch of foreground is also probed: the
network is run on it as if it were a standing person of whatever size it has.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...core.arrays import Floats
from ...core.camera import DepthFrame, Intrinsics
from ...core.faults import USUAL_STATURE_M, CameraFault
from ..network.detection import Detection
from ..network.joint_network import JointNetwork
from ..scene.background import Background, EmptyRoom
from ..scene.floor import Floor
from ..scene.frame import SegmentedFrame, working_depth_m, working_step


@dataclass(frozen=True)
class ScaleParameters:
    shortest_adult_m: float = 1.3
    """A smaller stature is a vote for a fault. Chosen."""
    tallest_adult_m: float = 2.15
    """A larger stature is a vote for a fault. Chosen."""
    shortest_ordinary_m: float = 1.42
    """A stature from here to ``tallest_ordinary_m`` is a vote against a fault. Chosen."""
    tallest_ordinary_m: float = 2.0
    """The upper end of that range. Chosen."""
    least_votes: int = 3
    """It takes this many votes to report a fault, or to end the check with none. Chosen."""
    most_votes: int = 15
    """The check ends after this many votes. Chosen."""
    majority_share: float = 0.7
    """A fault needs this share of the votes. Chosen."""
    nearest_room_m: float = 0.9
    """A picture with a smaller median depth is scaled before it is probed. Chosen."""
    farthest_room_m: float = 8.0
    """A picture with a larger median depth is scaled before it is probed. Chosen."""
    usual_room_m: float = 3.5
    """A picture that is too near or too far is scaled to this median depth. Chosen."""
    interval_s: float = 0.2
    """At first, measurements are this far apart. Chosen."""
    eager_probes: int = 40
    """After this many probes, measurements become rarer. Chosen."""
    later_interval_s: float = 2.0
    """Later measurements are this far apart. Chosen."""
    precise_error_m: float = 0.04
    """No probe is needed if a tracked head and shoulders err by less than this, at the usual stature. Chosen."""
    fair_error_m: float = 0.065
    """A detection votes only if its head and shoulders err by less than this, at the usual stature. Chosen."""
    standing_probability: float = 0.9
    """A probe votes only if it is this likely to be standing. Chosen."""
    least_probe_px: int = 60
    """A patch of foreground is probed only if it has this many pixels, at half the working resolution. Chosen."""
    outlier_share: float = 0.003
    """This share of a patch's lowest points, and of its highest, does not count towards its height. Chosen."""
    least_patch_m: float = 0.1
    """A patch counts as at least this high. Chosen."""
    whole_body_gain: float = 1.05
    """A person's stature over the height of their patch. Chosen."""
    halo_deviations: float = 3.0
    """Noise puts a halo round people, so this many deviations are taken off their stature. Chosen."""
    halo_range_m: float = 4
    """The halo grows with distance up to here. Chosen."""
    narrowest_lens_deg: float = 45.0
    """Depth cameras have a wider field of view than this. Chosen."""
    widest_lens_deg: float = 125.0
    """Depth cameras have a narrower field of view than this. Chosen."""
    stated_unit_log_ratio: float = 0.01
    """The stated unit is a usual one if it is within this of one. Chosen."""
    mended_unit_log_ratio: float = 0.15
    """The unit that would mend the stature is a usual one if it is within this of one. Chosen."""


SCALE = ScaleParameters()
_USUAL_UNITS_M = np.array([0.0001, 0.000125, 0.0002, 0.00025, 0.001, 0.01, 1.0])
"""The depth units that cameras and data sets use."""


class ScaleCheck:
    """Measures the stature of whoever stands in view, until a few measurements agree.

    Args:
        network: Is run for the probes.
        intrinsics: Of the camera, at its full resolution.
        background_m: The empty room at the working resolution, if the recording has it.
    """

    def __init__(self, network: JointNetwork, intrinsics: Intrinsics, background_m: Floats | None) -> None:
        self._network, self._intrinsics, self._background_m = network, intrinsics, background_m
        self._gain: float | None = None
        """What the depth is multiplied by for the probes; None before the first frame."""
        self._scaled_background: Background | None = None
        self._statures_m: list[float] = []
        self._due_s, self._probes, self._unit_m = -np.inf, 0, 0.0
        self.fault: CameraFault | None = None
        """What is wrong, if anything."""

    def step(self, frame: DepthFrame, segmented: SegmentedFrame, floor: Floor, detection: Detection | None) -> None:
        """Take in a frame, if a measurement is due.

        Args:
            frame: As the camera gave it.
            segmented: The same frame at the working resolution.
            floor: Gives the direction of up.
            detection: Of a confirmed track in this frame, if there is one.
        """
        if frame.time_s < self._due_s:
            return
        self._due_s = frame.time_s + (SCALE.interval_s if self._probes < SCALE.eager_probes else SCALE.later_interval_s)
        segmented, gain = self._at_a_usual_scale(frame, segmented)
        found = [(detection, 1.0)] if detection else []
        if not (detection and _error_m(detection) < SCALE.precise_error_m and _is_ordinary(detection.stature_m)):
            probe = self._probe(segmented, floor)
            if probe and probe.probability_of("stand") > SCALE.standing_probability:
                found.append((probe, gain))
        best, gain = min(found, key=lambda pair: _error_m(pair[0]), default=(None, 1.0))
        if best and _error_m(best) < SCALE.fair_error_m:
            halo_m = SCALE.halo_deviations * segmented.noise * min(best.view.distance_m, SCALE.halo_range_m) ** 2
            self._vote((best.stature_m - halo_m) / gain)

    def _vote(self, stature_m: float) -> None:
        if SCALE.shortest_adult_m < stature_m < SCALE.tallest_adult_m and not _is_ordinary(stature_m):
            return  # This may be a real adult, or the nearest that the network will go to an impossible size.
        self._statures_m.append(stature_m)
        statures_m = np.array(self._statures_m)
        wrong = max((statures_m < SCALE.shortest_adult_m).sum(), (statures_m > SCALE.tallest_adult_m).sum())
        self.fault = None
        if wrong >= max(SCALE.least_votes, SCALE.majority_share * len(statures_m)):
            median_m = float(np.median(statures_m))
            self.fault = CameraFault(self._cause(median_m / USUAL_STATURE_M), round(median_m, 2))
        if sum(map(_is_ordinary, self._statures_m)) >= SCALE.least_votes or len(statures_m) >= SCALE.most_votes:
            self._due_s = np.inf

    def _at_a_usual_scale(self, frame: DepthFrame, segmented: SegmentedFrame) -> tuple[SegmentedFrame, float]:
        """Return the frame scaled so that its room has a usual size, and what its depth was multiplied by."""
        step = working_step(self._intrinsics)
        if self._gain is None:
            depth, self._unit_m, self._gain = frame.depth[::step, ::step], frame.depth_unit_m, 1.0
            median_m = float(np.median(depth[depth > 0])) * frame.depth_unit_m if depth.any() else SCALE.usual_room_m
            if not SCALE.nearest_room_m < median_m < SCALE.farthest_room_m:
                self._gain = SCALE.usual_room_m / median_m
        if self._gain == 1:
            return segmented, self._gain
        depth_m = working_depth_m(replace(frame, depth_unit_m=frame.depth_unit_m * self._gain), step)
        room_m = depth_m if self._background_m is None else self._background_m * self._gain
        self._scaled_background = self._scaled_background or Background(EmptyRoom(room_m), segmented.intrinsics)
        return self._scaled_background.subtract(depth_m, frame.time_s), self._gain

    def _probe(self, segmented: SegmentedFrame, floor: Floor) -> Detection | None:
        """Detect the largest patch of foreground, in a view that is scaled as if it were a whole person."""
        moved = cv2.erode(segmented.moved[::2, ::2].astype(np.uint8), np.ones((2, 2), np.uint8))
        _, patches, sizes, _ = cv2.connectedComponentsWithStats(moved)
        if sizes[1:, cv2.CC_STAT_AREA].max(initial=0) < SCALE.least_probe_px:
            return None
        rows, columns = np.nonzero(patches == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax())
        points_m = segmented.points_m(2 * rows * segmented.intrinsics.columns + 2 * columns)
        low_m, high_m = np.quantile(points_m @ floor.up, (SCALE.outlier_share, 1 - SCALE.outlier_share))
        self._probes += 1
        middle_m, height_m = np.median(points_m, 0), max(float(high_m - low_m), SCALE.least_patch_m)
        stature_m = SCALE.whole_body_gain * height_m
        centre_m = middle_m + floor.up * (high_m - stature_m / 2 - middle_m @ floor.up)
        probe = self._network.detect(segmented, floor.withheld(), centre_m, stature_m=stature_m)
        if probe.presence > 0:
            return self._network.detect(segmented, floor.withheld(), probe.centre_m, stature_m=probe.stature_m)
        return probe

    def _cause(self, factor: float) -> str:
        """Return ``focal`` or ``unit``: whichever is likelier to have made people ``factor`` times too large."""
        lens = self._intrinsics

        def is_usual_focal(focal_px: float) -> bool:
            field_deg = 2 * np.degrees(np.arctan(max(lens.columns, lens.rows) / 2 / focal_px))
            return bool(SCALE.narrowest_lens_deg < field_deg < SCALE.widest_lens_deg)

        def is_usual_unit(unit_m: float, within: float) -> bool:
            return bool(np.abs(np.log(unit_m / _USUAL_UNITS_M)).min() < within)

        unit_seems_right = is_usual_unit(self._unit_m, SCALE.stated_unit_log_ratio) and not is_usual_unit(
            self._unit_m / factor, SCALE.mended_unit_log_ratio
        )
        focal_mends = is_usual_focal(lens.fx * factor)
        return "focal" if focal_mends and (not is_usual_focal(lens.fx) or unit_seems_right) else "unit"


def _is_ordinary(stature_m: float) -> bool:
    return SCALE.shortest_ordinary_m < stature_m < SCALE.tallest_ordinary_m


def _error_m(detection: Detection) -> float:
    """Return the error of head and shoulders, scaled to the usual stature; infinite unless it is confident."""
    return detection.upper_error_m * USUAL_STATURE_M / detection.view_stature_m if detection.confident else np.inf
