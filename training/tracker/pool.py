"""The scans that the joint network is learning from: other processes draw them, and the oldest leave."""

import multiprocessing
import os
import queue
import threading

import numpy as np
import torch
from torch import Tensor

from ergodepth.simulate.cameras import poor_sensor
from training.tracker.pictures import Picture
from training.tracker.scans import as_tracked, read
from training.tracker.scenes import STEEP_DEG, Material, SceneGenerator
from training.tracker.views import Batch

SENSORS_PER_PICTURE, PICTURES_AT_ONCE = 2, 32


def drawn(generator: SceneGenerator, kinds: list[str | None], sensors: int, rng: np.random.Generator) -> dict:
    def scan(picture: Picture) -> dict:
        is_steep = -picture.floor[2] > np.sin(np.radians(STEEP_DEG[0]))
        return as_tracked(read(picture, rng, poor_sensor(rng) if generator.hard and not is_steep else None), rng)

    scans = [scan(picture) for picture in map(generator.picture, kinds) for _ in range(sensors)]
    return {name: np.array([scan[name] for scan in scans]) for name in scans[0]}


def _draw_for_ever(material: Material, seed: list[int], hard: bool, finished: multiprocessing.Queue) -> None:
    os.nice(5)
    rng = np.random.default_rng(seed)
    generator = SceneGenerator(material, rng, hard=hard)
    while True:
        finished.put(drawn(generator, [None] * PICTURES_AT_ONCE, SENSORS_PER_PICTURE, rng))


class Drawers:
    """Start them before torch has threads or a GPU: they are forked."""

    def __init__(self, material: Material, count: int, seed: int, at_once: int, *, hard: bool) -> None:
        context = multiprocessing.get_context("fork")
        self._finished, self.deliveries = context.Queue(count), queue.Queue[Batch](60 * count)
        for number in range(count):
            arguments = material, [seed, number], hard, self._finished
            context.Process(target=_draw_for_ever, args=arguments, daemon=True).start()
        parts = max(at_once // (SENSORS_PER_PICTURE * PICTURES_AT_ONCE), 1)
        threading.Thread(target=self._deliver, args=(parts,), daemon=True).start()

    def _deliver(self, count: int) -> None:
        while True:
            parts = [self._finished.get() for _ in range(count)]
            self.deliveries.put({name: torch.from_numpy(np.concatenate([p[name] for p in parts])) for name in parts[0]})


class Pool:
    """Scans in which the network last mistook a person for furniture, or the reverse, come up more often."""

    def __init__(self, drawers: Drawers, deliveries: int, device: torch.device) -> None:
        self._deliveries, self.drawn = drawers.deliveries, 0
        first = self._deliveries.get()
        size = deliveries * len(first["aim_m"])
        self._scans = {name: each.new_empty((size, *each.shape[1:]), device=device) for name, each in first.items()}
        self._chances, self._last = torch.zeros(size, device=device), torch.zeros((), dtype=torch.long, device=device)
        self._add(first)

    def refresh(self, *, wait: bool = False) -> None:
        if wait or not self._deliveries.empty():
            self._add(self._deliveries.get())

    def _add(self, fresh: Batch) -> None:
        start, count = self.drawn % len(self._chances), len(fresh["aim_m"])
        for name, values in fresh.items():
            self._scans[name][start : start + count] = values
        self._chances[start : start + count] = 1
        self.drawn += count
        self._last.fill_(min(self.drawn, len(self._chances)) - 1)

    def sample(self, count: int) -> tuple[Tensor, Batch]:
        totals = self._chances.cumsum(0)
        rows = torch.searchsorted(totals, totals[-1] * torch.rand(count, device=totals.device)).minimum(self._last)
        return rows, {name: values[rows] for name, values in self._scans.items()}

    def note(self, rows: Tensor, mistaken: Tensor) -> None:
        self._chances.scatter_(0, rows, 1 + 3 * mistaken.nan_to_num())
