"""How near the fitted body comes to a file's points, to Vicon's own joint centres, and to a known truth.

python -m benchmarks.mocap.accuracy DATA
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import ergodepth as e
from benchmarks.mocap.takes import write_points
from ergodepth.capture.mocap.open import open_point_file
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.ergonomics.angles import measure
from ergodepth.pipeline.mocap.naming import naming_of

PARTS = ("Hip", "Knee", "Ankle", "Shoulder", "Elbow", "Wrist")
JOINTS = {f"{side[0]}{part}": e.Joint[f"{side}_{part.upper()}"] for side in ("LEFT", "RIGHT") for part in PARTS}


def cm(off_m):
    return f"{100 * np.nanmean(np.linalg.norm(off_m, axis=-1)):.1f}"


def lifting(path, scratch):
    take = np.load(path)
    sizes = ("stature_cm", 100 * take["stature_m"]), ("mass_kg", take["mass_kg"])
    task = Task(
        [TaskRow(kind="override", item=item, value=float(value), reason="-", assessor="-") for item, value in sizes]
    )
    result = e.analyze(write_points(scratch / "take.trc", take["names"], take["points_m"], 50), task=task)
    ours_m = {name: result.motion.joints_m[:, joint] for name, joint in JOINTS.items()}
    theirs_m = dict(zip(take["names"], take["points_m"].swapaxes(0, 1), strict=True))
    print(
        f"{path.stem}, cm from the points:",
        *(f"{part} {cm(ours_m[f'R{part}'] - theirs_m[f'R{part}'])}" for part in PARTS),
    )
    hands_m = [(1.3 * each["RWrist"] - 0.3 * each["RElbow"])[:, 1] for each in (ours_m, theirs_m)]
    trunks_deg = [np.degrees(np.arctan2(*(each["RShoulder"] - each["RHip"]).T[:2])) for each in (ours_m, theirs_m)]
    print(f"  at worst: hand's height {100 * np.abs(np.subtract(*hands_m)).max():.1f} cm,", end=" ")
    print(f"trunk's lean {np.abs(np.subtract(*trunks_deg)).max():.1f} degrees")


def plug_in_gait(path):
    """The centres from the skin's markers alone, against those that Vicon's model wrote in the same file."""
    file, centres = open_point_file(path), []
    for names in (
        file.names,
        [name * (name[1:] not in ("FEP", "FEO", "TIO", "HUP", "HUO", "RAO")) for name in file.names],
    ):
        naming = naming_of(path, names, None, None)
        centres.append(naming.landmarks(file.read([*naming.columns.values()]).positions / 1000))
    off_m = {
        part: [centres[0][key] - centres[1][key] for key in centres[0] if key.endswith(part.lower())] for part in PARTS
    }
    print("Plug-in Gait, cm from Vicon's centres:", *(f"{part} {cm(each)}" for part, each in off_m.items()))


def simulated(scratch):
    """Twelve joint centres of a work cycle with 5 mm of noise, and then the round trip of what was tracked in it."""
    cycle = e.work_cycle()
    truth, rate_hz = cycle.truth, round(1 / np.diff(cycle.truth.time_s).mean())
    points_m = truth.joints_m[:, [*JOINTS.values()]]
    points_m = points_m + np.random.default_rng(0).normal(0, 0.005, points_m.shape)
    result = e.analyze(write_points(scratch / "cycle.trc", [*JOINTS], points_m, rate_hz))
    angles = measure(truth.rotvecs, truth.joints_m, e.default_body(truth.sex).shaped(truth.betas).joints_m)[0]
    print(f"Simulated: all 24 joints {cm(result.motion.joints_m - truth.joints_m)} cm; degrees:", end=" ")
    for name in ("trunk_flexion", "trunk_twist", "upper_arm", "elbow_flexion", "knee_flexion"):
        off_deg = getattr(result.assessment.angles, f"{name}_deg") - getattr(angles, f"{name}_deg")
        print(f"{name} {np.nanmean(np.abs(off_deg)):.1f}", end=" ")
    named = np.isin(truth.posture, e.POSTURES)
    print(f"\n  postures right {np.mean(result.motion.posture[named] == truth.posture[named]):.2f}")
    tracked = e.analyze(cycle.recording)
    for suffix in (".trc", ".c3d", ".bvh"):
        e.export(tracked, scratch / f"out{suffix}")
        again = e.analyze(scratch / f"out{suffix}").motion
        both = (tracked.motion.sources == e.Source.MEASURED) & (again.sources == e.Source.MEASURED)
        off_mm = 1000 * np.linalg.norm(again.joints_m - tracked.motion.joints_m, axis=2)[both]
        kept = both.sum() / (tracked.motion.sources == e.Source.MEASURED).sum()
        print(
            f"Round trip by {suffix}: {off_mm.mean():.2f} mm, 99% within {np.quantile(off_mm, 0.99):.1f} mm;",
            f"{kept:.3f} of the measured joints",
        )


if __name__ == "__main__":
    data = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        for each in sorted((data / "lifting").glob("*.npz")):
            lifting(each, Path(folder))
        plug_in_gait(data / "motion/vicon_pig_stairs.c3d")
        simulated(Path(folder))
