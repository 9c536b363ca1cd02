"""Who has been in the picture: each person's trails, and which of them is the main worker."""

from dataclasses import dataclass, field

import numpy as np

from ...body.model import ShapedBody
from ...pipeline.frame_log import History
from .tracklet import AWAY_S, Trail, same_odds

MOST_PEOPLE = 100
"""Beyond this, those who were seen least are forgotten."""
_SETTLED_S = 2.5
"""Who a trail is may change for this long, while its build becomes known."""
_LEAST_CLEAR_S = 0.3
"""Someone who is seen less than this gets no result, unless they are the main worker."""


@dataclass(eq=False)
class Track:
    """A trail, and the poses that it has been given."""

    trail: Trail
    history: History = field(default_factory=History)
    clear_s: float = 0.0
    """The time in view, each frame counting by how much was seen and how sure it is to be a person."""
    chosen: bool = False
    """Whether the user has named it as the main worker."""


@dataclass(eq=False)
class Person:
    """Tracks that are of one person, in the order of their times."""

    tracks: list[Track]

    @property
    def clear_s(self) -> float:
        return sum(track.clear_s for track in self.tracks)

    @property
    def worth_a_result(self) -> bool:
        return self.clear_s >= _LEAST_CLEAR_S and any(track.trail.evidence.plain for track in self.tracks)

    @property
    def best_known(self) -> Trail:
        return max((track.trail for track in self.tracks), key=lambda trail: trail.shape.weight)

    @property
    def body(self) -> ShapedBody:
        return self.best_known.shape.body


class Roster:
    """``waits_for_choice`` has nobody be the main worker until the user's choice has come."""

    def __init__(self, *, waits_for_choice: bool) -> None:
        self._people: list[Person] = []
        self._person_of: dict[Track, Person] = {}
        self._waits_for_choice = waits_for_choice
        self.forgotten = 0

    def person_of(self, track: Track) -> Person:
        return self._person_of[track]

    def see(self, track: Track) -> Person:
        """Return who a track is, which is decided again and again while it is young."""
        trail, before = track.trail, self._person_of.get(track)
        if before and (trail.last_s - trail.first_s > _SETTLED_S or before.tracks[-1] is not track):
            return before
        if before:
            before.tracks.pop()
        main = self.main
        # By build alone, people are too alike to know any but the worker again.
        known = [p for p in self._people if p.tracks and (p is main or trail.first_s - _last(p).last_s <= AWAY_S)]
        odds = [same_odds(_last(person), person.best_known, trail) for person in known]
        if max(odds, default=0) > 0:
            person = known[int(np.argmax(odds))]
        elif before and not before.tracks:
            person = before
        else:
            self._people.append(person := Person([]))
        person.tracks.append(track)
        self._person_of[track] = person
        self._people = [each for each in self._people if each.tracks]
        if len(self._people) > MOST_PEOPLE:
            self._forget(trail.last_s)
        return person

    def go_on(self, earlier: Track, track: Track) -> None:
        """Take a track as the same person as another."""
        self._person_of[track] = self._person_of[earlier]
        self._person_of[track].tracks.append(track)

    @property
    def tracks(self) -> list[Track]:
        """Everyone's, in the order in which they started."""
        return sorted(self._person_of, key=lambda track: track.trail.first_s)

    def choose(self, track: Track) -> None:
        for each in self._person_of:
            each.chosen = False
        track.chosen = True

    @property
    def chosen(self) -> Person | None:
        return next((person for track, person in self._person_of.items() if track.chosen), None)

    @property
    def main(self) -> Person | None:
        """The one chosen, or else whoever is longest in clear view. Doubtful figures come last, however long."""
        if (chosen := self.chosen) or self._waits_for_choice:
            return chosen
        return max(
            (each for each in self._people if each.tracks),
            key=lambda each: (each.worth_a_result, each.clear_s),
            default=None,
        )

    @property
    def others(self) -> list[Person]:
        """In the order in which they came."""
        main = self.main
        return [each for each in self._people if each is not main and each.worth_a_result]

    def _forget(self, time_s: float) -> None:
        main = self.main
        gone = [each for each in self._people if each is not main and time_s - _last(each).last_s > 6 * AWAY_S]
        if least := min(gone, key=lambda each: each.clear_s, default=None):
            self._people.remove(least)
            self.forgotten += least.worth_a_result
            for track in least.tracks:
                del self._person_of[track]


def _last(person: Person) -> Trail:
    return person.tracks[-1].trail
