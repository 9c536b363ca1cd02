"""Whether the camera is well placed: the floor found, the whole body in view, a fair distance and good depth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.camera import Intrinsics
from ...core.joints import JOINT_COUNT, Joint, Source
from ...core.language import Text, _
from ...tracking.checks.steepness_check import STEEPNESS, TOO_FAR

if TYPE_CHECKING:
    from .observation import Observation


@dataclass(frozen=True)
class AdviceParameters:
    nearest_m: float = 1.5
    """A nearer person is too near. Derived: a standing adult then does not fit in a D400's 58 degrees."""
    crown_m: float = 0.15
    """From SMPL's head joint to the top of the head. Chosen."""
    often_share: float = 0.4
    """A fault counts once it shows in this share of the frames, so that a swinging hand does not. Chosen."""


ADVICE = AdviceParameters()
_FEET = [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE, Joint.LEFT_FOOT, Joint.RIGHT_FOOT]
_PAIRS = [[Joint[f"{side}_{name}"] for side in ("LEFT", "RIGHT")] for name in ("ANKLE", "KNEE", "HIP", "ELBOW")]
"""Seen from the side, one joint of a pair hides the other. If both are hidden, something is in the way."""

_GOOD = {
    "floor_found": _("The floor was found, {metres:.2f} m below the camera."),
    "whole_body": _("The whole body is in view."),
    "distance_ok": _("The person is {metres:.1f} m away."),
}
_BAD = {
    "no_floor": _("No floor is in view, so heights and angles rest on the person alone. Tilt the camera down."),
    "wrong_unit": _(
        "People come out {metres:.1f} m tall. Check the depth unit (--depth-unit-m), and the focal length."
    ),
    "wrong_focal": _("People come out {metres:.1f} m tall. Check the focal length (--intrinsics), and the depth unit."),
    "wrong_gravity": _("The person does not stand against the accelerometer's gravity. Pass --ignore-gravity."),
    "wrong_steep": _("The camera looks down too steeply. Mount it lower or further away, at 45° or less."),
    "nobody": _("Nobody is in view. Have someone go through the work in front of the camera."),
    "head_cut": _("The head is out of the picture. Tilt the camera up, or move it back."),
    "feet_cut": _("The feet are out of the picture. Tilt the camera down, or move it back."),
    "side_cut": _("An arm or a side is out of the picture. Aim the camera at the person, or move it back."),
    "partly_hidden": _(
        "Both legs or both arms are hidden. If something is in the way, move the camera so that it sees past it."
    ),
    "too_near": _("The person is only {metres:.1f} m away. Move the camera back to {nearest_m:g} m or more."),
    "too_far": TOO_FAR,
}


@dataclass(frozen=True)
class PlacementCheck:
    """One finding about where the camera stands."""

    key: str
    """What was found, such as ``floor_found`` or ``head_cut``."""
    metres: float = 0.0
    """The camera's height, or the person's distance or stature, where the check is about one."""
    remark: Text | None = None
    """The tracker's own words, for a key of ``Observation.remarks``."""

    @property
    def ok(self) -> bool:
        """Whether nothing needs to be moved for it."""
        return self.key in _GOOD

    @property
    def text(self) -> Text:
        """The finding and what to do about it, as the commands and the window say it."""
        limits_m = {"nearest_m": ADVICE.nearest_m, "farthest_m": STEEPNESS.farthest_m}
        return self.remark or (_GOOD | _BAD)[self.key](metres=self.metres, **limits_m)


def check_placement(observations: Sequence["Observation"], intrinsics: Intrinsics) -> tuple[PlacementCheck, ...]:
    """Return findings on the floor, the body, the distance and the depth itself.

    Args:
        observations: Of a stretch of frames, the oldest first.
        intrinsics: Of the camera.
    """
    if not observations:
        return ()
    last = observations[-1]
    if last.faults:  # No distance or height can be believed.
        return tuple(PlacementCheck(f"wrong_{fault.cause}", fault.stature_m) for fault in last.faults)
    floor = (
        PlacementCheck("floor_found", float(last.world_from_camera[1, 3]))
        if last.floor_seen
        else PlacementCheck("no_floor")
    )
    depth = [PlacementCheck(key, remark=remark) for key, remark in last.remarks.items() if key not in _BAD]
    present = [each for each in observations if (each.sources == Source.MEASURED).any()]
    if len(present) < ADVICE.often_share * len(observations):
        return floor, PlacementCheck("nobody"), *depth
    transforms = np.stack([each.world_from_camera for each in present])
    joints_m = (np.stack([each.joints_m for each in present]) - transforms[:, None, :3, 3]) @ transforms[:, :3, :3]
    hidden = np.stack([each.sources != Source.MEASURED for each in present])
    distance_m = float(np.median(np.linalg.norm(joints_m[:, Joint.PELVIS], axis=-1)))
    distance = (
        "too_near"
        if distance_m < ADVICE.nearest_m
        else "too_far"
        if distance_m > STEEPNESS.farthest_m
        else "distance_ok"
    )
    return (
        floor,
        *map(PlacementCheck, _body_faults(joints_m, hidden, intrinsics) or ["whole_body"]),
        PlacementCheck(distance, distance_m),
        *depth,
    )


def _body_faults(joints_m: Floats, hidden: Bools, intrinsics: Intrinsics) -> list[str]:
    """``joints_m`` is (frames, 24, 3) in the camera frame, and ``hidden`` (frames, 24)."""
    upward = joints_m[:, Joint.HEAD] - joints_m[:, Joint.NECK]
    crown_m = joints_m[:, Joint.HEAD] + ADVICE.crown_m * upward / np.linalg.norm(upward, axis=-1, keepdims=True)
    points_m = np.concatenate([joints_m, crown_m[:, None]], axis=1)
    points_m[..., 2] = points_m[..., 2].clip(0.01)
    pixels = intrinsics.project(points_m)
    outside = np.asarray(((pixels < 0) | (pixels > (intrinsics.columns - 1, intrinsics.rows - 1))).any(-1))
    head, feet = outside[:, JOINT_COUNT], outside[:, _FEET].any(1)
    frames = {"head_cut": head, "feet_cut": feet, "side_cut": outside.any(1) & ~head & ~feet}
    both_hidden = np.asarray((hidden & ~outside[:, :JOINT_COUNT])[:, _PAIRS].all(2))
    frames["partly_hidden"] = both_hidden.any(1) & ~head & ~feet
    return [key for key, shows in frames.items() if shows.mean() >= ADVICE.often_share]
