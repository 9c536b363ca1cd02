"""The scores of the last lift that was rehearsed, worked out on a thread of their own."""

from concurrent.futures import Future, ThreadPoolExecutor

from imgui_bundle import imgui

from ...core.language import _, joined
from ...design.lift_scores import LiftScore, lift_scores
from ...design.rehearsal import Handled
from ...results.result import Result
from ..panels.readout import write_risk
from ..toolkit import theme
from ..toolkit.layout import FLOATING
from ..toolkit.ui import Ui


class RehearsedLifts:
    """``score`` may be called from any thread."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1, "rehearsal")
        self.last: tuple[Handled, Future[list[LiftScore]]] | None = None

    def score(self, result: Result, lift: Handled) -> None:
        """Start on a lift, in place of one that still waits."""
        if self.last:
            self.last[1].cancel()
        self.last = lift, self._pool.submit(lift_scores, result, lift)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def draw(self, ui: Ui) -> None:
        """Write them in a corner of the 3D view."""
        if not self.last:
            return
        (lift, scores), box = self.last, ui.layout.box("view3d")
        imgui.set_next_window_pos((box.left + box.width - 10, box.top + 92), pivot=(1, 0))
        imgui.begin("rehearsed lift", flags=FLOATING | imgui.WindowFlags_.no_inputs)
        ui.title(_("Last lift: {name}, {kg:g} kg", name=lift.origin.label, kg=lift.origin.mass_kg))
        if not scores.done():
            ui.write(_("Scoring"), theme.FAINT)
        for each in scores.result() if scores.done() and not scores.cancelled() else ():
            if each.risk is None:
                ui.write(joined(": ", (each.who, each.score)), theme.DANGER)
            else:
                write_risk(ui, each.risk, joined(": ", (each.who, each.score)), wrapped=False)
        imgui.end()
