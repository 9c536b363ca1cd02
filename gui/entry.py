"""The ways into the window. Importing this module needs no display and no OpenGL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError, UnavailableError
from ..core.language import _, system_language
from ..render.opengl import OPENGL_HELP
from .app.preferences import Preferences
from .app.preparation import Preparation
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
    from .app.application import Application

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


def application(
    path: Path | str | None = None, options: WindowOptions | None = None, *, played: Path | str | None = None
) -> None:
    """Run the application until its window is closed. Call from the main thread.

    Args:
        path: Anything to open at once. With None, the first page shows.
        options: With no language, it is the one that the user last chose, or else the system's.
        played: A recording that Record plays in place of a camera.
    """
    options = options or WindowOptions()
    options = replace(options, lang=options.lang or Preferences().lang or system_language())
    with _window(options, played=None if played is None else Path(played), prepares=True) as window:
        if path is not None:
            window.open(Path(path))


def replay(
    path: Path | str | None = None,
    options: WindowOptions | None = None,
    *,
    out: Path | str | None = None,
    settings: "TrackSettings | None" = None,
    hints: "CameraHints | None" = None,
) -> None:
    """Review a recording, a result or a study until the window is closed. Call from the main thread.

    A recording is analysed first, into ``out``, or else into results/ beside it.
    """
    if path is not None and not Path(path).exists():
        raise InputError(_("{path} does not exist.", path=path))
    with _window(options or WindowOptions(), None if out is None else Path(out), settings, hints) as window:
        if path is not None:
            window.open(Path(path), raise_errors=True)


def show_result(make_result: "Callable[[Job], Result]", options: WindowOptions) -> None:
    """Open the window at once, and review what ``make_result`` makes meanwhile. Call from the main thread."""
    with _window(options) as window:
        window.review(make_result, raise_errors=True)


def edit_study(folder: Path | str, options: WindowOptions | None = None) -> None:
    """Edit a study until the window is closed. Call from the main thread."""
    from ..study.study import Study

    replay(Study(folder).folder, options)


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
    from .live.page import LivePage
    from .live.scores import LiveScores

    with LiveScores(session, task, scoring, on_task, rehearsal) as scores, _window(options) as window:
        window.show(LivePage(window.ui, session, scores, options, on_scene))
    return scores.task


@contextmanager
def _window(
    options: WindowOptions,
    out: Path | None = None,
    settings: "TrackSettings | None" = None,
    hints: "CameraHints | None" = None,
    *,
    played: Path | None = None,
    prepares: bool = False,
) -> Iterator["Application"]:
    """Yield the application for choosing its page, and then run it until it is closed."""
    require_display()
    from .app.application import Application
    from .app.opening import Analysis
    from .toolkit.display import Display

    preparation, analysis = Preparation(), Analysis(out, settings, hints)
    with (
        Display(options.scale) as display,
        Application(display, options, analysis, played=played, preparation=preparation) as window,
    ):
        yield window
        display.show(window)
        with preparation if prepares else nullcontext():
            display.run(window)
