"""The run that compiles the kernels gives the same motion as the runs that load them."""

import os
import subprocess
import sys

from ergodepth import write_recording

TRACK = """
import hashlib, sys
import ergodepth as e
with e.open_recording(sys.argv[1]) as recording:
    for causal in (True, False):
        motion = e.track(recording, e.TrackSettings(causal=causal, between_s=(0, 3)))
        print(hashlib.sha256(motion.rotvecs.tobytes() + motion.betas.tobytes()).hexdigest(), motion.confidence.any())
"""


def test_to_the_last_bit(short_cycle, tmp_path):
    """Live tracking feeds back on itself, so a difference in the last bit can grow to a different pose."""
    write_recording(short_cycle.recording, path := tmp_path / "lift.mcap")
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    first, second = (subprocess.check_output([sys.executable, "-c", TRACK, path], env=fresh) for _ in range(2))
    assert first == second and first.count(b"True") == 2
