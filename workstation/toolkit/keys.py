"""Every keyboard shortcut, by the phrase that names its command."""

from functools import cache

from imgui_bundle import imgui

KEYS = {
    "Play or pause": "Space",
    "Previous frame": "Left",
    "Next frame": "Right",
    "Back one second": "Shift+Left",
    "Forward one second": "Shift+Right",
    "Go to the start": "Home",
    "Go to the end": "End",
    "Slower": "[",
    "Faster": "]",
    "Loop": "L",
    "Next worst moment": "W",
    "Previous worst moment": "Shift+W",
    "Next lift": "N",
    "Previous lift": "Shift+N",
    "Start the selection here": "I",
    "End the selection here": "O",
    "Select all": "Ctrl+A",
    "Clear the selection": "Escape",
    "Label the selection": "1 - 9",
    "Remove label": "Delete",
    "Exclude": "X",
    "Include": "Shift+X",
    "Undo": "Ctrl+Z",
    "Redo": "Ctrl+Y",
    "Start or stop recording": "R",
    "Relearn the background": "G",
    "Front": "F",
    "Side": "S",
    "Top": "T",
    "Free": "V",
    "Reset the view": "0",
    "Before repair": "B",
    "Room": "P",
    "Risk colours": "C",
    "Open": "Ctrl+O",
    "Save": "Ctrl+S",
    "Report": "Ctrl+R",
    "Language": "Ctrl+L",
    "Keys": "F1",
    "Quit": "Ctrl+Q",
}
_REPEATING = ("Left", "Right", "Shift+Left", "Shift+Right")
_NAMES = {
    "Ctrl": "mod_ctrl", "Shift": "mod_shift", "Left": "left_arrow", "Right": "right_arrow",
    "[": "left_bracket", "]": "right_bracket", **{digit: f"_{digit}" for digit in "0123456789"},
}  # fmt: skip


@cache
def _chord(keys: str) -> tuple[int, int]:
    chord = sum(getattr(imgui.Key, _NAMES.get(name, name.lower())).value for name in keys.split("+"))
    return chord, imgui.InputFlags_.route_always.value | imgui.InputFlags_.repeat.value * (keys in _REPEATING)


def struck(keys: str) -> bool:
    """Return whether keys such as ``Ctrl+Z`` were pressed in this frame. On a Mac, Ctrl is Command."""
    return imgui.shortcut(*_chord(keys))
