"""3-by-3 convolutions that train faster on a processor, by Winograd's method.

A tile of 4 by 4 outputs takes 36 products for each pair of channels instead of 144. PyTorch has this for no
processor's backward pass. See Lavin and Gray, "Fast algorithms for convolutional neural networks" (2016).
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_TILE, _PATCH = 4, 6  # the side of a tile of outputs, and of the inputs that it depends on
_VALUES_AT_ONCE = 200_000  # of the input; the steps in between then stay in the processor's cache


def _on_both_axes(rows: list[list[float]]) -> Tensor:
    matrix = torch.tensor(rows, dtype=torch.float32)
    return torch.kron(matrix, matrix)


# Polynomials are evaluated at 0, 1, -1, 2, -2 and infinity, multiplied there, and interpolated.
_FROM_PATCH = _on_both_axes(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_FROM_KERNEL = _on_both_axes([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24**2
_TO_TILE = _on_both_axes([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]])


class WinogradConv(nn.Conv2d):
    """The same weights and answers as a padded 3-by-3 `Conv2d` without bias, which it is outside training."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 1) -> None:
        super().__init__(inputs, outputs, 3, padding=dilation, dilation=dilation, bias=False)

    def forward(self, input: Tensor) -> Tensor:
        gap = self.dilation[0]
        plain_floats = input.is_cpu and not torch.is_autocast_enabled("cpu")
        if not self.training or not plain_floats or any(side % (_TILE * gap) for side in input.shape[2:]):
            return super().forward(input)
        kernels = _transform(_FROM_KERNEL, self.weight.permute(2, 3, 1, 0).flatten(0, 1))
        images = input.permute(0, 2, 3, 1)
        if gap == 1:
            return _Convolution.apply(images, kernels).permute(0, 3, 1, 2)
        # A dilated convolution is a plain one on each of the interleaved grids.
        count, height, width, _ = images.shape
        grids = images.reshape(count, height // gap, gap, width // gap, gap, -1).permute(0, 2, 4, 1, 3, 5)
        answers = _Convolution.apply(grids.flatten(0, 2), kernels).unflatten(0, (count, gap, gap))
        return answers.permute(0, 3, 1, 4, 2, 5).reshape(count, height, width, -1).permute(0, 3, 1, 2)


class _Convolution(torch.autograd.Function):
    """Of images with their channels last, by transformed kernels of the shape (36, inputs, outputs)."""

    @staticmethod
    def forward(ctx: Any, images: Tensor, kernels: Tensor) -> Tensor:
        ctx.at_once = max(1, _VALUES_AT_ONCE // images[0].numel())
        answers, spectra = images.new_empty(*images.shape[:3], kernels.shape[2]), []
        for some, answer in zip(images.split(ctx.at_once), answers.split(ctx.at_once), strict=True):
            patches = _squares(F.pad(some, (0, 0, 1, 1, 1, 1)), _PATCH)
            spectra.append(_transform(_FROM_PATCH, patches.reshape(_PATCH**2, -1, patches.shape[-1])))
            tiles = _squares(answer, _TILE)
            tiles.copy_(_transform(_TO_TILE, spectra[-1] @ kernels).view_as(tiles))
        ctx.save_for_backward(kernels, *spectra)
        return answers

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        (gradient,), (kernels, *spectra) = gradients, ctx.saved_tensors
        count, height, width, outputs = gradient.shape
        of_padded = gradient.new_zeros(count, height + 2, width + 2, kernels.shape[1])
        of_kernels = torch.zeros_like(kernels)
        for some, padded, spectrum in zip(
            gradient.split(ctx.at_once), of_padded.split(ctx.at_once), spectra, strict=True
        ):
            of_products = _transform(_TO_TILE.T, _squares(some, _TILE).reshape(_TILE**2, -1, outputs))
            of_kernels.baddbmm_(spectrum.mT, of_products)
            patches = _squares(padded, _PATCH)
            _add_overlapping(patches, _transform(_FROM_PATCH.T, of_products @ kernels.mT).view_as(patches))
        return of_padded[:, 1:-1, 1:-1], of_kernels


def _squares(images: Tensor, side: int) -> Tensor:
    """A view of the square at each tile, as (row in it, column in it, image, tile's row, tile's column, channel)."""
    return images.unfold(1, side, _TILE).unfold(2, side, _TILE).permute(4, 5, 0, 1, 2, 3)


def _transform(matrix: Tensor, values: Tensor) -> Tensor:
    return (matrix @ values.flatten(1)).unflatten(1, values.shape[1:])


def _add_overlapping(patches: Tensor, values: Tensor) -> None:
    """Neighbouring patches share their rims, so those are added in turns."""
    parts = (slice(_TILE), slice(_TILE, _PATCH))
    for rows in parts:
        for columns in parts:
            patches[rows, columns].add_(values[rows, columns])
