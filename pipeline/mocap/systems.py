"""What each system calls its points, and how each of our landmarks is made from them.

A landmark is one of the 24 joints, or a point on the head that shows how it is turned. In a rule, ``{S}`` stands for L
or R, ``{Side}`` for Left or Right, and ``{O}`` and ``{Other}`` for the other side. A name after ``@`` is a landmark
that was made earlier. Names are compared without case and punctuation.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...core.arrays import Floats
from ...core.joints import JOINT_NAMES
from ...core.language import _
from . import centres

HEAD_POINTS_M = {
    "crown": (0.0, 0.155, 0.015),
    "nose": (0.0, 0.005, 0.105),
    **{
        f"{side}_{name}": (sign * x, y, z)
        for side, sign in (("left", 1), ("right", -1))
        for name, (x, y, z) in {
            "ear": (0.075, 0.025, 0.0),
            "eye": (0.031, 0.038, 0.081),
            "head_front": (0.06, 0.075, 0.07),
            "head_back": (0.06, 0.075, -0.08),
        }.items()
    },
}
"""Where each is from the head joint, on the mean man at rest."""
LANDMARKS = (*JOINT_NAMES, *HEAD_POINTS_M)
_SIDES = (
    {"S": "L", "Side": "Left", "side": "left", "O": "R", "Other": "Right", "other": "right"},
    {"S": "R", "Side": "Right", "side": "right", "O": "L", "Other": "Left", "other": "left"},
)


@dataclass(frozen=True)
class Rule:
    """One way to make a landmark."""

    names: tuple[str, ...]
    make: Callable[..., Floats] = centres.middle


@dataclass(frozen=True)
class System:
    """One way of naming points."""

    name: str
    error_m: float
    """How far its joints are expected to be from the true centres. Chosen."""
    rules: dict[str, tuple[Rule, ...]]
    """For each landmark, the better rule first."""
    marks: tuple[str, ...] = ()
    """Names that a file must have, where another system uses some of the same names for other things."""
    head_joint: str = ""
    """The joint whose orientation is the head's, in a file that has orientations."""
    exact: bool = False
    """Whether its joints are those of our own skeleton, and so need no correction and no smoothing."""


def _rules(**ways: str | list[str | tuple[str, Callable[..., Floats]]]) -> dict[str, tuple[Rule, ...]]:
    """Spell the rules out for both sides. A rule is the names to take the middle of, or names with a function."""
    rules = {}
    for part, listed in ways.items():
        each = listed if isinstance(listed, list) else [listed]
        pairs = [(way, centres.middle) if isinstance(way, str) else way for way in each]
        for side in _SIDES:
            landmark = part if part in LANDMARKS else f"{side['side']}_{part}"
            rules[landmark] = tuple(Rule(tuple(names.format(**side).split()), make) for names, make in pairs)
    return rules


_HIPS = "@left_hip @right_hip"
_VIDEO = _rules(
    hip="{S}Hip", shoulder="{S}Shoulder", knee="{S}Knee", ankle="{S}Ankle", wrist="{S}Wrist", elbow="{S}Elbow",
    foot=["{S}BigToe {S}SmallToe", "{S}BigToe", "{S}Toe"], hand=["{S}Index {S}Pinky", "{S}Index"],
    crown="Head", nose="Nose", ear="{S}Ear", eye="{S}Eye",
)  # fmt: skip
_AUGMENTED = _rules(
    hip=["{S}HJC_study", ("{S}.ASIS_study {O}.ASIS_study {S}_knee_study L.PSIS_study r.PSIS_study", centres.hip)],
    shoulder=[("{S}_shoulder_study {O}_shoulder_study " + _HIPS, centres.shoulder)],
    knee="{S}_knee_study {S}_mknee_study", ankle="{S}_ankle_study {S}_mankle_study", foot="{S}_toe_study",
    wrist="{S}_lwrist_study {S}_mwrist_study", elbow="{S}_lelbow_study {S}_melbow_study",
)  # fmt: skip
_PLUG_IN_GAIT = _rules(
    hip=["{S}HJC", "{S}FEP", *((f"{{S}}ASI {{O}}ASI {{S}}KNE {back}", centres.hip) for back in ("LPSI RPSI", "SACR"))],
    shoulder=["{S}SJC", "{S}HUP", ("{S}SHO {O}SHO " + _HIPS, centres.shoulder)],
    knee=["{S}KJC", "{S}FEO", "{S}KNE {S}KNM", ("{S}KNE @{side}_hip {S}THI", centres.chord(0.105))],
    ankle=["{S}AJC", "{S}TIO", "{S}ANK {S}MED", ("{S}ANK @{side}_knee {S}TIB", centres.chord(0.07))],
    wrist=[
        "{S}WJC", "{S}RAO",
        ("{S}WRA {S}WRB {S}ELB {S}ASI @{side}_hip @{side}_shoulder @{other}_hip", centres.wrist), "{S}WRA {S}WRB",
    ],
    elbow=["{S}EJC", "{S}HUO", ("{S}ELB @{side}_shoulder @{side}_wrist @{other}_shoulder", centres.elbow)],
    foot="{S}TOE", hand="{S}FIN", head_front="{S}FHD", head_back="{S}BHD",
)  # fmt: skip
_XSENS_POINTS = _rules(
    hip=[("p{Side}ASI p{Other}ASI p{Side}KneeLatEpicondyle pSacrum", centres.hip)],
    shoulder=[("p{Side}Acromion p{Other}Acromion " + _HIPS, centres.shoulder)],
    knee="p{Side}KneeLatEpicondyle p{Side}KneeMedEpicondyle", ankle="p{Side}LatMalleolus p{Side}MedMalleolus",
    elbow="p{Side}ArmLatEpicondyle p{Side}ArmMedEpicondyle", wrist="p{Side}UlnarStyloid p{Side}RadialStyloid",
    foot=["p{Side}FirstMetatarsal p{Side}FifthMetatarsal", "p{Side}Toe"], hand="p{Side}TopOfHand",
    crown="pTopOfHead", ear="p{Side}Auricularis",
)  # fmt: skip
_PLAIN = _rules(
    hip="{Side}Hip", shoulder="{Side}Shoulder", knee="{Side}Knee", ankle="{Side}Ankle", wrist="{Side}Wrist",
    elbow="{Side}Elbow", foot=["{Side}Toe", "{Side}FootIndex", "{Side}BigToe"],
    hand=["{Side}Wrist_End", "{Side}Index {Side}Pinky"], nose="Nose", ear="{Side}Ear", eye="{Side}Eye",
)  # fmt: skip
_BY_SEGMENT = _rules(
    hip=["{Side}UpLeg", "{Side}UpperLeg"], shoulder=["{Side}Arm", "{Side}UpperArm"],
    knee=["{Side}Leg", "{Side}LowerLeg"], ankle="{Side}Foot", elbow=["{Side}ForeArm", "{Side}LowerArm"],
    wrist="{Side}Hand", foot=["{Side}ToeBase", "{Side}Toe", "{Side}Foot_End"],
    hand=["{Side}HandMiddle1", "{Side}HandIndex1", "{Side}Hand_End"],
)  # fmt: skip
_DAZ = _rules(
    hip="{S}Thigh", shoulder="{S}Shldr", knee="{S}Shin", ankle="{S}Foot", elbow="{S}ForeArm", wrist="{S}Hand",
    foot=["{S}Toe", "{S}Foot_End"], hand=["{S}Mid1", "{S}Hand_End"],
)  # fmt: skip
_CHARACTER_CREATOR = _rules(
    hip="CC_Base_{S}_Thigh", shoulder="CC_Base_{S}_Upperarm", knee="CC_Base_{S}_Calf", ankle="CC_Base_{S}_Foot",
    elbow="CC_Base_{S}_Forearm", wrist="CC_Base_{S}_Hand", foot="CC_Base_{S}_ToeBase", hand="CC_Base_{S}_Mid1",
)  # fmt: skip

EXPORTED_NAMES = {
    name: name.title().replace("Left_", "L").replace("Right_", "R")
    for name in (*JOINT_NAMES, "nose", "left_ear", "right_ear")
} | {"head": "HeadJC", "crown": "Head"}
"""What ``export`` calls each landmark: as Pose2Sim and OpenCap do, where they have it."""
_EXPORTED = _rules(**EXPORTED_NAMES)
_SMPL = _rules(**{name: name for name in JOINT_NAMES})

SYSTEMS = (
    System("ergodepth", 0.03, _EXPORTED, ("Spine3", "HeadJC"), exact=True),
    System("SMPL", 0.03, _SMPL, ("pelvis", "spine3", "left_collar", "left_hip"), "head", exact=True),
    System("OpenCap", 0.03, {key: _AUGMENTED.get(key, ()) + _VIDEO[key] for key in _VIDEO}, ("r_knee_study",)),
    System("Pose2Sim, Sports2D", 0.03, _VIDEO),
    System("Plug-in Gait", 0.02, _PLUG_IN_GAIT),
    System("Xsens", 0.03, _XSENS_POINTS),
    System("Xsens", 0.03, _PLAIN, ("Chest4",), "Head"),
    System("MotionBuilder", 0.03, _BY_SEGMENT, head_joint="Head"),
    System("Daz", 0.03, _DAZ, head_joint="head"),
    System("Character Creator", 0.03, _CHARACTER_CREATOR, head_joint="CC_Base_Head"),
    System(_("plain English"), 0.03, _PLAIN, head_joint="Head"),
)
"""Of two that fit a file equally well, the earlier is taken."""


def with_rules(system: System, rules: dict[str, tuple[Rule, ...]]) -> System:
    """Return a ``system`` in which a user's own ``rules`` replace some. They come first, since others build on them."""
    return replace(system, rules=rules | {key: ways for key, ways in system.rules.items() if key not in rules})
