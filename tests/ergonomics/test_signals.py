"""Our two signal routines against SciPy's, which is too slow to import for every command."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import signal

from ergodepth.ergonomics.forces.accelerations import filtered_second_differences
from ergodepth.ergonomics.timing import valleys_of


@pytest.mark.parametrize("seed", range(20))
def test_valleys_are_scipys_peaks_upside_down(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=rng.integers(1, 200)).cumsum().round(seed % 3)
    expected, about = signal.find_peaks(-values, prominence=0.45)
    found, depths = valleys_of(values, 0.45)
    assert found.tolist() == expected.tolist()
    assert depths == pytest.approx(about["prominences"])


@pytest.mark.parametrize("cycles_a_frame", [0.027, 0.12, 0.35])
def test_accelerations_are_filtered_as_by_a_butterworth_filter_run_both_ways(cycles_a_frame):
    values = np.random.default_rng(0).normal(size=(3, 500)).cumsum(1)
    smooth = signal.sosfiltfilt(signal.butter(2, 2 * cycles_a_frame, output="sos"), values, padlen=200)
    found = filtered_second_differences(values, cycles_a_frame)
    assert found[:, 1:-1] == pytest.approx(np.diff(smooth, 2), abs=1e-3)


def test_scoring_does_not_import_scipys_signal_package():
    code = "import sys, ergodepth.analysis.saving; sys.exit('scipy.signal' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
