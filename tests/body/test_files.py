import pickle
import pickletools
import sys
import types
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from ergodepth.body.anthropometry.making import make_body
from ergodepth.body.anthropometry.tape import measure
from ergodepth.body.files import archive
from ergodepth.body.files.models import default_body, load_bodies, load_body, save_body
from ergodepth.body.files.smpl import save_smpl
from ergodepth.body.items import IS_LENGTH
from ergodepth.core.errors import InputError

BETAS, POSE = np.linspace(-1, 1, 10), np.random.default_rng(0).normal(0, 0.4, (24, 3))


def surface_m(model):
    return model.shaped(BETAS).posed(POSE, np.zeros(3))


@pytest.fixture(scope="module")
def smpl(woman, tmp_path_factory):
    path = tmp_path_factory.mktemp("smpl") / "model.pkl"
    save_smpl(woman, path)
    return pickle.loads(path.read_bytes())


@pytest.fixture(scope="module")
def both(woman, tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "both.NPZ"
    save_body([default_body("male"), woman], path)
    return path


def pickled(folder, content):
    (folder / "model.pkl").write_bytes(pickle.dumps(content))
    return folder / "model.pkl"


def test_saving_then_loading_changes_nothing(woman, both):
    again = load_body(both, "female")
    assert np.array_equal(surface_m(again), surface_m(woman))
    assert again.landmarks == woman.landmarks
    assert np.array_equal(again.prior.covariance, woman.prior.covariance)
    assert list(load_bodies(both)) == ["female", "male"]
    assert load_body(both, "male").sex == "male"
    with pytest.raises(InputError, match="already exists"):
        save_body(woman, both)


@pytest.mark.parametrize("name", ["ours.pkl", "ours.npz"])
def test_our_model_survives_smpls_layout(woman, tmp_path, name):
    save_smpl(woman, tmp_path / name)
    again = load_body(tmp_path / name)
    assert again.sex == "female"
    assert abs(surface_m(again) - surface_m(woman)).max() < 1e-5


def test_our_pickle_names_only_what_numpy_1_has(woman, tmp_path):
    save_smpl(woman, tmp_path / "a.pkl")
    named = {name for code, name, _ in pickletools.genops((tmp_path / "a.pkl").read_bytes()) if "GLOBAL" in code.name}
    assert named == {"numpy.core.multiarray _reconstruct", "numpy ndarray", "numpy dtype"}


def test_an_official_pickle_loads_without_chumpy_and_stands_on_the_floor(woman, smpl, tmp_path, monkeypatch):
    module = types.ModuleType("chumpy.ch")
    module.Ch = type("Ch", (), {"__module__": "chumpy.ch"})
    shapedirs = module.Ch()
    shapedirs.x, shapedirs._dirty_vars = np.tile(smpl["shapedirs"], 2), set()
    official = {key: value for key, value in smpl.items() if key != "gender"} | {
        "shapedirs": shapedirs,
        "J_regressor": sparse.csc_matrix(smpl["J_regressor"]),
        "v_template": smpl["v_template"] - (0, 1.1, 0),
        "posedirs": smpl["posedirs"].astype(np.float16),
    }
    path = tmp_path / "basicModel_m_lbs_10_207_0_v1.0.0.pkl"
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "chumpy", types.ModuleType("chumpy"))
        patch.setitem(sys.modules, "chumpy.ch", module)
        path.write_bytes(pickle.dumps(official, protocol=2))
    model = load_body(path)
    assert model.sex == "male"
    assert abs(model.template_m[:, 1].min()) < 0.002
    assert abs(surface_m(model) - surface_m(woman)).max() < 0.0005
    assert model.shaped().smpl_pelvis_m == pytest.approx(woman.shaped().joints_m[0] - (0, 1.1, 0), abs=1e-5)


def test_an_npz_may_hold_its_regressor_as_a_sparse_matrix(woman, smpl, tmp_path):
    np.savez(tmp_path / "model.npz", **smpl | {"J_regressor": sparse.csc_matrix(smpl["J_regressor"])})
    assert abs(surface_m(load_body(tmp_path / "model.npz")) - surface_m(woman)).max() < 1e-5


def test_a_mesh_without_landmarks_borrows_ours_and_can_be_fitted(woman):
    foreign = replace(woman, template_m=woman.shaped(BETAS).vertices_m, landmarks={}, prior=None)
    ours, theirs = (np.array(list(measure(body).values())) for body in (woman.shaped(BETAS), foreign.shaped()))
    assert abs(ours - theirs)[IS_LENGTH].mean() < 5
    assert make_body("female", model=foreign, stature_mm=1700).stature_m == pytest.approx(1.7, abs=0.002)
    with pytest.raises(InputError, match="no percentiles"):
        make_body("female", model=foreign, percentile=5)


class Toucher:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickle_that_names_anything_else_is_refused_and_not_run(tmp_path):
    content = {"v_template": Toucher(tmp_path / "ran")}
    np.savez(tmp_path / "model.npz", **content)
    for path in (pickled(tmp_path, content), tmp_path / "model.npz"):
        with pytest.raises(InputError, match=r"io\.open, which no SMPL file needs"):
            load_body(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("key", "change", "message"),
    [
        ("kintree_table", lambda table: np.tile(table, 2), "SMPL-X"),
        ("f", lambda faces: faces + 1, "faces are not all numbers"),
        ("weights", lambda weights: weights[:-1], "skinning weights have the shape"),
        ("weights", lambda weights: weights / 2, "add up to one"),
        ("v_template", lambda metres: 100 * metres, "vertices are not all numbers from -3 to 3"),
        ("shapedirs", lambda dirs: dirs * np.nan, "not numbers"),
    ],
)
def test_a_wrong_smpl_file_is_refused_with_its_fault(smpl, tmp_path, key, change, message):
    small = smpl | {"posedirs": np.zeros(smpl["posedirs"].shape, np.int8)}
    with pytest.raises(InputError, match=message):
        load_body(pickled(tmp_path, small | {key: change(smpl[key])}))


def test_files_that_are_no_body_are_refused(both, tmp_path, monkeypatch):
    np.savez(tmp_path / "recording.npz", depth=np.zeros(3))
    np.savez(tmp_path / "newer.npz", sexes=["male"], format_version=99)
    np.savez(tmp_path / "bare.npz", sexes=["male"], format_version=1)
    (tmp_path / "cut.npz").write_bytes(both.read_bytes()[:100_000])
    (tmp_path / "empty.pkl").touch()
    messages = {
        "recording.npz": "no body mesh", "newer.npz": "reads up to 1. Update it", "bare.npz": "it lacks",
        "cut.npz": "is not a body", "empty.pkl": "is not a body", "absent.npz": "does not exist", ".": "not a file",
    }  # fmt: skip
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            load_body(tmp_path / name)
    monkeypatch.setattr(archive, "MAX_BYTES", 3_000_000)
    with pytest.raises(InputError, match="may hold 3 MB"):
        load_body(both)
