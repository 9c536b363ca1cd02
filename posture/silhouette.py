"""The paper's feature: the person's depth alone, in a 120x90 picture of the whole frame."""

import cv2
import numpy as np

from ..core.arrays import Bools, Bytes, Floats

SILHOUETTE_SHAPE = (90, 120)
STEP_M = 0.023
RANGE_M = (0.6, 6.0)


def silhouette(depth_m: Floats, mask: Bools) -> Bytes:
    """Return (90, 120) depth in steps of 0.023 m; zero off the person and out of range."""
    kept = mask & (depth_m >= RANGE_M[0]) & (depth_m <= RANGE_M[1])
    steps = np.where(kept, np.minimum(depth_m / STEP_M, 255), 0).astype(np.uint8)
    return np.asarray(cv2.resize(steps, SILHOUETTE_SHAPE[::-1], interpolation=cv2.INTER_NEAREST), np.uint8)
