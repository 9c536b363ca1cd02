"""The run that compiles the kernels gives the same motion as the runs that load them."""

import os
import subprocess
import sys

import numpy as np
import pytest

from ergodepth import ArrayRecording, write_recording

TRACK = """
import hashlib, sys
import ergodepth as e
from ergodepth.pipeline.online.warm_up import warm_up

def compiled():
    modules = [module for name, module in sys.modules.items() if name.startswith("ergodepth.")]
    return {(name, len(each.signatures)) for m in modules for name, each in vars(m).items() if hasattr(each, "py_func")}

def digests(causal):
    for path in sys.argv[1:]:
        with e.open_recording(path) as recording:
            motion = e.track(recording, e.TrackSettings(causal=causal))
        assert motion.confidence.any()
        yield hashlib.sha256(motion.rotvecs.tobytes() + motion.betas.tobytes()).hexdigest()

warm_up(e.TrackSettings(causal=True))
before, live = compiled(), [*digests(True)]
print("late:", *(name for name, count in compiled() - before if count))
print(*live, *digests(False))
"""


@pytest.fixture(scope="module")
def runs(short_cycle, tmp_path_factory):
    """The lines that a first and a second run print, for a clip with its floor in view and for one without."""
    folder, film = tmp_path_factory.mktemp("first"), short_cycle.recording
    whole = np.array([film.frame(index).depth for index in range(45)])
    floorless = whole * (np.arange(whole.shape[1]) < 0.55 * whole.shape[1])[:, None]
    paths = folder / "whole.mcap", folder / "floorless.mcap"
    for depth, path in zip((whole, floorless), paths, strict=True):
        write_recording(ArrayRecording(depth, film.depth_unit_m, film.intrinsics, film.time_s[:45]), path)
    command, fresh = [sys.executable, "-c", TRACK, *paths], os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    return [subprocess.check_output(command, env=fresh, text=True).splitlines() for _ in range(2)]


def test_the_motions_agree_to_the_last_bit(runs):
    """Live tracking feeds back on itself, so a difference in the last bit can grow to a different pose."""
    assert runs[0][1] == runs[1][1]


def test_nothing_is_compiled_after_the_warm_up(runs):
    """A live session would skip frames meanwhile."""
    assert runs[0][0] == "late:"
