"""Finding the floor in the background by RANSAC: a wide level plane with little beneath it.

``tracking.checks.floor_check`` later tests that plane against the feet of people.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Bools, Floats
from ...core.camera import Intrinsics
from .floor import UPRIGHT, Floor
from .ground import Terrain


@dataclass(frozen=True)
class PlaneParameters:
    points: int = 4000
    """The picture is thinned to about this many points. Chosen."""
    tries: int = 300
    """RANSAC tries this many planes. Chosen."""
    refits: int = 3
    """The best plane is refitted this many times, by reweighted least squares. Chosen."""
    least_share: float = 0.012
    """A plane must cover this share of the picture. A smaller one may be a slice through furniture. Chosen."""
    tolerance_m: float = 0.012
    """A point at the camera may be this far from its plane. Chosen."""
    tolerance_per_depth: float = 0.006
    """The tolerance grows by this for each metre of depth. Chosen."""
    usual_height_m: float = 1.6
    """A reading's height errs by its noise times its depth times the camera's height, taken as this. Chosen."""
    same_normal_cosine: float = 0.85
    """A point supports a plane only if their normals agree this well. Chosen."""
    beneath_tolerances: float = 4
    """A point is beneath a plane if it is this many tolerances under it. Chosen."""
    beneath_cost: float = 3.0
    """Each point beneath a plane cancels this many points on it. Chosen."""
    beneath_step: int = 3
    """Only every so many points are tested for lying beneath a plane. Chosen for speed."""
    lowest_camera_m: float = 0.2
    """The camera is at least this high. Chosen."""
    highest_camera_m: float = 5.0
    """The camera is at most this high. Chosen."""
    steepest_deg: float = 65.0
    """The camera looks down by at most this. Chosen."""
    most_upward_sine: float = 0.5
    """The camera looks up by at most the angle with this sine. Chosen."""
    most_roll_deg: float = 45.0
    """The camera is rolled from its mounting by at most this. Derived: the mountings are 90 degrees apart."""
    gravity_deg: float = 8.0
    """Two estimates of a floor's normal agree to within this. Chosen."""
    level_deg: float = 2.5
    """A plane within this of gravity is level, and tells up better than an accelerometer does. Chosen."""
    steepest_ramp_deg: float = 14.0
    """A plane that slopes by more is no floor. Chosen."""
    wall_share: float = 0.06
    """A wall must cover this share of the picture. Chosen."""
    wall_m: float = 1.3
    """And its readings must span this height. Chosen above furniture, whose sides may lean."""
    wall_askew_deg: float = 3.5
    """A floor that is further than this from square to the walls may be a ramp. Chosen above a sensor's warp."""
    terrain_points: int = 20_000
    """The picture is thinned to about this many points, to find what people stand on. Chosen."""
    assumed_up_deg: float = 16.0
    """A floor's normal agrees with a direction that is only assumed to within this. Chosen."""
    point_gravity_deg: float = 24.0
    """A single point's normal, which is noisier, agrees with gravity to within this. Chosen."""
    sideways_cosine: float = 0.5
    """A mounting is sideways to gravity if their cosine is smaller than this. Chosen."""
    normal_noise_m: float = 12
    """Times the noise, in 1 / metres, this gives the further radians by which points' normals may differ. Chosen."""
    crease_per_m: float = 0.008
    """Where inverse depth bends by more than this, there is a crease and no plane. Chosen."""
    crease_deviations: float = 4
    """``crease_per_m`` grows by this many deviations of the noise. Chosen."""


PLANES = PlaneParameters()
_MOUNTINGS = (UPRIGHT, -UPRIGHT, np.array([1.0, 0.0, 0.0]), np.array([-1.0, 0.0, 0.0]))
"""Up for a camera that is level, upside down, and on either side."""


class Planes:
    """The level surfaces in a picture of the room.

    Args:
        depth_m: (rows, columns); NaN or +inf where there is no surface.
        intrinsics: Of that image.
        noise: In 1 / metres.
    """

    def __init__(self, depth_m: Floats, intrinsics: Intrinsics, noise: float) -> None:
        self._points_m, self._normals, pixels = _oriented_points(depth_m, intrinsics, noise, PLANES.points)
        self._most_askew_rad = np.radians(PLANES.gravity_deg) + PLANES.normal_noise_m * noise
        self._least_points = max(PLANES.least_share * pixels, 3)
        per_depth = PLANES.tolerance_per_depth + PLANES.usual_height_m * noise
        self._tolerances_m = PLANES.tolerance_m + per_depth * self._points_m[:, 2]

    def possible_floors(self, gravity: Floats | None = None) -> list[Floor]:
        """Return a floor for each way that the camera may be mounted, the likeliest first.

        To a camera on its side a wall looks like a floor, so only a person can settle the mounting. Where no plane
        shows, that mounting's floor is not ``seen``.

        Args:
            gravity: (3,) unit vector down, from an accelerometer. Its floor comes first.
        """
        if gravity is None:
            return [self._floor(mounting) for mounting in _MOUNTINGS]
        others = [self._floor(mounting) for mounting in _MOUNTINGS if abs(mounting @ gravity) < PLANES.sideways_cosine]
        return [self._floor_against(gravity), self._floor_against(-gravity), *others]

    def floor_near(self, guess: Floor, within_m: float, at_m: Floats) -> Floor | None:
        """Return a plane that is close to a guess, whatever lies beneath it; None if there is none.

        Args:
            guess: Where the floor is thought to be.
            within_m: How far the plane may be from the guess, in height.
            at_m: (3,) camera-frame point at which that height is measured.
        """
        tilt = np.radians(PLANES.gravity_deg if guess.up_known else PLANES.assumed_up_deg)
        slack_m = within_m + self._tolerances_m + 0.5 * tilt * np.linalg.norm(self._points_m - at_m, axis=1)
        near = np.abs(guess.height_m(self._points_m)) < slack_m
        floor = self._widest(near & (self._normals @ guess.up > PLANES.same_normal_cosine), beneath_cost=0)
        if floor and floor.up @ guess.up > np.cos(tilt) and abs(floor.height_m(at_m) - guess.height_m(at_m)) < within_m:
            return floor
        return None

    def facing(self) -> Floor | None:
        """Return the widest plane that faces the camera: a wall, or the floor under a camera on the ceiling."""
        steep = self._normals[:, 2] < -np.sin(np.radians(PLANES.steepest_deg - PLANES.gravity_deg))
        return self._widest(steep, PLANES.beneath_cost)

    def plumb(self, floor: Floor) -> Floats | None:
        """Return the (3,) up nearest to a ``floor``'s that the two widest walls allow; None if it is that one."""
        steep = np.abs(self._normals @ floor.up) < np.sin(np.radians(PLANES.point_gravity_deg))
        normals: list[Floats] = []
        while len(normals) < 2 and (wall := self._widest(steep, beneath_cost=0, farthest_m=np.inf)):
            on_wall = steep & (np.abs(wall.height_m(self._points_m)) < 2 * self._tolerances_m)
            if on_wall.mean() < PLANES.wall_share or np.ptp(floor.height_m(self._points_m[on_wall])) < PLANES.wall_m:
                break
            normals.append(wall.up)
            steep &= np.abs(self._normals @ wall.up) < PLANES.sideways_cosine
        across = np.linalg.qr(np.reshape(normals, (-1, 3)).T)[0]
        up = floor.up - across @ (floor.up @ across)
        askew_deg = np.degrees(np.arccos(min(float(np.linalg.norm(up)), 1.0)))
        return up / np.linalg.norm(up) if PLANES.wall_askew_deg < askew_deg < PLANES.steepest_ramp_deg else None

    def _floor(self, mounting: Floats) -> Floor:
        normals, steepest = self._normals, np.radians(PLANES.steepest_deg)
        level = normals[:, :2] @ mounting[:2] > np.cos(np.radians(PLANES.most_roll_deg)) * np.hypot(*normals[:, :2].T)
        candidates = level & (normals[:, 2] > -np.sin(steepest)) & (normals[:, 2] < PLANES.most_upward_sine)
        for beneath_cost in (PLANES.beneath_cost, 0):
            floor = self._widest(candidates, beneath_cost)
            if floor and floor.up @ mounting > np.cos(steepest):
                # A plane with much beneath it is a worktop or a glossy floor. It gives the direction, not the height.
                return replace(floor, seen=bool(beneath_cost))
        return Floor.unseen(mounting, up_known=False)

    def _floor_against(self, gravity: Floats) -> Floor:
        candidates = self._normals @ -gravity > np.cos(np.radians(PLANES.point_gravity_deg))
        floor = self._widest(candidates, PLANES.beneath_cost)
        if floor and floor.up @ -gravity > np.cos(np.radians(PLANES.steepest_ramp_deg)):
            return self.levelled(floor, -gravity)
        return Floor.unseen(-gravity, up_known=True)

    def levelled(self, floor: Floor, up: Floats, at_m: Floats | None = None) -> Floor:
        """Return a ``floor`` that slopes against ``up`` as the level that it has at ``at_m``, or else at its middle.

        A plane that is level, or too steep for a ramp, stays as it is.
        """
        if not PLANES.level_deg < np.degrees(np.arccos(min(float(floor.up @ up), 1.0))) < PLANES.steepest_ramp_deg:
            return floor
        if at_m is None:
            at_m = np.median(self._points_m[np.abs(floor.height_m(self._points_m)) < 2 * self._tolerances_m], 0)
        return replace(floor, up=up, camera_height_m=float(-up @ (at_m - floor.up * floor.height_m(at_m))))

    def _widest(
        self, is_candidate: Bools, beneath_cost: float, farthest_m: float = PLANES.highest_camera_m
    ) -> Floor | None:
        """Run RANSAC over the candidate points."""
        candidates, points_m = np.flatnonzero(is_candidate), self._points_m
        if len(candidates) < self._least_points:
            return None
        a, b, c = points_m[np.random.default_rng(0).choice(candidates, (3, PLANES.tries))]
        ups = np.cross(b - a, c - a)
        ups *= -np.sign((ups * a).sum(1, keepdims=True)) / (np.linalg.norm(ups, axis=1, keepdims=True) + 1e-12)
        camera_heights_m = -(ups * a).sum(1)
        planes = np.vstack([ups.T, camera_heights_m], dtype=np.float32)
        scaled = (np.c_[points_m, np.ones(len(points_m))] / self._tolerances_m[:, None]).astype(np.float32)
        support = np.maximum(1 - np.square(scaled[candidates] @ planes) / 2, 0)
        support *= self._normals[candidates].astype(np.float32) @ planes[:3] > PLANES.same_normal_cosine
        scores = support.sum(0)
        if beneath_cost:
            beneath = scaled[:: PLANES.beneath_step] @ planes < -PLANES.beneath_tolerances
            scores -= beneath_cost * PLANES.beneath_step * beneath.sum(0, np.float32)
        scores[(camera_heights_m < PLANES.lowest_camera_m) | (camera_heights_m > farthest_m)] = 0
        best = scores.argmax()
        if scores[best] < self._least_points:
            return None
        floor = Floor(ups[best], float(camera_heights_m[best]))
        for _ in range(PLANES.refits):
            floor = _refitted(floor, points_m[candidates], self._tolerances_m[candidates])
        # A plane through two strips at different heights fits their points, but not their normals.
        normal = np.median(self._normals[candidates[support[:, best] > 0]], 0)
        return floor if normal @ floor.up > np.cos(self._most_askew_rad) * np.linalg.norm(normal) else None


def terrain_of(depth_m: Floats, intrinsics: Intrinsics, noise: float, up: Floats) -> Terrain:
    """Return the surfaces that are level enough to stand on.

    Args:
        depth_m: (rows, columns) the background.
        intrinsics: Of that image.
        noise: In 1 / metres.
        up: (3,) in the camera frame.
    """
    points_m, normals, _pixels = _oriented_points(depth_m, intrinsics, noise, PLANES.terrain_points)
    return Terrain(points_m[normals @ up > np.cos(np.radians(PLANES.point_gravity_deg))].astype(np.float32), noise)


def _oriented_points(depth_m: Floats, intrinsics: Intrinsics, noise: float, count: int) -> tuple[Floats, Floats, int]:
    """Return (n, 3) points, their (n, 3) normals (NaN at holes and creases), and how many pixels were sampled."""
    step = max(round((depth_m.size / count) ** 0.5), 1)
    grid_m = intrinsics.every(step).unproject(np.where(np.isfinite(depth_m), depth_m, np.nan)[::step, ::step])
    padded_m = np.pad(grid_m, ((1, 1), (2, 2), (0, 0)), constant_values=np.nan).astype(np.float64)
    normals = np.cross(padded_m[2:, 2:-2] - padded_m[:-2, 2:-2], padded_m[1:-1, 4:] - padded_m[1:-1, :-4])
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12
    # The line where a wall meets a strip of floor has a normal between theirs, and any plane passes through a line.
    inverse = 1 / padded_m[:, 2:-2, 2]
    bend = np.abs(inverse[2:] + inverse[:-2] - 2 * inverse[1:-1])
    normals[bend > PLANES.crease_per_m + PLANES.crease_deviations * noise] = np.nan
    read = np.isfinite(grid_m[..., 2])
    return grid_m[read].astype(np.float64), normals[read], read.size


def _refitted(floor: Floor, points_m: Floats, tolerances_m: Floats) -> Floor:
    """Fit a plane again, with Tukey's biweight on the points' distances from the last one."""
    weights = np.maximum(1 - (floor.height_m(points_m) / (2 * tolerances_m)) ** 2, 0) ** 2
    centre_m = np.average(points_m, 0, weights)
    up = np.linalg.eigh((points_m - centre_m).T * weights @ (points_m - centre_m))[1][:, 0]
    up *= np.sign(up @ floor.up)
    return Floor(up, float(-up @ centre_m))
