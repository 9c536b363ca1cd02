"""Make the pictures of the window that the README and docs/review.md show, from the demo.

xvfb-run -a -s "-screen 0 2560x1440x24" python docs/images/make.py [--result FOLDER]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from ergodepth import LiveSession, Playback, Shot, Thing, Tracker, open_recording, save_result, simulate_plan
from ergodepth.benchmarks.design.mimed import as_tracked, mimed
from ergodepth.ergonomics.settings import DEFAULT_SETTINGS
from ergodepth.ergonomics.task.rows import NO_TASK
from ergodepth.gui.entry import require_display
from ergodepth.gui.options import WindowOptions
from ergodepth.gui.replay.demo import demo_result
from ergodepth.gui.replay.opener import ResultOpener
from ergodepth.gui.replay.window import ReplayWindow
from ergodepth.results.store.files import load_result

HERE = Path(__file__).parent
MOST_BYTES = 1_500_000
LIFTING_S, BEHIND_BENCH_S, MIMED_SEED = 5.8, 41.5, 1
ANIMATION_S, SPEED, FPS = (3.5, 18.5), 3, 10


def picture(window: ReplayWindow, time_s: float, width: int, *, cut: bool = False) -> Image.Image:
    playhead, display = window.review.playhead, window.ui.display
    # A jump puts the eye on the person at once, and ImGui takes a frame or two to settle a new layout.
    for at_s in (0, time_s, time_s, time_s) if cut else (time_s,):
        playhead.go_to(playhead.frame_at(at_s))
        imgui.get_io().add_mouse_pos_event(-1, -1)
        display.draw(window)
    return Image.fromarray(display.screenshot()).resize((width, width * 9 // 16), Image.Resampling.LANCZOS)


def make(result: Path | None, scratch: Path) -> None:
    require_display()
    from ergodepth.gui.toolkit.display import Display

    with Display(2) as display, ReplayWindow(display, WindowOptions(), ResultOpener().result_of) as window:
        window.open(lambda job: load_result(result) if result else demo_result(scratch, "en", job), raise_errors=True)
        while window.review is None:
            time.sleep(5)
            display.draw(window)
        window.review.next_tab, demo = "Verdict", window.review.result
        key_s = demo.motion.time_s[demo.findings.moments[0]]
        picture(window, key_s, 1600, cut=True).save(HERE / "window.webp", quality=82)
        first, *others = (picture(window, time_s, 800) for time_s in np.arange(*ANIMATION_S, SPEED / FPS))
        first.save(HERE / "demo.webp", save_all=True, append_images=others, duration=1000 // FPS, loop=0, quality=34)
        window.ui.lang, window.review.view3d.before_repair = "ko", True
        window.review.next_tab = "Action"
        picture(window, BEHIND_BENCH_S, 1280, cut=True).save(HERE / "repair.webp", quality=78)
        window.ui.lang = "en"
        plan_picture(window, scratch).save(HERE / "plan.webp", quality=78)
    scene = Thing("shelf", (-1.1, 0, -4.6)), Thing("pallet", (0.05, 0, -3.05), size_m=(0.8, 0.1, 0.6))
    with Display(2) as display:
        options = WindowOptions(scene=scene, other_bodies=True)
        live_picture(display, open_recording(demo.recording), demo.task, options, LIFTING_S).save(
            HERE / "design.webp", quality=82
        )
    filmed, things, (_grasp_s, release_s, _level_m) = mimed(MIMED_SEED, Shot(direction_deg=40, empty_s=1))
    with Display(2) as display:
        options = WindowOptions(scene=as_tracked(things, filmed.truth))
        live_picture(display, filmed.recording, NO_TASK, options, release_s + 1).save(
            HERE / "rehearsal.webp", quality=70
        )


def plan_picture(window: ReplayWindow, scratch: Path) -> Image.Image:
    """The manual's own plan, as its first lift begins."""
    page = (HERE.parent / "plan.md").read_text(encoding="utf-8")
    (table := scratch / "packing.csv").write_text(page.split("```csv\n")[1].split("```")[0], encoding="utf-8")
    planned = save_result(simulate_plan(table), scratch / "packing", report=False)
    window.open(lambda _job: planned, raise_errors=True)
    while window.review.result.plan is None:
        window.ui.display.draw(window)
    return picture(window, planned.assessment.lifts[0].origin.time_s + 0.3, 1280, cut=True)


def live_picture(display, recording, task, options: WindowOptions, at_s: float) -> Image.Image:
    from ergodepth.gui.live.scores import LiveScores
    from ergodepth.gui.live.window import LiveWindow

    session = LiveSession(Playback(recording), Tracker(recording.intrinsics))
    with session, LiveScores(session, task, DEFAULT_SETTINGS) as scores:
        window = LiveWindow(display, session, scores, options)
        while not ((view := session.latest()) and view.frame.time_s > at_s):
            display.draw(window)
            time.sleep(0.1)
        if scores.rehearsed.last:
            scores.rehearsed.last[1].result()
        for _ in range(3):
            display.draw(window)
        return Image.fromarray(display.screenshot()).resize((1600, 900), Image.Resampling.LANCZOS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--result", type=Path, help="the demo's result, to save making it again")
    with tempfile.TemporaryDirectory() as scratch:
        make(parser.parse_args().result, Path(scratch))
    sizes = {path.name: path.stat().st_size for path in sorted(HERE.glob("*.webp"))}
    print(sizes)
    if sum(sizes.values()) > MOST_BYTES:
        raise SystemExit(f"Together these are over {MOST_BYTES:,} bytes. Shorten the animation or lower its quality.")


if __name__ == "__main__":
    main()
