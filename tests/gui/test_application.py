"""The parts of the application that need no window."""

import configparser
import math
import os
import plistlib
import shlex
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ergodepth.cli.main import main
from ergodepth.core.errors import InputError, UnavailableError
from ergodepth.core.files import file_stem
from ergodepth.core.spill import releasing
from ergodepth.demo import first_run
from ergodepth.ergonomics.task.rows import Task, TaskRow
from ergodepth.gui.app.preferences import Preferences
from ergodepth.gui.app.shortcut import add_shortcut, remove_shortcut
from ergodepth.gui.edits import from_start
from ergodepth.gui.toolkit.jobs import Job

ODD_PYTHON = '/opt/my "tools"/100% $HOME/python'


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other menus")
def test_the_desktop_entry_starts_this_python_with_an_icon_and_no_console(home, monkeypatch, capsys):
    monkeypatch.setattr(sys, "executable", ODD_PYTHON)
    assert main(["shortcut"]) == 0
    path = home / ".local/share/applications/ergodepth.desktop"
    (parser := configparser.ConfigParser(interpolation=None)).read(path, encoding="utf-8")
    entry = parser["Desktop Entry"]
    words = shlex.split(entry["Exec"].replace("\\\\", "\\").replace("\\$", "$").replace("%%", "%"))
    assert words == [ODD_PYTHON, "-m", "ergodepth", "app", "%f"] and entry["Terminal"] == "false"
    with Image.open(entry["Icon"]) as icon:
        assert icon.size == (256, 256)
    assert main(["shortcut", "--remove"]) == 0 and not path.exists() and str(path) in capsys.readouterr().out


def test_the_bundle_for_a_mac_names_its_own_script_and_icon(home, monkeypatch):
    monkeypatch.setattr(sys, "executable", ODD_PYTHON)
    contents = add_shortcut("darwin") / "Contents"
    about = plistlib.loads((contents / "Info.plist").read_bytes())
    script = contents / "MacOS" / about["CFBundleExecutable"]
    assert os.access(script, os.X_OK) and shlex.split(script.read_text().splitlines()[1])[1] == ODD_PYTHON
    with Image.open(contents / "Resources" / about["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    assert not remove_shortcut("darwin").exists()


def test_the_link_for_windows_is_to_python_with_no_console_and_a_refusal_is_told(home, monkeypatch):
    asked = []
    monkeypatch.setenv("APPDATA", str(home))
    refusal = SimpleNamespace(returncode=1, stderr="Denied")
    monkeypatch.setattr(subprocess, "run", lambda command, env, **_: asked.append(env) or refusal)
    with pytest.raises(UnavailableError, match="Denied"):
        add_shortcut("win32")
    assert asked[0]["TARGET"].endswith("pythonw.exe") and asked[0]["LINK"].endswith("ergodepth.lnk")


@pytest.mark.parametrize("content", [b"", b"[1]", b"\xff", b'{"recent": 3, "lang": []}'])
def test_damaged_preferences_are_the_defaults_and_can_be_written_again(home, content):
    preferences = Preferences()
    preferences.lang = "ko"
    next(home.rglob("window.json")).write_bytes(content)
    assert (preferences.lang, preferences.recent, preferences.work_folder) == (None, [], home / "ergodepth-work")
    for name in "aba":
        preferences.remember(home / name)
    assert Preferences().recent == [home / "a", home / "b"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(max_size=300))
def test_a_typed_name_stays_one_name_in_its_folder(name):
    try:
        stem = file_stem(name)
    except InputError:
        assert not any(letter.isalnum() for letter in name[:60])
    else:
        assert not set(stem) & set('\\/:*?"<>|;\0') and stem[0] != "." and len(stem.encode(errors="replace")) <= 240


def test_what_was_said_live_moves_to_the_clock_of_the_recording():
    said = Task((TaskRow(1, 4, load_kg=1), TaskRow(4, 12, load_kg=2), TaskRow(12, load_kg=3)))
    assert from_start(said, 10).rows == (TaskRow(0, 2, load_kg=2), TaskRow(2, math.inf, load_kg=3))


def test_a_cancelled_job_ends_in_a_loop_that_reports_no_progress():
    begun, outcomes = threading.Event(), []
    job = Job("", lambda job: [begun.set() for _ in releasing(range(10**9))], outcomes.append)
    begun.wait()
    job.stop()
    job.finish()
    assert not outcomes and [*releasing(range(2))] == [0, 1]


def test_the_first_run_tells_its_progress_and_is_made_once(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(first_run, "cache_folder", lambda module: tmp_path)
    monkeypatch.setattr(first_run.psutil.Process, "nice", lambda *_: None)
    first_run.main()
    shares = [*map(float, capsys.readouterr().out.split())]
    first_run.main()
    assert len(shares) > 2 and shares == sorted(shares) and not capsys.readouterr().out
