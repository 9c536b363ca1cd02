"""The flags of every verb that tracks a person."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..pipeline.settings import TrackSettings


def add_tracking_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="a posture model made by train, or silhouette or pose for that alone"
    )
    parser.add_argument("--body", type=Path, metavar="FILE", help="a body made by body, or your own SMPL model")
    parser.add_argument(
        "--person",
        type=int,
        nargs=2,
        metavar=("COLUMN", "ROW"),
        help="the main worker is whoever is first seen at this pixel of the depth image",
    )
    parser.add_argument("--between-s", type=float, nargs=2, metavar=("START", "END"), help="analyse only this time")
    parser.add_argument(
        "--area-m",
        type=float,
        nargs=4,
        metavar=("LEFT", "RIGHT", "NEAR", "FAR"),
        help="count people only over this part of the floor, from beneath the camera; its left is negative",
    )


def track_settings(options: argparse.Namespace, *, causal: bool = False) -> "TrackSettings":
    """Return what the flags of ``add_tracking_options`` say."""
    from ..pipeline.settings import TrackSettings

    limits: list[Any] = [each and tuple(each) for each in (options.person, options.between_s, options.area_m)]
    return TrackSettings(causal, options.model, options.body, *limits)
