"""The tab that lists the actions that wait for the assessor, and the work elements."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from imgui_bundle import imgui

from ...core.language import Text, _, joined
from ...ergonomics.actions.elements import Element
from ...ergonomics.actions.rating import Action
from ...results.action_wording import action_score, action_title, how_often, risk_text, standing_text
from ...results.causes import causes_of
from ...results.readout import readout_of
from ...results.wording import clock, duration_text
from ..action_edits import action_span, confirmed, frame_span, not_lifted
from ..panels.readout import write_risk
from ..toolkit import theme
from ..toolkit.widgets import enabled, equal_width
from .context import TabContext
from .rulings import ACCEPT, ACCEPT_HINT, DISMISS, DISMISS_HINT, Rulings

_Item = TypeVar("_Item")
_FIRST, _MORE = 4, 20
"""A list shows this many entries at first, and this many more at each click."""


class ElementsTab:
    """A click on an entry goes to its key posture."""

    def __init__(self, context: TabContext, rulings: Rulings) -> None:
        self._context, self._ui, self._rulings = context, context.ui, rulings
        self._listed: dict[str, int] = {}

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, overview = self._ui, self._context.overview
        ui.remark(_("Click an action to see it. If it was found wrongly, correct it under This action."))
        for title, draw, count in (
            (_("Proposed lifts"), self._proposed, len(overview.proposed)),
            (_("Actions to review"), self._for_review, len(overview.for_review)),
            (_("Work elements"), self._elements, len(overview.result.findings.elements)),
        ):
            if count and ui.fold(title, opened=True, count=count):
                imgui.push_id(title)
                draw()
                imgui.pop_id()

    def _some(self, name: str, items: Sequence[_Item]) -> Iterator[_Item]:
        """Yield the first of a list that may have thousands, and then offer more."""
        count = self._listed.get(name, _FIRST)
        for at, item in enumerate(items[:count]):
            imgui.push_id(at)
            yield item
            imgui.pop_id()
        if len(items) > count and self._ui.button(_("Show more"), width=-1):
            self._listed[name] = count + _MORE

    def _link(self, name: str, action: Action, text: Text, *, room: float = 0) -> None:
        """A text that leads to an action's key posture. It wraps, and leaves ``room`` to its right."""
        playhead, here = self._context.playhead, action.frames
        if self._ui.link(name, text, chosen=here.start <= playhead.frame < here.stop, room=room):
            playhead.selection = None
            playhead.go_to(action.key_frame)

    def _waiting(self, name: str, action: Action, *buttons: tuple[Text, str, str, Callable[[], object]]) -> None:
        """One action, with two buttons beside it. Each has a caption, an icon, a tooltip, and what it does."""
        ui, said = self._ui, readout_of(self._context.result.assessment, action)
        self._link(name, action, joined("  ", (clock(action.start_s), said.title)), room=72)
        with enabled(self._context.current):
            for phrase, symbol, hint, act in buttons:
                imgui.same_line()
                if ui.button(phrase, symbol, bare=True, hint=joined(": ", (phrase, hint))):
                    act()
        write_risk(ui, said.risk, joined(" · ", filter(None, (said.score, said.risk_name))))

    def _proposed(self) -> None:
        context = self._context
        for action in self._some("proposed", context.overview.proposed):
            self._waiting(
                "proposed lift",
                action,
                (_("Confirm"), "check", _("The load was moved"), partial(context.edit_actions, confirmed, [action])),
                (_("Not a lift"), "xmark", _("No load was moved"), partial(context.edit_actions, not_lifted, [action])),
            )

    def _for_review(self) -> None:
        self._ui.remark(
            _("The camera did not see the joints that decide these scores. They set no verdict until you accept them.")
        )
        self._rulings.draw_signature()
        work, sign = self._context.result.assessment, self._rulings.sign
        for action in self._some("review", self._context.overview.for_review):
            # Only the posture that the assessor has looked at is accepted, so the score stays as it was shown.
            self._waiting(
                "action to review",
                action,
                (ACCEPT, "check", ACCEPT_HINT, partial(sign, "pin", frame_span(work, action.key_frame))),
                (DISMISS, "ban", DISMISS_HINT, partial(sign, "dismiss", action_span(action))),
            )

    def _elements(self) -> None:
        for element in self._some("elements", self._context.result.findings.elements):
            self._element(element)
            imgui.separator()

    def _element(self, element: Element) -> None:
        ui, context, typical = self._ui, self._context, element.typical
        self._link("element", typical, action_title(typical))
        scored = action_score(typical), risk_text(element.risk, element.could_be)
        write_risk(ui, element.risk, joined(" · ", filter(None, scored)))
        ui.remark(joined(" · ", (how_often(element), duration_text(element.total_s))))
        for cause in causes_of(context.result.assessment, typical)[:1]:
            ui.write(joined(". ", (cause.cause, cause.remedy)), wrapped=True)
        if standing := standing_text(element):
            ui.write(standing, theme.CAUTION, wrapped=True)
        if element.proposed:
            with enabled(context.current):
                if ui.button(_("Confirm all"), "check", width=equal_width(2)):
                    context.edit_actions(confirmed, element.actions)
                imgui.same_line()
                if ui.button(_("None is a lift"), "xmark", width=-1):
                    context.edit_actions(not_lifted, [each for each in element.actions if each.proposed])
