"""The Muon optimiser (Jordan et al. 2024): momentum, made orthogonal before each step.

torch's own takes one matrix at a time, and runs on ``addmm``, which is very slow in bfloat16 on some CPUs.
"""

import torch

MOMENTUM = 0.95
QUINTIC = (3.4445, -4.775, 2.0315)
"""Newton-Schulz coefficients that push every singular value towards one."""


def orthogonal(matrices: torch.Tensor) -> torch.Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonal(matrices.mT).mT
    x, (a, b, c) = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)).bfloat16().contiguous(), QUINTIC
    for _ in range(4):
        gram = x @ x.mT
        x = ((gram * b).add(gram @ gram, alpha=c) @ x).add(x, alpha=a)
    return x.float()


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[torch.Tensor], lr: torch.Tensor, weight_decay: float) -> None:
        shapes = sorted({matrix.shape for matrix in matrices})
        groups = [{"params": [matrix for matrix in matrices if matrix.shape == shape]} for shape in shapes]
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            matrices = group["params"]
            slopes, state = torch.stack([matrix.grad for matrix in matrices]), self.state[matrices[0]]
            if not state:
                state["velocity"] = torch.zeros_like(slopes)
            direction = orthogonal(slopes.lerp(state["velocity"].lerp_(slopes, 1 - MOMENTUM), MOMENTUM))
            # The factor makes a step as large as Adam's at the same rate.
            steps = (group["weight_decay"] * torch.stack(matrices)).add(
                direction, alpha=0.2 * max(slopes.shape[1:]) ** 0.5
            )
            torch._foreach_sub_(matrices, (group["lr"] * steps).unbind())
