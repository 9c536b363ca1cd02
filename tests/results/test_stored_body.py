import numpy as np

from ergodepth.body.files.models import default_body, shipped_file
from ergodepth.results.result import Result
from ergodepth.results.store import files as store


def test_a_result_keeps_its_body_when_a_later_release_ships_another(short_cycle, tmp_path, monkeypatch):
    store.write_result(Result(short_cycle.truth, short_cycle.body), tmp_path)
    assert store.load_result(tmp_path).body.model is short_cycle.body.model
    monkeypatch.setattr(store, "shipped_file", lambda sex: shipped_file("female"))
    monkeypatch.setattr(store, "default_body", lambda sex: default_body("female"))
    assert np.allclose(store.load_result(tmp_path).body.joints_m, short_cycle.body.joints_m, atol=1e-5)
