"""The linked-segment model against MuJoCo, on random motions."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ergodepth.body.kinematics import forward_kinematics
from ergodepth.core.joints import PARENTS
from ergodepth.core.joints import Joint as J
from ergodepth.ergonomics.angles import ANKLES, HANDS
from ergodepth.ergonomics.forces.accelerations import accelerations_of
from ergodepth.ergonomics.forces.linkage import LIMB_JOINTS, WHOLE, Linkage
from ergodepth.ergonomics.forces.segments import segments_of

MASS_KG, RATE_HZ = 75.0, 100


def engine(rest_m, segments):
    """Ball joints throughout, with one more at L5/S1 that never turns."""

    def words(values):
        return " ".join(f"{value:.9g}" for value in values)

    def inertial(kg=1e-8, centre_m=(0, 0, 0), gyration_m2=(1, 1, 1)):
        return f'<inertial pos="{words(centre_m)}" mass="{kg}" diaginertia="{words(kg * np.array(gyration_m2))}"/>'

    def bone(joint, parent_m):
        mass = inertial()
        if joint in segments.bones:
            at = segments.bones.tolist().index(joint)
            mass = inertial(MASS_KG * segments.mass_share[at], segments.centre_m[at], segments.gyration_m2[at])
        inside = "".join(bone(child, rest_m[joint]) for child in np.flatnonzero(joint == PARENTS) if child != J.SPINE1)
        if joint == J.PELVIS:
            spine = bone(int(J.SPINE1), rest_m[0] + segments.l5s1_m)
            inside += f'<body name="l5s1" pos="{words(segments.l5s1_m)}"><joint name="l5s1" type="ball"/>'
            inside += f"{inertial()}{spine}</body>"
        kind = "free" if joint == J.PELVIS else "ball"
        place = words(rest_m[joint] - parent_m)
        return f'<body name="{joint}" pos="{place}"><joint name="{joint}" type="{kind}"/>{mass}{inside}</body>'

    xml = f'<mujoco><option gravity="0 -9.81 0"/><worldbody>{bone(0, rest_m[0])}</worldbody></mujoco>'
    return mujoco.MjModel.from_xml_string(xml)


def random_motion(rng):
    """Every joint swings about a random pose, at up to one cycle a second."""
    rest, size, hz, phase = (
        rng.normal(0, 0.4, (25, 3)),
        *rng.uniform((0, 0.2, 0), (0.25, 1, 6), (25, 3, 3)).transpose(2, 0, 1),
    )

    def at(time_s):
        swung = rest + size * np.sin(2 * np.pi * hz * np.asarray(time_s)[..., None, None] + phase)
        return swung[..., :24, :], swung[..., 24, :] / 2 + (0, 1, 0)

    return at


def engine_moments_nm(model, motion, time_s, outer):
    """Return the moments that the muscles hold, in the world. ``outer`` has each force's bone, point and size."""
    data, step_s = mujoco.MjData(model), 1e-3

    def position(time_s):
        (rotvecs, pelvis_m), qpos = motion(time_s), model.qpos0.copy()
        qpos[:3] = pelvis_m
        for joint, quat in enumerate(np.roll(Rotation.from_rotvec(rotvecs).as_quat(), 1, axis=1)):
            first = model.joint(str(joint)).qposadr[0] + 3 * (joint == 0)
            qpos[first : first + 4] = quat
        return qpos

    before, after = np.zeros((2, model.nv))
    mujoco.mj_differentiatePos(model, before, step_s, position(time_s - step_s), position(time_s))
    mujoco.mj_differentiatePos(model, after, step_s, position(time_s), position(time_s + step_s))
    data.qpos, data.qvel, data.qacc = position(time_s), (before + after) / 2, (after - before) / step_s
    mujoco.mj_inverse(model, data)
    applied = np.zeros(model.nv)
    for bone, point_m, force_n in outer:
        mujoco.mj_applyFT(
            model, data, np.float64(force_n), np.zeros(3), np.float64(point_m), model.body(str(int(bone))).id, applied
        )
    held = data.qfrc_inverse - applied
    names = ["l5s1", *(str(int(joint)) for joint in LIMB_JOINTS)]
    moments = [data.body(name).xmat.reshape(3, 3) @ held[model.joint(name).dofadr[0] :][:3] for name in names]
    return np.array(moments), held[:3]


@pytest.mark.parametrize("seed", range(4))
def test_moments_agree_with_mujoco_within_2_percent(body, seed):
    rng, time_s = np.random.default_rng(seed), np.arange(6 * RATE_HZ) / RATE_HZ
    segments, motion = segments_of(body.joints_m, body.stature_m, ("male", "female")[seed % 2]), random_motion(rng)
    rotvecs, pelvis_m = motion(time_s)
    linkage = Linkage(segments, *(each.swapaxes(0, 1) for each in forward_kinematics(rotvecs, body.joints_m, pelvis_m)))
    tracks = np.concatenate([linkage.centres_m[..., None], linkage.turned[segments.bones]], -1).transpose(0, 3, 2, 1)
    second = accelerations_of(time_s, tracks, 2).transpose(0, 3, 2, 1)
    hands_n = rng.normal(0, 60, (2, 1, 3))
    loads = linkage.own_loads(second[..., 0], second[..., 1:]).times(MASS_KG)
    loads += linkage.loads(HANDS, linkage.joints_m[HANDS], hands_n)
    footing, model, ours, theirs = linkage.footing(loads), engine(body.joints_m, segments), [], []
    for frame in range(RATE_HZ, 5 * RATE_HZ, 20):
        feet_n = -footing.shares[:, frame, None] * loads.force_n[WHOLE, frame]
        outer = [*zip(HANDS, linkage.joints_m[HANDS, frame], hands_n[:, 0], strict=True)]
        outer += zip(ANKLES, footing.centres_m[:, frame], feet_n, strict=True)
        moments_nm, left_over_n = engine_moments_nm(model, motion, time_s[frame], outer)
        ours.append(-linkage.standing(loads, footing).moment_nm[:WHOLE, frame])
        theirs.append(moments_nm)
        assert np.linalg.norm(left_over_n) < 0.02 * MASS_KG * 9.81
    misses = np.sqrt((np.subtract(ours, theirs) ** 2).sum((0, 2)) / np.square(theirs).sum((0, 2)))
    assert misses.max() < 0.02
