"""Lying down, where the tracker guesses the feet and so the support flickers."""

from dataclasses import fields

import numpy as np
import pytest

from ergodepth.ergonomics.actions.signals import Signals
from ergodepth.ergonomics.actions.transfers import bases_of, transfers_of

STANDS = {"hips_m": 0.9, "sunk": 0, "trunk_deg": 0, "seated": 0, "lying": 0}


def on(hips_m, trunk_deg, lying):
    return {"hips_m": hips_m, "sunk": 1 - hips_m / 0.9, "trunk_deg": trunk_deg, "seated": 1, "lying": lying}


def transfers(*spells):
    steps = [values for values, seconds in spells for _ in range(round(10 * seconds))]
    given = {name: np.array([step[name] for step in steps], float) for name in STANDS}
    zeros = {each.name: np.zeros(len(steps)) for each in fields(Signals)}
    signals = Signals(**zeros | given | {"time_s": np.arange(len(steps)) / 10})
    return [piece.kind for piece in transfers_of(signals, bases_of(signals))]


def test_someone_on_a_couch_has_not_sat_up_until_the_trunk_rises():
    lies = (STANDS, 3), (on(0.4, 75, 1), 5)
    assert transfers(*lies, (on(0.4, 72, 0), 3)) == ["transfer"]
    assert transfers(*lies, (on(0.4, 10, 0), 3)) == ["transfer", "transfer"]


def test_a_long_bend_on_a_seat_is_not_made_lying_by_a_moment_that_looks_so():
    bends = on(0.45, 70, 0), 4
    assert transfers((on(0.45, 10, 0), 3), bends, (on(0.45, 70, 1), 0.3), bends) == []


@pytest.mark.parametrize("seated_s", [0.7, 1.2, 1.8])
def test_getting_down_to_the_floor_by_way_of_sitting_is_one_action(seated_s):
    assert transfers((STANDS, 3), (on(0.2, 45, 0), seated_s), (on(0.15, 85, 1), 5)) == ["other"]
