"""What every panel uses: words, keys, messages, and ImGui's widgets in this window's manner."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from ...core.errors import ErgodepthError, InputError
from ...results.words import Words
from . import theme
from .jobs import Job
from .keys import KEYS, struck
from .phrases import translated

if TYPE_CHECKING:
    from .display import Display

_BAR, _LEFT, _RIGHT, _BOTTOM = 40, 252, 300, 186
_LABEL_WIDTH = 104
_NOTICE_S = 3.0
"""A message stays this long, and then as long as it takes to read."""
_W = imgui.WindowFlags_
_PANEL = _W.no_title_bar | _W.no_resize | _W.no_move | _W.no_background | _W.no_bring_to_front_on_focus
FLOATING = _W.no_decoration | _W.always_auto_resize | _W.no_move | _W.no_focus_on_appearing
UNSCROLLED = _W.no_scrollbar | _W.no_scroll_with_mouse


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def boxes() -> dict[str, Box]:
    """Return where each panel goes, in points."""
    width, height = imgui.get_io().display_size
    middle = height - _BAR - _BOTTOM
    return {
        "bar": Box(0, 0, width, _BAR),
        "page": Box(0, _BAR, width, height - _BAR),
        "tools": Box(0, _BAR, _LEFT, middle),
        "stage": Box(_LEFT, _BAR, width - _LEFT - _RIGHT, middle),
        "timeline": Box(0, height - _BOTTOM, width - _RIGHT, _BOTTOM),
        "readout": Box(width - _RIGHT, _BAR, _RIGHT, height - _BAR),
    }


@contextmanager
def panel(name: str, flags: int = 0) -> Iterator[Box]:
    box = boxes()[name]
    imgui.set_next_window_pos((box.left, box.top))
    imgui.set_next_window_size((box.width, box.height))
    imgui.begin(name, flags=_PANEL | flags)
    corner = (box.left - 1, box.top - 1), (box.left + box.width, box.top + box.height)
    imgui.get_background_draw_list().add_rect(*corner, imgui.get_color_u32(theme.LINE))
    yield box
    imgui.end()


@contextmanager
def inked(**inks: imgui.ImVec4) -> Iterator[None]:
    for name, ink in inks.items():
        imgui.push_style_color(getattr(imgui.Col_, name), ink)
    yield
    imgui.pop_style_color(len(inks))


@contextmanager
def enabled(condition: object) -> Iterator[None]:
    imgui.begin_disabled(not condition)
    yield
    imgui.end_disabled()


def write(text: str, ink: imgui.ImVec4 = theme.TEXT, *, wrapped: bool = False) -> None:
    imgui.push_style_color(imgui.Col_.text, ink)
    imgui.push_text_wrap_pos(0.0 if wrapped else -1.0)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
    imgui.pop_style_color()


def tip(text: str) -> None:
    if imgui.is_item_hovered(imgui.HoveredFlags_.for_tooltip) and imgui.begin_tooltip():
        imgui.push_text_wrap_pos(360)
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def close_on(*keys: imgui.Key) -> None:
    """Call inside a popup, which Escape and these keys then close."""
    if not imgui.is_window_appearing() and any(map(imgui.is_key_pressed, (imgui.Key.escape, *keys))):
        imgui.close_current_popup()


def icon(name: str) -> str:
    return str(getattr(icons, f"ICON_FA_{name.upper()}"))


def shares(count: int) -> float:
    """Return the width of each of ``count`` widgets that fill a line."""
    return (imgui.get_content_region_avail().x - imgui.get_style().item_spacing.x * (count - 1)) / count


def typed_number(text: str) -> float | None:
    """Return None for an empty field. A decimal comma is as good as a point."""
    if not text.strip():
        return None
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{text.strip()!r} is not a number.")
    return number


class Ui:
    def __init__(self, display: "Display", lang: str) -> None:
        self.display, self.words = display, Words(lang)
        self.commands: set[str] = set()
        """Those whose keys were asked about in this frame, for the overlay to list."""
        self.notice: tuple[str, bool] | None = None
        """A message and whether it is a failure, which stays until it is dismissed."""
        self._noticed_s = 0.0
        self._draft: tuple[str, Callable[[str], object]] | None = None
        self._typing = self._listening = False

    @contextmanager
    def frame(self) -> Iterator[None]:
        popups = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        self._typing, self._listening = False, not (imgui.get_io().want_text_input or popups)
        self.commands.clear()
        yield
        if not self._typing:
            self.finish_typing()
        if (
            self.notice
            and not self.notice[1]
            and time.monotonic() - self._noticed_s > _NOTICE_S + len(self.notice[0]) / 15
        ):
            self.notice = None

    def say(self, phrase: str, /, **values: object) -> str:
        return translated(phrase, self.words, **values)

    def tell(self, message: str, *, failure: bool = False) -> None:
        self.notice, self._noticed_s = (message, failure), time.monotonic()

    @contextmanager
    def trying(self) -> Iterator[None]:
        """Show an expected failure, and carry on."""
        try:
            yield
        except (ErgodepthError, OSError) as error:
            self.tell(str(error)[:1].upper() + str(error)[1:], failure=True)

    def pressed(self, command: str, keys: str | None = None) -> bool:
        self.commands.add(command)
        return self._listening and struck(keys or KEYS[command])

    def button(
        self, phrase: str, symbol: str = "", *, on: bool = False, bare: bool = False, width: float = 0, hint: str = ""
    ) -> bool:
        """Return whether it was clicked. A ``bare`` one shows only its symbol, and one that is ``on`` stands out."""
        said = self.say(phrase)
        label = icon(symbol) if bare else f"{icon(symbol)}  {said}" if symbol else said
        lit = dict.fromkeys(("button", "button_hovered", "button_active"), theme.ACCENT) | {"text": theme.WHITE}
        with inked(**lit if on else {}):
            clicked = imgui.button(f"{label}###{phrase}", (width or 30 * bare, 0))
        if hint or bare or phrase in KEYS:
            tip((self.say(hint) if hint else said) + (f"  ({KEYS[phrase]})" if phrase in KEYS else ""))
        return clicked

    def command(self, phrase: str, symbol: str = "", *, on: bool = False, bare: bool = False, hint: str = "") -> bool:
        """A button that its key, if it has one, also presses. What comes next goes on the same line."""
        clicked = self.button(phrase, symbol, on=on, bare=bare, hint=hint)
        imgui.same_line()
        return (phrase in KEYS and self.pressed(phrase)) or clicked

    def title(self, text: str, points: float = theme.FONT_POINTS, ink: imgui.ImVec4 = theme.TEXT) -> None:
        imgui.push_font(self.display.bold, points)
        write(text, ink)
        imgui.pop_font()

    def heading(self, phrase: str) -> None:
        imgui.push_font(self.display.bold, theme.FONT_POINTS)
        imgui.separator_text(self.say(phrase))
        imgui.pop_font()

    def remark(self, phrase: str, /, **values: object) -> None:
        write(self.say(phrase, **values), theme.FAINT, wrapped=True)

    def progress(self, job: Job, width: float) -> None:
        """A bar with a button that cancels, ``width`` wide together."""
        share = -imgui.get_time() if job.share is None else job.share  # ImGui's way to say "unknown".
        imgui.progress_bar(share, (width - 36, 0), "" if job.share is None else f"{job.share:.0%}")
        imgui.same_line()
        with enabled(not job.cancelled):
            job.cancelled |= self.button("Cancel", "xmark", bare=True)

    def labelled(self, phrase: str) -> str:
        """Start a line of a form. Return the name for its widget."""
        imgui.align_text_to_frame_padding()
        write(self.say(phrase), theme.FAINT)
        imgui.same_line(_LABEL_WIDTH + imgui.get_style().window_padding.x)
        imgui.set_next_item_width(-1)
        return f"##{phrase}"

    def field(self, phrase: str, value: object, commit: Callable[[str], object], empty: str = "") -> None:
        """A line of text. When the user leaves it changed, the ``commit`` of the last keystroke is called, so that
        the click which ends the typing cannot also move it to another selection."""
        shown = "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
        changed, text = imgui.input_text_with_hint(
            self.labelled(phrase), empty, shown, imgui.InputTextFlags_.auto_select_all
        )
        if imgui.is_item_activated():
            self.finish_typing()
        if imgui.is_item_active():
            self._typing = True
            if changed or text == shown:
                self._draft = None if text == shown else (text, commit)

    def finish_typing(self) -> None:
        if draft := self._draft:
            self._draft = None
            with self.trying():
                draft[1](draft[0])
