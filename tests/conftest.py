import os

import pytest

from ergodepth.pipeline.offline.recording import track
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import SMALL, Shot

os.environ["LANGUAGE"] = "en"  # The command speaks the system's language, and the tests read what it says.


@pytest.fixture(scope="session")
def short_cycle():
    """A simulated worker lifts a box."""
    return work_cycle(steps=("lift",), shot=Shot(SMALL, fps=15))


@pytest.fixture(scope="session")
def short_motion(short_cycle):
    return track(short_cycle.recording)
