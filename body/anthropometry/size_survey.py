"""Tables of people's measurements: SizeKorea's, ANSUR II's or a user's own, with Korean or English headers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from pathlib import Path

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import InputError
from ...core.formats.tables import Row, Table, name_key, read_table
from ...core.language import _
from ..items import INDEX, ITEMS, LEAST, MOST, USER_UNITS, Item, sex_name

_UNITS = {
    "mm": {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254},
    "kg": {"kg": 1.0, "lb": 0.45359237, "lbs": 0.45359237},
}
_SYNONYMS = {"stature": ("height", "신장"), "mass": ("weight", "체중"), "biacromial_breadth": ("shoulder_breadth",)}
_WORDS = {"girth": "circumference", "breadth": "width"}
_SEXES = {
    **dict.fromkeys(("female", "f", "woman", "women", "w", "여", "여자", "여성"), "female"),
    **dict.fromkeys(("male", "m", "man", "men", "남", "남자", "남성"), "male"),
}
_PERSON = {
    "id": ("subjectid", "human_id", "person_id", "아이디"),
    "name": ("이름", "성명"),
    "person": ("subject", "worker"),
    "no": ("number", "번호"),
}
_ANSUR = {
    "stature": "stature", "cervicale_height": "cervicaleheight", "acromion_height": "acromialheight",
    "axilla_height": "axillaheight", "omphalion_height": "waistheightomphalion", "hip_height": "buttockheight",
    "crotch_height": "crotchheight", "knee_height": "tibialheight", "bust_breadth": "chestbreadth",
    "waist_breadth": "waistbreadth", "biacromial_breadth": "biacromialbreadth", "hip_breadth": "hipbreadth",
    "hip_depth": "buttockdepth", "bust_depth": "chestdepth", "omphalion_depth": "waistdepth",
    "face_length": "mentonsellionlength", "head_length": "headlength", "head_breadth": "headbreadth",
    "arm_length": "sleeveoutseam", "waist_back_length": "waistbacklength", "upper_arm_length": "acromionradialelength",
    "chest_girth": "chestcircumference", "waist_girth": "waistcircumference", "head_girth": "headcircumference",
    "thigh_girth": "thighcircumference", "calf_girth": "calfcircumference", "neck_girth": "neckcircumference",
    "upper_arm_girth": "bicepscircumferenceflexed", "hip_girth": "buttockcircumference",
}  # fmt: skip

_Terms = Mapping[str, Mapping[str, float]]
"""For each item, the columns that add up to it, each with its factor to metres or kilograms."""
_ANSUR_TERMS: _Terms = {name: {column: 0.001} for name, column in _ANSUR.items()} | {
    "eye_height": {"stature": 0.001, "sittingheight": -0.001, "eyeheightsitting": 0.001},
    "interpupillary": {"interpupillarybreadth": 0.0001},
    "mass": {"weightkg": 0.1},
}
_ANSUR_MARKS = ("acromionradialelength", "interpupillarybreadth")


@dataclass(frozen=True, eq=False)
class SizeSurvey:
    """The people of one table, with their measurements in the order of ``ITEMS``."""

    path: Path
    people: tuple[str, ...]
    """Each one's identifier or name in the table; empty if it has none."""
    lines: tuple[int, ...]
    sexes: tuple[str, ...]
    given: Floats
    """(people, items) metres and kilograms; NaN where not measured."""
    unused_columns: tuple[str, ...]

    def take(self, which: Ints) -> "SizeSurvey":
        """Return the survey of the people at these indices."""
        people, sexes = tuple(self.people[at] for at in which), tuple(self.sexes[at] for at in which)
        lines = tuple(self.lines[at] for at in which)
        return replace(self, people=people, lines=lines, sexes=sexes, given=self.given[which])


def read_survey(path: Path | str, sex: str | None = None) -> SizeSurvey:
    """Read a CSV or .xlsx table. ``sex`` is that of everyone for whom it gives none, and leaves out the other sex."""
    table, terms = _table_and_terms(Path(path))
    given = np.full((len(table.rows), len(ITEMS)), np.nan)
    for name, factors in terms.items():
        given[:, INDEX[name]] = sum(factor * _numbers(table, column) for column, factor in factors.items())
    given[given <= 0] = np.nan  # Surveys write 0 or -1 for what was not measured.
    _require_units(table, terms, given)
    measured = np.flatnonzero(np.isfinite(given).any(1))
    kept = [index for index in measured if sex in (None, _sex(table.rows[index], sex))]
    if not kept:
        if sex:
            raise InputError(_("{path} holds no measurements of a {sex} person.", path=path, sex=sex_name(sex)))
        raise InputError(_("{path} holds no measurements of anyone.", path=path))
    rows = [table.rows[index] for index in kept]
    people = tuple(next(filter(None, map(row.text, _PERSON)), "") for row in rows)
    sexes = tuple(_sex(row, sex) for row in rows)
    return SizeSurvey(table.path, people, tuple(row.line for row in rows), sexes, given[kept], table.other_columns)


def _numbered(korean: str) -> list[str]:
    """SizeKorea puts a number before each header, and another one in each survey."""
    return [f"{number:0{digits}}{korean}" for digits in (2, 3) for number in range(10 ** (digits - 1) * 2)]


def _columns(item: Item) -> dict[str, float]:
    """Return each column that may hold an item, with its factor. One that names no unit is in mm or kg."""
    units = _UNITS[item.unit]
    return {item.name: units[item.unit]} | {f"{item.name}_{unit}": factor for unit, factor in units.items()}


@cache
def _spellings() -> dict[str, list[str]]:
    spellings = {"sex": ["gender", "성별", *_numbered("성별")]} | {key: list(names) for key, names in _PERSON.items()}
    for item in ITEMS:
        names = [item.name, item.korean, *_SYNONYMS.get(item.name, ())]
        names += [name.replace(ours, other) for name in names for ours, other in _WORDS.items() if ours in name]
        for column in _columns(item):
            spellings[column] = [name + column.removeprefix(item.name) for name in names]
        spellings[item.name] += _numbered(item.korean)
    return spellings | {mark: [] for mark in _ANSUR_MARKS}


def _table_and_terms(path: Path) -> tuple[Table, _Terms]:
    table = read_table(path, _spellings())
    if set(_ANSUR_MARKS) <= set(table.columns):
        # ANSUR gives some of our names to other measurements: its chest depth is our bust depth.
        columns = [column for factors in _ANSUR_TERMS.values() for column in factors]
        table = read_table(path, {"sex": ["gender"], "id": ["subjectid"]} | {column: [] for column in columns})
        return table, {name: factors for name, factors in _ANSUR_TERMS.items() if factors.keys() <= set(table.columns)}
    terms = {}
    for item in ITEMS:
        found = {column: factor for column, factor in _columns(item).items() if column in table.columns}
        if len(found) > 1:
            columns_named = reduce(
                lambda first, second: _("{first} and as {second}", first=first, second=second), found
            )
            raise InputError(
                _(
                    "{path} gives {name} twice, as {columns}. Remove one.",
                    path=path,
                    name=item.name,
                    columns=columns_named,
                )
            )
        if found:
            terms[item.name] = found
    if not terms:
        raise InputError(_("{path} has no column of measurements, such as stature_mm, 키 or mass_kg.", path=path))
    return table, terms


def _numbers(table: Table, column: str) -> Floats:
    return np.array([row.number(column) for row in table.rows], np.float64)


def _require_units(table: Table, terms: _Terms, given: Floats) -> None:
    for name in terms:
        index = INDEX[name]
        values, item = given[np.isfinite(given[:, index]), index], ITEMS[index]
        if len(values) and not LEAST[index] <= np.median(values) <= MOST[index]:
            usual = item.usual / USER_UNITS[index]
            figure = np.median(values) / next(iter(terms[name].values()))
            other = min((abs(np.log(figure * factor / usual)), unit) for unit, factor in _UNITS[item.unit].items())[1]
            raise InputError(
                _(
                    "{path}: {name} comes to about {median:.4g} {unit}, and an adult's is near {usual}. Name its unit "
                    "in the header, as in '{name} ({other})'.",
                    path=table.path,
                    name=name,
                    median=np.median(values) * USER_UNITS[index],
                    unit=item.unit,
                    usual=item.usual,
                    other=other,
                )
            )


def _sex(row: Row, otherwise: str | None) -> str:
    if sex := otherwise if row.is_blank("sex") else _SEXES.get(name_key(row.text("sex"))):
        return sex
    if row.is_blank("sex"):
        raise row.error(_("no sex is given. Fill in a column named sex, or pass --sex."))
    raise row.error(_("sex is {text!r}. Write female or male (F, M, 여 and 남 also do).", text=row.text("sex")))
