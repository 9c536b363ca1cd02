"""What a search comes to, with each option worked out on every frame and put into words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from ...core.arrays import Bools
from ...core.language import Text, _, in_context, joined
from ...ergonomics.change import WhatIf
from ...ergonomics.lifts.rating import OVER_LIMIT
from ...reports.verdict import what_decides
from ...results.result import Result
from ...results.wording import clock, risk_label
from ..what_if import what_if
from .population import Population, population_in, trial_of
from .scores import Scores, is_in, scores_of, work_frames
from .search import CLOSER, DESTINATION, HEIGHT, LOAD, RATE, TURN, Lever, Limits, Search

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

    search, before = Search(trial, limits, tick), trial.whole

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
        left = (options[0].scores if options else before).by_key.values()
        if over := [joined(" ", (each.label, each.text)) for each in left if not each.within]:
            notes.append(_("Still over the limit: {scores}.", scores=joined(", ", over)))
    notes += _other_work(options[0].result if options else result, frames)
    return Improvement(
        result, before, population_in(trial, {}), options, enough, notes, search.heights_m, search.by_height
    )


def _other_work(result: Result, frames: Bools) -> list[Text]:
    """Say so if what is outside the work that was searched keeps the verdict medium or worse."""
    findings = result.findings
    if findings.risk is None or findings.risk < OVER_LIMIT:
        return []
    risk = risk_label(findings.risk, in_sentence=True)
    if not (element := findings.deciding):
        return [_("The verdict stays {risk}. {why}", risk=risk, why=what_decides(findings))]
    if is_in(result.assessment, element.typical, frames):
        return []
    other = _("Other work, at {time}, keeps the verdict {risk}. Give its time range to improve that too.")
    return [other(time=clock(result.motion.time_s[element.typical.key_frame]), risk=risk)]


def _sentence(changes: Mapping[str, float], levers: Mapping[str, Lever], before: Scores, after: Scores) -> Text:
    steps = []
    for name, value in changes.items():
        now = levers[name].now
        saying = _ORIGIN[value > now] if name == HEIGHT and before.of_lifts else _SAYINGS[name, value > now]
        steps.append(saying(now=now, value=value, cm=100 * abs(value - now)))
    *earlier, last = steps
    said = _("{earlier} and {last}", earlier=joined(", ", earlier), last=last) if earlier else last
    outcome = _("{changes}: {score} {before} to {after}")
    pairs = [
        (each, after.by_key[key]) for key, each in before.by_key.items() if key in before.values.keys() & after.values
    ]
    if not pairs:
        was, now_is = (risk_label(each.risk, in_sentence=True) for each in (before, after))
        return outcome(changes=said, score=in_context("improve", "risk"), before=was, after=now_is)
    # Of the scores that were over their limits, an index tells more than points do. The others are in options.html.
    one, other = max(
        pairs,
        key=lambda each: (not each[0].within, each[0].finding.risk is not None, each[0].finding.digits, each[0].share),
    )
    return outcome(changes=said, score=one.label, before=one.text, after=other.text)
