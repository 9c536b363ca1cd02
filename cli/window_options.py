"""Flags shared by the verbs that open the window."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..gui.options import WindowOptions
from .design_options import scene_things

if TYPE_CHECKING:
    from ..avatar.character import Character


def add_avatar_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--avatar", type=Path, metavar="FILE", help="a character or scan to move in place of our body")


def add_window_arguments(parser: argparse.ArgumentParser) -> None:
    """The verb adds ``--lang`` itself, as its report has the same language."""
    add_avatar_argument(parser)
    parser.add_argument("--scale", type=float, metavar="N", help="of text and panels; by default the screen's own")


def avatar_character(options: argparse.Namespace) -> "Character | None":
    """Read ``--avatar``, skinning it if need be."""
    if options.avatar is None:
        return None
    from ..avatar.driving import drivable_character

    return drivable_character(options.avatar)


def window_options(options: argparse.Namespace) -> WindowOptions:
    """Return what the flags of ``add_window_arguments`` say."""
    live = (getattr(options, name, False) for name in ("other_bodies", "worker_view", "sound"))
    return WindowOptions(options.report_lang, options.scale, avatar_character(options), scene_things(options), *live)
