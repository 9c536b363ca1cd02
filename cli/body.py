"""``ergodepth body``: make, fit, build and smpl."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..body.items import COLUMNS, ITEMS, SEXES, sex_name
from ..core.errors import InputError
from ..core.files import require_free
from ..core.language import _, in_context, joined
from .terminal import Terminal

if TYPE_CHECKING:
    from ..body.anthropometry.size_survey import SizeSurvey
    from ..body.anthropometry.size_survey_fit import SizeSurveyFit

_NAMED_COLUMNS = 8
_GROUP_ERRORS = {
    "height": _("heights {error:.1f} mm"),
    "width": _("widths {error:.1f} mm"),
    "girth": _("girths {error:.1f} mm"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, purpose: str, out: str, *, table: bool) -> argparse.ArgumentParser:
        added = actions.add_parser(name, help=purpose, description=purpose[0].upper() + purpose[1:] + ".")
        if table:
            added.add_argument("table", type=Path, metavar="TABLE", help="CSV or .xlsx, one person to a row")
        sex_help = "take only people of this sex, and anyone whose sex the table does not give" if table else None
        added.add_argument("--sex", type=str.lower, choices=SEXES, required=not table, help=sex_help)
        added.add_argument("--out", type=Path, required=True, metavar=out)
        added.add_argument("--overwrite", action="store_true", help="replace the output if it exists")
        return added

    make = action("make", "make one body from what is known of a person", "FILE.npz|.obj|.glb", table=False)
    fit = action("fit", "fit a body to each person in a table of measurements", "DIR", table=True)
    build = action("build", "build a population's model from its survey", "MODEL.npz", table=True)
    smpl = action("smpl", "write a model in SMPL's file layout", "FILE.pkl|.npz", table=False)
    for added, function in ((make, _make), (fit, _fit), (build, _build), (smpl, _smpl)):
        added.set_defaults(action=function)
    for added in (make, fit, smpl):
        added.add_argument("--body", type=Path, metavar="FILE", help="a model from build, or your own SMPL model")
    make.add_argument("--percentile", type=float, metavar="P", help="of stature and of mass, from 1 to 99")
    known = make.add_argument_group("measurements, any of which may be given")
    for column, item in sorted(zip(COLUMNS, ITEMS, strict=True), key=lambda pair: pair[1].name != "stature"):
        known.add_argument(f"--{column.replace('_', '-')}", type=float, metavar="N", help=item.korean)
    fit.add_argument("--parts", type=int, choices=(1, 4), default=4, help="of ten parameters each (default: 4)")
    fit.add_argument("--bodies", choices=("npz", "obj", "glb"), help="also write each person's body in DIR/bodies")
    build.add_argument("--all", action="store_true", help="learn from everyone, keeping no fifth aside for testing")


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    options.action(options, terminal)
    return 0


def _make(options: argparse.Namespace, terminal: Terminal) -> None:
    from ..body.anthropometry.making import make_body
    from ..body.anthropometry.tape import measure
    from ..body.files.models import load_body
    from ..body.meshes import write_body

    given = {column: getattr(options, column) for column in COLUMNS}
    model = options.body and load_body(options.body, options.sex)
    body = make_body(options.sex, percentile=options.percentile, model=model, **given)
    write_body(body, options.out, overwrite=options.overwrite)
    for column, value in measure(body).items():
        line = f"{column:24}{value:7.{1 if column.endswith('kg') else 0}f}"
        terminal.outcome(
            line if given[column] is None else _("{line}  (given {given:g})", line=line, given=given[column])
        )
    terminal.outcome(_("Wrote {path}.", path=options.out))


def _fit(options: argparse.Namespace, terminal: Terminal) -> None:
    from ..body.anthropometry.size_survey_fit import fit_survey, require_free_folder, write_fits
    from ..body.files.models import load_bodies

    require_free_folder(options.out, options.table, overwrite=options.overwrite)
    models = options.body and load_bodies(options.body)
    fits = fit_survey(
        _survey(options, terminal), models, options.parts, partial(terminal.progress, in_context("bodies", "Fitting"))
    )
    terminal.clear_progress()
    write_fits(fits, options.out, bodies=options.bodies, overwrite=options.overwrite)
    terminal.outcome(_with_errors(_("Fitted {people}.", people=_people(fits)), fits))
    if fits.outliers.any():
        terminal.outcome(
            _(
                "Left out as contradicting the person's other measurements: {count}, in outliers.csv.",
                count=fits.outliers.sum(),
            )
        )
    terminal.outcome(_("Wrote {path}.", path=options.out))


def _build(options: argparse.Namespace, terminal: Terminal) -> None:
    from ..body.anthropometry.building import build_model, split_survey
    from ..body.anthropometry.size_survey_fit import fit_survey
    from ..body.files.models import save_body

    if options.out.suffix.lower() == ".pkl" or options.out.is_dir():
        raise InputError(_("{path} cannot hold the model. Name an .npz file.", path=options.out))
    require_free(options.out, overwrite=options.overwrite)
    models = {}
    for sex, (learned, tested) in split_survey(_survey(options, terminal), test=not options.all).items():
        name = sex_name(sex)
        built = build_model(sex, learned.given, partial(terminal.progress, _("Building the {sex} model", sex=name)))
        terminal.clear_progress()
        models[sex] = built.model
        shares = " ".join(f"{100 * share:.1f}" for share in built.explained)
        terminal.outcome(
            name,
            _(
                "learned from {count:,} people. The components explain {shares} % of the variance.",
                count=len(learned.people),
                shares=shares,
            ),
        )
        if tested.people:
            fits = fit_survey(tested, models)
            terminal.outcome(name, _with_errors(_("tested on another {people}.", people=_people(fits)), fits))
    save_body(models.values(), options.out, overwrite=options.overwrite)
    terminal.outcome(_("Wrote {path}. Give it to other commands as --body.", path=options.out))


def _smpl(options: argparse.Namespace, terminal: Terminal) -> None:
    from ..body.files.models import default_body, load_body
    from ..body.files.smpl import save_smpl

    model = load_body(options.body, options.sex) if options.body else default_body(options.sex)
    if model.sex != options.sex:
        raise InputError(
            _(
                "{path} is {found}, not {wanted}.",
                path=options.body,
                found=sex_name(model.sex),
                wanted=sex_name(options.sex),
            )
        )
    save_smpl(model, options.out, overwrite=options.overwrite)
    terminal.outcome(_("Wrote {path}.", path=options.out))


def _survey(options: argparse.Namespace, terminal: Terminal) -> "SizeSurvey":
    from ..body.anthropometry.size_survey import read_survey

    survey = read_survey(options.table, options.sex)
    if unused := survey.unused_columns:
        names, more = ", ".join(unused[:_NAMED_COLUMNS]), len(unused) - _NAMED_COLUMNS
        if more > 0:
            terminal.note(_("Columns not used: {names} and {more} more.", names=names, more=more))
        else:
            terminal.note(_("Columns not used: {names}.", names=names))
    return survey


def _people(fits: "SizeSurveyFit") -> str:
    return _("1 person") if len(fits.betas) == 1 else _("{count:,} people", count=len(fits.betas))


def _with_errors(sentence: str, fits: "SizeSurveyFit") -> str:
    errors = [_GROUP_ERRORS[group](error=error) for group, error in fits.mean_error_mm.items() if error is not None]
    return _("{sentence} Mean error: {errors}.", sentence=sentence, errors=joined(", ", errors)) if errors else sentence
