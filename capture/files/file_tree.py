"""The files of one recording, whether they lie in a folder or in a zip."""

import os
import zipfile
from abc import ABC, abstractmethod
from collections import defaultdict
from pathlib import Path
from typing import IO

from ...core.language import _
from ..checks import LARGEST_BLOCK_BYTES


class FileTree(ABC):
    """Names are relative, with a slash after each folder. Hidden files are not listed."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def names(self, folder: str = "") -> list[str]:
        """Return what lies directly in a folder, in any order; nothing if there is no such folder."""

    @abstractmethod
    def has(self, name: str) -> bool:
        """Return whether a file or a folder is there."""

    @abstractmethod
    def open(self, name: str) -> IO[bytes]:
        """Open one file."""

    def read(self, name: str) -> bytes:
        """Return one file's content. A damaged zip can hold any amount, so there is a limit."""
        parts: list[bytes] = []
        with self.open(name) as file:
            while part := file.read(1 << 20):
                parts.append(part)
                if len(parts) > LARGEST_BLOCK_BYTES >> 20:
                    raise ValueError(_("a block of over {limit_mb} MB", limit_mb=LARGEST_BLOCK_BYTES >> 20))
        return b"".join(parts)

    def close(self) -> None:  # noqa: B027  A folder has nothing to close.
        """Release the archive."""


class FolderTree(FileTree):
    """A folder on the disk."""

    def names(self, folder: str = "") -> list[str]:
        if not (self.path / folder).is_dir():
            return []
        return [name for name in os.listdir(self.path / folder) if name[0] != "."]  # noqa: PTH208  Paths are slow.

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def open(self, name: str) -> IO[bytes]:
        return (self.path / name).open("rb")


class ZipTree(FileTree):
    """A zip. Outer folders that only wrap another folder are skipped."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._archive = zipfile.ZipFile(path)
        self._folders: dict[str, dict[str, zipfile.ZipInfo | None]] = defaultdict(dict)
        for info in self._archive.infolist():
            name = "/" + info.filename.replace("\\", "/").removeprefix("./").lstrip("/")
            if "/." not in name and not name.startswith("/__MACOSX") and not name.endswith("/"):
                self._enter(name, info)
        self._root = ""
        while len(entries := self._folders[self._root]) == 1 and None in entries.values():
            self._root += f"/{next(iter(entries))}"

    def _enter(self, name: str, info: zipfile.ZipInfo | None) -> None:
        folder, _slash, last = name.rpartition("/")
        if folder and folder not in self._folders:
            self._enter(folder, None)
        self._folders[folder][last] = info

    def _entries(self, folder: str) -> dict[str, zipfile.ZipInfo | None]:
        return self._folders.get(f"{self._root}/{folder}".rstrip("/"), {})

    def names(self, folder: str = "") -> list[str]:
        return list(self._entries(folder))

    def has(self, name: str) -> bool:
        folder, _slash, last = name.rpartition("/")
        return last in self._entries(folder)

    def open(self, name: str) -> IO[bytes]:
        folder, _slash, last = name.rpartition("/")
        if (info := self._entries(folder).get(last)) is None:
            raise FileNotFoundError(_("{path} does not exist.", path=name))
        return self._archive.open(info)

    def close(self) -> None:
        self._archive.close()
