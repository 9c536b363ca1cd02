"""Finding RealSense cameras and their depth modes."""

import math
import platform
import re
import sys
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ...core.errors import InputError, UnavailableError
from ...core.language import _
from ...core.reasons import reason_of

_FORMATS = {"depth": "z16", "accel": "motion_xyz32f"}


@dataclass(frozen=True, order=True)
class DepthMode:
    """An image size in pixels and a rate in frames a second."""

    columns: int
    rows: int
    fps: int

    @classmethod
    def parse(cls, text: str) -> "DepthMode":
        """Read ``848x480@30``; the rate may be left out."""
        if not (match := re.fullmatch(r"(\d+)[x×*](\d+)(?:[@x](\d+)(?:fps)?)?", text.lower().replace(" ", ""))):
            raise InputError(_("{text!r} is not a depth mode. Write it as 848x480@30.", text=text))
        return cls(int(match[1]), int(match[2]), int(match[3] or BEST_MODE.fps))

    @classmethod
    def of(cls, profile: Any) -> "DepthMode":
        """Return the mode of one of the SDK's stream profiles."""
        video = profile.as_video_stream_profile()
        return cls(video.width(), video.height(), video.fps())

    def __str__(self) -> str:
        return f"{self.columns}x{self.rows}@{self.fps}"


BEST_MODE = DepthMode(848, 480, 30)
"""The D400 series' full view, at a rate that follows a lift and that two cores can both record and analyse."""


@dataclass(frozen=True)
class DeviceInfo:
    """What a camera says about itself."""

    name: str
    serial: str
    firmware: str
    usb: str
    """Such as ``3.2`` or ``2.1``; empty if the SDK does not say."""
    modes: tuple[DepthMode, ...]
    has_accelerometer: bool


def sdk() -> Any:
    """Return the ``pyrealsense2`` module, or say how to install it."""
    try:
        return import_module("pyrealsense2")
    except ImportError as error:
        raise UnavailableError(
            _(
                "The RealSense SDK does not load ({reason}). {advice} Recordings open without it.",
                reason=reason_of(error),
                advice=_how_to_install(error),
            )
        ) from error


def _how_to_install(error: ImportError) -> str:
    if "libusb" in str(error):
        return _("Install libusb: sudo apt install libusb-1.0-0.")
    if sys.platform == "darwin":
        return _("It has no wheel for macOS: capture on Windows or Linux, or build librealsense's Python binding.")
    if platform.machine() == "aarch64":
        return _("On Arm Linux, use Python 3.10 and run: pip install pyrealsense2.")
    return _("Run: pip install pyrealsense2.")


def new_context() -> Any:
    """With DDS off, as some builds would otherwise search the network for cameras."""
    try:
        return sdk().context('{"dds":{"enabled":false}}')
    except RuntimeError as error:
        raise UnavailableError(
            _("The RealSense SDK cannot reach USB ({reason}). Run it outside a container.", reason=reason_of(error))
        ) from error


def streams_of(device: Any, kind: str) -> list[tuple[Any, Any]]:
    """Return the sensor and profile of each ``depth`` or ``accel`` stream, slowest first."""
    wanted = getattr(sdk().stream, kind), getattr(sdk().format, _FORMATS[kind])
    streams = [(sensor, profile) for sensor in device.query_sensors() for profile in sensor.get_stream_profiles()]
    return sorted(
        (stream for stream in streams if (stream[1].stream_type(), stream[1].format()) == wanted),
        key=lambda stream: stream[1].fps(),
    )


def describe(device: Any) -> DeviceInfo:
    """Ask one of the SDK's devices about itself."""

    def field(name: str) -> str:
        key = getattr(sdk().camera_info, name)
        return str(device.get_info(key)) if device.supports(key) else ""

    return DeviceInfo(
        field("name") or "RealSense",
        field("serial_number"),
        field("firmware_version"),
        field("usb_type_descriptor"),
        tuple(sorted({DepthMode.of(profile) for _, profile in streams_of(device, "depth")})),
        bool(streams_of(device, "accel")),
    )


def depth_cameras(context: Any) -> list[tuple[DeviceInfo, Any]]:
    """Return each device that has a depth stream, with its description, by serial number."""
    try:
        described = [(describe(device), device) for device in context.query_devices()]
    except RuntimeError as error:
        raise UnavailableError(
            _(
                "A RealSense camera is there but does not answer ({reason}). Plug it in again; on Linux, install "
                "librealsense's udev rules (99-realsense-libusb.rules).",
                reason=reason_of(error),
            )
        ) from error
    return sorted((camera for camera in described if camera[0].modes), key=lambda camera: camera[0].serial)


def choose_device(context: Any, serial: str | None) -> Any:
    """Return the SDK's device with this serial number, or without one the only depth camera."""
    cameras = depth_cameras(context)
    if not cameras:
        raise UnavailableError(
            _(
                "No RealSense depth camera was found. Plug one into a USB 3 port. An L515 or an SR300 is too old for "
                "this driver: record with an older RealSense Viewer, and open the file."
            )
        )
    chosen = [device for info, device in cameras if serial in (None, info.serial)]
    if len(chosen) != 1:
        listed = ", ".join(f"{info.serial} ({info.name})" for info, _ in cameras)
        if chosen:
            raise UnavailableError(
                _(
                    "Several cameras are plugged in. Unplug all but one, or pass --serial with one of: {listed}.",
                    listed=listed,
                )
            )
        raise UnavailableError(
            _(
                "No camera has the serial number {serial}. Pass --serial with one of: {listed}.",
                serial=serial,
                listed=listed,
            )
        )
    return chosen[0]


def choose_mode(info: DeviceInfo, wanted: DepthMode | None = None) -> DepthMode:
    """Return the wanted mode, or the nearest to ``BEST_MODE``: rate comes first, as over USB 2 both cannot be had."""
    if wanted is None:
        usable = [mode for mode in info.modes if mode.rows >= 240] or info.modes
        return min(usable, key=_shortfall)
    if wanted not in info.modes:
        raise InputError(
            _(
                "{name} has no mode {wanted}. Choose from: {names}.",
                name=info.name,
                wanted=wanted,
                names=", ".join(map(str, info.modes)),
            )
        )
    return wanted


def _shortfall(mode: DepthMode) -> tuple[int, float, int]:
    size = abs(math.log(mode.columns / BEST_MODE.columns)) + abs(math.log(mode.rows / BEST_MODE.rows))
    return max(BEST_MODE.fps - mode.fps, 0), size, mode.fps
