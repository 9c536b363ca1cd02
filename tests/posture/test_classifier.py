import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import make_blobs
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from ergodepth.core.errors import InputError
from ergodepth.posture.classifier import PostureClassifier, ranks_within, sharpness_of


def test_the_papers_recipe_is_plain_lle_of_ten_neighbours_and_ten_dimensions_then_an_rbf_svm():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(146, 5))
    vectors = (128 + 100 * np.tanh(causes @ rng.normal(0, 0.5, (5, 10_800)))).astype(np.uint8)
    labels = causes[:, :4].argmax(1)
    ours = PostureClassifier.of_the_paper().fit(vectors[:71], labels[:71])
    embed = LocallyLinearEmbedding(n_neighbors=10, n_components=10, eigen_solver="dense")
    theirs = make_pipeline(embed, StandardScaler(), OneVsRestClassifier(SVC()))
    theirs.fit(vectors[:71].astype(float), labels[:71])
    assert (
        np.abs(ours.decision_function(vectors[71:]) - theirs.decision_function(vectors[71:].astype(float))).max() < 0.02
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_keeps_scikit_learns_conventions():
    check_estimator(PostureClassifier(per_class=30))


def test_it_works_in_a_pipeline_and_a_grid_search():
    vectors, labels = make_blobs(240, n_features=8, centers=3, cluster_std=2.0, random_state=0)
    grid = {"postureclassifier__neighbors": [6, 12]}
    search = GridSearchCV(make_pipeline(StandardScaler(), PostureClassifier()), grid, cv=GroupKFold(3))
    search.fit(vectors, np.array(["a", "용접", "c"])[labels], groups=np.arange(240) // 20)
    assert search.best_score_ > 0.95
    assert search.transform(vectors).shape == (240, 2)


def test_the_model_does_not_grow_with_the_training_set():
    vectors, labels = make_blobs(20_000, n_features=5, centers=2, cluster_std=6.0, random_state=0)
    lle_svm = PostureClassifier(per_class=50).fit(vectors, labels).lle_svm_
    assert len(lle_svm.examples) == 100 and len(lle_svm.support) <= 300


def test_frames_that_are_all_alike_do_no_harm():
    vectors, labels = np.repeat(np.eye(3), 40, axis=0), np.repeat(np.arange(3), 40)
    assert PostureClassifier().fit(vectors, labels).predict(0.9 * np.eye(3)).tolist() == [0, 1, 2]


def test_one_class_is_refused():
    with pytest.raises(InputError, match="at least two"):
        PostureClassifier().fit(np.eye(5), np.zeros(5))


@pytest.mark.parametrize("truth", [0.7, 2.5])
def test_calibration_finds_the_factor_that_made_the_labels(truth):
    rng = np.random.default_rng(0)
    margins = rng.normal(size=(5000, 4))
    labels = (softmax(truth * margins, axis=1).cumsum(1) > rng.random((5000, 1))).argmax(1)
    assert sharpness_of(margins, labels) == pytest.approx(truth, rel=0.1)


def test_ranks_count_each_class_from_zero():
    labels = np.random.default_rng(0).choice(["b", "a", "c"], 50)
    ranks = ranks_within(labels, np.random.default_rng(1))
    assert all(sorted(ranks[labels == name]) == list(range((labels == name).sum())) for name in "abc")
