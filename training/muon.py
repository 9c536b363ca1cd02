"""The Muon optimiser (Jordan et al. 2024): momentum, made orthogonal before each step.

torch's own runs on ``addmm``, which in bfloat16 takes seconds on the CPUs where a plain product takes milliseconds.
"""

import torch

MOMENTUM = 0.95
QUINTIC = (3.4445, -4.775, 2.0315)
"""Newton-Schulz coefficients that push every singular value towards one."""


def orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonal(matrix.T).T
    x, (a, b, c) = (matrix / (matrix.norm() + 1e-7)).bfloat16().contiguous(), QUINTIC
    for _ in range(4):
        gram = x @ x.T
        x = a * x + (b * gram + c * (gram @ gram)) @ x
    return x.float()


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices, lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for matrix in group["params"]:
                velocity = self.state[matrix].setdefault("velocity", torch.zeros_like(matrix))
                velocity.lerp_(matrix.grad, 1 - MOMENTUM)
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                # The factor makes a step as large as Adam's at the same rate.
                rate = group["lr"] * 0.2 * max(matrix.shape) ** 0.5
                matrix.add_(orthogonal(matrix.grad.lerp(velocity, MOMENTUM)), alpha=-rate)
