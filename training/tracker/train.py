"""Train the joint network on scenes that are drawn as it goes, on a GPU if there is one.

python -m training.tracker.train MOCAP_FOLDER DATA_FOLDER WORK_FOLDER --minutes N [--start JOINTS.npz] [--drawers N]
    [--hard]

Bodies of 1.45 to 2.0 m take captured and sampled poses, with furniture, loads and other people, in simulated rooms and
real ones (NYU Depth v2). Two random sensors read each picture, and each scan is viewed about twenty times. One
example in thirty is of two real people of UTD-MHAD, who are not among those scored. Two performers and an eighth of the
rooms are kept aside. The shipped run took 53 GB of an H100; a CPU is several hundred times slower.

With --hard, about two fifths of the scenes are seen steeply from above, and the rest are read by a sensor whose depth
is smoothed or coarse. That makes the network for hard views out of the usual one.

A run warms up, holds its rate and cools down. It starts from the weights of --start, or from none. Now and then it
writes WORK_FOLDER/joints.npz, from which another run can go on, and adds to WORK_FOLDER/curve.csv.
"""

import argparse
import csv
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from training.tracker.losses import Losses, figures
from training.tracker.muon import Muon
from training.tracker.net import JointNetwork
from training.tracker.pool import Drawers, Pool, drawn
from training.tracker.scenes import Material, SceneGenerator
from training.tracker.views import Batch, Viewer, check, random_ways
from training.tracker.weights import examples_seen, export, restore

WARMING_STEPS, COOLING_SHARE, REPORTS = 200, 0.8, 20


class Scale(NamedTuple):
    batch: int
    rate: float
    pooled_batches: int
    """The pool holds half a batch of scans, of 50 kB each, so many times."""
    steps_per_delivery: int
    """Half a batch of new scans joins the pool once in so many steps. A laptop has few cores to draw them."""


SCALES = {"cuda": Scale(1024, 2e-3, 2000, 1), "cpu": Scale(128, 1e-3, 600, 3)}


def validation_scans(material: Material, *, hard: bool) -> Batch:
    """Other performers in other rooms, those rooms empty, and the real people who were in them."""
    rng = np.random.default_rng(0)
    kinds = ["worker"] * 1200 + ["real_room"] * 700 + ["real_bystander"] * 100
    scans = drawn(SceneGenerator(material, rng, hard=hard), kinds, 1, rng)
    return {name: torch.from_numpy(each) for name, each in scans.items()}


def validation_batches(scans: Batch, device: torch.device) -> list[Batch]:
    torch.manual_seed(0)
    parts = [{name: each[start : start + 100] for name, each in scans.items()} for start in range(0, 2000, 100)]
    check(parts[0])
    views = (Viewer()(part, random_ways(100, torch.device("cpu"), distortion=0)) for part in parts)
    return [{name: each.to(device) for name, each in batch.items()} for batch in views]


class Trainer:
    def __init__(self, network: JointNetwork, pool: Pool, device: torch.device, *, compiled: bool) -> None:
        self.network, self.pool, self.steps, self.terms = network, pool, 0, {}
        self._device, self._batch = device, SCALES[device.type].batch
        self._viewer, self._losses = Viewer().to(device), Losses().to(device)
        self._rate, on_gpu = torch.zeros((), device=device), device.type == "cuda"
        heads = ("votes", "mask", "parts", "answer", "doubt.2")
        inner = {name: p for name, p in network.named_parameters() if p.ndim == 2 and not name.startswith(heads)}
        rest = [p for name, p in network.named_parameters() if name not in inner] + [*self._losses.parameters()]
        self._optimizers = [
            Muon([*inner.values()], self._rate, weight_decay=0.05),
            torch.optim.AdamW(rest, self._rate, (0.9, 0.99), weight_decay=0.01, fused=True, capturable=on_gpu),
        ]
        self._judge = torch.compile(self._judged, dynamic=False) if compiled else self._judged
        self._step = _recorded(self._learn) if on_gpu else self._learn

    def learn(self, rate: float) -> None:
        self.steps += 1
        if self.steps % SCALES[self._device.type].steps_per_delivery == 0:
            self.pool.refresh()
        self._rate.fill_(rate * min(self.steps / WARMING_STEPS, 1))
        self._step()

    def _judged(self, scans: Batch, ways: Batch) -> tuple[Batch, torch.Tensor]:
        batch = self._viewer(scans, ways)
        return self._losses(self.network(batch["view"]), batch)

    def _learn(self) -> None:
        rows, scans = self.pool.sample(self._batch)
        terms, mistaken = self._judge(scans, random_ways(self._batch, self._device))
        sum(terms.values()).backward()
        for parameter in (*self.network.parameters(), *self._losses.parameters()):
            if parameter.grad is not None:  # One broken scene in millions must not end a run.
                parameter.grad.nan_to_num_(0, 0, 0)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5.0)
        for optimizer in self._optimizers:
            optimizer.step()
            optimizer.zero_grad()
        self.pool.note(rows, mistaken)
        for name, term in terms.items():
            self.terms.setdefault(name, term.detach().clone()).lerp_(term.detach(), 0.01)


def _recorded(step: Callable[[], None]) -> Callable[[], None]:
    """A step as one CUDA graph: launching its small kernels one by one takes longer than running them."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        step()
    return graph.replay


def cooled(share_done: float) -> float:
    return min(1, 0.003 + (1 - share_done) / COOLING_SHARE)


def train(trainer: Trainer, validation: list[Batch], work: Path, seconds: float, scale: Scale, before: int) -> None:
    started = time.monotonic()
    for report in range(1, REPORTS + 1):
        while (share_done := (time.monotonic() - started) / seconds) < report / REPORTS:
            trainer.learn(scale.rate * cooled(share_done))
        row = {"examples": before + trainer.steps * scale.batch, **figures(trainer.network, validation)}
        export(trainer.network, row["examples"], work / "joints.npz", torch.cat([b["view"] for b in validation]))
        with (work / "curve.csv").open("a", newline="") as table:
            csv.writer(table, lineterminator="\n").writerows([row.values()] if table.tell() else [row, row.values()])
        terms = " ".join(f"{name} {term:.3f}" for name, term in trainer.terms.items())
        print(*row.values(), "|", trainer.pool.drawn, "scans |", terms, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("mocap", "data", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--start", type=Path)
    parser.add_argument(
        "--rate", type=float, help="a tenth of the usual one or less suits a network that is well trained"
    )
    parser.add_argument("--drawers", type=int, default=1, help="processes that draw scenes")
    parser.add_argument("--hard", action="store_true", help="draw only steep views and poor depth")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(0)
    torch.set_float32_matmul_precision("medium")
    device = torch.device("cuda" if torch.cuda.device_count() else "cpu")
    scale = SCALES[device.type]._replace(rate=options.rate or SCALES[device.type].rate)
    before = examples_seen(options.start) if options.start else 0
    held_out = validation_scans(Material.read(options.mocap, options.data, held_out=True), hard=options.hard)
    material = Material.read(options.mocap, options.data, held_out=False)
    drawers = Drawers(material, options.drawers, before, scale.batch // 2, hard=options.hard)
    validation, pool = validation_batches(held_out, device), Pool(drawers, scale.pooled_batches, device)
    while pool.drawn < 20 * scale.batch:
        pool.refresh(wait=True)
    torch.backends.cudnn.benchmark = True
    network = JointNetwork().to(device)
    if options.start:
        restore(network, options.start, torch.cat([batch["view"] for batch in validation[9:13]]))
    trainer = Trainer(network, pool, device, compiled=device.type == "cuda")
    train(trainer, validation, options.work, 60 * options.minutes, scale, before)


if __name__ == "__main__":
    main()
