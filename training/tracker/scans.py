"""A training picture as a random sensor reads it, and as the tracker would have it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ergodepth.body.aiming import unit
from ergodepth.core.postures import POSTURES
from ergodepth.simulate.cameras import random_sensor
from ergodepth.simulate.sensor import Sensor, blotches
from ergodepth.tracking.network.view import VIEW, blanked_m
from ergodepth.tracking.scene.floor import Floor
from ergodepth.tracking.scene.frame import SegmentedFrame
from ergodepth.tracking.scene.quality import QUALITY, evened_m
from training.tracker.pictures import ANY_PART, LOAD, OTHER_PERSON, UNRECORDED_BIT, WINDOW, WINDOW_M, Picture

LEAST_SEEN_M2 = 0.06
MOVED_BIT = 128
_ROWS, _COLUMNS = np.mgrid[:WINDOW, :WINDOW].astype(np.float32)
_SLEEVES, _TROUSERS = [9, 10, 11, 12], [2, 3, 4, 5]
_DARK = {
    0.22: [8],
    0.05: _SLEEVES,
    0.07: _TROUSERS,
    0.15: [6, 7],
    0.03: [1],
    0.04: [1, *_SLEEVES, *_TROUSERS, ANY_PART],
}
"""How often these labels are dark: hair, sleeves, trousers, shoes, a vest, and overalls."""
_RESTING = [POSTURES.index(name) for name in ("sit", "lie")]
_UPRIGHT = [POSTURES.index(name) for name in ("stand", "sit", "kneel", "squat")]


@dataclass(frozen=True, eq=False)
class Scan:
    """A picture as one sensor read it."""

    picture: Picture
    sensor: Sensor
    depth_m: np.ndarray
    moved: np.ndarray
    labels: np.ndarray
    cut_out: bool
    """Whether it is to be shown with the room taken away, as some data sets have it."""

    @property
    def seen_m2(self) -> float:
        return np.count_nonzero(_is_person(self.labels) & np.isfinite(self.depth_m)) * (WINDOW_M / WINDOW) ** 2


def _is_person(labels: np.ndarray) -> np.ndarray:
    return (labels > 0) & (labels <= ANY_PART)


def _read(picture: Picture, labels: np.ndarray, sensor: Sensor, rng) -> tuple[np.ndarray, np.ndarray]:
    """The sensor's readings, and which of them background subtraction would call moved."""
    true_m, lens, dark = picture.depth_m.astype(np.float32), picture.intrinsics, np.zeros(256, np.float32)
    for probability, parts in _DARK.items():
        if rng.random() < probability:
            dark[parts] = rng.uniform(0.15, 0.85)
    dark[0], dark[LOAD] = rng.uniform(0, 0.5, 2) ** 2 * 2 * (rng.random(2) < 0.25)
    ripples = sensor.waves(true_m.shape, lens.fx, rng) if sensor.ripples_m else np.float32(0)
    empty_m, before = picture.empty_m.astype(np.float32), None
    if sensor.lag_s and rng.random() < 0.3:
        before = np.minimum(np.roll(np.where(labels > 0, true_m, np.inf), rng.integers(-5, 6), 1), empty_m), 0.05
    reading_m = sensor.measure(true_m, lens, rng, dark=dark[labels], ripples=ripples, before=before)
    if coarse := sensor.disparity_step > QUALITY.coarse_per_m:
        reading_m = evened_m(reading_m, lens, sensor.disparity_step)
    room = sensor.expected(empty_m, lens.fx) + sensor.ripples_m * ripples
    room = cv2.dilate(room, None) if rng.random() < 0.6 else room
    margin = max(rng.uniform(0.003, 0.009), rng.uniform(2.2, 5) * sensor.deviation, coarse * sensor.disparity_step / 2)
    return reading_m, 1 / reading_m > room + margin + rng.uniform(0.03, 0.06) / reading_m**2


def _shown(labels: np.ndarray, true_m: np.ndarray, reading_m: np.ndarray, sensor: Sensor) -> np.ndarray:
    """Labels of the readings: where an edge has wandered they follow it, and a ramp belongs to neither side."""
    spread = np.ones((7, 7) if sensor.swelling > 0.008 else (5, 5) if sensor.window else (3, 3), np.uint8)
    nearest_m = cv2.erode(np.where(labels > 0, true_m, np.float32(99)), spread)
    slack_m = (
        0.12
        + 2 * np.linalg.norm([sensor.deviation, sensor.ripples_m, sensor.disparity_step / 4]) * true_m.clip(0, 7) ** 2
    )
    as_true = ~(np.abs(reading_m - true_m) > slack_m)
    grown = ~as_true & (np.abs(reading_m - nearest_m) < 0.15)
    return np.where(grown & (labels == 0), cv2.dilate(labels, spread), labels * (as_true | grown))


def _as_learned(moved: np.ndarray, picture: Picture, reading_m: np.ndarray, someone: bool, rng) -> np.ndarray:
    """What a background that was learned with the person in it, or before the furniture was moved, calls moved."""
    mode, (row, column) = rng.random(), rng.normal(WINDOW / 2, 14, 2)
    around = ((_ROWS - row) / 2) ** 2 + (_COLUMNS - column) ** 2 < (rng.uniform(0.15, 0.6) * WINDOW / WINDOW_M) ** 2
    still = (0.42 if picture.posture in _RESTING else 0.17) if someone else 0.35
    if mode < still:
        moved = moved & False
    elif mode < still + 0.09:
        moved = moved & ~around
    elif not someone and mode > 0.8:
        moved = moved | (around & (np.abs(reading_m - picture.aim_m) < rng.uniform(0.2, 0.5)))
    if rng.random() < 0.3:
        moved = moved | (blotches(moved.shape, rng) > rng.uniform(1.3, 2.6))
    return moved


def _add_strays(depth_m: np.ndarray, moved: np.ndarray, labels: np.ndarray, away_m: float, rng) -> None:
    """Readings that float beside edges and holes, as compression leaves them."""
    edges = np.flatnonzero(~(np.abs(np.diff(depth_m, axis=1, prepend=np.nan)) < 0.15))
    rows, columns = np.divmod(edges[rng.random(len(edges)) < rng.uniform(0.02, 0.4)], WINDOW)
    beside = np.isfinite(depth_m[rows, columns - 1]) | np.isfinite(depth_m[rows, columns])
    strays = rows[beside], columns[beside]
    depth_m[strays], moved[strays] = np.maximum(away_m + rng.uniform(-1.3, 1, beside.sum()), 0.3), True
    labels[strays] = 0


def _outside_frame(person: np.ndarray, at_worktop: bool, rng) -> np.ndarray:
    """Beyond the edges of a frame that now and then cuts the person."""
    rows, columns = np.flatnonzero(person.any(1)), np.flatnonzero(person.any(0))
    cuts = [(0.04, 0.25), (0.35, 0.3) if at_worktop else (0.15, 0.55), (0.035, 0.6), (0.035, 0.6)]
    if len(rows) and rows[-1] - rows[0] < 45 and not at_worktop:  # Someone near the floor is often below the edge.
        cuts[1:] = (0.27, 0.55), (0.1, 0.5), (0.1, 0.5)
    if not len(rows):  # An edge must not be a sign that someone is there.
        rows, columns = WINDOW // 2 + np.array([[-45, 45], [-20, 20]])
        cuts = [(0.06, 0.25), (0.15, 0.55), (0.08, 0.6), (0.08, 0.6)]
    outside = np.zeros(person.shape, bool)
    for side, (seen, (probability, deepest)) in enumerate(zip([rows, rows, columns, columns], cuts, strict=True)):
        if rng.random() < probability:
            cut = rng.uniform(-0.3, deepest) * (seen[-1] - seen[0])
            along, across = (_ROWS, _COLUMNS) if side < 2 else (_COLUMNS, _ROWS)
            along = along + rng.normal(0, 0.06) * (across - WINDOW / 2)
            outside |= along > seen[-1] - cut if side % 2 else along < seen[0] + cut
    return outside


def _as_found(picture: Picture, sensor: Sensor, known: bool, rng) -> tuple[np.ndarray, np.ndarray | None]:
    """Up and the floor's plane as the tracker would find them: a little off, and now and then a worktop."""
    floor, centre_m = picture.floor, np.array([0, 0, picture.aim_m])
    if not known or floor[3] == 0 or rng.random() < (0.5 if picture.worktop_m or picture.kinect_joints else 0.13):
        return unit(floor[:3] + rng.normal(0, 0.08, 3)), None
    off = 0.02 + 5 * sensor.ripples_m
    up = unit(floor[:3] + rng.normal(0, off, 3))
    height_m = floor[3] + (floor[:3] - up) @ centre_m + rng.normal(0, off)
    return up, np.append(up, height_m - picture.worktop_m * (rng.random() < 0.12))


def read(picture: Picture, rng: np.random.Generator, sensor: Sensor | None = None) -> Scan:
    labels, sensor = picture.labels % UNRECORDED_BIT, sensor or random_sensor(rng)
    cut_out = _is_person(labels).any() and rng.random() < (0.25 if picture.kinect_joints else 0.05)
    if picture.kinect_joints and (cut_out or not sensor.window):  # It has been through a Kinect already.
        sensor = replace(Sensor(), ragged=0.0003, noise_m=0.0005, disparity_step=1e-5, baseline_m=0, edge_holes=0)
    depth_m, moved = _read(picture, labels, sensor, rng)
    labels = _shown(labels, picture.depth_m.astype(np.float32), depth_m, sensor)
    return Scan(picture, sensor, depth_m, moved, labels, cut_out)


def as_segmented(scan: Scan, rng: np.random.Generator) -> tuple[SegmentedFrame, Floor]:
    """Return a scan as the tracker would have it, with its true floor."""
    picture, depth_m = scan.picture, scan.depth_m.copy()
    moved = _as_learned(scan.moved, picture, depth_m, scan.seen_m2 > 0, rng)
    depth_m[picture.labels >= UNRECORDED_BIT] = VIEW.outside_m / 2
    floor = Floor(picture.floor[:3], picture.floor[3] or 1.35, seen=bool(picture.floor[3]))
    return SegmentedFrame(depth_m, moved, picture.intrinsics, scan.sensor.deviation), floor


def as_tracked(scan: Scan, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Return all that a view is made from, with the truth. A floor of zeros is not known."""
    picture, sensor, moved, cut_out = scan.picture, scan.sensor, scan.moved, scan.cut_out
    depth_m, labels, unrecorded = scan.depth_m.copy(), scan.labels.copy(), picture.labels >= UNRECORDED_BIT
    someone = _is_person(labels).any()
    if cut_out:
        depth_m[(labels == 0) & (depth_m > picture.aim_m - 0.5)] = np.nan
        moved = labels > 0
    else:
        moved = _as_learned(moved.copy(), picture, depth_m, someone, rng)
        if sensor.step_m > 0.005 and rng.random() < 0.8:
            _add_strays(depth_m, moved, labels, picture.aim_m, rng)
    if rng.random() < 0.5:  # As the tracker shows someone whom it follows too.
        others = labels == OTHER_PERSON
        depth_m[others], moved[others], labels[others] = blanked_m(depth_m[others], picture.aim_m), False, 0
    outside, edge = _outside_frame(_is_person(labels), picture.worktop_m > 0, rng), rng.random()
    if edge < 0.3:
        depth_m[unrecorded], labels[unrecorded] = np.nan, 0
    outside |= unrecorded & (edge > 0.6)
    depth_m[outside], labels[outside] = VIEW.outside_m / 2, 0

    up, floor = _as_found(picture, sensor, not cut_out, rng)
    upside_down = rng.random() < (0.025 if picture.posture in _UPRIGHT else 0.0 if someone else 0.05)
    if upside_down:
        up, floor = -up, None if floor is None else np.append(-up, rng.uniform(2.3, 3.0) - floor[3])
    stature_m, mass_kg, male = picture.traits
    numbers = {
        "aim_m": picture.aim_m,
        "up": up,
        "floor": np.zeros(4) if floor is None else floor,
        "keypoints_m": picture.keypoints_m,
        "posture": picture.posture,
        "traits": [stature_m, mass_kg / stature_m**2, male],
        "kinect": picture.kinect_joints,
    }
    marks = labels * (not upside_down) + MOVED_BIT * moved
    images = {"depth_m": depth_m.clip(max=99).astype(np.float16), "marks": marks.astype(np.uint8)}
    return images | {name: np.asarray(value, np.float32) for name, value in numbers.items()}
