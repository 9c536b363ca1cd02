"""What a result remembers of its person beyond the motion and the task that it scores."""

import math
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...ergonomics.settings import DEFAULT_SETTINGS, ScoreSettings
from ...ergonomics.task.ownership import Rows
from ...ergonomics.task.rows import TaskRow
from .about import stored_about
from .places import Whereabouts

_UNSEEN = "motion/unseen.npz"


@dataclass(frozen=True)
class Origin:
    """One of several people whom an analysis took for one. A later analysis may tell them apart again."""

    frame: int
    """One in which they were in view."""
    rows: Rows
    chosen: bool


@dataclass(frozen=True, eq=False)
class Past:
    """It goes with the person from folder to folder, and from one analysis to the next."""

    unseen: Whereabouts = field(default_factory=Whereabouts)
    """Where earlier analyses saw the person, in frames in which this one does not."""
    brought: Rows = ()
    """Of a main worker: the task's rows about the work that came with this person, and that leave with them."""
    waiting: Rows = ()
    """Rows that were entered for this person, and are not applied because the task repeats or contradicts them."""
    scoring: ScoreSettings | None = None
    """Of a main worker: the settings that they had as one of the others."""
    origins: tuple[Origin, ...] = ()


def stored_past(folder: Path) -> Past:
    """Return as much as can be read. Results up to version 3 have none."""
    unseen = Whereabouts()
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(folder / _UNSEEN) as arrays:
        unseen = Whereabouts(arrays["frames"], arrays["pelvis_m"])
    try:
        past = stored_about(folder)["past"]
        scoring = past["settings"] and DEFAULT_SETTINGS.changed(past["settings"])
        origins = tuple(Origin(each["frame"], _rows(each["rows"]), each["chosen"]) for each in past["origins"])
        return Past(unseen, _rows(past["brought"]), _rows(past["waiting"]), scoring, origins)
    except (ValueError, KeyError, TypeError):
        return Past(unseen)


def store_past(past: Past, folder: Path) -> dict[str, Any]:
    """Write the arrays in a result's folder, and return the rest for its about.json."""
    if past.unseen:
        np.savez(folder / _UNSEEN, frames=past.unseen.frames, pelvis_m=past.unseen.pelvis_m)
    rows = {"brought": row_values(past.brought), "waiting": row_values(past.waiting)}
    origins = [vars(each) | {"rows": row_values(each.rows)} for each in past.origins]
    return {"past": rows | {"settings": past.scoring and asdict(past.scoring), "origins": origins}}


def row_values(rows: Iterable[TaskRow]) -> list[dict[str, Any]]:
    """Return rows for JSON, without the values that they do not give."""
    return [{name: value for name, value in vars(row).items() if value not in (None, "", math.inf)} for row in rows]


def _rows(values: Iterable[dict[str, Any]]) -> Rows:
    return tuple(TaskRow(**row) for row in values)
