"""The colours that the window, the pictures and the video share, as RGB from 0 to 1."""

import numpy as np

from ..core.arrays import Floats


def rgb(*codes: str) -> Floats:
    """Return the (codes, 3) colours of hexadecimal codes."""
    return np.array([list(bytes.fromhex(code)) for code in codes], np.float32) / 255


RISK = rgb("cfe8f7", "ecc63d", "ea8420", "c0341d", "5e1150")
"""(5, 3) from negligible to very high. Each step is darker than the last, so the order needs no colour vision."""

SOURCE = rgb("ffffff", "56d0f5", "f58ad2", "777777")
"""(4, 3) a skeleton's joints, by ``Source``."""

PLAIN, PERSON, BACKDROP, SHADOW = rgb("c4c8ce", "f5a94a", "f3f5f8", "ccd2dc")
"""A body with no score; the person in a depth image; the scene's sky and the window's panels; a body's shadow."""
LOAD, THING, CHOSEN = rgb("12b886", "b9a88c", "6aa9e0")
"""What is held; a thing of the scene; the one that is being moved."""
(FORCE,) = rgb("1746a2")
"""An arrow of force, and the ring round a limiting joint."""

# Okabe and Ito's palette, which stays distinct in the common kinds of colour blindness.
_POSTURES = dict(
    zip(
        ("stand", "bend", "squat", "kneel", "crawl", "sit", "lie", "unknown", "none"),
        rgb("56b4e9", "e69f00", "009e73", "cc79a7", "d55e00", "0072b2", "f0e442", "8a8a8a", "e3e6ea"),
        strict=True,
    )
)
_OWN_POSTURES = rgb("b8a9f0", "b5c95a", "a6761d", "99ddc8", "ffb3a7", "7a5cc0")


def posture_colour(name: str) -> Floats:
    """Return the (3,) colour of a posture. A user's own class keeps its colour from one run to the next."""
    return np.asarray(_POSTURES.get(name, _OWN_POSTURES[sum(name.encode()) % len(_OWN_POSTURES)]))


# None of these is near a risk's colour. Loads are violet, and other work is blue or green.
_ACTIONS = {
    kind: colour
    for kinds, colour in zip(
        ("walk", "rest", "transfer", "reach", "lift lower", "carry push pull", "hold", "hand_work", "other", ""),
        rgb("c9d0da", "d6dbe3", "b4bdca", "8fbdf0", "b3a3ee", "cfc4f5", "86cfc4", "a5dba8", "a9b4e0", "ffffff"),
        strict=True,
    )
    for kind in kinds.split(" ")
}


def action_colour(kind: str) -> Floats:
    """Return the (3,) colour of a kind of action, or with an empty name that of one whose kind is not known yet."""
    return np.asarray(_ACTIONS[kind])
