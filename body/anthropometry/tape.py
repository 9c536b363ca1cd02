"""Measuring a body as a survey does, with the derivatives that fitting needs."""

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.jit import kernel
from ...core.joints import JOINT_COUNT, Joint
from ..items import COLUMNS, ITEMS, USER_UNITS, Item
from ..kinematics import forward_kinematics, to_rotmats
from ..mesh_measures import area_vectors_m2
from ..model import DENSITY_KG_M3, BodyModel, ShapedBody
from .landmarks import landmarks_of
from .sections import Sections, SkinPoints, X, Y, Z

STANCE = np.zeros((JOINT_COUNT, 3))
"""People are measured standing with their arms hanging, here 8 degrees out so as to clear the hips."""
STANCE[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER], 2] = np.radians([-82, 82])

_SPAN, _PATH, _LOOP = range(3)
_SPAN_AXES = {"height": Y, "rise": Y, "across": 2 * X, "breadth": X, "through": Z, "depth": Z}


class Tape:
    """Measures the bodies ``template + dirs @ amounts`` of one model, for (vertices, 3, n) ``dirs``."""

    def __init__(self, model: BodyModel, dirs: Floats) -> None:
        sections = Sections(model, landmarks_of(model))
        self.places = [sections.of(item) for item in ITEMS[:-1]]
        """Where each item but mass is taken."""
        self._faces = model.faces
        shapes = np.concatenate([model.template_m[:, :, None], dirs], axis=2)
        self._shape_rows = np.ascontiguousarray(shapes.reshape(-1, shapes.shape[2]).T, np.float32)
        standing = _standing(model, shapes)
        points = [_in_own_axes(item, place, standing) for item, place in zip(ITEMS, self.places, strict=False)]
        self._points = np.ascontiguousarray(np.concatenate(points), np.float64)
        self._starts = np.cumsum([0, *map(len, points)])
        self._items = np.arange(len(points), dtype=np.uint8).repeat(np.diff(self._starts))
        self._kinds = np.array([{"length": _PATH, "girth": _LOOP}.get(item.method, _SPAN) for item in ITEMS[:-1]])

    def __call__(self, amounts: Floats) -> tuple[Floats, Floats]:
        """Return the (items,) measurements, in metres and kilograms, and their (items, n) derivatives."""
        mix = np.concatenate([[1.0], amounts])
        slopes = np.zeros((len(ITEMS), len(mix)))
        points_m = (self._points.reshape(-1, len(mix)) @ mix).reshape(-1, 3)
        order = np.lexsort((points_m[:, 1], points_m[:, 0], self._items))
        _fill_slopes(points_m, self._points, order, self._starts, self._kinds, slopes)
        vertices_m = (mix.astype(np.float32) @ self._shape_rows).reshape(-1, 3)
        outward_m2 = area_vectors_m2(vertices_m, self._faces).astype(np.float32)
        slopes[-1] = DENSITY_KG_M3 * (self._shape_rows @ outward_m2.ravel())
        # Euler's theorem: a length is of degree one in the mix, and a volume of degree three.
        values = slopes @ mix
        values[-1] /= 3
        return values, slopes[:, 1:]


def measure(body: ShapedBody) -> dict[str, float]:
    """Return a standing body's 40 measurements in millimetres and kilograms, by names such as ``stature_mm``."""
    values, _ = Tape(body.model, body.model.dirs(len(body.betas)))(body.betas)
    return dict(zip(COLUMNS, (values * USER_UNITS).tolist(), strict=True))


def _standing(model: BodyModel, shapes: Floats) -> Floats:
    """Pose the (vertices, 3, 1 + n) template and directions. In one fixed pose, skinning is linear in shape."""
    rest_joints = np.tensordot(model.joint_regressor, shapes, 1).astype(np.float64)
    chains = [forward_kinematics(STANCE, joints, joints[0]) for joints in np.moveaxis(rest_joints, 2, 0)]
    turned, posed_joints = chains[0][0], np.stack([joints for _, joints in chains], axis=2)
    corrected = shapes.astype(np.float32)
    corrected[:, :, 0] = model.pose_shapes.added_to(model.template_m, to_rotmats(STANCE))
    shifts = (posed_joints - turned @ rest_joints).astype(np.float32)
    blended = np.tensordot(model.weights, turned.astype(np.float32), 1)
    return np.asarray(blended @ corrected + np.tensordot(model.weights, shifts, 1))


def _in_own_axes(item: Item, place: SkinPoints, standing: Floats) -> Floats:
    """Return an item's (points, 3, 1 + n) points, with a span along the first axis or a loop in the first two."""
    points = place.on(standing)
    if item.method in _SPAN_AXES:
        return np.asarray(np.outer(X, _SPAN_AXES[item.method]) @ points)
    if item.method == "length":
        return points
    level = item.region in ("trunk", "leg")
    axes = np.array([X, Z, Y]) if level else np.linalg.svd(points[:, :, 0] - points[:, :, 0].mean(0))[2]
    return np.asarray((axes * [[1], [1], [0]]) @ points)


@kernel
def _add_segment(points_m: Floats, dirs: Floats, start: int, end: int, slope: Floats) -> None:
    squared = 1e-24
    for axis in range(3):
        squared += (points_m[end, axis] - points_m[start, axis]) ** 2
    for axis in range(3):
        direction = (points_m[end, axis] - points_m[start, axis]) / np.sqrt(squared)
        for index in range(len(slope)):
            slope[index] += direction * (dirs[end, axis, index] - dirs[start, axis, index])


@kernel
def _add_half_loop(points_m: Floats, dirs: Floats, order: Ints, slope: Floats) -> None:
    """Pull a tape taut along one side of points in ``order`` from end to end (Andrew's monotone chain)."""
    hull, count = np.empty_like(order), 0
    for point in order:
        while count >= 2:
            a, b = points_m[hull[count - 2]], points_m[hull[count - 1]]
            if (b[0] - a[0]) * (points_m[point, 1] - a[1]) > (b[1] - a[1]) * (points_m[point, 0] - a[0]):
                break
            count -= 1
        hull[count] = point
        count += 1
    for at in range(count - 1):
        _add_segment(points_m, dirs, hull[at], hull[at + 1], slope)


@kernel
def _fill_slopes(points_m: Floats, dirs: Floats, order: Ints, starts: Ints, kinds: Ints, slopes: Floats) -> None:
    for item in range(len(kinds)):
        first, last = starts[item], starts[item + 1]
        if kinds[item] == _SPAN:
            _add_segment(points_m, dirs, order[first], order[last - 1], slopes[item])
        elif kinds[item] == _PATH:
            for point in range(first, last - 1):
                _add_segment(points_m, dirs, point, point + 1, slopes[item])
        else:
            _add_half_loop(points_m, dirs, order[first:last].copy(), slopes[item])
            _add_half_loop(points_m, dirs, order[first:last][::-1].copy(), slopes[item])
