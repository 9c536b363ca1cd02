"""A motion's actions with their scores, and the scores of every frame."""

from bisect import bisect_right
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from ..body.model import ShapedBody
from ..core.arrays import Floats, Ints
from ..core.joints import Joint as J
from ..core.joints import Source
from ..core.motion import Motion
from ..core.spill import release_pages, spilled
from .actions.kinds import BETWEEN_WORK, IDLE, STAYS
from .actions.rating import Action, rated_actions
from .actions.segment import Segment
from .actions.segmentation import segmentation_of
from .angle_errors import angle_errors
from .angles import measure
from .blocks import assembled, blocks
from .draws import DRAWS
from .forces.frames import Demands, forces_of
from .forces.hands import hand_loads_of
from .forces.mass import Build, body_mass
from .guesses import guessed_frames
from .limiting_joint import JointStrengths, joint_strengths
from .methods.entry import ERRORS, FrameMethod, FrameScores, both_sides, worse_side
from .methods.owas import Owas
from .methods.reba import REBA, Reba
from .methods.registry import METHODS
from .methods.rula import Rula
from .methods.spine import Back
from .observation import muscle_use, observation_of
from .settings import DEFAULT_SETTINGS, ScoreSettings
from .support import support_of
from .task.conditions import conditions_of, rests_arms
from .task.judgements import given_points, given_postures, overridden_frames, override_angles
from .task.rows import NO_TASK, Task
from .timing import frame_durations, frames_in
from .work import PARTS, ObservedWork
from .worksheet import Worksheet, band

RISK_NAMES = ("negligible", "low", "medium", "high", "very_high")
"""The levels of risk, from 0 to 4."""
_STEPPING_S = 1.5
"""Within half of this of walking the body is not in balance, so the legs have no static moments."""
PART_OF_JOINT = [1, 4, 4, 1, 4, 4, 1, 4, 4, 1, 4, 4, 0, 1, 1, 0, 2, 3, 2, 3, 2, 3, 2, 3]


@dataclass(frozen=True, eq=False)
class Assessment(ObservedWork):
    """Arrays are (frames,), or (2, frames) for left and right. A frame that is not ``scored`` has scores of 0."""

    scores: dict[str, FrameScores]
    """Of each method that scores frames, by its key."""
    actions: tuple[Action, ...]
    """In order of time. They cover every scored frame once."""
    risk: Ints
    """Index into ``RISK_NAMES``: that of the action that the frame lies in; -1 where not scored."""
    under_way: Action | None = None
    """Live, the last action if its kind is not known until it ends. Its frames have the risk of their own REBA."""

    def action_at(self, frame: int) -> Action | None:
        """Return the action that a frame lies in; None if the frame is not scored."""
        at = bisect_right(self.actions, frame, key=lambda action: action.segment.stop)
        return self.actions[at] if at < len(self.actions) and self.scored[frame] else None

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

    @property
    def back(self) -> Back:
        """The shear, the moments and the dynamic compression at L5/S1."""
        return cast(Back, self.scores["l5s1"].steps)

    def back_peaks_n(self, action: Action) -> tuple[float, float]:
        """Return an action's static compression, which is its score if it has one, and its dynamic peak; or NaN."""
        static_n, dynamic_n = (
            float(np.fmax.reduce(each[action.frames])) for each in (self.l5s1_n, self.back.dynamic_n)
        )
        scored = action.by_method.get("l5s1")
        return static_n if scored is None or scored.value is None else scored.value, dynamic_n

    def strengths(self, action: Action) -> JointStrengths | None:
        """Return what an action asks of each joint. None for walking, rest and transfers, or if the trunk rests."""
        return None if action.kind in BETWEEN_WORK else joint_strengths(self, action.segment)

    def limiting_joint(self, action: Action) -> str | None:
        """Return the name of the joint whose strength limits an action, if ``strengths`` has one."""
        if action.segment not in self._limiting:
            found = self.strengths(action)
            self._limiting[action.segment] = found.joint if found else None
        return self._limiting[action.segment]

    @cached_property
    def _limiting(self) -> dict[Segment, str | None]:
        return {}

    def part_risks(self, frames: Any = slice(None)) -> Ints:
        """Return (5, ...) risks of ``PARTS``, from their RULA and REBA sub-scores."""
        arms = band(self.rula.upper_arm[:, frames], (1, 2, 3, 4), (0, 1, 2, 3, 4))
        neck = band(self.rula.neck[frames], (1, 2, 3, 4), (0, 1, 2, 3, 4))
        trunk = band(self.rula.trunk[frames], (1, 2, 3, 4), (0, 1, 2, 3, 4))
        return np.stack([neck, trunk, *arms, band(self.reba.legs[frames], (1, 2, 3), (0, 2, 3, 4))])

    def step_ranges(self, method: FrameMethod, frame: int, *, guesses_only: bool = False) -> dict[str, NDArray[Any]]:
        """Return the (2, 2) lowest and highest, left and right, that the errors allow each step and the ``value``.

        With ``guesses_only``, those of template joints alone.
        """
        scores = self.scores[method.key]
        own = (vars(scores.steps) if scores.steps and not method.unit else {}) | {"value": scores.value}
        case = self.drawn(slice(frame, frame + 1), guesses_only=guesses_only)
        drawn, ranges = method.rework(self, case) if method.rework else {}, {}
        for step, values in own.items():
            likeliest = both_sides(values, frame)
            draws = np.broadcast_to(drawn[step], (DRAWS, 2, 1))[..., 0] if step in drawn else likeliest[None]
            ranges[step] = np.array([np.minimum(draws.min(0), likeliest), np.maximum(draws.max(0), likeliest)])
        return ranges

    def guess_matters(self, method: FrameMethod, frame: int) -> bool:
        """Return whether a joint that came from a template could change a method's risk at a frame."""
        if self.marked[:, frame].any() and (method.key, frame) not in self._guesses:
            low, high = method.risk(self.step_ranges(method, frame, guesses_only=True)["value"].max(1))
            self._guesses[method.key, frame] = bool(low != high)
        return self._guesses.get((method.key, frame), False)

    @cached_property
    def _guesses(self) -> dict[tuple[str, int], bool]:
        """The window asks about the same frames at every redraw."""
        return {}

    def joint_risks(self, frame: int) -> Ints:
        """Return the (24,) risk of the flesh that each joint turns, for colouring a body.

        The ``worst_part`` has the frame's risk, and no part has more.
        """
        risks, risk = self.part_risks(frame), max(self.risk[frame], 0)
        risks[self.worst_part(frame)] = risk
        return np.asarray(np.minimum(risks, risk)[PART_OF_JOINT])

    def worst_part(self, frame: int) -> int:
        """Return an index into ``PARTS``: the part that the deciding method is about, or else the most awkward one.

        Of equals the trunk comes first, and the neck last.
        """
        action = self.action_at(frame)
        if action and action is not self.under_way and action.finding and action.finding.part:
            return [*PARTS].index(action.finding.part)
        return int(np.argmax(self.part_risks(frame) + np.array([0, 0.2, 0.1, 0.1, 0.1])))


def assess(
    motion: Motion,
    body: ShapedBody,
    task: Task | None = None,
    settings: ScoreSettings = DEFAULT_SETTINGS,
    *,
    live: bool = False,
    build: Build = "seen",
) -> Assessment:
    """Score a motion.

    Args:
        motion: Of the ``body``.
        body: Its skeleton and its mass set the forces.
        task: What a camera cannot see, and the assessor's judgements.
        settings: The thresholds.
        live: Whether the last action may still be under way. Holds and repetition look back a minute, so give a live
            session's last 70 s or more.
        build: How the body's bulk is known. It is ``seen`` in clothes by a camera, ``known`` for a body that was made,
            or ``unknown`` for one that was fitted to a skeleton.
    """
    frames = len(motion.time_s)
    work = spilled(_observed_work(motion, body, task or NO_TASK, settings, build), frames)
    methods = [method for method in METHODS if isinstance(method, FrameMethod)]
    scores = _with_errors(work, {method: spilled(method.score(work), frames) for method in methods})
    actions, risk = rated_actions(work, scores), np.full(frames, -1, np.int8)
    for action in actions:
        risk[action.frames] = action.risk
    last = actions[-1] if live and actions and actions[-1].segment.stop == frames else None
    if under_way := last if last and last.kind not in (*IDLE, *STAYS) else None:
        risk[under_way.frames] = REBA.risk(worse_side(scores[REBA.key].value[:, under_way.frames]))
    own = {field.name: getattr(work, field.name) for field in fields(work)}
    return Assessment(**own, scores=scores, actions=actions, risk=risk, under_way=under_way)


def _with_errors(work: ObservedWork, scores: dict[FrameMethod, FrameScores]) -> dict[str, FrameScores]:
    """Add the range that the errors allow each score, and where it is a guess."""
    count, listed = len(work.time_s), [method for method in scores if method.listed and method.rework]
    errors = {method: {name: spilled(scores[method].value.copy(), count) for name in ERRORS} for method in listed}
    guessed = {method: np.zeros(count, np.bool_) for method in scores}
    for frames, (scored,) in blocks(work.scored):
        case = work.drawn(frames)
        for method in listed:
            assert method.rework
            draws = method.rework(work, case)["value"] * scored
            for name, outer in zip(ERRORS, (np.minimum, np.maximum), strict=True):
                values = errors[method][name][..., frames]
                values[:] = outer(values, outer.reduce(draws).reshape(values.shape))
        for method, flags in guessed_frames(work, scores, frames).items():
            guessed[method][frames] = flags
    return {
        method.key: replace(each, errors=errors.get(method, {}), guessed=guessed[method])
        for method, each in scores.items()
    }


def _observed_work(motion: Motion, body: ShapedBody, task: Task, settings: ScoreSettings, build: Build) -> ObservedWork:
    time_s, in_the_world, motion = np.asarray(motion.time_s), motion, motion.levelled()
    angles, geometry = measure(motion.rotvecs, motion.joints_m, body.joints_m)
    errors, conditions, postures = (
        angle_errors(motion, angles),
        conditions_of(task, time_s),
        given_postures(task, time_s),
    )
    trunk_changes_deg = override_angles(task, time_s, angles, errors)
    tracked = np.isfinite(angles.hand_reach_m.sum(0) + angles.neck_flexion_deg) & (not motion.faults)
    marked = np.empty((len(PARTS), len(time_s)), np.bool_)
    for frames, (sources,) in blocks(motion.sources):
        tracked[frames] &= sources[:, J.PELVIS] != Source.MISSING
        marked[:, frames] = [sources[:, joints].max(1) >= Source.TEMPLATE for joints in PARTS.values()]
    scored, duration_s = tracked & ~conditions.excluded, frame_durations(time_s)
    support = spilled(
        support_of(time_s, geometry, angles.hand_height_m, motion.posture == "sit", postures), len(time_s)
    )
    seen = observation_of(time_s, angles, geometry, support, conditions.each(rests_arms), settings)
    measured = assembled(len(time_s), ((frames, seen.values(frames)) for frames, _ in blocks(time_s)))
    measured |= spilled(muscle_use(time_s, seen, conditions.excluded), len(time_s))

    cut = segmentation_of(motion, body, seen, errors, marked, tracked, duration_s, task, conditions)
    hands = hand_loads_of(time_s, motion.joints_m, geometry, conditions, cut.segments, cut.lifts, settings)

    def filled(case: str) -> Worksheet:
        release_pages()
        unseen = conditions.unseen(cut.holding, ~support.trunk_rests, case)
        unseen = spilled(unseen | {"load_kg": unseen["load_kg"] + hands.stated_kg}, len(time_s))
        return Worksheet(**measured | unseen | {"arm_supported": unseen["arm_supported"] | measured["arm_supported"]})

    stated_cm, sheet = task.given("stature_cm"), filled("neutral")
    stature_m = float(stated_cm) / 100 if stated_cm else None
    mass = body_mass(body, build, float(task.given("mass_kg") or settings.body_mass_kg), stature_m)
    rests = support.lying | (support.on_all_fours & ~cut.lifting)
    stepping = maximum_filter1d(seen.walking, frames_in(time_s, _STEPPING_S))
    on_feet = ~(support.seated | support.kneeling | stepping)
    weight_kg = np.asarray(sheet.load_kg) - hands.stated_kg
    demands = Demands(mass.kg, weight_kg, hands, on_feet, scored & ~rests, trunk_changes_deg)
    forces = forces_of(in_the_world, body, angles, demands, settings)
    posture = np.select([*postures.values()], [*postures], motion.posture) if postures else motion.posture
    return ObservedWork(
        time_s, duration_s, scored, marked & scored, posture, motion.joints_m, angles, errors, geometry, seen,
        conditions, sheet, (filled("lowest"), filled("highest")), given_points(task, time_s),
        overridden_frames(task, time_s), body, stature_m or body.stature_m, mass, hands, forces, cut.lifting,
        cut.holding, cut.lifts, cut.segments, task, settings, motion.faults,
    )  # fmt: skip
