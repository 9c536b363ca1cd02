"""A camera that is held in a hand. Each frame is drawn as if the camera had stayed where it was at first.

The pose is the one that the device recorded, or else it is found against the room. The stages that follow then see a
camera on a tripod.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.camera import DepthFrame, Intrinsics
from .alignment import Aligned, Landmarks, redrawn_m, size_of


@dataclass(frozen=True)
class SteadyingParameters:
    least_deg: float = 0.4
    """A camera has moved only if it has turned by this, or shifted by ``least_m``. Chosen."""
    least_m: float = 0.025
    """That shift. Chosen."""
    least_gain: float = 0.12
    """And only if that lowers the loss by this. Chosen so that no real clip from a tripod passes."""
    suspect_loss: float = 0.05
    """A camera that stands is aligned when the loss has risen by this. Chosen."""
    check_s: float = 1.0
    """It is also aligned this often, and then gets new landmarks. Chosen."""
    most_loss: float = 0.6
    """A pose with a higher loss is not believed. Chosen."""
    next_scale: float = 64.0
    """The widest scale for the next frame. It covers a turn of about 5 degrees. Chosen."""
    far_scale: float = 256.0
    """The same for a frame from any time. Chosen."""
    rests_s: float = 0.2
    """A camera that moved and then keeps still for this long was bumped. Chosen."""
    held_s: float = 1.0
    """One that moves for this long is held in a hand. Chosen."""
    put_down_s: float = 10.0
    """It then has to keep still for this long. Chosen."""
    most_deg: float = 14.0
    """Beyond this turn too much of the view is lost, and the camera is given a new place. Chosen."""
    most_m: float = 0.4
    """The same for a shift. Chosen."""


STEADYING = SteadyingParameters()
_STILL = np.eye(4)


def has_moved(pose: Floats) -> bool:
    """Return whether a (4, 4) ``pose`` is more than the noise of a camera that stands."""
    turn_deg, shift_m = size_of(pose)
    return turn_deg > STEADYING.least_deg or shift_m > STEADYING.least_m


def is_near(pose: Floats) -> bool:
    """Return whether a frame at a (4, 4) ``pose`` still shows most of the reference's view."""
    turn_deg, shift_m = size_of(pose)
    return turn_deg < STEADYING.most_deg and shift_m < STEADYING.most_m


def pose_of(landmarks: Landmarks, depth_m: Floats, widest_scale: float) -> tuple[Aligned, bool]:
    """Align the image ``depth_m``, which may be from the place of the ``landmarks``, from a ``widest_scale``.

    Also return whether it is surely from another place.
    """
    found = landmarks.align(depth_m, _STILL, widest_scale)
    if not has_moved(found.pose):
        return found, False
    there, here = (landmarks.loss(depth_m, pose, found.scale) for pose in (found.pose, _STILL))
    return found, there < STEADYING.most_loss and here - there > STEADYING.least_gain


class FromOnePlace:
    """Draws frames of any time as seen from the place of one.

    Args:
        first: The frame at that place.
        depth_m: That frame at the working resolution.
        intrinsics: At the working resolution.
    """

    def __init__(self, first: DepthFrame, depth_m: Floats, intrinsics: Intrinsics) -> None:
        self._first_pose, self._landmarks, self._intrinsics = first.pose, Landmarks(depth_m, intrinsics), intrinsics

    def depth_m(self, frame: DepthFrame, depth_m: Floats) -> Floats:
        """Return a ``frame``'s working image ``depth_m`` from that place. One that cannot be aligned stays as it is."""
        if self._first_pose is not None and frame.pose is not None:
            moved = has_moved(pose := np.linalg.inv(frame.pose) @ self._first_pose)
        else:
            (pose, _scale), moved = pose_of(self._landmarks, depth_m, STEADYING.far_scale)
        return redrawn_m(depth_m, self._intrinsics, pose) if moved else depth_m


class Steadier:
    """Follows a camera from one place of it.

    Args:
        first: The frame at that place.
        depth_m: That frame at the working resolution.
        intrinsics: At the working resolution.
        held: Whether the camera was already held in a hand.
    """

    def __init__(self, first: DepthFrame, depth_m: Floats, intrinsics: Intrinsics, *, held: bool) -> None:
        self._intrinsics, self._first_pose, self.held = intrinsics, first.pose, held
        self._landmarks = Landmarks(depth_m, intrinsics) if first.pose is None else None
        self.pose: Floats | None = None
        """From the first camera's frame to that of the last frame; None while the camera stands there."""
        self._moved_s, self._due_s, self._scale, self._loss = first.time_s, first.time_s, 1.0, 0.0
        self._stayed: tuple[float, Floats] | None = None
        """The time and the pose at which the camera last moved noticeably."""

    def steadied_m(self, frame: DepthFrame, depth_m: Floats, people_m: Sequence[Floats]) -> Floats | None:
        """Return a frame as seen from the first place; or None if the camera has taken a new place.

        Args:
            frame: The next one.
            depth_m: That frame at the working resolution.
            people_m: (3,) centres of the people, in the first camera's frame.
        """
        before = self.pose
        if self._first_pose is not None and frame.pose is not None:
            pose = np.linalg.inv(frame.pose) @ self._first_pose
            self.pose = pose if before is not None or has_moved(pose) else None
        elif self._landmarks:
            self.pose = (
                self._watched(depth_m, frame.time_s, people_m)
                if before is None
                else self._followed(depth_m, before, people_m)
            )
        if self.pose is None:
            return depth_m
        self._moved_s = frame.time_s if before is None else self._moved_s
        if self._rests(frame.time_s, self.pose) or not is_near(self.pose):
            return None
        return redrawn_m(depth_m, self._intrinsics, self.pose)

    def _watched(self, depth_m: Floats, time_s: float, people_m: Sequence[Floats]) -> Floats | None:
        """Return the pose of a camera that stood until now, if it has moved."""
        assert self._landmarks
        due = time_s >= self._due_s
        if not due and self._landmarks.loss(depth_m, _STILL, self._scale) < self._loss + STEADYING.suspect_loss:
            return None
        found, moved = pose_of(self._landmarks.without(people_m), depth_m, STEADYING.next_scale)
        if moved:
            return found.pose
        # New landmarks would hide a drift that is under way.
        if due and not (np.isfinite(found.scale) and has_moved(found.pose @ found.pose)):
            self._landmarks = Landmarks(depth_m, self._intrinsics).without(people_m)
        self._scale, self._due_s = (
            min(found.scale, STEADYING.far_scale),
            time_s + STEADYING.check_s if due else self._due_s,
        )
        self._loss = self._landmarks.loss(depth_m, _STILL, self._scale)
        return None

    def _followed(self, depth_m: Floats, before: Floats, people_m: Sequence[Floats]) -> Floats:
        """Where the room is hidden, the last pose stays."""
        assert self._landmarks
        found = self._landmarks.without(people_m).align(depth_m, before, STEADYING.next_scale)
        return found.pose if self._landmarks.loss(depth_m, found.pose, found.scale) < STEADYING.most_loss else before

    def _rests(self, time_s: float, pose: Floats) -> bool:
        """Return whether a camera that moved has come to rest."""
        if not self._stayed or has_moved(pose @ np.linalg.inv(self._stayed[1])):
            self._stayed = time_s, pose
            self.held |= time_s - self._moved_s > STEADYING.held_s
        rests = time_s - self._stayed[0] > (STEADYING.put_down_s if self.held else STEADYING.rests_s)
        self.held &= not rests
        return rests
