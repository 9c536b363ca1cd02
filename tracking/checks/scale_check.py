"""Noticing a wrong depth unit or focal length: either makes people come out at a size that no adult has.

The tracker looks for adults, and may not find a giant at all. So what has moved is also looked at as if it were a
standing person of whatever size it has.
"""

from dataclasses import replace

import cv2
import numpy as np

from ...core.arrays import Floats
from ...core.camera import DepthFrame, Intrinsics
from ...core.faults import USUAL_STATURE_M, CameraFault
from ..network.joint_network import Detection, JointNetwork
from ..scene.background import Background, EmptyRoom, SegmentedFrame, working_depth_m, working_step
from ..scene.floor import Floor

ADULTS_M = (1.3, 2.15)
_ORDINARY_M = (1.42, 2.0)
_ROOMS_M, _USUAL_ROOM_M = (0.9, 8.0), 3.5
"""A picture whose middle depth is outside the first is scaled to the second before anyone is looked for."""
_EVERY_S, _LATER_EVERY_S, _EAGER_LOOKS = 0.2, 2.0, 40
_LEAST_VOTES, _MOST_VOTES, _MAJORITY = 3, 15, 0.7
_LEAST_PIXELS, _HALO = 60, 3.0
_SURE, _FAIR = 0.04, 0.065
"""The error of head and shoulders, at a stature of 1.7 m, at which a look needs no second, and may vote at all."""
_UNITS_M = np.array([0.0001, 0.000125, 0.0002, 0.00025, 0.001, 0.01, 1.0])
"""Those that cameras and data sets use."""
_FIELDS_DEG = (45.0, 125.0)


class ScaleCheck:
    """Measures whoever stands in view, until a few looks agree. ``fault`` then says what is wrong, if anything."""

    def __init__(self, network: JointNetwork, intrinsics: Intrinsics, given_m: Floats | None) -> None:
        """``given_m`` is the empty room at the working resolution, where the recording has it."""
        self._network, self._intrinsics, self._given_m = network, intrinsics, given_m
        self._gain: float | None = None
        self._background: Background | None = None
        self._statures_m: list[float] = []
        self.fault: CameraFault | None = None
        self._due_s, self._looks, self._unit_m = -np.inf, 0, 0.0

    def _judged(self) -> CameraFault | None:
        statures_m = np.array(self._statures_m)
        wrong = max((statures_m < ADULTS_M[0]).sum(), (statures_m > ADULTS_M[1]).sum())
        if wrong < max(_LEAST_VOTES, _MAJORITY * len(statures_m)):
            return None
        stature_m = float(np.median(statures_m))
        return CameraFault(self._cause(stature_m / USUAL_STATURE_M), round(stature_m, 2))

    def step(self, frame: DepthFrame, segmented: SegmentedFrame, floor: Floor, detection: Detection | None) -> None:
        """The detection is of the person who is tracked."""
        if frame.time_s < self._due_s:
            return
        self._due_s = frame.time_s + (_EVERY_S if self._looks < _EAGER_LOOKS else _LATER_EVERY_S)
        segmented = self._at_a_usual_scale(frame, segmented)
        looks = [(detection, 1.0)] if detection else []
        if not (detection and _error(detection) < _SURE and _is_ordinary(float(detection.traits[0]))):
            probes = self._look_at_what_moved(segmented, floor, waist_up=detection is None)
            looks += [(look, self._gain or 1.0) for look in probes if look.probability_of("stand") > 0.9]
        look, gain = min(looks, key=lambda pair: _error(pair[0]), default=(None, 1.0))
        if look and _error(look) < _FAIR:
            # A noisy sensor puts a halo round people, which is no fault of the unit.
            halo_m = _HALO * segmented.noise * min(look.view.distance_m, 4) ** 2
            self._vote(float(look.traits[0] - halo_m) / gain)

    def _vote(self, stature_m: float) -> None:
        if ADULTS_M[0] < stature_m < ADULTS_M[1] and not _is_ordinary(stature_m):
            return  # That may be as far as the network will go towards a giant or a dwarf.
        self._statures_m.append(stature_m)
        self.fault = self._judged()
        if sum(map(_is_ordinary, self._statures_m)) >= _LEAST_VOTES or len(self._statures_m) >= _MOST_VOTES:
            self._due_s = np.inf

    def _at_a_usual_scale(self, frame: DepthFrame, segmented: SegmentedFrame) -> SegmentedFrame:
        step = working_step(self._intrinsics)
        if self._gain is None:
            readings = frame.depth[::step, ::step]
            middle_m = (
                float(np.median(readings[readings > 0])) * frame.depth_unit_m if readings.any() else _USUAL_ROOM_M
            )
            self._gain = 1.0 if _ROOMS_M[0] < middle_m < _ROOMS_M[1] else _USUAL_ROOM_M / middle_m
            self._unit_m = frame.depth_unit_m
        if self._gain == 1:
            return segmented
        depth_m = working_depth_m(replace(frame, depth_unit_m=frame.depth_unit_m * self._gain), step)
        room_m = depth_m if self._given_m is None else self._given_m * self._gain
        self._background = self._background or Background(EmptyRoom(room_m), segmented.intrinsics)
        return self._background.subtract(depth_m, frame.time_s)

    def _look_at_what_moved(self, segmented: SegmentedFrame, floor: Floor, *, waist_up: bool) -> list[Detection]:
        moved = cv2.erode(segmented.moved[::2, ::2].astype(np.uint8), np.ones((2, 2), np.uint8))
        _, blobs, sizes, _ = cv2.connectedComponentsWithStats(moved)
        if sizes[1:, cv2.CC_STAT_AREA].max(initial=0) < _LEAST_PIXELS:
            return []
        rows, columns = np.nonzero(blobs == 1 + sizes[1:, cv2.CC_STAT_AREA].argmax())
        points_m = segmented.points_m(2 * rows * segmented.intrinsics.columns + 2 * columns)
        low_m, high_m = np.quantile(points_m @ floor.up, (0.003, 0.997))
        self._looks += 1
        middle_m, height_m = np.median(points_m, 0), max(float(high_m - low_m), 0.1)
        # It may be all of a person, or what shows of them over a bench.
        for stature_m in (1.05 * height_m, 1.9 * height_m)[: 1 + waist_up]:
            centre_m = middle_m + floor.up * (high_m - stature_m / 2 - middle_m @ floor.up)
            look = self._network.look(segmented, floor.withheld(), centre_m, stature_m=stature_m)
            if look.presence > 0:
                look = self._network.look(segmented, floor.withheld(), look.centre_m, stature_m=float(look.traits[0]))
            if _error(look) < _FAIR:
                return [look]
        return []

    def _cause(self, factor: float) -> str:
        """Which of the two is likelier to have made people so many times too large."""
        lens = self._intrinsics
        stated, mended = (
            _FIELDS_DEG[0] < 2 * np.degrees(np.arctan(max(lens.columns, lens.rows) / 2 / focal)) < _FIELDS_DEG[1]
            for focal in (lens.fx, lens.fx * factor)
        )
        usual_unit, other_unit = (
            np.abs(np.log(unit_m / _UNITS_M)).min() < within
            for unit_m, within in ((self._unit_m, 0.01), (self._unit_m / factor, 0.15))
        )
        return "focal" if mended and (not stated or (usual_unit and not other_unit)) else "unit"


def _is_ordinary(stature_m: float) -> bool:
    return _ORDINARY_M[0] < stature_m < _ORDINARY_M[1]


def _error(detection: Detection) -> float:
    return detection.upper_error_m * USUAL_STATURE_M / detection.scaled_to_m if detection.confident else np.inf
