"""An action before it is rated: its kind and its frames."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...core.arrays import Bools
from ..lifts.rating import Lift


@dataclass(frozen=True, eq=False)
class Segment:
    """What a method is given to rate."""

    kind: str
    """One of ``KINDS``."""
    start: int
    stop: int
    """One past its last frame."""
    during: str = ""
    """``hold`` or ``hand_work``, if this is a lift in the course of one. It then keeps that kind's methods too."""
    beneath: tuple["Segment", ...] = ()
    """The body's own actions that it was laid over. Each of those has a key posture, and the worst counts."""
    lifts: tuple[Lift, ...] = ()
    """Those that it is a part of. Each counts only the ends that lie in this action."""
    load_kg: float | None = 0.0
    """The heaviest in the hands; None if something of unknown weight is."""
    frequent: bool = False
    """Whether it is one of many transfers in a short time."""
    given: bool = False
    """Whether the assessor gave its kind and times."""
    method: str | None = None
    """The key of the method that the assessor chose."""
    key_frame: int | None = None
    """The key posture that the assessor chose."""

    @property
    def frames(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def middle(self) -> int:
        return (self.start + self.stop - 1) // 2

    @property
    def parts(self) -> list[slice]:
        """Its frames, divided where the actions ``beneath`` it meet."""
        inside = sorted({each.stop for each in self.beneath if self.start < each.stop < self.stop})
        return [slice(*ends) for ends in pairwise((self.start, *inside, self.stop))]

    def is_like(self, *kinds: str) -> bool:
        """Return whether it is of one of some kinds, or is done in the course of one."""
        return self.kind in kinds or self.during in kinds


def frames_of_kinds(segments: Sequence[Segment], count: int, *kinds: str) -> Bools:
    """Return which of so many frames lie in segments of some kinds."""
    flags = np.zeros(count, np.bool_)
    for segment in segments:
        flags[segment.frames] = segment.kind in kinds
    return flags


def overlapping(segments: Sequence[Segment], start: int, stop: int) -> list[Segment]:
    """Return those of some segments, which are in order, that share a frame with a range."""
    first = bisect_right(segments, start, key=lambda each: each.stop)
    return list(segments[first : bisect_right(segments, stop - 1, key=lambda each: each.start)])


def laid_over(under: Sequence[Segment], over: Sequence[Segment]) -> list[Segment]:
    """Return ``over``, each with what is beneath it, and what shows of ``under`` between them. Both are in order."""
    found = []
    for top in over:
        covered = overlapping(under, top.start, top.stop)
        found.append(replace(top, beneath=tuple(one for each in covered for one in (*each.beneath, each))))
    for segment in under:
        start = segment.start
        for top in overlapping(over, segment.start, segment.stop):
            found += [replace(segment, start=start, stop=top.start)] * (top.start > start)
            start = top.stop
        found += [replace(segment, start=start)] * (segment.stop > start)
    return sorted(found, key=lambda each: each.start)
