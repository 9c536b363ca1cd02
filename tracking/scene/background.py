"""Background subtraction. At each pixel the background is the farthest surface that has lasted.

People only ever stand in front of the room, so no empty lead-in is needed: what they hid is learned as they leave it.
The background is kept as inverse depth, in 1 / metres, for the reason given in ``noise``. Zero means no surface.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.camera import Intrinsics
from ...core.jit import kernel
from .frame import FRAME, SegmentedFrame
from .noise import NoiseMeter


class BackgroundParameters(NamedTuple):
    margin_m: float = 0.045
    """A reading must differ from the background by this, plus ``margin_per_m``. Chosen."""
    margin_per_m: float = 0.006
    """A further margin in inverse depth, which in metres grows with the square of distance. Chosen."""
    margin_deviations: float = 3.5
    """A reading must also differ by this many deviations of the noise. Chosen."""
    young_margin_gain: float = 0.7
    """The margin for noise grows by this times the learning rate, since a mean of few readings errs too. Chosen."""
    revealed_s: float = 0.09
    """A farther reading that lasts this long replaces the background. A shorter one is a stray. Chosen."""
    settled_s: float = 10.0
    """A nearer reading that lasts this long, away from people, is furniture that was moved. Chosen."""
    flicker_s: float = 0.7
    """Where the background has no surface, readings that add up to this long are a dark or distant one. Chosen."""
    gone_s: float = 3.0
    """After this long with no reading, the surface is forgotten. Chosen."""
    longest_frame_s: float = 0.05
    """A frame counts for at most this towards replacing the background. Chosen."""
    first_rate: float = 0.5
    """Learning rate of a pixel that has one reading. Derived: it gives the mean of two."""
    rate_decay: float = 0.7
    """Each reading lowers the rate by this times its square, which keeps it near one over the count. Chosen."""
    least_rate: float = 0.03
    """The final learning rate, which averages about thirty readings. Chosen."""
    noise_rate_share: float = 0.5
    """A pixel's noise is learned at this share of its learning rate. Chosen."""
    person_reach_m: float = 1.3
    """Nothing nearer is learned within this of a person's centre. Chosen."""
    nearest_person_m: float = 0.5
    """A nearer person is protected as if at this distance. Chosen."""
    far_quantile: float = 0.05
    """Of sampled frames, a pixel's reading at this quantile from the farthest picks its surface. Chosen."""
    same_surface_gain: float = 1.3
    """Sampled readings are of that surface within this many times the noise margin. Chosen."""
    least_read_share: float = 0.3
    """A pixel with readings in fewer of the sampled frames has no surface. Chosen."""


BACKGROUND = BackgroundParameters()
_DEVIATION_PER_MEAN_ERROR = 1.25
"""The standard deviation of a normal error over its mean size."""
_NEARER, _FARTHER, _BLANK = range(3)


@dataclass(frozen=True, eq=False)
class EmptyRoom:
    """What is known of the background before the first frame is analysed."""

    depth_m: Floats
    """(rows, columns); NaN or +inf where there is no surface."""
    pixel_noise: Floats | None = None
    """(rows, columns) in 1 / metres; None unless many frames were sampled."""
    noise: float | None = None
    """Of the whole picture, in 1 / metres; None if it is not measured yet."""


def margin_m(depth_m: Floats, noise: float) -> Floats:
    """Return how far a reading must be from ``depth_m`` to be of another surface, given ``noise`` in 1 / metres."""
    squares_m2 = np.square(np.minimum(depth_m, FRAME.farthest_m))
    least_m = BACKGROUND.margin_m + BACKGROUND.margin_per_m * squares_m2
    return np.asarray(np.maximum(least_m, BACKGROUND.margin_deviations * noise * squares_m2))


def lasting_room(samples_m: Sequence[Floats], noise: float) -> EmptyRoom:
    """Return the background of frames in which people move about.

    Args:
        samples_m: (rows, columns) depth images from all over a recording.
        noise: Of those images, in 1 / metres.
    """
    ordered = np.sort(1 / np.array(samples_m, np.float32), axis=0)  # The farthest first, and NaN last.
    readings = np.isfinite(ordered).sum(0)
    far_rank = np.ceil((readings - 1).clip(0) * BACKGROUND.far_quantile).astype(int)
    room = np.take_along_axis(ordered, far_rank[None], 0)[0]
    noise_margin = BACKGROUND.same_surface_gain * BACKGROUND.margin_deviations * noise
    with np.errstate(invalid="ignore"):
        for _ in range(2):  # Mean shift, from that far reading to the middle of its surface's readings.
            least_margin = BACKGROUND.margin_m * room**2 + BACKGROUND.margin_per_m
            alike = np.abs(ordered - room) <= np.maximum(least_margin, noise_margin)
            room = ordered.sum(0, where=alike) / alike.sum(0, np.float32)
        pixel_noise = np.sqrt(np.square(ordered - room).sum(0, where=alike) / alike.sum(0, np.float32))
    has_surface = readings > BACKGROUND.least_read_share * len(samples_m)
    return EmptyRoom(np.where(has_surface, 1 / room, np.inf), np.nan_to_num(pixel_noise), noise)


class Background:
    """Learns the background from each frame, and finds what stands in front of it.

    Args:
        first: The background to start from.
        intrinsics: At the working resolution.
    """

    def __init__(self, first: EmptyRoom, intrinsics: Intrinsics) -> None:
        with np.errstate(divide="ignore"):
            self._room = np.nan_to_num(1 / first.depth_m, posinf=0).astype(np.float32, order="C")
        self._intrinsics, self._meter = intrinsics, NoiseMeter(first.noise)
        self._timers_s = np.zeros((*self._room.shape, 3), np.float32)
        if first.pixel_noise is None:
            self._noises, rate = np.zeros_like(self._room), BACKGROUND.first_rate
        else:
            self._noises, rate = first.pixel_noise.astype(np.float32, order="C"), BACKGROUND.least_rate
        self._rates = np.full_like(self._room, rate)
        self._same: Bools = np.ones(self._room.shape, np.bool_)
        self._time_s: float | None = None

    @property
    def noise(self) -> float:
        """Of the depth, in 1 / metres; zero until it is measured."""
        return self._meter.noise

    def depth_m(self) -> Floats:
        """Return the (rows, columns) background; +inf where there is no surface."""
        with np.errstate(divide="ignore"):
            return np.asarray(1 / self._room)

    def subtract(self, depth_m: Floats, time_s: float, people_m: Sequence[Floats] = ()) -> SegmentedFrame:
        """Learn from a frame, and return it with its foreground marked.

        Args:
            depth_m: (rows, columns) float32.
            time_s: Of the frame.
            people_m: (3,) camera-frame centres of people. Someone who holds still there does not become background.
        """
        elapsed_s = 0.0 if self._time_s is None else min(time_s - self._time_s, BACKGROUND.longest_frame_s)
        self._time_s = time_s
        self._meter.measure(depth_m, time_s)
        flags = np.empty((2, *depth_m.shape), np.bool_)
        # Edges wander by a pixel from frame to frame, so foreground must be nearer than all neighbouring background.
        nearest = np.asarray(cv2.dilate(self._room, np.ones((3, 3), np.uint8)), np.float32)
        room, noises, rates = (image.ravel() for image in (self._room, self._noises, self._rates))
        _average(depth_m.ravel(), nearest.ravel(), room, noises, rates, np.float32(self.noise), flags.reshape(2, -1))
        moved, same = flags
        differing, self._same = np.flatnonzero(~(same & self._same)), same
        _replace(depth_m, differing, same, self._room, self._rates, self._timers_s, elapsed_s, self._boxes(people_m))
        return SegmentedFrame(depth_m, moved, self._intrinsics, self.noise)

    def _boxes(self, people_m: Sequence[Floats]) -> Floats:
        """Return the (people, 4) protected boxes: column, row, half width in pixels, and farthest depth."""
        boxes, reach_m = np.zeros((len(people_m), 4)), BACKGROUND.person_reach_m
        for box, person_m in zip(boxes, people_m, strict=True):
            reach_px = reach_m * self._intrinsics.fx / max(person_m[2], BACKGROUND.nearest_person_m)
            box[:] = *self._intrinsics.project(person_m), reach_px, person_m[2] + reach_m
        return boxes


@kernel
def _average(
    depth_m: Floats, nearest: Floats, room: Floats, noises: Floats, rates: Floats, noise: np.float32, flags: Bools
) -> None:
    """Mark the foreground in ``flags[0]`` and the background in ``flags[1]``, and average the background in.

    The images are flat. The loop has no branch, so that it is vectorised.
    """
    f32, p = np.float32, BACKGROUND
    for pixel in range(len(depth_m)):
        now, known, rate, own_noise = f32(1) / depth_m[pixel], room[pixel], rates[pixel], noises[pixel]
        noisy = f32(p.margin_deviations) * max(own_noise, noise) * (f32(1) + f32(p.young_margin_gain) * rate)
        least = f32(p.margin_m) * now * now + f32(p.margin_per_m)
        margin = noisy if noisy > least else least
        same = (abs(now - known) <= margin) & (known > 0)
        flags[0, pixel], flags[1, pixel] = now > nearest[pixel] + margin, same
        change, taken = (now - known if same else f32(0)), (rate if same else f32(0))
        room[pixel] = known + taken * change
        deviation = f32(_DEVIATION_PER_MEAN_ERROR) * abs(change)
        noises[pixel] = own_noise + f32(p.noise_rate_share) * taken * (deviation - own_noise)
        rates[pixel] = max(rate - f32(p.rate_decay) * taken * taken, f32(p.least_rate))


@kernel
def _replace(
    depth_m: Floats,
    differing: Ints,
    same: Bools,
    room: Floats,
    rates: Floats,
    timers_s: Floats,
    elapsed_s: float,
    boxes: Floats,
) -> None:
    """Replace the background where the readings have differed from it for long enough.

    ``differing`` has the flat indices of the pixels that differ, or did in the last frame. ``timers_s`` has, for each
    pixel, how long it has been nearer, farther and blank.
    """
    for pixel in differing:
        row, column = divmod(np.uint32(pixel), np.uint32(depth_m.shape[1]))
        if same[row, column]:
            timers_s[row, column, _NEARER] = timers_s[row, column, _FARTHER] = timers_s[row, column, _BLANK] = 0
            continue
        now, known = 1 / depth_m[row, column], room[row, column]
        if now > known:
            near_someone = False
            for at in range(len(boxes)):
                aside = max(abs(column - boxes[at, 0]), abs(row - boxes[at, 1]))
                near_someone |= aside < boxes[at, 2] and now * boxes[at, 3] > 1
            if near_someone:
                continue
            timer, limit_s = _NEARER, BACKGROUND.settled_s if known > 0 else BACKGROUND.flicker_s
        elif now < known:
            timer, limit_s = _FARTHER, BACKGROUND.revealed_s
        else:
            timer, limit_s, now = _BLANK, BACKGROUND.gone_s, 0.0
        timers_s[row, column, timer] += elapsed_s
        if timers_s[row, column, timer] > limit_s:
            room[row, column], rates[row, column] = now, BACKGROUND.first_rate
            timers_s[row, column, _NEARER] = timers_s[row, column, _FARTHER] = timers_s[row, column, _BLANK] = 0
