"""Decoding the file of one frame: PNG, TIFF, NumPy or OpenEXR. Each library is loaded when it is first needed."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ...core.language import _
from ..checks import SMALLEST_SIDE
from ..recording import Depth, as_depth
from .png import PNG_HEADER, PNG_MAGIC, decode_png, is_depth_png, require_sides


class NotDepthError(ValueError):
    """The file is whole, and holds something else: a colour picture, a mask, a matrix."""


def suffix_of(name: str) -> str:
    """Return a name's suffix in lower case, with the dot. It is much quicker than a ``Path``."""
    return name[name.rfind(".") :].lower()


def decode_frame(name: str, data: bytes) -> Depth:
    """Return the (rows, columns) depth in a file with one of ``FRAME_SUFFIXES``. Damage raises errors of any kind."""
    image = _DECODERS[suffix_of(name)](data)
    image = image.squeeze() if image.ndim > 2 else image
    if image.ndim != 2 or image.dtype.kind not in "uif" or image.itemsize < 2 or min(image.shape) < SMALLEST_SIDE:
        raise NotDepthError(_("not one image with one channel of 16 bits or more"))
    return as_depth(image)


def _png(data: bytes) -> NDArray[Any]:
    if len(data) >= PNG_HEADER.size and data.startswith(PNG_MAGIC) and not is_depth_png(data):
        raise NotDepthError(_("not a 16-bit grey PNG"))
    return decode_png(data)


def _npy(data: bytes) -> NDArray[Any]:
    return npy.read_array(io.BytesIO(data), allow_pickle=False)


def _tiff(data: bytes) -> NDArray[Any]:
    """Pillow reads no 64-bit floats, which is what NumPy's users save."""
    import cv2

    log: Any = getattr(cv2.utils, "logging", cv2)  # Older versions have these functions at the top.
    level = log.getLogLevel()
    log.setLogLevel(0)  # It would warn of each unknown tag in each frame.
    try:
        pages = cv2.imdecodemulti(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED, range=(0, 2))[1] if data else ()
    finally:
        log.setLogLevel(level)
    if not pages:
        raise ValueError(_("not a whole TIFF"))
    return np.stack([page for page in pages if page.shape == pages[0].shape])  # A smaller page is a thumbnail.


def _exr(data: bytes) -> NDArray[Any]:
    import OpenEXR

    first, last = OpenEXR.File(io.BytesIO(data), header_only=True).header()["dataWindow"]
    require_sides(*(last.astype(int) - first + 1))
    channels = OpenEXR.File(io.BytesIO(data), separate_channels=True).channels()
    images = [channel.pixels for name, channel in channels.items() if name != "A"]
    is_grey = all(np.array_equal(image, images[0], equal_nan=True) for image in images[1:])
    return np.stack(images[:1] if is_grey else images)


_DECODERS: dict[str, Callable[[bytes], NDArray[Any]]] = {
    ".png": _png,
    ".tif": _tiff,
    ".tiff": _tiff,
    ".npy": _npy,
    ".exr": _exr,
}
FRAME_SUFFIXES = tuple(_DECODERS)
"""Where a folder has depth of several kinds, the earliest of these is read."""
