"""Telling the intrinsics of another picture, such as the colour camera's, from those of cropped depth.

A lens's centre is near the middle of its picture. A crop moves it too, and a crop of the top left corner gives the very
numbers of a larger picture. So only the plain cases are refused, and the doubtful ones get a note.
"""

from dataclasses import dataclass
from pathlib import Path

from ..core.camera import Intrinsics
from ..core.errors import InputError
from ..core.language import Text, _, joined


@dataclass(frozen=True)
class ForeignLensParameters:
    """Sizes are those of the picture that has the principal point in its middle, as multiples of the depth's."""

    doubtful_size: float = 1.2
    """Both sides must be larger than this, or smaller than its inverse. Chosen: whole pictures are within 1.05."""
    refused_size: float = 1.8
    """Of one side. Chosen: the principal point is then at the depth's edge, or beyond it."""
    same_shape: float = 0.05
    """How much the two sides' multiples may differ in a picture of the depth's shape. Chosen."""
    sensor_shapes: tuple[float, ...] = (1, 640 / 576, 512 / 424, 4 / 3, 16 / 10, 848 / 480, 16 / 9)
    """Long side over short side, of whole depth images. A crop seldom has one of these."""


FOREIGN_LENS = ForeignLensParameters()


def require_own_lens(path: Path, lens: Intrinsics, *, from_file: bool) -> None:
    """Refuse intrinsics that are plainly those of a larger picture. ``from_file`` is whether the file states them."""
    least, most = _sizes(lens)
    shape = max(lens.columns, lens.rows) / min(lens.columns, lens.rows)
    is_whole = any(abs(shape - whole) < 0.005 for whole in FOREIGN_LENS.sensor_shapes)
    is_larger = least > FOREIGN_LENS.doubtful_size and most >= FOREIGN_LENS.refused_size
    if is_larger and (is_whole or most < least * (1 + FOREIGN_LENS.same_shape)):
        problem = joined(": ", (path, _advice(lens)))
        insist = _("If the depth was cropped and the file's values are right, pass those.")
        raise InputError(joined(" ", (problem, insist)) if from_file else problem)


def describe_lens(lens: Intrinsics) -> tuple[str, ...]:
    """Return a note if the intrinsics may be those of another picture, and otherwise none."""
    least, most = _sizes(lens)
    if least > FOREIGN_LENS.doubtful_size or (least > 0 and most < 1 / FOREIGN_LENS.doubtful_size):
        return (joined(" ", (_advice(lens), _("If the depth was cropped, they may be right as they are."))),)
    return ()


def _sizes(lens: Intrinsics) -> list[float]:
    return sorted(((2 * lens.cx + 1) / lens.columns, (2 * lens.cy + 1) / lens.rows))


def _advice(lens: Intrinsics) -> Text:
    return _(
        "The intrinsics seem to be those of another picture, such as the colour camera's: their centre ({cx:g}, "
        "{cy:g}) is far from the middle of the {columns} x {rows} depth. Pass the depth's own with --intrinsics FX FY "
        "CX CY. If both pictures show the same view, multiply all four by {scale:.3g}.",
        cx=lens.cx,
        cy=lens.cy,
        columns=lens.columns,
        rows=lens.rows,
        scale=lens.columns / (2 * lens.cx + 1),
    )
