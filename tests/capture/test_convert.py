import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.files import mcap_writer
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.recording import SIMULATED
from ergodepth.cli.main import main
from ergodepth.core.errors import InputError


@pytest.mark.parametrize("suffix", [".mcap", ".npz"])
@pytest.mark.parametrize(("dtype", "unit_m", "start_s"), [(np.uint16, 0.00025, 3.0), (np.float32, 1.0, -0.5)])
def test_writing_then_reading_changes_nothing(clip, tmp_path, suffix, dtype, unit_m, start_s):
    depth = (clip.depth / (1 if dtype == np.uint16 else 999)).astype(dtype)
    time_s = start_s + np.cumsum(np.random.default_rng(0).uniform(0.03, 0.04, len(depth)))
    source = ArrayRecording(depth, unit_m, clip.lens, time_s, background=depth[7])
    source.gravity = np.array([0, 0.8, 0.6])
    write_recording(source, tmp_path / f"a{suffix}")
    with open_recording(tmp_path / f"a{suffix}") as copy:
        assert (copy.intrinsics, copy.depth_unit_m, copy.notes) == (clip.lens, unit_m, ())
        np.testing.assert_array_equal([frame.depth for frame in copy.frames()], depth, strict=True)
        np.testing.assert_allclose(copy.time_s, time_s, atol=1e-9, rtol=0)
        np.testing.assert_array_equal(copy.background_m, source.background_m)
        assert copy.gravity == pytest.approx(source.gravity)


def test_other_readers_open_our_mcap(clip, tmp_path):
    write_recording(clip.recording, path := tmp_path / "a.mcap")
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        assert len(list(reader.iter_messages("/camera/depth/image_rect_raw"))) == 24
        assert len(reader.get_summary().chunk_indexes) == 5
    with AnyReader([path]) as bag:
        info, image = [bag.deserialize(data, topic.msgtype) for topic, _, data in bag.messages(start=920_000_000)]
    assert (image.encoding, image.step, image.header.stamp.nanosec) == ("16UC1", 96, 920_000_000)
    assert image.data.tobytes() == clip.depth[-1].tobytes()
    assert list(info.k) == [41.5, 0, 23.5, 0, 42.25, 15.25, 0, 0, 1]


def test_a_newer_format_is_refused(clip, tmp_path, monkeypatch):
    monkeypatch.setattr(mcap_writer, "FORMAT_VERSION", 2)
    write_recording(clip.recording, tmp_path / "a.mcap")
    with pytest.raises(InputError, match="version 2"):
        open_recording(tmp_path / "a.mcap")


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_a_damaged_chunk_costs_only_its_own_frames(clip, tmp_path, share):
    write_recording(clip.recording, path := tmp_path / "a.mcap")
    data = bytearray(path.read_bytes())
    data[int(len(data) * share)] ^= 1
    path.write_bytes(data)
    with open_recording(path) as recording:
        lost = [not frame.depth.any() for frame in recording.frames()]
        assert sum(lost) in (4, 5) and f"count as lost: {sum(lost)}" in recording.notes[0]
        np.testing.assert_array_equal(recording.frame(-1).depth, clip.depth[-1])


def test_a_damaged_background_is_left_out(clip, tmp_path):
    source = ArrayRecording(clip.depth, 0.001, clip.lens, clip.time_s, background=clip.depth[7])
    write_recording(source, path := tmp_path / "a.mcap")
    data = bytearray(path.read_bytes())
    data[3000] ^= 1
    path.write_bytes(data)
    with open_recording(path) as recording:
        assert recording.background_m is None and "background is damaged" in recording.notes[0]
        np.testing.assert_array_equal(recording.frame(4).depth, clip.depth[4])


def test_the_command_converts_and_overwrites_only_when_asked(write_realsense, tmp_path, assert_is_clip, capsys):
    bag, ours, arrays = str(write_realsense(tmp_path / "a.bag", "2.56")), f"{tmp_path}/b.mcap", f"{tmp_path}/c.npz"
    assert main(["convert", bag, ours]) == main(["convert", ours, arrays]) == 0
    assert main(["convert", bag, arrays, "--fps", "5"]) == main(["convert", arrays, arrays, "--overwrite"]) == 1
    assert main(["convert", bag, f"{tmp_path}/d.avi"]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 3
    assert_is_clip(open_recording(arrays))
    assert main(["convert", bag, arrays, "--fps", "5", "--overwrite"]) == 0
    assert np.load(arrays)["time_s"][1] == 0.2


def test_a_simulated_recording_stays_known_as_one_through_every_copy(short_cycle, tmp_path):
    write_recording(short_cycle.recording, tmp_path / "a.mcap")
    with open_recording(tmp_path / "a.mcap") as copy:
        write_recording(copy, tmp_path / "b.npz")
    with open_recording(tmp_path / "b.npz") as copy:
        assert copy.notes == (SIMULATED,)
