"""What was entered outlasts analysing again, other writers, a kill, and files that Windows will not let go of."""

import json
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ergodepth import load_result, save_result, write_recording
from ergodepth.cli.main import main
from ergodepth.core.errors import UnavailableError
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.results.store import folder as writing

RESULT = Path("out/a")


@pytest.fixture
def site(short_cycle, tmp_path, monkeypatch):
    """Two recordings of a few frames, a.npz and b.npz. Return what writes another."""
    film = short_cycle.recording

    def write(name, first):
        lens, depth = film.intrinsics, [film.frame(at).depth for at in range(first, first + 5)]
        intrinsics = [lens.fx, lens.fy, lens.cx, lens.cy]
        np.savez(name, depth=depth, time_s=np.arange(5) / 5, depth_unit_m=film.depth_unit_m, intrinsics=intrinsics)

    monkeypatch.chdir(tmp_path)
    write("a.npz", 0)
    write("b.npz", 1)
    return write


def run(command):
    return main(command.split())


def entered(folder=RESULT):
    result, about = load_result(folder), json.loads((folder / "motion/about.json").read_bytes())
    assert json.loads((folder / "summary.json").read_bytes())["task"] == about["task"]
    return next((row.load_kg for row in result.task.rows), None), result.scoring.day_hours, about["lang"]


def test_task_settings_and_language_outlast_every_way_of_analysing_again(site):
    Path("t.csv").write_text("load_kg\n17\n")
    assert run("analyze a.npz --out out --task t.csv --set day_hours=10 --lang ko --no-report") == 0
    for command in (
        "analyze a.npz --out out --causal --set moment_s=0.2",
        "analyze a.npz b.npz --out out --jobs 1",
        "live --source a.npz --out out --headless",
        "rescore out/a",
    ):
        assert (run(command), entered()) == (0, (17, 10, "ko"))
    assert 'lang="ko"' in (RESULT / "report.html").read_text(encoding="utf-8")


def test_a_new_recording_under_an_old_name_gets_a_result_of_its_own(site):
    run("analyze a.npz --out out --no-report")
    before = (RESULT / "frames.csv").read_bytes()
    site("a.npz", 20)
    run("rescore out/a --no-report")
    run("analyze a.npz --out out --no-report")
    assert (RESULT / "frames.csv").read_bytes() == before != Path("out/a-2/frames.csv").read_bytes()


def test_a_results_own_task_file_counts_until_another_replaces_it(site):
    run("analyze a.npz --out out --no-report")
    (RESULT / "task.csv").write_text("load_kg\n9\n")
    assert (run("rescore out/a --no-report"), entered()[0]) == (0, 9)
    Path("t.csv").write_text("load_kg\n4\n")
    for command in ("rescore out/a --task t.csv --no-report", "rescore out/a --no-report"):
        assert (run(command), entered()[0]) == (0, 4)
    assert (RESULT / "task.edited.csv").read_text() == "load_kg\n9\n"


def test_a_row_for_a_misspelt_recording_is_refused_and_one_for_an_absent_one_is_named(site, capsys):
    site("press.npz", 0)
    Path("t.csv").write_text("recording,load_kg\na,1\nperss,17\n")
    assert run("analyze press.npz --out out --task t.csv --no-report") == 1
    assert "'perss'" in capsys.readouterr().err
    Path("t.csv").write_text("recording,load_kg\npress,1\nb,2\nlathe,17\n")
    assert run("analyze pre*.npz --out out --task t.csv --no-report") == 0
    assert "not used: lathe." in capsys.readouterr().err


def with_load(load_kg):
    save_result(replace(load_result(RESULT), task=Task((TaskRow(load_kg=load_kg),))), RESULT, report=False)


def test_saving_fails_cleanly_while_a_file_is_open_elsewhere(site, monkeypatch):
    """Windows refuses to rename, replace or delete a file that Excel has open."""
    run("analyze a.npz --out out --no-report")
    with_load(1)
    before, move = {path: path.read_bytes() for path in RESULT.rglob("*.*") if path.is_file()}, Path.replace

    def refusing(source, target):
        if (RESULT / "summary.json").resolve() in (source.resolve(), Path(target).resolve()):
            raise PermissionError(13, "in use")
        return move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refusing)
        with pytest.raises(UnavailableError, match=r"summary\.json is open in another program"):
            with_load(2)
        assert entered()[0] == 1
    assert {path: path.read_bytes() for path in RESULT.rglob("*.*") if path.is_file()} == before
    with_load(2)
    assert entered()[0] == 2


def test_a_second_writer_is_told_to_wait(site, monkeypatch):
    run("analyze a.npz --out out --no-report")
    monkeypatch.setattr(writing, "_WAIT_S", 0.05)
    with writing.written_folder(Path("other")), pytest.raises(UnavailableError, match="Another program"):
        save_result(load_result(RESULT), "other")


def test_a_reader_that_a_writer_overtakes_reads_again(site, monkeypatch):
    run("analyze a.npz --out out --no-report")
    load, writes = np.load, iter([lambda: with_load(7)])
    monkeypatch.setattr(np, "load", lambda *given, **options: (next(writes, int)(), load(*given, **options))[1])
    assert load_result(RESULT).task.rows[0].load_kg == 7


def test_a_live_session_that_is_killed_has_left_its_result_and_its_task(site, short_cycle):
    write_recording(short_cycle.recording, Path("film.npz"))
    Path("t.csv").write_text("load_kg\n17\n")
    script = "import ergodepth.analysis.live_saving as s; s.EVERY_S = 0.7; import ergodepth.cli.main as m; m.main()"
    words = "live --source film.npz --speed 0.3 --record c.mcap --out out --task t.csv --headless"
    with subprocess.Popen([sys.executable, "-c", script, *words.split()], stdout=subprocess.DEVNULL) as live:
        while live.poll() is None and not Path("out/c/.written.json").exists():
            time.sleep(0.05)
        time.sleep(0.5)
        live.kill()
    left = load_result("out/c")
    assert "had not ended" in left.notes[-1] and entered(left.folder)[0] == 17
    assert run("analyze c.mcap --out out --no-report") == 0
    assert entered(left.folder)[0] == 17 and len(load_result("out/c").motion.time_s) > len(left.motion.time_s)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("seed", range(3))
def test_whatever_was_confirmed_is_there_after_any_sequence(site, monkeypatch, seed):
    rng, move = np.random.default_rng(seed), Path.replace
    run("analyze a.npz --out out --no-report")

    def edit(load_kg):
        (RESULT / "task.csv").write_text(f"load_kg\n{load_kg}\n")
        run(rng.choice(["rescore out/a --no-report", "analyze a.npz b.npz --out out --jobs 1 --no-report"]))
        return {load_kg}

    def rescore(load_kg):
        Path("t.csv").write_text(f"load_kg\n{load_kg}\n")
        run("rescore out/a --task t.csv --no-report")
        return {load_kg}

    def analyse(load_kg):
        run("analyze a.npz --out out --no-report")
        return {now}

    def kill(load_kg):
        left = iter(range(rng.integers(8)))

        def dying(source, target):
            if next(left, None) is None:
                raise Killed
            return move(source, target)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(Path, "replace", dying)
            with_load(load_kg)
        run("rescore out/a --no-report")
        return {now, load_kg}

    def two_writers(load_kg):
        stored = load_result(RESULT)
        results = [replace(stored, task=Task((TaskRow(load_kg=each),))) for each in (load_kg, load_kg + 0.5)]
        writers = [
            threading.Thread(target=save_result, args=(each, RESULT), kwargs={"report": False}) for each in results
        ]
        for action in (threading.Thread.start, threading.Thread.join):
            list(map(action, writers))
        return {load_kg, load_kg + 0.5}

    now = None
    for load_kg, step in enumerate(rng.choice([edit, rescore, analyse, kill, two_writers], 10), 1):
        allowed = step(load_kg)
        now = entered()[0]
        assert now in allowed, step.__name__
