"""What every motion file has, and the limits on its size."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.arrays import Floats
from ...core.errors import InputError
from ...core.language import Text, _

MOST_FRAMES = 1_000_000
"""Over four hours at 60 frames a second, and over one at 240."""
MOST_BYTES = 2_000_000_000
"""An hour of OpenCap's 63 points is 430 MB."""
MOST_POINTS = 2000
"""Plug-in Gait, with all that its model adds, has about 250."""
BLOCK_ROWS = 4096
"""Text becomes numbers so many rows at a time."""


@dataclass(frozen=True, eq=False)
class Points:
    """Some of a file's points, in the file's own unit and axes."""

    time_s: Floats
    """(frames,) rising."""
    positions: Floats
    """(frames, points, 3); NaN in a gap."""
    rotmats: Floats | None = None
    """(frames, 3, 3) the orientation of one joint, if it was asked for and the file has it."""
    notes: tuple[str, ...] = ()


class PointFile(ABC):
    """A file whose header has been read. Only the points that are asked for are ever held in memory."""

    names: tuple[str, ...]
    """Of the points, as the file spells them."""
    unit = ""
    """Of length, as the file spells it. Empty if the file does not say."""
    usual_up = "y"
    """The axis that points up in most files of this format."""
    is_rig = False
    """Whether the points are the joints of an animated skeleton, which has no gaps and nearly always has +Y up."""
    stature_m: float | None = None
    mass_kg: float | None = None

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def read(self, wanted: Sequence[int], turned: int | None = None) -> Points:
        """Return the points with the indices ``wanted``, and the orientation of the joint with the index ``turned``."""

    def require_size(self, *, frames: float = 0, points: int = 0) -> None:
        """Refuse more frames or points than the limits."""
        if frames > MOST_FRAMES:
            raise InputError(_("{path} has more than {most:,} frames. Split it.", path=self.path, most=MOST_FRAMES))
        if points > MOST_POINTS:
            problem = _("{path} has more than {most:,} points. Export one person's points alone.")
            raise InputError(problem(path=self.path, most=MOST_POINTS))

    def count_notes(self, frames: int, stated: float) -> tuple[Text, ...]:
        """Refuse a file with no ``frames``, and return a note if it has fewer than its header ``stated``."""
        if not frames:
            raise InputError(_("{path} holds no frames.", path=self.path))
        note = _("The file is cut short: it holds {frames:,} of the {stated:,.0f} frames that it states.")
        return (note(frames=frames, stated=stated),) if frames < stated else ()

    def error(self, line: int, problem: Text) -> InputError:
        """Return an error that puts the file and the ``line`` before a ``problem``."""
        return InputError(_("{path}, line {line}: {reason}.", path=self.path, line=line, reason=problem))
