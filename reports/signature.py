"""A signature that was drawn with the mouse, as a picture for a document."""

from collections.abc import Sequence

import cv2
import numpy as np

from .assessment.moment_pictures import jpeg_of

PAD_SHAPE = 3
"""The pad is this many times as wide as high."""
_ROWS, _INK, _SHIFT = 200, (20, 40, 110), 4


def signature_jpeg(strokes: Sequence[Sequence[tuple[float, float]]]) -> bytes:
    """Draw strokes on white. Their points are across and down, in heights of the pad."""
    picture = np.full((_ROWS, PAD_SHAPE * _ROWS, 3), 255, np.uint8)
    lines = [(np.array([*each, each[-1]]) * _ROWS * 2**_SHIFT).astype(np.int32) for each in strokes]
    cv2.polylines(picture, lines, False, _INK, 4, cv2.LINE_AA, _SHIFT)
    return jpeg_of(picture)
