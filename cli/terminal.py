"""Everything that the command prints, in the user's language. Outcomes go to stdout, and all else to stderr."""

import sys
from dataclasses import dataclass
from unicodedata import east_asian_width

from ..core.language import _, joined, translated


@dataclass(frozen=True)
class Terminal:
    """Each method takes marked phrases, errors and plain text alike."""

    lang: str

    def text(self, *parts: object) -> str:
        """Return the parts translated and joined by colons, as in ``path: note``."""
        return translated(joined(": ", parts), self.lang)

    def outcome(self, *parts: object) -> None:
        """Print a line to stdout."""
        print(self.text(*parts), flush=True)

    def note(self, *parts: object) -> None:
        """Print a line to stderr."""
        print(self.text(*parts), file=sys.stderr)

    def warning(self, text: object) -> None:
        """Print a doubt about an outcome to stderr."""
        self.note(_("Warning"), text)

    def error(self, error: object) -> None:
        """Print a failure to stderr."""
        self.note("ergodepth", error)

    def left(self, text: object, columns: int) -> str:
        """Return a cell of a table, padded on its right."""
        cell = self.text(text)
        return cell + " " * (columns - self.width(cell))

    def right(self, text: object, columns: int) -> str:
        """Return a cell of a table, padded on its left."""
        cell = self.text(text)
        return " " * (columns - self.width(cell)) + cell

    def width(self, text: object) -> int:
        """Return how many columns a text takes. A Korean letter takes two."""
        return sum(1 + (east_asian_width(letter) in "WF") for letter in self.text(text))

    def progress(self, name: str, done: int, total: int) -> None:
        """Keep one line of percent up to date on a terminal, and write nothing to a log."""
        if (done % 30 == 0 or done == total) and sys.stderr.isatty():
            line = self.text(name, f"{100 * done // total}%") if total else ""
            print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)

    def clear_progress(self) -> None:
        """Wipe the line of ``progress``, before other output."""
        self.progress("", 0, 0)

    def count(self, stage: str, done: int, total: int) -> None:
        """Keep one line of counts up to date on a terminal, and write a line at each quarter to a log."""
        is_terminal = sys.stderr.isatty()
        steps = 100 if is_terminal else 4
        if done and steps * done // total > steps * (done - 1) // total:
            line = self.text(stage, _("{done:,} of {total:,}", done=done, total=total))
            print(line, end="\r" if is_terminal and done < total else "\n", file=sys.stderr, flush=True)
