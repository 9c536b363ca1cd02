"""The motion of the same work after a change."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..body.model import ShapedBody
from ..core.arrays import Bools, Floats
from ..core.joints import Joint as J
from ..core.motion import Motion
from ..core.spill import release_pages
from ..core.things import Things
from ..ergonomics.angles import HANDS, HIPS, KNEES
from ..ergonomics.assessment import Assessment
from ..ergonomics.blocks import blocks
from ..ergonomics.change import WhatIf
from .aims import aims_of
from .posing import posed


def motion_for(
    motion: Motion,
    assessment: Assessment,
    change: WhatIf,
    body: ShapedBody,
    things: Things = (),
    progress: Callable[[int, int], None] | None = None,
) -> tuple[Motion, Bools]:
    """Return ``body``'s motion with hands on their targets and feet planted, and the frames that it cannot reach."""
    aims, missed = aims_of(motion, assessment, change), np.zeros(len(motion.time_s), np.bool_)
    rotvecs, joints_m = np.array(motion.rotvecs, np.float32), np.array(motion.joints_m, np.float32)
    release_pages()
    was_m, mass_kg = assessment.body.joints_m, body.mass_kg
    changing = aims.grip.any(1) & (aims.shifts.any(1) | change.in_scene) | (body is not assessment.body)
    for done, frame in enumerate(frames := np.flatnonzero(changing & np.isfinite(joints_m[:, 0, 0])).tolist()):
        new = posed(rotvecs[frame], joints_m[frame], was_m, body.joints_m, mass_kg, aims[frame], things)
        rotvecs[frame], joints_m[frame], missed[frame] = new.rotvecs, new.joints_m, new.short @ aims.working[:, frame]
        if progress and done % 100 == 0:
            progress(done, len(frames))
    return with_poses(motion, body, rotvecs, joints_m, aims.grip.max(1) > 0), missed


def with_poses(motion: Motion, body: ShapedBody, rotvecs: Floats, joints_m: Floats, at_work: Bools) -> Motion:
    """Return a motion as another body does it, with the load in its hands."""
    changed = replace(
        motion, rotvecs=rotvecs, unrepaired_rotvecs=rotvecs, joints_m=joints_m, sex=body.model.sex, betas=body.betas
    )
    if motion.load_m is not None:
        load_m = np.array(motion.load_m)
        for frames, (was_m,) in blocks(motion.joints_m):
            load_m[frames, 0] += (joints_m[frames][:, HANDS] - was_m[:, HANDS]).mean(1)
        changed = replace(changed, load_m=load_m)
    return replace(changed, posture=_postures(motion, changed, at_work))


def _postures(motion: Motion, changed: Motion, solved: Bools) -> NDArray[np.str_]:
    """Name again the frames that stand, bend or squat, as the work's height changes one into another."""
    posture = np.array(motion.posture, dtype=np.result_type(motion.posture, "U5"))
    joints_m = changed.joints_m
    moved = np.linalg.norm(joints_m[:, J.NECK] - motion.joints_m[:, J.NECK], axis=1) > 0.15
    frames = np.flatnonzero(solved & moved & np.isin(posture, ("stand", "bend", "squat")))
    at = joints_m[frames]
    trunk = at[:, J.NECK] - at[:, J.PELVIS]
    bent = trunk[:, 1] < math.cos(math.radians(40)) * np.linalg.norm(trunk, axis=1)
    thigh = (at[:, HIPS] - at[:, KNEES]).mean(1)
    posture[frames] = np.where(
        thigh[:, 1] < 0.35 * np.linalg.norm(thigh, axis=1), "squat", np.where(bent, "bend", "stand")
    )
    return posture
