"""The timeline of a result: the buttons that play it, scrubbing, and the selection."""

import math

import numpy as np
from imgui_bundle import imgui, implot

from ...core.language import _, joined
from ...ergonomics.actions.rating import Action
from ...results.readout import frame_line, readout_of
from ...results.result import Result
from ...results.wording import clock
from ..action_edits import index_at
from ..edits import Span
from ..panels.timeline_plot import TimelinePlot
from ..panels.timeline_rows import MAIN_ROWS, ROWS, Row, TimelineRows
from ..toolkit import theme
from ..toolkit.ui import Ui
from ..toolkit.widgets import enabled
from .playhead import SPEEDS, Playhead

_SELECTING_ROWS = (Row.LABELS, Row.TASK)
"""Dragging along these selects, with no key held."""
_ROOMY = 900
"""In a narrower panel, in points, the buttons that jump have no captions."""


class TimelineControls:
    """Moves a playhead and its selection as the user's keys, buttons and mouse say."""

    def __init__(self, ui: Ui, playhead: Playhead) -> None:
        self._ui, self._playhead, self.plot = ui, playhead, TimelinePlot(ui, MAIN_ROWS)
        self._show: Span | None = playhead.whole
        self._anchor: int | None = None
        """The frame that a selection is being dragged from."""
        self._scrubbing = False
        self._shown_s = playhead.time_s

    def draw(self, result: Result, rows: TimelineRows) -> None:
        """Draw into the current panel."""
        playhead = self._playhead
        self._keys(result)
        self._transport(result)
        self._keep_in_view()
        with self.plot.drawing(rows, playhead.whole, self._show) as opened:
            self._show = None
            if opened:
                self._worst_moments(result)
                if not self._selection():
                    self._pointer(rows)
                implot.plot_inf_lines(
                    "now", np.array([playhead.time_s]), implot.Spec(line_color=theme.TEXT, line_weight=2)
                )

    def _keep_in_view(self) -> None:
        """Move a zoomed view along when the playhead leaves it."""
        playhead, (start_s, end_s) = self._playhead, self.plot.span
        if playhead.time_s != self._shown_s and not start_s <= playhead.time_s <= end_s and not self._show:
            width_s, whole = end_s - start_s, playhead.whole
            start_s = min(max(playhead.time_s - 0.1 * width_s, whole.start_s), whole.end_s - width_s)
            self._show = Span(start_s, start_s + width_s)
        self._shown_s = playhead.time_s

    def _keys(self, result: Result) -> None:
        ui, playhead = self._ui, self._playhead
        for command, jump_s in {
            _("Back one second"): -1,
            _("Forward one second"): 1,
            _("Go to the start"): -math.inf,
            _("Go to the end"): math.inf,
        }.items():
            if ui.pressed(command):
                playhead.go_to(playhead.frame_at(playhead.time_s + jump_s))
        playhead.change_speed(ui.pressed(_("Faster")) - ui.pressed(_("Slower")))
        if ui.pressed(_("Previous worst moment")):
            playhead.go_among(list(result.findings.moments), -1)
        if ui.pressed(_("Previous lift")):
            playhead.go_among([lift.origin.frame for lift in result.assessment.lifts], -1)
        if ui.pressed(_("Select all")):
            playhead.select(0, playhead.frame_at(math.inf))

    def _transport(self, result: Result) -> None:
        """The line of buttons above the plot."""
        ui, playhead = self._ui, self._playhead
        if ui.command(_("Previous frame"), "backward_step", bare=True):
            playhead.go_to(playhead.frame - 1)
        if ui.command(_("Play or pause"), "pause" if playhead.playing else "play", on=True, bare=True):
            playhead.toggle()
        if ui.command(_("Next frame"), "forward_step", bare=True):
            playhead.go_to(playhead.frame + 1)
        playhead.looping ^= ui.command(_("Loop"), "repeat", on=playhead.looping, bare=True)
        imgui.set_next_item_width(68)
        playhead.speed = SPEEDS[
            imgui.combo("##speed", SPEEDS.index(playhead.speed), [f"{speed:g}×" for speed in SPEEDS])[1]
        ]
        imgui.same_line(spacing=10)
        left, length = imgui.get_cursor_pos_x(), clock(playhead.whole.end_s)
        ui.write(f"{clock(playhead.time_s)} / {length}")
        ui.tip(_("Frame {frame}", frame=playhead.frame))
        imgui.same_line(left + 2 * imgui.calc_text_size(length).x + 26)
        self._jumps(result)
        imgui.same_line(imgui.get_window_width() - 5 * 36 - 6)
        self._selection_buttons()
        if ui.button(_("Show the whole recording"), "left_right", bare=True):
            self._show = playhead.whole
        imgui.same_line()
        if ui.button(_("Show all rows"), "bars_staggered", on=self.plot.rows is ROWS, bare=True):
            self.plot.rows = MAIN_ROWS if self.plot.rows is ROWS else ROWS

    def _jumps(self, result: Result) -> None:
        """The buttons that go to an action, an element's key posture or a lift."""
        ui, playhead, work = self._ui, self._playhead, result.assessment
        with enabled(work.actions):
            for command, symbol, direction in (
                (_("Previous action"), "angle_left", -1),
                (_("Next action"), "angle_right", 1),
            ):
                if ui.command(command, symbol, bare=True) and work.actions:
                    at = (
                        index_at(work, playhead.frame) + direction - (direction > 0 and not work.scored[playhead.frame])
                    )
                    self._choose(work.actions[at % len(work.actions)])
            narrow = imgui.get_window_width() < _ROOMY
            if ui.command(_("Next worst moment"), "diamond" * narrow, bare=narrow):
                playhead.go_among(list(result.findings.moments), 1)
        with enabled(work.lifts):
            if ui.command(_("Next lift"), "box" * narrow, bare=narrow):
                playhead.go_among([lift.origin.frame for lift in work.lifts], 1)

    def _choose(self, action: Action) -> None:
        """Select an action, and go to its key posture."""
        self._playhead.select(action.segment.start, action.segment.stop - 1)
        self._playhead.go_to(action.key_frame)

    def _selection_buttons(self) -> None:
        ui, playhead = self._ui, self._playhead
        (first, last), frame = playhead.selected_frames(), playhead.frame
        if ui.command(_("Start the selection here"), "right_from_bracket", bare=True):
            playhead.select(frame, last if last >= frame else playhead.frame_at(math.inf))
        if ui.command(_("End the selection here"), "right_to_bracket", bare=True):
            playhead.select(first if first <= frame else 0, frame)
        with enabled(playhead.selection):
            if ui.command(_("Clear the selection"), "xmark", bare=True):
                playhead.selection = None

    def _worst_moments(self, result: Result) -> None:
        times_s = np.array(result.assessment.time_s[list(result.findings.moments)], np.float64)
        look = implot.Spec(
            marker=implot.Marker_.diamond, marker_size=5, marker_fill_color=theme.WHITE, marker_line_color=theme.TEXT
        )
        implot.plot_scatter("worst", times_s, np.full(len(times_s), -0.5 - self.plot.rows.index(Row.RISK)), look)

    def _selection(self) -> bool:
        """Show the selection. Return whether the pointer is on one of its edges, which can be dragged."""
        playhead, busy = self._playhead, False
        if playhead.selection is None:
            return False
        look = implot.Spec(fill_color=theme.ACCENT, fill_alpha=0.22)
        implot.plot_shaded("selection", np.array(playhead.selection), np.zeros(2), -len(self.plot.rows), look)
        frames, dragging = list(playhead.selected_frames()), self._scrubbing or self._anchor is not None
        flags = implot.DragToolFlags_.no_fit | implot.DragToolFlags_.no_inputs * dragging
        for end, edge_s in enumerate(playhead.selection):
            moved, edge_s, _clicked, hovered, held = implot.drag_line_x(
                end, edge_s, theme.ACCENT, 1.5, flags, None, False, False
            )
            busy |= bool(hovered or held) and not imgui.is_mouse_double_clicked(imgui.MouseButton_.left)
            if moved:
                frames[end] = (max if end else min)(playhead.frame_at(edge_s), frames[1 - end])
                playhead.select(*frames)
                playhead.go_to(frames[end])
        return busy

    def _pointer(self, rows: TimelineRows) -> None:
        """Scrub, select, or explain the row under the pointer."""
        playhead, place = self._playhead, implot.get_plot_mouse_pos()
        left, right = imgui.MouseButton_.left, imgui.MouseButton_.right
        frame = playhead.frame_at(min(max(place.x, self.plot.span.start_s), self.plot.span.end_s))
        row = self.plot.rows[min(max(int(-place.y), 0), len(self.plot.rows) - 1)] if implot.is_plot_hovered() else None
        action = rows.scores.action_at(frame)
        if not (imgui.is_mouse_down(left) or imgui.is_mouse_down(right)):
            if row is Row.SEEN:
                self._ui.tooltip(_("Grey joints were measured, blue interpolated and pink taken from a template."))
            elif row in (Row.ACTIONS, Row.RISK) and action:
                said, times = readout_of(rows.scores, action), f"{clock(action.start_s)} – {clock(action.end_s)}"
                last = times if row is Row.ACTIONS else frame_line(rows.scores, frame)
                self._ui.tooltip(joined("\n", (said.title, said.line, last)))
            self._anchor, self._scrubbing = None, False
            return
        if row or implot.is_axis_hovered(implot.ImAxis_.x1):
            if row is Row.ACTIONS and imgui.is_mouse_clicked(left) and not imgui.get_io().key_shift:
                self._choose(action) if action else playhead.go_to(frame)
            elif row and imgui.is_mouse_double_clicked(left):
                playhead.select(*rows.stretch(row, frame))
            elif imgui.is_mouse_clicked(left) or imgui.is_mouse_clicked(right):
                selecting = imgui.get_io().key_shift or imgui.is_mouse_down(right) or row in _SELECTING_ROWS
                self._anchor, self._scrubbing = frame if selecting else None, True
        if self._scrubbing:
            playhead.go_to(frame)
            if self._anchor is not None and frame != self._anchor:
                playhead.select(self._anchor, frame)
