"""``TimelineRows`` on an ImPlot plot, with a time axis that zooms."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from imgui_bundle import imgui, implot

from ...core.arrays import Bytes
from ...core.language import _, joined
from ...results.action_wording import ACTION_LABELS, action_title
from ...results.wording import clock, posture_label
from ..edits import Span
from ..toolkit.ui import Ui
from .timeline_rows import EXCLUDED, Row, Run, TimelineRows

_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 86400)
_TICK_POINTS, _HALF_LABEL = 80, 12
_X, _Y = implot.ImAxis_.x1, implot.ImAxis_.y1
_A = implot.AxisFlags_
_PLAIN_AXIS = _A.no_grid_lines | _A.no_tick_marks | _A.no_menus | _A.no_highlight | _A.no_side_switch


class TimelinePlot:
    """Shows some rows over time. The picture is made again only when they, the span or the width change."""

    def __init__(self, ui: Ui, rows: tuple[Row, ...]) -> None:
        self._ui, self.rows = ui, rows
        self.span, self._columns = Span(0.0, 1.0), 800
        self._key: tuple[TimelineRows, Span, int, tuple[Row, ...]] | None = None
        self._drawn: tuple[Bytes, list[Run]]

    @contextmanager
    def drawing(self, content: TimelineRows, within: Span, show: Span | None) -> Iterator[bool]:
        """Yield whether the plot is open. X is in seconds, and the rows go down from 0 by 1.

        The user may zoom ``within`` a span, and ``show`` moves the view.
        """
        ui, rows = self._ui, self.rows
        imgui.push_font(None, 13)
        if opened := implot.begin_plot("##timeline", (-1, -1), implot.Flags_.canvas_only | implot.Flags_.no_frame):
            self.span = show or self.span
            implot.setup_axes("", "", _PLAIN_AXIS, _PLAIN_AXIS | _A.lock)
            implot.setup_axis_limits(_X, *self.span, implot.Cond_.always if show else implot.Cond_.once)
            implot.setup_axis_limits_constraints(_X, *within)
            implot.setup_axis_zoom_constraints(_X, min(0.5, within.end_s - within.start_s), math.inf)
            implot.setup_axis_limits(_Y, -len(rows), 0, implot.Cond_.always)
            implot.setup_axis_ticks(
                _Y, [-0.5 - at for at in range(len(rows))], [ui.translate(row.value) for row in rows]
            )
            implot.setup_axis_ticks(_X, *self._ticks())
            limits = implot.get_plot_limits().x
            self.span, self._columns = Span(limits.min, limits.max), max(round(implot.get_plot_size().x), 1)
            self._paint(content)
        yield opened
        if opened:
            implot.end_plot()
        imgui.pop_font()

    def _ticks(self) -> tuple[list[float], list[str]]:
        start_s, end_s = self.span
        step_s = next((step for step in _STEPS_S if step * self._columns >= _TICK_POINTS * (end_s - start_s)), end_s)
        last_s = end_s - (end_s - start_s) * _HALF_LABEL / self._columns
        ticks_s = (np.arange(max(math.floor(start_s / step_s), 0), last_s / step_s) * step_s).tolist()
        return ticks_s, [clock(tick_s) if step_s < 1 else clock(tick_s)[:-2] for tick_s in ticks_s]

    def _paint(self, content: TimelineRows) -> None:
        ui, (start_s, end_s) = self._ui, self.span
        if self._key != (content, self.span, self._columns, self.rows):
            self._key, self._drawn = (
                (content, self.span, self._columns, self.rows),
                content.drawn(self.rows, self.span, self._columns),
            )
        picture, runs = self._drawn
        corners = implot.Point(start_s, -len(self.rows)), implot.Point(end_s, 0)
        implot.plot_image("rows", ui.display.painter.picture("rows", picture), *corners)
        for run in runs:
            texts = map(ui.translate, _captions(run, content))
            if text := next((text for text in texts if imgui.calc_text_size(text).x + 4 <= run.width), None):
                middle_s = start_s + (end_s - start_s) * (run.first + run.width / 2) / self._columns
                implot.plot_text(text, middle_s, -0.5 - self.rows.index(run.row))


def _captions(run: Run, content: TimelineRows) -> list[str]:
    """Return what could be written on a run, the longest first."""
    if not (action := run.action):
        return [_("Excluded") if run.name == EXCLUDED else run.name if run.row is Row.TASK else posture_label(run.name)]
    if action is content.scores.under_way:
        return ["…"]
    return [joined("", (name, "?" * action.proposed)) for name in (action_title(action), ACTION_LABELS[action.kind])]
