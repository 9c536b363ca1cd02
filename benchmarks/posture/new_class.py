"""A class learned from 30 frames of one simulated person, tried on others: python -m benchmarks.posture.new_class

The class is "overhead". Each teacher in turn is the only source of it, and every frame is judged alone.
"""

import numpy as np

from benchmarks.posture.recall import FIRST_SEED, tour
from ergodepth.core.joints import Joint
from ergodepth.core.postures import POSTURES
from ergodepth.pipeline.offline.recording import observe
from ergodepth.posture.model import load_model
from ergodepth.posture.model_selection import select_model
from ergodepth.posture.training_set import TrainingSet
from ergodepth.simulate.poses import WRISTS
from ergodepth.simulate.tour import OVERHEAD

TEACHERS, OTHERS, FRAMES = 5, 30, 30


def seen(postures, seed: int, count: int, fps: float = 10) -> TrainingSet:
    """Descriptors of evenly spread frames; zeros where nobody was found."""
    filmed = tour(postures, seed, fps)
    clear = np.flatnonzero(filmed.truth.posture_confidence == 1)
    frames = clear[(2 * np.arange(count) + 1) * len(clear) // (2 * count)]
    vectors = [each.descriptor for each in observe(filmed.recording, frames=frames.tolist())]
    joints_m, postures = filmed.truth.joints_m[frames], filmed.truth.posture[frames]
    # A random standing pose now and then has both hands over the head too, and then it has two right answers.
    both = (postures == "stand") & (joints_m[:, WRISTS, 1].min(1) > joints_m[:, Joint.HEAD, 1])
    return TrainingSet(np.nan_to_num(vectors), postures)[~both]


def teachers() -> list[TrainingSet]:
    """Each rises from a squat, and holds three overhead poses."""
    filmed = (seen(["squat", *[OVERHEAD] * 3], 60_000 + seed, 38, 15) for seed in range(TEACHERS))
    return [each[np.flatnonzero((each.postures == OVERHEAD) & each.vectors.any(1))[-FRAMES:]] for each in filmed]


def others() -> TrainingSet:
    people = [seen([*POSTURES, OVERHEAD], FIRST_SEED + seed, 16) for seed in range(OTHERS)]
    return sum(people[1:], people[0])


def recalls(lle_svm, classes, test: TrainingSet) -> tuple[float, float]:
    """Of the new class, and the mean of the shipped ones."""
    right = (np.array([*classes, ""])[lle_svm.judge(test.vectors).argmax(1)] == test.postures) & test.vectors.any(1)
    return right[test.postures == OVERHEAD].mean(), np.mean([right[test.postures == name].mean() for name in POSTURES])


if __name__ == "__main__":
    test, shipped, rows = others(), load_model(), []
    before = recalls(shipped.lle_svm, shipped.classes, test)[1]
    for own in teachers():
        selection = select_model(own, np.full(len(own.postures), "teacher"), base=shipped)
        recall, after = recalls(selection.lle_svm, selection.classes, test)
        rows.append((recall, before - after))
        print(f"{len(own.postures)} frames: recall {recall:.3f}, cost to the shipped classes {before - after:+.4f}")
    print("mean: recall {:.3f}, cost {:+.4f}".format(*np.mean(rows, 0)), f"(shipped classes before: {before:.3f})")
