"""The joint network as the ONNX file that ships, and back: training can go on from that file alone."""

import copy
import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from tracker_net import Conv, Dense, JointNetwork

from ergodepth.tracking.view import CHANNELS, SIZE

OUTPUTS = ("keypoints", "log_error", "presence", "postures", "traits", "mask", "parts", "rivals", "rival_odds")


class _Exported(torch.nn.Module):
    def __init__(self, network: JointNetwork) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)
        for layer in _layers(self.network).values():
            weight, bias = layer.folded()
            layer.weight, layer.bias, layer.norm = torch.nn.Parameter(weight), torch.nn.Parameter(bias), None

    def forward(self, view: torch.Tensor) -> tuple[torch.Tensor, ...]:
        out = self.network(view)
        return tuple(out[name] for name in OUTPUTS)


def _layers(network: JointNetwork) -> dict[str, Dense]:
    return {name: layer for name, layer in network.named_modules() if isinstance(layer, Dense)}


def export(network: JointNetwork, examples: int, path: Path) -> None:
    """Weights are stored in half precision, which halves the file and changes no joint by a millimetre."""
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # That this exporter is the older one. OpenCV reads its files.
        blank = (torch.zeros(1, SIZE, SIZE, CHANNELS),)
        torch.onnx.export(
            _Exported(network).eval(), blank, stream, output_names=OUTPUTS, opset_version=13, dynamo=False
        )
    model = onnx.load_from_string(stream.getvalue())
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) > 1 and np.prod(tensor.dims) > 600:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half"))
            model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    helper.set_model_props(model, {"examples": str(examples)})
    partial = path.with_suffix(".partial")
    onnx.save(model, partial, format="protobuf")
    partial.replace(path)


def stored_layers(path: Path) -> tuple[dict[str, tuple[np.ndarray, np.ndarray]], int]:
    """Return each layer's weight and bias by the name of its node, and the number of examples that they have seen."""
    model = onnx.load(path)
    arrays = {tensor.name.removesuffix(".half"): numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    layers = {}
    for node in model.graph.node:
        if node.op_type in ("Conv", "Gemm"):
            weight, bias = (arrays[name].astype(np.float32) for name in node.input[1:])
            layers[node.name] = np.moveaxis(weight, 1, -1).reshape(len(weight), -1), bias
    return layers, int({entry.key: entry.value for entry in model.metadata_props}.get("examples", 0))


@torch.no_grad()
def restore(network: JointNetwork, layers: dict[str, tuple[np.ndarray, np.ndarray]], views: torch.Tensor) -> None:
    """Load stored layers. Their normalisation was folded away, so it is measured again on a batch of views."""

    def normalise(layer: Dense, inputs: tuple[torch.Tensor]) -> None:
        norm, layer.norm = layer.norm, None
        outputs = layer.forward(*inputs)
        outputs = outputs.transpose(0, 1).flatten(1) if isinstance(layer, Conv) else outputs.T
        norm.bias.copy_(outputs.mean(1))
        norm.weight.copy_(outputs.std(1).clamp(1e-3))
        # Rows of the size that they start at take steps of the size that they were meant to.
        factor = 1.4 / layer.weight.norm(dim=1).clamp(1e-6)
        norm.running_mean.copy_((outputs.mean(1) - layer.bias) * factor)
        norm.running_var.copy_((norm.weight * factor).square())
        layer.weight.mul_(factor[:, None])
        layer.norm = norm

    hooks = []
    for name, layer in _layers(network).items():
        if stored := next((arrays for node, arrays in layers.items() if _module_of(node) == name), None):
            layer.weight.copy_(torch.from_numpy(stored[0]))
            layer.bias.copy_(torch.from_numpy(stored[1]))
            hooks += [layer.register_forward_pre_hook(normalise)] if layer.norm else []
    network.eval()(views.float())
    network.train()
    for hook in hooks:
        hook.remove()


def _module_of(node: str) -> str:
    """``/network/stem/stem.3/widen/Conv`` is a node of ``stem.3.widen``."""
    parts = node.split("/")[2:-1]
    return ".".join(
        part for part, later in zip(parts, [*parts[1:], ""], strict=True) if not later.startswith(f"{part}.")
    )
