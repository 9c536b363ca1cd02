"""The whole screen for the worker: their body, the part at risk, and what to do. All of it shows one ``Advice``."""

from dataclasses import replace

import numpy as np
from imgui_bundle import imgui

from ...core.language import _, joined
from ...render import colours as palette
from ...render.figure import Figure
from ...render.following import FollowCamera
from ...results.advice import AT_RISK, Advice
from ...results.wording import risk_label
from ..panels.shown_frame import ShownFrame
from ..toolkit import theme
from ..toolkit.layout import UNSCROLLED
from ..toolkit.ui import Ui
from ..toolkit.widgets import coloured

_BODY_SHARE = 0.42
_LINES = 6.5
"""The screen's height in lines. On a 15-inch laptop a capital is then 20 mm high, which is legible from 4 m."""


class WorkerView:
    """With ``sound``, it beeps whenever the risk has risen to ``AT_RISK`` or above, and settled."""

    def __init__(self, ui: Ui, *, sound: bool) -> None:
        self._ui, self.sound = ui, sound
        self._eye, self._risk = FollowCamera("side"), 0

    def hear(self, advice: Advice | None) -> None:
        """Take each new advice, whether or not the view is on show."""
        risk = advice.risk if advice else 0
        if advice and not advice.settled:
            risk = min(risk, self._risk)
        if self.sound and risk > max(self._risk, AT_RISK - 1):
            from pyglet.media.synthesis import Sine

            Sine(0.3, 880).play()
        self._risk = risk

    def draw(self, shown: ShownFrame | None, figure: Figure | None, advice: Advice | None, stopped: str) -> bool:
        """With no advice, say why the frames have ``stopped``, or else that nobody is seen.

        Return whether the user asked to go back.
        """
        ui, (width, height) = self._ui, imgui.get_io().display_size
        if shown and figure and (body := shown.posed(figure, by_risk=False)):
            self._eye.follow(shown.time_s, shown.rotvecs, shown.joints_m[0], shown.world_from_camera)
            inks = np.where(advice.joints[:, None], palette.RISK[advice.risk], palette.PLAIN) if advice else None
            viewport = ui.display.viewport(0, 0, _BODY_SHARE * width, height)
            ui.display.scene.draw(
                ui.display.context.screen, viewport, self._eye.viewpoint, replace(body, colours=inks), shown.loads
            )
        ground = theme.colour_of(palette.RISK[advice.risk] if advice else palette.SHADOW)
        ink = theme.WHITE if advice and advice.risk > AT_RISK else theme.TEXT
        imgui.set_next_window_pos((_BODY_SHARE * width, 0))
        imgui.set_next_window_size(((1 - _BODY_SHARE) * width, height))
        with coloured(window_bg=ground):
            imgui.begin("advice", flags=imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_move | UNSCROLLED)
        points = min(height / _LINES, width / 11)
        imgui.indent(points / 4)
        imgui.set_cursor_pos_y(points / 3)
        if advice is None:
            lines: list[tuple[str, float]] = [(stopped, 0.5) if stopped else (_("Not in view"), 1.0)]
        else:
            level = _("{risk} risk", risk=risk_label(advice.risk))
            why = joined(": ", filter(None, (advice.ended, advice.cause)))
            advised = [(level, 0.6), (advice.label, 1.2), (advice.action, 0.9), (why, 0.3)]
            lines = advised if advice.part else [(level, 1.0)]
        for text, size in lines:
            imgui.push_font(ui.display.bold, size * points)
            ui.write(text, ink, wrapped=True)
            imgui.pop_font()
        imgui.set_cursor_pos_y(height - 40)
        back = ui.button(_("Back (Esc)"), "arrow_left")
        imgui.end()
        return back
