"""Locally linear embedding (Roweis and Saul, 2000), as plain arrays that place a new frame in microseconds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Floats, Ints

BATCH = 200
"""Vectors at a time, which bounds memory: the spokes of 200 silhouettes take 86 MB."""


def batches(count: int) -> list[Ints]:
    """Split rows into runs that are small enough to work on at once."""
    return np.array_split(np.arange(count), -(-count // BATCH))


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """A fixed set of examples, and the way that any vector is rebuilt from the nearest of them."""

    examples: Floats
    """(examples, features)."""
    metric: Floats
    """(features, n) maps vectors to where nearness is measured; with no columns they stay as they are."""
    neighbors: int
    ridge: float
    """Keeps the weights small, as a share of the neighbours' squared distances."""

    def weights(self, vectors: Floats, own: Ints | None = None) -> tuple[Ints, Floats]:
        """Return the (n, neighbors) nearest examples, and their weights: the paper's equation 1.

        ``own`` names, for each of (n, features) vectors, the example that it is itself, which it may not use.
        """
        places = self._placed(vectors)
        farness = self._half_squares - places @ self._places.T
        if own is not None:
            farness[np.arange(len(own)), own] = np.inf
        nearest = farness.argpartition(self.neighbors - 1)[:, : self.neighbors]
        spokes = self._places[nearest] - places[:, None]
        gram = (spokes @ spokes.swapaxes(1, 2)).astype(np.float64)
        diagonal = gram.reshape(len(gram), -1)[:, :: self.neighbors + 1]
        diagonal += self.ridge * diagonal.sum(1, keepdims=True) + 1e-12
        weights = np.linalg.solve(gram, np.ones(self.neighbors))
        return nearest, weights / weights.sum(1, keepdims=True)

    def own_weights(self) -> tuple[Ints, Floats]:
        """Return ``weights`` of the examples themselves, each rebuilt from the others."""
        parts = [self.weights(self.examples[own], own) for own in batches(len(self.examples))]
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    def _placed(self, vectors: Floats) -> Floats:
        return np.asarray(vectors @ self.metric if self.metric.size else vectors)

    @cached_property
    def _places(self) -> Floats:
        return self._placed(self.examples)

    @cached_property
    def _half_squares(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self._places, self._places) / 2)


def embed(nearest: Ints, weights: Floats, labels: Ints, dimensions: int, guidance: float) -> Floats:
    """Return the (examples, dimensions) coordinates that keep the weights, each of unit variance: equation 2.

    ``guidance`` also charges for a class's scatter, so that the few dimensions kept are those that tell classes apart.
    At zero this is plain LLE.
    """
    from scipy.linalg import eigh
    from scipy.sparse import csr_array, eye_array

    count, neighbors = nearest.shape
    rebuilt = csr_array((weights.ravel(), nearest.ravel(), np.arange(count + 1) * neighbors), (count, count))
    residual = eye_array(count) - rebuilt
    scatter = np.eye(count) - (labels == labels[:, None]) / np.bincount(labels)[labels]
    # The constant vector costs nothing and says nothing, so it is priced out.
    cost = (residual.T @ residual).toarray() + guidance * scatter + 10 / count
    vectors = eigh(cost.astype(np.float32 if guidance else np.float64), subset_by_index=(0, dimensions - 1))[1]
    return np.asarray(vectors * np.sqrt(count), np.float32)
