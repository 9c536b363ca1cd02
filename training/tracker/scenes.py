"""Scenes for the joint network: simulated and real people at work, in simulated and real rooms, and rooms alone."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ergodepth.body.aiming import unit
from ergodepth.body.contact import UP
from ergodepth.body.kinematics import forward_kinematics, slerp
from ergodepth.body.limits import within_limits
from ergodepth.body.stance import Stance, Y, turn
from ergodepth.core.camera import Intrinsics
from ergodepth.core.joints import JOINT_NAMES
from ergodepth.core.joints import Joint as J
from ergodepth.core.postures import POSTURES
from ergodepth.simulate import furniture, stage, workplace
from ergodepth.simulate.clothing import Person, dress, sample_body
from ergodepth.simulate.movement import joints_of
from ergodepth.simulate.poses import FEET, posture_of, sample_arms, sample_pose, settled
from ergodepth.simulate.props import box, placed, touches
from ergodepth.simulate.workplace import Work
from ergodepth.tracking.keypoints import keypoints_of
from ergodepth.tracking.scene.floor import Floor
from training.tracker.mocap import read_clips
from training.tracker.pictures import ANY_PART, NO_KEYPOINTS, OTHER_PERSON, Picture, Window
from training.tracker.rooms import Still, read_stills

KINDS = {"worker": 0.785, "real_person": 0.035, "real_bystander": 0.003, "real_room": 0.112, "room": 0.065}
SHARES = {"stand": 0.24, "bend": 0.11, "squat": 0.075, "kneel": 0.065, "crawl": 0.07, "sit": 0.12, "lie": 0.14}
SHARES |= {"captured": 0.1, "between": 0.05, "stool": 0.03}
BETWEEN = ["stand squat", "bend squat", "stand sit", "kneel crawl", "crawl lie", "sit lie", "stand bend", "squat kneel"]
PICTURES_PER_PERSON = 10
STEEP_SHARE, STEEP_DEG = 0.22, (38, 84)
"""In simulated rooms, the camera so often looks down by an angle in this range."""
HARD_STEEP_SHARE = 0.62
"""That share for the network of hard views."""
_UNTURNED = np.eye(3)


class CutOut(NamedTuple):
    """One frame of a real person with no room, and Kinect's joints. The floor is taken from their feet."""

    millimetres: np.ndarray
    intrinsics: Intrinsics
    floor: Floor
    keypoints_m: np.ndarray
    stature_m: float
    stands: bool


@dataclass(frozen=True, eq=False)
class Material:
    """The data that scenes are made from. Held-out material is of other performers, people and rooms."""

    captured: np.ndarray
    rooms: list[Still]
    peopled: list[Still]
    cut_outs: list[CutOut]

    @staticmethod
    def read(mocap: Path, data: Path, *, held_out: bool) -> "Material":
        return Material(
            np.concatenate([clip.rotvecs for clip in read_clips(mocap, held_out=held_out)]),
            read_stills(data / "backgrounds/nyu.npz", held_out=held_out),
            read_stills(data / "backgrounds/nyu-with-people.npz", held_out=held_out),
            [] if held_out else [f for path in sorted(data.glob("people-train/*.npz")) for f in _cut_outs(path)],
        )


def _cut_outs(path: Path) -> list[CutOut]:
    """Every other frame of a clip."""
    with np.load(path) as clip:
        depth, keypoints_m = clip["depth"][::2].copy(), np.tile(NO_KEYPOINTS, (len(clip["time_s"]), 1, 1))
        keypoints_m[:, [JOINT_NAMES.index(name) for name in clip["reference_names"]]] = clip["reference_joints"]
        intrinsics = Intrinsics(*clip["intrinsics"], depth.shape[2], depth.shape[1])
    ankles_m = np.nanmedian(keypoints_m[:, [J.LEFT_ANKLE, J.RIGHT_ANKLE]].mean(1), 0)
    shoulders_m = keypoints_m[:, [J.LEFT_SHOULDER, J.RIGHT_SHOULDER]].mean(1)
    up = unit((shoulders_m[np.nanargmin(shoulders_m[:, 1])] - ankles_m) * (0, 1, 0.7))
    floor = Floor(up, float(0.08 - up @ ankles_m))
    heights_m = floor.height_m(shoulders_m)
    standing = (heights_m > 0.96 * np.nanquantile(heights_m, 0.75)) & (heights_m > 1.15)
    # Most clips start and end with the arms down, so the lower of the upright frames' tops is the crown.
    tops_m = [
        floor.height_m(intrinsics.unproject(image * 0.001)[image > 0]).max(initial=0) for image in depth[standing[::2]]
    ]
    stature_m = float(np.quantile(tops_m, 0.2)) if tops_m else np.nan
    frames = zip(depth, keypoints_m[::2], standing[::2], strict=True)
    return [CutOut(image, intrinsics, floor, m, stature_m, stands) for image, m, stands in frames if image.any()]


class SceneGenerator:
    """Draws one picture after another. With ``hard`` they are for the network of hard views."""

    def __init__(self, material: Material, rng: np.random.Generator, *, hard: bool = False) -> None:
        self._material, self._rng, self._count = material, rng, 0
        self.hard, self._steep_share = hard, HARD_STEEP_SHARE if hard else STEEP_SHARE
        self._floored = [still for still in material.rooms if still.floor.seen]
        self._pieces = [furniture.any_piece(rng) for _ in range(300)]
        self._bystander: tuple[Person, Work] | None = None

    def picture(self, kind: str | None = None) -> Picture:
        rng = self._rng
        kind = kind or list(KINDS)[rng.choice(len(KINDS), p=list(KINDS.values()))]
        if rng.random() < 0.2:
            self._pieces[rng.integers(len(self._pieces))] = furniture.any_piece(rng)
        return getattr(self, f"_{kind}")()

    def _pick(self, things: list):
        return things[self._rng.integers(len(things))]

    def _piece(self) -> np.ndarray:
        return self._pick(self._pieces)

    def _worker(self) -> Picture:
        rng = self._rng
        if self._count % PICTURES_PER_PERSON == 0:
            self._person = dress(sample_body(rng), rng)
        self._count += 1
        person, rest_m = self._person, self._person.body.joints_m
        bare = self._posed(rest_m)
        work = self._with_things(bare, rest_m)
        in_real_room = work.worktop_m is None and rng.random() < 0.45 and self._in_real_room(work, rest_m)
        work, keypoints_m, window = in_real_room or self._in_simulated_room(work, rest_m)
        if self._bystander and rng.random() < 0.13:
            other, theirs = self._bystander
            shift_m = keypoints_m[J.PELVIS] * (1, 0, 1) + turn(Y, rng.uniform(0, 360))[2] * rng.uniform(0.35, 1.2)
            theirs = theirs.moved(turn(Y, rng.uniform(0, 360)), shift_m)
            if np.linalg.norm(joints_of(theirs.pose, other.body.joints_m)[:, None] - keypoints_m, axis=2).min() > 0.08:
                window.add_bystander(other, theirs.pose)
        window.add_held(work.held)
        window.add_person(person, work.pose)
        if bare.posture in ("stand", "bend") and self._count % PICTURES_PER_PERSON in (0, 8, 9):
            self._bystander = person, bare
        posture = POSTURES.index(work.posture) if work.posture else -1
        return window.picture(keypoints_m, person=person, posture=posture, worktop_m=work.worktop_m)

    def _posed(self, rest_m: np.ndarray) -> Work:
        rng = self._rng
        kind = list(SHARES)[rng.choice(len(SHARES), p=list(SHARES.values()))]
        if kind in POSTURES:
            pose = sample_pose(kind, rest_m, rng)
            if rng.random() < 0.8:
                return Work(pose, kind)
            # Nobody holds a pose just as it was meant, and some hold poses that nobody thought of.
            rotvecs = within_limits(pose.rotvecs + rng.normal(0, 0.07, (24, 3)) * np.where(_IS_ARM, 5, 1))
            return Work(settled(rotvecs, (), rest_m), kind)
        if kind == "stool":
            return self._on_stool(rest_m)
        if kind == "captured":
            rotvecs = self._pick(self._material.captured).copy()
            free = Stance(neck=(rng.normal(5, 13), rng.normal(0, 14), 0), arms=sample_arms(rng)).rotvecs()
            replaced = slice(J.NECK, None) if rng.random() < 0.2 else [J.NECK, J.HEAD, J.LEFT_WRIST, J.RIGHT_WRIST]
            rotvecs[replaced] = free[replaced]
        else:
            start, end = (sample_pose(name, rest_m, rng).rotvecs for name in self._pick(BETWEEN).split())
            rotvecs = slerp(start, end, rng.uniform(0.2, 0.8))
        pose = settled(rotvecs, (), rest_m)
        return Work(pose, posture_of(joints_of(pose, rest_m)))

    def _on_stool(self, rest_m: np.ndarray) -> Work:
        """Perched with the feet on the floor, or sitting high with the feet off it."""
        rng = self._rng
        while not workplace.seat_height_m(work := Work(sample_pose("sit", rest_m, rng), "sit"), rest_m):
            pass
        if rng.random() < 0.55:
            return workplace.raised(work, rng.uniform(0.1, 0.38))
        rotvecs = slerp(work.pose.rotvecs, sample_pose("stand", rest_m, rng).rotvecs, rng.uniform(0.2, 0.5))
        return Work(settled(rotvecs, FEET, rest_m), "sit")

    def _with_things(self, work: Work, rest_m: np.ndarray) -> Work:
        rng, probability = self._rng, self._rng.random()
        if probability < {"stand": 0.24, "bend": 0.08, "sit": 0.3 * bool(workplace.seat_height_m(work, rest_m))}.get(
            work.posture, 0
        ):
            return workplace.at_worktop(work, rest_m, rng)
        if probability > 0.8 and work.posture in ("stand", "bend", "squat", "kneel", None):
            return workplace.carrying(work, rest_m, rng)
        return workplace.with_tool(work, rest_m, rng) if 0.74 < probability < 0.8 else work

    def _supported(self, work: Work, rest_m: np.ndarray) -> Work:
        rng = self._rng
        if workplace.seat_height_m(work, rest_m):
            return workplace.seated(work, rest_m, rng) if rng.random() < 0.95 else work
        if work.posture in ("lie", "sit") and rng.random() < 0.45:
            return workplace.on_bed(work, rest_m, rng)
        if work.worktop_m is None and rng.random() < 0.025:  # On a pallet, a platform or a step.
            height_m = rng.uniform(0.12, 0.6)
            return workplace.raised(work, height_m).beside(furniture.block(rng.uniform(0.6, 1.6), height_m, 1.0))
        return work

    def _in_real_room(self, work: Work, rest_m: np.ndarray) -> tuple[Work, np.ndarray, Window] | None:
        rng, seat_m, may_rise = self._rng, 0.0, False
        if rng.random() < 0.5:  # On the room's own furniture.
            seat_m = workplace.seat_height_m(work, rest_m)
            may_rise = not seat_m and work.posture in ("lie", "sit")
        work = work if seat_m or may_rise else self._supported(work, rest_m)
        for _ in range(4):
            still = self._pick(self._floored).scaled(rng.uniform(0.95, 1.05 if seat_m else 1.3))
            if place := still.place_for(_keypoints_m(work, rest_m), seat_m, may_rise, rng):
                work = work.moved(*place)
                keypoints_m = _keypoints_m(work, rest_m)
                window = self._window_in(still, _middle_m(keypoints_m), work.fixtures)
                return work, keypoints_m, window
        return None

    def _window_in(self, still: Still, centre_m: np.ndarray, fixtures: np.ndarray) -> Window:
        window = Window(UP * still.floor.camera_height_m, centre_m, self._rng)
        window.add_solids(furniture.FLOOR)
        window.add_room(still)
        window.add_solids(fixtures)
        window.keep_room()
        return window

    def _in_simulated_room(self, work: Work, rest_m: np.ndarray) -> tuple[Work, np.ndarray, Window]:
        rng = self._rng
        frontal = rng.random() < (0.25 if work.worktop_m is None else 0.65)
        heading_deg = rng.normal(0, 35) if frontal else rng.uniform(0, 360)
        if work.posture in ("lie", "crawl") and rng.random() < 0.35:  # End on, most of the body is behind the rest.
            x_m, _, z_m = np.diff(_keypoints_m(work, rest_m)[[J.PELVIS, J.NECK]], axis=0)[0]
            heading_deg = rng.normal(180 * rng.integers(2), 25) - np.degrees(np.arctan2(x_m, z_m))
        work = self._supported(work, rest_m).moved(turn(Y, heading_deg), 0 * UP)
        keypoints_m = _keypoints_m(work, rest_m)
        eye_m = self._eye_m(keypoints_m[:, 2].max() + 0.6)
        if work.worktop_m:
            eye_m[1:] = rng.uniform(work.worktop_m + 0.1, 2.5), max(0.75 * eye_m[2], 1.2)
        elif work.posture in ("lie", "crawl") and rng.random() < 0.4:  # From near and low, where they show worst.
            eye_m[1:] = keypoints_m[:, 1].max() + rng.uniform(0, 0.9), keypoints_m[:, 2].max() + rng.uniform(0.8, 2.2)
        if rng.random() < self._steep_share:
            eye_m = self._steep_eye_m(_middle_m(keypoints_m), keypoints_m[:, 1].max() + 0.6)
        fixtures = work.fixtures[~touches(work.fixtures, eye_m[None], 0.1)]
        return work, keypoints_m, self._furnished(eye_m, _middle_m(keypoints_m), keypoints_m, fixtures)

    def _eye_m(self, least_m: float) -> np.ndarray:
        return np.array([0, self._rng.triangular(0.45, 1.1, 2.7), max(self._rng.triangular(1.0, 2.5, 6.2), least_m)])

    def _steep_eye_m(self, centre_m: np.ndarray, least_height_m: float) -> np.ndarray:
        rise_m = max(self._rng.triangular(2.2, 2.9, 4.8), least_height_m) - centre_m[1]
        return centre_m + np.array([0, rise_m, rise_m / np.tan(np.radians(self._rng.uniform(*STEEP_DEG)))])

    def _furnished(self, eye_m, centre_m, keep_clear_m, fixtures, loose=(), floorless=0.05) -> Window:
        """A window on walls and furniture about the origin, from the +Z side.

        In the share ``floorless`` the floor gives no reading of its own, as a dark or a glossy one does not.
        """
        rng, u, fixed, loose = self._rng, self._rng.uniform, [fixtures], list(loose)
        fixed += [furniture.FLOOR] * (rng.random() > floorless)
        clear_m = np.concatenate([keep_clear_m, eye_m[None]])
        for _ in range(rng.choice(3, p=[0.15, 0.55, 0.3])):
            facing = turn(Y, rng.normal(0, 45))
            behind_m = (clear_m @ facing[:, 2]).min() - 0.1 - rng.exponential(0.7)
            fixed.append(placed(box((0, 0, behind_m - 0.5), (u(1.5, 20), 6, 1)), facing, (0, 0, 0)))
        if rng.random() < 0.7:
            fixed.append(box((0, 0, clear_m[:, 2].min() - u(1.5, 6)), (40, 8, 1)))
        spots = [(rng.normal(0, 0.9), 0, rng.normal(-0.5, 0.55)) for _ in range(rng.integers(6))]
        for spot in spots + [eye_m * (1, 0, 1) * u(0.15, 0.6)] * (rng.random() < 0.06):
            piece = placed(self._piece(), turn(Y, u(0, 360)), spot)
            if not touches(piece, clear_m, 0.06).any():
                (loose if rng.random() < 0.1 else fixed).append(piece)
        if rng.random() < 0.09:  # A bench or a board in front.
            z = u(0.4, max(0.6 * eye_m[2], 0.45))
            top_m = eye_m[1] + (u(0.2, 0.6) * keep_clear_m[:, 1].max() - eye_m[1]) * (1 - z / eye_m[2])
            bench = placed(furniture.block(u(0.6, 3), max(top_m, 0.1), u(0.03, 0.5)), _UNTURNED, (u(-0.3, 0.3), 0, z))
            fixed += [] if touches(bench, clear_m, 0.03).any() else [bench]
        window = Window(eye_m, centre_m, rng)
        window.add_solids(np.concatenate(fixed))
        window.keep_room()
        window.add_solids(np.concatenate([np.empty((0, 16)), *loose]), stage.LOOSE)
        return window

    def _room(self) -> Picture:
        rng, u = self._rng, self._rng.uniform
        kind = rng.random()
        piece = (
            furniture.seat(rng, u(0.38, 0.6))
            if kind < 0.2
            else furniture.sofa(rng, 0.45)[0]
            if kind < 0.3
            else self._piece()
        )
        piece = placed(piece, turn(Y, u(0, 360)), (u(-0.3, 0.3), 0, u(-0.3, 0.3)))
        centre_m, moved = UP * u(0.2, 1.0), rng.random() < 0.65
        eye_m = self._steep_eye_m(centre_m, 2.4) if rng.random() < self._steep_share else self._eye_m(1.2)
        window = self._furnished(
            eye_m, centre_m, centre_m[None] - (0, 0, 0.4), piece[: 0 if moved else None], [piece] * moved
        )
        return window.picture()

    def _real_room(self) -> Picture:
        rng = self._rng
        still = self._pick(self._material.rooms).scaled(np.exp(rng.normal(0.05, 0.17)))
        points_m = still.points_m
        # Where the tracker would look: on things that stand up from the floor, and not too near.
        points_m = points_m[
            (points_m[:, 1] > 0.15) & (points_m[:, 1] < rng.uniform(0.8, 1.7)) & (points_m[:, 2] < -0.8)
        ]
        if not len(points_m):
            return self._room()
        centre_m = self._pick(points_m) + rng.normal(0, 0.1, 3)
        return self._window_in(still, centre_m, np.empty((0, 16))).picture(floor_known=still.floor.seen)

    def _real_person(self) -> Picture:
        rng = self._rng
        if not self._material.cut_outs:
            return self._worker()
        millimetres, intrinsics, floor, keypoints_m, stature_m, stands = self._pick(self._material.cut_outs)
        scale = rng.uniform(0.88, 1.08)
        still = Still(np.where(millimetres > 0, millimetres * np.float32(0.001), np.inf), intrinsics, floor).scaled(
            scale
        )
        centre_m = _middle_m(still.points_m) - (0, 0, 0.04)
        under_m = centre_m * (1, 0, 1)
        fixtures, worktop_m = np.empty((0, 16)), None
        if rng.random() < 0.22:
            worktop_m, depth_m = rng.uniform(0.7, 1.05), rng.uniform(0.6, 1.4)
            bench = furniture.worktop(rng, rng.uniform(1.5, 5), worktop_m, depth_m, closed=True)
            fixtures = placed(bench, _UNTURNED, (0, 0, depth_m / 2 + rng.uniform(0.2, 0.5)))
        eye_m = UP * still.floor.camera_height_m - under_m
        window = self._furnished(eye_m, centre_m - under_m, still.points_m[::6] - under_m, fixtures, floorless=0.3)
        window.add_cut_out(still)
        if rng.random() < 0.1:
            window.add_held(box((0, rng.uniform(0.9, 1.2), 0.35), rng.uniform(0.25, (0.65, 0.55, 0.35))))
        keypoints_m, posture = (
            still.floor.to_world(keypoints_m * scale) - under_m,
            POSTURES.index("stand") if stands else -1,
        )
        return window.picture(keypoints_m, posture=posture, worktop_m=worktop_m, stature_m=stature_m * scale)

    def _real_bystander(self) -> Picture:
        """Someone who was in a real room, of whom only the outline is known."""
        still = self._pick(self._material.peopled)
        _, blobs, sizes, _ = cv2.connectedComponentsWithStats(still.person.astype(np.uint8))
        points_m = still.intrinsics.unproject(np.minimum(still.depth_m, 99))
        chosen = blobs == 1 + self._rng.integers(len(sizes) - 1)
        world_m = still.floor.to_world(points_m[chosen & np.isfinite(still.depth_m)])
        area_m2 = (world_m[:, 2] ** 2).sum() / still.intrinsics.fx**2
        if not 0.15 < area_m2 < 0.9 or not 1.0 < -np.median(world_m[:, 2]) < 6.5:
            return self._real_bystander()
        centre_m = np.append(np.quantile(world_m[:, :2], (0.02, 0.98), axis=0).mean(0), np.median(world_m[:, 2]) - 0.08)
        centre_m[1] = min(centre_m[1], self._rng.uniform(0.8, 1.1))
        window = self._window_in(still, centre_m, np.empty((0, 16)))
        window.label(still, np.where(chosen, ANY_PART, OTHER_PERSON * still.person).astype(np.uint8))
        return window.picture(floor_known=False)


_IS_ARM = (np.arange(24) >= J.LEFT_SHOULDER)[:, None]


def _keypoints_m(work: Work, rest_m: np.ndarray) -> np.ndarray:
    return keypoints_of(*forward_kinematics(work.pose.rotvecs, rest_m, work.pose.pelvis_m))


def _middle_m(points_m: np.ndarray) -> np.ndarray:
    return (points_m.min(0) + points_m.max(0)) / 2
