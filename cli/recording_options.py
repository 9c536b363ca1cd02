"""Flags shared by the verbs that open a recording."""

import argparse

from ..capture.hints import PRESETS, CameraHints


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
