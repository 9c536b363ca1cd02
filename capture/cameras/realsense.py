"""A RealSense depth camera, through pyrealsense2's sensor interface."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.arrays import Floats
from ...core.camera import DepthFrame, Intrinsics
from ...core.errors import UnavailableError
from ...core.language import _
from ...core.reasons import reason_of
from ..recording import in_unit, shortest_decimal, unit_vector
from ..source import FrameSource
from ..timing import clock_jumped
from .realsense_devices import DepthMode, choose_device, choose_mode, describe, new_context, sdk, streams_of

_QUEUED_FRAMES = 15
"""Half a second, should Python stall. The SDK stops streaming once 32 of its frames are held."""
_GRAVITY_S = 0.5
_RETRY_S = 0.5


@dataclass(frozen=True)
class Timeouts:
    """How long to wait for the driver."""

    first_frame_s: float = 5.0
    next_frame_s: float = 2.0
    stop_s: float = 2.0


class DeviceClock:
    """Session time from the camera's timestamps, which restart when it is plugged in again and wrap in 71 minutes."""

    _LARGEST_LEAD_S = 1.0

    def __init__(self) -> None:
        self.time_s = 0.0
        self._last: tuple[float | None, float] | None = None

    def advance(self, device_s: float | None, host_s: float) -> float:
        """Step by the camera's clock, or by the host's across a jump or where ``device_s`` is None."""
        if self._last is not None:
            last_device_s, last_host_s = self._last
            host_step_s = host_s - last_host_s
            step_s = 0.0 if device_s is None or last_device_s is None else device_s - last_device_s
            if clock_jumped(step_s, host_step_s, self._LARGEST_LEAD_S):
                step_s = host_step_s
            # Whole nanoseconds, as files hold them, so that a replay sees the very times that live did.
            self.time_s = round((self.time_s + max(step_s, 1e-6)) * 1e9) / 1e9
        self._last = device_s, host_s
        return self.time_s


class RealSenseCamera(FrameSource):
    """When frames stop, one frame with no readings marks the gap, and the same camera is sought until it is back."""

    def __init__(
        self,
        serial: str | None = None,
        mode: DepthMode | None = None,
        *,
        context: Any = None,
        timeouts: Timeouts = Timeouts(),
    ) -> None:
        """``context`` is a ``pyrealsense2.context`` to look in."""
        self._context = new_context() if context is None else context
        self._timeouts = timeouts
        device = choose_device(self._context, serial)
        self.info = describe(device)
        self.name = f"{self.info.name} {self.info.serial}"
        self.mode = choose_mode(self.info, mode)
        self.fps = self.mode.fps
        self._sensor: Any = None
        self._clock = DeviceClock()
        self._delivered = 0
        self._due_s = 0.0
        """When the next frame is overdue or, while disconnected, when to look again."""
        self._number: int | None = None
        try:
            sensor, profile = self._depth_stream(device)
            lens = profile.as_video_stream_profile().get_intrinsics()
            fx, fy, cx, cy = map(shortest_decimal, (lens.fx, lens.fy, lens.ppx, lens.ppy))
            self.intrinsics = Intrinsics(fx, fy, cx, cy, lens.width, lens.height)
            self.depth_unit_m = _unit_m(sensor)
        except RuntimeError as error:
            raise self._start_error(error) from error
        self.gravity = self._read_gravity(device)
        self._device = device

    def read(self, timeout_s: float) -> DepthFrame | None:
        if self._sensor is None and not self._start():
            time.sleep(timeout_s)
            return None
        arrived, frame = self._queue.try_wait_for_frame(max(1, round(timeout_s * 1000)))
        now_s = time.monotonic()
        if arrived and (number := frame.get_frame_number()) != self._number:
            if self._number is not None:
                self.missed += max(number - self._number - 1, 0)
            self._number, self._due_s = number, now_s + self._timeouts.next_frame_s
            if not self._delivered:
                self.clock_ns = time.time_ns()
                self.shows_losses = frame.supports_frame_metadata(sdk().frame_metadata_value.frame_counter)
            self.connected, self._delivered = True, self._delivered + 1
            depth = np.array(frame.get_data(), dtype=np.uint16)  # A copy: the SDK needs its buffer back.
            its_unit_m = shortest_decimal(frame.as_depth_frame().get_units())  # Another program can change it.
            return DepthFrame(
                in_unit(depth, its_unit_m, self.depth_unit_m),
                self.depth_unit_m,
                self._clock.advance(frame.get_timestamp() / 1000, now_s),
            )
        return self._disconnect(now_s) if now_s > self._due_s else None

    def close(self) -> None:
        sensor, self._sensor = self._sensor, None
        if sensor is not None:
            self._stop(sensor)

    def _start_error(self, reason: object) -> UnavailableError:
        return UnavailableError(
            _(
                "{name} would not start ({reason}). Close any program that is using it, such as RealSense Viewer, "
                "or plug it in again; `ergodepth doctor` checks the rest.",
                name=self.name,
                reason=reason_of(reason),
            )
        )

    def _depth_stream(self, device: Any) -> tuple[Any, Any]:
        for sensor, profile in streams_of(device, "depth"):
            if DepthMode.of(profile) == self.mode:
                return sensor, profile
        raise RuntimeError(_("it no longer offers {mode}", mode=self.mode))

    def _start(self) -> bool:
        try:
            if not self.connected:
                if time.monotonic() < self._due_s:
                    return False
                self._due_s = time.monotonic() + _RETRY_S
                self._device = choose_device(self._context, self.info.serial)
            sensor, profile = self._depth_stream(self._device)
            if _unit_m(sensor) != self.depth_unit_m:  # Losing power resets a unit that the user had set.
                sensor.set_option(sdk().option.depth_units, self.depth_unit_m)
            self._queue = _stream(sensor, profile)
        except (RuntimeError, UnavailableError) as error:
            if self.connected:
                raise self._start_error(error) from error
            return False
        self._sensor, self._number = sensor, None
        self._due_s = time.monotonic() + self._timeouts.first_frame_s
        return True

    def _disconnect(self, now_s: float) -> DepthFrame | None:
        was_connected, self.connected = self.connected, False
        self.close()
        if not self._delivered:
            raise self._start_error(_("no frame came in {seconds:g} s", seconds=self._timeouts.first_frame_s))
        if not was_connected:
            return None
        self.notes += (_("The camera stopped sending frames at {time_s:.1f} s.", time_s=self._clock.time_s),)
        time_s = self._clock.advance(None, self._due_s - self._timeouts.next_frame_s + 1 / self.fps)
        return DepthFrame(np.zeros((self.mode.rows, self.mode.columns), np.uint16), self.depth_unit_m, time_s)

    def _stop(self, sensor: Any) -> None:
        """Stop on a thread that can be left behind: the SDK's stop can hang on a camera that is gone."""
        thread = threading.Thread(
            target=_call_ignoring_errors, args=(sensor.stop, sensor.close), name="stop", daemon=True
        )
        thread.start()
        thread.join(self._timeouts.stop_s)
        self.stuck |= thread.is_alive()

    def _read_gravity(self, device: Any) -> Floats | None:
        """The SDK gives acceleration in the depth camera's axes; at rest it points up."""
        readings: list[tuple[float, float, float]] = []
        for sensor, profile in streams_of(device, "accel")[:1]:
            with suppress(RuntimeError):  # Often for want of permission; the floor then gives gravity.
                queue, until_s = _stream(sensor, profile), time.monotonic() + self._timeouts.next_frame_s
                while len(readings) < _GRAVITY_S * profile.fps() and time.monotonic() < until_s:
                    arrived, frame = queue.try_wait_for_frame(50)
                    if arrived:
                        reading = frame.as_motion_frame().get_motion_data()
                        readings.append((reading.x, reading.y, reading.z))
                self._stop(sensor)
        return unit_vector(-np.median(readings, axis=0)) if readings else None


def _unit_m(sensor: Any) -> float:
    return shortest_decimal(sensor.get_option(sdk().option.depth_units))


def _stream(sensor: Any, profile: Any) -> Any:
    """Start a stream, and return the SDK's queue of its frames, which fills without Python's help."""
    queue = sdk().frame_queue(_QUEUED_FRAMES, keep_frames=True)
    sensor.open(profile)
    try:
        sensor.start(queue)
    except RuntimeError:
        _call_ignoring_errors(sensor.close)
        raise
    return queue


def _call_ignoring_errors(*calls: Callable[[], None]) -> None:
    for call in calls:
        with suppress(RuntimeError):  # A camera that is gone refuses every call.
            call()
