"""How every network here takes its steps."""

import torch

_MOMENTUM, _WEIGHT_DECAY = 0.9, 0.03
_ADAM_STEP = 0.2  # the usual size of a weight's step under AdamW, in rates. Muon's is scaled to it, to share the rate
# A quintic that pushes singular values towards 1, with the coefficients that Muon's authors found, and its rounds.
_QUINTIC, _ROUNDS = (3.4445, -4.7750, 2.0315), 4


class MixedOptimiser:
    """Muon for the inner weight matrices, which learns in fewer steps than AdamW; AdamW for the rest.

    PyTorch's own Muon always works in bfloat16. On a processor without it, that takes twice as long as all the rest
    of a step.
    """

    def __init__(self, model: torch.nn.Module, outer: tuple[str, ...]) -> None:
        """`outer` gives the names' beginnings of the first and last layers. The model must be channels-last."""
        named = dict(model.named_parameters())
        inner = [name for name, p in named.items() if p.ndim > 1 and not name.startswith(outer)]
        self.inner = [named.pop(name) for name in inner]
        self.momenta = [torch.zeros_like(_as_matrix(weight)) for weight in self.inner]
        self.precision = torch.bfloat16 if has_bfloat16(next(model.parameters()).device.type) else torch.float32
        self.adam = torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.0, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weight, momentum in zip(self.inner, self.momenta, strict=True):
            if weight.grad is not None:
                matrix, gradient = _as_matrix(weight), _as_matrix(weight.grad)
                momentum.lerp_(gradient, 1 - _MOMENTUM)
                direction = _orthogonalised(gradient.lerp(momentum, _MOMENTUM).to(self.precision))
                matrix.mul_(1 - rate * _WEIGHT_DECAY)
                matrix.add_(direction, alpha=-rate * _ADAM_STEP * max(matrix.shape) ** 0.5)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """About the same singular vectors, with all singular values near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T  # the products below are then smaller
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


def _as_matrix(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.movedim(1, -1).view(len(tensor), -1)


def has_bfloat16(device: str) -> bool:
    """Without the processor's help, bfloat16 is far slower than float32."""
    return torch.cuda.is_bf16_supported() if device == "cuda" else bool(torch.cpu._is_avx512_bf16_supported())
