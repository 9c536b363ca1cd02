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
    """The edges of twists and of the neck are widened by this share of the error, because noise alone passes them."""
    arm_deg: float = 45.0
    """Of the upper arm against gravity. RULA's and REBA's edge."""
    sunk_share: float = 0.17
    """Of the leg's length, by which the hips are lowered. The knees are then bent by about 65 degrees."""
    lying_hand_m: float = 0.3
    """Someone who lies works with a hand this far above the shoulder."""
    hand_m: float = 0.32
    """A wrist this far from beneath its shoulder is at a place, though that need not be awkward."""
    seated_hand_m: float = 0.45
    """The same on a seat, where hands rest on the knees."""
    hidden_hand: float = 0.8
    """A hidden hand counts as this share of how far ahead it is guessed. From behind, folded arms look stretched."""


@dataclass(frozen=True)
class TransferParameters:
    """What supports the body, and how long a change of that lasts."""

    switch_s: float = 0.25
    """A change of support costs as much as full evidence for this long."""
    seat_s: float = 0.6
    """The briefest time on a seat or lying down."""
    visit_s: float = 2.0
    """Someone who seems to sit or lie for less, and is then as before, did neither. A deep squat can look like that."""
    low_share: float = 0.3
    """Of the leg's length. Someone whose hips are lowered further has got down."""
    floor_m: float = 0.25
    """Someone whose hips are lower than this lies on the floor."""
    risen_deg: float = 50.0
    """Someone who lay has sat up when the trunk is this near to the vertical."""
    longest_s: float = 3.5
    """From the change of support until the body has settled, at most."""
    settled_share: float = 0.04
    """Of the leg's length. The hips have settled within this of their height."""
    settled_deg: float = 9.0
    """The trunk has settled within this of its angle."""
    upright_deg: float = 10.0
    """The same on the feet, from the vertical."""
    leaving: float = 2.5
    """A body that comes within so many times those sizes, and goes as far off again, has begun another action."""
    easing_s: float = 0.3
    """A movement goes on for this long after it has come that near."""


@dataclass(frozen=True)
class CuttingParameters:
    """How a motion is divided."""

    step_s: float = 0.1
    """The motion is read at this interval."""
    window_s: float = 1800.0
    """At most this much is cut at once. Chosen so that it takes under 10 MB."""
    margin_s: float = 60.0
    """So much is read on either side of a window, so that two windows agree where they meet. Chosen."""
    speed_over_s: float = 0.4
    """Speeds are measured over this time."""
    switch_s: float = 0.12
    """A change of state costs as much as full evidence for this long."""
    briefest_s: float = 0.5
    """Of any state."""
    onset_s: float = 0.3
    """A movement from rest begins this long before it is noticed."""
    letting_go_s: float = 1.3
    """Reaching for a load that is close takes this long, and so does taking the hands back."""
    moving_weight: float = 0.7
    """Movement alone is weaker evidence of an action than a posture is."""
    walk_m_per_s: float = 0.22
    """The pelvis travels when it goes this fast."""
    turn_deg_per_s: float = 28.0
    """Turning on the spot this fast counts as walking."""
    walk_m: float = 0.5
    """Stepping about within this distance is no walk."""
    trunk_deg_per_s: float = 16.0
    """The trunk moves when it tips this fast."""
    twist_deg_per_s: float = 60.0
    """A trunk that twists this fast holds no posture."""
    sink_per_s: float = 0.13
    """The hips move when they sink or rise by this share of the leg's length in a second."""
    hand_m_per_s: float = 0.24
    """A hand moves when it goes this fast against its shoulder."""
    walking_body: float = 2.5
    """In walking, the trunk and the hips move by less than so many times those speeds."""
    walking_trunk_deg: float = 32.0
    """Walking is awkward with the trunk bent further."""
    walking_arm_deg: float = 80.0
    """Walking is awkward with an upper arm raised further."""
    handle_m: float = 0.3
    """The wrists are this far ahead of the shoulders on a trolley's handle."""
    pulled_handle_m: float = 0.22
    """The same in walking backwards, which is itself a sign of pulling."""
    leaning_back_deg: float = 8.0
    """Nobody pushes while they lean back this far."""
    wheeling_s: float = 0.8
    """The briefest push or pull."""
    return_depth: float = 0.6
    """Two actions are apart if the departure falls by this between them, and below 1."""
    return_share: float = 0.5
    """Or below this share of what it was, and of what it next becomes."""
    deep_return: float = 1.75
    """They are also apart if that of the trunk and legs falls by this, which is 35 degrees of the trunk."""
    least_away_s: float = 0.4
    """A reach stays away from neutral for this long."""
    travelling_departure: float = 1.5
    """Getting somewhere counts as awkward from this departure."""
    crawl_m: float = 0.6
    """The shortest crawl."""
    lying_m: float = 0.7
    """Someone who lies, and gets this far, crawls."""
    crawl_m_per_s: float = 0.15
    """Hands that move while the pelvis travels this fast are walking or crawling, and do no hand work."""
    stooping_m: float = 1.2
    """The shortest awkward walk."""
    raised_m: float = -0.43
    """A wrist that is higher than this against its shoulder does not hang."""
    folded_m: float = -0.14
    """The arms are folded when both wrists are this far inside where they would hang."""
    bench_m: float = 0.18
    """Raised wrists that stay this far ahead of the shoulders are at work, though no stroke shows."""
    desk_m: float = -0.3
    """On a seat they must also be this high against the shoulders, or they lie in the lap."""
    jitter_s: float = 0.1
    """Smoothing over this time takes out most of the tracker's jitter."""
    stroking_over_s: float = 1.5
    """A hand goes to and fro if it turns back within this time."""
    usual_over_s: float = 1.0
    """The size of that is averaged over this time."""
    stroking_m: float = 0.014
    """Its least mean size in hand work."""
    noise_m_per_deg: float = 0.025
    """It must also be this much for each degree that the trunk jitters."""
    fine_stroking: float = 0.8
    """In an awkward posture that is kept, this share of that size tells hand work from a hold."""
    steady_deg: float = 25.0
    """In hand work the trunk tips by less."""
    steady_m: float = 0.4
    """And the middle of a hand's strokes moves by less."""
    hand_work_s: float = 3.5
    """The briefest hand work."""
    stroking_s: float = 3.0
    """The hands must be seen at work for this much of it."""
    hand_work_weight: float = 1.5
    """Strokes outweigh the evidence for a posture that is merely kept."""
    stroke_s: float = 2.5
    """Reaches of the arms that each take less than this are hand work, if enough follow one another."""
    strokes: int = 3
    """That many."""
    pause_s: float = 0.9
    """A shorter rest between two actions is no action of its own."""
    approach_s: float = 2.5
    """The longest time that the hands are on a trolley or at their work before it begins, or after it ends."""
    approach_m: float = 0.14
    """Meanwhile they are this near to their place in it."""
    arriving_s: float = 0.4
    """The time that they take to get that near."""
    unwheeled_m: float = 0.25
    """A load that goes up or down by this is carried, though the arms look as if they pushed it."""
    level_m: float = 0.15
    """A load that ends within this of its first height is neither raised nor lowered."""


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
    rising_s: float = 0.3
    """It is held until this long after that work has ended."""
    longest_carry_s: float = 60.0
    """From taking a load up to putting it down."""
    carrying_m: float = 0.22
    """Hands that carry are this far ahead of the pelvis. Hands that hang are under 0.15 m ahead."""
    held_out_m: float = 0.17
    """A hand whose wrist is this far ahead of its shoulder may be on a load that stands on something."""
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
    stray: float = 1.6
    """A few actions that lie within so many times those sizes of a much larger group are its outliers."""
    hardest_share: float = 0.2
    """A key posture stands for this share of a long action, so that noise does not raise its score with its length."""
    most_moments: int = 4
    """But it stands for no more than so many times ``moment_s``."""
    typical_share: float = 0.75
    """The typical repeat is no easier than this share of them all."""
    frequent_transfers: int = 6
    """So many transfers within ``frequent_s`` of one are repeated often. That is a sitting down every 40 s."""
    frequent_s: float = 60.0


AWKWARD, CUTTING = AwkwardParameters(), CuttingParameters()
TRANSFERS, PROPOSALS, ELEMENTS = TransferParameters(), ProposalParameters(), ElementParameters()
