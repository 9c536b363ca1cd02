"""Fitting everyone in a table, and the files that tell how it went."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.errors import InputError
from ...core.files import is_same_file, require_free, written_whole
from ...core.formats.tables import write_table
from ...core.language import _
from ..files.models import default_body
from ..items import COLUMNS, GROUPS, IS_LENGTH, ITEMS, USER_UNITS, sex_name
from ..meshes import write_body
from ..model import COMPONENTS, PARTS, BodyModel, ShapedBody
from .fitting import ShapeFitter
from .size_survey import SizeSurvey

FORMAT_VERSION = 1
_FILES = ("summary.json", "people.csv", "outliers.csv")
_IN_GROUP = {group: np.array([item.group == group for item in ITEMS]) for group in GROUPS}


@dataclass(frozen=True, eq=False)
class SizeSurveyFit:
    """A body for each person of a survey, in the survey's order."""

    survey: SizeSurvey
    models: Mapping[str, BodyModel]
    betas: Floats
    """(people, 10 or 40)."""
    fitted: Floats
    """(people, items) each fitted body's own measurements, in metres and kilograms."""
    outliers: Bools
    """(people, items) given, but left out of the fit."""

    def body(self, person: int) -> ShapedBody:
        """Return the fitted body of the person at this index."""
        return self.models[self.survey.sexes[person]].shaped(self.betas[person])

    @property
    def errors(self) -> Floats:
        """(people, items) absolute, in millimetres and kilograms; NaN for what was not measured or was left out."""
        return abs(self.fitted - np.where(self.outliers, np.nan, self.survey.given)) * USER_UNITS

    @property
    def mean_error_mm(self) -> dict[str, float | None]:
        """Of the paper's three groups; None for one of which nothing was measured."""
        errors = self.errors
        return {group: _mean(errors[:, among]) for group, among in _IN_GROUP.items()}


def fit_survey(
    survey: SizeSurvey,
    models: Mapping[str, BodyModel] | None = None,
    parts: int = len(PARTS),
    progress: Callable[[int, int], None] | None = None,
) -> SizeSurveyFit:
    """Fit each person with the model of their sex: the shipped one, unless ``models`` are given."""
    sexes = sorted(set(survey.sexes))
    models = models or {sex: default_body(sex) for sex in sexes}
    if lacking := [sex for sex in sexes if sex not in models]:
        held = next(iter(models))
        raise InputError(
            _(
                "{path} has {lacking} people, but the body model is {held}. Pass --sex {flag}.",
                path=survey.path,
                lacking=sex_name(lacking[0]),
                held=sex_name(held),
                flag=held,
            )
        )
    people = len(survey.given)
    betas, fitted = np.empty((people, parts * COMPONENTS)), np.empty(survey.given.shape)
    outliers = np.empty(survey.given.shape, bool)
    for sex in sexes:
        among = np.array(survey.sexes) == sex
        fits = ShapeFitter.of(models[sex], parts).fit_each(survey.given[among], progress)
        betas[among], fitted[among], outliers[among] = fits.betas, fits.fitted, fits.outliers
    return SizeSurveyFit(survey, models, betas, fitted, outliers)


def require_free_folder(folder: Path, table: Path, *, overwrite: bool) -> None:
    """Refuse a folder in which writing fits would replace anything unasked, or the table itself."""
    if folder.is_file():
        raise InputError(_("{folder} is a file. Name a folder for the fits.", folder=folder))
    for path in (folder / name for name in _FILES):
        if is_same_file(path, table):
            raise InputError(_("Writing {path} would replace the table itself. Choose another folder.", path=path))
        require_free(path, overwrite=overwrite)


def write_fits(fits: SizeSurveyFit, folder: Path, *, bodies: str | None = None, overwrite: bool = False) -> None:
    """Write the summary and the two tables; with ``bodies`` (npz, obj or glb), also one file for each person."""
    survey = fits.survey
    require_free_folder(folder, survey.path, overwrite=overwrite)
    for index, (line, person) in enumerate(zip(survey.lines, survey.people, strict=True) if bodies else ()):
        name = "-".join([str(line), *re.findall(r"\w+", person[:40])])
        write_body(fits.body(index), folder / "bodies" / f"{name}.{bodies}", overwrite=overwrite)
    summary, people, outliers = (folder / name for name in _FILES)
    with written_whole(people, overwrite=overwrite) as scratch:
        write_table(scratch, *_people_table(fits))
    with written_whole(outliers, overwrite=overwrite) as scratch:
        write_table(scratch, *_outlier_table(fits))
    with written_whole(summary, overwrite=overwrite) as scratch:
        scratch.write_text(json.dumps(_summary(fits), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _mean(values: Floats) -> float | None:
    known = values[np.isfinite(values)]
    return round(float(known.mean()), 2) if len(known) else None


def _summary(fits: SizeSurveyFit) -> dict[str, Any]:
    errors = {column: _mean(values) for column, values in zip(COLUMNS, fits.errors.T, strict=True)}
    return {
        "format_version": FORMAT_VERSION,
        "people": len(fits.betas),
        "parts": fits.betas.shape[1] // COMPONENTS,
        "mean_error_mm": fits.mean_error_mm,
        "outliers": int(fits.outliers.sum()),
        "mean_error_by_item": {column: error for column, error in errors.items() if error is not None},
        "unused_columns": fits.survey.unused_columns,
    }


def _people_table(fits: SizeSurveyFit) -> tuple[list[str], list[list[object]]]:
    survey, parts = fits.survey, PARTS if fits.betas.shape[1] > COMPONENTS else ("beta",)
    header = ["line", "person", "sex", "measurements_used", "mean_error_mm", *COLUMNS]
    header += [f"{part}_{component + 1}" for part in parts for component in range(COMPONENTS)]
    numbers = np.hstack([(fits.fitted * USER_UNITS).round(1), fits.betas.round(4)]).tolist()
    about = zip(survey.lines, survey.people, survey.sexes, strict=True)
    rows: list[list[object]] = [
        [*who, int(np.isfinite(errors).sum()), _mean(errors[IS_LENGTH]), *values]
        for who, errors, values in zip(about, fits.errors, numbers, strict=True)
    ]
    return header, rows


def _outlier_table(fits: SizeSurveyFit) -> tuple[list[str], list[list[object]]]:
    survey, rows = fits.survey, list[list[object]]()
    for person, item in np.argwhere(fits.outliers):
        given, fitted = (float(values[person, item] * USER_UNITS[item]) for values in (survey.given, fits.fitted))
        rows.append([survey.lines[person], survey.people[person], COLUMNS[item], round(given, 1), round(fitted, 1)])
    return ["line", "person", "measurement", "given", "expected"], rows
