"""What the user chooses about a window before it opens."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.language import ENGLISH, _, require_language

if TYPE_CHECKING:
    from ..avatar.character import Character
    from ..core.things import Things


@dataclass(frozen=True, eq=False)
class WindowOptions:
    """How a window starts."""

    lang: str | None = None
    """Of the window, and of the reports that it writes. With None, that of each result that is opened, or English."""
    scale: float | None = None
    """Pixels in a point; None takes the screen's."""
    avatar: "Character | None" = None
    """From ``drivable_character``; shown in place of our own body."""
    scene: "Things" = ()
    """From ``read_scene``; added to the scene of what is shown."""
    other_bodies: bool = False
    """Live, whether a small woman and a large man do the work too."""
    worker_view: bool = False
    """Live, whether the worker's view fills the screen."""
    sound: bool = False
    """Live, whether it beeps when the risk rises."""

    def __post_init__(self) -> None:
        require_language(self.lang or ENGLISH)
        if self.scale is not None and not 0.5 <= self.scale <= 4:
            raise InputError(_("--scale must be from 0.5 to 4, not {scale:g}.", scale=self.scale))
