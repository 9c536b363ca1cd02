"""The assessor's signed changes: accepting, dismissing and overriding."""

from functools import partial

from imgui_bundle import imgui

from ...core.errors import InputError
from ...core.language import Text, _, in_context, joined
from ...core.postures import POSTURES
from ...ergonomics.task.items import ANGLES, SUB_SCORES
from ...ergonomics.task.rows import TaskRow
from ...results.wording import ABOUT_LABELS, KIND_LABELS, clock, item_label, posture_label
from ..edits import WHOLE, Span, with_judgement, without_row
from ..toolkit.ui import typed_number
from ..toolkit.widgets import close_on, enabled, equal_width
from .context import HOW_TO_SELECT, TabContext

_ITEMS = ("posture", *ANGLES, *SUB_SCORES)
ACCEPT, DISMISS = in_context("moment", "Accept"), in_context("moment", "Dismiss")
ACCEPT_HINT, DISMISS_HINT = _("Count its score, and show it in the report"), _("Let it set no verdict")


class Rulings:
    """Each change is signed with the name and the reason that stand in the tab."""

    def __init__(self, context: TabContext) -> None:
        self._context, self._ui = context, context.ui
        self._reason, self._item, self._value = "", "trunk_flexion_deg", ""

    def draw_signature(self) -> None:
        """Draw the fields for the name and the reason."""
        assessor = self._context.editor.edits.task.given("assessor")
        self._ui.field(ABOUT_LABELS["assessor"], assessor, partial(self._context.tell, "assessor"))
        self._ui.field(_("Reason"), self._reason, partial(setattr, self, "_reason"))

    def draw(self) -> None:
        """Draw the changes that can be made over the selection, and those that have been made."""
        ui, context, width = self._ui, self._context, equal_width(2)
        selection = context.playhead.selection
        context.show_selection(HOW_TO_SELECT)
        self.draw_signature()
        with enabled(selection):
            if ui.button(ACCEPT, "check", width=width, hint=ACCEPT_HINT):
                self.sign("pin", selection or WHOLE)
            imgui.same_line()
            if ui.button(DISMISS, "ban", width=width, hint=DISMISS_HINT):
                self.sign("dismiss", selection or WHOLE)
        self._choose(_("Item"), "_item", {item: item_label(item) for item in _ITEMS})
        if self._item == "posture":
            self._choose(_("Value"), "_value", {name: posture_label(name) for name in POSTURES})
        else:
            ui.field(_("Value"), self._value, partial(setattr, self, "_value"))
        with enabled(selection):
            if ui.button(_("Override"), "pen", width=-1):
                self.sign("override", selection or WHOLE)
        for at, row in enumerate(context.editor.edits.task.of_kind("override", "pin", "dismiss")):
            imgui.push_id(at)
            if ui.button(_("Remove"), "xmark", bare=True):
                context.edit(task=partial(without_row, row=row))
            imgui.pop_id()
            imgui.same_line()
            value = posture_label(row.value) if isinstance(row.value, str) else f"{row.value:g}"
            what = joined(" = ", (item_label(row.item), value)) if row.item else KIND_LABELS[row.kind]
            ui.write(joined("  ", (clock(row.start_s), what)), wrapped=True)
            ui.tip(f"{row.assessor}: {row.reason}")

    def sign(self, kind: str, span: Span) -> None:
        """Add a ``pin``, ``dismiss`` or ``override`` row, or show why that cannot be done."""
        self._ui.finish_typing()
        context, item, reason = self._context, self._item * (kind == "override"), self._reason.strip()
        assessor = str(context.editor.edits.task.given("assessor") or "")
        with self._ui.showing_errors():
            if not (assessor and reason):
                raise InputError(_("Give your name and a reason first."))
            value = self._value if item == "posture" else typed_number(self._value, item) if item else ""
            row = TaskRow(
                *span, kind, item=item, value="" if value is None else value, reason=reason, assessor=assessor
            )
            context.edit(task=partial(with_judgement, row=row))

    def _choose(self, phrase: Text, attribute: str, options: dict[str, str]) -> None:
        ui, chosen = self._ui, getattr(self, attribute)
        imgui.set_next_item_width(-1)
        if imgui.begin_combo(f"##{phrase}", ui.translate(options.get(chosen, "–")), imgui.ComboFlags_.height_large):
            for option, label in options.items():
                if imgui.selectable(f"{ui.translate(label)}###{option}", option == chosen)[0]:
                    setattr(self, attribute, option)
            close_on()
            imgui.end_combo()
