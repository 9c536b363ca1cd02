"""Train the joint network, resuming from its checkpoint, and export it.

python training/tracker_train.py SHARD_FOLDER REAL_FOLDER WORK_FOLDER [--steps N] [--threads N]

Writes WORK_FOLDER/joints.onnx, which ships as posture/data/joints.onnx. The first shard is kept for validation.
"""

import argparse
import copy
import time
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from muon import Muon
from tracker_batches import LEAST_SEEN_M2, collate, read_real, real_example, synthetic_example
from tracker_net import CELLS, JointNetwork

from ergodepth.capture.view import CHANNELS, HALF_WIDTH_M, SIZE
from ergodepth.posture.keypoints import KEYPOINT_COUNT, MIRRORED_KEYPOINTS
from ergodepth.posture.network import OUTPUTS

BATCH, REAL_PER_BATCH = 96, 5
RATE = 2e-3
DECAYING_SHARE = 0.6
IMPORTANCE = torch.tensor(
    [0.8, 0.8, 0.8, 0.4, 1.3, 1.3, 0.5, 1.2, 1.2, 0.4, 0.6, 0.6, 1, 0.4, 0.4, 0.8, 1.2, 1.2, 1.6, 1.6, 1.6, 1.6]
    + [0.7] * 4
)


def losses(out: dict, batch: dict, kinect_offsets: torch.Tensor, grid: torch.Tensor) -> dict[str, torch.Tensor]:
    """``kinect_offsets`` absorbs where Kinect's skeleton puts each joint, so that ours keep their definitions."""
    real, seen = batch["real"], (batch["seen_m2"] > LEAST_SEEN_M2).float()
    flipped = kinect_offsets[MIRRORED_KEYPOINTS] * torch.tensor([-1.0, 1, 1])
    offsets = real[:, None, None] * torch.where(batch["mirrored"][:, None, None] > 0, flipped, kinect_offsets)
    target = batch["keypoints"].nan_to_num() - offsets
    weight = seen[:, None] * IMPORTANCE * batch["keypoints"][..., 0].isfinite()
    error, voted = (((out[name] - target).square().sum(-1) + 1e-5).sqrt() for name in ("keypoints", "voted"))
    expected = out["log_error"].clamp(-5, 0).exp()
    # Joints that the picture cannot settle would drown the rest, so each counts by the root of its precision.
    trust = weight * (0.05 / expected.detach()).sqrt()
    to_target = target.detach().transpose(1, 2)[..., None] - F.pad(grid, (0, 1)).T[:, None]
    apart = (to_target[:, 0].square() + to_target[:, 1].square()) / (-2 * (1.1 / CELLS) ** 2)
    near, around = apart.softmax(-1), (apart / 4).softmax(-1)
    mask, parts = (batch["parts"] > 0).float(), batch["parts"].long().flatten() - 1
    labelled_cells = ((parts >= 0) & (real == 0).repeat_interleave(16 * CELLS**2)).nonzero()[:, 0]
    part_logits = out["parts"].view(len(parts), -1).index_select(0, labelled_cells).float()
    synthetic, labelled = seen * (1 - real), seen * (batch["posture"] >= 0)
    certain = seen + (batch["seen_m2"] == 0)
    posture = F.cross_entropy(out["postures"], batch["posture"].long().clamp(0), reduction="none", label_smoothing=0.02)
    return {
        "keypoints": 20 * (trust * error).mean(),
        "voted": 6 * (trust * voted).mean(),
        "offsets": 4 * (trust * (around * (out["offsets"] - to_target).abs().sum(1)).sum(-1)).mean(),
        "parts": 1.0 * F.cross_entropy(part_logits, parts[labelled_cells]),
        "cells": -0.12 * (weight * (near * out["logits"].log_softmax(-1)).sum(-1)).mean(),
        "error": 0.25 * (weight * (error.detach() / expected + out["log_error"].clamp(-5))).mean(),
        "presence": 0.6 * F.binary_cross_entropy_with_logits(out["presence"][:, 0], seen, certain),
        "posture": 0.9 * (labelled * posture).mean(),
        "traits": 0.08 * (synthetic[:, None] * (out["traits"] - batch["traits"]).square()).mean(),
        "mask": 4 * F.binary_cross_entropy_with_logits(out["mask"].float().view(mask.shape), mask),
    }


def tensors(examples: list[dict]) -> dict[str, torch.Tensor]:
    batch = {name: torch.from_numpy(array) for name, array in collate(examples).items()}
    return batch | {"view": batch["view"].bfloat16()}


@torch.no_grad()
def validate(network: JointNetwork, batches: list[dict]) -> str:
    errors, right, present = [], [], []
    for batch in batches:
        out, seen = network(batch["view"]), batch["seen_m2"] > LEAST_SEEN_M2
        errors.append((out["keypoints"] - batch["keypoints"]).norm(dim=-1)[seen] * HALF_WIDTH_M * 1000)
        right.append((out["postures"].argmax(-1) == batch["posture"])[seen & (batch["posture"] >= 0)])
        present.append(((out["presence"][:, 0] > 0) == seen)[seen | (batch["seen_m2"] == 0)])
    error, posture, presence = (torch.cat(parts).float() for parts in (errors, right, present))
    joints = f"{error.mean():.1f} mm, median {error.median():.1f}"
    return f"{joints}; posture {posture.mean():.3f}, presence {presence.mean():.3f}"


class Exported(torch.nn.Module):
    def __init__(self, network: JointNetwork) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)

    def forward(self, view: torch.Tensor) -> tuple[torch.Tensor, ...]:
        out = self.network(view)
        return tuple(out[name] for name in OUTPUTS)


def export(network: JointNetwork, path: Path) -> None:
    blank = (torch.zeros(1, SIZE, SIZE, CHANNELS),)
    torch.onnx.export(Exported(network).eval(), blank, path, output_names=OUTPUTS, opset_version=13, dynamo=False)


def train(shard_folder: Path, real_folder: Path, work: Path, steps: int) -> None:
    torch.manual_seed(0)
    network, kinect_offsets = JointNetwork(), torch.zeros(KEYPOINT_COUNT, 3, requires_grad=True)
    average = torch.optim.swa_utils.AveragedModel(
        network, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(0.98), use_buffers=True
    )
    heads = ("votes", "mask", "parts", "answer")
    inner = {name: p for name, p in network.named_parameters() if p.ndim == 2 and not name.startswith(heads)}
    rest = [p for name, p in network.named_parameters() if name not in inner]
    optimizers = [
        Muon(inner.values(), RATE, weight_decay=0.1),
        torch.optim.AdamW([*rest, kinect_offsets], RATE, betas=(0.9, 0.99), weight_decay=0.0),
    ]
    parts, step, checkpoint = [network, average, *optimizers], 0, work / "checkpoint.pt"
    if checkpoint.exists():
        step, kinect_offsets.data, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    real, rng = read_real(real_folder), np.random.default_rng(0)
    kept = np.load(min(shard_folder.glob("shard*.npy")), mmap_mode="r")
    validation = [tensors([synthetic_example(s, rng) for s in kept[i : i + 100]]) for i in range(0, 800, 100)]
    while step < steps:
        shards = [np.load(path, mmap_mode="r") for path in sorted(shard_folder.glob("shard*.npy"))[1:]]
        rng, totals, started = np.random.default_rng(step), {}, time.perf_counter()
        for step in range(step + 1, min(step + 200, steps) + 1):  # noqa: B020
            picks = zip(
                rng.integers(len(shards), size=BATCH - REAL_PER_BATCH),
                rng.integers(len(kept), size=BATCH),
                strict=False,
            )
            examples = [synthetic_example(shards[shard][index], rng) for shard, index in picks]
            batch = tensors(
                examples + [real_example(real[i], rng) for i in rng.integers(len(real), size=REAL_PER_BATCH)]
            )
            terms = losses(network(batch["view"]), batch, kinect_offsets, network.grid)
            sum(terms.values()).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            rate = RATE * min(step / 60, 1, 0.01 + (1 - step / steps) / DECAYING_SHARE)
            for optimizer, share in zip(optimizers, (1.0, 0.6), strict=True):
                optimizer.param_groups[0]["lr"] = share * rate
                optimizer.step()
                optimizer.zero_grad()
            if step % 2 == 0:
                average.update_parameters(network)
            totals = {name: totals.get(name, 0) + term.item() / 200 for name, term in terms.items()}
        torch.save((step, kinect_offsets.data, [part.state_dict() for part in parts]), work / "partial.pt")
        (work / "partial.pt").rename(checkpoint)
        export(average.module, work / "joints.onnx")
        report = " ".join(f"{name} {total:.3f}" for name, total in totals.items())
        print(
            f"{step} ({time.perf_counter() - started:.0f} s) {validate(average.module, validation)} | {report}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("shards", "real", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=10_400)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    options.work.mkdir(parents=True, exist_ok=True)
    train(options.shards, options.real, options.work, options.steps)
