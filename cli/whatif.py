"""``ergodepth whatif``."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..core.errors import InputError
from ..core.language import _
from ..core.units import require_centimetres
from .design_options import (
    add_part_arguments,
    add_scene_arguments,
    add_worker_arguments,
    part_of,
    scene_things,
    worker_of,
)
from .scoring_options import add_report_arguments, require_no_result, save_and_print
from .terminal import Terminal

_LENGTHS = {
    "raise-cm": "raise_m",
    "work-height-cm": "work_height_m",
    "destination-cm": "destination_height_m",
    "closer-cm": "closer_m",
}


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
    parser.add_argument("--destination-cm", type=float, metavar="CM", help="end each lift at this height")
    parser.add_argument("--closer-cm", type=float, metavar="CM", help="bring the work nearer, or further if negative")
    parser.add_argument("--turn-deg", type=float, metavar="DEG", help="the most that a load lies to one side")
    parser.add_argument("--lifts-per-min", type=float, metavar="N")
    parser.add_argument("--population", action="store_true", help="also print what share of adults can do it")
    add_part_arguments(parser)
    add_scene_arguments(parser)
    add_worker_arguments(parser, "another worker")
    add_report_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    changes = part_of(options) | {name: getattr(options, name) for name in ("load_kg", "turn_deg", "lifts_per_min")}
    for flag, name in _LENGTHS.items():
        require_centimetres(f"--{flag}", length_cm := getattr(options, flag.replace("-", "_")))
        changes[name] = length_cm and length_cm / 100
    from ..core.things import with_things
    from ..design.plans.result import require_no_recording
    from ..design.what_if import what_if
    from ..reports.headline import headline
    from ..results.store.files import load_result

    recorded = load_result(options.result)
    options.report_lang = options.report_lang or recorded.lang
    if recorded.folder and options.out.resolve() == recorded.folder.resolve():
        raise InputError(_("{path} is the recorded result. Write the simulation to another folder.", path=options.out))
    require_no_result(options.out, overwrite=options.overwrite)
    require_no_recording(options.out)
    things, progress = scene_things(options), partial(terminal.progress, options.out.name)
    # A new version of a mesh goes where the old one was. Furniture goes where its own scene has it.
    kept = [
        each
        for each in recorded.scene or ()
        if each.mesh or not any(each.name and each.name == new.name for new in things)
    ]
    scene = with_things(kept, things) if things else None
    simulated = what_if(recorded, body=worker_of(options), scene=scene, progress=progress, **changes)
    terminal.clear_progress()
    terminal.outcome(recorded.folder, headline(recorded))
    save_and_print(simulated, options.out, options, terminal)
    if options.population:
        from ..design.improve.page import population_rows
        from ..design.improve.population import population

        for label, share in population_rows([population(replace(recorded, scene=scene or recorded.scene), **changes)]):
            terminal.outcome(label, getattr(share, "text", share))
    return 0
