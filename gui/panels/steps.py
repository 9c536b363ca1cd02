"""The steps of an assessment in their order: the bar that shows them, and the button that leads to the next."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum

from imgui_bundle import imgui

from ...core.language import Text, _, in_context, joined
from ..toolkit import theme
from ..toolkit.layout import UNSCROLLED
from ..toolkit.ui import Ui
from ..toolkit.widgets import coloured, enabled, icon

_FOOTER = 50


class Step(Enum):
    """Each has a short caption for the bar, and a title that says what to do."""

    CAMERA = in_context("step", "Camera"), _("Place the camera")
    RECORD = in_context("step", "Record"), _("Record the work")
    PLAN = _("Plan"), _("Plan the work")
    VERDICT = _("Verdict"), _("See the verdict")
    ACTIONS = _("Actions"), _("Review the actions")
    MISSING = in_context("step", "Questions"), _("Answer what is missing")
    SIGN = in_context("step", "Sign"), _("Sign the report")
    REDESIGN = in_context("step", "Redesign"), _("Redesign the work")
    PEOPLE = _("People"), _("Say who is who")
    LABELS = in_context("step", "Teach"), _("Teach a posture")

    def __init__(self, caption: Text, title: Text) -> None:
        self.caption, self.title = caption, title


_ASSESSING = (Step.VERDICT, Step.ACTIONS, Step.MISSING, Step.SIGN, Step.REDESIGN)
FILMING = (Step.CAMERA, Step.RECORD)
OF_A_RECORDING, OF_A_PLAN = (*FILMING, *_ASSESSING), (Step.PLAN, *_ASSESSING)


def step_button(ui: Ui, step: Step, caption: str, *, on: bool) -> bool:
    """Return whether a step was clicked in the bar."""
    lit = dict.fromkeys(("button", "button_hovered", "button_active"), theme.ACCENT) | {"text": theme.WHITE}
    with coloured(**lit if on else {"button": theme.CLEAR}):
        clicked = imgui.button(f"{ui.translate(caption)}###step {step.name.lower()}")
    ui.tip(step.title)
    imgui.same_line(spacing=2)
    return clicked


def draw_steps(
    ui: Ui, steps: Sequence[Step], now: Step, possible: Collection[Step], waiting: Mapping[Step, int]
) -> Step:
    """Draw into the panel ``steps``, and return the one that is chosen.

    Of those that are not ``possible``, the earlier ones are done. ``waiting`` counts what each asks of the user.
    An earlier one that still asks for something went wrong.
    """
    chosen, first = now, min(map(steps.index, {*possible} & {*steps}))
    for at, step in enumerate(steps):
        if at:
            ui.write(icon("angle_right"), theme.LINE)
            imgui.same_line(spacing=2)
        sign, count = str(at + 1), f" ({waiting[step]:,})" if waiting.get(step) else ""
        if at < first:
            sign, count = icon("triangle_exclamation" if count else "check"), ""
        caption = joined("", (sign, "  ", step.caption, count))
        with enabled(step in possible):
            chosen = step if step_button(ui, step, caption, on=step is now) else chosen
    return chosen


@contextmanager
def step_panel(ui: Ui, step: Step, *, footer: bool) -> Iterator[None]:
    """Yield in the tools, under the step's title. A ``footer`` leaves room for one button that does not scroll."""
    with ui.panel("tools", UNSCROLLED):
        if step is not Step.VERDICT:
            ui.title(step.title, 19)
        imgui.begin_child(step.name, (0, -_FOOTER * footer))
        yield
        imgui.end_child()


def footer_button(ui: Ui, phrase: Text, symbol: str, *, on: bool = True) -> bool:
    """Return whether the button at the foot of the tools was clicked."""
    imgui.begin("tools")
    imgui.set_cursor_pos_y(imgui.get_window_height() - _FOOTER + 6)
    clicked = ui.main_button(phrase, symbol, on=on)
    imgui.end()
    return clicked


def next_button(ui: Ui, following: Step) -> bool:
    """Return whether the user asked for the next step."""
    return footer_button(ui, _("Next: {step}", step=following.title), "arrow_right")
