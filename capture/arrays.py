"""A recording held in memory."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.camera import Intrinsics
from ..core.errors import InputError
from ..core.language import _
from .recording import Depth, Recording, as_depth, background_in_metres


class ArrayRecording(Recording):
    """``depth`` (frames, rows, columns) and ``background`` (rows, columns) are in ``depth_unit_m``, 0 for nothing."""

    def __init__(
        self,
        depth: NDArray[np.generic],
        depth_unit_m: float,
        intrinsics: Intrinsics,
        time_s: Floats,
        background: NDArray[np.generic] | None = None,
    ) -> None:
        shape = (len(time_s), intrinsics.rows, intrinsics.columns)
        if depth.shape != shape:
            raise InputError(
                _(
                    "The times and intrinsics call for depth of shape {shape}, not {found}.",
                    shape=shape,
                    found=depth.shape,
                )
            )
        if background is not None and background.shape != shape[1:]:
            raise InputError(
                _("The background must have shape {shape}, not {found}.", shape=shape[1:], found=background.shape)
            )
        super().__init__(Path("arrays"), intrinsics, depth_unit_m, time_s)
        self._images = depth
        if background is not None:
            self.background_m = background_in_metres(background, depth_unit_m)

    def _depth(self, index: int) -> Depth:
        return as_depth(self._images[index])
