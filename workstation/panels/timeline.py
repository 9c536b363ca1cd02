"""The timeline, as an ImPlot plot of ``Bands``, and the buttons that play it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from imgui_bundle import imgui, implot

from ...core.arrays import Bytes
from ...results.result import Result
from ...results.words import clock
from ..toolkit import theme
from ..toolkit.ui import Ui, enabled, tip, write
from .bands import EXCLUDED, ROWS, Bands
from .edits import Span
from .playhead import SPEEDS, Playhead

_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 86400)
_TICK_POINTS = 80
_SELECTING_ROWS = ("Labels", "Task")
_X, _Y = implot.ImAxis_.x1, implot.ImAxis_.y1
_A = implot.AxisFlags_
_PLAIN_AXIS = _A.no_grid_lines | _A.no_tick_marks | _A.no_menus | _A.no_highlight | _A.no_side_switch


class Chart:
    """Shows bands over time. The picture is made again only when they, the span or the width change."""

    def __init__(self, ui: Ui, rows: tuple[str, ...]) -> None:
        self._ui, self.rows = ui, rows
        self.span, self._columns = Span(0.0, 1.0), 800
        self._key: tuple[Bands, Span, int] | None = None
        self._drawn: tuple[Bytes, list[tuple[int, int, int, str]]]

    @contextmanager
    def plot(self, bands: Bands, within: Span, show: Span | None) -> Iterator[bool]:
        """Yield whether the plot is open. ``show`` moves the view, which is otherwise the user's to zoom."""
        ui, rows = self._ui, self.rows
        imgui.push_font(None, 13)
        if opened := implot.begin_plot("##timeline", (-1, -1), implot.Flags_.canvas_only | implot.Flags_.no_frame):
            self.span = show or self.span
            implot.setup_axes("", "", _PLAIN_AXIS, _PLAIN_AXIS | _A.lock)
            implot.setup_axis_limits(_X, *self.span, implot.Cond_.always if show else implot.Cond_.once)
            implot.setup_axis_limits_constraints(_X, *within)
            implot.setup_axis_zoom_constraints(_X, min(0.5, within.end_s - within.start_s), math.inf)
            implot.setup_axis_limits(_Y, -len(rows), 0, implot.Cond_.always)
            implot.setup_axis_ticks(_Y, [-0.5 - at for at in range(len(rows))], [ui.say(row) for row in rows])
            implot.setup_axis_ticks(_X, *self._ticks())
            limits = implot.get_plot_limits().x
            self.span, self._columns = Span(limits.min, limits.max), max(round(implot.get_plot_size().x), 1)
            self._paint(bands)
        yield opened
        if opened:
            implot.end_plot()
        imgui.pop_font()

    def _ticks(self) -> tuple[list[float], list[str]]:
        start_s, end_s = self.span
        step_s = next((step for step in _STEPS_S if step * self._columns >= _TICK_POINTS * (end_s - start_s)), end_s)
        ticks_s = (np.arange(max(math.floor(start_s / step_s), 0), end_s / step_s + 1) * step_s).tolist()
        return ticks_s, [clock(tick_s) if step_s < 1 else clock(tick_s)[:-2] for tick_s in ticks_s]

    def _paint(self, bands: Bands) -> None:
        ui, (start_s, end_s) = self._ui, self.span
        if self._key != (bands, self.span, self._columns):
            self._key, self._drawn = (bands, self.span, self._columns), bands.drawn(self.rows, self.span, self._columns)
        picture, runs = self._drawn
        corners = implot.Point(start_s, -len(self.rows)), implot.Point(end_s, 0)
        implot.plot_image("bands", ui.display.painter.picture("bands", picture), *corners)
        for row, first, width, name in runs:
            text = (
                ui.say("Excluded") if name == EXCLUDED else name if self.rows[row] == "Task" else ui.words.posture(name)
            )
            if imgui.calc_text_size(text).x + 4 <= width:
                implot.plot_text(text, start_s + (end_s - start_s) * (first + width / 2) / self._columns, -0.5 - row)


class Timeline:
    def __init__(self, ui: Ui, playhead: Playhead) -> None:
        self._ui, self._playhead, self.chart = ui, playhead, Chart(ui, ROWS)
        self._show: Span | None = playhead.whole
        self._anchor: int | None = None
        """The frame that a selection is being dragged from."""
        self._scrubbing = False
        self._shown_s = playhead.time_s

    def draw(self, result: Result, bands: Bands) -> None:
        playhead = self._playhead
        self._keys(result)
        self._transport(result)
        self._keep_in_view()
        with self.chart.plot(bands, playhead.whole, self._show) as opened:
            self._show = None
            if opened:
                self._marks(result)
                if not self._selection():
                    self._pointer(bands)
                implot.plot_inf_lines(
                    "now", np.array([playhead.time_s]), implot.Spec(line_color=theme.TEXT, line_weight=2)
                )

    def _keep_in_view(self) -> None:
        playhead, (start_s, end_s) = self._playhead, self.chart.span
        if playhead.time_s != self._shown_s and not start_s <= playhead.time_s <= end_s and not self._show:
            width_s, whole = end_s - start_s, playhead.whole
            start_s = min(max(playhead.time_s - 0.1 * width_s, whole.start_s), whole.end_s - width_s)
            self._show = Span(start_s, start_s + width_s)
        self._shown_s = playhead.time_s

    def _keys(self, result: Result) -> None:
        ui, playhead = self._ui, self._playhead
        for command, jump_s in {
            "Back one second": -1, "Forward one second": 1, "Go to the start": -math.inf, "Go to the end": math.inf
        }.items():  # fmt: skip
            if ui.pressed(command):
                playhead.go_to(playhead.frame_at(playhead.time_s + jump_s))
        playhead.change_speed(ui.pressed("Faster") - ui.pressed("Slower"))
        if ui.pressed("Previous worst moment"):
            playhead.go_among(list(result.findings.moments), -1)
        if ui.pressed("Previous lift"):
            playhead.go_among([lift.origin.frame for lift in result.assessment.lifts], -1)
        if ui.pressed("Select all"):
            playhead.select(0, playhead.frame_at(math.inf))

    def _transport(self, result: Result) -> None:
        ui, playhead = self._ui, self._playhead
        if ui.command("Previous frame", "backward_step", bare=True):
            playhead.go_to(playhead.frame - 1)
        if ui.command("Play or pause", "pause" if playhead.playing else "play", on=True, bare=True):
            playhead.toggle()
        if ui.command("Next frame", "forward_step", bare=True):
            playhead.go_to(playhead.frame + 1)
        playhead.looping ^= ui.command("Loop", "repeat", on=playhead.looping, bare=True)
        imgui.set_next_item_width(68)
        playhead.speed = SPEEDS[
            imgui.combo("##speed", SPEEDS.index(playhead.speed), [f"{speed:g}×" for speed in SPEEDS])[1]
        ]
        imgui.same_line(spacing=10)
        left, length = imgui.get_cursor_pos_x(), clock(playhead.whole.end_s)
        write(f"{clock(playhead.time_s)} / {length}")
        tip(ui.say("Frame {frame}", frame=playhead.frame))
        imgui.same_line(left + 2 * imgui.calc_text_size(length).x + 26)
        lifts = [lift.origin.frame for lift in result.assessment.lifts]
        for command, frames in (("Next worst moment", list(result.findings.moments)), ("Next lift", lifts)):
            with enabled(frames):
                if ui.command(command):
                    playhead.go_among(frames, 1)
        imgui.same_line(imgui.get_window_width() - 4 * 36 - 6)
        self._selecting()
        if ui.button("Show the whole recording", "left_right", bare=True):
            self._show = playhead.whole

    def _selecting(self) -> None:
        ui, playhead = self._ui, self._playhead
        (first, last), frame = playhead.selected_frames(), playhead.frame
        if ui.command("Start the selection here", "right_from_bracket", bare=True):
            playhead.select(frame, last if last >= frame else playhead.frame_at(math.inf))
        if ui.command("End the selection here", "right_to_bracket", bare=True):
            playhead.select(first if first <= frame else 0, frame)
        with enabled(playhead.selection):
            if ui.command("Clear the selection", "xmark", bare=True):
                playhead.selection = None

    def _marks(self, result: Result) -> None:
        times_s = np.array(result.assessment.time_s[list(result.findings.moments)], np.float64)
        look = implot.Spec(
            marker=implot.Marker_.diamond, marker_size=5, marker_fill_color=theme.WHITE, marker_line_color=theme.TEXT
        )
        implot.plot_scatter("worst", times_s, np.full(len(times_s), -0.5 - ROWS.index("Risk")), look)

    def _selection(self) -> bool:
        """Show the selection. Return whether the pointer is on one of its edges, which can be dragged."""
        playhead, busy = self._playhead, False
        if playhead.selection is None:
            return False
        look = implot.Spec(fill_color=theme.ACCENT, fill_alpha=0.22)
        implot.plot_shaded("selection", np.array(playhead.selection), np.zeros(2), -len(ROWS), look)
        frames, dragging = list(playhead.selected_frames()), self._scrubbing or self._anchor is not None
        flags = implot.DragToolFlags_.no_fit | implot.DragToolFlags_.no_inputs * dragging
        for end, edge_s in enumerate(playhead.selection):
            moved, edge_s, _, hovered, held = implot.drag_line_x(
                end, edge_s, theme.ACCENT, 1.5, flags, None, False, False
            )
            busy |= bool(hovered or held) and not imgui.is_mouse_double_clicked(imgui.MouseButton_.left)
            if moved:
                frames[end] = (max if end else min)(playhead.frame_at(edge_s), frames[1 - end])
                playhead.select(*frames)
                playhead.go_to(frames[end])
        return busy

    def _pointer(self, bands: Bands) -> None:
        playhead, place = self._playhead, implot.get_plot_mouse_pos()
        left, right = imgui.MouseButton_.left, imgui.MouseButton_.right
        if not (imgui.is_mouse_down(left) or imgui.is_mouse_down(right)):
            if implot.is_plot_hovered() and int(-place.y) == ROWS.index("Seen") and imgui.begin_tooltip():
                write(self._ui.say("Grey joints were measured, blue interpolated and pink taken from a template."))
                imgui.end_tooltip()
            self._anchor, self._scrubbing = None, False
            return
        frame = playhead.frame_at(min(max(place.x, self.chart.span.start_s), self.chart.span.end_s))
        if implot.is_plot_hovered() or implot.is_axis_hovered(_X):
            row = ROWS[min(max(int(-place.y), 0), len(ROWS) - 1)] if implot.is_plot_hovered() else ""
            if row and imgui.is_mouse_double_clicked(left):
                playhead.select(*bands.stretch(row, frame))
            elif imgui.is_mouse_clicked(left) or imgui.is_mouse_clicked(right):
                selecting = imgui.get_io().key_shift or imgui.is_mouse_down(right) or row in _SELECTING_ROWS
                self._anchor, self._scrubbing = frame if selecting else None, True
        if self._scrubbing:
            playhead.go_to(frame)
            if self._anchor is not None and frame != self._anchor:
                playhead.select(self._anchor, frame)
