"""One work element's worksheet, with what stands beside it. The report and the workbook both lay it out."""

from dataclasses import replace

import numpy as np

from ...core.language import Text, _, joined
from ...ergonomics.actions.elements import Element
from ...ergonomics.actions.rating import Action, frame_finding
from ...ergonomics.methods.entry import FrameMethod
from ...ergonomics.methods.registry import frame_methods, method_of, task_methods
from ...results.action_wording import action_title, error_range, input_range, score_text, standing_text
from ...results.causes import causes_of
from ...results.result import Result
from ...results.wording import MARK, clock, posture_label
from ..assessor import unapplied_method
from ..document.cells import MARK_NOTE, Table
from ..verdict import meaning_of
from .tables_elements import repeats_text, risk_cell, score_cell
from .tables_forces import limiting_text
from .worksheet_inputs import inputs_table
from .worksheet_steps import steps_table

DEPTH_NOTE = _("In a depth image, white joints are measured, blue interpolated and pink from a template.")
LEFT_OUT = _("Elements that have no worksheet here: {count}. The workbook's first sheet lists them.")
_CAUSES, _REMEDIES = 4, 2


def worksheet_title(at: int, element: Element) -> Text:
    """Name an element by its number and by what is done."""
    return joined(". ", (at, action_title(element.typical)))


def key_posture_text(result: Result, frame: int, *, key: bool = True) -> Text:
    """Say when a key posture is, or without ``key`` any other frame, and of which task."""
    work = result.assessment
    time = clock(work.time_s[frame])
    at = _("Key posture at {time}", time=time) if key else time
    task = next((row.name for row in result.task.rows if row.name == work.conditions.at(frame).name), "")
    said = at, _("frame {frame}", frame=frame), posture_label(str(work.posture[frame])), task
    return joined(" · ", filter(None, said))


def worksheet_table(result: Result, action: Action, key: str) -> Table:
    """Return the worksheet of one of an action's methods. Only that of the deciding one has the risk's colour."""
    finding, method = action.by_method[key], method_of(key)
    risk = risk_cell(result.findings, action).risk if key == action.method else None
    if isinstance(method, FrameMethod) and method.steps:
        assert finding.frame is not None
        table = steps_table(result, method, finding.frame, risk)
        if finding.frame != action.key_frame:  # Each method has its own worst posture.
            table = replace(table, notes=[key_posture_text(result, finding.frame)])
    else:
        score = replace(score_cell(finding), risk=risk)
        table = inputs_table(result.assessment, action, key, score)
        table = replace(table, notes=[*table.notes, *error_range(finding), *input_range(finding)])
    guessed = finding.marked or any(MARK in getattr(cell, "text", "") for row in table.rows for cell in row)
    return replace(table, notes=[*table.notes, *[MARK_NOTE] * guessed])


def decision_text(action: Action, key: str) -> Text:
    """Return a method's score with what it calls for."""
    finding = action.by_method[key]
    return joined("", (score_text(key, finding), ". ", finding.meaning, "."))


def findings_beside(result: Result, element: Element) -> list[Text]:
    """Return a line each on how an element stands, its repeats, its causes and their remedies."""
    action, lines = element.typical, []
    if standing := standing_text(element):
        lines.append(_("This element is {standing}.", standing=standing))
    if name := unapplied_method(action):
        lines.append(_("The assessor chose {method}, which could not be applied here.", method=name))
    elif action.segment.method:
        lines.append(_("The assessor chose this method."))
    lines += [_("The assessor chose this key posture.")] * (action.segment.key_frame is not None)
    lines += [_("The assessor overrode values here.")] * bool(result.assessment.overridden[action.key_frame])
    lines += [_("The work is out of reach here.")] * bool(
        result.out_of_reach is not None and result.out_of_reach[action.key_frame]
    )
    if causes := causes_of(result.assessment, action)[:_CAUSES]:
        lines.append(_("Causes: {causes}.", causes=joined("; ", (each.cause for each in causes))))
        lines.append(joined(" ", [*dict.fromkeys(each.remedy for each in causes)][:_REMEDIES]))
    return [*lines, repeats_text(element)]


def other_scores(result: Result, action: Action) -> list[Text]:
    """Return a line for each other method that is for an action, and one with its key posture's other scores."""
    work, frame = result.assessment, action.key_frame
    lines = [
        _("Also rated: {finding}", finding=decision_text(action, key))
        for key in action.by_method
        if key != action.method
    ]
    for method in task_methods():
        if method.key not in action.by_method and method.decides(work, action.segment):
            found = method.rate(work, [action.segment])
            lines.append(
                _("Not assessed by {method}: {why}.", method=method.name, why=meaning_of(found))
                if found.risk is None
                else _("For reference: {score}.", score=score_text(method.key, found))
            )
    if "strength" not in action.by_method and not action.segment.method:
        lines += limiting_text(work, action)
    scores = [
        score_text(method.key, frame_finding(method, work.scores[method.key], frame))
        for method in frame_methods()
        if method.key not in action.by_method and np.isfinite(work.scores[method.key].value[..., frame]).all()
    ]
    return lines + [_("For reference, at this posture: {scores}.", scores=joined(" · ", scores))] * bool(scores)
