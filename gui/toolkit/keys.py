"""Every keyboard shortcut, by the phrase that names its command."""

from functools import cache

from imgui_bundle import imgui

from ...core.language import _

KEYS = {
    _("Play or pause"): "Space",
    _("Previous frame"): "Left",
    _("Next frame"): "Right",
    _("Back one second"): "Shift+Left",
    _("Forward one second"): "Shift+Right",
    _("Go to the start"): "Home",
    _("Go to the end"): "End",
    _("Slower"): "[",
    _("Faster"): "]",
    _("Loop"): "L",
    _("Next worst moment"): "W",
    _("Previous worst moment"): "Shift+W",
    _("Next action"): "A",
    _("Previous action"): "Shift+A",
    _("Next lift"): "N",
    _("Previous lift"): "Shift+N",
    _("Start the selection here"): "I",
    _("End the selection here"): "O",
    _("Select all"): "Ctrl+A",
    _("Clear the selection"): "Escape",
    _("Label the selection"): "1 - 9",
    _("Remove label"): "Delete",
    _("Exclude"): "X",
    _("Include"): "Shift+X",
    _("Undo"): "Ctrl+Z",
    _("Redo"): "Ctrl+Y",
    _("Start or stop recording"): "R",
    _("Relearn the background"): "G",
    _("Front"): "F",
    _("Side"): "S",
    _("Top"): "T",
    _("Free"): "V",
    _("Reset the view"): "0",
    _("Before repair"): "B",
    _("Room"): "P",
    _("Risk colours"): "C",
    _("Scene"): "E",
    _("Worker's view"): "U",
    _("Details"): "D",
    _("Home"): "Ctrl+H",
    _("Open"): "Ctrl+O",
    _("Save"): "Ctrl+S",
    _("Report"): "Ctrl+R",
    _("Language"): "Ctrl+L",
    _("Keys"): "F1",
    _("Quit"): "Ctrl+Q",
}
"""In the order that the overlay lists them."""
_REPEATING = ("Left", "Right", "Shift+Left", "Shift+Right")
_NAMES = {
    "Ctrl": "mod_ctrl", "Shift": "mod_shift", "Left": "left_arrow", "Right": "right_arrow",
    "[": "left_bracket", "]": "right_bracket", **{digit: f"_{digit}" for digit in "0123456789"},
}  # fmt: skip


@cache
def _chord(keys: str) -> tuple[int, int]:
    chord = sum(getattr(imgui.Key, _NAMES.get(name, name.lower())).value for name in keys.split("+"))
    return chord, imgui.InputFlags_.route_always.value | imgui.InputFlags_.repeat.value * (keys in _REPEATING)


def shortcut_pressed(keys: str) -> bool:
    """Return whether keys such as ``Ctrl+Z`` were pressed in this frame. On a Mac, Ctrl is Command."""
    return imgui.shortcut(*_chord(keys))
