"""The bodies that a design is tried on."""

from functools import cache

from ..body.anthropometry.making import make_body
from ..body.model import ShapedBody
from ..core.language import _

SIZES = {_("Woman, P5"): ("female", 5), _("Man, P50"): ("male", 50), _("Man, P95"): ("male", 95)}
"""The small, the middle and the large body."""
CHOICES = {_("Woman, P5"): ("female", 5), _("Woman, P50"): ("female", 50), **SIZES}
"""What the window offers."""


@cache
def percentile_body(sex: str, percentile: float) -> ShapedBody:
    """Return the body at a percentile of stature and mass."""
    return make_body(sex, percentile=percentile, parts=1)
