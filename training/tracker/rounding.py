"""Weights in eight bits. Each one's rounding error is made up for by those not yet rounded (Frantar et al. 2023)."""

import torch
from torch import Tensor

from ergodepth.tracking.network.layers import LEVELS

_DAMPING = 0.02


def moments(inputs: Tensor) -> Tensor:
    """Return the summed products of a layer's (..., n) inputs, with a constant input last for the bias."""
    rows = torch.nn.functional.pad(inputs.flatten(0, -2).float(), (0, 1), value=1)
    return (rows.T @ rows).double().cpu()


def rounded(weight: Tensor, bias: Tensor, products: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return (outputs, inputs) weights as (inputs, outputs) bytes, each output's step, and the bias that suits them."""
    steps, count = weight.abs().amax(1).double().cpu() / LEVELS + 1e-20, weight.shape[1]
    # The inputs that matter most go first, while there are most others to make up for them.
    order = torch.cat([products.diag()[:count].argsort(descending=True), torch.tensor([count])])
    products = products[order][:, order]
    products += torch.diag(_DAMPING * products.diag() + 1e-6 * products.diag().mean())
    spread = torch.linalg.cholesky(torch.linalg.inv(products), upper=True)
    left = torch.cat([weight.T, bias[None]]).double().cpu()[order]
    small = torch.empty(count, len(steps), dtype=torch.int8)
    for at in range(count):
        small[order[at]] = whole = (left[at] / steps).round().clamp(-LEVELS, LEVELS)
        left[at:] -= spread[at, at:, None] * (left[at] - whole * steps) / spread[at, at]
    return small, steps.float(), left[count].float()
