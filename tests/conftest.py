import pytest

from ergodepth.pipeline.offline import track
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import SMALL, Shot


@pytest.fixture(scope="session")
def short_cycle():
    """A simulated worker lifts a box."""
    return work_cycle(steps=("lift",), shot=Shot(SMALL, fps=15))


@pytest.fixture(scope="session")
def short_motion(short_cycle):
    return track(short_cycle.recording)
