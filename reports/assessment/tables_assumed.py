"""What the scores assumed, where the task file said nothing."""

from ...core.language import _, joined
from ...ergonomics.settings import DEFAULT_SETTINGS, ScoreSettings
from ...ergonomics.task.rows import hours_by_name
from ...ergonomics.work import seconds_by
from ...results.result import Result
from ..document.cells import (
    Rows,
    Table,
    percent,
    shares_of,
)
from .tables_basis import SETTING_LABELS

TASK_WORDS = {
    "good": _("good"),
    "fair": _("fair"),
    "poor": _("poor"),
    "unacceptable": _("unacceptable"),
    "neutral": _("straight"),
    "slight": _("slightly bent"),
    "bent": _("bent"),
    "deviated": _("deviated"),
    "twisted": _("twisted"),
    "none": _("none"),
    "arms": _("arms"),
    "trunk": _("trunk"),
    "both": _("arms and trunk"),
}
"""The words that a task file may give for grip, wrist and support."""
UNSEEN = {
    "load_kg": _("Load"),
    "grip": _("Grip"),
    "wrist": _("Wrist"),
    "support": _("Support"),
    "hours_per_day": _("Hours a day"),
}
"""The task's columns that have a neutral assumption."""
_NEUTRAL = {
    "load_kg": _("Assumed: no weight in the hands"),
    "grip": _("Assumed: good"),
    "wrist": _("Assumed: straight"),
    "support": _("Assumed: none"),
    "hours_per_day": _("Assumed: only the time recorded"),
}
_NEUTRAL_IN_A_SENTENCE = {
    "load_kg": _("assumed: no weight in the hands"),
    "grip": _("assumed: good"),
    "wrist": _("assumed: straight"),
    "support": _("assumed: none"),
}
_COVERED = {
    "load_kg": _("Up to 25 kg"),
    "grip": _("Down to unacceptable"),
    "wrist": _("Bent, deviated and twisted"),
    "support": _("Arms and trunk supported"),
    "hours_per_day": _("The same work for {hours} h"),
}
_AMOUNTS = {
    "load_kg": _("{value} kg"),
    "hours_per_day": _("{value} h"),
}
_VALUES_SHOWN = 4


def assumed(text: str, stated: object) -> str:
    """Mark a value as assumed, unless the task ``stated`` it."""
    return _("{value} (assumed)", value=text) if stated is None else text


def stated_values(result: Result, column: str) -> tuple[list[object], float]:
    """Return the values that the task gives a column on scored frames, and the share of time that it gives none."""
    conditions = result.assessment.conditions
    shares = shares_of(seconds_by(result.assessment, conditions.index, len(conditions.rows)))
    used = [(getattr(row, column), share) for row, share in zip(conditions.rows, shares, strict=True) if share]
    unsaid = sum(share for value, share in used if value is None) if used else 1.0
    return sorted({value for value, _ in used if value is not None}), unsaid


def assumptions_table(result: Result) -> Table:
    """For each of ``UNSEEN``: what was used, and what the range also covers."""
    rows: Rows = []
    for column in UNSEEN:
        values, unsaid = stated_values(result, column)
        used = _NEUTRAL[column]
        if values:
            texts = [_value_text(column, value) for value in values]
            listed: str = joined(", ", texts) if len(texts) <= _VALUES_SHOWN else joined(" … ", (texts[0], texts[-1]))
            if column == "hours_per_day":
                listed = _value_text(column, sum(hours_by_name(list(result.task.rows)).values()))
            stated = _("{values} (task file)", values=listed)
            partly = unsaid and column != "hours_per_day"
            used = (
                _(
                    "{stated}; for {share} of the time, {assumed}",
                    stated=stated,
                    share=percent(unsaid).text,
                    assumed=_NEUTRAL_IN_A_SENTENCE[column],
                )
                if partly
                else stated
            )
        covers = _COVERED[column](hours=f"{result.scoring.day_hours:g}")
        rows.append([UNSEEN[column], used, covers if unsaid else "–"])
    changed = differing_settings(result.scoring, DEFAULT_SETTINGS)
    notes = [
        _("Settings changed from their defaults: {names}.", names=joined(", ", map(SETTING_LABELS.get, changed)))
    ] * bool(changed)
    notes += [
        _(
            "A single lift shows no rhythm, so one lift in five minutes is assumed. If the rate is higher, enter the "
            "lifts a minute."
        )
    ] * any(lift.governing and not lift.paced for lift in result.assessment.lifts)
    header = [_("Item"), _("Used in the scores"), _("The range also covers")]
    return Table(_("What was assumed"), header, rows, [*notes, *result.task.notes])


def differing_settings(one: ScoreSettings, other: ScoreSettings) -> list[str]:
    """Return the names of the settings that differ."""
    return [name for name, value in vars(one).items() if value != getattr(other, name)]


def _value_text(column: str, value: object) -> str:
    if isinstance(value, float | int):
        return _AMOUNTS[column](value=f"{value:g}")
    return joined(" + ", (TASK_WORDS[str(word)] for word in (value if isinstance(value, tuple) else (value,))))
