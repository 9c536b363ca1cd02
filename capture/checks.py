"""Limits on what a recording may claim, and the one message for a file that a parser trips over."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.camera import Intrinsics
from ..core.errors import ErgodepthError, InputError
from ..core.language import _
from ..core.reasons import reason_of

SMALLEST_SIDE = 8
LARGEST_SIDE = 4096
"""Pixels. The largest depth image in use is Azure Kinect's, registered to colour at 4096 x 3072."""
MOST_FRAMES = 10_000_000
"""Over 30 hours at 90 frames a second."""
LARGEST_BLOCK_BYTES = 256 << 20
"""Of one message or chunk once decompressed. Recorders write chunks of 1 to 4 MB."""


def require_image_size(path: Path, rows: int, columns: int) -> None:
    """Refuse a size in pixels that no depth camera has, before memory is taken for it."""
    if not all(SMALLEST_SIDE <= side <= LARGEST_SIDE for side in (rows, columns)):
        raise InputError(
            _(
                "{path} has images of {columns} x {rows} pixels; each side must be {smallest_side} to {largest_side}.",
                path=path,
                columns=columns,
                rows=rows,
                smallest_side=SMALLEST_SIDE,
                largest_side=LARGEST_SIDE,
            )
        )


def require_frame_count(path: Path, count: int) -> None:
    """Refuse a recording with no frames, or with more than ``MOST_FRAMES``."""
    if count == 0:
        raise InputError(_("{path} holds no depth frames.", path=path))
    if count > MOST_FRAMES:
        raise InputError(
            _(
                "{path} has {count:,} frames, and the limit is {most_frames:,}. Split it.",
                path=path,
                count=count,
                most_frames=MOST_FRAMES,
            )
        )


def require_camera(path: Path, intrinsics: Intrinsics, depth_unit_m: float) -> None:
    """Refuse intrinsics that are not in pixels of this image, and a depth unit outside 1 µm to 1 m."""
    require_image_size(path, intrinsics.rows, intrinsics.columns)
    fx, fy, cx, cy = intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy
    side = max(intrinsics.rows, intrinsics.columns)
    # A tenth of the side is a view of 157 degrees. A crop may leave the centre outside the image.
    if not (all(side / 10 <= focal <= 1e5 for focal in (fx, fy)) and math.hypot(cx, cy) <= 2 * LARGEST_SIDE):
        raise InputError(
            _(
                "{path}: the intrinsics fx={fx:g}, fy={fy:g}, cx={cx:g}, cy={cy:g} cannot be those of a {columns} "
                "x {rows} image. Give them in pixels, with --intrinsics FX FY CX CY.",
                path=path,
                fx=fx,
                fy=fy,
                cx=cx,
                cy=cy,
                columns=intrinsics.columns,
                rows=intrinsics.rows,
            )
        )
    if not 1e-6 <= depth_unit_m <= 1:
        raise InputError(
            _(
                "{path}: a depth unit of {depth_unit_m:g} m is impossible. Give the metres in one step with "
                "--depth-unit-m, such as 0.001 for millimetres.",
                path=path,
                depth_unit_m=depth_unit_m,
            )
        )


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Turn whatever the decoders raise on bad bytes into one message. They share no base class."""
    try:
        yield
    except (ErgodepthError, PermissionError):
        raise
    except Exception as error:
        reason = reason_of(error, 120) or type(error).__name__
        reason = reason.partition("\n")[0] if "\n" in reason else reason
        raise InputError(
            _("{path} is damaged or cut short ({reason}). Copy it again from its source.", path=path, reason=reason)
        ) from error
