"""What the joint network is taught, and how it is judged."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ergodepth.core.joints import Joint as J
from ergodepth.tracking.keypoints import KEYPOINT_COUNT, MIRRORED_KEYPOINTS, PART_COUNT
from ergodepth.tracking.network.inference import CELL_PLACES, CELLS
from ergodepth.tracking.network.view import VIEW
from training.tracker.pictures import ANY_PART, LOAD, OTHER_PERSON
from training.tracker.scans import LEAST_SEEN_M2
from training.tracker.views import MIRRORED_LABELS, Batch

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
"""The segments whose directions the scores are made of."""
_FORGIVEN_SHARE = 0.6


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + 1e-5).sqrt()


def _nearer_swapped(keypoints: Tensor, target: Tensor) -> Tensor:
    """Whether hips and shoulders are the wrong way round."""
    pairs = (J.LEFT_HIP.value, J.RIGHT_HIP.value), (J.LEFT_SHOULDER.value, J.RIGHT_SHOULDER.value)
    return sum((keypoints[:, a] - keypoints[:, b]) * (target[:, a] - target[:, b]) for a, b in pairs).sum(1) < 0


class Losses(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # They absorb where Kinect's skeleton puts each joint, so that ours keep their definitions.
        self.kinect_offsets = nn.Parameter(torch.zeros(KEYPOINT_COUNT, 3))
        starts, ends = torch.eye(KEYPOINT_COUNT)[torch.tensor(_SEGMENTS).T]
        constants = {
            "importance": IMPORTANCE,
            "starts": starts,
            "ends": ends,
            "exchange": torch.eye(KEYPOINT_COUNT)[MIRRORED_KEYPOINTS],
            "mirror": [-1.0, 1, 1],
            "mirrored_labels": MIRRORED_LABELS,
            "cells": CELL_PLACES.T[:, None],
            "trait_weights": [2.0, 0.7, 0.7],
            # Of the person, a load and someone else. Loads are few, and are missed if they count for no more.
            "mask_weights": [[1.0], [4.0], [0.7]],
        }
        for name, values in constants.items():
            self.register_buffer(name, torch.as_tensor(values).contiguous(), persistent=False)

    def forward(self, out: Batch, batch: Batch) -> tuple[Batch, Tensor]:
        """Return the terms, and how far the network is mistaken as to whether each view has a person."""
        seen, empty = (batch["seen_m2"] > LEAST_SEEN_M2).float(), batch["seen_m2"] == 0
        flipped = self.exchange @ self.kinect_offsets * self.mirror
        offsets = batch["kinect"][:, None, None] * torch.where(
            batch["mirrored"][:, None, None], flipped, self.kinect_offsets
        )
        target = batch["keypoints"].nan_to_num().clamp(-3, 3) - offsets
        known = seen[:, None] * batch["keypoints"][..., 0].isfinite()
        simulated, labelled = seen * batch["traits"][:, 1].isfinite(), seen * (batch["posture"] >= 0)
        swapped = _nearer_swapped(out["keypoints"].detach(), target.detach()) & (simulated > 0)
        # Where front and back look alike, the network is to settle on one and say so, and not answer between the two.
        forgiven = (swapped & (torch.rand_like(seen) < _FORGIVEN_SHARE))[:, None, None]
        target = torch.where(forgiven, self.exchange @ target, target)
        labels = torch.where(forgiven, self.mirrored_labels[batch["labels"]], batch["labels"])
        posture = F.cross_entropy(
            out["postures"], batch["posture"].long().clamp(0), reduction="none", label_smoothing=0.02
        )
        measured = seen[:, None] * batch["traits"].isfinite() * self.trait_weights
        # A ghost costs more than a person who is found a frame later.
        certain, presence = seen + 2 * empty, out["presence"][:, 0]
        terms = {
            **self._of_keypoints(out, target, known),
            **self._of_pixels(out, labels),
            "swapped": 0.5 * F.binary_cross_entropy_with_logits(out["backwards"][:, 0], swapped.float(), simulated),
            "presence": 0.8 * F.binary_cross_entropy_with_logits(presence, seen, certain),
            "posture": 0.7 * (labelled * posture).mean(),
            "traits": 0.08 * (measured * (out["traits"] - batch["traits"].nan_to_num().clamp(-6, 6)).square()).mean(),
        }
        return terms, (presence.detach().sigmoid() - seen).abs() * (empty | (batch["seen_m2"] > 2 * LEAST_SEEN_M2))

    def _of_keypoints(self, out: Batch, target: Tensor, known: Tensor) -> Batch:
        weight, misses = known * self.importance, out["keypoints"] - target
        error, expected = _length(misses), out["log_error"].clamp(-5, 0).exp()
        # Joints that the picture cannot settle would drown the rest, so each counts by the root of its precision.
        trust = weight * (0.05 / expected.detach()).sqrt()
        to_target = target.detach().transpose(1, 2)[..., None] - self.cells
        apart = (to_target[:, 0].square() + to_target[:, 1].square()) / (-2 * (1.1 / CELLS) ** 2)
        near, around = apart.softmax(-1), (apart / 4).softmax(-1)
        segments = _length((self.ends - self.starts) @ misses) * (trust @ self.ends.T) * (known @ self.starts.T)
        return {
            "keypoints": 18 * (trust * error).mean(),
            "segments": 4 * segments.mean(),
            "voted": 6 * (trust * _length(out["voted"] - target)).mean(),
            "offsets": 4 * (trust * (around * (out["offsets"] - to_target).abs().sum(1)).sum(-1)).mean(),
            "cells": -0.12 * (weight * (near * out["logits"].log_softmax(-1)).sum(-1)).mean(),
            "error": 0.3 * (weight * (error.detach() / expected + out["log_error"].clamp(-5))).mean(),
        }

    def _of_pixels(self, out: Batch, labels: Tensor) -> Batch:
        masks = torch.stack([(labels > 0) & (labels <= ANY_PART), labels == LOAD, labels == OTHER_PERSON], 2).float()
        odds, part = out["parts"].view(*labels.shape, -1).float(), (labels - 1).clamp(0, PART_COUNT - 1)
        named = labels == part + 1
        surprise = -odds.log_softmax(-1).gather(-1, part[..., None])[..., 0]
        return {
            "parts": (surprise * named).sum() / (named.sum() + 1),
            "masks": 12
            * F.binary_cross_entropy_with_logits(out["mask"].float().view(masks.shape), masks, self.mask_weights),
        }


@torch.no_grad()
def figures(network: torch.nn.Module, batches: list[dict]) -> dict[str, float]:
    """Judge on held-out examples. Ghosts are empty views called a person, and missed is the reverse."""
    outs = [network.eval()(batch["view"].float()) for batch in batches]
    network.train()
    out, batch = ({name: torch.cat([one[name] for one in many]).cpu() for name in many[0]} for many in (outs, batches))
    seen, found = batch["seen_m2"] > LEAST_SEEN_M2, out["presence"][:, 0] > 0
    simulated = seen & batch["traits"][:, 1].isfinite()
    keypoints = torch.where(
        out["backwards"][:, :1, None] > 0, out["keypoints"][:, MIRRORED_KEYPOINTS], out["keypoints"]
    )
    error_mm = (keypoints - batch["keypoints"]).norm(dim=-1)[simulated] * VIEW.half_width_m * 1000
    right = (out["postures"].argmax(-1) == batch["posture"])[seen & (batch["posture"] >= 0)]
    shares = {"posture": right, "ghosts": found[batch["seen_m2"] == 0], "missed": ~found[simulated]}
    shares["backwards"] = _nearer_swapped(keypoints, batch["keypoints"])[simulated]
    shares["missed_real"] = ~found[seen & ~simulated]
    lengths = {"mean_mm": error_mm.mean(), "median_mm": error_mm.median()}
    return {
        name: round(float(value.float().mean()), 4 if name in shares else 1)
        for name, value in (lengths | shares).items()
    }
