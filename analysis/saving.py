"""Saving a result together with its report."""

from functools import partial
from pathlib import Path

from ..capture.recording import Recording
from ..core.result_folder import is_result
from ..results.result import Result
from ..results.store.files import ReportHtml, write_result


def save_result(
    result: Result,
    folder: Path | str,
    *,
    report: bool = True,
    lang: str | None = None,
    recording: Recording | None = None,
    stamp: str = "",
    editing: bool = False,
) -> Result:
    """Write the whole folder or none of it. A file that the user edited is renamed, and their other files are left.

    Args:
        result: Its ``others`` go in people/, unless it is written in place.
        folder: Where it goes.
        report: Whether to write report.html.
        lang: The report's language. With None, a folder that holds a result keeps its own, and a new one
            takes the result's.
        recording: If it is given, the report's depth pictures come from it.
        stamp: What the result was made from, so that a batch can tell whether to make it again.
        editing: Whether the caller is editing the folder's task.csv. If not, a task.csv that the result's task
            replaces is renamed.

    Returns:
        The result as it is stored.
    """
    lang = lang or (None if is_result(Path(folder)) else result.lang)
    html: ReportHtml | None = None
    if report:
        from ..reports.assessment.page import report_html  # Slow to import, and a live session does without it.

        html = partial(report_html, recording=recording)
    return write_result(result, Path(folder), report_html=html, lang=lang, stamp=stamp, editing=editing)
