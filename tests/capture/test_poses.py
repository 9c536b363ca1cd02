"""A device's poses outlive conversion, correction and playback."""

import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from ergodepth.capture.files import chunked_bag
from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.capture.files.recorder import Recorder
from ergodepth.capture.source import Playback
from ergodepth.core.errors import InputError

POSES = np.tile(np.eye(4), (24, 1, 1))
POSES[:, :3, :3] = Rotation.from_rotvec(np.random.default_rng(0).normal(size=(24, 3))).as_matrix()
POSES[:, :3, 3] = np.random.default_rng(1).normal(size=(24, 3))


@pytest.fixture
def posed(clip, tmp_path):
    np.savez(path := tmp_path / "posed.npz", **clip.arrays, poses=POSES)
    return path


def converted(path, suffix):
    with open_recording(path) as recording:
        write_recording(recording, copy := path.with_name(f"copy{suffix}"))
    return copy


@pytest.mark.parametrize("suffix", [".npz", ".mcap"])
def test_a_copy_keeps_poses_and_gravity(posed, assert_is_clip, suffix):
    copy = open_recording(converted(posed, suffix))
    np.testing.assert_allclose(copy.poses, POSES, atol=1e-12)
    np.testing.assert_allclose(POSES[0, :3, :3] @ copy.gravity, (0, -1, 0), atol=1e-12)
    assert_is_clip(copy)


def test_other_programs_read_the_poses_of_an_mcap(posed):
    with converted(posed, ".mcap").open("rb") as file:
        found = list(make_reader(file).iter_messages(topics=["/camera/depth/pose"]))
    schema, _channel, message = found[5]
    pose = get_typestore(Stores.ROS2_HUMBLE).deserialize_cdr(message.data, schema.name).pose
    turn = Rotation.from_quat([getattr(pose.orientation, axis) for axis in "xyzw"])
    assert (len(found), schema.name, pose.position.y) == (24, "geometry_msgs/msg/PoseStamped", POSES[5, 1, 3])
    np.testing.assert_allclose(turn.as_matrix(), POSES[5, :3, :3], atol=1e-12)


def test_opening_an_mcap_decompresses_only_its_first_images(posed, clip, monkeypatch):
    copy, decompress, blocks = converted(posed, ".mcap"), chunked_bag.decompress, set()
    monkeypatch.setattr(chunked_bag, "decompress", lambda *args: blocks.add(data := decompress(*args)) or data)
    open_recording(copy).close()
    assert sum(len(block) > clip.depth[0].nbytes for block in blocks) == 1


def test_a_cut_mcap_keeps_its_poses(posed):
    copy = converted(posed, ".mcap")
    copy.write_bytes(copy.read_bytes()[: copy.stat().st_size * 2 // 3])
    with open_recording(copy) as recording:
        assert len(recording.poses) == len(recording) < 24
        np.testing.assert_allclose(recording.poses[:10], POSES[:10], atol=1e-12)


def test_poses_go_the_way_of_gravity(posed):
    with open_recording(posed, CameraHints(mirror=True)) as recording:
        np.testing.assert_array_equal(recording.frame(3).pose, POSES[3])
        np.testing.assert_allclose(POSES[0, :3, :3] @ recording.gravity, (0, -1, 0), atol=1e-12)
    with open_recording(posed, CameraHints(ignore_gravity=True)) as recording:
        assert recording.gravity is recording.poses is recording.frame(3).pose is None


def test_playback_passes_poses_on_and_a_late_recording_has_its_own_gravity(posed, tmp_path):
    source = Playback(open_recording(posed), speed=1000)
    recorder = Recorder(tmp_path / "late.mcap", source, from_zero=True)
    for frame in [source.read(1) for _ in POSES][7:]:
        recorder.put(frame)
    recorder.close()
    source.close()
    with open_recording(recorder.path) as recording:
        np.testing.assert_allclose(recording.poses, POSES[7:], atol=1e-12)
        np.testing.assert_allclose(POSES[7, :3, :3] @ recording.gravity, (0, -1, 0), atol=1e-12)


def test_what_is_no_pose_is_filled_in_or_refused(clip, tmp_path):
    poses = POSES.copy()
    poses[0], poses[5, :3, 0], poses[6] = np.nan, -poses[5, :3, 0], poses[6].T
    np.savez(path := tmp_path / "a.npz", **clip.arrays, poses=poses)
    with open_recording(path) as recording:
        np.testing.assert_array_equal(recording.poses[:8], POSES[[1, 1, 2, 3, 4, 4, 4, 7]])
        assert recording.notes == ("Some frames have no camera pose, and take that of a neighbouring frame: 3.",)
    np.savez(path, **clip.arrays, poses=POSES[1:])
    with pytest.raises(InputError, match="a 4 x 4 matrix for each of the 24 frames"):
        open_recording(path)
