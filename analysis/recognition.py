"""Finding the stored people among the tracks of a new analysis, and applying what the assessor ruled about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..results.result import Result
from ..results.store.people import CHOSEN
from ..results.store.places import Whereabouts, enough_frames, in_view_together, same_people, whereabouts_of
from .belongings import StoredPerson


@dataclass(eq=False)
class Found:
    """One person of the new analysis."""

    tracks: list[int]
    """Which of the analysis's people they are: 0 is its main worker, and its others follow."""
    whereabouts: Whereabouts = field(default_factory=Whereabouts)
    formers: list[StoredPerson] = field(default_factory=list)
    """The stored people who they are, the surest first."""


@dataclass(frozen=True, eq=False)
class Recognition:
    """Who is who in a new analysis."""

    people: list[Found]
    """The main worker first. Those who were dismissed are left out."""
    heirs: dict[StoredPerson, list[Found]]
    """Who each stored person is now, the surest first. An analysis may find one person as several, or not at all."""
    chosen: bool
    """Whether the main worker is the assessor's choice."""
    chosen_anew: bool
    """Whether that choice was made for this analysis."""


def recognise(result: Result, stored: Sequence[StoredPerson]) -> Recognition:
    """Return who is who in a new analysis. ``stored`` begins with the main worker of the result that it replaces."""
    tracks = [whereabouts_of(result.motion), *(whereabouts_of(other.motion) for other in result.others)]
    pointed_at = CHOSEN in result.ruled
    pairs = [(stored[old], new) for old, new in _pairs(result, stored, tracks)]
    surest = {new: former for former, new in reversed(pairs)}
    dismissed = {new for new, former in surest.items() if former.is_dismissed and not (pointed_at and new == 0)}
    pairs = [
        (former, new)
        for former, new in pairs
        if new not in dismissed and (not former.is_dismissed or surest[new] is former)
    ]
    person_of = {new: Found([new], where) for new, where in enumerate(tracks) if new not in dismissed}
    for former in (each for each in stored if each.is_joined):
        _join(person_of, [new for each, new in pairs if each is former])
    heirs: dict[StoredPerson, list[Found]] = {former: [] for former in stored}
    for former, new in pairs:
        if former not in person_of[new].formers:
            person_of[new].formers.append(former)
            heirs[former].append(person_of[new])

    seen = [person for person in dict.fromkeys(person_of.values()) if person.whereabouts]
    choice = next((former for former in stored if former.is_chosen and not former.is_dismissed), None)
    chosen = person_of[0] if pointed_at else choice and _chosen_among(heirs[choice], choice)
    worker = chosen or person_of.get(0) or max(seen, key=lambda each: len(each.whereabouts), default=Found([]))
    if not stored[0].whereabouts and not heirs[stored[0]]:
        # Nobody is in that result, or it is damaged. What was entered there is for whoever is the main worker.
        worker.formers.append(stored[0])
        heirs[stored[0]].append(worker)
    is_choice = bool(chosen and chosen.whereabouts)
    return Recognition(
        [worker, *(each for each in seen if each is not worker)], heirs, is_choice, is_choice and pointed_at
    )


def seen_nearest(people: Sequence[Found], frame: int) -> Found:
    """Return whoever is in view nearest to a frame, of people who are never in view together."""
    return min(people, key=lambda person: int(np.abs(person.whereabouts.frames - frame).min()))


def _chosen_among(heirs: Sequence[Found], choice: StoredPerson) -> Found | None:
    origin = next((each for each in choice.past.origins if each.chosen), None)
    return seen_nearest(heirs, origin.frame) if origin and len(heirs) > 1 else next(iter(heirs), None)


def _pairs(result: Result, stored: Sequence[StoredPerson], tracks: Sequence[Whereabouts]) -> list[tuple[int, int]]:
    if result.from_motion_file:  # It has no camera to give places by, but it names its people.
        subjects = [(old, each.hints.subject) for old, each in enumerate(stored) if each.hints]
        named = [(old, 0) for old, subject in subjects if subject == result.hints.subject]
        return named or [(old, 0) for old, subject in subjects if None in (subject, result.hints.subject)][:1]
    earlier = [each.whereabouts for each in stored]
    pairs = same_people(earlier, tracks, enough_frames(result.motion.time_s))
    # Another unit or focal length moves everyone. The times then tell, where they leave no doubt.
    moved = [
        (old, new)
        for old, former in enumerate(stored)
        for new, track in enumerate(tracks)
        if former.hints != result.hints
        and not any(old == was or new == now for was, now in pairs)
        and in_view_together(earlier[old], track, np.inf)
    ]
    return pairs + [(old, new) for old, new in moved if sum(old == was or new == now for was, now in moved) == 1]


def _join(person_of: dict[int, Found], tracks: Sequence[int]) -> None:
    for new in tracks[1:]:
        whole, part = person_of[tracks[0]], person_of[new]
        if part is not whole:
            whole.tracks = sorted(whole.tracks + part.tracks)
            whole.whereabouts |= part.whereabouts
            person_of.update(dict.fromkeys(part.tracks, whole))
