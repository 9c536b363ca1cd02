"""Silhouettes of simulated people as the tracker would cut them out, each with its posture and pose."""

from dataclasses import dataclass

import numpy as np

from ergodepth.core.joints import JOINT_COUNT
from ergodepth.core.postures import POSTURES
from ergodepth.posture.descriptor import POSE, describe, mirrored_descriptor
from ergodepth.posture.levelled import levelled_points_m
from ergodepth.tracking.network.detection import Detection
from ergodepth.tracking.network.joint_network import JointNetwork
from ergodepth.tracking.scene.floor import Floor
from ergodepth.tracking.scene.frame import SegmentedFrame
from training.tracker.scans import MOVED_BIT, as_tracked, read
from training.tracker.scenes import Material, SceneGenerator

LEAST_SEEN_M2, REAL_SHARE = 0.08, 0.03


@dataclass(frozen=True, eq=False)
class Look:
    """One scan of someone, and the truth."""

    segmented: SegmentedFrame
    floor: Floor
    detection: Detection
    posture: int
    """-1 between postures."""
    pose: np.ndarray
    """As a descriptor has it; NaN for a real person."""


def looks(material: Material, rng: np.random.Generator):
    """Yield scans for ever, with the frame's edge, the floor's error and the mask's mistakes that tracking has."""
    network, generator = JointNetwork(), SceneGenerator(material, rng)
    while True:
        picture = generator.picture("real_person" if rng.random() < REAL_SHARE else "worker")
        true_floor = Floor(picture.floor[:3], picture.floor[3])
        pose = describe(np.zeros(len(POSTURES)), true_floor.to_world(picture.keypoints_m[:JOINT_COUNT]))[POSE]
        tracked, centre_m = as_tracked(scan := read(picture, rng), rng), np.array([0, 0, picture.aim_m])
        up, height_m = tracked["up"].astype(float), float(tracked["floor"][3])
        if up @ true_floor.up < 0:
            continue
        inferred_m = true_floor.height_m(centre_m) - up @ centre_m + rng.normal(0, 0.08)
        floor = Floor(up, height_m or float(inferred_m), seen=bool(height_m))
        depth_m, moved = tracked["depth_m"].astype(np.float32), tracked["marks"] >= MOVED_BIT
        segmented = SegmentedFrame(depth_m, moved, picture.intrinsics, scan.sensor.deviation)
        detection = network.detect(segmented, floor, centre_m)
        if detection.plausible and detection.seen_m2 > LEAST_SEEN_M2:
            yield Look(segmented, floor, detection, picture.posture, pose)


def examples(material: Material, count: int, seed: int) -> dict[str, np.ndarray]:
    """Return so many: their points end to end, where each starts, their postures and their poses."""
    points_m, postures, poses = [], [], []
    for look, _ in zip(looks(material, np.random.default_rng(seed)), range(count), strict=False):
        levelled_m, hand = levelled_points_m(look.segmented, look.floor, look.detection)
        descriptor = np.append(np.zeros(len(POSTURES)), look.pose)
        points_m.append(levelled_m.astype(np.float16))
        postures.append(look.posture)
        poses.append((mirrored_descriptor(descriptor) if hand < 0 else descriptor)[POSE])
    starts = np.cumsum([0, *map(len, points_m)])
    return {
        "points_m": np.concatenate(points_m),
        "starts": starts,
        "postures": np.array(postures),
        "poses": np.float32(poses),
    }
