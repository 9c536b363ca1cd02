"""Views of many scans at once, each from a slightly different aim and with a slightly different shape.

This is ``tracking.network.view`` in torch, so that a scan can be viewed dozens of times for less than it cost to draw.
``check`` holds the two together.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ergodepth.tracking.keypoints import MIRRORED_KEYPOINTS, MIRRORED_PARTS, PART_COUNT
from ergodepth.tracking.network.view import SIZE, VIEW, View
from training.tracker.pictures import ANY_PART, WINDOW, WINDOW_M, window_intrinsics
from training.tracker.scans import MOVED_BIT

Batch = dict[str, Tensor]
MIRRORED_LABELS = np.concatenate([[0], MIRRORED_PARTS + 1, np.arange(PART_COUNT + 1, MOVED_BIT)])
_KNOTS = 14


def random_ways(count: int, device: torch.device, distortion: float = 1.0) -> Batch:
    """How to view each scan. Distortion keeps the network from learning the few real rooms and people by heart."""

    def uniform(*shape: int) -> Tensor:
        return torch.rand(count, *shape, device=device)

    def normal(*shape: int) -> Tensor:
        return torch.randn(count, *shape, device=device)

    ripples = normal(3, _KNOTS, _KNOTS) * (1.5 * uniform(1, 1, 1) - 0.5).clamp(0) * 0.016 * distortion
    return {
        "aim_m": (0.045 * normal(3)).clamp(-0.09, 0.09),
        "tilt": 0.015 * distortion * normal(3),
        "scale": 0.95 + 0.1 * uniform(),
        "mirrored": uniform() < 0.5,
        "stretch": (0.035 * distortion * normal(2)).exp(),
        "ripples": F.interpolate(ripples, (SIZE, SIZE), mode="bilinear"),
        "still": uniform() < 0.06 * distortion,
    }


class Viewer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("ticks", (torch.arange(SIZE) + 0.5) * 2 / SIZE - 1)
        self.register_buffer("mirrored_labels", torch.from_numpy(MIRRORED_LABELS))
        self.register_buffer("mirrored_keypoints", torch.from_numpy(MIRRORED_KEYPOINTS))

    def forward(self, scans: Batch, ways: Batch) -> Batch:
        mirrored, scale, (wider, deeper) = ways["mirrored"], ways["scale"], ways["stretch"].T
        centre_m = ways["aim_m"] + F.pad(scans["aim_m"][:, None], (2, 0))
        distance_m, half_width_m = centre_m.norm(dim=1), VIEW.half_width_m * scale
        forward, up = centre_m / distance_m[:, None], scans["up"] + ways["tilt"]
        down = F.normalize(forward * (up * forward).sum(1, keepdim=True) - up)
        right = torch.linalg.cross(down, forward) * torch.where(mirrored, -1.0, 1.0)[:, None]
        axes = torch.stack([right, down, forward], 1)
        channels, labels = self._pictures(scans, ways, axes, distance_m, half_width_m)

        x, y, z = (scans["keypoints_m"][:, :, None] * axes[:, None]).sum(3).permute(2, 1, 0)
        nearer = distance_m / z.clamp(0.1)
        keypoints = (torch.stack([x * nearer * wider, y * nearer, (z - distance_m) * deeper]) / half_width_m).permute(
            2, 1, 0
        )
        labels = torch.where(mirrored[:, None, None], self.mirrored_labels[labels], labels)
        stature_m, mass_index, male = scans["traits"].T
        return {
            "view": channels.bfloat16() if channels.is_cuda else channels,
            "labels": labels.reshape(-1, 12, 4, 12, 4).transpose(2, 3).reshape(-1, 144, 16),
            "keypoints": torch.where(mirrored[:, None, None], keypoints[:, self.mirrored_keypoints], keypoints),
            "seen_m2": ((labels > 0) & (labels <= ANY_PART)).sum((1, 2)) * (4 * VIEW.half_width_m / SIZE) ** 2,
            "mirrored": mirrored,
            "posture": scans["posture"],
            "traits": torch.stack(
                [(stature_m / scale - 1.7) / 0.1, (mass_index * wider * deeper / 24).log() / 0.15, male], 1
            ),
            "kinect": scans["kinect"],
        }

    def _pictures(
        self, scans: Batch, ways: Batch, axes: Tensor, distance_m: Tensor, half_width_m: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The network's input, and the labels of every other pixel of it."""

        def each(values: Tensor) -> Tensor:
            return values[..., None, None]

        (wider, deeper), ripples = each(ways["stretch"].T), ways["ripples"]
        distance_m, half_width_m, floor = each(distance_m), each(half_width_m), each(scans["floor"].T)
        across = (self.ticks / wider + ripples[:, 0]) * half_width_m
        down = (self.ticks[:, None] + ripples[:, 1]) * half_width_m
        x, y, z = (across * a + down * b + distance_m * c for a, b, c in each(axes.permute(2, 1, 0)))
        x, y, focal = x / z, y / z, each(scans["aim_m"]) * WINDOW / WINDOW_M
        u, v = focal * x + WINDOW / 2, focal * y + WINDOW / 2
        inside = (z > 0) & (u >= 0) & (u < WINDOW) & (v >= 0) & (v < WINDOW)
        pixels = torch.where(inside, v.long() * WINDOW + u.long(), 0).flatten(1)
        depth_m, marks = (scans[name].flatten(1).gather(1, pixels).view(u.shape) for name in ("depth_m", "marks"))
        depth_m, moved = depth_m.float(), (marks >= MOVED_BIT) & ~each(ways["still"])
        behind = torch.where(inside, (depth_m / z - 1) * distance_m / half_width_m * deeper + ripples[:, 2], torch.nan)
        hidden = ~inside | (behind < -1) | (depth_m < VIEW.outside_m)
        near = ~hidden & (behind < 1)
        height_m, has_floor = depth_m * (x * floor[0] + y * floor[1] + floor[2]) + floor[3], floor[3] != 0
        is_floor = near & has_floor & ~moved & (height_m > VIEW.floor_bottom_m) & (height_m < VIEW.floor_top_m)
        moving, still = (near & moved).float(), VIEW.still_gain * (near & ~moved & ~is_floor)
        raised = (
            (VIEW.top_height_m - height_m * VIEW.half_width_m / half_width_m).clamp(VIEW.least_below_top_m) * has_floor
        ).nan_to_num()
        most, far = VIEW.relief_m / half_width_m, 2 * VIEW.relief_reach_px
        padded, middle = (
            F.pad(behind, (VIEW.relief_reach_px,) * 4, value=torch.nan),
            slice(VIEW.relief_reach_px, -VIEW.relief_reach_px),
        )
        around = padded[:, :-far, middle], padded[:, far:, middle], padded[:, middle, :-far], padded[:, middle, far:]
        relief = sum(((other - behind) / most).nan_to_num().clamp(-1, 1) for other in around) / 2 * near
        behind = torch.where(near, VIEW.depth_gain * behind, 0)
        holes = VIEW.hole_gain * (inside & depth_m.isnan()) - VIEW.hole_gain * is_floor
        channels = [moving, moving * behind, still - hidden.float(), still * behind, (moving + still) * raised, holes]
        return torch.stack([*channels, relief], 3), (marks % MOVED_BIT * near)[:, ::2, ::2].long()


def check(scans: Batch) -> None:
    """Fail unless these views, undistorted, are the product's own."""
    ways = random_ways(len(scans["aim_m"]), torch.device("cpu"), distortion=0)
    views = Viewer()(scans, ways)
    for row in range(len(views["view"])):
        scan, way = ({name: values[row].double().numpy() for name, values in all.items()} for all in (scans, ways))
        centre_m, mirrored = way["aim_m"] + (0, 0, scan["aim_m"]), bool(way["mirrored"])
        view = View.at(centre_m, scan["up"], mirrored=mirrored, half_width_m=VIEW.half_width_m * float(way["scale"]))
        lens = window_intrinsics(float(scan["aim_m"]))
        channels, _ = view.picture(scan["depth_m"].astype("f4"), scan["marks"] >= MOVED_BIT, lens, scan["floor"])
        assert np.isclose(views["view"][row].float(), channels, atol=0.02).all(2).mean() > 0.998
        keypoints = view.from_camera(scan["keypoints_m"])[MIRRORED_KEYPOINTS if mirrored else slice(None)]
        np.testing.assert_allclose(views["keypoints"][row], keypoints, atol=1e-3)
