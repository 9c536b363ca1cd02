"""What the window remembers between runs: its language, where new work goes, and what was opened lately."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from ...core.files import written_whole
from ...core.language import languages

FORMAT_VERSION = 1
_MOST_RECENT = 30


class Preferences:
    """They are read at each use, since several windows may be open. If their file cannot be used, nothing is kept."""

    def __init__(self) -> None:
        self._path = user_config_path("ergodepth", appauthor=False) / "window.json"

    def _stored(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _store(self, **values: object) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION} | self._stored() | values, indent=1)
        with suppress(OSError), written_whole(self._path, overwrite=True) as scratch:
            scratch.write_text(text, encoding="utf-8")

    @property
    def lang(self) -> str | None:
        """The language that the user last switched to."""
        return lang if (lang := self._stored().get("lang")) in languages() else None

    @lang.setter
    def lang(self, lang: str) -> None:
        self._store(lang=lang)

    @property
    def work_folder(self) -> Path:
        """By default it is not under Documents, which Windows and macOS often copy to a cloud."""
        return Path(str(self._stored().get("work_folder") or Path.home() / "ergodepth-work"))

    @work_folder.setter
    def work_folder(self, folder: Path) -> None:
        self._store(work_folder=str(folder.resolve()))

    @property
    def recent(self) -> list[Path]:
        """The latest first. Some may have gone, or be on a drive that is not plugged in."""
        listed = self._stored().get("recent")
        return [Path(str(each)) for each in listed] if isinstance(listed, list) else []

    def remember(self, path: Path, *, in_place_of: Path | None = None) -> None:
        """Put a path first among the ``recent``."""
        paths = dict.fromkeys([path.resolve(), *self.recent])
        self._store(recent=[str(each) for each in paths if each != in_place_of][:_MOST_RECENT])
