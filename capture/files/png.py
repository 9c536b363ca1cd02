"""Depth images as 16-bit grey PNGs."""

import io
import struct

import numpy as np
from numpy.typing import NDArray

from ...core.language import _
from ..checks import LARGEST_SIDE

PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
PNG_HEADER = struct.Struct(">16xIIBB")


def is_depth_png(start: bytes) -> bool:
    """Tell from the first ``PNG_HEADER.size`` bytes of a PNG whether it has one channel of 16 bits."""
    return PNG_HEADER.unpack_from(start)[2:] == (16, 0)


def decode_png(data: bytes) -> NDArray[np.uint16]:
    """Return the (rows, columns) values of a 16-bit grey PNG. Any other raises ``ValueError``."""
    if not data.startswith(PNG_MAGIC) or not is_depth_png(data):
        raise ValueError(_("not a 16-bit grey PNG"))
    return _pixels(data)


def decode_png_levels(data: bytes) -> NDArray[np.uint16]:
    """Return the (rows, columns) values of a PNG of any bit depth, such as a mask. Of colour, that is the red."""
    return np.atleast_3d(_pixels(data))[..., 0]


def require_sides(*sides: int) -> None:
    """Raise ``ValueError`` for an image that is too large to decode."""
    if max(sides) > LARGEST_SIDE:
        raise ValueError(_("an image of over {largest_side} pixels a side", largest_side=LARGEST_SIDE))


def _pixels(data: bytes) -> NDArray[np.uint16]:
    require_sides(*PNG_HEADER.unpack_from(data)[:2])
    from PIL import Image  # Most bags hold no PNG, and need not wait for it to load.

    with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
        return np.array(image, dtype=np.uint16)
