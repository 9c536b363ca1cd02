"""Signs that a camera is described wrongly, or cannot see the work. With one, there is no verdict."""

from dataclasses import dataclass

from .language import Text, _

USUAL_STATURE_M = 1.7

_TEXTS = {
    "unit": _(
        "The person comes out {stature_m:.1f} m tall, so there is no verdict. The depth unit is probably wrong: about "
        "{factor:.2g} times the stated one would fit; give it with --depth-unit-m. If it is right, check the focal "
        "length."
    ),
    "focal": _(
        "The person comes out {stature_m:.1f} m tall, so there is no verdict. The focal length is probably wrong: "
        "about {inverse:.2g} times the stated one would fit; give it with --intrinsics. If it is right, check the "
        "depth unit."
    ),
    "gravity": _(
        "The person does not stand against the recorded gravity, so there is no verdict. The accelerometer's sign or "
        "axes are probably wrong: leave it out with --ignore-gravity."
    ),
    "steep": _(
        "The camera looks down on the person too steeply to see their posture, so there is no verdict. Mount it lower "
        "or further away, so that it looks down by 45° or less."
    ),
}


@dataclass(frozen=True)
class CameraFault:
    """One thing about the camera that the people in its pictures contradict."""

    cause: str
    """The likeliest: ``unit``, ``focal``, ``gravity`` or ``steep``."""
    stature_m: float = USUAL_STATURE_M
    """How tall the person comes out."""

    @property
    def text(self) -> Text:
        """What was seen, its likely cause and the way out."""
        factor = USUAL_STATURE_M / max(self.stature_m, 0.01)
        return _TEXTS[self.cause](stature_m=self.stature_m, factor=factor, inverse=1 / factor)
