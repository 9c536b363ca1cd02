import numpy as np
import openpyxl
import pytest

from ergodepth.body.anthropometry.size_survey import read_survey
from ergodepth.body.items import INDEX
from ergodepth.core.errors import InputError

SOME = [INDEX[name] for name in ("stature", "mass", "waist_girth")]
EXPECTED = np.array([[1.585, 55.5, 0.74], [1.72, 70, np.nan]])


def table(folder, text, encoding="utf-8"):
    (folder / "people.csv").write_bytes(text.encode(encoding))
    return folder / "people.csv"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("sex,stature_mm,mass_kg,waist_girth_mm\nfemale,1585,55.5,740\nmale,1720,70,\n", "utf-8"),
        ("02_성별,003_키,031_몸무게,042_허리둘레\r\n여,1585,55.5,740\r\n남,1720,70,0\r\n", "utf-8-sig"),
        ("인체 치수\n\n성별,키(cm),몸무게(kg),허리 둘레 (cm)\n여자,158.5,55.5,74\n,,,\n남자,172,70,-\n", "cp949"),
        ("Gender;Height (m);Weight;Waist circumference [cm]\nF;1,585;55,5;74\nM;1,72;70;n/a\n", "utf-16"),
        (
            "SEX\tHeight (in)\tWeight (lbs)\tWaist girth\nWoman\t62.4016\t122.3566\t740\nMan\t67.7165\t154.3236\t\n",
            "cp1252",
        ),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    survey = read_survey(table(tmp_path, text, encoding))
    assert survey.sexes == ("female", "male")
    np.testing.assert_allclose(survey.given[:, SOME], EXPECTED, rtol=1e-5)
    assert np.isfinite(survey.given).sum() == 5


def test_a_workbook_gives_names_lines_and_unused_columns(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["조사"],
        ["이름", "성별", "키", "체중", "허리둘레", "부서"],
        ["가", "여", 1585, 55.5, 740],
        ["나", "남", 1720, 70],
    ):
        book.active.append(row)
    book.save(tmp_path / "people.xlsx")
    survey = read_survey(tmp_path / "people.xlsx")
    assert (survey.people, survey.lines, survey.unused_columns) == (("가", "나"), (3, 4), ("부서",))
    np.testing.assert_allclose(survey.given[:, SOME], EXPECTED)


def test_ansurs_names_and_tenths_are_understood(tmp_path):
    header = "subjectid,acromionradialelength,interpupillarybreadth,chestdepth,stature,sittingheight,eyeheightsitting"
    survey = read_survey(
        table(tmp_path, f"{header},weightkg,Gender,Heightin\n7,310,620,240,1600,850,740,655,Female,64\n")
    )
    taken = {name: survey.given[0, index] for name, index in INDEX.items() if np.isfinite(survey.given[0, index])}
    lengths = {
        "stature": 1.6,
        "eye_height": 1.49,
        "bust_depth": 0.24,
        "interpupillary": 0.062,
        "upper_arm_length": 0.31,
    }
    assert taken == pytest.approx(lengths | {"mass": 65.5})


def test_a_named_sex_fills_blanks_and_leaves_out_the_other(tmp_path):
    survey = read_survey(table(tmp_path, "sex,stature\nM,1750\n,1600\nF,1550\n"), "female")
    assert (survey.lines, survey.sexes) == ((3, 4), ("female", "female"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sex,height\nF,158\n", r"Name its unit in the header, as in 'stature \(cm\)'"),
        ("sex,height\nF,1.58\n", r"as in 'stature \(m\)'"),
        ("stature\n1580\n", "line 2: no sex is given"),
        ("sex,stature\n2,1580\n", "line 2: sex is '2'"),
        ("sex,stature\nF,tall\n", "line 2: stature is 'tall'"),
        ("sex,stature_mm,키(cm)\nF,1580,158\n", "gives stature twice"),
        ("sex,age\nF,30\n", "no column of measurements"),
        ("sex,stature\n", "no measurements of anyone"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_survey(table(tmp_path, text))
