"""frames.csv: one row for each frame of the recording."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.formats.tables import spreadsheet_text
from ...core.joints import JOINT_COUNT, JOINT_NAMES, SOURCE_NAMES
from ...ergonomics.actions.kinds import KINDS
from ...ergonomics.angles import SIDES
from ...ergonomics.assessment import RISK_NAMES
from ...ergonomics.blocks import blocks
from ...ergonomics.methods.entry import Columns, FrameMethod, WordColumn
from ...ergonomics.methods.registry import METHODS
from ...ergonomics.work import PARTS
from ..result import Result

_DIGITS = {"deg": 1, "kg": 2, "n": 0}
"""By the unit that ends a column's name. Any other has three."""
_HELD = ("x", "y", "z", "width", "height", "depth")
_SOURCES = np.array(SOURCE_NAMES, object)
_WHOLE_NUMBERS = np.array([*map(str, range(5000)), ""], object)
"""Looking a score up is several times faster than formatting it. OWAS's codes go up to 4373; -1 is blank."""


def _by_side(name: str, values: NDArray[Any], pattern: str) -> dict[str, NDArray[Any]]:
    if values.ndim == 1:
        return {name: values}
    return {pattern.format(name=name, side=side): row for side, row in zip(SIDES, values, strict=True)}


def _columns(result: Result) -> Columns:
    """Return all but the joints. Unknown real numbers are NaN, and whole numbers mean something only where scored."""
    assessment, conditions, columns = result.assessment, result.assessment.conditions, Columns()
    for name, values in vars(assessment.angles).items():
        columns |= _by_side(name, values, "{side}_{name}")
    for name, values in vars(assessment.angle_errors).items():
        columns |= _by_side("_error_".join(name.rsplit("_", 1)), values, "{side}_{name}")
    ground_m = result.motion.ground_m
    columns["ground_height_m"] = np.where(assessment.scored, np.float32(0) if ground_m is None else ground_m, np.nan)
    columns["load_kg"] = np.where(assessment.scored, assessment.worksheet.load_kg, np.float32("nan"))
    columns["holding"] = assessment.holding
    kinds = np.full(len(assessment.time_s), -1, np.int8)
    for action in assessment.actions:
        kinds[action.frames] = KINDS.index(action.kind)
    columns["action"] = WordColumn(KINDS, kinds)
    columns["risk"] = WordColumn(RISK_NAMES, assessment.risk)
    for method in METHODS:
        own = (
            method.columns_of(assessment.scores[method.key])
            if isinstance(method, FrameMethod)
            else method.columns(assessment)
        )
        for name, values in own.items():
            columns |= {name: values} if isinstance(values, WordColumn) else _by_side(name, values, "{name}_{side}")
    columns |= {f"{part}_from_template": marked for part, marked in zip(PARTS, assessment.marked, strict=True)}
    if result.out_of_reach is not None:
        columns["out_of_reach"] = result.out_of_reach
    columns["task"] = WordColumn([row.name for row in conditions.rows], conditions.index)
    columns["excluded"] = WordColumn("01", conditions.excluded.view(np.int8))
    return columns


def _cells(texts: Any) -> NDArray[Any]:
    """Return texts as CSV cells, with a blank one at the end for the index -1."""
    cells = []
    for text in texts:
        csv.writer(line := io.StringIO()).writerow([spreadsheet_text(str(text)), ""])
        cells.append(line.getvalue().removesuffix(",\r\n"))
    return np.array([*cells, ""], object)


def _lines(result: Result) -> Iterator[str]:
    motion, assessment = result.motion, result.assessment
    columns = _columns(result)
    words = {name: (_cells(each.words), each.index) for name, each in columns.items() if isinstance(each, WordColumn)}
    numeric = {name: each for name, each in columns.items() if not isinstance(each, WordColumn)}
    measures = {name: values for name, values in numeric.items() if values.dtype.kind == "f"}
    scores = {name: values for name, values in numeric.items() if name not in measures}
    positions = [f"{joint}_{axis}_m" for joint in JOINT_NAMES for axis in "xyz"]
    sources = [f"{joint}_source" for joint in JOINT_NAMES]
    further = [*(f"{joint}_error_m" for joint in JOINT_NAMES), *(f"held_{name}_m" for name in _HELD)]
    yield ",".join(
        ["frame", "time_s", "posture", "posture_confidence", *positions, *measures, *further, *sources, *scores, *words]
    )
    digits = [3] + [4] * 3 * JOINT_COUNT + [_DIGITS.get(name.rpartition("_")[2], 3) for name in (*measures, *further)]
    error_m, load_m = (
        np.broadcast_to(np.nan, (len(motion.time_s), width)) if each is None else each
        for each, width in ((motion.error_m, JOINT_COUNT), (motion.load_m, len(_HELD)))
    )
    pattern = ",".join(f"%.{count}f" for count in digits)
    for frames, (joints_m, source, posture, *rest) in blocks(
        motion.joints_m, motion.sources, assessment.posture, error_m, load_m
    ):
        reals = [
            motion.posture_confidence[frames],
            joints_m.reshape(len(source), -1),
            *(each[frames] for each in measures.values()),
            *(each.reshape(len(source), -1) for each in rest),
        ]
        whole = np.where(
            assessment.scored[frames, None], np.column_stack([each[frames] for each in scores.values()]), -1
        )
        texts = np.column_stack(
            [_SOURCES[source], _WHOLE_NUMBERS[whole], *(cells[at[frames]] for cells, at in words.values())]
        )
        names, which = np.unique(posture, return_inverse=True)
        rows = zip(motion.time_s[frames].tolist(), _cells(names)[which], np.column_stack(reals), texts, strict=True)
        for frame, (time_s, name, real, text) in enumerate(rows, frames.start):
            numbers = (pattern % tuple(real.tolist())).replace("nan", "")
            yield f"{frame},{round(time_s, 6)},{name},{numbers},{','.join(text.tolist())}"


def write_frames(result: Result, path: Path) -> None:
    """Write the columns that docs/results.md lists."""
    # Excel needs a byte-order mark to read Korean, and plain scripts trip over one: write it only where it is needed.
    texts = [row.name for row in result.task.rows] + [
        *{name for _frames, (names,) in blocks(result.motion.posture) for name in np.unique(names).tolist()}
    ]
    with path.open("w", encoding="utf-8" if "".join(texts).isascii() else "utf-8-sig", newline="") as file:
        file.writelines(line + "\n" for line in _lines(result))
