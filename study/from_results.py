"""What a study's forms can offer from a result: the answers that it already has, and its redesigns."""

import glob
import math
from pathlib import Path

from ..results.store.about import recording_of, stored_about
from ..results.store.entered import Entered, edited_task
from .entries import condition_cells


def own_answers(result: Path) -> dict[str, str]:
    """Return what was entered in a result for all of its time, as the cells of a unit task.

    Where parts of the time have answers of their own, a slash stands between them.
    """
    about = stored_about(result)
    task = edited_task(result, (recording_of(result, about) or result).stem, Entered.stored(about).task)
    whole = [row for row in task.of_kind("task") if (row.start_s, row.end_s) == (0, math.inf)]
    given = [condition_cells(row) for row in task.of_kind("task", "lift")]
    return {
        name: " / ".join(dict.fromkeys(cells[name] for cells in given if cells[name]))
        for row in whole
        for name, text in condition_cells(row).items()
        if text
    }


def redesigns_of(result: Path) -> list[Path]:
    """Return the what-ifs of a result's recording that lie beside it, and whose names begin with its name."""
    mark = stored_about(result).get("recording_mark")
    beside = {each: stored_about(each) for each in result.parent.glob(f"{glob.escape(result.name)}?*/")}
    return sorted(each for each, about in beside.items() if about.get("what_if") and about["recording_mark"] == mark)
