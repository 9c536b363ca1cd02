import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ergodepth.avatar.driving import load_avatar
from ergodepth.avatar.names import match_joints
from ergodepth.avatar.skeleton import Skeleton
from ergodepth.body.kinematics import forward_kinematics
from ergodepth.core.errors import InputError
from ergodepth.core.formats.gltf import mesh_gltf, read_gltf
from ergodepth.core.joints import JOINT_NAMES, PARENTS, Joint

PELVIS_M = np.array([0.5, 0.7, -2.0])
# Our joints of the midline and the left side, in order.
CONVENTIONS = {
    "mixamorig:": "Hips {S}UpLeg Spine {S}Leg Spine1 {S}Foot Spine2 {S}ToeBase Neck {S}Shoulder Head {S}Arm {S}ForeArm "
    "{S}Hand {S}HandMiddle1",
    "": "pelvis thigh_{s} spine_01 calf_{s} spine_02 foot_{s} spine_03 ball_{s} neck_01 clavicle_{s} head upperarm_{s} "
    "lowerarm_{s} hand_{s} middle_01_{s}",
    "DEF-": "hips thigh.{C} spine.001 shin.{C} spine.002 foot.{C} spine.003 toe.{C} neck shoulder.{C} head "
    "upper_arm.{C} forearm.{C} hand.{C} f_middle.01.{C}",
    "Bip01 ": "Pelvis {C}_Thigh Spine {C}_Calf Spine1 {C}_Foot Spine2 {C}_Toe0 Neck {C}_Clavicle Head {C}_UpperArm "
    "{C}_Forearm {C}_Hand {C}_Finger2",
    "J_Bip_": "C_Hips {C}_UpperLeg C_Spine {C}_LowerLeg C_Chest {C}_Foot C_UpperChest {C}_ToeBase C_Neck {C}_Shoulder "
    "C_Head {C}_UpperArm {C}_LowerArm {C}_Hand {C}_Middle1",
}


def names_of(prefix):
    sides = [{"S": side, "s": side[0].lower(), "C": side[0]} for side in ("Left", "Right")]
    return tuple(
        prefix + name.format(**side) for name in CONVENTIONS[prefix].split() for side in sides[: 1 + ("{" in name)]
    )


@pytest.fixture(scope="module")
def poses():
    return np.random.default_rng(0).normal(0, 0.3, (3, 24, 3))


@pytest.mark.parametrize("prefix", CONVENTIONS)
def test_common_joint_names_are_recognised(person, prefix):
    drivers = match_joints(Skeleton.unrotated(names_of(prefix), PARENTS, person.joints_m))
    assert drivers == {joint: joint for joint in range(22)}


def test_our_own_body_as_an_avatar_moves_as_it_does(person, person_skeleton, rigged, poses, tmp_path):
    rigged(person.vertices_m, person.model.faces, person_skeleton, person.model.weights).save(tmp_path / "a.glb")
    posed_m = load_avatar(tmp_path / "a.glb", person).posed(poses[0], PELVIS_M)
    assert np.linalg.norm(posed_m - person.posed(poses[0], PELVIS_M), axis=1).mean() < 0.005


@pytest.fixture(scope="module")
def foreign(person, a_pose, rigged, tmp_path_factory):
    """Bound in an A-pose, in centimetres, Z up, with its feet hung from the pelvis and some NaN weights."""
    matrix = 100 * Rotation.from_euler("x", 90, degrees=True).as_matrix()
    places = forward_kinematics(a_pose, person.joints_m, np.zeros(3))[1] @ matrix.T
    parents, weights = PARENTS.copy(), person.model.weights.copy()
    parents[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]], weights[::50] = 0, np.nan
    skeleton = Skeleton.unrotated(names_of("mixamorig:"), parents, places)
    path = tmp_path_factory.mktemp("avatar") / "a.glb"
    rigged(person.posed(a_pose, np.zeros(3)) @ matrix.T, person.model.faces, skeleton, weights).save(path)
    return load_avatar(path, person)


def test_a_foreign_rig_follows_the_pose_at_the_workers_size(foreign, person, poses):
    for rotvecs in poses:
        posed_m, true_m = foreign.posed(rotvecs, PELVIS_M), person.posed(rotvecs, PELVIS_M)
        misses_m = np.linalg.norm(posed_m - true_m, axis=1)
        # The shoulders were skinned into the A-pose and out again, which is not quite reversible.
        assert misses_m.mean() < 0.01 and np.quantile(misses_m, 0.99) < 0.05
        assert posed_m[:, 1].min() == pytest.approx(true_m[:, 1].min(), abs=0.01)


def test_the_exported_animation_plays_what_the_window_shows(foreign, poses, tmp_path):
    pelvises_m = PELVIS_M + np.arange(3)[:, None]
    foreign.animated(np.arange(3.0), poses, pelvises_m).save(tmp_path / "a.glb")
    gltf = read_gltf(tmp_path / "a.glb")
    (animation,), (skin,) = gltf.tree["animations"], gltf.tree["skins"]
    for channel in animation["channels"]:
        values = gltf.read(animation["samplers"][channel["sampler"]]["output"])
        gltf.tree["nodes"][channel["target"]["node"]][channel["target"]["path"]] = values[2].tolist()
    inverse_binds = gltf.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    read = {name: gltf.read(i) for name, i in gltf.tree["meshes"][0]["primitives"][0]["attributes"].items()}
    matrices = (gltf.world_matrices()[skin["joints"]] @ inverse_binds)[read["JOINTS_0"]]
    played_m = np.einsum("vk,vkij,vj->vi", read["WEIGHTS_0"], matrices, np.insert(read["POSITION"], 3, 1, axis=1))
    assert np.abs(played_m[:, :3] - foreign.posed(poses[2], pelvises_m[2])).max() < 1e-3


@pytest.mark.parametrize("form", ["no skeleton", "cloud", "unknown names"])
def test_a_person_without_known_joints_is_rigged_on_the_way(person, rigged, poses, tmp_path, form):
    gltf = mesh_gltf(person.vertices_m, None if form == "cloud" else person.model.faces)
    if form == "unknown names":
        gltf.add_skeleton([f"Bone.{joint:03}" for joint in range(len(JOINT_NAMES))], PARENTS, person.joints_m)
    gltf.save(tmp_path / "a.glb")
    posed_m = load_avatar(tmp_path / "a.glb", person).posed(poses[0], PELVIS_M)
    assert np.linalg.norm(posed_m - person.posed(poses[0], PELVIS_M), axis=1).mean() < 0.04


def test_a_creature_is_no_avatar(person, tube, rigged, tmp_path):
    rigged(*tube).save(tmp_path / "a.glb")
    with pytest.raises(InputError, match="hips, knees, shoulders and elbows"):
        load_avatar(tmp_path / "a.glb", person)
