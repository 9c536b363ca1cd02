"""The live path against the real SDK, with its software device in place of a camera.

Skipped where pyrealsense2 is absent, unless ERGODEPTH_REQUIRE_SDK is set.
"""

import os
import threading
import time
from contextlib import suppress

import numpy as np
import pytest

from ergodepth.capture.cameras import realsense, realsense_devices
from ergodepth.capture.cameras.realsense import RealSenseCamera, Timeouts
from ergodepth.capture.cameras.realsense_devices import DepthMode
from ergodepth.capture.files.open import open_recording
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError, UnavailableError
from ergodepth.pipeline.online.session import LiveSession
from ergodepth.results.store.files import load_result

if os.environ.get("ERGODEPTH_REQUIRE_SDK"):
    import pyrealsense2 as rs
else:
    rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)

USB_3 = [(1280, 720, 30), (848, 480, 90), (848, 480, 30), (848, 100, 300), (640, 480, 30)]
USB_2 = [(1280, 720, 6), (848, 480, 10), (640, 480, 30), (480, 270, 60), (256, 144, 90)]
SMALL = [(64, 48, 30)]
HASTY = Timeouts(first_frame_s=2, next_frame_s=0.5, stop_s=0.3)


class Bus:
    """An SDK context. A software device stays in it only while the list that announced it is kept."""

    def __init__(self):
        self.context, self.cameras = realsense_devices.new_context(), []
        self.announced = announced = []
        self.context.set_devices_changed_callback(lambda event: announced.append(event.get_new_devices()))

    def plug(self, serial="123", modes=SMALL, **options):
        camera = SoftwareCamera(serial, modes, **options)
        camera.device.add_to(self.context)
        self.cameras.append(camera)
        return camera

    def unplug_all(self):
        self.announced.clear()
        while self.cameras:
            self.cameras.pop().fall_silent()


class SoftwareCamera:
    """While its stream is open, sends frames whose every pixel is 1000 plus the frame's number."""

    def __init__(self, serial, modes, acceleration=None, usb="3.2", frames=10**6, withheld=(), finer_from=10**6):
        self.device = rs.software_device()
        for key, value in [("name", "D435I"), ("serial_number", serial), ("usb_type_descriptor", usb)]:
            self.device.register_info(getattr(rs.camera_info, key), value)
        self.sensor = self.device.add_sensor("Stereo Module")
        self.sensor.add_read_only_option(rs.option.depth_units, 0.00025)
        for uid, (columns, rows, fps) in enumerate(modes):
            lens, stream = rs.intrinsics(), rs.video_stream()
            lens.width, lens.height, lens.fx, lens.fy = columns, rows, 425.3, 426.1
            lens.ppx, lens.ppy = columns / 2 - 2.25, rows / 2 + 1.5
            stream.type, stream.fmt, stream.bpp, stream.uid = rs.stream.depth, rs.format.z16, 2, uid
            stream.width, stream.height, stream.fps, stream.intrinsics = columns, rows, fps, lens
            self.sensor.add_video_stream(stream)
        self.acceleration, self.frames, self.withheld, self.sent = acceleration, frames, withheld, []
        self.finer_from = finer_from
        if acceleration:
            self.motion, stream = self.device.add_sensor("Motion Module"), rs.motion_stream()
            stream.type, stream.fmt, stream.fps, stream.uid = rs.stream.accel, rs.format.motion_xyz32f, 20, 99
            self.motion.add_motion_stream(stream)
        self.silent = threading.Event()
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    def fall_silent(self):
        self.silent.set()
        self.thread.join()

    def run(self):
        while not self.silent.wait(0.02):
            for profile in self.sensor.get_active_streams()[: self.frames > len(self.sent)]:
                self.send_depth(profile.as_video_stream_profile())
            for profile in self.motion.get_active_streams() if self.acceleration else ():
                frame, reading = rs.software_motion_frame(), rs.vector()
                reading.x, reading.y, reading.z = self.acceleration
                frame.data, frame.profile = reading, profile.as_motion_stream_profile()
                with suppress(RuntimeError):
                    self.motion.on_motion_frame(frame)

    def send_depth(self, profile):
        frame, number = rs.software_video_frame(), len(self.sent)
        steps = 1 + (number >= self.finer_from)
        self.sent.append(np.full((profile.height(), profile.width()), steps * (1000 + number), np.uint16))
        frame.pixels, frame.stride, frame.bpp, frame.profile = self.sent[-1], 2 * profile.width(), 2, profile
        frame.frame_number, frame.timestamp, frame.depth_units = number, 5000 + number * 20.0, 0.00025 / steps
        if number not in self.withheld:
            with suppress(RuntimeError):
                self.sensor.on_video_frame(frame)


@pytest.fixture
def bus(monkeypatch):
    bus = Bus()
    monkeypatch.setattr(realsense, "new_context", lambda: bus.context)
    monkeypatch.setattr(realsense_devices, "new_context", lambda: bus.context)
    yield bus
    bus.unplug_all()


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_camera_is_chosen_by_serial_and_describes_itself(bus):
    with pytest.raises(UnavailableError, match="No RealSense depth camera"):
        RealSenseCamera()
    bus.plug("111", USB_3), bus.plug("222", USB_2)
    for serial, message in [(None, "Several cameras"), ("333", "No camera has the serial number 333")]:
        with pytest.raises(UnavailableError, match=rf"{message}.*111.*222"):
            RealSenseCamera(serial)
    fast, slow = RealSenseCamera("111"), RealSenseCamera("222")
    assert (str(fast.mode), str(slow.mode)) == ("848x480@30", "640x480@30")
    assert (fast.intrinsics.fx, fast.intrinsics.cy, fast.depth_unit_m, fast.gravity) == (425.3, 241.5, 0.00025, None)
    assert RealSenseCamera("111", DepthMode.parse("1280x720")).intrinsics.columns == 1280
    with pytest.raises(InputError, match="has no mode 848x480@30"):
        RealSenseCamera("222", DepthMode.parse("848x480@30"))


def test_the_accelerometer_gives_gravity(bus):
    bus.plug(acceleration=(0, -8, -6))
    assert RealSenseCamera().gravity == pytest.approx([0, 0.8, 0.6])


def test_record_keeps_every_frame_past_the_sdks_pool_of_32(bus, tmp_path):
    bus.plug(modes=USB_3, acceleration=(0, -9.8, 0))
    assert main(["record", str(tmp_path / "a.mcap"), "--seconds", "1.2"]) == 0
    with open_recording(tmp_path / "a.mcap") as recording:
        values = [int(frame.depth[-1, -1]) for frame in recording.frames()]
        assert values == list(range(values[0], values[0] + 60))
        np.testing.assert_allclose(recording.time_s, np.arange(60) * 0.02, atol=1e-6)
        assert (recording.intrinsics.columns, recording.depth_unit_m, recording.notes) == (848, 0.00025, ())
        assert recording.gravity == pytest.approx([0, 1, 0])


def test_live_analyses_and_records_the_camera_and_leaves_a_row_for_each_frame(bus, tmp_path):
    bus.plug(modes=USB_3, acceleration=(0, -8, -6))
    flags = ["--headless", "--no-report", "--seconds", "1", "--out", str(tmp_path)]
    assert main(["live", "--record", str(tmp_path / "a.mcap"), *flags]) == 0
    motion = load_result(tmp_path / "a").motion
    with open_recording(tmp_path / "a.mcap") as recording:
        np.testing.assert_array_equal(motion.time_s, recording.time_s)
    assert len(motion.time_s) == 50 and not motion.lost.all()
    assert motion.placements[0].world_from_camera[1, :3] == pytest.approx([0, -0.8, -0.6])


def test_frames_that_never_arrive_are_counted(bus, tmp_path, capsys):
    bus.plug(withheld=(5, 6, 9))
    assert main(["record", str(tmp_path / "a.mcap"), "--seconds", "0.3"]) == 0
    assert "lost on the way from the camera: 3" in capsys.readouterr().err


def test_unplugging_shows_a_status_marks_a_gap_and_capture_resumes(bus, tmp_path):
    bus.plug()
    session = LiveSession(RealSenseCamera(timeouts=HASTY), None)
    session.start_recording(tmp_path / "a.mcap")
    with session:
        wait_until(lambda: session.captured >= 10)
        bus.unplug_all()
        wait_until(lambda: "disconnected" in session.status)
        stranger, before = bus.plug("999"), session.captured
        bus.plug()
        wait_until(lambda: session.captured >= before + 10)
        assert session.status == "" and not stranger.sent
    assert session.error is None and "stopped sending frames" in session.notes[0]
    with open_recording(tmp_path / "a.mcap") as recording:
        (marker,) = [index for index, frame in enumerate(recording.frames()) if not frame.depth.any()]
        steps_s = np.diff(recording.time_s)
        assert len(recording) == session.captured and np.argmax(steps_s) == marker and steps_s[marker] > 0.4
        assert "missing" in recording.notes[0]


def test_a_stop_that_hangs_does_not_hold_up_saving(bus, tmp_path, monkeypatch):
    bus.plug()
    released = threading.Event()
    monkeypatch.setattr(rs.sensor, "stop", lambda _: released.wait())
    session = LiveSession(RealSenseCamera(timeouts=HASTY), None)
    session.start_recording(tmp_path / "a.mcap")
    with session:
        wait_until(lambda: session.captured >= 5)
    released.set()
    with open_recording(tmp_path / "a.mcap") as recording:
        assert session.source.stuck and len(recording) == session.captured and recording.notes == ()


def test_a_busy_or_silent_camera_says_what_to_do(bus):
    bus.plug(frames=0)
    first, second = (RealSenseCamera(timeouts=Timeouts(first_frame_s=0.3)) for _ in range(2))
    first.read(0.01)
    with pytest.raises(UnavailableError, match="Close any program"):
        second.read(0.01)
    with pytest.raises(UnavailableError, match="no frame came"):
        first.read(1)


def test_what_the_sdk_itself_records_is_read_without_it(bus, tmp_path):
    camera = bus.plug(acceleration=(0, -8, -6), frames=12)
    recorder = rs.recorder(str(tmp_path / "a.db3"), camera.device)
    sensors, queue = recorder.query_sensors(), rs.frame_queue(1)
    for sensor in sensors:
        sensor.open(sensor.get_stream_profiles()[0]), sensor.start(queue)
    wait_until(lambda: len(camera.sent) == 12)
    camera.fall_silent()
    for sensor in sensors:
        sensor.stop(), sensor.close()
    del recorder, sensors, sensor
    with open_recording(tmp_path / "a.db3") as recording:
        np.testing.assert_array_equal([frame.depth for frame in recording.frames()][-8:], camera.sent[-8:])
        assert (recording.intrinsics.fx, recording.depth_unit_m) == (425.3, 0.00025)
        assert np.diff(recording.time_s) == pytest.approx(0.02)
        assert recording.gravity == pytest.approx([0, 0.8, 0.6])


def test_a_unit_that_is_changed_on_the_way_changes_no_distance(bus):
    bus.plug(finer_from=4)
    camera = RealSenseCamera()
    steps = [int(frame.depth[0, 0]) for _ in range(10) if (frame := camera.read(1))]
    camera.close()
    assert steps == sorted(set(steps)) and 1005 < steps[-1] < 1100


def test_doctor_says_when_losses_cannot_be_counted(bus, capsys):
    camera = bus.plug()
    main(["doctor", "--seconds", "0.1"])
    assert "realsense_metadata_win10.ps1" in capsys.readouterr().out
    camera.sensor.set_metadata(rs.frame_metadata_value.frame_counter, 1)
    main(["doctor", "--seconds", "0.1"])
    assert "metadata" not in capsys.readouterr().out


def test_doctor_names_the_camera_and_a_slow_port(bus, capsys):
    bus.plug(modes=USB_2, usb="2.1")
    assert main(["doctor", "--seconds", "0.2"]) == 1
    printed = capsys.readouterr().out
    assert "D435I 123" in printed and "640x480@30" in printed and "USB 3 port" in printed
    assert "No floor is in view" in printed
