"""Work elements: the repeats of one action, which have the same kind, places and load."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..task.rows import LIFT_GEOMETRY
from ..work import ObservedWork
from .kinds import BETWEEN_WORK, LIFTS, WHEELED
from .parameters import ELEMENTS
from .rating import Action

_MUCH_LARGER = 4


@dataclass(frozen=True, eq=False)
class Element:
    """Its score, its risk and its worksheet are those of its ``typical`` action."""

    actions: tuple[Action, ...]
    """In order of time."""
    typical: Action
    """A hard repeat, but not the hardest: three quarters of them are no worse."""
    share: float
    """Of the scored time."""
    per_min: float | None
    """As seen, while its task was watched. None for a single action, which shows no rate."""

    @property
    def kind(self) -> str:
        return self.typical.kind

    @property
    def risk(self) -> int:
        """An index into ``RISK_NAMES``."""
        return self.typical.risk

    @property
    def counts(self) -> bool:
        """Whether it can set the verdict."""
        return self.typical.counts

    @cached_property
    def total_s(self) -> float:
        return sum(action.end_s - action.start_s for action in self.actions)

    @cached_property
    def could_be(self) -> int:
        """The highest risk that the measurement's error or a hidden joint allows, or that one of its repeats has."""
        by_error = (finding.error_risks[1] for finding in self.typical.by_method.values() if finding.error_risks)
        guessed = (finding.risk or 0 for finding in self.typical.by_method.values())
        return max(*by_error, *guessed, *(action.risk for action in self.actions), 0)

    @cached_property
    def proposed(self) -> int:
        """How many of its actions wait for the assessor to confirm them."""
        return sum(action.proposed for action in self.actions)


def elements_of(work: ObservedWork, actions: Sequence[Action]) -> list[Element]:
    """Return the elements. Those that can set the verdict come first, and among them the worst."""
    alike: dict[Hashable, list[Action]] = defaultdict(list)
    for action in actions:
        alike[_what(work, action)].append(action)
    watched_s: dict[str, float] = defaultdict(float)
    for action in actions:
        watched_s[action.task] += action.end_s - action.start_s
    elements = []
    for repeats in (each for group in alike.values() for each in _by_place(work, group)):
        share = sum(action.end_s - action.start_s for action in repeats) / max(sum(watched_s.values()), 1e-9)
        per_min = 60 * len(repeats) / watched_s[repeats[0].task] if len(repeats) > 1 else None
        elements.append(Element(tuple(repeats), _typical(repeats), share, per_min))
    return sorted(elements, key=lambda each: (not each.counts, -each.risk, -_hardness(each.typical)[1], -each.share))


def _what(work: ObservedWork, action: Action) -> Hashable:
    """Return what repeats have in common, apart from their places."""
    segment, support, lift = action.segment, work.observation.support, action.lift
    ruled = action.task, segment.method, action.guessed, action.dismissed, action.pinned, action.method is None
    if action.method is None and action.kind in BETWEEN_WORK:
        return action.kind, ruled
    row = work.conditions.at(segment.middle)
    said = row.grip, row.effort, *(getattr(row, name) for name in LIFT_GEOMETRY)
    judged = bool(work.overridden[action.key_frame]), segment.key_frame is not None
    stance = bool(support.seated[action.key_frame]), bool(lift and lift.hands != "both")
    return action.kind, ruled, action.load_kg, said, judged, stance


def _by_place(work: ObservedWork, actions: list[Action]) -> list[list[Action]]:
    """Each action joins the group whose mean is nearest, or begins a new one (sequential leader clustering)."""
    if actions[0].method is None or actions[0].kind in (*BETWEEN_WORK, "carry", *WHEELED):
        return [actions]
    groups, totals = list[list[Action]](), np.zeros((0, len(_measures(work, actions[0]))))
    for action in actions:
        measures = _measures(work, action)
        apart = np.abs(totals / np.array([len(each) for each in groups]).reshape(-1, 1) - measures).max(1)
        if not groups or apart.min() > 1:
            groups, totals = [*groups, [action]], np.vstack([totals, measures])
        else:
            groups[apart.argmin()].append(action)
            totals[apart.argmin()] += measures
    sizes = np.array([len(each) for each in groups])
    means = totals / sizes[:, None]
    for small in np.argsort(sizes, kind="stable").tolist():
        apart = np.where(sizes >= _MUCH_LARGER * sizes[small], np.abs(means - means[small]).max(1), np.inf)
        if apart.min() < ELEMENTS.stray:
            groups[apart.argmin()] += groups[small]
            groups[small] = []
    return [sorted(group, key=lambda action: action.start_s) for group in groups if group]


def _measures(work: ObservedWork, action: Action) -> list[float]:
    """Return its places and its trunk's angles, each in units of what like actions may differ by."""
    first, last = action.places[0], action.places[-1]
    places = first.height_m / ELEMENTS.height_m, last.height_m / ELEMENTS.height_m
    reach = max(first.reach_m, last.reach_m) / ELEMENTS.reach_m
    frames = [first.frame, last.frame] if action.kind in LIFTS else [action.key_frame]
    trunk_deg, twist_deg = (
        abs(each[frames]).max() for each in (work.angles.trunk_flexion_deg, work.angles.trunk_twist_deg)
    )
    return [*places, reach, trunk_deg / ELEMENTS.trunk_deg, twist_deg / ELEMENTS.twist_deg]


def _hardness(action: Action) -> tuple[int, float]:
    """Return its risk, and what orders actions of one risk."""
    return action.risk, action.finding.severity if action.finding else action.end_s - action.start_s


def _typical(repeats: list[Action]) -> Action:
    """Of actions that the assessor pinned, it is the hardest."""
    share = 1.0 if repeats[0].pinned else ELEMENTS.typical_share
    return sorted(repeats, key=_hardness)[math.ceil(share * len(repeats)) - 1]
