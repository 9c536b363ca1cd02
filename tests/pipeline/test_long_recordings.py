"""A long recording is tracked in parts. Here the parts are made tiny."""

import numpy as np
import pytest

from ergodepth import (
    CameraHints,
    TrackSettings,
    analyze,
    open_recording,
    track_people,
    write_recording,
)
from ergodepth.pipeline.offline import joining, parts


@pytest.fixture
def in_two(monkeypatch, short_cycle):
    monkeypatch.setattr(parts, "PARTS", parts.PartParameters(shortest_s=short_cycle.recording.time_s[-1] / 3))


def files_of(folder):
    return {
        path.name: path.read_bytes()
        for path in (*folder.glob("motion/*.npy"), folder / "frames.csv", folder / "summary.json")
    }


@pytest.mark.parametrize(("minutes", "count"), [(1.9, 1), (2, 2), (5, 4), (60, 16), (480, 64)])
def test_parts_are_of_one_length_and_share_out_evenly(minutes, count):
    time_s = np.arange(round(minutes * 1800)) / 30
    lengths = np.diff(parts.cuts_of(time_s, TrackSettings()))
    assert (len(lengths), lengths.sum()) == (count, len(time_s))
    assert np.ptp(lengths) <= 1
    assert parts.cuts_of(time_s, TrackSettings(person=(1, 1))) == [0, len(time_s)]


def test_a_cut_leaves_one_person_with_no_seam_and_more_cores_write_the_same_files(
    in_two, short_cycle, short_motion, tmp_path
):
    write_recording(short_cycle.recording, path := tmp_path / "lift.mcap")
    alone, shared = (analyze(path, tmp_path / str(jobs), report=False, jobs=jobs) for jobs in (1, 2))
    assert files_of(alone.folder) == files_of(shared.folder)
    assert (len(alone.others), len(alone.motion.placements)) == (0, 1)
    misses_m = np.linalg.norm(alone.motion.joints_m - short_motion.joints_m, axis=2).mean(1)
    assert 0.001 < misses_m[len(misses_m) // 2 :].mean() < 0.025
    assert misses_m.max() < 0.06


@pytest.mark.parametrize("count", [1, 2])
def test_a_part_that_finds_other_people_than_the_last_is_not_used(
    in_two, short_cycle, short_motion, tmp_path, monkeypatch, count
):
    monkeypatch.setattr(joining, "JOINING", joining.JoiningParameters(same_place_m=0.0))
    monkeypatch.setattr(parts, "on_cores", lambda work, jobs, _count: ((job, work(job)) for job in jobs[::-1]))
    write_recording(short_cycle.recording, path := tmp_path / "lift.mcap")
    with open_recording(path) as recording:
        motion = track_people(recording, helpers=parts.Helpers(count, CameraHints())).main
    np.testing.assert_allclose(motion.joints_m, short_motion.joints_m, atol=1e-5)
