"""RULA's and REBA's worksheets, filled in for one frame."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from ...core.language import Text, _, joined
from ...ergonomics.methods.entry import FrameMethod, both_sides, span_text
from ...ergonomics.methods.reba import REBA, REBA_POSTURE
from ...ergonomics.worksheet import GRIPS, Worksheet, adds_abduction
from ...results.result import Result
from ...results.wording import SIDE_LABELS
from ..document.cells import Cell, Rows, Table, marked, number
from .tables_assumed import TASK_WORDS, assumed
from .tables_exposure import pair_text

_SAW = {
    "abducted": _("abducted"),
    "raised": _("shoulder raised"),
    "supported": _("supported or hanging"),
    "across": _("across or out"),
    "twisted": _("twisted {value}°"),
    "side_bent": _("side-bent {value}°"),
    "knees": _("knees {value}°"),
    "one_foot": _("on one foot"),
    "walking": _("walking"),
    "seated": _("seated"),
    "kneeling": _("kneeling"),
    "held": _("held {value} s"),
    "repeated": _("{value} a minute"),
    "rapid": _("rapid change"),
    "shock": _("shock"),
}
_TOTALS = ("arm_total", "body_total", "score_a", "score_b", "final")
_OF_PARTS = ("upper_arm", "lower_arm", "neck", "trunk", "legs")


def steps_key(key: str) -> str:
    """Return the key of the method whose steps, formulas and overrides a method has."""
    return REBA.key if key == REBA_POSTURE.key else key


def _aside(text: str, remark: str) -> Text:
    return joined("", (text, " (", remark, ")"))


def steps_table(result: Result, method: FrameMethod, frame: int, risk: int | None) -> Table:
    """Return each step's points, left and right. The final score of the worse side has the colour of ``risk``."""
    assessment, observed = result.assessment, _observed(result, frame)
    scores, rows = assessment.scores[method.key], Rows()
    errors, guesses = (assessment.step_ranges(method, frame, guesses_only=only) for only in (False, True))
    for step, name in method.steps.items():
        seen = observed.get(f"{method.key}.{step}", observed.get(step, ""))
        if step == "final":
            ends = (both_sides(end, frame).tolist() for end in (scores.lowest, scores.highest))
            seen = _("by inputs {range}", range=" / ".join(dict.fromkeys(map(span_text, *ends))))
        given = assessment.given_points.get((steps_key(method.key), step))
        if given is not None and given[:, frame].max() >= 0:
            seen = _aside(seen, _("overridden"))
        rows.append([Cell(name, bold=step in _TOTALS), seen])
        points = both_sides(getattr(scores.steps, step), frame).tolist()
        for side, score in enumerate(points):
            cell = number(score, risk=risk if step == "final" and score == max(points) else None)
            guessed = step in _OF_PARTS and bool(np.ptp(guesses[step][:, side]))
            rows[-1].append(marked(replace(cell, bold=step in _TOTALS), guessed))
        spans = " / ".join(dict.fromkeys(map(span_text, *errors[step].tolist())))
        rows[-1].append(spans * bool(np.ptp(errors[step], axis=0).any()))
    return Table(method.name, [method.label, _("Observed (L / R)"), *SIDE_LABELS.values(), _("By error")], rows)


def _observed(result: Result, frame: int) -> dict[str, str]:
    """Return what each step's score was given for, by step, or by ``method.step`` where the methods differ."""
    settings, row = result.scoring, result.assessment.conditions.at(frame)
    sheet = {
        field.name: both_sides(getattr(result.assessment.worksheet, field.name), frame) for field in fields(Worksheet)
    }

    def saw(key: str, flags: Any, values: Any = 0) -> str:
        """A finding on one side only names that side."""
        flags = np.broadcast_to(flags, 2)
        text = _SAW[key](value=round(float(np.max(np.abs(values)))))
        return (
            text if flags.all() else _aside(text, SIDE_LABELS["right" if flags[1] else "left"]) if flags.any() else ""
        )

    def turned(part: str) -> list[str]:
        angles = {"twisted": f"{part}_twist_deg", "side_bent": f"{part}_side_bend_deg"}
        found = [saw(key, abs(sheet[name]) > getattr(settings, name), sheet[name]) for key, name in angles.items()]
        return [pair_text(sheet[f"{part}_flexion_deg"][:1], "°"), *found]

    def used(part: str, static_s: float) -> list[str]:
        held_s, per_min = sheet[f"{part}_held_s"], sheet[f"{part}_repeats_per_min"]
        return [saw("held", held_s > static_s, held_s), saw("repeated", per_min >= 4, per_min)]

    wrist = joined(", ", (TASK_WORDS[word] for word in row.wrist or ("neutral",)))
    load = [
        assumed(_("{value} kg", value=format(sheet["load_kg"][0], "g")), row.load_kg),
        saw("shock", sheet["shock"]),
    ]
    elbow = [pair_text(sheet["elbow_flexion_deg"], "°")]
    activity = [*used("arm", 60), *used("body", 60), saw("rapid", sheet["rapid_change"])]
    found = {
        "upper_arm": [
            pair_text(sheet["upper_arm_deg"], "°"),
            saw("abducted", adds_abduction(Worksheet(**sheet), settings)),
            saw("raised", sheet["shoulder_raised"]),
            saw("supported", sheet["arm_supported"]),
        ],
        "rula.lower_arm": [*elbow, saw("across", sheet["forearm_across_or_out"])],
        "lower_arm": elbow,
        "wrist": [assumed(wrist, row.wrist)],
        "wrist_twist": [assumed(TASK_WORDS["twisted"] if sheet["wrist_twisted"][0] else _("mid-range"), row.wrist)],
        "neck": turned("neck"),
        "trunk": turned("trunk"),
        "legs": [saw("knees", True, sheet["knee_flexion_deg"])]
        + [saw(name, sheet[name]) for name in ("one_foot", "walking", "seated", "kneeling")],
        "arm_muscle": used("arm", settings.rula_static_s),
        "body_muscle": used("body", settings.rula_static_s),
        "activity": list(dict.fromkeys(activity)),
        "reba_posture.load": [_("left out, and rated by other methods"), *load[1:]],
        "coupling": [assumed(TASK_WORDS[GRIPS[sheet["grip"][0]]], row.grip)],
    } | dict.fromkeys(("arm_force", "body_force", "load"), load)
    return {step: joined(", ", filter(None, texts)) for step, texts in found.items()}
