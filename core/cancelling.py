"""Stopping long work from another thread, without passing a flag through every call on the way."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar

is_cancelled = ContextVar[Callable[[], bool]]("is_cancelled", default=lambda: False)
"""Whoever starts work on a thread may set this there."""


def stop_if_cancelled() -> None:
    """Raise ``CancelledError`` if this thread's work is no longer wanted. Long loops call it at each step."""
    if is_cancelled.get()():
        raise CancelledError
