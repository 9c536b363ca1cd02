"""What structured-light and stereo cameras do to true depth."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from ..core.arrays import Floats, Ints
from ..core.camera import Intrinsics
from ..core.jit import kernel

_FIELD = 512


@dataclass(frozen=True)
class Sensor:
    """The defaults are close to a first-generation Kinect. Angles are as seen from the camera, in radians."""

    ragged: float = 0.0018
    """How far edges wander."""
    noise_m: float = 0.0012
    """At one metre; it grows with the square of the distance."""
    waves_m: float = 0.0004
    """Likewise, for the slow waves of stereo matching."""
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

    @staticmethod
    def sample(rng: Generator) -> "Sensor":
        u, stereo, lossy = rng.uniform, rng.random() < 0.3, rng.random() < 0.35
        return Sensor(
            ragged=u(0.0003, 0.004),
            noise_m=u(0.0002, 0.002),
            waves_m=u(0.001, 0.004) if stereo else u(0, 0.001),
            disparity_step=u(0.0005, 0.0032),
            step_m=u(0.01, 0.035) if lossy else 0.001,
            baseline_m=rng.choice([-1, 1]) * u(0, 0.095),
            edge_holes=u(0, 0.9) ** 2,
            speckle=u(2.1, 4.5),
            smear=u(0, 0.5) if stereo or lossy else 0.0,
        )

    def measure(self, depth_m: Floats, intrinsics: Intrinsics, rng: Generator) -> Floats:
        """Return what the sensor reads from a true float32 depth image; NaN for no reading, or nothing there."""
        settings = (self.ragged * intrinsics.fx, self.noise_m, self.waves_m, self.disparity_step, self.step_m)
        holes = (self.baseline_m * intrinsics.fx, self.edge_holes, self.speckle, self.smear)
        reading_m = np.empty_like(depth_m)
        _degrade(depth_m, _fields(), rng.integers(_FIELD, size=2), np.array(settings + holes), intrinsics.fx, reading_m)
        return reading_m


@cache
def _fields() -> Floats:
    """Standard normal noise of several grains: edges across and down, depth, waves, edge holes and blotches."""
    white = np.random.default_rng(0).standard_normal((6, _FIELD, _FIELD), np.float32)
    fields = [cv2.GaussianBlur(w, (0, 0), s) for w, s in zip(white, (1, 1, 0.6, 5, 1.5, 1.8), strict=True)]
    return np.stack([field / field.std() for field in fields], -1)


def blotches(shape: tuple[int, ...], rng: Generator) -> Floats:
    """Return a standard normal field with a grain of a few pixels."""
    rows, columns = ((np.arange(count) + rng.integers(_FIELD)) % _FIELD for count in shape)
    return np.asarray(_fields()[..., 5][rows[:, None], columns])


@kernel
def _degrade(depth_m: Floats, fields: Floats, start: Ints, settings: Floats, focal: float, out: Floats) -> None:
    rows, columns = depth_m.shape
    ragged, baseline = settings[0], settings[5]
    for row in range(rows):
        lit_from = -1e9
        for step in range(columns):
            column = columns - 1 - step if baseline > 0 else step
            noise = fields[(row + start[0]) % _FIELD, (column + start[1]) % _FIELD]
            v = min(max(int(row + ragged * noise[1] + 0.5), 0), rows - 1)
            u = min(max(int(column + ragged * noise[0] + 0.5), 0), columns - 1)
            z = min(depth_m[v, u], 99.0)
            across = min(depth_m[v, min(max(u + (1 if noise[2] > 0 else -1), 0), columns - 1)], 99.0)
            down = min(depth_m[min(max(v + (1 if noise[3] > 0 else -1), 0), rows - 1), u], 99.0)
            other = across if abs(across - z) > abs(down - z) else down
            slope = abs(other - z) * focal / z
            # Along a row the projector meets surfaces in order; one that is out of order lies in a shadow.
            projected = step + abs(baseline) / z
            shadowed = projected < lit_from - 0.5
            lit_from = max(lit_from, projected)
            doubt = settings[6] * min(max(slope - 3, 0.0) / 4, 1.0 if other < z else 0.6)
            if z > 12 or shadowed or noise[5] > settings[7] or (doubt > 0 and noise[4] > 2 - 3.3 * doubt):
                out[row, column] = np.nan
                continue
            if slope > 8 and other < 12 and abs(noise[1]) < settings[8]:
                z += (other - z) * min(abs(noise[0]) * 0.3, 1.0)
            z += z * z * (settings[1] * noise[2] + settings[2] * noise[3]) + 0.3 * settings[4] * noise[4]
            z = 1 / (np.rint(1 / (z * settings[3])) * settings[3])
            out[row, column] = np.rint(z / settings[4]) * settings[4]
