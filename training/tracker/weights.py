"""A network as the file that ships, and back: training can go on from that file alone."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from ergodepth.tracking.network.inference import JointLayers
from training.tracker.net import Dense
from training.tracker.rounding import moments, rounded


def _layers(network: nn.Module) -> dict[str, Dense]:
    return {name: layer for name, layer in network.named_modules() if isinstance(layer, Dense)}


def _others(network: nn.Module) -> dict[str, torch.Tensor]:
    return {name: values.data for name, values in network.named_parameters() if values.ndim == 3}


@torch.no_grad()
def shipped_arrays(network: nn.Module, inputs: torch.Tensor) -> dict[str, np.ndarray]:
    """Return the weights, rounded so that the answers to some typical inputs change least."""
    products = dict.fromkeys(_layers(network).values(), 0)

    def add(layer: Dense, given: tuple[torch.Tensor]) -> None:
        products[layer] += moments(layer.gathered(*given))

    hooks = [layer.register_forward_pre_hook(add) for layer in products]
    for batch in inputs.split(100):
        network.eval()(batch.float())
    for hook in hooks:
        hook.remove()
    arrays = {name: values.cpu().numpy() for name, values in _others(network).items()}
    for name, layer in _layers(network.train()).items():
        for part, values in zip(("weight", "steps", "bias"), rounded(*layer.folded(), products[layer]), strict=True):
            arrays[f"{name}.{part}"] = values.numpy()
    return arrays


@torch.no_grad()
def export(network: nn.Module, examples: int, path: Path, views: torch.Tensor) -> None:
    """Write the joint network, and check that the product makes the same of some views."""
    arrays, wanted = shipped_arrays(network, views), network.eval()(views[:20].float())
    network.train()
    answers = [JointLayers(arrays).run(view)._asdict() for view in views[:20].float().cpu().numpy()]
    for name in answers[0]:
        expected = wanted[name].cpu().numpy()
        assert np.abs([answer[name] for answer in answers] - expected).mean() < 0.1 * expected.std(), name
    np.savez_compressed(partial := path.with_suffix(".partial.npz"), examples=examples, **arrays)
    partial.replace(path)


@torch.no_grad()
def restore(network: nn.Module, path: Path, views: torch.Tensor) -> None:
    """Load stored layers. Their normalisation was folded away, so it is measured again on a batch of views."""

    def normalise(layer: Dense, inputs: tuple[torch.Tensor]) -> None:
        norm, layer.norm = layer.norm, None
        outputs = layer.forward(*inputs).flatten(0, -2)
        norm.bias.copy_(outputs.mean(0))
        norm.weight.copy_(outputs.std(0).clamp(1e-3))
        # Rows of the size that they start at take steps of the size that they were meant to.
        factor = 1.4 / layer.weight.norm(dim=1).clamp(1e-6)
        norm.running_mean.copy_((outputs.mean(0) - layer.bias) * factor)
        norm.running_var.copy_((norm.weight * factor).square())
        layer.weight.mul_(factor[:, None])
        layer.norm = norm

    hooks, stored = [], dict(np.load(path))
    for name, values in _others(network).items():
        values.copy_(torch.from_numpy(stored[name]))
    for name, layer in _layers(network).items():
        layer.weight.copy_(torch.from_numpy((stored[f"{name}.weight"] * stored[f"{name}.steps"]).T))
        layer.bias.copy_(torch.from_numpy(stored[f"{name}.bias"]))
        hooks += [layer.register_forward_pre_hook(normalise)] if layer.norm else []
    network.eval()(views.float())
    network.train()
    for hook in hooks:
        hook.remove()


def examples_seen(path: Path) -> int:
    with np.load(path) as stored:
        return int(stored["examples"])
