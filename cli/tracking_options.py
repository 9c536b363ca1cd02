"""The flags of every verb that tracks a person."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..pipeline.settings import TrackSettings


def add_tracking_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FILE", help="a posture model made by train")
    parser.add_argument("--body", type=Path, metavar="FILE", help="a body made by body, or your own SMPL model")
    parser.add_argument(
        "--person",
        type=int,
        nargs=2,
        metavar=("COLUMN", "ROW"),
        help="follow whoever is first seen at this pixel of the depth image",
    )


def track_settings(options: argparse.Namespace, *, causal: bool = False) -> "TrackSettings":
    """Return what the flags of ``add_tracking_options`` say."""
    from ..pipeline.settings import TrackSettings

    person = (options.person[0], options.person[1]) if options.person else None
    return TrackSettings(causal, options.model, options.body, person)
