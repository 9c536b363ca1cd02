"""The examples run in their order, and print what their lift shows."""

import re
import runpy
from pathlib import Path

EXPECTED = {
    "01": r"Verdict: (medium|high|very_high)\n(.* s: \w+, risk \d of 4\n)+Key posture: (bend|squat) at",
    "02": r"3 kg: \w+, [12]\d{3} N.*\n20 kg: \w+, [3-6]\d{3} N",
    "03": r"(?s)stand.*(bend|squat).*stand",
    "04": r"RULA 7, REBA \d",
}


def test_the_examples(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))
    assert [example.name[:2] for example in examples] == list(EXPECTED)
    for example in examples:
        runpy.run_path(example)
        assert re.search(EXPECTED[example.name[:2]], capsys.readouterr().out), example.name
