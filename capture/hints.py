"""What the user tells us about a camera whose files do not say."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np

from ..core.arrays import Floats
from ..core.camera import Intrinsics
from ..core.errors import InputError
from ..core.language import _, joined
from ..core.units import LENGTHS_M
from .checks import require_frame_count, require_image_size
from .foreign_lens import require_own_lens


@dataclass(frozen=True)
class CameraPreset:
    """What is typical of one make of camera."""

    name: str
    modes: tuple[Intrinsics, ...]
    """One for each shape of image; other sizes of that shape are scaled from it."""
    depth_unit_m: float
    mirrors: bool = False
    """Whether its usual drivers give a mirror image."""


def _centred(focal: float, columns: int, rows: int) -> Intrinsics:
    return Intrinsics(focal, focal, (columns - 1) / 2, (rows - 1) / 2, columns, rows)


# Typical values: one unit differs from the next by a percent or two.
_D415 = _centred(620.0, 848, 480), _centred(620.0, 640, 480), _centred(930.0, 1280, 720)
_D435 = _centred(425.0, 848, 480), _centred(385.0, 640, 480), _centred(641.0, 1280, 720)
PRESETS = {
    "d415": CameraPreset("RealSense D415", _D415, 0.001),
    "d435": CameraPreset("RealSense D435", _D435, 0.001),
    "d455": CameraPreset("RealSense D455", _D435, 0.001),
    "kinect-v1": CameraPreset("Kinect v1", (_centred(580.0, 640, 480),), 0.001),
    "kinect-v2": CameraPreset("Kinect v2", (_centred(365.0, 512, 424),), 0.001, mirrors=True),
    "azure-kinect": CameraPreset("Azure Kinect", (_centred(504.0, 640, 576), _centred(504.0, 1024, 1024)), 0.001),
    "tum": CameraPreset("TUM RGB-D", (_centred(525.0, 640, 480),), 0.0002),
}

UNITS_M = LENGTHS_M | {"cmu": LENGTHS_M["in"] / 0.45}
"""Of motion files. The last is that of Carnegie Mellon's motion capture, and of the BVH files made from it."""
UP_AXES = ("x", "y", "z", "-x", "-y", "-z")
_UNIT_WORDS = {"meter": "m", "metre": "m", "centimeter": "cm", "centimetre": "cm", "inch": "in", "inche": "in"}
_UNIT_WORDS |= {"millimeter": "mm", "millimetre": "mm"}


def metres_in(unit: str) -> float | None:
    """Return the size of a unit that is given by its name or as a number of metres; None if it is neither."""
    word = unit.strip().lower()
    try:
        return UNITS_M.get(_UNIT_WORDS.get(word.removesuffix("s"), word)) or (
            m if 0 < (m := float(word)) < 10 else None
        )
    except ValueError:
        return None


@dataclass(frozen=True)
class CameraHints:
    """A preset fills in what a file lacks; any other value given here replaces the file's.

    ``fps`` and the last four are for motion files.
    """

    preset: str | None = None
    intrinsics: tuple[float, float, float, float] | None = None
    """fx, fy, cx, cy in pixels."""
    depth_unit_m: float | None = None
    fps: float | None = None
    topic: str | None = None
    """Which depth topic to read, where a bag has several."""
    mirror: bool | None = None
    """Whether the driver mirrored the picture, which is then undone. None goes by the preset's habit."""
    ignore_gravity: bool = False
    """Leave out a recorded accelerometer, and the poses that rest on it."""
    unit: str | None = None
    """Of a motion file's lengths: one of ``UNITS_M``, or a number of metres."""
    up: str | None = None
    """The axis of a motion file that points up: one of ``UP_AXES``."""
    names: Path | str | None = None
    """A table that says which of a motion file's points is which joint."""
    subject: str | None = None
    """Whose points to take, where a motion file has several people's."""

    @property
    def mirrored(self) -> bool:
        """Whether frames are to be flipped left to right: as ``mirror`` says, or else as the preset does."""
        return self.preset is not None and PRESETS[self.preset].mirrors if self.mirror is None else self.mirror

    def __post_init__(self) -> None:
        if self.preset is not None and self.preset not in PRESETS:
            raise InputError(
                _(
                    "No camera preset named {preset!r}. Choose from: {names}.",
                    preset=self.preset,
                    names=", ".join(PRESETS),
                )
            )
        if self.fps is not None and not 0.2 <= self.fps <= 1000:
            raise InputError(_("--fps must be 0.2 to 1000, not {fps:g}.", fps=self.fps))
        if self.unit is not None and not metres_in(self.unit):
            problem = _("--unit must be {names} or a number of metres, not {unit!r}.")
            raise InputError(problem(names=", ".join(UNITS_M), unit=self.unit))
        if self.up is not None and self.up not in UP_AXES:
            raise InputError(_("--up must be one of {names}, not {up!r}.", names=", ".join(UP_AXES), up=self.up))
        if self.names is not None:  # As text it can be stored, and from the root any worker finds it.
            object.__setattr__(self, "names", str(Path(self.names).absolute()))


@dataclass(frozen=True, eq=False)
class FileFacts:
    """What a file says about itself; None where it is silent."""

    frames: int
    rows: int
    columns: int
    intrinsics: tuple[float, ...] | None = None
    depth_unit_m: float | None = None
    time_s: Floats | None = None
    cropped: bool = False
    """Whether it says that its images are a part of the sensor's."""


def resolve_camera(path: Path, stated: FileFacts, hints: CameraHints) -> tuple[Intrinsics, float, Floats]:
    """Return intrinsics, depth unit and times, or ask in one message for all that is unknown."""
    require_frame_count(path, stated.frames)
    require_image_size(path, stated.rows, stated.columns)
    lens = stated.intrinsics if hints.intrinsics is None else hints.intrinsics
    unit_m = stated.depth_unit_m if hints.depth_unit_m is None else hints.depth_unit_m
    time_s = stated.time_s if hints.fps is None else np.arange(stated.frames) / hints.fps
    if hints.preset is not None:
        lens = _preset_lens(path, hints.preset, stated) if lens is None else lens
        unit_m = PRESETS[hints.preset].depth_unit_m if unit_m is None else unit_m
    if lens is None or unit_m is None or time_s is None:
        asked = [
            (_("intrinsics"), "--intrinsics FX FY CX CY", lens),
            (_("depth unit"), _("--depth-unit-m (0.001 for millimetres)"), unit_m),
            (_("frame times"), "--fps", time_s),
        ]
        lacking = {name: flag for name, flag, value in asked if value is None}
        facts = reduce(lambda first, second: _("{first} or {second}", first=first, second=second), lacking)
        flags = reduce(lambda first, second: _("{first} and {second}", first=first, second=second), lacking.values())
        problem = _("{path} does not state its {facts}. Give {flags}.", path=path, facts=facts, flags=flags)
        presets = _("--camera {names} gives typical intrinsics and unit.", names="|".join(PRESETS))
        raise InputError(joined(" ", (problem, presets)) if lens is None or unit_m is None else problem)
    fx, fy, cx, cy = map(float, lens)
    intrinsics = Intrinsics(fx, fy, cx, cy, stated.columns, stated.rows)
    confirmed = hints.intrinsics and stated.intrinsics and np.allclose(lens, stated.intrinsics, rtol=0, atol=1)
    if not stated.cropped and not confirmed:
        require_own_lens(path, intrinsics, from_file=hints.intrinsics is None)
    return intrinsics, unit_m, time_s


def _preset_lens(path: Path, preset: str, stated: FileFacts) -> tuple[float, ...]:
    for mode in PRESETS[preset].modes:
        if mode.columns * stated.rows == mode.rows * stated.columns:
            return scaled_lens((mode.fx, mode.fy, mode.cx, mode.cy), stated.columns / mode.columns)
    raise InputError(
        _(
            "{path} has {columns} x {rows} images, which is no mode of {preset}. Give --intrinsics FX FY CX CY.",
            path=path,
            columns=stated.columns,
            rows=stated.rows,
            preset=preset,
        )
    )


def lens_of_matrix(matrix: Floats) -> tuple[float, ...]:
    """Return fx, fy, cx, cy of a (3, 3) camera matrix. MATLAB's and Apple's are transposed."""
    return tuple((matrix.T if matrix[2, :2].any() else matrix)[[0, 1, 0, 1], [0, 1, 2, 2]].tolist())


def scaled_lens(lens: tuple[float, ...], scale: float) -> tuple[float, ...]:
    """Return fx, fy, cx, cy for the same view resized by ``scale``."""
    fx, fy, cx, cy = lens
    return lens if scale == 1 else (fx * scale, fy * scale, (cx + 0.5) * scale - 0.5, (cy + 0.5) * scale - 0.5)
