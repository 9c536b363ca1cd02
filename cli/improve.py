"""``ergodepth improve``."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from ..core.language import joined
from ..core.units import require_centimetres
from .design_options import add_part_arguments, add_scene_arguments, in_scene, part_of
from .scoring_options import add_report_arguments
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", type=Path, metavar="RESULT", help="a folder that analyze wrote")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for 1/, 2/ ... and options.html")
    parser.add_argument("--overwrite", action="store_true", help="replace earlier options there")
    limits = parser.add_argument_group("what can be done")
    limits.add_argument("--height-cm", type=float, nargs=2, metavar=("LOWEST", "HIGHEST"), help="default: 20 160")
    limits.add_argument("--closer-cm", type=float, metavar="MOST", help="default: 40")
    limits.add_argument("--least-per-min", type=float, metavar="N", help="default: half of the present rate")
    limits.add_argument("--least-load-kg", type=float, metavar="KG", help="default: 1")
    limits.add_argument(
        "--fixed", type=str.lower, nargs="+", default=(), metavar="WHAT",
        help="what may not change: height, destination, distance, turn, rate or load",
    )  # fmt: skip
    add_part_arguments(parser)
    add_scene_arguments(parser)
    add_report_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    for length_cm in options.height_cm or ():
        require_centimetres("--height-cm", length_cm)
    require_centimetres("--closer-cm", options.closer_cm)
    from ..design.improve.pictures import equipment_of
    from ..design.improve.run import PAGE, improve
    from ..design.improve.search import Limits
    from ..results.store.files import load_result

    given: dict[str, Any] = {
        "height_m": options.height_cm and tuple(each / 100 for each in options.height_cm),
        "closer_m": options.closer_cm and options.closer_cm / 100,
        **{name: getattr(options, name) for name in ("least_per_min", "least_load_kg", "fixed")},
    }
    found = improve(
        in_scene(load_result(options.result), options),
        options.out,
        Limits(**{name: value for name, value in given.items() if value is not None}),
        **part_of(options),
        lang=options.report_lang,
        report=options.report,
        overwrite=options.overwrite,
        progress=partial(terminal.progress, options.out.name),
    )
    terminal.clear_progress()
    for option in found.options:
        terminal.outcome(option.result.folder, option.sentence)
        for line in equipment_of(found.recorded, option.result):
            terminal.outcome(joined("", ("  ", line)))
    for note in found.notes:
        terminal.outcome(note)
    terminal.outcome(options.out / PAGE)
    return 0
