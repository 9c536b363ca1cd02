"""What each kind of effort and discomfort weighs, when the digital human chooses a posture."""

from typing import NamedTuple


class Weights(NamedTuple):
    """The weighted terms are squared and summed. Angles are in radians.

    Those marked fitted come from ``training/human/weights.py``, which fits them to the reaches of real people.
    """

    back: float = 1.86
    """Of the moment at the foot of the spine, as a share of the back's strength. Fitted, as are the next eleven."""
    shoulder: float = 2.46
    """Of its moment, likewise."""
    knee: float = 2.13
    """Of its moment, likewise."""
    lean: float = 0.63
    """Of the trunk's angle from upright."""
    stooping_knee: float = 2.66
    """Of the knees' flexion, for someone who stoops."""
    free_knee: float = 0.61
    """The same for someone who does whichever is easier."""
    squatting_knee: float = 0.33
    """The same for someone who squats."""
    easy_knee: float = 0.11
    """No weight, but the flexion that the knees like best at work."""
    stretch: float = 0.29
    """Of an arm that is nearly straight."""
    raised_arm: float = 0.26
    """Of the upper arm's angle from hanging."""
    hamstring: float = 1.12
    """Of hip flexion with a straight knee."""
    sway: float = 6.39
    """Of each metre between the centre of mass and the middle of the feet."""
    elbow: float = 1.0
    """Of its moment, as a share of its strength. Chosen, as are the rest."""
    rhythm: float = 1.5
    """Of a spine that does not bend in step with the pelvis."""
    leaning_back: float = 4.0
    gaze: float = 0.25
    """Of the angle between the work and where the eyes look at ease."""
    sight: float = 3.0
    """Of each metre by which something enters the line of sight."""


WEIGHTS = Weights()
