"""Render the joint network's training pictures: python training/tracker_scenes.py MOCAP_FOLDER OUT_FOLDER SEED...

Each seed makes one shard of single frames. A picture is a window of the sensor around one person, or around none.
"""

import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from mocap import read_clips

from ergodepth.body.contact import UP
from ergodepth.body.kinematics import forward_kinematics, slerp
from ergodepth.body.stance import Stance, Y, turn, turned_whole
from ergodepth.core.camera import Intrinsics
from ergodepth.core.joints import Joint as J
from ergodepth.core.postures import POSTURES
from ergodepth.posture.keypoints import KEYPOINT_COUNT, PARTS, keypoints_of
from ergodepth.simulate import furniture, stage
from ergodepth.simulate.clothing import dress, sample_body
from ergodepth.simulate.poses import HANDS, HIPS, KNEES, Pose, posture_of, sample_arms, sample_pose, settled
from ergodepth.simulate.props import box, placed, touches
from ergodepth.simulate.sensor import Sensor, blotches

SHARD = 10_000
WINDOW, WINDOW_M = 128, 2.4
DEPTH_STEP_M, DEPTH_STEPS, MOVED_BIT, PART_SHIFT = 0.002, 2047, 1 << 11, 12
"""A pixel holds its depth about the centre's (0 for no reading), whether it moved, and its part plus one."""
SAMPLE = np.dtype(
    [
        ("pixels", np.uint16, (WINDOW, WINDOW)),
        ("focal", np.float32),
        ("floor", np.float32, 4),
        ("centre", np.float32, 3),
        ("keypoints", np.float32, (KEYPOINT_COUNT, 3)),
        ("rotvecs", np.float32, (24, 3)),
        ("posture", np.int8),
        ("traits", np.float32, 3),
        ("seen_m2", np.float32),
    ]
)
SHARES = {"stand": 0.2, "bend": 0.12, "squat": 0.1, "kneel": 0.07, "crawl": 0.09, "sit": 0.11, "lie": 0.11}
"""The rest is motion capture, and movements between two postures."""
LOW_SHARES = {"stand": 0.02, "bend": 0.1, "squat": 0.07, "kneel": 0.1, "crawl": 0.16, "sit": 0.1, "lie": 0.25}
FIRST_LOW_SEED = 100
"""Shards from this seed on dwell on the postures near the floor, which are the hardest to tell apart."""
BETWEEN = [
    ("stand", "squat"),
    ("bend", "squat"),
    ("stand", "sit"),
    ("kneel", "crawl"),
    ("crawl", "lie"),
    ("sit", "lie"),
]


def window_intrinsics(focal: float) -> Intrinsics:
    return Intrinsics(focal, focal, (WINDOW - 1) / 2, (WINDOW - 1) / 2, WINDOW, WINDOW)


def draw_pose(
    rest_m: np.ndarray, captured: np.ndarray, shares: dict, rng: np.random.Generator
) -> tuple[Pose, str | None]:
    names = [*SHARES, "captured", "between"]
    kind = names[rng.choice(len(names), p=[*shares.values(), 0.15, 0.05])]
    if kind in SHARES:
        return sample_pose(kind, rest_m, rng), kind
    if kind == "captured":
        rotvecs = captured[rng.integers(len(captured))].copy()
        free = Stance(neck=(rng.normal(5, 13), rng.normal(0, 14), 0), arms=sample_arms(rng)).rotvecs()
        replaced = slice(J.NECK, None) if rng.random() < 0.2 else [J.NECK, J.HEAD, J.LEFT_WRIST, J.RIGHT_WRIST]
        rotvecs[replaced] = free[replaced]
    else:
        start, end = (sample_pose(name, rest_m, rng).rotvecs for name in BETWEEN[rng.integers(len(BETWEEN))])
        rotvecs = slerp(start, end, rng.uniform(0.2, 0.8))
    pose = settled(rotvecs, (), rest_m)
    return pose, posture_of(forward_kinematics(pose.rotvecs, rest_m, pose.pelvis_m)[1])


def support(pose: Pose, posture: str | None, joints_m: np.ndarray, rng: np.random.Generator) -> tuple[Pose, np.ndarray]:
    """The seat or bed under a person who faces +Z."""
    height_m = joints_m[HIPS, 1].mean() - 0.1
    if posture == "sit" and height_m > 0.15 and rng.random() < 0.92:
        return pose, placed(furniture.seat(rng, height_m), np.eye(3), (0, 0, rng.uniform(-0.27, 0.09)))
    if (posture == "lie" or (posture == "sit" and height_m < 0.15)) and rng.random() < 0.42:
        height_m = rng.uniform(0.3, 0.65)
        size_m = np.ptp(joints_m, axis=0) + rng.uniform(0, 1.2, 3)
        bed = placed(furniture.block(size_m[0], height_m, size_m[2]), np.eye(3), joints_m.mean(0) * (1, 0, 1))
        return Pose(pose.rotvecs, pose.pelvis_m + UP * (height_m - rng.uniform(0, 0.1))), bed
    return pose, np.empty((0, 16))


def surroundings(keep_clear_m, eye_m, pieces, rng) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Fixed and lately moved furniture about the origin, with the camera on the +Z side."""
    u, fixed, loose = rng.uniform, [furniture.FLOOR], []
    clear_m = np.concatenate([keep_clear_m, eye_m[None]])
    for _ in range(rng.choice(3, p=[0.3, 0.45, 0.25])):
        facing = turn(Y, rng.normal(0, 55))
        behind_m = (clear_m @ facing[:, 2]).min() - 0.1 - rng.exponential(0.7)
        fixed.append(placed(box((0, 1.5, behind_m - 0.5), (u(1.5, 20), 3, 1)), facing, (0, 0, 0)))
    spots = [(rng.normal(0, 0.9), 0, rng.normal(-0.5, 0.55)) for _ in range(rng.integers(6))]
    for spot in spots + [eye_m * (1, 0, 1) * u(0.15, 0.6)] * (rng.random() < 0.06):
        piece = placed(pieces[rng.integers(len(pieces))], turn(Y, u(0, 360)), spot)
        if not touches(piece, clear_m, 0.06).any():
            (loose if rng.random() < 0.1 else fixed).append(piece)
    if rng.random() < 0.11:  # A bench or a board in front.
        z = u(0.4, max(0.6 * eye_m[2], 0.45))
        top_m = eye_m[1] + (u(0.2, 0.6) * keep_clear_m[:, 1].max() - eye_m[1]) * (1 - z / eye_m[2])
        bench = placed(furniture.block(u(0.6, 3), max(top_m, 0.1), u(0.03, 0.5)), np.eye(3), (u(-0.3, 0.3), 0, z))
        fixed += [] if touches(bench, clear_m, 0.03).any() else [bench]
    return fixed, loose


def lose_readings(reading_m, scene, bones, rng) -> None:
    """Dark hair, sleeves, trousers and floors."""
    grain = blotches(reading_m.shape, rng)
    dark = {0.25: [15], 0.05: [16, 17, 18, 19], 0.07: [1, 2, 4, 5], 0.15: [7, 8, 10, 11], 0.03: [0, 3, 6, 9]}
    for chance, joints in dark.items():
        if rng.random() < chance:
            reading_m[np.isin(bones, joints) & (grain > rng.uniform(-1.2, 1.2))] = np.nan
    if rng.random() < 0.3:
        reading_m[(scene.ids == stage.FIXED) & (grain > rng.uniform(-0.3, 2.0))] = np.nan


def render(person, previous, captured, shares, pieces, rng, out) -> tuple:
    u, rest_m = rng.uniform, person.body.joints_m
    pose, posture = draw_pose(rest_m, captured, shares, rng)
    pose, under = support(pose, posture, forward_kinematics(pose.rotvecs, rest_m, pose.pelvis_m)[1], rng)
    facing = turn(Y, rng.normal(0, 35) if rng.random() < 0.25 else u(0, 360))
    pose = Pose(turned_whole(pose.rotvecs, facing), facing @ pose.pelvis_m)
    turned, joints_m = forward_kinematics(pose.rotvecs, rest_m, pose.pelvis_m)
    keypoints_m = keypoints_of(turned, joints_m)
    centre_m, absent = (keypoints_m.min(0) + keypoints_m.max(0)) / 2, rng.random() < 0.11
    away_m = max(rng.triangular(1.0, 2.5, 6.2), keypoints_m[:, 2].max() + 0.6)
    eye_m = np.array([0, rng.triangular(0.45, 1.0, 2.7), away_m])
    fixed, loose = surroundings(centre_m[None] * UP - (0, 0, 0.4) if absent else keypoints_m, eye_m, pieces, rng)
    under = placed(under, facing, (0, 0, 0))
    fixed += [] if touches(under, eye_m[None], 0.1).any() else [under]
    if absent:
        piece = furniture.seat(rng, u(0.38, 0.6)) if rng.random() < 0.2 else pieces[rng.integers(len(pieces))]
        piece = placed(piece, turn(Y, u(0, 360)), (u(-0.3, 0.3), 0, u(-0.3, 0.3)))
        (loose if rng.random() < 0.6 else fixed).append(piece)
    elif rng.random() < 0.2 and 0.15 < (span_m := np.linalg.norm(np.subtract(*joints_m[HANDS, :]))) < 0.7:
        held = box(joints_m[HANDS, :].mean(0), (span_m, u(0.1, 0.4), u(0.1, 0.4)), facing)
        loose += [] if touches(held, joints_m[:16], 0.05).any() else [held]
    elif rng.random() < 0.06:
        loose.append(
            box(joints_m[HANDS[rng.integers(2)]], (u(0.03, 0.2), u(0.1, 0.6), u(0.03, 0.3)), turn(Y, u(0, 180)))
        )

    focal = WINDOW * np.linalg.norm(eye_m - centre_m) / WINDOW_M
    scene = stage.Stage(window_intrinsics(focal), stage.looking_at(eye_m, centre_m))
    scene.add_solids(np.concatenate(fixed))
    empty_m = scene.depth_m.copy()
    scene.add_solids(np.concatenate([np.empty((0, 16)), *loose]), stage.LOOSE)
    if previous and not absent and rng.random() < 0.07:
        shift_m = turn(Y, u(0, 360))[2] * u(0.65, 1.4)
        scene.add_bystander(previous[0], Pose(previous[1].rotvecs, previous[1].pelvis_m + shift_m))
    if not absent:
        scene.add_person(person, pose)
    reading_m = Sensor.sample(rng).measure(scene.depth_m, scene.intrinsics, rng)
    bones = shown_bones(scene, person, joints_m)
    lose_readings(reading_m, scene, bones, rng)
    out["focal"], out["floor"] = focal, (*(scene.to_camera(eye_m + UP)), eye_m[1])
    out["centre"], out["keypoints"], out["rotvecs"] = (
        scene.to_camera(centre_m),
        scene.to_camera(keypoints_m),
        pose.rotvecs,
    )
    store(out, reading_m, empty_m, scene, bones, rng)
    out["posture"] = POSTURES.index(posture) if posture else -1
    body = person.body
    out["traits"] = (body.stature_m, body.mass_kg, body.model.sex == "male")
    return (person, pose) if posture == "stand" else previous


@cache
def face_bones(model) -> np.ndarray:
    return model.weights.argmax(1)[model.faces[:, 0]]


def shown_bones(scene, person, joints_m) -> np.ndarray:
    """The joint that the skin at each pixel follows most, or -1. What is worn goes with the nearest of a few."""
    bones = np.where(scene.ids >= 0, face_bones(person.body.model).take(scene.ids, mode="clip"), -1)
    worn, wearers = scene.ids >= stage.WORN, np.array([J.HEAD, J.SPINE2, J.PELVIS, *HIPS])
    places_m = scene.to_camera((joints_m[wearers] + joints_m[[J.HEAD, J.SPINE2, J.PELVIS, *KNEES]]) / 2)
    points_m = scene.intrinsics.unproject(np.minimum(scene.depth_m, 99))[worn]
    bones[worn] = wearers[((points_m[:, None] - places_m) ** 2).sum(2).argmin(1)]
    return bones


def unpacked(sample: np.void) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A picture's depth, what moved, and each pixel's part plus one."""
    packed = sample["pixels"]
    steps = (packed & DEPTH_STEPS).astype(np.float32)
    depth_m = (steps - DEPTH_STEPS // 2) * np.float32(DEPTH_STEP_M) + sample["centre"][2]
    return np.where(steps > 0, depth_m, np.float32(np.nan)), packed & MOVED_BIT > 0, packed >> PART_SHIFT


def store(out, reading_m, empty_m, scene, bones, rng) -> None:
    """Subtract the background as the product does, flaws included, and pack each pixel."""
    nearest_m = cv2.erode(np.minimum(empty_m, 99), None) if rng.random() < 0.6 else empty_m
    moved = reading_m < nearest_m - rng.uniform(0.03, 0.06) - rng.uniform(0.003, 0.009) * reading_m**2
    if rng.random() < 0.4:
        moved |= blotches(moved.shape, rng) > rng.uniform(1.3, 2.6)
    skin_m = cv2.erode(np.where(scene.ids >= 0, scene.depth_m, np.float32(99)), None)
    person = (np.abs(reading_m - skin_m) < 0.12) & ((scene.ids >= 0) | (np.abs(reading_m - scene.depth_m) > 0.15))
    parts = np.where(bones >= 0, PARTS[bones] + 1, 0).astype(np.uint8)
    parts = np.where(parts, parts, cv2.dilate(parts, None)).astype(np.uint16) * person
    steps = np.rint((reading_m - out["centre"][2]) / DEPTH_STEP_M + DEPTH_STEPS // 2).clip(1, DEPTH_STEPS)
    steps = np.nan_to_num(steps).astype(np.uint16)
    out["pixels"] = steps | (moved & (steps > 0)) * np.uint16(MOVED_BIT) | parts << PART_SHIFT
    out["seen_m2"] = person.sum() * (WINDOW_M / WINDOW) ** 2


def make_shard(captured: np.ndarray, seed: int, count: int = SHARD) -> np.ndarray:
    rng, samples, previous = np.random.default_rng(seed), np.zeros(count, SAMPLE), None
    pieces = [furniture.any_piece(rng) for _ in range(count // 8 + 20)]
    shares = LOW_SHARES if seed >= FIRST_LOW_SEED else SHARES
    for index in range(count):
        if index % 8 == 0:
            person = dress(sample_body(rng), rng)
        previous = render(person, previous, captured, shares, pieces, rng, samples[index])
    return samples


def captured_poses(folder: Path, *, held_out: bool) -> np.ndarray:
    return np.concatenate([clip.rotvecs for clip in read_clips(folder, held_out=held_out)])


if __name__ == "__main__":
    cv2.setNumThreads(1)
    poses, folder = captured_poses(Path(sys.argv[1]), held_out=False), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for seed in sys.argv[3:]:
        np.save(folder / f"partial{seed}.npy", make_shard(poses, int(seed)))
        (folder / f"partial{seed}.npy").rename(folder / f"shard{int(seed):04}.npy")
