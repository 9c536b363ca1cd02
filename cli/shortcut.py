"""``ergodepth shortcut``."""

import argparse

from ..core.language import _
from ..gui.app.shortcut import add_shortcut, remove_shortcut
from .terminal import Terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out of the menu again")


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    if options.remove:
        terminal.outcome(_("ergodepth is no longer in the menu: {path}", path=remove_shortcut()))
    else:
        terminal.outcome(_("ergodepth is now in the menu: {path}", path=add_shortcut()))
    return 0
