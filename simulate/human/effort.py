"""What a posture costs, as terms whose squares are summed: its effort, and how far it misses what is asked."""

import math
from typing import Any

from ...core.arrays import Floats, Ints
from ...core.jit import lean_kernel
from ...core.solids import bounds_m, distance_m, may_touch, overlap_m
from ...core.units import GRAVITY_M_S2
from . import posture as p
from .limbs import (
    ANKLE,
    ELBOW,
    FOOT,
    GAZE_PITCH,
    HAND,
    HEAD,
    HIP,
    KNEE,
    NECK,
    PELVIS,
    SHOULDER,
    SPINE,
    STRETCH,
    WRIST,
    axes_of,
    hand_shift_m,
    place_of,
    point,
)
from .posture import Human
from .vectors import WORLD, Vector, dot, length, minus, plus, put, row, turned, unit, within
from .weights import Weights

EFFORTS, SHORT, TOPPLES, OFF_SEAT, OFF_LOCK, OTHER, TERMS = 0, 20, 22, 24, 27, 31, 41
"""Where each group of terms begins. After the last come two for the load, and one for each ball of the body."""
FIRMLY = 200.0
"""The weight of each metre by which a demand is missed."""
MARGIN_M = 0.015
"""The balls keep this far from things, since the skin may lie a little outside them."""
_SOLE_M = 0.04
"""The centre of mass may lie this far beyond the ankles and the balls of the feet."""
_SPINE_PER_TILT, _ANKLE_BENDS, _HIP_BENDS, _HAMSTRING = 0.55, 0.62, 2.2, 0.7
"""In radians: the spine's share of a bow; the limits of an ankle and a hip; and where the hamstrings tighten."""
_UPRIGHT_KNEE, _LEAN_PER_KNEE = 0.5, 0.35
"""Nobody squats bolt upright. Beyond the first flexion of the knees, the trunk leans by this share of the rest."""
_KNEE_M, _FOLDED, _PRESSED_M = 0.055, 0.3, 0.015
"""A knee joint's height on the floor; the shortest that an arm folds to; and how far an arm presses into the body."""
_SQUAT_KNEE_M = 0.15
"""In the deepest squat a knee is this far above its ankle."""
_SIGHT_M, _SIGHT_POINTS = 0.05, 6
_CLOSE_M = 0.002
_LOAD, _SIGHT = -1, -2
"""These stand for a ball in a list of pairs."""


@lean_kernel
def _fill_moments(human: Human, weights: Weights, demand: Any, pose: Floats, sums: Floats, terms: Floats) -> Vector:
    """Write the static moments as shares of strength, and return the centre of mass of the body and the load.

    ``sums`` takes the first moment and the mass of all, of the upper body, of each arm and of each forearm.
    """
    sums[:] = 0.0
    for at in range(len(human.masses) + 2):
        if at < 2:
            bone, mass_kg, centre_m = HAND + at, demand.load_kg[at], place_of(pose, HAND + at)
        else:
            bone, mass_kg = human.mass_bones[at - 2], human.masses[at - 2, 3]
            centre_m = point(pose, bone, row(human.masses, at - 2))
        for group in range(6):
            beyond = bone >= (ELBOW if group > 3 else SHOULDER) and bone % 2 == group % 2
            if beyond if group > 1 else not group or bone >= NECK or (bone and bone % 3 == 0):
                put(sums, group, plus(row(sums, group), centre_m, mass_kg))
                sums[group, 3] += mass_kg
    for group, joint in enumerate((SPINE, SHOULDER, SHOULDER + 1, ELBOW, ELBOW + 1)):
        x, _y, z = plus(row(sums, group + 1), place_of(pose, joint), -sums[group + 1, 3])
        kind = (group + 1) // 2
        weight = (weights.back, weights.shoulder, weights.elbow)[kind] * GRAVITY_M_S2 / human.strengths_nm[kind]
        terms[EFFORTS + 2 * group], terms[EFFORTS + 2 * group + 1] = weight * x, weight * z
    return plus((0.0, 0.0, 0.0), row(sums, 0), 1 / sums[0, 3])


@lean_kernel
def _fill_balance(posture: Floats, demand: Any, pose: Floats, centre_m: Vector, terms: Floats) -> tuple[float, float]:
    """Write how far the centre of mass is outside the feet, and return how far it is from their middle."""
    stance = turned(WORLD, (0.0, posture[p.HEADING], 0.0))
    off_left_m = off_ahead_m = 0.0
    for axis in range(2):
        least_m, most_m = math.inf, -math.inf
        for at in range(4):
            kneels = at > 1 and demand.kneels[at - 2] > 0
            joint = (KNEE if kneels else FOOT if at > 1 else ANKLE) + at % 2
            at_m = dot(stance[2 * axis], minus(centre_m, place_of(pose, joint)))
            least_m, most_m = min(least_m, at_m), max(most_m, at_m)
        terms[TOPPLES + axis] = FIRMLY / 4 * demand.balanced * max(least_m - _SOLE_M, -most_m - _SOLE_M, 0.0)
        off_left_m, off_ahead_m = off_ahead_m, demand.balanced * (least_m + most_m) / 2
    return off_left_m, off_ahead_m


@lean_kernel
def fill_terms(
    human: Human,
    weights: Weights,
    posture: Floats,
    demand: Any,
    pose: Floats,
    seen: Floats,
    sums: Floats,
    terms: Floats,
) -> None:
    """Write the first ``TERMS``."""
    centre_m = _fill_moments(human, weights, demand, pose, sums, terms)
    off_left_m, off_ahead_m = _fill_balance(posture, demand, pose, centre_m, terms)
    trunk = unit(minus(place_of(pose, NECK), place_of(pose, PELVIS)))
    lean = posture[p.TILT] + 0.6 * posture[p.BEND]
    standing = demand.balanced * (demand.kneels[0] + demand.kneels[1] == 0)
    given = weights.squatting_knee if demand.squats > 0 else weights.stooping_knee
    knee_weight = standing * weights.free_knee * (given / weights.free_knee) ** abs(demand.squats)
    terms[10], terms[11] = weights.sway * off_left_m, weights.sway * off_ahead_m
    terms[12] = lean * (weights.lean if lean > 0 else weights.leaning_back)
    terms[13] = weights.rhythm * (posture[p.BEND] - _SPINE_PER_TILT * posture[p.TILT])
    terms[14] = knee_weight * (posture[p.KNEE] - weights.easy_knee)
    terms[15] = weights.gaze * demand.looks * seen[GAZE_PITCH]
    knees = hamstrings = stretched = raised = 0.0
    for side in range(2):
        pelvis, shank, foot = axes_of(pose, PELVIS), axes_of(pose, KNEE + side), axes_of(pose, ANKLE + side)
        _left, up, ahead = within(pelvis, minus(place_of(pose, KNEE + side), place_of(pose, HIP + side)))
        hip = math.atan2(ahead, -up)
        hamstrings += standing * max(hip - 0.8 * posture[p.KNEE] - _HAMSTRING, 0.0)
        knees += standing * max(dot(minus(place_of(pose, KNEE + side), centre_m), foot[2]), 0.0)
        stretched += demand.firm[side] * min(seen[STRETCH + side], 1.0) ** 8
        arm = unit(minus(place_of(pose, ELBOW + side), place_of(pose, SHOULDER + side)))
        raised += demand.firm[side] * (1 + dot(arm, trunk))
        terms[SHORT + side] = FIRMLY / 2 * demand.firm[side] * max(seen[STRETCH + side] - 0.997, 0.0)
        for axis in range(2):
            off_m = pose[4 * (ANKLE + side) + 3, 2 * axis] - demand.locks[side, axis]
            terms[OFF_LOCK + 2 * side + axis] = FIRMLY * demand.locks[side, 2] * off_m
        terms[OTHER + side] = 10 * max(math.asin(min(dot(shank[1], foot[2]), 1.0)) - _ANKLE_BENDS, 0.0)
        terms[OTHER + 2 + side] = 10 * max(hip - _HIP_BENDS, 0.0)
        terms[OTHER + 4 + side] = 20 * max(_FOLDED - seen[STRETCH + side], 0.0)
        knee_m, ankle_m = place_of(pose, KNEE + side)[1], place_of(pose, ANKLE + side)[1]
        off_m = demand.kneels[side] * (knee_m - _KNEE_M) + standing * max(ankle_m + _SQUAT_KNEE_M - knee_m, 0.0)
        terms[OTHER + 6 + side] = FIRMLY / 2 * off_m
    terms[16] = weights.knee * knees * sums[0, 3] * GRAVITY_M_S2 / (2 * human.strengths_nm[3])
    terms[17], terms[18], terms[19] = (
        weights.hamstring * hamstrings,
        weights.stretch * stretched,
        weights.raised_arm * raised,
    )
    for at in range(EFFORTS, SHORT):
        terms[at] *= demand.effort
    for axis in range(3):
        hips_m = (pose[4 * HIP + 3, axis] + pose[4 * HIP + 7, axis]) / 2
        # Whatever is sat on has the last word on the height.
        terms[OFF_SEAT + axis] = FIRMLY / (1 + 9 * (axis == 1)) * demand.seat[3] * (hips_m - demand.seat[axis])
    apart_m = math.hypot(posture[p.SPOT_X] - demand.nearest[0], posture[p.SPOT_Z] - demand.nearest[1])
    terms[OTHER + 8] = FIRMLY * max(demand.nearest[2] - apart_m, 0.0)
    terms[OTHER + 9] = 20 * standing * max(_LEAN_PER_KNEE * (posture[p.KNEE] - _UPRIGHT_KNEE) - max(lean, 0.0), 0.0)


@lean_kernel
def _depth_m(human: Human, balls_m: Floats, solids: Floats, ball: int, other: int) -> float:
    """Return how deep a ball is in a solid, or in the ball ``-other - 1``. The first solid is the load."""
    bone, radius_m = human.ball_bones[ball], human.balls_m[ball, 3]
    if other < 0:
        own = human.ball_bones[-other - 1]
        apart_m = length(minus(row(balls_m, ball), row(balls_m, -other - 1))) + _PRESSED_M
        return (radius_m + human.balls_m[-other - 1, 3] - apart_m) / 10 if bone >= ELBOW and own < NECK else -1.0
    if not other and solids[0, 3] == 0:
        return -1.0
    margin_m = 0.0 if bone >= (WRIST if other else ELBOW) else MARGIN_M  # Hands touch things, and press a load.
    margin_m -= _PRESSED_M / 3 * (bone >= WRIST and not other)
    return float(radius_m + margin_m - distance_m(solids, other, balls_m[ball, 0], balls_m[ball, 1], balls_m[ball, 2]))


@lean_kernel
def fill_collisions(
    human: Human, weights: Weights, posture: Floats, demand: Any, pose: Floats, solids: Floats, balls_m: Floats,
    pairs: Ints, count: int, terms: Floats,
) -> int:  # fmt: skip
    """Write the terms after ``TERMS``. The first solid is overwritten with the load.

    With a negative ``count``, all is compared and the ``pairs`` that touch are listed. Return how many there are.
    Otherwise only so many pairs are compared, which is enough for a posture that differs by a hair.
    """
    side = int(demand.grips[0] == 0)
    for at in range(8):
        solids[0, at] = demand.load[at]
    put(solids, 0, plus(row(solids, 0), hand_shift_m(posture, demand, side), demand.grips[side]))
    balls = len(human.ball_bones)
    for ball in range(balls):
        put(balls_m, ball, point(pose, human.ball_bones[ball], row(human.balls_m, ball)))
        on_floor = KNEE <= human.ball_bones[ball] <= FOOT + 1 and human.ball_bones[ball] % 3
        terms[TERMS + 2 + ball] = 0.0 if on_floor else FIRMLY * max(human.balls_m[ball, 3] - balls_m[ball, 1], 0.0)
    eyes_m = point(pose, HEAD, (0.0, 0.05, 0.1))
    if count < 0:
        count = _fill_pairs(human, demand, eyes_m, solids, balls_m, pairs)
    deepest_m, hidden_m = solids[0, 4] - solids[0, 1], 0.0
    for at in range(count):
        ball, other = pairs[at, 0], pairs[at, 1]
        if ball == _LOAD:
            deepest_m = max(deepest_m, overlap_m(solids, 0, solids, other))
        elif ball == _SIGHT:
            hidden_m += _hidden_m(demand, eyes_m, solids, other, _SIGHT_M)
        else:
            depth_m = _depth_m(human, balls_m, solids, ball, other)
            terms[TERMS + 2 + ball] = max(terms[TERMS + 2 + ball], FIRMLY * depth_m)
    terms[TERMS] = FIRMLY * max(deepest_m, 0.0) * (solids[0, 3] > 0)
    terms[TERMS + 1] = weights.sight * demand.effort * demand.looks * hidden_m
    return count


@lean_kernel
def _hidden_m(demand: Any, eyes_m: Vector, solids: Floats, other: int, width_m: float) -> float:
    """Return how far points along the line of sight come within a width of a solid, in sum."""
    way_m, hidden_m = minus((demand.gaze_m[0], demand.gaze_m[1] + _SIGHT_M, demand.gaze_m[2]), eyes_m), 0.0
    for at in range(_SIGHT_POINTS * (demand.effort * demand.looks > 0)):
        x, y, z = plus(eyes_m, way_m, (at + 1) / (_SIGHT_POINTS + 2))
        hidden_m += max(width_m - distance_m(solids, other, x, y, z), 0.0)
    return hidden_m


@lean_kernel
def _fill_pairs(human: Human, demand: Any, eyes_m: Vector, solids: Floats, balls_m: Floats, pairs: Ints) -> int:
    """Pair each ball, the load and the line of sight with all that it nearly touches, and count the pairs."""
    count, balls = 0, len(human.ball_bones)
    low_m, high_m = bounds_m(balls_m, human.balls_m[:, 3], MARGIN_M + _CLOSE_M)
    for ball in range(balls):
        for other in range(-balls * (human.ball_bones[ball] >= ELBOW), 1):
            count = _listed(pairs, count, ball, other, _depth_m(human, balls_m, solids, ball, other) > -_CLOSE_M)
    for other in range(1, len(solids)):
        if solids[0, 3] > 0:
            count = _listed(pairs, count, _LOAD, other, overlap_m(solids, 0, solids, other) > -_CLOSE_M)
        count = _listed(pairs, count, _SIGHT, other, _hidden_m(demand, eyes_m, solids, other, _SIGHT_M + _CLOSE_M) > 0)
        for ball in range(balls * may_touch(solids, other, low_m, high_m)):
            count = _listed(pairs, count, ball, other, _depth_m(human, balls_m, solids, ball, other) > -_CLOSE_M)
    return count


@lean_kernel
def _listed(pairs: Ints, count: int, one: int, other: int, touches: bool) -> int:
    if touches and count < len(pairs):
        pairs[count, 0], pairs[count, 1] = one, other
        return count + 1
    return count
