"""Every method applied to every frame of a motion."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats, Ints
from ..core.faults import CameraFault
from ..core.joints import Joint as J
from ..core.joints import Source
from ..core.motion import Motion
from .angles import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, UPPER_BODY_SHARE, WRISTS, Angles, Geometry, measure
from .blocks import blocks
from .lifts.rating import Lift, lift_frames, rated_lifts
from .methods.owas import Owas, owas
from .methods.reba import Reba, reba
from .methods.rula import Rula, rula
from .methods.spine import l5s1_compression_n
from .observation import observed
from .settings import DEFAULT_SETTINGS, ScoreSettings
from .task.conditions import Conditions, conditions_of
from .task.rows import NO_TASK, Task
from .timing import frame_durations
from .worksheet import Value, Worksheet, band

RISK_NAMES = ("negligible", "low", "medium", "high", "very_high")
OWAS_RISK = np.array([-1, 0, 2, 3, 4], np.int8)
"""By action category. RULA's levels 1 to 4 are risks 0 to 3, and REBA's levels are risks as they stand."""
PARTS = {
    "neck": [J.NECK, J.HEAD],
    "trunk": [J.PELVIS, J.NECK],
    **{f"{side}_arm": [SHOULDERS[at], ELBOWS[at], WRISTS[at]] for at, side in enumerate(("left", "right"))},
    "legs": [*HIPS, *KNEES, *ANKLES],
}
"""The joints that each part's score rests on."""
_PART_OF_JOINT = [1, 4, 4, 1, 4, 4, 1, 4, 4, 1, 4, 4, 0, 1, 1, 0, 2, 3, 2, 3, 2, 3, 2, 3]
_Scores = TypeVar("_Scores", Rula, Reba, Owas)


@dataclass(frozen=True, eq=False)
class Assessment:
    """Arrays are (frames,), or (2, frames) for left and right. A frame that is not ``scored`` has scores of 0."""

    time_s: Floats
    duration_s: Floats
    scored: Bools
    """The person was tracked, and the task does not exclude the frame."""
    marked: Bools
    """(5, frames) whether each of ``PARTS`` rests on a template joint."""
    angles: Angles
    geometry: Geometry
    conditions: Conditions
    worksheet: Worksheet
    """What was scored: the measurements, the task, and the neutral assumption for the rest."""
    rula: Rula
    reba: Reba
    owas: Owas
    rula_range: Ints
    """(2, 2, frames) the lowest and the highest score, by side, over all that the task leaves unsaid."""
    reba_range: Ints
    owas_range: Ints
    """(2, frames) of the category."""
    risk: Ints
    """Index into ``RISK_NAMES``: the highest of the three methods' levels, on either side; -1 where not scored."""
    l5s1_n: Floats
    """NaN where the trunk rests on the arms or the floor."""
    l5s1_highest_n: Floats
    """With a heavy load wherever the task gives none."""
    body: ShapedBody
    body_mass_kg: float
    lifting: Bools
    lifts: tuple[Lift, ...]
    task: Task
    settings: ScoreSettings
    faults: tuple[CameraFault, ...]
    """The motion's. With any, no frame is scored."""

    @property
    def exposure_s(self) -> Floats:
        """(frames,) the time that each frame counts for."""
        return self.duration_s * self.scored

    def part_risks(self, frames: Any = slice(None)) -> Ints:
        """Return (5, ...) risks of ``PARTS``, from their RULA and REBA sub-scores."""
        arms = band(self.rula.upper_arm[:, frames], (1, 2, 3, 4), (0, 1, 2, 3, 4))
        neck = band(self.rula.neck[frames], (1, 2, 3, 4), (0, 1, 2, 3, 4))
        trunk = band(self.rula.trunk[frames], (1, 2, 3, 4), (0, 1, 2, 3, 4))
        return np.stack([neck, trunk, *arms, band(self.reba.legs[frames], (1, 2, 3), (0, 2, 3, 4))])

    def joint_risks(self, frame: int) -> Ints:
        """Return the (24,) risk of the flesh that each joint turns, for colouring a body."""
        return self.part_risks(frame)[_PART_OF_JOINT]


def assess(
    motion: Motion, body: ShapedBody, task: Task | None = None, settings: ScoreSettings = DEFAULT_SETTINGS
) -> Assessment:
    """Score a motion. Holds and repetition look back a minute, so give a live session's last 70 s or more."""
    task, time_s = task or NO_TASK, np.asarray(motion.time_s)
    angles, geometry = measure(motion.rotvecs, motion.joints_m, body.joints_m)
    conditions = conditions_of(task, time_s)
    scored = np.isfinite(angles.hand_reach_m.sum(0) + angles.neck_flexion_deg) & ~conditions.excluded
    scored &= not motion.faults
    marked = np.empty((len(PARTS), len(time_s)), np.bool_)
    for frames, (sources,) in blocks(motion.sources):
        scored[frames] &= sources[:, J.PELVIS] != Source.MISSING
        marked[:, frames] = [sources[:, joints].max(1) >= Source.TEMPLATE for joints in PARTS.values()]
    seen, duration_s = observed(motion, angles, geometry, scored, settings), frame_durations(time_s)

    spans, lifting = lift_frames(motion, task, scored), np.zeros(len(time_s), np.bool_)
    for first, last in spans:
        lifting[first : last + 1] = True
    lifts = rated_lifts(
        motion, spans, conditions, duration_s * scored, np.logical_or(seen.seated, seen.kneeling), settings
    )
    holding = conditions.holding(time_s, lifting)

    def filled(case: str) -> Worksheet:
        unseen = conditions.unseen(holding, case)
        return replace(seen, **unseen | {"arm_supported": unseen["arm_supported"] | seen.arm_supported})

    ranges = [
        [
            (score * scored).astype(np.int8)
            for score in (rula(end, settings).final, reba(end, settings).final, owas(end, settings).category)
        ]
        for end in map(filled, ("lowest", "highest"))
    ]
    sheet, mass_kg = filled("neutral"), settings.body_mass_kg or body.mass_kg
    by_rula, by_reba, by_owas = (
        _blanked(rula(sheet, settings), scored),
        _blanked(reba(sheet, settings), scored),
        _blanked(owas(sheet, settings), scored),
    )
    risk = combined_risk(by_rula.level.max(0), by_reba.level.max(0), by_owas.category)
    loads_kg = (sheet.load_kg, conditions.unseen(holding, "highest")["load_kg"])
    l5s1_n = np.maximum.accumulate([_compression_n(angles, geometry, load_kg, mass_kg) for load_kg in loads_kg])
    l5s1_n[:, ~scored | np.isin(motion.posture, ("crawl", "lie"))] = np.nan
    rula_range, reba_range, owas_range = (np.stack(ends) for ends in zip(*ranges, strict=True))
    return Assessment(
        time_s, duration_s, scored, marked & scored, angles, geometry, conditions, sheet,
        by_rula, by_reba, by_owas, rula_range, reba_range, owas_range,
        np.where(scored, risk, np.int8(-1)), l5s1_n[0], l5s1_n[1], body, mass_kg, lifting, lifts, task, settings,
        motion.faults,
    )  # fmt: skip


def combined_risk(rula_level: Ints, reba_level: Ints, owas_category: Ints) -> Ints:
    return np.asarray(np.maximum(np.maximum(rula_level - 1, reba_level), OWAS_RISK[owas_category]))


def _blanked(scores: _Scores, scored: Bools) -> _Scores:
    return replace(scores, **{name: (values * scored).astype(np.int8) for name, values in vars(scores).items()})


def _compression_n(angles: Angles, geometry: Geometry, load_kg: Value, mass_kg: float) -> Floats:
    upright = np.cos(np.radians(angles.trunk_flexion_deg)) * np.cos(np.radians(angles.trunk_side_bend_deg))
    compression_n = l5s1_compression_n(
        load_kg=load_kg,
        load_lever_m=geometry.hands_lever_m,
        upper_body_kg=UPPER_BODY_SHARE * mass_kg,
        upper_body_lever_m=geometry.upper_body_lever_m,
        trunk_deg=np.degrees(np.arccos(upright)),
    )
    return np.asarray(compression_n, np.float32)
