"""report.html: one file that needs nothing else to be read or printed."""

from contextlib import nullcontext
from typing import Any

from ...capture.recording import Recording
from ...core.language import _, require_language
from ...render.colours import posture_colour
from ..result import Result
from ..scenery import recording_of
from ..summary import posture_seconds
from ..verdict import verdict_of
from ..wording import (
    posture_label,
    risk_label,
)
from . import (
    tables_assumed,
    tables_basis,
    tables_exposure,
    tables_lifting,
    tables_remedies,
    tables_rulings,
    tables_verdict,
)
from .cells import RISK_CODES, RISK_INKS, SEEN_CODES, colour_code
from .moment_pictures import body_jpeg, depth_jpeg
from .tables_moment import moment_of
from .templates import templates
from .timeline import SLICES, timeline_of

_HOLDS_SHOWN, _ROWS_SHOWN = 12, 40
_WORST_LIFTS, _LIFTS_SHOWN = 3, 12
_FIRST_FEW = 3
"""Of the remedies, and of the moments that are not sure, fit on the first page."""


def report_html(result: Result, lang: str = "en", recording: Recording | None = None) -> str:
    """Return the report. Depth pictures come from ``recording``, or else from the result's file if it is there."""
    require_language(lang)
    parts = first_page(result) | {
        "rows": tables_basis.rows_table(result, _ROWS_SHOWN),
        "settings": tables_basis.settings_table(result),
        "limits": tables_basis.limits_table(),
    }
    if result.findings.peaks:
        parts |= _details(result)
        with nullcontext(recording) if recording else recording_of(result) as depth:
            parts["moments"] = [
                (moment_of(result, frame), body_jpeg(result, frame), depth_jpeg(result, depth, frame))
                for frame in result.findings.moments
            ]
    return page("report.html", lang, **parts)


def first_page(result: Result) -> dict[str, Any]:
    """Return the parts that the report and the comparison both start with."""
    return {
        "name": result.name,
        "notes": result.all_notes,
        "facts": tables_verdict.facts(result),
        "fields": tables_verdict.about_fields(result) | {"signature": (_("Signature"), "")},
        "simulation": tables_verdict.simulation_notes(result),
        "verdict": verdict_of(result),
        "seen": tables_verdict.seen_table(result),
        "seen_bar": tables_verdict.seen_bar(result),
        "assumptions": tables_assumed.assumptions_table(result),
        "posed": result.out_of_reach is not None,
    }


def _details(result: Result) -> dict[str, Any]:
    return {
        "methods": tables_verdict.methods_table(result),
        "timeline": timeline_of(result),
        "posture_key": [(posture_label(name), colour_code(posture_colour(name))) for name in posture_seconds(result)],
        "postures": tables_exposure.postures_table(result),
        "levels": tables_exposure.levels_table(result),
        "parts": tables_exposure.parts_table(result),
        "tasks": tables_exposure.tasks_table(result),
        "remedies": tables_remedies.exposures_table(result, _FIRST_FEW),
        "exposures": tables_remedies.exposures_table(result),
        "doubts": tables_rulings.doubts_table(result, _FIRST_FEW),
        "changes": tables_rulings.changes_table(result),
        "worst_holds": tables_exposure.holds_table(result, _FIRST_FEW * bool(result.findings.risks.get("iso"))),
        "worst_lifts": tables_lifting.lifts_table(result, _WORST_LIFTS),
        "angles": tables_exposure.angles_table(result),
        "owas": tables_exposure.owas_table(result),
        "zones": tables_exposure.zones_table(result),
        "holds": tables_exposure.holds_table(result, _HOLDS_SHOWN),
        "lifts": tables_lifting.lifts_table(result, _LIFTS_SHOWN),
        "burden": tables_lifting.burden_table(result),
    }


def page(template: str, lang: str, **parts: object) -> str:
    """Fill one of the templates in ``data``. Everything in ``parts`` is escaped, and each ``Text`` translated."""
    risks = [(risk_label(at), code, RISK_INKS[at]) for at, code in enumerate(RISK_CODES)]
    shared = {"risks": risks, "seen_codes": list(SEEN_CODES.values()), "slices": SLICES}
    return templates(lang).get_template(template).render(shared | parts)
