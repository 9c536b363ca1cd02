"""What the window shows under its top bar, and how one page leads to another."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from .jobs import Job

if TYPE_CHECKING:
    from ...results.result import Result


class Page:
    """A page is made on a job's thread, where the slow first steps are taken. It then belongs to the window's."""

    title = ""
    """For the window's caption."""
    path: Path | None = None
    """What it shows, for the list of recent work."""
    made_from: Path | None = None
    """The recording that it takes the place of in that list."""
    lang: str | None = None
    """The language of what it shows."""
    fills_screen = False
    """Whether it is drawn with no top bar."""
    over = False
    """Whether ``finish`` has left nothing to come back to."""

    @property
    def can_leave(self) -> bool:
        """Whether Home and Open are offered."""
        return True

    @property
    def busy(self) -> bool:
        """Whether work that the user asked for is still going on."""
        return False

    @property
    def needs_redraw(self) -> bool:
        """Whether the picture would change though the user does nothing."""
        return False

    def follow(self, before: "Page") -> None:
        """Take over the user's place on the page that this one replaces."""

    def take(self, dropped: Path) -> bool:
        """Use a file that was dropped on the window, or return False to have it opened."""
        return False

    def draw_bar(self) -> None:
        """Draw its share of the top bar."""

    def draw(self) -> None:
        """Draw all that lies under the top bar."""

    def finish(self, lang: str) -> None:
        """End the work in hand, and store what cannot be done again. It may be slow, and be called on any thread."""

    def close(self) -> None:
        """Release its files."""


class Visit(NamedTuple):
    """The moment of a result that a study's figure rests on."""

    study: Path
    time_s: float | None = None
    score: str = ""
    """As the study has it, where the unit task's own entries count too."""


class Navigator(Protocol):
    """Each call leaves the present page, and shows progress until the next one is ready."""

    def go(self, make_page: Callable[[Job], Page]) -> None:
        """Show the page that a job makes."""

    def describe(self, result: "Result") -> None:
        """Ask how a result's recording was made, and analyse it again."""

    def open(self, path: Path, visit: Visit | None = None) -> None:
        """Show anything that we read."""

    def review(self, make_result: "Callable[[Job], Result]") -> None:
        """Show the stored result that a job makes."""

    def record(self, played: Path | None = None) -> None:
        """Start the camera, or play a recording in its place."""

    def remember(self, path: Path) -> None:
        """Put something at the top of the recent work, and stay on this page."""
