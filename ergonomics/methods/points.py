"""What the methods that give points for a ``Worksheet`` share."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Ints
from ..angles import SIDES
from ..settings import ScoreSettings
from ..work import ObservedWork, seconds_by
from ..worksheet import Worksheet
from .entry import Columns, FrameScores


def worksheet_scores(work: ObservedWork, method: Callable[[Worksheet, ScoreSettings], Any], result: str) -> FrameScores:
    """Score every frame by a method that returns a dataclass of points, whose field ``result`` is the value."""

    def blanked(points: Ints) -> Ints:
        return np.asarray(points * work.scored, np.int8)

    lowest, highest = (blanked(getattr(method(end, work.settings), result)) for end in work.worksheet_range)
    steps = method(work.worksheet, work.settings)
    steps = replace(steps, **{name: blanked(points) for name, points in vars(steps).items()})
    return FrameScores(getattr(steps, result), lowest, highest, steps)


def worksheet_columns(key: str, scores: FrameScores) -> Columns:
    """Return the final score with its range and action level, and then every step."""
    named = {"lowest": scores.lowest, "highest": scores.highest, "level": scores.steps.level, **vars(scores.steps)}
    return {key: scores.value} | {f"{key}_{name}": points for name, points in named.items() if name != "final"}


def level_seconds(work: ObservedWork, levels: Ints, known: range) -> dict[str, dict[int, float]]:
    """Return each side's scored time at each action level, of (2, frames) ``levels``."""
    return {
        side: dict(zip(known, seconds_by(work, row, known.stop)[known.start :].tolist(), strict=True))
        for side, row in zip(SIDES, levels, strict=True)
    }
