"""Flags shared by the verbs that open a recording."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..capture.hints import PRESETS, UNITS_M, UP_AXES, CameraHints


def add_camera_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for recordings that do not describe their camera")
    group.add_argument("--camera", type=str.lower, choices=PRESETS, help="typical intrinsics and unit of this camera")
    group.add_argument("--intrinsics", type=float, nargs=4, metavar=("FX", "FY", "CX", "CY"), help="in pixels")
    group.add_argument("--depth-unit-m", type=float, metavar="M", help="metres in one step; 0.001 for millimetres")
    group.add_argument("--fps", dest="camera_fps", type=float, metavar="N", help="frames a second")
    group.add_argument("--topic", help="the depth topic, where a bag has several")
    group.add_argument(
        "--mirror", action=argparse.BooleanOptionalAction, help="undo a driver's mirroring; on with --camera kinect-v2"
    )
    group.add_argument("--ignore-gravity", action="store_true", help="leave out an accelerometer that reads wrongly")


def camera_hints(options: argparse.Namespace) -> CameraHints:
    """Return what the flags of ``add_camera_arguments`` say."""
    intrinsics = None if options.intrinsics is None else tuple(options.intrinsics)
    described = options.camera, intrinsics, options.depth_unit_m, options.camera_fps, options.topic
    return CameraHints(*described, options.mirror, options.ignore_gravity)


def add_motion_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for motion files: .trc, .c3d and .bvh")
    group.add_argument("--unit", help=f"of the file's lengths: {', '.join(UNITS_M)}, or a number of metres")
    group.add_argument("--up", type=str.lower, choices=UP_AXES, help="the axis that points up; write --up=-y for -y")
    group.add_argument("--names", type=Path, metavar="TABLE", help="your own names, in the columns joint and name")
    group.add_argument("--subject", metavar="NAME", help="whose points to take, where names are like NAME:LASI")


def file_hints(options: argparse.Namespace) -> CameraHints:
    """Return what the flags of ``add_camera_arguments`` and of ``add_motion_arguments`` say."""
    return replace(
        camera_hints(options), unit=options.unit, up=options.up, names=options.names, subject=options.subject
    )
