"""The skinning network. All but the encoder is written with operators only, so training runs this same code."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from ..core.arrays import Floats
from ..core.versions import require_version
from .features import SkinFeatures, positional_encoding

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "data" / "network.npz"
ENCODER_LAYERS = 4
ROUNDS = 2
_CHUNK = 2048

Tensor: TypeAlias = Any
"""A NumPy array here, a torch tensor in training."""
Parameters: TypeAlias = Mapping[str, Tensor]


@cache
def load_network(path: Path = SHIPPED) -> Parameters:
    """Return the float32 parameters by layer name."""
    with np.load(path) as file:
        require_version(path, int(file["format_version"]), FORMAT_VERSION)
        return {name: file[name].astype(np.float32) for name in file.files}


def _linear(net: Parameters, name: str, values: Tensor) -> Tensor:
    flat = values.reshape(-1, values.shape[-1]) @ net[name] + net[f"{name}.bias"]
    return flat.reshape(*values.shape[:-1], -1)


def _relu(values: Tensor) -> Tensor:
    return np.maximum(values, 0) if isinstance(values, np.ndarray) else values.relu()


def squashed_sdf(sdf: Floats) -> Floats:
    """Squash signed distances so that far air is 0 and the inside exceeds 1. Pooling then keeps limbs, not air."""
    return np.asarray(1 - np.tanh(8 * sdf))


def encode_shape(net: Parameters, sdf: Floats) -> Floats:
    """The autoencoder's first half: 3D convolutions and pooling from a (32, 32, 32) grid to 256 values."""
    values = squashed_sdf(sdf)[None]
    for layer in range(ENCODER_LAYERS):
        windows = sliding_window_view(np.pad(values, [(0, 0), *[(1, 1)] * 3]), (3, 3, 3), axis=(1, 2, 3))
        values = np.tensordot(net[f"encoder{layer}"], windows, ([1, 2, 3, 4], [0, 4, 5, 6]))
        half = values.shape[1] // 2
        values = values.reshape(-1, half, 2, half, 2, half, 2).max(axis=(2, 4, 6))
        values = _relu(values + net[f"encoder{layer}.bias"][:, None, None, None])
    return np.asarray(_linear(net, "latent", values.ravel()))


def joint_codes(net: Parameters, places: Tensor, joints: Tensor, edges: Tensor, averaging: Tensor) -> Tensor:
    """The skeleton network: two EdgeConv layers, each the mean over neighbours j of MLP(x_i, x_j - x_i)."""
    codes = _linear(net, "joint_place", places) + _linear(net, "joint", joints)
    for layer in range(2):
        own, other = codes[edges[1]], codes[edges[0]]
        hidden = _relu(_linear(net, f"edge{layer}_own", own) + _linear(net, f"edge{layer}_other", other - own))
        codes = codes + averaging @ _linear(net, f"edge{layer}_out", hidden)
    return _linear(net, "joint_out", codes)


def local_codes(net: Parameters, places: Tensor, shape: Tensor) -> Tensor:
    """The local feature network: an MLP of a point's encoded place and the character's 256 values."""
    return _linear(net, "local_out", _relu(_linear(net, "local_place", places) + _linear(net, "local_shape", shape)))


def logits(net: Parameters, local: Tensor, joints: Tensor, pairs: Tensor, relations: Tensor, valid: Tensor) -> Tensor:
    """The weight network, to (points, k). One MLP serves all k joints, which hear of their parents and rivals."""
    hidden = _relu(_linear(net, "pair", pairs) + joints + local[:, None])
    for step in range(ROUNDS):
        heard = _linear(net, f"round{step}_say", hidden)
        heard = (relations @ heard).reshape(*valid.shape, -1)
        mixed = _linear(net, f"round{step}_own", hidden) + _linear(net, f"round{step}_hear", heard)
        hidden = hidden + _linear(net, f"round{step}_out", _relu(mixed))
    return _linear(net, "logit", _relu(hidden))[..., 0] + (valid - 1) * 1e4


def averaging_matrix(edges: Tensor) -> Any:
    """Return the sparse (joints, edges) matrix that takes the mean of what arrives at each joint."""
    shares = (1 / np.bincount(edges[1]))[edges[1]].astype(np.float32)
    return sparse.coo_array((shares, (edges[1], np.arange(len(shares)))))


def relations_of(nearest: Tensor, parents: Tensor, valid: Floats) -> Floats:
    """Return (points, 3 k, k) means for each of the k joints: over its parent, its children, and the nearest."""
    is_parent = (parents[:, :, None] == nearest[:, None]) * valid[:, None] * valid[:, :, None]
    rivals = np.broadcast_to((valid * 0.6 ** np.arange(valid.shape[1], dtype=np.float32))[:, None], is_parent.shape)
    related = np.stack([is_parent, is_parent.swapaxes(1, 2), rivals], axis=2).reshape(len(valid), -1, valid.shape[1])
    return np.asarray(related / related.sum(axis=2, keepdims=True).clip(1), np.float32)


def network_weights(net: Parameters, features: SkinFeatures) -> Floats:
    """Return the (points, k) softmax over each point's nearest joints."""
    shape = encode_shape(net, features.sdf)
    averaging = averaging_matrix(features.edges)
    joints = joint_codes(net, positional_encoding(features.joint_places), features.joints, features.edges, averaging)
    scores = np.empty_like(features.valid)
    for start in range(0, len(scores), _CHUNK):
        rows = slice(start, start + _CHUNK)
        nearest, valid = features.nearest[rows], features.valid[rows]
        local = local_codes(net, positional_encoding(features.places[rows]), shape)
        relations = relations_of(nearest, features.nearest_parents[rows], valid)
        scores[rows] = logits(net, local, joints[nearest], features.pairs[rows], relations, valid)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
