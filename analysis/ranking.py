"""The table that ends a batch: its recordings, the highest risk first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.formats.tables import write_table
from ..ergonomics.assessment import RISK_NAMES
from ..ergonomics.findings import Findings
from ..ergonomics.methods.entry import FrameMethod
from ..ergonomics.methods.registry import frame_methods, frame_methods_by_precedence, task_methods
from ..reports.headline import headline
from ..reports.verdict import what_decides
from ..results.result import Result
from ..results.store.folder import written_folder
from ..results.summary import length_s

RANKING = "ranking.csv"


@dataclass(frozen=True)
class Standing:
    """A result's row. A method's score is that of the element that it finds worst, and None if nobody was scored."""

    length_s: float
    scored_s: float
    risk: str | None = None
    risk_highest: str | None = None
    high_risk_percent: float | None = None
    """Of the scored time, at high risk or above."""
    medium_risk_percent: float | None = None
    template_percent: float | None = None
    scores: Mapping[str, float | None] = field(default_factory=dict)
    """Each method's columns, by name. Each is also an attribute, as in ``standing.rula``."""
    decided_by: str | None = None
    """The element that set the verdict with its score, or why there is no verdict, in the headline's words."""
    deciding_method: str | None = None
    deciding_score: float | None = None

    def __getattr__(self, column: str) -> float | None:
        if column not in vars(self).get("scores", ()):
            raise AttributeError(column)
        return self.scores[column]

    def peak(self, method: FrameMethod, end: str = "value") -> float | None:
        """Return a field of a method's ``Peak``; None if nobody was scored, or ranking.csv has no column for it."""
        return self.scores.get(method.ranking_columns.get(end, ""))

    @property
    def cells(self) -> dict[str, object]:
        """Its part of a row of ranking.csv, by column."""
        cells: dict[str, object] = {}
        for name, value in vars(self).items():
            cells |= value if name == "scores" else {name: value}
        return cells

    @property
    def order(self) -> tuple[float, ...]:
        """Sorts by verdict, then by the time at high and at medium risk, then by the scores."""
        if self.risk not in RISK_NAMES:
            return (1, self.risk is None)
        methods = (method for method in frame_methods_by_precedence() if method.breaks_ties)
        peaks = (self.peak(method) for method in methods)
        ties = (self.high_risk_percent, self.medium_risk_percent, *peaks)
        return (-RISK_NAMES.index(self.risk), *(-(tie or 0) for tie in ties))


def standing_of(result: Result) -> Standing:
    """Return what ranks a result among others."""
    assessment, findings = result.assessment, result.findings
    scored_s, scores = float(findings.risk_s.sum()), _scores(findings)
    lengths_s = round(length_s(result), 1), round(scored_s, 1)
    if findings.risk is None or findings.highest_risk is None:
        return Standing(*lengths_s, findings.verdict, scores=dict.fromkeys(scores), decided_by=headline(result))
    parts_s = findings.risk_s[3:].sum(), findings.risk_s[2], assessment.duration_s[assessment.marked.any(0)].sum()
    high, medium, template = (round(100 * float(part_s) / max(scored_s, 1e-9), 1) for part_s in parts_s)
    risks = RISK_NAMES[findings.risk], RISK_NAMES[findings.highest_risk]
    method = findings.strictest
    finding = findings.deciding.typical.finding if findings.deciding else findings.by_method.get(method or "")
    score = None if finding is None or finding.value is None else round(finding.value, finding.digits or None)
    return Standing(*lengths_s, *risks, high, medium, template, scores, what_decides(findings), method, score)


def _scores(findings: Findings) -> dict[str, float | None]:
    scores: dict[str, float | None] = {}
    for method in frame_methods():
        peak = findings.peaks.get(method.key)
        scores |= {column: getattr(peak, end) if peak else None for end, column in method.ranking_columns.items()}
    for rated in task_methods():
        scores |= findings.by_method[rated.key].ranked
    return scores


def write_ranking(out: Path, entries: Sequence[tuple[Path, Path | None, Standing | str]]) -> None:
    """Write each recording in the order given, with its result's folder and its standing or why it has none."""
    columns = list({name: None for *_, each in entries if isinstance(each, Standing) for name in each.cells})
    rows = [
        [None, None, str(recording), *[None] * len(columns), standing]
        if isinstance(standing, str)
        else [rank, folder and folder.name, str(recording), *map(standing.cells.get, columns), None]
        for rank, (recording, folder, standing) in enumerate(entries, 1)
    ]
    with written_folder(out) as scratch:
        write_table(scratch / RANKING, ["rank", "result", "recording", *columns, "problem"], rows)
