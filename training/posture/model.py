"""Build the shipped posture models: python -m training.posture.model MOCAP_FOLDER DATA_FOLDER [OUT_FOLDER]

They learn from performers and rooms that neither network saw. Run this whenever one of those changes.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from ergodepth.core.postures import POSTURES
from ergodepth.posture.classifier import PostureClassifier, ranks_within, sharpness_of
from ergodepth.posture.descriptor import POSE
from ergodepth.posture.features import Descriptors
from ergodepth.posture.model import PostureModel, save_model
from ergodepth.posture.model_selection import in_order
from ergodepth.posture.shipped import SHIPPED
from ergodepth.posture.training_set import TrainingSet
from training.posture.templates import shipped_templates
from training.tracker.descriptors import descriptors
from training.tracker.scenes import Material

PICTURES, CALIBRATING = 6000, 1500
DOUBTED = 0.35
REACH = 1.3
"""Ordinary postures lie within about 0.9 of an example, and a sure probability of another posture lies 1.4 away."""


def doubted(training_set: TrainingSet, rng: np.random.Generator) -> TrainingSet:
    """Blend some frames' probabilities with another frame's, and give them either frame's pose.

    The network is seldom torn on synthetic depth and often on real depth, where the pose is also at its worst. So the
    classifier is taught that when the network is torn, the likelier posture wins whatever the pose.
    """
    vectors, count = training_set.vectors.copy(), len(training_set.postures)
    chosen = np.flatnonzero(rng.random(count) < DOUBTED)
    order = rng.permutation(count)
    others = rng.choice(order[ranks_within(training_set.postures[order], rng) < 300], len(chosen))
    shares = rng.uniform(0.05, 0.48, (len(chosen), 1)).astype(np.float32)
    vectors[chosen, : POSE.start] += shares * (training_set.vectors[others] - vectors[chosen])[:, : POSE.start]
    swapped = rng.random(len(chosen)) < 0.5
    vectors[chosen[swapped], POSE] = training_set.vectors[others[swapped], POSE]
    return TrainingSet(vectors, training_set.postures)


def build(everything: TrainingSet, features: str) -> PostureModel:
    last = np.arange(len(everything.postures)) >= len(everything.postures) - CALIBRATING  # Other people.
    training_set, check = doubted(everything[~last], np.random.default_rng(0)), everything[last]
    lle_svm = in_order(PostureClassifier().fit(training_set.vectors, training_set.postures), POSTURES)
    coordinates, distances = lle_svm.place(check.vectors)
    margins, labels = lle_svm.margins(coordinates), np.array([POSTURES.index(name) for name in check.postures])
    lle_svm = replace(lle_svm, sharpness=sharpness_of(margins, labels), reach=REACH)
    probabilities, network = lle_svm.probabilities(margins, distances), check.vectors[:, : POSE.start].argmax(1)
    answers = probabilities.argmax(1)
    print(
        f"{features}, on {len(labels)} single pictures of other people: right {np.mean(answers == labels):.3f}",
        end=", ",
    )
    print(
        f"mean confidence {probabilities.max(1).mean():.3f}; its probabilities alone {np.mean(network == labels):.3f}",
        end=", ",
    )
    print(f"agreeing {np.mean(answers == network):.3f}; unknown {np.mean(answers == len(POSTURES)):.4f}")
    return PostureModel(POSTURES, features, lle_svm, shipped_templates())


if __name__ == "__main__":
    material = Material.read(Path(sys.argv[1]), Path(sys.argv[2]), held_out=True)
    vectors, postures = descriptors(material, PICTURES)
    for at, features in enumerate(Descriptors._fields):
        path = Path(sys.argv[3], SHIPPED[features].name) if sys.argv[3:] else SHIPPED[features]
        save_model(build(TrainingSet(vectors[:, at], postures), features), path, overwrite=True)
