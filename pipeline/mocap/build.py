"""The body that fits a file's bones, and how far the file's hips and shoulders are from that body's.

Systems disagree about where those two joints are. One puts the shoulder at the acromion, and so has both a long trunk
and a long upper arm. Such a difference is estimated with the shape, and is then taken out of the points.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...body.aiming import unit
from ...body.model import BodyModel, ShapedBody
from ...core.arrays import Floats
from ...core.joints import JOINT_NAMES, PARENTS
from ...core.joints import Joint as J
from ...tracking.fitting.shape import SHAPE, Spans, likeliest_betas, linearised, measures_of
from .axes import SIDES, at, between
from .centres import length, typical
from .trunk import trunk_of


@dataclass(frozen=True)
class BuildParameters:
    bone_sigma_m: float = 0.011
    """How far a limb's bone, or the trunk, may be from the body's. Chosen."""
    breadth_sigma_m: float = 0.04
    """The same between the hips, and between the shoulders. Chosen."""
    exact_sigma_m: float = 0.0003
    """The same in a file of our own skeleton. Chosen."""
    shift_sigma_m: float = 0.015
    """Prior of how far along the trunk a system's hips and shoulders are from ours. Chosen."""
    most_shift_m: float = 0.08
    """Shifts are tried up to this, a centimetre apart. Chosen."""
    stature_sigma_m: float = 0.002
    """Of a stature that was given. Chosen."""
    log_bmi_sigma: float = 0.01
    """Of a body mass index that was given. Chosen."""
    usual_log_bmi_sigma: float = 0.02
    """With no mass given, the index is held this near the population's. Chosen: bones say little about it."""
    planar_share: float = 0.8
    """In a picture a bone is often foreshortened, so this quantile of its length is taken. Chosen."""


BUILD = BuildParameters()
_SHIFTS_M = tuple(np.arange(-BUILD.most_shift_m, BUILD.most_shift_m + 0.005, 0.01))
_LIMBS = tuple(
    (J[f"{side}_{start}"], J[f"{side}_{end}"])
    for start, end in (("HIP", "KNEE"), ("KNEE", "ANKLE"), ("SHOULDER", "ELBOW"), ("ELBOW", "WRIST"))
    for side in ("LEFT", "RIGHT")
)
_BREADTHS = ((J.LEFT_HIP, J.RIGHT_HIP), (J.LEFT_SHOULDER, J.RIGHT_SHOULDER))
_SPANS: Spans = (*_LIMBS, *_BREADTHS, (J.LEFT_HIP, J.LEFT_SHOULDER))
_EVERY_BONE: Spans = (
    *((J(PARENTS[joint]), joint) for joint in J if joint),
    (J.LEFT_HIP, J.RIGHT_HIP),
    (J.LEFT_COLLAR, J.RIGHT_COLLAR),
    (J.LEFT_HIP, J.SPINE1),
    (J.LEFT_COLLAR, J.NECK),
)
_PARTS = ("hip", "shoulder")


@dataclass(frozen=True)
class Given:
    """What is known of the person apart from their points."""

    stature_m: float | None = None
    mass_kg: float | None = None


@dataclass(frozen=True, eq=False)
class Build:
    """A body, with the corrections of the hips and of the shoulders that it needs."""

    body: ShapedBody
    up_m: tuple[float, ...] = (0.0, 0.0)
    """Along the trunk."""
    out_m: tuple[float, ...] = (0.0, 0.0)
    """Away from the other side's."""

    def corrected(self, points_m: Mapping[str, Floats]) -> dict[str, Floats]:
        """Return the (frames, 3) ``points_m`` with the hips and shoulders where this body has them."""
        return _moved(points_m, trunk_of(points_m).up, self.up_m, self.out_m)


def build_of(points_m: Mapping[str, Floats], models: Mapping[str, BodyModel], given: Given, *, planar: bool) -> Build:
    """Return the build that fits a sample of a file.

    Args:
        points_m: (frames, 3) landmarks.
        models: For each sex.
        given: What else is known of the person.
        planar: Whether the points are from one picture.
    """
    share = BUILD.planar_share if planar else 0.5
    if given.stature_m:
        return _build(points_m, models["male" if given.stature_m > SHAPE.even_stature_m else "female"], given, share)
    build = _build(points_m, models["male"], Given(), share)
    sex = "male" if build.body.stature_m > SHAPE.even_stature_m else "female"
    return build if sex == "male" and not given.mass_kg else _build(points_m, models[sex], given, share)


def exact_build(points_m: Mapping[str, Floats], models: Mapping[str, BodyModel], given: Given) -> Build:
    """Return the build whose every bone is as long as in ``points_m``, a sample of our own skeleton.

    It is of whichever of the ``models`` for each sex fits better, with what is ``given``.
    """
    lengths_m = _lengths_m(points_m, _EVERY_BONE, 0.5)
    sigmas_m = np.full(len(lengths_m), BUILD.exact_sigma_m)
    fits = (_shaped(models[sex], _EVERY_BONE, lengths_m, sigmas_m, given) for sex in ("female", "male"))
    return Build(min(fits, key=lambda fit: fit[1])[0])


def _build(points_m: Mapping[str, Floats], model: BodyModel, given: Given, share: float) -> Build:
    trunk, mean_m = trunk_of(points_m), linearised(model, _SPANS)[0]
    rest_breadths_m, breadths_m = mean_m[len(_LIMBS) :][:2], _lengths_m(points_m, _BREADTHS, 0.5)
    sigmas_m = np.array([BUILD.breadth_sigma_m if span in _BREADTHS else BUILD.bone_sigma_m for span in _SPANS])
    straight_m, out_m = typical(trunk.straight_m, share), tuple((rest_breadths_m - breadths_m) / 2)
    # The hips' shift changes only the thighs, and the shoulders' only the upper arms.
    limbs_m = {up: _lengths_m(_moved(points_m, trunk.up, (up, up), out_m), _LIMBS, share) for up in _SHIFTS_M}

    def lengths_m(up_m: tuple[float, ...]) -> Floats:
        flank_m = np.hypot(straight_m - up_m[0] + up_m[1], (rest_breadths_m[1] - rest_breadths_m[0]) / 2)
        return np.concatenate([limbs_m[up_m[0]][:4], limbs_m[up_m[1]][4:], breadths_m, [flank_m]])

    def cost(up_m: tuple[float, ...]) -> float:
        evidence = _evidence(model, _SPANS, lengths_m(up_m), sigmas_m, given, None)
        return likeliest_betas(model, _SPANS, *evidence)[1] + float(np.square(up_m).sum()) / BUILD.shift_sigma_m**2

    up_m = min(product(_SHIFTS_M, repeat=2), key=cost)
    body = _shaped(model, _SPANS, lengths_m(up_m), sigmas_m, given)[0]
    # What the shape left of the trunk's length would otherwise bend the spine, or shrug the shoulders, throughout.
    rest_m = dict(zip(JOINT_NAMES, body.joints_m[:, None], strict=True))
    spare_m = float(length(between(rest_m, "shoulder") - between(rest_m, "hip"))[0]) - straight_m + up_m[0] - up_m[1]
    out_m = tuple((_lengths_m(rest_m, _BREADTHS, 0.5) - breadths_m) / 2)
    return Build(body, (up_m[0] - spare_m / 2, up_m[1] + spare_m / 2), out_m)


def _shaped(
    model: BodyModel, spans: Spans, lengths_m: Floats, sigmas_m: Floats, given: Given
) -> tuple[ShapedBody, float]:
    """Return the likeliest body, and its cost. A user's own body is taken as it is."""
    body, cost = model.shaped(), 0.0
    mean, slopes = linearised(model, spans)
    for _step in range(0 if model.personal else 3):
        measures, precisions = _evidence(model, spans, lengths_m, sigmas_m, given, body.stature_m)
        beyond_linear = measures_of(body, spans) - mean - slopes @ body.betas
        betas, cost = likeliest_betas(model, spans, measures - beyond_linear, precisions)
        body = model.shaped(betas)
    return body, cost


def _evidence(
    model: BodyModel, spans: Spans, lengths_m: Floats, sigmas_m: Floats, given: Given, stature_m: float | None
) -> tuple[Floats, Floats]:
    """Return a body's measures and their precisions. ``stature_m`` is the estimate so far."""
    log_bmi, bmi_sigma = linearised(model, spans)[0][-1], BUILD.usual_log_bmi_sigma
    if given.mass_kg and (stature_m := given.stature_m or stature_m):
        log_bmi, bmi_sigma = np.log(given.mass_kg / stature_m**2), BUILD.log_bmi_sigma
    elif spans is _EVERY_BONE:
        bmi_sigma = 1.0  # So many exact bones do tell the body that they came from.
    measures = np.append(lengths_m, [given.stature_m or np.nan, log_bmi])
    precisions = np.isfinite(measures) / np.append(sigmas_m, [BUILD.stature_sigma_m, bmi_sigma]) ** 2
    return np.nan_to_num(measures), precisions


def _lengths_m(points_m: Mapping[str, Floats], spans: Spans, share: float) -> Floats:
    bones_m = (at(points_m, JOINT_NAMES[start]) - at(points_m, JOINT_NAMES[end]) for start, end in spans)
    return np.array([typical(length(each), share) for each in bones_m])


def _moved(
    points_m: Mapping[str, Floats], up: Floats, up_m: tuple[float, ...], out_m: tuple[float, ...]
) -> dict[str, Floats]:
    moved = dict(points_m)
    for part, rise_m, spread_m in zip(_PARTS, up_m, out_m, strict=True):
        left = unit(points_m[f"left_{part}"] - points_m[f"right_{part}"])
        for side, sign in zip(SIDES, (1, -1), strict=True):
            moved[f"{side}_{part}"] = points_m[f"{side}_{part}"] + float(rise_m) * up + sign * float(spread_m) * left
    return moved
