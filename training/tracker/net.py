"""The joint network: a small U-Net whose cells vote for each keypoint, and a head that makes the votes one body.

Images are (batch, rows, columns, channels). ``tracking.inference`` runs the same layers in NumPy.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ergodepth.core.postures import POSTURES
from ergodepth.tracking.keypoints import KEYPOINT_COUNT, PART_COUNT
from ergodepth.tracking.network.inference import CELL_PLACES, CELLS, TRAITS
from ergodepth.tracking.network.view import CHANNELS


class Dense(nn.Linear):
    """With no ``gain`` the outputs are normalised over the batch; without that, most units before a ReLU die."""

    def __init__(self, inputs: int, outputs: int, gain: float | None = None) -> None:
        super().__init__(inputs, outputs)
        nn.init.normal_(self.weight, std=(gain or 1.4) / inputs**0.5)
        nn.init.zeros_(self.bias)
        self.norm = None if gain else nn.BatchNorm1d(outputs, momentum=0.05)

    def folded(self) -> tuple[Tensor, Tensor]:
        if self.norm is None:
            return self.weight, self.bias
        scale = self.norm.weight * (self.norm.running_var + self.norm.eps).rsqrt()
        return self.weight * scale[:, None], self.norm.bias - self.norm.running_mean * scale

    def gathered(self, x: Tensor) -> Tensor:
        """What the weights multiply."""
        return x

    def forward(self, x: Tensor) -> Tensor:
        y = F.linear(self.gathered(x), self.weight.to(x.dtype))
        return y + self.bias.to(y.dtype) if self.norm is None else self.norm(y.flatten(0, -2)).view(y.shape)


class Tiles(Dense):
    """Each square of so many cells becomes one."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__(inputs * size**2, outputs)
        self.size = size

    def gathered(self, x: Tensor) -> Tensor:
        batch, rows, columns = len(x), x.shape[1] // self.size, x.shape[2] // self.size
        return x.reshape(batch, rows, self.size, columns, -1).transpose(2, 3).reshape(batch, rows, columns, -1)


class Residual(nn.Module):
    def __init__(self, widen: Dense, narrow: Dense) -> None:
        super().__init__()
        self.widen, self.narrow = widen, narrow

    def forward(self, x: Tensor) -> Tensor:
        return x + self.narrow(self.inner(x))

    def inner(self, x: Tensor) -> Tensor:
        return F.relu(self.widen(x))


def _filtered(x: Tensor, window: Tensor) -> Tensor:
    kernel = window.permute(2, 0, 1)[:, None].to(x.dtype)
    return F.conv2d(x.permute(0, 3, 1, 2), kernel, padding=len(window) // 2, groups=len(kernel)).permute(0, 2, 3, 1)


class _FilteredOnCpu(torch.autograd.Function):
    """On a CPU, torch's own gradient of this filter takes as long as all the rest of a step."""

    @staticmethod
    def forward(context, x: Tensor, window: Tensor) -> Tensor:
        context.save_for_backward(x, window)
        return _filtered(x, window)

    @staticmethod
    def backward(context, slope: Tensor) -> tuple[Tensor, Tensor]:
        x, window = context.saved_tensors
        size, cells = len(window), x.shape[1]
        padded = F.pad(x, (0, 0, *[size // 2] * 4))
        shifted = (
            padded[:, row : row + cells, column : column + cells] for row in range(size) for column in range(size)
        )
        return _filtered(slope, window.flip(0, 1)), torch.stack([(s * slope).sum((0, 1, 2)) for s in shifted]).view_as(
            window
        )


class Separable(Residual):
    """Each channel is filtered by itself, and then they are mixed cell by cell."""

    def __init__(self, width: int, inner: int, size: int) -> None:
        super().__init__(Dense(width, inner), Dense(inner, width, 0.5))
        self.window = nn.Parameter(torch.randn(size, size, width) * 0.7 / size)
        self.window.data[size // 2, size // 2] = 1

    def inner(self, x: Tensor) -> Tensor:
        return super().inner((_filtered if x.is_cuda else _FilteredOnCpu.apply)(x, self.window))


class Attention(Residual):
    """Each cell reads from the others, by what they hold and by a learned affinity of their places."""

    def __init__(self, width: int, heads: int, cells: int) -> None:
        super().__init__(Dense(width, 3 * 24 * heads), Dense(24 * heads, width, 0.5))
        self.affinity = nn.Parameter(torch.zeros(heads, cells, cells))

    def inner(self, x: Tensor) -> Tensor:
        heads, cells, _ = self.affinity.shape
        queries, keys, values = self.widen(x).reshape(len(x), cells, 3, heads, -1).permute(2, 0, 3, 1, 4)
        logits = queries @ keys.transpose(2, 3) * keys.shape[3] ** -0.5 + self.affinity.to(x.dtype)
        return (logits.softmax(-1) @ values).transpose(1, 2).reshape(*x.shape[:3], -1)


def mlp(width: int) -> Residual:
    return Residual(Dense(width, width), Dense(width, width, 0.3))


class JointNetwork(nn.Module):
    """The picture becomes 24, 12, 6 and 3 cells across and then one vector, and comes back to 12."""

    def __init__(self, first: int = 32, fine: int = 64, coarse: int = 128, whole: int = 256) -> None:
        super().__init__()

        def attended() -> list[Residual]:
            return [Attention(coarse, 4, (CELLS // 2) ** 2), Separable(coarse, 192, 3)]

        self.patch, self.stem = Tiles(CHANNELS, first, 4), nn.Sequential(Separable(first, 64, 3))
        self.to_cells = Tiles(first, fine, 2)
        self.fine_in = nn.Sequential(Separable(fine, 128, 3), Separable(fine, 128, 5))
        self.down = Tiles(fine, coarse, 2)
        self.coarse_in = nn.Sequential(Separable(coarse, 192, 5), *attended(), *attended())
        self.shrink, self.gather = Tiles(coarse, 96, 2), Dense(9 * 96, whole)
        self.consider, self.scatter = nn.Sequential(mlp(whole)), Dense(whole, 9 * 64)
        self.to_coarse, self.coarse_out = Dense(64, 4 * coarse, 0.5), nn.Sequential(*attended())
        self.to_fine = Dense(coarse, 4 * fine, 0.5)
        self.fine_out = nn.Sequential(Separable(fine, 128, 5), Separable(fine, 96, 3))
        self.votes, self.mask = Dense(fine, 4 * KEYPOINT_COUNT, 0.1), Dense(fine, 16 * 3, 0.1)
        self.parts, self.evidence = Dense(fine, 16 * PART_COUNT, 0.1), Dense(fine, 8)
        self.merge, self.reason = Dense(KEYPOINT_COUNT * 12, whole, 0.7), nn.Sequential(mlp(whole), mlp(whole))
        self.answer = Dense(whole, 4 * KEYPOINT_COUNT + 1 + len(POSTURES) + TRAITS, 0.05)
        self.doubt = nn.Sequential(Dense(whole, 64), nn.ReLU(), Dense(64, 1, 0.3))
        self.register_buffer("grid", torch.from_numpy(CELL_PLACES), persistent=False)

    def _by_channel(self, image: Tensor) -> Tensor:
        """(batch, channels, cells)."""
        return image.flatten(1, 2).transpose(1, 2)

    def _doubled(self, image: Tensor) -> Tensor:
        """Four groups of channels become the four quarters of each cell."""
        batch, n, _, c = image.shape
        return image.reshape(batch, n, n, 2, c // 2).transpose(2, 3).reshape(batch, 2 * n, 2 * n, -1)

    def forward(self, view: Tensor) -> dict[str, Tensor]:
        """Positions are in the view's own coordinates; see ``tracking.view``."""
        fine = self.fine_in(self.to_cells(self.stem(F.relu(self.patch(view)))))
        coarse = self.coarse_in(self.down(fine))
        whole = self.consider(self.gather(F.relu(self.shrink(coarse)).flatten(1)))
        back = F.relu(self.scatter(whole)).view(len(view), 3, 3, -1)
        coarse = self.coarse_out(coarse + self._doubled(self.to_coarse(back)))
        fine = self.fine_out(fine + self._doubled(self.to_fine(coarse)))

        votes = self._by_channel(self.votes(fine)).contiguous().float().view(-1, 4, KEYPOINT_COUNT, CELLS**2)
        logits, offsets = 2 * votes[:, 0], 0.25 * votes[:, 1:]
        weights = logits.softmax(-1)
        voted = (offsets * weights[:, None]).sum(-1).transpose(1, 2) + weights @ self.grid
        evidence = weights @ self._by_channel(self.evidence(fine)).transpose(1, 2).float()
        seen = torch.cat([4 * voted, 4 * (weights * weights).sum(-1, keepdim=True), evidence], -1)
        whole = self.reason(whole + self.merge(seen.flatten(1).to(view.dtype)))
        sizes = [3 * KEYPOINT_COUNT, KEYPOINT_COUNT, 1, len(POSTURES), TRAITS]
        shift, spread, presence, postures, traits = self.answer(whole.float()).split(sizes, -1)
        keypoints = voted + 0.1 * shift.view(voted.shape)
        return {
            "keypoints": keypoints,
            "backwards": self.doubt(whole).float() - 2,
            "log_error": spread - 2.5,
            "presence": presence,
            "postures": postures,
            "traits": traits,
            "mask": self.mask(fine),
            "parts": self.parts(fine),
            "offsets": offsets,
            "voted": voted,
            "logits": logits,
        }
