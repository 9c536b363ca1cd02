"""The tab that says what a camera cannot see: the task, its loads and lifts, and what to leave out."""

from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from ...ergonomics.task.conditions import conditions_of
from ...ergonomics.task.rows import CHOICES, WORD_SETS, Task, TaskRow
from ..panels.edits import WHOLE, Span, span_of, with_kind, with_value
from ..toolkit.ui import close_on, enabled, shares, typed_number

if TYPE_CHECKING:
    from .review import Review

GENERAL = {
    "name": "Name", "hours_per_day": "Hours a day", "load_kg": "Load, kg", "held": "Held in", "hands": "Hands",
    "grip": "Grip", "wrist": "Wrist", "support": "Support", "shock": "Jerky", "hand_work": "Hand work",
}  # fmt: skip
LIFTING = {
    "lifts_per_min": "Lifts a minute", "lifting_hours": "Lifting hours", "recovery_hours": "Recovery hours",
    "control": "Placed with care",
}  # fmt: skip
GEOMETRY = {
    "origin_h_cm": "Origin H, cm", "origin_v_cm": "Origin V, cm", "origin_a_deg": "Origin A, °",
    "destination_h_cm": "End H, cm", "destination_v_cm": "End V, cm", "destination_a_deg": "End A, °",
}  # fmt: skip
_SWITCH = {True: "yes", False: "no"}
OPTIONS: dict[str, dict[object, str]] = {
    **{name: {word: word for word in words} for name, words in (CHOICES | WORD_SETS).items() if name in GENERAL},
    **{name: dict(_SWITCH.items()) for name in ("shock", "control")},
}


@lru_cache(maxsize=1)
def _said(task: Task, span: Span) -> TaskRow:
    """Return what the task says where a selection starts, or what it says of the whole recording."""
    if span == WHOLE:
        return next((row for row in task.of_kind("task") if span_of(row) == WHOLE), TaskRow())
    return conditions_of(task, np.array([span.start_s])).at(0)


class TaskTab:
    def __init__(self, review: "Review") -> None:
        self._review, self._ui = review, review.ui

    def keys(self) -> None:
        for command in ("Exclude", "Include"):
            if self._ui.pressed(command):
                self._mark("exclude", present=command == "Exclude")

    def draw(self) -> None:
        ui, review = self._ui, self._review
        span, task = review.playhead.selection or WHOLE, review.study.edits.task
        review.show_selection("For the whole recording")
        self._pair(("Exclude", "ban", "exclude", True), ("Include", "check", "exclude", False))
        self._form(GENERAL, span)
        ui.heading("Lifts")
        self._pair(("It is a lift", "", "lift", True), ("It is no lift", "", "no_lift", True))
        self._form(LIFTING, span)
        if any(span_of(row) == span for row in task.of_kind("lift")):
            self._form(GEOMETRY, span)

    def _pair(self, *buttons: tuple[str, str, str, bool]) -> None:
        width = shares(len(buttons))
        with enabled(self._review.playhead.selection):
            for phrase, symbol, kind, present in buttons:
                if self._ui.button(phrase, symbol, width=width):
                    self._mark(kind, present=present)
                imgui.same_line()
        imgui.new_line()

    def _mark(self, kind: str, *, present: bool) -> None:
        if span := self._review.playhead.selection:
            self._review.edit(task=lambda task: with_kind(task, span, kind, present=present))
        else:
            self._ui.tell(self._ui.say("Shift-drag the timeline to select."))

    def _form(self, phrases: dict[str, str], span: Span) -> None:
        said = _said(self._review.study.edits.task, span)
        for name, phrase in phrases.items():
            if name in OPTIONS:
                self._choice(name, phrase, getattr(said, name), span)
            else:
                self._ui.field(phrase, getattr(said, name), partial(self._typed, name, span), self._ui.say("not said"))

    def _choice(self, name: str, phrase: str, value: object, span: Span) -> None:
        ui, options = self._ui, OPTIONS[name]
        chosen = () if value is None else value if isinstance(value, tuple) else (value,)
        if imgui.begin_combo(ui.labelled(phrase), ", ".join(ui.say(options[each]) for each in chosen) or "–"):
            if imgui.selectable(ui.say("not said"), not chosen)[0]:
                self._set(name, span, None)
            for option, word in options.items():
                if imgui.selectable(ui.say(word), option in chosen)[0]:
                    several = tuple(each for each in options if (each in chosen) != (each == option)) or None
                    self._set(name, span, several if name in WORD_SETS else option)
            close_on()
            imgui.end_combo()

    def _typed(self, name: str, span: Span, text: str) -> None:
        self._set(name, span, text.strip() or None if name == "name" else typed_number(text))

    def _set(self, name: str, span: Span, value: object) -> None:
        self._review.edit(task=lambda task: with_value(task, span, name, value))
