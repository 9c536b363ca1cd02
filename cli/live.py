"""``ergodepth live``."""

import argparse
import math
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..analysis.live_saving import LiveSaver
from ..analysis.recording import folder_names
from ..capture.files.recorder import require_recordable
from ..capture.hints import CameraHints
from ..core.errors import ErgodepthError, InputError, UnavailableError
from ..core.language import _, joined
from ..core.things import with_things
from ..design.rehearsal import Rehearsal
from ..ergonomics.settings import DEFAULT_SETTINGS
from ..ergonomics.task.files import as_task
from ..gui.entry import require_display, watch_live
from ..gui.options import WindowOptions
from ..pipeline.online.session import RECORDINGS, LiveSession, dated_name
from ..results.store.folder import spare_name
from ..results.store.scene import stored_scene
from .design_options import add_scene_arguments, scene_things
from .recording_options import camera_hints
from .scoring_options import (
    add_report_arguments,
    add_scoring_arguments,
    save_and_print,
    score_settings,
    setting_changes,
)
from .source_options import above_zero, add_source_arguments, report_session, running, tracking_session
from .terminal import Terminal
from .tracking_options import add_tracking_options, track_settings
from .window_options import add_window_arguments, window_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", type=Path, metavar="FILE.mcap", help="also record every frame")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE.mcap if it exists")
    parser.add_argument(
        "--out", type=Path, default=RECORDINGS, metavar="DIR", help=f"the result goes in here (default: {RECORDINGS})"
    )
    parser.add_argument("--seconds", type=above_zero, metavar="N", help="stop after this long")
    parser.add_argument("--headless", action="store_true", help="print posture and rate, and open no window")
    add_tracking_options(parser)
    add_scoring_arguments(parser)
    add_report_arguments(parser)
    add_window_arguments(parser)
    parser.add_argument("--other-bodies", action="store_true", help="a small woman and a large man do the work too")
    parser.add_argument("--worker-view", action="store_true", help="fill the screen with advice for the worker")
    parser.add_argument("--sound", action="store_true", help="beep when the risk rises")
    add_scene_arguments(parser)
    add_source_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    # Whatever can be refused is refused now, not after an hour of someone's work.
    if options.record is not None:
        require_recordable(options.record, overwrite=options.overwrite, source_path=options.source)
    if options.out.exists() and not options.out.is_dir():
        raise InputError(_("{path} is a file. --out takes a folder.", path=options.out))
    named = options.record or options.source or Path(dated_name())
    task, scoring = as_task(options.task).for_recording(named.stem, math.inf), score_settings(options, DEFAULT_SETTINGS)
    window = _window(options, terminal)
    things = window.scene if window else scene_things(options)
    session = tracking_session(options)
    options.out.mkdir(parents=True, exist_ok=True)
    if options.record is not None:
        session.start_recording(options.record, overwrite=options.overwrite)
    played = options.source, camera_hints(options) if options.source else CameraHints()
    folder, settings = options.out / folder_names([named], options.out)[0], track_settings(options, causal=True)
    saver = LiveSaver(session, folder, settings, task, setting_changes(options), options.report_lang, played)
    saver.scene = with_things(stored_scene(folder) or (), things)
    rehearsal = Rehearsal(saver.scene)
    saver.finish = rehearsal.result
    with running(session, terminal), saver:
        if window is not None:
            saver.task = watch_live(
                session,
                replace(window, scene=saver.scene),
                task,
                scoring,
                partial(setattr, saver, "task"),
                partial(setattr, saver, "scene"),
                rehearsal,
            )
        else:
            _print_progress(session, terminal)
    try:
        _store(saver, options, terminal)
    except (ErgodepthError, OSError) as error:
        session.error = session.error or error
    return report_session(session, terminal)


def _window(options: argparse.Namespace, terminal: Terminal) -> WindowOptions | None:
    if options.headless:
        return None
    try:
        require_display()
    except UnavailableError as error:
        terminal.note(error)
        terminal.note(_("Printing posture and rate instead."))
        return None
    return window_options(options)


def _print_progress(session: LiveSession, terminal: Terminal) -> None:
    told = {"nobody"}  # The posture says so.
    ended = False
    while not ended:
        ended = session.wait(1.0)
        if (view := session.latest()) is None:
            continue
        line = _(
            "{time_s:8.1f} s  {posture:8} {rate_fps:5.1f} fps  {skipped} skipped",
            time_s=view.frame.time_s,
            posture=view.observation.posture,
            rate_fps=session.rate_fps,
            skipped=session.skipped,
        )
        terminal.outcome(joined("  ", filter(None, (line, session.status))))
        for check in session.placement():
            if not check.ok and check.key not in told:
                told.add(check.key)
                terminal.note(check.text)


def _store(saver: LiveSaver, options: argparse.Namespace, terminal: Terminal) -> None:
    if result := saver.result():
        try:
            save_and_print(result, saver.folder, options, terminal)
        except UnavailableError as error:  # A session cannot be had again, so it goes beside the folder that is in use.
            terminal.note(error)
            save_and_print(result, spare_name(saver.folder, "whole"), options, terminal)
