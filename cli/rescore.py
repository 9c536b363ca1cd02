"""``ergodepth rescore``."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..core.errors import InputError
from ..core.language import _
from .design_options import add_scene_arguments, in_scene
from .scoring_options import (
    add_report_arguments,
    add_scoring_arguments,
    require_no_result,
    save_and_print,
    score_settings,
)
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", type=Path, metavar="RESULT", help="a folder that analyze wrote")
    add_scoring_arguments(parser)
    parser.add_argument("--no-task", action="store_true", help="forget the stored task, which is otherwise kept")
    parser.add_argument(
        "--write-task", type=Path, metavar="FILE.csv", help="only write the task and its lifts, to fill in"
    )
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="write here, and leave RESULT as it is")
    parser.add_argument("--overwrite", action="store_true", help="replace what --out or --write-task names")
    add_scene_arguments(parser)
    add_report_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..ergonomics.task.files import write_task
    from ..ergonomics.task.rows import NO_TASK
    from ..results.rescoring import editable_task, rescore
    from ..results.store.entered import edited_task
    from ..results.store.files import load_result

    if options.task and options.no_task:
        raise InputError(_("Give --task or --no-task, not both."))
    stored = in_scene(load_result(options.result), options)
    if stored.folder and not options.no_task:
        stored = replace(stored, task=edited_task(stored.folder, stored.stem, stored.task))
    options.report_lang = options.report_lang or stored.lang
    result = rescore(stored, NO_TASK if options.no_task else options.task, score_settings(options, stored.scoring))
    if options.write_task:
        write_task(options.write_task, editable_task(result), overwrite=options.overwrite)
        terminal.outcome(options.write_task)
        return 0
    if options.out:
        require_no_result(options.out, overwrite=options.overwrite)
    save_and_print(result, options.out or stored.folder or options.result, options, terminal)
    return 0
