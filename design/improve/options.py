"""What a search comes to, with each option worked out on every frame and put into words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from ...core.language import Text, _, joined
from ...ergonomics.change import WhatIf
from ...ergonomics.methods.registry import method_of
from ...results.result import Result
from ...results.wording import clock, risk_label
from ..what_if import what_if
from .population import Population, population_in, trial_of
from .search import CLOSER, DESTINATION, HEIGHT, LOAD, RATE, TURN, Lever, Limits, Search
from .trial import Scores, scores_of, work_frames

_USUAL_TRIES = 200
_SAYINGS = {
    (HEIGHT, True): _("raise the work by {cm:.0f} cm"),
    (HEIGHT, False): _("lower the work by {cm:.0f} cm"),
    (DESTINATION, True): _("set the load down {cm:.0f} cm higher"),
    (DESTINATION, False): _("set the load down {cm:.0f} cm lower"),
    (CLOSER, True): _("bring the work {cm:.0f} cm closer"),
    (TURN, False): _("cut the turn from {now:.0f}° to {value:.0f}°"),
    (RATE, False): _("slow from {now:.2g} to {value:g} lifts a minute"),
    (LOAD, False): _("lighten the load from {now:g} to {value:g} kg"),
}
"""By the lever, and whether its value rises."""
_ORIGIN = {
    True: _("raise the load's stand by {cm:.0f} cm"),
    False: _("lower the load's stand by {cm:.0f} cm"),
}


@dataclass(frozen=True, eq=False)
class Option:
    """One redesign."""

    sentence: Text
    result: Result
    """Its what-if, for the worker."""
    scores: Scores
    population: Population


@dataclass(frozen=True, eq=False)
class Improvement:
    """The options, the best first, beside the work as it is."""

    recorded: Result
    scores: Scores
    population: Population
    options: Sequence[Option]
    enough: bool
    """Whether the options, or with none the work as it is, keep within every limit."""
    notes: Sequence[Text]
    heights_m: Sequence[float]
    by_height: Sequence[Sequence[Scores]]
    """For the small, the middle and the large body, at each of ``heights_m``."""


def improvement_of(
    result: Result, part: WhatIf, limits: Limits, progress: Callable[[int, int], None] | None = None
) -> Improvement:
    """Search a part of a result."""
    trial, frames, tries = trial_of(result, part), work_frames(result, part), count()

    def tick() -> None:
        if progress:
            progress(done := next(tries), max(_USUAL_TRIES, done + 20))

    search, before = Search(trial, limits, tick), scores_of(result, part, frames)

    def option(changes: Mapping[str, Any]) -> Option:
        tick()
        changed = what_if(result, between_s=part.between_s, task=part.task, **changes)
        after = scores_of(changed, part, frames)
        return Option(_sentence(changes, search.levers, before, after), changed, after, population_in(trial, changes))

    if before.enough and search.enough({}):
        options, enough, notes = [], True, [_("This work is within every limit already.")]
    elif options := [each for each in map(option, search.options()) if each.scores.enough]:
        enough, notes = True, []
    else:
        options, enough = [option(changes) for changes in (search.best_effort(),) if changes], False
        notes = [_("Nothing within the limits is enough. Think of a hoist, another tool or another process.")]
        notes += [_("The option given only comes nearest.")] * bool(options)
    findings = (options[0].result if options else result).findings
    if findings.risk and findings.risk >= 2 and not frames[moment := findings.moments[0]]:
        other = _("Other work, at {time}, keeps the verdict {risk}. Give its time range to improve that too.")
        notes.append(other(time=clock(result.motion.time_s[moment]), risk=risk_label(findings.risk, in_sentence=True)))
    return Improvement(
        result, before, population_in(trial, {}), options, enough, notes, search.heights_m, search.by_height
    )


def score_label(key: str) -> str:
    """Name one of ``Scores``' values."""
    method = method_of(key)
    return method.limit.label or method.name


def score_text(key: str, value: float) -> str:
    """Write one of ``Scores``' values."""
    return f"{value:,.{method_of(key).limit.digits}f}"


def _sentence(changes: Mapping[str, float], levers: Mapping[str, Lever], before: Scores, after: Scores) -> Text:
    steps = []
    for name, value in changes.items():
        now = levers[name].now
        saying = _ORIGIN[value > now] if name == HEIGHT and before.of_lifts else _SAYINGS[name, value > now]
        steps.append(saying(now=now, value=value, cm=100 * abs(value - now)))
    # The method that the search goes by comes first. The others are in options.html.
    key = max(
        before.values.keys() & after.values.keys(), key=lambda each: (each == before.leading, before.shares[each], each)
    )
    *earlier, last = steps
    return _("{changes}: {score} {before} to {after}")(
        changes=_("{earlier} and {last}", earlier=joined(", ", earlier), last=last) if earlier else last,
        score=score_label(key),
        before=score_text(key, before.values[key]),
        after=score_text(key, after.values[key]),
    )
