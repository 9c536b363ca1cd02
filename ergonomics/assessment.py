"""Every method applied to every frame of a motion."""

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from ..body.model import ShapedBody
from ..core.arrays import Floats, Ints
from ..core.joints import Joint as J
from ..core.joints import Source
from ..core.motion import Motion
from .angle_errors import angle_errors
from .angles import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, measure
from .blocks import blocks
from .lifts.rating import lift_frames, rated_lifts
from .methods.entry import FrameScores, worse_side
from .methods.owas import Owas
from .methods.reba import Reba
from .methods.registry import frame_methods, point_methods
from .methods.rula import Rula
from .observation import observed
from .settings import DEFAULT_SETTINGS, ScoreSettings
from .task.conditions import conditions_of
from .task.rows import NO_TASK, Task
from .timing import frame_durations
from .work import ObservedWork
from .worksheet import Worksheet, band

RISK_NAMES = ("negligible", "low", "medium", "high", "very_high")
"""The levels of risk, from 0 to 4."""
PARTS = {
    "neck": [J.NECK, J.HEAD],
    "trunk": [J.PELVIS, J.NECK],
    **{f"{side}_arm": [SHOULDERS[at], ELBOWS[at], WRISTS[at]] for at, side in enumerate(("left", "right"))},
    "legs": [*HIPS, *KNEES, *ANKLES],
}
"""The joints that each part's score rests on."""
_PART_OF_JOINT = [1, 4, 4, 1, 4, 4, 1, 4, 4, 1, 4, 4, 0, 1, 1, 0, 2, 3, 2, 3, 2, 3, 2, 3]


@dataclass(frozen=True, eq=False)
class Assessment(ObservedWork):
    """Arrays are (frames,), or (2, frames) for left and right. A frame that is not ``scored`` has scores of 0."""

    scores: dict[str, FrameScores]
    """Of each method that scores frames, by its key."""
    risk: Ints
    """Index into ``RISK_NAMES``: the highest of the methods that give points, on either side; -1 where not scored."""

    @property
    def rula(self) -> Rula:
        """Every step of RULA."""
        return cast(Rula, self.scores["rula"].steps)

    @property
    def reba(self) -> Reba:
        """Every step of REBA."""
        return cast(Reba, self.scores["reba"].steps)

    @property
    def owas(self) -> Owas:
        """OWAS's codes and category."""
        return cast(Owas, self.scores["owas"].steps)

    @property
    def l5s1_n(self) -> Floats:
        """(frames,) compression; NaN where not scored, or where the trunk rests on the arms or the floor."""
        return self.scores["l5s1"].value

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
    work = _observed_work(motion, body, task or NO_TASK, settings)
    scores = {method.key: method.score(work) for method in frame_methods()}
    risk = np.max([worse_side(method.risk(scores[method.key].value)) for method in point_methods()], axis=0)
    return Assessment(**vars(work), scores=scores, risk=np.where(work.scored, risk, -1).astype(np.int8))


def _observed_work(motion: Motion, body: ShapedBody, task: Task, settings: ScoreSettings) -> ObservedWork:
    time_s = np.asarray(motion.time_s)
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

    return ObservedWork(
        time_s, duration_s, scored, marked & scored, motion.posture, angles, angle_errors(motion, angles), geometry,
        conditions, filled("neutral"), (filled("lowest"), filled("highest")), body,
        settings.body_mass_kg or body.mass_kg, lifting, lifts, task, settings, motion.faults,
    )  # fmt: skip
