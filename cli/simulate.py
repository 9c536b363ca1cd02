"""``ergodepth simulate``."""

import argparse
from pathlib import Path

from ..core.errors import InputError
from ..core.language import _
from ..core.result_folder import is_result
from .design_options import add_scene_arguments, add_worker_arguments, scene_things, worker_of
from .scoring_options import add_report_arguments, require_no_result, save_and_print
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    purpose = "a table of supports and actions (CSV or .xlsx), or a simulated result; without it, plan in the window"
    parser.add_argument("plan", type=Path, nargs="?", metavar="PLAN", help=purpose)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the result")
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier simulation there")
    parser.add_argument("--cycles", type=int, metavar="N", help="default: as many as fill a minute")
    add_worker_arguments(parser, "who does it (default: a man of the 50th percentile)")
    add_scene_arguments(parser)
    add_report_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..design.plans.result import require_no_recording, simulate_plan, stored_plan
    from ..simulate.plan import Plan

    require_no_result(options.out, overwrite=options.overwrite)
    require_no_recording(options.out)
    if options.plan is None:
        from ..gui.entry import require_display

        require_display()
    plan = Plan(name=options.out.name) if options.plan is None else options.plan
    if options.plan and is_result(options.plan) and not (plan := stored_plan(options.plan)):
        raise InputError(_("{path} was not made from a plan.", path=options.plan))
    result = simulate_plan(plan, worker_of(options), scene=scene_things(options), cycles=options.cycles)
    save_and_print(result, options.out, options, terminal)
    if options.plan is None:
        from ..gui.entry import replay
        from ..gui.options import WindowOptions

        replay(options.out, WindowOptions(lang=terminal.lang))
    return 0
