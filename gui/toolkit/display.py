"""The pyglet window with its OpenGL and ImGui contexts, and its loop. Importing this module opens the display."""

import sys
import time
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Protocol

import moderngl
import numpy as np
import pyglet.gl
import pyglet.image
import pyglet.window
from imgui_bundle import imgui, implot

from ...core.arrays import Bytes
from ...render.colours import BACKDROP
from ...render.opengl import is_software
from .emblem import emblem
from .gui_input import GuiInput
from .gui_painter import GuiPainter
from .input_method import allow_input_method
from .theme import set_up_gui

if TYPE_CHECKING:
    from ...render.scene import Scene

SIZE = (1280, 720)
SMALLEST = (1024, 600)
"""In points, which are ``scale`` pixels wide."""
_SHORTEST_FRAME_S, _POLL_S = 1 / 62, 0.002
_AWAKE_S = 0.8
"""How long after an event frames are still drawn: long enough for a tooltip to come."""
_IDLE_FRAME_S = 0.25
_ICON = 64
_WANTED: dict[str, Any] = {"double_buffer": True, "depth_size": 24, "major_version": 3, "minor_version": 3}
_Config: Any = pyglet.gl.Config  # Annotated as abstract, though it is how one asks for a configuration.


class WindowContent(Protocol):
    """What a ``Display`` shows."""

    @property
    def needs_redraw(self) -> bool:
        """Whether the picture would change though the user does nothing."""

    def draw(self) -> None:
        """Lay out one frame with ImGui."""


def _screen() -> Any:
    return pyglet.display.get_display().get_default_screen()


@cache
def window_renderer() -> str:
    """Return the name of what would draw a window. Raises whatever pyglet does if nothing can."""
    probe = pyglet.window.Window(16, 16, visible=False, config=_screen().get_best_config(_Config(**_WANTED)))
    try:
        return str(probe.context.get_info().get_renderer())
    finally:
        probe.close()


def _open_window(scale: float | None) -> pyglet.window.BaseWindow:
    screen, smooth = _screen(), _Config(sample_buffers=1, samples=4, **_WANTED)
    configs = [] if is_software(window_renderer()) else screen.get_matching_configs(smooth)
    config = configs[0] if configs else screen.get_best_config(_Config(**_WANTED))
    # macOS sizes windows in points itself.
    factor = 1.0 if sys.platform == "darwin" else scale or screen.get_scale()
    width, height = min(round(SIZE[0] * factor), screen.width), min(round(SIZE[1] * factor), screen.height)
    window: pyglet.window.BaseWindow = pyglet.window.Window(
        width, height, "ergodepth", resizable=True, file_drops=True, config=config
    )
    window.set_minimum_size(min(round(SMALLEST[0] * factor), width), min(round(SMALLEST[1] * factor), height))
    window.set_icon(pyglet.image.ImageData(_ICON, _ICON, "RGBA", emblem(_ICON).tobytes(), -4 * _ICON))
    return window


class Display:
    """An open window, as a context manager. ``scale`` is the pixels in a point; None takes the screen's."""

    def __init__(self, scale: float | None = None) -> None:
        self.window = _open_window(scale)
        self._scale = scale
        libraries: dict[str, Any] = {"libgl": "libGL.so.1", "libx11": "libX11.so.6"} if sys.platform == "linux" else {}
        self.context = moderngl.create_context(require=330, **libraries)
        self._gui, self._plots = imgui.create_context(), implot.create_context()
        self.bold = set_up_gui()
        self.painter = GuiPainter(self.context)
        self.input = GuiInput(self.window)
        self.window.push_handlers(self.input)
        self.frames, self._typing = 0, True
        self._drawn_s = time.monotonic()
        self._measure()

    def _measure(self) -> None:
        """Tell ImGui the window's size in points, and the scale."""
        io = imgui.get_io()
        columns, rows = self.window.get_framebuffer_size()
        self._pixels = max(columns, 1), max(rows, 1)
        # On a small screen the panels shrink rather than cover the scene.
        fitting = max(min(columns / SMALLEST[0], rows / SMALLEST[1]), 0.5)
        scale = min(self._scale or self.window.scale, fitting)
        io.display_size = imgui.ImVec2(self._pixels[0] / scale, self._pixels[1] / scale)
        io.display_framebuffer_scale = imgui.ImVec2(scale, scale)

    def run(self, content: WindowContent) -> None:
        """Draw until the window is asked to close. A picture that has not changed is left alone, to spare the CPU."""
        while not self.input.closing:
            self.window.dispatch_events()
            now_s = time.monotonic()
            wanted = content.needs_redraw or now_s - self.input.last_event_s < _AWAKE_S
            if now_s - self._drawn_s >= (_SHORTEST_FRAME_S if wanted else _IDLE_FRAME_S):
                self.show(content)
            else:
                time.sleep(_POLL_S)

    def show(self, content: WindowContent) -> None:
        """Draw one frame, and put it on the screen."""
        self.draw(content)
        self.window.flip()

    def draw(self, content: WindowContent) -> None:
        """Draw one frame into the back buffer."""
        self._measure()
        now_s, target = time.monotonic(), self.context.screen
        imgui.get_io().delta_time, self._drawn_s = max(now_s - self._drawn_s, 1e-4), now_s
        # Panels and scene share one ground: software OpenGL clears a whole window far faster than it fills a part.
        target.viewport = target.scissor = (0, 0, *self._pixels)
        target.clear(BACKDROP[0], BACKDROP[1], BACKDROP[2], 1.0)
        imgui.new_frame()
        content.draw()
        imgui.render()
        self.painter.paint(imgui.get_draw_data(), target, self._pixels)
        self.frames += 1
        if (typing := imgui.get_io().want_text_input) != self._typing:
            self._typing = typing
            allow_input_method(self.window, typing)

    @cached_property
    def scene(self) -> "Scene":
        """The renderer of the 3D view, made when first needed."""
        from ...render.scene import Scene  # With it comes Numba, which the first frame need not wait for.

        return Scene(self.context)

    def viewport(self, left: float, top: float, width: float, height: float) -> tuple[int, int, int, int]:
        """Return OpenGL's left, bottom, columns and rows for a box in points."""
        scale = imgui.get_io().display_framebuffer_scale.x
        bottom = self._pixels[1] - round((top + height) * scale)
        return round(left * scale), bottom, max(round(width * scale), 1), max(round(height * scale), 1)

    def screenshot(self) -> Bytes:
        """Return the (rows, columns, 3) RGB of the frame just drawn, before it is flipped."""
        pixels = np.empty((*self._pixels[::-1], 4), np.uint8)
        pyglet.gl.glReadPixels(0, 0, *self._pixels, pyglet.gl.GL_RGBA, pyglet.gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return np.ascontiguousarray(pixels[::-1, :, :3])

    def __enter__(self) -> "Display":
        return self

    def __exit__(self, *_: object) -> None:
        implot.destroy_context(self._plots)
        imgui.destroy_context(self._gui)
        self.window.close()
