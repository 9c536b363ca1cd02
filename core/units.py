"""Kilograms as newtons, lengths as metres, and refusing a value that can only have been meant in another unit."""

from .errors import InputError
from .language import _

GRAVITY_M_S2 = 9.81
LENGTHS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_LEAST_CM = 2.0


def require_centimetres(name: str, value: float | None) -> None:
    """Refuse a reach or a height of work that is under 2 and not zero: in metres it is an everyday one."""
    if value and abs(value) < _LEAST_CM:
        problem = _("{name} is {value:g}, which looks like metres. Give centimetres, as in {meant:g}.")
        raise InputError(problem(name=name, value=value, meant=100 * value))


def require_percent(name: str, value: float | None) -> None:
    """Refuse a fraction where percent is asked for."""
    if value and 0 < value < 1:
        raise InputError(
            _("{name} is {value:g}. Give percent, as in {meant:g}.", name=name, value=value, meant=100 * value)
        )
