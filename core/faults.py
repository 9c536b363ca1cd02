"""Signs that a recording describes its camera wrongly. With one, there is no verdict."""

from dataclasses import dataclass

USUAL_STATURE_M = 1.7

_SIZE = "The person comes out {stature_m:.1f} m tall, so there is no verdict. "
_UNIT = "about {factor:.2g} times the stated one would fit; give it with --depth-unit-m"
_FOCAL = "about {inverse:.2g} times the stated one would fit; give it with --intrinsics"
_TEXTS = {
    "unit": f"{_SIZE}The depth unit is probably wrong: {_UNIT}. If it is right, check the focal length.",
    "focal": f"{_SIZE}The focal length is probably wrong: {_FOCAL}. If it is right, check the depth unit.",
    "gravity": "The person does not stand against the recorded gravity, so there is no verdict. The accelerometer's "
    "sign or axes are probably wrong: leave it out with --ignore-gravity.",
}


@dataclass(frozen=True)
class CameraFault:
    cause: str
    """The likeliest: ``unit``, ``focal`` or ``gravity``."""
    stature_m: float = USUAL_STATURE_M
    """How tall the person comes out."""

    @property
    def text(self) -> str:
        """What was seen, its likely cause and the way out."""
        factor = USUAL_STATURE_M / self.stature_m
        return _TEXTS[self.cause].format(stature_m=self.stature_m, factor=factor, inverse=1 / factor)
