"""The Python in the manual of release 0.1.0 still runs. What today's manual still shows is run by its own test."""

import re
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


CURRENT = {example for page in HERE.parents[1].glob("docs/*.md") for example in examples(page)}
CHANGED = {
    f"{page.stem}-{number}": example
    for page in sorted(HERE.glob("0.1.0/manual/*.md"))
    for number, example in enumerate(examples(page), 1)
    if example not in CURRENT
}


def test_the_releases_examples_are_all_here():
    assert sum(len(examples(page)) for page in HERE.glob("0.1.0/manual/*.md")) == 12


@pytest.mark.parametrize("name", CHANGED)
def test_an_example_that_the_manual_no_longer_shows_still_runs(name, site):
    shutil.copy("shift.npz", "demo.npz")
    shutil.copytree("results/shift", "results/demo")
    exec(compile(CHANGED[name], name, "exec"), {})
