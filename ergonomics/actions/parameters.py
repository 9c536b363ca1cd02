"""The thresholds that cut a motion into actions. Lengths are for a stature of 1.72 m, and grow with it.

All were chosen on simulated work and on motion capture, and checked on real depth.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class AwkwardParameters:
    """Where a posture begins to be awkward."""

    trunk_deg: float = 20.0
    """ISO 11226's edge."""
    seated_trunk_deg: float = 30.0
    """People at rest on a seat often lean further than 20 degrees."""
    turn_deg: float = 10.0
    """Of the trunk's twist or side bend, if it is held. ISO 11226's edge."""
    neck_deg: float = 25.0
    """If it is held. ISO 11226's edge."""
    dead_band: float = 0.7
    """This share of the error's half width is added to those two edges, because noise alone passes them."""
    arm_deg: float = 45.0
    """Of the upper arm against gravity. RULA's and REBA's edge."""
    sunk_share: float = 0.17
    """Of the leg's length, by which the hips are lowered. The knees are then bent by about 65 degrees."""
    lying_hand_m: float = 0.3
    """Someone who lies works with a hand this far above the shoulder."""
    hand_out_m: float = 0.36
    """A wrist this far from beneath its shoulder is at a place, though that need not be awkward."""


@dataclass(frozen=True)
class CuttingParameters:
    """How a motion is divided."""

    step_s: float = 0.1
    """The motion is read at this interval."""
    speed_over_s: float = 0.4
    """Speeds are measured over this time."""
    switch_s: float = 0.15
    """A change of state costs as much as full evidence for this long."""
    briefest_s: float = 0.5
    """Of any state."""
    seat_s: float = 0.6
    """The briefest time on a seat or lying down."""
    low_share: float = 0.3
    """Of the leg's length. Someone whose hips are lowered further has got down."""
    low_s: float = 4.5
    """Getting down for less than this is part of a reach."""
    walk_m_per_s: float = 0.22
    turn_deg_per_s: float = 28.0
    """Turning on the spot this fast counts as walking."""
    walk_m: float = 0.5
    """Stepping about within this distance is no walk."""
    crawl_m: float = 0.6
    trunk_deg_per_s: float = 16.0
    """The trunk moves when it tips this fast."""
    sink_per_s: float = 0.13
    """The hips move when they sink or rise by this share of the leg's length in a second."""
    hand_m_per_s: float = 0.2
    """A hand moves when it goes this fast against its shoulder."""
    walking_trunk_deg: float = 32.0
    """Walking is awkward with the trunk bent further."""
    walking_arm_deg: float = 75.0
    """Walking is awkward with an upper arm raised further."""
    handle_m: float = 0.3
    """Both wrists are this far ahead of the shoulders on a trolley's handle."""
    settling_s: float = 0.8
    """In a transfer, the trunk may move for this long before and after the hips do."""
    return_depth: float = 0.6
    """Two actions are apart if the departure falls by this between them, and below 1."""
    deep_return: float = 1.75
    """They are also apart if it falls by this, which is 35 degrees of the trunk."""
    level_m: float = 0.15
    """A load that ends within this of its first height is neither raised nor lowered."""
    stroke_m: float = 0.07
    """The least stroke of a hand."""
    strokes: float = 3.0
    """The fewest in hand work."""
    stroke_s: float = 2.5
    """Movements of the arms that each take less than this, and follow one another, are hand work."""


@dataclass(frozen=True)
class ProposalParameters:
    """Which reaches could have moved a load."""

    least_travel_m: float = 0.2
    """A hand comes back from the place by this much."""
    uneven_m: float = 0.25
    """Two hands on one load differ in height by less."""
    uneven_deg: float = 35.0
    """Two arms that work together differ in their angle by less."""
    widest_m: float = 0.8
    """They are nearer to each other than this."""
    near_lowest_m: float = 0.08
    """A load is taken up from low work when the hands last are this near to their lowest."""
    carrying_elbow_deg: float = 55.0
    """Both elbows are bent further in carrying."""
    carrying_share: float = 0.8
    """Of the time between taking up and putting down."""


@dataclass(frozen=True)
class ElementParameters:
    """Which actions are repeats of one another, and which of them stands for all."""

    height_m: float = 0.25
    """The hands' heights at like places differ from their mean by less, as do the next three measures."""
    reach_m: float = 0.2
    trunk_deg: float = 30.0
    twist_deg: float = 30.0
    typical_share: float = 0.75
    """The typical repeat is no easier than this share of them all."""
    frequent_transfers: int = 6
    """So many transfers within ``frequent_s`` of one are repeated often. That is a sitting down every 40 s."""
    frequent_s: float = 60.0


AWKWARD, CUTTING = AwkwardParameters(), CuttingParameters()
PROPOSALS, ELEMENTS = ProposalParameters(), ElementParameters()
