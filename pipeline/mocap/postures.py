"""The posture of each frame, from the pose alone.

A posture model also wants the joint network's probabilities, and there is no picture to run the network on. So the
votes of the shipped examples with the nearest poses stand in for them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...body.contact import UP, clearance_m
from ...core.arrays import Bools, Floats
from ...core.joints import Joint as J
from ...core.postures import NOBODY, POSTURES
from ...core.spill import releasing
from ...posture.descriptor import POSE, describe
from ...posture.label_filter import smoothed_labels
from ...posture.model import PostureModel, load_model
from .centres import length


@dataclass(frozen=True)
class PostureParameters:
    every_s: float = 0.1
    """One frame in so long is classified, and the others take after the nearest. Chosen."""
    voters: int = 15
    """So many examples vote. Chosen."""
    highest_seat: float = 0.85
    """Nobody whose hips are above this share of their leg's length is taken to sit. Chosen."""
    block: int = 512
    """So many frames are compared with the examples at once. Chosen for memory."""


POSTURE = PostureParameters()
_LEGS = np.array([[J.LEFT_HIP, J.LEFT_KNEE, J.LEFT_ANKLE], [J.RIGHT_HIP, J.RIGHT_KNEE, J.RIGHT_ANKLE]])


def postures_of(time_s: Floats, joints_m: Floats, there: Bools, model: PostureModel) -> tuple[NDArray[np.str_], Floats]:
    """Return the (frames,) postures, and their probabilities.

    Args:
        time_s: (frames,).
        joints_m: (frames, 24, 3) in the world.
        there: (frames,) whether anyone is.
        model: Its features are ``pose`` or ``learned``.
    """
    frames = np.flatnonzero(there)
    chosen = frames[np.unique(time_s[frames] // POSTURE.every_s, return_index=True)[1]]
    starts = releasing(range(0, len(chosen), POSTURE.block))
    judged = np.concatenate([_judged(joints_m[chosen[start : start + POSTURE.block]], model) for start in starts])
    judged = smoothed_labels(judged, time_s[chosen])
    nearest = np.rint(np.interp(time_s, time_s[chosen], np.arange(len(chosen)))).astype(int)
    names = np.where(there, model.answers[judged.argmax(1)][nearest], NOBODY)
    return names, np.where(there, judged.max(1)[nearest], np.nan).astype(np.float32)


def _judged(joints_m: Floats, model: PostureModel) -> Floats:
    # Someone on a stair, or in the air, has the posture that they would have on the floor.
    joints_m = joints_m - UP * clearance_m(joints_m).min(1)[:, None, None]
    vectors = np.array([describe(np.zeros(len(POSTURES)), each) for each in joints_m])
    shipped = load_model("pose").lle_svm
    examples = np.asarray(shipped.examples[:, POSE], np.float32)
    squares = np.vecdot(examples, examples) - 2 * vectors[:, POSE] @ examples.T
    voters = np.argpartition(squares, POSTURE.voters, axis=1)[:, : POSTURE.voters]
    votes = np.eye(len(POSTURES))[shipped.labels[voters]].mean(1) ** 2 + 1e-6
    # The examples include people who perch on a high stool, whom only the stool tells from people who stand.
    legs_m = length(np.diff(joints_m[:, _LEGS], axis=2)).sum(2).mean(1)
    on_feet = joints_m[:, _LEGS[:, 0], 1].mean(1) > POSTURE.highest_seat * legs_m
    votes[on_feet, POSTURES.index("sit")] = 0
    vectors[:, : POSE.start] = votes / votes.sum(1, keepdims=True)
    return model.lle_svm.judge(vectors)
