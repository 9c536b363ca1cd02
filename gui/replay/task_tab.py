"""The tab that says what a camera cannot see: the task, its loads and lifts, and what to leave out."""

from dataclasses import replace
from functools import partial

import numpy as np
from imgui_bundle import imgui

from ...core.language import Text, _
from ...ergonomics.task.conditions import conditions_of
from ...ergonomics.task.items import WORKER
from ...ergonomics.task.rows import CHOICES, HAND_FORCES, LIFT_GEOMETRY, WORD_SETS, Task, TaskRow
from ...results.wording import COLUMN_LABELS, COLUMN_WORDS
from ..edits import WHOLE, Span, span_of, with_kind, with_value
from ..toolkit.ui import typed_number
from ..toolkit.widgets import close_on, enabled, equal_width
from .context import HOW_TO_SELECT, TabContext

_GENERAL = ("name", "hours_per_day", "load_kg", "held", "hands", "grip", "wrist", "support", "shock", "hand_work")
_LIFTING = ("lifts_per_min", "lifting_hours", "recovery_hours", "control", "lever_cm")
_HANDS = ("effort", "strokes", "exertions_per_min", "duty_percent", "wrist_flexion_deg", "wrist_extension_deg")
_MOVING = ("handling", "initial_force_kg", "sustained_force_kg", "moves_per_min", "distance_m", "hand_height_cm")
_FORCES = (*HAND_FORCES, "leans")
_SWITCH: dict[object, Text] = {True: _("yes"), False: _("no")}
_OPTIONS: dict[str, dict[object, Text]] = {
    **{
        name: {word: COLUMN_WORDS[word] for word in words}
        for name, words in (CHOICES | WORD_SETS).items()
        if name in _GENERAL + _MOVING + _FORCES
    },
    **dict.fromkeys(("shock", "control", "strokes"), _SWITCH),
}
"""For each column that takes words, its values and their captions."""


def _stated(task: Task, span: Span) -> TaskRow:
    """Return what the task says where a selection starts, or what it says of the whole recording."""
    if span == WHOLE:
        return next((row for row in task.of_kind("task") if span_of(row) == WHOLE), TaskRow())
    return conditions_of(task, np.array([span.start_s])).at(0)


class TaskTab:
    """Edits the task over the selection, or else over the whole recording. ``keys`` works whichever tab is open."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui = context, context.ui
        self._said: tuple[Task, Span, TaskRow] | None = None

    def keys(self) -> None:
        """Act on this tab's shortcuts."""
        for command in (_("Exclude"), _("Include")):
            if self._ui.pressed(command):
                self._mark("exclude", present=command == "Exclude")

    def draw(self) -> None:
        """Draw into the current panel."""
        ui, context = self._ui, self._context
        span, task = context.playhead.selection or WHOLE, context.editor.edits.task
        context.show_selection(_("For the whole recording"))
        self._kind_buttons((_("Exclude"), "ban", "exclude", True), (_("Include"), "check", "exclude", False))
        self.form((*_GENERAL, *WORKER), span)
        ui.heading(_("Lifts"))
        self._kind_buttons((_("It is a lift"), "", "lift", True), (_("It is no lift"), "", "no_lift", True))
        self.form(_LIFTING, span)
        if any(span_of(row) == span for row in task.of_kind("lift")):
            self.form(LIFT_GEOMETRY, span)
        for heading, names in ((_("Hand work"), _HANDS), (_("Pushing, pulling, carrying"), _MOVING)):
            ui.heading(heading)
            self.form(names, span)
        ui.heading(_("Force of each hand"))
        ui.tip(_("A negative force is backwards, downwards or inwards"))
        self.form(_FORCES, span)

    def _kind_buttons(self, *buttons: tuple[Text, str, str, bool]) -> None:
        """A line of buttons, each a caption, an icon, a kind of row, and whether it is put on or taken off."""
        width = equal_width(len(buttons))
        with enabled(self._context.playhead.selection):
            for phrase, symbol, kind, present in buttons:
                if self._ui.button(phrase, symbol, width=width):
                    self._mark(kind, present=present)
                imgui.same_line()
        imgui.new_line()

    def _mark(self, kind: str, *, present: bool) -> None:
        if span := self._context.playhead.selection:
            self._context.edit(task=lambda task: with_kind(task, span, kind, present=present))
        else:
            self._ui.notify(HOW_TO_SELECT)

    def form(self, names: tuple[str, ...], span: Span) -> None:
        """Draw a line for each of some of the task's columns, as they stand over a span."""
        task = self._context.editor.edits.task
        if not (self._said and self._said[0] is task and self._said[1] == span):
            self._said = task, span, _stated(task, span)
        said = self._said[2]
        for name in names:
            phrase = COLUMN_LABELS[name]
            if name in WORKER:
                self._ui.field(phrase, task.given(name), partial(self._measured, name), _("estimated"))
            elif name in _OPTIONS:
                self._choice(name, phrase, getattr(said, name), span)
                if name == "strokes":
                    self._ui.tip(_("Yes, if each stroke of the arm is one exertion of the hand"))
            else:
                self._ui.field(phrase, getattr(said, name), partial(self._typed, name, span), _("not said"))

    def _choice(self, name: str, phrase: Text, value: object, span: Span) -> None:
        ui, options = self._ui, _OPTIONS[name]
        chosen = () if value is None else value if isinstance(value, tuple) else (value,)
        if imgui.begin_combo(ui.labelled(phrase), ", ".join(ui.translate(options[each]) for each in chosen) or "–"):
            if imgui.selectable(ui.translate(_("not said")), not chosen)[0]:
                self._set(name, span, None)
            for option, word in options.items():
                if imgui.selectable(f"{ui.translate(word)}###{option}", option in chosen)[0]:
                    several = tuple(each for each in options if (each in chosen) != (each == option)) or None
                    self._set(name, span, several if name in WORD_SETS else option)
            close_on()
            imgui.end_combo()

    def _typed(self, name: str, span: Span, text: str) -> None:
        self._set(name, span, text.strip() or None if name == "name" else typed_number(text, name))

    def _measured(self, item: str, text: str) -> None:
        """State the worker's stature or mass, for the whole recording."""
        value = typed_number(text, item)
        given = () if value is None else (TaskRow(kind="override", item=item, value=value),)
        self._context.edit(
            task=lambda task: replace(task, rows=(*(row for row in task.rows if row.item != item), *given))
        )

    def _set(self, name: str, span: Span, value: object) -> None:
        self._context.edit(task=lambda task: with_value(task, span, name, value))
