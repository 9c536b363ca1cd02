"""What every panel draws with: text in the user's language, buttons with their keys, forms and messages."""

import math
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from imgui_bundle import imgui

from ...core.errors import ErgodepthError, InputError
from ...core.language import ENGLISH, Text, _, translated
from . import theme
from .file_dialog import FileDialog
from .jobs import Job
from .keys import KEYS, shortcut_pressed
from .layout import PANEL, Box, Layout
from .widgets import close_on, coloured, enabled, icon

if TYPE_CHECKING:
    from .display import Display

_LABEL_WIDTH = 124
_TIP_WIDTH = 360
_NOTICE_S = 3.0
"""A message stays this long, and then as long as it takes to read."""
_LETTERS_PER_S = 15
_WHILE_TYPING = ("Save", "Report", "Quit")
"""Commands whose keys also work while the cursor is in a field."""
_UNITS = {
    "kg": ("kg", "㎏"), "cm": ("cm", "㎝"), "deg": ("°", "deg", "도"), "hours": ("hours", "hr", "h", "시간"),
    "s": ("s", "초"), "min": ("/min", "회/분", "회"),
}  # fmt: skip


class Notice(NamedTuple):
    """A message over the scene, already in the user's language."""

    message: str
    failure: bool
    """A failure stays until it is dismissed."""
    path: Path | None = None
    """A file that it offers to open."""


def typed_number(text: str, name: str = "") -> float | None:
    """Return None for an empty field. A decimal comma is as good as a point.

    The unit that is part of the value's ``name`` may follow, and hours may be written as ``1:30``.
    """
    if not text.strip():
        return None
    bare, units = text.strip().lower(), [each for part in name.split("_") for each in _UNITS.get(part, ())]
    bare = next((bare.removesuffix(unit) for unit in units if bare.endswith(unit)), bare)
    if "hours" in name and (clock := re.fullmatch(r"(\d+):([0-5]\d)", bare.strip())):
        return int(clock[1]) + int(clock[2]) / 60
    try:
        number = float(bare.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(_("{text!r} is not a number.", text=text.strip()))
    return number


def typed_time(text: str) -> float | None:
    """Return the seconds in ``65.2``, ``1:05.2`` or ``0:01:05.2``; None for an empty field."""
    if clock := re.fullmatch(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)", text.strip()):
        return round(3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", ".")), 3)
    return typed_number(text, "s")


class Ui:
    """One window's widgets. Each method translates the ``Text`` that it is given, and shows other strings as they are.

    A widget's identity is its English phrase, so it survives a change of ``lang``.
    """

    def __init__(self, display: "Display", lang: str | None) -> None:
        self.display, self.lang = display, lang or ENGLISH
        self.commands: set[str] = set()
        """Those whose keys were asked about in this frame, for the overlay to list."""
        self.notice: Notice | None = None
        self._noticed_s = 0.0
        self._draft: tuple[str, Callable[[str], object], str] | None = None
        self._committing = ""
        """The label of the field whose text is being taken in."""
        """What is being typed, and what will take it."""
        self._typing = self._listening = False
        self._replacing: tuple[Exception, Callable[..., object]] | None = None
        self.layout, self.files = Layout(), FileDialog(self)

    @contextmanager
    def frame(self) -> Iterator[None]:
        """Yield for the drawing of one frame. Shortcuts are off while a field or a popup has the keyboard."""
        popups = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        self._typing, self._listening = False, not (imgui.get_io().want_text_input or popups)
        self.commands.clear()
        self.layout = Layout()
        yield
        self.files.draw()
        self._ask_to_replace()
        if not self._typing:
            self.finish_typing()
        notice, shown_s = self.notice, time.monotonic() - self._noticed_s
        if (
            notice
            and not notice.failure
            and shown_s > _NOTICE_S * (3 if notice.path else 1) + len(notice.message) / _LETTERS_PER_S
        ):
            self.notice = None

    def translate(self, text: object) -> str:
        """Return a ``Text`` or an error in the window's language, for handing to ImGui itself."""
        return translated(text, self.lang)

    @contextmanager
    def panel(self, name: str, flags: int = 0) -> Iterator[Box]:
        """Yield inside one of the ``layout``'s boxes, with a line drawn round it."""
        box = self.layout.box(name)
        imgui.set_next_window_pos((box.left, box.top))
        imgui.set_next_window_size((box.width, box.height))
        imgui.begin(name, flags=PANEL | flags)
        corner = (box.left - 1, box.top - 1), (box.left + box.width, box.top + box.height)
        imgui.get_background_draw_list().add_rect(*corner, imgui.get_color_u32(theme.LINE))
        yield box
        imgui.end()

    def begin_dialog(self, title: str, name: str, size: tuple[float, float]) -> bool:
        """Begin the popup ``###name`` in the middle of the window, if it is open. A height of 0 fits its contents."""
        imgui.set_next_window_size(size)
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), pivot=(0.5, 0.5))
        return imgui.begin_popup_modal(f"{self.translate(title)}###{name}", flags=imgui.WindowFlags_.no_resize)[0]

    def end_dialog(self) -> None:
        """End a dialog with a Cancel button, beside the last button that was drawn."""
        imgui.same_line()
        if self.button(_("Cancel")):
            imgui.close_current_popup()
        close_on()
        imgui.end_popup()

    def notify(self, message: str, *, failure: bool = False, path: Path | None = None) -> None:
        """Show a message over the scene, in place of the last one. It may offer to open a ``path``."""
        self.notice, self._noticed_s = Notice(self.translate(message), failure, path), time.monotonic()

    def wrote(self, path: Path) -> None:
        """Say that a file or a folder was written, and offer to open it."""
        self.notify(_("Saved {name}", name=path.name), path=path)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Show an expected failure, and carry on."""
        try:
            yield
        except (ErgodepthError, OSError) as error:
            message = self.translate(error)
            if self._committing:  # The field's own label, in place of the name of a file's column.
                message = re.sub(r"^[a-z]+(_[a-z]+)+", lambda _column: f"“{self._committing}”", message)
            self.notify(message[:1].upper() + message[1:], failure=True)

    def replacing(self, act: Callable[..., object]) -> None:
        """Call ``act``. If it refuses to replace something, ask the user, and call it again with ``overwrite``."""
        try:
            act(overwrite=False)
        except InputError as error:
            if "--overwrite" not in str(error):
                raise
            self._replacing = error, act

    def _ask_to_replace(self) -> None:
        if not self._replacing:
            return
        imgui.open_popup("###replace", imgui.PopupFlags_.no_reopen)
        if self.begin_dialog(_("Replace what is there?"), "replace", (520, 0)):
            error, act = self._replacing
            self.write(error, wrapped=True)
            agreed = self.button(_("Replace it"), width=140)
            imgui.same_line()
            if self.button(_("Cancel"), on=True, width=140) or agreed or imgui.is_key_pressed(imgui.Key.escape):
                self._replacing = None
                imgui.close_current_popup()
            imgui.end_popup()
            if agreed:
                with self.showing_errors():
                    act(overwrite=True)

    def finish(self, job: Job) -> None:
        """Pass on the outcome of a job that is done, or show why it failed."""
        with self.showing_errors():
            job.finish()

    def pressed(self, command: Text, keys: str | None = None) -> bool:
        """Return whether a command's shortcut in ``KEYS``, or else ``keys``, was pressed in this frame."""
        self.commands.add(command)
        return (self._listening or command in _WHILE_TYPING) and shortcut_pressed(keys or KEYS[command])

    def button(
        self, phrase: Text, symbol: str = "", *, on: bool = False, bare: bool = False, width: float = 0, hint: str = ""
    ) -> bool:
        """Return whether it was clicked. A ``bare`` one shows only its icon, and one that is ``on`` stands out."""
        said = self.translate(phrase)
        label = icon(symbol) if bare else f"{icon(symbol)}  {said}" if symbol else said
        lit = dict.fromkeys(("button", "button_hovered", "button_active"), theme.ACCENT) | {"text": theme.WHITE}
        with coloured(**lit if on else {}):
            clicked = imgui.button(f"{label}###{phrase}", (width or 30 * bare, 0))
        if hint or bare or phrase in KEYS:
            self.tip((self.translate(hint) or said) + (f"  ({KEYS[phrase]})" if phrase in KEYS else ""))
        return clicked

    def main_button(self, phrase: Text, symbol: str = "", *, on: bool = True) -> bool:
        """A tall button across the panel, for what the user most likely does next."""
        imgui.push_style_var_y(imgui.StyleVar_.frame_padding, 9)
        clicked = self.button(phrase, symbol, on=on, width=-1)
        imgui.pop_style_var()
        return clicked

    def link(self, name: str, text: object, *, chosen: bool = False, room: float = 0) -> bool:
        """Return whether a text was clicked. It wraps, and leaves ``room`` to its right."""
        said, corner, width = self.translate(text), imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        size = width - room, imgui.calc_text_size(said, wrap_width=width - room).y
        clicked, ink = imgui.selectable(f"###{name}", chosen, size=size)[0], imgui.get_color_u32(theme.ACCENT)
        imgui.get_window_draw_list().add_text(
            imgui.get_font(), imgui.get_font_size(), corner, ink, said, wrap_width=size[0]
        )
        return clicked

    def fold(self, title: Text, *, opened: bool = False, count: int | None = None) -> bool:
        """A heading that a click opens and shuts. Return whether it is open."""
        label = f"{self.translate(title)}{f' ({count:,})' if count else ''}###{title}"
        return imgui.collapsing_header(label, imgui.TreeNodeFlags_.default_open * opened)

    def command(self, phrase: Text, symbol: str = "", *, on: bool = False, bare: bool = False, hint: str = "") -> bool:
        """A button that its key, if it has one, also presses. What comes next goes on the same line."""
        clicked = self.button(phrase, symbol, on=on, bare=bare, hint=hint)
        imgui.same_line()
        return (phrase in KEYS and self.pressed(phrase)) or clicked

    def write(self, text: object, colour: imgui.ImVec4 = theme.TEXT, *, wrapped: bool = False) -> None:
        """Plain text, which may be ``wrapped`` at the panel's edge."""
        imgui.push_style_color(imgui.Col_.text, colour)
        imgui.push_text_wrap_pos(0.0 if wrapped else -1.0)
        imgui.text_unformatted(self.translate(text))
        imgui.pop_text_wrap_pos()
        imgui.pop_style_color()

    def tip(self, text: str) -> None:
        """A tooltip for the last widget."""
        if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip):
            self.tooltip(text)

    def tooltip(self, text: str) -> None:
        """A tooltip at the pointer, wherever that is."""
        if imgui.begin_tooltip():
            imgui.push_text_wrap_pos(_TIP_WIDTH)
            imgui.text_unformatted(self.translate(text))
            imgui.pop_text_wrap_pos()
            imgui.end_tooltip()

    def title(
        self, text: str, points: float = theme.FONT_POINTS, colour: imgui.ImVec4 = theme.TEXT, *, wrapped: bool = False
    ) -> None:
        """Bold text, ``points`` high."""
        imgui.push_font(self.display.bold, points)
        self.write(text, colour, wrapped=wrapped)
        imgui.pop_font()

    def heading(self, phrase: str) -> None:
        """Bold text with a rule after it."""
        imgui.push_font(self.display.bold, theme.FONT_POINTS)
        imgui.separator_text(self.translate(phrase))
        imgui.pop_font()

    def remark(self, phrase: str) -> None:
        """Faint, wrapped text."""
        self.write(phrase, theme.FAINT, wrapped=True)

    def progress(self, job: Job, width: float) -> None:
        """A bar with a button that cancels, ``width`` points wide together."""
        share = -imgui.get_time() if job.share is None else job.share  # ImGui's way to say "unknown".
        imgui.progress_bar(share, (width - 36, 0), "" if job.share is None else f"{job.share:.0%}")
        imgui.same_line()
        with enabled(not job.cancelled):
            job.cancelled |= self.button(_("Cancel"), "xmark", bare=True)

    def labelled(self, phrase: str, width: float = _LABEL_WIDTH) -> str:
        """Start a line of a form. Return the name for its widget."""
        imgui.align_text_to_frame_padding()
        self.write(phrase, theme.FAINT)
        imgui.same_line(width + imgui.get_style().window_padding.x)
        imgui.set_next_item_width(-1)
        return f"##{phrase}"

    def field(
        self,
        phrase: str,
        value: object,
        commit: Callable[[str], object],
        placeholder: str = "",
        label_width: float = _LABEL_WIDTH,
        room: float = 0,
    ) -> None:
        """A line of text. When the user leaves it changed, the ``commit`` of the last keystroke is called, so that
        the click which ends the typing cannot also move it to another selection. It leaves ``room`` to its right."""
        shown = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
        name = self.labelled(phrase, label_width)
        imgui.set_next_item_width(-1 - room)
        changed, text = imgui.input_text_with_hint(
            name, self.translate(placeholder), shown, imgui.InputTextFlags_.auto_select_all
        )
        if imgui.is_item_activated():
            self.finish_typing()
        if imgui.is_item_active():
            self._typing = True
            if changed or text == shown:
                self._draft = None if text == shown else (text, commit, self.translate(phrase))

    def finish_typing(self) -> None:
        """Commit the field that is being typed in, if any."""
        if draft := self._draft:
            (text, commit, self._committing), self._draft = draft, None
            self.notice = None if self.notice and self.notice.failure else self.notice
            with self.showing_errors():
                commit(text)
            self._committing = ""
