"""Tracking a long recording in parts, which several cores can do at once.

Each part starts afresh a moment before its first frame. It is used only if it has by then found the floor and all the
people of the part before it. Otherwise the earlier part goes on, as it must for someone who lies still. The cuts
depend on the recording alone, so the number of cores changes nothing.
"""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...capture.files.open import open_recording
from ...capture.hints import CameraHints
from ...capture.recording import Recording
from ...core.arrays import Floats
from ...core.spill import release_pages
from ...core.workers import on_cores
from ..people import People
from ..settings import TrackSettings
from .joining import Part, StateAtCut, join_parts
from .tracking_pass import Progress, TrackingPass


@dataclass(frozen=True)
class PartParameters:
    shortest_s: float = 59.0
    """No part is shorter than this. Chosen."""
    enough_parts: int = 16
    """Parts are halved until there are this many. Chosen."""
    longest_s: float = 600.0
    """Beyond that many, parts are halved only while they are longer than this. Chosen."""
    lead_s: float = 3.0
    """A part's pass starts this long before its first frame. Chosen."""
    tail_s: float = 1.5
    """A part's pass goes on this long after its last frame, as context for the smoother. Chosen."""


PARTS = PartParameters()


@dataclass(frozen=True)
class Helpers:
    """Processes that share the parts of a recording."""

    count: int
    hints: CameraHints
    """Each opens the recording's file with these."""


def cuts_of(time_s: Floats, settings: TrackSettings) -> list[int]:
    """Return the first frame of each part, followed by the number of frames.

    Args:
        time_s: (frames,) of the recording.
        settings: Only their time range is cut. If they choose a person by a pixel, there is one part.
    """
    start_s, end_s = np.clip(settings.between_s or (-np.inf, np.inf), time_s[0], time_s[-1])
    count, length_s = 1, 0 if settings.person else end_s - start_s
    while length_s / count > (2 * PARTS.shortest_s if count < PARTS.enough_parts else PARTS.longest_s):
        count *= 2
    inner = np.searchsorted(time_s, np.linspace(start_s, end_s, count + 1)[1:-1])
    return sorted({0, *inner.tolist(), len(time_s)})


def track_in_parts(
    recording: Recording, settings: TrackSettings, progress: Progress | None, helpers: Helpers | None
) -> People:
    """Return everyone in a ``recording``. ``settings``, ``progress`` and ``helpers`` are as for ``track_people``."""
    cuts = cuts_of(recording.time_s, settings)
    if len(cuts) > 2 and helpers and helpers.count > 1:
        parts = _in_parallel(recording, settings, cuts, progress, helpers)
    else:
        parts = _in_turn(recording, settings, cuts, progress)
    with closing(parts):
        return next(parts).people if len(cuts) == 2 else join_parts(parts, recording.time_s - recording.time_s[0])


def _in_turn(
    recording: Recording, settings: TrackSettings, cuts: Sequence[int], progress: Progress | None
) -> Generator[Part, None, None]:
    """Yield the parts from the first cut to the last. An inner cut is dropped if the passes disagree at it."""
    time_s = recording.time_s

    def started(cut: int) -> TrackingPass:
        fresh = TrackingPass(recording, settings, int(np.searchsorted(time_s, time_s[cut] - PARTS.lead_s)), progress)
        fresh.run_until(cut)
        return fresh

    current, start = started(cuts[0]), cuts[0]
    at_start = _state_of(current)
    for cut in cuts[1:]:
        current.run_until(cut)
        at_end, fresh = _state_of(current), started(cut) if cut < cuts[-1] else None
        if fresh and not at_end.is_continued_by(_state_of(fresh)):
            continue
        current.run_until(int(np.searchsorted(time_s, time_s[min(cut, len(time_s) - 1)] + PARTS.tail_s)))
        current.finish()
        yield Part(range(start, cut), current.first, current.front_end.people(), at_start, at_end, recording.notes)
        if fresh:
            current, start, at_start = fresh, cut, _state_of(fresh)


def _in_parallel(
    recording: Recording, settings: TrackSettings, cuts: list[int], progress: Progress | None, helpers: Helpers
) -> Generator[Part, None, None]:
    """Yield the same parts as ``_in_turn``. Where two helpers disagree at a cut, this process tracks across it."""
    work, done = partial(_one_part, recording.path, helpers.hints, settings), dict[int, Part | str]()
    with closing(on_cores(work, [*pairwise(cuts)], helpers.count)) as finished:

        def part_from(cut: int) -> Part | None:
            while cut not in done:
                (start, _stop), part = next(finished)
                done[start] = part
            return part if isinstance(part := done[cut], Part) else None

        start, notes_if_undamaged = 0, recording.notes
        while start < len(recording):
            part = part_from(start)
            if part and part.frames.stop < len(recording):
                following = part_from(part.frames.stop)
                part = part if following and part.at_end.is_continued_by(following.at_start) else None
            part = part or next(_in_turn(recording, settings, cuts[cuts.index(start) :], progress))
            start = part.frames.stop
            if part.notes != notes_if_undamaged:  # Read the damaged frames here too, so that our notes count them.
                for index in part.people.frames.lost.tolist():
                    recording.frame(part.first + index)
            for cut in [cut for cut in done if cut < start]:
                del done[cut]
            if progress:
                progress(start, len(recording))
            yield part


def _one_part(path: Path, hints: CameraHints, settings: TrackSettings, cuts: tuple[int, int]) -> Part:
    release_pages()
    return next(_in_turn(_helpers_recording(path, hints), settings, cuts, None))


@cache
def _helpers_recording(path: Path, hints: CameraHints) -> Recording:
    """It stays open until the helper's process ends, because indexing a shift's file takes seconds."""
    return open_recording(path, hints)


def _state_of(tracking_pass: TrackingPass) -> StateAtCut:
    return StateAtCut(tracking_pass.front_end.setup.floor, tracking_pass.front_end.people_m)
