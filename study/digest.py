"""What a study needs to know of one recording, or of typed values, as one unit task.

A recording's digest is kept under a name made from all that it rests on, so it is never read once that has changed.
Methods come from the registry. Only the burden tasks and LiFFT are named, because each has its own sum over a day.
"""

import base64
import hashlib
import json
import math
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.files import file_state, program_state, written_whole
from ..core.formats.tables import name_key
from ..core.language import Text, _, joined
from ..ergonomics.lifts.rating import OVER_LIMIT
from ..ergonomics.methods.burden import typed_rates
from ..ergonomics.methods.entry import Finding, FrameMethod, Method, TaskMethod
from ..ergonomics.methods.lifft import LIFFT
from ..ergonomics.methods.registry import method_of
from ..ergonomics.settings import DEFAULT_SETTINGS
from ..ergonomics.task.conditions import conditions_of
from ..ergonomics.task.rows import Task, TaskRow, hours_by_name
from ..ergonomics.timing import stretches
from ..ergonomics.typed import TYPED_ANGLES, typed_findings
from ..reports.assessment.moment_pictures import body_jpeg, depth_jpeg
from ..reports.document.cells import shares_of
from ..results.action_wording import action_score, action_title, value_text
from ..results.causes import causes_of
from ..results.result import Result
from ..results.scenery import recording_of
from ..results.store.entered import TASK_FILE, edited_task
from ..results.store.files import load_result
from ..results.store.notes import restored_text, stored_text
from ..results.wording import COLUMN_LABELS
from .entries import Entry

_CAUSES_SHOWN = 5
_CAUSES_OF_EACH = 2
"""Of one element."""


@dataclass(frozen=True)
class Digest:
    """Lists and plain values alone, so that JSON holds it."""

    risk: int | None
    """None if nothing could be assessed, or too little was seen."""
    hours: float | None
    scored_s: float
    """Zero for typed values."""
    risk_shares: list[float]
    """Of the task's time at each risk. A risk that comes from the task as a whole, as NIOSH's does, is in all of it."""
    methods: list[list[Any]]
    """The key, the value in print, the risk and the meaning of each that was applied. One for reference has no risk."""
    burden_rates: list[list[float]]
    """For each burden task, the least and the most that an hour adds."""
    damage_per_hour: float | None
    """LiFFT's; zero with no lifts, and None if it is not known."""
    causes: list[list[str]]
    """Each a hazard, its cause, and what usually helps."""
    needs: list[str]
    """The task's columns that could change the risk."""
    notes: list[str]
    pictures: list[str]
    """JPEG files in base 64, of the key posture that set the risk."""


def typed_digest(task: Entry) -> Digest:
    """Assess a unit task that has no recording."""
    row, angles = task.conditions, {name: value for name in TYPED_ANGLES if (value := task.number(name)) is not None}
    findings = typed_findings(row, angles, task["posture"], DEFAULT_SETTINGS)
    risk = max((each.risk for each in findings.values() if each.risk is not None), default=None)
    needs = [column for each in findings.values() for column in each.needs if column != "effort"]
    return Digest(
        risk, row.hours_per_day, 0.0, [float(risk == level) for level in range(5)], _methods(findings),
        [[*rates] for rates in typed_rates(row).values()], _damage(findings, row.hours_per_day, row.kind == "lift"),
        [*_method_causes(findings), *_posture_causes(findings)], [*dict.fromkeys(needs)], [], [],
    )  # fmt: skip


def recorded_digest(task: Entry, folder: Path, kept_in: Path) -> tuple[Digest, Path]:
    """Assess a result as a unit task. Also return the file in which that is kept."""
    state = [file_state(folder / name) for name in ("motion", TASK_FILE)]
    basis = (task["task"], task.conditions, str(folder.resolve()), state, program_state())
    path = kept_in / f"{hashlib.sha256(repr(basis).encode()).hexdigest()[:32]}.json"
    with suppress(OSError, ValueError, TypeError):
        return Digest(*_each(restored_text, json.loads(path.read_bytes()))), path
    digest = _digest_of(*_as_unit_task(load_result(folder), task))
    with suppress(OSError), written_whole(path, overwrite=True) as scratch:  # The study may be read-only.
        scratch.write_text(json.dumps(_each(_stored, [getattr(digest, each.name) for each in fields(digest)])))
    return digest, path


def _stored(value: object) -> Any:
    return stored_text(value) if isinstance(value, Text) else value


def _each(change: Any, values: Any) -> Any:
    return [_each(change, each) for each in values] if isinstance(values, list) else change(values)


def _as_unit_task(result: Result, task: Entry) -> tuple[Result, float | None, list[str]]:
    """Return the result as one task, its hours, and where it overrules the study.

    If its task file has a task of the unit task's name, only that part counts.
    """
    own = edited_task(result.folder, result.stem, result.task) if result.folder else result.task
    time_s, stated_hours = result.motion.time_s, hours_by_name(list(own.rows))
    part = next((row.name for row in own.of_kind("task") if name_key(row.name) == name_key(task["task"])), None)
    said = replace(task.conditions, kind="task", end_s=math.inf, name=task["task"])
    hours = said.hours_per_day or (stated_hours.get(part) if part else sum(stated_hours.values())) or None
    rows, notes = [], []
    for row in own.rows:
        row = replace(row, recording="", **({"name": "", "hours_per_day": None} if row.kind == "task" else {}))  # type: ignore[arg-type]
        if row.kind != "task" or (row.start_s, row.end_s) != (0, math.inf):
            rows.append(row)
        else:
            differing = [name for name, value in row.stated().items() if said.stated().get(name, value) != value]
            problem = _("{column} differs between the study and {name}, whose own value is used.")
            notes += [problem(column=COLUMN_LABELS[name], name=result.name) for name in differing]
            said = replace(said, **row.stated())  # type: ignore[arg-type]
    ends_s = np.append(time_s, math.inf)
    for start, stop in stretches(~conditions_of(own, time_s).named(part)) if part else ():
        rows.append(TaskRow(max(float(ends_s[start]), 0), float(ends_s[stop]), "exclude"))
    return replace(result, task=Task((replace(said, hours_per_day=hours), *rows))), hours, [*notes]


def _digest_of(result: Result, hours: float | None, notes: list[str]) -> Digest:
    findings, pictures = result.findings, []
    by_method = findings.by_method if findings.risk is not None else {}
    lasting = max((finding.risk or 0 for _method, finding in _hazards(by_method)), default=0)
    shares = np.bincount(np.clip(range(5), lasting, max(findings.risk or 0, lasting)), shares_of(findings.risk_s), 5)
    for frame in findings.moments[:1]:
        with recording_of(result) as recording:
            pictures = [body_jpeg(result, frame), *filter(None, [depth_jpeg(result, recording, frame)])]
    causes = [*_element_causes(result), *_method_causes(by_method)] if by_method else []
    # A method that judges the whole recording by its shares of time has no element to name.
    causes += _posture_causes({key: each for key, each in by_method.items() if each.frame is None})
    return Digest(
        findings.risk, hours, float(findings.risk_s.sum()), (shares * (findings.risk is not None)).tolist(),
        _methods(by_method), [[each.least / (hours or 1), each.most / (hours or 1)] for each in findings.burdens],
        _damage(findings.by_method, hours, bool(result.assessment.lifts)), causes,
        [*findings.needs], [*notes, *_open_points(result), *result.notes],
        [base64.b64encode(each).decode() for each in pictures],
    )  # fmt: skip


def _open_points(result: Result) -> list[str]:
    findings, name = result.findings, result.name
    points: list[str] = [_("{name} has no verdict. Open it to see why.", name=name)] * (findings.risk is None)
    if count := len(findings.for_review):
        hidden = _("{name}: actions whose deciding joints were not seen: {count}. Pin or dismiss them.")
        points.append(hidden(name=name, count=count))
    actions = (action for action in result.assessment.actions if action.proposed)
    if count := len({lift.origin.frame for action in actions for lift in action.segment.lifts}):
        unseen = _("{name}: lifts proposed without clear sight of the load: {count}. Confirm them.")
        points.append(unseen(name=name, count=count))
    return points


def _element_causes(result: Result) -> list[list[str]]:
    """Return those of the elements of medium risk or more, the worst first. A remedy is given once for each part."""
    said = _("{part}: {cause} ({action}; {score}; {share:.0%} of the time)")
    found: dict[tuple[str, str], list[str]] = {}
    for element in (each for each in result.findings.elements if each.counts and each.risk >= OVER_LIMIT):
        about = {
            "action": action_title(element.typical),
            "score": action_score(element.typical),
            "share": element.share,
        }
        for each in causes_of(result.assessment, element.typical)[:_CAUSES_OF_EACH]:
            cause = said(part=each.part, cause=each.cause, **about)
            found.setdefault((each.part, each.remedy), [each.hazard, cause, each.remedy])
    return [*found.values()][:_CAUSES_SHOWN]


def _methods(findings: dict[str, Finding]) -> list[list[Any]]:
    return [
        [key, value_text(each), each.risk, each.meaning]
        for key, each in findings.items()
        if each.value is not None or each.risk
    ]


def _over_limit(findings: dict[str, Finding]) -> list[tuple[FrameMethod | TaskMethod, Finding]]:
    return [(method_of(key), each) for key, each in findings.items() if (each.risk or 0) >= OVER_LIMIT]


def _hazards(findings: dict[str, Finding]) -> list[tuple[TaskMethod, Finding]]:
    """Return the methods that name a hazard and find it, each with its finding."""
    return [
        (method, each) for method, each in _over_limit(findings) if isinstance(method, TaskMethod) and method.hazard
    ]


def _method_causes(findings: dict[str, Finding]) -> list[list[str]]:
    return [_cause(str(method.hazard), method, finding) for method, finding in _hazards(findings)]


def _posture_causes(findings: dict[str, Finding]) -> list[list[str]]:
    """Return a cause for each method for postures that finds medium risk or more."""
    return [
        _cause("posture", method, each) for method, each in _over_limit(findings) if isinstance(method, FrameMethod)
    ]


def _cause(hazard: str, method: Method, finding: Finding) -> list[str]:
    return [hazard, joined(": ", (method.name, finding.meaning)), ""]


def _damage(findings: dict[str, Finding], hours: float | None, lifts: bool) -> float | None:
    damage = findings[LIFFT.key].details
    return 0.0 if not lifts else damage / hours if damage is not None and hours else None
