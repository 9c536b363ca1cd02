"""What must hold of any simulated motion, measured on its skin and not on the balls that the simulator uses."""

import numpy as np

from ergodepth.core.solids import gaps_m, overlaps_m, solids_of, top_under
from ergodepth.ergonomics.angles import FEET
from ergodepth.ergonomics.timing import stretches
from ergodepth.results.scenery import props_at

ON_THE_FLOOR_M = 0.005


def foot_slide_m(result, frames=slice(None)) -> float:
    """Return the furthest that the ball of a foot moves while it stays on the floor."""
    feet_m, found_m = result.motion.joints_m[frames][:, FEET], 0.0
    for foot_m in feet_m.swapaxes(0, 1):
        for start, stop in stretches(foot_m[:, 1] < result.body.joints_m[FEET[0], 1] + ON_THE_FLOOR_M):
            found_m = max(found_m, np.linalg.norm(foot_m[start:stop, ::2] - foot_m[start, ::2], axis=1).max())
    return float(found_m)


def load_off_support_m(result) -> float:
    """Return the largest gap under a load that is not in the hands, or at the moments that it leaves or enters them."""
    found_m = 0.0
    for prop in (each for each in result.props if each.thing.mass_kg):
        for frame in (prop.start, prop.stop - 1):
            things = [*result.scene, *props_at(result, frame)]
            supports = solids_of(each for each in things if not each.mass_kg)
            for load in (each for each in things if each.mass_kg and each.sides_m == prop.thing.sides_m):
                bottom_m = np.array(load.place_m)
                found_m = max(found_m, abs(bottom_m[1] - top_under(supports, bottom_m, 0.05, bottom_m[1] + 0.1)))
    return found_m


def inside_m(result, frames) -> np.ndarray:
    """Return for some frames how deep the skin, or a load, is in a thing or the floor."""
    found_m = []
    for frame in frames:
        things = [*result.scene, *props_at(result, frame)]
        skin_m = result.body.posed(result.motion.rotvecs[frame], result.motion.joints_m[frame, 0])
        depths_m = [-gaps_m(solids_of(things), skin_m, 0.0, 0.0), -skin_m[:, 1].min()]
        for load in (each for each in things if each.mass_kg):
            depths_m += [overlaps_m(solids_of([load]), solids_of(each for each in things if each is not load))[0]]
        found_m.append(max(depths_m))
    return np.array(found_m)


def largest_jolt_m_per_s2(result, frames=slice(None)) -> float:
    """Return the greatest acceleration of the pelvis or the head."""
    joints_m, frame_s = result.motion.joints_m[frames][:, [0, 15]], np.median(np.diff(result.motion.time_s))
    return float(np.nanmax(np.linalg.norm(np.diff(joints_m, 2, axis=0), axis=2)) / frame_s**2)
