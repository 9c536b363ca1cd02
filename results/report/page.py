"""report.html: one file that needs nothing else to be read or printed."""

import base64
from contextlib import nullcontext
from functools import cache
from typing import Any

import jinja2

from ...capture.recording import Recording
from ...render.colours import posture_colour
from ..result import Result
from ..scenery import recording_of
from ..summary import posture_seconds
from ..words import DATA, Words
from . import tables_basis, tables_exposure, tables_lifting, tables_verdict
from .cells import RISK_CODES, RISK_INKS, SEEN_CODES, colour_code, risk_name
from .moment_pictures import body_jpeg, depth_jpeg
from .tables_moment import moment_of
from .timeline import SLICES, timeline_of

_LIFTS_SHOWN, _HOLDS_SHOWN, _ROWS_SHOWN = 12, 12, 40


def report_html(result: Result, lang: str = "en", recording: Recording | None = None) -> str:
    """Return the report. Depth pictures come from ``recording``, or else from the result's file if it is there."""
    words = Words(lang)
    parts = first_page(result, words) | {
        "rows": tables_basis.rows_table(result, words, _ROWS_SHOWN),
        "settings": tables_basis.settings_table(result, words),
        "limits": tables_basis.limits_table(words),
    }
    if result.findings.risk is not None:
        parts |= _details(result, words)
        with nullcontext(recording) if recording else recording_of(result) as depth:
            parts["moments"] = [
                (moment_of(result, frame, words), body_jpeg(result, frame), depth_jpeg(result, depth, frame))
                for frame in result.findings.moments
            ]
    return page("report.html", words, **parts)


def first_page(result: Result, words: Words) -> dict[str, Any]:
    return {
        "name": result.name,
        "notes": result.notes,
        "facts": tables_verdict.facts(result, words),
        "simulation": tables_verdict.simulation_notes(result, words),
        "verdict": tables_verdict.verdict_of(result, words),
        "seen": tables_verdict.seen_table(result, words),
        "seen_bar": tables_verdict.seen_bar(result),
        "assumptions": tables_verdict.assumptions_table(result, words),
        "posed": result.out_of_reach is not None,
    }


def _details(result: Result, words: Words) -> dict[str, Any]:
    return {
        "methods": tables_verdict.methods_table(result, words),
        "timeline": timeline_of(result, words),
        "posture_key": [(words.posture(name), colour_code(posture_colour(name))) for name in posture_seconds(result)],
        "postures": tables_exposure.postures_table(result, words),
        "levels": tables_exposure.levels_table(result, words),
        "parts": tables_exposure.parts_table(result, words),
        "tasks": tables_exposure.tasks_table(result, words),
        "exposures": tables_exposure.exposures_table(result, words),
        "angles": tables_exposure.angles_table(result, words),
        "owas": tables_exposure.owas_table(result, words),
        "zones": tables_exposure.zones_table(result, words),
        "holds": tables_exposure.holds_table(result, words, _HOLDS_SHOWN),
        "lifts": tables_lifting.lifts_table(result, words, _LIFTS_SHOWN),
        "burden": tables_lifting.burden_table(result, words),
    }


def page(template: str, words: Words, **parts: object) -> str:
    """Fill one of the templates in ``data``. Everything in ``parts`` is escaped."""
    risks = [(risk_name(at, words), code, RISK_INKS[at]) for at, code in enumerate(RISK_CODES)]
    shared = {"say": words, "risks": risks, "seen_codes": list(SEEN_CODES.values()), "slices": SLICES}
    return _templates().get_template(template).render(shared | parts)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(DATA),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["jpeg"] = lambda content: "data:image/jpeg;base64," + base64.b64encode(content).decode()
    return templates
