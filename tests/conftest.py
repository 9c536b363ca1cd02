import os
from functools import lru_cache

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from ergodepth.body.files.models import default_body
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.core.motion import Motion, Placement
from ergodepth.pipeline.offline.recording import track
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.filming import Film
from ergodepth.simulate.movement import grounded
from ergodepth.simulate.shot import SMALL, Shot

os.environ["LANGUAGE"] = "en"  # The command speaks the system's language, and the tests read what it says.
SLOWEST = ("test_whole_job_window.py", "test_first_run.py", "test_replay_window.py", "test_long_results.py")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no core waits for one of them at the end."""
    items.sort(key=lambda item: item.path.name not in SLOWEST)


@pytest.fixture(scope="session", autouse=True)
def _thrift():
    """Each worker keeps to one core. A simulated frame that is read again soon is not drawn again."""
    drawn = lru_cache(maxsize=400)(Film._depth)
    with threadpool_limits(1), pytest.MonkeyPatch.context() as patch:
        patch.setattr(Film, "_depth", lambda film, index: drawn(film, int(index)).copy())
        yield


@pytest.fixture(scope="session")
def short_cycle():
    """A simulated worker lifts a box."""
    return work_cycle(steps=("lift",), shot=Shot(SMALL, fps=15))


@pytest.fixture(scope="session")
def short_motion(short_cycle):
    return track(short_cycle.recording)


@pytest.fixture(scope="session")
def body():
    return default_body("male").shaped()


@pytest.fixture(scope="session")
def acted(body):
    """Make a motion of (stance, seconds) or (stance, seconds, posture) steps, with no movement between them."""

    def motion(*steps, fps=10):
        counts = [round(step[1] * fps) for step in steps]
        poses = grounded(np.array([step[0].rotvecs() for step in steps]), np.zeros((len(steps), 3)), body.joints_m)
        joints_m = forward_kinematics(poses.rotvecs, body.joints_m, poses.pelvis_m)[1]
        rotvecs, frames = poses.rotvecs.repeat(counts, 0), sum(counts)
        return Motion(
            np.arange(frames) / fps, rotvecs, joints_m.repeat(counts, 0), np.zeros((frames, 24), np.uint8),
            np.ones((frames, 24)), rotvecs, np.repeat([(*step, "stand")[2] for step in steps], counts),
            np.ones(frames), np.zeros(frames, bool), "male", body.betas, (Placement(0, np.eye(4), True),),
        )  # fmt: skip

    return motion
