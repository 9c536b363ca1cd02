"""What a search comes to, with each option worked out on every frame and put into words."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from ...core.arrays import Bools
from ...core.language import Text, _, in_context, joined
from ...ergonomics.actions.kinds import LEAST_LOAD_KG
from ...ergonomics.change import WhatIf
from ...ergonomics.lifts.rating import OVER_LIMIT
from ...ergonomics.methods.reba import REBA_POSTURE
from ...reports.verdict import what_decides
from ...results.result import Result
from ...results.wording import clock, risk_label
from ..redo.level import level_notes, on_the_level
from ..what_if import what_if
from .excerpt import excerpt_of
from .population import Population, population_in, trial_of
from .scores import Scores, is_in, scores_of, work_frames
from .search import CLOSER, DESTINATION, HEIGHT, LOAD, RATE, TURN, Changes, Lever, Limits, Search

_USUAL_TRIES = 200
_SAYINGS = {
    HEIGHT: _("put the work at {cm:.0f} cm, not {now_cm:.0f}"),
    DESTINATION: _("end the lift at {cm:.0f} cm, not {now_cm:.0f}"),
    CLOSER: _("bring the work {cm:.0f} cm closer"),
    TURN: _("cut the turn from {now:.0f}° to {value:.0f}°"),
    RATE: _("slow from {now:.2g} to {value:g} lifts a minute"),
    LOAD: _("lighten the load from {now:g} to {value:g} kg"),
}
_ORIGIN = _("start the lift at {cm:.0f} cm, not {now_cm:.0f}")
_OTHER_WAYS = {
    True: _("No change within the limits is enough. Think of a hoist, a lifting aid or a second person."),
    False: _("No change within the limits is enough. Think of another tool, a fixture that turns the work, or a seat."),
}
"""By whether a load is lifted."""
_LIGHTER_KG, _RETRIES = 1.0, 2


@dataclass(frozen=True, eq=False)
class Option:
    """One redesign."""

    sentence: Text
    result: Result
    """Its what-if, for the worker."""
    scores: Scores
    population: Population
    enough: bool
    """Whether its own verdict is low or negligible, and the small and the large body are within the limits too."""


@dataclass(frozen=True, eq=False)
class Improvement:
    """The options, the best first, beside the work as it is."""

    recorded: Result
    """Or the excerpt of it that was searched."""
    scores: Scores
    population: Population
    options: Sequence[Option]
    enough: bool
    """Whether the first option is, or with none the work as it is."""
    notes: Sequence[Text]
    heights_m: Sequence[float]
    by_height: Sequence[Sequence[Scores]]
    """For the small, the middle and the large body, at each of ``heights_m``."""


def improvement_of(
    result: Result, part: WhatIf, limits: Limits, progress: Callable[[int, int], None] | None = None
) -> Improvement:
    """Search a part of a result."""
    chosen = excerpt_of(result, part)
    excerpt = on_the_level(chosen)
    trial, frames, tries = trial_of(excerpt, part), work_frames(excerpt, part), count()

    def tick() -> None:
        if progress:
            progress(done := next(tries), max(_USUAL_TRIES, done + 20))

    search, before = Search(trial, limits, tick), trial.whole

    def option(changes: Changes, *, for_all: bool) -> Option:
        for retry in range(_RETRIES + 1):
            tick()
            given: dict[str, Any] = {**changes}
            changed = what_if(excerpt, between_s=part.between_s, task=part.task, **given)
            after = scores_of(changed, part, frames)
            # The whole motion can be a little harder than its key postures.
            lighter_kg = changes.get(LOAD, 0) - _LIGHTER_KG
            if after.enough or retry == _RETRIES or lighter_kg < limits.least_load_kg or not _by_the_load(after):
                break
            changes = changes | {LOAD: lighter_kg}
        sentence = _sentence(changes, search.levers, before, after)
        return Option(
            sentence, changed, after, population_in(trial, changes), for_all and after.enough and _is_low(changed)
        )

    options, notes = [], [_("This work is within every limit already.")]
    if not (enough := before.enough and search.enough({})):
        tried = [option(each, for_all=True) for each in search.options()]
        options, notes = [each for each in tried if each.scores.enough], []
        if not options:
            options = [option(search.best_layout, for_all=False)] if search.best_layout else []
            heaviest_kg = max((lift.conditions.load_kg or 0 for lift in trial.lifts), default=0)
            notes = _what_remains(options[0].scores if options else before, search, heaviest_kg, partial=bool(options))
    first = options[0].result if options else excerpt
    notes += [*_other_work(first, frames), *level_notes(chosen.motion)]
    if chosen is not result:
        notes.append(
            _(
                "This recording is long, so the options show only its hardest parts. To see all of it, try the "
                "same changes as a what-if."
            )
        )
    enough = options[0].enough if options else enough and _is_low(excerpt)
    return Improvement(
        excerpt, before, population_in(trial, {}), options, enough, notes, search.heights_m, search.by_height
    )


def _is_low(result: Result) -> bool:
    return result.findings.risk is not None and result.findings.risk < OVER_LIMIT


def _by_the_load(scores: Scores) -> bool:
    """Return whether a lighter load would lower every score that is over its limit."""
    return scores.feasible and all(each.within for key, each in scores.by_key.items() if key == REBA_POSTURE.key)


def _what_remains(left: Scores, search: Search, heaviest_kg: float, *, partial: bool) -> list[Text]:
    notes = [
        _OTHER_WAYS[heaviest_kg >= LEAST_LOAD_KG],
        *[_("The option given helps most, but is not enough.")] * partial,
    ]
    for name, scores in {_("the worker"): left, **search.for_others(search.best_layout)}.items():
        over = [joined(" ", (each.label, each.text)) for each in scores.by_key.values() if not each.within]
        if over or not scores.feasible:
            said = joined(", ", over) if scores.feasible else _("out of reach")
            notes.append(_("Still over the limit for {who}: {scores}.", who=name, scores=said))
    return notes


def _other_work(result: Result, frames: Bools) -> list[Text]:
    """Say so if what is outside the work that was searched keeps the verdict medium or worse."""
    findings = result.findings
    if findings.undetermined:
        return [_("The verdict is undetermined, because too little of the worker was seen.")]
    if findings.risk is None or findings.risk < OVER_LIMIT:
        return []
    risk = risk_label(findings.risk, in_sentence=True)
    if not (element := findings.deciding):
        return [_("The verdict stays {risk}. {why}", risk=risk, why=what_decides(findings))]
    if is_in(result.assessment, element.typical, frames):
        return []
    other = _("Other work, at {time}, keeps the verdict {risk}. Select that time range for a separate redesign of it.")
    return [other(time=clock(result.motion.time_s[element.typical.key_frame]), risk=risk)]


def _sentence(changes: Mapping[str, float], levers: Mapping[str, Lever], before: Scores, after: Scores) -> Text:
    steps = []
    for name, value in changes.items():
        now = levers[name].now
        saying = _ORIGIN if name == HEIGHT and before.of_lifts else _SAYINGS[name]
        steps.append(saying(now=now, value=value, cm=100 * value, now_cm=100 * now))
    said = joined("; ", steps)
    outcome = _("{changes} ({score} from {before} to {after})")
    pairs = [
        (each, after.by_key[key])
        for key, each in before.by_key.items()
        if key in before.limits.keys() & before.values.keys() & after.values.keys()
        and after.by_key[key].share < each.share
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
