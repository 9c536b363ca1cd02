"""The tab that says what a camera cannot see: the task, its loads and lifts, and what to leave out."""

from functools import lru_cache, partial

import numpy as np
from imgui_bundle import imgui

from ...core.language import Text, _, in_context
from ...ergonomics.task.conditions import conditions_of
from ...ergonomics.task.rows import CHOICES, WORD_SETS, Task, TaskRow
from ..edits import WHOLE, Span, span_of, with_kind, with_value
from ..toolkit.ui import typed_number
from ..toolkit.widgets import close_on, enabled, equal_width
from .context import HOW_TO_SELECT, TabContext

_GENERAL = {
    "name": _("Name"),
    "hours_per_day": _("Hours a day"),
    "load_kg": _("Load, kg"),
    "held": _("Held in"),
    "hands": _("Hands"),
    "grip": _("Grip"),
    "wrist": _("Wrist"),
    "support": _("Support"),
    "shock": _("Jerky"),
    "hand_work": _("Hand work"),
}
_LIFTING = {
    "lifts_per_min": _("Lifts a minute"),
    "lifting_hours": _("Lifting hours"),
    "recovery_hours": _("Recovery hours"),
    "control": _("Placed with care"),
}
_GEOMETRY = {
    "origin_h_cm": _("Origin H, cm"),
    "origin_v_cm": _("Origin V, cm"),
    "origin_a_deg": _("Origin A, °"),
    "destination_h_cm": _("End H, cm"),
    "destination_v_cm": _("End V, cm"),
    "destination_a_deg": _("End A, °"),
}
_WORDS = {
    str(word): word
    for word in (
        in_context("task", "lifts"),
        in_context("task", "always"),
        in_context("task", "both"),
        in_context("task", "left"),
        in_context("task", "right"),
        in_context("task", "good"),
        in_context("task", "fair"),
        in_context("task", "poor"),
        in_context("task", "unacceptable"),
        in_context("task", "none"),
        in_context("task", "arms"),
        in_context("task", "trunk"),
        in_context("task", "neutral"),
        in_context("task", "slight"),
        in_context("task", "bent"),
        in_context("task", "deviated"),
        in_context("task", "twisted"),
        in_context("task", "keyboard"),
        in_context("task", "repetitive"),
        in_context("task", "pinch"),
        in_context("task", "forceful"),
        in_context("task", "striking"),
    )
}
"""Each word of a task file, as it is offered."""
_SWITCH: dict[object, Text] = {True: _("yes"), False: _("no")}
_OPTIONS: dict[str, dict[object, Text]] = {
    **{
        name: {word: _WORDS[word] for word in words}
        for name, words in (CHOICES | WORD_SETS).items()
        if name in _GENERAL
    },
    **dict.fromkeys(("shock", "control"), _SWITCH),
}
"""For each column that takes words, its values and their captions."""


@lru_cache(maxsize=1)
def _stated(task: Task, span: Span) -> TaskRow:
    """Return what the task says where a selection starts, or what it says of the whole recording."""
    if span == WHOLE:
        return next((row for row in task.of_kind("task") if span_of(row) == WHOLE), TaskRow())
    return conditions_of(task, np.array([span.start_s])).at(0)


class TaskTab:
    """Edits the task over the selection, or else over the whole recording. ``keys`` works whichever tab is open."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui = context, context.ui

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
        self._form(_GENERAL, span)
        ui.heading(_("Lifts"))
        self._kind_buttons((_("It is a lift"), "", "lift", True), (_("It is no lift"), "", "no_lift", True))
        self._form(_LIFTING, span)
        if any(span_of(row) == span for row in task.of_kind("lift")):
            self._form(_GEOMETRY, span)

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

    def _form(self, phrases: dict[str, Text], span: Span) -> None:
        said = _stated(self._context.editor.edits.task, span)
        for name, phrase in phrases.items():
            if name in _OPTIONS:
                self._choice(name, phrase, getattr(said, name), span)
            else:
                self._ui.field(phrase, getattr(said, name), partial(self._typed, name, span), _("not said"))

    def _choice(self, name: str, phrase: Text, value: object, span: Span) -> None:
        ui, options = self._ui, _OPTIONS[name]
        chosen = () if value is None else value if isinstance(value, tuple) else (value,)
        if imgui.begin_combo(ui.labelled(phrase), ", ".join(ui.translate(options[each]) for each in chosen) or "–"):
            if imgui.selectable(ui.translate(_("not said")), not chosen)[0]:
                self._set(name, span, None)
            for option, word in options.items():
                if imgui.selectable(ui.translate(word), option in chosen)[0]:
                    several = tuple(each for each in options if (each in chosen) != (each == option)) or None
                    self._set(name, span, several if name in WORD_SETS else option)
            close_on()
            imgui.end_combo()

    def _typed(self, name: str, span: Span, text: str) -> None:
        self._set(name, span, text.strip() or None if name == "name" else typed_number(text))

    def _set(self, name: str, span: Span, value: object) -> None:
        self._context.edit(task=lambda task: with_value(task, span, name, value))
