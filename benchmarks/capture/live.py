"""Record 848 x 480 at 30 fps while analysing: frames lost, memory, and how soon each pose is ready.

    python -m benchmarks.capture.live [--minutes 10] [--folder DIR]

The camera is a simulated work cycle, drawn beforehand and played to and fro. A pose's delay counts from the moment
that its frame was due, so it includes any wait for the capture thread; a skipped frame counts as late.
Ten minutes take about 5 GB in DIR.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from ergodepth.capture.files.open import open_recording
from ergodepth.capture.recording import Recording
from ergodepth.capture.source import Playback
from ergodepth.core.camera import Intrinsics
from ergodepth.pipeline.online.session import LiveSession
from ergodepth.pipeline.online.tracker import Tracker
from ergodepth.pipeline.online.warm_up import warm_up
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import Shot

LENS, FPS, DRAWN_S = Intrinsics(425.0, 425.0, 423.5, 239.5, 848, 480), 30, 15


class ToAndFro(Recording):
    def __init__(self, frames):
        super().__init__(Path("simulated"), LENS, 0.001, np.arange(frames) / FPS)
        film = work_cycle(shot=Shot(LENS, FPS)).recording
        forth = [film.frame(index).depth for index in range(min(frames, len(film), DRAWN_S * FPS))]
        self.images = forth + forth[::-1]

    def _depth(self, index):
        return self.images[index % len(self.images)].copy()


class TimedTracker(Tracker):
    def __init__(self, frames):
        super().__init__(LENS, TrackSettings(causal=True))
        self.ready_s = np.full(frames, np.inf)

    def step(self, frame):
        observation = super().step(frame)
        self.ready_s[round(frame.time_s * FPS)] = time.monotonic()
        return observation


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--folder", type=Path, metavar="DIR")
    options = parser.parse_args()
    camera = ToAndFro(round(options.minutes * 60 * FPS))
    warm_up(TrackSettings(causal=True))
    tracker, memory_mb = TimedTracker(len(camera)), []
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        session = LiveSession(Playback(camera), tracker)
        path = session.start_recording(Path(folder, "live.mcap"))
        began_s, cpu_s = time.monotonic(), time.process_time()
        with session:
            while not session.wait(0.25):
                memory_mb.append(resident_mb())
        cores = (time.process_time() - cpu_s) / (time.monotonic() - began_s)
        if session.error:
            raise session.error
        with open_recording(path) as recording:
            kept = sum(np.array_equal(f.depth, camera.frame(round(f.time_s * FPS)).depth) for f in recording.frames())
        print(f"file: {kept} of {len(camera)} frames intact, {path.stat().st_size / 1e9:.2f} GB")
    delay_ms = np.sort(1000 * (tracker.ready_s - began_s - camera.time_s))
    median, most = (delay_ms[int(share * len(delay_ms))] for share in (0.5, 0.95))
    print(f"poses: {np.mean(delay_ms <= 50):.1%} within 50 ms; median {median:.0f} ms, 95% within {most:.0f} ms")
    print(
        f"skipped {session.skipped}; a person in {np.mean(session.motion().posture != 'none'):.0%}; {cores:.2f} cores"
    )
    early, late = (np.median(part) for part in np.array_split(memory_mb, 10)[1::8])
    print(f"memory: {early:.0f} MB in the second tenth, {late:.0f} MB in the last")


if __name__ == "__main__":
    main()
