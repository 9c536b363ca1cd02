"""Flags and output shared by the verbs that write a result."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.language import _, languages
from ..core.result_folder import is_result
from .terminal import Terminal

if TYPE_CHECKING:
    from ..ergonomics.settings import ScoreSettings
    from ..results.result import Result


def add_scoring_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task", type=Path, metavar="FILE", help="load, grip, wrist, support and hours by time range (CSV or .xlsx)"
    )
    parser.add_argument(
        "--set", dest="settings", action="append", default=[], metavar="NAME=VALUE",
        help="change a threshold or a disputed rule; the report lists them all",
    )  # fmt: skip


def add_language_argument(parser: argparse.ArgumentParser) -> None:
    purpose = "of the report (default: as before, or en) and of messages (default: the system's)"
    parser.add_argument("--lang", type=str.lower, choices=languages(), help=purpose)


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-report", dest="report", action="store_false", help="do not write report.html")
    add_language_argument(parser)


def setting_changes(options: argparse.Namespace) -> dict[str, str]:
    """Return each ``--set``, as typed."""
    return dict(setting.partition("=")[::2] for setting in options.settings)


def score_settings(options: argparse.Namespace, base: "ScoreSettings | None" = None) -> "ScoreSettings":
    """Return ``base``, or else the defaults, with each ``--set`` applied."""
    from ..ergonomics.settings import DEFAULT_SETTINGS

    return (base or DEFAULT_SETTINGS).changed(setting_changes(options))


def require_no_result(folder: Path, *, overwrite: bool) -> None:
    """Refuse a folder that holds a result, unless ``overwrite``. Any other folder may be written into."""
    if is_result(folder) and not overwrite:
        raise InputError(
            _("{folder} already holds a result. Choose another folder, or pass --overwrite.", folder=folder)
        )


def save_and_print(result: "Result", folder: Path, options: argparse.Namespace, terminal: Terminal) -> "Result":
    """Save a result, print its remarks and its headline, and return it as stored."""
    from ..analysis.saving import save_result
    from ..reports.headline import headline, remarks
    from ..results.store.folder import edited_files

    edited = edited_files(folder)
    result = save_result(result, folder, report=options.report, lang=options.report_lang)
    for remark in remarks(result, edited):
        terminal.note(folder, remark)
    terminal.outcome(folder, headline(result))
    return result
