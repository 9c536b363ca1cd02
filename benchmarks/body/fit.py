"""Fit the fifth of a survey that ``body build`` did not learn from, and predict measurements withheld from the fit.

    python -m benchmarks.body.fit sizekorea7.csv [--body MODEL]

The rival is a linear regression on the other four fifths of the table itself. Errors are mean absolute ones, in mm.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from ergodepth.body.anthropometry.building import split_survey
from ergodepth.body.anthropometry.fitting import ShapeFitter
from ergodepth.body.anthropometry.size_survey import read_survey
from ergodepth.body.files.models import base_body, default_body, load_body
from ergodepth.body.items import GROUPS, INDEX, ITEMS

GROUP_OF = np.array([item.group for item in ITEMS])
SINGLES = 4
"""How many of each person's measurements are withheld, one at a time."""
MOST_SD = 6


def by_group(errors_m):
    return np.array([1000 * np.nanmean(abs(errors_m[:, group == GROUP_OF])) for group in GROUPS])


def shown(figures, digits=1):
    return " / ".join(f"{figure:.{digits}f}" for figure in figures)


def without_slips(given):
    """Keep complete rows in which no figure is far from what the rest predict, since slips would wreck a regression."""
    given = given[np.isfinite(given).all(1)]
    for _ in range(2):
        precision = np.linalg.inv(np.cov(given.T))
        given = given[(abs((given - given.mean(0)) @ precision) < MOST_SD * np.sqrt(precision.diagonal())).all(1)]
    return given


def withholdings(people, items, random):
    """Yield each trial's name, its people's rows, and for each row which items are hidden."""
    everyone, order = np.arange(people), random.permuted(np.tile(items, (people, 1)), axis=1)
    every = np.arange(len(ITEMS))
    yield "one withheld", everyone.repeat(SINGLES), order[:, :SINGLES].reshape(-1, 1) == every
    yield "half withheld", everyone, (order[:, ::2, None] == every).any(1)
    sizes = np.isin(every, [INDEX["stature"], INDEX["mass"]])
    yield "all but stature and mass", everyone, np.tile(np.isin(every, items) & ~sizes, (people, 1))


def compare_withheld(fitter, learned, tested):
    items = np.flatnonzero(np.isfinite(learned).mean(0) > 0.5)
    clean, truth = without_slips(learned[:, items]), tested[np.isfinite(tested[:, items]).all(1)]
    mean, covariance = clean.mean(0), np.cov(clean.T)
    for name, rows, hidden in withholdings(len(truth), items, np.random.default_rng(0)):
        given = np.where(hidden, np.nan, truth[rows])
        ours, regressed = fitter.fit_each(given).fitted, np.full(given.shape, np.nan)
        for row, values in zip(regressed, given[:, items], strict=True):
            seen = np.isfinite(values)
            row[items] = (
                mean + np.linalg.solve(covariance[np.ix_(seen, seen)], (values - mean)[seen]) @ covariance[seen]
            )
        body, table = (by_group(np.where(hidden, guess - truth[rows], np.nan)) for guess in (ours, regressed))
        print(f"  {name}: body {shown(body)}, regression {shown(table)}, ratio {shown(body / table, 2)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--body", type=Path, help="a model built from this table (default: the shipped one)")
    parser.add_argument("--sex")
    options = parser.parse_args()
    for sex, (learned, tested) in split_survey(read_survey(options.table, options.sex)).items():
        print(f"{sex}: {len(tested.people)} people; {' / '.join(GROUPS)}")
        built = load_body(options.body, sex) if options.body else default_body(sex)
        for name, model in (("base", base_body(sex)), ("built", built)):
            for parts in (1, 4):
                fitter = ShapeFitter.of(model, parts)
                fitter.fit(tested.given[0])
                start_s = time.process_time()
                fits = fitter.fit_each(tested.given)
                each_ms, errors = 1000 * (time.process_time() - start_s) / len(fits.betas), fits.fitted - tested.given
                print(
                    f"  {name}, {parts}x10: {shown(by_group(errors))}, counting {fits.outliers.sum()} outliers; "
                    f"mass {np.nanmean(abs(errors[:, INDEX['mass']])):.1f} kg; {each_ms:.1f} ms a body"
                )
        compare_withheld(fitter, learned.given, tested.given[~fits.outliers.any(1)])


if __name__ == "__main__":
    main()
