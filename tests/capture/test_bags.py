import shutil
from dataclasses import replace

import numpy as np
import pytest
from mcap.writer import CompressionType, IndexType, Writer

from ergodepth.capture.files import bag_layouts
from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.core.errors import InputError

CONTAINERS = [
    (1, {}),
    (1, {"compression": "LZ4"}),
    (1, {"compression": "BZ2"}),
    (2, {}),
    (2, {"compression": "MESSAGE"}),
    (2, {"storage": "MCAP"}),
    (2, {"storage": "MCAP", "compression": "STORAGE"}),
]


@pytest.mark.parametrize(("version", "options"), CONTAINERS)
def test_every_ros_container_gives_the_same_recording(clip, ros, tmp_path, assert_is_clip, version, options):
    assert_is_clip(open_recording(ros[version].write(tmp_path / "a", ros[version].camera(clip.depth), **options)))


@pytest.mark.parametrize("version", ["2.15", "2.56", "2.58", "2.59"])
def test_realsense_layouts_are_told_apart_by_content(write_realsense, tmp_path, assert_is_clip, version):
    assert_is_clip(open_recording(write_realsense(tmp_path / "작업 #1?.db3", version)))


@pytest.mark.parametrize(
    "options", [{"use_chunking": False}, {"index_types": IndexType.NONE}, {"compression": CompressionType.LZ4}]
)
def test_mcap_opens_without_chunks_or_indexes(clip, ros, tmp_path, assert_is_clip, options):
    with (tmp_path / "a.mcap").open("wb") as file:
        writer, channels = Writer(file, chunk_size=10_000, **options), {}
        writer.start()
        for topic, time_ns, value in ros[1].camera(clip.depth):
            if topic not in channels:
                schema = writer.register_schema(value.__msgtype__.replace("/msg", ""), "ros1msg", b"")
                channels[topic] = writer.register_channel(topic, "ros1", schema)
            writer.add_message(channels[topic], time_ns, ros[1].store.serialize_ros1(value, value.__msgtype__), 0)
        writer.finish()
    assert_is_clip(open_recording(tmp_path / "a.mcap"))


@pytest.mark.parametrize("version", [1, 2])
def test_big_endian_padded_and_png_images_are_the_same(clip, ros, tmp_path, assert_is_clip, version):
    write, camera = ros[version].write, ros[version].camera
    assert_is_clip(open_recording(write(tmp_path / "a", camera(clip.depth.astype(">u2"), padding=6))))
    packed = camera(clip.depth, topic="/camera/depth/image_raw/compressedDepth", build=ros[version].compressed)
    assert_is_clip(open_recording(write(tmp_path / "b", packed)))


def test_float_images_are_metres_with_nan_for_no_reading(clip, ros, tmp_path):
    metres = np.stack([frame.depth_m for frame in clip.recording.frames()])
    with open_recording(ros[2].write(tmp_path / "a", ros[2].camera(metres, encoding="32FC1"))) as recording:
        np.testing.assert_array_equal(recording.frame(5).depth_m, metres[5])
    inverse = np.nan_to_num(10100 / metres[:, :-1] - 100).round().astype(np.uint16)
    packed = ros[2].frames(inverse, build=ros[2].compressed, encoding="32FC1", settings=(10100, -100))
    with open_recording(ros[2].write(tmp_path / "b", packed), CameraHints(intrinsics=(40, 40, 24, 16))) as recording:
        np.testing.assert_allclose(recording.frame(5).depth_m, metres[5, :-1], atol=0.002)


def test_depth_is_found_among_colour_infrared_and_aligned_topics(clip, ros, tmp_path, assert_is_clip):
    two, other = ros[2], clip.depth[::-1].copy()
    messages = [
        ("/camera/color/camera_info", 0, two.info(replace(clip.lens, fx=90), frame="colour")),
        *two.frames(np.zeros((2, 32, 48, 3), np.uint8), "/camera/color/image_raw", encoding="rgb8"),
        *two.frames(other, "/camera/ir/image_raw"),
        *two.frames(other, "/camera/aligned_depth_to_color/image_raw"),
        *two.camera(clip.depth),
    ]
    assert_is_clip(open_recording(two.write(tmp_path / "a", messages)))
    path = two.write(tmp_path / "b", [*two.frames(other, "/rear/depth/image_raw"), *messages])
    with pytest.raises(InputError, match=r"--topic.*/rear/depth/image_raw"):
        open_recording(path)
    assert_is_clip(open_recording(path, CameraHints(topic="camera/depth/image_raw")))


def test_what_a_bag_lacks_is_asked_for(clip, ros, tmp_path):
    for name, messages, wanted in [
        ("a", ros[1].frames(clip.depth), "does not state its intrinsics"),
        ("b", ros[1].camera(clip.depth, encoding="mono16"), "does not state its depth unit"),
        ("c", ros[1].camera(clip.depth)[:1], "no topic of 16UC1.*camera_info"),
    ]:
        with pytest.raises(InputError, match=wanted):
            open_recording(ros[1].write(tmp_path / name, messages))


def test_calibration_is_scaled_to_decimated_images(clip, ros, tmp_path, assert_is_clip):
    full = replace(clip.lens, fx=83, fy=84.5, cx=47.5, cy=31, columns=96, rows=64)
    messages = [("/camera/depth/camera_info", 0, ros[2].info(full)), *ros[2].frames(clip.depth)]
    assert_is_clip(open_recording(ros[2].write(tmp_path / "a", messages)))


@pytest.mark.parametrize(("name", "column"), [("image_raw", 41), ("image_rect", 44)])
def test_distortion_is_taken_out_of_raw_images_only(clip, ros, tmp_path, name, column):
    depth = np.broadcast_to(np.arange(48, dtype=np.uint16), (2, 32, 48)).copy()
    messages = [("/depth/camera_info", 0, ros[2].info(distortion=(-0.5, 0, 0, 0, 0)))]
    with open_recording(ros[2].write(tmp_path / "a", messages + ros[2].frames(depth, f"/depth/{name}"))) as recording:
        at = round(23.5 + 20.5 * recording.intrinsics.fx / 41.5)
        assert int(recording.frame(0).depth[15, at]) == pytest.approx(
            column, abs=1
        )  # 23.5 + 20.5 (1 - 0.5 r²) is 41.5.


@pytest.mark.parametrize(("frame", "gravity"), [("imu_optical_frame", [0, 0.8, 0.6]), ("base_link", None)])
def test_an_imu_gives_gravity_only_in_the_cameras_axes(clip, ros, tmp_path, frame, gravity):
    messages = [("/imu", 0, ros[2].imu((0, -8, -6), frame)), *ros[2].camera(clip.depth)]
    with open_recording(ros[2].write(tmp_path / "a", messages)) as recording:
        assert recording.gravity == pytest.approx(gravity)


def test_log_times_stand_in_for_unset_stamps_and_in_long_bags(clip, ros, tmp_path, monkeypatch):
    unstamped = ros[1].camera(clip.depth, build=lambda pixels, _: ros[1].image(pixels, 0))
    with open_recording(ros[1].write(tmp_path / "a", unstamped)) as recording:
        assert recording.time_s[1] == 0.045 and "clock stood still" in recording.notes[0]
    monkeypatch.setattr(bag_layouts, "MOST_STAMPED_FRAMES", 10)
    with open_recording(ros[1].write(tmp_path / "b", ros[1].camera(clip.depth))) as recording:
        assert recording.time_s[1] == 0.045 and "bag is long" in recording.notes[0]


def test_a_split_bag_with_no_metadata_file_is_one_recording(clip, ros, tmp_path, assert_is_clip):
    messages = ros[2].camera(clip.depth)
    (tmp_path / "run").mkdir()
    for number, part in [(9, messages[:10]), (10, messages[10:])]:
        written = next(ros[2].write(tmp_path / str(number), part).glob("*.db3"))
        shutil.copy(written, tmp_path / "run" / f"run_{number}.db3")
    assert_is_clip(open_recording(tmp_path / "run"))


@pytest.mark.parametrize(("version", "options"), CONTAINERS[:5])
def test_a_cut_bag_is_read_as_far_as_it_goes_and_says_so(clip, ros, tmp_path, version, options):
    path = ros[version].write(tmp_path / "a", ros[version].camera(clip.depth), **options)
    file = next(path.glob("*.db3"), path) if path.is_dir() else path
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    with open_recording(path) as recording:
        assert 10 <= len(recording) < 24 and "cut short" in recording.notes[-1]
        np.testing.assert_array_equal([frame.depth for frame in recording.frames()], clip.depth[: len(recording)])
