"""Every scoring method. The verdict, files, documents, window, ranking, studies and ``improve`` take them from here."""

from .burden import BURDEN
from .entry import FrameMethod, TaskMethod
from .hand_activity import HAND_ACTIVITY
from .iso import ISO
from .liberty import LIBERTY
from .lifft import LIFFT
from .niosh import NIOSH
from .owas import OWAS
from .reba import REBA, REBA_POSTURE
from .rula import RULA
from .spine import L5S1
from .strain import STRAIN
from .strength import STRENGTH

METHODS: list[FrameMethod | TaskMethod] = [
    RULA,
    REBA,
    OWAS,
    NIOSH,
    LIBERTY,
    LIFFT,
    L5S1,
    STRENGTH,
    REBA_POSTURE,
    ISO,
    STRAIN,
    HAND_ACTIVITY,
    BURDEN,
]
"""In the order that they are shown. Of two that give an action the same risk, the earlier decides."""


def method_of(key: str) -> FrameMethod | TaskMethod:
    """Return the method that has a key."""
    return next(method for method in METHODS if method.key == key)


def frame_methods() -> list[FrameMethod]:
    """Return the methods that score every frame, less the variants that are not listed."""
    return [method for method in METHODS if isinstance(method, FrameMethod) and method.listed]


def frame_methods_by_precedence() -> list[FrameMethod]:
    """Return them for where the first one decides. REBA leads, because it was made for the whole body."""
    return sorted(frame_methods(), key=lambda method: method is not REBA)


def point_methods() -> list[FrameMethod]:
    """Return those of them that give points."""
    return [method for method in frame_methods() if not method.unit]


def task_methods() -> list[TaskMethod]:
    """Return the methods that rate the work as a whole."""
    return [method for method in METHODS if isinstance(method, TaskMethod)]
