"""Limits on what a recording may claim, and the one message for a file that a parser trips over."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.camera import Intrinsics
from ..core.errors import ErgodepthError, InputError

SMALLEST_SIDE = 8
LARGEST_SIDE = 4096
"""Pixels. The largest depth image in use is Azure Kinect's, registered to colour at 4096 x 3072."""
MOST_FRAMES = 10_000_000
"""Over 30 hours at 90 frames a second."""
LARGEST_BLOCK_BYTES = 256 << 20
"""Of one message or chunk once decompressed. Recorders write chunks of 1 to 4 MB."""


def require_image_size(path: Path, rows: int, columns: int) -> None:
    if not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in (rows, columns)):
        raise InputError(
            f"{path} has images of {columns} x {rows} pixels; each side must be {SMALLEST_SIDE} to {LARGEST_SIDE}."
        )


def require_frame_count(path: Path, count: int) -> None:
    if count == 0:
        raise InputError(f"{path} holds no depth frames.")
    if count > MOST_FRAMES:
        raise InputError(f"{path} has {count:,} frames, and the limit is {MOST_FRAMES:,}. Split it.")


def require_camera(path: Path, intrinsics: Intrinsics, depth_unit_m: float) -> None:
    require_image_size(path, intrinsics.rows, intrinsics.columns)
    fx, fy, cx, cy = intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy
    side = max(intrinsics.rows, intrinsics.columns)
    # A tenth of the side is a view of 157 degrees. A crop may leave the centre outside the image.
    if not (all(side / 10 <= focal <= 1e5 for focal in (fx, fy)) and math.hypot(cx, cy) <= 2 * LARGEST_SIDE):
        raise InputError(
            f"{path}: the intrinsics fx={fx:g}, fy={fy:g}, cx={cx:g}, cy={cy:g} cannot be those of a "
            f"{intrinsics.columns} x {intrinsics.rows} image. Give them in pixels, with --intrinsics FX FY CX CY."
        )
    if not 1e-6 <= depth_unit_m <= 1:
        raise InputError(
            f"{path}: a depth unit of {depth_unit_m:g} m is impossible. "
            "Give the metres in one step with --depth-unit-m, such as 0.001 for millimetres."
        )


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Turn whatever the decoders raise on bad bytes into one message. They share no base class."""
    try:
        yield
    except (ErgodepthError, PermissionError):
        raise
    except Exception as error:
        reason = str(error).partition("\n")[0][:120] or type(error).__name__
        raise InputError(f"{path} is damaged or cut short ({reason}). Copy it again from its source.") from error
