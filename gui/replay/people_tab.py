"""The tab that lists everyone in a recording, switches between them, and joins or dismisses their tracks."""

from collections.abc import Callable
from functools import partial

from imgui_bundle import imgui

from ...analysis.motions import presence_of
from ...analysis.who_is_who import choose_worker, dismiss_person, join_people
from ...core.language import _
from ...results.result import Result
from ...results.store.files import load_result
from ...results.store.people import ABSENT_NOTE, MAIN, absent_in, everyone_in
from ...results.wording import clock, duration_text
from ..panels.shown_frame import Bystander
from ..toolkit import theme
from ..toolkit.widgets import enabled, equal_width
from .context import TabContext


class PeopleTab:
    """It is made on a job's thread, since it opens everyone's result."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui, own = context, context.ui, context.editor.folder.resolve()
        self._folders = everyone_in(context.editor.folder)
        self._number = next(number for number, folder in self._folders.items() if folder.resolve() == own)
        self._people = {number: load_result(folder) for number, folder in self._folders.items()}
        self._presences = {number: presence_of(each.motion) for number, each in self._people.items()}
        self._absent = len(absent_in(self._folders[MAIN]))
        self._to_join = 0

    def others_at(self, frame: int) -> tuple[Bystander, ...]:
        """Return everyone in a frame but the person under review."""
        time_s = self._context.result.motion.time_s[frame]
        near = (n for n, seen in self._presences.items() if n != self._number and seen.first_s <= time_s <= seen.last_s)
        return tuple(filter(None, (Bystander.of(self._people[number], frame, number) for number in near)))

    def switch_to(self, number: int) -> None:
        """Review someone else, from the same moment."""
        self._reopen(partial(load_result, self._folders[number]))

    def draw(self) -> None:
        """Draw into the current panel."""
        ui = self._ui
        with enabled(self._context.job is None):
            if len(self._people) > 1:
                self._changes()
            for number, seen in self._presences.items():
                name = _("Main worker") if number == MAIN else _("Person {number}", number=number)
                if imgui.radio_button(ui.translate(name), number == self._number) and number != self._number:
                    self.switch_to(number)
                if seen.seen_s:
                    imgui.same_line()
                    stature_cm = 100 * self._people[number].body.stature_m
                    ui.write(_("{stature_cm:.0f} cm", stature_cm=stature_cm), theme.FAINT)
                    span = {
                        "first": clock(seen.first_s),
                        "last": clock(seen.last_s),
                        "seen": duration_text(seen.seen_s),
                    }
                    ui.remark(_("{first} – {last}, in view for {seen}", **span))
        ui.remark(
            _("Click someone in the depth image to review them.")
            if len(self._people) > 1
            else _("Nobody else was seen.")
        )
        if self._absent:
            ui.remark(ABSENT_NOTE(count=self._absent))

    def _changes(self) -> None:
        ui, own, width = self._ui, self._number, equal_width(2)
        home, lang, others = self._folders[MAIN], ui.lang, [number for number in self._folders if number != own]
        with enabled(own != MAIN):
            if ui.button(
                _("Make main"), "star", width=width, hint=_("The task's loads and hours apply to the main worker")
            ):
                self._reopen(partial(choose_worker, home, own, lang=lang))
        imgui.same_line()
        if ui.button(_("Dismiss"), "user_slash", width=width, hint=_("Move this result to the folder dismissed/")):
            self._reopen(partial(dismiss_person, home, own, lang=lang))
        if ui.button(_("Join with"), "link", width=width, hint=_("The two are one person")):
            self._reopen(partial(join_people, home, own, others[self._to_join], lang=lang))
        imgui.same_line()
        imgui.set_next_item_width(-1)
        names = [ui.translate(_("Main worker") if n == MAIN else _("Person {number}", number=n)) for n in others]
        self._to_join = imgui.combo("##join", self._to_join, names)[1]
        imgui.separator()

    def _reopen(self, make: Callable[[], Result]) -> None:
        self._context.navigator.review(lambda job: make())
