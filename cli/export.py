"""``ergodepth export``."""

import argparse
from functools import partial
from pathlib import Path

from ..analysis.export import SUFFIXES, ExportSettings, export
from ..core.result_folder import is_study
from ..core.workers import usable_cores
from ..render.following import SCENE_VIEWS
from .scoring_options import add_language_argument
from .terminal import Terminal
from .window_options import add_avatar_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    usual = ExportSettings()
    parser.add_argument("result", type=Path, metavar="RESULT", help="a folder that analyze wrote, or a study")
    parser.add_argument("out", type=Path, metavar="OUT", help=f"ends in {', '.join(SUFFIXES)}")
    parser.add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    add_avatar_argument(parser)
    add_language_argument(parser)
    parser.add_argument(
        "--form", type=str.lower, choices=("survey", "questionnaire", "symptoms"), default="survey", help="of a study"
    )
    parser.add_argument("--appendix", action="store_true", help="add the appendix to a report in .pdf or .docx")
    parser.add_argument("--centimetres", action="store_true", help="write .bvh in centimetres, not metres")
    parser.add_argument("--smpl-x", action="store_true", help="write .npz for SMPL-X and its Blender add-on")
    parser.add_argument("--view", type=str.lower, choices=SCENE_VIEWS, default=usual.view, help="of .mp4")
    parser.add_argument(
        "--size", type=int, nargs=2, default=usual.size, metavar=("WIDTH", "HEIGHT"), help="of .mp4 (default: 1280 720)"
    )


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    if is_study(options.result):
        from ..study.study import Study

        study = Study(options.result, jobs=usable_cores())
        study.export(
            options.out,
            form=options.form,
            lang=options.report_lang,
            overwrite=options.overwrite,
            progress=terminal.progress,
        )
    else:
        _export_result(options, terminal)
    terminal.clear_progress()
    terminal.outcome(options.out)
    return 0


def _export_result(options: argparse.Namespace, terminal: Terminal) -> None:
    settings = ExportSettings(
        options.report_lang, options.view, tuple(options.size), options.centimetres, options.smpl_x, options.appendix
    )
    progress = partial(terminal.progress, options.out.name)
    export(options.result, options.out, settings, avatar=options.avatar, overwrite=options.overwrite, progress=progress)
