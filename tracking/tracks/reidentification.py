"""Re-identification: deciding which tracklets are of one person, by place, motion and build. No face is ever seen."""

from dataclasses import dataclass

import numpy as np

from ...body.model import ShapedBody
from ..fitting.shape import ShapeEstimator
from .tracklet import Tracklet


@dataclass(frozen=True)
class ReidentificationParameters:
    away_s: float = 10.0
    """Someone who has left is expected back for this long. After that, only the main worker is known again. Chosen."""
    return_log_odds: float = 2.0
    """The prior that whoever appears within ``away_s`` is the person who left. Chosen."""
    late_return_log_odds: float = -1.0
    """The prior that whoever appears after ``away_s`` is the main worker. Chosen."""
    same_stature_m: float = 0.025
    """How stature differs between two long views of one person. Chosen."""
    same_log_bmi: float = 0.09
    """How the logarithm of the body mass index differs between two long views of one person. Chosen."""
    detection_stature_m: float = 0.06
    """The error of stature in one precise detection. Chosen."""
    detection_log_bmi: float = 0.15
    """The error of the logarithm of the body mass index in one precise detection. Chosen."""
    other_stature_m: float = 0.13
    """How stature differs between two people. Chosen."""
    other_log_bmi: float = 0.22
    """How the logarithm of the body mass index differs between two people. Chosen."""
    place_m: float = 0.5
    """How far someone comes back from where they are expected, after no time at all. Chosen."""
    stroll_m_s: float = 0.45
    """``place_m`` grows at this speed. Chosen."""
    room_m: float = 3.5
    """A stranger appears about this far from where someone else was lost. Chosen."""
    gate_m: float = 1.0
    """Within ``away_s``, nobody comes back farther away than this, plus a sprint. Chosen."""
    sprint_m_s: float = 3.0
    """``gate_m`` grows at this speed. Chosen."""
    walks_on_s: float = 1.0
    """Someone who was lost may have kept their velocity for this long. Chosen."""
    undecided_s: float = 2.5
    """A tracklet may be assigned to another person for this long, while its build becomes known. Chosen."""
    least_clear_s: float = 0.3
    """Someone with less time in clear view gets no result, unless they are the main worker. Chosen."""
    most_remembered: int = 100
    """Beyond this many people, those who were seen least are forgotten. Chosen."""
    forgettable_s: float = 60.0
    """Only someone who has been away this long can be forgotten. Chosen."""


REIDENTIFICATION = ReidentificationParameters()
_SAME_SIGMAS = np.array([REIDENTIFICATION.same_stature_m, REIDENTIFICATION.same_log_bmi])
_DETECTION_SIGMAS = np.array([REIDENTIFICATION.detection_stature_m, REIDENTIFICATION.detection_log_bmi])
_OTHER_SIGMAS = np.array([REIDENTIFICATION.other_stature_m, REIDENTIFICATION.other_log_bmi])


@dataclass(eq=False)
class Person:
    """The tracklets of one person, in order of time. ``Identities`` decides which they are."""

    tracklets: list[Tracklet]

    @property
    def clear_s(self) -> float:
        """Their time in clear view."""
        return sum(tracklet.clear_s for tracklet in self.tracklets)

    @property
    def last_s(self) -> float:
        """When they were last seen."""
        return self.tracklets[-1].last_s

    @property
    def worth_a_result(self) -> bool:
        """Whether they were seen long enough, and convincingly enough, to be reported beside the main worker."""
        return self.clear_s >= REIDENTIFICATION.least_clear_s and any(t.track.is_convincing for t in self.tracklets)

    @property
    def shape(self) -> ShapeEstimator:
        """That of the tracklet in which their build was seen best."""
        return max((tracklet.shape for tracklet in self.tracklets), key=lambda shape: shape.weight)

    @property
    def body(self) -> ShapedBody:
        return self.shape.body

    def log_odds_of(self, later: Tracklet) -> float:
        """Return the log odds that the tracklet ``later`` is this person, and not a stranger."""
        p, last = REIDENTIFICATION, self.tracklets[-1]
        if (away_s := later.first_s - last.last_s) <= 0:
            return -np.inf
        build = _same_build_log_odds(self.shape, later.shape)
        if away_s > p.away_s:
            return build + p.late_return_log_odds
        step_m = later.first_m - last.last_m
        if np.linalg.norm(step_m) > p.gate_m + p.sprint_m_s * away_s:
            return -np.inf
        sigma_m = min(p.place_m + p.stroll_m_s * away_s, p.room_m)
        # They stopped, or they walked on.
        miss_m = min(np.linalg.norm([step_m, step_m - last.last_m_s * min(away_s, p.walks_on_s)], axis=1))
        return float(build + p.return_log_odds + 2 * np.log(p.room_m / sigma_m) - (miss_m / sigma_m) ** 2 / 2)


class Identities:
    """Everyone who has been in the picture, and which of them is the main worker.

    Args:
        waits_for_choice: If true, nobody is the main worker until the user has chosen one.
    """

    def __init__(self, *, waits_for_choice: bool) -> None:
        self._people: list[Person] = []
        self._person_of: dict[Tracklet, Person] = {}
        self._waits_for_choice = waits_for_choice
        self.chosen: Tracklet | None = None
        """The tracklet that the user has named as the main worker."""
        self.forgot_someone = False
        """Whether someone who would have had a result was forgotten."""

    @property
    def tracklets(self) -> list[Tracklet]:
        """Everyone's, in the order in which they started."""
        return sorted(self._person_of, key=lambda tracklet: tracklet.first_s)

    @property
    def main(self) -> Person | None:
        """The chosen person, or else whoever was longest in clear view. Unconvincing ones come last."""
        if self.chosen in self._person_of:
            return self._person_of[self.chosen]
        if self._waits_for_choice:
            return None
        present = (each for each in self._people if each.tracklets)
        return max(present, key=lambda each: (each.worth_a_result, each.clear_s), default=None)

    @property
    def others(self) -> list[Person]:
        """Everyone else who gets a result, in the order in which they came."""
        main = self.main
        return [each for each in self._people if each is not main and each.worth_a_result]

    def knows(self, tracklet: Tracklet) -> bool:
        """Return whether a ``tracklet`` has been assigned to a person who has not been forgotten."""
        return tracklet in self._person_of

    def person_of(self, tracklet: Tracklet) -> Person:
        """Return the person to whom a ``tracklet`` has been assigned."""
        return self._person_of[tracklet]

    def assign(self, tracklet: Tracklet) -> Person:
        """Return who a ``tracklet`` is. While it is young, each call decides that afresh."""
        before = self._person_of.get(tracklet)
        if before:
            if (
                tracklet.last_s - tracklet.first_s > REIDENTIFICATION.undecided_s
                or before.tracklets[-1] is not tracklet
            ):
                return before
            before.tracklets.pop()
        if not (person := self._likeliest(tracklet)):
            person = before if before and not before.tracklets else self._new_person()
        self.add_to(person, tracklet)
        self._people = [each for each in self._people if each.tracklets]
        if len(self._people) > REIDENTIFICATION.most_remembered:
            self._forget_one(tracklet.last_s)
        return person

    def add_to(self, person: Person, tracklet: Tracklet) -> None:
        """Make a ``tracklet`` the latest of a known ``person``."""
        person.tracklets.append(tracklet)
        self._person_of[tracklet] = person

    def choose(self, tracklet: Tracklet) -> None:
        """Make whoever a ``tracklet`` is, or turns out to be, the main worker."""
        self.chosen = tracklet

    def _likeliest(self, tracklet: Tracklet) -> Person | None:
        """Return the known person who is likelier than a stranger, if there is one."""
        main, away_s = self.main, REIDENTIFICATION.away_s
        # By build alone, people are too alike for anyone but the main worker to be known again after long.
        known = [p for p in self._people if p.tracklets and (p is main or tracklet.first_s - p.last_s <= away_s)]
        log_odds = [person.log_odds_of(tracklet) for person in known]
        return known[int(np.argmax(log_odds))] if max(log_odds, default=0) > 0 else None

    def _new_person(self) -> Person:
        self._people.append(Person([]))
        return self._people[-1]

    def _forget_one(self, time_s: float) -> None:
        main = self.main
        gone = [p for p in self._people if p is not main and time_s - p.last_s > REIDENTIFICATION.forgettable_s]
        if least := min(gone, key=lambda each: each.clear_s, default=None):
            self._people.remove(least)
            self.forgot_someone |= least.worth_a_result
            for tracklet in least.tracklets:
                del self._person_of[tracklet]


def _same_build_log_odds(one: ShapeEstimator, other: ShapeEstimator) -> float:
    """Return the log likelihood ratio of two normal laws for the difference in build: one person, or two."""
    unsure = _DETECTION_SIGMAS**2 * (1 / one.weight + 1 / other.weight)
    same, different, squares = _SAME_SIGMAS**2 + unsure, _OTHER_SIGMAS**2 + unsure, (one.build - other.build) ** 2
    return float((np.log(different / same) + squares / different - squares / same).sum() / 2)
