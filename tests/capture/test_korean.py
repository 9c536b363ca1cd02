"""The command tells a Korean user in Korean what went wrong, however deep in a reader that was found."""

import json
import pickle
import re

import numpy as np
import pytest

from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording
from ergodepth.cli.main import main
from ergodepth.core.language import translated


@pytest.fixture
def korean(monkeypatch, tmp_path):
    monkeypatch.setenv("LANGUAGE", "ko")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def with_a_gap(clip, tmp_path):
    np.savez(tmp_path / "a.npz", **clip.arrays | {"time_s": clip.time_s + 0.2 * (clip.time_s > 0.5)})


def test_an_error_is_korean_down_to_its_parts(korean, clip, capsys):
    np.savez("a.npz", depth=clip.depth, intrinsics=clip.arrays["intrinsics"])
    assert main(["convert", "a.npz", "b.mcap"]) == 1
    assert capsys.readouterr().err.startswith(
        "ergodepth: a.npz에 깊이 단위, 프레임 시각 정보가 없습니다. "
        "다음 옵션을 지정하십시오: --depth-unit-m (밀리미터는 0.001), --fps."
    )


def test_a_note_and_the_outcome_are_korean(korean, with_a_gap, capsys):
    assert main(["convert", "a.npz", "b.mcap"]) == 0
    out, err = capsys.readouterr()
    assert err == "a.npz: 녹화에서 빠진 프레임: 약 5개. 가장 긴 공백은 0.48초부터 0.24초 동안입니다.\n"
    assert out.startswith("b.mcap: 48 x 32 프레임 24개, 1.1초")


def test_a_batch_tells_of_its_failure_and_ranks_the_rest_in_korean(korean, clip, capsys):
    for name in "ab":
        np.savez(f"{name}.npz", **clip.arrays)
    assert main(["analyze", "a.npz", "b.npz", "c.npz", "--out", "results", "--jobs", "1", "--no-report"]) == 1
    out, err = capsys.readouterr()
    assert "ergodepth: c.npz 경로가 없습니다.\n" in err
    assert "\n순위  위험도 " in out and out.endswith("ranking.csv (3개 중 1개 실패)\n")
    assert not re.search("risk|nobody|undetermined|scored", out)


@pytest.mark.parametrize(
    ("system", "flag", "message"), [("en", "ko", "a.npz 경로가 없습니다."), ("ko", "en", "a.npz does not exist.")]
)
def test_the_flag_overrules_the_system(korean, monkeypatch, capsys, system, flag, message):
    monkeypatch.setenv("LANGUAGE", system)
    assert main(["live", "--source", "a.npz", "--headless", "--lang", flag]) == 1
    assert capsys.readouterr().err == f"ergodepth: {message}\n"


def test_the_report_and_the_stored_notes_stay_english_on_a_korean_system(korean, with_a_gap, tmp_path, capsys):
    assert main(["analyze", "a.npz", "--out", "results"]) == 0
    assert "녹화에서 빠진 프레임" in capsys.readouterr().err
    assert re.search(r'<html lang="?en', (tmp_path / "results/a/report.html").read_text(encoding="utf-8"))
    notes = json.loads((tmp_path / "results/a/summary.json").read_bytes())["notes"]
    assert "Frames missing from the recording: about 5. The longest gap is 0.24 s, from 0.48 s." in notes


def test_the_reason_for_a_lost_frame_is_korean_even_in_another_process(clip, tmp_path):
    write_recording(clip.recording, path := tmp_path / "a.mcap")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    with open_recording(path) as recording:
        list(recording.frames())
        (note,) = pickle.loads(pickle.dumps(recording.notes))
    assert translated(note, "ko").endswith("프레임입니다(청크의 체크섬이 맞지 않음).")
