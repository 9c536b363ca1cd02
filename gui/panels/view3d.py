"""The scene in the middle of the window, with its views, switches and legend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from imgui_bundle import imgui

from ...core.language import _
from ...core.things import Things
from ...render.colours import RISK
from ...render.figure import Figure, PosedFigure, figure_of
from ...render.following import SCENE_VIEWS, FollowCamera
from ...render.room import MeasuredRoom, RoomSurface
from ...render.things import posed_things
from ...results.wording import risk_label
from ..toolkit import theme
from ..toolkit.layout import UNSCROLLED, Box
from ..toolkit.ui import Ui
from ..toolkit.widgets import icon
from .pointing import Pane, Tool
from .scene_editor import SceneEditor
from .shown_frame import Bystander, DepthView, ShownFrame

_RADIANS_PER_POINT = 0.008
_ZOOM_PER_NOTCH = 1.12
_LEGEND = 22
_SAME_STATURE_M = 0.03
_VIEW_NAMES = dict(zip(SCENE_VIEWS, (_("Front"), _("Side"), _("Top"), _("Free")), strict=True))


@dataclass(frozen=True, eq=False)
class Changed:
    """A what-if's frame, its body and its scene."""

    shown: ShownFrame
    figure: Figure
    scene: SceneEditor


class View3D:
    """The body in the room, and the user's choice of view. ``by_risk`` starts with each part in its risk's colour."""

    def __init__(self, ui: Ui, things: Things, store: Callable[[Things], object], *, by_risk: bool) -> None:
        self._ui, self.scene = ui, SceneEditor(ui, things, store)
        self.eye = FollowCamera()
        self.before_repair, self.room, self.by_risk = False, True, by_risk
        self.measured = MeasuredRoom()
        self._seen: tuple[DepthView, RoomSurface] | None = None
        self._figures: dict[tuple[str, int], Figure] = {}

    def draw(
        self,
        shown: ShownFrame,
        figure: Figure,
        what_if: Changed | None = None,
        beside: Sequence[PosedFigure] = (),
        tool: Tool | None = None,
    ) -> None:
        """Draw a frame, and beside it the same frame of a what-if, if there is one. Other bodies share its pane.

        The scene's panel and the ``tool`` work on the what-if while there is one.
        """
        ui, what_if = self._ui, None if self.before_repair else what_if
        self.eye.follow(shown.time_s, shown.rotvecs, shown.joints_m[0], shown.world_from_camera)
        last, editor = (what_if.shown, what_if.scene) if what_if else (shown, self.scene)
        with ui.panel("view3d", UNSCROLLED) as box:
            panes: dict[str, PosedFigure | None] = {"": shown.posed(figure, by_risk=self.by_risk)}
            if self.before_repair:
                panes = {
                    _("Before repair"): shown.posed(figure, by_risk=False, repaired=False),
                    _("After repair"): panes[""],
                }
            elif what_if:
                panes = {_("As recorded"): panes[""], _("What if"): last.posed(what_if.figure, by_risk=self.by_risk)}
            editor.open, free = self.scene.open, self.scene.uncovered(box)
            width = free.width / len(panes)
            self._steer(
                box, Box(free.left + free.width - width, box.top, width, box.height - _LEGEND), editor, last, tool
            )
            self._switches(box)
            others = [self._posed(other) for other in shown.others] + [*beside]
            things, room = editor.posed(last, box), self._room_surface(shown)
            for at, (title, posed_figure) in enumerate(panes.items()):
                recorded = bool(what_if) and not at
                own = (
                    posed_things([*(each for each in self.scene.things if each not in shown.moved), *shown.props])
                    if recorded
                    else things
                )
                viewport = ui.display.viewport(free.left + at * width, box.top, width, box.height - _LEGEND)
                points = (last if what_if and at else shown).marked
                seen = None if what_if and at and own else room  # The new supports take the place of the old.
                ui.display.scene.draw(
                    ui.display.context.screen, viewport, self.eye.viewpoint, posed_figure, points, others + own, seen
                )
                if at:
                    ends = (free.left + width, box.top), (free.left + width, box.top + box.height - _LEGEND)
                    imgui.get_window_draw_list().add_line(*ends, imgui.get_color_u32(theme.LINE))
                if title:
                    imgui.set_cursor_pos((free.left - box.left + at * width + 14, 42))
                    ui.title(title, 17)
            self._legend(box)
        editor.draw(last, box)

    def _room_surface(self, shown: ShownFrame) -> RoomSurface | None:
        if not (self.room and shown.view):
            return None
        if not self._seen or self._seen[0] is not shown.view:
            shown.show_to(self.measured)
            self._seen = shown.view, self.measured.surface(shown.joints_m[0])
        return self._seen[1]

    def _posed(self, other: Bystander) -> PosedFigure:
        """Live, a body is refined all the time, so one figure serves all of about a size."""
        size = other.body.model.sex, round(other.body.stature_m / _SAME_STATURE_M)
        if size not in self._figures:
            self._figures[size] = figure_of(other.body)
        return PosedFigure(self._figures[size], other.rotvecs, other.joints_m[0], other.sources)

    def _steer(self, box: Box, last: Box, editor: SceneEditor, shown: ShownFrame, tool: Tool | None) -> None:
        """Orbit, pan and zoom with the mouse, unless the tool or a thing in the ``last`` pane has it."""
        buttons, io = imgui.ButtonFlags_, imgui.get_io()
        imgui.set_cursor_pos((0, 0))
        imgui.set_next_item_allow_overlap()
        imgui.invisible_button(
            "scene", box[2:], buttons.mouse_button_left | buttons.mouse_button_right | buttons.mouse_button_middle
        )
        across, down = io.mouse_delta
        pane = Pane(self.eye.viewpoint, last)
        taken = bool(tool and tool.use(pane, shown.joints_m, editor.things))
        taken = taken or (not (tool and tool.picking) and editor.steer(pane))
        if not taken and imgui.is_item_active() and (across or down) and not imgui.is_item_activated():
            if imgui.is_mouse_down(imgui.MouseButton_.left) and not io.key_shift:
                self.eye.orbit(-across * _RADIANS_PER_POINT, down * _RADIANS_PER_POINT)
            else:
                self.eye.pan(across / box.height, down / box.height)
        if imgui.is_item_hovered():
            self.eye.zoom(_ZOOM_PER_NOTCH**io.mouse_wheel)

    def _switches(self, box: Box) -> None:
        ui = self._ui
        imgui.set_cursor_pos((10, 10))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (3, 3))
        for view, name in _VIEW_NAMES.items():
            if ui.command(name, on=self.eye.view == view):
                self.eye.view = view
        if ui.command(_("Reset the view"), "crosshairs", bare=True):
            self.eye.reset()
        self.scene.open ^= ui.command(_("Scene"), on=self.scene.open, hint=_("Put the planned workstation together"))
        imgui.same_line(box.width - 3 * 33 - 8)
        hint = _("Show the pose as it was measured, beside the repaired one")
        self.before_repair ^= ui.command(
            _("Before repair"), "table_columns", on=self.before_repair, bare=True, hint=hint
        )
        self.room ^= ui.command(_("Room"), "cubes", on=self.room, bare=True)
        self.by_risk ^= ui.command(_("Risk colours"), "palette", on=self.by_risk, bare=True)
        imgui.new_line()
        imgui.pop_style_var()

    def _legend(self, box: Box) -> None:
        ui = self._ui
        risks = enumerate(RISK if self.by_risk else ())
        marks = [("square", theme.colour_of(rgb), risk_label(risk)) for risk, rgb in risks]
        marks += [("bars", theme.TEXT, _("not seen")), ("braille", theme.ACCENT, _("interpolated"))]
        imgui.push_font(None, 13 if box.width > 520 else 11)
        imgui.set_cursor_pos((12, box.height - _LEGEND + 4))
        imgui.begin_group()
        for symbol, colour, name in marks:
            ui.write(icon(symbol), colour)
            imgui.same_line(spacing=3)
            ui.write(name, theme.FAINT)
            imgui.same_line(spacing=min(box.width / 90, 14))
        imgui.end_group()
        imgui.pop_font()
        ui.tip(_("The camera did not measure these. Striped limbs are a guess, and dotted ones bridge a short gap."))
