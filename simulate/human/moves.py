"""The motion from one key posture to the next, and the stay at one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...body.contact import UP
from ...core.arrays import Floats
from ...core.joints import Joint as J
from ...core.language import Text, _
from ...core.solids import CENTRE, HALF, NO_SOLIDS, solids_at
from ...ergonomics.angles import HANDS
from . import posture as p
from .footsteps import STEP_S, Footsteps, footsteps, smoothstep
from .keys import KEPT, TOLERANCE_M, Key, eased
from .paths import Pace, mixed, path_m
from .posture import Demands, Human
from .reading import feet_in_stance, spot_of, spun, wrapped
from .route import HEADROOM_M, ROOM_M, way_between
from .solver import Solved, solve

RATE_HZ = 30
"""Motions with no times of their own are made at this rate."""
_REACH_S, _REACH_S_PER_M, _BEND_S, _BEND_M = 0.3, 0.75, 1.15, 0.6
"""A hand's move takes a time and more for each metre. Bending until the neck is so much lower takes the third. These
follow MTM-1, whose reach of 60 cm takes 0.76 s, and whose bend and arising take 1.04 and 1.15 s."""
_SLOWER_PER_KG, _SLOWEST = 1 / 60, 1.5
_TRIES = ((0.0, 0.7), (0.0, 1.0), (0.15, 1.0), (0.3, 0.8), (0.5, 1.0), (0.75, 1.0), (0.3, 0.3), (0.5, 0.1))
"""How far the walker backs away from the work before turning, and how much of the rise comes before the first step."""
_LIFT_M, _OPEN_M, _HAND_M = 0.04, 0.08, np.array([0.07, 0.06, 0.14])
"""A load is raised by the first, and hands open by the second. The last is the room that a hand takes."""
_CARRY_M, _HANGING_M = 0.95, np.array([0.27, 0.73, 0.06])
"""Where hands carry a load and where they hang, for a size of 1."""
_BOW = 0.55
"""People bow by this on their way to a seat and from it, which keeps their weight over their feet."""
_STEPS, _PASSES, _GIVES, _GIVES_WAY_S = 12, 2, 0.01, 0.1
_GRASP_M = 0.004
"""A hand that takes a load or lets it go may press it by this much."""
_JOLT_M_PER_S2, _GRAZES_M = 45.0, 0.008
"""A move is tried in another way if the trunk or an arm is jolted by much more, or anything is touched more deeply."""


@dataclass(frozen=True, eq=False)
class Acted:
    """Some frames of motion."""

    rotvecs: Floats
    joints_m: Floats
    loads: Floats
    """(frames, 8) the solid in the hands; NaN while there is none."""
    misses_m: Floats
    """(frames,) how far a hand is from its load or its work, or anything is inside anything else."""

    @staticmethod
    def of(solved: Solved, demands: Demands) -> "Acted":
        loads, side = demands["load"].copy(), (demands["grips"][:, 0] == 0).astype(int)
        loads[:, CENTRE] += solved.postures[:, p.HAND_SHIFTS].reshape(-1, 2, 3)[np.arange(len(loads)), side]
        loads[~demands["grips"].any(1)] = np.nan
        return Acted(solved.rotvecs, solved.joints_m, loads, np.maximum(solved.inside_m, solved.short_m))

    @staticmethod
    def joined(parts: Sequence["Acted"]) -> "Acted":
        return Acted(*(np.concatenate(each) for each in zip(*(vars(part).values() for part in parts), strict=True)))


@dataclass(frozen=True, eq=False)
class Move:
    """It starts one frame after its first key, and ends with its second."""

    acted: Acted
    stepping: slice
    """The frames of its steps."""
    trouble: Text | None


def stay(key: Key, count: int, solids: Floats, hands_m: Floats | None = None, sway: Floats | float = 0.0) -> Acted:
    """Return frames at a key. The hands may go along a (count, 2, 3) path, and (count, 26) be added to the posture."""
    demands = np.tile(key.asking(effort=0, balanced=0, nearest=0, locks=0).demand, count)
    stiffness = KEPT.copy()
    stiffness[p.HAND_SHIFTS] = np.repeat(np.where(key.demand["firm"] > 0, 300.0, 8.0), 3)
    if hands_m is None:
        return Acted.of(solve(key.human, demands[:1], key.posture, stiffness, solids, steps=0)[[0] * count], demands)
    used = key.demand["guided"] > 0
    demands["load"][:, CENTRE] += (hands_m - demands["hands_m"])[:, used].mean(1)
    demands["hands_m"], stiffness[p.HAND_SHIFTS] = hands_m, np.minimum(stiffness[p.HAND_SHIFTS], 30.0)
    return Acted.of(solve(key.human, demands, key.posture + sway, stiffness, solids, steps=_STEPS), demands)


def move(
    first: Key, second: Key, solids: Floats = NO_SOLIDS, *, carries: bool = False, time_s: Floats | None = None,
    via_m: Floats | None = None, backwards: bool = False, haste: float = 1.0,
) -> Move:  # fmt: skip
    """Return the motion between two keys. It backs further away from the work until everything is clear.

    Args:
        first: The key that it leaves.
        second: The key that it comes to.
        solids: What is in the way.
        carries: Whether the keys' load goes along. If not, each key's load stays where it is, and is in the way.
        time_s: (frames,) since the first key, if the move has to fit these. Otherwise it takes as long as people do.
        via_m: (n, 3) points on the floor to walk through, in place of the shortest way.
        backwards: Whether to walk backwards.
        haste: Without times, it is so many times as fast as people usually are.
    """
    if not carries:
        for load in (key.demand["load"] for key in (first, second) if key.demand["grips"].any()):
            others = solids[np.abs(solids[:, :6] - load[:6]).max(1, initial=0) > 1e-6]
            solids = np.vstack([others, load - _GRASP_M * np.array([0, 0.5, 0, 1, 0.5, 0.7, 0, 0])])
    best: tuple[float, Move] | None = None
    for tries, (steps, rising) in enumerate(_walks(first, second, solids, carries, via_m, backwards)):
        pace, shares = _timing(first, second, steps, rising, carries, time_s, haste)
        acted = _acted(first, second, pace, steps, shares, solids, carries)
        stepping = slice(*np.searchsorted(shares, (1e-9, 1))) if steps.sides else slice(0, 0)
        miss_m, frame_s = float(acted.misses_m.max()), pace.time_s[-1] / len(shares)
        jolt = np.abs(np.diff(acted.joints_m[:, J.NECK :], 2, axis=0)).max(initial=0) / frame_s**2 / _JOLT_M_PER_S2
        problem = (
            _("the load cannot be taken there without hitting something")
            if carries
            else _("there is no room to get there")
        )
        found = (
            1000 * miss_m * (miss_m > TOLERANCE_M) + jolt + 1.5 * (miss_m > _GRAZES_M),
            Move(acted, stepping, problem if miss_m > TOLERANCE_M else None),
        )
        best = min(best or found, found, key=lambda each: each[0])
        if best[0] < 1.5 + (tries > 1):
            break
    if best:
        return best[1]
    through = move(first, second, carries=carries, time_s=time_s)
    through.acted.misses_m[:] = math.inf
    return Move(through.acted, through.stepping, _("there is no way to walk there"))


def natural_s(first: Key, second: Key, *, carries: bool) -> float:
    """Return about how long a move takes, if nothing is in the way."""
    steps, rising = next(_walks(first, second, NO_SOLIDS, carries, None, False))
    return float(_timing(first, second, steps, rising, carries, None)[0].time_s[-1])


def _walks(
    first: Key, second: Key, solids: Floats, carries: bool, via_m: Floats | None, backwards: bool
) -> Iterator[tuple[Footsteps, float]]:
    human, keys = first.human, (first, second)
    room_m = ROOM_M * human.size + carries * max(first.demand["load"][3] - 0.15, 0.1)
    for back_m, rising in _TRIES[: 1 if first.off_feet and second.off_feet else None]:
        # Only someone who is at work has something to back away from.
        backs_m = [back_m * bool(key.demand["firm"].any() and not key.off_feet) for key in keys]
        ends_m = [
            spot_of(key.posture) - spun(np.array([0, 0, each]), key.posture[p.HEADING])
            for key, each in zip(keys, backs_m, strict=True)
        ]
        if via_m is not None:
            way_m: Floats | None = np.vstack([ends_m[0], via_m, ends_m[1]])
        else:
            way_m = way_between(ends_m[0], ends_m[1], solids, HEADROOM_M * human.size, room_m + back_m / 3)
        if way_m is not None:
            yield footsteps(human, first.feet, second.feet, way_m, solids, backwards=backwards), rising


def _lasts_s(one: Key, other: Key, carries: bool) -> float:
    """Return how long it takes to go from one posture to another, with the feet still."""
    moved_m = np.linalg.norm(one.posed.joints_m[0] - other.posed.joints_m[0], axis=1)
    lasts_s = max(_REACH_S + _REACH_S_PER_M * moved_m[HANDS].max(), _BEND_S * math.sqrt(moved_m[J.NECK] / _BEND_M))
    return float(lasts_s * min(1 + _SLOWER_PER_KG * carries * one.demand["load_kg"].sum(), _SLOWEST))


def _timing(
    first: Key, second: Key, steps: Footsteps, rising: float, carries: bool, time_s: Floats | None, haste: float = 1.0
) -> tuple[Pace, Floats]:
    """Return the pace, and the (frames,) share of the steps that is done."""
    spans_s = np.array([_lasts_s(key, eased(key), carries) for key in (first, second)])
    spans_s += _BEND_S * np.array([first.off_feet > second.off_feet, second.off_feet > first.off_feet])
    if steps.sides:
        rising = 1.0 if first.off_feet or second.off_feet else rising
        natural = rising * spans_s.sum() + steps.duration_s
    else:
        natural = min(spans_s.sum(), 1.3 * _lasts_s(first, second, carries)) if rising < 1 else spans_s.sum()
        spans_s += 9 * (first.off_feet or second.off_feet)
        natural = max(natural, _lasts_s(first, second, carries))
    if time_s is None:
        time_s = np.arange(1, round(natural / haste * RATE_HZ) + 1) / RATE_HZ
    whole_s = float(time_s[-1])
    scale = min(whole_s / natural, _SLOWEST)
    # In a hurry the steps are taken while the body is still on its way up, or already on its way down.
    spans_s = np.minimum(spans_s * (scale if scale > 1 else math.sqrt(scale)), whole_s)
    walk_s = min(steps.duration_s * (scale if scale > 1 else math.sqrt(scale)), 0.9 * whole_s) + 1e-9
    before_s = rising * scale * spans_s[0] / (spans_s.sum() * rising * scale) * (whole_s - walk_s)
    return Pace(time_s, *spans_s.tolist()), (time_s - before_s) / walk_s


def _acted(
    first: Key, second: Key, pace: Pace, steps: Footsteps, shares: Floats, solids: Floats, carries: bool
) -> Acted:
    human, keys, count = first.human, pace.shares, len(shares)
    ends = [key.posture * (np.arange(p.SIZE) < p.FOOT_SHIFT) for key in (first, second)]
    postures, demands = mixed(keys, ends, _upright(first, carries)), np.zeros(count, p.DEMAND)
    if bool(first.demand["seat"][3]) != bool(second.demand["seat"][3]):
        postures[:, p.TILT] += _BOW * np.sin(np.pi * keys[bool(second.demand["seat"][3])]) ** 2
    feet = steps.feet_at(shares)
    postures[:, p.STANCE] = _stances(first, second, feet, pace, steps)
    for part in (p.RISE, p.PITCH):
        feet[..., part] += mixed(keys, (first.feet[:, part], second.feet[:, part]), 0)
    demands["feet"] = feet_in_stance(postures, feet)
    striding = smoothstep(np.minimum(shares, 1 - shares) * len(steps.sides))
    ahead_m = demands["feet"][..., p.ANKLE_Z] * striding[:, None]
    demands["swing_m"] = 0.5 * ahead_m[:, ::-1]
    postures[:, [p.PELVIS_TURN, p.TWIST]] += np.outer(ahead_m @ (1, -1), (-0.08, 0.14))
    postures[:, p.KNEE] += 0.08 * striding
    for name, between in (("looks", 0.0), ("palms", 0.0), ("neck", eased(first).demand["neck"])):
        demands[name] = mixed(keys, (first.demand[name], second.demand[name]), between)
    looking = keys[1] * second.demand["looks"] / np.maximum(demands["looks"], 1e-9)
    demands["gaze_m"] = mixed((1 - looking, looking), (first.demand["gaze_m"], second.demand["gaze_m"]), 0)
    if first.off_feet and second.off_feet:
        for name in ("seat", "kneels"):
            demands[name] = mixed(keys, (first.demand[name], second.demand[name]), 0)
    if carries:
        _carry(first, second, pace, postures, demands, solids)
    for side in np.flatnonzero(demands["grips"][0] == 0).tolist():
        _reach(first, second, side, pace, postures, demands, solids)
    stiffness = np.tile(KEPT, (count, 1))
    stiffness[:, p.HAND_SHIFTS] = (8 / (pace.lifted((True, True)) + 0.02))[:, None]
    return _smoothly(human, demands, postures, stiffness, solids, pace)


def _smoothly(human: Human, demands: Demands, postures: Floats, stiffness: Floats, solids: Floats, pace: Pace) -> Acted:
    """Solve frames. What the body has to do to give way is spread over the frames around, and they are solved again."""
    solved, frames = solve(human, demands, postures, stiffness, solids, steps=_STEPS), len(postures) / pace.time_s[-1]
    for _pass in range(_PASSES * (np.abs(solved.postures - postures).max() > _GIVES)):
        given = gaussian_filter1d(solved.postures - postures, _GIVES_WAY_S * frames, axis=0)
        smooth = postures + 1.2 * given * pace.lifted((True, True))[:, None]
        solved = solve(human, demands, smooth, stiffness, solids, starts=smooth, steps=_STEPS)
    return Acted.of(solved, demands)


def _upright(key: Key, carries: bool) -> Floats:
    """The hips go back by as much as balances the load."""
    load_kg, posture = carries * key.demand["load_kg"].sum(), p.UPRIGHT.copy()
    posture[p.HIPS_AHEAD] -= 0.25 * key.demand["grips"].all() * load_kg / (load_kg + key.human.masses[:, 3].sum())
    return posture


def _stances(first: Key, second: Key, feet: Floats, pace: Pace, steps: Footsteps) -> Floats:
    """The body goes smoothly along between the feet."""
    stances, time_s = feet.mean(1)[:, [p.ANKLE_X, p.ANKLE_Z, p.YAW]], pace.time_s
    if steps.sides and len(time_s) > 2:
        step_s = min(STEP_S, time_s[-1] / len(steps.sides))
        stances = gaussian_filter1d(stances, 0.35 * step_s * len(time_s) / time_s[-1], axis=0, mode="nearest")
    off = [key.posture[p.STANCE] - stances[at] for key, at in ((first, 0), (second, -1))]
    for each in off:
        each[p.HEADING] = wrapped(each[p.HEADING])
    return np.asarray(stances + mixed(pace.shares, off, 0))


def _with_body(postures: Floats, offset_m: Floats) -> Floats:
    """Return the (frames, 3) track of a point that keeps its place in the stance."""
    return np.asarray(spot_of(postures) + spun(offset_m, postures[:, p.HEADING]))


def _carry(first: Key, second: Key, pace: Pace, postures: Floats, demands: Demands, solids: Floats) -> None:
    """Write the load and the hands on it."""
    human, grips, keys = first.human, first.demand["grips"], (first, second)
    loads = np.array([key.demand["load"] for key in keys])
    half_m, headings, yaws = loads[0, HALF], postures[:, p.HEADING], np.arctan2(loads[:, 7], loads[:, 6])
    on_load_m = [
        spun(key.demand["hands_m"] - load[CENTRE], -yaw) for key, load, yaw in zip(keys, loads, yaws, strict=True)
    ]
    grip_m = float(on_load_m[0][grips > 0, 1].mean())
    if grips.all():
        held_m = np.array([0, _CARRY_M * human.size - grip_m, human.front_m + half_m[2] + 0.05])
    else:
        held_m = _HANGING_M * human.size + (half_m[0] - 0.03, 0.04 - grip_m, 0)
        held_m[0] *= grips @ (1, -1)
    turns = headings[[0, -1]] + wrapped(yaws - headings[[0, -1]])
    yaws = mixed(pace.shares, turns, headings)
    clear_m = np.outer(pace.lifted((first.resting, second.resting)), _LIFT_M * UP)
    clear_m *= (1 - pace.shares[0] * (not first.resting) - pace.shares[1] * (not second.resting))[:, None]
    centres_m = path_m(pace, loads[:, CENTRE], _with_body(postures, held_m), 2 * half_m, yaws, clear_m, solids)
    along = smoothstep(pace.time_s / pace.time_s[-1])
    demands["load"], demands["load_kg"] = solids_at(centres_m, 2 * half_m, yaws), first.demand["load_kg"]
    demands["hands_m"] = centres_m[:, None] + spun(mixed((1 - along, along), on_load_m, 0), yaws[:, None])
    demands["palms"] = spun(spun(first.demand["palms"], -turns[0]), yaws[:, None])
    demands["grips"] = demands["guided"] = demands["firm"] = grips


def _reach(first: Key, second: Key, side: int, pace: Pace, postures: Floats, demands: Demands, solids: Floats) -> None:
    """Write the path of an empty hand."""
    keys, out = (first, second), 1 - 2 * side
    guided = [bool(key.demand["guided"][side]) for key in keys]
    if not any(guided):
        return
    hanging_m = solve(first.human, demands, postures, 0, steps=0).joints_m[:, HANDS[side]]
    ends_m = np.array(
        [
            key.demand["hands_m"][side] if used else hanging_m[at]
            for key, used, at in zip(keys, guided, (0, -1), strict=True)
        ]
    )
    shares, clear_m = pace.shares, 0 * hanging_m
    for key, share in zip(keys, shares, strict=True):
        away_m = (
            spun(np.array([out * _OPEN_M, 0, 0]), key.posture[p.HEADING]) * key.demand["grips"].all() + _LIFT_M * UP
        )
        clear_m += np.outer(pace.lifted((True, True)) * smoothstep(3 * share) * key.demand["firm"][side], away_m)
    hands_m: Floats
    if first.off_feet and second.off_feet:
        hands_m, apart_m = mixed(shares, ends_m, 0) + 2 * clear_m, np.ones(len(clear_m))
    else:
        hands_m = path_m(pace, ends_m, hanging_m, _HAND_M, postures[:, p.HEADING], clear_m, solids)
        apart_m = np.linalg.norm(hands_m - hanging_m, axis=1)
    near_key = np.maximum(*(share * used for share, used in zip(shares, guided, strict=True)))
    demands["hands_m"][:, side], demands["guided"][:, side] = (
        hands_m,
        smoothstep(np.maximum(apart_m / 0.2, 2 * near_key)),
    )
