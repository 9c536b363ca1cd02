"""The right-hand column: the action with its risk, the depth image, and the frame's numbers, which are folded."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from imgui_bundle import imgui

from ...core.language import _, joined
from ...core.postures import NOBODY
from ...ergonomics.assessment import RISK_NAMES, Assessment
from ...ergonomics.methods.entry import Readout, both_sides, span_text
from ...ergonomics.methods.registry import frame_methods
from ...ergonomics.work import PARTS
from ...render.colours import RISK
from ...results.readout import frame_readout, readout_at
from ...results.wording import MARK, UNDETERMINED_LABEL, posture_label, risk_label
from ..toolkit import theme
from ..toolkit.ui import Ui
from ..toolkit.widgets import coloured, icon
from .shown_frame import ShownFrame

_TALLEST_DEPTH = 180
_SILHOUETTE = (60, 45)
_ACTION_LINES = 2.75
_BANNERS = (17, 30), (26, 64)
"""The size of the letters and the height, of a usual one and of a large one."""
_DARK_FROM = RISK_NAMES.index("high")
"""From this risk up, the colour needs white letters."""
_SPINE = {_("Trunk"): "trunk", _("Neck"): "neck"}
_LIMBS = {
    _("Upper arm"): "upper_arm_deg",
    _("Abduction"): "abduction_deg",
    _("Elbow"): "elbow_flexion_deg",
    _("Knee"): "knee_flexion_deg",
}


def draw_readout(ui: Ui, shown: ShownFrame) -> tuple[float, float] | None:
    """Draw the panel. Return where the depth image was clicked, as shares of its width and height."""
    with ui.panel("readout"):
        scores, frame, clicked = shown.scores, shown.frame, None
        said = readout_at(scores, frame) if scores else None
        if said:
            draw_banner(ui, _("Risk: {risk}", risk=said.risk_name), said.risk)
            ui.tip(_("The risk of the whole action that this frame lies in"))
            lines = said.title, joined(" · ", filter(None, (said.score or _("No method decides it"), said.standing)))
        else:
            status = _("Excluded") if scores and scores.conditions.excluded[frame] else _("Not scored")
            draw_banner(ui, UNDETERMINED_LABEL if scores and scores.faults else status, None)
            for fault in scores.faults if scores else ():
                ui.write(fault.text, theme.DANGER, wrapped=True)
        # The lines keep their room whatever they say, so that what is beneath them stays under the mouse.
        below = imgui.get_cursor_pos_y() + _ACTION_LINES * imgui.get_text_line_height_with_spacing()
        if said:
            ui.title(lines[0], wrapped=True)
            ui.write(lines[1], wrapped=True)
        imgui.set_cursor_pos_y(max(below, imgui.get_cursor_pos_y()))
        if ui.fold(_("What the camera saw"), opened=True):
            clicked = _pictures(ui, shown)
        for title, draw in (
            (_("Scores of this frame"), _scores),
            (_("Angles"), _angles),
            (_("Sub-scores of this frame"), _sub_scores),
        ):
            if ui.fold(title) and scores and said:
                draw(ui, scores, frame)
    return clicked


def _pictures(ui: Ui, shown: ShownFrame) -> tuple[float, float] | None:
    clicked, width = None, imgui.get_content_region_avail().x
    if shown.from_motion_file:
        ui.remark(_("The body was fitted to a motion file, which has no depth images."))
    elif shown.planned:
        ui.remark(_("This is a simulation of a plan, so there are no depth images."))
    elif shown.pictures is None:
        ui.remark(_("The recording has been moved or changed, so its depth images cannot be shown."))
    else:
        depth, outline = shown.pictures
        rows, columns = depth.shape[:2]
        scale = min(width / columns, _TALLEST_DEPTH / rows)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + (width - scale * columns) // 2)
        imgui.image(ui.display.painter.picture("depth", depth, smooth=True), (scale * columns, scale * rows))
        if imgui.is_item_clicked():
            place = imgui.get_mouse_pos() - imgui.get_item_rect_min()
            clicked = place.x / (scale * columns), place.y / (scale * rows)
        ui.tip(_("Depth, with the person in orange. White joints are measured, blue interpolated and pink templates."))
        imgui.image(ui.display.painter.picture("silhouette", outline, smooth=True), _SILHOUETTE)
        ui.tip(_("The 120 x 90 silhouette"))
        imgui.same_line(spacing=12)
    imgui.begin_group()
    ui.title(posture_label(shown.posture), 17)
    if shown.posture != NOBODY and math.isfinite(shown.posture_confidence):
        ui.write(_("Confidence {share:.0%}", share=shown.posture_confidence), theme.FAINT)
    imgui.end_group()
    return clicked


def draw_banner(ui: Ui, text: str, risk: int | None, *, large: bool = False) -> None:
    """Draw a risk, or why there is none, across the panel."""
    said = ui.translate(text)
    points, height = _BANNERS[large]
    imgui.push_font(ui.display.bold, points)
    share = (imgui.get_content_region_avail().x - 18) / imgui.calc_text_size(said).x
    imgui.push_font(None, math.floor(points * min(share, 1)))
    with _in_colour_of(risk):
        imgui.button(f"{said}###verdict", (-1, height))
    imgui.pop_font()
    imgui.pop_font()


def risk_button(ui: Ui, name: str, risk: int, hint: str, label: str = "") -> bool:
    """Return whether a risk's name, or else ``label``, in its colour across the column, was clicked."""
    with _in_colour_of(risk):
        clicked = imgui.button(f"{ui.translate(label or risk_label(risk))}###{name}", (-1, 0))
    ui.tip(hint)
    return clicked


def _in_colour_of(risk: int | None) -> AbstractContextManager[None]:
    colour = theme.LINE if risk is None else theme.colour_of(RISK[risk])
    ink = theme.WHITE if (risk or 0) >= _DARK_FROM else theme.TEXT
    return coloured(button=colour, button_hovered=colour, button_active=colour, text=ink)


def write_risk(ui: Ui, risk: int, text: str, *, wrapped: bool = True) -> None:
    """Write a text after a square of a risk's colour."""
    ui.write(icon("square"), theme.colour_of(RISK[risk]))
    imgui.same_line(spacing=4)
    ui.write(text, wrapped=wrapped)


def draw_table(
    ui: Ui, heads: tuple[str, ...], rows: Mapping[Any, Readout] | list[tuple[str, Readout]], corner: str = ""
) -> None:
    """Draw a column of names under ``corner``, and a column of cells under each of ``heads``."""
    if not imgui.begin_table(heads[0], 1 + len(heads), imgui.TableFlags_.sizing_stretch_same):
        return
    for head in (corner, *heads):
        imgui.table_next_column()
        imgui.text_disabled(ui.translate(head))
    for name, cells in rows.items() if isinstance(rows, Mapping) else rows:
        imgui.table_next_row()
        imgui.table_next_column()
        ui.write(name, wrapped=True)
        for value, after in cells:
            imgui.table_next_column()
            ui.write(value)
            if after:
                imgui.same_line(spacing=4)
                imgui.text_disabled(after)
    imgui.end_table()


def _scores(ui: Ui, scores: Assessment, frame: int) -> None:
    draw_table(ui, (_("Left"), _("Right")), frame_readout(scores, frame), _("This frame"))
    ui.tip(
        _(
            "The range after a score covers the inputs that you have not given, such as the load, the grip and the "
            "wrist."
        )
    )


def _sub_scores(ui: Ui, scores: Assessment, frame: int) -> None:
    for method in (each for each in frame_methods() if each.steps):
        ranges, steps = scores.step_ranges(method, frame), scores.scores[method.key].steps
        rows = [
            (name, [(str(points), span_text(low, high) * (low != high)) for points, (low, high) in zip(
                both_sides(getattr(steps, step), frame).tolist(), ranges[step].T.tolist(), strict=True
            )])
            for step, name in method.steps.items()
        ]  # fmt: skip
        imgui.push_id(method.key)
        draw_table(ui, (_("Left"), _("Right")), rows, method.label)
        imgui.pop_id()


def _angles(ui: Ui, scores: Assessment, frame: int) -> None:
    marked = dict(zip(PARTS, scores.marked[:, frame].tolist(), strict=True))

    def degrees(angle: str, at: tuple[int, ...], part: str) -> tuple[str, str]:
        value, error = (getattr(each, angle)[at] for each in (scores.angles, scores.angle_errors))
        return f"{round(value)}°{MARK * marked[part]}", f"±{error:.0f}" if math.isfinite(error) else ""

    ways = ("flexion", "side_bend", "twist")
    spine = {name: [degrees(f"{part}_{way}_deg", (frame,), part) for way in ways] for name, part in _SPINE.items()}
    draw_table(ui, (_("Flexion"), _("Sideways"), _("Twist")), spine)
    imgui.separator()
    limbs = {
        name: [
            degrees(angle, (side, frame), "legs" if name == "Knee" else arm)
            for side, arm in enumerate(("left_arm", "right_arm"))
        ]
        for name, angle in _LIMBS.items()
    }
    imgui.push_id("limbs")
    draw_table(ui, (_("Left"), _("Right")), limbs)
    imgui.pop_id()
    ui.tip(_("In nine frames of ten, the true angle lies within the ± after it."))
    if any(marked.values()):
        ui.remark(_("† marks a value that rests on a joint which was not measured"))
