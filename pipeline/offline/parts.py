"""A long recording in parts, which several cores can track at once.

Each part starts afresh a moment before its first frame. It is used only if it has then found the floor and all the
people of the part before it. Otherwise that one goes on, as it must for someone who lies still. Where the
cuts are depends on the recording alone, so the number of cores changes nothing.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...capture.files.open import open_recording
from ...capture.hints import CameraHints
from ...capture.recording import Recording
from ...core.arrays import Floats
from ...core.spill import Shelf
from ...core.workers import on_cores
from ...tracking.scene.floor import Floor
from ...tracking.tracks.reidentification import Roster, Track
from ..frame_log import Timeline
from ..people import People
from ..settings import TrackSettings
from .smoother import Pass, Progress

_SHORTEST_S, _LONGEST_S, _ENOUGH_PARTS = 59.0, 600.0, 16
_LEAD_S, _TAIL_S = 3.0, 1.5
_SAME_PLACE_M, _MOMENT_S = 0.2, 1e-3


@dataclass(frozen=True)
class Helpers:
    """So many processes, which open the recording's file with these hints."""

    count: int
    hints: CameraHints


@dataclass(frozen=True, eq=False)
class _Sight:
    """What a pass knows just before a cut."""

    floor: Floor
    people_m: list[Floats]

    def agrees_with(self, other: "_Sight") -> bool:
        """Return whether a fresh pass has this floor, and has lost none of these people."""
        found = (any(_same_place(one_m, other_m) for other_m in other.people_m) for one_m in self.people_m)
        return self.floor.is_like(other.floor) and all(found)


@dataclass(frozen=True, eq=False)
class _Part:
    frames: range
    """Of the recording."""
    first: int
    """The frame from which its people count theirs."""
    people: People
    sights: tuple[_Sight, _Sight]
    """Before its first frame, and before the next part's."""
    notes: tuple[str, ...]
    """The recording's, which tell of any damage that was met."""


def cuts_of(time_s: Floats, settings: TrackSettings) -> list[int]:
    """Return the first frame of each part, and the number of frames. Whoever is chosen by a pixel must be followed."""
    start_s, end_s = np.clip(settings.between_s or (-np.inf, np.inf), time_s[0], time_s[-1])
    count, length_s = 1, 0 if settings.person else end_s - start_s
    while length_s / count > (2 * _SHORTEST_S if count < _ENOUGH_PARTS else _LONGEST_S):
        count *= 2
    inner = np.searchsorted(time_s, np.linspace(start_s, end_s, count + 1)[1:-1])
    return sorted({0, *inner.tolist(), len(time_s)})


def tracked_in_parts(
    recording: Recording, settings: TrackSettings, progress: Progress | None, helpers: Helpers | None
) -> People:
    cuts = cuts_of(recording.time_s, settings)
    if len(cuts) > 2 and helpers and helpers.count > 1:
        parts = _side_by_side(recording, settings, cuts, progress, helpers)
    else:
        parts = _in_turn(recording, settings, cuts, progress)
    with closing(parts):
        return next(parts).people if len(cuts) == 2 else _joined(parts, recording.time_s - recording.time_s[0])


def _in_turn(
    recording: Recording, settings: TrackSettings, cuts: Sequence[int], progress: Progress | None
) -> Generator[_Part, None, None]:
    """Yield the parts between cuts. The last cut is not questioned."""
    time_s = recording.time_s

    def started(cut: int) -> Pass:
        fresh = Pass(recording, settings, int(np.searchsorted(time_s, time_s[cut] - _LEAD_S)), progress)
        fresh.until(cut)
        return fresh

    current, start = started(cuts[0]), cuts[0]
    first_sight = _sight_of(current)
    for cut in cuts[1:]:
        current.until(cut)
        last_sight, fresh = _sight_of(current), started(cut) if cut < cuts[-1] else None
        if fresh and not last_sight.agrees_with(_sight_of(fresh)):
            continue
        current.until(int(np.searchsorted(time_s, time_s[min(cut, len(time_s) - 1)] + _TAIL_S)))
        current.finish()
        yield _Part(
            range(start, cut), current.first, current.perception.people(), (first_sight, last_sight), recording.notes
        )
        if fresh:
            current, start, first_sight = fresh, cut, _sight_of(fresh)


def _side_by_side(
    recording: Recording, settings: TrackSettings, cuts: list[int], progress: Progress | None, helpers: Helpers
) -> Generator[_Part, None, None]:
    """The same parts. Where one may not follow on, this process goes over the cut itself."""
    work, done = partial(_alone, recording.path, helpers.hints, settings), dict[int, _Part | str]()
    with closing(on_cores(work, [*pairwise(cuts)], helpers.count)) as finished:

        def part_from(cut: int) -> _Part | None:
            while cut not in done:
                (start, _stop), part = next(finished)
                done[start] = part
            return part if isinstance(part := done[cut], _Part) else None

        start, undamaged = 0, recording.notes
        while start < len(recording):
            part = part_from(start)
            if part and part.frames.stop < len(recording):
                following = part_from(part.frames.stop)
                part = part if following and part.sights[1].agrees_with(following.sights[0]) else None
            part = part or next(_in_turn(recording, settings, cuts[cuts.index(start) :], progress))
            start = part.frames.stop
            if part.notes != undamaged:  # This process must meet the damage too, for its notes to count it.
                for index in part.people.timeline.lost.tolist():
                    recording.frame(part.first + index)
            for cut in [cut for cut in done if cut < start]:
                del done[cut]
            if progress:
                progress(start, len(recording))
            yield part


def _alone(path: Path, hints: CameraHints, settings: TrackSettings, cuts: tuple[int, int]) -> _Part:
    with open_recording(path, hints) as recording:
        return next(_in_turn(recording, settings, cuts, None))


def _sight_of(current: Pass) -> _Sight:
    return _Sight(current.perception.site.floor, current.perception.people_m)


def _same_place(one_m: Floats | None, other_m: Floats | None) -> bool:
    return one_m is not None and other_m is not None and bool(np.linalg.norm(one_m - other_m) < _SAME_PLACE_M)


def _joined(parts: Iterator[_Part], time_s: Floats) -> People:
    """Who is who is decided again, over the whole. The camera's faults are those of the part that saw most."""
    roster, shelf, timeline, seen = Roster(waits_for_choice=False), Shelf(), None, []
    crossing: dict[Track, Floats | None] = {}
    for part in parts:
        people, frames = part.people, range(part.frames.start - part.first, part.frames.stop - part.first)
        timeline = timeline or Timeline(people.timeline.postures[:-1].tolist())
        timeline.extend(people.timeline, frames)
        arriving, crossing = crossing, {}
        for own in people.roster.tracks:
            if not (history := own.history.part(frames, part.first, shelf)):
                continue
            history.rest_joints_m, trail = people.roster.person_of(own).body.joints_m, copy(own.trail)
            trail.shape, trail.first_s = copy(trail.shape), max(trail.first_s, time_s[part.frames[0]])
            trail.last_s = min(trail.last_s, time_s[part.frames[-1]] + _MOMENT_S)
            track, first_m = Track(trail, history, own.clear_s), own.history.pelvis_m(frames.start)
            if earlier := next((each for each, at_m in arriving.items() if _same_place(at_m, first_m)), None):
                roster.go_on(earlier, track)
                del arriving[earlier]
            else:
                roster.see(track)
            crossing[track] = own.history.pelvis_m(frames.stop)
        roster.forgotten += people.roster.forgotten
        seen.append((people.roster.main.clear_s if people.roster.main else 0.0, people.faults, people.overflowed))
    assert timeline is not None
    faults = max(seen, key=lambda each: each[0])[1]
    return replace(people, timeline=timeline, roster=roster, faults=faults, overflowed=any(each[2] for each in seen))
