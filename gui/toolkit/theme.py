"""The window's fonts, colours and icons."""

from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui, implot

from ...core.arrays import Floats
from ...render.lettering import HANGUL_FONT

FONT_POINTS = 15
_EMBOLDEN = 1 << 5
"""FreeType's flag in ImGui. The Hangul font has only one weight."""
_FONTS = Path(imgui_bundle.__file__).parent / "assets" / "fonts"


def _colour(code: str, alpha: float = 1.0) -> imgui.ImVec4:
    red, green, blue = (level / 255 for level in bytes.fromhex(code))
    return imgui.ImVec4(red, green, blue, alpha)


def colour_of(rgb: Floats) -> imgui.ImVec4:
    """Return (3,) RGB from 0 to 1 as ImGui's opaque colour."""
    return imgui.ImVec4(float(rgb[0]), float(rgb[1]), float(rgb[2]), 1.0)


TEXT, FAINT, WHITE, LINE = map(_colour, ("1d2430", "5d6878", "ffffff", "c6cdd8"))
ACCENT, DANGER, CAUTION, GOOD = map(_colour, ("1f62c9", "b3261e", "8a5a00", "1b7a4b"))
CLEAR = _colour("000000", 0.0)
_COLOURS = {
    "text": TEXT,
    "text_disabled": FAINT,
    "window_bg popup_bg": WHITE,
    "border separator table_border_light table_border_strong scrollbar_grab": LINE,
    "frame_bg button title_bg title_bg_active": _colour("e1e6ed"),
    "frame_bg_hovered button_hovered header_hovered tab_hovered": _colour("d0dcee"),
    "frame_bg_active button_active header_active checkbox_selected_bg": _colour("bfd2ef"),
    "header tab_selected": _colour("d8e4f6"),
    "tab scrollbar_bg": CLEAR,
    "check_mark slider_grab slider_grab_active tab_selected_overline text_link": ACCENT,
    "plot_histogram": _colour("8db4ec"),
    "modal_window_dim_bg": _colour("1d2430", 0.3),
}


def set_up_gui() -> imgui.ImFont:
    """Style the current ImGui and ImPlot contexts. Return the bold font."""
    io, merged = imgui.get_io(), imgui.ImFontConfig()
    io.set_ini_filename("")
    merged.merge_mode = True
    for weight in ("Regular", "Bold"):
        font = io.fonts.add_font_from_file_ttf(str(_FONTS / "Roboto" / f"Roboto-{weight}.ttf"), FONT_POINTS)
        io.fonts.add_font_from_file_ttf(str(_FONTS / "Font_Awesome_6_Free-Solid-900.otf"), FONT_POINTS - 2, merged)
        hangul = imgui.ImFontConfig()
        hangul.merge_mode, hangul.font_loader_flags = True, _EMBOLDEN * (weight == "Bold")
        io.fonts.add_font_from_file_ttf(str(HANGUL_FONT), FONT_POINTS - 1.5, hangul)
    imgui.style_colors_light()
    style = imgui.get_style()
    style.font_size_base = FONT_POINTS
    style.frame_rounding = style.grab_rounding = style.tab_rounding = 4
    style.popup_rounding = style.window_rounding = style.child_rounding = 6
    style.scrollbar_size, style.separator_text_border_size = 10, 1
    style.window_padding, style.frame_padding = imgui.ImVec2(12, 8), imgui.ImVec2(8, 4)
    style.item_spacing, style.cell_padding = imgui.ImVec2(6, 5), imgui.ImVec2(2, 1)
    style.separator_text_padding = imgui.ImVec2(0, 3)
    for names, colour in _COLOURS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), colour)
    plots = implot.get_style()
    plots.plot_padding, plots.plot_min_size, plots.plot_border_size = imgui.ImVec2(0, 0), imgui.ImVec2(1, 1), 0
    for part, colour in ((implot.Col_.plot_bg, CLEAR), (implot.Col_.axis_text, FAINT), (implot.Col_.inlay_text, TEXT)):
        plots.set_color_(part, colour)
    implot.get_input_map().pan = imgui.MouseButton_.middle
    implot.get_input_map().fit = imgui.MouseButton_.middle
    implot.get_input_map().zoom_rate = 0.25
    return font
