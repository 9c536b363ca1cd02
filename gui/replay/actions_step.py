"""The step in which the assessor goes through the actions: all of them, one of them, and what they have changed."""

from imgui_bundle import imgui

from ...core.language import _
from .action_tab import ActionTab
from .context import TabContext
from .elements_tab import ElementsTab
from .rulings import Rulings


class ActionsStep:
    """Three tabs."""

    def __init__(self, context: TabContext) -> None:
        self._context, rulings = context, Rulings(context)
        self._tabs = {
            _("All"): ElementsTab(context, rulings).draw,
            _("This action"): ActionTab(context).draw,
            _("Your changes"): rulings.draw,
        }
        self._opening: str | None = None

    def show_worst(self) -> None:
        """Play the action that set the verdict, over and over."""
        playhead, element = self._context.playhead, self._context.result.findings.deciding
        if element:
            playhead.select(element.typical.segment.start, element.typical.segment.stop - 1)
            playhead.go_to(element.typical.segment.start)
            playhead.playing = playhead.looping = True
            self._opening = "This action"

    def draw(self) -> None:
        """Draw into the current panel."""
        if not imgui.begin_tab_bar("actions", imgui.TabBarFlags_.draw_selected_overline):
            return
        opening, self._opening = self._opening, None
        for name, draw in self._tabs.items():
            chosen = imgui.TabItemFlags_.set_selected * (name == opening)
            if imgui.begin_tab_item(f"{self._context.ui.translate(name)}###tab {name}", flags=chosen)[0]:
                imgui.begin_child(name)
                draw()
                imgui.end_child()
                imgui.end_tab_item()
        imgui.end_tab_bar()
