"""The ways into the window. Importing this module needs no display and no OpenGL."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError, UnavailableError
from ..core.language import _
from ..core.result_folder import is_study
from ..core.workers import usable_cores
from ..render.opengl import OPENGL_HELP
from .options import WindowOptions
from .toolkit.jobs import Job

if TYPE_CHECKING:
    from ..capture.hints import CameraHints
    from ..core.things import Things
    from ..design.rehearsal import Rehearsal
    from ..ergonomics.settings import ScoreSettings
    from ..ergonomics.task.rows import Task
    from ..pipeline.online.session import LiveSession
    from ..pipeline.settings import TrackSettings
    from ..results.result import Result

_WITHOUT = _("analyze, export and demo --headless need no display.")


def require_display() -> None:
    """Raise ``UnavailableError``, saying what to do, unless a window with OpenGL 3.3 can be opened."""
    import pyglet

    pyglet.options.shadow_window = pyglet.options.debug_gl = False
    try:
        import pyglet.display

        pyglet.display.get_display()
    except Exception as error:  # Each platform has its own class.
        raise UnavailableError(
            _("There is no display to open a window on ({error}). {advice}", error=error, advice=_WITHOUT)
        ) from error
    if find_spec("imgui_bundle") is None:
        raise UnavailableError(
            _("The window needs imgui-bundle, and so Python 3.11 or newer and no Intel Mac. {advice}", advice=_WITHOUT)
        )
    try:
        from .toolkit.display import window_renderer

        window_renderer()
    except Exception as error:
        raise UnavailableError(
            _("The window needs OpenGL 3.3 ({error}). {advice}", error=error, advice=OPENGL_HELP)
        ) from error


def replay(
    path: Path | str | None = None,
    options: WindowOptions | None = None,
    *,
    out: Path | str | None = None,
    settings: "TrackSettings | None" = None,
    hints: "CameraHints | None" = None,
) -> None:
    """Review a recording or a result until the window is closed. Call from the main thread.

    A recording is analysed first, into ``out``, or else into results/ beside it.
    """
    if path is not None and not Path(path).exists():
        raise InputError(_("{path} does not exist.", path=path))
    if path is not None and is_study(Path(path)):
        return edit_study(path, options)
    options = options or WindowOptions()
    result_of = partial(_result_of, options.lang, None if out is None else Path(out), settings, hints)
    show_result(None if path is None else partial(result_of, Path(path)), options, result_of)


def _result_of(
    lang: str | None,
    out: Path | None,
    settings: "TrackSettings | None",
    hints: "CameraHints | None",
    path: Path,
    job: Job,
) -> "Result":
    from ..capture.hints import CameraHints
    from ..pipeline.settings import TrackSettings
    from .replay.opener import ResultOpener

    return ResultOpener(out, settings or TrackSettings(), hints or CameraHints(), lang).result_of(path, job)


def show_result(
    make_result: "Callable[[Job], Result] | None",
    options: WindowOptions,
    result_of: "Callable[[Path, Job], Result] | None" = None,
) -> None:
    """Open the window at once, and review what ``make_result`` makes meanwhile. Call from the main thread.

    ``result_of`` makes the result of a path that the user opens later.
    """
    require_display()
    from .replay.window import ReplayWindow
    from .toolkit.display import Display

    result_of = result_of or partial(_result_of, options.lang, None, None, None)
    with Display(options.scale) as display, ReplayWindow(display, options, result_of) as window:
        if make_result:
            window.open(make_result, raise_errors=True)
        display.run(window)


def edit_study(folder: Path | str, options: WindowOptions | None = None) -> None:
    """Edit a study until the window is closed. Call from the main thread."""
    from ..study.study import Study

    study, options = Study(folder, jobs=usable_cores()), options or WindowOptions()
    require_display()
    from .study.window import StudyWindow
    from .toolkit.display import Display

    with Display(options.scale) as display, StudyWindow(display, study, options) as window:
        display.run(window)


def watch_live(
    session: "LiveSession",
    options: WindowOptions,
    task: "Task",
    scoring: "ScoreSettings",
    on_task: "Callable[[Task], None] | None" = None,
    on_scene: "Callable[[Things], None] | None" = None,
    rehearsal: "Rehearsal | None" = None,
) -> "Task":
    """Show a session that has been entered, until it ends or the window is closed. Call from the main thread.

    Returns ``task`` with the loads that the user entered, for scoring the session's result. ``on_task`` is given
    it on the way, and ``on_scene`` the scene. The ``rehearsal`` keeps the lifts of the scene's boxes.
    """
    require_display()
    from .live.scores import LiveScores
    from .live.window import LiveWindow
    from .toolkit.display import Display

    with Display(options.scale) as display, LiveScores(session, task, scoring, on_task, rehearsal) as scores:
        display.run(LiveWindow(display, session, scores, options, on_scene))
    return scores.task
