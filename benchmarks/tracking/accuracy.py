"""The tracker against exact truth, on synthetic depth of performers and bodies that it was not trained on.

python -m benchmarks.tracking.accuracy MOCAP_FOLDER [--causal] [--takes N] [--sensor NAME] [--clear-only]
    [--above-deg N]

Prints error by posture and by view, how well confidence foretells it, and our repair beside four simpler ones.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ergodepth.body.kinematics import forward_kinematics, slerp
from ergodepth.body.stance import turned_whole
from ergodepth.capture.arrays import ArrayRecording
from ergodepth.core.joints import PARENTS, Source
from ergodepth.core.joints import Joint as J
from ergodepth.core.motion import Motion
from ergodepth.core.postures import POSTURES
from ergodepth.ergonomics.angles import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, facing, measure
from ergodepth.pipeline.offline.recording import track
from ergodepth.pipeline.settings import TrackSettings, tracked_body
from ergodepth.posture.descriptor import heading
from ergodepth.posture.model import load_model
from ergodepth.simulate.cameras import OTHER_SENSORS, SENSORS
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import SMALL, Shot
from ergodepth.simulate.tour import posture_tour
from training.tracker.mocap import read_clips
from training.tracker.takes import captured

FIRST_SEED = 9000
EVERY_SENSOR = SENSORS | OTHER_SENSORS
BOARD_M, BOARD_EVERY_S = 0.7, 1.5
"""A board that hides the legs comes and goes."""
LOST = (7, 24)
"""So many frames of every so many are lost."""
ANGLES = {
    "trunk": ("trunk_flexion_deg", [[J.PELVIS], [J.NECK]]),
    "upper arm": ("upper_arm_elevation_deg", [SHOULDERS, ELBOWS]),
    "elbow": ("elbow_flexion_deg", [ELBOWS, WRISTS]),
    "knee": ("knee_flexion_deg", [KNEES, ANKLES]),
}


@dataclass(frozen=True, eq=False)
class Take:
    kind: str
    """``clear``, ``board`` or ``lost``."""
    recording: ArrayRecording
    truth: Motion
    rest_joints_m: np.ndarray
    visible: np.ndarray
    """(frames, 24) truly."""
    stature_m: float


def takes(mocap_folder: Path, count: int, sensor: str, above_deg: float | None, *, clear_only: bool) -> Iterator[Take]:
    """Motion capture, tours of the seven postures and work cycles in turn, from all round."""
    clips = [clip for clip in read_clips(mocap_folder, held_out=True) if "sit" not in clip.description]
    makers = [
        lambda seed, shot: captured(clips[seed % len(clips)], seed, shot),
        lambda seed, shot: posture_tour(seed=seed, shot=shot, hold_s=0.7),
        lambda seed, shot: work_cycle(seed, [("lift", "bend"), ("squat", "kneel", "crawl")][seed % 2], shot),
    ]
    for index in range(count):
        seed, rng = FIRST_SEED + index, np.random.default_rng(index)
        place = {"height_m": rng.uniform(0.8, 2.3), "distance_m": rng.uniform(2.9, 3.7)}
        if above_deg:
            rise_m, run_m = place["distance_m"] * np.sin(np.radians([above_deg, 90 - above_deg]))
            place = {"height_m": Shot.aim_m[1] + rise_m, "distance_m": run_m}
        shot = Shot(
            SMALL, sensor=EVERY_SENSOR.get(sensor, Shot.sensor), direction_deg=(0, 90, 180, -90)[index % 4], **place
        )
        filmed, boarded = (makers[index % 3](seed, each) for each in (shot, replace(shot, board_m=BOARD_M)))
        time_s, frames = filmed.truth.time_s, np.arange(len(filmed.recording))
        depth = np.array([frame.depth for frame in filmed.recording.frames()])
        visible = np.array([filmed.visible(frame) for frame in frames])
        # The trunk's joints lie too deep for a ray to tell, so they count as seen unless the room hides them.
        visible[:, [J.PELVIS, J.NECK, *SHOULDERS]] = filmed.in_view[:, [J.PELVIS, J.NECK, *SHOULDERS]]
        for kind in ("clear", ("board", "lost")[index // 3 % 2])[: 2 - clear_only]:
            if kind == "board":
                there = time_s // BOARD_EVERY_S % 2 == 1
                depth, visible = depth.copy(), visible & (boarded.in_view | ~there[:, None])
                depth[there] = [boarded.recording.frame(frame).depth for frame in frames[there]]
            elif kind == "lost":
                there = (frames % LOST[1] >= LOST[1] - LOST[0] - 1) & (frames % LOST[1] < LOST[1] - 1)
                there[-LOST[1] :] = False
                depth, visible = depth * ~there[:, None, None], visible & ~there[:, None]
            recording = ArrayRecording(depth, filmed.recording.depth_unit_m, SMALL, time_s)
            yield Take(kind, recording, filmed.truth, filmed.body.joints_m, visible, filmed.body.stature_m)


def errors_m(joints_m: np.ndarray, motion: Motion, truth: Motion) -> np.ndarray:
    """In the camera frame, since the tracker chooses its own origin. A missing joint counts as 1 m."""
    true_from_ours = truth.placements[0].world_from_camera @ np.linalg.inv(motion.placements[0].world_from_camera)
    moved_m = joints_m @ true_from_ours[:3, :3].T + true_from_ours[:3, 3]
    return np.fmin(np.linalg.norm(moved_m - truth.joints_m, axis=-1), 1.0)


def views(truth: Motion) -> np.ndarray:
    to_camera = (truth.placements[0].world_from_camera[:3, 3] - truth.joints_m[:, J.PELVIS]) * (1, 0, 1)
    cosine = (facing(*truth.joints_m[:, HIPS].swapaxes(0, 1)) * to_camera).sum(1) / np.linalg.norm(to_camera, axis=1)
    return np.select([cosine > 0.707, cosine < -0.707], ["front", "back"], "side")


def simpler_repairs(motion: Motion, rest_m: np.ndarray) -> dict[str, np.ndarray]:
    """The (frames, 24, 3) joints of other ways to fill what the tracker did not measure."""
    frames, fitted = np.arange(len(motion.time_s))[:, None], motion.unrepaired_rotvecs
    good = motion.sources == Source.MEASURED
    good[:, PARENTS[4:]] &= good[:, 4:]  # A rotation is known if the joint that it moves is.
    good[:, J.PELVIS] = np.isfinite(fitted[:, 0, 0])
    before = np.maximum.accumulate(np.where(good, frames, -1))
    after = np.minimum.accumulate(np.where(good, frames, len(frames))[::-1])[::-1]
    before = np.where(before < 0, np.where(after < len(frames), after, frames), before)
    after = np.where(after < len(frames), after, before)
    share = (frames - before) / np.maximum(after - before, 1) * (after > before)
    held, next_good = (fitted[ends, np.arange(24)] for ends in (before, after))
    held_m, next_m = (motion.joints_m[ends[:, 0], J.PELVIS] for ends in (before, after))
    templates, whole = load_model().templates, fitted[before[:, 0]].copy()
    for frame in np.flatnonzero(~good.all(1) & np.isin(motion.posture, templates.postures)):
        turn = heading(motion.joints_m[before[frame, 0]])
        whole[frame] = turned_whole(templates.rotvecs[templates.postures == motion.posture[frame]][0], turn)
    poses = {
        "no repair": (fitted, held_m),
        "hold the last pose": (held, held_m),
        "interpolation alone": (slerp(held, next_good, share), held_m + share[:, :1] * (next_m - held_m)),
        "whole-body template": (whole, held_m),
    }
    return {name: forward_kinematics(rotvecs, rest_m, pelvis_m)[1] for name, (rotvecs, pelvis_m) in poses.items()}


def gather(take: Take, settings: TrackSettings, table: dict, repairs: dict, calibration: list) -> float:
    """Add a take's errors to the three collections, and return the error of its stature."""
    motion, truth = track(take.recording, settings), take.truth
    rest_m, error_m = tracked_body(motion, settings).joints_m, errors_m(motion.joints_m, motion, truth)
    ours = measure(motion.rotvecs, motion.joints_m, rest_m)[0]
    true = measure(truth.rotvecs, truth.joints_m, take.rest_joints_m)[0]
    hips = np.diff(truth.joints_m[:, HIPS], axis=1)[:, 0]
    true.trunk_flexion_deg[np.abs(hips[:, 1]) > 0.7 * np.linalg.norm(hips, axis=1)] = (
        np.nan
    )  # On a side it has no meaning.
    calibration.append(np.stack([motion.confidence.ravel(), error_m.ravel() < 0.1], 1))
    groups = {"legs hidden": ~take.visible[:, KNEES + ANKLES].any(1)} if take.kind == "board" else {}
    if take.kind == "clear":
        groups = {name: (truth.posture == name) & (truth.posture_confidence > 0) for name in POSTURES}
        groups |= {name: views(truth) == name for name in ("front", "side", "back")} | {"all": truth.time_s >= 0}
    for group, frames in groups.items():
        table[group]["frames"].append(frames[frames])
        table[group]["all joints"].append(error_m[frames].ravel())
        table[group]["seen joints"].append(error_m[frames][take.visible[frames]])
        for name, (field, ends) in ANGLES.items():
            misses = np.atleast_2d(getattr(ours, field) - getattr(true, field)).T
            table[group][name].append(misses[frames[:, None] & take.visible[:, ends].all(1) & np.isfinite(misses)])
    limbs = {"clear": ELBOWS + WRISTS, "board": KNEES + ANKLES, "lost": list(J)}[take.kind]
    hidden = ~take.visible & np.isin(np.arange(24), limbs) & (motion.sources != Source.MEASURED)
    hidden &= motion.lost[:, None] if take.kind == "lost" else True
    for name, joints_m in {"ours": motion.joints_m, **simpler_repairs(motion, rest_m)}.items():
        repairs[name][take.kind].append(errors_m(joints_m, motion, truth)[hidden])
    return tracked_body(motion, settings).stature_m - take.stature_m


def report(all_takes: Iterator[Take], settings: TrackSettings) -> None:
    table, repairs, calibration = defaultdict(lambda: defaultdict(list)), defaultdict(lambda: defaultdict(list)), []
    misses_m = [gather(take, settings, table, repairs, calibration) for take in all_takes]
    print(f"The stature errs by {100 * np.abs(misses_m).mean():.1f} cm on average.\n")
    print("| | frames | all joints, mm | seen joints, mm |", " | ".join(f"{name}, °" for name in ANGLES), "|")
    print("|---" * (4 + len(ANGLES)) + "|")
    for group, columns in table.items():
        frames, *values = (np.concatenate(parts) for parts in columns.values())
        cells = [f"{1000 * v.mean():.0f}" if len(v) else "" for v in values[:2]]
        cells += [f"{np.sqrt((v**2).mean()):.1f}" if len(v) else "" for v in values[2:]]
        print(f"| {group} | {len(frames)} |", " | ".join(cells), "|")
    print("\n| mean error, mm | arm behind the body | legs behind a board | lost frames |\n|---|---|---|---|")
    for name, kinds in repairs.items():
        means_m = [np.concatenate(kinds[kind]).mean() for kind in ("clear", "board", "lost") if kinds[kind]]
        print(f"| {name} |", " | ".join("no pose" if mean > 0.95 else f"{1000 * mean:.0f}" for mean in means_m), "|")
    print("\n| confidence | share of joints | mean confidence | within 10 cm |\n|---|---|---|---|")
    pairs = np.concatenate(calibration)
    for low, high in ((0, 0.5), (0.5, 0.75), (0.75, 0.9), (0.9, 1)):
        chosen = pairs[(pairs[:, 0] > low) & (pairs[:, 0] <= high)]
        shares = (len(chosen) / len(pairs), *chosen.mean(0))
        print(f"| {low} to {high} |", " | ".join(f"{share:.2f}" for share in shares), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="the unpacked motion capture")
    parser.add_argument("--causal", action="store_true")
    parser.add_argument("--takes", type=int, default=24)
    parser.add_argument("--sensor", choices=EVERY_SENSOR, help="default: the clean sensor of the demo")
    parser.add_argument("--clear-only", action="store_true", help="with no board and no lost frames")
    parser.add_argument("--above-deg", type=float, help="the camera looks down on the work by this")
    options = parser.parse_args()
    report(
        takes(options.mocap, options.takes, options.sensor, options.above_deg, clear_only=options.clear_only),
        TrackSettings(causal=options.causal),
    )
