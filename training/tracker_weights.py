"""The joint network as the file that ships, and back: training can go on from that file alone."""

from pathlib import Path

import numpy as np
import torch
from tracker_net import Dense, JointNetwork

from ergodepth.tracking.inference import Layers


def _layers(network: JointNetwork) -> dict[str, Dense]:
    return {name: layer for name, layer in network.named_modules() if isinstance(layer, Dense)}


def _others(network: JointNetwork) -> dict[str, torch.Tensor]:
    return {name: values.data for name, values in network.named_parameters() if values.ndim == 3}


@torch.no_grad()
def export(network: JointNetwork, examples: int, path: Path, view: torch.Tensor) -> None:
    """Write the weights, and check on a view that the product makes the same of them.

    They are stored in half precision, which halves the file and changes no joint by a millimetre.
    """
    arrays = {name: values.cpu().numpy() for name, values in _others(network).items()}
    for name, layer in _layers(network).items():
        weight, bias = layer.folded()
        arrays |= {f"{name}.weight": weight.T.contiguous().half().cpu().numpy(), f"{name}.bias": bias.cpu().numpy()}
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, examples=examples, **arrays)
    wanted = {name: values.cpu() for name, values in network.eval()(view[None].float()).items()}
    network.train()
    for name, values in Layers(partial).run(view.float().cpu().numpy())._asdict().items():
        np.testing.assert_allclose(values, wanted[name][0], atol=0.01 * wanted[name].abs().max() + 0.01, err_msg=name)
    partial.replace(path)


@torch.no_grad()
def restore(network: JointNetwork, path: Path, views: torch.Tensor) -> None:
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
        layer.weight.copy_(torch.from_numpy(stored[f"{name}.weight"].T))
        layer.bias.copy_(torch.from_numpy(stored[f"{name}.bias"]))
        hooks += [layer.register_forward_pre_hook(normalise)] if layer.norm else []
    network.eval()(views.float())
    network.train()
    for hook in hooks:
        hook.remove()


def examples_seen(path: Path) -> int:
    with np.load(path) as stored:
        return int(stored["examples"])
