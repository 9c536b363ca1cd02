import numpy as np
import pytest

from ergodepth.posture.label_filter import LabelFilter, smoothed_labels


def chances_of(labels, sure=0.9):
    return np.where(np.eye(8)[labels], sure, (1 - sure) / 7)


def causal(probabilities, time_s):
    label_filter = LabelFilter(8)
    return np.array([label_filter.step(row, at) for row, at in zip(probabilities, time_s, strict=True)])


@pytest.mark.parametrize("fps", [6, 10, 30, 90])
@pytest.mark.parametrize("filtered", [smoothed_labels, causal])
def test_a_half_second_bend_is_kept(fps, filtered):
    time_s = np.arange(4 * fps) / fps
    bent = (time_s >= 2) & (time_s < 2.5)
    probabilities = chances_of(bent.astype(int))
    probabilities[bent, :2] = (0.15, 0.76) if fps >= 30 else (0.02, 0.89)
    found = filtered(probabilities, time_s).argmax(1) == 1
    assert found.sum() / fps == pytest.approx(0.5, abs=0.2)
    assert filtered is causal or (found != bent).sum() / fps < 0.06


@pytest.mark.parametrize("filtered", [smoothed_labels, causal])
def test_a_stray_frame_is_overruled_and_its_confidence_says_so(filtered):
    labels = np.zeros(60, int)
    labels[[20, 40, 41]] = 3
    result = filtered(chances_of(labels, 0.97), np.arange(60) / 30)
    assert not result.argmax(1).any()
    assert result[20].max() < 0.51 and result[10].max() == pytest.approx(0.97, abs=1e-3)


def test_nobody_stays_nobody_and_a_long_absence_is_forgotten():
    probabilities = chances_of([0] * 30 + [2] * 3)
    probabilities[10] = np.nan
    result = smoothed_labels(probabilities, np.r_[np.arange(30), 600:603] / 30)
    assert np.isnan(result[10]).all() and result[30:].argmax(1).tolist() == [2, 2, 2]
    assert np.isnan(smoothed_labels(np.full((3, 8), np.nan), np.arange(3.0))).all()


@pytest.mark.parametrize("seed", range(3))
def test_any_chances_stay_chances_and_time_has_no_direction(seed):
    rng = np.random.default_rng(seed)
    probabilities, time_s = rng.dirichlet(np.full(8, 0.1), 200), np.arange(200) / 30
    result = smoothed_labels(probabilities, time_s)
    assert np.allclose(result.sum(1), 1) and (result >= 0).all()
    assert (result.argmax(1) == smoothed_labels(probabilities[::-1], time_s)[::-1].argmax(1))[10:-10].mean() > 0.95
