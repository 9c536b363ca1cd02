"""A fitted LLE and its RBF support vector machines, one for each class against the rest, without scikit-learn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from .embedding import Neighbourhood

_BATCH = 200
"""Vectors at a time, which bounds memory: the spokes of 200 silhouettes take 86 MB."""
_FADE = 12
"""How suddenly ``unknown`` takes over: it has 6% at 0.8 of the reach, and 90% at 1.2."""


@dataclass(frozen=True, eq=False)
class Machine(Neighbourhood):
    labels: Ints
    """(examples,) the class of each."""
    coordinates: Floats
    """(examples, dimensions) in the embedding."""
    support: Floats
    """(support vectors, dimensions)."""
    duals: Floats
    """(support vectors, classes)."""
    intercepts: Floats
    """(classes,)."""
    gamma: float
    sharpness: float
    """Turns margins into log odds."""
    reach: float
    """A vector this far from its nearest neighbours is as likely as not to belong to no class."""

    def place(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Return the (n, dimensions) coordinates of (n, features) vectors, and how far each is from the examples."""
        if len(vectors) > _BATCH:
            parts = [self.place(vectors[first : first + _BATCH]) for first in range(0, len(vectors), _BATCH)]
            return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
        vectors = np.asarray(vectors, np.float32)
        nearest, weights = self.weights(vectors)
        spokes = self.examples[nearest] - vectors[:, None]
        return (weights[:, None] @ self.coordinates[nearest])[:, 0], np.sqrt(np.vecdot(spokes, spokes).min(1))

    def margins(self, coordinates: Floats) -> Floats:
        """Return the (n, classes) decision values at (n, dimensions) coordinates: the paper's equation 4."""
        if len(coordinates) > _BATCH:
            firsts = range(0, len(coordinates), _BATCH)
            return np.concatenate([self.margins(coordinates[first : first + _BATCH]) for first in firsts])
        squares = self._squares - 2 * coordinates @ self.support.T + np.vecdot(coordinates, coordinates)[:, None]
        return np.asarray(np.exp(-self.gamma * squares) @ self.duals + self.intercepts)

    def chances(self, margins: Floats, distances: Floats) -> Floats:
        """Return (n, classes + 1) chances, the last being that of no class."""
        odds = np.exp(self.sharpness * (margins - margins.max(1, keepdims=True)))
        strange = odds.sum(1) * (distances.astype(np.float64) / self.reach) ** _FADE
        odds = np.concatenate([odds, strange[:, None]], 1)
        return np.asarray(odds / odds.sum(1, keepdims=True))

    def judge(self, vectors: Floats) -> Floats:
        """Return the (n, classes + 1) chances of (n, features) vectors."""
        coordinates, distances = self.place(vectors)
        return self.chances(self.margins(coordinates), distances)

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(np.vecdot(self.support, self.support))
