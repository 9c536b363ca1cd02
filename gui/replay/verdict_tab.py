"""The tab that shows the verdict and what it rests on, and where the assessor has the last word."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from imgui_bundle import imgui

from ...core.language import Text, _, joined
from ...ergonomics.actions.elements import Element
from ...ergonomics.actions.rating import Action
from ...ergonomics.methods.entry import both_sides, span_text
from ...ergonomics.methods.registry import frame_methods
from ...reports.verdict import needs_text
from ...results.action_wording import action_score, action_title, how_often, risk_text, standing_text
from ...results.causes import causes_of
from ...results.readout import readout_of
from ...results.wording import BURDEN_CRITERIA, BURDEN_LABELS, clock, duration_text
from ..action_edits import action_span, confirmed, frame_span, not_lifted
from ..panels.readout import draw_banner, draw_table, write_risk
from ..toolkit import theme
from ..toolkit.widgets import enabled, equal_width
from .context import TabContext
from .rulings import ACCEPT, ACCEPT_HINT, DISMISS, DISMISS_HINT, Rulings

_Item = TypeVar("_Item")
_FIRST, _MORE = 4, 20
"""A list shows this many entries at first, and this many more at each click."""


class VerdictTab:
    """The verdict, what waits for the assessor, the work elements, and the assessor's changes."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui, self._rulings = context, context.ui, Rulings(context)
        self._listed: dict[str, int] = {}

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, overview = self._ui, self._context.overview
        verdict = overview.verdict
        draw_banner(ui, joined(", ", filter(None, (verdict.title, verdict.could_be))), verdict.risk)
        ui.write(verdict.action, wrapped=True)
        if verdict.provisional:
            ui.write(verdict.provisional, theme.CAUTION, wrapped=True)
        sections: list[tuple[Text, Callable[[], object], bool, int | None]] = [
            (_("What it rests on"), partial(ui.remark, joined(" ", verdict.reasons)), False, None),
            (_("Proposed lifts"), self._proposed, True, len(overview.proposed)),
            (_("Actions to review"), self._for_review, True, len(overview.for_review)),
            (_("Work elements"), self._elements, True, len(overview.result.findings.elements)),
            (_("Your changes"), self._rulings.draw, True, None),
            (_("Sub-scores of this frame"), self._sub_scores, False, None),
            (_("Korean burden tasks"), self._burden, False, None),
            (_("Site and remarks"), self._rulings.draw_about, False, None),
        ]
        for title, draw, opened, count in sections:
            label = f"{ui.translate(title)}{f' ({count:,})' if count else ''}###{title}"
            if count != 0 and imgui.collapsing_header(label, imgui.TreeNodeFlags_.default_open * opened):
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
        playhead, said = self._context.playhead, self._ui.translate(text)
        width, corner = imgui.get_content_region_avail().x - room, imgui.get_cursor_screen_pos()
        size, here = (width, imgui.calc_text_size(said, wrap_width=width).y), action.frames
        if imgui.selectable(f"###{name}", here.start <= playhead.frame < here.stop, size=size)[0]:
            playhead.go_to(action.key_frame)
        imgui.get_window_draw_list().add_text(
            imgui.get_font(), imgui.get_font_size(), corner, imgui.get_color_u32(theme.ACCENT), said, wrap_width=width
        )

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
        self._ui.remark(_("Their deciding joints were not seen, so they set no verdict until you accept them."))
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

    def _sub_scores(self) -> None:
        assessment, frame = self._context.result.assessment, self._context.playhead.frame
        for method in frame_methods():
            if method.steps and assessment.scored[frame]:
                ranges, steps = assessment.step_ranges(method, frame), assessment.scores[method.key].steps
                imgui.push_id(method.key)
                self._ui.title(method.label)
                rows = [
                    (name, [(str(points), span_text(low, high) * (low != high)) for points, (low, high) in zip(
                        both_sides(getattr(steps, step), frame).tolist(), ranges[step].T.tolist(), strict=True
                    )])
                    for step, name in method.steps.items()
                ]  # fmt: skip
                draw_table(self._ui, (_("Left"), _("Right")), rows)
                imgui.pop_id()

    def _burden(self) -> None:
        ui = self._ui
        for burden in self._context.result.findings.burdens:
            open_ = burden.status == "needs_input"
            said = joined(
                ": ",
                (BURDEN_LABELS["proposed" if burden.proposed else burden.status], *[needs_text(burden.needs)] * open_),
            )
            colour = theme.DANGER if burden.status == "applies" else theme.TEXT if open_ else theme.FAINT
            ui.write(joined(".  ", (burden.number, said)), colour, wrapped=True)
            ui.tip(BURDEN_CRITERIA[burden.number])
