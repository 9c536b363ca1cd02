"""What each format says of its camera is read as that format's own documents define it."""

import struct
from dataclasses import replace

import numpy as np
import pytest
from rosbags import rosbag1

from ergodepth import analyze_all
from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.core.errors import InputError

INFO = "/camera/depth/camera_info"
STREAM, OPTION = "/device_0/sensor_0/Depth_0", "/device_0/sensor_0/option/Depth_Units/value"


def test_the_region_of_interest_and_binning_are_applied(clip, ros, tmp_path, assert_is_clip):
    info = ros[2].info(replace(clip.lens, fx=83, fy=169, cx=147, cy=101, columns=640, rows=480))
    info.binning_x, info.binning_y, info.roi = (
        2,
        4,
        ros[2].make("sensor_msgs/RegionOfInterest", 100, 40, 128, 96, False),
    )
    assert_is_clip(open_recording(ros[2].write(tmp_path / "a", [(INFO, 0, info), *ros[2].frames(clip.depth)])))


@pytest.mark.parametrize(("name", "fx"), [("image_rect_raw", 50), ("image_raw", 41.5)])
def test_a_rectified_image_goes_by_p_even_with_no_distortion(clip, ros, tmp_path, name, fx):
    info = ros[2].info()
    info.p = ros[2].info(replace(clip.lens, fx=50)).p
    messages = [(INFO, 0, info), *ros[2].frames(clip.depth, f"/camera/depth/{name}")]
    with open_recording(ros[2].write(tmp_path / "a", messages)) as recording:
        assert recording.intrinsics.fx == fx


@pytest.mark.parametrize(("chosen", "gravity"), [("a", [0, 1, 0]), ("ab", [0, 0.8, 0.6]), ("b", None)])
def test_gravity_is_that_of_the_chosen_camera(clip, ros, tmp_path, chosen, gravity):
    messages = [
        ("/a/imu", 0, ros[2].imu((0, -9.8, 0), "a_imu_optical_frame")),
        ("/ab/accel/sample", 0, ros[2].imu((0, -8, -6), "ab_accel_optical_frame")),
        (INFO, 0, ros[2].info()),
        *(frame for name in ("a", "ab", "b") for frame in ros[2].frames(clip.depth[:2], f"/{name}/depth/image_raw")),
    ]
    with open_recording(ros[2].write(tmp_path / "a", messages), CameraHints(topic=f"/{chosen}/depth/image_raw")) as bag:
        assert bag.gravity == pytest.approx(gravity)


def test_an_imu_in_other_axes_is_turned_by_the_static_transforms(clip, ros, tmp_path):
    def link(child, *quat_xyzw):
        make = ros[2].make
        pose = make(
            "geometry_msgs/Transform",
            make("geometry_msgs/Vector3", 0, 0, 1),
            make("geometry_msgs/Quaternion", *quat_xyzw),
        )
        return make("geometry_msgs/TransformStamped", ros[2].header(0, "camera_link"), child, pose)

    # REP 103's optical frame, and an IMU whose x points left. The camera looks down, so up has a backward part.
    links = [link("depth_optical_frame", -0.5, 0.5, -0.5, 0.5), link("imu_link", 0, 0, 0.5**0.5, 0.5**0.5)]
    messages = [
        ("/tf_static", 0, ros[2].make("tf2_msgs/TFMessage", links)),
        ("/imu", 0, ros[2].imu((0, 6, 8), "imu_link")),
    ]
    with open_recording(ros[2].write(tmp_path / "a", messages + ros[2].camera(clip.depth))) as recording:
        assert recording.gravity == pytest.approx([0, 0.8, 0.6])


@pytest.mark.parametrize("names", [("run_0", "run_1"), ("2026-03-01-09-00-00_0", "2026-03-01-09-10-00_1")])
def test_a_split_ros_1_bag_is_one_recording(clip, ros, tmp_path, assert_is_clip, names):
    messages = ros[1].camera(clip.depth)
    parts = [
        ros[1].write(tmp_path / f"{n}.bag", part) for n, part in zip(names, (messages[:10], messages[10:]), strict=True)
    ]
    assert_is_clip(open_recording(parts[0]))
    assert_is_clip(open_recording(tmp_path))
    (outcome,) = analyze_all(parts, tmp_path / "out", report=False)
    assert len((outcome.folder / "frames.csv").read_text().splitlines()) == 1 + len(clip.depth)


def test_separate_takes_that_are_numbered_alike_stay_apart(clip, ros, tmp_path, assert_is_clip):
    for number in (0, 1):
        messages = [(topic, time_ns + number * 5 * 10**9, value) for topic, time_ns, value in ros[1].camera(clip.depth)]
        ros[1].write(tmp_path / f"take_{number}.bag", messages)
    assert_is_clip(open_recording(tmp_path / "take_0.bag"))


def write_raw(path, messages):
    with rosbag1.Writer(path) as writer:
        connections = {}
        for topic, kind, time_ns, data in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, msgdef="", md5sum="0")
            writer.write(connections[topic], time_ns, data)
    return path


def encoded(ros, topic, time_ns, value, trailing=b""):
    return topic, value.__msgtype__, time_ns, bytes(ros[1].store.serialize_ros1(value, value.__msgtype__)) + trailing


def test_orbbecs_intrinsics_are_in_its_stream_profile(clip, ros, tmp_path, assert_is_clip):
    profile = bytes(16) + struct.pack(
        "<2B12f3H12fB", 3, 8, *[0] * 12, 48, 32, 25, 41.5, 42.25, 23.5, 15.25, *[0] * 8, 3
    )
    messages = [("/cam/streamProfileType_3", "custom_msg/msg/OBStreamProfileInfo", 1, profile)]
    for at, depth in enumerate(clip.depth):
        for topic, pixels in (("/cam/sensor_1/frameType_1", depth // 2), ("/cam/sensor_3/frameType_3", depth)):
            messages.append(encoded(ros, topic, 1 + at * 40_000_000, ros[1].image(pixels, 0, "mono16"), bytes(44)))
    path = write_raw(tmp_path / "a.bag", messages)
    assert_is_clip(open_recording(path, CameraHints(depth_unit_m=0.001)))
    with pytest.raises(InputError, match=r"does not state its depth unit\. "):
        open_recording(path)


@pytest.mark.parametrize("with_each_frame", [True, False])
def test_a_realsense_changes_its_unit_and_its_clock_on_the_way(clip, ros, tmp_path, with_each_frame):
    depth = clip.depth.clip(max=6000)
    messages = [encoded(ros, f"{STREAM}/info/camera_info", 1, ros[1].info())]
    for at, pixels in enumerate(depth):
        steps, logged_ns = 10 if at >= 9 else 1, 1 + at * 40_000_000
        if at == 0 or (at == 9 and not with_each_frame):
            messages.append(encoded(ros, OPTION, logged_ns, ros[1].make("std_msgs/Float32", 0.001 / steps)))
        image = ros[1].image(pixels * np.uint16(steps), logged_ns + (at >= 3) * 17 * 10**17, "mono16")
        messages.append(
            encoded(ros, f"{STREAM}/image/data", logged_ns, image, struct.pack("<f", 0.001 / steps) * with_each_frame)
        )
    with open_recording(write_raw(tmp_path / "a.bag", messages)) as recording:
        np.testing.assert_array_equal([frame.depth for frame in recording.frames()], depth)
        assert recording.depth_unit_m == 0.001 and recording.time_s == pytest.approx(clip.time_s)
        assert len(recording.notes) == 1 and "The camera's clock jumped" in recording.notes[0]


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_a_snapshot_of_the_viewer_opens(clip, tmp_path, separator, mark):
    about = "Frame Info: \nType,Depth\nFormat,Z16\nResolution x,48\nResolution y,32\n\nIntrinsic:,\nFx,41.500000\n"
    about += "Fy,42.250000\nPPx,23.500000\nPPy,15.250000\nDistorsion,Brown Conrady\n"
    (path := tmp_path / "a_Depth.raw").write_bytes(clip.depth[0].astype("<u2").tobytes())
    with pytest.raises(InputError, match=r"needs a_Depth_metadata\.csv"):
        open_recording(path)
    (tmp_path / "a_Depth_metadata.csv").write_text(about.replace(",", separator).replace(".", mark))
    for given in (path, tmp_path):
        with open_recording(given, CameraHints(depth_unit_m=0.001)) as recording:
            assert recording.intrinsics == clip.lens and np.array_equal(recording.frame(0).depth, clip.depth[0])
    path.write_bytes(bytes(100))
    with pytest.raises(InputError, match="wrong size"):
        open_recording(path, CameraHints(depth_unit_m=0.001))
