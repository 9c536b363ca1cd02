"""The table that ends a batch: its recordings, the highest risk first."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from ...core.formats.tables import write_table
from ...ergonomics.assessment import RISK_NAMES
from ..result import Result
from ..store.folder import written_folder
from ..summary import length_s

RANKING = "ranking.csv"


@dataclass(frozen=True)
class Standing:
    """A result's row. Scores are the peaks, and None where nobody was scored."""

    length_s: float
    scored_s: float
    risk: str | None = None
    risk_highest: str | None = None
    high_risk_percent: float | None = None
    """Of the scored time, at high risk or above."""
    medium_risk_percent: float | None = None
    template_percent: float | None = None
    rula: int | None = None
    rula_highest: int | None = None
    reba: int | None = None
    reba_highest: int | None = None
    owas: int | None = None
    l5s1_n: int | None = None
    lifts: int | None = None
    lifting_index: float | None = None

    @property
    def order(self) -> tuple[float, ...]:
        """Sorts by verdict, then by the time at high and at medium risk, then by the scores."""
        if self.risk not in RISK_NAMES:
            return (1, self.risk is None)
        ties = (self.high_risk_percent, self.medium_risk_percent, self.reba, self.rula, self.l5s1_n)
        return (-RISK_NAMES.index(self.risk), *(-(tie or 0) for tie in ties))


def standing_of(result: Result) -> Standing:
    assessment, findings = result.assessment, result.findings
    scored_s, peaks = float(findings.risk_s.sum()), findings.peaks
    lengths_s = round(length_s(result), 1), round(scored_s, 1)
    if findings.risk is None or findings.highest_risk is None:
        return Standing(*lengths_s, findings.verdict)
    parts_s = findings.risk_s[3:].sum(), findings.risk_s[2], assessment.duration_s[assessment.marked.any(0)].sum()
    high, medium, template = (round(100 * float(part_s) / max(scored_s, 1e-9), 1) for part_s in parts_s)
    indices = [lift.governing.index for lift in assessment.lifts if lift.governing and lift.governing.index is not None]
    return Standing(
        *lengths_s, RISK_NAMES[findings.risk], RISK_NAMES[findings.highest_risk], high, medium, template,
        peaks["rula"].value, peaks["rula"].highest, peaks["reba"].value, peaks["reba"].highest, peaks["owas"].value,
        peaks["l5s1"].value, len(assessment.lifts), round(max(indices), 2) if indices else None,
    )  # fmt: skip


def write_ranking(out: Path, entries: Sequence[tuple[Path, Path | None, Standing | str]]) -> None:
    """Write each recording in the order given, with its result's folder and its standing or why it has none."""
    columns = [field.name for field in fields(Standing)]
    rows = [
        [None, None, str(recording), *[None] * len(columns), standing]
        if isinstance(standing, str)
        else [rank, folder and folder.name, str(recording), *astuple(standing), None]
        for rank, (recording, folder, standing) in enumerate(entries, 1)
    ]
    with written_folder(out) as scratch:
        write_table(scratch / RANKING, ["rank", "result", "recording", *columns, "problem"], rows)
