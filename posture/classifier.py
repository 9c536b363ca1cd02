"""The posture classifier as a scikit-learn estimator: LLE, then an RBF support vector LLE-SVM for each class."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.covariance import shrunk_covariance
from sklearn.svm import SVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..core.arrays import Floats, Ints
from ..core.errors import InputError
from ..core.language import _
from ..core.postures import POSTURES
from .descriptor import DESCRIPTOR_SIZE, POSE
from .embedding import Neighbourhood, embed
from .lle_svm import LleSvm

_SVM_SHARE = 3
"""The SVMs learn from up to this many times as many frames as the embedding keeps."""


class PostureClassifier(ClassifierMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes descriptors, silhouettes or any other vectors; ``transform`` gives their embedding.

    ``dimensions``: None keeps one fewer than there are classes, and at least two.
    ``guidance``: how much the labels shape the embedding; 0 is plain LLE.
    ``pose_weight``: for descriptors, how much the pose counts in nearness, beside the network's probabilities.
    ``stretch``: for descriptors, how much the direction counts that sets apart a class which the network does not know.
    ``per_class``: how many examples of a class are kept. It bounds the time to fit and to classify.
    """

    def __init__(
        self,
        neighbors: int = 16,
        dimensions: int | None = None,
        guidance: float = 0.02,
        ridge: float = 0.01,
        pose_weight: float = 0.15,
        stretch: float = 1.5,
        C: float = 1.0,
        gamma: float = 0.5,
        per_class: int = 200,
        seed: int = 0,
    ) -> None:
        self.neighbors = neighbors
        self.dimensions = dimensions
        self.guidance = guidance
        self.ridge = ridge
        self.pose_weight = pose_weight
        self.stretch = stretch
        self.C = C
        self.gamma = gamma
        self.per_class = per_class
        self.seed = seed

    @classmethod
    def of_the_paper(cls, **settings: Any) -> "PostureClassifier":
        """Plain LLE with 10 neighbours and 10 dimensions, for silhouettes."""
        paper: dict[str, Any] = {"neighbors": 10, "dimensions": 10, "guidance": 0.0, "ridge": 0.001, "gamma": 1.0}
        return cls(**paper | settings)

    def fit(self, X: ArrayLike, y: ArrayLike) -> "PostureClassifier":
        vectors, names = validate_data(self, X, y, ensure_min_samples=3)
        check_classification_targets(names)
        self.classes_, labels = np.unique(names, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(_("There is only one class. A classifier needs examples of at least two."))
        ranks = ranks_within(labels, np.random.default_rng(self.seed))
        kept = np.flatnonzero(ranks < self.per_class)
        more = np.flatnonzero((ranks >= self.per_class) & (ranks < _SVM_SHARE * self.per_class))
        lle_svm, places = self._embedded(vectors[kept].astype(np.float32), labels[kept])
        if len(more):
            places = np.concatenate([places, lle_svm.place(vectors[more])[0]])
            if vectors.shape[1] == DESCRIPTOR_SIZE:
                lle_svm = replace(lle_svm, spares=vectors[more].astype(np.float16), spare_labels=labels[more])
        labels = labels[np.concatenate([kept, more])]
        lle_svm = self._with_svms(lle_svm, places, labels)
        self.lle_svm_ = replace(lle_svm, sharpness=sharpness_of(lle_svm.margins(places), labels))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.lle_svm_.place(validate_data(self, X, reset=False))[0]

    def decision_function(self, X: ArrayLike) -> Floats:
        margins = self._margins(X)
        return np.asarray(margins[:, 1] - margins[:, 0] if len(self.classes_) == 2 else margins)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(softmax(self._margins(X) * self.lle_svm_.sharpness, axis=1))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self._margins(X).argmax(1)
        return np.asarray(self.classes_[best])

    def _margins(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.lle_svm_.margins(self.lle_svm_.place(validate_data(self, X, reset=False))[0])

    def _embedded(self, examples: Floats, labels: Ints) -> tuple[LleSvm, Floats]:
        """Return a LLE-SVM that lacks its SVMs, and the coordinates at which they are to see the examples."""
        count = len(examples)
        near = Neighbourhood(examples, self._metric(examples, labels), min(self.neighbors, count - 1), self.ridge)
        nearest, weights = near.own_weights()
        dimensions = min(self.dimensions or max(len(self.classes_) - 1, 2), count - 1)
        coordinates = embed(nearest, weights, labels, dimensions, self.guidance)
        lle_svm = LleSvm(
            examples,
            near.metric,
            near.neighbors,
            near.ridge,
            labels,
            coordinates,
            spares=examples[:0],
            spare_labels=labels[:0],
            support=coordinates[:0],
            duals=np.empty(0),
            intercepts=np.empty(0),
            gamma=0.0,
            sharpness=1.0,
            reach=np.inf,
        )
        # A guided coordinate has seen its own label, and that of a new frame will not have.
        return lle_svm, lle_svm.rebuilt(nearest, weights) if self.guidance else coordinates

    def _with_svms(self, lle_svm: LleSvm, places: Floats, labels: Ints) -> LleSvm:
        classes, gamma = len(self.classes_), self.gamma / places.shape[1]
        weights = len(labels) / classes / np.bincount(labels)[labels] if self.guidance else None
        duals, intercepts = np.zeros((len(places), classes)), np.zeros(classes)
        for label in range(classes):
            svm = SVC(C=self.C, gamma=gamma).fit(places, labels == label, sample_weight=weights)
            duals[svm.support_, label], intercepts[label] = svm.dual_coef_[0], svm.intercept_[0]
        used = duals.any(1)
        return replace(
            lle_svm, support=places[used].astype(float), duals=duals[used], intercepts=intercepts, gamma=gamma
        )

    def _metric(self, examples: Floats, labels: Ints) -> Floats:
        if examples.shape[1] != DESCRIPTOR_SIZE:
            return np.empty((examples.shape[1], 0), np.float32)
        scales = np.ones(DESCRIPTOR_SIZE)
        scales[POSE] = self.pose_weight
        added = [label for label, name in enumerate(self.classes_) if name not in POSTURES]
        directions = [self.stretch * _direction(examples, labels == label) for label in added]
        return np.column_stack([np.diag(scales), *directions]).astype(np.float32)


def _direction(examples: Floats, inside: NDArray[np.bool_]) -> Floats:
    """Return Fisher's direction in the pose, from the likest other examples to those inside, which lie 1 further."""
    middle, others = examples[inside].mean(0), examples[~inside]
    rivals = others[np.argsort(((others - middle)[:, : POSE.start] ** 2).sum(1))[: max(inside.sum(), 30)]]
    groups = [examples[inside][:, POSE], rivals[:, POSE]]
    spread = np.concatenate([group - group.mean(0) for group in groups])
    apart = groups[0].mean(0) - groups[1].mean(0)
    covariance = shrunk_covariance(spread.T @ spread / len(spread), 0.5) + 1e-6 * np.eye(len(apart))
    direction = np.zeros(DESCRIPTOR_SIZE)
    direction[POSE] = np.linalg.solve(covariance, apart)
    return np.asarray(direction / max(direction[POSE] @ apart, 4.0))


def ranks_within(labels: NDArray[Any], rng: np.random.Generator) -> Ints:
    """Number the members of each class from zero, in a random order."""
    order = np.lexsort((rng.random(len(labels)), labels))
    ranks = np.empty(len(labels), int)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def sharpness_of(margins: Floats, labels: Ints) -> float:
    """Return the factor that makes (n, classes) margins the log odds of (n,) labels, every class counting alike."""
    weights = 1 / np.bincount(labels)[labels]
    # Platt's targets: a few frames without a mistake do not prove that there will be none.
    doubt = 1 / (min(len(labels), 300) + 2)

    def surprise(sharpness: float) -> float:
        logs = log_softmax(sharpness * margins, axis=1)
        return float(-weights @ ((1 - doubt) * logs[np.arange(len(labels)), labels] + doubt * logs.mean(1)))

    return float(minimize_scalar(surprise, bounds=(0.05, 20), method="bounded").x)
