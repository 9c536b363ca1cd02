import contextlib

import bvhio
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ergodepth as e
from ergodepth.capture.mocap import point_file
from ergodepth.capture.mocap.open import open_point_file
from ergodepth.pipeline.mocap.reading import read_landmarks

SAVED = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": lambda text: text.encode("utf-16"),
    "korean title": lambda text: text.replace("take.trc", "작업자 들기.trc").encode("cp949"),
    "commas": lambda text: text.replace("\t", ",").encode(),
    "decimal comma": lambda text: text.replace(".", ",").encode(),
    "semicolons": lambda text: text.replace(".", ",").replace("\t", ";").encode(),
    "spaces": lambda text: text.replace("\t", "  ").encode(),
    "trailing tabs and empty rows": lambda text: text.replace("\n", "\t\t\n\t\t\t\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "quoted": lambda text: "".join('"' + '"\t"'.join(row.split("\t")) + '"\n' for row in text.splitlines()).encode(),
    "upper case": lambda text: text.upper().encode(),
}


def everything(path):
    file = open_point_file(path)
    return file.read(range(len(file.names)))


@pytest.mark.parametrize("saved", SAVED)
def test_a_trc_file_reads_the_same_however_it_was_saved(take, tmp_path, saved):
    (tmp_path / "take.TRC").write_bytes(SAVED[saved](take.text()))
    points = everything(tmp_path / "take.TRC")
    assert np.allclose(points.positions, np.stack([*take.points().values()], 1), atol=1e-5)
    assert np.allclose(points.time_s, take.time_s, atol=1e-9) and not points.notes  # Not the rounded times.


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda cells: cells[:5] + cells[6:], "line 9: the row has 43 cells"),
        (lambda cells: [*cells, "1.0"], "line 9: the row has 45 cells"),
        (lambda cells: [*cells[:4], "1,234.5", *cells[5:]], "line 9: '1,234.5' is not a number"),
        (lambda cells: ["1", "0.000", *cells[2:]], "line 9: the time is not later"),
    ],
)
def test_a_row_that_cannot_be_trusted_is_named(take, tmp_path, change, message):
    lines = take.text().splitlines()
    lines[8] = "\t".join(change(lines[8].split("\t")))
    (tmp_path / "take.trc").write_text("\n".join(lines) + "\n")
    with pytest.raises(e.InputError, match=message):
        everything(tmp_path / "take.trc")


@pytest.fixture(scope="module")
def exports(take, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    result = e.analyze(take.write(folder))
    for suffix in (".trc", ".c3d", ".bvh"):
        e.export(result, folder / f"out{suffix}")
    return {suffix: (folder / f"out{suffix}").read_bytes() for suffix in (".trc", ".c3d", ".bvh")}


@pytest.mark.parametrize("suffix", [".trc", ".c3d", ".bvh"])
def test_a_cut_file_is_read_as_far_as_it_goes_and_a_long_one_is_refused(exports, tmp_path, suffix, monkeypatch):
    (path := tmp_path / f"cut{suffix}").write_bytes(exports[suffix][: len(exports[suffix]) * 2 // 3])
    points = everything(path)
    assert 30 < len(points.time_s) < 45 and "cut short" in points.notes[0]
    monkeypatch.setattr(point_file, "MOST_FRAMES", 60)
    with pytest.raises(e.InputError, match="more than 60 frames"):
        open_point_file(path)


@settings(max_examples=60, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([".trc", ".c3d", ".bvh"]), st.integers(0, 6000), st.integers(0, 30), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_gets_one_message(exports, tmp_path, suffix, at, removed, added):
    (path := tmp_path / f"damaged{suffix}").write_bytes(exports[suffix][:at] + added + exports[suffix][at + removed :])
    with contextlib.suppress(e.InputError):
        read_landmarks(path, e.CameraHints())


@pytest.mark.parametrize("seed", range(4))
def test_bvh_joints_are_where_an_independent_reader_puts_them(tmp_path, seed):
    rng, lines = np.random.default_rng(seed), ["HIERARCHY"]
    for joint in range(4):
        channels = ["Xposition", "Yposition", "Zposition"] * (not joint) + [
            f"{a}rotation" for a in rng.permutation([*"XYZ"])
        ]
        offset = "OFFSET {:.3f} {:.3f} {:.3f}".format(*rng.normal(size=3) * bool(joint))
        lines += [
            f"{'JOINT' if joint else 'ROOT'} j{joint}",
            "{",
            offset,
            f"CHANNELS {len(channels)} {' '.join(channels)}",
        ]
    lines += ["End Site", "{", "OFFSET 0 1 0", *"}}}}}", "MOTION", "Frames: 3", "Frame Time: 0.033333"]
    lines += [" ".join(f"{value:.3f}" for value in row) for row in rng.uniform(-80, 80, (3, 15))]
    (tmp_path / "chain.bvh").write_text("\n".join(lines) + "\n")
    points, root = everything(tmp_path / "chain.bvh"), bvhio.readAsHierarchy(str(tmp_path / "chain.bvh"))
    for frame in range(3):
        theirs = [tuple(joint.PositionWorld) for joint, _index, _depth in root.loadPose(frame).layout()]
        assert np.allclose(points.positions[frame, :4], theirs, atol=1e-3)
    assert points.time_s[1] == 1 / 30
