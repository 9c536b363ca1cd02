"""Getting down to the floor, crawling on it and getting up, for any script."""

from ..body.stance import Arm, Leg, Stance
from ..core.joints import Joint as J
from .poses import FEET, KNEES, WRISTS
from .script import Actor

WORKING = Arm(25, 25, 70, 25)
"""An arm with its hand before the waist."""
_DOWN = Leg(6, 103, 3, 0, 40)
_HALF_KNEELING = Stance(16, 12, legs=(Leg(88, 102, 3, 5), _DOWN), arms=(Arm(25, 20, 35, 25),) * 2)


def kneel_down(actor: Actor, trunk_deg: float = 12, arm: Arm = WORKING) -> None:
    """Go from standing to the right knee, and on to both knees."""
    actor.take(_HALF_KNEELING, "kneel", 1.3, (J.LEFT_ANKLE, *FEET, J.RIGHT_KNEE))
    kneeling = Stance(trunk_deg, 10, neck=(18, 0, 0), legs=(_DOWN, _DOWN), arms=(arm, arm))
    actor.take(kneeling, "kneel", 0.8, KNEES[::-1] + FEET)


def half_rise(actor: Actor) -> None:
    """Go from both knees or all fours to the right knee and the left foot."""
    actor.take(_HALF_KNEELING, "kneel", 1.2, (J.RIGHT_KNEE, *FEET, J.LEFT_ANKLE))


def crawl_step(actor: Actor, stride_deg: float, seconds: float) -> None:
    """Move on all fours until the left thigh is ``stride_deg`` ahead, and the right thigh as far behind."""
    left, right = (Leg(8 + swing, 104 + swing, 3, 0, 40) for swing in (stride_deg, -stride_deg))
    arms = [Arm(86 - 0.8 * swing, 8, 12, 20, 70) for swing in (stride_deg, -stride_deg)]
    stance = Stance(80, 12, neck=(-25, 0, 0), legs=(left, right), arms=(arms[0], arms[1]))
    planted = KNEES[::-1] if stride_deg > 0 else KNEES
    actor.take(stance, "crawl", seconds, planted + WRISTS + FEET)
