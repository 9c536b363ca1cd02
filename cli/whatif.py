"""``ergodepth whatif``."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.language import _
from ..core.units import require_centimetres
from .scoring_options import add_report_arguments, require_no_result, save_and_print
from .terminal import Terminal

if TYPE_CHECKING:
    from ..body.model import ShapedBody


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", type=Path, metavar="RESULT", help="a folder that analyze wrote")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="for the simulated result")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier result there")
    parser.add_argument("--load-kg", type=float, metavar="KG", help="in place of the task's heaviest load")
    height = parser.add_mutually_exclusive_group()
    height.add_argument("--raise-cm", type=float, metavar="CM", help="move all the work up, or down if negative")
    height.add_argument(
        "--work-height-cm", type=float, metavar="CM", help="start each lift, or else do the hand work, at this height"
    )
    worker = parser.add_argument_group("another worker")
    worker.add_argument("--sex", type=str.lower, choices=("female", "male"))
    worker.add_argument("--percentile", type=float, metavar="P", help="of stature among Korean adults of that sex")
    worker.add_argument("--stature-mm", type=float, metavar="MM")
    worker.add_argument("--mass-kg", type=float, metavar="KG")
    worker.add_argument("--body", type=Path, metavar="FILE", help="a body made by body, in place of the four above")
    add_report_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    require_centimetres("--raise-cm", options.raise_cm)
    require_centimetres("--work-height-cm", options.work_height_cm)
    from ..results.changes import what_if
    from ..results.headline import headline
    from ..results.store.files import load_result

    recorded = load_result(options.result)
    if recorded.folder and options.out.resolve() == recorded.folder.resolve():
        raise InputError(_("{path} is the recorded result. Write the simulation to another folder.", path=options.out))
    require_no_result(options.out, overwrite=options.overwrite)
    simulated = what_if(
        recorded,
        load_kg=options.load_kg,
        raise_m=options.raise_cm and options.raise_cm / 100,
        work_height_m=options.work_height_cm and options.work_height_cm / 100,
        body=_worker(options),
        progress=partial(terminal.progress, options.out.name),
    )
    terminal.clear_progress()
    terminal.outcome(recorded.folder, headline(recorded))
    save_and_print(simulated, options.out, options, terminal)
    return 0


def _worker(options: argparse.Namespace) -> "ShapedBody | None":
    from ..body.anthropometry.making import make_body
    from ..body.files.models import load_body

    sizes = {name: getattr(options, name) for name in ("percentile", "stature_mm", "mass_kg")}
    sized = any(size is not None for size in sizes.values())
    if options.body and (options.sex or sized):
        raise InputError(_("Give the worker as --body, or by --sex and size, not both."))
    if sized and not options.sex:
        raise InputError(_("Another worker's size needs --sex too."))
    if options.body:
        return load_body(options.body).shaped()
    return make_body(options.sex, **sizes, parts=1) if options.sex else None
