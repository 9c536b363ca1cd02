import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.cameras.realsense import DeviceClock
from ergodepth.capture.files import recorder as recorder_module
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.mcap_writer import McapWriter
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.files.recorder import Recorder
from ergodepth.capture.source import Playback
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def minute(clip, tmp_path):
    depth = np.tile(clip.depth, (64, 1, 1))
    np.savez(tmp_path / "minute.npz", **clip.arrays | {"depth": depth, "time_s": np.arange(len(depth)) / 25})
    return [sys.executable, "-m", "ergodepth", "record", tmp_path / "a.mcap", "--source", tmp_path / "minute.npz"]


def assert_starts_like_the_clip(recording, clip):
    for index, frame in enumerate(recording.frames()):
        np.testing.assert_array_equal(frame.depth, clip.depth[index % 24])


def test_record_plays_a_file_at_its_pace_and_loses_nothing(clip, tmp_path, assert_is_clip):
    write_recording(clip.recording, source := tmp_path / "a.npz")
    command, began = ["record", str(tmp_path / "a.mcap"), "--source", str(source)], time.monotonic()
    assert main(command) == 0
    assert time.monotonic() - began >= clip.time_s[-1]
    assert main(command) == 1
    assert_is_clip(open_recording(tmp_path / "a.mcap"))
    assert main([*command, "--overwrite", "--seconds", "0.2"]) == 0
    with open_recording(tmp_path / "a.mcap") as recording:
        assert len(recording) == 5


@pytest.mark.parametrize("blank", [False, True])
def test_wherever_the_writer_dies_the_file_lacks_under_a_second(clip, tmp_path, blank):
    """Blank frames compress to less than any buffer."""
    source = ArrayRecording(np.tile(clip.depth * (not blank), (3, 1, 1)), 0.001, clip.lens, np.arange(72) / 25)
    sizes = []
    with (path := tmp_path / "a.mcap").open("wb") as file:
        writer = McapWriter(file, Playback(source))
        for frame in source.frames():
            writer.write(frame)
            sizes.append(path.stat().st_size)
    whole = path.read_bytes()
    for size in np.random.default_rng(0).integers(sizes[10], len(whole), 40):
        path.write_bytes(whole[:size])
        with open_recording(path) as recording:
            assert len(recording) >= np.searchsorted(sizes, size, "right") - 10
            assert "cut short" in recording.notes[0]
            np.testing.assert_array_equal(recording.frame(-1).depth, source.frame(len(recording) - 1).depth)


@posix
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_a_signal_leaves_a_file_that_opens(clip, minute, tmp_path, name):
    with subprocess.Popen(minute, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        seen = next(count for line in process.stderr if "frames" in line and (count := int(line.split()[0])) > 40)
        process.send_signal(getattr(signal, name))
    with open_recording(tmp_path / "a.mcap") as recording:
        assert_starts_like_the_clip(recording, clip)
        if name == "SIGKILL":
            assert len(recording) >= seen - 25 and "cut short" in recording.notes[0]
        else:
            assert len(recording) >= seen and recording.notes == () and process.returncode == 0


@posix
def test_a_full_disk_ends_with_a_message_and_keeps_what_fitted(clip, minute, tmp_path):
    limited = ["sh", "-c", 'ulimit -f 200; exec "$@"', "sh", *minute, "--speed", "4"]
    result = subprocess.run(limited, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1 and "Free some space" in result.stderr and "Traceback" not in result.stderr
    with open_recording(path := tmp_path / "a.mcap") as recording:
        assert len(recording) >= path.stat().st_size / clip.depth[0].nbytes - 10
        assert_starts_like_the_clip(recording, clip)


def test_a_stalled_disk_never_blocks_and_what_overflows_is_reported(clip, tmp_path, monkeypatch):
    disk_is_back, write = threading.Event(), McapWriter.write
    monkeypatch.setattr(McapWriter, "write", lambda *given, **named: disk_is_back.wait() and write(*given, **named))
    monkeypatch.setattr(recorder_module, "BACKLOG_BYTES", 10 * clip.depth[0].nbytes)
    recorder = Recorder(tmp_path / "a.mcap", Playback(clip.recording))
    for frame in clip.recording.frames():
        recorder.put(frame)
    disk_is_back.set()
    recorder.close()
    assert recorder.written in (10, 11) and f"lacks {24 - recorder.written} frames" in recorder.problem


def test_no_frames_leave_no_file_and_the_source_is_never_overwritten(clip, tmp_path):
    Recorder(path := tmp_path / "a.mcap", Playback(clip.recording)).close()
    assert not path.exists()
    write_recording(clip.recording, path)
    with open_recording(path) as recording, pytest.raises(InputError, match="being played"):
        Recorder(path, Playback(recording), overwrite=True)


def test_session_time_follows_the_camera_except_across_a_jump():
    clock = DeviceClock()
    readings = [(4294.90, 10.0), (4294.95, 10.2), (0.01, 10.25), (0.04, 10.26), (900.0, 10.3), (None, 11.3)]
    assert [clock.advance(*pair) for pair in readings] == pytest.approx([0, 0.05, 0.1, 0.13, 0.17, 1.17])


def test_flags_that_describe_a_file_are_refused_for_a_camera(tmp_path, capsys):
    assert main(["record", str(tmp_path / "a.mcap"), "--depth-unit-m", "0.001"]) == 1
    assert "describe a --source file" in capsys.readouterr().err


def test_without_the_sdk_the_message_says_what_to_install(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "pyrealsense2", None)
    assert main(["record", str(tmp_path / "a.mcap")]) == 1
    assert "RealSense SDK does not load" in capsys.readouterr().err and not list(tmp_path.iterdir())
