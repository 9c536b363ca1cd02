"""Choosing the classifier's settings on people whom it has not seen, calibrating it, and fitting it on everyone."""

import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedGroupKFold

from ..core.arrays import Bools, Floats, Ints
from ..core.errors import InputError
from ..core.language import _
from ..core.postures import POSTURES
from .classifier import PostureClassifier, ranks_within, sharpness_of
from .lle_svm import LleSvm
from .model import PostureModel, load_model
from .training_set import TrainingSet, augmented

MOST_CLASSES = 40
MOST_OF_A_CLASS = 1500
"""Frames beyond this many change nothing: the classifier keeps a few hundred of each class."""
_FOLDS = 4
_CANDIDATES: list[dict[str, Any]] = [
    {},
    {"pose_weight": 0.5},
    {"pose_weight": 0.5, "stretch": 0.3, "C": 4.0},
    {"pose_weight": 1.5, "C": 4.0},
]
_PIXEL_CANDIDATES: list[dict[str, Any]] = [{"C": 10.0}, {"C": 1.0}]
_WORTH_CHANGING = 0.005
"""Of balanced accuracy. The first candidate leans most on the network, and carries best to other rooms."""
_MOST_KEPT = 2000
_OF_A_CLASS = 600
"""As many as a base model keeps, so that the user's frames do not drown its own."""
_ABSENT_MARGIN = -2.0
_MUCH = 0.1


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate for the settings, and how it did in cross-validation."""

    settings: dict[str, Any]
    balanced_accuracy: float
    """On the people left out, and on the base model's examples that were left out with them."""
    chosen: bool


@dataclass(frozen=True, eq=False)
class Selection:
    """The classifier with the best settings, fitted on everyone."""

    classes: tuple[str, ...]
    lle_svm: LleSvm
    trials: tuple[Trial, ...]
    """Empty where nobody could be left out."""
    probabilities: Floats
    """(frames, classes + 1) of each frame, from a classifier that never saw its person; NaN where there was none."""


def select_model(
    own: TrainingSet,
    groups: NDArray[np.str_],
    features: str = "learned",
    base: PostureModel | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Selection:
    """Learn ``own`` frames, beside the examples that ``base`` keeps. Frames of one group never meet across a split."""
    validation = _CrossValidation(own, features, base, seed)
    folds, candidates = validation.folds(groups), _PIXEL_CANDIDATES if features == "pixels" else _CANDIDATES
    steps, tell = len(candidates) * len(folds) + 1, progress or (lambda done, total: None)
    parts = []
    for settings, fold in product(candidates, folds):
        parts.append(validation.tried(settings, fold))
        tell(len(parts), steps)
    judged = [
        [np.concatenate(part) for part in zip(*parts[first : first + len(folds)], strict=True)]
        for first in range(0, len(parts), len(folds) or 1)
    ]
    scores = [_balanced(margins.argmax(1), validation.labels[rows]) for rows, margins, _distances in judged]
    best = int(np.argmax([score - _WORTH_CHANGING * bool(at) for at, score in enumerate(scores)] or [0]))
    lle_svm = validation.fitted(candidates[best], np.ones(len(validation.labels), np.bool_), final=True)
    if features != "pixels":
        lle_svm = replace(lle_svm, reach=(base or load_model(features)).lle_svm.reach)
    probabilities = np.full((len(validation.labels), len(validation.classes) + 1), np.nan)
    if folds:
        rows, margins, distances = judged[best]
        reach = max(lle_svm.reach, 1.3 * float(np.quantile(distances, 0.98)))
        lle_svm = replace(lle_svm, sharpness=sharpness_of(margins, validation.labels[rows]), reach=reach)
        probabilities[rows] = lle_svm.probabilities(margins, distances)
    tell(steps, steps)
    trials = tuple(Trial(candidates[at], score, at == best) for at, score in enumerate(scores))
    return Selection(validation.classes, lle_svm, trials, probabilities[: len(own.postures)])


def overlaps(selection: Selection, base: PostureModel | None) -> Iterator[str]:
    """Yield a warning for each new class that takes much of one that the base model had."""
    lle_svm, classes, known = selection.lle_svm, selection.classes, len(base.classes) if base else 0
    if 0 < known < len(classes):
        answers = lle_svm.margins(lle_svm.rebuilt(*lle_svm.own_weights())).argmax(1)
        for label, name in enumerate(classes[:known]):
            shares = (answers[lle_svm.labels == label, None] == np.arange(len(classes))).mean(0)
            for other in known + np.flatnonzero(shares[known:] >= _MUCH):
                yield _(
                    "{new} overlaps {name}, and now takes {share:.0%} of its examples.",
                    new=classes[other],
                    name=name,
                    share=shares[other],
                )


def require_class_count(classes: Collection[str]) -> None:
    if not 2 <= len(classes) <= MOST_CLASSES:
        named = ", ".join(sorted(classes)[:3]) + ", ..." * (len(classes) > 3)
        raise InputError(
            _(
                "A model tells 2 to {most_classes} classes apart, and this would have {count}: {named}.",
                most_classes=MOST_CLASSES,
                count=len(classes),
                named=named,
            )
        )


def in_order(classifier: PostureClassifier, classes: Sequence[str]) -> LleSvm:
    """Return a classifier's LLE-SVM with its classes in this order. One that it never saw never wins."""
    lle_svm, columns = classifier.lle_svm_, np.array([classes.index(name) for name in classifier.classes_])
    duals, intercepts = np.zeros((len(lle_svm.duals), len(classes))), np.full(len(classes), _ABSENT_MARGIN)
    duals[:, columns], intercepts[columns] = lle_svm.duals, lle_svm.intercepts
    return replace(
        lle_svm,
        labels=columns[lle_svm.labels],
        spare_labels=columns[lle_svm.spare_labels],
        duals=duals,
        intercepts=intercepts,
    )


class _CrossValidation:
    """Everything that may be learned from: the user's frames, and after them the base model's examples."""

    def __init__(self, own: TrainingSet, features: str, base: PostureModel | None, seed: int) -> None:
        self._training_set = own + TrainingSet.kept_by(base) if base else own
        self._base = base
        self._features, self._seed, self._known = features, seed, base.classes if base else ()
        names, labels = np.unique(self._training_set.postures, return_inverse=True)
        self.classes = tuple(str(name) for name in dict.fromkeys([*self._known, *POSTURES, *names]) if name in names)
        require_class_count(self.classes)
        self.labels: Ints = np.array([self.classes.index(name) for name in names])[labels]
        self._is_own = np.arange(len(labels)) < len(own.postures)

    def folds(self, groups: NDArray[np.str_]) -> list[Bools]:
        """Return which rows each fold leaves out; none if no fold would have something both to learn and to check."""
        count = min(len(np.unique(groups)), _FOLDS, np.bincount(self.labels[self._is_own]).max())
        if count < 2:
            return []
        fold_of = np.arange(len(self.labels)) % count
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # Of a class with few frames, which the caller words better.
            splits = StratifiedGroupKFold(count).split(groups, self.labels[self._is_own], groups)
            for number, (_kept, left_out) in enumerate(splits):
                fold_of[left_out] = number
        folds = [fold_of == number for number in range(count)]
        folds = [fold for fold in folds if len(np.unique(self.labels[~fold])) > 1 and np.count_nonzero(~fold) > 2]
        return folds if any((self._checkable(fold) & self._is_own).any() for fold in folds) else []

    def tried(self, settings: dict[str, Any], fold: Bools) -> tuple[Ints, Floats, Floats]:
        """Return the rows that a fold can check, with their margins and their distances."""
        rows = np.flatnonzero(self._checkable(fold))
        if not len(rows):
            return rows, np.empty((0, len(self.classes))), np.empty(0)
        lle_svm = self.fitted(settings, ~fold)
        coordinates, distances = lle_svm.place(self._training_set.vectors[rows])
        return rows, lle_svm.margins(coordinates), distances

    def fitted(self, settings: dict[str, Any], rows: Bools, *, final: bool = False) -> LleSvm:
        """Trials go without the base model's spares, and with as small a share of the user's frames."""
        rng, own = np.random.default_rng(self._seed), self._training_set[rows & self._is_own]
        own = own[ranks_within(own.postures, rng) < _OF_A_CLASS / (1 if final else 3)]
        settings = settings | {"per_class": min(200, _MOST_KEPT // len(self.classes)), "seed": self._seed}
        if self._features == "pixels":
            classifier = PostureClassifier.of_the_paper(**settings)
        else:
            classifier = PostureClassifier(**settings)
            own = augmented(
                own, [name for name in np.unique(own.postures) if name not in self._known], rng, self._features
            )
        training_set = own + self._training_set[rows & ~self._is_own]
        if final and self._base:
            training_set += TrainingSet.spared_by(self._base)
        return in_order(classifier.fit(training_set.vectors, training_set.postures), self.classes)

    def _checkable(self, fold: Bools) -> Bools:
        return np.asarray(fold & np.isin(self.labels, self.labels[~fold]))


def _balanced(answers: Ints, labels: Ints) -> float:
    return float(np.mean([np.mean(answers[labels == label] == label) for label in np.unique(labels)]))
