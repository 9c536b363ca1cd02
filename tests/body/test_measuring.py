from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

from ergodepth.body.anthropometry.fitting import ShapeFitter
from ergodepth.body.anthropometry.making import make_body
from ergodepth.body.anthropometry.tape import STANCE, Tape, measure
from ergodepth.body.files.models import default_body
from ergodepth.body.items import COLUMNS, GROUPS, INDEX, IS_LENGTH, ITEMS, LANDMARKS
from ergodepth.body.model import SEXES, personal_model
from ergodepth.core.errors import InputError


def test_the_items_are_the_papers_38_and_two_more(woman):
    assert [sum(item.group == group for item in ITEMS) for group in (*GROUPS, "other")] == [11, 15, 12, 2]
    assert {name for item in ITEMS for name in item.landmarks} == set(LANDMARKS) == set(woman.landmarks)


@pytest.mark.parametrize("sex", SEXES)
def test_the_tape_agrees_with_an_independent_cut_of_the_standing_mesh(sex):
    body = default_body(sex).shaped(np.linspace(1, -1, 10))
    standing_m, taken = body.posed(STANCE, body.joints_m[0]), measure(body)
    level_m = standing_m[body.model.landmarks["back_waist"]]
    mesh = trimesh.Trimesh(standing_m, body.model.faces, process=False)
    cut_mm = 1000 * trimesh.intersections.mesh_plane(mesh, (0, 1, 0), level_m).reshape(-1, 3)[:, ::2]
    waist_mm = cut_mm[abs(cut_mm[:, 0]) < taken["waist_breadth_mm"] / 2 + 8]
    assert taken["waist_girth_mm"] == pytest.approx(ConvexHull(waist_mm).area, abs=10)
    assert [taken["waist_breadth_mm"], taken["waist_depth_mm"]] == pytest.approx(np.ptp(waist_mm, axis=0), abs=5)
    assert taken["waist_height_mm"] == pytest.approx(1000 * level_m[1], abs=0.01)
    assert taken["stature_mm"] == pytest.approx(1000 * body.stature_m, abs=2)
    assert taken["mass_kg"] == pytest.approx(body.mass_kg, abs=0.01)


def test_a_body_a_tenth_larger_measures_a_tenth_more(woman):
    plain = replace(woman, pose_shapes=woman.pose_shapes.none())
    tape = Tape(plain, plain.template_m[:, :, None])
    assert tape(np.array([0.1]))[0] / tape(np.zeros(1))[0] == pytest.approx(np.where(IS_LENGTH, 1.1, 1.331), rel=1e-4)


@pytest.mark.parametrize("sex", SEXES)
def test_tapes_laid_afresh_on_a_very_different_body_keep_to_their_own_part(sex):
    model = default_body(sex)
    for betas in 2 * np.random.default_rng(0).normal(size=(6, 10)).clip(-1.3, 1.3):
        body = model.shaped(betas)
        carried, afresh = measure(body), measure(personal_model(body).shaped())
        assert afresh == pytest.approx(carried, rel=0.12)


def test_the_slopes_are_the_derivatives(fitter, people):
    at, step = people[0][0], 0.01 * people[0][1]
    change = fitter.tape(at + step)[0] - fitter.tape(at - step)[0]
    assert 2 * fitter.tape(at)[1] @ step == pytest.approx(change, rel=0.02, abs=1e-5)


def test_a_fit_recovers_the_skin_of_a_known_body(woman, fitter, people):
    betas, given = people
    fits = fitter.fit_each(given[:10])
    assert not fits.outliers.any()
    assert abs(fits.fitted - given[:10])[:, IS_LENGTH].mean() < 0.002
    assert np.linalg.norm(woman.part_dirs @ (fits.betas - betas[:10]).T, axis=1).mean() < 0.006


def test_four_parts_fit_closer_than_one(woman, fitter, people):
    given = people[1][:10]
    one, four = (abs(f.fit_each(given).fitted - given)[:, IS_LENGTH].mean() for f in (ShapeFitter.of(woman, 1), fitter))
    assert four < 0.6 * one


def test_missing_measurements_are_predicted_from_the_rest(fitter, people):
    given = people[1][:20].copy()
    given[:, 1::2] = np.nan
    missed, blind = (
        abs(guess - people[1][:20])[:, 1:-1:2] for guess in (fitter.fit_each(given).fitted, fitter.at_mean[0])
    )
    assert missed.mean() < 0.35 * blind.mean()
    assert not fitter.fit(np.full(len(ITEMS), np.nan)).betas.any()


@pytest.mark.parametrize(
    "slips",
    [
        {"stature": 0.1},
        {"knee_height": 1.3},
        {"mass": 1.6},
        {"neck_girth": 1e300},
        {"waist_girth": 1.4, "eye_height": 0.9},
    ],
)
def test_gross_outliers_are_named_and_change_nothing_else(fitter, people, slips):
    wrong, blank, at = people[1][3].copy(), people[1][3].copy(), [INDEX[name] for name in slips]
    wrong[at] *= list(slips.values())
    blank[at] = np.nan
    fit = fitter.fit(wrong)
    assert np.flatnonzero(fit.outliers).tolist() == sorted(at)
    assert fit.fitted == pytest.approx(fitter.fit(blank).fitted, rel=1e-3)


@pytest.mark.parametrize("sex", SEXES)
@pytest.mark.parametrize(("stature_mm", "index"), [(1450, 17), (1450, 40), (2000, 17), (2000, 40)])
def test_ten_components_reach_short_tall_thin_and_heavy_people(sex, stature_mm, index):
    mass_kg = index * (stature_mm / 1000) ** 2
    body = make_body(sex, stature_mm=stature_mm, mass_kg=mass_kg, parts=1)
    taken = measure(body)
    assert [taken["stature_mm"], taken["mass_kg"]] == pytest.approx([stature_mm, mass_kg], abs=0.5)
    assert 0.41 < taken["crotch_height_mm"] / stature_mm < 0.5
    assert 6 < stature_mm / taken["head_height_mm"] < 8.5


def test_a_made_body_has_the_measurements_given():
    given = {"stature_mm": 1780, "mass_kg": 84, "waist_girth_mm": 960, "arm_length_mm": 625}
    taken = measure(make_body("male", **given))
    assert list(taken) == list(COLUMNS)
    assert [taken[name] for name in given] == pytest.approx(list(given.values()), abs=2)


def test_percentiles_are_the_surveys_and_yield_to_a_given_figure():
    small, large = make_body("female", percentile=5), make_body("male", percentile=95, mass_kg=70)
    assert [small.stature_m, large.stature_m] == pytest.approx([1.495, 1.82], abs=0.006)
    assert [small.mass_kg, large.mass_kg] == pytest.approx([45, 70], abs=0.5)


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({"stature_mm": 170}, "from 1200 to 2300 mm"),
        ({"mass_kg": float("nan")}, "from 25 to 250 kg"),
        ({"stature_mm": 1500, "mass_kg": 200}, "body mass index of 89"),
        ({"percentile": 100}, "from 1 to 99"),
        ({"height": 1700}, "no measurement named"),
        ({"stature_mm": 1600, "mass_kg": 55, "eye_height_mm": 1100}, "does not go with"),
    ],
)
def test_impossible_people_are_refused(known, message):
    with pytest.raises(InputError, match=message):
        make_body("female", **known)
