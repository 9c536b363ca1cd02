"""What structured-light, stereo and time-of-flight cameras do to true depth.

Angles are as seen from the camera, in radians, so that one sensor serves every resolution. Triangulation errs evenly
in inverse depth, in 1 / metres: an error of 0.005 is 5 mm at one metre and 8 cm at four.
"""

import math
from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from ..core.arrays import Floats, Ints
from ..core.camera import Intrinsics
from ..core.jit import kernel

_FIELD = 512
_RANGE_M, _BEYOND_M = 12.0, 99.0
_WAVE_ASPECT = 1.45
"""A RealSense's waves are this much wider than high."""

_EDGE_RATIO = 0.9
"""Only what is nearer than this times its surroundings swells. A floor's slope is no edge."""


@dataclass(frozen=True)
class Sensor:
    """The defaults are close to a first-generation Kinect."""

    ragged: float = 0.0018
    """How far edges wander from pixel to pixel."""
    noise_m: float = 0.0012
    """At one metre; it grows with the square of the distance."""
    waves_m: float = 0.0004
    """Likewise, for the waves of stereo matching, which are new in each frame."""
    disparity_step: float = 0.0029
    """In 1 / metres."""
    step_m: float = 0.001
    baseline_m: float = 0.075
    """The projector's shadow falls to the left of things, or to the right if this is negative."""
    edge_holes: float = 0.2
    """About the share of edges and grazing surfaces that give no reading."""
    speckle: float = 2.9
    """Blotches give no reading where a standard normal field exceeds this."""
    smear: float = 0.0
    """The share of edge pixels that float between the near and the far surface."""
    wave_grain: float = 0.012
    """The deviation of the Gaussian over which waves are alike."""
    ripples_m: float = 0.0
    """As ``waves_m``, for waves that stay where they are."""
    window: float = 0.0
    """Half the width of the matching window. Nearer things grow by a part of it, and thinner ones vanish."""
    swelling: float = 0.0
    """Nearer things grow by this on every side, as when a driver thins the picture and fills its holes."""
    wobble: float = 0.0
    """How far whole stretches of an edge wander."""
    filled: bool = False
    """Whether the driver fills each hole from its left."""
    blur: float = 0.0
    """The deviation of the driver's spatial filter, which makes ramps of edges."""
    blur_limit: float = np.inf
    """The most that the filter changes an inverse depth by."""
    lag_s: float = 0.0
    """The time constant of the driver's temporal filter."""
    jitter_m: float = 0.0
    """Time of flight's noise, at any distance."""

    @property
    def deviation(self) -> float:
        """Of an inverse depth, from one frame to the next."""
        return float(np.hypot(self.waves_m, self.noise_m * (0.3 if self.blur else 1)))

    def measure(
        self,
        depth_m: Floats,
        intrinsics: Intrinsics,
        rng: Generator,
        *,
        dark: Floats | None = None,
        ripples: Floats | None = None,
        before: tuple[Floats, float] | None = None,
    ) -> Floats:
        """Return what the sensor reads from a true float32 depth image; NaN for no reading, or nothing there.

        ``dark`` is the share of its readings that each pixel's surface loses. ``ripples`` is a field from ``waves``,
        the same for all frames of a camera. ``before`` is the true depth of the last frame, and how long ago that was.
        """
        focal, shape = intrinsics.fx, depth_m.shape
        seen_m = self._matched(np.fmin(depth_m, np.float32(_BEYOND_M)), focal, rng)
        if before is not None and self.lag_s:
            change = 1 / self._matched(np.fmin(before[0], np.float32(_BEYOND_M)), focal, rng) - 1 / seen_m
            # The filter lets a large change through at once, and trails behind a small one.
            seen_m = 1 / (1 / seen_m + np.float32(np.exp(-before[1] / self.lag_s)) * change * (np.abs(change) < 0.06))
        settings = (self.ragged * focal, self.noise_m, self.jitter_m, self.baseline_m * focal)
        settings_and_holes = np.array([*settings, self.edge_holes, self.speckle, self.smear])
        inverse = np.empty_like(depth_m)
        _degrade(seen_m, _fields(), rng.integers(_FIELD, size=2), settings_and_holes, focal, inverse)
        if dark is not None:
            inverse[_uniform_blotches(shape, rng) < dark] = np.nan
        if self.filled:
            _fill_from_left(inverse, max(round(0.08 * focal), 1))
        if self.blur:
            inverse = self._blurred(inverse, focal)
        # Waves are strongest where the scene has least texture, so their height varies over the picture.
        inverse += np.float32(self.waves_m) * self.waves(shape, focal, rng) * _patchiness(shape, focal, rng)
        if self.ripples_m:
            inverse += np.float32(self.ripples_m) * (self.waves(shape, focal, rng) if ripples is None else ripples)
        steps = np.array([self.disparity_step, self.step_m], np.float32)
        _to_steps(inverse, _fields(), rng.integers(_FIELD, size=2), steps)
        return inverse

    def waves(self, shape: tuple[int, ...], focal: float, rng: Generator) -> Floats:
        """Return a standard normal field of this sensor's waves."""
        grain = self.wave_grain * focal
        coarse, fine = (smooth_noise(shape, share * grain, rng, _WAVE_ASPECT) for share in (1.15, 0.4))
        return np.asarray(np.float32(0.94) * coarse + np.float32(0.34) * fine)

    def expected(self, depth_m: Floats, focal: float) -> Floats:
        """Return about the mean inverse depth that many frames of a still scene would give, less its ripples."""
        inverse = 1 / self._matched(np.fmin(depth_m, np.float32(_BEYOND_M)), focal, None)
        return self._blurred(inverse, focal) if self.blur else inverse

    def _matched(self, depth_m: Floats, focal: float, rng: Generator | None) -> Floats:
        if self.wobble and rng is not None:
            rows, columns = np.indices(depth_m.shape, np.float32)
            across, down = (self.wobble * focal * smooth_noise(depth_m.shape, 0.016 * focal, rng) for _ in range(2))
            maps = np.asarray(columns + across, np.float32), np.asarray(rows + down, np.float32)
            depth_m = np.asarray(cv2.remap(depth_m, *maps, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE))
        radius = self.window * focal
        if radius > 0.5:
            grown = np.asarray(cv2.erode(depth_m, _growth(round(0.6 * radius + 0.2))))
            depth_m = np.asarray(cv2.medianBlur(grown, 3 if radius < 1.5 else 5))
        if reach := round(self.swelling * focal):
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
            swollen_m = np.asarray(cv2.erode(depth_m, disc))
            depth_m = np.where(swollen_m < _EDGE_RATIO * depth_m, swollen_m, depth_m)
        return depth_m

    def _blurred(self, inverse: Floats, focal: float) -> Floats:
        read, sigma = np.isfinite(inverse), self.blur * focal
        size = (2 * round(2.2 * sigma * 1.15) + 1, 2 * round(2.2 * sigma) + 1)
        sums, weights = (
            cv2.GaussianBlur(image, size, sigmaX=1.15 * sigma, sigmaY=sigma)
            for image in (np.where(read, inverse, np.float32(0)), read.astype(np.float32))
        )
        change = np.clip(sums / (weights + np.float32(1e-6)) - inverse, -self.blur_limit, self.blur_limit)
        return np.asarray(inverse + change, np.float32)


@cache
def _growth(radius: int) -> Ints:
    """Matching runs along rows, so things grow more in width than in height."""
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * (radius // 3) + 1)))


@cache
def _fields() -> Floats:
    """Standard normal noise of several grains: edges across and down, depth, edge directions, edge holes, blotches."""
    white = np.random.default_rng(0).standard_normal((6, _FIELD, _FIELD), np.float32)
    fields = [cv2.GaussianBlur(w, (0, 0), s) for w, s in zip(white, (1, 1, 0.6, 5, 1.5, 1.8), strict=True)]
    return np.stack([field / field.std() for field in fields], -1)


@lru_cache(maxsize=96)
def _smooth_field(grain: float, aspect: float, size: int) -> Floats:
    rng, down, across = np.random.default_rng(0), max(2.7 * grain, 1.0), max(2.7 * grain * aspect, 1.0)
    knots = rng.standard_normal((int(size / down) + 2, int(size / across) + 2), np.float32)
    field = cv2.resize(knots, None, fx=across, fy=down, interpolation=cv2.INTER_CUBIC)
    return np.asarray((field - field.mean()) / field.std())


def smooth_noise(shape: tuple[int, ...], grain: float, rng: Generator, aspect: float = 1.0) -> Floats:
    """Return a standard normal field, like white noise blurred by ``grain`` pixels, and ``aspect`` times wider."""
    spare = 640
    field = _smooth_field(1.2 ** round(math.log(max(grain, 0.3), 1.2)), aspect, spare + -(-max(shape) // 128) * 128)
    top, left, flips = rng.integers(spare, size=3)
    cut = field[top : top + shape[0], left : left + shape[1]]
    return np.asarray(cut[:: 1 if flips & 1 else -1] * np.float32(1 if flips & 2 else -1))


def _patchiness(shape: tuple[int, ...], focal: float, rng: Generator) -> Floats:
    """A field of positive factors whose mean square is one, with the long tail that a real RealSense has."""
    return np.asarray(np.exp(np.float32(0.5) * smooth_noise(shape, 0.07 * focal, rng) - np.float32(0.5**2)))


def blotches(shape: tuple[int, ...], rng: Generator) -> Floats:
    """Return a standard normal field with a grain of a few pixels."""
    return smooth_noise(shape, 1.8, rng)


def _uniform_blotches(shape: tuple[int, ...], rng: Generator) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.85 * smooth_noise(shape, rng.uniform(0.5, 3), rng)))


@kernel
def _degrade(depth_m: Floats, fields: Floats, start: Ints, settings: Floats, focal: float, inverse: Floats) -> None:
    rows, columns = depth_m.shape
    ragged, noise_m, jitter_m, baseline, edge_holes, speckle, smear = settings
    for row in range(rows):
        lit_from = -1e9
        for step in range(columns):
            column = columns - 1 - step if baseline > 0 else step
            noise = fields[(row + start[0]) % _FIELD, (column + start[1]) % _FIELD]
            v = min(max(int(row + ragged * noise[1] + 0.5), 0), rows - 1)
            u = min(max(int(column + ragged * noise[0] + 0.5), 0), columns - 1)
            z = depth_m[v, u]
            across = depth_m[v, min(max(u + (1 if noise[2] > 0 else -1), 0), columns - 1)]
            down = depth_m[min(max(v + (1 if noise[3] > 0 else -1), 0), rows - 1), u]
            other = across if abs(across - z) > abs(down - z) else down
            slope = abs(other - z) * focal / z
            # Along a row the projector meets surfaces in order; one that is out of order lies in a shadow.
            projected = step + abs(baseline) / z
            shadowed = projected < lit_from - 0.5
            lit_from = max(lit_from, projected)
            doubt = edge_holes * min(max(slope - 3, 0.0) / 4, 1.0 if other < z else 0.6)
            if z > _RANGE_M or shadowed or noise[5] > speckle or (doubt > 0 and noise[4] > 2 - 3.3 * doubt):
                inverse[row, column] = np.nan
                continue
            if slope > 8 and other < _RANGE_M and abs(noise[1]) < smear:
                z += (other - z) * min(abs(noise[0]) * 0.3, 1.0)
            inverse[row, column] = 1 / (z + jitter_m * noise[2]) - noise_m * noise[2]


@kernel
def _fill_from_left(inverse: Floats, widest: int) -> None:
    for row in range(inverse.shape[0]):
        run = 0
        for column in range(1, inverse.shape[1]):
            run = run + 1 if np.isnan(inverse[row, column]) else 0
            if 0 < run <= widest:
                inverse[row, column] = inverse[row, column - 1]


@kernel
def _to_steps(image: Floats, fields: Floats, start: Ints, steps: Floats) -> None:
    """Inverse depths become depths, in whole steps of disparity and then of the stored unit."""
    for row in range(image.shape[0]):
        for column in range(image.shape[1]):
            z = 1 / (np.rint(image[row, column] / steps[0]) * steps[0])
            z += 0.3 * steps[1] * fields[(row + start[0]) % _FIELD, (column + start[1]) % _FIELD, 4]
            image[row, column] = np.rint(z / steps[1]) * steps[1] if 0 < z < _RANGE_M else np.nan
