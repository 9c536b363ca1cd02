"""Windows gives a window its letter keys only while no input method is tied to it."""

import ctypes
from types import SimpleNamespace

from ergodepth.gui.toolkit import input_method


def test_the_input_method_is_taken_off_both_of_pyglets_windows_and_given_back(monkeypatch):
    composing = {1: True, 2: True}

    def associate(handle, context, flags):
        composing[handle.value] = bool(context or flags & 0x10)

    monkeypatch.setattr(input_method, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(
        ctypes, "windll", SimpleNamespace(imm32=SimpleNamespace(ImmAssociateContextEx=associate)), False
    )
    for allowed in (False, True):
        input_method.allow_input_method(SimpleNamespace(_hwnd=1, _view_hwnd=2), allowed)
        assert composing == {1: allowed, 2: allowed}
