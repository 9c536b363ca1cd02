import numpy as np
import pytest

from ergodepth.posture.steady import Steadier, steadied


def chances_of(labels, sure=0.9):
    return np.where(np.eye(8)[labels], sure, (1 - sure) / 7)


def causal(chances, time_s):
    steadier = Steadier(8)
    return np.array([steadier.step(row, at) for row, at in zip(chances, time_s, strict=True)])


@pytest.mark.parametrize("fps", [6, 10, 30, 90])
@pytest.mark.parametrize("steady", [steadied, causal])
def test_a_half_second_bend_is_kept(fps, steady):
    time_s = np.arange(4 * fps) / fps
    bent = (time_s >= 2) & (time_s < 2.5)
    chances = chances_of(bent.astype(int))
    chances[bent, :2] = (0.15, 0.76) if fps >= 30 else (0.02, 0.89)
    found = steady(chances, time_s).argmax(1) == 1
    assert found.sum() / fps == pytest.approx(0.5, abs=0.2)
    assert steady is causal or (found != bent).sum() / fps < 0.06


@pytest.mark.parametrize("steady", [steadied, causal])
def test_a_stray_frame_is_overruled_and_its_confidence_says_so(steady):
    labels = np.zeros(60, int)
    labels[[20, 40, 41]] = 3
    result = steady(chances_of(labels, 0.97), np.arange(60) / 30)
    assert not result.argmax(1).any()
    assert result[20].max() < 0.51 and result[10].max() == pytest.approx(0.97, abs=1e-3)


def test_nobody_stays_nobody_and_a_long_absence_is_forgotten():
    chances = chances_of([0] * 30 + [2] * 3)
    chances[10] = np.nan
    result = steadied(chances, np.r_[np.arange(30), 600:603] / 30)
    assert np.isnan(result[10]).all() and result[30:].argmax(1).tolist() == [2, 2, 2]
    assert np.isnan(steadied(np.full((3, 8), np.nan), np.arange(3.0))).all()


@pytest.mark.parametrize("seed", range(3))
def test_any_chances_stay_chances_and_time_has_no_direction(seed):
    rng = np.random.default_rng(seed)
    chances, time_s = rng.dirichlet(np.full(8, 0.1), 200), np.arange(200) / 30
    result = steadied(chances, time_s)
    assert np.allclose(result.sum(1), 1) and (result >= 0).all()
    assert (result.argmax(1) == steadied(chances[::-1], time_s)[::-1].argmax(1))[10:-10].mean() > 0.95
