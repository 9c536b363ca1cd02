"""The embedding laid flat, with the regions in which each class wins: the paper's Fig. 9."""

from dataclasses import dataclass

import cv2
import numpy as np
from sklearn.svm import SVC

from ..core.arrays import Bytes, Floats, Ints
from .lle_svm import LleSvm

_GRID = 70
_EDGE = 0.12


@dataclass(frozen=True, eq=False)
class DecisionMap:
    """Places are (..., 2) shares of the map's width and height."""

    regions: Ints
    """(pixels, pixels) the winning class."""
    points: Floats
    examples: Floats
    """Of the model's own."""
    middles: Floats
    """Of each class."""


def decision_map(lle_svm: LleSvm, vectors: Floats | Bytes, pixels: int) -> DecisionMap:
    """Project the model's examples and (n, features) vectors by the linear map that best puts the classes on a ring.

    The true boundaries lie in more dimensions, so those drawn are of an SVM fitted to the model's answers on the map.
    """
    own, classes = lle_svm.rebuilt(*lle_svm.own_weights()), len(lle_svm.intercepts)
    coordinates = np.concatenate([own, lle_svm.place(np.asarray(vectors, np.float32))[0]]) if len(vectors) else own
    flat = coordinates[:, :2]
    if classes > 2:
        angles = 2 * np.pi * lle_svm.labels / classes
        flat = coordinates @ np.linalg.lstsq(own, np.column_stack([np.sin(angles), -np.cos(angles)]))[0]
    low, high = np.quantile(flat, [0.005, 0.995], axis=0)
    flat = (_EDGE + (1 - 2 * _EDGE) * (flat - low) / (high - low + 1e-9)).clip(0.01, 0.99)
    answers = lle_svm.margins(coordinates).argmax(1)
    grid = (np.stack(np.meshgrid(*[np.arange(_GRID)] * 2), -1).reshape(-1, 2) + 0.5) / _GRID
    margins = np.full((_GRID, _GRID, classes), -9.0, np.float32)
    for label in np.unique(answers):
        inside = answers == label
        found = 1.0 if inside.all() else SVC(gamma=8, C=3).fit(flat, inside).decision_function(grid).reshape(_GRID, -1)
        margins[..., label] = found
    regions = cv2.resize(margins, (pixels, pixels), interpolation=cv2.INTER_CUBIC).argmax(-1)
    middles = np.array([np.median(flat[: len(own)][lle_svm.labels == label], 0) for label in range(classes)])
    return DecisionMap(regions, flat[len(own) :], flat[: len(own)], middles)
