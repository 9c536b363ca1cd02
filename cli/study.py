"""``ergodepth study``."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.language import _, joined
from ..core.workers import usable_cores
from .scoring_options import add_language_argument
from .terminal import Terminal
from .window_options import add_window_arguments, window_options

if TYPE_CHECKING:
    from ..reports.document.cells import Table
    from ..study.study import Study

_ACTIONS = {
    "new": "start a study",
    "example": "simulate a site, and write its documents",
    "open": "edit the study in the window",
    "read": "take in a workbook or a CSV file",
    "set": "add or change a row",
    "remove": "take out a row",
    "hand-out": "write coded symptom questionnaires, their key and the table for their answers, outside the study",
    "symptoms": "take in the questionnaire's answers, and list beside them the codes of those who need care",
    "update": "analyse new recordings, and print the ranking and what is still to give",
}
_TABLES = ("site", "jobs", "tasks", "burdens", "workers", "plan")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "ergodepth export STUDY OUT.pdf|.docx|.html|.xlsx writes its documents and its workbook."
    subparsers = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    actions = {
        name: subparsers.add_parser(name, help=purpose, description=purpose) for name, purpose in _ACTIONS.items()
    }
    for action in actions.values():
        action.add_argument("study", type=Path, metavar="STUDY", help="its folder")
        add_language_argument(action)
    start = actions["new"].add_mutually_exclusive_group()
    start.add_argument("--recordings", type=Path, metavar="FOLDER", help="add all under FOLDER/PROCESS/JOB/")
    start.add_argument("--follow", type=Path, metavar="STUDY", help="take over this baseline's jobs, tasks and workers")
    for name in ("read", "symptoms"):
        actions[name].add_argument("file", type=Path, metavar="FILE")
        actions[name].add_argument(
            "--overwrite", action="store_true", help="also if that replaces what is in the study"
        )
    actions["hand-out"].add_argument("folder", type=Path, metavar="FOLDER", help="the health manager's")
    actions["hand-out"].add_argument("--count", type=int, metavar="N", help="(default: one for each worker)")
    for name in ("set", "remove"):
        actions[name].add_argument("table", type=str.lower, choices=_TABLES)
        actions[name].add_argument("cells", nargs="+", metavar="COLUMN=VALUE")
    add_window_arguments(actions["open"])


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..study.study import Study

    if options.action == "new":
        _start(options, terminal)
    elif options.action == "example":
        from ..demo.example_study import DOCUMENTS, example_study

        _print_outcome(example_study(options.study, options.lang, terminal.progress), terminal)
        terminal.outcome(options.study / DOCUMENTS)
    elif options.action == "open":
        from ..gui.entry import edit_study

        edit_study(options.study, window_options(options))
    elif options.action == "update":
        _print_outcome(Study(options.study, jobs=usable_cores()), terminal)
    else:
        _change(Study(options.study), options, terminal)
    return 0


def _start(options: argparse.Namespace, terminal: Terminal) -> None:
    from ..study.starting import add_recordings, follow_up
    from ..study.study import Study

    if options.recordings and not options.recordings.is_dir():
        raise InputError(_("{folder} holds no recording and no result.", folder=options.recordings))
    study = (
        follow_up(Study(options.follow), options.study) if options.follow else Study.create(options.study, options.lang)
    )
    if options.recordings:
        terminal.outcome(_("Recordings added: {count}.", count=add_recordings(study, options.recordings)))
    terminal.outcome(study.folder)


def _change(study: "Study", options: argparse.Namespace, terminal: Terminal) -> None:
    from ..study.symptoms.health_files import answers_read, handed_out

    if options.action == "read":
        for note in study.read(options.file, overwrite=options.overwrite):
            terminal.note(note)
    elif options.action == "symptoms":
        count = study.read_symptoms(options.file, overwrite=options.overwrite)
        terminal.outcome(answers_read(count, study.list_follow_ups(options.file, lang=options.report_lang)))
    elif options.action == "hand-out":
        terminal.outcome(
            handed_out(study.hand_out(options.folder, options.count, lang=options.report_lang), options.folder)
        )
    elif bare := [cell for cell in options.cells if "=" not in cell]:
        raise InputError(_("{text!r} is not COLUMN=VALUE.", text=bare[0]))
    else:
        cells = {name.strip().lower(): value for name, _sign, value in (cell.partition("=") for cell in options.cells)}
        (study.put if options.action == "set" else study.remove)(options.table, **cells)


def _print_outcome(study: "Study", terminal: Terminal) -> None:
    from ..study.survey.ranking import follow_up_table, ranking_table, workers_table

    outcome = study.outcome(terminal.progress)
    terminal.clear_progress()
    for table in (ranking_table(outcome), workers_table(outcome)):
        _print_table(table, terminal)
    if outcome.baseline:
        _print_table(follow_up_table(outcome, outcome.baseline), terminal)
    for point in outcome.open_points:
        terminal.note(point)


def _print_table(table: "Table", terminal: Terminal) -> None:
    rows = [
        [getattr(cell, "text", cell) for cell, name in zip(row, table.header, strict=True) if name]
        for row in (table.header, *table.rows)
    ]
    widths = [max(map(terminal.width, column)) for column in zip(*rows, strict=True)]
    for row in rows * bool(table.rows):
        terminal.outcome(terminal.text(joined("  ", map(terminal.left, row, widths))).rstrip())
    if table.rows:
        terminal.outcome()
