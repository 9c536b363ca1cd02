"""What the joint network is taught, and how it is judged."""

import torch
import torch.nn.functional as F
from torch import Tensor
from tracker_batches import LEAST_SEEN_M2, MIRRORED_LABELS
from tracker_pictures import ANY_PART, LOAD, OTHER_PERSON

from ergodepth.core.joints import Joint as J
from ergodepth.tracking.inference import CELLS
from ergodepth.tracking.keypoints import MIRRORED_KEYPOINTS, PART_COUNT
from ergodepth.tracking.view import HALF_WIDTH_M

IMPORTANCE = torch.tensor(
    [0.8, 0.8, 0.8, 0.4, 1.3, 1.3, 0.5, 1.2, 1.2, 0.4, 0.6, 0.6, 1, 0.4, 0.4, 0.8, 1.2, 1.2, 1.6, 1.6, 1.6, 1.6]
    + [0.7] * 4
)
_SEGMENTS = [(J.LEFT_HIP, J.LEFT_KNEE), (J.LEFT_KNEE, J.LEFT_ANKLE)]
_SEGMENTS += [(J.LEFT_SHOULDER, J.LEFT_ELBOW), (J.LEFT_ELBOW, J.LEFT_WRIST)]
_SEGMENTS += [(start + 1, end + 1) for start, end in _SEGMENTS]
_SEGMENTS += [
    (J.PELVIS, J.NECK),
    (J.LEFT_HIP, J.RIGHT_HIP),
    (J.LEFT_SHOULDER, J.RIGHT_SHOULDER),
    (J.HEAD, 24),
    (24, 25),
]
_STARTS, _ENDS = torch.tensor(_SEGMENTS).T
"""The segments whose directions the scores are made of."""
_MIRRORED = torch.from_numpy(MIRRORED_KEYPOINTS)
_MIRRORED_LABELS = torch.from_numpy(MIRRORED_LABELS).float()
_LEFT = torch.tensor([J.LEFT_HIP, J.LEFT_SHOULDER])
_FORGIVEN_SHARE = 0.6
_MASK_WEIGHTS = torch.tensor([[1.0], [4.0], [0.7]])
"""Of the person, a load and someone else. Loads are few, and are missed if they count for no more."""


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + 1e-5).sqrt()


def losses(out: dict, batch: dict, kinect_offsets: Tensor, grid: Tensor) -> dict[str, Tensor]:
    """``kinect_offsets`` absorbs where Kinect's skeleton puts each joint, so that ours keep their definitions."""
    kinect, seen = batch["kinect"], (batch["seen_m2"] > LEAST_SEEN_M2).float()
    flipped = kinect_offsets[_MIRRORED] * torch.tensor([-1.0, 1, 1])
    offsets = kinect[:, None, None] * torch.where(batch["mirrored"][:, None, None] > 0, flipped, kinect_offsets)
    target, known = batch["keypoints"].nan_to_num() - offsets, seen[:, None] * batch["keypoints"][..., 0].isfinite()
    simulated, labelled = seen * batch["traits"][:, 1].isfinite(), seen * (batch["posture"] >= 0)
    swapped = _nearer_swapped(out["keypoints"].detach(), target, known) & (simulated > 0)
    # Where front and back look alike, the network is to settle on one and say so, and not answer between the two.
    forgiven = swapped & (torch.rand(len(seen)) < _FORGIVEN_SHARE)
    target = torch.where(forgiven[:, None, None], target[:, _MIRRORED], target)
    labels = torch.where(forgiven[:, None, None], _MIRRORED_LABELS[batch["labels"].long()], batch["labels"])
    posture = F.cross_entropy(out["postures"], batch["posture"].long().clamp(0), reduction="none", label_smoothing=0.02)
    measured = seen[:, None] * batch["traits"].isfinite() * torch.tensor([2.0, 0.7, 0.7])
    # A ghost costs more than a person who is found a frame later.
    certain = seen + 2 * (batch["seen_m2"] == 0)
    return {
        **_keypoint_losses(out, target, known, grid),
        **_pixel_losses(out, labels),
        "swapped": 0.5 * F.binary_cross_entropy_with_logits(out["backwards"][:, 0], swapped.float(), simulated),
        "presence": 0.8 * F.binary_cross_entropy_with_logits(out["presence"][:, 0], seen, certain),
        "posture": 0.7 * (labelled * posture).mean(),
        "traits": 0.08 * (measured * (out["traits"] - batch["traits"].nan_to_num()).square()).mean(),
    }


def _nearer_swapped(keypoints: Tensor, target: Tensor, known: Tensor) -> Tensor:
    """Whether hips and shoulders are the wrong way round."""
    ours, true = (points[:, _LEFT] - points[:, _MIRRORED[_LEFT]] for points in (keypoints, target))
    return (ours * true * known[:, _LEFT, None]).sum((1, 2)) < 0


def _keypoint_losses(out: dict, target: Tensor, known: Tensor, grid: Tensor) -> dict[str, Tensor]:
    weight, misses = known * IMPORTANCE, out["keypoints"] - target
    error, expected = _length(misses), out["log_error"].clamp(-5, 0).exp()
    # Joints that the picture cannot settle would drown the rest, so each counts by the root of its precision.
    trust = weight * (0.05 / expected.detach()).sqrt()
    to_target = target.detach().transpose(1, 2)[..., None] - F.pad(grid, (0, 1)).T[:, None]
    apart = (to_target[:, 0].square() + to_target[:, 1].square()) / (-2 * (1.1 / CELLS) ** 2)
    near, around = apart.softmax(-1), (apart / 4).softmax(-1)
    segments = _length(misses[:, _ENDS] - misses[:, _STARTS]) * trust[:, _ENDS] * known[:, _STARTS]
    return {
        "keypoints": 18 * (trust * error).mean(),
        "segments": 4 * segments.mean(),
        "voted": 6 * (trust * _length(out["voted"] - target)).mean(),
        "offsets": 4 * (trust * (around * (out["offsets"] - to_target).abs().sum(1)).sum(-1)).mean(),
        "cells": -0.12 * (weight * (near * out["logits"].log_softmax(-1)).sum(-1)).mean(),
        "error": 0.3 * (weight * (error.detach() / expected + out["log_error"].clamp(-5))).mean(),
    }


def _pixel_losses(out: dict, labels: Tensor) -> dict[str, Tensor]:
    masks = torch.stack([(labels > 0) & (labels <= ANY_PART), labels == LOAD, labels == OTHER_PERSON], 2).float()
    parts = labels.long().flatten() - 1
    # Cells of a part are about a tenth of all, and a fixed number of them lets the step be compiled.
    cells = ((parts >= 0) & (parts < PART_COUNT)).nonzero_static(size=len(parts) // 9, fill_value=0)[:, 0]
    wanted = torch.where(parts[cells] < PART_COUNT, parts[cells], -1)
    return {
        "parts": F.cross_entropy(out["parts"].view(len(parts), -1)[cells].float(), wanted, ignore_index=-1),
        "masks": 12 * F.binary_cross_entropy_with_logits(out["mask"].float().view(masks.shape), masks, _MASK_WEIGHTS),
    }


@torch.no_grad()
def figures(network: torch.nn.Module, batches: list[dict]) -> dict[str, float]:
    """Judge on held-out examples. Ghosts are empty views called a person, and missed is the reverse."""
    outs = [network.eval()(batch["view"].float()) for batch in batches]
    out, batch = ({name: torch.cat([one[name] for one in many]) for name in many[0]} for many in (outs, batches))
    seen, found = batch["seen_m2"] > LEAST_SEEN_M2, out["presence"][:, 0] > 0
    simulated = seen & batch["traits"][:, 1].isfinite()
    keypoints = torch.where(out["backwards"][:, :1, None] > 0, out["keypoints"][:, _MIRRORED], out["keypoints"])
    error_mm = (keypoints - batch["keypoints"]).norm(dim=-1)[simulated] * HALF_WIDTH_M * 1000
    right = (out["postures"].argmax(-1) == batch["posture"])[seen & (batch["posture"] >= 0)]
    shares = {"posture": right, "ghosts": found[batch["seen_m2"] == 0], "missed": ~found[simulated]}
    shares["backwards"] = _nearer_swapped(keypoints, batch["keypoints"], torch.ones(keypoints.shape[:2]))[simulated]
    shares["missed_real"] = ~found[seen & ~simulated]
    lengths = {"mean_mm": error_mm.mean(), "median_mm": error_mm.median()}
    return {
        name: round(float(value.float().mean()), 4 if name in shares else 1)
        for name, value in (lengths | shares).items()
    }
