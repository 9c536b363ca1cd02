import re
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from ergodepth.capture.arrays import ArrayRecording
from ergodepth.capture.files.convert import write_recording
from ergodepth.cli.main import main
from ergodepth.core.errors import UnavailableError
from ergodepth.core.language import translated
from ergodepth.gui import entry
from ergodepth.pipeline.online.camera_advice import PlacementCheck
from ergodepth.render import opengl


@pytest.fixture
def doctor(monkeypatch, capsys):
    """Run it on a machine with a screen and 100 GB free, and return the status and each topic's lines."""
    monkeypatch.setattr(opengl, "opengl_renderer", lambda: "llvmpipe")
    monkeypatch.setattr(entry, "require_display", lambda: None)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100e9))

    def run(*flags):
        status, topics = main(["doctor", *map(str, flags)]), {}
        for line in capsys.readouterr().out.splitlines()[1:]:
            topics[line.split()[1]] = topics.get(line.split()[1], "") + line
        return status, topics

    return run


def test_each_thing_that_is_lacking_is_named_with_its_remedy(doctor, monkeypatch, tmp_path):
    def refuse():
        raise UnavailableError("Install Mesa")

    monkeypatch.setitem(sys.modules, "pyrealsense2", None)
    monkeypatch.setattr(opengl, "opengl_renderer", refuse)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e9))
    status, topics = doctor("--out", tmp_path / "not/yet")
    assert status == 1 and "placement" not in topics and topics["window"].startswith("ok")
    for topic, remedy in [("SDK", "Recordings open without it"), ("OpenGL", "Install Mesa"), ("disk", "Free some")]:
        assert topics[topic].startswith("PROBLEM") and remedy in topics[topic]


def test_the_placement_of_a_recording_is_judged(doctor, short_cycle, tmp_path):
    film = short_cycle.recording
    depth = np.stack([film.frame(index).depth for index in range(45)])
    empty = np.broadcast_to(np.nan_to_num(1000 * film.room.depth_m, posinf=0).astype(np.uint16), depth.shape)
    for name, images in [("good", depth), ("empty", empty)]:
        write_recording(ArrayRecording(images, 0.001, film.intrinsics, film.time_s[:45]), tmp_path / f"{name}.npz")
    assert doctor("--source", tmp_path / "good.npz", "--no-placement")[0] == 0
    placement = doctor("--source", tmp_path / "good.npz")[1]["placement"]
    height_m, distance_m = map(float, re.findall(r"(\d\.\d+) m", placement))
    assert height_m == pytest.approx(1.5, abs=0.03) and distance_m == pytest.approx(3.7, abs=0.4)
    status, topics = doctor("--source", tmp_path / "empty.npz", "--speed", 5, "--lang", "ko")
    said = " ".join(topics.values())
    assert status == 1 and translated(PlacementCheck("nobody").text, "ko") in said and "Nobody" not in said
