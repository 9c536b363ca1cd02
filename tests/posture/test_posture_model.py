"""The shipped model, and teaching it, on descriptors of true poses: no test here depends on the joint network."""

import io
from dataclasses import replace

import numpy as np
import pytest

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.core.errors import InputError
from ergodepth.core.joints import Joint as J
from ergodepth.core.postures import POSTURES
from ergodepth.posture.descriptor import describe, mirrored_descriptor
from ergodepth.posture.model import load_model, save_model
from ergodepth.posture.model_selection import overlaps, select_model
from ergodepth.posture.shipped import SHIPPED
from ergodepth.posture.templates import resting_poses
from ergodepth.posture.training_set import TrainingSet
from ergodepth.simulate.poses import posture_of
from ergodepth.simulate.tour import OVERHEAD, tour_pose


def described(posture, count, seed, repeats=1):
    rng, rest_m, vectors = np.random.default_rng(seed), default_body("female").shaped().joints_m, []
    probabilities = np.where(np.array(POSTURES) == ("stand" if posture == OVERHEAD else posture), 0.97, 0.005)
    for pose in (tour_pose(posture, rest_m, rng) for _ in range(count)):
        joints_m = forward_kinematics(pose.rotvecs, rest_m, pose.pelvis_m)[1]
        vectors += [describe(probabilities, joints_m + rng.normal(0, 0.015, (24, 3))) for _ in range(repeats)]
    return TrainingSet(np.array(vectors), np.full(len(vectors), posture))


@pytest.fixture(scope="module")
def ordinary():
    parts = [described(name, 40, 1) for name in POSTURES]
    return sum(parts[1:], parts[0])


def answers(model, vectors):
    return np.array([*model.classes, "unknown"])[model.lle_svm.judge(vectors).argmax(1)]


def test_ordinary_poses_get_their_posture(ordinary):
    assert (answers(load_model(), ordinary.vectors) == ordinary.postures).mean() > 0.99


def test_the_network_decides_where_the_pose_is_wrong(ordinary):
    rng, vectors = np.random.default_rng(0), ordinary.vectors.copy()
    vectors[:, :7] = 0.68 * vectors[:, :7] + 0.32 * rng.permutation(vectors[:, :7])
    vectors[:, 7:] = rng.permutation(vectors[:, 7:])
    assert (answers(load_model(), vectors) == ordinary.postures).mean() > 0.9


def test_a_handstand_is_unknown():
    joints_m = default_body("female").shaped().joints_m * (-1, -1, 1)
    joints_m[:, 1] += 0.6 - joints_m[J.HEAD, 1]
    probabilities = load_model().probabilities(describe(np.eye(7)[0], joints_m))
    assert probabilities[-1] > 0.5 and probabilities.sum() == pytest.approx(1)


def test_each_shipped_template_holds_its_posture():
    templates = load_model().templates
    assert set(templates.postures) == set(POSTURES)
    named = np.array([posture_of(1.3 * joints) or "" for joints in resting_poses(templates.rotvecs)])
    # Joints alone cannot name a seated person, or one between two postures.
    assert (named == templates.postures)[named != ""].all() and len(set(named) - {""}) == 6


def test_thirty_frames_of_one_person_add_a_class_and_cost_the_others_little(ordinary):
    selection = select_model(described(OVERHEAD, 3, 2, repeats=10), np.full(30, "kim"), base=load_model())
    assert (
        selection.classes == (*POSTURES, OVERHEAD) and not selection.trials and np.isnan(selection.probabilities).all()
    )
    assert (answers(selection, described(OVERHEAD, 50, 3).vectors) == OVERHEAD).mean() >= 0.9
    rest = ordinary[ordinary.vectors[:, [-5, -2]].max(1) < 0.75]  # Some random poses have a hand up there too.
    assert (answers(selection, rest.vectors) == rest.postures).mean() > 0.985


def test_a_class_that_is_really_a_shipped_one_is_warned_of():
    spares = TrainingSet.spared_by(load_model())
    own = TrainingSet(spares.vectors[spares.postures == "squat"][:60], np.full(60, "weld"))
    selection = select_model(own, np.full(60, "kim"), base=load_model())
    assert "weld overlaps squat" in str(list(overlaps(selection, load_model())))


def test_from_nothing_only_the_labelled_classes_are_known_and_the_rest_is_unknown(ordinary):
    own = described("stand", 20, 4) + described(OVERHEAD, 20, 4)
    selection = select_model(own, np.tile(["kim", "lee"], 20))
    assert selection.classes == ("stand", OVERHEAD) and sum(trial.chosen for trial in selection.trials) == 1
    assert (np.array(selection.classes)[selection.probabilities[:, :2].argmax(1)] == own.postures).mean() > 0.85
    assert (answers(selection, ordinary.vectors[ordinary.postures == "lie"]) == "unknown").mean() > 0.9
    assert "unknown" not in answers(selection, ordinary.vectors[ordinary.postures == "stand"])


def test_a_left_and_a_right_class_stay_apart():
    left = described("stand", 12, 5, repeats=3).vectors
    left[:, -6:-3] = np.random.default_rng(0).normal((0.4, 0.8, 0.1), 0.03, (36, 3))
    own = TrainingSet(np.concatenate([left, mirrored_descriptor(left)]), np.repeat(["left", "right"], 36))
    assert (answers(select_model(own, np.full(72, "kim")), own.vectors) == own.postures).all()


def test_a_person_is_never_on_both_sides_of_a_split():
    # Each person's frames are near copies with a label of probability, so only a leak could get them right.
    own = TrainingSet(described("stand", 24, 6, repeats=5).vectors, np.repeat(["a", "b"], 60))
    selection = select_model(own, np.repeat(np.arange(24), 5).astype(str))
    assert max(trial.balanced_accuracy for trial in selection.trials) < 0.8


def test_a_saved_model_answers_alike_and_keeps_its_name(tmp_path, ordinary):
    model = replace(load_model(), classes=(*POSTURES[:6], "용접"))
    save_model(model, tmp_path / "mine.model")
    loaded = load_model(tmp_path / "mine.model")
    assert loaded.classes == model.classes and np.array_equal(loaded.templates.rotvecs, model.templates.rotvecs)
    assert np.array_equal(loaded.lle_svm.judge(ordinary.vectors), model.lle_svm.judge(ordinary.vectors))


def test_only_a_model_is_ever_overwritten(tmp_path):
    save_model(load_model(), tmp_path / "mine.npz")
    with pytest.raises(InputError, match="--overwrite"):
        save_model(load_model(), tmp_path / "mine.npz")
    save_model(load_model(), tmp_path / "mine.npz", overwrite=True)
    np.savez(tmp_path / "recording.npz", depth=np.ones(3))
    with pytest.raises(InputError, match="left alone"):
        save_model(load_model(), tmp_path / "recording.npz", overwrite=True)


def changed(**arrays):
    with np.load(SHIPPED["learned"]) as shipped:
        np.savez(file := io.BytesIO(), **dict(shipped) | arrays)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (lambda: b"", "not a posture model"),
        (lambda: SHIPPED["learned"].read_bytes()[:50_000], "not a posture model"),
        (lambda: changed(kind="body"), "not a posture model"),
        (lambda: changed(classes=np.array([{}], dtype=object)), "not a posture model"),
        (lambda: changed(duals=np.zeros((3, 3))), "damaged"),
        (lambda: changed(classes=["one"]), "damaged"),
        (lambda: changed(format_version=9), "format version 9"),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, content, problem):
    (tmp_path / "bad.npz").write_bytes(content())
    with pytest.raises(InputError, match=problem):
        load_model(tmp_path / "bad.npz")
