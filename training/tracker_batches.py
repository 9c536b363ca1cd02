"""Batches for the joint network: stored pictures, viewed anew each time through the product's own ``View``."""

from pathlib import Path

import numpy as np
from tracker_scenes import WINDOW, WINDOW_M, unpacked

from ergodepth.body.aiming import unit
from ergodepth.capture.view import HALF_WIDTH_M, SIZE, View
from ergodepth.core.camera import Intrinsics
from ergodepth.core.joints import JOINT_NAMES
from ergodepth.posture.keypoints import KEYPOINT_COUNT, MIRRORED_KEYPOINTS, MIRRORED_PARTS

MARGIN = 48
"""Empty pixels round a window, so that its edge does not tell the network where the person is."""
LEAST_SEEN_M2 = 0.06
_MIRRORED_LABELS = np.append(0, MIRRORED_PARTS + 1)
_ROWS, _COLUMNS = np.mgrid[:WINDOW, :WINDOW].astype(np.float32)


def _example(depth_m, moved, person, intrinsics, floor, centre_m, keypoints_m, rng, scale=1.0) -> dict:
    """``person`` has each pixel's part plus one. ``floor`` with a height of zero gives only the direction up."""
    known, mirrored = floor[3] > 0, rng.random() < 0.5
    up = unit(floor[:3] + rng.normal(0, 0.02 if known else 0.1, 3))
    height_m = floor[3] + (floor[:3] - up) @ centre_m + rng.normal(0, 0.02)
    aim_m = centre_m + rng.normal(0, 0.25 if rng.random() < 0.17 else 0.05, 3)
    view = View.at(aim_m, up, mirrored=mirrored, half_width_m=HALF_WIDTH_M * scale)
    channels, pixels = view.picture(depth_m, moved, intrinsics, np.append(up, height_m) if known else None)
    parts = person.ravel()[pixels[::2, ::2]] * (pixels[::2, ::2] >= 0)
    parts = _MIRRORED_LABELS[parts] if mirrored else parts
    keypoints = view.from_camera(keypoints_m)
    return {
        "view": channels,
        "parts": parts.reshape(12, 4, 12, 4).transpose(0, 2, 1, 3).reshape(-1, 16),
        "keypoints": keypoints[MIRRORED_KEYPOINTS] if mirrored else keypoints,
        "seen_m2": np.count_nonzero(parts) * (4 * HALF_WIDTH_M / SIZE) ** 2,
        "mirrored": mirrored,
    }


def _frame_edges(person: np.ndarray, rng: np.random.Generator) -> tuple[int, int, int, int]:
    """Top, bottom, left and right of a frame that now and then cuts the person."""
    edges = [0, len(person), 0, len(person)]
    rows, columns = np.flatnonzero(person.any(1)), np.flatnonzero(person.any(0))
    cuts = [(0.04, 0.25), (0.17, 0.55), (0.03, 0.5), (0.03, 0.5)]
    if len(rows) and rows[-1] - rows[0] < 45:  # Someone near the floor is often below the picture's edge.
        cuts[1] = (0.3, 0.55)
    if not len(rows):  # An edge must not be a sign that someone is there.
        rows, columns = len(person) // 2 + np.array([[-45, 45], [-20, 20]])
        cuts = [(0.06, 0.25), (0.2, 0.55), (0.15, 0.6), (0.15, 0.6)]
    for side, (seen, (chance, deepest)) in enumerate(zip([rows, rows, columns, columns], cuts, strict=True)):
        if rng.random() < chance:
            cut = rng.uniform(-0.15, deepest) * (seen[-1] - seen[0]) - rng.uniform(0, 4)
            edges[side] = max(int(seen[-1] - cut if side % 2 else seen[0] + cut), 0)
    return edges[0], max(edges[1], edges[0] + 1), edges[2], max(edges[3], edges[2] + 1)


def _add_strays(depth_m: np.ndarray, moved: np.ndarray, person: np.ndarray, away_m: float, rng) -> None:
    """Readings that float beside edges and holes, as compression and smoothing leave them."""
    edges = np.flatnonzero(~(np.abs(np.diff(depth_m, axis=1, prepend=np.nan)) < 0.15))
    rows, columns = np.divmod(edges[rng.random(len(edges)) < rng.uniform(0.02, 0.4)], WINDOW)
    beside = np.isfinite(depth_m[rows, columns - 1]) | np.isfinite(depth_m[rows, columns])
    strays = rows[beside], columns[beside]
    depth_m[strays], moved[strays] = np.maximum(away_m + rng.uniform(-1.3, 1, beside.sum()), 0.3), True
    person[strays] = 0


def synthetic_example(sample: np.void, rng: np.random.Generator) -> dict:
    floor, mode = sample["floor"].astype(float), rng.random()
    inner = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
    depth_m = np.full((WINDOW + 2 * MARGIN,) * 2, np.nan, np.float32)
    moved, person = np.zeros(depth_m.shape, bool), np.zeros(depth_m.shape, np.uint8)
    depth_m[inner], moved[inner], person[inner] = unpacked(sample)
    if mode < (0.15 if sample["seen_m2"] else 0.5):  # There from the first frame on.
        moved[:] = False
    elif mode < 0.24:  # There from the first frame on, and partly moved since.
        row, column, radius_m = *rng.normal(WINDOW / 2, 16, 2), rng.uniform(0.15, 0.6)
        moved[inner] &= ((_ROWS - row) / 2) ** 2 + (_COLUMNS - column) ** 2 > (radius_m * WINDOW / WINDOW_M) ** 2
    elif mode > 0.9:  # Already cut out.
        depth_m[(person == 0) & (depth_m > sample["centre"][2] - 0.5)] = np.nan
        moved, floor[3] = person > 0, 0
    if mode < 0.9 and rng.random() < 0.3:
        _add_strays(depth_m[inner], moved[inner], person[inner], sample["centre"][2], rng)
    if rng.random() < 0.06:
        floor[3] = 0
    top, bottom, left, right = _frame_edges(person, rng)
    depth_m, moved, person = (np.ascontiguousarray(a[top:bottom, left:right]) for a in (depth_m, moved, person))
    middle, focal = MARGIN + (WINDOW - 1) / 2, float(sample["focal"])
    intrinsics = Intrinsics(focal, focal, middle - left, middle - top, *depth_m.shape[::-1])
    scale = rng.uniform(0.96, 1.04)
    example = _example(depth_m, moved, person, intrinsics, floor, sample["centre"], sample["keypoints"], rng, scale)
    stature_m, mass_kg, male = sample["traits"]
    traits = np.array([(stature_m / scale - 1.7) / 0.1, np.log(mass_kg / stature_m**2 / 24) / 0.15, male])
    return example | {"posture": int(sample["posture"]), "traits": traits, "real": False}


def read_real(folder: Path) -> list[tuple]:
    """Every other frame of cut-out people with Kinect's joints: millimetres, intrinsics and (26, 3) keypoints."""
    frames = []
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as clip:
            depth, keypoints_m = clip["depth"], np.full((len(clip["time_s"]), KEYPOINT_COUNT, 3), np.nan)
            keypoints_m[:, [JOINT_NAMES.index(name) for name in clip["reference_names"]]] = clip["reference_joints"]
            intrinsics = Intrinsics(*clip["intrinsics"], depth.shape[2], depth.shape[1])
            pairs = zip(depth[::2].copy(), keypoints_m[::2], strict=True)
            frames += [(image, intrinsics, points) for image, points in pairs if image.any()]
    return frames


def real_example(frame: tuple, rng: np.random.Generator) -> dict:
    millimetres, intrinsics, keypoints_m = frame
    person = millimetres > 0
    depth_m = np.where(person, millimetres * np.float32(0.001), np.float32(np.nan))
    points_m = intrinsics.every(4).unproject(depth_m[::4, ::4])[person[::4, ::4]]
    lowest, highest = points_m.min(0), points_m.max(0)
    centre_m = np.append((lowest + highest)[:2] / 2, np.median(points_m[:, 2]) + 0.05)
    if rng.random() < 0.2:
        top = int(intrinsics.project(centre_m + np.array([0, rng.uniform(0, 0.6), 0]))[1])
        depth_m[top:], person[top:] = 1.0, False
    floor = np.array([0, -1, 0, highest[1] + 0.03 if rng.random() < 0.4 else 0])
    example = _example(
        depth_m, person, person.view(np.uint8), intrinsics, floor, centre_m, keypoints_m, rng, rng.uniform(0.92, 1.14)
    )
    return example | {"posture": -1, "traits": np.zeros(3), "real": True}


def collate(examples: list[dict]) -> dict[str, np.ndarray]:
    return {name: np.array([example[name] for example in examples], np.float32) for name in examples[0]}
