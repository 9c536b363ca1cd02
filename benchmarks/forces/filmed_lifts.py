"""Real lifts over a force plate, filmed through each simulated sensor: the back's moment, and H and V.

python -m benchmarks.forces.filmed_lifts LIFTING [--sensor NAME] [--keep FOLDER]

LIFTING holds the takes of the box-lifting data set as .npz files. The motion, the box's path and the moment are real.
The depth is synthetic: a body in random clothes is fitted to the markers, and filmed with the box and a table from the
front, the side and between. The product is told only the load, the stature and the mass.

The moment's error is that of each lift's peak, against the plate's. H is from between the ankles to the middle of the
box's markers, and V is the height of the hand. `--keep` stores the tracked takes for the next run.
"""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.scores.actions import tracked
from ergodepth import Result, analyze
from ergodepth.body.kinematics import slerp, to_rotmats, to_rotvecs
from ergodepth.body.stance import Y, turn
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.simulate.cameras import SENSORS
from ergodepth.simulate.clothing import dress
from ergodepth.simulate.filming import Performance, film
from ergodepth.simulate.human.moves import RATE_HZ
from ergodepth.simulate.movement import Movement
from ergodepth.simulate.props import box
from ergodepth.simulate.shot import SMALL, Shot, realsense_lens

VIEWS = {"front": 0, "between": 45, "side": 90}
BOX_M = (0.46, 0.26, 0.34)
"""The data set gives no size. This one puts the hands on its sides."""
FACING = turn(Y, 90)
"""Turns the data set's people, who face -X, to face +Z."""
AROUND_S, FOUND_WITHIN_S = 0.5, 1.0


def task_of(take: dict) -> Task:
    sizes = {"stature_cm": 100 * float(take["stature_m"]), "mass_kg": float(take["mass_kg"])}
    given = (
        TaskRow(kind="override", item=item, value=value, reason="Measured", assessor="A")
        for item, value in sizes.items()
    )
    return Task((TaskRow(load_kg=float(take["load_kg"])), *given))


def from_markers(take: dict) -> Result:
    """Return the result of the markers themselves, by way of a TRC file."""
    names, frames, rate = take["names"], len(take["time_s"]), round(1 / np.diff(take["time_s"]).mean())
    head = [
        "PathFileType\t4\t(X/Y/Z)\ttake.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        f"{rate}\t{rate}\t{frames}\t{len(names)}\tm",
        "Frame#\tTime\t" + "\t\t\t".join(names),
        "\t\t" + "\t".join(f"{axis}{at + 1}" for at in range(len(names)) for axis in "XYZ"),
    ]
    rows = np.column_stack([np.arange(frames) + 1, take["time_s"], take["points_m"].reshape(frames, -1)])
    with tempfile.TemporaryDirectory() as scratch:
        np.savetxt(path := Path(scratch, "take.trc"), rows, "%.4f", "\t", header="\n".join(head), comments="")
        return analyze(path, task=task_of(take))


def performance_of(take: dict, fitted: Result, seed: int) -> Performance:
    motion, rotvecs = fitted.motion, fitted.motion.rotvecs.copy()
    ankles_m = take["points_m"][0, np.char.endswith(take["names"], "Ankle")].mean(0) * (1, 0, 1)
    fitted_ankles_m = motion.joints_m[0, [7, 8]].mean(0) * (1, 0, 1)
    ahead = np.cross(motion.joints_m[:, 1] - motion.joints_m[:, 2], (0, 1, 0)).mean(0)
    heading = turn(Y, -np.degrees(np.arctan2(ahead[0], ahead[2])))
    rotvecs[:, 0] = to_rotvecs(heading @ to_rotmats(rotvecs[:, 0]))
    place = np.interp(np.arange(0, motion.time_s[-1], 1 / RATE_HZ), motion.time_s, np.arange(len(rotvecs)))
    before, share = place.astype(int).clip(max=len(rotvecs) - 2), place % 1

    def at_rate(values: np.ndarray) -> np.ndarray:
        return values[before] + share[:, None] * (values[before + 1] - values[before])

    pelvis_m = at_rate((motion.joints_m[:, 0] - fitted_ankles_m) @ heading.T)
    box_m = at_rate((take["box_m"] - ankles_m) @ FACING.T) * (0, 1, 1)
    box_m[:, 1] += BOX_M[1] / 2 - np.quantile(box_m[:, 1], 0.1)
    high = box_m[:, 1] > np.quantile(box_m[:, 1], 0.7)
    top_m, out_m = np.median(box_m[high, 1]) - BOX_M[1] / 2, np.median(box_m[high, 2]) + 0.12
    legs = [box((x_m, top_m / 2, out_m + z_m), (0.04, top_m, 0.04)) for x_m in (-0.32, 0.32) for z_m in (-0.17, 0.17)]
    table = np.concatenate([box((0, top_m - 0.015, out_m), (0.7, 0.03, 0.42)), *legs])
    movement = Movement(slerp(rotvecs[before], rotvecs[before + 1], share[:, None]), pelvis_m)
    boxes = np.array([box(centre_m, BOX_M) for centre_m in box_m])
    return Performance(dress(fitted.body, np.random.default_rng(seed)), movement, table, boxes)


def shot_of(sensor: str, direction_deg: float) -> Shot:
    lens, distance_m = (realsense_lens(424, 240), 2.6) if "realsense" in sensor else (SMALL, 3.2)
    return Shot(lens, 15, SENSORS[sensor], 1.6, distance_m, direction_deg, aim_m=(0, 0.85, 0.3))


def misses(take: dict, result: Result) -> dict[str, list[float]]:
    """Return the signed misses of every true lift."""
    time_s, points_m = take["time_s"], dict(zip(take["names"], take["points_m"].swapaxes(0, 1), strict=True))
    work, found = replace(result, task=task_of(take)).assessment, defaultdict(list)
    v_m = (points_m["RWrist"] + 0.3 * (points_m["RWrist"] - points_m["RElbow"]))[:, 1]
    h_m = np.abs(take["box_m"] - points_m["RAnkle"])[:, 0]
    for start, stop in np.flatnonzero(np.diff(take["reference_held"])).reshape(-1, 2):
        true, ours = (
            (each > time_s[start] - AROUND_S) & (each < time_s[stop] + AROUND_S) for each in (time_s, work.time_s)
        )
        peak_nm = np.nan_to_num(work.back.moment_nm[ours]).max()
        found["moment"].append(100 * (peak_nm / take["reference_moment_nm"][true].max() - 1))
        near = [lift for lift in work.lifts if abs(lift.origin.time_s - time_s[start]) < FOUND_WITHIN_S][:1]
        found["found"].append(100 * len(near))
        for end, frame in ((end, at) for lift in near for end, at in ((lift.origin, start), (lift.destination, stop))):
            found["h"].append(100 * (end.h_m - h_m[frame]))
            found["v"].append(100 * (end.v_m - v_m[frame]))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lifting", type=Path)
    parser.add_argument("--sensor", choices=SENSORS, action="append")
    parser.add_argument("--keep", type=Path)
    args, table = parser.parse_args(), defaultdict(lambda: defaultdict(list))
    for seed, path in enumerate(sorted(args.lifting.glob("*.npz")), 1):
        take = dict(np.load(path))
        results = {("markers", ""): from_markers(take)}
        performance = performance_of(take, results["markers", ""], seed)
        for sensor, view in ((sensor, view) for sensor in args.sensor or SENSORS for view in VIEWS):
            recording = film(performance, shot_of(sensor, VIEWS[view])).recording
            results[sensor, view] = tracked(recording, args.keep and args.keep / f"{path.stem}-{sensor}-{view}")
        for key, result in results.items():
            for name, values in misses(take, result).items():
                table[key][name] += values
    print(
        "| sensor | view | found, % | peak moment, % | its bias | H, cm | its bias | V, cm | its bias |\n"
        + "|---" * 9
        + "|"
    )
    for key, found in table.items():
        errors = (np.array(found[name] or [np.nan]) for name in ("moment", "h", "v"))
        cells = [f"{np.abs(each).mean():.1f} | {each.mean():+.1f}" for each in errors]
        print("|", " | ".join([*key, f"{np.mean(found['found']):.0f}", *cells]), "|")


if __name__ == "__main__":
    main()
