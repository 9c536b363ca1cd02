"""Frame rate, first picture and scrubbing of the real window, at 1280 x 720.

ergodepth demo --headless
xvfb-run -s "-screen 0 1280x720x24" python -m benchmarks.window.speed ergodepth-demo/simulated-work-cycle
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh

from benchmarks.design.mimed import as_tracked, mimed
from ergodepth import ArrayRecording, Shot
from ergodepth.analysis.saving import save_result
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.source import Playback
from ergodepth.core.things import Surface, Thing
from ergodepth.ergonomics.settings import DEFAULT_SETTINGS
from ergodepth.ergonomics.task.rows import NO_TASK
from ergodepth.gui.app.application import Application
from ergodepth.gui.entry import require_display
from ergodepth.gui.options import WindowOptions
from ergodepth.pipeline.online.session import LiveSession
from ergodepth.pipeline.online.tracker import Tracker
from ergodepth.pipeline.online.warm_up import warm_up
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.results.store.files import load_result

FIRST_PICTURE = """
import sys, time
from ergodepth.cli.main import main
from ergodepth.gui.entry import require_display
require_display()
from ergodepth.gui.toolkit.display import Display
show, wanted = Display.show, sys.argv[1]
def timed(display, window):
    show(display, window)
    display.context.finish()
    if type(window.page).__name__ == wanted:
        print(time.time())
        display.input.closing = True
Display.show = timed
main(sys.argv[2:])
"""


def first_picture(name: str, page: str, *words: object, cold: bool = False) -> None:
    """Time from the start of Python until a page has been shown. ``cold`` takes away all that earlier runs kept."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"XDG_CONFIG_HOME": scratch} | ({"XDG_CACHE_HOME": scratch} if cold else {})
        command, start_s = [sys.executable, "-c", FIRST_PICTURE, page, *map(str, words)], time.time()
        told = subprocess.run(command, env=environment, capture_output=True, check=True)
    print(f"{name}: shown after {float(told.stdout.split()[0]) - start_s:.2f} s")


def frame_times(name: str, folder: Path, frames: np.ndarray, step: str = "VERDICT") -> None:
    """Time from a move of the playhead until its picture has been shown, with nothing to pace the frames."""
    from ergodepth.gui.panels.steps import Step
    from ergodepth.gui.toolkit.display import Display

    with Display(1) as display, Application(display, WindowOptions()) as window:
        window.open(folder, raise_errors=True)
        while window.busy:
            time.sleep(0.2)
            display.draw(window)
        window.page.steps.go(Step[step])
        clocks_s = []
        for frame in frames.tolist():
            window.page.playhead.go_to(frame)
            display.show(window)
            display.context.finish()
            clocks_s.append((time.perf_counter(), time.process_time()))
    wall_ms, cpu_ms = 1000 * np.diff(clocks_s, axis=0).T
    print(
        f"{name}: {1000 / wall_ms.mean():.0f} frames/s, slowest {wall_ms.max():.0f} ms; "
        f"CPU {cpu_ms.mean():.1f} ms a frame, at most {cpu_ms.max():.1f}"
    )


def live(name: str, recording, task, seconds: float | None, options: WindowOptions) -> None:
    """The window draws as fast as it can beside capture, analysis and scoring, where it would wait for a new pose."""
    from ergodepth.gui.live.page import LivePage
    from ergodepth.gui.live.scores import LiveScores
    from ergodepth.gui.toolkit.display import Display

    warm_up(TrackSettings())
    source = Playback(recording)
    session = LiveSession(source, Tracker(source.intrinsics, TrackSettings()), seconds=seconds)
    with Display(1) as display, session, LiveScores(session, task, DEFAULT_SETTINGS) as scores:
        window, start_s = Application(display, options), None
        window.show(LivePage(window.ui, session, scores, options))
        while not session.wait(0):
            if start_s is None and scores.latest:
                start_s, start_cpu_s, frames = time.perf_counter(), time.process_time(), 0
            display.show(window)
            frames = frames + 1 if start_s else 0
        wall_s, cpu_s = time.perf_counter() - start_s, time.process_time() - start_cpu_s
    print(
        f"{name}: {frames / wall_s:.1f} frames/s drawn, {session.analysed} of {session.captured} analysed, "
        f"95% of poses within {1000 * session.latency_s():.0f} ms; {cpu_s / wall_s:.2f} cores"
        + f"; {len(scores.rehearsal.lifts)} lifts rehearsed"
        * scores.rehearsal.active
    )


def rehearsal() -> tuple:
    """A mimed lift and the same backwards, twice over."""
    filmed, things, _move = mimed(1, Shot(direction_deg=40))
    recording = filmed.recording
    images = np.array([frame.depth for frame in recording.frames()])
    images = np.concatenate([images, images[::-1]] * 2)
    played = ArrayRecording(images, recording.frame(0).depth_unit_m, recording.intrinsics, np.arange(len(images)) / 30)
    return played, NO_TASK, None, WindowOptions(scene=as_tracked(things, filmed.truth))


def rack() -> tuple[Thing]:
    """Forty balls in a wall of 2 by 1.3 m, just behind the worker."""
    places_m = [(0.26 * column - 0.9, 0.26 * row + 0.13, 0) for column in range(8) for row in range(5)]
    mesh = trimesh.util.concatenate([trimesh.creation.icosphere(3, 0.13).apply_translation(at) for at in places_m])
    return (Thing("mesh", (0, 0, -4.2), mesh=Surface(np.asarray(mesh.vertices), np.asarray(mesh.faces))),)


def an_hour_of(folder: Path, scratch: Path) -> Path:
    """Repeat a result's motion for an hour. It has no depth images: benchmarks.capture.seek times those."""
    result = load_result(folder)
    frames = np.arange(30 * 3600) % len(result.motion.time_s)
    arrays = {
        name: value[frames]
        for name, value in vars(result.motion).items()
        if name != "betas" and isinstance(value, np.ndarray)
    }
    motion = replace(result.motion, **arrays | {"time_s": np.arange(len(frames)) / 30})
    return save_result(replace(result, motion=motion, recording=None), scratch / "hour", report=False).folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("result", type=Path)
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--only", nargs="+", default=["first", "replay", "live", "rehearsal", "design", "hour"])
    options, rng = parser.parse_args(), np.random.default_rng(0)
    require_display()
    os.environ["XDG_CONFIG_HOME"] = tempfile.mkdtemp()  # So that none of this is listed as recent work.
    if "first" in options.only:
        for lang in ("en", "ko"):
            first_picture(f"first page, {lang}", "StartPage", "--lang", lang)
            first_picture(f"first page, {lang}, first run", "StartPage", "--lang", lang, cold=True)
        first_picture("this result", "Review", "replay", options.result)
    if "replay" in options.only:
        frame_times("playing, at the verdict", options.result, np.arange(options.frames))
        frame_times("playing, with details", options.result, np.arange(options.frames), "ACTIONS")
        frames = rng.integers(len(load_result(options.result).motion.time_s), size=options.frames // 3)
        frame_times("scrubbing, with depth", options.result, frames)
    stored = load_result(options.result)
    if "rehearsal" in options.only:
        live("rehearsal", *rehearsal())
    if "live" in options.only:
        live("live", open_recording(stored.recording), stored.task, options.frames / 10, WindowOptions())
    if "design" in options.only:
        design = WindowOptions(scene=rack(), other_bodies=True)
        live(
            "live, with three bodies and 51,200 triangles",
            open_recording(stored.recording),
            stored.task,
            options.frames / 10,
            design,
        )
    if "hour" in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            hour = an_hour_of(options.result, Path(scratch))
            first_picture("an hour", "Review", "replay", hour)
            frame_times("scrubbing an hour", hour, rng.integers(30 * 3600, size=options.frames // 3))


if __name__ == "__main__":
    main()
