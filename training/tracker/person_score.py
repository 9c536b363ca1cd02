"""Fit the weights that tell a person from furniture: python -m training.tracker.person_score MOCAP_FOLDER DATA_FOLDER

Writes tracking/data/person_score.json. Run this whenever the joint network changes. It learns from rooms and performers
that the network never saw, since the network is too sure of those that it was trained on.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from ergodepth.core.fitted import store_weights
from ergodepth.simulate.cameras import random_sensor
from ergodepth.tracking.fitting.trial_fit import trial_fit
from ergodepth.tracking.network.detection import DETECTION
from ergodepth.tracking.network.joint_network import JointNetwork
from ergodepth.tracking.scene.candidates import candidates_m
from ergodepth.tracking.scene.floor import Floor
from ergodepth.tracking.scene.frame import SegmentedFrame
from ergodepth.tracking.scene.planes import Planes
from ergodepth.tracking.tracks.person_score import FEATURES, PERSON_SCORE, WEIGHTS_FILE, person_features
from ergodepth.tracking.tracks.search import SEARCH
from training.tracker.rooms import Still
from training.tracker.scans import as_segmented, read
from training.tracker.scenes import Material, SceneGenerator

PICTURES = {"worker": 1500, "room": 1200}
TAKES_OF_A_ROOM = 3
LEAST_SEEN_M2 = 0.15
QUIET = 0.003
HAUNTED_SHARE = 0.012
"""Of the empty rooms, in which some candidate may pass for a sure person in a single frame."""


def candidate_features(
    network: JointNetwork, segmented: SegmentedFrame, floor: Floor, centres_m: list[np.ndarray]
) -> Iterator[np.ndarray]:
    """Yield the features of what the network proposes to the tracker: the mean of a view and its mirror."""
    for centre_m in centres_m:
        first = network.detect_centred(segmented, floor, centre_m, SEARCH.most_runs)
        if first.presence > DETECTION.least_log_odds and first.seen_m2 > DETECTION.least_seen_m2:
            both = first, network.detect_mirrored(segmented, floor, first)
            yield np.mean(
                [person_features(detection, trial_fit(segmented, floor, detection).comparison) for detection in both], 0
            )


def in_pictures(
    network: JointNetwork, generator: SceneGenerator, kind: str, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    for _ in range(PICTURES[kind]):
        scan = read(generator.picture(kind), rng)
        if kind != "worker" or scan.seen_m2 > LEAST_SEEN_M2:
            yield from candidate_features(network, *as_segmented(scan, rng), [np.array([0, 0, scan.picture.aim_m])])


def in_room(network: JointNetwork, still: Still, rng: np.random.Generator) -> list[np.ndarray]:
    # A noisy sensor's ghosts are kept out by the time that a candidate must last, which one frame cannot show.
    sensor = next(each for each in iter(lambda: random_sensor(rng), None) if each.deviation < QUIET)
    lens = still.intrinsics
    depth_m = sensor.measure(still.scaled(rng.uniform(0.9, 1.15)).depth_m, lens, rng)
    segmented = SegmentedFrame(depth_m, np.zeros(depth_m.shape, bool), lens, sensor.deviation)
    floor = Planes(depth_m, lens, segmented.noise).possible_floors()[0]
    return list(
        candidate_features(
            network, segmented, floor, candidates_m(segmented, floor, moved=False, most=SEARCH.still_candidates)
        )
    )


def fitted(people: np.ndarray, furniture: np.ndarray, rooms: list[list[np.ndarray]], used: list[int]) -> np.ndarray:
    """Return the weights of the features that are used, and a bias that leaves few rooms haunted."""
    others = np.array([*furniture, *(candidate for room in rooms for candidate in room)])
    is_person = np.arange(len(people) + len(others)) < len(people)
    weights = np.zeros(len(FEATURES))
    weights[used] = LogisticRegression(C=0.5, max_iter=1000).fit(np.r_[people, others][:, used], is_person).coef_[0]
    highest = [max((candidate @ weights for candidate in room), default=-99) for room in rooms]
    return np.append(weights, PERSON_SCORE.sure_log_odds - np.quantile(highest, 1 - HAUNTED_SHARE))


def main(mocap: Path, data: Path) -> None:
    material, network, rng = Material.read(mocap, data, held_out=True), JointNetwork(), np.random.default_rng(1)
    people, furniture = (
        np.array(list(in_pictures(network, SceneGenerator(material, rng), kind, rng))) for kind in PICTURES
    )
    rooms = [in_room(network, still, rng) for still in material.rooms * TAKES_OF_A_ROOM]
    moved = people[:, FEATURES.index("moved")] > 0.5
    print(f"With a ghost in {HAUNTED_SHARE:.1%} of {len(rooms)} empty rooms, of {len(people)} people a frame finds")
    for name, used in (("the network alone", [0]), ("with the depth", list(range(len(FEATURES))))):
        weights = fitted(people, furniture, rooms, used)
        found, passed = (each @ weights[:-1] + weights[-1] > PERSON_SCORE.sure_log_odds for each in (people, furniture))
        print(f"  {name}: {found[moved].mean():.3f} who moved, {found[~moved].mean():.3f} who never did", end=", ")
        print(f"and {passed.sum() / PICTURES['room']:.3f} of simulated furniture")
    store_weights(WEIGHTS_FILE, {"weight": weights[:-1].round(2), "bias": weights[-1].round(2)})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
