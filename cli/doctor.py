"""``ergodepth doctor``."""

import argparse
import platform
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..capture.cameras import realsense_devices
from ..capture.cameras.realsense_devices import DeviceInfo
from ..core.errors import ErgodepthError, UnavailableError
from ..core.language import _, in_context, joined
from ..core.reasons import reason_of
from ..pipeline.online.camera_advice import check_placement
from ..pipeline.online.session import RECORDINGS
from .scoring_options import add_language_argument
from .source_options import above_zero, add_source_arguments, report_session, running, tracking_session
from .terminal import Terminal
from .tracking_options import add_tracking_options

Line = tuple[bool, str, str]
"""Whether all is well, about what, and what was found with what to do about it."""

_BYTES_A_MINUTE = 848 * 480 * 2 * 30 * 60 / 4
"""A D435's depth compresses about four to one."""
_LEAST_MINUTES = 15
_CAMERA, _WINDOW = in_context("doctor", "camera"), in_context("doctor", "window")
_DISK, _PLACEMENT = in_context("doctor", "disk"), in_context("doctor", "placement")
_NO_METADATA = _(
    "Frames come without the camera's numbers and times, so lost ones go uncounted. On Windows, run librealsense's "
    "realsense_metadata_win10.ps1 as administrator; on Linux, install its kernel patches."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=above_zero, default=10.0, metavar="N", help="how long to watch the placement (default: 10)"
    )
    parser.add_argument("--no-placement", dest="placement", action="store_false", help="do not start the camera")
    parser.add_argument(
        "--out", type=Path, default=RECORDINGS, metavar="DIR", help=f"where recordings will go (default: {RECORDINGS})"
    )
    add_language_argument(parser)
    add_tracking_options(parser)
    add_source_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    terminal.outcome(
        _(
            "Python {version} on {system} {machine}",
            version=platform.python_version(),
            system=platform.system(),
            machine=platform.machine(),
        )
    )
    camera = [] if options.source else list(_camera_lines(options.serial))
    well = _print_lines(terminal, [*camera, _opengl_line(), _display_line(), _disk_line(options.out)])
    if options.placement and (options.source or any(ok for ok, topic, _text in camera if topic == _CAMERA)):
        return _watch_placement(options, terminal) or int(not well)
    return int(not well)


def _print_lines(terminal: Terminal, lines: list[Line]) -> bool:
    """Return whether all is well."""
    for ok, topic, text in lines:
        verdict = in_context("doctor", "ok") if ok else in_context("doctor", "PROBLEM")
        terminal.outcome(joined(" ", (terminal.left(verdict, 8), terminal.left(topic, 10), text)))
    return all(ok for ok, _topic, _text in lines)


def _camera_lines(serial: str | None) -> Iterator[Line]:
    topic = "SDK"
    try:
        yield True, topic, f"pyrealsense2 {getattr(realsense_devices.sdk(), '__version__', '')}".strip()
        topic = _CAMERA
        device = realsense_devices.choose_device(realsense_devices.new_context(), serial)
        yield from _device_lines(realsense_devices.describe(device))
    except UnavailableError as error:
        yield False, topic, reason_of(error)


def _device_lines(info: DeviceInfo) -> Iterator[Line]:
    mode = realsense_devices.choose_mode(info)
    gravity = (
        _("with an accelerometer") if info.has_accelerometer else _("no accelerometer, so the floor gives gravity")
    )
    name, firmware = f"{info.name} {info.serial}", info.firmware or in_context("doctor", "unknown")
    yield (
        True,
        _CAMERA,
        _(
            "{name}, firmware {firmware}, {gravity}.",
            name=name,
            firmware=firmware,
            gravity=gravity,
        ),
    )
    if info.usb.startswith(("1", "2")):
        yield (
            False,
            "USB",
            _("USB {usb} allows only {mode}. Use a USB 3 port and cable, with no hub.", usb=info.usb, mode=mode),
        )
    else:
        speed = f"USB {info.usb}" if info.usb else _("Speed not stated")
        yield True, "USB", _("{speed}; depth will be {mode}.", speed=speed, mode=mode)


def _opengl_line() -> Line:
    from ..render.opengl import is_software, opengl_renderer

    try:
        renderer = opengl_renderer()
    except UnavailableError as error:
        return False, "OpenGL", _("{reason}. Analysis and reports do not need it.", reason=reason_of(error))
    return (
        True,
        "OpenGL",
        _("{renderer}, which draws on the CPU.", renderer=renderer) if is_software(renderer) else f"{renderer}.",
    )


def _display_line() -> Line:
    from ..gui.entry import require_display

    try:
        require_display()
    except UnavailableError as error:
        return False, _WINDOW, reason_of(error)
    return True, _WINDOW, _("It can open.")


def _disk_line(folder: Path) -> Line:
    existing = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    free = shutil.disk_usage(existing).free
    minutes = free / _BYTES_A_MINUTE
    room = _(
        "{free_gb:.1f} GB free in {folder}: about {minutes:,.0f} minutes of recording.",
        free_gb=free / 1e9,
        folder=existing,
        minutes=minutes,
    )
    if minutes < _LEAST_MINUTES:
        return False, _DISK, joined(" ", (room, _("Free some space, or record to another disk.")))
    return True, _DISK, room


def _watch_placement(options: argparse.Namespace, terminal: Terminal) -> int:
    try:
        session = tracking_session(options)
    except ErgodepthError as error:
        return int(not _print_lines(terminal, [(False, _PLACEMENT, reason_of(error))]))
    if options.source is None:
        terminal.note(_("Go to where the work is done, and do it for {seconds:g} s.", seconds=options.seconds))
    seen = []
    with running(session, terminal):
        ended = False
        while not ended:
            ended = session.wait(0.1)
            if view := session.latest():
                seen.append(view.observation)
    # The first half is for walking from the keyboard to the work.
    checks = check_placement(seen[len(seen) // 2 :], session.intrinsics)
    lines: list[Line] = [(check.ok, _PLACEMENT, check.text) for check in checks]
    well = _print_lines(terminal, lines if session.source.shows_losses else [(False, _CAMERA, _NO_METADATA), *lines])
    return report_session(session, terminal, session.notes if session.source.missed else ()) or int(not well)
