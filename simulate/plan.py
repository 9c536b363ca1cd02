"""A task that has not been recorded: supports, places on them, and actions between the places."""

import difflib
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.formats.tables import name_key
from ..core.language import Text, _, in_context, joined
from ..core.things import FURNITURE, HEAVIEST_BOX_KG, LARGEST_M, Thing, Things, Triple
from ..ergonomics.change import Lock
from ..ergonomics.task.rows import UNKNOWN_WORD, TaskRow

STEPS = {
    "lift": in_context("plan", "Lift"),
    "reach": in_context("plan", "Reach"),
    "work": in_context("plan", "Work"),
    "hold": in_context("plan", "Hold"),
    "walk": in_context("plan", "Walk"),
    "wait": in_context("plan", "Wait"),
    "sit": in_context("plan", "Sit down"),
    "get_up": in_context("plan", "Get up"),
}
TIMED, NOWHERE = ("work", "hold", "wait"), ("wait", "get_up")
"""The kinds of step that need a time, and those that need no place."""
HANDS, MANNERS = ("both", "left", "right"), ("squat", "stoop")
MOST_STEPS, LONGEST_CYCLE_S, LARGEST_LOAD_M = 200, 3600.0, 2.0
USUAL_LOAD_M = FURNITURE["box"][1]


@dataclass(frozen=True)
class Place:
    """Somewhere to put a load or to work. It goes where its support goes."""

    name: str
    on: str = ""
    """The name of a thing; empty for the floor."""
    right_m: float | None = None
    away_m: float | None = None
    """From the thing's middle in its own axes, or from the world's origin. None is the edge nearest the worker."""
    height_m: float | None = None
    """Of the surface, over the thing's base: a shelf's board, or the top of a stack. None is the thing's own top."""
    locks: tuple[Lock, ...] = ()

    def __post_init__(self) -> None:
        if (
            not all(abs(each or 0) <= LARGEST_M for each in (self.right_m, self.away_m))
            or not 0 <= (self.height_m or 0) <= 3
        ):
            raise InputError(_("A place must lie within {most:g} m, and be from 0 to 300 cm high.", most=LARGEST_M))


@dataclass(frozen=True)
class Step:
    """One action of a plan."""

    kind: str
    """One of ``STEPS``."""
    place: str = ""
    """The name of a place or a thing: where it is done, or where a lift ends."""
    origin: str = ""
    """Where a lift starts."""
    load_kg: float | None = None
    size_m: Triple | None = None
    """The width, height and depth of a lift's load."""
    seconds: float | None = None
    """How long the hands stay."""
    hands: str | None = None
    manner: str | None = None
    """``squat`` or ``stoop``; None is whichever is easier."""
    hand_height_m: float | None = None
    """Over the floor, for a reach, work or a hold. None is just above the place."""
    name: str = ""
    stance: str = ""
    """The place on the floor where the feet stay during a lift. Without one, the worker steps to each end."""

    def __post_init__(self) -> None:
        for column, known in (("kind", (*STEPS,)), ("hands", HANDS), ("manner", MANNERS)):
            if (word := getattr(self, column)) is not None and word not in known:
                raise InputError(UNKNOWN_WORD(column=column, word=word, known=", ".join(known)))
        lifts = self.kind == "lift"
        if lifts and not (self.origin and self.place and self.load_kg):
            raise InputError(_("a lift needs from, to and load_kg."))
        if self.kind not in NOWHERE and not self.place:
            raise InputError(_("a row whose kind is {kind} needs a place, under at.", kind=self.kind))
        if self.kind in TIMED and not self.seconds:
            raise InputError(_("a row whose kind is {kind} needs seconds.", kind=self.kind))
        for name, most in (("load_kg", HEAVIEST_BOX_KG), ("seconds", LONGEST_CYCLE_S)):
            if not 0 <= (value := getattr(self, name) or 0) <= most:
                raise InputError(
                    _("{name} must be from 0 to {most}, not {value:g}.", name=name, most=round(most), value=value)
                )
        if not (
            all(0.02 <= side <= LARGEST_LOAD_M for side in self.size_m or ()) and 0 <= (self.hand_height_m or 0) <= 3
        ):
            raise InputError(_("A load's sides must be from 2 to 200 cm long, and the hands at most 300 cm high."))

    @property
    def label(self) -> Text:
        """What it is, in a few words."""
        what = joined(" ", filter(None, (STEPS[self.kind], self.name, self.load_kg and f"{self.load_kg:g} kg")))
        return joined(": ", filter(None, (what, " → ".join(filter(None, (self.origin, self.place))))))


@dataclass(frozen=True)
class Plan:
    """The steps are one cycle, after which the worker goes back to the first."""

    things: Things = ()
    places: tuple[Place, ...] = ()
    steps: tuple[Step, ...] = ()
    name: str = ""
    takt_s: float | None = None
    """The time from one cycle's start to the next. With None, each follows at once."""
    hours_per_day: float | None = None
    grip: str | None = None

    def __post_init__(self) -> None:
        TaskRow(hours_per_day=self.hours_per_day, grip=self.grip)
        timed_s = sum(step.seconds or 0 for step in self.steps)
        if len(self.steps) > MOST_STEPS or not 0 <= (self.takt_s or 0) <= LONGEST_CYCLE_S or timed_s > LONGEST_CYCLE_S:
            raise InputError(_("A plan may have {most} actions, and a cycle of up to an hour.", most=MOST_STEPS))

    @property
    def names(self) -> list[str]:
        """Of its places and its things."""
        return [each.name for each in self.places] + [each.name for each in self.things if each.name]

    def place(self, name: str) -> tuple[Place, Thing | None]:
        """Return a place with its support, which is None for the floor. A thing's own name is a place on it."""
        place = next((each for each in self.places if name_key(each.name) == name_key(name)), Place(name, name))
        things = [each for each in self.things if place.on and name_key(each.name) == name_key(place.on)]
        if len(things) > 1:
            raise InputError(_("Two things are named {name!r}. Give each a name of its own.", name=place.on))
        if place.on and not things:
            known = ", ".join(difflib.get_close_matches(place.on, self.names, 6, 0)) or "–"
            raise InputError(_("No place or thing is named {name!r}. There are: {known}.", name=place.on, known=known))
        own = Place(things[0].name, things[0].name) if things and place not in self.places else place
        return own, next(iter(things), None)
