"""Train the skinning network: first the SDF autoencoder, then the skeleton, local and weight networks.

    python -m training.skinning.network RIGS_FOLDER WORK_FOLDER --out avatar/data/network.npz

It follows "SDF를 이용한 자동 스키닝 웨이트 페인팅 신경망": an autoencoder of the 32³ SDF, EdgeConv over the joints,
and a softmax over the ten geodesically nearest. With that paper's inputs and loss alone (--paper-inputs) it falls
behind geodesic binding, so bone sizes, geodesic and heat features, messages among the joints and an L1 term are added.
It makes 700 examples of 46 characters and our own bodies, none of them in the benchmark, and takes about 8 minutes.

Needs torch. RIGS_FOLDER holds one folder of glTF files for each source. WORK_FOLDER keeps the examples, the encoder and
a checkpoint, so that a stopped run carries on; empty it after a change to the features.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn

from ergodepth.avatar import network
from ergodepth.avatar.features import OCTAVES, positional_encoding
from ergodepth.core.files import written_whole
from training.skinning.examples import examples
from training.skinning.rigs import TEST_FAMILIES, VALIDATION_FAMILIES, read_rigs

LATENT, SKELETON, LOCAL, HIDDEN, MESSAGE = 256, 48, 32, 64, 16
CHANNELS = (1, 4, 8, 24, 64)
CHARACTERS_PER_STEP, POINTS_PER_CHARACTER = 16, 32
CHECKPOINT_STEPS = 500


def train_autoencoder(grids: np.ndarray, steps: int) -> dict[str, np.ndarray]:
    """Return the encoder's parameters, scaled so that the grids' 256 values have unit spread."""
    convolutions = [nn.Conv3d(a, b, 3, padding=1) for a, b in pairwise(CHANNELS)]
    latent = nn.Linear(CHANNELS[-1] * 8, LATENT)
    stages = [layer for convolution in convolutions for layer in (convolution, nn.MaxPool3d(2), nn.ReLU())]
    encoder = nn.Sequential(*stages, nn.Flatten(), latent)
    leaky = nn.LeakyReLU(0.2)
    decoder = nn.Sequential(
        *(nn.Linear(LATENT, 32 * 4**3), leaky, nn.Unflatten(1, (32, 4, 4, 4))),
        *(nn.ConvTranspose3d(32, 16, 2, 2), leaky, nn.Conv3d(16, 16, 3, padding=1), leaky),
        nn.ConvTranspose3d(16, 1, 4, 4),
    )
    for layer in [*convolutions, latent, *decoder]:
        if isinstance(layer, nn.Conv3d | nn.Linear):
            nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
            nn.init.zeros_(layer.bias)
    nn.init.normal_(decoder[-1].weight, std=0.02)
    nn.init.zeros_(decoder[-1].bias)
    inputs = torch.from_numpy(network.squashed_sdf(grids))[:, None]
    mean = inputs.mean(dim=0)
    optimiser = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps, pct_start=0.15)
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
    return arrays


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


def batch_of(data, codes: np.ndarray, rng: np.random.Generator, paper_inputs: bool) -> dict[str, torch.Tensor]:
    """Join a few characters into one graph, with a few points of each."""
    columns, offset = [], 0
    for index in rng.integers(len(data), size=CHARACTERS_PER_STEP):
        _, features, targets = data[index]
        rows = rng.integers(len(targets), size=POINTS_PER_CHARACTER)
        # With few families, places and shape would let the network recall characters instead of reading them.
        told, described = paper_inputs or rng.random() < 0.3, paper_inputs or rng.random() < 0.7
        columns.append(
            {
                "joint_places": positional_encoding(features.joint_places) * told,
                "joints": features.joints * described,
                "edges": features.edges.T + offset,
                "places": positional_encoding(features.places[rows]) * told,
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
    averaging = network.averaging_matrix(batch["edges"].T)
    averaging = torch.sparse_coo_tensor(np.stack(averaging.coords), averaging.data, check_invariants=False)
    return {name: torch.from_numpy(value) for name, value in batch.items()} | {"averaging": averaging}


def train_weights(data, codes: np.ndarray, options: argparse.Namespace, checkpoint: Path) -> dict[str, np.ndarray]:
    net = new_parameters(data[0][1].joints.shape[-1], data[0][1].pairs.shape[-1])
    optimiser = torch.optim.AdamW(net.values(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=options.steps, pct_start=0.1)
    if options.paper_inputs:
        with torch.no_grad():  # Of our own features, only the order of the nearest joints is left.
            net["joint"].zero_().requires_grad_(False)
            is_rank = torch.arange(len(net["pair"]))[:, None] == 0
            net["pair"].mul_(is_rank).register_hook(lambda gradient: gradient * is_rank)
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        for name, value in saved["net"].items():
            net[name].data.copy_(value)
        optimiser.load_state_dict(saved["optimiser"])
        schedule.load_state_dict(saved["schedule"])
    distances = []
    for step in range(schedule.last_epoch, options.steps):
        b = batch_of(data, codes, np.random.default_rng([options.seed, step]), options.paper_inputs)
        joints = network.joint_codes(net, b["joint_places"], b["joints"], b["edges"].T, b["averaging"])
        local = network.local_codes(net, b["places"], b["shape"])
        scores = network.logits(net, local, joints[b["nearest"]], b["pairs"], b["relations"], b["valid"])
        cross_entropy = -(b["targets"] * scores.log_softmax(dim=1)).sum(dim=1).mean()
        distance = (scores.softmax(dim=1) - b["targets"]).abs().sum(dim=1).mean()
        _descend(cross_entropy + (0 if options.paper_inputs else 2) * distance, optimiser, schedule)
        distances.append(distance.item())
        if (step + 1) % CHECKPOINT_STEPS == 0:
            print(f"step {step + 1}: L1 {np.mean(distances[-CHECKPOINT_STEPS:]):.3f}", flush=True)
            with written_whole(checkpoint, overwrite=True) as scratch:
                torch.save(
                    {"net": net, "optimiser": optimiser.state_dict(), "schedule": schedule.state_dict()}, scratch
                )
    return {name: value.detach().numpy() for name, value in net.items()}


def save(net: dict[str, np.ndarray], path: Path) -> None:
    halves = {name: value.astype(np.float16) for name, value in net.items()}
    with written_whole(path, overwrite=True) as scratch:
        np.savez_compressed(scratch, format_version=network.FORMAT_VERSION, **halves)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rigs", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--examples", type=int, default=700)
    parser.add_argument("--autoencoder-steps", type=int, default=900)
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--validate", action="store_true", help="keep the validation families from the weight network")
    parser.add_argument("--paper-inputs", action="store_true", help="only the paper's inputs, and its loss")
    options = parser.parse_args()
    rigs = read_rigs(options.rigs, lambda family: family not in TEST_FAMILIES)
    data = examples(rigs, options.examples, options.seed, options.work)
    grids = np.stack([features.sdf for _, features, _ in data])
    encoder_path = options.work / f"encoder-{options.seed}-{options.examples}-{options.autoencoder_steps}.npz"
    if not encoder_path.exists():
        torch.manual_seed(options.seed)
        save(train_autoencoder(grids, options.autoencoder_steps), encoder_path)
    encoder = {name: value for name, value in network.load_network(encoder_path).items() if name != "format_version"}
    data = [item for item in data if not (options.validate and item[0] in VALIDATION_FAMILIES)]
    codes = np.stack([network.encode_shape(encoder, features.sdf) for _, features, _ in data])
    torch.manual_seed(options.seed)
    run = f"{encoder_path.stem}-{options.steps}{'-validate' * options.validate}{'-paper' * options.paper_inputs}"
    save(encoder | train_weights(data, codes, options, options.work / f"{run}.pt"), options.out)


if __name__ == "__main__":
    main()
