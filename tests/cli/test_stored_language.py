"""What is made from a result has the result's language, unless another is asked for."""

import json
import re
import shutil

import openpyxl
import pytest

from ergodepth import Result, compare, export, improve, load_result, rescore, save_result, what_if
from ergodepth.cli.main import main
from ergodepth.core.result_folder import ABOUT
from ergodepth.ergonomics import Task, TaskRow


@pytest.fixture(scope="module")
def korean(short_cycle, tmp_path_factory):
    result = Result(short_cycle.truth, short_cycle.body, task=Task((TaskRow(load_kg=3),)))
    return save_result(result, tmp_path_factory.mktemp("korean") / "a", report=False, lang="ko").folder


def language_of(page):
    return re.search(r'<html lang="(\w+)"', page.read_text(encoding="utf-8"))[1]


@pytest.mark.parametrize(("flags", "lang"), [([], "ko"), (["--lang", "en"], "en")])
def test_each_verb_keeps_the_language(korean, tmp_path, monkeypatch, flags, lang):
    monkeypatch.chdir(tmp_path)
    for words in (
        ["export", korean, "a.html"],
        ["export", korean, "a.xlsx"],
        ["compare", korean, korean, "--out", "both.html"],
        ["whatif", korean, "--load-kg", 2, "--out", "lighter"],
    ):
        assert main([*map(str, words), *flags]) == 0
    assert {language_of(tmp_path / name) for name in ("a.html", "both.html", "lighter/report.html")} == {lang}
    assert openpyxl.load_workbook("a.xlsx").sheetnames[0].isascii() == (lang == "en")
    assert load_result(korean).lang == "ko"


@pytest.mark.parametrize(("flags", "lang"), [([], None), (["--lang", "en"], "en")])
def test_replay_chooses_no_language_for_the_window_unless_told_to(korean, monkeypatch, flags, lang):
    opened = []
    monkeypatch.setattr("ergodepth.cli.replay.replay", lambda _path, options, **_more: opened.append(options.lang))
    assert main(["replay", str(korean), *flags]) == 0 and opened == [lang]


def test_the_api_keeps_the_language(korean, tmp_path):
    result = load_result(korean)
    lighter = what_if(result, load_kg=2)
    assert (lighter.lang, rescore(result, Task()).lang) == ("ko", "ko")
    assert not compare(korean, lighter, tmp_path / "both.html").isascii()
    export(lighter, tmp_path / "a.html")
    assert language_of(tmp_path / "a.html") == save_result(result, tmp_path / "copy", report=False).lang == "ko"
    improve(korean, tmp_path / "better", report=False)
    assert language_of(tmp_path / "both.html") == language_of(tmp_path / "better/options.html") == "ko"


def test_a_language_that_this_release_lacks_gives_english(korean, tmp_path):
    about = shutil.copytree(korean, tmp_path / "a") / ABOUT
    about.write_text(json.dumps(json.loads(about.read_bytes()) | {"lang": "xx"}))
    assert load_result(tmp_path / "a").lang == "en"
