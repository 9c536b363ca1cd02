"""What the classifier would be told of the joint network's training pictures."""

from pathlib import Path

import numpy as np
from tracker_scenes import unpacked, window_intrinsics

from ergodepth.capture.background import Scene
from ergodepth.capture.floor import Floor
from ergodepth.core.joints import JOINT_COUNT
from ergodepth.core.postures import POSTURES
from ergodepth.posture.descriptor import describe
from ergodepth.posture.network import JointNetwork

LEAST_SEEN_M2 = 0.1


def descriptors(shard_file: Path, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the descriptors and posture names of a shard's first ``count`` pictures of someone in a clear posture."""
    samples, network, rng, found = np.load(shard_file, mmap_mode="r"), JointNetwork(), np.random.default_rng(0), []
    chosen = np.flatnonzero((samples["posture"] >= 0) & (samples["seen_m2"] > LEAST_SEEN_M2))[:count]
    for sample in (samples[index] for index in chosen):
        depth_m, moved, _ = unpacked(sample)
        scene = Scene(depth_m, moved & (rng.random() > 0.15), window_intrinsics(float(sample["focal"])))
        floor = Floor(sample["floor"][:3].astype(float), float(sample["floor"][3]))
        sighting = network.look(scene, floor, sample["centre"] + rng.normal(0, 0.04, 3))
        found.append(describe(sighting.chances, floor.to_world(sighting.keypoints_m[:JOINT_COUNT])))
    return np.array(found), np.array(POSTURES)[samples["posture"][chosen]]
