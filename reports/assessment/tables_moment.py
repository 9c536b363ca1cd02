"""One frame's worksheets, filled in."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ...core.language import Text, _, joined
from ...ergonomics.methods.entry import FrameMethod, both_sides, span_text
from ...ergonomics.methods.owas import CODE_LABELS, OWAS
from ...ergonomics.methods.registry import frame_methods
from ...ergonomics.worksheet import GRIPS, Worksheet
from ...results.readout import points_line
from ...results.result import Result
from ...results.wording import KIND_LABELS, MARK, SIDE_LABELS, clock, posture_label
from ..document.cells import MARK_NOTE, Cell, Rows, Table, marked, number
from ..verdict import method_name
from .tables_exposure import pair_text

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


@dataclass(frozen=True)
class Moment:
    """One frame, as the report shows it."""

    frame: int
    at: str
    posture: str
    task: str
    risk: int
    scores: str
    """In a line."""
    worksheets: dict[str, Table]
    notes: tuple[str, ...]
    shows: str
    """Whose peak it is, or that it was pinned."""
    in_full: bool
    """Whether its worksheets are needed: it set the verdict, is the peak of a method that has one, or was pinned."""


def moment_of(result: Result, frame: int) -> Moment:
    """Describe a scored frame."""
    assessment = result.assessment
    peaks = {key: finding for key, finding in result.findings.by_method.items() if finding.frame == frame}
    observed = _observed(result, frame)
    sheets = {each.key: _worksheet(result, each, frame, observed) for each in frame_methods() if each.steps}
    codes = {name: int(values[frame]) for name, values in vars(assessment.owas).items()}
    parts = {part: CODE_LABELS[part][code] for part, code in codes.items() if part != "category"}
    highest = int(assessment.scores[OWAS.key].highest[frame])
    category = OWAS.meaning(codes["category"])
    if highest > codes["category"]:
        category = _aside(category, _("by inputs {range}", range=span_text(codes["category"], highest)))
    height, reach = (100 * each[:, frame] for each in (assessment.angles.hand_height_m, assessment.angles.hand_reach_m))
    notes = [
        joined(
            "",
            (
                _(
                    "OWAS {code}: back {back}; arms {arms}; {legs}; {load}.",
                    code="".join(str(codes[part]) for part in parts),
                    **parts,
                ),
                " ",
                category,
                ".",
            ),
        ),
        _(
            "Hands: {height} cm high, {reach} cm from the ankles.",
            height=pair_text(height, ""),
            reach=pair_text(reach, ""),
        ),
    ]
    if np.isfinite(compression_n := float(assessment.l5s1_n[frame])):
        notes.append(_("L5/S1 compression: {value:,.0f} N.", value=round(compression_n, -1)))
    if result.out_of_reach is not None and result.out_of_reach[frame]:
        notes.append(joined("", (_("Out of reach"), ".")))
    for method in frame_methods():
        likeliest = float(np.max(assessment.scores[method.key].value[..., frame]))
        if (
            (peak := result.findings.by_method[method.key]).risk is not None
            and method.key in peaks
            and method.risk(likeliest) > peak.risk
        ):
            said = _("{method} counts as {sure:,.0f} here, since {likeliest:,.0f} is not sure.")
            notes.append(said(method=method.name, sure=peak.value, likeliest=likeliest))
    shows = _("Peak of {methods}", methods=joined(", ", map(method_name, peaks))) if peaks else KIND_LABELS["pin"]
    guessed = any(
        MARK in str(getattr(cell, "text", "")) for table in sheets.values() for row in table.rows for cell in row
    )
    scores = points_line(assessment, frame)
    return Moment(
        frame, clock(assessment.time_s[frame]), posture_label(str(assessment.posture[frame])),
        assessment.conditions.at(frame).name, int(assessment.risk[frame]), scores, sheets,
        (*notes, *[MARK_NOTE] * (guessed or MARK in scores)), shows,
        frame in result.findings.moments[:1] or not peaks or bool(peaks.keys() & sheets.keys()),
    )  # fmt: skip


def _aside(text: str, remark: str) -> Text:
    return joined("", (text, " (", remark, ")"))


def _worksheet(result: Result, method: FrameMethod, frame: int, observed: dict[str, str]) -> Table:
    assessment = result.assessment
    scores, rows = assessment.scores[method.key], Rows()
    errors, guesses = (assessment.step_ranges(method, frame, guesses_only=only) for only in (False, True))
    for step, name in method.steps.items():
        seen = observed.get(f"{method.key}.{step}", observed.get(step, ""))
        if step == "final":
            ends = (both_sides(end, frame).tolist() for end in (scores.lowest, scores.highest))
            seen = _("by inputs {range}", range=" / ".join(dict.fromkeys(map(span_text, *ends))))
        given = assessment.given_points.get((method.key, step))
        if given is not None and given[:, frame].max() >= 0:
            seen = _aside(seen, _("overridden"))
        rows.append([Cell(name, bold=step in _TOTALS), seen])
        for side, score in enumerate(both_sides(getattr(scores.steps, step), frame).tolist()):
            risk = int(method.risk(score)) if step == "final" else None
            cell = replace(number(score, risk=risk), bold=step in _TOTALS)
            rows[-1].append(marked(cell, step in _OF_PARTS and bool(np.ptp(guesses[step][:, side]))))
        spans = " / ".join(dict.fromkeys(map(span_text, *errors[step].tolist())))
        rows[-1].append(spans * bool(np.ptp(errors[step], axis=0).any()))
    return Table(method.label, [method.label, _("Observed (L / R)"), *SIDE_LABELS.values(), _("By error")], rows)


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

    def stated(text: str, value: object) -> str:
        return _("{value} (assumed)", value=text) if value is None else text

    wrist = joined(", ", (TASK_WORDS[word] for word in row.wrist or ("neutral",)))
    load = [
        stated(_("{value} kg", value=format(sheet["load_kg"][0], "g")), row.load_kg),
        saw("shock", sheet["shock"]),
    ]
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
        "wrist_twist": [stated(TASK_WORDS["twisted"] if sheet["wrist_twisted"][0] else _("mid-range"), row.wrist)],
        "neck": turned("neck"),
        "trunk": turned("trunk"),
        "legs": [saw("knees", True, sheet["knee_flexion_deg"])]
        + [saw(name, sheet[name]) for name in ("one_foot", "walking", "seated", "kneeling")],
        "arm_muscle": used("arm", settings.rula_static_s),
        "body_muscle": used("body", settings.rula_static_s),
        "activity": list(dict.fromkeys(activity)),
        "coupling": [stated(TASK_WORDS[GRIPS[sheet["grip"][0]]], row.grip)],
    } | dict.fromkeys(("arm_force", "body_force", "load"), load)
    return {step: joined(", ", filter(None, texts)) for step, texts in found.items()}
