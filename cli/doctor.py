"""``ergodepth doctor``."""

import argparse
import platform
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ..capture.cameras import realsense_devices
from ..capture.cameras.realsense_devices import DeviceInfo
from ..core.errors import ErgodepthError, UnavailableError
from ..pipeline.live import RECORDINGS
from ..pipeline.placement import check_placement
from .source_options import above_zero, add_source_arguments, conclude, running, tracking_session
from .tracking_options import add_tracking_options

Line = tuple[bool, str, str]
"""Whether all is well, about what, and what was found with what to do about it."""

_BYTES_A_MINUTE = 848 * 480 * 2 * 30 * 60 / 4
"""A D435's depth compresses about four to one."""
_LEAST_MINUTES = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=above_zero, default=10.0, metavar="N", help="how long to watch the placement (default: 10)"
    )
    parser.add_argument("--no-placement", dest="placement", action="store_false", help="do not start the camera")
    parser.add_argument(
        "--out", type=Path, default=RECORDINGS, metavar="DIR", help=f"where recordings will go (default: {RECORDINGS})"
    )
    add_tracking_options(parser)
    add_source_arguments(parser)


def run(options: argparse.Namespace) -> int:
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    camera = [] if options.source else list(_camera_lines(options.serial))
    well = _tell([*camera, _opengl_line(), _display_line(), _disk_line(options.out)])
    if options.placement and (options.source or any(ok for ok, topic, _ in camera if topic == "camera")):
        return _watch_placement(options) or int(not well)
    return int(not well)


def _tell(lines: list[Line]) -> bool:
    for ok, topic, text in lines:
        print(f"{'ok' if ok else 'PROBLEM':8} {topic:10} {text}", flush=True)
    return all(ok for ok, _, _ in lines)


def _camera_lines(serial: str | None) -> Iterator[Line]:
    topic = "SDK"
    try:
        yield True, topic, f"pyrealsense2 {getattr(realsense_devices.sdk(), '__version__', '')}".strip()
        topic = "camera"
        device = realsense_devices.choose_device(realsense_devices.new_context(), serial)
        yield from _device_lines(realsense_devices.describe(device))
    except UnavailableError as error:
        yield False, topic, str(error)


def _device_lines(info: DeviceInfo) -> Iterator[Line]:
    mode = realsense_devices.choose_mode(info)
    gravity = "with an accelerometer" if info.has_accelerometer else "no accelerometer, so the floor gives gravity"
    yield True, "camera", f"{info.name} {info.serial}, firmware {info.firmware or 'unknown'}, {gravity}."
    if info.usb.startswith(("1", "2")):
        yield False, "USB", f"USB {info.usb} allows only {mode}. Use a USB 3 port and cable, with no hub."
    else:
        yield True, "USB", f"{f'USB {info.usb}' if info.usb else 'Speed not stated'}; depth will be {mode}."


def _opengl_line() -> Line:
    from ..render.opengl import is_software, opengl_renderer

    try:
        renderer = opengl_renderer()
    except UnavailableError as error:
        return False, "OpenGL", f"{error}. Analysis and reports do not need it."
    return True, "OpenGL", f"{renderer}{', which draws on the CPU' if is_software(renderer) else ''}."


def _display_line() -> Line:
    from ..workstation.entry import require_display

    try:
        require_display()
    except UnavailableError as error:
        return False, "window", str(error)
    return True, "window", "It can open."


def _disk_line(folder: Path) -> Line:
    existing = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    free = shutil.disk_usage(existing).free
    minutes = free / _BYTES_A_MINUTE
    room = f"{free / 1e9:.1f} GB free in {existing}: about {minutes:,.0f} minutes of recording."
    if minutes < _LEAST_MINUTES:
        return False, "disk", f"{room} Free some space, or record to another disk."
    return True, "disk", room


def _watch_placement(options: argparse.Namespace) -> int:
    try:
        session = tracking_session(options)
    except ErgodepthError as error:
        return int(not _tell([(False, "placement", str(error))]))
    if options.source is None:
        print(f"Go to where the work is done, and do it for {options.seconds:g} s.", file=sys.stderr)
    seen = []
    with running(session):
        ended = False
        while not ended:
            ended = session.wait(0.1)
            if view := session.latest():
                seen.append(view.observation)
    # The first half is for walking from the keyboard to the work.
    checks = check_placement(seen[len(seen) // 2 :], session.intrinsics)
    well = _tell([(check.ok, "placement", check.text) for check in checks])
    return conclude(session, session.notes if session.source.missed else ()) or int(not well)
