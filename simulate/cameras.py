"""Sensors that are like real makes of camera, and random ones for training."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from .sensor import Sensor

KINECT = Sensor()
REALSENSE = Sensor(
    ragged=0.002,
    noise_m=0.0012,
    waves_m=0.003,
    ripples_m=0.002,
    wave_grain=0.009,
    disparity_step=0.0015,
    baseline_m=0.05,
    edge_holes=0.3,
    speckle=2.6,
    smear=0.2,
    window=0.006,
    wobble=0.003,
)
"""A D400 at 848x480, with none of the driver's filters."""
FILTERED_REALSENSE = replace(
    REALSENSE,
    waves_m=0.006,
    ripples_m=0.007,
    wave_grain=0.025,
    disparity_step=0.003,
    window=0.018,
    swelling=0.012,
    wobble=0.006,
    filled=True,
    blur=0.012,
    lag_s=0.03,
)
"""A D400 at 424x240 with its holes filled and smoothed, as measured on a recording of a laboratory."""
TIME_OF_FLIGHT = Sensor(
    ragged=0.0005,
    noise_m=0.0002,
    waves_m=0.0001,
    jitter_m=0.003,
    disparity_step=1e-5,
    baseline_m=0.02,
    edge_holes=0.6,
    speckle=3.8,
    smear=0.8,
)
"""Like an Azure Kinect: sharp and even, with readings that fly between the two sides of an edge."""
SENSORS = {
    "kinect": KINECT,
    "realsense": REALSENSE,
    "filtered-realsense": FILTERED_REALSENSE,
    "time-of-flight": TIME_OF_FLIGHT,
}
"""Those on which the tracker's errors are calibrated."""
COARSE_STEREO = replace(REALSENSE, waves_m=0.002, ripples_m=0.001, disparity_step=0.03, baseline_m=0.075, smear=0.0)
"""Whole pixels of disparity, as an OAK-D gives at 640x400 without its subpixel mode."""
PHONE = Sensor(
    ragged=0.001,
    noise_m=0.0002,
    waves_m=0.0008,
    ripples_m=0.0015,
    wave_grain=0.02,
    disparity_step=1e-5,
    baseline_m=0.0,
    edge_holes=0.0,
    speckle=6.0,
    smear=1.0,
    window=0.004,
    wobble=0.003,
    blur=0.005,
)
"""An iPhone's LiDAR, which its camera's picture fills in: no holes, little noise, and soft edges."""
OTHER_SENSORS = {"coarse-stereo": COARSE_STEREO, "phone": PHONE}


def _structured_light(rng: Generator) -> Sensor:
    u, lossy = rng.uniform, rng.random() < 0.4
    return Sensor(
        ragged=u(0.0003, 0.004),
        noise_m=u(0.0002, 0.002),
        waves_m=u(0, 0.001),
        disparity_step=u(0.0005, 0.0032),
        step_m=u(0.01, 0.035) if lossy else 0.001,
        baseline_m=rng.choice([-1, 1]) * u(0, 0.095),
        edge_holes=u(0, 0.9) ** 2,
        speckle=u(2.1, 4.5),
        smear=u(0, 0.5) if lossy else 0.0,
        filled=rng.random() < 0.2,
        wobble=u(0.001, 0.004) if rng.random() < 0.25 else 0.0,
    )


def _raw_stereo(rng: Generator) -> Sensor:
    u = rng.uniform
    return Sensor(
        ragged=u(0.0005, 0.005),
        noise_m=u(0.0003, 0.003),
        waves_m=u(0.001, 0.0055),
        ripples_m=u(0, 0.004),
        wave_grain=u(0.005, 0.02),
        disparity_step=u(0.0005, 0.003),
        baseline_m=rng.choice([-1, 1]) * u(0.04, 0.095),
        edge_holes=u(0, 0.95),
        speckle=u(1.6, 3.8),
        smear=u(0, 0.6),
        window=u(0.002, 0.012),
        wobble=u(0.001, 0.006),
    )


def _filtered_stereo(rng: Generator) -> Sensor:
    u, harsh = rng.uniform, rng.uniform(0.15, 1.1)
    return replace(
        _raw_stereo(rng),
        waves_m=0.008 * harsh * u(0.5, 1.1),
        ripples_m=0.008 * harsh * u(0, 1.1),
        wave_grain=u(0.012, 0.035),
        window=0.026 * harsh * u(0, 1),
        swelling=0.022 * harsh * u(0.3, 1.1) * (rng.random() < 0.6),
        wobble=0.009 * harsh * u(0, 1),
        filled=rng.random() < 0.8,
        speckle=u(2, 4),
        blur=0.024 * harsh * u(0.55, 1.1),
        blur_limit=u(0.01, 0.05) if rng.random() < 0.25 else np.inf,
        lag_s=u(0, 0.08),
    )


def _coarse_stereo(rng: Generator) -> Sensor:
    u = rng.uniform
    return replace(_raw_stereo(rng), waves_m=u(0.0005, 0.004), disparity_step=u(0.013, 0.036), smear=0.0)


def _phone(rng: Generator) -> Sensor:
    u = rng.uniform
    return replace(
        PHONE,
        waves_m=u(0.0002, 0.002),
        ripples_m=u(0, 0.004),
        edge_holes=u(0, 1) * (rng.random() < 0.4),  # Readings of low confidence are dropped.
        smear=u(0.3, 2.0),
        window=u(0, 0.01),
        wobble=u(0.001, 0.006),
        blur=u(0.003, 0.009),
    )


def _time_of_flight(rng: Generator) -> Sensor:
    u = rng.uniform
    return replace(
        TIME_OF_FLIGHT,
        ragged=u(0, 0.002),
        noise_m=u(0, 0.0015),
        jitter_m=u(0.001, 0.012),
        edge_holes=u(0, 1),
        speckle=u(2.2, 4.5),
        smear=u(0.2, 2.0),
    )


def poor_sensor(rng: Generator) -> Sensor:
    """Return a camera whose depth is smoothed or comes in coarse steps."""
    kinds = (_filtered_stereo, _coarse_stereo, _phone)
    return kinds[rng.choice(len(kinds), p=[0.55, 0.35, 0.1])](rng)


def random_sensor(rng: Generator) -> Sensor:
    """Return a camera of any kind, with any settings."""
    kinds = (_structured_light, _raw_stereo, _filtered_stereo, _time_of_flight, _coarse_stereo, _phone)
    return kinds[rng.choice(len(kinds), p=[0.33, 0.14, 0.31, 0.09, 0.07, 0.06])](rng)
