"""A small study, and a stored result for it."""

import pytest

from ergodepth import Result, Study, save_result

from .typed import LIFT


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = Study.create("site")
    study.put_all(
        {
            "jobs": [{"process": "Store", "job": "Loading"}, {"process": "Line", "job": "Sorting"}],
            "tasks": [
                {"job": "Loading", "task": "Boxes", "hours_per_day": "1:30", "burden": "none", **LIFT},
                {"job": "sorting", "task": "Trays", "hours_per_day": 1, "burden": "5", **LIFT | {"load_kg": 5}},
            ],
        }
    )
    return study


@pytest.fixture
def stored(short_cycle, tmp_path):
    return save_result(Result(short_cycle.truth, short_cycle.body), tmp_path / "lift", report=False).folder
