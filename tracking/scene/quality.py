"""How much the depth is smoothed, and how coarse its steps are, both measured from the frames themselves."""

from collections import deque
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from ...core.arrays import Floats
from ...core.camera import DepthFrame, Intrinsics
from ...core.jit import kernel
from ...core.language import Text, _
from .frame import working_depth_m, working_step


class QualityParameters(NamedTuple):
    row_step: int = 3
    """Only every so many rows are examined. Chosen."""
    edge_reach: float = 0.035
    """An edge is measured over this angle to each side, in radians. Chosen."""
    edge_per_m: float = 0.08
    """Across an edge, inverse depth changes by this much. Chosen above what a floor's slope gives."""
    level_gain: float = 1.4
    """Over twice that angle an edge changes by less than this times as much. A slanted surface doubles. Chosen."""
    least_edges: int = 20
    """With fewer points on edges, the smoothing is not measured. Chosen."""
    nearest_m: float = 1.0
    """Only readings beyond this count. Nearer, rounding to millimetres hides steps, and nobody works. Chosen."""
    same_level_per_m: float = 0.002
    """Inverse depths that differ by less are of one step. Chosen."""
    even_share: float = 0.25
    """A gap between inverse depths is a step if it is within this share of the usual gap. Chosen."""
    stepped_share: float = 0.6
    """Steps must make up this share of the range of inverse depths. Chosen."""
    coarse_per_m: float = 0.012
    """Larger steps of inverse depth are evened out. Chosen: a Kinect's are 0.003, and whole pixels of stereo 0.03."""
    evening_steps: float = 1.5
    """Readings are averaged with those that are within this many steps. Chosen."""
    evening_m: float = 0.9
    """They are averaged over this times the step, as an angle. Chosen to span the terraces of a floor."""
    smoothed: float = 0.006
    """Depth counts as smoothed if its edges are wider than this angle. Chosen: unfiltered sensors have 0.001."""
    interval_s: float = 1.0
    """After the first frames, the smoothing is measured this often. Chosen."""
    measurements: int = 9
    """It is the median of this many of the last measurements. Chosen."""
    settled_interval_s: float = 3.0
    """Once there are that many, it is measured this often. A camera's filters are seldom switched. Chosen."""
    first_interval_s: float = 0.1
    """Until there are three, it is measured this often. Chosen."""
    usual_distance_m: float = 3.0
    """Messages give sizes at this distance. Chosen."""


QUALITY = QualityParameters()


@dataclass(frozen=True)
class DepthQuality:
    """What is wrong with a camera's depth. Each is zero where it is too small to matter."""

    smoothing: float = 0.0
    """The width of edges, as an angle."""
    step_per_m: float = 0.0
    """Of inverse depth."""

    @property
    def remarks(self) -> dict[str, Text]:
        """What was measured, what it costs and what to change, under ``smoothed`` and ``coarse``."""
        metres = QUALITY.usual_distance_m
        smoothed = _(
            "The depth is smoothed: edges are {cm:.0f} cm wide at {metres:g} m. Arms near the body, loads and the "
            "stature are less sure. Turn off the camera's filters and hole filling, if it has them."
        )
        coarse = _(
            "The depth comes in steps of {cm:.0f} cm at {metres:g} m, so bending towards the camera is hardly seen. "
            "Turn on the camera's subpixel mode, or film from the side and from nearer."
        )
        sizes_m = {"smoothed": (smoothed, self.smoothing * metres), "coarse": (coarse, self.step_per_m * metres**2)}
        return {key: text(cm=100 * size_m, metres=metres) for key, (text, size_m) in sizes_m.items() if size_m}


class QualityMeter:
    """Makes frames ready for the tracker, and measures their quality on the way.

    Args:
        intrinsics: Of the camera, at its full resolution.
    """

    def __init__(self, intrinsics: Intrinsics) -> None:
        self._stride_px = working_step(intrinsics)
        self._intrinsics = intrinsics.every(self._stride_px)
        self._widths: deque[float] = deque(maxlen=QUALITY.measurements)
        self._due_s = -np.inf
        self.quality = DepthQuality()

    def working_m(self, frame: DepthFrame) -> Floats:
        """Return a ``frame`` at the working resolution, with any coarse steps evened out."""
        depth_m = working_depth_m(frame, self._stride_px)
        if frame.time_s >= self._due_s:
            self._measure(depth_m)
            p, count = QUALITY, len(self._widths)
            usual_s = p.interval_s if count < p.measurements else p.settled_interval_s
            self._due_s = frame.time_s + (usual_s if count > 2 else p.first_interval_s)
        return evened_m(depth_m, self._intrinsics, self.quality.step_per_m) if self.quality.step_per_m else depth_m

    def _measure(self, depth_m: Floats) -> None:
        if (width := edge_width(depth_m, self._intrinsics)) is not None:
            self._widths.append(width)
        smoothing, step = median(self._widths or [0.0]), self.quality.step_per_m or step_per_m(depth_m)
        self.quality = DepthQuality(smoothing * (smoothing > QUALITY.smoothed), step * (step > QUALITY.coarse_per_m))


def edge_width(depth_m: Floats, intrinsics: Intrinsics) -> float | None:
    """Return how much wider than sharp ones the edges in ``depth_m`` are, as an angle by these ``intrinsics``.

    An edge's width is its height over its steepest slope. A slope spans two pixels, since some drivers halve the
    picture and enlarge it again. None is for a picture with too few edges.
    """
    inverse, reach = 1 / depth_m[:: QUALITY.row_step], max(round(QUALITY.edge_reach * intrinsics.fx), 2)
    # A shadow between two surfaces is as sharp as a step.
    last_read = np.maximum.accumulate(np.where(np.isfinite(inverse), np.arange(inverse.shape[1]), 0), axis=1)
    inverse = np.take_along_axis(inverse, last_read, 1)

    def change(pixels: int) -> Floats:
        padded = np.pad(inverse, ((0, 0), (pixels, pixels)), constant_values=np.nan)
        return np.asarray(np.abs(padded[:, 2 * pixels :] - padded[:, : -2 * pixels]))

    slopes, heights = np.nan_to_num(change(1)), change(reach)
    steepest = cv2.dilate(slopes, np.ones((1, 2 * reach + 1), np.uint8))
    levels_off = change(2 * reach) < QUALITY.level_gain * heights
    on_edge = (slopes == steepest) & (heights > QUALITY.edge_per_m) & levels_off & (inverse < 1 / QUALITY.nearest_m)
    if on_edge.sum() < QUALITY.least_edges:
        return None
    return 2 * max(float(np.median(heights[on_edge] / steepest[on_edge])) - 1, 0) / intrinsics.fx


def step_per_m(depth_m: Floats) -> float:
    """Return the usual gap between the inverse depths that occur in ``depth_m``; zero if it shows none."""
    read_m = depth_m[:: QUALITY.row_step, :: QUALITY.row_step]
    levels = np.unique(read_m[read_m > QUALITY.nearest_m])
    gaps = -np.diff(1 / levels)
    gaps = gaps[gaps > QUALITY.same_level_per_m]
    # A drawn scene with a few flat surfaces has large gaps too, but they are not even.
    usual = float(np.median(gaps)) if len(gaps) >= 3 else 0.0
    even = np.abs(gaps - usual) < QUALITY.even_share * usual
    return usual if usual and gaps[even].sum() > QUALITY.stepped_share * np.ptp(1 / levels) else 0.0


def evened_m(depth_m: Floats, intrinsics: Intrinsics, step: float) -> Floats:
    """Return ``depth_m`` with slopes in place of its terraces, which are a ``step`` apart by its ``intrinsics``."""
    reach, inverse = max(round(QUALITY.evening_m * step * intrinsics.fx), 1), 1 / depth_m
    for _axis in range(2):
        evened = np.empty_like(inverse)
        _even_columns(inverse, reach, np.float32(QUALITY.evening_steps * step), evened)
        inverse = np.ascontiguousarray(evened.T)
    return np.asarray(1 / inverse)


@kernel
def _even_columns(inverse: Floats, reach: int, within: np.float32, evened: Floats) -> None:
    """Average each reading with those of its column that are of the same surface."""
    rows, columns = inverse.shape
    counts = np.empty(columns, np.float32)
    for row in range(rows):
        evened[row], counts[:] = 0, 0
        for other in range(max(row - reach, 0), min(row + reach + 1, rows)):
            for column in range(columns):
                alike = abs(inverse[other, column] - inverse[row, column]) < within
                evened[row, column] += inverse[other, column] if alike else np.float32(0)
                counts[column] += np.float32(alike)
        for column in range(columns):
            evened[row, column] /= counts[column]
