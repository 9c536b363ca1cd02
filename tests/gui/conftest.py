import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from importlib.util import find_spec
from unittest import mock

import numpy as np
import platformdirs
import pytest

if HAS_GUI := find_spec("imgui_bundle") is not None:
    from imgui_bundle import imgui, implot
else:
    collect_ignore_glob = ["*_window.py"]

from ergodepth.analysis.saving import save_result
from ergodepth.capture.files.convert import write_recording
from ergodepth.core.joints import Joint, Source
from ergodepth.gui.entry import require_display
from ergodepth.gui.options import WindowOptions
from ergodepth.gui.panels.timeline_rows import Row
from ergodepth.results.result import Result
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.shot import SMALL, Shot

WIDGETS = (
    "button", "input_text", "input_text_with_hint", "begin_tab_item", "begin_combo", "selectable", "menu_item_simple",
    "collapsing_header", "image", "invisible_button",
)  # fmt: skip
ICONS = re.compile("[\ue000-\uf8ff]")
WRITERS = (*WIDGETS, "text_unformatted", "text_disabled", "separator_text", "checkbox")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The window's preferences and new work go here. The machine code stays where it is."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(platformdirs.user_cache_path()))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder := tmp_path / "home"))
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def x_display():
    """A screen of our own, which lasts as long as this process is connected to it."""
    if not (HAS_GUI and shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs imgui-bundle, Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-terminate", "-nolisten", "tcp", "-screen", "0", "2560x1440x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout as told:
        name = f":{int(told.readline())}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", name)
        require_display()
    return name


@pytest.fixture(scope="session")
def stored_once(short_cycle, tmp_path_factory):
    """The lift's recording and a result of its true motion, whose legs are templates for the last second."""
    folder = tmp_path_factory.mktemp("stored")
    write_recording(short_cycle.recording, folder / "lift.npz")
    sources = short_cycle.truth.sources.copy()
    sources[-15:, [Joint.LEFT_KNEE, Joint.RIGHT_KNEE, Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]] = Source.TEMPLATE
    result = Result(replace(short_cycle.truth, sources=sources), short_cycle.body, folder / "lift.npz")
    save_result(result, folder / "results" / "lift", report=False)
    return folder


@pytest.fixture(scope="session")
def lift_between_rests():
    """The true motion of one lift, with the worker standing still for two seconds before and after."""
    lift = action_sequence(0, Shot(SMALL, fps=15), ["lift"])
    frames = np.arange(-30, len(lift.truth.time_s) + 30).clip(0, len(lift.truth.time_s) - 1)
    return Result(replace(lift.truth.at(frames), time_s=np.arange(len(frames)) / 15), lift.body)


@pytest.fixture
def folder(stored_once, tmp_path):
    return shutil.copytree(stored_once / "results" / "lift", tmp_path / "results" / "lift")


class User:
    """Works a real window through the X server. Widgets are found by noting where ImGui puts them."""

    def __init__(self, display, window, x_display, patch):
        self.display, self.window, self._places = display, window, {}
        self._scrolled, self.texts = {}, []
        """All that was written in the last frame."""
        self.written, self.clipped = set(), set()
        """All that was ever written; and what did not fit its button or its panel."""
        for name in WRITERS:
            patch.setattr(imgui, name, self._reading(getattr(imgui, name), name == "button"))
        self._environment = {**os.environ, "DISPLAY": x_display}
        for name in WIDGETS:
            patch.setattr(imgui, name, self._noting(getattr(imgui, name)))
        patch.setattr(implot, "end_plot", self._noting_plot(implot.end_plot))
        imgui.get_io().mouse_double_click_time = 0
        self.look()
        self.point(300, 20)

    def _noting(self, widget):
        def noted(label, *arguments, **options):
            answer = widget(label, *arguments, **options)
            name = label.split("##")[-1].lstrip("#") if isinstance(label, str) else "image"
            name = f"{name} again" if name in self._places else name  # The second of its name.
            self._places.setdefault(name, (imgui.get_item_rect_min() + imgui.get_item_rect_max()) * 0.5)
            if (window := imgui.internal.get_current_window()).scroll_max.y:
                self._scrolled.setdefault(name, window)
            return answer

        return noted

    def _reading(self, writer, button):
        def read(*arguments, **options):
            texts = [each.partition("##")[0] for each in arguments if isinstance(each, str)]
            self.texts += [ICONS.sub("", each).strip() for each in texts]
            answer = writer(*arguments, **options)
            window, size = imgui.internal.get_current_window(), imgui.get_item_rect_size()
            # A box that is as large as its contents takes a frame to grow.
            fixed = not (window.hidden or window.flags & imgui.WindowFlags_.always_auto_resize)
            beyond = fixed and imgui.get_item_rect_min().x + size.x > window.pos.x + window.size.x + 4
            if any(texts) and (beyond or (button and imgui.calc_text_size(texts[0]).x > size.x)):
                self._too_wide.append(texts[0])
            return answer

        return read

    def _noting_plot(self, end_plot):
        def noted():
            self._plot = implot.get_plot_pos(), implot.get_plot_size()
            end_plot()

        return noted

    def look(self):
        """Draw until every event has been taken in. Only the last frame's panels are painted, which is slow."""
        for last in (False, True):
            self.display.window.dispatch_events()
            while imgui.get_current_context().input_events_queue.size() or last:
                self._places.clear()
                self._scrolled.clear()
                self.texts, self._too_wide = [], []
                with nullcontext() if last else mock.patch.object(self.display.painter, "paint", lambda *_: None):
                    self.display.draw(self.window)
                if last:
                    break
        self.written.update(self.texts)
        self.clipped.update(self._too_wide)

    @property
    def page(self):
        return self.window.page

    def picture(self):
        self.look()
        return self.display.screenshot()

    def until(self, condition, every_s=0.1):
        deadline_s = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline_s
            time.sleep(every_s)
            self.look()
        self.look()

    def rest(self):
        """Wait for all that the window is working on."""
        self.look()
        self.until(lambda: not self.window.busy)

    def settle(self):
        """Wait until the last edit has been scored, and return the result."""
        self.until(lambda: not self.page.scoring, 0.02)
        return self.page.result

    def do(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True)
        self.look()

    def _to(self, x, y):
        (left, top), scale = self.display.window.get_location(), imgui.get_io().display_framebuffer_scale.x
        return "mousemove", round(left + scale * x), round(top + scale * y)

    def point(self, x, y):
        self.do(*self._to(x, y))

    def press(self, *keys):
        for key in keys:
            self.do("key", key)

    def place_of(self, name):
        """A widget of the tools is first scrolled into view."""
        self.look()
        y, scrolled = self._places[name].y, self._scrolled.get(name)
        if scrolled and not scrolled.pos.y + 12 < y < scrolled.pos.y + scrolled.size.y - 12:
            imgui.internal.set_scroll_y(scrolled, scrolled.scroll.y + y - scrolled.pos.y - scrolled.size.y / 2)
            self.look()
        return self._places[name]

    def click(self, place):
        self.point(*self.place_of(place) if isinstance(place, str) else place)
        self.do("click", 1)

    def enter(self, name, text):
        self.click(name)
        self.do("type", "--delay", 1, "--", text)
        self.press("Return")

    def drag(self, start, end, button=1):
        self.point(*start)
        self.do("mousedown", button)
        self.point(*end)
        self.do("mouseup", button)

    def on_timeline(self, share, row=Row.SEEN):
        (corner, size), rows = self._plot, self.page.timeline.plot.rows
        return corner.x + share * size.x, corner.y + (rows.index(row) + 0.5) / len(rows) * size.y

    def drop(self, path):
        self.display.window.dispatch_event("on_file_drop", 0, 0, [str(path)])
        self.rest()

    def choose(self, path):
        """Type a path into the file dialog, which has just been asked for."""
        self.look()
        self.do("type", "--delay", 1, "--", path)
        self.click("Choose this path")


@pytest.fixture
def working(x_display, monkeypatch):
    """Opens the application, and yields its user. ``page`` makes what it shows in place of its first page."""

    @contextmanager
    def open_window(page=None, scale=1, played=None, **options):
        from ergodepth.gui.app.application import Application
        from ergodepth.gui.toolkit.display import Display

        options = WindowOptions(**options)
        with (
            Display(scale) as display,
            Application(display, options, played=played) as window,
            pytest.MonkeyPatch.context() as patch,
        ):
            if page:
                window.show(page(window.ui, options))
            yield User(display, window, x_display, patch)
            assert display.context.error == "GL_NO_ERROR"

    monkeypatch.setenv("DISPLAY", x_display)
    return open_window


@pytest.fixture
def reviewing(working):
    """Opens the application on a path, at its first frame. It may then go on to a step."""

    @contextmanager
    def open_review(path, step=None, scale=1, **options):
        with working(scale=scale, **options) as user:
            user.drop(path)
            user.press("Home")
            if step:
                user.click(f"step {step}")
            yield user

    return open_review
