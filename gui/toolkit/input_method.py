"""In Hangul mode, Windows gives letter keys to its input method and not to the window. So it is on only in a field."""

import ctypes
import sys
from typing import Any

_NONE, _THE_DEFAULT = 0, 0x10
"""ImmAssociateContextEx's flags for no input context, and for the window's own again."""


def allow_input_method(window: Any, allowed: bool) -> None:
    """Let keys compose text in a pyglet window, or have them come as they are."""
    if sys.platform == "win32":
        for handle in (window._hwnd, window._view_hwnd):
            ctypes.windll.imm32.ImmAssociateContextEx(ctypes.c_void_p(handle), None, _THE_DEFAULT if allowed else _NONE)
