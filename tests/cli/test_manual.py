"""The manual is true: its examples run, its links lead somewhere, and its commands are the product's."""

import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import ergodepth
from ergodepth.cli.main import VERBS, command_parser, main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EACH_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def workplace(tmp_path_factory, short_cycle):
    folder = tmp_path_factory.mktemp("manual")
    ergodepth.write_recording(short_cycle.recording, folder / "demo.npz")
    ergodepth.analyze(folder / "demo.npz", folder / "results", report=False)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_examples_run(page, workplace, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(workplace, tmp_path / "here"))
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), {})


@EACH_PAGE
def test_the_commands_are_accepted_and_the_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        if line.startswith("ergodepth "):
            arguments = shlex.split(line, comments=True)[1:]
            assert command_parser(arguments[0]).parse_args(arguments).run
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_public_name_loads_and_is_in_the_manual():
    listed = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    for name in ergodepth.__all__:
        assert getattr(ergodepth, name) is not None
        assert f"`{name}`" in listed


def test_every_verb_is_in_the_readme():
    readme = PAGES[0].read_text(encoding="utf-8")
    for verb in VERBS:
        assert callable(import_module(f"ergodepth.cli.{verb}").run)
        assert f"`{verb}`" in readme or f"ergodepth {verb}" in readme


def test_help_imports_nothing_heavy():
    code = "import sys, ergodepth.cli.main as m; m.command_parser(None).format_help(); print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_the_version_is_the_changelogs_newest(capsys):
    assert main(["--version"]) == 0
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.MULTILINE)[1]
    assert capsys.readouterr().out == f"ergodepth {newest}\n"
