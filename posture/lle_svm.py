"""A fitted LLE and its RBF support vector machines, one for each class against the rest, without scikit-learn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints
from .embedding import BATCH, Neighbourhood, batches

_FADE = 12
"""How suddenly ``unknown`` takes over: it has 6% at 0.8 of the reach, and 90% at 1.2."""


@dataclass(frozen=True, eq=False)
class LleSvm(Neighbourhood):
    """The arrays of a fitted classifier, which judge frames without scikit-learn."""

    labels: Ints
    """(examples,) the class of each."""
    coordinates: Floats
    """(examples, dimensions) in the embedding."""
    spares: Floats
    """(spares, features) what the SVMs also learned from, kept so that adding a class makes them forget nothing."""
    spare_labels: Ints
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
        if len(vectors) > BATCH:
            coordinates, distances = zip(*(self.place(vectors[batch]) for batch in batches(len(vectors))), strict=True)
            return np.concatenate(coordinates), np.concatenate(distances)
        vectors = np.asarray(vectors, np.float32)
        nearest, weights = self.weights(vectors)
        spokes = self.examples[nearest] - vectors[:, None]
        return self.rebuilt(nearest, weights), np.sqrt(np.vecdot(spokes, spokes).min(1))

    def rebuilt(self, nearest: Ints, weights: Floats) -> Floats:
        """Return the (n, dimensions) coordinates that (n, neighbors) examples and their weights stand for."""
        return np.asarray((weights[:, None] @ self.coordinates[nearest])[:, 0])

    def margins(self, coordinates: Floats) -> Floats:
        """Return the (n, classes) decision values at (n, dimensions) coordinates: the paper's equation 4."""
        if len(coordinates) > BATCH:
            return np.concatenate([self.margins(coordinates[batch]) for batch in batches(len(coordinates))])
        squares = self._squares - 2 * coordinates @ self.support.T + np.vecdot(coordinates, coordinates)[:, None]
        return np.asarray(np.exp(-self.gamma * squares) @ self.duals + self.intercepts)

    def probabilities(self, margins: Floats, distances: Floats) -> Floats:
        """Return (n, classes + 1) probabilities, the last being that of no class."""
        odds = np.exp(self.sharpness * (margins - margins.max(1, keepdims=True)))
        strange = odds.sum(1) * (distances.astype(np.float64) / self.reach) ** _FADE
        odds = np.concatenate([odds, strange[:, None]], 1)
        return np.asarray(odds / odds.sum(1, keepdims=True))

    def judge(self, vectors: Floats) -> Floats:
        """Return the (n, classes + 1) probabilities of (n, features) vectors."""
        coordinates, distances = self.place(vectors)
        return self.probabilities(self.margins(coordinates), distances)

    @cached_property
    def _squares(self) -> Floats:
        return np.asarray(np.vecdot(self.support, self.support))
