"""CPU time and memory of training and classifying, beyond reading the frames: python -m benchmarks.posture.speed

The frames are the shipped examples with noise, as from 12 people, with one class added to the shipped seven.
"""

import resource
import time

import numpy as np

from ergodepth.posture.descriptor import POSE
from ergodepth.posture.model import PostureModel, load_model
from ergodepth.posture.model_selection import select_model
from ergodepth.posture.training_set import TrainingSet


def frames(count: int, rng: np.random.Generator) -> TrainingSet:
    shipped = TrainingSet.kept_by(load_model())
    chosen = shipped[rng.integers(len(shipped.postures), size=count)]
    chosen.vectors[:, POSE] += rng.normal(0, 0.02, chosen.vectors[:, POSE].shape)
    raised = (chosen.postures == "stand") & (chosen.vectors[:, -2] > 0.55)
    return TrainingSet(chosen.vectors, np.where(raised, "raised", chosen.postures))


def classifying_ms(model: PostureModel, vectors: np.ndarray) -> float:
    start = time.process_time()
    for vector in vectors[:2000]:
        model.probabilities(vector)
    return 1000 * (time.process_time() - start) / len(vectors[:2000])


if __name__ == "__main__":
    rng, shipped = np.random.default_rng(0), load_model()
    print(f"shipped: classifying {classifying_ms(shipped, frames(2000, rng).vectors):.3f} ms a frame")
    for count in (20_000, 200_000):
        own, start = frames(count, rng), time.process_time()
        selection = select_model(own, rng.integers(12, size=count).astype(str), base=shipped)
        seconds, peak_mb = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        model = PostureModel(selection.classes, "learned", selection.lle_svm, shipped.templates)
        print(f"{count} frames: training {seconds:.1f} s, peak {peak_mb:.0f} MB,", end=" ")
        print(f"classifying {classifying_ms(model, own.vectors):.3f} ms a frame")
