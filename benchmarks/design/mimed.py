"""A simulated lift with empty hands, and the scene in which it is a rehearsal."""

from dataclasses import replace

import numpy as np

from ergodepth import Thing, handling
from ergodepth.ergonomics.angles import HANDS, facing

SAME_LEVEL_M = 0.05


def box_at(centre_m, size_m, hands_m) -> Thing:
    ahead = facing(*hands_m)
    place_m = tuple((centre_m - (0, size_m[1] / 2, 0)).tolist())
    return Thing("box", place_m, np.degrees(np.arctan2(ahead[0], ahead[2])), tuple(size_m), "Box", mass_kg=10)


def stands_under(*boxes: Thing) -> list[Thing]:
    """Each is 10 cm wider and deeper than its box."""
    return [
        Thing("stand", (x, 0, z), box.turn_deg, (box.sides_m[0] + 0.1, y, box.sides_m[2] + 0.1))
        for box in boxes
        for x, y, z in [box.place_m]
        if y > SAME_LEVEL_M
    ]


def as_tracked(things, truth) -> tuple[Thing, ...]:
    """Move things from the simulator's world into the tracker's, whose camera is over the origin and looks along -Z."""
    world_from_camera = truth.placements[0].world_from_camera
    eye_m, (x, _y, z) = world_from_camera[:3, 3] * (1, 0, 1), world_from_camera[:3, 2]
    turned = Thing("box", turn_deg=180 - np.degrees(np.arctan2(x, z)))
    return tuple(
        replace(
            each,
            place_m=tuple((turned.rotmat @ (each.place_m - eye_m)).tolist()),
            turn_deg=each.turn_deg + turned.turn_deg,
        )
        for each in things
    )


def mimed(seed: int, shot):
    """Return the recording, the box and its stands, and the true move; or None for a lift with one hand.

    A move is the times of its ends, and the height of the box's bottom at the second. Things are in the truth's world.
    """
    loaded = handling(seed, shot)
    truth, (lift,) = loaded.truth, loaded.lifts
    held = np.flatnonzero(np.isfinite(truth.load_m[:, 0, 0]))[[0, -1]]
    if np.ptp(np.linalg.norm(truth.joints_m[held[0], HANDS] - truth.load_m[held[0], 0], axis=1)) > 0.05:
        return None
    ends = [box_at(*truth.load_m[frame], truth.joints_m[frame, HANDS]) for frame in held]
    move = lift.origin.time_s, lift.destination.time_s, ends[1].place_m[1]
    return handling(seed, shot, loaded=False), (ends[0], *stands_under(*ends)), move
