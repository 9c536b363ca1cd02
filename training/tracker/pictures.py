"""A training picture: the true depth in a window about one person, or about none, before any sensor reads it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ergodepth.body.contact import UP
from ergodepth.core.camera import Intrinsics
from ergodepth.core.joints import Joint as J
from ergodepth.simulate import stage
from ergodepth.simulate.poses import HIPS, KNEES
from ergodepth.tracking.keypoints import KEYPOINT_COUNT, PART_COUNT, PARTS
from training.tracker.rooms import Still

WINDOW, WINDOW_M = 128, 2.4
ANY_PART, LOAD, OTHER_PERSON = range(PART_COUNT + 1, PART_COUNT + 4)
"""Labels after the room's 0 and the parts' 1 to 14."""
UNRECORDED_BIT = 128
"""Set in a label that lies beyond the edge of a real still."""
NO_KEYPOINTS = np.full((KEYPOINT_COUNT, 3), np.nan)
_HELD = -9


@dataclass(frozen=True, eq=False)
class Picture:
    """Positions are in the frame of the window's camera, which looks at where the tracker would."""

    depth_m: np.ndarray
    empty_m: np.ndarray
    """The room alone."""
    labels: np.ndarray
    aim_m: float
    floor: np.ndarray
    """Up and the camera's height; a height of zero where no floor is known."""
    keypoints_m: np.ndarray
    posture: int
    traits: np.ndarray
    """Stature, mass and sex; NaN where they are not known."""
    worktop_m: float
    """The height of what could be taken for the floor; zero if there is nothing."""
    kinect_joints: bool

    @property
    def intrinsics(self) -> Intrinsics:
        return window_intrinsics(self.aim_m)


def window_intrinsics(aim_m: float) -> Intrinsics:
    focal = WINDOW * aim_m / WINDOW_M
    return Intrinsics(focal, focal, (WINDOW - 1) / 2, (WINDOW - 1) / 2, WINDOW, WINDOW)


class Window(stage.Stage):
    """A picture in the making. Draw the room, call ``keep_room``, and then draw all that has moved."""

    def __init__(self, eye_m: np.ndarray, centre_m: np.ndarray, rng: np.random.Generator) -> None:
        aim_m = centre_m + rng.normal(0, 0.22 if rng.random() < 0.2 else 0.02, 3)
        self._eye_m, self._aim_m = eye_m, max(float(np.linalg.norm(aim_m - eye_m)), 0.8)
        self._world_from_camera = stage.looking_at(eye_m, aim_m)
        super().__init__(window_intrinsics(self._aim_m), self._world_from_camera)
        self._unrecorded = np.zeros(self.depth_m.shape, bool)
        self._real_labels = np.zeros(self.depth_m.shape, np.uint8)

    def add_room(self, still: Still) -> None:
        """The still's own floor takes the place of any that was drawn."""
        real_m = still.depth_from(self.intrinsics, self._world_from_camera[:3, :3])
        self._unrecorded = real_m > 99
        self.depth_m = np.where(self._unrecorded, self.depth_m, real_m)

    def add_cut_out(self, still: Still) -> None:
        real_m = still.depth_from(self.intrinsics, self._world_from_camera[:3, :3])
        self._real_labels[real_m < np.minimum(self.depth_m, 99)] = ANY_PART
        self.depth_m = np.where(self._real_labels > 0, real_m, self.depth_m)

    def label(self, still: Still, labels: np.ndarray) -> None:
        """Name people who are part of a still. What was behind them is not known."""
        self._real_labels = still.layer(labels, self.intrinsics, self._world_from_camera[:3, :3], 0)
        self._empty_m = np.where(self._real_labels > 0, self._empty_m + 1, self._empty_m)

    def keep_room(self) -> None:
        self._empty_m = self.depth_m.copy()

    def add_held(self, solids: np.ndarray) -> None:
        self.add_solids(solids, _HELD)

    def picture(
        self,
        keypoints_m: np.ndarray = NO_KEYPOINTS,
        *,
        person=None,
        posture: int = -1,
        floor_known: bool = True,
        worktop_m: float | None = None,
        stature_m: float = np.nan,
    ) -> Picture:
        labels, traits, keypoints_m = (
            self._real_labels.copy(),
            np.array([stature_m, np.nan, np.nan]),
            self.to_camera(keypoints_m),
        )
        if person is not None:
            self._label_parts(labels, person, keypoints_m)
            traits = np.array([person.body.stature_m, person.body.mass_kg, person.body.model.sex == "male"])
        labels[self.ids == _HELD], labels[self.ids == stage.BYSTANDER] = LOAD, OTHER_PERSON
        floor = np.append(self.to_camera(self._eye_m + UP), self._eye_m[1] * floor_known)
        depth_m, empty_m = (np.minimum(image, 99).astype(np.float16) for image in (self.depth_m, self._empty_m))
        labels[self._unrecorded] |= UNRECORDED_BIT
        kinect = person is None and np.isfinite(keypoints_m).any()
        return Picture(
            depth_m, empty_m, labels, self._aim_m, floor, keypoints_m, posture, traits, worktop_m or 0, kinect
        )

    def _label_parts(self, labels: np.ndarray, person, keypoints_m: np.ndarray) -> None:
        """Skin goes with the joint that it follows most, and what is worn with the nearest of a few."""
        skin, worn = (self.ids >= 0) & (self.ids < stage.WORN), self.ids >= stage.WORN
        labels[skin] = _face_parts(person.body.model)[self.ids[skin]] + 1
        wearers = np.array([J.HEAD, J.SPINE2, J.PELVIS, *HIPS])
        places_m = (keypoints_m[wearers] + keypoints_m[[J.HEAD, J.SPINE2, J.PELVIS, *KNEES]]) / 2
        points_m = self.intrinsics.unproject(np.minimum(self.depth_m, 99))[worn]
        labels[worn] = PARTS[wearers[((points_m[:, None] - places_m) ** 2).sum(2).argmin(1)]] + 1


@cache
def _face_parts(model) -> np.ndarray:
    return PARTS[model.weights.argmax(1)[model.faces[:, 0]]]
