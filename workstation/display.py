"""The pyglet window with its OpenGL context and its ImGui context. Importing this module opens the display."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import imgui_bundle
import moderngl
import pyglet.gl
import pyglet.window
from imgui_bundle import imgui

from ..core.arrays import Bytes, Floats
from ..render.figure import Actor
from ..render.lettering import HANGUL_FONT
from ..render.opengl import is_software, read_picture
from ..render.scene import Scene
from ..render.viewpoint import Viewpoint
from .gui_input import GuiInput
from .gui_painter import GuiPainter

SIZE = (1280, 720)
SMALLEST = (960, 560)
"""In points, which are ``scale`` pixels wide."""
FONT_POINTS = 15


def _open_window(scale: float | None) -> pyglet.window.BaseWindow:
    # pyglet's hidden first window already knows who draws.
    software = is_software(pyglet.gl.gl_info.get_renderer())
    wanted: dict[str, Any] = {"double_buffer": True, "depth_size": 24, "major_version": 3, "minor_version": 3}
    screen = pyglet.display.get_display().get_default_screen()
    smooth = [] if software else screen.get_matching_configs(pyglet.gl.Config(sample_buffers=1, samples=4, **wanted))
    config = smooth[0] if smooth else screen.get_best_config(pyglet.gl.Config(**wanted))
    # macOS sizes windows in points itself.
    factor = 1.0 if sys.platform == "darwin" else scale or screen.get_scale()
    width, height = min(round(SIZE[0] * factor), screen.width), min(round(SIZE[1] * factor), screen.height)
    window = pyglet.window.Window(width, height, "ergodepth", resizable=True, file_drops=True, config=config)
    window.set_minimum_size(min(round(SMALLEST[0] * factor), width), min(round(SMALLEST[1] * factor), height))
    return window


def _set_up_gui() -> None:
    io = imgui.get_io()
    io.set_ini_filename("")
    latin = Path(imgui_bundle.__file__).parent / "assets/fonts/Roboto/Roboto-Regular.ttf"
    io.fonts.add_font_from_file_ttf(str(latin), FONT_POINTS)
    fallback = imgui.ImFontConfig()
    fallback.merge_mode = True
    io.fonts.add_font_from_file_ttf(str(HANGUL_FONT), FONT_POINTS, fallback)
    style = imgui.get_style()
    style.font_size_base = FONT_POINTS
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 3
    style.window_border_size = 0
    style.frame_padding = imgui.ImVec2(7, 3)
    style.set_color_(imgui.Col_.text_disabled, imgui.ImVec4(0.62, 0.65, 0.7, 1))
    for part in (imgui.Col_.window_bg, imgui.Col_.popup_bg):
        style.set_color_(part, imgui.ImVec4(0.11, 0.12, 0.14, 1))


class Display:
    """``scale`` is the pixels in a point; None takes the screen's."""

    def __init__(self, scale: float | None = None) -> None:
        self.window = _open_window(scale)
        self._scale = scale
        libraries: dict[str, Any] = {"libgl": "libGL.so.1", "libx11": "libX11.so.6"} if sys.platform == "linux" else {}
        self.context = moderngl.create_context(require=330, **libraries)
        self._gui = imgui.create_context()
        _set_up_gui()
        self.painter = GuiPainter(self.context)
        self.input = GuiInput(self.window)
        self.window.push_handlers(self.input)
        self._scene = Scene(self.context)
        self._last_frame_s = time.monotonic()
        self._measure()

    def _measure(self) -> None:
        io, scale = imgui.get_io(), self._scale or self.window.scale
        columns, rows = self.window.get_framebuffer_size()
        self._pixels = max(columns, 1), max(rows, 1)
        io.display_size = imgui.ImVec2(self._pixels[0] / scale, self._pixels[1] / scale)
        io.display_framebuffer_scale = imgui.ImVec2(scale, scale)

    @contextmanager
    def frame(self) -> Iterator[None]:
        """Draw the scene and lay out the panels inside this block; then call ``window.flip``."""
        self._measure()
        now_s = time.monotonic()
        imgui.get_io().delta_time, self._last_frame_s = max(now_s - self._last_frame_s, 1e-4), now_s
        imgui.new_frame()
        yield
        imgui.render()
        self.painter.paint(imgui.get_draw_data(), self.context.screen, self._pixels)

    def draw_scene(self, viewpoint: Viewpoint, actors: Sequence[Actor], points: Floats | None) -> None:
        """Draw behind the current ImGui window."""
        corner, size, scale = (
            imgui.get_window_pos(),
            imgui.get_window_size(),
            imgui.get_io().display_framebuffer_scale.x,
        )
        left, bottom = corner.x * scale, self._pixels[1] - (corner.y + size.y) * scale
        viewport = round(left), round(bottom), max(round(size.x * scale), 1), max(round(size.y * scale), 1)
        self._scene.draw(self.context.screen, viewport, viewpoint, actors, points)

    def screenshot(self) -> Bytes:
        """Return the frame just drawn, before it is flipped."""
        return read_picture(self.context.screen)

    def __enter__(self) -> "Display":
        return self

    def __exit__(self, *_: object) -> None:
        imgui.destroy_context(self._gui)
        self.window.close()
