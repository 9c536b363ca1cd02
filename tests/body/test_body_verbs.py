import csv
import json

import numpy as np
import pytest
import trimesh

from ergodepth.body.anthropometry.building import build_model, split_survey
from ergodepth.body.anthropometry.size_survey import read_survey
from ergodepth.body.anthropometry.size_survey_fit import fit_survey
from ergodepth.body.files.models import base_body, load_body
from ergodepth.body.items import COLUMNS, INDEX, USER_UNITS
from ergodepth.cli.main import main
from ergodepth.core.formats.gltf import read_gltf
from ergodepth.core.formats.tables import write_table


def body(*arguments):
    return main(["body", *map(str, arguments)])


def survey_file(path, given, names=None):
    rows = zip(names or range(len(given)), (given * USER_UNITS).round(1).tolist(), strict=True)
    write_table(path, ["id", "sex", *COLUMNS], [[name, "F", *values] for name, values in rows])
    return path


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("name", ["man.obj", "man.GLB"])
def test_a_made_mesh_is_upright_and_true_size_to_another_reader(tmp_path, name):
    assert body("make", "--sex", "male", "--stature-mm", 1850, "--mass-kg", 90, "--out", tmp_path / name) == 0
    mesh = trimesh.load(tmp_path / name, force="mesh", process=False)
    assert mesh.bounds[:, 1] == pytest.approx([0, 1.85], abs=0.004)
    assert mesh.volume == pytest.approx(0.09, abs=0.0002)
    if name == "man.GLB":
        assert len(read_gltf(tmp_path / name).tree["skins"][0]["joints"]) == 24


def test_a_made_npz_is_that_person_and_is_not_overwritten(tmp_path, capsys):
    make = ("make", "--sex", "Female", "--out", tmp_path / "her.npz", "--stature-mm")
    assert body(*make, 1720) == 0
    assert body(*make, 1500) == 1
    assert "already exists" in capsys.readouterr().err
    model = load_body(tmp_path / "her.npz")
    assert model.personal
    assert model.shaped().stature_m == pytest.approx(1.72, abs=0.002)


def test_fit_writes_its_summary_its_people_and_their_outliers(tmp_path, woman, people):
    given, out = people[1][:3].copy(), tmp_path / "fits"
    given[1, INDEX["waist_girth"]] /= 10
    table = survey_file(tmp_path / "staff.csv", given, ["=A1", "../김 민", "c"])
    assert body("fit", table, "--out", out, "--bodies", "obj") == 0
    summary = json.loads((out / "summary.json").read_bytes())
    assert (summary["people"], summary["outliers"], list(summary["mean_error_mm"])) == (
        3,
        1,
        ["height", "width", "girth"],
    )
    assert 0 < max(summary["mean_error_mm"].values()) < 3
    (outlier,) = rows_of(out / "outliers.csv")
    assert (outlier["line"], outlier["measurement"]) == ("3", "waist_girth_mm")
    assert float(outlier["expected"]) == pytest.approx(10 * float(outlier["given"]), abs=15)
    first = rows_of(out / "people.csv")[0]
    assert first["person"] == "'=A1"
    assert woman.shaped(np.array(list(first.values())[-40:], float)).mass_kg == pytest.approx(given[0, -1], abs=1)
    assert sorted(path.name for path in (out / "bodies").iterdir()) == ["2-A1.obj", "3-김-민.obj", "4-c.obj"]
    assert body("fit", table, "--out", out) == 1
    assert body("fit", table, "--out", out, "--parts", 1, "--overwrite") == 0
    assert json.loads((out / "summary.json").read_bytes())["mean_error_mm"]["girth"] > summary["mean_error_mm"]["girth"]


def test_fit_never_replaces_its_own_table(tmp_path, people, capsys):
    table = survey_file(tmp_path / "people.csv", people[1][:1])
    assert body("fit", table, "--out", tmp_path, "--overwrite") == 1
    assert "the table itself" in capsys.readouterr().err


def test_a_built_model_fits_people_it_never_saw_far_better_than_the_base(tmp_path, people, capsys):
    given = people[1] * np.where(USER_UNITS > 1, 1.05, 1.05**3)
    table = survey_file(tmp_path / "survey.csv", given)
    assert body("build", table, "--out", tmp_path / "model.npz") == 0
    assert "learned from 40 people" in capsys.readouterr().out
    learned, tested = split_survey(read_survey(table))["female"]
    assert sorted(learned.lines + tested.lines) == list(range(2, 52))
    model = load_body(tmp_path / "model.npz")
    assert model.shaped().stature_m == pytest.approx(learned.given[:, 0].mean(), abs=0.003)
    built, base = (fit_survey(tested, {"female": each}, 1).mean_error_mm for each in (model, base_body("female")))
    assert all(built[group] < 0.5 * base[group] for group in built)
    assert body("make", "--sex", "male", "--body", tmp_path / "model.npz", "--out", tmp_path / "him.obj") == 1


def test_a_survey_of_stature_and_mass_alone_still_gives_ten_components(people):
    given = np.full((30, len(COLUMNS)), np.nan)
    given[:, [0, -1]] = people[1][:30, [0, -1]]
    built = build_model("female", given)
    assert (np.diff(built.explained) < 0).all()
    assert built.explained[-1] > 1e-4
    assert built.model.shaped().mass_kg == pytest.approx(given[:, -1].mean(), abs=1)


def test_a_survey_too_small_to_learn_from_is_refused(tmp_path, people, capsys):
    assert body("build", survey_file(tmp_path / "few.csv", people[1][:20]), "--out", tmp_path / "model.npz") == 1
    assert "leaves 16 female people to learn from, and a model needs 30" in capsys.readouterr().err
