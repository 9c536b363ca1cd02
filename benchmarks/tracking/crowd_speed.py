"""CPU time for a frame with one to eight people in it, on synthetic depth: python -m benchmarks.tracking.crowd_speed"""

import time

import numpy as np

from ergodepth import ArrayRecording, Shot, TrackSettings, track_people
from ergodepth.simulate.clothing import dress, sample_body
from ergodepth.simulate.poses import Pose
from ergodepth.simulate.script import Actor, on_floor
from ergodepth.simulate.shot import room
from ergodepth.simulate.stage import Stage

SHOT, FRAMES = Shot(distance_m=4.0, height_m=2.0), 150
PLACES_M = [(0.0, 0.3), (-1.3, 0.2), (1.3, 0.2), (-0.75, -0.7), (0.75, -0.7), (-2.2, -0.8), (2.2, -0.8), (0.0, -1.5)]


def recording_of(count: int) -> ArrayRecording:
    rng, cast, depth = np.random.default_rng(0), [], []
    for place_m in PLACES_M[:count]:
        person = dress(sample_body(rng), rng)
        actor = Actor.standing(person.body, on_floor(*place_m), rng.uniform(-60, 60))
        actor.hold(FRAMES / 30)
        cast.append((person, actor.movement()))
    solids = room(SHOT, np.array([[-3.0, 0, -1.5], [3, 0, 0]]), None)
    for frame in range(FRAMES):
        stage = Stage(SHOT.intrinsics, SHOT.world_from_camera)
        stage.add_solids(solids)
        for person, movement in cast:
            stage.add_person(person, Pose(movement.rotvecs[frame], movement.pelvis_m[frame]))
        depth.append(1000 * np.nan_to_num(SHOT.sensor.measure(stage.depth_m, SHOT.intrinsics, rng)))
    return ArrayRecording(np.array(depth, np.uint16), 0.001, SHOT.intrinsics, np.arange(FRAMES) / 30)


if __name__ == "__main__":
    print("| people | found | offline, ms | live, ms |\n|---|---|---|---|")
    for count in (1, 2, 4, 6, 8):
        recording, costs_ms = recording_of(count), []
        for settings in (TrackSettings(), TrackSettings(causal=True)) * (1 + (count == 1)):  # The first loads the code.
            started_s = time.process_time()
            people = track_people(recording, settings)
            costs_ms.append(1000 * (time.process_time() - started_s) / FRAMES)
        print(f"| {count} | {1 + len(people.others)} | {costs_ms[-2]:.1f} | {costs_ms[-1]:.1f} |")
