"""The right-hand column: the depth image, the silhouette, the posture, scores and angles."""

import math

from imgui_bundle import imgui

from ...core.postures import NOBODY
from ...ergonomics.assessment import PARTS, RISK_NAMES, Assessment
from ...render.colours import RISK
from ..toolkit import theme
from ..toolkit.ui import Ui, inked, panel, tip, write
from .moment import Moment

_TALLEST_DEPTH = 200
_SILHOUETTE = (120, 90)
_MARK = "†"
_SPINE = {"Trunk": "trunk", "Neck": "neck"}
_LIMBS = {
    "Upper arm": "upper_arm_deg",
    "Abduction": "abduction_deg",
    "Elbow": "elbow_flexion_deg",
    "Knee": "knee_flexion_deg",
}
_Cell = tuple[str, str]
"""A value, and what stands faintly after it."""


def draw_readout(ui: Ui, moment: Moment) -> tuple[float, float] | None:
    """Return where the depth image was clicked, as shares of its width and height."""
    with panel("readout"):
        clicked = _pictures(ui, moment)
        scores, frame = moment.scores, moment.frame
        if scores and scores.scored[frame]:
            risk = scores.risk[frame]
            _verdict(
                ui,
                ui.say("Risk: {risk}", risk=ui.words(f"risk.{RISK_NAMES[risk]}")),
                theme.ink_of(RISK[risk]),
                risk >= 3,
            )
            _scores(ui, scores, frame)
            _angles(ui, scores, frame)
        else:
            excluded = scores and scores.conditions.excluded[frame]
            status = ui.say("Excluded" if excluded else "Not scored")
            _verdict(ui, ui.words("verdict.undetermined") if scores and scores.faults else status, theme.LINE, False)
    return clicked


def _pictures(ui: Ui, moment: Moment) -> tuple[float, float] | None:
    clicked, width = None, imgui.get_content_region_avail().x
    if moment.pictures is None:
        ui.remark("The recording has been moved or changed, so its depth images cannot be shown.")
    else:
        depth, outline = moment.pictures
        rows, columns = depth.shape[:2]
        scale = min(width / columns, _TALLEST_DEPTH / rows)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + (width - scale * columns) // 2)
        imgui.image(ui.display.painter.picture("depth", depth, smooth=True), (scale * columns, scale * rows))
        if imgui.is_item_clicked():
            place = imgui.get_mouse_pos() - imgui.get_item_rect_min()
            clicked = place.x / (scale * columns), place.y / (scale * rows)
        tip(
            ui.say("Depth, with the person in orange. White joints are measured, blue interpolated and pink templates.")
        )
        imgui.image(ui.display.painter.picture("silhouette", outline), _SILHOUETTE)
        tip(ui.say("The 120 x 90 silhouette"))
        imgui.same_line(spacing=12)
    imgui.begin_group()
    write(ui.say("Posture"), theme.FAINT)
    ui.title(ui.words.posture(moment.posture), 22)
    if moment.posture != NOBODY and math.isfinite(moment.posture_confidence):
        write(ui.say("Confidence {share:.0%}", share=moment.posture_confidence), theme.FAINT)
        imgui.progress_bar(moment.posture_confidence, (-1, 8), "")
    imgui.end_group()
    return clicked


def _verdict(ui: Ui, text: str, ink: imgui.ImVec4, dark: bool) -> None:
    imgui.push_font(ui.display.bold, 17)
    with inked(button=ink, button_hovered=ink, button_active=ink, text=theme.WHITE if dark else theme.TEXT):
        imgui.button(f"{text}###verdict", (-1, 30))
    imgui.pop_font()
    tip(ui.say("The highest of this frame's RULA, REBA and OWAS levels"))


def draw_table(ui: Ui, heads: tuple[str, ...], rows: dict[str, list[_Cell]]) -> None:
    if not imgui.begin_table(heads[0], 1 + len(heads), imgui.TableFlags_.sizing_stretch_same):
        return
    imgui.table_next_column()
    for head in heads:
        imgui.table_next_column()
        imgui.text_disabled(ui.say(head))
    for name, cells in rows.items():
        imgui.table_next_row()
        imgui.table_next_column()
        imgui.text_unformatted(name)
        for value, after in cells:
            imgui.table_next_column()
            imgui.text_unformatted(value)
            if after:
                imgui.same_line(spacing=4)
                imgui.text_disabled(after)
    imgui.end_table()


def _scores(ui: Ui, scores: Assessment, frame: int) -> None:
    mark = _MARK * bool(scores.marked[:, frame].any())

    def ranged(value: int, lowest: int, highest: int) -> _Cell:
        return f"{value}{mark}", f"{lowest}–{highest}" if lowest != highest else ""

    rows = {
        name: [ranged(method.final[side, frame], *ends[:, side, frame]) for side in (0, 1)]
        for name, method, ends in (("RULA", scores.rula, scores.rula_range), ("REBA", scores.reba, scores.reba_range))
    }
    rows["OWAS"] = [ranged(scores.owas.category[frame], *scores.owas_range[:, frame])]
    force_n = scores.l5s1_n[frame]
    rows["L5/S1"] = [(f"{force_n:,.0f}{mark}", "N") if math.isfinite(force_n) else ("–", "")]
    lift = next((lift for lift in scores.lifts if lift.origin.frame <= frame <= lift.destination.frame), None)
    limit = lift and lift.governing
    rows["NIOSH"] = [(f"{limit.rwl:.1f}", "kg RWL")] if limit else [("–", "")]
    if limit and limit.index is not None:
        rows["NIOSH"].append((f"{limit.index:.2f}", "LI"))
    draw_table(ui, ("Left", "Right"), rows)
    tip(ui.say("After each score stands its range over all that the task leaves unsaid, such as load, grip and wrist."))


def _angles(ui: Ui, scores: Assessment, frame: int) -> None:
    marked = dict(zip(PARTS, scores.marked[:, frame].tolist(), strict=True))

    def degrees(value: float, part: str) -> _Cell:
        return f"{round(value)}°{_MARK * marked[part]}", ""

    imgui.separator()
    ways = ("flexion", "side_bend", "twist")
    spine = {
        ui.say(name): [degrees(getattr(scores.angles, f"{part}_{way}_deg")[frame], part) for way in ways]
        for name, part in _SPINE.items()
    }
    draw_table(ui, ("Flexion", "Sideways", "Twist"), spine)
    imgui.separator()
    limbs = {
        ui.say(name): [
            degrees(getattr(scores.angles, angle)[side, frame], "legs" if name == "Knee" else arm)
            for side, arm in enumerate(("left_arm", "right_arm"))
        ]
        for name, angle in _LIMBS.items()
    }
    imgui.push_id("limbs")
    draw_table(ui, ("Left", "Right"), limbs)
    imgui.pop_id()
    if any(marked.values()):
        ui.remark("† rests on a template, not a measurement")
