"""Make the manual's pictures of the window, from the demo and the example study.

xvfb-run -a -s "-screen 0 2560x1440x24" python docs/images/make.py [--result FOLDER] [--only NAME ...]
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from ergodepth import (
    LiveSession,
    Playback,
    Shot,
    Thing,
    Tracker,
    example_study,
    load_result,
    open_recording,
    save_result,
    simulate_plan,
)  # fmt: skip
from ergodepth.benchmarks.design.mimed import as_tracked, mimed
from ergodepth.ergonomics.settings import DEFAULT_SETTINGS
from ergodepth.ergonomics.task.rows import NO_TASK
from ergodepth.gui.app.application import Application
from ergodepth.gui.entry import require_display
from ergodepth.gui.live.page import LivePage
from ergodepth.gui.live.scores import LiveScores
from ergodepth.gui.options import WindowOptions
from ergodepth.gui.panels.steps import Step
from ergodepth.gui.replay.demo import demo_result
from ergodepth.gui.toolkit.jobs import Job

HERE = Path(__file__).parent
MOST_BYTES = 1_500_000
PLACED_S, LIFTING_S, LIFTED_S, BEHIND_BENCH_S, MIMED_SEED = 3.4, 5.8, 11.0, 41.5, 1
ANIMATION_S, SPEED, FPS = (3.5, 21.5), 3, 10


def picture(window: Application, width: int = 1280, frames: int = 3) -> Image.Image:
    """ImGui takes a frame or two to settle a new layout."""
    window.ui.notice = None
    for _ in range(frames):
        imgui.get_io().add_mouse_pos_event(-1, -1)
        window.ui.display.draw(window)
    return Image.fromarray(window.ui.display.screenshot()).resize((width, width * 9 // 16), Image.Resampling.LANCZOS)


def save(window: Application, name: str) -> None:
    picture(window).save(HERE / f"{name}.webp", quality=80)


def wait(window: Application) -> None:
    window.ui.display.draw(window)
    while window.busy:
        time.sleep(0.5)
        window.ui.display.draw(window)


def go(window: Application, step: Step, time_s: float | None = None) -> None:
    """A jump from the start puts the eye on the person at once."""
    window.page.steps.go(step)
    for at_s in () if time_s is None else (0, time_s):
        window.page.playhead.go_to(window.page.playhead.frame_at(at_s))
        window.ui.display.draw(window)


def in_both_languages(window: Application, name: str) -> None:
    for window.ui.lang, ending in (("ko", "-ko"), ("en", "")):
        save(window, name + ending)


def review(window: Application, demo: Path, scratch: Path) -> None:
    window.page._work_folder = Path("ergodepth-work")
    in_both_languages(window, "start")
    window.open(shutil.copytree(demo, scratch / "copy" / demo.name), raise_errors=True)
    wait(window)
    page = window.page
    in_both_languages(window, "verdict")
    go(window, Step.SIGN)
    save(window, "sign")
    go(window, Step.MISSING)
    save(window, "questions")
    page.view3d.eye.orbit(0.7, 0)
    go(window, Step.ACTIONS, LIFTING_S)
    save(window, "actions")
    frames = []
    for time_s in np.arange(*ANIMATION_S, SPEED / FPS):
        page.playhead.go_to(page.playhead.frame_at(time_s))
        frames.append(picture(window, 800, 1))
    frames[0].save(
        HERE / "demo.webp", save_all=True, append_images=frames[1:], duration=1000 // FPS, loop=0, quality=36
    )
    page.view3d.before_repair = True
    go(window, Step.ACTIONS, BEHIND_BENCH_S)
    save(window, "repair")
    page.view3d.before_repair = False
    go(window, Step.REDESIGN)
    page.steps._what_if._improve()
    wait(window)
    go(window, Step.REDESIGN, page.result.assessment.lifts[0].origin.time_s)
    save(window, "redesign")
    go(window, Step.LABELS, 20)
    page.playhead.select(page.playhead.frame_at(19), page.playhead.frame_at(21))
    save(window, "teach")


def plan(window: Application, demo: Path, scratch: Path) -> None:
    """The manual's own plan, as its first lift begins."""
    text = (HERE.parent / "plan.md").read_text(encoding="utf-8")
    (table := scratch / "packing.csv").write_text(text.split("```csv\n")[1].split("```")[0], encoding="utf-8")
    planned = save_result(simulate_plan(table), scratch / "packing", report=False)
    window.open(planned.folder, raise_errors=True)
    wait(window)
    go(window, Step.PLAN, planned.assessment.lifts[0].origin.time_s + 0.3)
    save(window, "plan")


def study(window: Application, demo: Path, scratch: Path) -> None:
    example_study(scratch / "example")
    window.open(scratch / "example", raise_errors=True)
    while not getattr(window.page, "overview", None):
        wait(window)
    save(window, "study")


def live(window: Application, demo: Path, scratch: Path) -> None:
    result = load_result(demo)
    watch(window, open_recording(result.recording), result.task, WindowOptions(), place=PLACED_S, record=LIFTED_S)
    scene = Thing("shelf", (-1.1, 0, -4.6)), Thing("pallet", (0.05, 0, -3.05), size_m=(0.8, 0.1, 0.6))
    options = WindowOptions(scene=scene, other_bodies=True)
    watch(window, open_recording(result.recording), result.task, options, design=LIFTING_S)
    filmed, things, (_grasp_s, release_s, _level_m) = mimed(MIMED_SEED, Shot(direction_deg=40, empty_s=1))
    options = WindowOptions(scene=as_tracked(things, filmed.truth))
    watch(window, filmed.recording, NO_TASK, options, rehearsal=release_s + 1)


def watch(window: Application, recording, task, options: WindowOptions, **moments_s: float) -> None:
    session = LiveSession(Playback(recording, speed=0.5), Tracker(recording.intrinsics))
    with session, LiveScores(session, task, DEFAULT_SETTINGS) as scores:
        window.show(LivePage(window.ui, session, scores, options))
        for name, at_s in moments_s.items():
            while not ((view := session.latest()) and view.frame.time_s > at_s):
                window.ui.display.draw(window)
                time.sleep(0.1)
            if scores.rehearsed.last:
                scores.rehearsed.last[1].result()
            save(window, name)
            window.page._step = Step.RECORD


def main() -> None:
    makers = {each.__name__: each for each in (review, plan, study, live)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--result", type=Path, help="the demo's result, to save making it again")
    parser.add_argument("--only", nargs="+", choices=makers, default=makers)
    options = parser.parse_args()
    require_display()
    from ergodepth.gui.toolkit.display import Display

    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CONFIG_HOME"], scratch = name, Path(name)
        demo = options.result or demo_result(scratch, "en", Job("", lambda job: None, print)).folder
        for each in options.only:
            with Display(2) as display, Application(display, WindowOptions("en")) as window:
                makers[each](window, demo, scratch)
    sizes = {path.name: path.stat().st_size for path in sorted(HERE.glob("*.webp"))}
    print(sizes)
    if sum(sizes.values()) > MOST_BYTES:
        raise SystemExit(f"Together these are over {MOST_BYTES:,} bytes. Shorten the animation or lower its quality.")


if __name__ == "__main__":
    main()
