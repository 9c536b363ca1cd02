"""The room without the person: at each pixel, the farthest surface that has lasted, and how much its readings vary.

People only ever stand in front of the room, so no empty lead-in is needed: what they hid is learned as they leave it.
It is all kept as inverse depth, in 1 / metres, as ``tracking.room.noise`` explains; zero is nothing there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...core.arrays import Bools, Floats, Ints
from ...core.camera import DepthFrame, Intrinsics
from ...core.jit import kernel
from .noise import NoiseMeter

_MARGIN_M, _LEAST_MARGIN, _DEVIATIONS = 0.045, 0.006, 3.5
"""A reading differs from the room by more than the first plus the second, and by the third times its noise."""
FARTHEST_M = 12.0
_REVEALED_S = 0.09
"""A farther reading that lasts this long is the room, and not a stray."""
_SETTLED_S = 10.0
"""A nearer one that lasts this long, away from the person, is furniture that was moved."""
_FLICKER_S = 0.7
"""Where the room gave no reading, readings that add up to this long are a dark or distant surface."""
_GONE_S = 3.0
"""With no reading for this long, nothing is there any more."""
_FIRST_RATE, _LEAST_RATE = 0.5, 0.03
"""A pixel is the mean of its readings so far, and after a while of about the last thirty."""
_LEAST_FOCAL = 200
"""Pixels are skipped down to about this focal length, where one still spans only 2 cm at 4 m."""
_NEARER, _FARTHER, _BLANK = range(3)


@dataclass(frozen=True, eq=False)
class SegmentedFrame:
    """One frame at the working resolution."""

    depth_m: Floats
    """(rows, columns) float32; NaN where the sensor saw nothing."""
    moved: Bools
    """(rows, columns) what stands in front of the room."""
    intrinsics: Intrinsics
    noise: float = 0.0
    """In 1 / metres."""

    def points_m(self, pixels: Ints) -> Floats:
        """Return the (n, 3) camera-frame points of (n,) flat pixel indices."""
        return _points_m(self.depth_m, self.intrinsics.pinhole, np.asarray(pixels, np.int64))


@dataclass(frozen=True, eq=False)
class EmptyRoom:
    """What is known of the room before its first frame is analysed."""

    depth_m: Floats
    """(rows, columns); NaN or +inf where nothing is there."""
    pixel_noise: Floats | None = None
    """(rows, columns), where many frames were seen."""
    noise: float | None = None


def working_step(intrinsics: Intrinsics) -> int:
    """Return n, where every nth row and column of an image are worked on."""
    return max(int(intrinsics.fx / _LEAST_FOCAL), 1)


def working_depth_m(frame: DepthFrame, step: int) -> Floats:
    """Return every so many of a frame's pixels in metres, as float32; NaN for no reading, or out of range."""
    image = frame.depth[::step, ::step].astype(np.float32, order="C")
    _to_metres(image.ravel(), float(frame.depth_unit_m))
    return image


def margin_m(depth_m: Floats, noise: float) -> Floats:
    """Return by how much a reading must differ from these depths to be of something else."""
    squares_m2 = np.square(np.minimum(depth_m, FARTHEST_M))
    return np.asarray(np.maximum(_MARGIN_M + _LEAST_MARGIN * squares_m2, _DEVIATIONS * noise * squares_m2))


def lasting_room(samples_m: Sequence[Floats], noise: float) -> EmptyRoom:
    """Return the room of (rows, columns) frames from all over a recording."""
    ordered = np.sort(1 / np.array(samples_m, np.float32), axis=0)  # The farthest first, and NaN last.
    readings = np.isfinite(ordered).sum(0)
    room = np.take_along_axis(ordered, np.ceil((readings - 1).clip(0) * 0.05).astype(int)[None], 0)[0]
    with np.errstate(invalid="ignore"):
        for _ in range(2):  # From among the farthest readings to the middle of those that are of the same surface.
            alike = np.abs(ordered - room) <= np.maximum(_MARGIN_M * room**2 + _LEAST_MARGIN, 1.3 * _DEVIATIONS * noise)
            room = ordered.sum(0, where=alike) / alike.sum(0, np.float32)
        pixel_noise = np.sqrt(np.square(ordered - room).sum(0, where=alike) / alike.sum(0, np.float32))
    return EmptyRoom(np.where(readings > 0.3 * len(samples_m), 1 / room, np.inf), np.nan_to_num(pixel_noise), noise)


class Background:
    """Learns the room from each frame, and tells what stands in front of it."""

    def __init__(self, first: EmptyRoom, intrinsics: Intrinsics) -> None:
        with np.errstate(divide="ignore"):
            self._room = np.nan_to_num(1 / first.depth_m, posinf=0).astype(np.float32, order="C")
        self._intrinsics, self._meter = intrinsics, NoiseMeter(first.noise)
        self._timers_s = np.zeros((*self._room.shape, 3), np.float32)
        self._noises = (
            np.zeros_like(self._room) if first.pixel_noise is None else first.pixel_noise.astype(np.float32, order="C")
        )
        self._rates = np.full_like(self._room, _FIRST_RATE if first.pixel_noise is None else _LEAST_RATE)
        self._same: Bools = np.ones(self._room.shape, np.bool_)
        self._time_s: float | None = None

    @property
    def noise(self) -> float:
        return self._meter.noise

    def depth_m(self) -> Floats:
        """Return the (rows, columns) room; +inf where nothing is there."""
        with np.errstate(divide="ignore"):
            return np.asarray(1 / self._room)

    def subtract(self, depth_m: Floats, time_s: float, people_m: Sequence[Floats] = ()) -> SegmentedFrame:
        """Learn from a frame, but nothing nearer within reach of people's (3,) camera-frame centres."""
        elapsed_s, self._time_s = 0.0 if self._time_s is None else min(time_s - self._time_s, 0.05), time_s
        self._meter.measure(depth_m, time_s)
        kept = np.zeros((len(people_m), 4))
        for box, person_m in zip(kept, people_m, strict=True):
            reach = 1.3 * self._intrinsics.fx / max(person_m[2], 0.5)
            box[:] = *self._intrinsics.project(person_m), reach, person_m[2] + 1.3
        flags = np.empty((2, *depth_m.shape), np.bool_)
        # Edges wander by a pixel from frame to frame, so the nearest of the neighbours is what must be passed.
        nearest = np.asarray(cv2.dilate(self._room, np.ones((3, 3), np.uint8)), np.float32)
        room, noises, rates = (image.ravel() for image in (self._room, self._noises, self._rates))
        _average(depth_m.ravel(), nearest.ravel(), room, noises, rates, np.float32(self.noise), flags.reshape(2, -1))
        (moved, same), was_same, self._same = flags, self._same, flags[1]
        due = np.flatnonzero(~(same & was_same))
        _replace(depth_m, due, same, self._room, self._rates, self._timers_s, elapsed_s, kept)
        return SegmentedFrame(depth_m, moved, self._intrinsics, self.noise)


@kernel
def _points_m(depth_m: Floats, lens: Floats, pixels: Ints) -> Floats:
    points_m = np.empty((len(pixels), 3))
    for index in range(len(pixels)):
        row, column = divmod(pixels[index], depth_m.shape[1])
        z = points_m[index, 2] = depth_m[row, column] if row < len(depth_m) else np.nan
        points_m[index, 0], points_m[index, 1] = (column - lens[2]) / lens[0] * z, (row - lens[3]) / lens[1] * z
    return points_m


@kernel
def _to_metres(values: Floats, unit_m: float) -> None:
    """In double precision, so that the same depth in any unit gives the same metres."""
    for index in range(len(values)):
        depth = values[index] * unit_m
        values[index] = depth if 0 < depth < FARTHEST_M else np.float32(np.nan)


@kernel
def _average(
    depth_m: Floats, nearest: Floats, room: Floats, noises: Floats, rates: Floats, noise: np.float32, flags: Bools
) -> None:
    """Mark which of (pixels,) have moved and which are the room, and average those in. It has no branch, for speed."""
    f32 = np.float32
    for pixel in range(len(depth_m)):
        now, known, rate, own_noise = f32(1) / depth_m[pixel], room[pixel], rates[pixel], noises[pixel]
        # A room that is the mean of few readings errs too.
        noisy = f32(_DEVIATIONS) * max(own_noise, noise) * (f32(1) + f32(0.7) * rate)
        least = f32(_MARGIN_M) * now * now + f32(_LEAST_MARGIN)
        margin = noisy if noisy > least else least
        same = (abs(now - known) <= margin) & (known > 0)
        flags[0, pixel], flags[1, pixel] = now > nearest[pixel] + margin, same
        change, taken = (now - known if same else f32(0)), (rate if same else f32(0))
        room[pixel] = known + taken * change
        noises[pixel] = own_noise + f32(0.5) * taken * (f32(1.25) * abs(change) - own_noise)
        rates[pixel] = max(rate - f32(0.7) * taken * taken, f32(_LEAST_RATE))


@kernel
def _replace(
    depth_m: Floats,
    due: Ints,
    same: Bools,
    room: Floats,
    rates: Floats,
    timers_s: Floats,
    elapsed_s: float,
    kept: Floats,
) -> None:
    """Take in what has differed from the room for long enough. ``timers_s`` are how long that has been, each way.

    ``due`` are the flat indices of the pixels that differ, or did in the last frame.
    """
    for pixel in due:
        row, column = divmod(np.uint32(pixel), np.uint32(depth_m.shape[1]))
        if same[row, column]:
            timers_s[row, column, _NEARER] = timers_s[row, column, _FARTHER] = timers_s[row, column, _BLANK] = 0
            continue
        now, known = 1 / depth_m[row, column], room[row, column]
        if now > known:
            near_someone = False
            for at in range(len(kept)):
                aside = max(abs(column - kept[at, 0]), abs(row - kept[at, 1]))
                near_someone |= aside < kept[at, 2] and now * kept[at, 3] > 1
            if near_someone:
                continue
            timer, limit_s = _NEARER, _SETTLED_S if known > 0 else _FLICKER_S
        elif now < known:
            timer, limit_s = _FARTHER, _REVEALED_S
        else:
            timer, limit_s, now = _BLANK, _GONE_S, 0.0
        timers_s[row, column, timer] += elapsed_s
        if timers_s[row, column, timer] > limit_s:
            room[row, column], rates[row, column] = now, _FIRST_RATE
            timers_s[row, column, _NEARER] = timers_s[row, column, _FARTHER] = timers_s[row, column, _BLANK] = 0
