"""One frame's RULA and REBA worksheets, filled in."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ...ergonomics.assessment import PARTS
from ...ergonomics.methods.reba import Reba, reba_level
from ...ergonomics.methods.rula import Rula, rula_level
from ...ergonomics.worksheet import GRIPS, Worksheet
from ..result import Result
from ..words import Words, clock
from .cells import Cell, Rows, Table, marked, number, span_text
from .tables_exposure import pair_text

STEPS = {"rula": [field.name for field in fields(Rula)], "reba": [field.name for field in fields(Reba)]}
"""The rows of each worksheet."""
_TOTALS = ("arm_total", "body_total", "score_a", "score_b", "final")
_ARMS = ("left_arm", "right_arm")
_RESTS_ON = {"upper_arm": _ARMS, "lower_arm": _ARMS, **{part: (part, part) for part in ("neck", "trunk", "legs")}}


@dataclass(frozen=True)
class Moment:
    frame: int
    at: str
    posture: str
    task: str
    risk: int
    scores: str
    """In a line."""
    worksheets: dict[str, Table]
    notes: tuple[str, ...]


def moment_of(result: Result, frame: int, words: Words) -> Moment:
    assessment = result.assessment
    hidden = dict(zip(PARTS, assessment.marked[:, frame].tolist(), strict=True))
    observed = _observed(result, frame, words)
    sheets = {method: _worksheet(result, method, frame, observed, hidden, words) for method in STEPS}
    codes = {name: int(values[frame]) for name, values in vars(assessment.owas).items()}
    parts = {part: words(f"owas.{part}.{code}") for part, code in codes.items() if part != "category"}
    highest = int(assessment.owas_range[1, frame])
    category = words(f"owas.level.{codes['category']}")
    if highest > codes["category"]:
        category += f" ({words('step.range', range=span_text(codes['category'], highest))})"
    height, reach = (100 * each[:, frame] for each in (assessment.angles.hand_height_m, assessment.angles.hand_reach_m))
    notes = [
        words("moment.owas", code="".join(str(codes[part]) for part in parts), **parts) + f" {category}.",
        words("moment.hands", height=pair_text(height, ""), reach=pair_text(reach, "")),
    ]
    if np.isfinite(compression_n := float(assessment.l5s1_n[frame])):
        notes.append(words("moment.l5s1", value=f"{round(compression_n, -1):,.0f}"))
    if result.out_of_reach is not None and result.out_of_reach[frame]:
        notes.append(words("out_of_reach") + ".")
    rula, reba = (int(scores.final[:, frame].max()) for scores in (assessment.rula, assessment.reba))
    scores = marked(f"RULA {rula} REBA {reba} OWAS {codes['category']}", any(hidden.values())).text
    return Moment(
        frame, clock(assessment.time_s[frame]), words.posture(str(result.motion.posture[frame])),
        assessment.conditions.at(frame).name, int(assessment.risk[frame]), scores, sheets,
        (*notes, *[words("marked")] * any(hidden.values())),
    )  # fmt: skip


def _sides(values: Any, frame: int) -> Any:
    """Return the (2,) left and right values of (frames,) or (2, frames) ones."""
    return np.broadcast_to(values[..., frame], 2)


def _worksheet(
    result: Result, method: str, frame: int, observed: dict[str, str], hidden: dict[str, bool], words: Words
) -> Table:
    scores, span = (getattr(result.assessment, name) for name in (method, f"{method}_range"))
    rows: Rows = []
    for step in STEPS[method]:
        seen = observed.get(f"{method}.{step}", observed.get(step, ""))
        if step == "final":
            seen = words("step.range", range=" / ".join(span_text(*ends) for ends in span[:, :, frame].T.tolist()))
        rows.append([Cell(words(f"step.{step}"), bold=step in _TOTALS), seen])
        for side, score in enumerate(_sides(getattr(scores, step), frame).tolist()):
            risk = int(rula_level(score) - 1 if method == "rula" else reba_level(score)) if step == "final" else None
            cell = replace(number(score, risk=risk), bold=step in _TOTALS)
            rows[-1].append(marked(cell, step in _RESTS_ON and hidden[_RESTS_ON[step][side]]))
    return Table(method.upper(), [method.upper(), *map(words, ("step.observed", "side.left", "side.right"))], rows)


def _observed(result: Result, frame: int, words: Words) -> dict[str, str]:
    """Return what each step's score was given for, by step, or by ``method.step`` where the methods differ."""
    settings, row = result.scoring, result.assessment.conditions.at(frame)
    sheet = {field.name: _sides(getattr(result.assessment.worksheet, field.name), frame) for field in fields(Worksheet)}

    def saw(key: str, flags: Any, values: Any = 0) -> str:
        """A finding on one side only names that side."""
        flags = np.broadcast_to(flags, 2)
        text = words(f"saw.{key}", value=round(float(np.max(np.abs(values)))))
        return (
            text if flags.all() else f"{text} ({words('side.right' if flags[1] else 'side.left')})" * int(flags.any())
        )

    def turned(part: str) -> list[str]:
        angles = {"twisted": f"{part}_twist_deg", "side_bent": f"{part}_side_bend_deg"}
        found = [saw(key, abs(sheet[name]) > getattr(settings, name), sheet[name]) for key, name in angles.items()]
        return [pair_text(sheet[f"{part}_flexion_deg"][:1], "°"), *found]

    def used(part: str, static_s: float) -> list[str]:
        held_s, per_min = sheet[f"{part}_held_s"], sheet[f"{part}_repeats_per_min"]
        return [saw("held", held_s > static_s, held_s), saw("repeated", per_min >= 4, per_min)]

    def stated(text: str, value: object) -> str:
        return words("saw.assumed", value=text) if value is None else text

    wrist = ", ".join(words(f"word.{word}") for word in row.wrist or ("neutral",))
    load = [stated(words("value.load_kg", value=f"{sheet['load_kg'][0]:g}"), row.load_kg), saw("shock", sheet["shock"])]
    elbow = [pair_text(sheet["elbow_flexion_deg"], "°")]
    activity = [*used("arm", 60), *used("body", 60), saw("rapid", sheet["rapid_change"])]
    found = {
        "upper_arm": [
            pair_text(sheet["upper_arm_deg"], "°"),
            saw("abducted", sheet["abduction_deg"] > settings.abduction_deg),
            saw("raised", sheet["shoulder_raised"]),
            saw("supported", sheet["arm_supported"]),
        ],
        "rula.lower_arm": [*elbow, saw("across", sheet["forearm_across_or_out"])],
        "lower_arm": elbow,
        "wrist": [stated(wrist, row.wrist)],
        "wrist_twist": [stated(words("word.twisted" if sheet["wrist_twisted"][0] else "saw.mid_range"), row.wrist)],
        "neck": turned("neck"),
        "trunk": turned("trunk"),
        "legs": [saw("knees", True, sheet["knee_flexion_deg"])]
        + [saw(name, sheet[name]) for name in ("one_foot", "walking", "seated", "kneeling")],
        "arm_muscle": used("arm", settings.rula_static_s),
        "body_muscle": used("body", settings.rula_static_s),
        "activity": list(dict.fromkeys(activity)),
        "coupling": [stated(words(f"word.{GRIPS[sheet['grip'][0]]}"), row.grip)],
    } | dict.fromkeys(("arm_force", "body_force", "load"), load)
    return {step: ", ".join(filter(None, texts)) for step, texts in found.items()}
