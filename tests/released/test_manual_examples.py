"""The Python that each release showed still runs. What is still shown word for word is run by today's own tests."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

import ergodepth

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


CURRENT = {example for page in ROOT.glob("docs/*.md") for example in examples(page)}
CHANGED = {
    f"{page.parents[1].name}-{page.stem}-{number}": example
    for page in sorted(HERE.glob("0.*/manual/*.md"))
    for number, example in enumerate(examples(page), 1)
    if example not in CURRENT
}
PRINTED_BY_SCRIPT = {
    "01": r"Verdict: \w+\nWorst moment: \w+ at +\d+\.\d s",
    "02": r"3 kg: \w+, \d{3,4} N.*\n20 kg: \w+, \d{4} N",
    "03": r"(?s)stand.*(bend|squat).*stand",
    "04": r"RULA \d, REBA \d",
}
"""The form of what they print. A later release may score the lift differently."""


@pytest.mark.parametrize(("release", "in_manual", "scripts"), [("0.1.0", 12, 0), ("0.2.0", 5, 4)])
def test_a_releases_examples_are_all_here(release, in_manual, scripts):
    assert sum(len(examples(page)) for page in HERE.glob(f"{release}/manual/*.md")) == in_manual
    assert len(list(HERE.glob(f"{release}/examples/*.py.txt"))) == scripts


@pytest.mark.parametrize("name", CHANGED)
def test_an_example_that_the_manual_no_longer_shows_still_runs(name, tmp_path, monkeypatch):
    # The study is left out, because an example makes a new one under its name.
    site = shutil.copytree(HERE / name.partition("-")[0], tmp_path / "site", ignore=shutil.ignore_patterns("plant"))
    monkeypatch.chdir(site)
    with ergodepth.open_recording("shift.mcap") as recording:
        ergodepth.write_recording(recording, "demo.npz")
    shutil.copytree("results/shift", "results/demo")
    exec(compile(CHANGED[name], name, "exec"), {})


@pytest.mark.parametrize("release", ["0.2.0"])
def test_a_releases_scripts_still_run_in_their_order(release, tmp_path, monkeypatch, capsys):
    scripts = sorted(HERE.glob(f"{release}/examples/*.py.txt"))
    current = {script.read_text(encoding="utf-8") for script in ROOT.glob("examples/*.py")}
    if all(script.read_text(encoding="utf-8") in current for script in scripts):
        pytest.skip("tests/test_examples.py runs the same scripts")
    monkeypatch.chdir(tmp_path)
    for script in scripts:
        runpy.run_path(script)
        assert re.search(PRINTED_BY_SCRIPT[script.name[:2]], capsys.readouterr().out), script.name
