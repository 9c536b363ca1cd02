"""Joining the parts of a long recording into one, with each person followed across the cuts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ...core.spill import Shelf
from ...tracking.scene.floor import Floor
from ...tracking.tracks.reidentification import Identities
from ...tracking.tracks.tracklet import Tracklet
from ..frame_log import FrameLog
from ..people import People


@dataclass(frozen=True)
class JoiningParameters:
    same_place_m: float = 0.2
    """Two passes have found the same person at a cut if they agree to within this. Chosen."""


JOINING = JoiningParameters()
_ROUNDING_S = 1e-3


@dataclass(frozen=True, eq=False)
class StateAtCut:
    """What a pass knows just before a cut."""

    floor: Floor
    people_m: list[Floats]
    """The (3,) camera-frame centre of each."""

    def is_continued_by(self, fresh: "StateAtCut") -> bool:
        """Return whether a ``fresh`` pass has found this floor and all of these people."""
        found = (any(_same_place(one_m, other_m) for other_m in fresh.people_m) for one_m in self.people_m)
        return self.floor.is_like(fresh.floor) and all(found)


@dataclass(frozen=True, eq=False)
class Part:
    """The outcome of one pass."""

    frames: range
    """The recording's frames that it is used for."""
    first: int
    """The recording's frame at which the pass started. ``people`` numbers its frames from there."""
    people: People
    at_start: StateAtCut
    at_end: StateAtCut
    notes: tuple[str, ...]
    """The recording's, which tell of any damage that the pass met."""

    @property
    def own_frames(self) -> range:
        """``frames``, as ``people`` numbers them."""
        return range(self.frames.start - self.first, self.frames.stop - self.first)


def join_parts(parts: Iterator[Part], time_s: Floats) -> People:
    """Return everyone in all the parts. Re-identification is run again, over the whole recording.

    The camera's faults are those of the part in which the main worker was seen best.

    Args:
        parts: One or more, in order. Each can be freed once it has been read.
        time_s: (frames,) of the recording, since its first frame.
    """
    identities, shelf, joined = Identities(waits_for_choice=False), Shelf(), None
    at_cut_m: dict[Tracklet, Floats | None] = {}
    best_clear_s = -np.inf
    for part in parts:
        people = part.people
        joined = joined or replace(people, frames=FrameLog(people.frames.postures[:-1].tolist()), identities=identities)
        joined.frames.extend(people.frames, part.own_frames)
        at_cut_m = _add_tracklets(part, time_s, at_cut_m, identities, shelf)
        if (clear_s := people.identities.main.clear_s if people.identities.main else 0.0) > best_clear_s:
            joined, best_clear_s = replace(joined, faults=people.faults, remarks=people.remarks), clear_s
        joined = replace(
            joined,
            overflowed=joined.overflowed or people.overflowed,
            forgot_someone=joined.forgot_someone or people.forgot_someone or identities.forgot_someone,
        )
    assert joined is not None
    return joined


def _add_tracklets(
    part: Part, time_s: Floats, at_cut_m: dict[Tracklet, Floats | None], identities: Identities, shelf: Shelf
) -> dict[Tracklet, Floats | None]:
    """Add a part's tracklets to ``identities``. One that starts where an earlier one was at the cut continues it.

    ``at_cut_m`` has the pelvis of each of the last part's tracklets at the cut. Return the same for the next cut.
    """
    unclaimed_m, at_next_cut_m, frames = dict(at_cut_m), dict[Tracklet, Floats | None](), part.own_frames
    for own in part.people.identities.tracklets:
        rest_joints_m = part.people.identities.person_of(own).body.joints_m
        if not (poses := own.poses.excerpt(frames, part.first, shelf, rest_joints_m)):
            continue
        tracklet = own.excerpt(time_s[part.frames[0]], time_s[part.frames[-1]] + _ROUNDING_S, poses)
        first_m = own.poses.pelvis_m(frames.start)
        if earlier := next((each for each, at_m in unclaimed_m.items() if _same_place(at_m, first_m)), None):
            identities.add_to(identities.person_of(earlier), tracklet)
            del unclaimed_m[earlier]
        else:
            identities.assign(tracklet)
        at_next_cut_m[tracklet] = own.poses.pelvis_m(frames.stop)
    return at_next_cut_m


def _same_place(one_m: Floats | None, other_m: Floats | None) -> bool:
    return one_m is not None and other_m is not None and bool(np.linalg.norm(one_m - other_m) < JOINING.same_place_m)
