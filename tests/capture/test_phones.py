"""A phone films a level floor while it moves. Each app's files are written as that app writes them."""

import json
import shutil
import tracemalloc
import zlib
from contextlib import closing

import cv2
import lzfse
import numpy as np
import OpenEXR
import pytest
from scipy.spatial.transform import Rotation

from ergodepth.analysis.batch import analyze_all
from ergodepth.capture.files.finding import is_frame_folder, recordings_in
from ergodepth.capture.files.open import CameraHints, open_recording
from ergodepth.capture.source import Playback
from ergodepth.core.errors import InputError
from ergodepth.results.store.about import mark_of, tells_apart
from ergodepth.study.columns import TASKS
from ergodepth.study.starting import add_recordings
from ergodepth.study.study import Study

FRAMES, ROWS, COLUMNS, SCALE = 6, 48, 64, 30
LENS = (53.0, 53.0, 31.7, 23.4)
VIDEO_LENS = [SCALE * 53.0, SCALE * 53.0, SCALE * 32.2 - 0.5, SCALE * 23.9 - 0.5]
TIME_S = np.arange(FRAMES) / 60
POSITIONS_M = np.array([(0.1 * at, 1.4 + 0.02 * at, -0.05 * at) for at in range(FRAMES)])
ARKIT = Rotation.from_euler("YXZ", [(20 + 3 * at, -60 + 2 * at, -90) for at in range(FRAMES)], degrees=True)
"""An upright phone that looks down. ARKit's camera has +Y up its picture, and looks along -Z."""


def floor_m(at):
    row, column = np.indices((ROWS, COLUMNS))
    rays = np.stack([(column - LENS[2]) / LENS[0], -(row - LENS[3]) / LENS[1], -np.ones(row.shape)], -1)
    return (-POSITIONS_M[at, 1] / (rays @ ARKIT[at].as_matrix()[1])).astype(np.float32)


def confidence():
    levels = np.full((ROWS, COLUMNS), 2, np.uint8)
    levels[0], levels[1] = 0, 1
    return levels


def stray(folder, version="new"):
    for name in ("depth", "confidence"):
        (folder / name).mkdir(parents=True)
    headers = {"oldest": [], "old": ["timestamp, frame, x, y, z, qx, qy, qz, qw"]}
    lines = headers.get(version, [headers["old"][0] + ", fx, fy, cx, cy, distortion_center_x, distortion_center_y"])
    for at in range(FRAMES):
        millimetres = np.rint(1000 * floor_m(at)).astype(np.uint16)
        if version == "new":
            cv2.imwrite(str(folder / f"depth/{at:06}.png"), millimetres)
        else:
            np.save(folder / f"depth/{at:06}.npy", millimetres)
        cv2.imwrite(str(folder / f"confidence/{at:06}.png"), confidence())
        cells = [*POSITIONS_M[at], *(ARKIT[at] * Rotation.from_quat((1, 0, 0, 0))).as_quat()]
        cells = cells if version == "oldest" else [5000 + TIME_S[at], f"{at:06}", *cells]
        lines.append(", ".join(map(str, cells + [*VIDEO_LENS, "", ""] * (version == "new"))))
    (folder / "odometry.csv").write_text("\n".join(lines) + "\n")
    (folder / "camera_matrix.csv").write_text("{0}, 0.0, {2}\n0.0, {1}, {3}\n0.0, 0.0, 1.0".format(*VIDEO_LENS))
    (folder / "rgb.mp4").write_bytes(b"never read")
    return folder


def record3d(folder, packed=False, **changes):
    (frames := folder / ("rgbd" if packed else "depth")).mkdir(parents=True)
    for at in range(FRAMES):
        if packed:
            (frames / f"{at}.depth").write_bytes(lzfse.compress(floor_m(at).tobytes()))
            (frames / f"{at}.conf").write_bytes(lzfse.compress(confidence().tobytes()))
            (frames / f"{at}.jpg").write_bytes(b"never read")
        else:
            header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
            OpenEXR.File(header, {"R": floor_m(at).astype(np.float16)}).write(str(frames / f"{at}.exr"))
    fx, fy, cx, cy = VIDEO_LENS
    poses = np.c_[ARKIT.as_quat(), POSITIONS_M].tolist()
    about = {"w": SCALE * COLUMNS, "h": SCALE * ROWS, "dw": COLUMNS, "dh": ROWS, "fps": 60, "cameraType": 1}
    about |= {"K": [fx, 0, 0, 0, fy, 0, cx, cy, 1], "perFrameIntrinsicCoeffs": [VIDEO_LENS] * FRAMES}
    about |= {"poses": poses + poses[:1], "initPose": [0, 0, 0, 1, 0, 0, 0], "frameTimestamps": TIME_S.tolist()}
    about = {key: value for key, value in (about | changes).items() if value is not None}
    (folder / ("metadata" if packed else "metadata.json")).write_text(json.dumps(about))
    return folder


def zipped(folder, suffix=".zip"):
    inside = (folder.parent, folder.name) if suffix == ".zip" else (folder,)
    archive = folder.with_suffix(suffix)
    shutil.move(shutil.make_archive(str(folder), "zip", *inside), archive)
    shutil.rmtree(folder)
    return archive


def edit(path, change):
    path.write_text("".join(change(path.read_text().splitlines(keepends=True))))


def assert_is_floor(recording, *, has_confidence=True):
    with recording:
        np.testing.assert_allclose(recording.intrinsics.pinhole, LENS, atol=1e-6)
        np.testing.assert_allclose(recording.time_s, TIME_S, atol=1e-6)
        np.testing.assert_allclose(recording.gravity, (0.5, 0, 0.866), atol=1e-3)
        np.testing.assert_allclose(recording.poses[:, :3, 3], POSITIONS_M, atol=1e-9)
        for frame in recording.frames():
            heights_m = recording.intrinsics.unproject(frame.depth_m) @ frame.pose[1, :3] + frame.pose[1, 3]
            assert np.abs(heights_m[1:]).max() < 0.002 and frame.depth[0].any() != has_confidence
        assert recording.notes == ()


@pytest.mark.parametrize("version", ["new", "old", "oldest"])
@pytest.mark.parametrize("pack", [lambda folder: folder, zipped])
def test_stray_scanners_floor_is_level(tmp_path, version, pack):
    path = pack(stray(tmp_path / "scan", version))
    assert_is_floor(open_recording(path, CameraHints(fps=60 if version == "oldest" else None)))
    if version == "oldest":
        with pytest.raises(InputError, match="Give --fps"):
            open_recording(path)


@pytest.mark.parametrize(("packed", "suffix"), [(False, None), (False, ".zip"), (True, None), (True, ".r3d")])
def test_record3ds_floor_is_level(tmp_path, packed, suffix):
    folder = record3d(tmp_path / "video", packed)
    assert_is_floor(open_recording(zipped(folder, suffix) if suffix else folder), has_confidence=packed)


def test_an_old_r3d_has_a_rate_and_poses_that_count_from_the_first(tmp_path):
    relative = np.c_[(ARKIT[0].inv() * ARKIT).as_quat(), ARKIT[0].inv().apply(POSITIONS_M - POSITIONS_M[0])].tolist()
    old = dict.fromkeys(("dw", "dh", "frameTimestamps", "perFrameIntrinsicCoeffs", "cameraType")) | {"poses": relative}
    start = [*ARKIT[0].as_quat(), *POSITIONS_M[0]]
    assert_is_floor(open_recording(record3d(tmp_path / "a", True, **old, initPose=start)))
    with open_recording(record3d(tmp_path / "b", True, **old, initPose=None)) as recording:
        assert recording.poses is recording.gravity is None


def test_the_front_camera_has_no_poses(tmp_path):
    with open_recording(record3d(tmp_path, cameraType=0, poses=[[0, 0, 0, 1, 0, 0, 0]] * FRAMES)) as recording:
        assert recording.poses is recording.gravity is None and "no usable camera poses" in recording.notes[0]


def test_without_poses_the_accelerometer_gives_gravity(tmp_path):
    rows = [f"{at / 60}, {at:06}" + ", nan" * 7 + "\n" for at in range(FRAMES)]
    edit(stray(tmp_path, "old") / "odometry.csv", lambda lines: lines[:1] + rows)
    (tmp_path / "imu.csv").write_text(
        "timestamp, a_x, a_y, a_z, alpha_x, alpha_y, alpha_z\n0, 0, -0.5, -0.866, 0, 0, 0"
    )
    with open_recording(tmp_path) as recording:
        assert recording.poses is None
        np.testing.assert_allclose(recording.gravity, (0.5, 0, 0.866), atol=1e-3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tables_that_a_spreadsheet_saved_again_open(tmp_path, encoding):
    for table in stray(tmp_path / "scan", "old").glob("*.csv"):
        text = table.read_text().replace(", ", ";").replace(".", ",").replace("\n", "\r\n;;\r\n")
        table.write_bytes(f"My scan\r\n{text}".encode(encoding))
    assert_is_floor(open_recording(zipped(tmp_path / "scan")))


def test_a_killed_app_leaves_what_opens(tmp_path):
    (stray(tmp_path) / "camera_matrix.csv").unlink()
    edit(tmp_path / "odometry.csv", lambda lines: [*lines[:-2], lines[-2][:40]])
    with open_recording(tmp_path) as recording:
        np.testing.assert_allclose(recording.intrinsics.pinhole, LENS)
        assert len(recording) == 4 and recording.notes[0].endswith(
            "odometry.csv is cut short or has no time for them: 2."
        )


def test_missing_images_leave_the_others_their_times_and_poses(tmp_path):
    stray(tmp_path)
    for at in (1, 4, 5):
        (tmp_path / f"depth/{at:06}.png").unlink()
    for hints in (CameraHints(), CameraHints(fps=60)):
        with open_recording(tmp_path, hints) as recording:
            np.testing.assert_allclose(recording.time_s, TIME_S[[0, 2, 3]], atol=1e-9)
            np.testing.assert_allclose(recording.poses[:, :3, 3], POSITIONS_M[[0, 2, 3]])
            assert "cut short" in recording.notes[-1]


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (stray, "depth/000002.png"),
        (stray, "confidence/000002.png"),
        (record3d, "depth/2.exr"),
        (lambda folder: record3d(folder, True), "rgbd/2.depth"),
    ],
)
def test_a_cut_image_is_a_lost_frame(tmp_path, make, name):
    (file := make(tmp_path) / name).write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with open_recording(tmp_path) as recording:
        assert [at for at, frame in enumerate(recording.frames()) if not frame.depth.any()] == [2]
        assert "count as lost: 1. The first is frame 2" in recording.notes[0]


@pytest.mark.parametrize(
    ("make", "name", "change", "words"),
    [
        (stray, "odometry.csv", lambda lines: [*lines[:2], "5, 1, x" + ", 0" * 10 + "\n", *lines[3:]], "line 3: x is"),
        (stray, "odometry.csv", lambda lines: [*lines[:2], "5, 1, 0\n", *lines[3:]], "line 3: the row has 3 cells"),
        (stray, "odometry.csv", lambda lines: ["Nothing"], "has no header row"),
        (stray, "odometry.csv", lambda lines: [], "frame times. Give --fps"),
        (lambda folder: stray(folder, "old"), "camera_matrix.csv", lambda lines: lines[:2], "3 rows of 3 numbers"),
        (record3d, "metadata.json", lambda lines: lines[0][:99], "metadata.json is damaged or cut short"),
        (record3d, "metadata.json", lambda lines: "{}", "intrinsics or frame times"),
        (record3d, "metadata.json", lambda lines: '{"K": [1, 2]}', "'K' is not as Record3D writes it"),
    ],
)
def test_a_damaged_table_is_named(tmp_path, make, name, change, words):
    edit(make(tmp_path) / name, change)
    with pytest.raises(InputError, match=words):
        open_recording(tmp_path)


def test_other_zips_say_what_they_are(clip, tmp_path, assert_is_clip):
    (cut := zipped(stray(tmp_path / "cut"))).write_bytes(cut.read_bytes()[:-200])
    with pytest.raises(InputError, match="cut short: a zip"):
        open_recording(cut)
    stray(tmp_path / "two/a"), stray(tmp_path / "two/b")
    with pytest.raises(InputError, match="not one recording"):
        open_recording(zipped(tmp_path / "two"))
    with (tmp_path / "arrays.zip").open("wb") as file:
        np.savez(file, **clip.arrays)
    assert_is_clip(open_recording(tmp_path / "arrays.zip"))


def test_a_phone_plays_as_a_camera_with_poses(tmp_path):
    with closing(Playback(open_recording(stray(tmp_path)))) as source:
        np.testing.assert_allclose(source.read(1).pose[:3, 3], POSITIONS_M[0])


@pytest.fixture
def site(tmp_path):
    """Return the recordings in a folder that also holds what only looks like some."""
    line = tmp_path / "site/line"
    found = [
        stray(line / "a"),
        zipped(stray(line / "b")),
        record3d(line / "c"),
        zipped(record3d(line / "d", True), ".r3d"),
    ]
    shutil.make_archive(str(line / "a"), "zip", line / "a")
    for name in ("e", "photos", "papers"):
        (line / name).mkdir()
    for at in range(3):
        np.save(line / f"e/{at}.npy", floor_m(at))
        cv2.imwrite(str(line / f"photos/{at}.png"), np.zeros((ROWS, COLUMNS, 3), np.uint8))
    (line / "papers/notes.txt").write_text("Notes")
    zipped(line / "papers")
    return [*found, line / "e"]


def test_a_study_finds_each_recording_once(site, tmp_path):
    assert sorted(recordings_in(tmp_path / "site")) == site and all(recordings_in(path) == [path] for path in site)
    assert is_frame_folder(site[0]) and not is_frame_folder(site[0].parent)
    study = Study.create(tmp_path / "study")
    assert add_recordings(study, tmp_path / "site") == 5
    assert sorted(row.cells["task"] for row in study.entries[TASKS]) == [*"abcde"]


def test_a_batch_takes_a_folder_of_recordings(site, tmp_path):
    for _run in range(2):
        outcomes = analyze_all([tmp_path / "site"], tmp_path / "site/out", report=False)
        assert sorted(each.recording for each in outcomes if each.folder) == site[:4]
        assert len(outcomes) == 5 and "--intrinsics" in outcomes[-1].message
    assert all(each.resumed for each in outcomes[:4])


def test_a_mark_follows_the_depth_wherever_it_is(site, tmp_path):
    old, packed = stray(tmp_path / "old", "old"), record3d(tmp_path / "packed", True)
    for folder, name in (
        (old, "depth/000005.npy"),
        (packed, "rgbd/0.depth"),
        (site[2], "depth/3.exr"),
        (site[4], "1.npy"),
    ):
        mark = mark_of(folder)
        copy = shutil.copytree(folder, tmp_path / "copies" / folder.name)
        assert tells_apart(mark) and mark_of(copy) == mark
        (copy / name).write_bytes((copy / name).read_bytes()[:-2] + b"!!")
        assert mark_of(copy) != mark


def test_the_mark_of_pngs_is_as_it_was(tmp_path):
    for at in range(2):
        (tmp_path / f"{at}.png").write_bytes(bytes(10 + at))
        np.save(tmp_path / f"{at}.npy", floor_m(at))
    assert mark_of(tmp_path) == "2:2481ff42"


def test_the_mark_of_many_pngs_takes_little_memory(tmp_path):
    picture, sizes = cv2.imencode(".png", np.ones((4, 4), np.uint16))[1].tobytes(), []
    for folder, longer in ((tmp_path / "depth", 100), (tmp_path / "confidence", 0)):
        folder.mkdir()
        for name in ["it's.png", *(f"{at}.png" for at in range(2000))]:
            sizes.append((name, (folder / name).write_bytes(picture + bytes(longer))))
    assert mark_of(tmp_path) == f"4002:{zlib.crc32(repr(sorted(sizes)).encode()):08x}"
    tracemalloc.start()
    mark_of(tmp_path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 400 * len(sizes)
