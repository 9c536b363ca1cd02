"""The hardest parts of a long recording, found from its stored summary so that it need not be scored again."""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.joints import Source
from ...core.motion import Motion
from ...ergonomics.actions.kinds import HANDLING
from ...ergonomics.change import WhatIf
from ...ergonomics.task.rows import Task, TaskRow
from ...results.result import Result
from ...results.store.about import stored_about
from ...results.store.entered import Entered
from ...results.summary import summary_of

LONG_S = 90.0
"""A shorter recording is its own excerpt."""
_MOST_LIFTS, _MOST_SPELLS = 4, 2
_AROUND_S, _BEFORE_S = 3.0, 60.0
"""Round a lift; and before other work, which is as far as the methods look back for repetition."""


def excerpt_of(result: Result, part: WhatIf) -> Result:
    """Return the typical actions of a part's worst elements, with the rates that the whole recording has."""
    time_s = result.motion.time_s
    if time_s[-1] - time_s[0] <= LONG_S:
        return result
    summary, (first_s, last_s) = _summary(result), part.between_s or (0, np.inf)
    own = [
        each
        for each in summary["actions"]
        if each["method"]
        and not each["dismissed"]
        and first_s <= time_s[each["key_frame"]] < last_s
        and part.task in (None, each["task"])
    ]
    typical = {each["key_frame"] for each in summary["elements"]}
    own.sort(key=lambda each: (each["element"], each["key_frame"] not in typical))
    lifts = [each for each in own if each["kind"] in HANDLING]
    chosen = [*{each["element"]: each for each in (lifts or own)[::-1]}.values()][::-1][
        : _MOST_LIFTS if lifts else _MOST_SPELLS
    ]
    keys_s = [float(time_s[each["key_frame"]]) for each in chosen] or [max(first_s, float(time_s[0])) + _BEFORE_S]
    spans_s = np.array([(each - (_AROUND_S if lifts else _BEFORE_S), each + _AROUND_S) for each in keys_s])
    rows = [
        _lift_row(result, lift)
        for lift in summary["lifts"]
        if any(
            start_s < lift["destination"]["time_s"] and end_s > lift["origin"]["time_s"]
            for start_s, end_s in spans_s.tolist()
        )
    ]
    spans_s = np.array([*spans_s, *((row.start_s - _AROUND_S / 2, row.end_s + _AROUND_S / 2) for row in rows)])
    seen = (
        row for row in result.task.rows if row.item or any((spans_s[:, 0] < row.end_s) & (spans_s[:, 1] > row.start_s))
    )
    kept = [row for row in seen if row.kind not in ("lift", "no_lift")]
    frames = np.unique(np.concatenate([np.arange(*each) for each in np.searchsorted(time_s, spans_s)]))
    props = [
        replace(each, start=start, stop=stop)
        for each in result.props
        for start, stop in [np.searchsorted(frames, (each.start, each.stop)).tolist()]
        if stop > start and (not each.turns_deg or stop - start == len(each.turns_deg))
    ]
    task = Task((*kept, *rows, TaskRow(kind="no_lift")))
    return replace(result, motion=_with_breaks(result.motion, frames), task=task, props=tuple(props), others=())


def _summary(result: Result) -> dict[str, Any]:
    entered = Entered.stored(stored_about(result.folder) if result.folder else {})
    if result.folder and (entered.task, entered.scoring) == (result.task, result.scoring):
        try:
            stored = dict(json.loads((result.folder / "summary.json").read_bytes()))
        except (OSError, ValueError):
            stored = {}
        if "elements" in stored and stored.get("frames") == len(result.motion.time_s):
            return stored
    return summary_of(result)


def _lift_row(result: Result, lift: dict[str, Any]) -> TaskRow:
    start_s, end_s = (round(float(result.motion.time_s[lift[end]["frame"]]), 6) for end in ("origin", "destination"))
    given = (row for row in result.task.rows if row.kind == "lift" and row.start_s - 1e-6 <= start_s < row.end_s - 1e-6)
    hands, confirmed = None if lift["hands"] == "both" else lift["hands"], False if lift["proposed"] else None
    row = next(given, None) or TaskRow(start_s, max(end_s, start_s + 1e-3), "lift", hands=hands, confirmed=confirmed)
    return replace(row, lifts_per_min=lift["per_min"])


def _with_breaks(motion: Motion, frames: np.typing.NDArray[np.int_]) -> Motion:
    """Return some frames. The last before each jump is missing, so that nothing is made to go on across it."""
    part, breaks = motion.at(frames), np.flatnonzero(np.diff(frames) > 1)
    part.rotvecs[breaks] = part.joints_m[breaks] = np.nan
    part.sources[breaks] = Source.MISSING
    return part
