"""The ways into the window. Importing this module needs no display and no OpenGL."""

from typing import TYPE_CHECKING

from ..core.errors import UnavailableError
from ..render.opengl import OPENGL_HELP
from .options import WindowOptions

if TYPE_CHECKING:
    from ..ergonomics.task import Task
    from ..pipeline.live import LiveSession


def require_display() -> None:
    """Raise ``UnavailableError``, saying what to install, unless there is a screen to open a window on."""
    try:
        import pyglet

        pyglet.options.shadow_window = pyglet.options.debug_gl = False
        import pyglet.window

        pyglet.display.get_display()
    except ImportError as error:
        raise UnavailableError(f"The window needs OpenGL and X11 ({error}). {OPENGL_HELP}") from error
    except Exception as error:  # Each platform has its own class.
        raise UnavailableError(
            f"There is no display to open a window on ({error}). Run this on a desktop. "
            "analyze, export and demo --headless need no display."
        ) from error


def watch_live(session: "LiveSession", options: WindowOptions, task: "Task | None" = None) -> "Task":
    """Show a session that has been entered, until it ends or the window is closed. Call from the main thread.

    Returns ``task`` with the loads that the user entered, for scoring the session's result. Call ``require_display``
    first, to fail before the camera starts.
    """
    require_display()
    from .display import Display
    from .live_screen import LiveScreen

    with Display(options.scale) as display, LiveScreen(display, session, options, task) as screen:
        display.run(screen)
    return screen.task
