"""The K-SMPL paper's 38 measurements, and hip girth and mass: their names, and how each is taken."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.language import in_context

SEXES = ("female", "male")
_SEX_NAMES = {"female": in_context("sex", "female"), "male": in_context("sex", "male")}
LANDMARKS = {
    "crown": "the top of the head",
    "pupil": "the front of the eye",
    "glabella": "the most forward point between the brows",
    "sellion": "the deepest point of the root of the nose",
    "menton": "the underside of the chin",
    "opisthocranion": "the back of the skull",
    "euryon": "the widest point of the skull, above the ear",
    "throat": "just below the Adam's apple",
    "cervicale": "the spine of the seventh neck vertebra",
    "acromion": "the outer edge of the shoulder blade's tip",
    "axilla": "the top of the armpit",
    "axilla_front": "where the arm meets the chest",
    "axilla_back": "where the arm meets the back",
    "mesosternale": "the middle of the breastbone",
    "bust_point": "the nipple",
    "back_waist": "the spine, midway between the lowest rib and the crest of the pelvis",
    "omphalion": "the navel",
    "asis": "the front upper spine of the pelvis",
    "buttock": "the rearmost point of the buttock",
    "crotch": "the lowest point of the trunk",
    "gluteal_fold": "where the buttock meets the thigh",
    "tibiale": "the inner top edge of the shin bone",
    "calf": "the fullest point of the calf",
    "biceps": "the fullest point of the biceps",
    "radiale": "the head of the radius, at the elbow",
    "wrist_outer": "the back of the wrist",
    "wrist_inner": "the palm's side of the wrist",
}
"""On the midline or on the left, since our bodies are symmetric."""

Method = Literal["height", "rise", "across", "through", "breadth", "depth", "girth", "length", "mass"]
"""height: above the floor. rise, through: between two landmarks, vertically or front to back. across: between a
landmark and its mirror image. breadth, depth: callipers round a section. girth: a taut tape round it. length: along the
skin."""


@dataclass(frozen=True)
class Item:
    """One measurement of a survey, and where on the body it is taken."""

    name: str
    korean: str
    usual: int
    """A round figure for an adult, in ``unit``, by which to notice a wrong unit."""
    group: str
    """The paper's ``height``, ``width`` or ``girth``; ``other`` for the two that it lacks."""
    method: Method
    landmarks: tuple[str, ...] = ()
    region: str = "trunk"

    @property
    def unit(self) -> str:
        """What users read and write. Inside, lengths are metres."""
        return "kg" if self.method == "mass" else "mm"


ITEMS = (
    Item("stature", "키", 1700, "height", "height", ("crown",)),
    Item("eye_height", "눈높이", 1580, "height", "height", ("pupil",)),
    Item("cervicale_height", "목뒤높이", 1450, "height", "height", ("cervicale",)),
    Item("acromion_height", "어깨높이", 1380, "height", "height", ("acromion",)),
    Item("axilla_height", "겨드랑높이", 1260, "height", "height", ("axilla",)),
    Item("waist_height", "허리높이", 1030, "height", "height", ("back_waist",)),
    Item("omphalion_height", "배꼽수준허리높이", 1000, "height", "height", ("omphalion",)),
    Item("asis_height", "위앞엉덩뼈가시높이", 930, "height", "height", ("asis",)),
    Item("hip_height", "엉덩이높이", 850, "height", "height", ("buttock",)),
    Item("crotch_height", "샅높이", 780, "height", "height", ("crotch",)),
    Item("knee_height", "무릎높이", 440, "height", "height", ("tibiale",)),
    Item("bust_breadth", "젖가슴너비", 290, "width", "breadth", ("bust_point",)),
    Item("waist_breadth", "허리너비", 280, "width", "breadth", ("back_waist",)),
    Item("biacromial_breadth", "어깨너비", 380, "width", "across", ("acromion",)),
    Item("hip_breadth", "엉덩이너비", 330, "width", "breadth", ("buttock",)),
    Item("hip_depth", "엉덩이두께", 220, "width", "depth", ("buttock",)),
    Item("armscye_depth", "겨드랑두께", 110, "width", "through", ("axilla_front", "axilla_back")),
    Item("chest_depth", "가슴두께", 200, "width", "depth", ("mesosternale",)),
    Item("bust_depth", "젖가슴두께", 220, "width", "depth", ("bust_point",)),
    Item("waist_depth", "허리두께", 200, "width", "depth", ("back_waist",)),
    Item("omphalion_depth", "배꼽수준허리두께", 200, "width", "depth", ("omphalion",)),
    Item("head_height", "머리수직길이", 230, "width", "rise", ("crown", "menton")),
    Item("face_length", "얼굴수직길이", 110, "width", "rise", ("sellion", "menton")),
    Item("interpupillary", "눈동자사이너비", 60, "width", "across", ("pupil",)),
    Item("head_length", "머리두께", 180, "width", "through", ("glabella", "opisthocranion")),
    Item("head_breadth", "머리너비", 150, "width", "across", ("euryon",)),
    Item("arm_length", "팔길이", 570, "girth", "length", ("acromion", "radiale", "wrist_outer"), "outer arm"),
    Item("waist_back_length", "등길이", 420, "girth", "length", ("cervicale", "back_waist"), "back"),
    Item("upper_arm_length", "위팔길이", 330, "girth", "length", ("acromion", "radiale"), "outer arm"),
    Item("underarm_length", "팔안쪽길이", 470, "girth", "length", ("axilla", "wrist_inner"), "inner arm"),
    Item("chest_girth", "가슴둘레", 920, "girth", "girth", ("mesosternale",)),
    Item("waist_girth", "허리둘레", 800, "girth", "girth", ("back_waist",)),
    Item("armscye_girth", "겨드랑둘레", 420, "girth", "girth", ("axilla", "acromion"), "shoulder"),
    Item("head_girth", "머리둘레", 560, "girth", "girth", ("glabella", "opisthocranion"), "head"),
    Item("thigh_girth", "넙다리둘레", 560, "girth", "girth", ("gluteal_fold",), "leg"),
    Item("calf_girth", "장딴지둘레", 360, "girth", "girth", ("calf",), "leg"),
    Item("neck_girth", "목둘레", 350, "girth", "girth", ("throat",), "neck"),
    Item("upper_arm_girth", "위팔둘레", 290, "girth", "girth", ("biceps",), "arm"),
    Item("hip_girth", "엉덩이둘레", 950, "other", "girth", ("buttock",)),
    Item("mass", "몸무게", 70, "other", "mass"),
)
GROUPS = ("height", "width", "girth")
INDEX = {item.name: index for index, item in enumerate(ITEMS)}
IS_LENGTH = np.array([item.unit == "mm" for item in ITEMS])
COLUMNS = tuple(f"{item.name}_{item.unit}" for item in ITEMS)
"""The names with their units, as tables and keyword arguments spell them."""
USER_UNITS = np.where(IS_LENGTH, 1000.0, 1.0)
"""Times (items,) values in metres and kilograms gives the units of ``COLUMNS``."""

_USUAL = np.array([item.usual for item in ITEMS]) / USER_UNITS
LEAST, MOST = _USUAL / 2.2, _USUAL * 2.4
"""(items,) beyond these, in metres and kilograms, a figure is no adult's."""
LEAST[[INDEX["stature"], INDEX["mass"]]], MOST[[INDEX["stature"], INDEX["mass"]]] = (1.2, 25), (2.3, 250)


def sex_name(sex: str) -> str:
    """Return one of ``SEXES`` as a word that a message can translate, and anything else as it is."""
    return _SEX_NAMES.get(sex, sex)
