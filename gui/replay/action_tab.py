"""The tab in which the assessor edits the action under the playhead."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from imgui_bundle import imgui

from ...core.errors import InputError
from ...core.language import Text, _, joined
from ...ergonomics.actions.rating import Action
from ...ergonomics.forces.strength import STRAINED_LABELS
from ...ergonomics.methods.registry import method_of
from ...results.action_wording import ACTION_LABELS, action_title, how_often
from ...results.causes import causes_of
from ...results.readout import readout_of
from ...results.wording import COLUMN_LABELS, clock
from .. import action_edits as edits
from ..edits import Span
from ..panels.readout import write_risk
from ..toolkit import theme
from ..toolkit.ui import typed_time
from ..toolkit.widgets import close_on, enabled, equal_width
from .context import TabContext

_Act: TypeAlias = Callable[[], None] | None
_LABEL_WIDTH = 92
_BY_KIND = _("By its kind")


class ActionTab:
    """Its controls wait while the last edit is being scored, so that none acts on an action that is no longer there."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui = context, context.ui
        self._offered: tuple[Action, list[str]] | None = None
        self._whole_element = False

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, context = self._ui, self._context
        if not (action := context.result.assessment.action_at(context.playhead.frame)):
            ui.remark(_("This frame is not scored, so it lies in no action."))
            return
        self._summary(action)
        with enabled(context.current):
            self._kind(action)
            self._times(action)
            self._method(action)
            self._key_posture(action)
            self._split_and_merge(action)
            self._undo(action)

    def _summary(self, action: Action) -> None:
        ui, context = self._ui, self._context
        said, element = readout_of(context.result.assessment, action), context.overview.element_of[action]
        ui.title(action_title(action), wrapped=True)
        write_risk(ui, said.risk, said.line)
        for cause in causes_of(context.result.assessment, action)[:1]:
            ui.write(joined(". ", (cause.cause, cause.remedy)), wrapped=True)
        if len(element.actions) > 1:
            ui.remark(_("Its element is seen {often}.", often=how_often(element)))
        static_n, dynamic_n = context.result.assessment.back_peaks_n(action)
        if (joint := context.result.assessment.limiting_joint(action)) and math.isfinite(static_n):
            forces = _("L5/S1: {static:,.0f} N, or {dynamic:,.0f} N with acceleration. Limiting joint: {joint}")
            ui.remark(forces(static=static_n, dynamic=dynamic_n, joint=STRAINED_LABELS[joint]))
        if action.proposed:
            ui.write(_("Proposed: the load was not clearly seen."), theme.CAUTION, wrapped=True)
            with enabled(context.current):
                self._buttons(
                    (_("Confirm"), "check", partial(context.edit_actions, edits.confirmed, [action])),
                    (_("Not a lift"), "xmark", partial(context.edit_actions, edits.not_lifted, [action])),
                )
        imgui.separator()

    def _buttons(self, *buttons: tuple[Text, str, _Act]) -> None:
        """A line of buttons, each a caption, an icon, and what it does. One that does nothing is greyed out."""
        width = equal_width(len(buttons))
        for phrase, symbol, act in buttons:
            with enabled(act):
                if self._ui.button(phrase, symbol, width=width) and act:
                    act()
            imgui.same_line()
        imgui.new_line()

    def _kind(self, action: Action) -> None:
        ui = self._ui
        name, flags = ui.labelled(_("Kind"), _LABEL_WIDTH), imgui.ComboFlags_.height_large
        if imgui.begin_combo(name, ui.translate(ACTION_LABELS[action.kind]), flags):
            self._context.playhead.playing = False
            for kind, label in ACTION_LABELS.items():
                if imgui.selectable(f"{ui.translate(label)}###{kind}", kind == action.kind)[0]:
                    self._context.edit_actions(edits.with_action_kind, action, kind)
            close_on()
            imgui.end_combo()

    def _times(self, action: Action) -> None:
        ui, context, span = self._ui, self._context, edits.action_span(action)
        here = edits.frame_span(context.result.assessment, context.playhead.frame)
        for end, phrase in (("start_s", _("Starts at")), ("end_s", _("Ends at"))):
            ui.field(phrase, clock(getattr(span, end)), partial(self._typed, action, end), label_width=_LABEL_WIDTH)
            context.playhead.playing &= not imgui.is_item_active()

        def move(to: Span) -> _Act:
            return partial(context.edit_actions, edits.with_times, action, to)

        self._buttons(
            (_("Start here"), "right_from_bracket", move(span._replace(start_s=here.start_s))),
            (_("End here"), "right_to_bracket", move(span._replace(end_s=here.end_s))),
        )
        selection = context.playhead.selection
        fits = selection and selection != span and selection.start_s < span.end_s and span.start_s < selection.end_s
        self._buttons((_("Fit it to the selection"), "left_right", move(selection) if selection and fits else None))

    def _typed(self, action: Action, end: str, text: str) -> None:
        context, time_s = self._context, typed_time(text)
        whole, span = context.playhead.whole, edits.action_span(action)
        if time_s is None or not 0 <= time_s <= whole.end_s + 0.05:
            raise InputError(_("Give a time from 0 to {end}.", end=clock(whole.end_s)))
        moved = Span(time_s, span.end_s) if end == "start_s" else Span(span.start_s, time_s)
        context.edit_actions(edits.with_times, action, moved)

    def _method(self, action: Action) -> None:
        ui, context, chosen = self._ui, self._context, action.segment.method
        repeats = context.overview.element_of[action].actions
        name, flags = ui.labelled(COLUMN_LABELS["method"], _LABEL_WIDTH), imgui.ComboFlags_.height_large
        if imgui.begin_combo(name, ui.translate(method_of(chosen).name if chosen else _BY_KIND), flags):
            context.playhead.playing = False
            if not self._offered or self._offered[0] is not action:
                self._offered = action, edits.methods_for(context.result.assessment, action)
            for key in (None, *self._offered[1]):
                label = ui.translate(method_of(key).name if key else _BY_KIND)
                if imgui.selectable(f"{label}###{key or 'by_kind'}", key == chosen)[0]:
                    context.edit_actions(edits.with_method, repeats if self._whole_element else [action], key)
            close_on()
            imgui.end_combo()
        if len(repeats) > 1:
            label = ui.translate(_("Choose for all {count} repeats", count=len(repeats)))
            self._whole_element = imgui.checkbox(f"{label}###whole_element", self._whole_element)[1]
        if chosen and chosen != action.method:
            problem = _(
                "{method} could not be applied, so the usual method for this kind of action decides.",
                method=method_of(chosen).name,
            )
            ui.write(problem, theme.CAUTION, wrapped=True)
        elif count := context.overview.unapplied:
            problem = _("Actions whose chosen method could not be applied: {count}.", count=count)
            ui.write(problem, theme.CAUTION, wrapped=True)

    def _key_posture(self, action: Action) -> None:
        ui, context = self._ui, self._context
        work, frame = context.result.assessment, context.playhead.frame
        ui.labelled(COLUMN_LABELS["key_s"], _LABEL_WIDTH)
        if imgui.button(f"{clock(work.time_s[action.key_frame])}###key_posture", (-1, 0)):
            context.playhead.go_to(action.key_frame)
        ui.tip(_("Go to the key posture"))
        choose = partial(context.edit_actions, edits.with_key_posture, action, frame)
        self._buttons((_("Make this frame its key posture"), "", choose if frame != action.key_frame else None))

    def _split_and_merge(self, action: Action) -> None:
        context = self._context
        work, frame = context.result.assessment, context.playhead.frame

        def merge(actions: Sequence[Action | None]) -> _Act:
            there = [each for each in actions if each]
            return partial(context.edit_actions, edits.merged, there) if len(there) > 1 else None

        split = partial(context.edit_actions, edits.split_at, action, frame) if frame > action.segment.start else None
        self._buttons((_("Split it here"), "scissors", split))
        self._ui.heading(_("Merge"))
        self._buttons(
            (_("With the previous"), "", merge([edits.neighbour(work, action, -1), action])),
            (_("With the next"), "", merge([action, edits.neighbour(work, action, 1)])),
        )
        self._buttons((_("All in the selection"), "", merge(self._selected())))

    def _undo(self, action: Action) -> None:
        def undo(actions: Sequence[Action]) -> _Act:
            edited = any(map(edits.is_edited, actions))
            return partial(self._context.edit_actions, edits.as_found, actions) if edited else None

        self._ui.heading(_("Back to what was found"))
        self._buttons((_("This action"), "", undo([action])), (_("The selection"), "", undo(self._selected())))

    def _selected(self) -> Sequence[Action]:
        selection = self._context.playhead.selection
        return edits.actions_in(self._context.result.assessment, selection) if selection else ()
