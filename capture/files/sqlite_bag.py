"""A ROS 2 ``.db3`` file, which is also what RealSense's SDK writes from 2.58 on."""

import re
import sqlite3
from array import array
from collections import defaultdict
from pathlib import Path, PurePath

import numpy as np

from ...core.arrays import Ints
from ...core.errors import InputError
from ...core.language import _
from .bag import Bag, Topic


def sqlite_uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so that of a Windows network path goes at the start of the path."""
    return re.sub(r"^file://(?!/)", "file:////", path.as_uri())


class SqliteBag(Bag):
    """Opened read-only, and read as far as its rows are intact."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        # A killed recorder leaves its last messages in a log beside the file, which "immutable" would ignore.
        mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
        self._database = sqlite3.connect(f"{sqlite_uri(path.resolve())}?{mode}", uri=True, check_same_thread=False)
        try:
            self._scan(path)
        except BaseException:
            self.close()
            raise

    def _scan(self, path: Path) -> None:
        query = self._database.execute
        query("PRAGMA writable_schema = ON")  # Otherwise SQLite refuses a file shorter than its header says.
        if not {("topics",), ("messages",)} <= set(query("SELECT name FROM sqlite_master WHERE type = 'table'")):
            raise InputError(_("{path} is an SQLite database, but not a ROS 2 or RealSense recording.", path=path))
        entries: dict[int, array[int]] = defaultdict(lambda: array("q"))
        try:
            for topic, time_ns, row in query("SELECT topic_id, timestamp, rowid FROM messages ORDER BY rowid"):
                entries[topic].extend((time_ns, row))
        except (sqlite3.DatabaseError, MemoryError):  # The second is SQLite declining a row that claims over 2 GB.
            self.cut = True
        self._index: dict[str, Ints] = {}
        for topic, name, kind, encoding in query("SELECT id, name, type, serialization_format FROM topics"):
            if topic in entries:
                table = np.frombuffer(entries[topic], np.int64).reshape(-1, 2)
                self._index[str(name)] = table[np.argsort(table[:, 0], kind="stable")]
                self.topics[str(name)] = Topic.of(kind, encoding)

    def log_times_ns(self, topic: str) -> Ints:
        return self._index[topic][:, 0]

    def message(self, topic: str, index: int) -> memoryview:
        row = int(self._index[topic][index, 1])
        return memoryview(self._database.execute("SELECT data FROM messages WHERE rowid = ?", (row,)).fetchone()[0])

    def close(self) -> None:
        self._database.close()
