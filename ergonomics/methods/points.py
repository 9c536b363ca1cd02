"""What the methods that give points for a ``Worksheet`` share."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Ints
from ..angles import SIDES
from ..settings import ScoreSettings
from ..task.items import STEPS
from ..work import Case, ObservedWork, seconds_by
from ..worksheet import Worksheet
from .entry import Columns, FrameScores, Steps


@dataclass(frozen=True)
class Points:
    """A method that returns a dataclass of points, whose field ``result`` is its value."""

    key: str
    from_worksheet: Callable[[Worksheet, ScoreSettings], Any]
    from_steps: Callable[..., Any]
    """Takes the steps that ``STEPS`` names."""
    result: str

    def scores(self, work: ObservedWork) -> FrameScores:
        """Score every frame."""

        def scored(sheet: Worksheet, only: str | None = None) -> Any:
            """Return the steps of every frame, with 0 where it is not scored. With ``only``, that step alone."""
            parts: dict[str, list[Ints]] = defaultdict(list)
            for case in work.cases(sheet):
                steps = self._steps(work, case)
                for name in [only] if only else vars(steps):
                    parts[name].append(np.asarray(getattr(steps, name) * work.scored[case.frames], np.int8))
            whole = {name: np.concatenate(each, -1) for name, each in parts.items()}
            return whole[only] if only else replace(steps, **whole)

        lowest, highest = (scored(end, self.result) for end in work.worksheet_range)
        steps = scored(work.worksheet)
        return FrameScores(getattr(steps, self.result), lowest, highest, steps)

    def rework(self, work: ObservedWork, case: Case) -> Steps:
        steps = self._steps(work, case)
        return {**vars(steps), "value": getattr(steps, self.result)}

    def _steps(self, work: ObservedWork, case: Case) -> Any:
        steps, given = self.from_worksheet(case.sheet, work.settings), {}
        for (key, step), both in work.given_points.items():
            if key == self.key:
                points = both[:, case.frames] if (both[0] != both[1]).any() else both[0, case.frames]
                given[step] = np.where(points < 0, getattr(steps, step), points)
        return self.from_steps(**{step: getattr(steps, step) for step in STEPS[self.key]} | given) if given else steps


def worksheet_columns(key: str, scores: FrameScores) -> Columns:
    """Return the final score with its ranges and action level, and then every step."""
    named = {**scores.ranges, "level": scores.steps.level, **vars(scores.steps)}
    return {key: scores.value} | {f"{key}_{name}": points for name, points in named.items() if name != "final"}


def level_seconds(work: ObservedWork, levels: Ints, known: range) -> dict[str, dict[int, float]]:
    """Return each side's scored time at each action level, of (2, frames) ``levels``."""
    return {
        side: dict(zip(known, seconds_by(work, row, known.stop)[known.start :].tolist(), strict=True))
        for side, row in zip(SIDES, levels, strict=True)
    }
