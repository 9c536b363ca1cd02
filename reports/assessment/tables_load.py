"""The load: what was stated, what was seen, what is proposed, and when it counts."""

from ...core.language import Text, _, joined
from ...ergonomics.task.rows import HAND_FORCES, hours_by_name
from ...results.result import Result
from ...results.summary import held_loads, holding_spans
from ...results.wording import COLUMN_LABELS, clock, duration_text
from ..verdict import unplaced_load
from .tables_assumed import stated_values

_PUSHES = {
    "initial_force_kg": _("{kg} kg to start"),
    "sustained_force_kg": _("{kg} kg to keep moving"),
}
_SPANS_SHOWN = 3


def load_lines(result: Result) -> list[Text]:
    """Return a line for each of those."""
    work, spells = result.assessment, held_loads(result)
    loads, rates = (_range_text(stated_values(result, column)[0]) for column in ("load_kg", "lifts_per_min"))
    hours = sum(hours_by_name(list(result.task.rows)).values())
    stated = [_("{value} kg", value=loads) if loads else _("no weight was given")]
    stated += [_("{value} lifts a minute", value=rates)] * bool(rates)
    stated += [_("{value} h a day", value=format(hours, "g"))] * bool(hours)
    stated += [_("always held")] * ("always" in stated_values(result, "held")[0])
    seen = _("not looked for") if spells is None else _("nothing")
    if spells:
        time = duration_text(sum(each["end_s"] - each["start_s"] for each in spells))
        seen = _("something in the hands for {time}", time=time)
    lines = [_("Stated: {values}.", values=joined(", ", stated))]
    lines += [_("Seen: {what}.", what=seen)] * (not result.props)
    if work.lifts and not result.plan:
        proposed = sum(lift.proposed for lift in work.lifts)
        lines.append(
            _("Loads moved: {count}, of which proposed: {proposed}.", count=len(work.lifts), proposed=proposed)
        )
    lines += (forces := _force_lines(result))
    if not (spans := holding_spans(result)):
        return [*lines, *[_("The scores are for empty hands.")] * (not forces), *unplaced_load(result)]
    listed = ", ".join(f"{clock(start_s)}–{clock(end_s)}" for start_s, end_s in spans[:_SPANS_SHOWN])
    counted = _(
        "Counted in the hands for {time}: {times}.",
        time=duration_text(work.exposure_s[work.holding].sum()),
        times=listed + " …" * (len(spans) > _SPANS_SHOWN),
    )
    return [*lines, counted, *unplaced_load(result)]


def _force_lines(result: Result) -> list[Text]:
    """Return the pushes, pulls and other forces that the task states."""
    stated = [
        _PUSHES[column](kg=_range_text(values))
        if column in _PUSHES
        else joined(": ", (COLUMN_LABELS[column], _range_text(values)))
        for column in (*_PUSHES, *HAND_FORCES)
        if (values := stated_values(result, column)[0])
    ]
    return [_("Forces stated: {values}.", values=joined("; ", stated))] * bool(stated)


def _range_text(values: list[object]) -> str:
    """The values are in order."""
    return "–".join(dict.fromkeys(f"{value:g}" for value in values[:1] + values[-1:]))
