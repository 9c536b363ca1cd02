"""What the tracker would make of single pictures: for the posture model, and for telling people from furniture."""

import numpy as np

from ergodepth.core.postures import POSTURES
from ergodepth.posture.features import descriptors_of
from ergodepth.tracking.fitting.trial_fit import trial_fit
from ergodepth.tracking.network.joint_network import JointNetwork
from training.tracker.scans import as_segmented, read
from training.tracker.scenes import Material, SceneGenerator

LEAST_SEEN_M2 = 0.12


def descriptors(material: Material, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the ``Descriptors`` and posture names of so many pictures of someone who shows well."""
    network, rng, found = JointNetwork(), np.random.default_rng(0), []
    generator = SceneGenerator(material, rng)
    while len(found) < count:
        scan = read(generator.picture("worker"), rng)
        if scan.picture.posture >= 0 and scan.seen_m2 > LEAST_SEEN_M2:
            segmented, floor = as_segmented(scan, rng)
            detection = network.detect_centred(segmented, floor, np.array([0, 0, scan.picture.aim_m]), 2)
            described = descriptors_of(segmented, floor, detection, trial_fit(segmented, floor, detection))
            found.append((described, POSTURES[scan.picture.posture]))
    return tuple(map(np.array, zip(*found, strict=True)))
