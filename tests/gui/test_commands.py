import os
import subprocess
import sys

import pytest
from PIL import Image

from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.recording import SIMULATED
from ergodepth.cli.main import main
from ergodepth.demo.work_cycle import NAME
from ergodepth.results.store.files import load_result
from ergodepth.simulate import cycle


def test_the_headless_demo_says_what_it_is_and_where_it_wrote(short_cycle, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cycle, "work_cycle", lambda: short_cycle)
    assert main(["demo", "--headless"]) == 0
    told = capsys.readouterr().out
    places = [line.split()[1].rstrip(":") for line in told.splitlines()[1:]]
    assert SIMULATED in told and len(places) == 4 and all((tmp_path / place).exists() for place in places)
    folder = tmp_path / "ergodepth-demo" / NAME
    assert load_result(folder).assessment.scored.mean() > 0.9
    assert "is simulated" in (folder / "report.html").read_text(encoding="utf-8")
    with Image.open(tmp_path / "ergodepth-demo/pictures/stand.png") as picture:
        assert picture.size == (320 + 240, 240)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_replay_says_so_and_the_demo_goes_on(short_cycle, tmp_path):
    def run(*words):
        environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
        command = [sys.executable, "-m", "ergodepth", *words]
        return subprocess.run(command, capture_output=True, text=True, env=environment, cwd=tmp_path, check=False)

    alone = run()
    assert alone.returncode == 0 and alone.stdout.startswith("usage: ergodepth") and "no display" in alone.stderr
    replay = run("replay")
    assert replay.returncode == 1 and replay.stderr.count("\n") == 1 and "no display" in replay.stderr
    write_recording(short_cycle.recording, tmp_path / "here" / f"{NAME}.npz")
    demo = run("demo", "--out", "here")
    assert demo.returncode == 0 and "no display" in demo.stderr and "here/pictures" in demo.stdout


def test_a_bad_argument_closes_the_window_with_one_message(x_display, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("DISPLAY", x_display)
    (tmp_path / "empty.npz").touch()
    for name, message in (("absent.npz", "does not exist."), ("empty.npz", "is empty.")):
        assert main(["replay", str(tmp_path / name)]) == 1
        assert capsys.readouterr().err == f"ergodepth: {tmp_path / name} {message}\n"
    assert not (tmp_path / "results").exists()
