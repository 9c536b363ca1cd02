"""Turning a few labelled frames into enough to learn from, by borrowing how other people vary."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..core.arrays import Bools, Floats, Ints
from .descriptor import POSE, mirrored_descriptor
from .model import PostureModel, load_model

_ENOUGH = 300
_BORROWED = 0.6
"""The share of a shipped posture's variety that is added. More makes a class swallow its neighbours."""
_FADED = 0.25
"""Where the network is unsure of a limb it gives the usual pose, so some copies go up to this far towards that."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Feature vectors, each with the name of its posture."""

    vectors: Floats
    """(n, features)."""
    postures: NDArray[np.str_]
    """(n,)."""

    @staticmethod
    def kept_by(model: PostureModel) -> "TrainingSet":
        return TrainingSet(model.lle_svm.examples, model.answers[model.lle_svm.labels])

    @staticmethod
    def spared_by(model: PostureModel) -> "TrainingSet":
        return TrainingSet(model.lle_svm.spares.astype(np.float32), model.answers[model.lle_svm.spare_labels])

    def __getitem__(self, chosen: Bools | Ints) -> "TrainingSet":
        return TrainingSet(self.vectors[chosen], self.postures[chosen])

    def __add__(self, other: "TrainingSet") -> "TrainingSet":
        return TrainingSet(
            np.concatenate([self.vectors, other.vectors]), np.concatenate([self.postures, other.postures])
        )


Lessons = TrainingSet
"""Another public name for it."""


def augmented(own: TrainingSet, names: list[str], rng: Generator, features: str = "learned") -> TrainingSet:
    """Return descriptors with more of the named classes, as other people might hold them: left-handed too."""
    donors = load_model(features).lle_svm
    centres = np.array([donors.examples[donors.labels == label].mean(0) for label in np.unique(donors.labels)])
    middles = {name: own.vectors[own.postures == name].mean(0) for name in names}
    result = own
    for name, middle in middles.items():
        frames = own.vectors[own.postures == name]
        copies = rng.choice(frames, max(_ENOUGH - len(frames), min(len(frames), _ENOUGH)))
        # "Reach left" is not mirrored if there is a "reach right".
        if min(middles, key=lambda other: np.linalg.norm(middles[other] - mirrored_descriptor(middle))) == name:
            copies[::2] = mirrored_descriptor(copies[::2])
        likest = (copies[:, : POSE.start] @ centres[:, : POSE.start].T).argmax(1)
        faded = _FADED * rng.random((len(copies), 1), np.float32) ** 2
        copies[:, POSE] += faded * (centres[likest] - copies)[:, POSE]
        for label in np.unique(likest):
            borrowed = rng.choice(donors.examples[donors.labels == label], np.count_nonzero(likest == label))
            # Chances are blended and not shifted, so that how sure the network was of one person sets nothing apart.
            borrowed[:, : POSE.start] -= copies[likest == label, : POSE.start]
            borrowed[:, POSE] -= centres[label, POSE]
            copies[likest == label] += _BORROWED * borrowed
        result += TrainingSet(copies, np.full(len(copies), name))
    return result
