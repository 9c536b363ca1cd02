"""The files that ``rosbag record --split`` makes of one recording.

They end in ``_0.bag``, ``_1.bag`` and so on, and so do separate takes. Only their times tell the two apart.
"""

import re
from contextlib import closing, suppress
from pathlib import Path

from .ros1_bag import Ros1Bag

_NUMBERED = re.compile(r"(.*?)(?:\d{4}(?:-\d\d){5})?_(\d+)\.bag(?:\.active)?")
"""Unless a name was given in full, each part also has the time at which it began."""
_SEAM_NS = 10**9


def parts_from(first: Path) -> list[Path]:
    """Return a file, and if it is a first part, those that go on from it without a break."""
    parts, name = [first], _NUMBERED.fullmatch(first.name)
    if not name or int(name[2]) or not first.is_file():
        return parts
    alike = [
        (int(m[2]), path)
        for path in first.parent.iterdir()
        if (m := _NUMBERED.fullmatch(path.name)) and m[1] == name[1]
    ]
    with suppress(OSError, ValueError, KeyError):  # What is no bag is reported when it is opened.
        last = _extent(first)
        for number, path in sorted(alike):
            if number == len(parts) and _follows(extent := _extent(path), last):
                parts, last = [*parts, path], extent
    return parts


def _extent(path: Path) -> dict[str, tuple[int, int]]:
    """The first and last time of each topic."""
    with closing(Ros1Bag(path)) as bag:
        times_ns = {topic: bag.log_times_ns(topic) for topic in bag.topics}
        return {topic: (int(times[0]), int(times[-1])) for topic, times in times_ns.items()}


def _follows(later: dict[str, tuple[int, int]], earlier: dict[str, tuple[int, int]]) -> bool:
    shared = later.keys() & earlier.keys()
    return any(
        earlier[topic][0] < earlier[topic][1] < later[topic][0] < earlier[topic][1] + _SEAM_NS for topic in shared
    )
