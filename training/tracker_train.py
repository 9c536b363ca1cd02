"""Train the joint network on scenes that are drawn as it goes.

python training/tracker_train.py MOCAP_FOLDER DATA_FOLDER WORK_FOLDER [--start JOINTS.npz] [--steps N] [--threads N]

A run warms up, holds its rate and cools down. It starts from the weights of --start, or from none, and goes on from
its checkpoint if it is started again. It writes WORK_FOLDER/joints.npz, and adds to WORK_FOLDER/curve.csv.
"""

import argparse
import csv
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from muon import Muon
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tracker_batches import LEAST_SEEN_M2, batches, collate, example, read
from tracker_losses import figures, losses
from tracker_net import JointNetwork
from tracker_scenes import Material, SceneGenerator
from tracker_weights import export, restore

from ergodepth.tracking.keypoints import KEYPOINT_COUNT

BATCH, HARD = 128, 3
"""Each batch repeats so many empty views, and as many people, that the network lately found hardest to tell apart."""
RATE, WARMING_STEPS, COOLING_SHARE = 1.2e-3, 80, 0.75
SAVE_STEPS, REPORT_STEPS = 25, 500


class Batches(torch.utils.data.IterableDataset):
    def __init__(self, mocap: Path, data: Path, seed: int) -> None:
        self._folders, self._seed = (mocap, data), seed

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        cv2.setNumThreads(1)
        return map(tensors, batches(Material.read(*self._folders, held_out=False), BATCH, self._seed))


def tensors(arrays: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return batch | {"view": batch["view"].bfloat16()}


def validation_batches(mocap: Path, data: Path) -> list[dict[str, torch.Tensor]]:
    """Other performers in other rooms, those rooms empty, and the real people who were in them."""
    rng = np.random.default_rng(0)
    generator = SceneGenerator(Material.read(mocap, data, held_out=True), rng)
    kinds = ["worker"] * 1200 + ["real_room"] * 700 + ["real_bystander"] * 100
    examples = [example(read(generator.picture(kind), rng), rng) for kind in kinds]
    return [tensors(collate(examples[start : start + 100])) for start in range(0, len(examples), 100)]


class Trainer:
    def __init__(self, network: JointNetwork) -> None:
        self.network, self.step = network, 0
        self.average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.97), use_buffers=True)
        self._kinect_offsets = torch.zeros(KEYPOINT_COUNT, 3, requires_grad=True)
        heads = ("votes", "mask", "parts", "answer", "doubt.2")
        inner = {name: p for name, p in network.named_parameters() if p.ndim == 2 and not name.startswith(heads)}
        rest = [p for name, p in network.named_parameters() if name not in inner]
        self._optimizers = [
            Muon(inner.values(), RATE, weight_decay=0.08),
            torch.optim.AdamW([*rest, self._kinect_offsets], RATE, betas=(0.9, 0.99), weight_decay=0.0),
        ]
        self._hard: list[dict[str, torch.Tensor]] = []

    def learn(self, batch: dict[str, torch.Tensor], rate: float) -> dict[str, torch.Tensor]:
        for row, hard in enumerate(self._hard[: 2 * HARD] if len(self._hard) > 100 * HARD else []):
            for name, values in batch.items():
                values[-1 - row] = hard[name]
            del self._hard[0]
        terms, presence = self.losses(batch)
        sum(terms.values()).backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0)
        for optimizer, share in zip(self._optimizers, (1.0, 0.6), strict=True):
            optimizer.param_groups[0]["lr"] = share * rate
            optimizer.step()
            optimizer.zero_grad()
        presence[-2 * HARD :] = torch.where(batch["seen_m2"][-2 * HARD :] == 0, -99, 99)  # None comes back twice.
        ghosts = torch.where(batch["seen_m2"] == 0, presence, -99).topk(HARD)
        missed = torch.where(batch["seen_m2"] > 2 * LEAST_SEEN_M2, -presence, -99).topk(HARD)
        for row in torch.cat([hardest.indices[hardest.values > -2.5] for hardest in (ghosts, missed)]):
            self._hard.append({name: values[row].clone() for name, values in batch.items()})
        self.step += 1
        if self.step % 4 == 0:
            self.average.update_parameters(self.network)
        return terms

    def losses(self, batch: dict[str, torch.Tensor]) -> tuple[dict[str, torch.Tensor], torch.Tensor]:
        out = self.network(batch["view"])
        return losses(out, batch, self._kinect_offsets, self.network.grid), out["presence"][:, 0].detach()

    def save(self, path: Path) -> None:
        states = [part.state_dict() for part in (self.network, self.average, *self._optimizers)]
        torch.save((self.step, self._kinect_offsets.data, states), path.with_suffix(".partial"))
        path.with_suffix(".partial").replace(path)

    def load(self, path: Path) -> None:
        self.step, self._kinect_offsets.data, states = torch.load(path)
        for part, state in zip((self.network, self.average, *self._optimizers), states, strict=True):
            part.load_state_dict(state)


def rate_at(step: int, steps: int) -> float:
    return RATE * min((step + 1) / WARMING_STEPS, 1, 0.02 + (1 - step / steps) / COOLING_SHARE)


def train(mocap: Path, data: Path, work: Path, start: Path | None, steps: int) -> None:
    torch.manual_seed(0)
    network, validation, examples_before = JointNetwork(), validation_batches(mocap, data), 0
    if start:
        examples_before = restore(network, start, torch.cat([batch["view"] for batch in validation[9:13]]))
    trainer, checkpoint = Trainer(network), work / "checkpoint.pt"
    if checkpoint.exists():
        trainer.load(checkpoint)
    source = Batches(mocap, data, seed=examples_before + trainer.step * BATCH)
    totals, started = {}, time.perf_counter()
    # A forked process would wait for ever on OpenCV's threads.
    loader = torch.utils.data.DataLoader(
        source, None, num_workers=1, prefetch_factor=8, multiprocessing_context="spawn"
    )
    for batch in loader:
        if trainer.step >= steps:
            return
        terms = trainer.learn(batch, rate_at(trainer.step, steps))
        totals = {name: totals.get(name, 0) + term.item() / REPORT_STEPS for name, term in terms.items()}
        if trainer.step % SAVE_STEPS == 0:
            trainer.save(checkpoint)
        if trainer.step % REPORT_STEPS == 0 or trainer.step == steps:
            row = {"examples": examples_before + trainer.step * BATCH, **figures(trainer.average.module, validation)}
            trainer.save(checkpoint)
            export(trainer.average.module, row["examples"], work / "joints.npz", validation[0]["view"][0])
            _append(work / "curve.csv", row)
            report = " ".join(f"{name} {total:.3f}" for name, total in totals.items())
            print(f"{trainer.step} ({time.perf_counter() - started:.0f} s) {row} | {report}", flush=True)
            totals, started = {}, time.perf_counter()


def _append(path: Path, row: dict) -> None:
    with path.open("a", newline="") as table:
        csv.writer(table, lineterminator="\n").writerows([row.values()] if table.tell() else [row, row.values()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("mocap", "data", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--start", type=Path)
    parser.add_argument("--steps", type=int, default=12_000)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    options.work.mkdir(parents=True, exist_ok=True)
    train(options.mocap, options.data, options.work, options.start, options.steps)
