"""A small woman and a large man, who do the worker's work at either side of them."""

import numpy as np
from imgui_bundle import imgui

from ...body.model import ShapedBody
from ...core.language import _
from ...design.bodies import SIZES, percentile_body
from ...design.stand_in import StandIn
from ...render.figure import Figure, PosedFigure, figure_of
from ...render.viewpoint import Viewpoint
from ...results.readout import readout_at
from ...results.scenery import risk_colours
from ...simulate.human.moves import Acted
from ..panels.readout import write_risk
from ..panels.shown_frame import ShownFrame
from ..toolkit import theme
from ..toolkit.layout import FLOATING
from ..toolkit.ui import Ui
from .scores import LiveScores

_APART_M = 1.1
"""They are solved in the worker's own place, and only drawn this far from it."""


class OtherBodies:
    """Their switch, their scores and their figures."""

    def __init__(self, ui: Ui, scores: LiveScores, *, on: bool) -> None:
        self._ui, self._scores = ui, scores
        self._figures: dict[StandIn, Figure] = {}
        self._switch(on=on)

    def _switch(self, *, on: bool) -> None:
        sizes = [*SIZES.items()][::2] if on else []
        self._scores.stand_ins = [StandIn(name, percentile_body(*size)) for name, size in sizes]
        self._posed: dict[StandIn, tuple[object, Acted]] = {}
        """Each one's answer to the worker's last pose, which may be drawn more than once."""
        self._figures = {each: figure_of(each.body) for each in self._scores.stand_ins}

    def draw_switch(self) -> None:
        """Draw into the top bar."""
        if self._ui.command(_("Other bodies"), "people_group", on=bool(self._figures)):
            self._switch(on=not self._figures)

    def draw_scores(self) -> None:
        """Write each one's in its corner of the 3D view."""
        ui, box = self._ui, self._ui.layout.box("view3d")
        for right, each in enumerate(self._figures):
            imgui.set_next_window_pos((box.left + 10 + right * (box.width - 20), box.top + 92), pivot=(right, 0))
            imgui.begin(each.name, flags=FLOATING | imgui.WindowFlags_.no_inputs)
            ui.title(each.name)
            if (latest := each.latest) and latest.short:
                ui.write(_("Out of reach"), theme.DANGER)
            elif latest and (said := readout_at(latest.scores, latest.frame)):
                write_risk(ui, said.risk, said.line, wrapped=False)
            imgui.end()

    def posed(self, shown: ShownFrame, worker: ShapedBody, viewpoint: Viewpoint) -> list[PosedFigure]:
        """Return them in the newest pose, to the left and to the right."""
        figures = []
        for (each, figure), side in zip(self._figures.items(), (-1, 1), strict=False):
            if (latest := each.latest) and shown.posed(figure, by_risk=False):
                if self._posed.get(each, (None,))[0] is not shown.rotvecs:
                    now = latest.firm[None], np.array([latest.seated]), self._scores.things
                    pose = each.poses(shown.rotvecs[None], shown.joints_m[None], worker, *now)
                    self._posed[each] = shown.rotvecs, pose
                pose = self._posed[each][1]
                pelvis_m = pose.joints_m[0, 0] + side * _APART_M * viewpoint.camera_from_world[0, :3]
                inks = risk_colours(latest.scores, latest.frame)
                figures.append(PosedFigure(figure, pose.rotvecs[0], pelvis_m, shown.sources, inks))
        return figures
