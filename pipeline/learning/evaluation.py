"""How a model's answers compare with labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Bools, Floats, Ints
from ...core.postures import NOBODY
from ...posture.model import PostureModel
from .examples import Examples

if TYPE_CHECKING:
    from ...posture.model_selection import Trial


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model's answers to labelled frames, and the figures that follow from them."""

    model: PostureModel
    examples: Examples
    probabilities: Floats
    """(frames, classes + 1); NaN for a frame that has nobody in it, or that does not count."""
    counted: Bools
    """(frames,)."""
    method: str
    """How the answers were come by, as a sentence."""
    warnings: tuple[str, ...] = ()
    trials: tuple["Trial", ...] = ()
    """Of training."""

    @cached_property
    def answers(self) -> NDArray[np.str_]:
        """(frames,)."""
        return np.where(self.examples.found, self.model.answers[np.nan_to_num(self.probabilities).argmax(1)], NOBODY)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Whatever was labelled or answered, in the model's order."""
        met = np.union1d(self.examples.postures[self.counted], self.answers[self.counted])
        return tuple(str(name) for name in dict.fromkeys([*self.model.answers, *met]) if name in met)

    @cached_property
    def confusion(self) -> Ints:
        """(names, names) frames by their label, in rows, and by the answer."""
        names, counts = np.array(self.names), np.zeros((len(self.names),) * 2, int)
        order = names.argsort()
        pairs = (self.examples.postures[self.counted], self.answers[self.counted])
        np.add.at(counts, tuple(order[np.searchsorted(names[order], side)] for side in pairs), 1)
        return counts

    @property
    def frames(self) -> dict[str, int]:
        """Of each labelled class."""
        return {name: int(row.sum()) for name, row in zip(self.names, self.confusion, strict=True) if row.any()}

    @property
    def recall(self) -> dict[str, float]:
        right = dict(zip(self.names, self.confusion.diagonal().tolist(), strict=True))
        return {name: right[name] / frames for name, frames in self.frames.items()}

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the labelled classes."""
        return float(np.mean(list(self.recall.values())))

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    def worst_mistakes(self, count: int) -> list[int]:
        """Return the ``count`` frames whose wrong answers were surest, one for each label and wrong answer."""
        wrong = np.flatnonzero(self.counted & (self.answers != self.examples.postures))
        wrong = wrong[np.argsort(-np.nan_to_num(self.probabilities[wrong], nan=0.5).max(1), kind="stable")]
        kinds = np.rec.fromarrays([self.examples.frames["label"][wrong], self.answers[wrong]])
        return [int(frame) for frame in wrong[np.sort(np.unique(kinds, return_index=True)[1])][:count]]

    def figures(self) -> dict[str, Any]:
        """Return what ``evaluate --json`` prints."""
        return {
            "balanced_accuracy": round(self.balanced_accuracy, 4),
            "accuracy": round(self.accuracy, 4),
            "recall": {name: round(recall, 4) for name, recall in self.recall.items()},
            "frames": self.frames,
            "confusion": {
                name: dict(zip(self.names, row.tolist(), strict=True))
                for name, row in zip(self.names, self.confusion, strict=True)
                if row.any()
            },
            "method": self.method,
            "warnings": list(self.warnings),
        }
