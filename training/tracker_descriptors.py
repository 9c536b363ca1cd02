"""What the tracker would make of single pictures: for the posture model, and for telling people from furniture."""

import numpy as np
from tracker_batches import as_scene, read
from tracker_scenes import Material, Studio

from ergodepth.core.joints import JOINT_COUNT
from ergodepth.core.postures import POSTURES
from ergodepth.posture.descriptor import describe
from ergodepth.posture.network import JointNetwork

LEAST_SEEN_M2 = 0.12


def descriptors(material: Material, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the descriptors and posture names of so many pictures of someone who shows well, in a clear posture."""
    network, rng, found = JointNetwork(), np.random.default_rng(0), []
    studio = Studio(material, rng)
    while len(found) < count:
        reading = read(studio.picture("worker"), rng)
        if reading.picture.posture >= 0 and reading.seen_m2 > LEAST_SEEN_M2:
            scene, floor = as_scene(reading, rng)
            sighting = network.centred(scene, floor, np.array([0, 0, reading.picture.aim_m]), 2)
            descriptor = describe(sighting.chances, floor.to_world(sighting.keypoints_m[:JOINT_COUNT]))
            found.append((descriptor, POSTURES[reading.picture.posture]))
    return tuple(map(np.array, zip(*found, strict=True)))
