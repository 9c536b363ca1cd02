"""Train the silhouette's network: python -m training.posture.silhouette_train MOCAP_FOLDER DATA_FOLDER WORK_FOLDER

It sees levelled 120x90 silhouettes and nothing else. Those are drawn once, and kept in WORK_FOLDER.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from scipy.spatial.transform import Rotation
from torch import Tensor, nn

from ergodepth.posture.descriptor import DESCRIPTOR_SIZE, POSE
from ergodepth.posture.levelled import drawn_silhouette
from ergodepth.posture.silhouette_network import CELLS, POSE_SCALE, TILE, WEIGHTS, SilhouetteLayers, tiled
from training.posture.silhouette_examples import examples
from training.tracker.muon import Muon
from training.tracker.net import Dense, Separable, Tiles, mlp
from training.tracker.scenes import Material
from training.tracker.weights import shipped_arrays

FILES, EXAMPLES_IN_A_FILE, HELD_OUT = 6, 20_000, 4000
STEPS, BATCH, RATE = 5000, 128, 3e-3


class SilhouetteNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patch, self.fine = Dense(2 * TILE * TILE, 32), nn.Sequential(Separable(32, 48, 3))
        self.down, self.coarse = Tiles(32, 64, 2), nn.Sequential(Separable(64, 96, 3))
        self.shrink, self.gather = Tiles(64, 64, 2), Dense(CELLS[0] * CELLS[1] * 4, 160)
        self.reason, self.answer = nn.Sequential(mlp(160)), Dense(160, DESCRIPTOR_SIZE, 0.1)

    def forward(self, cells: Tensor) -> Tensor:
        coarse = self.coarse(self.down(self.fine(F.relu(self.patch(cells)))))
        return self.answer(self.reason(self.gather(F.relu(self.shrink(coarse)).flatten(1))))


class Silhouettes:
    def __init__(self, parts: list[dict[str, np.ndarray]]) -> None:
        self.points_m = [each for part in parts for each in np.split(part["points_m"], part["starts"][1:-1])]
        self.postures, self.poses = (
            torch.from_numpy(np.concatenate([p[n] for p in parts])) for n in ("postures", "poses")
        )

    def pictures(self, rows: np.ndarray, rng: np.random.Generator | None = None) -> list[np.ndarray]:
        """With ``rng``, each is a little turned, tipped, stretched and shifted, and some are cut."""
        if rng is None:
            return [drawn_silhouette(self.points_m[row].astype(np.float32)) for row in rows]
        turns = Rotation.from_rotvec(rng.normal(0, (0.04, 0.12, 0.03), (len(rows), 3))).as_matrix()
        turns *= np.exp(rng.normal(0, (0.06, 0.025, 0.1), (len(rows), 3)))[:, None]
        shifts_m = rng.normal(0, (0.02, 0.025, 0.02), (len(rows), 3))
        pictures = []
        for row, turn, shift_m in zip(rows, turns.astype(np.float32), shifts_m.astype(np.float32), strict=True):
            points_m = self.points_m[row].astype(np.float32)
            if rng.random() < 0.25 and len(points_m) > 200:
                far_m = np.abs(points_m[:, :2] - rng.choice(points_m)[:2]).max(1)
                points_m = points_m[far_m > rng.uniform(0.05, 0.18)]
            pictures.append(drawn_silhouette(points_m @ turn + shift_m))
        return pictures

    def cells(self, rows: np.ndarray, rng: np.random.Generator | None = None) -> Tensor:
        return torch.from_numpy(np.array([tiled(picture) for picture in self.pictures(rows, rng)]))

    def losses(self, answers: Tensor, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        wanted = self.poses[rows] / POSE_SCALE
        misses = F.smooth_l1_loss(answers[:, POSE], wanted.nan_to_num(), reduction="none", beta=0.1) * wanted.isfinite()
        surprise = F.cross_entropy(answers[:, : POSE.start], self.postures[rows], ignore_index=-1, label_smoothing=0.01)
        return surprise, misses.mean()


def kept(path: Path, mocap: Path, data: Path, count: int, seed: int) -> dict[str, np.ndarray]:
    if not path.exists():
        np.savez(path, **examples(Material.read(mocap, data, held_out=seed == 0), count, seed))
    return dict(np.load(path))


def train(network: SilhouetteNetwork, lessons: Silhouettes, check: Silhouettes) -> None:
    rng, rate, checked = np.random.default_rng(0), torch.zeros(()), np.arange(len(check.postures))
    inner = {name: p for name, p in network.named_parameters() if p.ndim == 2 and not name.startswith("answer")}
    rest = [p for name, p in network.named_parameters() if name not in inner]
    optimizers = Muon([*inner.values()], rate, weight_decay=0.1), torch.optim.AdamW(rest, rate, weight_decay=0.01)
    for step in range(1, STEPS + 1):
        rate.fill_(RATE * min(step / 100, 1, 0.01 + 1.3 * (1 - step / STEPS)))
        rows = rng.integers(len(lessons.postures), size=BATCH)
        surprise, miss = lessons.losses(network.train()(lessons.cells(rows, rng)), rows)
        (surprise + 4 * miss).backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        if step % (STEPS // 10) == 0:
            with torch.no_grad():
                answers = network.eval()(check.cells(checked))
            right = (answers[:, : POSE.start].argmax(1) == check.postures)[check.postures >= 0].float().mean()
            print(
                f"{step * BATCH} examples: right {right:.3f}, pose {check.losses(answers, checked)[1]:.3f}", flush=True
            )


def main(mocap: Path, data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    check, network = Silhouettes([kept(work / "held_out.npz", mocap, data, HELD_OUT, 0)]), SilhouetteNetwork()
    seeds = range(1, FILES + 1)
    lessons = Silhouettes([kept(work / f"examples{n}.npz", mocap, data, EXAMPLES_IN_A_FILE, n) for n in seeds])
    train(network, lessons, check)
    arrays, rows = shipped_arrays(network, lessons.cells(np.arange(4000))), np.arange(100)
    wanted = network.eval()(check.cells(rows))[:, : POSE.start].softmax(1).detach().numpy()
    answers = np.array([SilhouetteLayers(arrays).describe(picture) for picture in check.pictures(rows)])
    assert np.abs(answers[:, : POSE.start] - wanted).mean() < 0.005
    np.savez_compressed(WEIGHTS, **arrays)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
