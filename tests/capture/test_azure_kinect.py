import av
import numpy as np
import pytest

from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.core.errors import InputError

DEPTH = np.random.default_rng(0).integers(0, 6000, (4, 288, 320), dtype=np.uint16)


def test_depth_times_intrinsics_and_gravity_are_read(write_mkv, tmp_path):
    with open_recording(write_mkv(tmp_path / "a.mkv", DEPTH)) as recording:
        np.testing.assert_array_equal([frame.depth for frame in recording.frames()], DEPTH)
        lens = recording.intrinsics
        assert (lens.fx, lens.cx, lens.cy, recording.depth_unit_m, recording.notes) == (256, 159.5, 165.5, 0.001, ())
        assert recording.time_s == pytest.approx([0, 0.04, 0.08, 0.12])
        assert recording.gravity == pytest.approx([0, 1, 0])


def test_a_slanted_wall_is_flat_once_distortion_is_out(write_mkv, tmp_path):
    k1, k4 = 0.55, 0.89
    seen = np.stack(np.meshgrid((np.arange(320) - 159.5) / 256, (np.arange(288) - 165.5) / 256))
    ray = seen
    for _ in range(30):
        ray = seen * (1 + k4 * (ray**2).sum(0)) / (1 + k1 * (ray**2).sum(0))
    wall = np.round(2000 / (1 - 0.5 * ray[0])).astype(np.uint16)  # z = 2 m + x / 2.
    with open_recording(write_mkv(tmp_path / "a.mkv", wall[None], (k1, 0, 0, k4, *[0] * 6))) as recording:
        errors_m = []
        for depth_m in (recording.frame(0).depth_m, wall / 1000):
            points = recording.intrinsics.unproject(depth_m)
            errors_m.append(np.nanmax(np.abs(points[..., 2] - points[..., 0] / 2 - 2)))
    assert errors_m[0] < 0.006 and errors_m[1] > 0.1


def test_the_wide_view_keeps_its_120_degrees(write_mkv, tmp_path):
    depth = np.full((1, 512, 512), 2000, np.uint16)
    with open_recording(write_mkv(tmp_path / "a.mkv", depth, (0.1, 0, 0, 0.417, *[0] * 6))) as recording:
        x, _, z = recording.intrinsics.unproject(recording.frame(0).depth_m)[256].T
    assert np.ptp(np.degrees(np.arctan2(x, z))[z > 0]) == pytest.approx(120, abs=2)  # tan 60° is bent to 1.0.


def test_a_cut_file_is_read_as_far_as_it_goes(write_mkv, tmp_path):
    path = write_mkv(tmp_path / "a.mkv", DEPTH)
    path.write_bytes(path.read_bytes()[:-1000])
    with open_recording(path) as recording:
        assert len(recording) == 3 and "cut short" in recording.notes[0]


def test_an_ordinary_video_is_refused(write_mkv, tmp_path):
    with pytest.raises(InputError, match="no DEPTH track"):
        open_recording(write_mkv(tmp_path / "a.mkv", DEPTH, track=b"COLOR"))


def test_ffmpegs_matroska_is_read_too(tmp_path):
    with av.open(tmp_path / "a.mkv", "w", options={"allow_raw_vfw": "1"}) as container:
        stream = container.add_stream("rawvideo", rate=25, width=320, height=288, pix_fmt="gray16be")
        stream.metadata["title"] = "DEPTH"
        for pixels in DEPTH:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray16be")))
    with pytest.raises(InputError, match="re-encoded"):  # FFmpeg leaves out the code that gives the byte order.
        open_recording(tmp_path / "a.mkv", CameraHints("azure-kinect"))
    whole, planes_and_bits = (tmp_path / "a.mkv").read_bytes(), b"\1\0\x10\0"
    (tmp_path / "a.mkv").write_bytes(whole.replace(planes_and_bits + bytes(4), planes_and_bits + b"b16g", 1))
    with open_recording(tmp_path / "a.mkv", CameraHints("azure-kinect")) as recording:
        np.testing.assert_array_equal([frame.depth for frame in recording.frames()], DEPTH)
        assert recording.time_s == pytest.approx([0, 0.04, 0.08, 0.12])
        assert recording.notes == ("The file has no calibration, so its lens distortion was left in.",)
