"""Background subtraction. At each pixel the background is the farthest surface that has lasted.

People only ever stand in front of the room, so no empty lead-in is needed: what they hid is learned as they leave it.
The background is kept as inverse depth, in 1 / metres, for the reason given in ``noise``. Zero means no surface.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.camera import Intrinsics
from ...core.jit import inner_kernel, kernel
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
    """A nearer reading that lasts this long, away from people, is furniture that was moved. Chosen; at most 30."""
    flicker_s: float = 0.7
    """Where the background has no surface, readings that add up to this long are a dark or distant one. Chosen."""
    gone_s: float = 3.0
    """After this long with no reading, the surface is forgotten. Chosen."""
    longest_frame_s: float = 0.05
    """A frame counts for at most this towards replacing the background. Chosen."""
    young_s: float = 1.0
    """For this long every frame is learned from, since the first readings lower the noise most. Chosen."""
    learn_s: float = 0.038
    """After that, frames to learn from are at least this far apart. Derived: with ``longest_frame_s`` it is less than
    ``revealed_s``, so that one stray reading never replaces the background."""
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
        self._timers_ms = np.zeros((len(self._room), 3, self._room.shape[1]), np.int16)
        if first.pixel_noise is None:
            self._noises, rate = np.zeros_like(self._room), BACKGROUND.first_rate
        else:
            self._noises, rate = first.pixel_noise.astype(np.float32, order="C"), BACKGROUND.least_rate
        self._rates = np.full_like(self._room, rate)
        self._fronts_m = np.empty_like(self._room)
        """A reading is foreground if it is nearer than this."""
        self._first_s: float | None = None
        self._time_s = self._due_s = -np.inf
        self._unlearned_s = 0.0
        """How long the frames have lasted since the last one that was learned from."""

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
        if self._first_s is None:
            self._first_s = self._time_s = time_s
        self._unlearned_s += min(time_s - self._time_s, BACKGROUND.longest_frame_s)
        self._time_s = time_s
        self._meter.measure(depth_m, time_s)
        if time_s >= self._due_s:
            state, boxes = (self._room, self._noises, self._rates, self._timers_ms), self._boxes(people_m)
            _learn(
                depth_m,
                *state,
                np.float32(self.noise),
                np.int16(round(1000 * self._unlearned_s)),
                boxes,
                self._fronts_m,
            )
            young = time_s - self._first_s < BACKGROUND.young_s
            self._due_s, self._unlearned_s = time_s + (0 if young else BACKGROUND.learn_s), 0.0
        return SegmentedFrame(depth_m, depth_m < self._fronts_m, self._intrinsics, self.noise)

    def _boxes(self, people_m: Sequence[Floats]) -> Floats:
        """Return the (people, 4) protected boxes: column, row, half width in pixels, and farthest depth."""
        boxes, reach_m = np.zeros((len(people_m), 4)), BACKGROUND.person_reach_m
        for box, person_m in zip(boxes, people_m, strict=True):
            reach_px = reach_m * self._intrinsics.fx / max(person_m[2], BACKGROUND.nearest_person_m)
            box[:] = *self._intrinsics.project(person_m), reach_px, person_m[2] + reach_m
        return boxes


@kernel
def _learn(
    depth_m: Floats,
    room: Floats,
    noises: Floats,
    rates: Floats,
    timers_ms: Ints,
    noise: np.float32,
    elapsed_ms: np.int16,
    boxes: Floats,
    fronts_m: Floats,
) -> None:
    """Fill in ``fronts_m`` from the background as it was, and then learn from the frame.

    It goes row by row, so that each image is fetched from memory once. The loops along a row are short and have no
    branch, so that they are vectorised. ``timers_ms`` has how long each pixel has been nearer, farther and blank.
    """
    f32, p, (rows, columns) = np.float32, BACKGROUND, depth_m.shape
    nows, guarded_m, same = np.empty(columns, f32), np.empty(columns, f32), np.empty(columns, np.bool_)
    knowns, nearest, noisy = np.zeros(columns, f32), np.zeros(columns + 2, f32), np.empty(columns, f32)
    for row in range(rows):
        below = min(row + 1, rows - 1)
        for at in range(columns):
            nows[at], guarded_m[at] = f32(1) / depth_m[row, at], 0
            nearest[at + 1], knowns[at] = max(knowns[at], room[row, at], room[below, at]), room[row, at]
            young = f32(1) + f32(p.young_margin_gain) * rates[row, at]
            noisy[at] = f32(p.margin_deviations) * max(noises[row, at], noise) * young
        for at in range(columns):
            # Edges wander by a pixel between frames, so foreground must be nearer than all neighbouring background.
            front = max(nearest[at], nearest[at + 1], nearest[at + 2])
            fronts_m[row, at] = f32(1) / (front + max(noisy[at], _least_margin(front + _least_margin(front))))
            same[at] = (abs(nows[at] - knowns[at]) <= max(noisy[at], _least_margin(nows[at]))) & (knowns[at] > 0)
        for at in range(columns):  # Average in the readings that are of the background.
            change, rate = nows[at] - knowns[at], rates[row, at]
            change, taken = (change if same[at] else f32(0)), (rate if same[at] else f32(0))
            room[row, at] = knowns[at] + taken * change
            deviation = f32(_DEVIATION_PER_MEAN_ERROR) * abs(change)
            noises[row, at] += f32(p.noise_rate_share) * taken * (deviation - noises[row, at])
            rates[row, at] = max(rate - f32(p.rate_decay) * taken * taken, f32(p.least_rate))
        for box in range(len(boxes)):
            middle, reach = boxes[box, 0], boxes[box, 2]
            if abs(row - boxes[box, 1]) < reach:
                left, right = max(middle - reach + 1, 0), min(max(middle + reach + 1, 0), columns)
                farthest_m = f32(boxes[box, 3])
                for column in range(np.uint64(left), np.uint64(right)):  # Unsigned skips wrap-around checks.
                    guarded_m[column] = max(guarded_m[column], farthest_m)
        _replace(nows, same, guarded_m, room[row], rates[row], timers_ms[row], elapsed_ms)


@inner_kernel
def _least_margin(inverse: np.float32) -> np.float32:
    return np.float32(BACKGROUND.margin_m) * inverse * inverse + np.float32(BACKGROUND.margin_per_m)


@inner_kernel
def _replace(
    nows: Floats, same: Bools, guarded_m: Floats, room: Floats, rates: Floats, timers_ms: Ints, elapsed_ms: np.int16
) -> None:
    """Replace one row's background where the inverse depths ``nows`` have differed from it for long enough.

    A reading that is nearer than ``guarded_m`` may be of a person.
    """
    f32, i16, p, zero = np.float32, np.int16, BACKGROUND, np.int16(0)
    for at in range(len(nows)):
        now, known, rate, blank = nows[at], room[at], rates[at], np.isnan(nows[at])
        nearer = (now > known) & (now * guarded_m[at] <= f32(1))
        nearer_ms = i16(timers_ms[_NEARER, at] + (elapsed_ms if nearer else zero))
        farther_ms = i16(timers_ms[_FARTHER, at] + (elapsed_ms if now < known else zero))
        blank_ms = i16(timers_ms[_BLANK, at] + (elapsed_ms if blank else zero))
        settled = nearer_ms > (i16(1000 * p.settled_s) if known > 0 else i16(1000 * p.flicker_s))
        due = ~same[at] & (settled | (farther_ms > i16(1000 * p.revealed_s)) | (blank_ms > i16(1000 * p.gone_s)))
        room[at], rates[at] = ((f32(0) if blank else now) if due else known), (f32(p.first_rate) if due else rate)
        kept = i16(not (due | same[at]))
        timers_ms[_NEARER, at], timers_ms[_FARTHER, at] = kept * nearer_ms, kept * farther_ms
        timers_ms[_BLANK, at] = kept * blank_ms
