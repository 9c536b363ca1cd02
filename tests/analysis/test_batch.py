import csv
import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from ergodepth.analysis.batch import analyze_all
from ergodepth.analysis.recording import analyze
from ergodepth.body.files.models import default_body
from ergodepth.body.stance import Stance
from ergodepth.cli.main import main
from ergodepth.core.workers import on_cluster, on_cores, usable_cores
from ergodepth.results.store.files import load_result
from ergodepth.simulate import filming
from ergodepth.simulate.clothing import dress
from ergodepth.simulate.script import Actor, on_floor
from ergodepth.simulate.shot import SMALL, Shot


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    """Two short recordings, of standing and of a deep bend. The bend is seen from the side, so its hips show."""
    worker = dress(default_body("male").shaped(), np.random.default_rng(4))
    actor = Actor.standing(worker.body, on_floor(0, 0), 70)
    actor.hold(0.3)
    actor.take(Stance(80), "bend", 0.8)
    actor.hold(0.8)
    film = filming.film(filming.Performance(worker, actor.movement()), Shot(SMALL, fps=15)).recording
    folder, lens = tmp_path_factory.mktemp("recordings"), film.intrinsics
    for name, indices in {"stands": [0, 1, 2, 3] * 3, "bends": range(len(film) - 12, len(film))}.items():
        np.savez(
            folder / f"{name}.npz", depth=[film.frame(index).depth for index in indices], depth_unit_m=0.001,
            intrinsics=[lens.fx, lens.fy, lens.cx, lens.cy], time_s=np.arange(12) / 15,
            background=np.nan_to_num(1000 * film.room.depth_m, posinf=0).astype(np.uint16),
        )  # fmt: skip
    return folder


@pytest.fixture
def recordings(filmed, tmp_path):
    return [shutil.copy(filmed / name, tmp_path) for name in ("stands.npz", "bends.npz")]


def test_analyze_writes_a_result_with_its_report(recordings, tmp_path):
    result = analyze(recordings[1], tmp_path / "out", lang="ko")
    assert result.folder == tmp_path / "out/bends" and len(load_result(result.folder).motion.time_s) == 12
    assert "추적한 관절을 겹친 깊이 영상" in (result.folder / "report.html").read_text(encoding="utf-8")


def test_bad_files_cost_only_themselves_and_the_rest_are_ranked(recordings, tmp_path, capsys):
    (tmp_path / "empty.npz").touch()
    inputs = [tmp_path / "absent.npz", *recordings, tmp_path / "empty.npz"]
    assert main(["analyze", *map(str, inputs), "--out", str(tmp_path / "out"), "--no-report", "--jobs", "1"]) == 1
    errors = capsys.readouterr().err.splitlines()
    assert len(errors) == 2 and "does not exist" in errors[0] and "is empty" in errors[1]
    with (tmp_path / "out/ranking.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["rank"], row["result"], bool(row["problem"])) for row in csv.DictReader(file)]
    assert rows == [("1", "bends", False), ("2", "stands", False), ("", "", True), ("", "", True)]


def test_recordings_of_one_name_keep_their_own_results(recordings, tmp_path):
    (tmp_path / "other").mkdir()
    twin = shutil.copy(recordings[0], tmp_path / "other/bends.npz")
    for order in ([recordings[1], twin], [twin, recordings[1]], [twin]):
        outcomes = analyze_all(order, tmp_path / "out", report=False)
        assert next(each.folder.name for each in outcomes if each.recording == twin) == "bends-2"
    assert load_result(tmp_path / "out/bends").recording == tmp_path / "bends.npz"


def test_an_interrupted_batch_resumes_and_a_change_is_noticed(recordings, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    def kept(**options):
        outcomes = analyze_all(recordings, tmp_path / "out", report=False, **options)
        return {each.folder.name for each in outcomes if each.resumed}

    with pytest.raises(KeyboardInterrupt):
        analyze_all(recordings, tmp_path / "out", report=False, on_outcome=interrupt)
    assert kept() == {"stands"}
    os.utime(recordings[0], (1, 1))
    assert kept() == {"bends"}
    assert kept(lang="ko") == set()


def test_workers_are_limited_by_free_memory(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=7e8))
    assert usable_cores() == 1


def test_workers_give_the_same_results_as_one_process(recordings, tmp_path):
    for jobs in (1, 2):
        analyze_all(recordings, tmp_path / str(jobs), report=False, jobs=jobs)
    for name in ("bends/frames.csv", "stands/frames.csv", "ranking.csv"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_a_dead_worker_loses_no_other_job():
    fatal = "__import__('os')._exit(1)"
    done = dict(on_cores(eval, ["1 + 1", fatal, "2 + 2", "3 + 3"], 2))
    assert "died" in done.pop(fatal) and done == {"1 + 1": 2, "2 + 2": 4, "3 + 3": 6}


def test_a_cluster_runs_the_same_jobs():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        done = dict(on_cluster(int, ["1", "one", "3"], cluster.scheduler_address))
    assert "could not run" in done.pop("one") and done == {"1": 1, "3": 3}
