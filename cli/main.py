"""The ``ergodepth`` command. A verb's module is imported only when it runs, so that help is instant."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from ..capture.files.formats import WRITERS
from ..core.errors import ErgodepthError, UnavailableError
from ..core.language import ENGLISH, system_language
from .terminal import Terminal

VERBS = {
    "app": "open the application; ergodepth alone does the same",
    "shortcut": "add the application to the Start menu, the Applications folder or the desktop's menu",
    "demo": "watch a body follow a simulated work cycle",
    "analyze": "track recordings and write their results and reports",
    "replay": "review a recording or a result in the window",
    "live": "analyse a RealSense camera as it runs",
    "record": "record a RealSense camera, losslessly",
    "convert": f"rewrite any recording as {' or '.join(WRITERS)}",
    "train": "train the posture classifier on your own labels",
    "evaluate": "score a posture classifier against labels",
    "template": "add a frame of your own recording to a model's posture templates",
    "people": "list the people of a result, choose the main worker, join two or dismiss one",
    "rescore": "score a stored result again, with a task file",
    "simulate": "score a planned task before it is built, from a table or in the window",
    "whatif": "do a result's work again with another load, layout or body",
    "improve": "find the smallest changes to the work that bring its risk down",
    "compare": "set two results side by side",
    "study": "keep a site's jobs, workers and recordings together, for the Korean hazard survey",
    "export": "write a result or a study as PDF, Word or workbook, or a result as video or animation",
    "body": "make, fit and build K-SMPL bodies",
    "skin": "give a character or a scan skin weights",
    "doctor": "check the camera, its placement, OpenGL and the disk",
}
"""Each has a module of its name here, with ``add_arguments(parser)`` and ``run(options, terminal) -> status``."""


def command_parser(chosen: str | None) -> argparse.ArgumentParser:
    """Return the parser, with the flags of the chosen verb alone."""
    parser = argparse.ArgumentParser(
        prog="ergodepth", description="Posture, joints and ergonomic scores from one depth camera."
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    for name, purpose in VERBS.items():
        verb = verbs.add_parser(name, help=purpose, description=purpose[0].upper() + purpose[1:] + ".")
        if name == chosen:
            module = import_module(f".{name}", __package__)
            module.add_arguments(verb)
            verb.set_defaults(run=module.run)
    return parser


def _has_display() -> bool:
    """If there is none, say why."""
    from ..gui.entry import require_display

    try:
        require_display()
    except UnavailableError as error:
        Terminal(system_language()).error(error)
        return False
    return True


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Korean name must not end a run whose output is piped as ASCII.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments and not _has_display():
        command_parser(None).print_help()
        return 0
    if list(arguments) == ["--version"]:
        from importlib.metadata import version  # It takes as long as all of --help.

        print("ergodepth", version("ergodepth"))
        return 0
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments = ["app", *arguments]
    options = command_parser(arguments[0] if arguments else None).parse_args(arguments)
    # What is printed is for whoever sits here. A report is for others too, so it does not follow the system.
    chosen = getattr(options, "lang", None)
    options.report_lang = chosen  # With none, a result keeps its own.
    terminal, options.lang = Terminal(chosen or system_language()), chosen or ENGLISH
    try:
        return int(options.run(options, terminal))
    except (ErgodepthError, OSError) as error:
        terminal.error(error)
        return 1
    except KeyboardInterrupt:
        return 130
