"""Flags and output shared by the verbs that write a result."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..results.words import LANGUAGES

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
    parser.add_argument("--lang", type=str.lower, choices=LANGUAGES, default="en", help="of the report (default: en)")


def add_report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-report", dest="report", action="store_false", help="do not write report.html")
    add_language_argument(parser)


def score_settings(options: argparse.Namespace, base: "ScoreSettings | None" = None) -> "ScoreSettings":
    from ..ergonomics.settings import DEFAULT_SETTINGS

    return (base or DEFAULT_SETTINGS).changed(dict(setting.partition("=")[::2] for setting in options.settings))


def require_room(folder: Path, *, overwrite: bool) -> None:
    from ..results.store.files import is_result

    if is_result(folder) and not overwrite:
        raise InputError(f"{folder} already holds a result. Choose another folder, or pass --overwrite.")


def store_and_tell(result: "Result", folder: Path, options: argparse.Namespace) -> "Result":
    from ..results.headline import headline, remarks
    from ..results.store.files import save_result
    from ..results.store.folder import edited_files

    edited = edited_files(folder)
    result = save_result(result, folder, report=options.report, lang=options.lang)
    for remark in remarks(result, edited):
        print(f"{folder}: {remark}", file=sys.stderr)
    print(f"{folder}: {headline(result)}")
    return result


def show_progress(name: str, done: int, total: int) -> None:
    """Keep one line up to date on a terminal; a total of zero clears it."""
    if (done % 30 == 0 or done == total) and sys.stderr.isatty():
        print("\r\033[K" + (f"{name}: {100 * done // total}%" if total else ""), end="", file=sys.stderr, flush=True)
