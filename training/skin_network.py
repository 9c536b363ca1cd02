"""Train the skinning network: first the SDF autoencoder, then the skeleton, local and weight networks.

    python training/skin_network.py RIGS_FOLDER --out skin/data/network.npz

Needs torch. RIGS_FOLDER holds one folder of glTF files for each source.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from ergodepth.skin import network
from ergodepth.skin.features import OCTAVES, encoded
from skin_examples import examples
from skin_rigs import TEST_FAMILIES, VALIDATION_FAMILIES, read_rigs
from torch import nn

LATENT, SKELETON, LOCAL, HIDDEN, MESSAGE = 256, 48, 32, 64, 16
CHANNELS = (1, 4, 8, 24, 64)
CHARACTERS_PER_STEP, POINTS_PER_CHARACTER = 16, 32


def train_autoencoder(grids: np.ndarray, steps: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Return the encoder's parameters and every grid's 256 values, which it scales to unit spread."""
    convolutions = [nn.Conv3d(a, b, 3, padding=1) for a, b in pairwise(CHANNELS)]
    latent = nn.Linear(CHANNELS[-1] * 8, LATENT)
    stages = [layer for convolution in convolutions for layer in (convolution, nn.MaxPool3d(2), nn.ReLU())]
    encoder = nn.Sequential(*stages, nn.Flatten(), latent)
    decoder = nn.Sequential(
        *(nn.Linear(LATENT, 32 * 4**3), nn.ReLU(), nn.Unflatten(1, (32, 4, 4, 4))),
        *(nn.ConvTranspose3d(32, 16, 2, 2), nn.ReLU(), nn.Conv3d(16, 16, 3, padding=1), nn.ReLU()),
        *(nn.ConvTranspose3d(16, 8, 2, 2), nn.ReLU(), nn.ConvTranspose3d(8, 1, 2, 2)),
    )
    for layer in [*convolutions, latent, *decoder]:
        if isinstance(layer, nn.Conv3d | nn.Linear):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
    nn.init.zeros_(decoder[-1].weight)
    nn.init.zeros_(decoder[-1].bias)
    inputs = torch.tanh(network.SDF_SCALE * torch.from_numpy(grids))[:, None]
    mean = inputs.mean(dim=0)
    optimiser = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps)
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):  # Its 3D convolutions are slow on ARM.
        for _ in range(steps):
            batch = inputs[torch.randint(len(inputs), (4,))]
            _descend(nn.functional.mse_loss(decoder(encoder(batch)) + mean, batch), optimiser, schedule)
    with torch.no_grad():
        codes = torch.cat([encoder(batch) for batch in inputs.split(16)])
        error = nn.functional.mse_loss(decoder(codes[::8]) + mean, inputs[::8])
        print(f"autoencoder: mean squared error {error:.4f}; the mean grid's is {inputs.var(dim=0).mean():.4f}")
        centre, spread = codes.mean(dim=0), codes.std(dim=0).mean()
        net = {"latent": latent.weight.T / spread, "latent.bias": (latent.bias - centre) / spread}
        for index, convolution in enumerate(convolutions):
            net |= {f"encoder{index}": convolution.weight, f"encoder{index}.bias": convolution.bias}
    arrays, codes = {name: value.detach().numpy() for name, value in net.items()}, ((codes - centre) / spread).numpy()
    np.testing.assert_allclose(network.encode_shape(arrays, grids[0]), codes[0], atol=1e-2)
    return arrays, codes


def _descend(loss, optimiser, schedule) -> None:
    optimiser.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0)
    optimiser.step()
    schedule.step()


def new_parameters(joint_features: int, pair_features: int) -> dict[str, torch.Tensor]:
    place = 6 * OCTAVES
    shapes = {"joint_place": (place, SKELETON), "joint": (joint_features, SKELETON), "joint_out": (SKELETON, HIDDEN)}
    shapes |= {f"edge{layer}_{part}": (SKELETON, SKELETON) for layer in range(2) for part in ("own", "other", "out")}
    shapes |= {"local_place": (place, LOCAL), "local_shape": (LATENT, LOCAL), "local_out": (LOCAL, HIDDEN)}
    shapes |= {"pair": (pair_features, HIDDEN), "logit": (HIDDEN, 1)}
    for step in range(network.ROUNDS):
        shapes |= {f"round{step}_say": (HIDDEN, MESSAGE), f"round{step}_hear": (3 * MESSAGE, HIDDEN)}
        shapes |= {f"round{step}_own": (HIDDEN, HIDDEN), f"round{step}_out": (HIDDEN, HIDDEN)}
    net = {name: torch.randn(shape) * 0.6 / shape[0] ** 0.5 for name, shape in shapes.items()}
    net |= {f"{name}.bias": torch.zeros(shape[1]) for name, shape in shapes.items()}
    return {name: value.requires_grad_() for name, value in net.items()}


def batch_of(data, codes: np.ndarray, rng: np.random.Generator, paper_inputs: bool) -> dict[str, np.ndarray]:
    """Join a few characters into one graph, with a few points of each."""
    columns, offset = [], 0
    for index in rng.integers(len(data), size=CHARACTERS_PER_STEP):
        _, features, targets = data[index]
        rows = rng.integers(len(targets), size=POINTS_PER_CHARACTER)
        # With few families, places and shape would let the network recall characters instead of reading them.
        told, described = paper_inputs or rng.random() < 0.3, paper_inputs or rng.random() < 0.7
        columns.append(
            {
                "joint_places": encoded(features.joint_places) * told,
                "joints": features.joints * described,
                "edges": features.edges.T + offset,
                "places": encoded(features.places[rows]) * told,
                "shape": np.tile(codes[index] * told, (len(rows), 1)),
                "nearest": features.nearest[rows].astype(np.int64) + offset,
                "parents": np.where((parents := features.nearest_parents[rows]) < 0, -1, parents + offset),
                "valid": features.valid[rows],
                "pairs": features.pairs[rows].astype(np.float32),
                "targets": targets[rows],
            }
        )
        offset += len(features.joints)
    batch = {name: np.concatenate([column[name] for column in columns]) for name in columns[0]}
    batch["relations"] = network.relations_of(batch["nearest"], batch["parents"], batch["valid"])
    batch["averaging"] = network.averaging_matrix(batch["edges"].T, offset)
    return batch


def train_weights(data, codes: np.ndarray, steps: int, seed: int, paper_inputs: bool = False) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    net = new_parameters(data[0][1].joints.shape[-1], data[0][1].pairs.shape[-1])
    optimiser = torch.optim.AdamW(net.values(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    if paper_inputs:
        with torch.no_grad():  # Of our own features, only the order of the nearest joints is left.
            net["joint"].zero_().requires_grad_(False)
            is_rank = torch.arange(len(net["pair"]))[:, None] == 0
            net["pair"].mul_(is_rank).register_hook(lambda gradient: gradient * is_rank)
    for _ in range(steps):
        b = {name: torch.from_numpy(value) for name, value in batch_of(data, codes, rng, paper_inputs).items()}
        joints = network.joint_codes(net, b["joint_places"], b["joints"], b["edges"].T, b["averaging"])
        local = network.local_codes(net, b["places"], b["shape"])
        scores = network.logits(net, local, joints[b["nearest"]], b["pairs"], b["relations"], b["valid"])
        cross_entropy = -(b["targets"] * scores.log_softmax(dim=1)).sum(dim=1).mean()
        distance = (scores.softmax(dim=1) - b["targets"]).abs().sum(dim=1).mean()
        _descend(cross_entropy + 2 * distance, optimiser, schedule)
    return {name: value.detach().numpy() for name, value in net.items()}


def save(net: dict[str, np.ndarray], path: Path) -> None:
    halves = {name: value.astype(np.float16) for name, value in net.items()}
    np.savez_compressed(path, format_version=network.FORMAT_VERSION, **halves)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rigs", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--examples", type=int, default=800)
    parser.add_argument("--autoencoder-steps", type=int, default=1800)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--validate", action="store_true", help="leave the validation families out too")
    parser.add_argument("--paper-inputs", action="store_true", help="give the network only what the paper gives it")
    options = parser.parse_args()
    left_out = TEST_FAMILIES + VALIDATION_FAMILIES * options.validate
    rigs = read_rigs(options.rigs, lambda family: family not in left_out)
    data = examples(rigs, options.examples, options.examples // 10, options.seed)
    torch.manual_seed(options.seed)
    encoder, codes = train_autoencoder(np.stack([item[1].sdf for item in data]), options.autoencoder_steps)
    torch.manual_seed(options.seed)
    save(encoder | train_weights(data, codes, options.steps, options.seed, options.paper_inputs), options.out)


if __name__ == "__main__":
    main()
