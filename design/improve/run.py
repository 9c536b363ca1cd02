"""From a result to a folder of redesigns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...analysis.saving import save_result
from ...core.errors import InputError
from ...core.files import require_free, written_whole
from ...core.language import _, require_language
from ...core.result_folder import is_result
from ...ergonomics.change import WhatIf
from ...reports.document.writing import write_document
from ...results.result import Result
from ...results.store.files import load_result
from ...results.store.folder import discard
from ..plans.result import require_no_recording
from .options import Improvement, improvement_of
from .page import improvement_document
from .search import MOST_OPTIONS, Limits

PAGE = "options.html"


def improve(
    result: Result | Path | str,
    out: Path | str | None = None,
    limits: Limits | None = None,
    *,
    between_s: tuple[float, float] | None = None,
    task: str | None = None,
    lang: str | None = None,
    report: bool = True,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Improvement:
    """Find the smallest changes that bring a part's lifts, or with none its hand work, within the methods' limits.

    With ``out``, write their what-if results as 1/, 2/ and so on, and options.html. With no ``lang`` they have the
    result's language.
    """
    result = result if isinstance(result, Result) else load_result(result)
    require_language(lang := lang or result.lang)
    folders = [Path(out) / str(number) for number in range(1, MOST_OPTIONS + 1)] if out else []
    for folder in filter(is_result, folders):
        if not overwrite:
            raise InputError(
                _("{folder} already holds a result. Choose another folder, or pass --overwrite.", folder=folder)
            )
        require_no_recording(folder)
    search = partial(improvement_of, result, WhatIf(between_s=between_s, task=task), limits or Limits(), progress)
    if not out:
        return search()
    require_free(Path(out) / PAGE, overwrite=overwrite)
    found = search()
    with written_whole(Path(out) / PAGE, overwrite=overwrite) as scratch:
        options = []
        for option, folder in zip(found.options, folders, strict=False):
            said = replace(option.result, notes=(option.sentence, *option.result.notes))
            options.append(replace(option, result=save_result(said, folder, report=report, lang=lang)))
        for stale in filter(is_result, folders[len(options) :]):
            discard(stale)
        write_document(improvement_document(found), scratch, lang)
    return replace(found, options=options)
