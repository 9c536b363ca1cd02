"""Every threshold that the methods leave open, and every rule that their sources disagree on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ..core.errors import InputError
from ..core.language import _

_SWITCHES = {"yes": True, "true": True, "on": True, "1": True, "no": False, "false": False, "off": False, "0": False}


@dataclass(frozen=True)
class ScoreSettings:
    """The report prints them all."""

    # Dead bands and tolerances, which the methods do not give. Without them, noise turns RULA's neck from 1 to 4.
    upright_deg: float = 5.0
    neck_extension_deg: float = 10.0
    wrist_neutral_deg: float = 5.0
    trunk_twist_deg: float = 20.0
    """Other tools use 10 to 20. Walking alone twists the trunk by about 10."""
    trunk_side_bend_deg: float = 20.0
    neck_twist_deg: float = 30.0
    neck_side_bend_deg: float = 20.0
    abduction_deg: float = 45.0
    """Other tools use 30 to 45."""
    shoulder_raise_cm: float = 5.0
    """Other tools use 2 to 5."""
    across_midline_cm: float = 5.0
    """Of the wrist from the trunk's middle plane, as is the next."""
    out_to_side_cm: float = 45.0
    foot_raised_cm: float = 15.0
    walking_m_per_s: float = 0.35
    still_within_deg: float = 10.0
    """A part is held while its angle stays this near to its mean."""
    movement_deg: float = 30.0
    """A swing this far and back is one repetition."""
    rapid_deg_per_s: float = 120.0
    """REBA's rapid change, of the trunk."""
    owas_bent_deg: float = 20.0
    """OWAS gives no angles."""
    owas_knee_deg: float = 30.0
    moment_s: float = 0.5
    """An action's key posture is the typical frame of its worst stretch of this length."""

    # Disputed or unconfirmed rules.
    neck_against_gravity: bool = False
    """Sources differ."""
    rula_static_s: float = 60.0
    """A common worksheet says 600."""
    rula_upper_arm_deg: float = 20.0
    """An old worksheet says 15."""
    rula_heavy_scores_3: bool = False
    """A common worksheet gives 3 to any load over 10 kg."""
    rula_twist_and_bend_each: bool = True
    """Whether the two add 1 each, or 1 together."""
    reba_twist_and_bend_each: bool = False
    owas_least_s: float = 600.0
    """Of work other than walking and rest, before OWAS's shares count. One manual asks for 30 minutes of video."""
    owas_share_rounds_down: bool = False
    """Which tenth a share of the time falls in."""
    iso_upper_arm_hold_s: float = 180.0
    """At 20 degrees. It may be 240."""
    niosh_recovery_ratio: float = 1.0
    """The 1994 manual says 1.2."""
    niosh_destination_v_for_frequency: bool = False
    """Which V chooses the frequency column at the destination."""
    burden_bend_deg: float = 20.0
    """Task 4; unconfirmed, and 30 also circulates."""
    burden_elbow_deg: float = 45.0
    """Task 3; unconfirmed."""
    burden_shoulder_per_min: float = 2.5
    """Task 2, as is the next; unconfirmed."""
    burden_elbow_per_min: float = 10.0

    # The worker and the day.
    day_hours: float = 8.0
    body_mass_kg: float = 0.0
    """Zero takes the mass of the tracked body."""

    # Limits that rest on one source.
    strain_index_limit: float = 10.0
    capable_percent: float = 75.0
    """Below this share of women, Liberty Mutual's equations and strength give a medium risk."""

    # The force model. Each figure has one source or none.
    back_lever_cm: float = 5.0
    """Of the muscles that hold the trunk up, as in Chaffin's model. Others use up to 6.3."""
    back_side_lever_cm: float = 4.0
    """La Delfa and Potvin's fit to 3DSSPP gives 4.25."""
    back_twist_lever_cm: float = 2.0
    """In McGill's regression a twisting moment compresses the disc about four times as much as a bending one."""
    leaning_percent: float = 12.0
    """Of the upper body's weight, on a hand that leans. It lowers the moment by a fifth, as Kingma (2016) found."""
    handle_slope_deg: float = 35.0
    """A push or a pull is turned towards the line of the arms by up to this. Chosen; zero keeps it level."""
    strength_spread_percent: float = 27.0
    """The deviation of strength among women or men, over its mean. Sources give 20 to 30."""
    strong_men_percent: float = 25.0
    """An effort that fewer men can make even once is high risk."""
    duty_of_trunk_and_legs: bool = True
    """Potvin's duty cycle was fitted to the arms. We also apply it to what a load adds to the trunk and the legs."""
    trunk_extension_women_nm: float = 176.0
    """The mean of two studies, as is the next."""
    trunk_extension_men_nm: float = 238.0
    trunk_flexion_women_nm: float = 106.0
    """Chosen as 0.6 of extension, as is the next."""
    trunk_flexion_men_nm: float = 143.0
    shoulder_raising_women_nm: float = 44.1
    """Chaffin's, for a straight arm held level, as are the next three."""
    shoulder_raising_men_nm: float = 84.0
    shoulder_lowering_women_nm: float = 48.6
    shoulder_lowering_men_nm: float = 97.0
    elbow_flexion_women_nm: float = 40.8
    """Chaffin's, for an elbow at a right angle beside the trunk, as are the next three."""
    elbow_flexion_men_nm: float = 77.7
    elbow_extension_women_nm: float = 24.5
    elbow_extension_men_nm: float = 45.2
    hip_extension_women_nm: float = 168.0
    """Those of the legs are from Anderson and others (2007), for young adults at the best angle. For the hips, the two
    sexes' strengths over their weight and height were averaged."""
    hip_extension_men_nm: float = 214.0
    hip_flexion_women_nm: float = 118.0
    hip_flexion_men_nm: float = 150.0
    knee_extension_women_nm: float = 156.0
    knee_extension_men_nm: float = 204.0
    knee_flexion_women_nm: float = 79.0
    knee_flexion_men_nm: float = 109.0
    grip_women_kg: float = 29.0
    """Chosen near the usual norms of grip strength, as is the next."""
    grip_men_kg: float = 47.0

    def __post_init__(self) -> None:
        largest = {
            "day_hours": 24,
            "rula_upper_arm_deg": 45,
            "body_mass_kg": 300,
            "moment_s": 60,
            "handle_slope_deg": 60,
            "capable_percent": 99,
            **dict.fromkeys(("leaning_percent", "strength_spread_percent", "strong_men_percent"), 50),
            **{name: 15 for name in vars(self) if name.endswith("lever_cm")},
        }
        for name, value in vars(self).items():
            most = largest.get(name, 180 if name.endswith("_deg") else 86_400)
            if not (math.isfinite(value) and 0 <= value <= most):
                raise InputError(
                    _("The setting {name} must be from 0 to {most}, not {value:g}.", name=name, most=most, value=value)
                )
        for name, value in vars(self).items():
            divides = name.endswith(("lever_cm", "_nm", "spread_percent", "men_kg"))
            if (divides and value < 1) or 0 < value < {"body_mass_kg": 20, "shoulder_raise_cm": 0.5}.get(name, 0):
                raise InputError(
                    _("The setting {name} is {value:g}, which is in another unit.", name=name, value=value)
                )

    def changed(self, changes: Mapping[str, object]) -> "ScoreSettings":
        """Return these settings with some replaced. Values may be text, as typed on a command line."""
        defaults = {field.name: field.default for field in fields(self)}
        values: dict[str, Any] = {}
        for typed, value in changes.items():
            name = typed.strip().lower().replace("-", "_")
            if name not in defaults:
                raise InputError(
                    _("No setting named {name!r}. Choose from: {known}.", name=typed, known=", ".join(defaults))
                )
            switch, text = isinstance(defaults[name], bool), str(value).strip().lower()
            try:
                values[name] = _SWITCHES[text] if switch else float(text)
            except (KeyError, ValueError):
                refusal = (
                    _("The setting {name} takes yes or no, not {value!r}.")
                    if switch
                    else _("The setting {name} takes a number, not {value!r}.")
                )
                raise InputError(refusal(name=name, value=value)) from None
        return replace(self, **values)


DEFAULT_SETTINGS = ScoreSettings()
