"""The joint network: a small U-Net whose cells vote for each keypoint, and a head that makes the votes one body.

It is written as matrix products on channels-last tensors, because those train in bfloat16 on a CPU several times
faster than convolutions do. ``tracking.inference`` runs the same layers in NumPy.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ergodepth.core.postures import POSTURES
from ergodepth.tracking.inference import CELL_PLACES, CELLS, TRAITS
from ergodepth.tracking.keypoints import KEYPOINT_COUNT, PART_COUNT
from ergodepth.tracking.view import CHANNELS


def _patches(x: Tensor) -> Tensor:
    """(batch, rows, columns, c) to (batch * rows * columns, 9c): each cell's 3x3 neighbourhood."""
    batch, rows, columns, c = x.shape
    padded = F.pad(x, (0, 0, 1, 1, 1, 1))
    strides = padded.stride()
    return padded.as_strided((batch, rows, columns, 3, 3 * c), (*strides[:3], strides[1], 1)).reshape(-1, 9 * c)


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return (_patches(x) @ weight.T).view(*x.shape[:3], -1)

    @staticmethod
    def backward(ctx, gradient: Tensor) -> tuple[Tensor, Tensor]:
        x, weight = ctx.saved_tensors
        outputs, inputs = len(weight), x.shape[-1]
        flipped = weight.view(outputs, 9, inputs).flip(1).permute(2, 1, 0).reshape(inputs, -1)
        by_input, by_weight = [], torch.zeros(inputs, 9 * outputs)
        chunk = 8 if x.shape[1] == CELLS else 16  # Products over more rows than this fall out of the cache.
        for part, slope in zip(x.split(chunk), gradient.split(chunk), strict=True):
            spread = _patches(slope)
            by_input.append(spread @ flipped.T)
            by_weight += part.reshape(-1, inputs).T @ spread
        by_weight = by_weight.view(inputs, 9, outputs).flip(1).permute(2, 1, 0).reshape(outputs, -1)
        return torch.cat(by_input).view(x.shape), by_weight.to(weight.dtype)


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

    def finished(self, y: Tensor) -> Tensor:
        return y + self.bias.to(y.dtype) if self.norm is None else self.norm(y.flatten(0, -2)).view(y.shape)

    def forward(self, x: Tensor) -> Tensor:
        return self.finished(F.linear(x, self.weight.to(x.dtype))) if self.training else F.linear(x, *self.folded())


class Conv(Dense):
    """A window of 1 or 3 cells at every cell, or of 2 or 4 cells side by side."""

    def __init__(self, inputs: int, outputs: int, window: int, gain: float | None = None) -> None:
        super().__init__(inputs * window**2, outputs, gain)
        self.window = window

    def forward(self, x: Tensor) -> Tensor:
        n = self.window
        if n == 3 and self.training:
            return self.finished(_Convolve.apply(x, self.weight.to(x.dtype)))
        if n == 3:
            return super().forward(_patches(x)).view(*x.shape[:3], -1)
        batch, rows, columns, c = x.shape
        tiles = x.view(batch, rows // n, n, columns // n, n * c).transpose(2, 3)
        return super().forward(tiles.reshape(batch, rows // n, columns // n, -1))


class Residual(nn.Module):
    def __init__(self, widen: Dense, narrow: Dense) -> None:
        super().__init__()
        self.widen, self.narrow = widen, narrow

    def forward(self, x: Tensor) -> Tensor:
        return x + self.narrow(F.relu(self.widen(x)))


def _block(width: int, inner: int) -> Residual:
    return Residual(Conv(width, inner, 3), Conv(inner, width, 1, 0.5))


def _mlp(width: int) -> Residual:
    return Residual(Dense(width, width), Dense(width, width, 0.3))


class JointNetwork(nn.Module):
    def __init__(self, fine: int = 80, coarse: int = 128, whole: int = 256) -> None:
        super().__init__()
        self.stem = nn.Sequential(Conv(CHANNELS, 48, 4), nn.ReLU(), Conv(48, fine, 2), _block(fine, fine))
        self.down = nn.Sequential(Conv(fine, coarse, 2), _block(coarse, 160), _block(coarse, 160))
        self.shrink = nn.Sequential(Conv(coarse, 128, 2), nn.ReLU())
        self.gather = nn.Sequential(Dense(9 * 128, whole), _mlp(whole))
        self.scatter = Dense(whole, 9 * 64)
        self.to_coarse, self.coarse = Conv(64, 4 * coarse, 1, 0.5), _block(coarse, 160)
        self.to_fine, self.fine = Conv(coarse, 4 * fine, 1, 0.5), _block(fine, 96)
        self.votes, self.mask = Conv(fine, 4 * KEYPOINT_COUNT, 1, 0.1), Conv(fine, 16 * 3, 1, 0.1)
        self.parts = Conv(fine, 16 * PART_COUNT, 1, 0.1)
        self.evidence = Conv(fine, 8, 1)
        self.merge = Dense(KEYPOINT_COUNT * 12, whole, 0.7)
        self.reason = nn.Sequential(_mlp(whole), _mlp(whole))
        self.answer = Dense(whole, 4 * KEYPOINT_COUNT + 1 + len(POSTURES) + TRAITS, 0.05)
        self.doubt = nn.Sequential(Dense(whole, whole), nn.ReLU(), Dense(whole, 1, 0.3))
        self.register_buffer("grid", torch.from_numpy(CELL_PLACES[:, :2]), persistent=False)

    def _by_channel(self, image: Tensor) -> Tensor:
        """(batch, channels, cells)."""
        return image.flatten(1, 2).transpose(1, 2)

    def _doubled(self, image: Tensor) -> Tensor:
        """Four groups of channels become the four quarters of each cell."""
        batch, n, _, c = image.shape
        return image.view(batch, n, n, 2, c // 2).transpose(2, 3).reshape(batch, 2 * n, 2 * n, -1)

    def forward(self, view: Tensor) -> dict[str, Tensor]:
        """Positions are in the view's own coordinates; see ``tracking.view``."""
        fine = self.stem(view)
        coarse = self.down(fine)
        whole = self.gather(self._by_channel(self.shrink(coarse)).flatten(1))
        back = F.relu(self.scatter(whole)).view(-1, 64, 3, 3).permute(0, 2, 3, 1).contiguous()
        coarse = self.coarse(coarse + self._doubled(self.to_coarse(back)))
        fine = self.fine(fine + self._doubled(self.to_fine(coarse)))

        votes = self._by_channel(self.votes(fine)).contiguous().float().view(-1, 4, KEYPOINT_COUNT, CELLS**2)
        logits, offsets = 2 * votes[:, 0], 0.25 * votes[:, 1:]
        weights = logits.softmax(-1)
        voted = (offsets * weights[:, None]).sum(-1).transpose(1, 2) + weights @ F.pad(self.grid, (0, 1))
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
